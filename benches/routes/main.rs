//! Flow fields, on one thread unless a name says `shared`: `rebuild` beside Dijkstra's algorithm on a binary heap, and the
//! lookups beside `ground` and the scalar reference.
//!
//! `cargo bench --bench routes -- "rebuild 128"` runs what matches.

#![allow(missing_docs, reason = "criterion's macros define a public function")]

mod dijkstra;

use std::any::type_name;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use dijkstra::Dijkstra;
use planetoid::{
    Backend, CubeGrid, FlowField, Planet, Real, Terrain, Threads, Vec2s, Vec3s, reference,
};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

const WALKERS: usize = 100_000;
/// It is on land.
const GOAL: [f32; 3] = [0.6, 0.0, 0.8];

/// A cell's cost, from the height of its centre and a random number from 0 to 1.
type Ground = fn(f32, f32) -> f32;

const GROUNDS: [(&str, Ground); 4] = [
    ("open", |_, _| 1.0),
    ("lakes", |height, _| if height < -0.2 { f32::INFINITY } else { 1.5 + height }),
    ("costly lakes", |height, _| if height < -0.2 { 1e6 } else { 1.0 }),
    ("noise to a million", |_, random| 1e6_f32.powf(random)),
];

fn height([x, y, z]: [f32; 3]) -> f32 {
    (9.0 * x + 4.0 * y * z + 2.0).sin() * (8.0 * y).cos() + 0.2 * (31.0 * z - 17.0 * y).sin()
}

fn planet<T: Real>() -> Planet<T> {
    Planet::new(T::from(1.0)).unwrap().with_threads(Threads::Single)
}

fn costs(grid: CubeGrid, ground: Ground) -> Vec<f32> {
    let (mut centers, mut rng) = (Vec3s::new(), SmallRng::seed_from_u64(1));
    planet().cell_centers(grid, &mut centers).unwrap();
    centers.iter().map(|center| ground(height(center), rng.random())).collect()
}

fn time<R>(
    criterion: &mut Criterion,
    call: &str,
    by: &str,
    rows: usize,
    mut work: impl FnMut() -> R,
) {
    let mut group = criterion.benchmark_group(call);
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(rows as u64));
    group.bench_function(by, |bencher| bencher.iter(&mut work));
}

fn rebuilds(criterion: &mut Criterion) {
    let planet = planet::<f32>();
    for grid in [128, 1024].map(|resolution| CubeGrid::new(resolution).unwrap()) {
        let mut field = FlowField::new(&planet, grid, 1.0, &Vec3s::new()).unwrap();
        let (mut peer, home) = (Dijkstra::new(grid), planet.cell(grid, GOAL));
        for (name, ground) in GROUNDS {
            let (costs, cells) = (costs(grid, ground), grid.cell_count());
            assert!(costs[home as usize].is_finite());
            let call = format!("rebuild {} {name}", grid.resolution());
            time(criterion, &call, "f32", cells, || field.rebuild(&planet, &costs, GOAL).unwrap());
            time(criterion, &call, "Dijkstra", cells, || peer.run(&costs, home));
        }
    }

    let (grid, planet) = (CubeGrid::new(12).unwrap(), Planet::new(1.0).unwrap());
    let costs = vec![1.0; grid.cell_count()];
    time(criterion, "rebuild 12 open", "reference", costs.len(), || {
        reference::flow_field(&planet, grid, &costs, &[GOAL.map(f64::from)])
    });
}

fn lookups<T: Real>(criterion: &mut Criterion) {
    let (planet, mut rng) = (planet::<T>(), SmallRng::seed_from_u64(2));
    let random: Vec2s<T> = (0..WALKERS).map(|_| rng.random::<[f32; 2]>().map(T::from)).collect();
    let (mut walkers, mut vectors, mut numbers) = (Vec3s::new(), Vec3s::new(), Vec::new());
    planet.scatter(planet.north_pole(), T::from(4.0), &random, &mut walkers).unwrap();
    for resolution in [128, 1024] {
        let terrain = Terrain::from_fn(resolution, |[x, y, _]| x * y).unwrap();
        let costs: Vec<T> = costs(terrain.grid(), GROUNDS[1].1).into_iter().map(T::from).collect();
        for planet in Backend::supported().map(|backend| planet.with_backend(backend).unwrap()) {
            let field = FlowField::new(&planet, terrain.grid(), &costs, GOAL.map(T::from)).unwrap();
            let by = format!("{} {}", type_name::<T>(), planet.backend());
            let mut batch = |call, work: &mut dyn FnMut() -> Result<(), planetoid::Error>| {
                time(criterion, &format!("{call} {resolution}"), &by, WALKERS, || work().unwrap());
            };
            batch("directions", &mut || field.directions(&walkers, &mut vectors));
            batch("distances", &mut || field.distances(&walkers, &mut numbers));
            batch("ground", &mut || planet.ground(&terrain, &walkers, &mut numbers, &mut vectors));
            let shared = planet.with_threads(Threads::Auto);
            let field = FlowField::new(&shared, terrain.grid(), &costs, GOAL.map(T::from)).unwrap();
            batch("shared directions", &mut || field.directions(&walkers, &mut vectors));
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(250))
        .sample_size(10)
        .nresamples(2000);
    targets = rebuilds, lookups::<f32>, lookups::<f64>
}
criterion_main!(benches);
