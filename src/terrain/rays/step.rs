//! One step of a ray over a terrain, and why no step can pass through the ground.
//!
//! A ray's *clearance* is its height above the patch of the mipmap that it is over. A step starts
//! over one patch of one level, and ends no later than where the ray leaves that patch. Over a
//! patch, the clearance is a smooth function of the distance along the ray. Its value and its slope
//! at the start, with a bound on how fast that slope can fall, give a parabola that the clearance
//! is never below. The step ends where that parabola first reaches a set depth. So no step passes
//! through ground deeper than that, and near a hit the steps converge as in Newton's method.
//!
//! - A ray that may touch a coarse patch goes down to the next finer level. One that crosses a
//!   border between patches of the next coarser level goes up to that level.
//! - A ray hits once it is [`HIT_DEPTH`] under a cell. Steps aim a little deeper, at [`AIM_DEPTH`],
//!   so that they pass that depth and do not merely approach it. The distance reported is where the
//!   ray last went under the ground.
//!
//! A step has two halves: [`locate_patch`] comes before the patch is read from memory, and
//! [`advance`] after. Lengths are scaled as `mod.rs` describes, and vectors are in planet space.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

use super::ray::{Progress, Ray};
use crate::grid::{CubeFace, clamp_to_face, face_position, face_tangents, round_down};
use crate::math::Vec3;
use crate::real::Bits;
use crate::simd::Lanes;
use crate::terrain::bounds::{BRANCHING, MipAddressing, Patch, PatchAddress};

/// How far under the ground a ray must go to hit, as a fraction of the tolerance. That leaves half
/// of the tolerance on each side for rounding error.
pub(super) const HIT_DEPTH: f64 = 0.5;
/// The depth that a step over a cell aims for, as a fraction of the tolerance.
const AIM_DEPTH: f64 = 0.7;

/// The longest step, as a fraction of the ray's distance from the planet's centre.
const LONGEST_STEP: f64 = 0.125;

/// Over a step that is a fraction `f` of that distance, no term of the clearance's second
/// derivative changes by more than `MAX_DRIFT * f` of itself. The term that changes most is that of
/// the patch's twist, by `(1 - √2 f)⁻⁴ - 1`. The assertion checks this at the longest step.
const MAX_DRIFT: f64 = 9.5;
const _: () = {
    let nearer = 1.0 - SQRT_2 * LONGEST_STEP;
    assert!(1.0 / (nearer * nearer * nearer * nearer) - 1.0 <= MAX_DRIFT * LONGEST_STEP);
};

/// The values that are the same for every ray of one call. Lengths are scaled.
#[derive(Clone, Copy)]
pub(super) struct MarchConstants<T> {
    pub addressing: MipAddressing,
    /// The factor from true lengths to scaled ones.
    pub scale: T,
    /// The planet's radius.
    pub radius: T,
    /// 1 if up points away from the centre, and -1 on an inverted planet.
    pub up_sign: T,
    /// The tolerance on level ground.
    pub tolerance: T,
    /// On an inverted planet, the radius of the ball about the centre that no ground reaches into.
    pub hollow_radius: T,
}

/// A ray's present position and direction, in the coordinates of the patch under it. Each rate is a
/// derivative with respect to the distance along the ray.
#[derive(Clone, Copy)]
pub(super) struct LocalRay<L> {
    /// How far across the patch the ray is, from 0 to 1, as the columns and the rows count.
    x: L,
    y: L,
    x_rate: L,
    y_rate: L,
    /// The distance from the planet's centre.
    radius: L,
    inverse_radius: L,
    radius_rate: L,
    /// The distance to the border of the patch, or the longest step allowed if that is less.
    max_step: L,
    /// The ray's next [`Progress::inverse_size`], if it goes all of `max_step`.
    next_inverse_size: L,
}

impl<L: Lanes> LocalRay<L> {
    #[inline(always)]
    pub fn from_columns(columns: [L; 9]) -> Self {
        let [
            x,
            y,
            x_rate,
            y_rate,
            radius,
            inverse_radius,
            radius_rate,
            max_step,
            next_inverse_size,
        ] = columns;
        Self {
            x,
            y,
            x_rate,
            y_rate,
            radius,
            inverse_radius,
            radius_rate,
            max_step,
            next_inverse_size,
        }
    }

