//! One step of a ray over a terrain.
//!
//! A step starts over one patch of one level (see `ground/levels.rs`) and ends no later than that
//! patch does. Over a patch the ray's clearance is a smooth function of the distance along it. Its
//! value and its slope at the start, with a bound on how fast that slope can fall, give a parabola
//! that the clearance is never below. The step ends where that parabola first reaches a set depth.
//! So no step passes over deeper ground, and near a hit the steps converge as Newton's do.
//!
//! - A ray that touches a coarse patch goes down a level. One that leaves a patch of the next
//!   coarser level goes up to that level.
//! - A ray hits once it is [`HIT_DEPTH`] under a cell. Steps aim a little deeper, at [`AIM_DEPTH`],
//!   so that they get there. The distance reported is where it last went under the ground.
//!
//! [`probe`] is the half before the patch is read, and [`advance`] the half after.
//! Lengths are scaled as in `rays.rs`, and vectors are in planet space.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

use crate::Real;
use crate::grid::{CubeFace, clamp_to_face, face_position, face_tangents, round_down};
use crate::math::Vec3;
use crate::real::Bits;
use crate::simd::Lanes;
use crate::terrain::bounds::addressing::{BRANCHING, Layout};

/// In tolerances. Half of one is left on each side for rounding.
pub(crate) const HIT_DEPTH: f64 = 0.5;
const AIM_DEPTH: f64 = 0.7;

/// The longest step, as a share of the distance from the centre.
const LONGEST_STEP: f64 = 0.125;

/// Over a step of `share` of that distance, no term of the clearance's second derivative changes by
/// more than `DRIFT * share` of itself. The worst is the twist's, by `(1 - √2 share)⁻⁴ - 1`.
const DRIFT: f64 = 9.5;
const _: () = {
    let nearer = 1.0 - SQRT_2 * LONGEST_STEP;
    assert!(1.0 / (nearer * nearer * nearer * nearer) - 1.0 <= DRIFT * LONGEST_STEP);
};

/// What is the same for every ray.
#[derive(Clone, Copy)]
pub(crate) struct Setting<T> {
    pub layout: Layout,
    pub scale: T,
    pub radius: T,
    /// 1 if people live outside, -1 if inside.
    pub face: T,
    /// On level ground.
    pub tolerance: T,
    /// The radius of the empty ball within an inverted planet's highest ground.
    pub hollow: T,
}

/// What stays the same along a ray.
#[derive(Clone, Copy)]
pub(crate) struct Ray<L> {
    origin: Vec3<L>,
    /// Of unit length.
    direction: Vec3<L>,
    /// How far to march.
    pub length: L,
    /// From the caller's origin to this one, not scaled.
    skipped: L,
    /// The greatest distance to report, not scaled.
    range: L,
}

/// Where a [`Ray`]'s `length` and `skipped` are among its columns.
pub(crate) const LENGTH: usize = 6;
pub(crate) const SKIPPED: usize = 7;

impl<L: Lanes> Ray<L> {
    #[inline(always)]
    pub fn from_columns([x, y, z, dx, dy, dz, length, skipped, range]: [L; 9]) -> Self {
        Self {
            origin: Vec3::new(x, y, z),
            direction: Vec3::new(dx, dy, dz),
            length,
            skipped,
            range,
        }
    }

    #[inline(always)]
    fn at(self, travelled: L) -> Vec3<L> {
        self.direction.mul_add(travelled, self.origin)
    }
}

/// How far a ray has come.
#[derive(Clone, Copy)]
pub(crate) struct Progress<L> {
    /// From the ray's origin. Infinite once it has ended.
    pub travelled: L,
    /// The ray's level, as one over the cells along the side of a patch: a power of two.
    fineness: L,
    /// The answer if the ray were found to be too deep now; once it has ended, the answer.
    pub distance: L,
}

impl<V> Progress<V> {
    /// A new ray starts at the coarsest level.
    #[inline(always)]
    pub fn start(layout: Layout, skipped: V) -> Self
    where
        V: Real,
    {
        let fineness = V::from(1.0 / layout.top_size as f32);
        Self { travelled: V::default(), fineness, distance: skipped }
    }

