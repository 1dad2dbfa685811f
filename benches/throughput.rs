//! Entities or pairs per second for every operation, beside the scalar reference, on one thread.
//!
//! `cargo bench` takes a few minutes; `cargo bench -- frames` runs what matches.

#![allow(missing_docs, reason = "criterion's macros define a public function")]

#[path = "../tests/support/mod.rs"]
mod support;

use std::any::type_name;
use std::hint::black_box;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main};
use planetoid::{
    Falloff, NeighborIndex, Neighbors, Planet, Real, Scratch, Search, Sum, Threads, Transforms,
    Vec3s, gather, nearest_planets, reference,
};
use support::catalogue::{Operation, operations};
use support::generate::Generator;
use support::{on_every_backend, widen};

const ROWS: usize = 4096;
const SIDE: usize = 512;

type Group<'a> = BenchmarkGroup<'a, WallTime>;

fn planet<T: Real>() -> Planet<T> {
    Planet::new(T::from(1.0)).unwrap().with_threads(Threads::Single)
}

fn points<T: Real>(seed: u64, len: usize) -> Vec3s<T> {
    Generator::ordinary(seed).points::<T>(&planet(), len).into_iter().collect()
}

fn group<'a>(criterion: &'a mut Criterion, name: &str, count: usize) -> Group<'a> {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(count as u64));
    group
}

/// Times `work` on each back end.
fn measure<T: Real, R>(group: &mut Group<'_>, mut work: impl FnMut(&Planet<T>) -> R) {
    for planet in on_every_backend(planet::<T>()) {
        group.bench_function(format!("{} {}", type_name::<T>(), planet.backend()), |bencher| {
            bencher.iter(|| work(&planet))
        });
    }
}

/// Times `work`, which gives `count` results, unless that has been done in the other precision.
fn measure_reference<T: Real, R>(
    group: &mut Group<'_>,
    count: usize,
    mut work: impl FnMut(&Planet<f64>) -> R,
) {
    if size_of::<T>() == 8 {
        let planet = planet();
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function("reference", |bencher| bencher.iter(|| work(&planet)));
    }
}

fn row_by_row<T: Real>(criterion: &mut Criterion) {
    for operation @ Operation { name, kinds, batch, .. } in operations::<T>() {
        let mut group = group(criterion, name, ROWS);
        let columns = Generator::ordinary(1).columns::<T>(&planet(), kinds, ROWS);
        let inputs: Vec<_> = columns.iter().map(Vec::as_slice).collect();
        let mut outputs = operation.run(&planet(), &columns).unwrap();
        let mut outputs: Vec<_> = outputs.iter_mut().map(Vec::as_mut_slice).collect();
        measure(&mut group, |planet| {
            // Without this, repeated steps would arrive at their targets and time only that.
            if name == "move_toward" {
                outputs
                    .iter_mut()
                    .zip(&inputs)
                    .for_each(|(output, input)| output.copy_from_slice(input));
            }
            batch(planet, &inputs, &mut outputs)
        });
        let rows: Vec<Vec<f64>> = (0..ROWS)
            .map(|row| columns.iter().map(|column| column[row].into()).collect())
            .collect();
        let mut results = Vec::new();
        measure_reference::<T, _>(&mut group, ROWS, |planet| {
            results.clear();
            rows.iter().for_each(|row| (operation.reference)(planet, row, &mut results));
        });
    }
}

fn matrices<T: Real>(criterion: &mut Criterion) {
    let (a, b, mut out) = (points::<T>(1, SIDE), points::<T>(2, SIDE), Vec::new());
    let mut full = group(criterion, "distance_matrix", SIDE * SIDE);
    measure(&mut full, |planet| planet.distance_matrix(&a, &b, &mut out));
    measure_reference::<T, _>(&mut full, SIDE, |planet| {
        b.iter().map(|to| reference::distance(planet, [1.0; 3], widen(to))).sum::<f64>()
    });
    full.finish();
    measure(&mut group(criterion, "pairwise_distances", SIDE * (SIDE - 1) / 2), |planet| {
        planet.pairwise_distances(&a, &mut out)
    });
    measure(&mut group(criterion, "distance_tiles", SIDE * SIDE), |planet| {
        planet.distance_tiles(&a, &b, &mut out, |tile| _ = black_box(tile))
    });

    let matrices: Vec<[T; 16]> =
        a.iter().map(|up| std::array::from_fn(|at| up[at % 4 % 3])).collect();
    let transforms = Transforms::column_major(&matrices);
    let mut rows = group(criterion, "transform_distances", SIDE);
    measure(&mut rows, |planet| planet.transform_distances(transforms, transforms, &mut out));
    measure_reference::<T, _>(&mut rows, SIDE, |planet| {
        matrices
            .iter()
            .map(|&to| reference::transform_distance(planet, [1.0; 16], widen(to)))
            .sum::<f64>()
    });
    rows.finish();
    let mut full = group(criterion, "transform_distance_matrix", SIDE * SIDE);
    measure(&mut full, |planet| planet.transform_distance_matrix(transforms, transforms, &mut out));
}

