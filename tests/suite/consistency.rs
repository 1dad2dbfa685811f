//! No result depends on the batch's length, its alignment, a row's place in it, or threads.

use planetoid::{Falloff, NeighborIndex, Planet, Real, Scratch, Search, Sum, Threads, Vec3s};

use crate::support::catalogue::{Operation, kernels, operations};
use crate::support::generate::{Generator, Kind};
use crate::support::{bits, on_every_backend};

in_both_precisions!(
    every_length_and_alignment_matches_single_calls,
    a_bad_row_is_nan_and_harms_no_other,
    threads_change_no_bit,
    every_call_fits_a_small_stack,
    one_value_stands_for_a_column,
);

/// Longer than two of the longest unrolled blocks.
const LONGEST: usize = 140;

fn all_bits<T: Real>(columns: &[Vec<T>]) -> Vec<Vec<u64>> {
    columns.iter().map(|column| column.iter().map(|&value| bits(value)).collect()).collect()
}

fn one_by_one<T: Real>(
    operation: &Operation<T>,
    planet: &Planet<T>,
    columns: &[Vec<T>],
) -> Vec<Vec<T>> {
    let mut rows = Vec::new();
    for index in 0..columns[0].len() {
        (operation.one)(
            planet,
            &columns.iter().map(|column| column[index]).collect::<Vec<_>>(),
            &mut rows,
        );
    }
    (0..operation.width)
        .map(|column| rows.iter().copied().skip(column).step_by(operation.width).collect())
        .collect()
}

fn every_length_and_alignment_matches_single_calls<T: Real>() {
    let mut generator = Generator::new(1);
    for operation in kernels::<T>().into_iter().flat_map(|operation| [operation; 3]) {
        let twins = generator.planet::<T>();
        let columns = generator.columns::<T>(&twins.exact, operation.kinds, LONGEST + 16);
        for planet in on_every_backend(twins.planet) {
            let expected = all_bits(&one_by_one(&operation, &planet, &columns));
            for len in 0..=LONGEST {
                let (rows, guard) = (len % 17..len % 17 + len, T::from(-7.0));
                let inputs: Vec<_> = columns.iter().map(|column| &column[rows.clone()]).collect();
                let mut outputs = vec![vec![guard; LONGEST + 17]; operation.width];
                let mut slices: Vec<_> =
                    outputs.iter_mut().map(|column| &mut column[rows.clone()]).collect();
                if operation.in_place {
                    slices
                        .iter_mut()
                        .zip(&inputs)
                        .for_each(|(output, input)| output.copy_from_slice(input));
                }
                (operation.batch)(&planet, &inputs, &mut slices).unwrap();
                for (got, expected) in all_bits(&outputs).iter().zip(&expected) {
                    assert_eq!(
                        got[rows.clone()],
                        expected[rows.clone()],
                        "{} of {len} on {planet:?}",
                        operation.name
                    );
                    assert!(
                        got[..rows.start]
                            .iter()
                            .chain(&got[rows.end..])
                            .all(|&spare| spare == bits(guard))
                    );
                }
            }
        }
    }
}

fn a_bad_row_is_nan_and_harms_no_other<T: Real>() {
    let mut generator = Generator::new(2);
    for operation in kernels::<T>().into_iter().flat_map(|operation| [operation; 4]) {
        let twins = generator.planet::<T>();
        let clean = generator.columns::<T>(&twins.exact, operation.kinds, 70);
        let kinds =
            operation.kinds.iter().flat_map(|&kind| std::iter::repeat_n(kind, kind.width()));
        for (column, kind) in kinds.enumerate() {
            let values = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
            for &bad in &values[..if kind == Kind::Limit { 1 } else { 3 }] {
                let (mut columns, rows) = (clean.clone(), (column % 7..70).step_by(7));
                rows.clone().for_each(|row| columns[column][row] = T::from(bad));
                for planet in on_every_backend(twins.planet) {
                    let mut expected = all_bits(&operation.run(&planet, &clean).unwrap());
                    expected.iter_mut().for_each(|column| {
                        rows.clone().for_each(|row| column[row] = bits(f32::NAN))
                    });
                    let got = all_bits(&operation.run(&planet, &columns).unwrap());
                    assert!(
                        got == expected,
                        "{} with {bad} in column {column} on {planet:?}",
                        operation.name
                    );
                }
            }
        }
    }
}

