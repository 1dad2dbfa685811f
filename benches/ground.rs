//! Entities per second for every call over ground, beside the scalar reference, on one thread.
//!
//! `cargo bench --bench ground -- cast_rays` runs what matches.

#![allow(missing_docs, reason = "criterion's macros define a public function")]

#[path = "../tests/support/mod.rs"]
mod support;

use std::any::type_name;
use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use glam::DVec3;
use planetoid::{CubeGrid, Neighbors, Planet, Real, Terrain, Threads, Vec2s, Vec3s, reference};
use support::generate::Generator;
use support::{narrow, on_every_backend, widen};

/// As many as a grid of 26 cells an edge has.
const ROWS: usize = 6 * 26 * 26;
const RESOLUTION: u32 = 512;

fn height([x, y, z]: [f64; 3]) -> f64 {
    0.02 * (7.0 * x + 4.0 * y * z).sin() + 0.003 * (61.0 * y - 37.0 * z).sin() * (53.0 * x).sin()
}

/// What every call takes: eyes a little above the ground, and others near them.
struct Scene<T: Real> {
    terrain: Terrain<T>,
    sea: Terrain<T>,
    eyes: Vec3s<T>,
    others: Vec3s<T>,
    /// From each eye toward its other.
    ways: Vec3s<T>,
    random: Vec2s<T>,
}

impl<T: Real> Scene<T> {
    fn new() -> Self {
        let mut generator = Generator::ordinary(1);
        let mut pair = |_| {
            let place = generator.direction();
            let other = (place + generator.direction() * 0.1).normalize();
            [place, other].map(|place| place * (1.002 + height(place.into())))
        };
        let pairs: Vec<_> = (0..ROWS).map(&mut pair).collect();
        let column = |pick: fn(&[DVec3; 2]) -> DVec3| -> Vec3s<T> {
            pairs.iter().map(|pair| narrow(pick(pair).into())).collect()
        };
        Self {
            terrain: Terrain::from_fn(RESOLUTION, |at| T::from_f64(height(widen(at)))).unwrap(),
            sea: Terrain::flat(),
            eyes: column(|[eye, _]| *eye),
            others: column(|[_, other]| *other),
            ways: column(|[eye, other]| other - eye),
            random: (0..ROWS)
                .map(|_| narrow([0; 2].map(|_| generator.between(0.0, 1.0))))
                .collect(),
        }
    }
}

fn time<R>(
    criterion: &mut Criterion,
    call: &str,
    by: &str,
    rows: usize,
    mut work: impl FnMut() -> R,
) {
    let mut group = criterion.benchmark_group(call);
    group.throughput(Throughput::Elements(rows as u64));
    group.bench_function(by, |bencher| bencher.iter(&mut work));
}

fn batches<T: Real>(criterion: &mut Criterion) {
    let Scene { mut terrain, sea, eyes, others, ways, random } = Scene::<T>::new();
    let (mut cells, mut numbers, mut seen, mut vectors) =
        (Vec::new(), Vec::new(), Vec::new(), Vec3s::new());
    let (one, small) = (T::from(1.0), CubeGrid::new(26).unwrap());
    let planet = Planet::new(one).unwrap().with_threads(Threads::Single);
    for planet in on_every_backend(planet) {
        let by = format!("{} {}", type_name::<T>(), planet.backend());
        let mut batch = |call, work: &mut dyn FnMut() -> Result<(), planetoid::Error>| {
            time(criterion, call, &by, ROWS, || work().unwrap());
        };
        batch("cells", &mut || planet.cells(terrain.grid(), &eyes, &mut cells));
        batch("cell_centers", &mut || planet.cell_centers(small, &mut vectors));
        batch("scatter", &mut || planet.scatter(&eyes, one, &random, &mut vectors));
        batch("ground_heights", &mut || planet.ground_heights(&terrain, &eyes, &mut numbers));
        batch("ground", &mut || planet.ground(&terrain, &eyes, &mut numbers, &mut vectors));
        batch("cast_rays", &mut || planet.cast_rays(&terrain, &eyes, &ways, one, &mut numbers));
        batch("visible", &mut || planet.visible(&terrain, &eyes, &others, &mut seen));
        let (mut found, mut rows) = (Neighbors::new(), Vec::new());
        planet.nearest_neighbors(&eyes, 4, &mut found).unwrap();
        batch("first_visible", &mut || {
            planet.first_visible(&terrain, &eyes, &eyes, &found, &mut rows)
        });
        batch("cast_rays flat", &mut || planet.cast_rays(&sea, &eyes, &ways, one, &mut numbers));
        batch("visible flat", &mut || planet.visible(&sea, &eyes, &others, &mut seen));
    }

    let by = type_name::<T>();
    time(criterion, "edit", by, 1, || {
        terrain.edit(&planet, planet.north_pole(), T::from(0.02), |_, _, height| -height).is_ok()
    });
    time(criterion, "from_fn", by, 6 * 64 * 64, || Terrain::<T>::from_fn(64, |[x, _, _]| x));
    let image = vec![T::from(0.01); 256 * 128];
    time(criterion, "from_map", by, 6 * 64 * 64, || Terrain::from_map(&planet, 256, &image));
}

fn references(criterion: &mut Criterion) {
    let Scene { terrain, sea, eyes, others, ways, random } = Scene::<f64>::new();
    let (planet, grid) = (Planet::new(1.0).unwrap(), terrain.grid());
    let [eyes, others, ways] = [eyes, others, ways].map(|set| set.to_rows());
    let random = random.to_rows();
    // The stepped ones are slow, so they take only some rows.
    let mut each = |call, rows, work: &dyn Fn(usize) -> f64| {
        time(criterion, call, "reference", rows, || {
            (0..rows).map(black_box).map(work).sum::<f64>()
        });
    };
    each("cells", ROWS, &|row| reference::cell(&planet, grid, eyes[row]).into());
    each("cell_centers", ROWS, &|row| reference::cell_center(&planet, grid, row as u32)[0]);
    each("scatter", ROWS, &|row| reference::scatter_one(&planet, eyes[row], 1.0, random[row])[0]);
    each("ground_heights", ROWS, &|row| reference::ground_height(&planet, &terrain, eyes[row]));
    each("ground", ROWS, &|row| reference::ground_one(&planet, &terrain, eyes[row]).1[0]);
    for (cast, visible, terrain) in
        [("cast_rays", "visible", &terrain), ("cast_rays flat", "visible flat", &sea)]
    {
        each(cast, 64, &|row| reference::cast_ray(&planet, terrain, eyes[row], ways[row], 1.0));
        each(visible, 64, &|row| {
            reference::visible_one(&planet, terrain, eyes[row], others[row]).into()
        });
    }
    time(criterion, "adjacent", "any", ROWS, || {
        (0..ROWS as u32).for_each(|cell| _ = black_box(grid.adjacent(black_box(cell * 300))));
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(250))
        .sample_size(10)
        .nresamples(2000);
    targets = batches::<f32>, batches::<f64>, references
}
criterion_main!(benches);
