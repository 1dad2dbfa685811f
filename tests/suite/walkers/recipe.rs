use planetoid::{Error, Gravity, Planet, Quats, Vec3s};

#[derive(Default)]
struct Walkers {
    positions: Vec3s<f32>,
    velocities: Vec3s<f32>,
    headings: Vec3s<f32>, // kept apart, since a walker at rest still faces somewhere
    floors: Vec<f32>,     // the height of the ground under each
    grounded: Vec<bool>,
    before: Vec3s<f32>,
    rotations: Quats<f32>,
}

fn tick(planet: &Planet<f32>, it: &mut Walkers, dt: f32) -> Result<(), Error> {
    it.before.clone_from(&it.positions);
    planet.free_fall(&mut it.positions, &mut it.velocities, Gravity::Constant(9.8), dt)?;
    planet.land(&mut it.positions, &mut it.velocities, &it.floors, &mut it.grounded)?;
    planet.carry(&mut it.headings, &it.before, &it.positions)?;
    planet.orientations(&it.positions, &it.headings, &mut it.rotations)
}

/// Only a walker that stands on the ground can jump.
fn jump(planet: &Planet<f32>, it: &mut Walkers, row: usize, speed: f32) {
    if let (Some(position), Some(velocity), Some(true)) =
        (it.positions.get(row), it.velocities.get(row), it.grounded.get(row))
    {
        it.velocities.set(row, planet.add_scaled_one(velocity, planet.up(position), speed));
    }
}
