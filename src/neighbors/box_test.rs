//! Whether all, some or none of the pairs of points between two boxes are within a distance.

use super::bounds::Bounds;
use super::metric::Metric;
use crate::simd::{Lanes, Mask, rarely};

/// What is known of the pairs between the two boxes in each lane. Both answers are exact where the
/// boxes have no size. Neither means anything for an empty box.
#[derive(Clone, Copy)]
pub(crate) struct PairsInReach<L: Lanes> {
    /// Where every pair is within the shortest reach.
    pub all: L::Mask,
    /// Where a pair may be within the longest.
    pub some: L::Mask,
}

/// The test for pairs whose reaches lie between two distances.
#[derive(Clone, Copy)]
pub(crate) struct BoxTest<L> {
    shortest: L,
    longest: L,
    /// A pair is within the shortest reach if its square is at most this.
    inner_square: L,
    /// It is beyond the longest if its square is above this.
    outer_square: L,
}

impl<L: Lanes> BoxTest<L> {
    #[inline(always)]
    pub fn new(metric: &Metric<L::Scalar>, shortest: L, longest: L) -> Self {
        Self {
            shortest,
            longest,
            inner_square: metric.square_surely_within(shortest),
            outer_square: metric.square_surely_beyond(longest),
        }
    }

    #[inline(always)]
    pub fn test(&self, metric: &Metric<L::Scalar>, a: Bounds<L>, b: Bounds<L>) -> PairsInReach<L> {
        let mut all = a.farthest_square_to_box(b).le(self.inner_square);
        let mut some = a.square_to_box(b).le(self.outer_square);
        // Two stacks that are just the reach apart lie within the margins of both squares, as do
        // all the boxes beneath them. One distance settles all their pairs.
        let is_close_call = some & !all & b.low.eq(b.high) & a.low.eq(a.high);
        if is_close_call.any() {
            rarely();
            let distance = metric.distance(a.low, b.low);
            all = all | (is_close_call & distance.le(self.shortest));
            some = some & !(is_close_call & self.longest.lt(distance));
        }
        PairsInReach { all, some }
    }
}
