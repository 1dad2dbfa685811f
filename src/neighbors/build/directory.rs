//! A lookup table that guesses where along the curve any point belongs. A nearest-neighbour query
//! starts from that leaf, which saves it the way down from the root. No result depends on the guess.

use super::curve::Curve;
use super::items::{NOT_FINITE, SortItem};
use crate::buffers::grow;
use crate::driver::{Workers, parallel};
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
    pub fn fill(
        &mut self,
        curve: Curve<T>,
        items: &[SortItem],
        workers: Workers,
    ) -> Result<(), Error> {
        let most = items.len() / PLACES_PER_BUCKET + 1;
        grow(&mut self.places, most)?;
        let items = &items[..items.partition_point(|item| item.key() != NOT_FINITE)];
        let key = |item: Option<&SortItem>| item.map_or(0, SortItem::key);
        let range = key(items.last()).saturating_sub(key(items.first()));
        (self.curve, self.first_key) = (curve, key(items.first()));
        self.shift = (range as usize / most + 1).next_power_of_two().ilog2();
        self.buckets = (range >> self.shift) as usize + 1;

        let (first_key, shift) = (self.first_key, self.shift);
        let bucket = |item: &SortItem| bucket(item.key(), first_key, shift);
        // A bucket takes about two nanoseconds.
        let workers = workers.for_pass(2 * self.buckets);
        let step = parallel::job_len(self.buckets, workers, 1);
        let jobs = (0..).step_by(step).zip(self.places[..self.buckets].chunks_mut(step));
        parallel::for_each(workers, jobs, |(first, places)| {
            let [start, end] = [first, first + places.len()]
                .map(|number| items.partition_point(|item| bucket(item) < number));
            places.fill(0);
            for place in (start..end).step_by(PLACES_PER_BUCKET) {
                // Items are sorted on their leading bits alone, so one can be just out of its place.
                let at = bucket(&items[place]).saturating_sub(first).min(places.len() - 1);
                places[at] = place as u32;
            }
            let mut last = start.saturating_sub(1) as u32;
            for place in places {
                last = last.max(*place);
                *place = last;
            }
        });
        Ok(())
    }

    /// A place near a stored point.
    #[inline(always)]
    pub fn place_near(&self, [x, y, z]: [T; 3]) -> usize {
        let [key] = self.curve.keys(&[[x], [y], [z]], self.shift);
        self.places[bucket(key, self.first_key, self.shift).min(self.buckets - 1)] as usize
    }
}

#[inline(always)]
fn bucket(key: u32, first_key: u32, shift: u32) -> usize {
    (key.saturating_sub(first_key) >> shift) as usize
}
