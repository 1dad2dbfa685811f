//! 50,000 birds flock round a spinning planet, and as many through the whole of a hollow one.
//!
//! `cargo run --release --example simulation` prints the time of a tick and draws `flocks.png`.

mod flock;
mod picture;
mod rules;

use std::error::Error;
use std::time::{Duration, Instant};

use flock::{Flock, Sky};
use planetoid::{Planet, Threads};

const BIRDS: usize = 50_000;
const TICKS: u32 = 400;

/// Flies a flock from its start, and returns it with the time of a tick.
fn fly(planet: Planet<f32>, sky: Sky) -> Result<(Flock, Duration), planetoid::Error> {
    let mut flock = Flock::new(planet, sky, BIRDS)?;
    let start = Instant::now();
    for _ in 0..TICKS {
        flock.tick()?;
    }
    Ok((flock, start.elapsed() / TICKS))
}

fn main() -> Result<(), Box<dyn Error>> {
    let spinning = Planet::new(1000.0)?.with_angular_velocity([0.0, 0.05, 0.0])?;
    let hollow = Planet::new(1300.0)?.inverted();
    println!("{BIRDS} birds in each world, {TICKS} ticks, {}", hollow.backend());

    let mut flocks = Vec::new();
    for (name, planet, sky) in
        [("Spinning planet", spinning, Sky::LOW), ("Hollow planet", hollow, Sky::OPEN)]
    {
        let (flock, on_all) = fly(planet, sky)?;
        // Threads change no result, so this is the very same flight.
        let (_, on_one) = fly(planet.with_threads(Threads::Single), sky)?;
        println!(
            "\n{name}: a whole tick takes {on_one:.2?} on one thread, and {on_all:.2?} on all"
        );
        report(&flock)?;
        flocks.push(flock);
    }
    picture::draw(&flocks)?.save("flocks.png")?;
    println!("\nDrew flocks.png: the spinning planet above, the hollow one below.");
    Ok(())
}

fn report(flock: &Flock) -> Result<(), planetoid::Error> {
    let mut heights = Vec::new();
    flock.ground.heights(&flock.birds, &mut heights)?;
    let mean = |column: &[f32]| column.iter().map(|value| value.abs()).sum::<f32>() / BIRDS as f32;
    let highest = heights.iter().copied().fold(0.0, f32::max);
    println!(
        "  {:.1} neighbours each, banking by {:.1}°",
        mean(&flock.work.counts),
        mean(&flock.work.banks)
    );
    println!("  at a mean height of {:.0}, and up to {highest:.0}", mean(&heights));
    Ok(())
}
