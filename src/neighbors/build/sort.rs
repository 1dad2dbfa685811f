//! Orders points along the curve.
//!
//! A run of items is sorted on enough leading bits of its keys to tell most of them apart. Any
//! long run that is left is sorted again, and one that outlasts its keys gets new ones from its own
//! bounding box, so a crowd of any size is ordered as well as a whole planet. Points that cannot be
//! told apart stay in the order of their rows. What happens to a run depends on the run alone, and
//! so the order never depends on threads.

use std::ops::Range;
use std::sync::Mutex;

use crate::buffers::{grow, make_room, push, reserve};
use crate::driver::{Workers, parallel};
use crate::neighbors::build::curve::{
    BATCH, Cloud, Curve, Extent, Item, KeyBits, Keys, Measure, NOWHERE,
};
use crate::neighbors::build::directory::Directory;
use crate::neighbors::metric::Metric;
use crate::simd::{Element, dispatch};
use crate::{Backend, Error};

/// Runs up to this long are left as they are, since a leaf holds as many.
const SHORT_RUN: usize = 8;
/// Runs up to this long are sorted by comparison.
const COMPARED: usize = 48;
/// The widest digit whose buckets still fit in cache.
const WIDEST_DIGIT: u32 = 12;
/// The fewest items that repay a thread its own set of counts.
const ITEMS_PER_PART: usize = 8192;

/// One thread's working memory.
#[derive(Default)]
struct Scratch {
    counts: Vec<u32>,
    /// Runs that are still to be sorted.
    pending: Vec<Range<usize>>,
    compared: Vec<u64>,
}

#[derive(Default)]
pub(in crate::neighbors) struct Sorter {
    items: Vec<Item>,
    between_passes: Vec<Item>,
    /// Runs that are too short for threads to sort together.
    shared: Vec<Range<usize>>,
    scratches: Vec<Scratch>,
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
    ) -> Result<(&[Item], usize), Error> {
        let len = positions[0].len();
        grow(&mut self.items, len)?;
        grow(&mut self.between_passes, len)?;
        grow(&mut self.scratches, workers.count)?;
        // A sort that ran out of memory may have left runs behind.
        self.scratches.iter_mut().for_each(|scratch| scratch.pending.clear());
        // Room for the most that there can be, so that points which move about allocate nothing.
        self.shared.clear();
        reserve(&mut self.shared, len / SHORT_RUN)?;
        let scratch = &mut self.scratches[0];
        reserve(&mut scratch.pending, len / SHORT_RUN)?;
        reserve(&mut scratch.compared, COMPARED)?;

        let items = &self.items[..len];
        let sort = Sort { backend, metric, positions, items, between_passes: &self.between_passes };
        let curve = match metric.on_surface() {
            true => Some(Curve::for_unit_vectors()),
            false => Curve::for_crowd(sort.measure(0..len, true, workers), metric.center(), len),
        };
        let one_cell = Curve::Volume { low: [T::default(); 3], scale: T::default() };
        let bits = sort.give_keys(0..len, true, curve.unwrap_or(one_cell), workers);
        sort.sort_by_keys(0..len, bits, workers, scratch)?;
        directory.fill(curve.unwrap_or(one_cell), items)?;
        if bits.varying() == 0 && curve.is_some() && len > SHORT_RUN {
            push(&mut scratch.pending, 0..len)?;
        }

        // All threads sort each long run together; then they share out the short ones.
        while let Some(run) = scratch.pending.pop() {
            if run.len() > 2 * ITEMS_PER_PART {
                sort.refine(run, workers, scratch)?;
            } else {
                push(&mut self.shared, run)?;
            }
        }
        let workers =
            workers.at_most(self.shared.iter().map(Range::len).sum::<usize>() / ITEMS_PER_PART);
        let jobs = self.shared.chunks(parallel::job_len(self.shared.len(), workers, 1));
        parallel::try_for_each_with(workers, &mut self.scratches, jobs, |scratch, runs| {
            reserve(&mut scratch.pending, runs.len())?;
            scratch.pending.extend_from_slice(runs);
            while let Some(run) = scratch.pending.pop() {
                sort.refine(run, Workers::ONE, scratch)?;
            }
            Ok(())
        })?;
        Ok((items, items.partition_point(|item| item.key() != NOWHERE)))
    }
}

/// What all threads of one sort share.
struct Sort<'a, T> {
    backend: Backend,
    metric: &'a Metric<T>,
    positions: [&'a [T]; 3],
    items: &'a [Item],
    between_passes: &'a [Item],
}

