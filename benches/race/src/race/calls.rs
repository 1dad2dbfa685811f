//! The row-by-row calls against glam, the smallest and largest batches, and threads.

use crate::sides::Side::{DefaultFlags, Native, Ours};
use crate::sides::Sides;
use crate::{both, chosen, row, table};

/// The jobs that run on a planet at the origin.
const JOBS: &[&str] = &[
    "distances",
    "transform_distances",
    "frames",
    "ups",
    "heights",
    "coordinates",
    "frames_and_coordinates",
    "positions",
    "gravity_constant",
    "gravity_inverse_square",
    "gravity_ramp",
    "set_heights",
    "clamp_heights",
    "advance",
    "free_fall",
    "land",
    "move_toward",
    "carry",
    "turn",
    "flatten",
    "orientations",
    "orientations_on",
    "attitudes",
    "bearings",
    "directions",
    "destinations",
    "interpolate",
    "cross_track",
    "along_track",
    "nearest_on_segments",
    "mean_position",
    "nearest_planets",
    "to_map",
    "from_map",
    "to_minimap",
    "from_minimap",
];

/// The jobs that need a planet with a centre and a rotation.
const ROTATED_JOBS: &[&str] = &[
    "points_to_planet",
    "points_to_world",
    "directions_to_planet",
    "directions_to_world",
    "velocities_to_planet",
    "velocities_to_world",
];

pub fn game(sides: &mut Sides) {
    const LEN: usize = 4096;
    table(
        "4,096 entities against a plain glam loop (f32 / f64)",
        "Job | planetoid | Ratio, glam on default flags | Ratio, glam on native flags",
    );
    for (jobs, words) in [(JOBS, ""), (ROTATED_JOBS, "rotated")] {
        for job in jobs.iter().filter(|job| chosen(job)) {
            both(job, |precision| {
                let request = format!("job={job} {precision} n={LEN} {words}");
                let entrants = [(Ours, ""), (DefaultFlags, "by=glam"), (Native, "by=glam")];
                let [ours, plain, native] = sides.race(&request, LEN, entrants);
                [ours, plain / ours, native / ours]
            });
        }
    }
}

pub fn sizes(sides: &mut Sides) {
    table(
        "A few entities, in nanoseconds for them all (f32 / f64)",
        "Job | A batch | Single calls",
    );
    for job in ["distances", "advance"] {
        for len in [1, 7, 64] {
            both(&format!("{job}, {len}"), |precision| {
                let request = format!("job={job} {precision} n={len}");
                sides.race(&request, 1, [(Ours, ""), (Ours, "single")])
            });
        }
    }

    const LARGE: usize = 4_000_000;
    table(
        "4 million rows, against a loop that only moves the bytes (f32 / f64)",
        "Job | planetoid | The loop | Ratio",
    );
    both("transform_distances", |precision| {
        let request = format!("job=transform_distances {precision} n={LARGE}");
        let [ours, theirs] = sides.race(&request, LARGE, [(Ours, ""), (Native, "by=bandwidth")]);
        [ours, theirs, theirs / ours]
    });
}

pub fn threads(sides: &mut Sides) {
    table("A whole tick on AVX2, in milliseconds", "Game | One thread | Default threads | Ratio");
    for words in ["job=crowds", "job=crowds busy", "job=armies", "job=armies busy"] {
        if chosen("games") {
            let request = format!("{words} f32 avx2");
            let times = sides.race(&request, race::GAME_TICKS, [(Ours, ""), (Ours, "threads")]);
            let [single, shared] = times.map(|nanos| nanos / 1e6);
            row(words, &[single, shared, single / shared]);
        }
    }

    if chosen("games") {
        table("The searches of armies on AVX2", "Job | One thread | Default threads | Ratio");
        let request = "job=nearest_enemies f32 avx2";
        let [single, shared] = sides.race(request, 25_000, [(Ours, ""), (Ours, "threads")]);
        row("4 nearest enemies", &[single, shared, single / shared]);
    }

    table(
        "Speed with default threading over `Threads::Single` (f32 / f64)",
        "Job | Back to back | 16 ms apart",
    );
    let mut race = |job: &str, size: &str, words: &str| {
        if !chosen(job) {
            return;
        }
        both(&format!("{job} {size}"), |precision| {
            ["", "idle"].map(|pace| {
                let request = format!("job={job} {precision} {size} {words} {pace}");
                let [single, shared] = sides.race(&request, 1, [(Ours, ""), (Ours, "threads")]);
                single / shared
            })
        });
    };
    for size in ["n=1500 m=1500", "n=2048 m=2048", "n=3 m=1000000", "n=1000000 m=3"] {
        race("matrix", size, "");
    }
    race("pairwise", "n=3000", "");
    for job in ["within", "nearest"] {
        for len in [5000, 10_000, 30_000, 100_000] {
            let radius = (64.0 / f64::from(len)).sqrt();
            race(job, &format!("n={len}"), &format!("k=8 radius={radius}"));
        }
    }
}
