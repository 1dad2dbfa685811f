//! Clips rays and lines of sight to the shell that holds all the ground, before they are marched.

use super::line::{Line, RayLine, is_below, is_inverted, nearer_first, scaled_offset};
use super::ray::Ray;
use crate::driver::{Context, Unpack, kernel, single};
use crate::math::{Vec3, World};
use crate::simd::{Element, Lanes};

/// Two spheres about the planet's centre that have all the ground between them.
#[derive(Clone, Copy)]
pub(super) struct Shell<V> {
    /// The factor from true lengths to scaled ones.
    pub scale: V,
    /// The scaled radius one tolerance below the lowest ground.
    pub floor: V,
    /// The scaled radius one tolerance above the highest ground. On an inverted planet it is the
    /// smaller of the two.
    pub ceiling: V,
}

impl<T: Element> Shell<T> {
    #[inline(always)]
    pub fn into_columns(self) -> [T; 3] {
        [self.scale, self.floor, self.ceiling]
    }

    /// [`ClipRay`] for one ray.
    #[inline(always)]
    pub fn clip_one_ray(
        self,
        context: &Context<T>,
        origin: &[T; 3],
        direction: &[T; 3],
        range: T,
    ) -> Ray<T> {
        let inputs: [&[T]; 4] = [origin, direction, &[range], &self.into_columns()];
        Ray::from_columns(single::one::<T, ClipRay, _, _>(context, &inputs, &[]))
    }

    /// [`ClipSight`] for one line of sight.
    #[inline(always)]
    pub fn clip_one_sight(self, context: &Context<T>, from: &[T; 3], to: &[T; 3]) -> Ray<T> {
        let inputs: [&[T]; 3] = [from, to, &self.into_columns()];
        Ray::from_columns(single::one::<T, ClipSight, _, _>(context, &inputs, &[]))
    }
}

impl<L: Lanes> Unpack<L> for Shell<L> {
    #[inline(always)]
    fn unpack(columns: &mut &[L]) -> Self {
        let [scale, floor, ceiling] = Unpack::unpack(columns);
        Self { scale, floor, ceiling }
    }
}

kernel!(ClipRay = clip_ray(origins: 3, directions: 3, ranges: 1, shell: 3) -> (ray: 9), cost 9);

/// [`clip`] for a ray.
#[inline(always)]
fn clip_ray<L: Lanes>(
    world: World<'_, L>,
    origin: Vec3<L>,
    direction: Vec3<L>,
    range: L,
    shell: Shell<L>,
) -> Ray<L> {
    let RayLine { line, is_point, zero_or_nan } =
        RayLine::new(world, origin, direction, range, shell.scale);
    let length = L::select(is_point, world.constant(0.0), world.constant(f64::INFINITY));
    clip(world, line, length, range + zero_or_nan, shell)
}

kernel!(ClipSight = clip_sight(from: 3, to: 3, shell: 3) -> (ray: 9), cost 9);

/// [`clip`] for a line of sight.
#[inline(always)]
fn clip_sight<L: Lanes>(
    world: World<'_, L>,
    from: Vec3<L>,
    to: Vec3<L>,
    shell: Shell<L>,
) -> Ray<L> {
    let [near, far] = nearer_first(
        scaled_offset(world, from, shell.scale),
        scaled_offset(world, to, shell.scale),
    );
    let segment = (far - near).scaled(world.prime());
    let range = world.constant(f64::INFINITY).nan_unless_finite(segment.square);
    clip(world, Line::new(near, segment.direction()), segment.length(), range, shell)
}

/// Clips the first `length` of a line to the part that can meet ground within the shell. A ray that
/// starts below the shell, or does not reach it, needs no march: see [`Ray::length`].
#[inline(always)]
fn clip<L: Lanes>(
    world: World<'_, L>,
    line: Line<L>,
    length: L,
    range: L,
    Shell { scale, floor, ceiling }: Shell<L>,
) -> Ray<L> {
    let zero = world.constant(0.0);
    let (origin, skipped, length) = if is_inverted(world) {
        // The ground surrounds the ray, which must meet it in less than two diameters.
        (line.origin, zero, length.at_most(floor * world.constant(4.0)))
    } else {
        let half_chord = line.half_chord(ceiling);
        let outside = half_chord.lt(line.to_closest);
        let skipped = L::select(outside, line.to_closest - half_chord, zero);
        (
            Vec3::select(outside, line.direction.mul_add(-half_chord, line.closest), line.origin),
            skipped,
            (half_chord + line.to_closest.at_most(half_chord)).at_most(length - skipped),
        )
    };
    let skipped = skipped / scale;
    let buried = is_below(world, line.origin.square(), floor);
    let marches = !buried & zero.le(length) & skipped.le(range);
    let known = L::select(buried, zero, world.constant(f64::INFINITY)) + range.at_most(zero);
    Ray {
        origin: world.world_to_planet(origin),
        direction: world.world_to_planet(line.direction),
        length: L::select(marches, length, world.constant(-1.0)),
        skipped: L::select(marches, skipped, known),
        range,
    }
}
