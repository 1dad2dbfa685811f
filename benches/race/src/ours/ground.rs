//! The jobs over ground.

use std::any::Any;
use std::cell::RefCell;
use std::hint::black_box;
use std::rc::Rc;

use planetoid::{Error, Planet, Real, Terrain, Vec2s, Vec3s};
use race::ground::{RESOLUTION, height, pairs};
use race::{Job, Request, data};

use crate::{narrow, timed};

/// The terrain in this precision, which is built on first use.
fn terrain<T: Real>() -> Rc<Terrain<T>> {
    thread_local!(static BUILT: RefCell<Vec<Rc<dyn Any>>> = RefCell::default());
    BUILT.with_borrow_mut(|built| {
        built.iter().find_map(|any| any.clone().downcast().ok()).unwrap_or_else(|| {
            let sample = |direction: [T; 3]| T::from_f64(height(direction.map(Into::into)));
            let terrain = Rc::new(Terrain::from_fn(RESOLUTION, sample).unwrap());
            built.push(terrain.clone());
            terrain
        })
    })
}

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

pub fn job<T: Real>(planet: Planet<T>, request: &Request) -> Option<Job> {
    let terrain = if request.job() == "horizon" { Rc::default() } else { terrain::<T>() };
    let pairs = pairs(request);
    let [first, second] =
        [0, 1].map(|at| pairs.iter().map(|pair| narrow::<T, 3>(pair[at])).collect::<Vec3s<T>>());
    let (mut vectors, range) = (Vec3s::new(), T::from(f32::INFINITY));
    match (request.job(), request.has("single")) {
        ("cells", false) => checked(move |out| planet.cells(terrain.grid(), &first, out)),
        ("ground_heights", false) => {
            checked(move |out| planet.ground_heights(&terrain, &first, out))
        }
        ("ground", false) => checked(move |out| planet.ground(&terrain, &first, out, &mut vectors)),
        ("cast_rays", false) => {
            checked(move |out| planet.cast_rays(&terrain, &first, &second, range, out))
        }
        ("visible" | "horizon", false) => {
            checked(move |out| planet.visible(&terrain, &first, &second, out))
        }
        ("ground", true) => timed(move || {
            first
                .iter()
                .try_for_each(|point| black_box(planet.ground_one(&terrain, point)).map(drop))
        }),
        ("cast_rays", true) => timed(move || {
            let cast = |(origin, direction)| planet.cast_ray(&terrain, origin, direction, range);
            first.iter().zip(second.iter()).try_for_each(|ray| black_box(cast(ray)).map(drop))
        }),
        ("scatter", false) => {
            let numbers = data::fractions(2 * first.len());
            let random: Vec2s<T> = numbers.as_chunks().0.iter().copied().map(narrow).collect();
            timed(move || planet.scatter(planet.east_pole(), T::from(0.5), &random, &mut vectors))
        }
        ("centers_of_cells", false) => {
            let mut cells = Vec::new();
            planet.cells(terrain.grid(), &first, &mut cells).ok()?;
            timed(move || planet.centers_of_cells(terrain.grid(), &cells, &mut vectors))
        }
        ("build", false) => {
            timed(move || Terrain::from_heights(RESOLUTION, terrain.heights()).map(drop))
        }
        ("edit", false) => {
            let (mut terrain, radius) =
                (Terrain::clone(&terrain), T::from_f64(data::radius(request)));
            timed(move || {
                first.iter().try_for_each(|center| {
                    terrain.edit(&planet, center, radius, |_, _, height| -height).map(drop)
                })
            })
        }
        _ => None,
    }
}