    #[inline(always)]
    pub fn into_columns(self) -> [L; 9] {
        let Self {
            x,
            y,
            x_rate,
            y_rate,
            radius,
            inverse_radius,
            radius_rate,
            max_step,
            next_inverse_size,
        } = self;
        [x, y, x_rate, y_rate, radius, inverse_radius, radius_rate, max_step, next_inverse_size]
    }
}

/// How a ray crosses a patch along one of the grid's two axes.
#[derive(Clone, Copy)]
struct AxisCrossing<L> {
    /// The patch's column or row.
    index: L,
    /// How far across the patch the ray is, from 0 to 1.
    position: L,
    /// The derivative of `position` with respect to the distance along the ray.
    rate: L,
    /// One over the distance to the grid line ahead; zero or less if the ray never gets there.
    inverse_distance: L,
    /// The number of that grid line, counted in patches of this level.
    line: L,
}

impl<L: Lanes> AxisCrossing<L> {
    /// `point` and `direction` are projected onto the plane in which this axis's angle is measured.
    /// Their components are along the axis and outward from the face. `cells` is the point's angle
    /// in that plane, counted in cells, as [`face_position`] gives it.
    #[inline(always)]
    fn new(point: [L; 2], direction: [L; 2], cells: L, resolution: L, inverse_size: L) -> Self {
        let zero = cells.constant(0.0);
        let index = round_down(clamp_to_face(cells, resolution) * inverse_size);
        let patches = cells * inverse_size;
        let count = resolution * inverse_size;

        let inverse_square = cells.constant(1.0) / point[0].mul_add(point[0], point[1] * point[1]);
        let angle_rate =
            direction[0].mul_add(point[1], -(point[0] * direction[1])) * inverse_square;
        let relative_radial_rate =
            direction[0].mul_add(point[0], point[1] * direction[1]) * inverse_square;
        let forward = zero.lt(angle_rate);
        let line = L::select(forward, (index + cells.constant(1.0)).min(count), index);

        let per_radian = count * cells.constant(1.0 / FRAC_PI_2);
        let ahead = (line - patches).times_sign_of(angle_rate).max(zero);
        // Going a little past the line makes sure that the next step is over the next patch.
        let angle = ahead / per_radian + cells.constant(2.0 * L::Scalar::ULP);
        Self {
            index,
            position: patches - index,
            rate: angle_rate * per_radian,
            inverse_distance: angle_rate.abs().mul_add(cotangent(angle), -relative_radial_rate),
            line,
        }
    }
}

/// The cotangent, by its series. Truncation can only make it too large, which shortens a step and
/// so is safe. It is accurate to rounding error for the angles that one step can turn through.
#[inline(always)]
fn cotangent<L: Lanes>(radians: L) -> L {
    const SERIES: [f64; 6] =
        [1.0 / 3.0, 1.0 / 45.0, 2.0 / 945.0, 1.0 / 4725.0, 2.0 / 93555.0, 1382.0 / 638512875.0];
    let mut term = if L::Scalar::IS_SINGLE { 1 } else { 5 };
    let square = radians * radians;
    let mut sum = radians.constant(-SERIES[term]);
    while term > 0 {
        term -= 1;
        sum = sum.mul_add(square, radians.constant(-SERIES[term]));
    }
    sum.mul_add(radians, radians.constant(1.0) / radians)
}

/// The first half of a step: finds the patch under the ray at its present level. For a ray that is
/// exactly at the planet's centre, the [`LocalRay`] is NaN and the address is arbitrary.
#[inline(always)]
pub(super) fn locate_patch<L: Lanes>(
    constants: &MarchConstants<L::Scalar>,
    ray: Ray<L>,
    Progress { travelled, inverse_size, .. }: Progress<L>,
) -> (LocalRay<L>, PatchAddress<L>) {
    let one = inverse_size.constant(1.0);
    let resolution = one.constant(constants.addressing.resolution.into());
    let face = CubeFace::of(ray.at(travelled));
    let point = face.to_local(ray.at(travelled));
    let direction = face.to_local(ray.direction);
    let [columns, rows] = face_position(face_tangents(point), resolution);
    let x = AxisCrossing::new(
        [point.x, point.z],
        [direction.x, direction.z],
        columns,
        resolution,
        inverse_size,
    );
    let y = AxisCrossing::new(
        [point.y, point.z],
        [direction.y, direction.z],
        rows,
        resolution,
        inverse_size,
    );

    let radius = point.square().sqrt();
    let inverse_radius = one / radius;
    let inverse_distance = x
        .inverse_distance
        .max(y.inverse_distance)
        .max(inverse_radius * one.constant(1.0 / LONGEST_STEP));

    // The ray goes up a level if the grid line that it meets first is a line of that level too.
    let inverse_branching = one.constant(1.0 / f64::from(BRANCHING));
    let coarser_line =
        L::select(y.inverse_distance.lt(x.inverse_distance), x.line, y.line) * inverse_branching;
    let coarser = (inverse_size * inverse_branching).max(coarsest_inverse_size(constants, one));
    let local = LocalRay {
        x: x.position,
        y: y.position,
        x_rate: x.rate,
        y_rate: y.rate,
        radius,
        inverse_radius,
        radius_rate: point.dot(direction) * inverse_radius,
        max_step: one / inverse_distance,
        next_inverse_size: L::select(coarser_line.whole().eq(coarser_line), coarser, inverse_size),
    };
    (local, constants.addressing.address(inverse_size, face.number(), x.index, y.index))
}

