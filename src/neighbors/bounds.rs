//! Axis-aligned bounding boxes, one in each lane.

use crate::math::Vec3;
use crate::simd::{Lanes, snippet};

/// No box of a tree has NaN in a corner. An empty one has its corners at opposite infinities.
#[derive(Clone, Copy)]
pub(crate) struct Bounds<L> {
    pub low: Vec3<L>,
    pub high: Vec3<L>,
}

#[cfg_attr(not(unoptimized), inline(always))]
fn min<L: Lanes>(a: Vec3<L>, b: Vec3<L>) -> Vec3<L> {
    snippet!(L, a.x.token(), Vec3::new(a.x.min(b.x), a.y.min(b.y), a.z.min(b.z)))
}

#[cfg_attr(not(unoptimized), inline(always))]
fn max<L: Lanes>(a: Vec3<L>, b: Vec3<L>) -> Vec3<L> {
    snippet!(L, a.x.token(), Vec3::new(a.x.max(b.x), a.y.max(b.y), a.z.max(b.z)))
}

impl<L: Lanes> Bounds<L> {
    #[inline(always)]
    pub fn empty(token: L::Token) -> Self {
        let far = Vec3::all(L::splat(token, f32::INFINITY.into()));
        Self { low: far, high: -far }
    }

    /// The box of no size at each point. It has NaN corners if the point is NaN.
    #[inline(always)]
    pub fn at(points: Vec3<L>) -> Self {
        Self { low: points, high: points }
    }

    /// As [`Self::at`], but empty where the point is NaN.
    #[inline(always)]
    pub fn of(points: Vec3<L>) -> Self {
        let finite = points.x.eq(points.x);
        let empty = Self::empty(points.x.token());
        Self {
            low: Vec3::select(finite, points, empty.low),
            high: Vec3::select(finite, points, empty.high),
        }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { low: min(self.low, other.low), high: max(self.high, other.high) }
    }

    /// The low and then the high corner of the one box around all lanes.
    #[inline(always)]
    pub fn corners(self) -> [L::Scalar; 6] {
        let Self { low, high } = self;
        [
            low.x.least(),
            low.y.least(),
            low.z.least(),
            high.x.greatest(),
            high.y.greatest(),
            high.z.greatest(),
        ]
    }

    /// The point of the box that is nearest to `point`.
    #[inline(always)]
    pub fn nearest_to(self, point: Vec3<L>) -> Vec3<L> {
        min(max(point, self.low), self.high)
    }

    /// The squared distance from `point` to the box, or NaN if the point is NaN.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn square_to_point(self, point: Vec3<L>) -> L {
        snippet!(L, self.low.x.token(), (point - self.nearest_to(point)).square())
    }

    /// The squared distance between the boxes.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn square_to_box(self, other: Self) -> L {
        snippet!(L, self.low.x.token(), {
            let zero = Vec3::all(self.low.x.constant(0.0));
            max(max(self.low - other.high, other.low - self.high), zero).square()
        })
    }

    /// The squared distance between the farthest corners of the boxes.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn farthest_square_to_box(self, other: Self) -> L {
        snippet!(L, self.low.x.token(), max(self.high - other.low, other.high - self.low).square())
    }

    /// The squared distance from `point` to the farthest corner.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn farthest_square(self, point: Vec3<L>) -> L {
        snippet!(L, self.low.x.token(), max(self.high - point, point - self.low).square())
    }
}
