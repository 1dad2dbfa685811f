//! Lists of all neighbours. The targets near a leaf of queries are gathered once, and each asker
//! then scans them, a target to a lane.

use std::ops::Range;

use crate::buffers::{Table, with_spare};
use crate::math::Vec3;
use crate::neighbors::ids::Pick;
use crate::neighbors::metric::Metric;
use crate::neighbors::search::queries::{Probe, Queries};
use crate::neighbors::search::rule::{Entities, Rule, Spilled};
use crate::neighbors::search::store::Writer;
use crate::neighbors::search::walk::RangeWalk;
use crate::simd::{GROUP, Lanes, Mask, Register, Task};
use crate::{Error, Real};

/// The columns of [`Candidates`] and [`Hits`]. A processor takes a load for one of a store just made
/// if their addresses are a multiple of 4 KiB apart, which made scans half as fast. In one table,
/// the parts of the columns that are in use never are.
pub(in crate::neighbors) struct ListScratch<T>(Table<T>);

impl<T: Real> Default for ListScratch<T> {
    fn default() -> Self {
        Self(Table::new(8))
    }
}

impl<T: Real> ListScratch<T> {
    /// Room for so many candidates, and for at least as many hits.
    #[inline(always)]
    fn split(&mut self, count: usize) -> Result<(Candidates<'_, T>, Hits<'_, T>), Error> {
        /// Enough that points which move about do not make it grow now and then.
        const USUAL: usize = 2048;
        if count + 2 * GROUP > self.0.len() {
            self.0.resize(with_spare(count).max(USUAL) + 2 * GROUP)?;
        }
        let [x, y, z, rows, numbers, hit_rows, radii, groups] = self.0.slices_mut();
        let ids = bytemuck::cast_slice_mut::<T, u32>;
        let candidates =
            Candidates { points: [x, y, z], rows: ids(rows), radii, groups: ids(groups), len: 0 };
        Ok((candidates, Hits { rows: ids(hit_rows), numbers, counts: [0; GROUP], len: 0 }))
    }
}

/// Lists all neighbours of some leaves of queries.
pub(in crate::neighbors) struct ListAll<'a, 'b, T> {
    pub rule: &'a Rule<'a, T>,
    pub queries: Queries<'a, T>,
    pub leaves: Range<usize>,
    pub walk: &'a mut RangeWalk,
    pub scratch: &'a mut ListScratch<T>,
    pub out: &'a mut Writer<'b, T>,
}

impl<T: Real> Task<T> for ListAll<'_, '_, T> {
    type Output = Result<(), Error>;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> Result<(), Error> {
        let Self { rule, queries, walk, scratch, out, .. } = self;
        let plain_square = rule.plain_square::<R::Leaf>(token);
        let mut askers = Spilled::default();
        walk.reserve(rule, &queries)?;
        for number in self.leaves {
            let Some(leaf) = queries.leaf::<R::Leaf>(token, rule, number) else { continue };
            askers.set(&Entities { rows: rule.own_rows(&leaf.askers), ..leaf.askers });
            let probe = queries.leaf_probe(rule, &leaf);
            let near = walk.leaves_near(rule, &queries, &leaf, &probe);
            let (mut candidates, mut hits) = scratch.split(near.len() * R::Leaf::LEN)?;
            rule.in_loop::<R::Leaf, _>(
                token,
                #[inline(always)]
                |rule| candidates.gather(rule, &probe, near),
            );

            let mut first = 0;
            while first < leaf.len {
                let scan =
                    Scan { askers: &askers, lanes: first..leaf.len, candidates: &candidates };
                let count = match plain_square {
                    Some(square) => hits.fill_plain(rule, &scan, square),
                    None => hits.fill::<R::Leaf>(token, rule, &scan),
                };
                let room = out.store.room(0..hits.len.next_multiple_of(R::Leaf::LEN))?;
                hits.write::<R::Leaf>(token, rule.metric, plain_square.is_some(), room);
                out.commit(&queries, leaf.first + first, &hits.counts[..count])?;
                first += count;
            }
        }
        Ok(())
    }
}

/// The targets near a leaf of queries, side by side and padded with NaN to whole vectors.
struct Candidates<'a, T> {
    points: [&'a mut [T]; 3],
    rows: &'a mut [u32],
    radii: &'a mut [T],
    groups: &'a mut [u32],
    len: usize,
}

impl<T: Real> Candidates<'_, T> {
    #[inline(always)]
    fn gather<L: Lanes<Scalar = T>>(
        &mut self,
        rule: &Rule<'_, T>,
        probe: &Probe<L>,
        leaves: &[u32],
    ) {
        let token = probe.scope.reach.token();
        let probe = *probe;
        let [x, y, z] = &mut self.points;
        let room = x.len();
        let (x, y, z, rows) = (&mut x[..], &mut y[..room], &mut z[..room], &mut self.rows[..room]);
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
                targets.radii.compress(near, &mut self.radii[to.clone()]);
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

/// The askers of a leaf that are still to scan its candidates.
struct Scan<'a, T> {
    askers: &'a Spilled<T>,
    lanes: Range<usize>,
    candidates: &'a Candidates<'a, T>,
}

