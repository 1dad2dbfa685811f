//! The inner loop that each row-by-row kernel is inlined into.
//!
//! A step is one iteration of the loop, and usually covers two registers of rows. There is no
//! scalar tail: the last step is moved back to end at the last row, and so overlaps the step before
//! it.

use std::array::from_fn;
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;

use super::value::OutputValue;
use super::{Context, Kernel, Pack};
use crate::Real;
use crate::math::{Sphere, World};
use crate::simd::{Element, Lanes, Pair, Register, Task, dispatch};

/// The most rows that one step of the loop takes, on any back end.
pub(super) const BLOCK: usize = 32;

/// The fewest rows that the loop can run on, which is one step of the narrowest back end that it
/// may choose.
#[inline(always)]
pub(super) fn step_len<T>(context: &Context<T>) -> usize {
    2 * context.backend.for_few_rows().lanes::<T>()
}

/// Runs `K` over all rows of `outputs`, which must be at least [`step_len`] long. Each input is
/// either at least as long as the outputs, or is one [`BLOCK`] filled with a value to broadcast.
pub(super) fn sweep<
    T: Element,
    V: OutputValue<T>,
    K: Kernel<I, O>,
    const I: usize,
    const O: usize,
>(
    context: &Context<T>,
    inputs: &[&[T]],
    outputs: &mut [&mut [V]],
) {
    let is_short = outputs[0].len() < 2 * context.backend.lanes::<T>();
    let backend = if is_short { context.backend.for_few_rows() } else { context.backend };
    let inputs = inputs.try_into().expect("the kernel's inputs");
    let outputs = outputs.try_into().expect("the kernel's outputs");
    dispatch(backend, Sweep::<T, V, K, I, O> { context, inputs, outputs, kernel: PhantomData });
}

struct Sweep<'a, 'b, T, V, K, const I: usize, const O: usize> {
    context: &'a Context<T>,
    inputs: &'a [&'a [T]; I],
    outputs: &'a mut [&'b mut [V]; O],
    kernel: PhantomData<K>,
}

impl<T: Real, V: OutputValue<T>, K: Kernel<I, O>, const I: usize, const O: usize> Task<T>
    for Sweep<'_, '_, T, V, K, I, O>
{
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) {
        let sphere = self.context.sphere;
        // Most kernels run on a pair of registers. The frame kernels have so many outputs that a
        // pair would spill, so they run on one. Permuting the axes at run time would also cost them
        // a tenth, so an unrotated planet gets a copy of the loop for each up axis, in which the
        // permutation is constant.
        if const { I > 3 || O < 9 } {
            self.sweep::<Pair<R>>(token, sphere);
        } else if sphere.rotated {
            self.sweep::<R>(token, sphere);
        } else if sphere.y_up {
            self.sweep::<R>(token, Sphere { rotated: false, y_up: true, ..sphere });
        } else {
            self.sweep::<R>(token, Sphere { rotated: false, y_up: false, ..sphere });
        }
    }
}

impl<T: Real, V: OutputValue<T>, K: Kernel<I, O>, const I: usize, const O: usize>
    Sweep<'_, '_, T, V, K, I, O>
{
    /// Runs the loop. It works on local copies of the sphere and the slices, so that the compiler
    /// can prove that no store aliases them, and can keep them in registers.
    #[inline(always)]
    fn sweep<L: Lanes<Scalar = T>>(self, token: L::Token, sphere: Sphere<T>) {
        let len = self.outputs[0].len();
        let world = World::<L> { token, sphere: &sphere };
        let mut inputs = *self.inputs;
        for c in 0..I {
            let rows =
                if K::STARTS_ARGUMENT[c] { len.min(inputs[c].len()) } else { inputs[c - 1].len() };
            inputs[c] = &inputs[c][..rows];
            assert!(rows >= L::LEN);
        }
        let mut outputs: [&mut [V]; O] = from_fn(|_| Default::default());
        for (local, column) in outputs.iter_mut().zip(self.outputs) {
            *local = &mut column[..len];
        }
        assert!(len >= L::LEN);
        let zero = world.constant(0.0);

        // Two kinds of kernel store a step's results only after the next step has started. For a
        // kernel with a second stage, that is the software pipeline. An in-place kernel needs it
        // because the last step overlaps the one before, and must load those rows before they are
        // overwritten.
        let mut pending = None;
        // The loop has two exit tests, which would both end it after the same step. They differ
        // only in how the compiler schedules the body. With the early test, it puts a step's square
        // roots and divisions after the stores, which suits AVX-512 but stalls older processors.
        let exits_early = const { size_of::<L>() / L::REGISTERS == 64 };
        let mut row = 0;
        loop {
            let (mut loaded, mut old) = ([zero; I], [zero; O]);
            for c in 0..I {
                loaded[c] = L::load(token, &inputs[c][step_at::<L>(row, inputs[c].len())]);
            }
            for c in 0..if K::IN_PLACE { O } else { 0 } {
                old[c] = V::load(token, &outputs[c][step_at::<L>(row, len)]);
            }
            // The `Cell` turns off the niche optimisation. Without it, `None` would be encoded
            // inside the kernel's own values, and the compiler could no longer tell which of those
            // are loop invariants.
            let started = (row, Cell::new(K::apply(world, loaded, old)));
            let is_delayed = K::IN_PLACE || has_second_stage(&started.1);
            let ready = if is_delayed { pending.replace(started) } else { Some(started) };
            if let Some((row, result)) = ready {
                let results: [L; O] = result.into_inner().columns(zero);
                for c in 0..O {
                    V::store(results[c], &mut outputs[c][step_at::<L>(row, len)]);
                }
                if exits_early && row >= len - L::LEN {
                    return;
                }
            }
            row += L::LEN;
            if !exits_early && row >= len + usize::from(is_delayed) * L::LEN {
                return;
            }
        }
    }
}

#[inline(always)]
fn has_second_stage<L, P: Pack<L>>(_: &Cell<P>) -> bool {
    P::LATER
}

/// The rows that the step at `row` covers in a column of length `len`. The start is clamped so that
/// the step fits. That one clamp both makes the last step overlap the one before, and makes every
/// step read the same values from a broadcast block.
#[inline(always)]
fn step_at<L: Lanes>(row: usize, len: usize) -> Range<usize> {
    let start = row.min(len.checked_sub(L::LEN).expect("a whole step"));
    start..start + L::LEN
}