    #[inline(always)]
    pub fn from_columns([travelled, fineness, distance]: [V; 3]) -> Self {
        Self { travelled, fineness, distance }
    }

    #[inline(always)]
    pub fn columns(self) -> [V; 3] {
        [self.travelled, self.fineness, self.distance]
    }
}

/// A ray as seen from the patch under it.
#[derive(Clone, Copy)]
pub(crate) struct Probe<L> {
    /// How far across the patch it is, from 0 to 1 both ways.
    x: L,
    y: L,
    /// The change in those for each unit of length.
    x_rate: L,
    y_rate: L,
    /// From the centre, its inverse, and its change for each unit of length.
    radius: L,
    inverse_radius: L,
    climb: L,
    /// How far the ray may go over this patch, and its fineness if it gets there.
    reach: L,
    next_fineness: L,
}

impl<L: Lanes> Probe<L> {
    #[inline(always)]
    pub fn from_columns(columns: [L; 9]) -> Self {
        let [x, y, x_rate, y_rate, radius, inverse_radius, climb, reach, next_fineness] = columns;
        Self { x, y, x_rate, y_rate, radius, inverse_radius, climb, reach, next_fineness }
    }

    #[inline(always)]
    pub fn columns(self) -> [L; 9] {
        let Self { x, y, x_rate, y_rate, radius, inverse_radius, climb, reach, next_fineness } =
            self;
        [x, y, x_rate, y_rate, radius, inverse_radius, climb, reach, next_fineness]
    }
}

/// A ray's way over a patch in one of the grid's two directions.
#[derive(Clone, Copy)]
struct Crossing<L> {
    /// The patch's column or row.
    index: L,
    position: L,
    rate: L,
    /// One over the distance to the grid line ahead; zero or less if the ray never gets there.
    nearness: L,
    /// That line's number.
    line: L,
}

impl<L: Lanes> Crossing<L> {
    /// `point` and `direction` are the parts along this way and outward from the face: the plane in
    /// which the grid's angle is measured. `cells` is that angle, as from [`face_position`].
    #[inline(always)]
    fn new(point: [L; 2], direction: [L; 2], cells: L, resolution: L, fineness: L) -> Self {
        let zero = cells.constant(0.0);
        let index = round_down(clamp_to_face(cells, resolution) * fineness);
        let patches = cells * fineness;
        let count = resolution * fineness;

        let inverse_square = cells.constant(1.0) / point[0].mul_add(point[0], point[1] * point[1]);
        let turn = direction[0].mul_add(point[1], -(point[0] * direction[1])) * inverse_square;
        let recession = direction[0].mul_add(point[0], point[1] * direction[1]) * inverse_square;
        let forward = zero.lt(turn);
        let line = L::select(forward, (index + cells.constant(1.0)).min(count), index);

        let per_radian = count * cells.constant(1.0 / FRAC_PI_2);
        let ahead = (line - patches).times_sign_of(turn).max(zero);
        // Going a little past the line makes sure that the next step is over the next patch.
        let angle = ahead / per_radian + cells.constant(2.0 * L::Scalar::ULP);
        Self {
            index,
            position: patches - index,
            rate: turn * per_radian,
            nearness: turn.abs().mul_add(cotangent(angle), -recession),
            line,
        }
    }
}

/// Never too small, and exact to rounding for the angles that one step can turn through.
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

