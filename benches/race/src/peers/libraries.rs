//! Ready-made searches. Those for neighbours get unit vectors, and leave their distances as
//! squared chords. With `sorted`, a batch of queries is first put in spatial order, as ours are.

use std::borrow::Cow;
use std::hint::black_box;
use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::{Ray, details::ray_toi_with_ball};
use race::ground::morton;
use race::{Job, Request, data};

type Tree = ImmutableKdTree<f32, 3>;

pub fn job(request: &Request) -> Option<Job> {
    match request.text("by")? {
        "parry" => return Some(first_hits(request)),
        "sprk" | "kiddo" => {}
        _ => return None,
    }
    let points: Vec<_> =
        data::points(request, 0).into_iter().map(|point| point.map(|part| part as f32)).collect();
    let chord = || 2.0 * (data::radius(request) as f32 / 2.0).sin();
    let sorted = request.has("sorted") && !request.has("single");
    Some(match (request.text("by")?, request.job()) {
        ("sprk", "within") => {
            let (mut tree, chord, mut found) =
                (sprk::Sprk::<3>::new(&points), chord(), Vec::<sprk::IdDist<u32, f32>>::new());
            Box::new(move |_| {
                tree.update(&points);
                for point in in_order(&points, sorted).iter() {
                    found.clear();
                    tree.query_radius(point, chord, &mut found);
                    black_box(&found);
                }
            })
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
            let queries = Vec::from_iter(queries.iter().map(|point| point.map(|part| part as f32)));
            let (tree, k) =
                (Tree::new_from_slice(&targets).ok()?, NonZero::new(request.number("k"))?);
            if k.get() == 1 {
                return Some(Box::new(move |_| {
                    for point in in_order(&queries, sorted).iter() {
                        black_box(
                            tree.query(point).nearest_one::<SquaredEuclidean<f32>>().execute(),
                        );
                    }
                }));
            }
            Box::new(move |_| {
                for point in in_order(&queries, sorted).iter() {
                    black_box(tree.query(point).nearest_n::<SquaredEuclidean<f32>>(k).execute());
                }
            })
        }
        _ => return None,
    })
}

/// Each ray's first hit, in a kept binned tree.
fn first_hits(request: &Request) -> Job {
    let data::Rays { origins, directions, range, centers, radius } = data::rays(request);
    let vector = |parts: [f64; 3]| Vector::from(parts.map(|part| part as f32));
    let (centers, radius) = (Vec::from_iter(centers.into_iter().map(vector)), radius as f32);
    let ray = |(origin, direction)| Ray::new(vector(origin), vector(direction));
    let rays: Vec<_> = origins.into_iter().zip(directions).map(ray).collect();
    let around = |&center: &Vector| Aabb::from_half_extents(center, Vector::splat(radius));
    let tree =
        Bvh::from_leaves(BvhBuildStrategy::Binned, &Vec::from_iter(centers.iter().map(around)));
    let sorted = request.has("sorted");
    Box::new(move |results| {
        let mut rays = Cow::from(&rays);
        if sorted {
            rays.to_mut()
                .sort_by_cached_key(|ray| morton(ray.origin.to_array().map(f64::from).into()));
        }
        let hit = |ray: &&Ray| {
            let test = |row: u32, _| ray_toi_with_ball(centers[row as usize], radius, ray, true).1;
            black_box(tree.cast_ray(ray, range as f32, test)).is_some()
        };
        let hits = rays.iter().filter(hit).count();
        results.into_iter().for_each(|results| results.push(hits as f64));
    })
}

fn in_order(points: &[[f32; 3]], sorted: bool) -> Cow<'_, [[f32; 3]]> {
    let mut points = Cow::from(points);
    if sorted {
        points.to_mut().sort_by_cached_key(|point| morton(point.map(f64::from).into()));
    }
    points
}
