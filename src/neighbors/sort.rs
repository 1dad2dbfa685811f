//! Orders points along the curve, by a stable radix sort from the top digit down.
//!
//! A run of items stops being split once it is short. One that outlasts its keys gets new ones from
//! its own bounding box, so a crowd of any size is ordered as well as a whole planet. How a run is
//! split depends on the run alone, and so the order never depends on threads.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::curve::{BATCH, CUBE_BITS, CubeKeys, NOWHERE, SQUARE_BITS, SquareKeys, item, key_of};
use crate::Error;
use crate::buffers::{Points, Table, grow};
use crate::driver::rows::Runner;
use crate::driver::{Context, Workers, parallel};
use crate::kernels::distance::Outward;
use crate::simd::{Element, GROUP, dispatch};

/// Runs this short are left in the order of their ids.
const SHORT_RUN: usize = 8;
/// The widest digit whose buckets still fit in cache.
const WIDEST_DIGIT: u32 = 12;
/// The fewest items that repay a thread its own set of counts.
const ITEMS_PER_PART: usize = 16384;

/// Items whose keys agree in all but their lowest `bits`.
#[derive(Clone)]
struct Run {
    items: Range<usize>,
    bits: u32,
}

/// One thread's working memory.
#[derive(Default)]
struct Scratch {
    counts: Vec<u32>,
    pending: Vec<Run>,
    /// Runs of one and the same point, longer than a leaf.
    repeats: Vec<Range<usize>>,
}

/// Unit vectors and their order. Items are atomic only so that threads can scatter into one array.
pub(super) struct Sorter<T> {
    pub units: Table<T>,
    items: Vec<AtomicU64>,
    spare: Vec<AtomicU64>,
    shared: Vec<Run>,
    scratches: Vec<Scratch>,
}

impl<T: crate::Real> Default for Sorter<T> {
    fn default() -> Self {
        Self {
            units: Table::new(3),
            items: Vec::new(),
            spare: Vec::new(),
            shared: Vec::new(),
            scratches: Vec::new(),
        }
    }
}

impl<T: Element> Sorter<T> {
    /// The items of the finite points in order, and then the others'.
    pub fn order(&self) -> (&[AtomicU64], &[AtomicU64]) {
        let items = &self.items[..self.units.len()];
        items.split_at(items.partition_point(|item| key_of(item.load(Relaxed)) != NOWHERE))
    }

    /// Where in that order one point stands many times over, by rising id.
    pub fn repeats(&self) -> impl Iterator<Item = &Range<usize>> {
        self.scratches.iter().flat_map(|scratch| &scratch.repeats)
    }

    pub fn sort(
        &mut self,
        context: &Context<T>,
        points: Points<'_, T>,
        workers: Workers,
    ) -> Result<(), Error> {
        let len = points.len;
        self.units.reserve(len)?;
        grow(&mut self.items, len)?;
        grow(&mut self.spare, len)?;
        grow(&mut self.scratches, workers.count)?;
        self.units.set_len(len);
        self.scratches.iter_mut().for_each(|scratch| scratch.repeats.clear());
        self.make_items(context, points, workers);

        let sort = Sort { context, units: &self.units, items: &self.items, spare: &self.spare };
        // All threads split each long run together; then they share out the short ones.
        let (scratch, share) =
            (&mut self.scratches[0], parallel::job_len(len, workers, 1).max(2 * ITEMS_PER_PART));
        self.shared.clear();
        // Room for a run in every bucket, so that points which move about do not make these grow.
        let runs = (len / SHORT_RUN).min(2 << WIDEST_DIGIT);
        self.shared.reserve(runs);
        scratch.pending.reserve(runs);
        sort.split(Run { items: 0..len, bits: CUBE_BITS }, workers, scratch);
        while let Some(run) = scratch.pending.pop() {
            if run.items.len() > share {
                sort.split(run, workers, scratch)
            } else {
                self.shared.push(run)
            }
        }
        let jobs = self.shared.chunks(parallel::job_len(self.shared.len(), workers, 1));
        parallel::for_each_with(workers, &mut self.scratches, jobs, |scratch, runs| {
            scratch.pending.extend_from_slice(runs);
            while let Some(run) = scratch.pending.pop() {
                sort.split(run, Workers::ONE, scratch);
            }
        });
        Ok(())
    }

