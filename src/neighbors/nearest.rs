//! The nearest k. A leaf of queries goes down the tree together, one query to a lane, nearest box
//! first, and each lane's reach shrinks as it finds closer targets.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::best::Best;
use super::query::Job;
use super::store::Store;
use super::tree::{Bounds, Leaf};
use crate::math::{Chord, Vec3, reach};
use crate::simd::{GROUP, Lanes, Mask, Register, Task};
use crate::{Error, Real};

/// Boxes still to open, nearest first.
pub(super) type Frontier = BinaryHeap<Reverse<Entry>>;

/// The leading bits of a box's squared distance, then its level, then its number on that level.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry(u64);

impl Entry {
    const NUMBER_BITS: u32 = 28;

    /// Level 0 is a leaf, and level `n` is a node on the index's level `n - 1`.
    #[inline(always)]
    fn new(gap: f64, level: usize, number: usize) -> Self {
        Self(gap.to_bits() >> 32 << 32 | (level << Self::NUMBER_BITS | number) as u64)
    }

    /// The gap, rounded down; the level; the number.
    #[inline(always)]
    fn parts(self) -> (f64, usize, usize) {
        let place = self.0 as u32 as usize;
        (
            f64::from_bits(self.0 >> 32 << 32),
            place >> Self::NUMBER_BITS,
            place % (1 << Self::NUMBER_BITS),
        )
    }
}

pub(super) struct Nearest<'a, T, B> {
    pub job: Job<'a, T>,
    pub k: usize,
    pub radius: T,
    pub frontier: &'a mut Frontier,
    pub best: &'a mut B,
    pub store: &'a mut Store<T>,
}

/// A leaf of queries on its way down.
#[derive(Clone, Copy)]
struct Party<L: Lanes> {
    units: Vec3<L>,
    /// The id that each must not take.
    own: L,
    /// The squared chord beyond which each wants nothing; 0 in spare lanes.
    reach: L,
}

impl<T: Real, B: Best<T>> Task<T> for Nearest<'_, T, B> {
    type Output = Result<(), Error>;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(mut self, token: R::Token) -> Result<(), Error> {
        let (targets, nobody) = (self.job.targets, [T::from_id(u32::MAX); GROUP]);
        // Enough that points which move about do not make it grow a little now and then.
        self.frontier.clear();
        self.frontier.reserve(1024);
        for index in self.job.leaves.clone() {
            let leaf = &self.job.queries.leaves()[index];
            let (units, radius) =
                (leaf.all::<R::Group>(token), R::Group::splat(token, self.radius));
            let own = R::Group::load(token, if self.job.one_set { &leaf.ids } else { &nobody });
            let mut party = Party { units, own, reach: radius };
            self.narrow(&mut party, radius);
            self.best.begin(self.k, self.radius);
            let bounds = Bounds::around(units, units.x.eq(units.x));

            // A likely leaf comes first, so that there is a bound before the search starts.
            let seed = if self.job.one_set {
                index
            } else {
                self.descend(leaf.one::<R::Group>(token, self.job.count(index) / 2))
            };
            let mut next = Some(Entry::new(0.0, 0, seed));
            self.frontier.clear();
            self.frontier.push(Reverse(Entry::new(0.0, targets.depth(), 0)));
            while let Some(entry) = next.take().or_else(|| self.frontier.pop().map(|entry| entry.0))
            {
                let (gap, level, number) = entry.parts();
                if party.reach.lt(radius.constant(gap)).all() {
                    break;
                } else if level == 0 {
                    self.visit(&mut party, &targets.leaves()[number])?;
                } else {
                    self.open(&party, bounds, level - 1, number, seed);
                }
            }
            let entities = &leaf.ids[..self.job.count(index)];
            self.best.finish(entities, self.job.spans, self.store)?;
            self.store.report_if_due(self.job.quota)?;
        }
        Ok(())
    }
}

impl<T: Real, B: Best<T>> Nearest<'_, T, B> {
    #[inline(always)]
    fn narrow<L: Lanes<Scalar = T>>(&self, party: &mut Party<L>, distance: L) {
        let reach = reach(distance, self.job.context.sphere.radius.into());
        party.reach = L::select(party.units.x.eq(party.units.x), reach, reach.constant(0.0));
    }

    /// The leaf that is reached from the root by always taking the box nearest to `point`.
    #[inline(always)]
    fn descend<L: Lanes<Scalar = T>>(&self, point: Vec3<L>) -> usize {
        let (token, mut number) = (point.x.token(), 0);
        for level in (0..self.job.targets.depth()).rev() {
            let gaps = Bounds::of(point).gap(self.job.targets.level(level)[number].all(token));
            number = number * GROUP
                + gaps.eq(L::splat(token, gaps.least())).bits().trailing_zeros() as usize;
        }
        number
    }

    /// Queues the children of a node that some query may still want.
    #[inline(always)]
    fn open<L: Lanes<Scalar = T>>(
        &mut self,
        party: &Party<L>,
        bounds: Bounds<L>,
        level: usize,
        number: usize,
        seed: usize,
    ) {
        let (token, node) = (party.reach.token(), &self.job.targets.level(level)[number]);
        // Past k + 1 copies of a point, the rest lose every tie.
        let useful = L::load(token, &node.copies).le(party.reach.constant(self.k as f64));
        let mut children =
            (bounds.gap(node.all(token)).le(L::splat(token, party.reach.greatest())) & useful)
                .bits();
        while children != 0 {
            let lane = children.trailing_zeros() as usize % GROUP;
            children &= children - 1;
            let (gap, child) =
                (node.one(token, lane).gap(Bounds::of(party.units)), number * GROUP + lane);
            let wanted = gap.le(party.reach);
            if wanted.any() && (level, child) != (0, seed) {
                let gap = L::select(wanted, gap, gap.constant(f64::INFINITY)).least();
                self.frontier.push(Reverse(Entry::new(gap.into(), level, child)));
            }
        }
    }

    /// Offers each point of `leaf` that some query can reach to all of them.
    #[inline(always)]
    fn visit<L: Lanes<Scalar = T>>(
        &mut self,
        party: &mut Party<L>,
        leaf: &Leaf<T>,
    ) -> Result<(), Error> {
        let (token, mut wanted) = (party.reach.token(), 0_u32);
        for lane in 0..GROUP {
            wanted |=
                u32::from((party.units - leaf.one(token, lane)).square().le(party.reach).any())
                    << lane;
        }
        if wanted == 0 {
            return Ok(());
        }
        while wanted != 0 {
            let lane = wanted.trailing_zeros() as usize % GROUP;
            wanted &= wanted - 1;
            let distance = Chord::between(party.units, leaf.one(token, lane))
                .arc(self.job.context.sphere.radius.into());
            let id = L::splat(token, leaf.ids[lane]);
            let other = id.constant(0.0).id_below(id.xor_bits(party.own));
            self.best.offer(L::select(other, distance, distance.constant(f64::NAN)), id)?;
        }
        self.narrow(party, self.best.worst(token));
        Ok(())
    }
}