/// Some askers' lists, one after another. They are put together here, in the first cache, since
/// each place is written several times.
struct Hits<'a, T> {
    rows: &'a mut [u32],
    /// Distances, or for a plain search squares.
    numbers: &'a mut [T],
    counts: [usize; GROUP],
    len: usize,
}

impl<T: Real> Hits<'_, T> {
    /// Makes the lists of as many askers as there is room for, and gives their number.
    #[inline(always)]
    fn fill<L: Lanes<Scalar = T>>(
        &mut self,
        token: L::Token,
        rule: &Rule<'_, T>,
        scan: &Scan<'_, T>,
    ) -> usize {
        rule.in_loop::<L, _>(
            token,
            #[inline(always)]
            |rule| {
                self.scan::<L>(
                    token,
                    rule,
                    scan,
                    #[inline(always)]
                    |asker, mut targets| {
                        if rule.once && rule.groups.is_some() {
                            targets.masks = rule.masks_of(token, targets.rows);
                        }
                        let distances = rule.metric.distance(asker.points, targets.points);
                        (distances, rule.admits(asker, &targets, distances))
                    },
                )
            },
        )
    }

    /// [`Self::fill`] for a [plain search](Rule::plain_square), with squares for distances.
    #[inline(always)]
    fn fill_plain<L: Lanes<Scalar = T>>(
        &mut self,
        rule: &Rule<'_, T>,
        scan: &Scan<'_, T>,
        limit: L,
    ) -> usize {
        match (rule.metric.on_surface(), rule.once) {
            (true, true) => self.scan_squares::<L, true, true>(rule, scan, limit),
            (true, false) => self.scan_squares::<L, true, false>(rule, scan, limit),
            (false, true) => self.scan_squares::<L, false, true>(rule, scan, limit),
            (false, false) => self.scan_squares::<L, false, false>(rule, scan, limit),
        }
    }

    #[inline(always)]
    fn scan_squares<L: Lanes<Scalar = T>, const ON_SURFACE: bool, const ONCE: bool>(
        &mut self,
        rule: &Rule<'_, T>,
        scan: &Scan<'_, T>,
        limit: L,
    ) -> usize {
        rule.in_plain_loop::<L, _>(
            limit.token(),
            #[inline(always)]
            move |rule| {
                self.scan::<L>(
                    limit.token(),
                    rule,
                    scan,
                    #[inline(always)]
                    move |asker, targets| {
                        let squares =
                            Metric::square::<L, ON_SURFACE>(asker.points - targets.points);
                        let others = if ONCE {
                            asker.rows.lt(targets.rows)
                        } else {
                            !asker.rows.eq(targets.rows)
                        };
                        (squares, squares.le(limit) & others)
                    },
                )
            },
        )
    }

    /// Lists for each asker the candidates that `test` passes, with the numbers that it gives.
    #[inline(always)]
    fn scan<L: Lanes<Scalar = T>>(
        &mut self,
        token: L::Token,
        rule: &Rule<'_, T>,
        scan: &Scan<'_, T>,
        test: impl Fn(&Entities<L>, Entities<L>) -> (L, L::Mask),
    ) -> usize {
        let Candidates { points: [x, y, z], radii, groups, .. } = scan.candidates;
        let len = scan.candidates.len / L::LEN * L::LEN;
        let (x, y, z, their_rows) = (&x[..len], &y[..len], &z[..len], &scan.candidates.rows[..len]);
        let numbers = &mut *self.numbers;
        let rows = &mut self.rows[..numbers.len()];
        let last = rows.len().checked_sub(L::LEN).expect("room for a vector");
        let mut done = 0;
        let mut end = 0;
        let mut next = scan.askers.get(token, scan.lanes.start);
        while done < scan.lanes.len() && end + len <= last {
            // Fetched a turn early, since it may have to wait for a store that it only resembles.
            let (asker, start) = (next, end);
            next = scan.askers.get(token, (scan.lanes.start + done + 1) % GROUP);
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
                    targets.groups = Pick::Run(vector * L::LEN).groups(token, groups);
                }
                let (number, hits) = test(&asker, targets);
                assert!(end <= last);
                number.compress(hits, &mut numbers[end..]);
                targets.rows.compress(hits, &mut rows[end..]);
                end += hits.count();
            }
            self.counts[done] = end - start;
            done += 1;
        }
        self.len = end;
        done
    }

    /// Copies the lists to room for whole vectors, and makes distances of any squares.
    #[inline(always)]
    fn write<L: Lanes<Scalar = T>>(
        &mut self,
        token: L::Token,
        metric: &Metric<T>,
        are_squares: bool,
        (rows, distances): (&mut [u32], &mut [T]),
    ) {
        // What is left past the end could be slow to take a root of.
        L::splat(token, T::default()).store(&mut self.numbers[self.len..]);
        let from = self.rows.chunks_exact(L::LEN).zip(self.numbers.chunks_exact(L::LEN));
        let to = rows.chunks_exact_mut(L::LEN).zip(distances.chunks_exact_mut(L::LEN));
        for ((rows, distances), (their_rows, numbers)) in to.zip(from) {
            let numbers = L::load(token, numbers);
            if are_squares { metric.near_distance(numbers) } else { numbers }.store(distances);
            rows.copy_from_slice(their_rows);
        }
    }
}
