//! Rays and sight against spheres about the centre: the whole answer on level ground, and otherwise
//! the stretch of each ray that has to be marched.
//!
//! Lengths are multiplied by `scale`, a power of two that brings the planet's size near 1.

use crate::driver::{Pack, kernel};
use crate::math::{Vec3, World};
use crate::real::Bits;
use crate::simd::{Lanes, Mask, rarely};

/// A line, and where along it it is nearest to the centre.
#[derive(Clone, Copy)]
struct Line<L> {
    origin: Vec3<L>,
    /// Of unit length.
    direction: Vec3<L>,
    /// The nearest point, and how far along it is.
    foot: Vec3<L>,
    to_foot: L,
}

impl<L: Lanes> Line<L> {
    #[inline(always)]
    fn new(origin: Vec3<L>, direction: Vec3<L>) -> Self {
        let to_foot = -origin.dot(direction);
        Self { origin, direction, foot: direction.mul_add(to_foot, origin), to_foot }
    }

    /// From the foot to where the line meets a sphere; NaN if it does not.
    #[inline(always)]
    fn half_chord(self, radius: L) -> L {
        (radius * radius - self.foot.square()).sqrt()
    }
}

#[inline(always)]
fn is_inverted<L: Lanes>(world: World<'_, L>) -> bool {
    world.sphere.face < L::Scalar::default()
}

/// Whether a point at this squared distance from the centre is below the sphere of `radius`.
#[inline(always)]
fn is_below<L: Lanes>(world: World<'_, L>, square: L, radius: L) -> L::Mask {
    (square - radius * radius).times_sign_of(world.face()).lt(world.constant(0.0))
}

/// A ray's line, whether its direction is zero, and 0 or else NaN if the row means nothing.
#[inline(always)]
fn ray_line<L: Lanes>(
    world: World<'_, L>,
    origin: Vec3<L>,
    direction: Vec3<L>,
    range: L,
    scale: L,
) -> (Line<L>, L::Mask, L) {
    let direction = direction.scaled(world.prime());
    let line = Line::new(offset(world, origin, scale), direction.direction());
    let zero = world.constant(0.0);
    (line, direction.is_zero(), zero.nan_unless_finite(line.to_foot + range.at_most(zero)))
}

/// From the centre to `point`, scaled.
#[inline(always)]
fn offset<L: Lanes>(world: World<'_, L>, point: Vec3<L>, scale: L) -> Vec3<L> {
    (point - world.center()) * scale
}

/// The offsets of a segment's ends, the one nearer to the centre first. That one has the smaller
/// rounding errors, and the same order from both ends makes sight mutual.
#[inline(always)]
fn ordered<L: Lanes>(from: Vec3<L>, to: Vec3<L>) -> [Vec3<L>; 2] {
    let first_difference =
        first_nonzero([to.square() - from.square(), to.x - from.x, to.y - from.y, to.z - from.z]);
    let swap = first_difference.lt(first_difference.constant(0.0));
    [Vec3::select(swap, to, from), Vec3::select(swap, from, to)]
}

/// `a` is also passed over if it is NaN, as a difference of two squares that overflowed is.
#[inline(always)]
fn first_nonzero<L: Lanes>([a, b, c, d]: [L; 4]) -> L {
    let zero = a.constant(0.0);
    L::select(zero.lt(a.abs()), a, L::select(b.eq(zero), L::select(c.eq(zero), d, c), b))
}

kernel!(FlatRay = flat_ray(origins: 3, directions: 3, ranges: 1, sizes: 3) -> (out: 1), cost 7);

/// The distance to the sphere of `surface`, for a ray that goes on below the sphere of `floor`.
#[inline(always)]
fn flat_ray<L: Lanes>(
    world: World<'_, L>,
    origin: Vec3<L>,
    direction: Vec3<L>,
    range: L,
    [scale, surface, floor]: [L; 3],
) -> L {
    let (line, is_point, flaw) = ray_line(world, origin, direction, range, scale);
    let zero = world.constant(0.0);
    let entry = line.to_foot - line.half_chord(surface).times_sign_of(world.face());
    let distance = L::select(zero.lt(entry), entry / scale, zero);
    let mut hits = !is_point & distance.le(range);
    if !is_inverted(world) {
        hits = hits & zero.lt(line.to_foot) & line.foot.square().lt(floor * floor);
    }
    let buried = is_below(world, line.origin.square(), floor);
    L::select(buried, zero, L::select(hits, distance, world.constant(f64::INFINITY))) + flaw
}

kernel!(FlatSight = flat_sight(from: 3, to: 3, sizes: 2) -> (out: 1), cost 4);

