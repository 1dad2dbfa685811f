//! Orders points along the curve.
//!
//! This is a radix sort from the leading bits down. A *run* of items, at first all of them, is sorted
//! on enough leading bits of its keys to tell most of them apart. Items that tie on those bits make
//! a shorter run, which is sorted again if it is longer than a leaf. A run whose keys are all equal
//! gets new ones, on a curve through its own bounding box. So a crowd in a tiny space is ordered as
//! well as one over a whole planet.
//!
//! Points that no distance can tell apart stay in the order of their rows. What happens to a run
//! depends on that run alone, so the order never depends on threads.

use std::ops::Range;
use std::sync::Mutex;

use super::curve::{Curve, Extent};
use super::items::{AssignKeys, BATCH, FindExtent, ItemPoints, KeyBits, NOT_FINITE, SortItem};
use crate::buffers::{grow, make_room, push, reserve};
use crate::driver::{Workers, parallel};
use crate::neighbors::build::directory::Directory;
use crate::neighbors::metric::Metric;
use crate::simd::{Element, dispatch};
use crate::{Backend, Error};

/// Runs up to this long are left as they are, since a leaf holds as many.
const SHORT_RUN: usize = 8;
/// Runs up to this long are sorted by comparison.
const LONGEST_COMPARED: usize = 48;
/// The most bits in a digit. With more, its buckets would not fit in the cache.
const WIDEST_DIGIT: u32 = 12;
/// The fewest items that are worth a thread of their own, which needs its own histogram.
const ITEMS_PER_PART: usize = 4096;

/// One thread's working memory.
#[derive(Default)]
struct SortMemory {
    /// A histogram of digits for each thread that shares a run.
    counts: Vec<u32>,
    /// Runs that are still to be sorted.
    pending: Vec<Range<usize>>,
    /// The items of a run that is sorted by comparison.
    compared: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct Sorter {
    items: Vec<SortItem>,
    between_passes: Vec<SortItem>,
    /// Runs that are too short for threads to sort together. Each goes whole to one thread.
    single_thread_runs: Vec<Range<usize>>,
    memories: Vec<SortMemory>,
}

impl Sorter {
    /// The items of all points in order, and how many of them are finite. Those come first.
    pub fn sort<T: Element>(
        &mut self,
        backend: Backend,
        metric: &Metric<T>,
        positions: [&[T]; 3],
        workers: Workers,
        directory: &mut Directory<T>,
    ) -> Result<(&[SortItem], usize), Error> {
        let len = positions[0].len();
        grow(&mut self.items, len)?;
        grow(&mut self.between_passes, len)?;
        grow(&mut self.memories, workers.count)?;
        // A sort that ran out of memory may have left runs behind.
        self.memories.iter_mut().for_each(|memory| memory.pending.clear());
        // Room for the most that there can be, so that points which move about allocate nothing.
        self.single_thread_runs.clear();
        reserve(&mut self.single_thread_runs, len / SHORT_RUN)?;
        let memory = &mut self.memories[0];
        reserve(&mut memory.pending, len / SHORT_RUN)?;
        reserve(&mut memory.compared, LONGEST_COMPARED)?;

        let items = &self.items[..len];
        let sort = Sort { backend, metric, positions, items, between_passes: &self.between_passes };
        let curve = match metric.on_surface() {
            true => Some(Curve::for_unit_vectors()),
            false => sort.curve_in_space(workers),
        };
        let one_cell = Curve::Volume { low: [T::default(); 3], scale: T::default() };
        let bits = sort.assign_keys(0..len, true, curve.unwrap_or(one_cell), workers);
        sort.sort_by_keys(0..len, bits, workers, memory)?;
        directory.fill(curve.unwrap_or(one_cell), items, workers)?;
        if bits.varying() == 0 && curve.is_some() && len > SHORT_RUN {
            push(&mut memory.pending, 0..len)?;
        }

        // All threads sort each long run together; then they share out the short ones.
        while let Some(run) = memory.pending.pop() {
            if run.len() > 4 * ITEMS_PER_PART {
                sort.refine(run, workers, memory)?;
            } else {
                push(&mut self.single_thread_runs, run)?;
            }
        }
        let workers = workers.at_most(
            self.single_thread_runs.iter().map(Range::len).sum::<usize>() / ITEMS_PER_PART,
        );
        let jobs = self.single_thread_runs.chunks(parallel::job_len(
            self.single_thread_runs.len(),
            workers,
            1,
        ));
        parallel::try_for_each_with(workers, &mut self.memories, jobs, |memory, runs| {
            reserve(&mut memory.pending, runs.len())?;
            memory.pending.extend_from_slice(runs);
            while let Some(run) = memory.pending.pop() {
                sort.refine(run, Workers::ONE, memory)?;
            }
            Ok(())
        })?;
        Ok((items, items.partition_point(|item| item.key() != NOT_FINITE)))
    }
}

/// What all threads of one sort share.
struct Sort<'a, T> {
    backend: Backend,
    metric: &'a Metric<T>,
    positions: [&'a [T]; 3],
    items: &'a [SortItem],
    between_passes: &'a [SortItem],
}

impl<T: Element> Sort<'_, T> {
    /// Sorts a run that tied on the bits used so far: on its next bits, or else on new keys.
    fn refine(
        &self,
        run: Range<usize>,
        workers: Workers,
        memory: &mut SortMemory,
    ) -> Result<(), Error> {
        let items = &self.items[run.clone()];
        if items[0].key() == NOT_FINITE {
            return Ok(());
        }
        let mut bits =
            items.iter().map(|item| KeyBits::of(item.key())).fold(KeyBits::EMPTY, KeyBits::union);
        if bits.varying() == 0 {
            let Some(curve) = Curve::through(self.extent(run.clone(), false, None, workers)) else {
                return Ok(());
            };
            bits = self.assign_keys(run.clone(), false, curve, workers);
        }
        self.sort_by_keys(run, bits, workers, memory)
    }

