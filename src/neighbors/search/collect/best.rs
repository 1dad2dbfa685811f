//! The best so far: three ways to keep them. Of two equal distances, the lower row is the better.

use crate::Real;
use crate::neighbors::ids::{NO_ROW, Pick, RowNumbers, SetLanes};
use crate::neighbors::search::rule::{Entities, Rule, Scope};
use crate::neighbors::search::walk::{Cutoff, Visitor};
use crate::real::Bits;
use crate::simd::{GROUP, Lanes, Mask};

/// A sorted list for each asker of a leaf, side by side. All take a target at once, in as many
/// steps as the longest has entries.
pub(super) struct SortedLists<'a, L> {
    /// The first of every list, then the second, up to the k-th.
    entries: &'a mut [Cutoff<L>],
    /// The length of the longest list.
    longest: usize,
    /// The last leaf that had a target within reach.
    pub last_useful: usize,
}

impl<'a, L: Lanes> SortedLists<'a, L> {
    /// `entries` must all be [`Cutoff::none`].
    #[inline(always)]
    pub fn new(entries: &'a mut [Cutoff<L>]) -> Self {
        Self { entries, longest: 0, last_useful: 0 }
    }

    #[inline(always)]
    fn insert(&mut self, target: Cutoff<L>) {
        let len = self.entries.len().min(self.longest + 1);
        // What takes the place of an entry that the target beats: it, or the entry before.
        let mut incoming = target;
        for entry in &mut self.entries[..len] {
            let held = *entry;
            let beaten = target.is_before(held);
            // Where the compiler sees a select between a load and a store it makes a masked store,
            // which is many times slower on AMD's processors before Zen 4.
            *std::hint::black_box(entry) = Cutoff {
                distances: held.distances.min(incoming.distances),
                rows: RowNumbers::select(beaten, incoming.rows, held.rows),
            };
            incoming = Cutoff {
                distances: held.distances.max(target.distances),
                rows: RowNumbers::select(beaten, held.rows, target.rows),
            };
        }
        if self.longest < len {
            self.longest += usize::from(is_filled(&self.entries[len - 1]).any());
        }
    }

    /// The most results that there can be.
    #[inline(always)]
    pub fn room(&self) -> usize {
        self.longest * L::LEN
    }

    /// Writes the lists one after another, and gives their lengths.
    #[inline(always)]
    pub fn write(
        &self,
        token: L::Token,
        (rows, distances): (&mut [u32], &mut [L::Scalar]),
    ) -> [usize; GROUP] {
        let entries = &self.entries[..self.longest];
        let zero = L::splat(token, L::Scalar::default());
        let mut lengths = zero;
        for entry in entries {
            lengths = lengths + zero.constant(1.0).keep(is_filled(entry));
        }
        let (mut counts, mut starts, mut total) = ([0; GROUP], [0; GROUP], 0);
        for lane in 0..L::LEN {
            counts[lane] = Into::<f64>::into(lengths.to_array()[lane]) as i32 as usize;
            starts[lane] = total;
            total += counts[lane];
        }
        for (rank, entry) in entries.iter().enumerate() {
            let (their_rows, their_distances) = (entry.rows.to_array(), entry.distances.to_array());
            for lane in 0..L::LEN {
                if rank < counts[lane] {
                    rows[starts[lane] + rank] = their_rows[lane];
                    distances[starts[lane] + rank] = their_distances[lane];
                }
            }
        }
        counts
    }
}

#[inline(always)]
fn is_filled<L: Lanes>(entry: &Cutoff<L>) -> L::Mask {
    !entry.rows.eq(RowNumbers::splat(entry.distances.token(), NO_ROW))
}

impl<L: Lanes> Visitor<L> for SortedLists<'_, L> {
    const ONE_ASKER: bool = false;

    #[inline(always)]
    fn visit(
        &mut self,
        rule: &Rule<'_, L::Scalar>,
        askers: &Entities<L>,
        scope: &Scope<L>,
        leaf: usize,
    ) -> Option<L> {
        let token = askers.reach.token();
        let first = leaf * L::LEN;
        let [x, y, z] = rule.points;
        let points =
            [&x[first..first + L::LEN], &y[first..first + L::LEN], &z[first..first + L::LEN]];
        let mut wanted = 0;
        for lane in 0..L::LEN {
            let squares = (askers.points - Pick::One(lane).vectors(token, points)).square();
            wanted |=
                u64::from(rule.may_admit(scope, Pick::One(first + lane), squares).any()) << lane;
        }
        if wanted == 0 {
            return None;
        }
        self.last_useful = leaf;
        let none = Cutoff::<L>::none(token);
        for lane in SetLanes(wanted) {
            let target = rule.targets::<L>(token, Pick::One(first + lane));
            let distances = rule.metric.distance(askers.points, target.points);
            let admitted = rule.admits(askers, &target, distances);
            self.insert(Cutoff {
                distances: L::select(admitted, distances, none.distances),
                rows: RowNumbers::select(admitted, target.rows, none.rows),
            });
        }
        Some(rule.metric.outer_square(self.cutoff().distances))
    }

    #[inline(always)]
    fn cutoff(&self) -> Cutoff<L> {
        self.entries[self.entries.len() - 1]
    }
}

/// A target and its distance.
#[derive(Clone, Copy, Default)]
pub(in crate::neighbors) struct Found<T> {
    pub distance: T,
    pub row: u32,
}

impl<T: Real> Found<T> {
    /// Distances are never negative or NaN here, so their bits sort as they do.
    #[inline(always)]
    fn rank(&self) -> u128 {
        u128::from(self.distance.bits()) << 32 | u128::from(self.row)
    }