/// Zero or more if no part of the segment is below the sphere of `floor`; otherwise less, or NaN.
#[inline(always)]
fn flat_sight<L: Lanes>(
    world: World<'_, L>,
    from: Vec3<L>,
    to: Vec3<L>,
    [scale, floor]: [L; 2],
) -> L {
    let (from, to) = (offset(world, from, scale), offset(world, to, scale));
    // Along the segment, the squared distance from the centre less `floor²` is the quadratic Bézier
    // curve on these three.
    let start = excess(from, from, floor);
    let middle = excess(from, to, floor);
    let end = excess(to, to, floor);
    let (near, far) = (start.min(end), start.max(end));
    if is_inverted(world) {
        return (-far).nan_unless_finite(middle);
    }
    // That curve stays above 0 if its ends are, and `middle` is at least `-sqrt(start * end)`.
    let margin = middle.mul_add(middle.abs(), start * end);
    // Where both ends are far away, that is a difference of large numbers.
    let error = (floor * floor).mul_add(world.constant(-3.0), near)
        * far
        * world.constant(32.0 * L::Scalar::ULP);
    let sure = error.lt(margin.abs().nan_unless_finite(margin));
    if sure.all() {
        return margin.min(near);
    }
    rarely();
    L::select(sure, margin.min(near), distant_sight(world, from, to, floor))
}

/// `a . b - floor²`, with the same bits if `a` and `b` change places.
#[inline(always)]
fn excess<L: Lanes>(a: Vec3<L>, b: Vec3<L>, floor: L) -> L {
    a.z.mul_add(b.z, a.y.mul_add(b.y, a.x.mul_add(b.x, -(floor * floor))))
}

/// [`flat_sight`] from outside, for offsets of any size.
#[inline(always)]
fn distant_sight<L: Lanes>(world: World<'_, L>, from: Vec3<L>, to: Vec3<L>, floor: L) -> L {
    let [near, far] = ordered(from, to);
    let line = Line::new(near, (far - near).scaled(world.prime()).direction());
    let passes_foot =
        world.constant(0.0).lt(line.to_foot) & world.constant(0.0).lt(far.dot(line.direction));
    let lowest = Vec3::select(passes_foot, line.foot, near);
    excess(lowest, lowest, floor).nan_unless_finite(line.direction.x)
}

kernel!(StartRay = start_ray(origins: 3, directions: 3, ranges: 1, sizes: 3) -> (out: 9), cost 9);

/// [`stretch`] for a ray.
#[inline(always)]
fn start_ray<L: Lanes>(
    world: World<'_, L>,
    origin: Vec3<L>,
    direction: Vec3<L>,
    range: L,
    sizes: [L; 3],
) -> impl Pack<L> {
    let (line, is_point, flaw) = ray_line(world, origin, direction, range, sizes[0]);
    let length = L::select(is_point, world.constant(0.0), world.constant(f64::INFINITY));
    stretch(world, line, length, range + flaw, sizes)
}

kernel!(StartSight = start_sight(from: 3, to: 3, sizes: 3) -> (out: 9), cost 9);

/// [`stretch`] for a line of sight.
#[inline(always)]
fn start_sight<L: Lanes>(
    world: World<'_, L>,
    from: Vec3<L>,
    to: Vec3<L>,
    sizes: [L; 3],
) -> impl Pack<L> {
    let [near, far] = ordered(offset(world, from, sizes[0]), offset(world, to, sizes[0]));
    let way = (far - near).scaled(world.prime());
    let range = world.constant(f64::INFINITY).nan_unless_finite(way.square);
    stretch(world, Line::new(near, way.direction()), way.length(), range, sizes)
}

/// The first `length` of a line, cut to where it can meet ground that lies between the spheres of
/// `floor` and `ceiling`. The columns are those of [`Ray`](super::march::Ray) from `origin` to
/// `range`. If the answer is already known, `length` is negative and `skipped` is the answer.
#[inline(always)]
fn stretch<L: Lanes>(
    world: World<'_, L>,
    line: Line<L>,
    length: L,
    range: L,
    [scale, floor, ceiling]: [L; 3],
) -> impl Pack<L> {
    let zero = world.constant(0.0);
    let (origin, skipped, length) = if is_inverted(world) {
        // Every ray meets the ground sooner than this.
        (line.origin, zero, length.at_most(floor * world.constant(4.0)))
    } else {
        let half_chord = line.half_chord(ceiling);
        let outside = half_chord.lt(line.to_foot);
        let skipped = L::select(outside, line.to_foot - half_chord, zero);
        (
            Vec3::select(outside, line.direction.mul_add(-half_chord, line.foot), line.origin),
            skipped,
            (half_chord + line.to_foot.at_most(half_chord)).at_most(length - skipped),
        )
    };
    let skipped = skipped / scale;
    let buried = is_below(world, line.origin.square(), floor);
    let marches = !buried & zero.le(length) & skipped.le(range);
    let known = L::select(buried, zero, world.constant(f64::INFINITY)) + range.at_most(zero);
    (
        (world.world_to_planet(origin), world.world_to_planet(line.direction)),
        [
            L::select(marches, length, world.constant(-1.0)),
            L::select(marches, skipped, known),
            range,
        ],
    )
}
