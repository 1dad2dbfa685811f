//! Rays and sight over a terrain of one height. That is a sphere, so both have closed forms.

use super::line::{Line, RayLine, is_below, is_inverted, nearer_first, scaled_offset};
use crate::driver::{Unpack, kernel};
use crate::math::{Vec3, World};
use crate::real::Bits;
use crate::simd::{Lanes, Mask, rarely};

/// A terrain of one height, as two spheres about the planet's centre.
#[derive(Clone, Copy)]
pub(super) struct FlatGround<V> {
    /// The factor from true lengths to scaled ones.
    pub scale: V,
    /// The scaled radius of the ground.
    pub surface: V,
    /// The scaled radius, just under the ground, that a ray must pass to count as a hit.
    pub hit_radius: V,
}

impl<V> FlatGround<V> {
    #[inline(always)]
    pub fn into_columns(self) -> [V; 3] {
        [self.scale, self.surface, self.hit_radius]
    }

    #[inline(always)]
    pub fn occluder(self) -> Occluder<V> {
        Occluder { scale: self.scale, hit_radius: self.hit_radius }
    }
}

impl<L: Lanes> Unpack<L> for FlatGround<L> {
    #[inline(always)]
    fn unpack(columns: &mut &[L]) -> Self {
        let [scale, surface, hit_radius] = Unpack::unpack(columns);
        Self { scale, surface, hit_radius }
    }
}

/// The part of a [`FlatGround`] that sight needs: the sphere that blocks it.
#[derive(Clone, Copy)]
pub(super) struct Occluder<V> {
    scale: V,
    hit_radius: V,
}

impl<V> Occluder<V> {
    #[inline(always)]
    pub fn into_columns(self) -> [V; 2] {
        [self.scale, self.hit_radius]
    }
}

impl<L: Lanes> Unpack<L> for Occluder<L> {
    #[inline(always)]
    fn unpack(columns: &mut &[L]) -> Self {
        let [scale, hit_radius] = Unpack::unpack(columns);
        Self { scale, hit_radius }
    }
}

kernel!(FlatRay = flat_ray(origins: 3, directions: 3, ranges: 1, ground: 3) -> (out: 1), cost 7);

/// The distance along a ray to the sphere of `surface`. It counts as a hit only if the ray goes on
/// below the sphere of `hit_radius`, so that a ray which starts on the ground can leave it.
#[inline(always)]
fn flat_ray<L: Lanes>(
    world: World<'_, L>,
    origin: Vec3<L>,
    direction: Vec3<L>,
    range: L,
    FlatGround { scale, surface, hit_radius }: FlatGround<L>,
) -> L {
    let RayLine { line, is_point, zero_or_nan } =
        RayLine::new(world, origin, direction, range, scale);
    let zero = world.constant(0.0);
    let entry = line.to_closest - line.half_chord(surface).times_sign_of(world.face());
    let distance = L::select(zero.lt(entry), entry / scale, zero);
    let mut hits = !is_point & distance.le(range);
    if !is_inverted(world) {
        hits = hits & zero.lt(line.to_closest) & line.closest.square().lt(hit_radius * hit_radius);
    }
    let buried = is_below(world, line.origin.square(), hit_radius);
    L::select(buried, zero, L::select(hits, distance, world.constant(f64::INFINITY))) + zero_or_nan
}

kernel!(FlatSight = flat_sight(from: 3, to: 3, occluder: 2) -> (out: 1), cost 4);

/// Zero or more if no part of the segment is below the sphere of `hit_radius`; otherwise less, or NaN.
#[inline(always)]
fn flat_sight<L: Lanes>(
    world: World<'_, L>,
    from: Vec3<L>,
    to: Vec3<L>,
    Occluder { scale, hit_radius }: Occluder<L>,
) -> L {
    let (from, to) = (scaled_offset(world, from, scale), scaled_offset(world, to, scale));
    // Along the segment, the squared distance from the centre minus `floor²` is a quadratic Bézier
    // curve. These are its three control points.
    let start = dot_minus_square(from, from, hit_radius);
    let middle = dot_minus_square(from, to, hit_radius);
    let end = dot_minus_square(to, to, hit_radius);
    let (near, far) = (start.min(end), start.max(end));
    if is_inverted(world) {
        return (-far).nan_unless_finite(middle);
    }
    // That curve stays above 0 if its ends are, and `middle` is at least `-sqrt(start * end)`.
    let margin = middle.mul_add(middle.abs(), start * end);
    // If both ends are far from the planet, `margin` suffers cancellation. Its sign is trusted only
    // where it is larger than this bound on its rounding error.
    let error = (hit_radius * hit_radius).mul_add(world.constant(-3.0), near)
        * far
        * world.constant(32.0 * L::Scalar::ULP);
    let reliable = error.lt(margin.abs().nan_unless_finite(margin));
    if reliable.all() {
        return margin.min(near);
    }
    rarely();
    L::select(reliable, margin.min(near), distant_sight(world, from, to, hit_radius))
}

/// `a · b - floor²`, with the same bits if `a` and `b` change places.
#[inline(always)]
fn dot_minus_square<L: Lanes>(a: Vec3<L>, b: Vec3<L>, hit_radius: L) -> L {
    a.z.mul_add(b.z, a.y.mul_add(b.y, a.x.mul_add(b.x, -(hit_radius * hit_radius))))
}

/// A slower [`flat_sight`] that is accurate for ends at any distance. It is not for inverted
/// planets.
#[inline(always)]
fn distant_sight<L: Lanes>(world: World<'_, L>, from: Vec3<L>, to: Vec3<L>, hit_radius: L) -> L {
    let [near, far] = nearer_first(from, to);
    let line = Line::new(near, (far - near).scaled(world.prime()).direction());
    let passes_closest =
        world.constant(0.0).lt(line.to_closest) & world.constant(0.0).lt(far.dot(line.direction));
    let lowest = Vec3::select(passes_closest, line.closest, near);
    dot_minus_square(lowest, lowest, hit_radius).nan_unless_finite(line.direction.x)
}
