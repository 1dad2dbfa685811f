//! Neighbours, by brute force.

use super::*;

/// The `k` targets nearest to `point` along the surface and within `radius`, as rows and distances,
/// closest first.
pub fn nearest_within(
    planet: &Planet<f64>,
    targets: &[Vector],
    point: Vector,
    k: usize,
    radius: f64,
) -> Vec<(usize, f64)> {
    let distances = targets.iter().map(|&target| distance(planet, point, target));
    nearest_of(distances, k, |_, distance| distance <= radius)
}

/// The `k` smallest of the distances for which `counts` is true, as rows and distances. They come
/// closest first, and a tie goes to the lower row. Every search is a case of this.
pub fn nearest_of(
    distances: impl IntoIterator<Item = f64>,
    k: usize,
    counts: impl Fn(usize, f64) -> bool,
) -> Vec<(usize, f64)> {
    let mut found: Vec<_> = distances
        .into_iter()
        .enumerate()
        .filter(|&(row, distance)| counts(row, distance))
        .collect();
    found.sort_by(|a, b| a.1.total_cmp(&b.1));
    found.truncate(k);
    found
}

/// The distance in a straight line.
pub fn straight_distance(from: Vector, to: Vector) -> f64 {
    length(sub(to, from))
}

/// The weight in a [`Sum`](crate::Sum) of a neighbour at `distance`. `reach` is the greatest
/// distance at which the search would find that pair.
pub fn weight(falloff: Option<Falloff<f64>>, distance: f64, reach: f64) -> f64 {
    match falloff {
        None => 1.0,
        Some(Falloff::Linear(radius)) => (1.0 - distance / radius).max(0.0),
        Some(Falloff::Smooth(radius)) => (1.0 - (distance / radius).powi(2)).max(0.0).powi(2),
        Some(Falloff::InverseSquare { near }) => distance.max(near).powi(-2),
        Some(Falloff::Overlap) => reach - distance,
    }
}

/// The sum of some vectors, each times its weight, and the sum of the weights.
pub fn weighted_sum(terms: impl IntoIterator<Item = (Vector, f64)>) -> (Vector, f64) {
    terms.into_iter().fold(([0.0; 3], 0.0), |(sum, total), (vector, weight)| {
        (add(sum, scale(vector, weight)), total + weight)
    })
}

/// The angle in degrees between a forward and the offset to a target, which
/// [`Search::facing`](crate::Search::facing) compares with its half angle in space. It is 0 if either
/// gives no direction.
pub fn angle_off_forward(point: Vector, forward: Vector, target: Vector) -> f64 {
    match (unit(forward), unit(sub(target, point))) {
        (Some(forward), Some(toward)) => angle(forward, toward).to_degrees(),
        _ => 0.0,
    }
}

/// The same on a surface index, where it is the difference in bearing.
pub fn bearing_off_forward(
    planet: &Planet<f64>,
    point: Vector,
    forward: Vector,
    target: Vector,
) -> f64 {
    let up = outward(planet, point);
    angle_off_forward([0.0; 3], cross(up, forward), cross(up, outward(planet, target)))
}

/// How far a point goes in a direction before it is within `reach` of a target, or infinity if it never
/// is. [`Search::along`](crate::Search::along) compares that with its range.
pub fn way_to_reach(point: Vector, direction: Vector, target: Vector, reach: f64) -> f64 {
    let offset = sub(target, point);
    let distance = length(offset);
    if distance <= reach {
        return 0.0;
    }
    let off_course = unit(direction).map_or(std::f64::consts::PI, |way| angle(way, offset));
    let (ahead, aside) = (distance * off_course.cos(), distance * off_course.sin());
    if ahead > 0.0 && aside <= reach {
        (ahead - (reach - aside).sqrt() * (reach + aside).sqrt()).max(0.0)
    } else {
        f64::INFINITY
    }
}

/// The labels of [`NeighborIndex::clusters`](crate::NeighborIndex::clusters), by the textbook DBSCAN.
/// `in_reach` lists, for each target, the rows within the radius of it, its own included.
pub fn clusters(in_reach: &[Vec<usize>], min_count: usize) -> Vec<u32> {
    let is_core = |row: usize| in_reach[row].len() >= min_count.max(1);
    let (mut labels, mut next_label) = (vec![crate::NO_CLUSTER; in_reach.len()], 0);
    for seed in 0..in_reach.len() {
        if labels[seed] != crate::NO_CLUSTER || !is_core(seed) {
            continue;
        }
        let mut reached = vec![seed];
        while let Some(row) = reached.pop() {
            if labels[row] == crate::NO_CLUSTER {
                labels[row] = next_label;
                if is_core(row) {
                    reached.extend(&in_reach[row]);
                }
            }
        }
        next_label += 1;
    }
    labels
}