    #[inline(always)]
    fn splat<L: Lanes<Scalar = T>>(self, token: L::Token) -> Cutoff<L> {
        Cutoff {
            distances: L::splat(token, self.distance),
            rows: RowNumbers::splat(token, self.row),
        }
    }
}

/// The targets of a leaf with their distances from one asker, and which of them count and come
/// before `cutoff`.
#[inline(always)]
fn contenders<L: Lanes>(
    rule: &Rule<'_, L::Scalar>,
    asker: &Entities<L>,
    targets: &Entities<L>,
    cutoff: Cutoff<L>,
) -> (Cutoff<L>, L::Mask) {
    debug_assert!(rule.metric.margin_holds(asker.points, targets.points));
    let found = Cutoff {
        distances: rule.metric.distance(asker.points, targets.points),
        rows: targets.rows,
    };
    (found, rule.admits(asker, targets, found.distances) & found.is_before(cutoff))
}

/// An unsorted list for one asker, cut back to the best k whenever it has grown by half.
pub(super) struct Shortlist<'a, L: Lanes> {
    /// With room for all that it can come to hold.
    list: &'a mut Vec<Found<L::Scalar>>,
    k: usize,
    /// The length at which it is next cut.
    full: usize,
    cutoff: Cutoff<L>,
}

impl<'a, L: Lanes> Shortlist<'a, L> {
    #[inline(always)]
    pub fn new(token: L::Token, list: &'a mut Vec<Found<L::Scalar>>, k: usize) -> Self {
        list.clear();
        Self { list, k, full: k, cutoff: Cutoff::none(token) }
    }

    pub fn capacity(k: usize) -> usize {
        k + k / 2 + GROUP
    }

    /// The best k, in order.
    #[inline(always)]
    pub fn finish(self) -> &'a [Found<L::Scalar>] {
        sort(self.list);
        &self.list[..self.k.min(self.list.len())]
    }
}

#[inline(never)]
fn sort<T: Real>(list: &mut [Found<T>]) {
    list.sort_unstable_by_key(Found::rank);
}

/// Keeps the best `k`, and gives the worst of them.
#[inline(never)]
fn cut<T: Real>(list: &mut Vec<Found<T>>, k: usize) -> Found<T> {
    let worst = *list.select_nth_unstable_by_key(k - 1, Found::rank).1;
    list.truncate(k);
    worst
}

impl<L: Lanes> Visitor<L> for Shortlist<'_, L> {
    const ONE_ASKER: bool = true;

    #[inline(always)]
    fn visit(
        &mut self,
        rule: &Rule<'_, L::Scalar>,
        asker: &Entities<L>,
        _: &Scope<L>,
        leaf: usize,
    ) -> Option<L> {
        let token = asker.reach.token();
        let targets = rule.targets(token, Pick::Run(leaf * L::LEN));
        let (found, better) = contenders(rule, asker, &targets, self.cutoff);
        let (distances, rows) = (found.distances.to_array(), found.rows.to_array());
        for lane in SetLanes(better.bits()) {
            self.list.push(Found { distance: distances[lane], row: rows[lane] });
        }
        if self.list.len() < self.full {
            return None;
        }
        self.full = self.k + self.k / 2 + 1;
        self.cutoff = cut(self.list, self.k).splat(token);
        Some(rule.metric.outer_square(self.cutoff.distances))
    }

    #[inline(always)]
    fn cutoff(&self) -> Cutoff<L> {
        self.cutoff
    }
}

/// The one best target for one asker, which needs no memory. Each lane has the best of those that
/// came in it.
pub(super) struct Closest<L>(Cutoff<L>);

impl<L: Lanes> Closest<L> {
    #[inline(always)]
    pub fn new(token: L::Token) -> Self {
        Self(Cutoff::none(token))
    }

    /// The best of all lanes, whose row is [`NO_ROW`] if there is none.
    #[inline(always)]
    pub fn best(&self) -> Found<L::Scalar> {
        let distance = self.0.distances.least();
        let rows = self.0.rows.to_array();
        let mut row = NO_ROW;
        for lane in
            SetLanes(self.0.distances.eq(L::splat(self.0.distances.token(), distance)).bits())
        {
            row = row.min(rows[lane]);
        }
        Found { distance, row }
    }
}

impl<L: Lanes> Visitor<L> for Closest<L> {
    const ONE_ASKER: bool = true;

    #[inline(always)]
    fn visit(
        &mut self,
        rule: &Rule<'_, L::Scalar>,
        asker: &Entities<L>,
        scope: &Scope<L>,
        leaf: usize,
    ) -> Option<L> {
        let token = asker.reach.token();
        let places = Pick::Run(leaf * L::LEN);
        let targets = rule.targets::<L>(token, places);
        let (found, better) = contenders(rule, asker, &targets, self.0);
        self.0.distances = L::select(better, found.distances, self.0.distances);
        self.0.rows = RowNumbers::select(better, found.rows, self.0.rows);

        // Distances take a while. The walk need not wait for them, as the least square says as much.
        let squares = (asker.points - targets.points).square();
        let squares = L::select(
            rule.may_admit(scope, places, squares),
            squares,
            squares.constant(f64::INFINITY),
        );
        let least = L::splat(token, squares.least());
        if rule.radii.is_none() && rule.metric.is_near_side(least) {
            return Some(rule.metric.widen(least));
        }
        Some(rule.metric.outer_square(L::splat(token, self.0.distances.least())))
    }

    #[inline(always)]
    fn cutoff(&self) -> Cutoff<L> {
        self.best().splat(self.0.distances.token())
    }
}
