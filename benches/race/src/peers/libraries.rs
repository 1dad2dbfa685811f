//! Ready-made libraries. The neighbour searches get unit vectors, are queried in the order that
//! suits them best, and leave their distances as squared chords.

use std::hint::black_box;
use std::num::NonZero;

use glam::{Mat3, Vec3};
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use numkong::Haversine;
use race::{Job, Request, data};

use crate::scalar::single as scalar;

type Tree = ImmutableKdTree<f32, 3>;

pub fn job(request: &Request) -> Option<Job> {
    let points: Vec<_> =
        data::points(request, 0).into_iter().map(|point| point.map(|part| part as f32)).collect();
    let chord = || 2.0 * (data::radius(request) as f32 / 2.0).sin();
    Some(match (request.text("by")?, request.job()) {
        ("numkong", "distances") if request.has("f32") => haversine(request, |value| value as f32),
        ("numkong", "distances") => haversine(request, |value| value),
        ("sprk", "within") => {
            let (mut tree, chord, mut found) =
                (sprk::Sprk::<3>::new(&points), chord(), Vec::<sprk::IdDist<u32, f32>>::new());
            Box::new(move |_| {
                tree.update(&points);
                for point in &points {
                    found.clear();
                    tree.query_radius(point, chord, &mut found);
                    black_box(&found);
                }
            })
        }
        ("kiddo", "within") => {
            let chord = chord();
            Box::new(move |_| within(&points, chord, |_, square| _ = black_box(square)))
        }
        ("kiddo", "nearest") => {
            // A point finds itself first.
            let k = NonZero::new(request.number("k") + 1)?;
            Box::new(move |_| {
                let tree = Tree::new_from_slice(&points).unwrap();
                for (_, point) in tree.iter() {
                    black_box(tree.query(&point).nearest_n::<SquaredEuclidean<f32>>(k).execute());
                }
            })
        }
        ("kiddo", "nearest_targets") => {
            let targets: Vec<_> = data::points(request, 1)
                .into_iter()
                .map(|point| point.map(|part| part as f32))
                .collect();
            let queries = data::points(&Request(format!("n={}", request.number("n"))), 0);
            let (tree, k) =
                (Tree::new_from_slice(&targets).ok()?, NonZero::new(request.number("k"))?);
            Box::new(move |_| {
                for point in &queries {
                    black_box(
                        tree.query(&point.map(|part| part as f32))
                            .nearest_n::<SquaredEuclidean<f32>>(k)
                            .execute(),
                    );
                }
            })
        }
        ("kiddo", "tick") => tick(request, chord()),
        _ => return None,
    })
}

fn within(points: &[[f32; 3]], chord: f32, mut found: impl FnMut(u32, f32)) {
    let tree = Tree::new_from_slice(points).unwrap();
    for (_, point) in tree.iter() {
        tree.query(&point)
            .within::<SquaredEuclidean<f32>>(chord * chord)
            .unsorted()
            .visit(|hit| found(hit.item, hit.distance));
    }
}

fn haversine<T: Haversine + Copy + Into<f64> + 'static>(
    request: &Request,
    narrow: fn(f64) -> T,
) -> Job {
    /// The radius that numkong's results are for.
    const RADIUS: f64 = 6_335_439.0;
    let [a, b] = [0, 1].map(|set| {
        let places = data::coordinates(&data::points(request, set));
        [0, 1].map(|column| {
            places.iter().map(|place| narrow(place[column].to_radians())).collect::<Vec<_>>()
        })
    });
    let mut out = a[0].clone();
    Box::new(move |results| {
        T::haversine(&a[0], &a[1], &b[0], &b[1], black_box(&mut out)).unwrap();
        if let Some(results) = results {
            results.extend(out.iter().map(|&distance| distance.into() / RADIUS));
        }
    })
}

/// The geometry of one tick of a flock.
fn tick(request: &Request, chord: f32) -> Job {
    let [mut birds, mut velocities] = [0, 1]
        .map(|set| data::points(request, set).into_iter().map(scalar::vector).collect::<Vec<_>>());
    let (mut units, mut found, mut drawn, turn) =
        (Vec::new(), Vec::new(), Vec::new(), Mat3::from_quat(scalar::rotation()));
    Box::new(move |_| {
        units.clear();
        found.clear();
        drawn.clear();
        units.extend(birds.iter().map(|bird| bird.normalize().to_array()));
        within(&units, chord, |index, square| found.push((index, square.sqrt())));
        drawn.extend(birds.iter_mut().zip(&mut velocities).map(|(bird, velocity)| {
            let pull: Vec3 = -bird.normalize_or_zero();
            (*bird, *velocity) = scalar::advance(*bird, *velocity, 1e-4);
            *bird = scalar::clamp(*bird, 0.0, 0.1);
            let [latitude, longitude, _] = scalar::coordinate(*bird);
            (pull, scalar::orientation(*bird, *velocity), [latitude, longitude], turn * *bird)
        }));
        black_box((&found, &drawn));
    })
}
