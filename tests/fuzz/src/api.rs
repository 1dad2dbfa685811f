//! No input may make a call panic, hang or abort, and neighbours must still equal brute force.
//!
//! `cargo fuzz run --fuzz-dir tests/fuzz --sanitizer none api -- -len_control=0 -timeout=20`
//!
//! A search or a terrain takes hundreds of bytes to describe, and `-len_control=0` allows inputs
//! that long from the start.
#![no_main]

mod ground;
mod routes;
mod search;
mod sums;
#[path = "../../support/mod.rs"]
mod support;

use libfuzzer_sys::arbitrary::{Arbitrary, Result, Unstructured};
use planetoid::{
    Backend, Columns, NeighborIndex, Neighbors, Planet, Real, Threads, Transforms, Vec3s,
    nearest_planets,
};
use support::{catalogue::operations, generate::AXES};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Unstructured::new(bytes);
    _ = if input.arbitrary().unwrap_or(false) {
        exercise::<f32>(&mut input)
    } else {
        exercise::<f64>(&mut input)
    };
});

trait Number: Real + for<'a> Arbitrary<'a> {}
impl<T: Real + for<'a> Arbitrary<'a>> Number for T {}

/// Any bits, or one of the small numbers that make points coincide.
fn number<T: Number>(input: &mut Unstructured<'_>) -> Result<T> {
    match input.arbitrary::<i8>()? {
        small @ -64..64 => Ok(T::from(f32::from(small) / 4.0)),
        _ => input.arbitrary(),
    }
}

fn numbers<T: Number, const N: usize>(input: &mut Unstructured<'_>) -> Result<[T; N]> {
    let mut values = [T::default(); N];
    values
        .iter_mut()
        .try_for_each(|value| number(input).map(|number| *value = number))
        .map(|()| values)
}

/// A number of neighbours, of any order of magnitude.
fn count(input: &mut Unstructured<'_>) -> Result<usize> {
    match input.arbitrary::<u8>()? {
        small @ 0..200 => Ok(small.into()),
        _ => Ok(input.arbitrary::<usize>()? >> input.int_in_range(0..=63)?),
    }
}

/// A limit on results or pairs. Input that has run out gives zeros, and so the highest.
fn limit(input: &mut Unstructured<'_>) -> Result<usize> {
    Ok(2 * usize::from(u16::MAX - input.arbitrary::<u16>()?))
}

