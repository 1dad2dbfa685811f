//! Lists of all neighbours. The targets near a leaf of queries are gathered once, and each asker
//! then scans them, a target to a lane.

use std::ops::Range;

use crate::buffers::{Table, grow};
use crate::math::Vec3;
use crate::neighbors::ids::Pick;
use crate::neighbors::queries::{Probe, Queries, QueryLeaf};
use crate::neighbors::rule::{Entities, Rule, Spilled};
use crate::neighbors::store::Writer;
use crate::neighbors::walk::RangeWalk;
use crate::simd::{GROUP, Lanes, Mask, Register, Task, rarely};
use crate::{Error, Real};

/// Lists all neighbours of some leaves of queries.
pub(in crate::neighbors) struct ListAll<'a, 'b, T> {
    pub rule: &'a Rule<'a, T>,
    pub queries: Queries<'a, T>,
    pub leaves: Range<usize>,
    pub walk: &'a mut RangeWalk,
    pub candidates: &'a mut Candidates<T>,
    pub out: &'a mut Writer<'b, T>,
}

impl<T: Real> Task<T> for ListAll<'_, '_, T> {
    type Output = Result<(), Error>;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> Result<(), Error> {
        let Self { rule, queries, walk, candidates, out, .. } = self;
        let is_plain = rule.plain_radius().is_some();
        walk.reserve(rule, &queries)?;
        for number in self.leaves {
            let Some(leaf) = queries.leaf::<R::Leaf>(token, rule, number) else { continue };
            let probe = queries.leaf_probe(rule, &leaf);
            let near = walk.leaves_near(rule, &queries, &leaf, &probe);
            // Enough at least that points which move about do not make it grow now and then.
            candidates.reserve((near.len() * R::Leaf::LEN).max(rule.layout.len.min(2048)))?;
            rule.in_loop::<R::Leaf, _>(
                token,
                #[inline(always)]
                |rule| candidates.gather(rule, &probe, near),
            );

            let (rows, numbers) = out.store.room(0..leaf.len * candidates.len + GROUP)?;
            let mut lists = Lists { rows, numbers, counts: [0; GROUP] };
            if is_plain {
                lists.fill_plain(rule, &leaf, probe.scope.square, candidates);
            } else {
                lists.fill(rule, &leaf, candidates);
            }
            let counts = lists.counts;
            out.commit(&queries, leaf.first, &counts[..leaf.len])?;
        }
        Ok(())
    }
}

/// The targets near a leaf of queries, side by side and padded with NaN to whole vectors.
pub(in crate::neighbors) struct Candidates<T> {
    /// Their x, y, z and radius.
    numbers: Table<T>,
    rows: Vec<u32>,
    groups: Vec<u32>,
    len: usize,
}

impl<T: Real> Default for Candidates<T> {
    fn default() -> Self {
        Self { numbers: Table::new(4), rows: Vec::new(), groups: Vec::new(), len: 0 }
    }
}

impl<T: Real> Candidates<T> {
    #[inline(always)]
    fn reserve(&mut self, count: usize) -> Result<(), Error> {
        if count + 2 * GROUP > self.numbers.len() {
            rarely();
            grow(&mut self.rows, count + 2 * GROUP)?;
            grow(&mut self.groups, self.rows.len())?;
            self.numbers.resize(self.rows.len())?;
        }
        Ok(())
    }

    #[inline(always)]
    fn gather<L: Lanes<Scalar = T>>(
        &mut self,
        rule: &Rule<'_, T>,
        probe: &Probe<L>,
        leaves: &[u32],
    ) {
        let (token, probe) = (probe.scope.reach.token(), *probe);
        let [x, y, z, radii] = self.numbers.slices_mut();
        let (y, z, rows) = (&mut y[..x.len()], &mut z[..x.len()], &mut self.rows[..x.len()]);
        let mut len = 0_u32;
        for &leaf in leaves {
            let places = Pick::Run(leaf as usize * L::LEN);
            let targets = rule.targets::<L>(token, places);
            let near = rule.may_admit(&probe.scope, places, probe.bounds.gap_to(targets.points));
            let to = len as usize..len as usize + L::LEN;
            targets.points.x.compress(near, &mut x[to.clone()]);
            targets.points.y.compress(near, &mut y[to.clone()]);
            targets.points.z.compress(near, &mut z[to.clone()]);
            targets.rows.compress(near, &mut rows[to.clone()]);
            if rule.radii.is_some() {
                targets.radii.compress(near, &mut radii[to.clone()]);
            }
            if rule.groups.is_some() {
                targets.groups.compress(near, &mut self.groups[to]);
            }
            len += near.count() as u32;
        }
        L::splat(token, T::from(f32::NAN)).store(&mut x[len as usize..]);
        self.len = (len as usize).next_multiple_of(L::LEN);
    }
}

/// The lists of a leaf's askers, one after another, in room for all candidates.
struct Lists<'a, T> {
    rows: &'a mut [u32],
    /// Distances; or at first, for a plain radius, squares.
    numbers: &'a mut [T],
    counts: [usize; GROUP],
}

