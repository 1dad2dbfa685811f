//! A guess at where along the curve any point belongs, which saves it the way down from the root.
//! No result depends on it.

use crate::buffers::grow;
use crate::neighbors::build::curve::{Curve, Item, NOWHERE};
use crate::{Error, Real};

/// The places that one entry stands for, where points are spread evenly.
const PLACES: usize = 4;

pub(in crate::neighbors) struct Directory<T> {
    curve: Curve<T>,
    /// Keys from this one up are cut into equal spans, each of `2^shift`.
    first_key: u32,
    shift: u32,
    /// For each span in use, a place in it, or else the last one before it.
    places: Vec<u32>,
    spans: usize,
}

impl<T: Real> Default for Directory<T> {
    fn default() -> Self {
        Self {
            curve: Curve::for_unit_vectors(),
            first_key: 0,
            shift: 0,
            places: Vec::new(),
            spans: 0,
        }
    }
}

impl<T: Real> Directory<T> {
    /// `items` have their keys on `curve`, and are sorted on enough leading bits.
    pub fn fill(&mut self, curve: Curve<T>, items: &[Item]) -> Result<(), Error> {
        let most = items.len() / PLACES + 1;
        grow(&mut self.places, most)?;
        let items = &items[..items.partition_point(|item| item.key() != NOWHERE)];
        let key = |item: Option<&Item>| item.map_or(0, Item::key);
        let range = key(items.last()).saturating_sub(key(items.first()));
        (self.curve, self.first_key) = (curve, key(items.first()));
        self.shift = (range as usize / most + 1).next_power_of_two().ilog2();
        self.spans = (range >> self.shift) as usize + 1;

        self.places[..self.spans].fill(0);
        for (place, item) in items.iter().enumerate().step_by(PLACES) {
            let span = self.span(item.key());
            self.places[span] = place as u32;
        }
        let mut last = 0;
        for place in &mut self.places[..self.spans] {
            last = last.max(*place);
            *place = last;
        }
        Ok(())
    }

    #[inline(always)]
    fn span(&self, key: u32) -> usize {
        ((key.saturating_sub(self.first_key) >> self.shift) as usize).min(self.spans - 1)
    }

    /// A place near a stored point.
    #[inline(always)]
    pub fn place_near(&self, [x, y, z]: [T; 3]) -> usize {
        let [key] = self.curve.keys(&[[x], [y], [z]], self.shift);
        self.places[self.span(key)] as usize
    }
}
