//! Neighbour searches and sums in `f32`, with the index build included.

use planetoid::Planet;
use race::{data, rules};
use rand::{SeedableRng, rngs::SmallRng, seq::SliceRandom};

use crate::flock::{Flock, Sky};
use crate::sides::Side::{Native, Ours};
use crate::sides::Sides;
use crate::{row, table};

const LEN: usize = 50_000;

/// The words for a set, with the radius at which its points have about so many neighbours each.
fn crowd(sides: &mut Sides, shape: &str, len: usize, neighbors: usize) -> String {
    let share = neighbors as f64 / len as f64;
    let mut radius = match shape {
        "ball" => share.cbrt(),
        "uniform" => 2.0 * share.sqrt(),
        _ => 0.06 * share.sqrt(),
    };
    let words = |radius| format!("f32 n={len} shape={shape} radius={radius}");
    for _ in 0..if shape == "uniform" { 0 } else { 4 } {
        let total = sides.ask(Ours, &format!("job=within space results {}", words(radius)))[0];
        radius *=
            ((neighbors * len) as f64 / total).powf(if shape == "ball" { 1.0 / 3.0 } else { 0.5 });
    }
    words(radius)
}

/// Runs the simulation until flocks have formed, and gives the words for its birds, shuffled.
fn flocks() -> String {
    let mut flock = Flock::new(Planet::new(data::FLOCKS_RADIUS).unwrap(), Sky::LOW, LEN).unwrap();
    (0..400).try_for_each(|_| flock.tick()).unwrap();
    let mut birds: Vec<_> = flock.birds.iter().zip(&flock.velocities).map(<[_; 2]>::from).collect();
    birds.shuffle(&mut SmallRng::seed_from_u64(0));
    let bytes: Vec<_> =
        birds.as_flattened().as_flattened().iter().flat_map(|part| part.to_le_bytes()).collect();
    std::fs::write(data::FLOCKS_FILE, bytes).expect("target is writable");
    format!("f32 n={LEN} shape=flocks radius={}", rules::SIGHT / data::FLOCKS_SCALE)
}

fn against_table(title: &str, peer: &str) {
    table(title, &format!("Job | {peer} | AVX2 | Ratio | Best back end | Ratio"));
}

/// A row of [`against_table`].
fn against(sides: &mut Sides, label: &str, request: &str, count: usize, peer: &str) {
    // The grid puts its queries in order itself.
    let sorted = if peer == "by=grid" { "by=none".into() } else { format!("{peer} sorted") };
    let [as_given, sorted, avx2, best] =
        sides.race(request, count, [(Native, peer), (Native, &sorted), (Ours, "avx2"), (Ours, "")]);
    let theirs = as_given.min(sorted);
    row(label, &[theirs, avx2, theirs / avx2, best, theirs / best]);
}

/// A row with a job's time over that of another, on AVX2 and on the best back end.
fn relative(sides: &mut Sides, label: &str, common: &str, [job, base]: [&str; 2]) {
    let [avx2, avx2_base] = [job, base].map(|words| format!("avx2 {words}"));
    let times =
        sides.race(common, 1, [(Ours, &avx2), (Ours, &avx2_base), (Ours, job), (Ours, base)]);
    row(label, &[times[0] / times[1], times[2] / times[3]]);
}

pub fn run(sides: &mut Sides) {
    let (shell, flocks) = (crowd(sides, "uniform", LEN, 18), flocks());
    against_the_grid(sides, &shell, &flocks);
    against_trees(sides);
    against_itself(sides, &shell, &flocks);
}

fn against_the_grid(sides: &mut Sides, shell: &str, flocks: &str) {
    let (ball, small) = (crowd(sides, "ball", LEN, 18), crowd(sides, "uniform", 10_000, 18));
    against_table("50,000 points, against the grid", "The grid");
    for (label, words, crowd) in [
        ("Lists, on a shell", "job=within space", shell),
        ("Lists along the surface", "job=within", shell),
        ("Lists, through a ball", "job=within space", &ball),
        ("Sums, on a shell", "job=sums space", shell),
        ("Sums along the surface", "job=sums", shell),
        ("Sums, through a ball", "job=sums space", &ball),
        ("Sums, in formed flocks", "job=sums space", flocks),
        ("Sums against a scalar scan, on a shell", "job=sums space scalar", shell),
    ] {
        against(sides, label, &format!("{words} {crowd}"), LEN, "by=grid");
    }
    let request = format!("job=within {small}");
    against(sides, "Lists along the surface, for only 10,000", &request, 10_000, "by=grid");

    let [ours, theirs] = [(Ours, "space"), (Native, "by=grid")]
        .map(|(side, words)| sides.ask(side, &format!("job=within results {words} {flocks}")));
    println!("\nIn the flocks, planetoid finds {ours:?} neighbours and the grid {theirs:?}.");

    against_table("The simulation's whole tick, in milliseconds", "The grid and glam");
    let count = 1_000_000 * rules::TICKS_BETWEEN_SORTS as usize;
    against(sides, "50,000 birds", "job=tick f32", count, "by=grid");
}