impl<T: Real> Lists<'_, T> {
    /// For any search.
    #[inline(always)]
    fn fill<L: Lanes<Scalar = T>>(
        &mut self,
        rule: &Rule<'_, T>,
        leaf: &QueryLeaf<L>,
        candidates: &Candidates<T>,
    ) {
        let token = leaf.askers.reach.token();
        rule.in_loop::<L, _>(
            token,
            #[inline(always)]
            |rule| {
                self.scan(
                    rule,
                    leaf,
                    candidates,
                    #[inline(always)]
                    |asker, mut targets| {
                        if rule.once && rule.groups.is_some() {
                            targets.masks = rule.masks_of(token, targets.rows);
                        }
                        let distances = rule.metric.distance(asker.points, targets.points);
                        (distances, rule.admits(asker, &targets, distances))
                    },
                );
            },
        );
    }

    /// For a [plain radius](Rule::plain_radius), whose outer square is given. Only those within it
    /// get a distance.
    #[inline(always)]
    fn fill_plain<L: Lanes<Scalar = T>>(
        &mut self,
        rule: &Rule<'_, T>,
        leaf: &QueryLeaf<L>,
        outer: L,
        candidates: &Candidates<T>,
    ) {
        match (rule.metric.on_surface(), rule.once) {
            (true, true) => self.scan_squares::<L, true, true>(rule, leaf, outer, candidates),
            (true, false) => self.scan_squares::<L, true, false>(rule, leaf, outer, candidates),
            (false, true) => self.scan_squares::<L, false, true>(rule, leaf, outer, candidates),
            (false, false) => self.scan_squares::<L, false, false>(rule, leaf, outer, candidates),
        }
        self.squares_to_distances(rule, leaf.askers.reach);
    }

    #[inline(always)]
    fn scan_squares<L: Lanes<Scalar = T>, const FUSED: bool, const ONCE: bool>(
        &mut self,
        rule: &Rule<'_, T>,
        leaf: &QueryLeaf<L>,
        outer: L,
        candidates: &Candidates<T>,
    ) {
        rule.in_plain_loop::<L, _>(
            outer.token(),
            #[inline(always)]
            move |rule| {
                self.scan(
                    rule,
                    leaf,
                    candidates,
                    #[inline(always)]
                    move |asker, targets| {
                        let offset = asker.points - targets.points;
                        let squares = if FUSED { offset.square() } else { offset.unfused_square() };
                        let others = if ONCE {
                            asker.rows.lt(targets.rows)
                        } else {
                            !asker.rows.eq(targets.rows)
                        };
                        (squares, squares.le(outer) & others)
                    },
                );
            },
        );
    }

    /// Lists for each asker the candidates that `test` passes, with the numbers that it gives.
    #[inline(always)]
    fn scan<L: Lanes<Scalar = T>>(
        &mut self,
        rule: &Rule<'_, T>,
        leaf: &QueryLeaf<L>,
        candidates: &Candidates<T>,
        test: impl Fn(&Entities<L>, Entities<L>) -> (L, L::Mask),
    ) {
        let token = leaf.askers.reach.token();
        let len = candidates.len / L::LEN * L::LEN;
        let [x, y, z, radii] = candidates.numbers.slices();
        let (x, y, z, their_rows) = (&x[..len], &y[..len], &z[..len], &candidates.rows[..len]);
        let rows = &mut *self.rows;
        let numbers = &mut self.numbers[..rows.len()];
        let last = rows.len().checked_sub(L::LEN).expect("room for a vector");
        let mut askers = Spilled::default();
        askers.set(&Entities { rows: rule.own_rows(&leaf.askers), ..leaf.askers });
        let mut end = 0;
        for (lane, count) in self.counts[..leaf.len].iter_mut().enumerate() {
            let (asker, start) = (askers.get(token, lane), end);
            let points =
                x.chunks_exact(L::LEN).zip(y.chunks_exact(L::LEN)).zip(z.chunks_exact(L::LEN));
            for (vector, (((x, y), z), their_rows)) in
                points.zip(their_rows.chunks_exact(L::LEN)).enumerate()
            {
                let mut targets = Entities::new(
                    Vec3::load(token, [x, y, z], 0),
                    Pick::Run(0).rows(token, their_rows),
                );
                if rule.radii.is_some() {
                    targets.radii = Pick::Run(vector * L::LEN).numbers(token, radii);
                }
                if rule.groups.is_some() {
                    targets.groups = Pick::Run(vector * L::LEN).groups(token, &candidates.groups);
                }
                let (number, hits) = test(&asker, targets);
                assert!(end <= last);
                number.compress(hits, &mut numbers[end..]);
                targets.rows.compress(hits, &mut rows[end..]);
                end += hits.count();
            }
            *count = end - start;
        }
    }

    /// Also drops any that only the margin of the outer square let in.
    #[inline(always)]
    fn squares_to_distances<L: Lanes<Scalar = T>>(&mut self, rule: &Rule<'_, T>, radius: L) {
        let metric = *rule.metric;
        let total: usize = self.counts[..L::LEN].iter().sum();
        let mut farthest = radius.constant(0.0);
        farthest.store(&mut self.numbers[total..]);
        for numbers in self.numbers[..total.next_multiple_of(L::LEN)].chunks_exact_mut(L::LEN) {
            let distances = metric.near_distance(L::load(radius.token(), numbers));
            farthest = farthest.max(distances);
            distances.store(numbers);
        }
        if radius.lt(farthest).any() {
            self.drop_beyond(radius.to_array()[0]);
        }
    }

    #[cold]
    fn drop_beyond(&mut self, radius: T) {
        let (mut start, mut kept) = (0, 0);
        for count in &mut self.counts {
            let first_kept = kept;
            for at in start..start + *count {
                (self.rows[kept], self.numbers[kept]) = (self.rows[at], self.numbers[at]);
                kept += usize::from(self.numbers[at] <= radius);
            }
            start += std::mem::replace(count, kept - first_kept);
        }
    }
}