/// The ray over its present patch, and that patch's [`Layout::address`]. At the very centre the
/// first is NaN and the second arbitrary.
#[inline(always)]
pub(crate) fn probe<L: Lanes>(
    setting: &Setting<L::Scalar>,
    ray: Ray<L>,
    Progress { travelled, fineness, .. }: Progress<L>,
) -> (Probe<L>, [L; 3]) {
    let one = fineness.constant(1.0);
    let resolution = one.constant(setting.layout.resolution.into());
    let face = CubeFace::of(ray.at(travelled));
    let point = face.to_local(ray.at(travelled));
    let way = face.to_local(ray.direction);
    let [columns, rows] = face_position(face_tangents(point), resolution);
    let x = Crossing::new([point.x, point.z], [way.x, way.z], columns, resolution, fineness);
    let y = Crossing::new([point.y, point.z], [way.y, way.z], rows, resolution, fineness);

    let radius = point.square().sqrt();
    let inverse_radius = one / radius;
    let nearness =
        x.nearness.max(y.nearness).max(inverse_radius * one.constant(1.0 / LONGEST_STEP));

    let per_level = one.constant(1.0 / f64::from(BRANCHING));
    let coarser_line = L::select(y.nearness.lt(x.nearness), x.line, y.line) * per_level;
    let coarser = (fineness * per_level).max(coarsest(setting, one));
    let probe = Probe {
        x: x.position,
        y: y.position,
        x_rate: x.rate,
        y_rate: y.rate,
        radius,
        inverse_radius,
        climb: point.dot(way) * inverse_radius,
        reach: one / nearness,
        next_fineness: L::select(coarser_line.whole().eq(coarser_line), coarser, fineness),
    };
    (probe, setting.layout.address(fineness, face.number(), x.index, y.index))
}

/// The fineness of the top level.
#[inline(always)]
fn coarsest<L: Lanes>(setting: &Setting<L::Scalar>, any: L) -> L {
    any.constant(1.0 / f64::from(setting.layout.top_size))
}

/// A ray's height above a patch. For any `step` within the probe's reach it is at least
/// `value + slope * step - bend * step² / 2`, and at most `doubt * step²` more than that.
#[derive(Clone, Copy)]
struct Clearance<L> {
    value: L,
    slope: L,
    /// Above 0.
    bend: L,
    doubt: L,
}

impl<L: Lanes> Clearance<L> {
    #[inline(always)]
    fn new(setting: &Setting<L::Scalar>, probe: Probe<L>, corners: [L; 4]) -> Self {
        let Probe { x, y, x_rate, y_rate, inverse_radius, climb, .. } = probe;
        let face = L::splat(x.token(), setting.face);
        let scale = L::splat(x.token(), setting.scale);

        // The patch is `base + rise_x * x + rise_y * y + twist * x * y`.
        let base = corners[0] * scale;
        let rise_x = (corners[1] - corners[0]) * scale;
        let rise_y = (corners[2] - corners[0]) * scale;
        let twist = (corners[3] - corners[2]).mul_add(scale, -rise_x);
        let slope_x = twist.mul_add(y, rise_x);
        let slope_y = twist.mul_add(x, rise_y);
        let steepest_x = rise_x.abs().max((rise_x + twist).abs());
        let steepest_y = rise_y.abs().max((rise_y + twist).abs());

        // Three things bend the clearance. The twist and the sphere are known where the ray is now.
        let twisting = twist * x_rate * y_rate * x.constant(2.0);
        let curving = (x.constant(1.0) - climb * climb).abs() * inverse_radius;
        let known = (-curving).mul_add(face, twisting);
        // The third is only bounded. The rate of each of the grid's angles goes as the inverse
        // square of the distance from that angle's axis, which is at least `radius / √2`.
        let warping = steepest_x.mul_add(x_rate.abs(), steepest_y * y_rate.abs())
            * (inverse_radius * x.constant(2.0 * SQRT_2));
        let drift = probe.reach * inverse_radius * x.constant(DRIFT);
        let unknown = (twisting.abs() + curving + warping).mul_add(drift, warping);
        let bend = (known + unknown).max(x.constant(L::Scalar::ULP));

        let ground = slope_x.mul_add(x, rise_y.mul_add(y, base));
        Self {
            value: (probe.radius - L::splat(x.token(), setting.radius)).mul_add(face, -ground),
            slope: climb.mul_add(face, -slope_x.mul_add(x_rate, slope_y * y_rate)),
            bend,
            doubt: (bend - known + unknown) * x.constant(0.5),
        }
    }

