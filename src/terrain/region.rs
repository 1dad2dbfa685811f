//! Rectangles of a terrain's samples.

use std::ops::{Deref, Range};
use std::{array, fmt, iter, slice};

use crate::grid::FaceCoords;

/// A rectangle of one face's samples.
///
/// ```
/// # use planetoid::*;
/// let (planet, mut terrain) = (Planet::new(500.0_f32)?, Terrain::from_fn(64, |_| 0.0)?);
/// let changed = terrain.edit(&planet, planet.north_pole(), 1.0, |_, _, _| 5.0)?;
/// assert_eq!(changed, [Region { face: 2, columns: 31..34, rows: 31..34 }]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// From 0 to 5, as in [`CubeGrid`](crate::CubeGrid).
    pub face: u32,
    /// Within `0..resolution + 1`.
    pub columns: Range<u32>,
    /// Within `0..resolution + 1`.
    pub rows: Range<u32>,
}

impl Region {
    /// Every column and row in the rectangle, a row at a time.
    pub(super) fn all_coords(&self) -> impl Iterator<Item = FaceCoords> + use<> {
        let Self { face, columns, rows } = self.clone();
        rows.flat_map(move |row| {
            columns.clone().map(move |column| FaceCoords { face, column, row })
        })
    }
}

/// What a [`Terrain::edit`](crate::Terrain::edit) changed: at most one [`Region`] for each face, in
/// the order of the faces. It borrows nothing and allocates nothing, and derefs to a slice.
///
/// ```
/// # use planetoid::*;
/// let (planet, mut terrain) = (Planet::new(500.0_f32)?, Terrain::from_fn(64, |_| 0.0)?);
/// for region in terrain.edit(&planet, planet.north_pole(), 1.0, |_, _, _| 5.0)? {
///     let first = (region.face * 65 + region.rows.start + 1) * 65 + region.columns.start;
///     assert_eq!(terrain.heights()[first as usize..][..3], [0.0, 5.0, 0.0]);
/// }
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Eq)]
pub struct Regions {
    /// Only the first `len` are in use.
    regions: [Region; 6],
    len: usize,
}

impl Regions {
    pub(super) fn new(by_face: [Option<Region>; 6]) -> Self {
        let mut all = Self::default();
        for region in by_face.into_iter().flatten() {
            all.regions[all.len] = region;
            all.len += 1;
        }
        all
    }
}

impl Default for Regions {
    /// No regions.
    fn default() -> Self {
        Self { regions: [const { Region { face: 0, columns: 0..0, rows: 0..0 } }; 6], len: 0 }
    }
}

impl Deref for Regions {
    type Target = [Region];

    fn deref(&self) -> &[Region] {
        &self.regions[..self.len]
    }
}

impl AsRef<[Region]> for Regions {
    fn as_ref(&self) -> &[Region] {
        self
    }
}

impl IntoIterator for Regions {
    type Item = Region;
    type IntoIter = iter::Take<array::IntoIter<Region, 6>>;

    fn into_iter(self) -> Self::IntoIter {
        self.regions.into_iter().take(self.len)
    }
}

impl<'a> IntoIterator for &'a Regions {
    type Item = &'a Region;
    type IntoIter = slice::Iter<'a, Region>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// Compares with other `Regions`, an array, a slice or a `Vec`.
impl<Other: AsRef<[Region]> + ?Sized> PartialEq<Other> for Regions {
    fn eq(&self, other: &Other) -> bool {
        **self == *other.as_ref()
    }
}

impl<const N: usize> PartialEq<Regions> for [Region; N] {
    fn eq(&self, other: &Regions) -> bool {
        other == self
    }
}

impl PartialEq<Regions> for &[Region] {
    fn eq(&self, other: &Regions) -> bool {
        other == self
    }
}

impl PartialEq<Regions> for Vec<Region> {
    fn eq(&self, other: &Regions) -> bool {
        other == self
    }
}

impl fmt::Debug for Regions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
