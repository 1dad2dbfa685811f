//! The loop that a kernel is compiled into.

use std::array::from_fn;
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;

use super::value::Value;
use super::{Context, Kernel, Pack};
use crate::Real;
use crate::math::{Sphere, World};
use crate::simd::{Element, Lanes, Pair, Register, Task, dispatch};

/// The most rows that one step of the loop takes, on any back end.
pub(super) const BLOCK: usize = 32;

/// The fewest rows that the loop can take.
#[inline(always)]
pub(super) fn step_len<T>(context: &Context<T>) -> usize {
    2 * context.backend.for_few_rows().lanes::<T>()
}

/// The outputs have at least a step of rows. An input has as many or more, or else exactly one
/// block, which then repeats.
pub(super) fn sweep<T: Element, V: Value<T>, K: Kernel<I, O>, const I: usize, const O: usize>(
    context: &Context<T>,
    inputs: &[&[T]],
    outputs: &mut [&mut [V]],
) {
    let is_few = outputs[0].len() < 2 * context.backend.lanes::<T>();
    let backend = if is_few { context.backend.for_few_rows() } else { context.backend };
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

impl<T: Real, V: Value<T>, K: Kernel<I, O>, const I: usize, const O: usize> Task<T>
    for Sweep<'_, '_, T, V, K, I, O>
{
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) {
        let sphere = self.context.sphere;
        // Frames have so many outputs that one register of each is all there is room for. Renaming
        // axes would cost them a tenth, so they also get loops in which the axes are constants.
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

impl<T: Real, V: Value<T>, K: Kernel<I, O>, const I: usize, const O: usize>
    Sweep<'_, '_, T, V, K, I, O>
{
    /// Works on local copies, which the compiler can see that no store changes.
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

        // A step of a kernel with a second half is finished after the next is started. So is one
        // that reads its outputs, since the last step overlaps the one before.
        let mut waiting = None;
        // Both ways out come after the same step. With the early one, the compiler puts a step's
        // roots and divisions after the stores, which suits AVX-512 and stalls older processors.
        let leaves_early = const { size_of::<L>() / L::REGISTERS == 64 };
        let mut row = 0;
        loop {
            let (mut loaded, mut old) = ([zero; I], [zero; O]);
            for c in 0..I {
                loaded[c] = L::load(token, &inputs[c][step_at::<L>(row, inputs[c].len())]);
            }
            for c in 0..if K::IN_PLACE { O } else { 0 } {
                old[c] = V::load(token, &outputs[c][step_at::<L>(row, len)]);
            }
            // Without the `Cell`, `None` would be stored in the kernel's own values, and the
            // compiler could no longer see which of them never change.
            let started = (row, Cell::new(K::apply(world, loaded, old)));
            let is_delayed = K::IN_PLACE || is_later(&started.1);
            let due = if is_delayed { waiting.replace(started) } else { Some(started) };
            if let Some((row, result)) = due {
                let results: [L; O] = result.into_inner().columns(zero);
                for c in 0..O {
                    V::store(results[c], &mut outputs[c][step_at::<L>(row, len)]);
                }
                if leaves_early && row >= len - L::LEN {
                    return;
                }
            }
            row += L::LEN;
            if !leaves_early && row >= len + usize::from(is_delayed) * L::LEN {
                return;
            }
        }
    }
}

#[inline(always)]
fn is_later<L, P: Pack<L>>(_: &Cell<P>) -> bool {
    P::LATER
}

/// The rows of the step from `row` on, in a column of `len`. This one clamp makes the last step
/// overlap the one before, and a lone block repeat.
#[inline(always)]
fn step_at<L: Lanes>(row: usize, len: usize) -> Range<usize> {
    let start = row.min(len.checked_sub(L::LEN).expect("a whole step"));
    start..start + L::LEN
}
