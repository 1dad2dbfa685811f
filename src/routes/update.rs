//! Cells' distances from those of their neighbours: the semi-Lagrangian update of fast marching,
//! with one cell in each SIMD lane.
//!
//! A way runs straight from the cell's centre to a point on the ring of its neighbours' centres,
//! and the distance at that point is interpolated. Half of the way is charged at the cell's own
//! cost. The other half is charged at the neighbour's if the way runs along a column or a row. Any
//! other way is charged at the highest cost of the three cells round the corner that it leans
//! toward, since walkers who follow it may cross any of them. So no way passes a blocked corner.

use super::node::Way;
use super::stencil::{Triangles, turned};
use crate::Real;
use crate::grid::as_id;
use crate::real::Bits;
use crate::simd::{Lanes, Mask};

/// The most cells that are updated together. It is the same on every back end, because those of
/// one batch do not see each other's results.
pub(super) const BATCH: usize = 64;
/// On smooth ground, the lowest cost in a cell and its ring is at least this share of the highest.
pub(super) const SMOOTH_RATIO: f64 = 0.75;

type Column<T> = [T; BATCH];

/// The inputs and results of a batch of updates, with a row for each cell.
#[repr(align(64))]
pub(super) struct Updates<T> {
    pub own_costs: Column<T>,
    /// For each place in the ring.
    pub costs: [Column<T>; 8],
    /// For each place in the ring. They may be measured from any origin, which `totals` then share.
    pub distances: [Column<T>; 8],
    /// Where the cell is on its face. `x` is NaN for a cell that has `triangles` instead.
    x: Column<T>,
    y: Column<T>,
    triangles: Triangles<Column<T>>,
    /// The cost of the cheapest way.
    totals: Column<T>,
    /// The ways, as ids.
    ways: Column<T>,
}

impl<T: Real> Updates<T> {
    pub fn new() -> Self {
        let one = [T::from(1.0); BATCH];
        let (ring, triangles) = ([one; 8], Triangles { lengths: [one; 8], dots: [one; 8] });
        Self {
            own_costs: one,
            costs: ring,
            distances: ring,
            x: one,
            y: one,
            triangles,
            totals: one,
            ways: one,
        }
    }

    /// Gives a row the shape of a cell inside a face.
    #[inline(always)]
    pub fn set_position(&mut self, row: usize, x: f64, y: f64) {
        (self.x[row], self.y[row]) = (T::from_f64(x), T::from_f64(y));
    }

    /// Gives a row any other shape.
    #[inline(always)]
    pub fn set_triangles(&mut self, row: usize, triangles: &Triangles<T>) {
        self.x[row] = T::from(f32::NAN);
        for k in 0..8 {
            self.triangles.lengths[k][row] = triangles.lengths[k];
            self.triangles.dots[k][row] = triangles.dots[k];
        }
    }

    /// A row's cheapest way and its whole cost, once [`Self::solve`] has run.
    #[inline(always)]
    pub fn result(&self, row: usize) -> (f64, Way) {
        (self.totals[row].into(), Way(self.ways[row].to_id() as u16))
    }

    /// Finds the results of the first `len` rows. `spacing` is the angle from one column to the
    /// next in the middle of a face.
    #[inline(always)]
    pub fn solve<L: Lanes<Scalar = T>>(&mut self, len: usize, spacing: L) {
        let token = spacing.token();
        let mut at = 0;
        while at < len.min(BATCH) {
            let (x, y) = (L::load(token, &self.x[at..]), L::load(token, &self.y[at..]));
            let mut triangles = Triangles::inside_face(x, y, spacing);
            let is_inside = x.eq(x);
            if !is_inside.all() {
                let lengths = load_ring(token, &self.triangles.lengths, at);
                let dots = load_ring(token, &self.triangles.dots, at);
                for k in 0..8 {
                    triangles.lengths[k] = L::select(is_inside, triangles.lengths[k], lengths[k]);
                    triangles.dots[k] = L::select(is_inside, triangles.dots[k], dots[k]);
                }
            }
            let own_cost = L::load(token, &self.own_costs[at..]);
            let costs = load_ring(token, &self.costs, at);
            let distances = load_ring(token, &self.distances, at);
            let Cheapest { total, place } = cheapest_way(&triangles, own_cost, &costs, &distances);
            let is_smooth = has_even_costs(own_cost, &costs) & !is_on_ridge(place, &distances);
            let half_way = (place * x.constant(Way::PER_PLACE as f64 / 2.0)).whole();
            total.store(&mut self.totals[at..]);
            as_id(half_way + half_way + x.constant(1.0).keep(is_smooth))
                .store(&mut self.ways[at..]);
            at += L::LEN;
        }
    }
}