impl<T: Element> Sort<'_, T> {
    /// Sorts a run whose keys agree in the bits that have been sorted on.
    fn refine(
        &self,
        run: Range<usize>,
        workers: Workers,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        let items = &self.items[run.clone()];
        if items[0].key() == NOWHERE {
            return Ok(());
        }
        let mut bits =
            items.iter().map(|item| KeyBits::of(item.key())).fold(KeyBits::EMPTY, KeyBits::union);
        if bits.varying() == 0 {
            let Some(curve) = Curve::through(self.measure(run.clone(), false, workers)) else {
                return Ok(());
            };
            bits = self.give_keys(run.clone(), false, curve, workers);
        }
        self.sort_by_keys(run, bits, workers, scratch)
    }

    fn measure(&self, run: Range<usize>, fresh: bool, workers: Workers) -> Extent {
        let measure = |cloud| dispatch(self.backend, Measure(cloud));
        self.fold_parts(run, fresh, workers, Extent::EMPTY, Extent::union, measure)
    }

    fn give_keys(
        &self,
        run: Range<usize>,
        fresh: bool,
        curve: Curve<T>,
        workers: Workers,
    ) -> KeyBits {
        let give = |cloud| dispatch(self.backend, Keys(cloud, curve));
        self.fold_parts(run, fresh, workers, KeyBits::EMPTY, KeyBits::union, give)
    }

    /// Does `work` on the parts of a run. `fresh` items do not hold their rows yet.
    fn fold_parts<'a, V: Copy + Send>(
        &'a self,
        run: Range<usize>,
        fresh: bool,
        workers: Workers,
        start: V,
        combine: fn(V, V) -> V,
        work: impl Fn(Cloud<'a, T>) -> V + Sync,
    ) -> V {
        let step = parallel::job_len(run.len(), workers, BATCH);
        let total = Mutex::new(start);
        parallel::for_each(
            workers,
            self.items[run].chunks(step).enumerate(),
            |(part, items)| {
                let first_row = fresh.then_some(part * step);
                let result = work(Cloud {
                    metric: self.metric,
                    positions: self.positions,
                    items,
                    first_row,
                });
                let mut total = total.lock().expect("no worker panicked");
                *total = combine(*total, result);
            },
        );
        total.into_inner().expect("no worker panicked")
    }

    /// Sorts on the leading bits that vary, if any do, and leaves the long runs in `pending`.
    fn sort_by_keys(
        &self,
        run: Range<usize>,
        bits: KeyBits,
        workers: Workers,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        let (items, between_passes) = (&self.items[run.clone()], &self.between_passes[run.clone()]);
        if bits.varying() == 0 {
            return Ok(());
        }
        let mut unsorted_bits = 0;
        if items.len() <= COMPARED {
            scratch.compared.clear();
            scratch.compared.extend(items.iter().map(Item::get));
            scratch.compared.sort_unstable();
            items.iter().zip(&scratch.compared).for_each(|(item, &sorted)| item.set(sorted));
        } else {
            // Two digits, which between them have some thirty values for each item.
            let width =
                ((items.len().ilog2() + 6) / 2).min(WIDEST_DIGIT).min(bits.varying().div_ceil(2));
            unsorted_bits = bits.varying().saturating_sub(2 * width);
            let workers = workers.at_most(items.len() / ITEMS_PER_PART);
            make_room(&mut scratch.counts, workers.count << width)?;
            sort_by_digit(
                items,
                between_passes,
                unsorted_bits,
                width,
                workers,
                &mut scratch.counts,
            );
            sort_by_digit(
                between_passes,
                items,
                unsorted_bits + width,
                width,
                workers,
                &mut scratch.counts,
            );
        }
        list_long_runs(items, unsorted_bits, |long| {
            push(&mut scratch.pending, run.start + long.start..run.start + long.end)
        })
    }
}

/// A stable counting sort on `width` bits of the key, from bit `shift` up. `counts` has a place
/// for each worker and each value of the digit.
fn sort_by_digit(
    from: &[Item],
    to: &[Item],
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

/// Finds the runs longer than [`SHORT_RUN`] whose keys agree above their lowest `ignored` bits.
fn list_long_runs(
    items: &[Item],
    ignored: u32,
    mut found: impl FnMut(Range<usize>) -> Result<(), Error>,
) -> Result<(), Error> {
    // Such a run holds two items that are this far apart and that the loop compares.
    const STEP: usize = SHORT_RUN / 2;
    let mut at = 0;
    while at + STEP < items.len() {
        let key = items[at].key() >> ignored;
        let same = |item: &&Item| item.key() >> ignored == key;
        if !same(&&items[at + STEP]) {
            at += STEP;
            continue;
        }
        let start = at - items[..at].iter().rev().take_while(same).count();
        at += items[at..].iter().take_while(same).count();
        if at - start > SHORT_RUN {
            found(start..at)?;
        }
    }
    Ok(())
}
