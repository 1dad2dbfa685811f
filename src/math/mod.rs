//! The maths that kernels share: SIMD 3D vectors, trigonometry, and the geometry of the sphere.
//!
//! Special cases, such as a pole, the centre, or a huge or tiny number, are handled on a slow path.
//! The whole SIMD vector takes that branch if any lane needs it. The slow path changes only the
//! lanes that need it, so no result depends on the other rows of the batch.

mod arc;
mod coefficients;
mod course;
mod polynomial;
mod site;
mod spiral;
mod trig;
mod vector;
mod world;

pub(crate) use arc::{ArcScale, Chord, squared_angle};
pub(crate) use coefficients::ARCTANGENT;
pub(crate) use course::Course;
pub(crate) use site::{Site, axis_scale};
pub(crate) use spiral::Spiral;
pub(crate) use trig::{
    AngleUnit, Atan2, PlaneRotation, sin_cos, sin_cos_of_place, sin_cos_within_90,
};
pub(crate) use vector::{Scaled, Vec3};
pub(crate) use world::{Sphere, World};
