//! Where results are written. Each thread has a store of its own, and each entity a span of one.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::buffers::{copy_of, grow};
use crate::neighbors::search::queries::Queries;
use crate::{Error, Real};

const START_BITS: u32 = 48;

/// Where one entity's results are. Atomic only so that threads can scatter into one array.
#[derive(Default)]
pub(in crate::neighbors) struct Span {
    /// The store's number above the first result's place in it.
    place: AtomicU64,
    len: AtomicU32,
}

impl Span {
    #[inline(always)]
    pub fn set(&self, store: usize, results: Range<usize>) {
        self.place.store((store as u64) << START_BITS | results.start as u64, Relaxed);
        self.len.store(results.len() as u32, Relaxed);
    }

    #[inline]
    pub fn get(&self) -> (usize, Range<usize>) {
        let place = self.place.load(Relaxed);
        let start = (place & ((1 << START_BITS) - 1)) as usize;
        ((place >> START_BITS) as usize, start..start + self.len.load(Relaxed) as usize)
    }
}

impl Clone for Span {
    fn clone(&self) -> Self {
        Self { place: self.place.load(Relaxed).into(), len: self.len.load(Relaxed).into() }
    }
}

/// The count of results or pairs across threads.
#[derive(Default)]
pub(in crate::neighbors) struct Total(AtomicUsize);

impl Total {
    /// A thread reports its count when it has this many, so that threads do not queue for it.
    pub const BATCH: usize = 1 << 14;

    /// Adds `count`, and gives the total so far.
    pub fn add(&self, count: usize) -> usize {
        self.0.fetch_add(count, Relaxed).saturating_add(count)
    }
}

#[derive(Default)]
pub(in crate::neighbors) struct Store<T> {
    /// These two have room to spare; `len` says how much is in use.
    pub indices: Vec<u32>,
    pub distances: Vec<T>,
    pub len: usize,
}

impl<T: Real> Store<T> {
    /// Part of the room after the results.
    #[inline(always)]
    pub fn room(&mut self, part: Range<usize>) -> Result<(&mut [u32], &mut [T]), Error> {
        let part = self.len + part.start..self.len + part.end;
        grow(&mut self.indices, part.end)?;
        grow(&mut self.distances, part.end)?;
        Ok((&mut self.indices[part.clone()], &mut self.distances[part]))
    }

    /// A copy of the results, with room for no more than `room` in all.
    pub fn copy(&self, room: usize) -> Result<Self, Error> {
        let room = room.min(self.indices.len()).min(self.distances.len()).max(self.len);
        Ok(Self {
            indices: copy_of(&self.indices[..room])?,
            distances: copy_of(&self.distances[..room])?,
            len: self.len,
        })
    }
}

/// What all threads of one search write to. Past `keep` results are only counted, so that a search
/// which will be refused does not fill memory first.
pub(in crate::neighbors) struct Destination<'a> {
    pub spans: &'a [Span],
    /// Whether those are by place, and not by row.
    pub by_place: bool,
    pub total: Total,
    pub keep: usize,
    pub limit: usize,
}

/// One thread's way to hand in results.
pub(in crate::neighbors) struct Writer<'a, T> {
    pub store: &'a mut Store<T>,
    store_number: usize,
    destination: &'a Destination<'a>,
    unreported: usize,
}

impl<'a, T: Real> Writer<'a, T> {
    pub fn new(
        store: &'a mut Store<T>,
        store_number: usize,
        destination: &'a Destination<'a>,
    ) -> Self {
        Self { store, store_number, destination, unreported: 0 }
    }

    /// Gives the results in the store's room to the askers from the place `first` on.
    #[inline(always)]
    pub fn commit(
        &mut self,
        queries: &Queries<'_, T>,
        first: usize,
        counts: &[usize],
    ) -> Result<(), Error> {
        let mut len = self.store.len;
        for (place, &count) in (first..).zip(counts) {
            let at = if self.destination.by_place { place } else { queries.row(place) };
            self.destination.spans[at].set(self.store_number, len..len + count);
            len += count;
        }
        self.unreported += len - std::mem::replace(&mut self.store.len, len);
        if self.unreported < Total::BATCH { Ok(()) } else { self.report() }
    }

    pub fn report(&mut self) -> Result<(), Error> {
        let Destination { total, keep, limit, .. } = self.destination;
        let total = total.add(std::mem::take(&mut self.unreported));
        if total > *keep {
            self.store.len = 0;
        }
        if total > *limit { Err(Error::TooManyResults { limit: *limit }) } else { Ok(()) }
    }
}