fn against_trees(sides: &mut Sides) {
    against_table("Against trees", "Peer");
    if let Some(len) = data::places().map(|places| places.len()) {
        let request = format!("job=within {}", crowd(sides, "places", len, 16));
        against(sides, "Lists for the places, over sprk", &request, len, "by=sprk");
    }
    let request = "job=nearest f32 n=100000 k=8";
    against(sides, "8 nearest of 100,000, over kiddo", request, 100_000, "by=kiddo");
    for (label, len, words) in [
        ("`closest` of 100,000", LEN, "k=1 single"),
        ("`closest` in space", LEN, "k=1 single space"),
        ("8 nearest for 10,000", 10_000, "k=8"),
        ("8 nearest in a far crowd", 1000, "k=8 shape=crowd"),
    ] {
        let request = format!("job=nearest_targets f32 n={len} m=100000 {words}");
        against(sides, label, &request, len, "by=kiddo");
    }
}

/// These are in a kept index.
pub fn aim(sides: &mut Sides) {
    against_table("The first hit among 90,000 balls", "parry");
    for (label, len, words) in [
        ("2,000 bullets", 2000, "shape=uniform"),
        ("20,000 bullets", 20_000, "shape=uniform"),
        ("2,000 beams", 2000, "shape=ball"),
        ("2,000 beams that soon hit", 2000, "shape=ball radius=4"),
    ] {
        let request = format!("job=first_hits f32 n={len} m=90000 {words}");
        let [ours, theirs] = [(Ours, ""), (Native, "by=parry")]
            .map(|(side, by)| sides.ask(side, &format!("{request} results {by}")));
        against(
            sides,
            &format!("{label}: {ours:?} hits, and {theirs:?}"),
            &request,
            len,
            "by=parry",
        );
    }

    table("A cone of 30° either side, over all round", "Job | AVX2 | Best back end");
    for (kind, neighbors) in [("space", 50), ("surface", 50), ("space", 200), ("space", 1000)] {
        let common = format!("kept {kind} {}", crowd(sides, "uniform", 20_000, neighbors));
        for job in ["job=within", "job=nearest k=1 limited"] {
            let label = format!("{job}, {kind}, {neighbors} in reach");
            relative(sides, &label, &common, [&format!("{job} cone"), job]);
        }
    }
}

fn against_itself(sides: &mut Sides, shell: &str, flocks: &str) {
    table("One time over another", "Jobs | AVX2 | Best back end");
    let large = crowd(sides, "uniform", 100_000, 18);
    let (large, kept) = (large.as_str(), format!("kept space {shell}"));
    let sums = format!("job=sums {kept}");
    for (label, common, jobs) in [
        ("The nearest enemy, over the nearest", large, ["job=enemies", "job=nearest k=1"]),
        ("`touching`, over one radius", large, ["job=touching kept", "job=within kept"]),
        ("A build in flocks, over an even crowd", "job=build space", [flocks, shell]),
        ("Sums with a radius each, over one", &sums, ["radii", ""]),
        ("Sums with masks, over none", &sums, ["masks", ""]),
        ("Sums with other weights and directions, over a flock's", &sums, ["smooth", ""]),
        ("7 nearest of 18 in reach, over all", &kept, ["job=nearest k=7 limited", "job=within"]),
        ("49 nearest, over 48", shell, ["job=nearest k=49", "job=nearest k=48"]),
        ("257 nearest, over 256", "f32 n=5000", ["job=nearest k=257", "job=nearest k=256"]),
        (
            "81 over 80 on one spawn point",
            "f32 n=5000 shape=zeros",
            ["job=nearest k=81", "job=nearest k=80"],
        ),
    ] {
        relative(sides, label, common, jobs);
    }
    for job in ["job=within", "job=nearest k=8", "job=sums space"] {
        let label = format!("{job}, for 100,000: one thread over all");
        relative(sides, &label, large, [job, &format!("{job} threads")]);
    }
}