/// A column that repeats a few values, and now and then has another length than `len`.
fn column<V: Copy>(
    input: &mut Unstructured<'_>,
    len: usize,
    value: fn(&mut Unstructured<'_>) -> Result<V>,
) -> Result<Vec<V>> {
    let len = if input.int_in_range(0..=39)? == 39 { input.int_in_range(0..=300)? } else { len };
    let values = (0..input.int_in_range(1..=24)?).map(|_| value(input));
    Ok(values.collect::<Result<Vec<V>>>()?.into_iter().cycle().take(len).collect())
}

/// `count` columns that are mostly of one length.
fn columns<T: Number>(input: &mut Unstructured<'_>, count: usize) -> Result<Vec<Vec<T>>> {
    let len = input.int_in_range(0..=300)?;
    (0..count).map(|_| column(input, len, number)).collect()
}

fn points<T: Number>(input: &mut Unstructured<'_>) -> Result<Vec3s<T>> {
    let columns = columns::<T>(input, 3)?;
    let rows = columns[0].iter().zip(&columns[1]).zip(&columns[2]);
    Ok(rows.map(|((&x, &y), &z)| [x, y, z]).collect())
}

fn planet<T: Number>(input: &mut Unstructured<'_>) -> Result<Planet<T>> {
    let mut planet = Planet::new(number(input)?)
        .or(Planet::new(T::from(1.0)))
        .unwrap()
        .with_axes(*input.choose(&AXES)?);
    if input.arbitrary()? {
        planet = planet.inverted();
    }
    for _ in 0..input.int_in_range(0..=5)? {
        let changed = match input.int_in_range(0..=6)? {
            0 => planet.with_center(numbers::<T, 3>(input)?),
            1 => planet.with_rotation(numbers::<T, 4>(input)?),
            2 => planet.with_velocity(numbers::<T, 3>(input)?),
            3 => planet.with_angular_velocity(numbers::<T, 3>(input)?),
            4 => planet.at(number(input)?),
            5 => planet.with_backend(*input.choose(&Backend::supported().collect::<Vec<_>>())?),
            _ => Ok(planet.with_threads(*input.choose(&[Threads::Single, Threads::CurrentPool])?)),
        };
        planet = changed.unwrap_or(planet);
    }
    Ok(planet)
}

fn exercise<T: Number>(input: &mut Unstructured<'_>) -> Result<()> {
    let planet = planet::<T>(input)?;
    match input.int_in_range(0..=4)? {
        0 => search::exercise(&planet, input),
        1 => ground::exercise(&planet, input),
        2 => row_by_row(&planet, input),
        3 => routes::exercise(&planet, input),
        _ => whole_sets(planet, input),
    }
}

/// Any operation of the catalogue.
fn row_by_row<T: Number>(planet: &Planet<T>, input: &mut Unstructured<'_>) -> Result<()> {
    let operation = *input.choose(&operations::<T>())?;
    let columns = columns::<T>(input, operation.kinds.iter().map(|kind| kind.width()).sum())?;
    _ = operation.run(planet, &columns);
    let row: Vec<_> =
        columns.iter().map(|column| column.first().copied().unwrap_or_default()).collect();
    (operation.one)(planet, &row, &mut Vec::new());
    Ok(())
}

/// Matrices, means, and the shorthands for searches.
fn whole_sets<T: Number>(planet: Planet<T>, input: &mut Unstructured<'_>) -> Result<()> {
    let (choice, radius, k) = (input.int_in_range(0..=5)?, number::<T>(input)?, count(input)?);
    let sets = [columns::<T>(input, 3)?, columns::<T>(input, 3)?];
    let [a, b] = sets.each_ref().map(|set| Columns([&set[0][..], &set[1], &set[2]]));
    let (mut out, mut found) = (Vec::new(), Neighbors::with_limit(limit(input)?));
    match choice {
        0 => {
            _ = (
                planet.pairwise_distances(a, &mut out),
                planet.distance_tiles(a, b, &mut out, |tile| _ = tile.iter().count()),
            )
        }
        1 => {
            _ = (
                planet.mean_position(a),
                nearest_planets(&[planet, self::planet(input)?], a, &mut Vec::new(), &mut out),
            )
        }
        2 => {
            let [a, b] = [a, b].map(|set| set.0[0].as_chunks().0);
            let (a, b) = (Transforms::row_major(a), Transforms::column_major(b));
            _ = (
                planet.transform_distances(a, b, &mut out),
                planet.transform_distance_matrix(a, b, &mut out),
            );
            _ = Vec3s::<T>::from(sets[0][0].as_chunks().0).copy_to_rows(out.as_chunks_mut().0);
        }
        3 => {
            _ = (
                planet.close_pairs(a, radius, &mut found),
                planet.neighbors_within(a, radius, &mut found),
                planet.nearest_neighbors(a, k, &mut found),
                planet.nearest_neighbors_within(a, k, radius, &mut found),
                found.pairs().count(),
            )
        }
        _ => {
            let Ok(index) = NeighborIndex::new(&planet, b) else { return Ok(()) };
            let result = if choice == 4 {
                index.within(a, radius, &mut found)
            } else {
                index.nearest_within(a, k, radius, &mut found)
            };
            if result.is_ok() && planet.distance_matrix(a, b, &mut out).is_ok() {
                for (entity, row) in out.chunks(index.len().max(1)).enumerate() {
                    let within = row.iter().filter(|&&distance| distance <= radius).count();
                    assert_eq!(
                        found.indices(entity).len(),
                        if choice == 4 { within } else { within.min(k) }
                    );
                }
                assert!(
                    found
                        .pairs()
                        .all(|(i, j, distance)| out[i as usize * index.len() + j as usize]
                            == distance)
                );
            }
        }
    }
    Ok(())
}
