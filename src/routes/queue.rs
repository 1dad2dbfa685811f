//! A monotone priority queue of cells: a radix heap over buckets of distance.
//!
//! Cells in one bucket come out in no particular order. A bucket is a fraction of the cheapest step
//! wide. Far from zero, where rounding would swallow such a step, buckets widen in proportion to
//! the distance.
//!
//! A cell has a window of distances in which it may come out, and goes in the bucket there whose
//! number is roundest. So costly cells, whose windows are wide, share buckets as cheap ones do.
//!
//! A bucket's number is read as digits of six bits. An entry waits in the list for the highest
//! digit in which it differs from the current bucket, and moves to a lower level when that list's
//! turn comes.

use std::ops::Range;

use crate::Error;
use crate::buffers::reserve;

const DIGIT_BITS: u32 = 6;
const DIGITS: usize = 1 << DIGIT_BITS;
/// The number of buckets that have equal widths. Each later doubling of the distance has as many.
pub(super) const EVEN_BUCKETS: u64 = 1 << 42;
/// The bits of an `f64`'s mantissa that are finer than a bucket.
const FINE_BITS: u32 = f64::MANTISSA_DIGITS - 1 - EVEN_BUCKETS.ilog2();
const LEVELS: usize = (u64::BITS - FINE_BITS).div_ceil(DIGIT_BITS) as usize;
/// The end of a list.
const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    cell: u32,
    next: u32,
}

pub(super) struct Queue {
    /// The entries of all lists. The last to be freed is reused first, so few are ever touched.
    entries: Vec<Entry>,
    free: u32,
    heads: [[u32; DIGITS]; LEVELS],
    /// A bit for each list that is not empty.
    occupied: [u64; LEVELS],
    /// No entry is in a bucket before this.
    current: u64,
    buckets_per_unit: f64,
}

impl Queue {
    /// A queue that holds up to `capacity` entries with no further allocation.
    pub fn new(capacity: usize) -> Result<Self, Error> {
        let mut entries = Vec::new();
        reserve(&mut entries, capacity)?;
        Ok(Self {
            entries,
            free: END,
            heads: [[END; DIGITS]; LEVELS],
            occupied: [0; LEVELS],
            current: 0,
            buckets_per_unit: 1.0,
        })
    }

    /// Takes an empty queue back to distance zero.
    pub fn restart(&mut self, bucket_width: f64) {
        debug_assert_eq!(self.occupied, [0; LEVELS]);
        self.entries.clear();
        self.free = END;
        self.buckets_per_unit = 1.0 / bucket_width;
        self.current = self.bucket(0.0);
    }

    #[inline(always)]
    fn bucket(&self, distance: f64) -> u64 {
        (distance * self.buckets_per_unit + EVEN_BUCKETS as f64).to_bits() >> FINE_BITS
    }

    /// The bucket with the most trailing zeros that is after the one where `window` starts, and
    /// not after the one where it ends. It is never before the current one.
    #[inline(always)]
    fn bucket_in(&self, window: Range<f64>) -> u64 {
        let (first, last) = (self.bucket(window.start), self.bucket(window.end));
        let zeros = ((first ^ last) | 1).ilog2();
        (last >> zeros << zeros).max(self.current)
    }

    /// Adds a cell. If it is already in the queue, it will come out once more.
    #[inline(always)]
    pub fn push(&mut self, cell: u32, window: Range<f64>) {
        let mut entry = self.free;
        if let Some(reused) = self.entries.get_mut(entry as usize) {
            self.free = reused.next;
            reused.cell = cell;
        } else {
            debug_assert!(self.entries.len() < self.entries.capacity());
            entry = self.entries.len() as u32;
            self.entries.push(Entry { cell, next: END });
        }
        self.link(entry, window);
    }

    #[inline(always)]
    fn link(&mut self, entry: u32, window: Range<f64>) {
        let bucket = self.bucket_in(window);
        let level = ((bucket ^ self.current) | 1).ilog2() / DIGIT_BITS;
        let digit = (bucket >> (level * DIGIT_BITS)) as usize % DIGITS;
        let head = &mut self.heads[level as usize][digit];
        self.entries[entry as usize].next = std::mem::replace(head, entry);
        self.occupied[level as usize] |= 1 << digit;
    }

    /// Removes a cell from the first bucket, if that is the current one or is before `horizon`'s.
    /// `window_of` gives a cell's latest window, which must be no later than any that it was
    /// pushed with.
    #[inline(always)]
    pub fn pop_before(
        &mut self,
        horizon: f64,
        window_of: impl Fn(u32) -> Range<f64>,
    ) -> Option<u32> {
        loop {
            let digit = self.current as usize % DIGITS;
            if let Some(&Entry { cell, next }) = self.entries.get(self.heads[0][digit] as usize) {
                let first = std::mem::replace(&mut self.heads[0][digit], next);
                self.entries[first as usize].next = std::mem::replace(&mut self.free, first);
                return Some(cell);
            }
            self.occupied[0] &= !(1 << digit);
            self.advance(horizon, &window_of)?;
        }
    }

    /// Moves on to the first list that is not empty, unless there is none before `horizon`. If that
    /// list spans many buckets, it spreads the entries over the levels below.
    #[inline]
    fn advance(&mut self, horizon: f64, window_of: impl Fn(u32) -> Range<f64>) -> Option<()> {
        let level = self.occupied.iter().position(|&lists| lists != 0)?;
        let digit = self.occupied[level].trailing_zeros() as usize;
        let shift = level as u32 * DIGIT_BITS;
        let higher_digits = (self.current >> shift) & !(DIGITS as u64 - 1);
        let mut start = (higher_digits | digit as u64) << shift;
        let first = self.heads[level][digit];
        // A lone entry need not pass through every level.
        if let Entry { cell, next: END } = self.entries[first as usize] {
            start = start.max(self.bucket_in(window_of(cell)));
        }
        if start >= self.bucket(horizon) && horizon < f64::INFINITY {
            return None;
        }
        self.current = start;
        if level > 0 {
            self.heads[level][digit] = END;
            self.occupied[level] &= !(1 << digit);
            let mut entry = first;
            while let Some(&Entry { cell, next }) = self.entries.get(entry as usize) {
                self.link(entry, window_of(cell));
                entry = next;
            }
        }
        Some(())
    }
}
