//! Searches, sums and the simulation's tick. Each job among a crowd includes building its index,
//! unless the request says `kept`.

use std::hint::black_box;

use planetoid::{Falloff, NeighborIndex, Neighbors, Planet, Real, Scratch, Search, Sum, Vec3s};
use race::{Job, Request, data};

use crate::flock::{Flock, Sky};
use crate::{narrow, points, timed};

pub fn job<T: Real>(planet: Planet<T>, request: &Request) -> Option<Job> {
    match request.job() {
        "build" | "within" | "nearest" | "enemies" | "touching" | "sums" => among(planet, request),
        "nearest_targets" => from_others(planet, request),
        "first_hits" => first_hits(planet, request),
        "tick" => tick(planet),
        _ => None,
    }
}

fn index<T: Real>(planet: &Planet<T>, request: &Request, targets: &Vec3s<T>) -> NeighborIndex<T> {
    let new = if request.has("space") { NeighborIndex::in_space } else { NeighborIndex::new };
    new(planet, targets).unwrap()
}

fn among<T: Real>(planet: Planet<T>, request: &Request) -> Option<Job> {
    let crowd = points::<T>(request, 0);
    let mut index = index(&planet, request, &crowd);
    let (mut found, is_kept) = (Neighbors::new(), request.has("kept"));
    let radius = || T::from_f64(data::radius(request));
    type Question<T> = Box<dyn FnMut(&mut NeighborIndex<T>) -> Result<usize, planetoid::Error>>;
    let mut question: Question<T> = match request.job() {
        "within" | "nearest" => {
            let is_limited = request.job() == "within" || request.has("limited");
            let mut search = if is_limited { Search::within(radius()) } else { Search::anywhere() };
            if request.job() == "nearest" {
                search = search.nearest(request.number("k"));
            }
            let forwards = request.has("cone").then(|| vectors(data::headings(request)));
            Box::new(move |index| {
                let search = match &forwards {
                    Some(forwards) => search.facing(forwards, T::from(30.0)),
                    None => search,
                };
                index.find_among(search, &mut found).map(|()| found.total())
            })
        }
        "enemies" => {
            let teams = data::teams(&data::points(request, 0));
            let enemies: Vec<_> = teams.iter().map(|team| !team).collect();
            Box::new(move |index| {
                index.set_groups(&teams)?;
                index
                    .find_among(Search::anywhere().nearest(1).matching(&enemies), &mut found)
                    .map(|()| found.total())
            })
        }
        "touching" => {
            // Two sizes add up to 1 in root mean square, so this has as many results as `within`.
            let size = |fraction: f64| (0.4 + 0.6 * fraction) / 2.02_f64.sqrt();
            let sizes = data::fractions(crowd.len()).into_iter().map(size);
            let radii: Vec<_> = sizes.map(|size| T::from_f64(size) * radius()).collect();
            index.set_radii(&radii).ok()?;
            Box::new(move |index| {
                if !is_kept {
                    index.set_radii(&radii)?;
                }
                index.find_among(Search::touching(T::default()), &mut found).map(|()| found.total())
            })
        }
        "sums" => {
            let (radius, velocities) = (radius(), points::<T>(request, 1));
            // These have as many results as the one radius.
            let reach = |fraction: f64| T::from_f64(0.793 + 0.4 * fraction) * radius;
            let radii: Vec<_> = data::fractions(crowd.len()).into_iter().map(reach).collect();
            // Only a kept index still has these groups when it is asked.
            let masks = vec![1; crowd.len()];
            index.set_groups(&masks).ok()?;
            let [has_radii, has_masks, is_smooth] =
                ["radii", "masks", "smooth"].map(|word| request.has(word));
            let (mut counts, mut scratch) = (Vec::new(), Scratch::new());
            let [mut flow, mut pull, mut crowding] = [const { Vec3s::new() }; 3];
            Box::new(move |index| {
                let mut search =
                    if has_radii { Search::within(&radii) } else { Search::within(radius) };
                if has_masks {
                    search = search.matching(&masks);
                }
                if is_smooth {
                    let sums = &mut [
                        Sum::weights(&mut counts).weighted(Falloff::Smooth(radius)),
                        Sum::vectors(&velocities, &mut flow)
                            .weighted(Falloff::Smooth(radius))
                            .mean(),
                        Sum::offsets(&mut pull).mean(),
                        Sum::directions(&mut crowding).weighted(Falloff::Linear(radius)),
                    ];
                    return index.sum_among(search, sums, &mut scratch).map(|()| 0);
                }
                let sums = &mut [
                    Sum::weights(&mut counts),
                    Sum::vectors(&velocities, &mut flow).mean(),
                    Sum::offsets(&mut pull),
                    Sum::offsets(&mut crowding)
                        .weighted(Falloff::InverseSquare { near: T::from(0.002) }),
                ];
                index.sum_among(search, sums, &mut scratch).map(|()| 0)
            })
        }
        _ => Box::new(|_| Ok(0)),
    };
    Some(Box::new(move |results| {
        if !is_kept {
            index.rebuild(&planet, &crowd).unwrap();
        }
        let total = question(&mut index).unwrap();
        results.into_iter().for_each(|results| results.push(total as f64));
    }))
}

fn from_others<T: Real>(planet: Planet<T>, request: &Request) -> Option<Job> {
    let queries = points::<T>(&Request(format!("n={}", request.number("n"))), 0);
    let index = index(&planet, request, &points(request, 1));
    let (k, mut found) = (request.number("k"), Neighbors::new());
    if request.has("single") {
        assert_eq!(k, 1, "`closest` finds one");
        return timed(move || {
            queries
                .iter()
                .try_for_each(|point| black_box(index.closest(point, Search::anywhere())).map(drop))
        });
    }
    timed(move || index.nearest(&queries, k, &mut found))
}

fn first_hits<T: Real>(planet: Planet<T>, request: &Request) -> Option<Job> {
    let data::Rays { origins, directions, range, centers, radius } = data::rays(request);
    let [origins, directions, centers] = [origins, directions, centers].map(vectors::<T>);
    let (mut index, mut found) =
        (NeighborIndex::in_space(&planet, &centers).ok()?, Neighbors::new());
    index.set_radii(T::from_f64(radius)).ok()?;
    Some(Box::new(move |results| {
        let search = Search::touching(T::default()).along(&directions, T::from_f64(range));
        index.find(&origins, search.nearest(1), &mut found).unwrap();
        results.into_iter().for_each(|results| results.push(found.total() as f64));
    }))
}

fn vectors<T: Real>(rows: Vec<[f64; 3]>) -> Vec3s<T> {
    rows.into_iter().map(narrow::<T, 3>).collect()
}

/// As many ticks as it takes to sort the birds once, from formed flocks.
fn tick<T: Real>(settings: Planet<T>) -> Option<Job> {
    let planet =
        Planet::new(data::FLOCKS_RADIUS).ok()?.with_angular_velocity([0.0, 0.05, 0.0]).ok()?;
    let planet = planet.with_threads(settings.threads()).with_backend(settings.backend()).ok()?;
    let [birds, velocities] = [0, 1].map(|set| Vec3s::from(&data::birds(set)[..]));
    let mut flock = Flock::new(planet, Sky::LOW, birds.len()).ok()?;
    (flock.birds, flock.velocities) = (birds, velocities);
    timed(move || (0..race::rules::TICKS_BETWEEN_SORTS).try_for_each(|_| flock.tick()))
}
