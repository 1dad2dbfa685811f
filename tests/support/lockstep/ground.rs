//! The part of the game that is played on terrain.

use planetoid::{Error, Neighbors, Planet, Real, Terrain, Vec2s, Vec3s};

use super::{BIRDS, Hash};

/// Shells land, and each leaves a crater for the next.
pub(super) fn play<T: Real>(planet: &Planet<T>, hash: &mut Hash) -> Result<(), Error> {
    let real = |value: f32| T::from(value);
    let image: Vec<T> = (0..200 * 20).map(|_| hash.random::<T>() * real(3.0)).collect();
    let mut terrain = Terrain::from_map(planet, 200, &image)?;
    let sea = Terrain::flat();
    let (mut guns, mut targets, mut normals) = (Vec3s::new(), Vec3s::new(), Vec3s::new());
    let (mut numbers, mut cells, mut seen) = (Vec::new(), Vec::new(), Vec::new());
    let (mut found, mut rows) = (Neighbors::new(), Vec::new());

    for _ in 0..20 {
        let mut share = |_| hash.random::<T>() * real(0.5) + real(0.5);
        let random: Vec2s<T> = (0..BIRDS).map(|_| [0; 2].map(&mut share)).collect();
        planet.scatter(planet.east_pole(), real(400.0), &random, &mut guns)?;
        planet.ground(&terrain, &guns, &mut numbers, &mut normals)?;
        hash.add_columns([&numbers]);
        hash.add_columns(normals.columns());
        planet.set_heights(&mut guns, real(4.0))?;

        planet.scatter(&guns, real(50.0), &random, &mut targets)?;
        planet.cells(terrain.grid(), &targets, &mut cells)?;
        planet.centers_of_cells(terrain.grid(), &cells, &mut targets)?;
        hash.add_columns(targets.columns());
        let mut ways = targets.clone();
        planet.add_scaled(&mut ways, &guns, real(-1.0))?;
        for ground in [&sea, &terrain] {
            planet.visible(ground, &guns, &targets, &mut seen)?;
            seen.iter().for_each(|&seen| hash.add(seen.into()));
            planet.nearest_neighbors(&guns, 3, &mut found)?;
            planet.first_visible(ground, &guns, &guns, &found, &mut rows)?;
            rows.iter().for_each(|&row| hash.add(row.into()));
            planet.cast_rays(ground, &guns, &ways, real(150.0), &mut numbers)?;
            hash.add_columns([&numbers]);
        }
        let impact = planet.cell_center(terrain.grid(), cells[0]);
        let crater = |_, distance: T, height: T| height + distance * real(0.2) - real(3.0);
        terrain.edit(planet, impact, real(15.0), crater)?;
    }
    hash.add_columns([terrain.heights()]);
    Ok(())
}
