//! What the march knows of a cell.

use std::ops::Range;

use crate::Real;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// Its distance may still fall.
    Open,
    /// It is open, and waits in a batch for an update.
    Waiting,
    Settled,
    /// It holds a goal, so its distance is known from the start.
    Goal,
}

/// Where the way from a cell's centre crosses the ring of its neighbours' centres: a place in the
/// ring, in fixed point. The lowest bit is not part of that, and says whether the ground is smooth.
#[derive(Clone, Copy)]
pub(super) struct Way(pub u16);

impl Way {
    /// The fixed-point value of one place.
    pub const PER_PLACE: usize = 1 << 13;

    /// Whether the whole ring costs about what the cell does, and slopes the way that this goes.
    #[inline(always)]
    pub fn is_smooth(self) -> bool {
        self.0 & 1 == 1
    }

    /// Straight to the centre at a place in the ring.
    #[inline(always)]
    pub fn toward(place: usize) -> Self {
        Self((place * Self::PER_PLACE) as u16)
    }

    /// The place that it passes nearest to, where 8 stands for 0.
    #[inline(always)]
    pub fn nearest_place(self) -> usize {
        (usize::from(self.0) + Self::PER_PLACE / 2) / Self::PER_PLACE
    }

    /// The place of the side neighbour that it passes nearest to.
    #[inline(always)]
    pub fn side(self) -> usize {
        (usize::from(self.0) / Self::PER_PLACE + 1) & 6
    }

    /// The place of the diagonal neighbour that it passes nearest to.
    #[inline(always)]
    pub fn diagonal(self) -> usize {
        (usize::from(self.0) / Self::PER_PLACE) | 1
    }

    /// The place of the second cell that lies beside that diagonal.
    #[inline(always)]
    pub fn other_side(self) -> usize {
        (2 * self.diagonal() + 8 - self.side()) % 8
    }

    /// From 0 at the side neighbour to 1 at the diagonal one.
    #[inline(always)]
    pub fn lean(self) -> f64 {
        self.places_from(self.side())
    }

    /// The columns and the rows to where it crosses the ring, each from -1 to 1.
    #[inline(always)]
    pub fn step(self) -> [f64; 2] {
        let along = |place| (2.0 - self.places_from(place)).clamp(-1.0, 1.0);
        [along(0), along(2)]
    }

    /// How far it is from `place`, the short way round the ring.
    #[inline(always)]
    fn places_from(self, place: usize) -> f64 {
        let apart = (self.0 & !1).wrapping_sub(Self::toward(place).0).cast_signed();
        (f64::from(apart) / Self::PER_PLACE as f64).abs()
    }
}

/// One cell. It takes 16 bytes in `f32`.
#[derive(Clone, Copy)]
pub(super) struct Node<T> {
    /// The cost of the way from its centre, or infinity if it has not been reached.
    pub distance: f64,
    pub cost: T,
    pub way: Way,
    pub state: State,
    /// Whether it is on the border of its face. It would take two divisions to find that out.
    pub on_border: bool,
}

impl<T: Real> Node<T> {
    #[inline(always)]
    pub fn unreached(cost: T, on_border: bool) -> Self {
        Self { distance: f64::INFINITY, cost, way: Way(0), state: State::Open, on_border }
    }

    /// The distances of the march's front at which the cell may be settled. Once the front is
    /// within the cost of half a step, no way from there can be cheaper than the one that it has.
    #[inline(always)]
    pub fn window(&self, half_step: f64) -> Range<f64> {
        let start = self.distance - self.cost.into() * half_step;
        (if start > 0.0 { start } else { 0.0 })..self.distance
    }

    /// Takes a way if it is cheaper than the one that it has, and says whether it was.
    #[inline(always)]
    pub fn offer(&mut self, distance: f64, way: Way) -> bool {
        let is_cheaper = distance < self.distance;
        if is_cheaper {
            (self.distance, self.way) = (distance, way);
        }
        is_cheaper
    }
}
