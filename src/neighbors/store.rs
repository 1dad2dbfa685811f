//! Where results are written. Each thread has a store of its own, and each entity a span of one.

use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::buffers::grow;
use crate::{Error, Real};

const START_BITS: u32 = 48;

/// Where one entity's results are. Atomic only so that threads can scatter into one array.
#[derive(Default)]
pub(super) struct Span {
    /// The store's number above the first result's place in it.
    place: AtomicU64,
    len: AtomicU32,
}

impl Span {
    #[inline(always)]
    pub fn set(&self, store: usize, results: std::ops::Range<usize>) {
        self.place.store((store as u64) << START_BITS | results.start as u64, Relaxed);
        self.len.store(results.len() as u32, Relaxed);
    }

    #[inline]
    pub fn get(&self) -> (usize, std::ops::Range<usize>) {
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

/// The count of results across threads. Past `keep` they are only counted, so that a query which
/// will be refused does not fill memory first.
pub(super) struct Quota {
    pub found: AtomicUsize,
    pub keep: usize,
    pub limit: usize,
}

#[derive(Clone, Default)]
pub(super) struct Store<T> {
    pub number: usize,
    /// These two never shrink; `len` says how much is in use.
    pub indices: Vec<u32>,
    pub distances: Vec<T>,
    pub len: usize,
    /// How much of `len` the quota has been told of.
    counted: usize,
}

impl<T: Real> Store<T> {
    pub fn reset(&mut self, number: usize) {
        (self.number, self.len, self.counted) = (number, 0, 0);
    }

    /// Room for `count` more results.
    #[inline(always)]
    pub fn spare(&mut self, count: usize) -> Result<(&mut [u32], &mut [T]), Error> {
        let end = self.len + count;
        grow(&mut self.indices, end)?;
        grow(&mut self.distances, end)?;
        Ok((&mut self.indices[self.len..end], &mut self.distances[self.len..end]))
    }

    /// Gives the next `count` results to an entity.
    #[inline(always)]
    pub fn assign(&mut self, span: &Span, count: usize) {
        span.set(self.number, self.len..self.len + count);
        self.len += count;
    }

    /// [`Self::report`], but seldom enough that threads do not queue for the count.
    #[inline(always)]
    pub fn report_if_due(&mut self, quota: &Quota) -> Result<(), Error> {
        if self.len - self.counted < 1 << 14 { Ok(()) } else { self.report(quota) }
    }

    pub fn report(&mut self, quota: &Quota) -> Result<(), Error> {
        let new = self.len - self.counted;
        let found = quota.found.fetch_add(new, Relaxed).saturating_add(new);
        if found > quota.keep {
            self.len = 0;
        }
        self.counted = self.len;
        if found > quota.limit { Err(Error::TooManyResults { limit: quota.limit }) } else { Ok(()) }
    }
}
