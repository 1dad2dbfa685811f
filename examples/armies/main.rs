//! 100,000 walkers in four teams march round the water, and fight for a planet of islands.
//!
//! `cargo run --release --example armies` prints the time of each stage and draws `armies.png`.

mod army;
mod islands;
mod picture;

use std::error::Error;
use std::time::{Duration, Instant};

use army::Armies;
use islands::Islands;
use planetoid::{Planet, Threads};

const WALKERS: usize = 100_000;
const TICKS: u32 = 400;

type Stage = fn(&mut Armies) -> Result<(), planetoid::Error>;

/// A tick.
const STAGES: [(&str, Stage); 7] = [
    ("sort now and then", Armies::sort_now_and_then),
    ("build the index", Armies::build_index),
    ("push apart", Armies::push_apart),
    ("look and shoot", Armies::look_and_shoot),
    ("follow the flow", Armies::follow_flow),
    ("die and spawn", Armies::die_and_spawn),
    ("stand on the slope", Armies::stand),
];

fn main() -> Result<(), Box<dyn Error>> {
    let planet = Planet::new(1000.0)?.with_threads(Threads::Single);
    println!("{WALKERS} walkers, {TICKS} ticks, {} on one thread\n", planet.backend());
    let mut armies = Armies::new(Islands::new(planet)?, WALKERS)?;

    let mut times = [Duration::ZERO; STAGES.len()];
    for _ in 0..TICKS {
        for ((_, stage), time) in STAGES.iter().zip(&mut times) {
            let start = Instant::now();
            stage(&mut armies)?;
            *time += start.elapsed();
        }
        armies.ticks += 1;
    }

    let print = |name: &str, time: Duration| {
        println!("  {name:<20} {:6.3} ms", (time / TICKS).as_secs_f64() * 1e3);
    };
    STAGES.iter().zip(times).for_each(|((name, _), time)| print(name, time));
    print("a whole tick", times.iter().sum());
    let each_tick = |count: usize| count / TICKS as usize;
    let tally = &armies.tally;
    println!(
        "\nEach tick, {} lines of sight were tried and {} were clear; {} fell, and {} drowned.",
        each_tick(tally.lines),
        each_tick(tally.sightings),
        each_tick(tally.fallen),
        each_tick(tally.drowned),
    );

    let start = Instant::now();
    let picture = picture::draw(&armies)?;
    println!("Drew armies.png in {:.0?}, with a ray for each pixel.", start.elapsed());
    Ok(picture.save("armies.png")?)
}
