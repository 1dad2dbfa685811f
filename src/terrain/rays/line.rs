//! Where lines meet spheres about the planet's centre. `flat.rs` and `clip.rs` share this.

use crate::math::{Vec3, World};
use crate::simd::Lanes;

/// A line, and its closest approach to the planet's centre. Points are scaled offsets from the
/// centre, along the axes of world space.
#[derive(Clone, Copy)]
pub(super) struct Line<L> {
    pub origin: Vec3<L>,
    /// Of unit length.
    pub direction: Vec3<L>,
    /// The point of the line that is closest to the centre.
    pub closest: Vec3<L>,
    /// The distance from `origin` to `closest`. It is negative if that point is behind the origin.
    pub to_closest: L,
}

impl<L: Lanes> Line<L> {
    #[inline(always)]
    pub fn new(origin: Vec3<L>, direction: Vec3<L>) -> Self {
        let to_closest = -origin.dot(direction);
        Self { origin, direction, closest: direction.mul_add(to_closest, origin), to_closest }
    }

    /// The distance from `closest` to where the line meets the sphere of `radius`, or NaN if it
    /// misses.
    #[inline(always)]
    pub fn half_chord(self, radius: L) -> L {
        (radius * radius - self.closest.square()).sqrt()
    }
}

#[inline(always)]
pub(super) fn is_inverted<L: Lanes>(world: World<'_, L>) -> bool {
    world.sphere.face < L::Scalar::default()
}

/// Whether a point at this squared distance from the centre is below the sphere of `radius`.
#[inline(always)]
pub(super) fn is_below<L: Lanes>(world: World<'_, L>, square: L, radius: L) -> L::Mask {
    (square - radius * radius).times_sign_of(world.face()).lt(world.constant(0.0))
}

/// A caller's ray as a [`Line`], and the ways in which it may be degenerate.
#[derive(Clone, Copy)]
pub(super) struct RayLine<L: Lanes> {
    pub line: Line<L>,
    /// Whether the direction is zero. The line then has a stand-in direction.
    pub is_point: L::Mask,
    /// NaN if the origin or the direction is not finite, or the range is NaN or negative infinity.
    /// Otherwise it is 0. Adding it to a result makes that NaN for just those rays.
    pub zero_or_nan: L,
}

impl<L: Lanes> RayLine<L> {
    #[inline(always)]
    pub fn new(
        world: World<'_, L>,
        origin: Vec3<L>,
        direction: Vec3<L>,
        range: L,
        scale: L,
    ) -> Self {
        let direction = direction.scaled(world.prime());
        let line = Line::new(scaled_offset(world, origin, scale), direction.direction());
        let zero = world.constant(0.0);
        Self {
            line,
            is_point: direction.is_zero(),
            zero_or_nan: zero.nan_unless_finite(line.to_closest + range.at_most(zero)),
        }
    }
}

/// The vector from the planet's centre to `point`, scaled.
#[inline(always)]
pub(super) fn scaled_offset<L: Lanes>(world: World<'_, L>, point: Vec3<L>, scale: L) -> Vec3<L> {
    (point - world.center()) * scale
}

/// Orders the offsets of a segment's ends so that the one nearer to the centre is first, since that
/// one has the smaller rounding errors. Ties go by x, y and z. Either order of the arguments thus
/// gives the same result, which is what makes sight mutual.
#[inline(always)]
pub(super) fn nearer_first<L: Lanes>(from: Vec3<L>, to: Vec3<L>) -> [Vec3<L>; 2] {
    let first_difference =
        first_nonzero([to.square() - from.square(), to.x - from.x, to.y - from.y, to.z - from.z]);
    let swap = first_difference.lt(first_difference.constant(0.0));
    [Vec3::select(swap, to, from), Vec3::select(swap, from, to)]
}

/// The first of the four that is not zero. `a` is skipped if it is NaN too, which happens when it
/// is the difference of two squares that overflowed.
#[inline(always)]
fn first_nonzero<L: Lanes>([a, b, c, d]: [L; 4]) -> L {
    let zero = a.constant(0.0);
    L::select(zero.lt(a.abs()), a, L::select(b.eq(zero), L::select(c.eq(zero), d, c), b))
}
