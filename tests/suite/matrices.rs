//! Every form of matrix holds the same bits. `differential` holds those to the reference.

use glam::{DMat4, DQuat};
use planetoid::{Columns, Planet, Real, Threads, Transforms, Vec3s, reference};

use crate::support::generate::Generator;
use crate::support::{assert_near, bits, bound, narrow, on_every_backend, widen};

in_both_precisions!(
    every_shape_holds_the_same_bits,
    pairwise_is_the_upper_triangle,
    tiles_cover_the_matrix_once,
    threads_change_no_bit,
    distance_is_symmetric_and_zero_from_itself,
    many_transforms_match_single_calls,
    transforms_match_the_reference,
);

/// A planet on each back end, with awkward points of which one is NaN.
fn scenes<T: Real>(seed: u64, len: usize) -> impl Iterator<Item = (Planet<T>, Vec<[T; 3]>)> {
    let mut generator = Generator::new(seed);
    let twins = generator.planet::<T>();
    let mut points = generator.points::<T>(&twins.exact, len);
    points[5][1] = T::from(f32::NAN);
    on_every_backend(twins.planet).map(move |planet| (planet, points.clone()))
}

fn matrix<T: Real>(planet: &Planet<T>, a: &[[T; 3]], b: &[[T; 3]]) -> Vec<u64> {
    let mut out = Vec::new();
    planet.distance_matrix(&Vec3s::from(a), &Vec3s::from(b), &mut out).unwrap();
    out.into_iter().map(bits).collect()
}

fn pairwise<T: Real>(planet: &Planet<T>, points: &[[T; 3]]) -> Vec<u64> {
    let mut out = Vec::new();
    planet.pairwise_distances(&Vec3s::from(points), &mut out).unwrap();
    out.into_iter().map(bits).collect()
}

fn every_shape_holds_the_same_bits<T: Real>() {
    const DISTINCT: usize = 37;
    for (planet, sample) in scenes::<T>(1, DISTINCT) {
        let single: Vec<Vec<_>> = sample
            .iter()
            .map(|&a| sample.iter().map(|&b| matrix(&planet, &[a], &[b])[0]).collect())
            .collect();
        let points: Vec<_> = sample.iter().copied().cycle().take(8200).collect();
        let thin = (0..=140).flat_map(|m| [(0, m), (3, m), (70, m), (531, m)]);
        for (n, m) in
            thin.chain([(2100, 1), (2100, 3), (1, 2100), (65, 1024), (129, 1025), (65, 8200)])
        {
            let expected: Vec<_> =
                (0..n * m).map(|at| single[at / m % DISTINCT][at % m % DISTINCT]).collect();
            assert!(
                matrix(&planet, &points[..n], &points[..m]) == expected,
                "{n} x {m} on {}",
                planet.backend()
            );
        }
    }
}

fn pairwise_is_the_upper_triangle<T: Real>() {
    for (planet, points) in scenes::<T>(2, 4170) {
        for n in (0..=140).chain([1024, 1025, 1026, 4170]) {
            let (full, got) =
                (matrix(&planet, &points[..n], &points[..n]), pairwise(&planet, &points[..n]));
            assert_eq!(got.len(), n * n.saturating_sub(1) / 2);
            let mut pairs = (0..n).flat_map(|i| (i + 1..n).map(move |j| (i, j)));
            assert!(
                pairs.all(|(i, j)| got[i * (2 * n - i - 3) / 2 + j - 1] == full[i * n + j]),
                "{n} on {}",
                planet.backend()
            );
        }
    }
}

fn tiles_cover_the_matrix_once<T: Real>() {
    for ((planet, points), (n, m)) in scenes::<T>(3, 4200).flat_map(|scene| {
        [(0, 9), (9, 0), (4200, 5), (2, 4200), (2049, 2050)].map(|shape| (scene.clone(), shape))
    }) {
        let (mut seen, mut scratch) = (vec![None; n * m], Vec::new());
        let visit = |tile: planetoid::Tile<'_, T>| {
            for (row, distances) in tile.iter() {
                for (column, &distance) in tile.columns.clone().zip(distances) {
                    assert_eq!(seen[row * m + column].replace(bits(distance)), None);
                }
            }
        };
        planet
            .distance_tiles(
                &Vec3s::from(&points[..n]),
                &Vec3s::from(&points[..m]),
                &mut scratch,
                visit,
            )
            .unwrap();
        assert!(
            seen.into_iter().eq(matrix(&planet, &points[..n], &points[..m]).into_iter().map(Some))
        );
        assert!(scratch.len() <= 1 << 22);
    }
}

fn threads_change_no_bit<T: Real>() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let (planet, points) = scenes::<T>(4, 200_000).next().unwrap();
    let shared = planet.with_threads(Threads::CurrentPool);
    for (n, m) in [(700, 1100), (3, 200_000), (200_000, 3)] {
        assert!(
            pool.install(|| matrix(&shared, &points[..n], &points[..m]))
                == matrix(&planet, &points[..n], &points[..m])
        );
    }
    assert!(
        pool.install(|| pairwise(&shared, &points[..1500])) == pairwise(&planet, &points[..1500])
    );
}