/// The [`Progress::inverse_size`] of the coarsest level. `any` supplies only the type of the lanes.
#[inline(always)]
fn coarsest_inverse_size<L: Lanes>(constants: &MarchConstants<L::Scalar>, any: L) -> L {
    any.constant(1.0 / f64::from(constants.addressing.coarsest_size))
}

/// A parabola that bounds a ray's height above a patch. For any `step` up to the ray's `max_step`,
/// the height is at least `value + slope * step - concavity * step² / 2`, and at most
/// `error * step²` more than that.
#[derive(Clone, Copy)]
struct Clearance<L> {
    value: L,
    slope: L,
    /// An upper bound on how fast the slope falls. It is always above 0.
    concavity: L,
    error: L,
}

impl<L: Lanes> Clearance<L> {
    #[inline(always)]
    fn new(constants: &MarchConstants<L::Scalar>, local: LocalRay<L>, patch: Patch<L>) -> Self {
        let LocalRay { x, y, x_rate, y_rate, inverse_radius, radius_rate, .. } = local;
        let up_sign = L::splat(x.token(), constants.up_sign);
        let scale = L::splat(x.token(), constants.scale);

        // The patch is `base + rise_x * x + rise_y * y + twist * x * y`.
        let base = patch.h00 * scale;
        let rise_x = (patch.h10 - patch.h00) * scale;
        let rise_y = (patch.h01 - patch.h00) * scale;
        let twist = (patch.h11 - patch.h01).mul_add(scale, -rise_x);
        let slope_x = twist.mul_add(y, rise_x);
        let slope_y = twist.mul_add(x, rise_y);
        let steepest_x = rise_x.abs().max((rise_x + twist).abs());
        let steepest_y = rise_y.abs().max((rise_y + twist).abs());

        // The clearance's second derivative has three terms. Two are known exactly at the ray's
        // present position: those from the patch's twist and from the sphere's curvature.
        let twist_term = twist * x_rate * y_rate * x.constant(2.0);
        let sphere_term = (x.constant(1.0) - radius_rate * radius_rate).abs() * inverse_radius;
        let known = (-sphere_term).mul_add(up_sign, twist_term);
        // The third comes from the projection, since a straight ray does not cross the grid at a
        // constant rate. It is only bounded. The rate of each of the grid's angles goes as the
        // inverse square of the distance from the axis that it turns about, and that distance is at
        // least `radius / √2`.
        let projection_bound = steepest_x.mul_add(x_rate.abs(), steepest_y * y_rate.abs())
            * (inverse_radius * x.constant(2.0 * SQRT_2));
        // All three terms may also change in the course of the step.
        let drift = local.max_step * inverse_radius * x.constant(MAX_DRIFT);
        let uncertainty =
            (twist_term.abs() + sphere_term + projection_bound).mul_add(drift, projection_bound);
        let concavity = (known + uncertainty).max(x.constant(L::Scalar::ULP));

        let ground = slope_x.mul_add(x, rise_y.mul_add(y, base));
        Self {
            value: (local.radius - L::splat(x.token(), constants.radius)).mul_add(up_sign, -ground),
            slope: radius_rate.mul_add(up_sign, -slope_x.mul_add(x_rate, slope_y * y_rate)),
            concavity,
            error: (concavity - known + uncertainty) * x.constant(0.5),
        }
    }

