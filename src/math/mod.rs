//! Vectors of lanes, trigonometry, and the geometry that kernels share.
//!
//! Rare input (a pole, the centre, a huge or tiny number) is mended behind a branch that the whole
//! vector takes if one lane needs it. The mending touches only those lanes, so no result depends
//! on its neighbours in the batch.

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
pub(crate) use trig::{Slope, Turn, Unit, sin_cos, sin_cos_of_place, sin_cos_within_90};
pub(crate) use vector::{Scaled, Vec3};
pub(crate) use world::{Sphere, World};
