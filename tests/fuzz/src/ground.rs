//! Terrain, rays and cells. A row must also equal the call for one entity.

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use planetoid::{Columns, CubeGrid, Planet, Terrain, Vec3s};

use crate::support::bits;
use crate::{Number, columns, number, numbers};

pub fn exercise<T: Number>(planet: &Planet<T>, input: &mut Unstructured<'_>) -> Result<()> {
    let heights = columns::<T>(input, 1)?.concat();
    let mut repeated = heights.iter().copied().cycle();
    let terrain = match input.int_in_range(0..=60)? {
        width @ 0..8 => Terrain::from_map(planet, width as usize, &heights),
        resolution => Terrain::from_fn(resolution - 8, |_| repeated.next().unwrap_or_default()),
    };
    let mut terrain = terrain.unwrap_or_default();
    let rise = number::<T>(input)?;
    _ = terrain.edit(planet, numbers::<T, 3>(input)?, number(input)?, |_, _, height| height + rise);

    let values = columns::<T>(input, 7)?;
    let [a, b] = [0, 3].map(|at| Columns([&values[at][..], &values[at + 1], &values[at + 2]]));
    let row = |first: usize, row: usize| [0, 1, 2].map(|axis| values[first + axis][row]);
    let (mut out, mut vectors, mut seen, mut cells) =
        (Vec::new(), Vec3s::new(), Vec::new(), Vec::new());
    _ = planet.ground(&terrain, a, &mut out, &mut vectors);
    _ = planet.scatter(a, &values[6], Columns([b.0[0], b.0[1]]), &mut vectors);
    if let Ok(grid) = CubeGrid::new(input.arbitrary::<u16>()?.into())
        && planet.cells(grid, a, &mut cells).is_ok()
    {
        cells.extend(grid.adjacent(input.arbitrary()?));
        planet.centers_of_cells(grid, &cells, &mut vectors).unwrap();
    }
    if planet.cast_rays(&terrain, a, b, &values[6], &mut out).is_ok() {
        for (at, &distance) in out.iter().enumerate() {
            let alone = planet.cast_ray(&terrain, row(0, at), row(3, at), values[6][at]);
            assert_eq!(alone.map(bits), Ok(bits(distance)));
        }
    }
    if planet.visible(&terrain, a, b, &mut seen).is_ok() {
        for (at, &seen) in seen.iter().enumerate() {
            assert_eq!(planet.visible_one(&terrain, row(3, at), row(0, at)), Ok(seen));
        }
    }
    Ok(())
}