    /// The length of step at which the parabola falls through `-depth`. It is negative or NaN if
    /// there is none. Of the two forms of the quadratic formula, it picks the one that does not
    /// suffer cancellation.
    #[inline(always)]
    fn root(self, depth: L) -> L {
        let twice = (self.value + depth) * depth.constant(2.0);
        let sum = twice.mul_add(self.concavity, self.slope * self.slope).sqrt() + self.slope.abs();
        let falling = self.slope.lt(depth.constant(0.0));
        L::select(falling, twice, sum) / L::select(falling, sum, self.concavity)
    }
}

/// How far a ray at `point` goes before it leaves the ball of `radius`; 0 if it is not inside.
#[inline(always)]
fn distance_to_exit<L: Lanes>(point: Vec3<L>, direction: Vec3<L>, radius: L) -> L {
    let zero = radius.constant(0.0);
    let to_closest = -point.dot(direction);
    let inside_by = radius * radius - point.square();
    L::select(
        zero.lt(inside_by),
        to_closest + to_closest.mul_add(to_closest, inside_by).sqrt(),
        zero,
    )
}

/// The second half of a step: moves the ray on, chooses its next level, and ends it if it has hit
/// or missed. The heights in `patch` are not scaled.
#[inline(always)]
pub(super) fn advance<L: Lanes>(
    constants: &MarchConstants<L::Scalar>,
    ray: Ray<L>,
    Progress { travelled, inverse_size, distance }: Progress<L>,
    local: LocalRay<L>,
    patch: Patch<L>,
) -> Progress<L> {
    let zero = inverse_size.constant(0.0);
    let one = inverse_size.constant(1.0);
    let clearance = Clearance::new(constants, local, patch);
    let per_radian =
        inverse_size * one.constant(f64::from(constants.addressing.resolution) / FRAC_PI_2);
    let steepness =
        patch.rise * L::splat(one.token(), constants.scale) * per_radian * local.inverse_radius;
    let tolerance = (one + steepness) * L::splat(one.token(), constants.tolerance);

    // A ray hits a cell a little below its surface. It counts as touching a coarse patch a little
    // above its surface, to allow for the rounding of that patch's corners.
    let on_cells = inverse_size.eq(one);
    let threshold =
        tolerance * L::select(on_cells, one.constant(-HIT_DEPTH), one.constant(HIT_DEPTH));
    let aim = L::select(on_cells, tolerance * one.constant(AIM_DEPTH), -threshold);
    let too_deep = clearance.value.lt(threshold);
    let to_aim = L::select(too_deep, zero, clearance.root(aim));
    let touches = to_aim.lt(local.max_step);
    // If the ray is deep enough at the end of this step even with the parabola's greatest error,
    // then it has hit, and no further step is needed to confirm that.
    let certain = (clearance.error * to_aim * to_aim).lt(aim + threshold);
    let hits = on_cells & touches & certain & (travelled + to_aim).le(ray.length);

    // Every step either goes down a level or moves at least `shortest`, even if the other values
    // are NaN. So every ray ends.
    let shortest = travelled.max(one) * one.constant(L::Scalar::ULP);
    let wanted = L::select(touches, to_aim, local.max_step);
    let mut step = L::select(shortest.lt(wanted) | (touches & !on_cells), wanted, shortest);
    let finer = (inverse_size * one.constant(BRANCHING.into())).min(one);
    let mut inverse_size = L::select(touches, finer, local.next_inverse_size);
    let mut to_ground = clearance.root(zero);
    if constants.up_sign < L::Scalar::default() {
        // A ray in the empty middle of an inverted planet leaps across it in one step.
        let hollow_radius = L::splat(one.token(), constants.hollow_radius);
        let to_exit = distance_to_exit(ray.at(travelled), ray.direction, hollow_radius);
        let leaps = (step + shortest).lt(to_exit);
        step = L::select(leaps, to_exit, step);
        to_ground = L::select(leaps, to_exit, to_ground);
        inverse_size = L::select(leaps, coarsest_inverse_size(constants, one), inverse_size);
    }

    // The distance to report moves on with the ray while it is above the ground. Under the ground
    // it stays at the point of entry.
    let inverse_scale = one.constant(1.0 / constants.scale.into());
    let contact = (travelled + to_ground.min(step)).mul_add(inverse_scale, ray.skipped);
    let distance = L::select(zero.lt(to_ground) & !too_deep, contact, distance);
    let travelled = travelled + step;
    let misses = ray.range.lt(distance) | !(hits | travelled.le(ray.length));
    let infinity = one.constant(f64::INFINITY);
    Progress {
        travelled: L::select(hits | misses, infinity, travelled),
        inverse_size,
        distance: L::select(misses, infinity, distance),
    }
}
