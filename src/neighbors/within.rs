//! All targets within a radius. A leaf of queries gathers the targets near its box once, and each
//! query then scans that short list.

use std::ops::Range;

use super::query::{Job, lane_ids};
use super::store::Store;
use super::tree::{Bounds, Leaf};
use crate::buffers::Table;
use crate::math::{Chord, Vec3, reach};
use crate::simd::{GROUP, Lanes, Mask, Register, Task, rarely};
use crate::{Error, Real};

/// Queries that lie far apart for the radius stop sharing a search that takes in more boxes.
const CROWDED: usize = 48;
/// Hits wait for conversion until there may be this many, which still fit in cache.
const STAGED: usize = 4096;
/// A squared chord below this is not the far one of the two.
const NEAR_SIDE: f64 = 1.9;

pub(super) struct Scratch<T> {
    /// The ids of the boxes to open, on even levels and on odd ones.
    boxes: Table<T>,
    /// The x, y, z and id of each candidate.
    candidates: Table<T>,
    /// The packed chord and id of each hit.
    hits: Table<T>,
}

impl<T: Real> Default for Scratch<T> {
    fn default() -> Self {
        Self { boxes: Table::new(2), candidates: Table::new(4), hits: Table::new(2) }
    }
}

pub(super) struct Within<'a, T> {
    pub job: Job<'a, T>,
    pub radius: T,
    /// Whether to keep only neighbours with a higher id.
    pub once: bool,
    pub scratch: &'a mut Scratch<T>,
    pub store: &'a mut Store<T>,
}

