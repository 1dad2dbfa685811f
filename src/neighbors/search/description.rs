//! The description of a search.

use crate::Real;
use crate::buffers::{Column, Numbers};

/// Which targets count as a point's neighbours. Start from [`within`](Self::within),
/// [`touching`](Self::touching) or [`anywhere`](Self::anywhere), narrow that, and hand it to a
/// [`NeighborIndex`](crate::NeighborIndex), which checks it.
///
/// A column has one value for each point that asks.
///
/// ```
/// # use planetoid::*;
/// let planet = Planet::new(100.0_f32)?;
/// let units = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0], [9.0, 0.0, 100.0]]);
/// let mut index = NeighborIndex::new(&planet, &units)?;
/// index.set_groups(&[0b01, 0b01, 0b10])?;
///
/// let (sights, enemies) = ([5.0, 20.0, 20.0], [0b10, 0b10, 0b01]);
/// let mut found = Neighbors::default();
/// index.find_among(Search::within(&sights).nearest(1).matching(&enemies), &mut found)?;
/// assert_eq!([found.indices(0), found.indices(1), found.indices(2)], [&[][..], &[2], &[1]]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Search<'a, T> {
    pub(crate) reach: Reach<'a, T>,
    pub(crate) nearest: Option<usize>,
    pub(crate) masks: Option<Column<'a, u32>>,
    pub(crate) once: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Reach<'a, T> {
    Within(Column<'a, T>),
    Touching(Column<'a, T>),
    Anywhere,
}

impl<'a, T: Real> Search<'a, T> {
    fn new(reach: Reach<'a, T>) -> Self {
        Self { reach, nearest: None, masks: None, once: false }
    }

    /// The targets whose centres are at most `radius` away. It must be zero or more.
    pub fn within(radius: impl Numbers<'a, T>) -> Self {
        Self::new(Reach::Within(radius.lend()[0]))
    }

    /// The targets whose edges are at most `gap` away: those at a distance of at most
    /// `(own radius + their radius) + gap`. The gap must be zero or more, and the index must have
    /// [radii](crate::NeighborIndex::set_radii). Points that are not targets have no size.
    ///
    /// Distances in the results, and so [`Self::nearest`], are still from centre to centre.
    #[doc(alias("overlap", "collision"))]
    pub fn touching(gap: impl Numbers<'a, T>) -> Self {
        Self::new(Reach::Touching(gap.lend()[0]))
    }

    /// All targets, however far.
    pub fn anywhere() -> Self {
        Self::new(Reach::Anywhere)
    }

    /// Only the `k` nearest of them, or all if there are fewer: closest first, and of equal
    /// distances the lower row first.
    pub fn nearest(self, k: usize) -> Self {
        Self { nearest: Some(k), ..self }
    }

    /// Only those whose [groups](crate::NeighborIndex::set_groups) share a bit with the mask.
    pub fn matching(self, masks: impl Numbers<'a, u32>) -> Self {
        Self { masks: Some(masks.lend()[0]), ..self }
    }

    /// Each pair once, under the lower of its two rows. With masks, a pair is listed if either side
    /// matches the other.
    ///
    /// It is for [`find_among`](crate::NeighborIndex::find_among) alone. With [`Self::nearest`] or
    /// a column of radii or gaps it would lose pairs, and is refused.
    pub fn once(self) -> Self {
        Self { once: true, ..self }
    }
}
