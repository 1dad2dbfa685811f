//! Lists of the nearest k, for one leaf of queries.

use super::best::{Closest, Found, Shortlist, SortedLists};
use crate::buffers::reserve;
use crate::neighbors::ids::{NO_ROW, Pick};
use crate::neighbors::search::queries::{Probe, Queries};
use crate::neighbors::search::rule::{Entities, Rule, Scope, Spilled};
use crate::neighbors::search::store::Store;
use crate::neighbors::search::walk::{Cutoff, Visitor, nearest_first};
use crate::simd::{GROUP, Lanes, Mask, Register, Task};
use crate::{Error, Real};

/// Lists side by side take a time that grows with the square of k, and with the registers in a
/// leaf. Up to this k for each lane of a register, they still beat one asker at a time.
const LONGEST_PER_LANE: usize = 6;

#[derive(Default)]
pub(in crate::neighbors) struct NearestScratch<T> {
    shortlist: Vec<Found<T>>,
    /// The last leaf that gave anything to a leaf of queries. Where targets are far from the askers,
    /// it is the best start for the next.
    last_useful: usize,
    /// The leaves that the last search visited, with repeats, if this was not `None`.
    pub visited: Option<Vec<u32>>,
}

/// The place of a leaf's first asker, and how many results each of its askers has.
pub(in crate::neighbors) struct Counts {
    pub first: usize,
    len: usize,
    counts: [usize; GROUP],
}

impl Counts {
    pub fn get(&self) -> &[usize] {
        &self.counts[..self.len]
    }
}

/// Writes each asker's nearest at the end of `store`, closest first.
pub(in crate::neighbors) struct ListNearest<'a, T> {
    pub rule: &'a Rule<'a, T>,
    pub k: usize,
    pub queries: &'a Queries<'a, T>,
    pub leaf: usize,
    pub scratch: &'a mut NearestScratch<T>,
    pub store: &'a mut Store<T>,
}

impl<T: Real> Task<T> for ListNearest<'_, T> {
    type Output = Result<Counts, Error>;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> Self::Output {
        let Self {
            rule,
            k,
            queries,
            scratch: NearestScratch { shortlist, visited, last_useful },
            store,
            ..
        } = self;
        let mut counts = [0; GROUP];
        let Some(leaf) = queries.leaf::<R::Leaf>(token, rule, self.leaf) else {
            return Ok(Counts { first: 0, len: 0, counts });
        };
        visited.iter_mut().for_each(Vec::clear);

        if leaf.len > 1 && k <= LONGEST_PER_LANE * R::LEN.min(8) {
            let mut entries = [Cutoff::<R::Leaf>::none(token); LONGEST_PER_LANE * 8];
            let mut lists = Logged::new(SortedLists::new(&mut entries[..k]), visited, rule)?;
            let probe = queries.leaf_probe(rule, &leaf);
            let guess = if rule.among { self.leaf } else { rule.leaf_near(leaf.askers.points) };
            let home =
                likelier(rule, &probe, [guess, (*last_useful).min(rule.layout.leaves() - 1)]);
            rule.in_loop::<R::Leaf, _>(
                token,
                #[inline(always)]
                |rule| nearest_first(rule, &leaf.askers, probe, home, &mut lists),
            );
            *last_useful = lists.0.last_useful;
            counts = lists.0.write(token, store.room(0..lists.0.room())?);
        } else {
            let capacity = Shortlist::<R::Leaf>::capacity(k);
            shortlist.clear();
            reserve(shortlist, capacity)?;
            let mut askers = Spilled::default();
            askers.set(&leaf.askers);
            let mut total = 0;
            for (lane, count) in counts[..leaf.len].iter_mut().enumerate() {
                let asker = askers.get::<R::Leaf>(token, lane);
                let home = if rule.among { self.leaf } else { rule.leaf_near(asker.points) };
                let mut list = Logged::new(Shortlist::new(token, shortlist, k), visited, rule)?;
                R::apart(
                    token,
                    #[inline(always)]
                    || nearest_first(rule, &asker, rule.probe_of_one(&asker), home, &mut list),
                );
                let best = list.0.finish();
                let (rows, distances) = store.room(total..total + best.len())?;
                for ((row, distance), found) in rows.iter_mut().zip(distances).zip(best) {
                    (*row, *distance) = (found.row, found.distance);
                }
                *count = best.len();
                total += best.len();
            }
        }
        Ok(Counts { first: leaf.first, len: leaf.len, counts })
    }
}

/// Finds the nearest to the asker in a row, which is at `position`.
pub(in crate::neighbors) struct FindClosest<'a, T> {
    pub rule: &'a Rule<'a, T>,
    pub position: &'a [T; 3],
    pub row: usize,
}

impl<T: Real> Task<T> for FindClosest<'_, T> {
    type Output = Option<(u32, T)>;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> Self::Output {
        let Self { rule, position, row } = self;
        let home = rule.leaf_near_position(*position);
        let asker = rule.lone_asker::<R::Leaf>(token, *position, row)?;
        let mut closest = Closest::new(token);
        nearest_first(rule, &asker, rule.probe_of_one(&asker), home, &mut closest);
        let best = closest.best();
        (best.row != NO_ROW).then_some((best.row, best.distance))
    }
}

/// Of two leaves to start from, the one that is nearer to `probe` and may hold what it wants.
#[inline(always)]
fn likelier<L: Lanes>(rule: &Rule<'_, L::Scalar>, probe: &Probe<L>, leaves: [usize; 2]) -> usize {
    let token = probe.scope.reach.token();
    let level = rule.layout.levels[0];
    let mut gaps = [probe.scope.reach; 2];
    for (out, leaf) in gaps.iter_mut().zip(leaves) {
        let gap = probe.bounds.gap(rule.boxes.level(level).get(token, Pick::One(leaf)));
        let possible = rule.may_admit(&probe.scope, Pick::One(level.start + leaf), gap);
        *out = L::select(possible, gap, gap.constant(f64::INFINITY));
    }
    leaves[usize::from(gaps[1].lt(gaps[0]).any())]
}

/// A visitor that also notes the leaves, if there is a list for them.
struct Logged<'a, V>(V, &'a mut Option<Vec<u32>>);

impl<'a, V> Logged<'a, V> {
    /// Makes room for one walk, which visits no leaf twice.
    #[inline(always)]
    fn new<T>(
        visitor: V,
        visited: &'a mut Option<Vec<u32>>,
        rule: &Rule<'_, T>,
    ) -> Result<Self, Error> {
        if let Some(visited) = visited {
            reserve(visited, visited.len() + rule.layout.leaves())?;
        }
        Ok(Self(visitor, visited))
    }
}

impl<L: Lanes, V: Visitor<L>> Visitor<L> for Logged<'_, V> {
    const ONE_ASKER: bool = V::ONE_ASKER;

    #[inline(always)]
    fn visit(
        &mut self,
        rule: &Rule<'_, L::Scalar>,
        askers: &Entities<L>,
        scope: &Scope<L>,
        leaf: usize,
    ) -> Option<L> {
        if let Some(visited) = self.1 {
            visited.push(leaf as u32);
        }
        self.0.visit(rule, askers, scope, leaf)
    }

    #[inline(always)]
    fn cutoff(&self) -> Cutoff<L> {
        self.0.cutoff()
    }
}