impl<T: Real> Task<T> for Within<'_, T> {
    type Output = Result<(), Error>;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(mut self, token: R::Token) -> Result<(), Error> {
        // Enough that points which move about do not make these grow a little now and then.
        for table in [&mut self.scratch.boxes, &mut self.scratch.candidates, &mut self.scratch.hits]
        {
            table.reserve(STAGED + GROUP)?;
        }
        let reach =
            reach(R::Group::splat(token, self.radius), self.job.context.sphere.radius.into());
        let (lanes, far_side) =
            (R::Group::load(token, &lane_ids()), reach.constant(NEAR_SIDE).lt(reach).any());
        for index in self.job.leaves.clone() {
            let (leaf, count) = (&self.job.queries.leaves()[index], self.job.count(index));
            let (mut first, mut size) = (0, GROUP);
            while first < count {
                let end = count.min(first + size);
                let chosen = !lanes.id_below(id(token, first)) & lanes.id_below(id(token, end));
                let bounds = Bounds::around(leaf.all(token), chosen);
                let spread =
                    (reach * reach.constant(4.0)).lt((bounds.high - bounds.low).square()).any();
                let Some(leaves) =
                    self.find_leaves(bounds, reach, if spread { CROWDED } else { usize::MAX })?
                else {
                    size /= 2;
                    continue;
                };
                let candidates = self.gather(leaves, bounds, reach)?;
                let step =
                    if candidates * GROUP <= STAGED { GROUP } else { (STAGED / candidates).max(1) };
                while first < end {
                    let queries = first..end.min(first + step);
                    let mut ends = if far_side {
                        self.scan::<R::Group, true>(leaf, queries.clone(), candidates, reach)?
                    } else {
                        self.scan::<R::Group, false>(leaf, queries.clone(), candidates, reach)?
                    };
                    self.emit::<R::Group>(
                        token,
                        &leaf.ids[queries.clone()],
                        &mut ends[queries.clone()],
                    )?;
                    first = queries.end;
                }
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn id<L: Lanes>(token: L::Token, id: usize) -> L {
    L::splat(token, <L::Scalar as crate::real::Sealed>::from_id(id as u32))
}

#[inline(always)]
fn groups<T>(column: &[T], len: usize) -> &[[T; GROUP]] {
    column[..len].as_chunks().0
}

impl<T: Real> Within<'_, T> {
    /// Lists the leaves near `bounds`, in order, or gives up if a level has more than `most`.
    #[inline(always)]
    fn find_leaves<L: Lanes<Scalar = T>>(
        &mut self,
        bounds: Bounds<L>,
        reach: L,
        most: usize,
    ) -> Result<Option<usize>, Error> {
        let (token, boxes, depth) =
            (reach.token(), &mut self.scratch.boxes, self.job.targets.depth());
        let lanes = L::load(token, &lane_ids());
        boxes.resize(1)?;
        boxes.column_mut(depth % 2)[0] = T::from_id(0);
        let mut count = 1;
        for level in (0..depth).rev() {
            boxes.resize(count * GROUP)?;
            let [even, odd] = boxes.slices_mut();
            let (open, next) = if level % 2 == 0 { (odd, even) } else { (even, odd) };
            let (nodes, mut found) = (self.job.targets.level(level), 0);
            for node in &open[..count] {
                let node = node.to_id() as usize;
                let near = bounds.gap(nodes[node].all(token)).le(reach);
                lanes.xor_bits(id(token, node * GROUP)).compress(near, &mut next[found..]);
                found += near.count();
            }
            if found > most {
                return Ok(None);
            }
            count = found;
        }
        Ok(Some(count))
    }

    /// Lists the points of the first `leaves` found that are near `bounds`, padded to whole groups.
    #[inline(always)]
    fn gather<L: Lanes<Scalar = T>>(
        &mut self,
        leaves: usize,
        bounds: Bounds<L>,
        reach: L,
    ) -> Result<usize, Error> {
        let (token, room, targets) =
            (reach.token(), (leaves + 1) * GROUP, self.job.targets.leaves());
        self.scratch.candidates.resize(room)?;
        let [x, y, z, ids] = self.scratch.candidates.slices_mut();
        let mut count = 0;
        for leaf in &self.scratch.boxes.column(0)[..leaves] {
            let leaf = &targets[leaf.to_id() as usize];
            let points = leaf.all::<L>(token);
            let near = bounds.gap(Bounds::of(points)).le(reach);
            points.x.compress(near, &mut x[count..]);
            points.y.compress(near, &mut y[count..]);
            points.z.compress(near, &mut z[count..]);
            L::load(token, &leaf.ids).compress(near, &mut ids[count..]);
            count += near.count();
        }
        reach.constant(f64::NAN).store(&mut x[count..]);
        Ok(count.next_multiple_of(GROUP))
    }

    /// Stages each query's hits, and returns where they end.
    #[inline(always)]
    fn scan<L: Lanes<Scalar = T>, const FAR_SIDE: bool>(
        &mut self,
        leaf: &Leaf<T>,
        queries: Range<usize>,
        candidates: usize,
        reach: L,
    ) -> Result<[usize; GROUP], Error> {
        let (token, room) = (reach.token(), queries.len() * candidates + GROUP);
        self.scratch.hits.resize(room)?;
        let ([chords, hit_ids], [x, y, z, ids]) =
            (self.scratch.hits.slices_mut(), self.scratch.candidates.slices());
        let (x, y, z, ids) = (
            groups(x, candidates),
            groups(y, candidates),
            groups(z, candidates),
            groups(ids, candidates),
        );
        let (mut ends, mut count) = ([0; GROUP], 0);
        for lane in queries {
            let (query, own) = (leaf.one::<L>(token, lane), leaf.ids[lane].to_id());
            // One test serves all three rules: an id is kept if `id ^ flip` exceeds `floor`.
            let (flip, floor) = match (self.job.one_set, self.once) {
                (false, _) => (u32::MAX, 0),
                (true, false) => (own, 0),
                (true, true) => (0, own),
            };
            let (flip, floor) = (id::<L>(token, flip as usize), id::<L>(token, floor as usize));
            for group in 0..x.len() {
                let (target, ids) = (
                    Vec3::load(token, [&x[group], &y[group], &z[group]], 0),
                    L::load(token, &ids[group]),
                );
                let square = (query - target).square();
                let hit = square.le(reach) & floor.id_below(ids.xor_bits(flip));
                let chord = if FAR_SIDE { Chord::between(query, target).pack() } else { square };
                chord.compress(hit, &mut chords[count..]);
                ids.compress(hit, &mut hit_ids[count..]);
                count += hit.count();
            }
            ends[lane] = count;
        }
        reach.constant(0.0).store(&mut chords[count..]);
        Ok(ends)
    }

    /// Turns the staged hits into results for `entities`.
    #[inline(always)]
    fn emit<L: Lanes<Scalar = T>>(
        &mut self,
        token: L::Token,
        entities: &[T],
        ends: &mut [usize],
    ) -> Result<(), Error> {
        let room = ends[ends.len() - 1].next_multiple_of(GROUP);
        let [chords, ids] = self.scratch.hits.slices();
        let (indices, distances) = self.store.spare(room)?;
        let (planet_radius, mut farthest) =
            (self.job.context.sphere.radius.into(), L::splat(token, T::default()));
        for (chords, distances) in chords.chunks_exact(GROUP).zip(distances.chunks_exact_mut(GROUP))
        {
            let distance = Chord::unpack(L::load(token, chords)).arc(planet_radius);
            farthest = farthest.max(distance);
            distance.store(distances);
        }
        for (index, id) in indices.iter_mut().zip(ids) {
            *index = id.to_id();
        }
        if L::splat(token, self.radius).lt(farthest).any() {
            rarely();
            drop_beyond(self.radius, indices, distances, ends);
        }
        let mut start = 0;
        for (entity, &end) in entities.iter().zip(&*ends) {
            self.store.assign(&self.job.spans[entity.to_id() as usize], end - start);
            start = end;
        }
        self.store.report_if_due(self.job.quota)
    }
}

/// Removes the hits that only the margin of [`reach`] let in.
fn drop_beyond<T: Real>(radius: T, indices: &mut [u32], distances: &mut [T], ends: &mut [usize]) {
    let (mut start, mut kept) = (0, 0);
    for end in ends {
        for at in start..*end {
            (indices[kept], distances[kept]) = (indices[at], distances[at]);
            kept += usize::from(distances[at] <= radius);
        }
        start = std::mem::replace(end, kept);
    }
}
