//! 50,000 birds flock round a spinning planet, and as many inside a hollow one.
//!
//! `cargo run --release --example simulation` prints the time of each stage and draws `flocks.png`.

mod flock;
mod picture;

use std::error::Error;
use std::time::Instant;

use flock::Flock;
use planetoid::{Coordinates, Frames, Planet, Threads, Vec3s};

const BIRDS: usize = 50_000;
const TICKS: u32 = 300;

fn main() -> Result<(), Box<dyn Error>> {
    let planet = Planet::new(1000.0)?.with_threads(Threads::Single);
    let spinning = planet.with_angular_velocity([0.0, 0.05, 0.0])?;
    println!("{BIRDS} birds in each world, {TICKS} ticks, {} on one thread", planet.backend());

    let mut flocks = Vec::new();
    for (seed, name, planet) in
        [(1, "Spinning planet", spinning), (2, "Hollow planet", planet.inverted())]
    {
        let mut flock = Flock::new(planet, BIRDS, seed)?;
        for _ in 0..TICKS {
            flock.tick()?;
        }
        println!("\n{name}");
        report(&flock)?;
        flocks.push(flock);
    }
    picture::draw(&flocks)?.save("flocks.png")?;
    println!("\nDrew flocks.png: the spinning planet above, the hollow one below.");
    Ok(())
}

fn report(flock: &Flock) -> Result<(), planetoid::Error> {
    let per_tick = |time: std::time::Duration| time.as_secs_f64() * 1e3 / f64::from(TICKS);
    for (stage, time) in &flock.clock.stages {
        println!("  {stage:<22} {:6.3} ms", per_tick(*time));
    }
    let in_crate = flock.clock.stages.iter().filter(|(stage, _)| *stage != flock::STEERING);
    println!(
        "  {:<22} {:6.3} ms a tick",
        "planetoid in all",
        per_tick(in_crate.map(|(_, time)| *time).sum())
    );
    println!("  {:.1} neighbours each", flock.found.total() as f64 / BIRDS as f64);

    // A tenth of the birds, each against every other.
    let (planet, mut some) = (flock.planet, Vec3s::clone(&flock.in_world));
    some.truncate(BIRDS / 10);
    let (mut distances, mut frames, mut places) =
        (Vec::new(), Frames::default(), Coordinates::default());
    let start = Instant::now();
    for _ in 0..20 {
        planet.pairwise_distances(&some, &mut distances)?;
        planet.frames_and_coordinates(&some, &mut frames, &mut places)?;
    }
    let (time, farthest) = (start.elapsed() / 20, distances.iter().copied().fold(0.0, f32::max));
    println!(
        "  all {} pairs of {} birds, with frames and coordinates: {time:.2?}",
        distances.len(),
        some.len()
    );
    if let (Some(frame), Some(place)) = (frames.get(0), places.get(0)) {
        println!(
            "  the farthest pair is {farthest:.1} apart; bird 0 has up {:.2?} at {place:.1?}",
            frame.up
        );
    }
    Ok(())
}
