//! The public calls, a file per topic. Each checks its arguments, picks a kernel and runs it.

mod axes;
pub(crate) mod limits;
mod rotation;
#[cfg(feature = "serde")]
mod stored;

// Rustdoc lists the `impl Planet` blocks in the order in which their modules are declared. Keep
// this order the same as that of the table in `lib.rs`. The blank lines stop rustfmt from sorting
// it.
mod builder;

mod distance;

mod geography;

mod gravity;

mod motion;

mod orientation;

mod navigation;

mod spaces;

mod maps;

mod columns;

use std::fmt;

pub use axes::Axes;
pub use distance::Tile;
pub use gravity::Gravity;
pub use spaces::{NO_PLANET, nearest_planet, nearest_planets};

use crate::buffers::Source;
use crate::driver::Context;
use crate::{Error, Real};

/// A sphere that people live on, outside or inside, in `f32` or `f64`.
///
/// Calls that are named by a plural or a verb (`distances`, `advance`) work on batches. Each
/// [`Input`](crate::Input) is a column, or one value for all rows, and each
/// [`Output`](crate::Output) is unchanged on `Err`. Each batch call is followed here by its form
/// for one entity (`distance`, `advance_one`), which gives the same bits. NaN or infinity in a row
/// gives NaN in that row.
///
/// ```
/// use planetoid::{Axes, Planet};
///
/// let planet = Planet::<f32>::new(500.0)?
///     .with_center([10.0, 0.0, 0.0])?
///     .with_rotation([0.0, 0.0, 0.0, 1.0])?
///     .with_axes(Axes::Y_UP_LEFT_HANDED)
///     .inverted();
/// assert_eq!(planet.height([10.0, 490.0, 0.0]), 10.0);
/// # Ok::<(), planetoid::Error>(())
/// ```
#[doc(alias("sphere", "globe"))]
#[derive(Clone, Copy, PartialEq)]
pub struct Planet<T> {
    pub(crate) context: Context<T>,
    axes: Axes,
    /// The quaternion exactly as the caller gave it. Normalising it would round it, so the basis is
    /// computed from this.
    pub(crate) rotation: [T; 4],
}

/// Checks that a vector is finite.
pub(crate) fn finite<T: Real, const N: usize>(
    argument: &'static str,
    vector: [T; N],
) -> Result<[T; N], Error> {
    Error::unless(vector.iter().all(|&part| part.into().is_finite()), argument, "finite", vector)?;
    Ok(vector)
}

/// Checks that a lower limit is not above an upper one, if both are single values.
fn check_ordered<T: Real>(
    argument: &'static str,
    requirement: &'static str,
    low: Source<'_, T>,
    high: Source<'_, T>,
) -> Result<(), Error> {
    let (Source::Value([low, ..]), Source::Value([high, ..])) = (low, high) else { return Ok(()) };
    let swapped = low > high;
    Error::unless(!swapped, argument, requirement, format_args!("{low} against {high}"))
}

impl<T: Real> fmt::Debug for Planet<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Planet")
            .field("radius", &self.radius())
            .field("center", &self.center())
            .field("rotation", &self.rotation)
            .field("velocity", &self.velocity())
            .field("angular_velocity", &self.angular_velocity())
            .field("axes", &self.axes)
            .field("inverted", &self.is_inverted())
            .field("threads", &self.threads())
            .field("backend", &self.backend())
            .finish()
    }
}
