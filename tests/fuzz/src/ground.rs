//! Terrain, rays and cells. A row must also equal the call for one entity.

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use planetoid::{Columns, CubeGrid, Planet, Terrain, Vec2s, Vec3s};

use crate::support::bits;
use crate::{Number, column, columns, number, numbers};

pub fn exercise<T: Number>(planet: &Planet<T>, input: &mut Unstructured<'_>) -> Result<()> {
    match input.int_in_range(0..=4)? {
        0 => heights(planet, &terrain(planet, input)?, input),
        1 => rays(planet, &terrain(planet, input)?, input),
        2 => sight(planet, &terrain(planet, input)?, input),
        3 => cells(planet, input),
        _ => scatter(planet, input),
    }
}

/// A terrain from any constructor, after some edits.
fn terrain<T: Number>(planet: &Planet<T>, input: &mut Unstructured<'_>) -> Result<Terrain<T>> {
    // In the second unit, small numbers are hills that stop short of the centre.
    let unit = *input.choose(&[T::from(1.0), planet.radius() / T::from(32.0)])?;
    let heights = |input: &mut Unstructured<'_>, len: usize| -> Result<Vec<T>> {
        Ok(column(input, len, number::<T>)?.into_iter().map(|height| height * unit).collect())
    };
    let size = input.int_in_range(0..=52_u32)?;
    let samples = 6 * (size as usize + 1).pow(2);
    let terrain = match input.int_in_range(0..=3)? {
        0 => Ok(Terrain::flat()),
        1 => Terrain::from_heights(size, &heights(input, samples)?),
        2 => {
            let mut heights = heights(input, samples)?.into_iter();
            Terrain::from_fn(size, |_| heights.next().unwrap_or_default())
        }
        _ => {
            let (width, rows) = (size as usize, input.int_in_range(0..=40)?);
            let image = heights(input, width * rows)?;
            match input.arbitrary()? {
                true => Terrain::from_map(planet, width, &image),
                false => {
                    let resolution = input.int_in_range(0..=20)?;
                    Terrain::from_map_with_resolution(planet, width, &image, resolution)
                }
            }
        }
    };
    let mut terrain = terrain.unwrap_or_default();

    for _ in 0..input.int_in_range(0..=2)? {
        let (center, radius) = (numbers::<T, 3>(input)?, number(input)?);
        let (rise, before) = (number::<T>(input)? * unit, terrain.clone());
        if terrain.edit(planet, center, radius, |_, _, height| height + rise).is_err() {
            assert_eq!(terrain.heights(), before.heights());
        }
    }

    // However it came about, it must be the terrain that its heights build.
    let anew = Terrain::from_heights(terrain.grid().resolution(), terrain.heights()).unwrap();
    assert_eq!([terrain.lowest(), terrain.highest()], [anew.lowest(), anew.highest()]);
    let (point, direction) = (numbers::<T, 3>(input)?, numbers::<T, 3>(input)?);
    let probe = |terrain| {
        let ground = planet.ground_one(terrain, point);
        let hit = planet.cast_ray(terrain, point, direction, T::from(f32::INFINITY));
        (ground.map(|(height, normal)| (bits(height), normal.map(bits))), hit.map(bits))
    };
    assert_eq!(probe(&terrain), probe(&anew));
    Ok(terrain)
}

/// The three columns from `first` on.
fn vectors<T>(columns: &[Vec<T>], first: usize) -> Columns<'_, T, 3> {
    Columns([&columns[first], &columns[first + 1], &columns[first + 2]])
}

fn row<T: Copy>(vectors: Columns<'_, T, 3>, at: usize) -> [T; 3] {
    vectors.0.map(|column| column[at])
}

fn heights<T: Number>(
    planet: &Planet<T>,
    terrain: &Terrain<T>,
    input: &mut Unstructured<'_>,
) -> Result<()> {
    let values = columns::<T>(input, 3)?;
    let points = vectors(&values, 0);
    let (mut heights, mut normals) = (Vec::new(), Vec3s::new());
    if planet.ground(terrain, points, &mut heights, &mut normals).is_ok() {
        for (at, normal) in normals.iter().enumerate() {
            let alone = planet.ground_one(terrain, row(points, at)).unwrap();
            assert_eq!((bits(alone.0), alone.1.map(bits)), (bits(heights[at]), normal.map(bits)));
        }
    }
    if planet.ground_heights(terrain, points, &mut heights).is_ok() {
        for (at, &height) in heights.iter().enumerate() {
            assert_eq!(planet.ground_height(terrain, row(points, at)).map(bits), Ok(bits(height)));
        }
    }
    Ok(())
}

