//! Runs a kernel over columns. It splits long ones between threads, and pads short ones to a block.

use std::array::from_fn;

use super::sweep::{BLOCK, step_len, sweep};
use super::value::OutputValue;
use super::{Context, Kernel, Workers, parallel};
use crate::buffers::Column;
use crate::simd::Element;

/// The most inputs, and the most outputs, that a kernel has.
const MOST_COLUMNS: usize = 12;

/// How to run any kernel on columns. No input is shorter than the outputs.
pub(crate) trait Run<const I: usize, const O: usize>: Kernel<I, O> + Sized {
    /// Fills the outputs, on as many threads as the work is worth.
    #[inline(always)]
    fn run<T: Element, V: OutputValue<T>>(
        context: &Context<T>,
        inputs: &[Column<'_, T>; I],
        mut outputs: [&mut [V]; O],
    ) {
        Runner::of::<Self, I, O>().run(
            context,
            &from_fn::<_, I, _>(|c| inputs[c].values()),
            &mut outputs,
        );
    }

    /// Fills the outputs on this thread.
    #[inline(always)]
    fn run_here<T: Element, V: OutputValue<T>>(
        context: &Context<T>,
        inputs: &[Column<'_, T>; I],
        mut outputs: [&mut [V]; O],
    ) {
        Runner::of::<Self, I, O>().run_here(
            context,
            &from_fn::<_, I, _>(|c| inputs[c].values()),
            &mut outputs,
        );
    }
}

impl<K: Kernel<I, O>, const I: usize, const O: usize> Run<I, O> for K {}

/// Splits the outputs into parts, and calls `work` with each part and the row at which it starts.
/// `cost` is as [`Kernel::COST`], and decides how many threads share the parts.
#[inline(always)]
pub(crate) fn share<T, V: Send, const O: usize>(
    context: &Context<T>,
    cost: usize,
    mut outputs: [&mut [V]; O],
    work: &(dyn Fn(usize, [&mut [V]; O]) + Sync),
) {
    match context.workers(outputs[0].len(), cost) {
        Workers { count: 1, .. } => work(0, outputs),
        workers => share_between(workers, &mut outputs, &|start, outputs| {
            work(start, from_fn(|column| std::mem::take(&mut outputs[column])));
        }),
    }
}

type Work<'a, V> = dyn Fn(usize, &mut [&mut [V]]) + Sync + 'a;

#[inline(never)]
fn share_between<V: Send>(workers: Workers, outputs: &mut [&mut [V]], work: &Work<'_, V>) {
    let (len, width) = (outputs[0].len(), outputs.len());
    let step = parallel::job_len(len, workers, BLOCK);
    let jobs = (0..len).step_by(step).map(|start| {
        let mut parts: [&mut [V]; MOST_COLUMNS] = Default::default();
        for (part, rest) in parts.iter_mut().zip(&mut *outputs) {
            *part = rest.split_off_mut(..step.min(len - start)).expect("equal columns");
        }
        (start, parts)
    });
    parallel::for_each(workers, jobs, |(start, mut parts)| work(start, &mut parts[..width]));
}

type SweepFn<T, V> = fn(&Context<T>, &[&[T]], &mut [&mut [V]]);

/// A kernel with its type erased, so that the code around its loop is compiled once for all. Its
/// results are stored as `V`. An input of one value stands for all rows.
#[derive(Clone, Copy)]
pub(super) struct Runner<T, V = T> {
    sweep: SweepFn<T, V>,
    in_place: bool,
    cost: usize,
}

impl<T: Element, V: OutputValue<T>> Runner<T, V> {
    pub const fn of<K: Kernel<I, O>, const I: usize, const O: usize>() -> Self {
        const { assert!(I <= MOST_COLUMNS && O <= MOST_COLUMNS) };
        Self { sweep: sweep::<T, V, K, I, O>, in_place: K::IN_PLACE, cost: K::COST }
    }

    #[inline(always)]
    pub fn run(&self, context: &Context<T>, inputs: &[&[T]], outputs: &mut [&mut [V]]) {
        match context.workers(outputs[0].len(), self.cost) {
            Workers { count: 1, .. } => self.run_here(context, inputs, outputs),
            workers => self.run_shared(context, inputs, outputs, workers),
        }
    }

    #[inline(never)]
    fn run_shared(
        &self,
        context: &Context<T>,
        inputs: &[&[T]],
        outputs: &mut [&mut [V]],
        workers: Workers,
    ) {
        share_between(workers, outputs, &|start, outputs| {
            let mut parts = [&[][..]; MOST_COLUMNS];
            for (part, &values) in parts.iter_mut().zip(inputs) {
                *part = if values.len() == 1 { values } else { &values[start..] };
            }
            self.run_here(context, &parts[..inputs.len()], outputs);
        });
    }

    #[inline(always)]
    fn run_here(&self, context: &Context<T>, inputs: &[&[T]], outputs: &mut [&mut [V]]) {
        if outputs[0].len() >= step_len::<T>(context)
            && inputs.iter().all(|values| values.len() > 1)
        {
            (self.sweep)(context, inputs, outputs);
        } else if !outputs[0].is_empty() {
            self.run_padded(context, inputs, outputs);
        }
    }

    /// Runs the loop where a column is shorter than one of its steps, by padding that to a block.
    #[inline(never)]
    fn run_padded(&self, context: &Context<T>, inputs: &[&[T]], outputs: &mut [&mut [V]]) {
        let len = outputs[0].len();
        let step = step_len::<T>(context);
        let mut blocks: [_; MOST_COLUMNS] = from_fn(|_| None);
        let mut slices = [&[][..]; MOST_COLUMNS];
        for ((slice, block), values) in slices.iter_mut().zip(&mut blocks).zip(inputs) {
            let values = &values[..len.min(values.len())];
            *slice = if values.len() < step { padded(block, values) } else { values };
        }
        let inputs = &slices[..inputs.len()];
        if len >= step {
            return (self.sweep)(context, inputs, outputs);
        }
        let mut blocks: [_; MOST_COLUMNS] = from_fn(|_| None);
        let mut slices: [&mut [V]; MOST_COLUMNS] = Default::default();
        for ((slice, block), column) in slices.iter_mut().zip(&mut blocks).zip(&*outputs) {
            *slice = &mut padded(block, if self.in_place { column } else { &column[..1] })[..step];
        }
        (self.sweep)(context, inputs, &mut slices[..outputs.len()]);
        for (column, slice) in outputs.iter_mut().zip(&slices) {
            column.copy_from_slice(&slice[..len]);
        }
    }
}

#[repr(align(64))]
struct Block<T>([T; BLOCK]);

/// Pads `values` to a block with copies of the first. Zeros would send kernels down their slow paths
/// for awkward input.
#[inline(always)]
fn padded<'a, V: Copy>(block: &'a mut Option<Block<V>>, values: &[V]) -> &'a mut [V] {
    let block = &mut block.insert(Block([values[0]; BLOCK])).0;
    if values.len() > 1 {
        block[..values.len()].copy_from_slice(values);
    }
    block
}
