//! Where results are written. Each thread has a store of its own, and each query's list is a span of
//! one store.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::queries::QuerySet;
use crate::buffers::{copy_of, grow};
use crate::{Error, Real};

const START_BITS: u32 = 48;

/// Where one query's results are. It is atomic only so that threads can scatter spans into one array
/// in safe code.
#[derive(Default)]
pub(crate) struct Span {
    /// The index of the first result in the low [`START_BITS`], and the store's number above them.
    start: AtomicU64,
    len: AtomicU32,
}

impl Span {
    #[inline(always)]
    pub fn set(&self, store: usize, results: Range<usize>) {
        self.start.store((store as u64) << START_BITS | results.start as u64, Relaxed);
        self.len.store(results.len() as u32, Relaxed);
    }

    #[inline]
    pub fn get(&self) -> (usize, Range<usize>) {
        let packed = self.start.load(Relaxed);
        let start = (packed & ((1 << START_BITS) - 1)) as usize;
        ((packed >> START_BITS) as usize, start..start + self.len.load(Relaxed) as usize)
    }
}

impl Clone for Span {
    fn clone(&self) -> Self {
        Self { start: self.start.load(Relaxed).into(), len: self.len.load(Relaxed).into() }
    }
}

/// The count of results or pairs across threads.
#[derive(Default)]
pub(crate) struct SharedCount(AtomicUsize);

impl SharedCount {
    /// A thread reports its count when it has this many, so that threads seldom contend for it.
    pub const BATCH: usize = 1 << 14;

    /// Adds `count`, and returns the total so far.
    pub fn add(&self, count: usize) -> usize {
        self.0.fetch_add(count, Relaxed).saturating_add(count)
    }
}

#[derive(Default)]
pub(crate) struct Store<T> {
    /// These two have room to spare; `len` says how much is in use.
    pub indices: Vec<u32>,
    pub distances: Vec<T>,
    pub len: usize,
}

impl<T: Real> Store<T> {
    /// Rows and distances to write to. `part` counts from the end of the results so far.
    #[inline(always)]
    pub fn room(&mut self, part: Range<usize>) -> Result<(&mut [u32], &mut [T]), Error> {
        let part = self.len + part.start..self.len + part.end;
        grow(&mut self.indices, part.end)?;
        grow(&mut self.distances, part.end)?;
        Ok((&mut self.indices[part.clone()], &mut self.distances[part]))
    }

    /// A copy of the results, with its spare room cut back to `room` entries in all.
    pub fn copy(&self, room: usize) -> Result<Self, Error> {
        let room = room.min(self.indices.len()).min(self.distances.len()).max(self.len);
        Ok(Self {
            indices: copy_of(&self.indices[..room])?,
            distances: copy_of(&self.distances[..room])?,
            len: self.len,
        })
    }
}

/// What all threads of one search write to. Once the total passes `most_stored`, results are
/// counted but not kept, so that a search
/// which will be refused does not fill memory first.
pub(crate) struct SharedOutput<'a> {
    pub spans: &'a [Span],
    /// Whether those are by place, and not by row.
    pub by_place: bool,
    pub total: SharedCount,
    pub most_stored: usize,
    pub limit: usize,
}

/// Adds one thread's results to its store and to the [`SharedOutput`].
pub(crate) struct Writer<'a, T> {
    pub store: &'a mut Store<T>,
    store_number: usize,
    output: &'a SharedOutput<'a>,
    unreported: usize,
}

impl<'a, T: Real> Writer<'a, T> {
    pub fn new(store: &'a mut Store<T>, store_number: usize, output: &'a SharedOutput<'a>) -> Self {
        Self { store, store_number, output, unreported: 0 }
    }

    /// Makes results of what has been written to the store's [room](Store::room). They are the lists
    /// of the queries from the place `first` on, whose lengths are `counts`.
    #[inline(always)]
    pub fn commit(
        &mut self,
        set: &QuerySet<'_, T>,
        first: usize,
        counts: &[usize],
    ) -> Result<(), Error> {
        let mut len = self.store.len;
        for (place, &count) in (first..).zip(counts) {
            let at = if self.output.by_place { place } else { set.row(place) };
            self.output.spans[at].set(self.store_number, len..len + count);
            len += count;
        }
        self.unreported += len - std::mem::replace(&mut self.store.len, len);
        if self.unreported < SharedCount::BATCH { Ok(()) } else { self.report() }
    }

    /// Adds the results that are not counted yet to the total, and checks the limit.
    pub fn report(&mut self) -> Result<(), Error> {
        let SharedOutput { total, most_stored, limit, .. } = self.output;
        let total = total.add(std::mem::take(&mut self.unreported));
        if total > *most_stored {
            self.store.len = 0;
        }
        if total > *limit { Err(Error::TooManyResults { limit: *limit }) } else { Ok(()) }
    }
}
