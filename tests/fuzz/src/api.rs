//! No input may make a call panic, hang or abort, and neighbours must still equal brute force.
//!
//! `cargo +nightly fuzz run --fuzz-dir tests/fuzz --sanitizer none api`
#![no_main]

mod ground;
#[path = "../../support/mod.rs"]
mod support;

use libfuzzer_sys::arbitrary::{Arbitrary, Result, Unstructured};
use planetoid::{
    Backend, Columns, Falloff, NeighborIndex, Neighbors, Planet, Real, Scratch, Search, Sum,
    Transforms, Vec3s, nearest_planets,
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

/// `count` columns that are mostly of one length, and repeat a few values.
fn columns<T: Number>(input: &mut Unstructured<'_>, count: usize) -> Result<Vec<Vec<T>>> {
    let len = input.int_in_range(0..=300)?;
    let column = |_| {
        let len = if input.ratio(1, 40)? { input.int_in_range(0..=300)? } else { len };
        let values =
            (0..input.int_in_range(1..=24)?).map(|_| number(input)).collect::<Result<Vec<T>>>()?;
        Ok(values.into_iter().cycle().take(len).collect())
    };
    (0..count).map(column).collect()
}

fn planet<T: Number>(input: &mut Unstructured<'_>) -> Result<Planet<T>> {
    let mut planet = Planet::new(number(input)?)
        .or(Planet::new(T::from(1.0)))
        .unwrap()
        .with_axes(*input.choose(&AXES)?);
    for _ in 0..input.int_in_range(0..=5)? {
        let changed = match input.int_in_range(0..=6)? {
            0 => planet.with_center(numbers::<T, 3>(input)?),
            1 => planet.with_rotation(numbers::<T, 4>(input)?),
            2 => planet.with_velocity(numbers::<T, 3>(input)?),
            3 => planet.with_angular_velocity(numbers::<T, 3>(input)?),
            4 => planet.at(number(input)?),
            5 => planet.with_backend(*input.choose(&[Backend::Portable, Backend::Avx2])?),
            _ => Ok(planet.inverted()),
        };
        planet = changed.unwrap_or(planet);
    }
    Ok(planet)
}

fn exercise<T: Number>(input: &mut Unstructured<'_>) -> Result<()> {
    let planet = planet::<T>(input)?;
    if input.ratio(1, 4)? {
        return ground::exercise(&planet, input);
    }
    if input.arbitrary()? {
        let operation = *input.choose(&operations::<T>())?;
        let columns = columns::<T>(input, operation.kinds.iter().map(|kind| kind.width()).sum())?;
        _ = operation.run(&planet, &columns);
        let row: Vec<_> =
            columns.iter().map(|column| column.first().copied().unwrap_or_default()).collect();
        (operation.one)(&planet, &row, &mut Vec::new());
        return Ok(());
    }

    let (choice, radius, k) = (
        input.int_in_range(0..=8)?,
        number::<T>(input)?,
        input.arbitrary::<usize>()? >> input.int_in_range(0..=63)?,
    );
    let sets = [columns::<T>(input, 3)?, columns::<T>(input, 3)?];
    let [a, b] = sets.each_ref().map(|set| Columns([&set[0][..], &set[1], &set[2]]));
    let (mut out, mut found) = (
        Vec::new(),
        Neighbors::with_limit(input.arbitrary::<u16>()?.wrapping_neg().wrapping_sub(1).into()),
    );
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
                planet.nearest_neighbors(a, k, &mut found),
                found.pairs().count(),
            )
        }
        6.. => return search(input, &planet, [a, b], k),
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

/// Any search on either kind of index. Its lists and its sums must count the same neighbours.
fn search<T: Number>(
    input: &mut Unstructured<'_>,
    planet: &Planet<T>,
    [points, targets]: [Columns<'_, T, 3>; 2],
    k: usize,
) -> Result<()> {
    let new = if input.arbitrary()? { NeighborIndex::in_space } else { NeighborIndex::new };
    let Ok(mut index) = new(planet, targets) else { return Ok(()) };
    let groups: Vec<u32> = (0..index.len() as u32).map(|row| row % 5).collect();
    _ = (index.set_groups(&groups), index.set_radii(number::<T>(input)?));
    let reach = number::<T>(input)?;
    let mut search =
        *input.choose(&[Search::within(reach), Search::touching(reach), Search::anywhere()])?;
    search = *input.choose(&[search, search.nearest(k), search.once()])?;
    search = *input.choose(&[search, search.matching(3), search.matching(&groups)])?;
    let falloff = *input.choose(&[
        Falloff::Linear(reach),
        Falloff::InverseSquare { near: reach },
        Falloff::Overlap,
    ])?;

    let (mut found, mut counts, mut ways) = (Neighbors::new(), Vec::new(), Vec3s::new());
    let sums = &mut [Sum::weights(&mut counts), Sum::directions(&mut ways).weighted(falloff)];
    let outcomes = if input.arbitrary()? {
        (
            index.find(points, search, &mut found),
            index.sum(points, search, sums, &mut Scratch::new()),
        )
    } else {
        (index.find_among(search, &mut found), index.sum_among(search, sums, &mut Scratch::new()))
    };
    if outcomes == (Ok(()), Ok(())) {
        assert!(
            counts
                .iter()
                .enumerate()
                .all(|(row, &count)| count.into() == found.indices(row).len() as f64)
        );
    }
    _ = index.closest(numbers::<T, 3>(input)?, search);
    Ok(())
}
