//! The description of a sum.

use std::fmt;

use crate::buffers::{Column, Numbers, Sink, Vectors};
use crate::{Output, Real};

/// How a neighbour's weight in a [`Sum`] depends on its distance `d`, which is the index's own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Falloff<T> {
    /// `1 - d / r` out to this `r`, which must be above 0, and 0 beyond it.
    Linear(T),
    /// `(1 - (d / r)²)²` out to this `r`, which must be above 0, and 0 beyond it.
    Smooth(T),
    /// `1 / max(d, near)²`.
    InverseSquare {
        /// The distance within which the weight stops growing. It must be above 0.
        near: T,
    },
    /// The search's reach for that pair, less `d`: with [`Search::touching`](crate::Search::touching)
    /// and no gap, how deeply the two overlap. It is refused with `Search::anywhere`, and with any
    /// radius or gap that is infinite or so large that a sum of these weights could be.
    Overlap,
}

/// What is added up for each neighbour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Quantity {
    Weight,
    Value,
    Vector,
    Offset,
    Direction,
}

impl Quantity {
    /// The columns of its result.
    pub fn width(self) -> usize {
        if matches!(self, Self::Weight | Self::Value) { 1 } else { 3 }
    }

    /// The columns that the caller gives it.
    pub fn inputs(self) -> usize {
        if matches!(self, Self::Value | Self::Vector) { self.width() } else { 0 }
    }
}

/// One sum over each point's neighbours, and where it goes. Any number of them go into one call of
/// [`sum_among`](crate::NeighborIndex::sum_among) or [`sum`](crate::NeighborIndex::sum).
///
/// Each neighbour has a weight of 1, unless the sum is [`weighted`](Self::weighted). A point with
/// no neighbours gets 0.
///
/// ```
/// # use planetoid::*;
/// let planet = Planet::new(100.0_f32)?;
/// let birds = Vec3s::from_iter([[0.0, 0.0, 100.0], [2.0, 0.0, 100.0], [0.0, 4.0, 100.0]]);
/// let hunger = [9.0, 1.0, 3.0];
/// let index = NeighborIndex::in_space(&planet, &birds)?;
///
/// let (mut counts, mut mood, mut crowding) = (Vec::new(), Vec::new(), Vec3s::new());
/// let sums = &mut [
///     Sum::weights(&mut counts),
///     Sum::values(&hunger, &mut mood).mean(),
///     Sum::directions(&mut crowding).weighted(Falloff::Linear(8.0)),
/// ];
/// index.sum_among(Search::within(4.0), sums, &mut Scratch::new())?;
/// assert_eq!((counts, mood), (vec![2.0, 1.0, 1.0], vec![2.0, 9.0, 9.0]));
/// assert_eq!(crowding.get(0), Some([0.75, 0.5, 0.0]));
/// # Ok::<(), Error>(())
/// ```
#[must_use]
#[doc(alias("boids", "flocking", "density", "inverse_distance_weighting"))]
pub struct Sum<'a, T> {
    pub(super) quantity: Quantity,
    /// The caller's values by target, in as many columns as the quantity takes.
    pub(super) inputs: [Column<'a, T>; 3],
    pub(super) falloff: Option<Falloff<T>>,
    pub(super) mean: bool,
    pub(super) out: Sink<'a, T>,
}

impl<'a, T: Real> Sum<'a, T> {
    fn new(quantity: Quantity, out: Sink<'a, T>) -> Self {
        Self { quantity, inputs: [Column::Value(T::default()); 3], falloff: None, mean: false, out }
    }

    /// The sum of the weights themselves: a count, or with a falloff a density.
    pub fn weights(out: &'a mut (impl Output<T> + ?Sized)) -> Self {
        Self::new(Quantity::Weight, out.sink())
    }

    /// The sum of a number that each target has. A NaN reaches only those who have it as a
    /// neighbour.
    pub fn values(values: impl Numbers<'a, T>, out: &'a mut (impl Output<T> + ?Sized)) -> Self {
        Self { inputs: [values.lend()[0]; 3], ..Self::new(Quantity::Value, out.sink()) }
    }

    /// As [`Self::values`], for a vector that each target has.
    pub fn vectors(vectors: impl Vectors<'a, T>, out: &'a mut impl Output<[T; 3]>) -> Self {
        Self { inputs: vectors.lend(), ..Self::new(Quantity::Vector, out.sink()) }
    }

    /// The sum of each neighbour's position less the point's own. That is a difference in space,
    /// on both kinds of index.
    pub fn offsets(out: &'a mut impl Output<[T; 3]>) -> Self {
        Self::new(Quantity::Offset, out.sink())
    }

    /// As [`Self::offsets`], with each at unit length.
    ///
    /// Two entities at the very same position get opposite level directions, on a bearing that is
    /// hashed from both rows. So pushing apart spreads a stack into a patch.
    pub fn directions(out: &'a mut impl Output<[T; 3]>) -> Self {
        Self::new(Quantity::Direction, out.sink())
    }

    /// The same, with each neighbour weighted by its distance.
    pub fn weighted(self, falloff: Falloff<T>) -> Self {
        Self { falloff: Some(falloff), ..self }
    }

    /// The same, divided by the sum of its weights, or 0 where that is 0.
    pub fn mean(self) -> Self {
        Self { mean: true, ..self }
    }
}

impl<T: Real> fmt::Debug for Sum<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sum")
            .field("of", &self.quantity)
            .field("falloff", &self.falloff)
            .field("mean", &self.mean)
            .finish_non_exhaustive()
    }
}
