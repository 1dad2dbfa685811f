//! The first five minutes: `cargo run --release --example minimal`.

use planetoid::{Coordinates, Error, Neighbors, Planet, Vec3s};

fn main() -> Result<(), Error> {
    let planet = Planet::<f32>::new(500.0)?;
    let mut birds = Vec3s::from_iter([[0.0, 0.0, 510.0], [20.0, 0.0, 510.0], [0.0, 505.0, 0.0]]);
    let mut velocities = Vec3s::from_iter([[0.0, 80.0, 0.0], [0.0, 80.0, 0.0], [9.0, 0.0, 0.0]]);

    // Outputs are made once and reused, so the loop allocates nothing after its first tick.
    let (mut places, mut found) = (Coordinates::default(), Neighbors::default());
    for second in 1..=12 {
        planet.advance(&mut birds, &mut velocities, 1.0)?;
        planet.coordinates(&birds, &mut places)?;
        planet.neighbors_within(&birds, 100.0, &mut found)?;
        let (latitude, longitude) = (places.latitude_deg()[0], places.longitude_deg()[0]);
        println!(
            "{second:2} s: bird 0 is at {latitude:4.1}°, {longitude:5.1}°, near {:?}",
            found.indices(0)
        );
    }
    Ok(())
}
