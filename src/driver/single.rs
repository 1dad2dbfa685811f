//! Runs a kernel on one entity.

use std::marker::PhantomData;

use super::{Context, Kernel, Pack};
use crate::Real;
use crate::math::World;
use crate::simd::{Element, Register, Task, dispatch_narrow};

/// Runs `K` on one row, given as its arguments and the present values of any in-place outputs.
///
/// Values travel by reference, one each. Copying them as a block would read with wide loads what the
/// caller has just written with narrow stores, and that stall takes longer than most kernels.
#[inline(always)]
pub(crate) fn one<T: Element, K: Kernel<I, O>, const I: usize, const O: usize>(
    context: &Context<T>,
    inputs: &[&[T]],
    outputs: &[&[T]],
) -> [T; O] {
    let any = &context.sphere.radius;
    let inputs = each(inputs, any);
    let outputs = K::IN_PLACE.then(|| each(outputs, any));
    dispatch_narrow(
        context.backend,
        &One::<T, K, I, O> { context, inputs, outputs, kernel: PhantomData },
    )
}

#[inline(always)]
fn each<'a, T, const N: usize>(parts: &[&'a [T]], any: &'a T) -> [&'a T; N] {
    let (mut all, mut at) = ([any; N], 0);
    for part in parts {
        for value in *part {
            all[at] = value;
            at += 1;
        }
    }
    all
}

struct One<'a, T, K, const I: usize, const O: usize> {
    context: &'a Context<T>,
    inputs: [&'a T; I],
    outputs: Option<[&'a T; O]>,
    kernel: PhantomData<K>,
}

impl<T: Real, K: Kernel<I, O>, const I: usize, const O: usize> Task<T> for &One<'_, T, K, I, O> {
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
