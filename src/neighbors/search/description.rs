//! The description of a search.

use super::pair_test::{Cones, Rays};
use crate::Real;
use crate::buffers::{Column, Numbers, Vectors};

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
    pub(crate) facing: Option<Cones<'a, T>>,
    pub(crate) along: Option<Rays<'a, T>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Reach<'a, T> {
    Within(Column<'a, T>),
    Touching(Column<'a, T>),
    Anywhere,
}

impl<'a, T: Real> Search<'a, T> {
    fn new(reach: Reach<'a, T>) -> Self {
        Self { reach, nearest: None, masks: None, once: false, facing: None, along: None }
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

    /// Only those in a view cone: whose centres are at most the half angle, from 0 to 180, away from
    /// the asker's forward. In space that is the angle to the offset. On a surface index it is the
    /// difference in bearing.
    ///
    /// A forward has any length. One that gives no direction sees all round: that is zero, or on a
    /// surface index vertical. One that is not finite sees nothing. A target that lies in no
    /// direction is seen: one at the asker's position, or on a surface index straight above, below or
    /// opposite. A target within a few roundings of the cone's edge may go either way. On a surface
    /// index that is 8 times `T`'s epsilon times the radius: in `f32`, 1 mm on a planet of 1 km.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let units = Vec3s::from_iter([[0.0, 0.0, 100.0], [-3.0, 0.0, 100.0], [9.0, 1.0, 100.0]]);
    /// let mut found = Neighbors::default();
    /// let ahead = Search::within(20.0).facing([1.0, 0.0, 0.0], 30.0);
    /// NeighborIndex::new(&planet, &units)?.find_among(ahead.nearest(1), &mut found)?;
    /// assert_eq!([found.indices(0), found.indices(1), found.indices(2)], [&[2][..], &[0], &[]]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("cone", "view_cone", "field_of_view", "fov"))]
    pub fn facing(
        self,
        forwards: impl Vectors<'a, T>,
        half_angles_deg: impl Numbers<'a, T>,
    ) -> Self {
        let cones = Cones { forwards: forwards.lend(), half_angles_deg: half_angles_deg.lend()[0] };
        Self { facing: Some(cones), ..self }
    }

    /// Moves each asker in a straight line, and keeps the targets that it comes within reach of: a
    /// ray, or a swept ball. A result's distance is how far the asker had gone by then, which is 0 for
    /// a target in reach at the start. [`Self::nearest`] orders by that.
    ///
    /// A direction has any length. Zero finds only those in reach at the start, and one that is not
    /// finite finds nothing. A range is a true length of zero or more, and may be infinite. A ray
    /// within a few roundings of grazing a target, or of ending on it, may go either way.
    ///
    /// It is for an index [in space](crate::NeighborIndex::in_space). It is refused in sums, after
    /// [`Self::anywhere`], and with [`Self::facing`].
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let units = Vec3s::from_iter([[-3.0, 0.0, 100.0], [9.0, 0.0, 100.0], [5.0, 2.0, 100.0]]);
    /// let mut index = NeighborIndex::in_space(&planet, &units)?;
    /// index.set_radii(1.0)?;
    /// let beam = Search::touching(0.0).along([2.0, 0.0, 0.0], f32::INFINITY);
    /// assert_eq!(index.closest([0.0, 0.0, 100.0], beam)?, Some((1, 8.0)));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("raycast", "ray", "sweep", "sphere_cast", "shape_cast", "pick", "hitscan"))]
    pub fn along(self, directions: impl Vectors<'a, T>, ranges: impl Numbers<'a, T>) -> Self {
        Self {
            along: Some(Rays { directions: directions.lend(), ranges: ranges.lend()[0] }),
            ..self
        }
    }

    /// Each pair once, under the lower of its two rows. With masks, a pair is listed if either side
    /// matches the other.
    ///
    /// It is for [`find_among`](crate::NeighborIndex::find_among) alone. With [`Self::nearest`],
    /// [`Self::facing`], [`Self::along`] or a column of radii or gaps it would lose pairs, and is refused.
    pub fn once(self) -> Self {
        Self { once: true, ..self }
    }
}
