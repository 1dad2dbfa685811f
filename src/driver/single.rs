//! Runs a kernel on one entity.

use std::marker::PhantomData;

use super::{Context, Kernel, Pack};
use crate::Real;
use crate::math::World;
use crate::simd::{Element, Register, Task, dispatch_narrow};

/// Runs `K` on one row. `inputs` are its arguments, and `outputs` are the current values of any
/// outputs that it changes in place.
///
/// Each scalar is passed by its own reference. Copying them as a block would use wide loads on
/// memory that the caller has just written with narrow stores. Store forwarding fails in that case,
/// and the stall takes longer than most kernels do.
#[inline(always)]
pub(crate) fn one<T: Element, K: Kernel<I, O>, const I: usize, const O: usize>(
    context: &Context<T>,
    inputs: &[&[T]],
    outputs: &[&[T]],
) -> [T; O] {
    let filler = &context.sphere.radius;
    let inputs = scalar_refs(inputs, filler);
    let outputs = K::IN_PLACE.then(|| scalar_refs(outputs, filler));
    dispatch_narrow(
        context.backend,
        &RowTask::<T, K, I, O> { context, inputs, outputs, kernel: PhantomData },
    )
}

/// Flattens `parts` into a reference to each scalar. `filler` only initialises the array.
#[inline(always)]
fn scalar_refs<'a, T, const N: usize>(parts: &[&'a [T]], filler: &'a T) -> [&'a T; N] {
    let (mut all, mut at) = ([filler; N], 0);
    for part in parts {
        for value in *part {
            all[at] = value;
            at += 1;
        }
    }
    all
}

/// Broadcasts one row to all lanes, runs the kernel, and returns the first lane of each output.
struct RowTask<'a, T, K, const I: usize, const O: usize> {
    context: &'a Context<T>,
    inputs: [&'a T; I],
    outputs: Option<[&'a T; O]>,
    kernel: PhantomData<K>,
}

impl<T: Real, K: Kernel<I, O>, const I: usize, const O: usize> Task<T>
    for &RowTask<'_, T, K, I, O>
{
    type Output = [T; O];

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> [T; O] {
        let world = World::<R> { token, sphere: &self.context.sphere };
        let (mut loaded, mut old) = ([world.constant(0.0); I], [world.constant(0.0); O]);
        for (lanes, &&value) in loaded.iter_mut().zip(&self.inputs) {
            *lanes = R::splat(token, value);
        }
        if let Some(outputs) = self.outputs.as_ref().filter(|_| K::IN_PLACE) {
            for (lanes, &&value) in old.iter_mut().zip(outputs) {
                *lanes = R::splat(token, value);
            }
        }
        let (results, mut row) =
            (K::apply(world, loaded, old).columns::<O>(loaded[0]), [T::default(); O]);
        for (value, result) in row.iter_mut().zip(&results) {
            let mut lanes = [T::default(); 4];
            result.store(&mut lanes);
            *value = lanes[0];
        }
        row
    }
}