fn rays<T: Number>(
    planet: &Planet<T>,
    terrain: &Terrain<T>,
    input: &mut Unstructured<'_>,
) -> Result<()> {
    let endless: bool = input.arbitrary()?;
    let mut values = columns::<T>(input, 7)?;
    if endless {
        values[6].fill(T::from(f32::INFINITY));
    }
    let (origins, directions, ranges) = (vectors(&values, 0), vectors(&values, 3), &values[6]);
    let mut distances = Vec::new();
    if planet.cast_rays(terrain, origins, directions, ranges, &mut distances).is_ok() {
        for (at, &distance) in distances.iter().enumerate() {
            let alone = planet.cast_ray(terrain, row(origins, at), row(directions, at), ranges[at]);
            assert_eq!(alone.map(bits), Ok(bits(distance)));
        }
    }
    Ok(())
}

/// Sight is mutual, so the call for one entity looks the other way.
fn sight<T: Number>(
    planet: &Planet<T>,
    terrain: &Terrain<T>,
    input: &mut Unstructured<'_>,
) -> Result<()> {
    let values = columns::<T>(input, 6)?;
    let (from, to, mut seen) = (vectors(&values, 0), vectors(&values, 3), Vec::new());
    if planet.visible(terrain, from, to, &mut seen).is_ok() {
        for (at, &seen) in seen.iter().enumerate() {
            assert_eq!(planet.visible_one(terrain, row(to, at), row(from, at)), Ok(seen));
        }
    }
    Ok(())
}

fn cells<T: Number>(planet: &Planet<T>, input: &mut Unstructured<'_>) -> Result<()> {
    let resolution = input.arbitrary::<u16>()? >> input.int_in_range(0..=15)?;
    let Ok(grid) = CubeGrid::new(resolution.into()) else { return Ok(()) };
    let any_cell = input.arbitrary()?;
    let values = columns::<T>(input, 3)?;
    let (points, mut cells, mut centers) = (vectors(&values, 0), Vec::new(), Vec3s::new());
    if planet.cells(grid, points, &mut cells).is_ok() {
        for (at, &cell) in cells.iter().enumerate() {
            assert_eq!(planet.cell(grid, row(points, at)), cell);
        }
    }
    cells.push(any_cell);
    cells.extend(grid.adjacent(cells[0]));
    planet.centers_of_cells(grid, &cells, &mut centers).unwrap();
    for (&cell, center) in cells.iter().zip(&centers) {
        assert_eq!(planet.cell_center(grid, cell).map(bits), center.map(bits));
    }
    // The centres of a fine grid would take gigabytes.
    if resolution <= 16 {
        planet.cell_centers(grid, &mut centers).unwrap();
        assert_eq!(centers.len(), grid.cell_count());
    }
    Ok(())
}

fn scatter<T: Number>(planet: &Planet<T>, input: &mut Unstructured<'_>) -> Result<()> {
    // In the second unit, small numbers that are not negative are from 0 to 1.
    let unit = *input.choose(&[1.0, 1.0 / 16.0].map(T::from))?;
    let values = columns::<T>(input, 6)?;
    let (centers, radii) = (vectors(&values, 0), &values[3]);
    let pairs = values[4].iter().zip(&values[5]);
    let random: Vec2s<T> = pairs.map(|(&u, &v)| [u * unit, v * unit]).collect();
    let mut points = Vec3s::new();
    if planet.scatter(centers, radii, &random, &mut points).is_ok() {
        for (at, (point, random)) in points.iter().zip(&random).enumerate() {
            let alone = planet.scatter_one(row(centers, at), radii[at], random).unwrap();
            assert_eq!(alone.map(bits), point.map(bits));
        }
    }
    Ok(())
}
