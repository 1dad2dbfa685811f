//! Runs a kernel down columns, row by row.

use std::array::from_fn;
use std::marker::PhantomData;

use super::value::Value;
use super::{Context, Kernel, Pack, Pipeline, Workers, parallel};
use crate::buffers::{Argument, Column, Sink, common_len};
use crate::math::{Sphere, World};
use crate::simd::{Element, Lanes, Pair, Register, Task, dispatch};
use crate::{Error, Real};

/// The most rows that one step of a kernel's loop takes, on any back end.
const BLOCK: usize = 32;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block<T>([T; BLOCK]);

impl<T: Real> Block<T> {
    /// Takes `len` rows, and pads with the first, which keeps off the paths for awkward input.
    #[inline(always)]
    fn fill(&mut self, column: Column<'_, T>, len: usize) {
        if len < BLOCK {
            self.0 = [column.get(0); BLOCK];
        }
        column.copy_to(&mut self.0[..len]);
    }
}

/// Checks lengths, sizes the outputs and runs `K`. Each output comes with its name and width.
#[inline(always)]
pub(crate) fn batch<T: Element, K: Kernel<I, O>, const I: usize, const O: usize>(
    context: &Context<T>,
    arguments: &[Argument<'_, T>],
    sinks: &mut [(&'static str, usize, Sink<'_, T>)],
) -> Result<(), Error> {
    let mut known = None;
    if K::IN_PLACE {
        for (name, width, sink) in &*sinks {
            sink.check_len(&mut known, name, *width)?;
        }
    }
    let (inputs, rows) = columns(arguments, known)?;
    if !K::IN_PLACE {
        for (name, width, sink) in &mut *sinks {
            sink.reserve(rows, name, *width)?;
        }
    }
    let (mut outputs, mut at) = (from_fn(|_| Default::default()), 0);
    let columns: &mut [&mut [T]; O] = &mut outputs;
    for (_, width, sink) in sinks {
        sink.lend(rows.1, &mut columns[at..at + *width]);
        at += *width;
    }
    Runner::of::<K>().run(context, &inputs, outputs);
    Ok(())
}

/// A batch's number of rows, and the name of the argument that it comes from.
type Len = (&'static str, usize);

/// The arguments' columns and their length, which must be `known` if that is given.
#[inline(always)]
pub(crate) fn columns<'a, T: Real, const I: usize>(
    arguments: &[Argument<'a, T>],
    mut known: Option<Len>,
) -> Result<([Column<'a, T>; I], Len), Error> {
    let mut columns = [Column::Value(T::default()); I];
    let mut at = 0;
    for argument in arguments {
        for column in 0..argument.width {
            columns[at] = argument.source.column(column);
            common_len(&mut known, argument.name, columns[at].len())?;
            at += 1;
        }
    }
    Ok((columns, known.unwrap_or((arguments[0].name, 1))))
}

/// Fills outputs from the first rows of inputs.
type Work<'a, T, V, const I: usize, const O: usize> =
    dyn Fn(&[Column<'_, T>; I], [&mut [V]; O]) + Sync + 'a;

/// Has `work` fill the outputs, in parts on as many threads as pay at `cost` for a vector of rows.
#[inline(always)]
pub(crate) fn share<T: Real, V: Send, const I: usize, const O: usize>(
    context: &Context<T>,
    cost: usize,
    inputs: &[Column<'_, T>; I],
    outputs: [&mut [V]; O],
    work: &Work<'_, T, V, I, O>,
) {
    match context.workers(outputs[0].len(), cost) {
        Workers { count: 1, .. } => work(inputs, outputs),
        workers => share_between(workers, inputs, outputs, work),
    }
}

#[inline(never)]
fn share_between<T: Real, V: Send, const I: usize, const O: usize>(
    workers: Workers,
    inputs: &[Column<'_, T>; I],
    outputs: [&mut [V]; O],
    work: &Work<'_, T, V, I, O>,
) {
    let len = outputs[0].len();
    let step = parallel::job_len(len, workers, BLOCK);
    let mut chunks = outputs.map(|column| column.chunks_mut(step));
    let jobs = (0..len)
        .step_by(step)
        .map(|start| (start, from_fn(|c| chunks[c].next().expect("a chunk"))));
    parallel::for_each(workers, jobs, |(start, outputs)| {
        work(&inputs.map(|column| column.skip(start)), outputs);
    });
}

/// A kernel with its type erased, so that the code around its loop exists once per shape. Its
/// results are stored as `V`.
#[derive(Clone, Copy)]
pub(crate) struct Runner<T, const I: usize, const O: usize, V = T> {
    sweep: SweepFn<T, V, I, O>,
    in_place: bool,
    cost: usize,
}

type SweepFn<T, V, const I: usize, const O: usize> =
    fn(&Context<T>, &[&[T]; I], &mut [&mut [V]; O]);

impl<T: Element, V: Value<T>, const I: usize, const O: usize> Runner<T, I, O, V> {
    #[inline(always)]
    pub fn of<K: Kernel<I, O>>() -> Self {
        Self { sweep: sweep::<T, V, K, I, O>, in_place: K::IN_PLACE, cost: K::COST }
    }

    /// Fills the outputs, on as many threads as pay. No input is shorter than they are.
    #[inline(always)]
    pub fn run(self, context: &Context<T>, inputs: &[Column<'_, T>; I], outputs: [&mut [V]; O]) {
        match context.workers(outputs[0].len(), self.cost) {
            Workers { count: 1, .. } => self.run_here(context, inputs, outputs),
            workers => self.run_shared(context, inputs, outputs, workers),
        }
    }

    #[inline(never)]
    fn run_shared(
        self,
        context: &Context<T>,
        inputs: &[Column<'_, T>; I],
        outputs: [&mut [V]; O],
        workers: Workers,
    ) {
        share_between(workers, inputs, outputs, &|inputs, outputs| {
            self.run_here(context, inputs, outputs);
        });
    }

    /// [`Self::run`] on this thread.
    #[inline(always)]
    pub fn run_here(
        self,
        context: &Context<T>,
        inputs: &[Column<'_, T>; I],
        mut outputs: [&mut [V]; O],
    ) {
        let len = outputs[0].len();
        let mut direct = len >= BLOCK;
        let mut repeated = [None; I];
        let mut slices = [&[][..]; I];
        for ((slice, block), column) in slices.iter_mut().zip(&mut repeated).zip(inputs) {
            match *column {
                Column::Slice(values) => *slice = &values[..len],
                Column::Value(value) => *slice = &block.insert(Block([value; BLOCK])).0,
                Column::Entry(..) => direct = false,
            }
        }
        if direct {
            (self.sweep)(context, &slices, &mut outputs);
        } else if len > 0 {
            self.run_staged(context, inputs, &mut outputs);
        }
    }

    /// Sends rows that are too few, or not side by side, through the same kernel in whole blocks.
    #[inline(never)]
    fn run_staged(
        self,
        context: &Context<T>,
        inputs: &[Column<'_, T>; I],
        outputs: &mut [&mut [V]; O],
    ) {
        let len = outputs[0].len();
        let mut staged_in = [Block([T::default(); BLOCK]); I];
        let mut staged_out = [Block([V::default(); BLOCK]); O];
        for start in (0..len).step_by(BLOCK) {
            let rows = start..len.min(start + BLOCK);
            for (block, column) in staged_in.iter_mut().zip(inputs) {
                block.fill(column.skip(start), rows.len());
            }
            for (block, column) in staged_out.iter_mut().zip(&*outputs).filter(|_| self.in_place) {
                block.0 = [column[start]; BLOCK];
                block.0[..rows.len()].copy_from_slice(&column[rows.clone()]);
            }
            let slices = from_fn(|c| &staged_in[c].0[..]);
            (self.sweep)(
                context,
                &slices,
                &mut staged_out.each_mut().map(|block| &mut block.0[..]),
            );
            for (block, column) in staged_out.iter().zip(&mut *outputs) {
                column[rows.clone()].copy_from_slice(&block.0[..rows.len()]);
            }
        }
    }
}

/// The loop. The outputs have at least a block of rows. An input has as many, or else exactly one
/// block, which then repeats.
#[inline(never)]
fn sweep<T: Element, V: Value<T>, K: Kernel<I, O>, const I: usize, const O: usize>(
    context: &Context<T>,
    inputs: &[&[T]; I],
    outputs: &mut [&mut [V]; O],
) {
    dispatch(
        context.backend,
        Sweep::<T, V, K, I, O> { context, inputs, outputs, kernel: PhantomData },
    );
}

struct Sweep<'a, 'b, T, V, K, const I: usize, const O: usize> {
    context: &'a Context<T>,
    inputs: &'a [&'a [T]; I],
    outputs: &'a mut [&'b mut [V]; O],
    kernel: PhantomData<K>,
}

impl<T: Real, V: Value<T>, K: Kernel<I, O>, const I: usize, const O: usize> Task<T>
    for Sweep<'_, '_, T, V, K, I, O>
{
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) {
        // Kernels branch on these two flags. For one with many outputs, the moves that renaming
        // axes takes cost a tenth, so it gets loops in which the flags are constants.
        let sphere = self.context.sphere;
        if const { O < 9 } || sphere.rotated {
            self.sweep::<R>(token, sphere);
        } else if sphere.y_up {
            self.sweep::<R>(token, Sphere { rotated: false, y_up: true, ..sphere });
        } else {
            self.sweep::<R>(token, Sphere { rotated: false, y_up: false, ..sphere });
        }
    }
}

impl<T: Real, V: Value<T>, K: Kernel<I, O>, const I: usize, const O: usize>
    Sweep<'_, '_, T, V, K, I, O>
{
    /// Works on local copies, which the compiler can see that no store changes.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn sweep<R: Register<Scalar = T>>(self, token: R::Token, sphere: Sphere<T>) {
        let len = self.outputs[0].len();
        let world = World::<Pair<R>> { token, sphere: &sphere };
        let (inputs, mut outputs): (_, [&mut [V]; O]) =
            (*self.inputs, from_fn(|_| Default::default()));
        for (local, column) in outputs.iter_mut().zip(self.outputs) {
            *local = &mut column[..len];
        }
        let (step, zero) = (Pair::<R>::LEN, world.constant(0.0));
        assert!(len >= step && inputs.iter().all(|column| column.len() >= step));
        // This one clamp makes the last step overlap the one before, and a lone block repeat.
        let place = |row: usize, len: usize| row.min(len - step)..;

        // A kernel that reads its outputs must read that overlap before it is written.
        Pipeline { len, step, read_ahead: K::IN_PLACE, peel: false }.run(
            &mut outputs,
            #[inline(always)]
            |outputs, row| {
                let (mut loaded, mut old) = ([zero; I], [zero; O]);
                for c in 0..I {
                    loaded[c] = Lanes::load(token, &inputs[c][place(row, inputs[c].len())]);
                }
                for c in 0..if K::IN_PLACE { O } else { 0 } {
                    old[c] = V::load(token, &outputs[c][place(row, len)]);
                }
                K::apply(world, loaded, old)
            },
            #[inline(always)]
            |outputs, row, result| {
                let results: [_; O] = result.columns(zero);
                for c in 0..O {
                    V::store(results[c], &mut outputs[c][place(row, len)]);
                }
            },
        );
    }
}
