//! Neighbour searches and sums in `f32`, with the index build included.

use planetoid::Planet;
use race::{data, rules};
use rand::{SeedableRng, rngs::SmallRng, seq::SliceRandom};

use crate::flock::{Flock, Sky};
use crate::sides::Side::{Native, Ours};
use crate::sides::Sides;
use crate::{short, table};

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

fn row(label: &str, cells: &[f64]) {
    println!(
        "| {label} | {} |",
        cells.iter().map(|&cell| short(cell)).collect::<Vec<_>>().join(" | ")
    );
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
fn relative(sides: &mut Sides, label: &str, common: &str, jobs: [&str; 2]) {
    row(label, &ratios(sides, common, jobs));
}

fn ratios(sides: &mut Sides, common: &str, [job, base]: [&str; 2]) -> [f64; 2] {
    let [avx2, avx2_base] = [job, base].map(|words| format!("avx2 {words}"));
    let times =
        sides.race(common, 1, [(Ours, &avx2), (Ours, &avx2_base), (Ours, job), (Ours, base)]);
    [times[0] / times[1], times[2] / times[3]]
}

pub fn run(sides: &mut Sides) {
    let (shell, ball) = (crowd(sides, "uniform", LEN, 18), crowd(sides, "ball", LEN, 18));
    let crowds =
        [("on a shell", shell.clone()), ("through a ball", ball), ("in formed flocks", flocks())];

    against_table("50,000 points, against the grid", "The grid");
    for (job, label, words) in [
        ("within", "Lists", ""),
        ("sums", "Sums", ""),
        ("sums", "Sums in order", "ordered"),
        ("sums", "Sums against a scalar scan", "scalar"),
    ] {
        for (place, crowd) in &crowds {
            against(
                sides,
                &format!("{label}, {place}"),
                &format!("job={job} space {words} {crowd}"),
                LEN,
                "by=grid",
            );
        }
    }
    for (job, label) in [("within", "Lists"), ("sums", "Sums")] {
        against(
            sides,
            &format!("{label} along the surface"),
            &format!("job={job} {shell}"),
            LEN,
            "by=grid",
        );
    }
    let totals = [(Ours, "space"), (Native, "by=grid")].map(|(side, words)| {
        sides.ask(side, &format!("job=within results {words} {}", crowds[2].1))
    });
    println!(
        "\nIn the flocks, planetoid finds {:?} neighbours and the grid {:?}.",
        totals[0], totals[1]
    );

    against_table("The simulation's whole tick, in milliseconds", "The grid and glam");
    against(
        sides,
        "50,000 birds",
        "job=tick f32",
        1_000_000 * rules::TICKS_BETWEEN_SORTS as usize,
        "by=grid",
    );

    against_table("Against trees", "Peer");
    if let Some(len) = data::places().map(|places| places.len()) {
        let places = crowd(sides, "places", len, 16);
        against(
            sides,
            "Lists for the places, over sprk",
            &format!("job=within {places}"),
            len,
            "by=sprk",
        );
        against(
            sides,
            "8 nearest of the places, over kiddo",
            &format!("job=nearest k=8 {places}"),
            len,
            "by=kiddo",
        );
    }
    against(
        sides,
        "8 nearest of 100,000, over kiddo",
        "job=nearest f32 n=100000 k=8",
        100_000,
        "by=kiddo",
    );
    for (label, len, words) in [
        ("`closest` of 100,000", LEN, "k=1 single"),
        ("`closest` in space", LEN, "k=1 single space"),
        ("8 nearest, one point at a time", LEN, "k=8 single"),
        ("8 nearest for 100 points", 100, "k=8"),
        ("8 nearest for 10,000", 10_000, "k=8"),
        ("100 nearest for 10,000", 10_000, "k=100"),
        ("1,000 nearest for 1,000", 1000, "k=1000"),
        ("8 nearest in a far crowd", 1000, "k=8 shape=crowd"),
    ] {
        against(
            sides,
            label,
            &format!("job=nearest_targets f32 n={len} m=100000 {words}"),
            len,
            "by=kiddo",
        );
    }

    table("One time over another, for 100,000 points", "Jobs | AVX2 | Best back end");
    let large = crowd(sides, "uniform", 100_000, 18);
    for words in ["mixed teams=2", "mixed teams=4", "teams=2", "teams=4"] {
        relative(
            sides,
            &format!("The nearest enemy, {words}, over the nearest"),
            &large,
            [&format!("job=enemies {words}"), "job=nearest k=1"],
        );
    }
    relative(
        sides,
        "Touching with giants, over without",
        "job=touching f32 n=100000 radius=0.003",
        ["giants", ""],
    );
    relative(
        sides,
        "Sums along the surface, over straight",
        &large,
        ["job=sums", "job=sums space"],
    );
    let million = crowd(sides, "uniform", 1_000_000, 18);
    for job in ["job=within", "job=nearest k=8", "job=sums space"] {
        relative(
            sides,
            &format!("{job}: one thread over all"),
            &large,
            [job, &format!("{job} threads")],
        );
        let for_each_point = ratios(sides, job, [&million, &large]).map(|ratio| ratio / 10.0);
        row(&format!("{job}: each of a million, over each of 100,000"), &for_each_point);
    }

    table("300,000 on one spawn point, in milliseconds", "Search | planetoid");
    for (label, words) in
        [("8 nearest", "job=nearest k=8"), ("Within a radius, refused", "job=refused")]
    {
        row(
            label,
            &sides.race(&format!("{words} f32 n=300000 shape=zeros"), 1_000_000, [(Ours, "")]),
        );
    }
}

/// Sums on AVX2 against the grid, at many sizes and densities.
pub fn sweep(sides: &mut Sides) {
    const NEIGHBORS: [usize; 4] = [2, 18, 60, 200];
    for (shape, place) in [("uniform", "on a shell"), ("ball", "through a ball")] {
        table(
            &format!("Sums {place} on AVX2: speed over the grid's, by neighbours each"),
            "Points | 2 | 18 | 60 | 200",
        );
        for len in [500, 5000, LEN, 1_000_000] {
            let ratios = NEIGHBORS.map(|neighbors| {
                let request = format!("job=sums space {}", crowd(sides, shape, len, neighbors));
                let [grid, ours] = sides.race(
                    &request,
                    len * neighbors.div_ceil(8),
                    [(Native, "by=grid"), (Ours, "avx2")],
                );
                grid / ours
            });
            row(&len.to_string(), &ratios);
        }
    }
}