    /// The curve for all points of an index in space. Outliers beyond its box get the keys of the
    /// cells at its edge.
    fn curve_in_space(&self, workers: Workers) -> Option<Curve<T>> {
        let len = self.items.len();
        let curve = |extent| Curve::for_crowd(extent, self.metric.center(), len);
        let whole = self.extent(0..len, true, None, workers);
        let fence = whole.fence(self.metric, self.positions);
        let for_crowd = fence.and_then(|_| curve(self.extent(0..len, true, fence, workers)));
        for_crowd.or_else(|| curve(whole))
    }

    fn extent(
        &self,
        run: Range<usize>,
        is_first_pass: bool,
        fence: Option<[[T; 3]; 2]>,
        workers: Workers,
    ) -> Extent {
        let extent = |points| dispatch(self.backend, FindExtent { points, fence });
        self.fold_parts(run, is_first_pass, workers, Extent::EMPTY, Extent::union, extent)
    }

    fn assign_keys(
        &self,
        run: Range<usize>,
        is_first_pass: bool,
        curve: Curve<T>,
        workers: Workers,
    ) -> KeyBits {
        let give = |points| dispatch(self.backend, AssignKeys(points, curve));
        self.fold_parts(run, is_first_pass, workers, KeyBits::EMPTY, KeyBits::union, give)
    }

    /// Splits a run between threads, does `work` on each part and combines the results. On the first
    /// pass, the items do not hold their rows yet.
    fn fold_parts<'a, V: Copy + Send>(
        &'a self,
        run: Range<usize>,
        is_first_pass: bool,
        workers: Workers,
        start: V,
        combine: fn(V, V) -> V,
        work: impl Fn(ItemPoints<'a, T>) -> V + Sync,
    ) -> V {
        let step = parallel::job_len(run.len(), workers, BATCH);
        let total = Mutex::new(start);
        parallel::for_each(workers, self.items[run].chunks(step).enumerate(), |(part, items)| {
            let first_row = is_first_pass.then_some(part * step);
            let result = work(ItemPoints {
                metric: self.metric,
                positions: self.positions,
                items,
                first_row,
            });
            let mut total = total.lock().expect("no worker panicked");
            *total = combine(*total, result);
        });
        total.into_inner().expect("no worker panicked")
    }

    /// Sorts a run on the leading bits in which its keys differ, if they do. Long runs that still tie
    /// go to `pending`.
    fn sort_by_keys(
        &self,
        run: Range<usize>,
        bits: KeyBits,
        workers: Workers,
        memory: &mut SortMemory,
    ) -> Result<(), Error> {
        let (items, between_passes) = (&self.items[run.clone()], &self.between_passes[run.clone()]);
        if bits.varying() == 0 {
            return Ok(());
        }
        let mut unsorted_bits = 0;
        if items.len() <= LONGEST_COMPARED {
            memory.compared.clear();
            memory.compared.extend(items.iter().map(SortItem::get));
            memory.compared.sort_unstable();
            items.iter().zip(&memory.compared).for_each(|(item, &sorted)| item.set(sorted));
        } else {
            // Two digits that together have about thirty values for each item, so that few items tie.
            // Clumps get a third.
            let mut width = ((items.len().ilog2() + 6) / 2).min(WIDEST_DIGIT);
            let workers = workers.at_most(items.len() / ITEMS_PER_PART);
            make_room(&mut memory.counts, workers.count << width)?;
            let needs_third = bits.varying() > 2 * width
                && is_clumped(items, bits.varying() - 2 * width, &mut memory.counts[..1 << width]);
            let digits = if needs_third { 3 } else { 2 };
            width = width.min(bits.varying().div_ceil(digits));
            unsorted_bits = bits.varying().saturating_sub(digits * width);

            let counts = &mut memory.counts[..workers.count << width];
            let (mut from, mut to) = (items, between_passes);
            for digit in 0..digits {
                sort_by_digit(from, to, unsorted_bits + digit * width, width, workers, counts);
                (from, to) = (to, from);
            }
            if needs_third {
                let step = from.len().div_ceil(workers.count);
                parallel::for_each(
                    workers,
                    from.chunks(step).zip(to.chunks(step)),
                    |(from, to)| {
                        from.iter().zip(to).for_each(|(from, to)| to.set(from.get()));
                    },
                );
            }
        }
        // Looking for runs takes about half a nanosecond for each item.
        let workers = workers.for_pass(items.len() / 2);
        let step = parallel::job_len(items.len(), workers, SHORT_RUN);
        let parts = (0..items.len()).step_by(step).map(|start| start..start + step);
        let pending = Mutex::new(&mut memory.pending);
        parallel::try_for_each_with(workers, &mut vec![(); workers.count], parts, |(), part| {
            list_long_runs(items, part, unsorted_bits, |long| {
                let mut pending = pending.lock().expect("no worker panicked");
                push(&mut pending, run.start + long.start..run.start + long.end)
            })
        })
    }
}

