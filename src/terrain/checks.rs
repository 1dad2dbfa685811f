//! The checks that a height must pass before a terrain takes it.

use std::fmt;

use crate::math::Sphere;
use crate::{Error, Real};

/// Checks that a height and its square are finite. `whereabouts` goes in the error message, to tell
/// the caller which height failed.
#[inline]
pub(super) fn check_height<T: Real>(
    argument: &'static str,
    height: T,
    whereabouts: fmt::Arguments<'_>,
) -> Result<(), Error> {
    let requirement =
        if height.into().is_finite() { "of a size that can be squared" } else { "finite" };
    let valid = (height * height).into().is_finite();
    Error::unless(valid, argument, requirement, format_args!("{height:?} {whereabouts}"))
}

/// Checks that a height stays short of a planet's centre.
#[inline]
pub(super) fn check_fits<T: Real>(
    argument: &'static str,
    sphere: &Sphere<T>,
    height: T,
) -> Result<(), Error> {
    let radius = sphere.radius;
    if -height * sphere.face < radius {
        return Ok(());
    }
    Err(Error::InvalidArgument {
        argument,
        requirement: "short of the planet's centre",
        value: format!("at height {height:?} where the radius is {radius:?}"),
    })
}
