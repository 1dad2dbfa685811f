//! 100,000 walkers in four teams march round the water, and fight for a planet of islands.
//!
//! `cargo run --release --example armies` prints the time of each stage and draws `armies.png`.

mod army;
mod combat;
mod islands;
mod picture;

use std::error::Error;
use std::time::{Duration, Instant};

use army::{Armies, STAGES};
use islands::Islands;
use planetoid::{Planet, Threads};

const WALKERS: usize = 100_000;
const TICKS: u32 = 400;

/// Plays a whole game, and returns it with the time that each stage took.
fn play(planet: Planet<f32>) -> Result<(Armies, [Duration; STAGES.len()]), planetoid::Error> {
    let mut armies = Armies::new(Islands::new(planet)?, WALKERS)?;
    let (mut times, mut last) = ([Duration::ZERO; STAGES.len()], Instant::now());
    for _ in 0..TICKS {
        armies.tick(|stage| {
            let now = Instant::now();
            times[stage] += now - std::mem::replace(&mut last, now);
        })?;
    }
    Ok((armies, times))
}

fn main() -> Result<(), Box<dyn Error>> {
    let planet = Planet::new(1000.0)?;
    println!("{WALKERS} walkers, {TICKS} ticks, {}\n", planet.backend());
    let (armies, on_all) = play(planet)?;
    // Threads change no result, so this is the very same game.
    let (_, on_one) = play(planet.with_threads(Threads::Single))?;

    let print = |name: &str, times: [Duration; 2]| {
        let [one, all] = times.map(|time| (time / TICKS).as_secs_f64() * 1e3);
        println!("  {name:<20} {one:8.3} ms {all:8.3} ms");
    };
    println!("  {:<20} {:>11} {:>11}", "", "one thread", "all threads");
    for (stage, (name, _)) in STAGES.iter().enumerate() {
        print(name, [on_one[stage], on_all[stage]]);
    }
    print("a whole tick", [on_one, on_all].map(|times| times.iter().sum()));
    let each_tick = |count: usize| count / TICKS as usize;
    let tally = &armies.tally;
    println!(
        "\nEach tick, {} saw an enemy, {} fired and {} hit; {} fell, and {} drowned.",
        each_tick(tally.sightings),
        each_tick(tally.shots),
        each_tick(tally.hits),
        each_tick(tally.fallen),
        each_tick(tally.drowned),
    );

    let start = Instant::now();
    let picture = picture::draw(&armies)?;
    println!("Drew armies.png in {:.0?}, with a ray for each pixel.", start.elapsed());
    Ok(picture.save("armies.png")?)
}
