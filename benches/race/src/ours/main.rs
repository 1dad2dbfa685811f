//! planetoid's side of every race, through the public API.

#[path = "../../../../examples/simulation/flock.rs"]
#[allow(dead_code, reason = "only its tick is raced")]
mod flock;
mod ground;
mod neighbors;
mod rows;

use std::hint::black_box;

use planetoid::{Backend, Planet, Real, Threads, Vec3s};
use race::{Job, Request, data, rules};

fn main() {
    race::serve(|request| {
        let mut job = if request.has("f32") { job::<f32>(request) } else { job::<f64>(request) }?;
        if request.has("nested") {
            // Makes this thread one of a pool's, as the caller is inside its own rayon job.
            thread_local!(static POOL: rayon::ThreadPool = rayon::ThreadPoolBuilder::new().use_current_thread().build().unwrap());
            POOL.with(|_| job(None));
        }
        Some(job)
    });
}

fn narrow<T: Real, const N: usize>(values: [f64; N]) -> [T; N] {
    values.map(T::from_f64)
}

fn points<T: Real>(request: &Request, set: u64) -> Vec3s<T> {
    data::points(request, set).into_iter().map(narrow::<T, 3>).collect()
}

fn planet<T: Real>(request: &Request) -> Option<Planet<T>> {
    let threads = match (request.has("threads"), request.has("nested")) {
        (true, true) => Threads::CurrentPool,
        (true, false) => Threads::Auto,
        (false, _) => Threads::Single,
    };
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
        _ if request.has("ground") => ground::job(planet, request),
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
        "tiles" => {
            let (a, b) = (set(0), set(1));
            timed(move || planet.distance_tiles(&a, &b, &mut out, |tile| _ = black_box(tile)))
        }
        _ => neighbors::job(planet, request).or_else(|| rows::job(planet, request)),
    }
}
