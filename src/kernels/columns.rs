//! Element-wise arithmetic that a game's tick needs between other calls.

use crate::driver::operation;
use crate::math::{Vec3, World};
use crate::simd::Lanes;

operation!(AddScaledNumber = add_scaled_number(values: 1, factors: 1) -> (mut totals: 1), cost 1);

#[inline(always)]
fn add_scaled_number<L: Lanes>(_: World<'_, L>, total: L, value: L, factor: L) -> L {
    let sum = value.mul_add(factor, total);
    sum.nan_unless_finite(sum)
}

operation!(AddScaledVector = add_scaled_vector(values: 3, factors: 1) -> (mut totals: 3), cost 2);

#[inline(always)]
fn add_scaled_vector<L: Lanes>(
    _: World<'_, L>,
    total: Vec3<L>,
    value: Vec3<L>,
    factor: L,
) -> Vec3<L> {
    value.mul_add(factor, total).finite_or_nan()
}

operation!(ClampLength = clamp_length(shortest: 1, longest: 1) -> (mut vectors: 3), cost 3);

#[inline(always)]
fn clamp_length<L: Lanes>(
    world: World<'_, L>,
    vector: Vec3<L>,
    shortest: L,
    longest: L,
) -> Vec3<L> {
    let scaled = vector.scaled(world.prime());
    let length = scaled.length();
    let clamped = length.clamp(shortest, longest).at_least(world.constant(0.0));
    let unchanged = clamped.eq(length) | scaled.is_zero() & clamped.eq(clamped);
    Vec3::select(unchanged, vector, scaled.vector * (clamped / scaled.square.sqrt()))
}
