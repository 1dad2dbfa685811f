//! A lookup table that guesses where along the curve any point belongs. A nearest-neighbour query
//! starts from that leaf, which saves it the way down from the root. No result depends on the guess.

use super::curve::Curve;
use super::items::{NOT_FINITE, SortItem};
use crate::buffers::grow;
use crate::{Error, Real};

/// How many places share a bucket, where points are spread evenly.
const PLACES_PER_BUCKET: usize = 4;

pub(crate) struct Directory<T> {
    curve: Curve<T>,
    /// The keys from this one up are divided into buckets of `2^shift` keys each.
    first_key: u32,
    shift: u32,
    /// For each of the first `buckets`, a place whose key is in it, or else one before it.
    places: Vec<u32>,
    buckets: usize,
}

impl<T: Real> Default for Directory<T> {
    fn default() -> Self {
        Self {
            curve: Curve::for_unit_vectors(),
            first_key: 0,
            shift: 0,
            places: Vec::new(),
            buckets: 0,
        }
    }
}

impl<T: Real> Directory<T> {
    /// `items` must have their keys on `curve`, and be sorted on enough of their leading bits to
    /// tell the buckets apart.
    pub fn fill(&mut self, curve: Curve<T>, items: &[SortItem]) -> Result<(), Error> {
        let most = items.len() / PLACES_PER_BUCKET + 1;
        grow(&mut self.places, most)?;
        let items = &items[..items.partition_point(|item| item.key() != NOT_FINITE)];
        let key = |item: Option<&SortItem>| item.map_or(0, SortItem::key);
        let range = key(items.last()).saturating_sub(key(items.first()));
        (self.curve, self.first_key) = (curve, key(items.first()));
        self.shift = (range as usize / most + 1).next_power_of_two().ilog2();
        self.buckets = (range >> self.shift) as usize + 1;

        self.places[..self.buckets].fill(0);
        for (place, item) in items.iter().enumerate().step_by(PLACES_PER_BUCKET) {
            let bucket = self.bucket(item.key());
            self.places[bucket] = place as u32;
        }
        let mut last = 0;
        for place in &mut self.places[..self.buckets] {
            last = last.max(*place);
            *place = last;
        }
        Ok(())
    }

    #[inline(always)]
    fn bucket(&self, key: u32) -> usize {
        ((key.saturating_sub(self.first_key) >> self.shift) as usize).min(self.buckets - 1)
    }

    /// A place near a stored point.
    #[inline(always)]
    pub fn place_near(&self, [x, y, z]: [T; 3]) -> usize {
        let [key] = self.curve.keys(&[[x], [y], [z]], self.shift);
        self.places[self.bucket(key)] as usize
    }
}