fn threads_change_no_bit<T: Real>() {
    // Enough rows that every kernel is shared on the slowest back end.
    const LEN: usize = 1_000_003;
    let pools =
        [2, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let mut generator = Generator::new(3);
    let names = ["distances", "frames", "positions", "advance", "land"];
    for operation in
        operations::<T>().into_iter().filter(|operation| names.contains(&operation.name))
    {
        let twins = generator.planet::<T>();
        let sample = generator.columns::<T>(&twins.exact, operation.kinds, 1009);
        let columns: Vec<Vec<T>> = sample
            .iter()
            .map(|column| column.iter().copied().cycle().take(LEN).collect())
            .collect();
        for (planet, pool) in on_every_backend(twins.planet).zip(pools.iter().cycle()) {
            let got = pool.install(|| {
                operation.run(&planet.with_threads(Threads::CurrentPool), &columns).unwrap()
            });
            for (got, expected) in
                got.iter().zip(all_bits(&operation.run(&planet, &sample).unwrap()))
            {
                assert!(
                    got.iter()
                        .zip(expected.iter().cycle())
                        .all(|(&got, &expected)| bits(got) == expected),
                    "{}",
                    operation.name
                );
            }
        }
    }

    let twins = generator.planet::<T>();
    let points: Vec3s<T> =
        generator.points::<T>(&twins.exact, 1009).into_iter().cycle().take(LEN).collect();
    let planet = on_every_backend(twins.planet).next().unwrap();
    let reduce = |planet: Planet<T>| {
        let (mut indices, mut heights, other) =
            (Vec::new(), Vec::new(), planet.with_center(planet.north_pole()).unwrap());
        planetoid::nearest_planets(&[planet, other], &points, &mut indices, &mut heights).unwrap();
        (planet.mean_position(&points).unwrap(), indices, heights)
    };
    for pool in &pools {
        assert!(
            pool.install(|| reduce(planet.with_threads(Threads::CurrentPool))) == reduce(planet)
        );
    }
}

fn one_value_stands_for_a_column<T: Real>() {
    let mut generator = Generator::new(4);
    let twins = generator.planet::<T>();
    for (planet, len) in on_every_backend(twins.planet)
        .flat_map(|planet| [0, 1, 31, 32, 33, 100].map(|len| (planet, len)))
    {
        let points: Vec3s<T> = generator.points::<T>(&twins.exact, len).into_iter().collect();
        let (target, fraction) = (planet.east_pole(), T::from(0.25));
        let (targets, fractions): (Vec3s<T>, _) =
            (vec![target; len].into_iter().collect(), vec![fraction; len]);
        let (mut by_value, mut by_column) = (Vec3s::new(), Vec3s::new());
        planet.interpolate(target, &points, fraction, &mut by_value).unwrap();
        planet.interpolate(&targets, &points, &fractions, &mut by_column).unwrap();
        assert_eq!((by_value.len(), &by_value), (len, &by_column));
        planet.move_toward(&mut by_value, target, fraction).unwrap();
        planet.move_toward(&mut by_column, &targets, &fractions).unwrap();
        assert_eq!(by_value, by_column);
    }
}

/// Half of what Windows gives a main thread. CI also runs this without optimisation, where stack
/// frames are largest.
fn every_call_fits_a_small_stack<T: Real>() {
    let calls = || {
        let (mut generator, exact) = (Generator::new(5), Planet::new(1.0).unwrap());
        for planet in crate::support::planets::<T>(1.0) {
            for operation in kernels::<T>() {
                let columns = generator.columns::<T>(&exact, operation.kinds, 2);
                assert_eq!(
                    operation.run(&planet, &columns).unwrap(),
                    one_by_one(&operation, &planet, &columns)
                );
            }
            let [few, many] =
                [20, 1100].map(|len| Vec3s::from(&generator.points::<T>(&exact, len)[..]));
            let (mut found, mut out) = (planetoid::Neighbors::new(), Vec::new());
            planet.distance_matrix(&few, &many, &mut out).unwrap();
            planet.distance_matrix(&many, &few, &mut out).unwrap();
            planet.neighbors_within(&few, T::from(1.0), &mut found).unwrap();
            planet.nearest_neighbors(&few, 3, &mut found).unwrap();
            assert_eq!((out.len(), found.total()), (22_000, 60));

            let mut index = NeighborIndex::in_space(&planet, &many).unwrap();
            index.set_radii(T::from(0.1)).unwrap();
            let (mut offsets, mut pulls, mut ways) = (Vec3s::new(), Vec3s::new(), Vec3s::new());
            let (near, east) = (Search::within(T::from(0.1)), [1.0, 0.0, 0.0].map(T::from));
            let cone = near.facing(east, T::from(30.0));
            for search in [cone, near.along(east, T::from(1.0))] {
                index.closest(east, search).unwrap();
                index.find(&few, search.nearest(2), &mut found).unwrap();
                index.count_among(search, &mut Vec::new(), &mut Scratch::new()).unwrap();
            }
            index.clusters(T::from(0.1), 3, &mut Vec::new(), &mut Scratch::new()).unwrap();
            for search in [near, cone.nearest(2), Search::touching(T::default()).nearest(60)] {
                let sums = &mut [
                    Sum::offsets(&mut offsets),
                    Sum::offsets(&mut pulls).weighted(Falloff::Overlap),
                    Sum::directions(&mut ways),
                ];
                index.sum_among(search, sums, &mut Scratch::new()).unwrap();
            }
            index.find_among(Search::touching(T::default()), &mut found).unwrap();
            assert!(index.closest(planet.center(), Search::anywhere()).unwrap().is_some());
        }
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(calls).unwrap().join().unwrap();
}