fn distance_is_symmetric_and_zero_from_itself<T: Real>() {
    const LEN: usize = 100;
    for (planet, points) in (0..12).flat_map(|seed| scenes::<T>(seed, LEN)) {
        let (full, buffer, mut row) =
            (matrix(&planet, &points, &points), Vec3s::from(&points[..]), Vec::new());
        for (i, &point) in points.iter().enumerate() {
            planet.distances(point, Columns(buffer.columns()), &mut row).unwrap();
            let zero = bits(if i == 5 { f32::NAN } else { 0.0 });
            assert_eq!((full[i * LEN + i], bits(row[i])), (zero, zero));
            for (j, &other) in points.iter().enumerate() {
                assert_eq!(
                    (full[i * LEN + j], bits(row[j])),
                    (full[j * LEN + i], bits(planet.distance(other, point)))
                );
            }
        }
    }
}

/// Enough of them for several strips, and for threads.
fn many_transforms_match_single_calls<T: Real>() {
    let mut generator = Generator::new(6);
    let turn = |_| DQuat::from_axis_angle(generator.direction(), generator.between(0.0, 6.0));
    let flat = |turn| narrow::<T, 16>(DMat4::from_quat(turn).to_cols_array());
    let matrices: Vec<_> = (0..100_001).map(turn).map(flat).collect();
    let planet = Planet::new(T::from(3.0)).unwrap().with_backend(planetoid::Backend::Portable);
    let planet = planet.unwrap();
    let mut out = Vec::new();
    for (from, to) in [(&matrices[1..], &matrices[..100_000]), (&matrices[..1], &matrices[1..])] {
        let [a, b] = [from, to].map(Transforms::column_major);
        planet.transform_distances(a, b, &mut out).unwrap();
        let expected = from.iter().cycle().zip(to).map(|(&a, &b)| planet.transform_distance(a, b));
        assert!(out.iter().copied().eq(expected));
    }

    let [one, many] = [&matrices[..1], &matrices[..700]].map(Transforms::column_major);
    let mut matrix = Vec::new();
    planet.transform_distances(one, many, &mut out).unwrap();
    for (from, to) in [(one, many), (many, one)] {
        planet.transform_distance_matrix(from, to, &mut matrix).unwrap();
        assert_eq!(matrix.len(), 700);
        matrix.iter().zip(&out).for_each(|(&a, &b)| assert_near(a, b.into(), 6.0 * bound::<T>()));
    }
}

fn transforms_match_the_reference<T: Real>() {
    let mut generator = Generator::new(5);
    for len in [1, 7, 32, 75].repeat(6) {
        let twins = generator.planet::<T>();
        let mut transform = |_| {
            let scale = (generator.direction().abs() + 0.1) * generator.pick(&[1.0, 1e-12, 1e12]);
            let rotation =
                DQuat::from_axis_angle(generator.direction(), generator.between(0.0, 6.0));
            DMat4::from_scale_rotation_translation(scale, rotation, generator.direction() * 100.0)
        };
        let sets: [Vec<_>; 2] =
            [(0..len).map(&mut transform).collect(), (0..len).map(&mut transform).collect()];
        let flat = |arrange: fn(&DMat4) -> DMat4| {
            sets.each_ref().map(|set| {
                set.iter().map(|m| narrow::<T, 16>(arrange(m).to_cols_array())).collect::<Vec<_>>()
            })
        };
        let ([a, b], [a_rows, b_rows]) = (flat(|m| *m), flat(DMat4::transpose));
        let tolerance = bound::<T>() * twins.exact.radius();
        for planet in on_every_backend(twins.planet) {
            let [mut by_columns, mut by_rows, mut to_one, mut all] = [const { Vec::new() }; 4];
            planet
                .transform_distances(
                    Transforms::column_major(&a),
                    Transforms::column_major(&b),
                    &mut by_columns,
                )
                .unwrap();
            planet
                .transform_distances(
                    Transforms::row_major(&a_rows),
                    Transforms::row_major(&b_rows),
                    &mut by_rows,
                )
                .unwrap();
            planet
                .transform_distances(
                    Transforms::column_major(&a),
                    Transforms::row_major(&b_rows[..1]),
                    &mut to_one,
                )
                .unwrap();
            planet
                .transform_distance_matrix(
                    Transforms::row_major(&a_rows),
                    Transforms::column_major(&b),
                    &mut all,
                )
                .unwrap();
            assert_eq!((by_columns.len(), &by_columns), (len, &by_rows));
            for i in 0..len {
                assert_eq!(
                    [by_columns[i], to_one[i]],
                    [b[i], b[0]].map(|other| planet.transform_distance(a[i], other))
                );
                let expected = |j: usize| {
                    reference::transform_distance(&twins.exact, widen(a[i]), widen(b[j]))
                };
                assert_near(by_columns[i], expected(i), tolerance);
                (0..len).for_each(|j| assert_near(all[i * len + j], expected(j), tolerance));
            }
        }
    }
}