    fn make_items(&mut self, context: &Context<T>, points: Points<'_, T>, workers: Workers) {
        let step = parallel::job_len(points.len, workers, BATCH).min(1 << 14);
        let mut columns = self.units.slices_mut::<3>().map(|column| column.chunks_mut(step));
        let jobs = self.items[..points.len].chunks_mut(step).enumerate();
        let jobs =
            jobs.map(|job| (job, columns.each_mut().map(|chunks| chunks.next().expect("a chunk"))));
        parallel::for_each(workers, jobs, |((index, items), [x, y, z])| {
            Runner::of::<Outward>().run_here(
                context,
                &points.part(index * step, step).columns,
                [x, y, z],
            );
            dispatch(
                context.backend,
                CubeKeys { units: [x, y, z], first_id: (index * step) as u32, items },
            );
        });
    }
}

/// What all threads of one sort share.
struct Sort<'a, T> {
    context: &'a Context<T>,
    units: &'a Table<T>,
    items: &'a [AtomicU64],
    spare: &'a [AtomicU64],
}

impl<T: Element> Sort<'_, T> {
    /// Sorts `run` by its next digit, and leaves the long buckets in `scratch.pending`.
    fn split(&self, mut run: Run, workers: Workers, scratch: &mut Scratch) {
        let (items, spare) = (&self.items[run.items.clone()], &self.spare[run.items.clone()]);
        if run.bits == 0 {
            if items.len() <= GROUP {
                return;
            } else if !self.renew_keys(items) {
                return scratch.repeats.push(run.items);
            }
            run.bits = SQUARE_BITS;
        }
        // Two or three items to a bucket; and a first digit that holds the face.
        let width = (items.len() / 2).max(8).ilog2().min(WIDEST_DIGIT).min(run.bits);
        let (buckets, bits) = (1_usize << width, run.bits - width);
        let bucket = |item: u64| (key_of(item) >> bits) as usize & (buckets - 1);

        let workers = workers.at_most(items.len() / ITEMS_PER_PART);
        let parts = workers.count;
        let step = items.len().div_ceil(parts).max(1);
        let counts = &mut scratch.counts;
        counts.clear();
        counts.resize(parts * buckets, 0);
        each_part(workers, counts, |part, counts| {
            for (item, spare) in items[part * step..].iter().zip(&spare[part * step..]).take(step) {
                let item = item.load(Relaxed);
                counts[bucket(item)] += 1;
                spare.store(item, Relaxed);
            }
        });

        let mut end = 0;
        for bucket in 0..buckets {
            let start = end;
            for part in 0..parts {
                end += std::mem::replace(&mut counts[part * buckets + bucket], end as u32) as usize;
            }
            let nowhere = run.bits == CUBE_BITS && (bucket as u32) << bits == NOWHERE;
            if end - start > SHORT_RUN && !nowhere {
                scratch
                    .pending
                    .push(Run { items: run.items.start + start..run.items.start + end, bits });
            }
        }

        each_part(workers, counts, |part, next| {
            for item in spare[part * step..].iter().take(step) {
                let item = item.load(Relaxed);
                let at = &mut next[bucket(item)];
                items[*at as usize].store(item, Relaxed);
                *at += 1;
            }
        });
    }

    /// Gives `items` keys within their own box, across its two longest sides. Returns `false` if
    /// they are all one point.
    fn renew_keys(&self, items: &[AtomicU64]) -> bool {
        let mut sides = [0, 1, 2].map(|axis| {
            let column = self.units.column(axis);
            let values = items.iter().map(|item| column[item.load(Relaxed) as u32 as usize].into());
            let (low, high) = values
                .fold((2.0, -2.0), |(low, high): (f64, f64), v: f64| (low.min(v), high.max(v)));
            (column, low, high - low)
        });
        sides.sort_by(|a, b| b.2.total_cmp(&a.2));
        let size = sides[0].2;
        if size == 0.0 {
            return false;
        }
        for batch in items.chunks(BATCH) {
            let mut square = [[0.0; BATCH]; 2];
            for (coordinates, (column, low, _)) in square.iter_mut().zip(sides) {
                for (coordinate, item) in coordinates.iter_mut().zip(batch) {
                    *coordinate =
                        ((column[item.load(Relaxed) as u32 as usize].into() - low) / size) as f32;
                }
            }
            for (slot, key) in
                batch.iter().zip(dispatch::<T, _>(self.context.backend, SquareKeys(&square)))
            {
                slot.store(item(key, slot.load(Relaxed) as u32), Relaxed);
            }
        }
        true
    }
}

/// Calls `work` with each part's number and its share of `counts`.
#[inline(always)]
fn each_part(workers: Workers, counts: &mut [u32], work: impl Fn(usize, &mut [u32]) + Sync) {
    let parts = workers.count;
    if parts == 1 {
        return work(0, counts);
    }
    let jobs = counts.chunks_mut(counts.len() / parts).enumerate();
    parallel::for_each(workers, jobs, |(part, counts)| work(part, counts));
}
