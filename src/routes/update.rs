//! One cell's distance from those of its neighbours: the semi-Lagrangian update of fast marching.
//!
//! A way runs straight from the cell's centre to a point on the ring of its neighbours' centres,
//! and the distance at that point is interpolated. Half of the way is charged at the cell's own
//! cost. The other half is charged at the neighbour's if the way runs along a column or a row. Any
//! other way is charged at the highest cost of the three cells round the corner that it leans
//! toward, since walkers who follow it may cross any of them. So no way passes a blocked corner.

use std::array::from_fn;

use super::node::Way;
use super::stencil::{Triangles, turned};

/// The greater of two numbers that are not NaN. It is one instruction, which `f64::max` is not.
#[inline(always)]
pub(super) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The cost that applies to a way toward each place in the ring, beyond the cell itself.
#[inline(always)]
pub(super) fn costs_toward(costs: [f64; 8]) -> [f64; 8] {
    from_fn(|place| match place % 2 {
        0 => costs[place],
        _ => greater(costs[place], greater(costs[turned(place, -1)], costs[turned(place, 1)])),
    })
}

/// The cheapest way from a cell, and its whole cost. `distances` and `costs` are its ring's.
#[inline(always)]
pub(super) fn cheapest_way(
    triangles: &Triangles,
    own_cost: f64,
    distances: [f64; 8],
    costs: [f64; 8],
) -> (f64, Way) {
    let Triangles { lengths, dots } = triangles;
    let rates = costs_toward(costs).map(|cost| 0.5 * own_cost + 0.5 * cost);
    let totals: [f64; 8] = from_fn(|place| distances[place] + rates[place] * lengths[place]);
    let best = place_of_least(totals);

    // The cheapest way of all lies in a triangle beside the cheapest way to a centre.
    let mut cheapest = (totals[best], Way::toward(best));
    for (triangle, other) in [(best, turned(best, 1)), (turned(best, -1), turned(best, -1))] {
        let [side, diagonal] = if best.is_multiple_of(2) { [best, other] } else { [other, best] };
        let (total, lean) = across_triangle(
            [lengths[side], lengths[diagonal]],
            dots[triangle],
            [distances[side], distances[diagonal]],
            rates[diagonal],
        );
        if (0.0 < lean) & (lean < 1.0) & (total < cheapest.0) {
            cheapest = (total, Way { triangle, lean });
        }
    }
    cheapest
}

/// Which of eight numbers is the least, to within a few roundings. They must not be negative or NaN.
/// Such numbers compare as their bits do, so the place can ride in the lowest bits with no branch.
#[inline(always)]
fn place_of_least(numbers: [f64; 8]) -> usize {
    let tagged: [u64; 8] = from_fn(|place| numbers[place].to_bits() & !7 | place as u64);
    (tagged.into_iter().fold(u64::MAX, u64::min) & 7) as usize
}

/// Minimises `lerp(distances, t) + rate * |lerp(offsets, t)|` over all `t`, for two offsets with
/// these lengths and this dot product. Returns the minimum and `t`, which is NaN or infinite if
/// there is no minimum.
#[inline(always)]
fn across_triangle(lengths: [f64; 2], dot: f64, distances: [f64; 2], rate: f64) -> (f64, f64) {
    let [first_square, second_square] = lengths.map(|length| length * length);
    let base_square = first_square + second_square - 2.0 * dot;
    let twice_area_squared = first_square * second_square - dot * dot;
    let rise = distances[1] - distances[0];
    let slope = rise / rate;
    let length = (twice_area_squared / (base_square - slope * slope)).sqrt();
    let t = (first_square - dot - slope * length) * (1.0 / base_square);
    (distances[0] + (rise * t + rate * length), t)
}
