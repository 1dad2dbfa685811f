//! planetoid's side of every race, through the public API.

#[path = "../../../../examples/armies/army.rs"]
mod army;
#[path = "../../../../examples/armies/combat.rs"]
mod combat;
#[path = "../../../../examples/simulation/flock.rs"]
#[allow(dead_code, reason = "only its tick is raced")]
mod flock;
mod games;
mod ground;
#[path = "../../../../examples/armies/islands.rs"]
mod islands;
mod neighbors;
mod rows;

use planetoid::{Backend, Planet, Real, Threads, Vec3s};
use race::{Job, Request, data, rules};

fn main() {
    race::serve(|request| match (request.has("ground"), request.has("f32")) {
        (true, _) => ground::job(planet(request)?, request),
        (false, true) => games::job(planet(request)?, request).or_else(|| job::<f32>(request)),
        (false, false) => job::<f64>(request),
    });
}

fn narrow<T: Real, const N: usize>(values: [f64; N]) -> [T; N] {
    values.map(T::from_f64)
}

fn points<T: Real>(request: &Request, set: u64) -> Vec3s<T> {
    data::points(request, set).into_iter().map(narrow::<T, 3>).collect()
}

fn planet<T: Real>(request: &Request) -> Option<Planet<T>> {
    let threads = if request.has("threads") { Threads::Auto } else { Threads::Single };
    let mut planet = Planet::new(T::from(1.0))
        .ok()?
        .with_threads(threads)
        .with_angular_velocity(narrow(data::SPIN))
        .ok()?;
    if request.has("rotated") {
        planet = planet
            .with_center(narrow(data::CENTER))
            .ok()?
            .with_rotation(narrow(data::ROTATION))
            .ok()?;
    }
    let named = [("portable", Backend::Portable), ("avx2", Backend::Avx2)]
        .into_iter()
        .find(|(word, _)| request.has(word));
    planet.with_backend(named.map_or(Backend::best(), |(_, backend)| backend)).ok()
}

/// A job with no results to check.
fn timed(mut work: impl FnMut() -> Result<(), planetoid::Error> + 'static) -> Option<Job> {
    Some(Box::new(move |_| work().unwrap()))
}

fn job<T: Real>(request: &Request) -> Option<Job> {
    let planet = planet::<T>(request)?;
    let mut out = Vec::new();
    let set = |set| points::<T>(request, set);
    match request.job() {
        "matrix" => {
            let (a, b) = (set(0), set(1));
            Some(Box::new(move |results| {
                planet.distance_matrix(&a, &b, &mut out).unwrap();
                if let Some(results) = results {
                    results
                        .extend(out.iter().step_by(b.len() + 1).map(|&distance| distance.into()));
                }
            }))
        }
        "pairwise" => {
            let a = set(0);
            timed(move || planet.pairwise_distances(&a, &mut out))
        }
        _ => neighbors::job(planet, request).or_else(|| rows::job(planet, request)),
    }
}
