//! The jobs over ground, in `f32`.

use std::hint::black_box;
use std::sync::LazyLock;

use planetoid::{Error, Planet, Terrain, Vec3s};
use race::ground::{RESOLUTION, height, pairs};
use race::{Job, Request, data};

use crate::{narrow, timed};

static MOUNTAINS: LazyLock<Terrain<f32>> = LazyLock::new(|| {
    let sample = |direction: [f32; 3]| height(direction.map(Into::into)) as f32;
    Terrain::from_fn(RESOLUTION, sample).unwrap()
});
static FLAT: LazyLock<Terrain<f32>> = LazyLock::new(Terrain::flat);

/// A job that fills one column, whose values are its results.
fn checked<V: Copy + Into<f64> + 'static>(
    mut work: impl FnMut(&mut Vec<V>) -> Result<(), Error> + 'static,
) -> Option<Job> {
    let mut out = Vec::new();
    Some(Box::new(move |results| {
        work(&mut out).unwrap();
        results
            .into_iter()
            .for_each(|results| results.extend(out.iter().map(|&value| value.into())));
    }))
}

pub fn job(planet: Planet<f32>, request: &Request) -> Option<Job> {
    let terrain = if request.job() == "horizon" { &*FLAT } else { &*MOUNTAINS };
    let pairs = pairs(request);
    let [first, second] = [0, 1]
        .map(|at| pairs.iter().map(|pair| narrow::<f32, 3>(pair[at])).collect::<Vec3s<f32>>());
    let (mut vectors, range) = (Vec3s::new(), f32::INFINITY);
    match (request.job(), request.has("single")) {
        ("cells", false) => checked(move |out| planet.cells(terrain.grid(), &first, out)),
        ("ground_heights", false) => {
            checked(move |out| planet.ground_heights(terrain, &first, out))
        }
        ("ground", false) => checked(move |out| planet.ground(terrain, &first, out, &mut vectors)),
        ("cast_rays", false) => {
            checked(move |out| planet.cast_rays(terrain, &first, &second, range, out))
        }
        ("visible" | "horizon", false) => {
            checked(move |out| planet.visible(terrain, &first, &second, out))
        }
        ("ground", true) => timed(move || {
            first
                .iter()
                .try_for_each(|point| black_box(planet.ground_one(terrain, point)).map(drop))
        }),
        ("cast_rays", true) => timed(move || {
            let cast = |(origin, direction)| planet.cast_ray(terrain, origin, direction, range);
            first.iter().zip(second.iter()).try_for_each(|ray| black_box(cast(ray)).map(drop))
        }),
        ("build", false) => {
            timed(move || Terrain::from_heights(RESOLUTION, terrain.heights()).map(drop))
        }
        ("edit", false) => {
            let (mut terrain, radius) = (terrain.clone(), data::radius(request) as f32);
            timed(move || {
                first.iter().try_for_each(|center| {
                    terrain.edit(&planet, center, radius, |_, _, height| -height).map(drop)
                })
            })
        }
        _ => None,
    }
}
