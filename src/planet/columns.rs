//! Arithmetic on columns.

use super::{Planet, check_ordered};
use crate::buffers::Parts;
use crate::kernels::columns::{AddScaledNumber, AddScaledVector, ClampLength};
use crate::{Error, Input, Output, Real, Row};

/// # Columns
///
/// Element-wise arithmetic that a game's tick needs between other calls, so that it does not have
/// to loop over entities itself. These use the planet only for its threads and its back end. See
/// also [`gather`](crate::gather).
impl<T: Real> Planet<T> {
    /// Adds `values` times `factors` to `totals`. Both are columns of vectors, or both of numbers.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut velocities = Vec3s::from_iter([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    /// let (wind, exposure) = ([0.0, 0.0, 8.0], [0.5, 0.25]);
    /// planet.add_scaled(&mut velocities, wind, &exposure)?;
    /// assert_eq!(velocities.to_rows(), [[1.0, 0.0, 4.0], [0.0, 1.0, 2.0]]);
    ///
    /// let mut health = vec![10.0, 10.0];
    /// planet.add_scaled(&mut health, &exposure, -4.0)?;
    /// assert_eq!(health, [8.0, 9.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("axpy", "mul_add"))]
    pub fn add_scaled<R: Row<Scalar = T>>(
        &self,
        totals: &mut (impl Output<R> + ?Sized),
        values: impl Input<R>,
        factors: impl Input<T>,
    ) -> Result<(), Error> {
        if const { is_vector::<R>() } {
            AddScaledVector::batch(&self.context, values.source(), factors.source(), totals.sink())
        } else {
            AddScaledNumber::batch(&self.context, values.source(), factors.source(), totals.sink())
        }
    }

    /// [`Self::add_scaled`] for one `[T; 3]` or one number.
    pub fn add_scaled_one<R: Row<Scalar = T>>(&self, total: R, value: R, factor: T) -> R {
        if const { is_vector::<R>() } {
            let [total, value] = [total, value].map(|row| [0, 1, 2].map(|axis| row.part(axis)));
            let sum = AddScaledVector::one(&self.context, total, value, [factor]);
            R::from_parts(|axis| sum[axis])
        } else {
            let [sum] =
                AddScaledNumber::one(&self.context, [total.part(0)], [value.part(0)], [factor]);
            R::from_parts(|_| sum)
        }
    }

    /// Scales each vector that is shorter than `shortest` or longer than `longest` to that length,
    /// and leaves the others exactly as they are. A zero vector has no direction, and stays zero.
    /// An infinite `longest` is no limit. In a row where `shortest` is the greater of the two,
    /// `shortest` wins.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut velocities = Vec3s::from_iter([[0.0, 0.5, 0.0], [3.0, 4.0, 0.0], [0.0, 0.0, 32.0]]);
    /// planet.clamp_lengths(&mut velocities, 1.0, 8.0)?;
    /// assert_eq!(velocities.to_rows(), [[0.0, 1.0, 0.0], [3.0, 4.0, 0.0], [0.0, 0.0, 8.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If both limits are single values and `shortest` is the longer.
    #[doc(alias("clamp_magnitude", "limit_speed", "normalize"))]
    pub fn clamp_lengths(
        &self,
        vectors: &mut impl Output<[T; 3]>,
        shortest: impl Input<T>,
        longest: impl Input<T>,
    ) -> Result<(), Error> {
        check_ordered("shortest", "no more than `longest`", shortest.source(), longest.source())?;
        ClampLength::batch(&self.context, shortest.source(), longest.source(), vectors.sink())
    }

    /// [`Self::clamp_lengths`] for one vector. If `shortest` is above `longest`, it wins, and there
    /// is no error.
    #[doc(alias = "clamp_lengths_one")]
    pub fn clamp_length(&self, vector: impl Into<[T; 3]>, shortest: T, longest: T) -> [T; 3] {
        ClampLength::one(&self.context, vector.into(), [shortest], [longest])
    }
}

const fn is_vector<R: Row>() -> bool {
    assert!(R::WIDTH == 1 || R::WIDTH == 3, "`add_scaled` takes numbers, or vectors of three");
    R::WIDTH == 3
}
