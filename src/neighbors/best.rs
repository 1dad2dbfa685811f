//! The best k so far, for a group of queries. Of two equal distances the lower id is the better.

use super::store::{Span, Store};
use crate::buffers::grow;
use crate::simd::{GROUP, Lanes, Mask};
use crate::{Error, Real};

/// The id of an empty place. No target has it, so every target within the radius is better.
const EMPTY: u32 = u32::MAX;

pub(super) trait Best<T: Real> {
    fn begin(&mut self, k: usize, radius: T);
    /// Offers one target to every query. Those whose distance is NaN do not take it.
    fn offer<L: Lanes<Scalar = T>>(&mut self, distance: L, id: L) -> Result<(), Error>;
    /// For each query, a distance beyond which it takes nothing.
    fn worst<L: Lanes<Scalar = T>>(&self, token: L::Token) -> L;
    /// Writes each entity's results, closest first.
    fn finish(&mut self, entities: &[T], spans: &[Span], store: &mut Store<T>)
    -> Result<(), Error>;
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Rung<T> {
    distances: [T; GROUP],
    ids: [T; GROUP],
}

/// Sorted lists side by side, which all take a target at once. An offer costs k steps.
#[derive(Default)]
pub(super) struct Ladder<T>(Vec<Rung<T>>);

impl<T> Ladder<T> {
    /// Past this k, [`Piles`] are quicker.
    pub const LONGEST: usize = 128;
}

impl<T: Real> Best<T> for Ladder<T> {
    #[inline(always)]
    fn begin(&mut self, k: usize, radius: T) {
        self.0.clear();
        self.0.resize(k, Rung { distances: [radius; GROUP], ids: [T::from_id(EMPTY); GROUP] });
    }

    #[inline(always)]
    fn offer<L: Lanes<Scalar = T>>(&mut self, distance: L, id: L) -> Result<(), Error> {
        // What goes on a rung that the target beats: the target, or what it pushed off the last.
        let (token, mut incoming) = (distance.token(), (distance, id));
        for rung in &mut self.0 {
            let held = (L::load(token, &rung.distances), L::load(token, &rung.ids));
            let beaten = distance.lt(held.0) | distance.eq(held.0) & id.id_below(held.1);
            L::select(beaten, incoming.0, held.0).store(&mut rung.distances);
            L::select(beaten, incoming.1, held.1).store(&mut rung.ids);
            incoming = (L::select(beaten, held.0, distance), L::select(beaten, held.1, id));
        }
        Ok(())
    }

    #[inline(always)]
    fn worst<L: Lanes<Scalar = T>>(&self, token: L::Token) -> L {
        L::load(token, &self.0[self.0.len() - 1].distances)
    }

    #[inline(always)]
    fn finish(
        &mut self,
        entities: &[T],
        spans: &[Span],
        store: &mut Store<T>,
    ) -> Result<(), Error> {
        for (lane, entity) in entities.iter().enumerate().take(GROUP) {
            let ((indices, distances), mut count) = (store.spare(self.0.len())?, 0);
            for ((index, distance), rung) in indices.iter_mut().zip(distances).zip(&self.0) {
                (*index, *distance) = (rung.ids[lane].to_id(), rung.distances[lane]);
                count += usize::from(*index != EMPTY);
            }
            store.assign(&spans[entity.to_id() as usize], count);
        }
        Ok(())
    }
}

/// An unsorted list for each query, cut back to the best k whenever it has grown by half.
#[derive(Default)]
pub(super) struct Piles<T> {
    piles: [Vec<(T, u32)>; GROUP],
    lens: [usize; GROUP],
    worst: [T; GROUP],
    k: usize,
}

/// Distances are never negative or NaN here, so their bits sort as they do.
fn rank<T: Real>(&(distance, id): &(T, u32)) -> (u64, u32) {
    (distance.into().to_bits(), id)
}

impl<T: Real> Piles<T> {
    fn add(&mut self, lane: usize, found: (T, u32)) -> Result<(), Error> {
        let (pile, len) = (&mut self.piles[lane], &mut self.lens[lane]);
        grow(pile, *len + 1)?;
        pile[*len] = found;
        *len += 1;
        if *len > self.k + self.k / 2 {
            self.worst[lane] = pile[..*len].select_nth_unstable_by_key(self.k - 1, rank).1.0;
            *len = self.k;
        }
        Ok(())
    }
}

impl<T: Real> Best<T> for Piles<T> {
    fn begin(&mut self, k: usize, radius: T) {
        (self.lens, self.worst, self.k) = ([0; GROUP], [radius; GROUP], k);
    }

    #[inline(always)]
    fn offer<L: Lanes<Scalar = T>>(&mut self, distance: L, id: L) -> Result<(), Error> {
        let mut takers = distance.le(self.worst(distance.token())).bits();
        let mut offered = Rung::default();
        distance.store(&mut offered.distances);
        id.store(&mut offered.ids);
        while takers != 0 {
            let lane = takers.trailing_zeros() as usize;
            takers &= takers - 1;
            self.add(lane, (offered.distances[lane], offered.ids[lane].to_id()))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn worst<L: Lanes<Scalar = T>>(&self, token: L::Token) -> L {
        L::load(token, &self.worst)
    }

    fn finish(
        &mut self,
        entities: &[T],
        spans: &[Span],
        store: &mut Store<T>,
    ) -> Result<(), Error> {
        for ((entity, pile), len) in entities.iter().zip(&mut self.piles).zip(self.lens) {
            pile[..len].sort_unstable_by_key(rank);
            let count = len.min(self.k);
            let (indices, distances) = store.spare(count)?;
            for ((index, distance), &found) in indices.iter_mut().zip(distances).zip(&*pile) {
                (*distance, *index) = found;
            }
            store.assign(&spans[entity.to_id() as usize], count);
        }
        Ok(())
    }
}