#[inline(always)]
fn has_even_costs<L: Lanes>(own_cost: L, costs: &[L; 8]) -> L::Mask {
    let (mut lowest, mut highest) = (own_cost, own_cost);
    for &cost in costs {
        (lowest, highest) = (lowest.min(cost), highest.max(cost));
    }
    (highest * own_cost.constant(SMOOTH_RATIO)).le(lowest)
}

/// Whether the ground on either flank of a way slopes backward. The way from that flank may then
/// run against this one.
#[inline(always)]
fn is_on_ridge<L: Lanes>(place: L, distances: &[L; 8]) -> L::Mask {
    let mut on_ridge = place.lt(place);
    for side in [0, 2, 4, 6] {
        let from_side = (place - place.constant(side as f64)).abs();
        let is_ahead = from_side.le(place.constant(1.0)) | place.constant(7.0).le(from_side);
        let on_left = distances[turned(side, 3)].lt(distances[turned(side, 2)]);
        let on_right = distances[turned(side, -3)].lt(distances[turned(side, -2)]);
        on_ridge = on_ridge | (is_ahead & (on_left | on_right));
    }
    on_ridge
}

#[inline(always)]
fn load_ring<L: Lanes>(token: L::Token, columns: &[Column<L::Scalar>; 8], at: usize) -> [L; 8] {
    let mut ring = [L::splat(token, L::Scalar::default()); 8];
    for (lanes, column) in ring.iter_mut().zip(columns) {
        *lanes = L::load(token, &column[at..]);
    }
    ring
}

/// The cheapest way so far, and its fractional place in the ring.
struct Cheapest<L> {
    total: L,
    place: L,
}

impl<L: Lanes> Cheapest<L> {
    /// A `total` that is NaN is never taken.
    #[inline(always)]
    fn offer(&mut self, total: L, place: L) {
        let is_cheaper = total.lt(self.total);
        self.total = L::select(is_cheaper, total, self.total);
        self.place = L::select(is_cheaper, place, self.place);
    }
}

#[inline(always)]
fn cheapest_way<L: Lanes>(
    Triangles { lengths, dots }: &Triangles<L>,
    own_cost: L,
    costs: &[L; 8],
    distances: &[L; 8],
) -> Cheapest<L> {
    let (half, one) = (own_cost.constant(0.5), own_cost.constant(1.0));
    let own_half = own_cost * half;
    let mut cheapest = Cheapest { total: one.constant(f64::INFINITY), place: one.constant(0.0) };
    for diagonal in [1, 3, 5, 7] {
        let (before, after) = (turned(diagonal, -1), turned(diagonal, 1));
        let place = one.constant(diagonal as f64);
        let straight_rate = costs[before].mul_add(half, own_half);
        cheapest.offer(straight_rate.mul_add(lengths[before], distances[before]), place - one);

        let rate = costs[diagonal].max(costs[before].max(costs[after])).mul_add(half, own_half);
        cheapest.offer(rate.mul_add(lengths[diagonal], distances[diagonal]), place);

        // Of the two triangles beside the diagonal, try the one into which the cost falls faster.
        let gain = (distances[after] - distances[before]) * lengths[diagonal];
        let is_before = ((dots[before] - dots[diagonal]) * rate).lt(gain);
        let (total, t) = across_triangle(
            [lengths[diagonal], L::select(is_before, lengths[before], lengths[after])],
            L::select(is_before, dots[before], dots[diagonal]),
            [distances[diagonal], L::select(is_before, distances[before], distances[after])],
            rate,
        );
        cheapest.offer(total, place + L::select(is_before, -t, t));
    }
    cheapest
}

/// Minimises `lerp(distances, t) + rate * |lerp(offsets, t)|`, for two offsets with these lengths
/// and this dot product. Returns the minimum and `t`. The minimum is NaN unless `t` is between 0
/// and 1.
#[inline(always)]
fn across_triangle<L: Lanes>(
    [first, second]: [L; 2],
    dot: L,
    distances: [L; 2],
    rate: L,
) -> (L, L) {
    let (first_square, second_square) = (first * first, second * second);
    let base_square = (first_square - dot) + (second_square - dot);
    let twice_area_squared = first_square * second_square - dot * dot;
    let rise = distances[1] - distances[0];
    let slope = rise / rate;
    let length = (twice_area_squared / (base_square - slope * slope)).sqrt();
    let t = ((first_square - dot) - slope * length) / base_square;
    let total = rate.mul_add(length, rise.mul_add(t, distances[0]));
    let is_between = t.constant(0.0).lt(t) & t.lt(t.constant(1.0));
    (L::select(is_between, total, t.constant(f64::NAN)), t)
}
