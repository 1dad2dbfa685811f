//! Crowds that are hard on an index.

use glam::DVec3;
use planetoid::{Planet, Real, Vec3s};

use crate::support::generate::Generator;
use crate::support::narrow;

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Uniform,
    /// Poles, the seam, the centre and far points.
    Awkward,
    Clusters,
    Ring,
    Duplicates,
    /// Many equal distances.
    Lattice,
    WithNans,
    Ball,
    /// Along an axis, through the centre.
    Column,
    ShellAndBall,
    /// A tight crowd, and one point a million radii away.
    Outlier,
    /// Beside an axis, by amounts whose squares underflow.
    NearAxis,
    /// Two tight crowds, each at the other's antipode.
    Antipodes,
}

pub const SHAPES: [Shape; 13] = [
    Shape::Uniform,
    Shape::Awkward,
    Shape::Clusters,
    Shape::Ring,
    Shape::Duplicates,
    Shape::Lattice,
    Shape::WithNans,
    Shape::Ball,
    Shape::Column,
    Shape::ShellAndBall,
    Shape::Outlier,
    Shape::NearAxis,
    Shape::Antipodes,
];

pub fn scatter<T: Real>(
    generator: &mut Generator,
    planet: &Planet<f64>,
    shape: Shape,
    len: usize,
) -> Vec3s<T> {
    let clusters = [1e-2, 1e-5, 1e-7, 1e-13].map(|size| (generator.direction(), size));
    let underflow = if size_of::<T>() == 4 { 1e-21 } else { 1e-160 };
    let point = |row: usize| {
        let ((hub, size), any) = (generator.pick(&clusters), generator.direction());
        let offset = match shape {
            Shape::Awkward => return generator.points::<T>(planet, 1)[0],
            Shape::Clusters if !row.is_multiple_of(10) => hub + any * size,
            Shape::Ring => DVec3::new(any.x, 0.0, any.z),
            Shape::Duplicates if !row.is_multiple_of(10) => hub,
            Shape::Lattice => (any * 3.0).round(),
            Shape::WithNans if any.x > 0.3 => any * generator.pick(&[f64::NAN, f64::INFINITY]),
            Shape::Ball => any * generator.between(0.0, 1.0).cbrt(),
            Shape::Column => DVec3::Y * (any.y * 200.0).round() / 200.0,
            Shape::ShellAndBall if row.is_multiple_of(2) => any * generator.between(0.0, 0.3),
            Shape::Outlier if row == len / 2 => any * 1e6,
            Shape::Outlier => clusters[0].0 + any * 0.05,
            Shape::NearAxis => DVec3::Y + any * underflow,
            Shape::Antipodes => (clusters[0].0 + any * 1e-3) * if row < 5 { -1.0 } else { 1.0 },
            _ => any,
        };
        narrow((DVec3::from(planet.center()) + offset * planet.radius()).into())
    };
    (0..len).map(point).collect()
}