    /// The step at which the lower bound falls through `-depth`: negative or NaN if there is none.
    #[inline(always)]
    fn root(self, depth: L) -> L {
        let twice = (self.value + depth) * depth.constant(2.0);
        let sum = twice.mul_add(self.bend, self.slope * self.slope).sqrt() + self.slope.abs();
        let falling = self.slope.lt(depth.constant(0.0));
        L::select(falling, twice, sum) / L::select(falling, sum, self.bend)
    }
}

/// How far a ray at `point` goes before it leaves the ball of `radius`; 0 if it is not inside.
#[inline(always)]
fn across_ball<L: Lanes>(point: Vec3<L>, direction: Vec3<L>, radius: L) -> L {
    let zero = radius.constant(0.0);
    let to_foot = -point.dot(direction);
    let room = radius * radius - point.square();
    L::select(zero.lt(room), to_foot + to_foot.mul_add(to_foot, room).sqrt(), zero)
}

/// Takes one step. The patch is its lower corners' heights, its upper ones', and the greatest rise
/// along a side there. Those are not scaled.
#[inline(always)]
pub(crate) fn advance<L: Lanes>(
    setting: &Setting<L::Scalar>,
    ray: Ray<L>,
    Progress { travelled, fineness, distance }: Progress<L>,
    probe: Probe<L>,
    [corners @ .., rise]: [L; 5],
) -> Progress<L> {
    let zero = fineness.constant(0.0);
    let one = fineness.constant(1.0);
    let clearance = Clearance::new(setting, probe, corners);
    let per_radian = fineness * one.constant(f64::from(setting.layout.resolution) / FRAC_PI_2);
    let steepness = rise * L::splat(one.token(), setting.scale) * per_radian * probe.inverse_radius;
    let tolerance = (one + steepness) * L::splat(one.token(), setting.tolerance);

    // A coarse patch is touched a little above itself, which allows for its own rounding.
    let on_cells = fineness.eq(one);
    let limit = tolerance * L::select(on_cells, one.constant(-HIT_DEPTH), one.constant(HIT_DEPTH));
    let aim = L::select(on_cells, tolerance * one.constant(AIM_DEPTH), -limit);
    let under = clearance.value.lt(limit);
    let to_aim = L::select(under, zero, clearance.root(aim));
    let touches = to_aim.lt(probe.reach);
    // Where the bound is close enough to the truth, there is no need to go there and look.
    let certain = (clearance.doubt * to_aim * to_aim).lt(aim + limit);
    let hits = on_cells & touches & certain & (travelled + to_aim).le(ray.length);

    // Every step goes down a level or moves on, even where all else is NaN. So every ray ends.
    let shortest = travelled.max(one) * one.constant(L::Scalar::ULP);
    let wanted = L::select(touches, to_aim, probe.reach);
    let mut step = L::select(shortest.lt(wanted) | (touches & !on_cells), wanted, shortest);
    let finer = (fineness * one.constant(BRANCHING.into())).min(one);
    let mut fineness = L::select(touches, finer, probe.next_fineness);
    let mut to_ground = clearance.root(zero);
    if setting.face < L::Scalar::default() {
        let hollow = L::splat(one.token(), setting.hollow);
        let across = across_ball(ray.at(travelled), ray.direction, hollow);
        let leaps = (step + shortest).lt(across);
        step = L::select(leaps, across, step);
        to_ground = L::select(leaps, across, to_ground);
        fineness = L::select(leaps, coarsest(setting, one), fineness);
    }

    // The distance follows the ray for as long as it is above the ground.
    let unit = one.constant(1.0 / setting.scale.into());
    let contact = (travelled + to_ground.min(step)).mul_add(unit, ray.skipped);
    let distance = L::select(zero.lt(to_ground) & !under, contact, distance);
    let travelled = travelled + step;
    let misses = ray.range.lt(distance) | !(hits | travelled.le(ray.length));
    let infinity = one.constant(f64::INFINITY);
    Progress {
        travelled: L::select(hits | misses, infinity, travelled),
        fineness,
        distance: L::select(misses, infinity, distance),
    }
}
