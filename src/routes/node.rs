//! What the march knows of a cell.

use crate::Real;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// Its distance may still fall.
    Open,
    Settled,
    /// It holds a goal, so its distance is known from the start.
    Goal,
}

/// Where the way from a cell's centre crosses the ring of its neighbours' centres.
#[derive(Clone, Copy)]
pub(super) struct Way {
    /// One of the stencil's eight.
    pub triangle: usize,
    /// From 0 at the triangle's side neighbour to 1 at its diagonal one.
    pub lean: f64,
}

impl Way {
    /// Straight to the centre at a place in the ring.
    #[inline(always)]
    pub fn toward(place: usize) -> Self {
        Self { triangle: place, lean: (place % 2) as f64 }
    }

    /// The place of the triangle's side neighbour.
    #[inline(always)]
    pub fn side(self) -> usize {
        self.triangle.next_multiple_of(2) % 8
    }

    /// The place of the triangle's diagonal neighbour.
    #[inline(always)]
    pub fn diagonal(self) -> usize {
        (self.triangle | 1) % 8
    }

    /// The place of the second cell that lies beside the diagonal.
    #[inline(always)]
    pub fn other_side(self) -> usize {
        (2 * self.diagonal() + 8 - self.side()) % 8
    }
}

/// One cell. The way is packed so that an `f32` node takes 16 bytes.
#[derive(Clone, Copy)]
pub(super) struct Node<T> {
    /// The cost of the way from its centre, or infinity if it has not been reached.
    pub distance: f64,
    pub cost: T,
    pub state: State,
    triangle: u8,
    lean: u16,
}

impl<T: Real> Node<T> {
    #[inline(always)]
    pub fn unreached(cost: T) -> Self {
        Self { distance: f64::INFINITY, cost, state: State::Open, triangle: 0, lean: 0 }
    }

    #[inline(always)]
    pub fn is_reached(&self) -> bool {
        self.distance < f64::INFINITY
    }

    #[inline(always)]
    pub fn way(&self) -> Way {
        let lean = f64::from(self.lean) * (1.0 / f64::from(u16::MAX));
        Way { triangle: self.triangle.into(), lean }
    }

    /// Takes a way if it is cheaper than the one that it has, and says whether it was.
    #[inline(always)]
    pub fn offer(&mut self, distance: f64, way: Way) -> bool {
        let is_cheaper = distance < self.distance;
        if is_cheaper {
            self.distance = distance;
            self.triangle = way.triangle as u8;
            self.lean = (way.lean * f64::from(u16::MAX)) as u16;
        }
        is_cheaper
    }
}
