//! The part of the game that follows a flow field.

use planetoid::{CubeGrid, Error, FlowField, Planet, Real, Vec3s};

use super::{BIRDS, Hash};

/// Walkers cross smooth ground, and then ground that has walls and swamps.
pub(super) fn play<T: Real>(planet: &Planet<T>, hash: &mut Hash) -> Result<(), Error> {
    let (real, grid) = (|value: f32| T::from(value), CubeGrid::new(24)?);
    let mut places =
        |len| (0..len).map(|_| [0; 3].map(|_| hash.random::<T>() * real(99.0))).collect();
    let (mut walkers, goals): (Vec3s<T>, Vec3s<T>) = (places(BIRDS), places(3));
    let mut field = FlowField::new(planet, grid, real(1.0), &goals)?;
    let (mut ways, mut left) = (Vec3s::new(), Vec::new());

    for roughness in [0.0, 0.3] {
        let mut cost = |_| match hash.random::<T>() {
            draw if draw > real(1.0 - roughness) => real(f32::INFINITY),
            draw if draw < real(roughness - 1.0) => real(1e6),
            draw => real(1.0) + draw * real(0.1),
        };
        let costs: Vec<T> = (0..grid.cell_count()).map(&mut cost).collect();
        field.rebuild(planet, &costs, &goals)?;
        for _ in 0..20 {
            field.directions(&walkers, &mut ways)?;
            field.distances(&walkers, &mut left)?;
            hash.add_columns(ways.columns());
            hash.add_columns([&left]);
            planet.advance(&mut walkers, &mut ways, real(1.0))?;
        }
    }
    Ok(())
}