fn neighbors<T: Real>(criterion: &mut Criterion) {
    const LEN: usize = 10_000;
    let (birds, others, mut found, radius) =
        (points::<T>(1, LEN), points::<T>(2, LEN), Neighbors::new(), T::from(0.08));
    let mut within = group(criterion, "neighbors_within", LEN);
    measure(&mut within, |planet| planet.neighbors_within(&birds, radius, &mut found));
    let targets: Vec<_> = birds.iter().map(widen).collect();
    measure_reference::<T, _>(&mut within, 1, |planet| {
        reference::nearest_within(planet, &targets, [1.0; 3], LEN, 0.08)
    });
    within.finish();
    measure(&mut group(criterion, "close_pairs", LEN), |planet| {
        planet.close_pairs(&birds, radius, &mut found)
    });
    measure(&mut group(criterion, "nearest_neighbors", LEN), |planet| {
        planet.nearest_neighbors(&birds, 8, &mut found)
    });
    measure(&mut group(criterion, "nearest_neighbors_within", LEN), |planet| {
        planet.nearest_neighbors_within(&birds, 8, radius, &mut found)
    });
    let mut index = NeighborIndex::new(&planet(), &birds).unwrap();
    measure(&mut group(criterion, "index_and_nearest", LEN), |planet| {
        index.rebuild(planet, &birds).and_then(|()| index.nearest(&others, 8, &mut found))
    });
}

fn one_index<T: Real>(criterion: &mut Criterion) {
    const LEN: usize = 10_000;
    let (birds, others, radius) = (points::<T>(1, LEN), points::<T>(2, LEN), T::from(0.1));
    let teams: Vec<u32> = (0..LEN).map(|row| 1 << (row % 4)).collect();
    let enemies: Vec<_> = teams.iter().map(|team| !team).collect();
    let (mut index, mut found) =
        (NeighborIndex::in_space(&planet(), &birds).unwrap(), Neighbors::new());
    measure(&mut group(criterion, "rebuild", LEN), |planet| index.rebuild(planet, &birds));
    let east = [1.0, 0.0, 0.0].map(T::from);
    for (name, search) in [
        ("find_within", Search::within(radius)),
        ("find_touching", Search::touching(T::default()).once()),
        ("find_facing", Search::within(radius).facing(east, T::from(30.0))),
        ("find_along", Search::touching(T::default()).along(east, radius).nearest(1)),
        ("find_nearest_enemy", Search::anywhere().nearest(1).matching(&enemies)),
    ] {
        measure(&mut group(criterion, name, LEN), |planet| {
            index.rebuild(planet, &birds)?;
            index.set_groups(&teams)?;
            index.set_radii(T::from(0.03))?;
            index.find_among(search, &mut found)
        });
    }
    measure(&mut group(criterion, "closest", LEN), |planet| {
        index.rebuild(planet, &birds)?;
        others
            .iter()
            .try_for_each(|point| black_box(index.closest(point, Search::anywhere())).map(drop))
    });
    let (mut flow, mut pushes, mut scratch) = (Vec3s::new(), Vec3s::new(), Scratch::new());
    measure(&mut group(criterion, "sum_among", LEN), |planet| {
        index.rebuild(planet, &birds)?;
        let sums = &mut [
            Sum::vectors(&others, &mut flow).mean(),
            Sum::directions(&mut pushes).weighted(Falloff::Overlap),
        ];
        index.sum_among(Search::within(radius), sums, &mut scratch)
    });
    let mut numbers = Vec::new();
    for (name, radius) in [("sparse", radius), ("dense", T::from(1.0))] {
        measure(&mut group(criterion, &format!("count_among_{name}"), LEN), |planet| {
            index.rebuild(planet, &birds)?;
            index.count_among(Search::within(radius), &mut numbers, &mut scratch)
        });
        measure(&mut group(criterion, &format!("clusters_{name}"), LEN), |planet| {
            index.rebuild(planet, &birds)?;
            index.clusters(radius, 5, &mut numbers, &mut scratch)
        });
    }
    group(criterion, "gather", LEN).bench_function(type_name::<T>(), |bencher| {
        bencher.iter(|| gather(&birds, index.order(), &mut flow))
    });
}

fn the_rest<T: Real>(criterion: &mut Criterion) {
    let (mut birds, mut indices, mut heights) = (points::<T>(1, ROWS), Vec::new(), Vec::new());
    let (mut rows, exact): (_, Vec<_>) = (birds.to_rows(), birds.iter().map(widen).collect());
    let mut mean = group(criterion, "mean_position", ROWS);
    measure(&mut mean, |planet| planet.mean_position(&birds));
    measure_reference::<T, _>(&mut mean, ROWS, |planet| reference::mean_position(planet, &exact));
    mean.finish();

    let mut nearest = group(criterion, "nearest_planets", ROWS);
    measure(&mut nearest, |planet| {
        nearest_planets(&[*planet; 4], &birds, &mut indices, &mut heights)
    });
    measure_reference::<T, _>(&mut nearest, ROWS, |planet| {
        exact
            .iter()
            .for_each(|&point| _ = black_box(reference::nearest_planet(&[*planet; 4], point)))
    });
    nearest.finish();

    let mut convert = group(criterion, "convert", ROWS);
    convert.bench_function(format!("{} to columns", type_name::<T>()), |bencher| {
        bencher.iter(|| birds.copy_from_rows(&rows))
    });
    convert.bench_function(format!("{} to rows", type_name::<T>()), |bencher| {
        bencher.iter(|| birds.copy_to_rows(&mut rows))
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400))
        .sample_size(10)
        .nresamples(2000);
    targets = matrices::<f32>, matrices::<f64>, row_by_row::<f32>, row_by_row::<f64>,
        neighbors::<f32>, neighbors::<f64>, one_index::<f32>, one_index::<f64>,
        the_rest::<f32>, the_rest::<f64>
}
criterion_main!(benches);
