//! The types that one row of a buffer can have.

use crate::Real;

/// The directions at a point, as unit vectors in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Frame<T> {
    /// Away from the ground.
    pub up: [T; 3],
    /// Along the meridian, toward the north pole.
    pub north: [T; 3],
    /// Along the circle of latitude, to the right of north.
    pub east: [T; 3],
}

/// A place on the globe.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Coordinate<T> {
    /// From -90 at the south pole to 90 at the north pole.
    pub latitude_deg: T,
    /// Growing eastward. Results are in (-180, 180]; any finite value may be passed in.
    pub longitude_deg: T,
    /// Above the surface, so negative under water on both faces.
    pub height: T,
}

/// One entity's value in a [`Buffer`](crate::Buffer): a fixed number of floats, one per column.
/// It cannot be implemented outside this crate.
pub trait Row: Copy {
    /// `f32` or `f64`.
    type Scalar: Real;
    /// The number of columns.
    const WIDTH: usize;

    #[doc(hidden)]
    fn get_part(&self, column: usize, _: Private) -> Self::Scalar;
    #[doc(hidden)]
    fn make(part: impl Fn(usize) -> Self::Scalar, _: Private) -> Self;
}

/// Seals [`Row`]. No other crate can name or construct this type, so none can implement or call the
/// methods that take it.
pub struct Private(());

/// Lets this crate call [`Row`]'s sealed methods without passing a [`Private`].
pub(crate) trait Parts: Row {
    #[inline]
    fn part(&self, column: usize) -> Self::Scalar {
        self.get_part(column, Private(()))
    }

    #[inline]
    fn from_parts(part: impl Fn(usize) -> Self::Scalar) -> Self {
        Self::make(part, Private(()))
    }
}

impl<R: Row> Parts for R {}

impl<T: Real> Row for T {
    type Scalar = T;
    const WIDTH: usize = 1;

    #[inline]
    fn get_part(&self, _: usize, _: Private) -> T {
        *self
    }

    #[inline]
    fn make(part: impl Fn(usize) -> T, _: Private) -> Self {
        part(0)
    }
}

impl<T: Real, const N: usize> Row for [T; N] {
    type Scalar = T;
    const WIDTH: usize = N;

    #[inline]
    fn get_part(&self, column: usize, _: Private) -> T {
        self[column]
    }

    #[inline]
    fn make(part: impl Fn(usize) -> T, _: Private) -> Self {
        let mut parts = [T::default(); N];
        for (column, value) in parts.iter_mut().enumerate() {
            *value = part(column);
        }
        parts
    }
}

impl<T: Real> Row for Coordinate<T> {
    type Scalar = T;
    const WIDTH: usize = 3;

    #[inline]
    fn get_part(&self, column: usize, _: Private) -> T {
        [self.latitude_deg, self.longitude_deg, self.height][column]
    }

    #[inline]
    fn make(part: impl Fn(usize) -> T, _: Private) -> Self {
        Self { latitude_deg: part(0), longitude_deg: part(1), height: part(2) }
    }
}

impl<T: Real> Row for Frame<T> {
    type Scalar = T;
    const WIDTH: usize = 9;

    #[inline]
    fn get_part(&self, column: usize, _: Private) -> T {
        [self.up, self.north, self.east].as_flattened()[column]
    }

    #[inline]
    fn make(part: impl Fn(usize) -> T, _: Private) -> Self {
        let vector = |first| [part(first), part(first + 1), part(first + 2)];
        Self { up: vector(0), north: vector(3), east: vector(6) }
    }
}