/// Whether a typical item ties with several others on its key's bits from `shift` up. A third pass
/// over all items is then quicker than sorting each tie again. It counts the ties in a random
/// sample, which it looks up in the hash table `seen`.
fn is_clumped(items: &[SortItem], shift: u32, seen: &mut [u32]) -> bool {
    /// With fewer items, a sample says too little.
    const FEWEST: usize = 2000;
    const SEVERAL: u64 = 4;
    if items.len() < FEWEST {
        return false;
    }
    seen.fill(u32::MAX);
    let (mut random, mut ties, sample) = (1_u64, 0, seen.len() as u64);
    for _ in 0..sample {
        random = random.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        let key = items[(((random >> 32) * items.len() as u64) >> 32) as usize].key() >> shift;
        let slot = (key.wrapping_mul(0x9e37_79b1) >> 16) as usize & (seen.len() - 1);
        ties += u64::from(std::mem::replace(&mut seen[slot], key) == key);
    }
    // If each item ties with m of the n, a sample of s has about s² m / 2n ties.
    2 * ties * items.len() as u64 > SEVERAL * sample * sample
}

/// A stable counting sort on `width` bits of the key, from bit `shift` up. `counts` has a place
/// for each worker and each value of the digit.
fn sort_by_digit(
    from: &[SortItem],
    to: &[SortItem],
    shift: u32,
    width: u32,
    workers: Workers,
    counts: &mut [u32],
) {
    let buckets = 1 << width;
    let step = from.len().div_ceil(workers.count);
    counts.fill(0);
    let bucket = move |item: u64, buckets: usize| (item >> (32 + shift)) as usize & (buckets - 1);

    parallel::for_each(
        workers,
        from.chunks(step).zip(counts.chunks_exact_mut(buckets)),
        |(part, counts)| {
            // Local copies, here and below, stay in registers across the stores.
            let (part, bucket) = (part, bucket);
            for item in part {
                counts[bucket(item.get(), counts.len())] += 1;
            }
        },
    );
    let mut start = 0;
    if workers.count == 1 {
        counts.iter_mut().for_each(|count| start += std::mem::replace(count, start));
    } else {
        for at in (0..buckets).flat_map(|bucket| (bucket..workers.count * buckets).step_by(buckets))
        {
            start += std::mem::replace(&mut counts[at], start);
        }
    }
    parallel::for_each(
        workers,
        from.chunks(step).zip(counts.chunks_exact_mut(buckets)),
        |(part, starts)| {
            let (to, bucket) = (to, bucket);
            for item in part {
                let item = item.get();
                let next = &mut starts[bucket(item, starts.len())];
                let at = *next;
                *next = at + 1;
                to[at as usize].set(item);
            }
        },
    );
}

/// Finds the runs longer than [`SHORT_RUN`] that start in `part`, and whose keys agree above their
/// lowest `ignored` bits.
fn list_long_runs(
    items: &[SortItem],
    part: Range<usize>,
    ignored: u32,
    mut found: impl FnMut(Range<usize>) -> Result<(), Error>,
) -> Result<(), Error> {
    // Steps of this length land twice in any such run, so only the items there need comparing.
    const STEP: usize = SHORT_RUN / 2;
    let key = |item: &SortItem| item.key() >> ignored;
    let mut at = part.start;
    if let Some(before) = items[..at].last() {
        at +=
            items[at..].iter().take(part.len()).take_while(|item| key(item) == key(before)).count();
    }
    let first = at;
    while at < part.end + STEP && at + STEP < items.len() && first < part.end {
        let same = |item: &&SortItem| key(item) == key(&items[at]);
        if !same(&&items[at + STEP]) {
            at += STEP;
            continue;
        }
        let start = at - items[first..at].iter().rev().take_while(same).count();
        if start >= part.end {
            break;
        }
        at += items[at..].iter().take_while(same).count();
        if at - start > SHORT_RUN {
            found(start..at)?;
        }
    }
    Ok(())
}
