//! Neighbour searches in `f32`, with the index build included.

use race::data;

use crate::sides::Side::{Native, Ours};
use crate::sides::Sides;
use crate::{short, table};

/// The words for a set, with the radius at which its points have 16 neighbours on average.
fn with_radius(sides: &mut Sides, shape: &str, len: usize) -> String {
    let mut radius = (64.0 / len as f64).sqrt() * if shape == "uniform" { 1.0 } else { 0.03 };
    let words = |radius| format!("f32 n={len} shape={shape} k=8 radius={radius}");
    for _ in 0..4 {
        radius *= (16.0 * len as f64
            / sides.ask(Ours, &format!("job=within results {}", words(radius)))[0])
            .sqrt();
    }
    words(radius)
}

fn row(label: &str, cells: &[f64]) {
    println!(
        "| {label} | {} |",
        cells.iter().map(|&cell| short(cell)).collect::<Vec<_>>().join(" | ")
    );
}

pub fn run(sides: &mut Sides) {
    let mut sets =
        vec![("uniform", 10_000), ("uniform", 100_000), ("uniform", 1_000_000), ("crowd", 100_000)];
    sets.extend(data::places().map(|places| ("places", places.len())));
    let sets: Vec<_> = sets
        .into_iter()
        .map(|(shape, len)| (format!("{len} {shape}"), len, with_radius(sides, shape, len)))
        .collect();

    for (job, title, peer) in
        [("within", "Within a radius, 16 each", "sprk"), ("nearest", "8 nearest", "kiddo")]
    {
        table(
            title,
            &format!("Points | planetoid | {peer} | Ratio | All threads | AVX2 | Portable | f64"),
        );
        for (label, len, words) in &sets {
            let (request, by) = (format!("job={job} {words}"), format!("by={peer}"));
            let [ours, threads, avx2, portable] = sides.race(
                &request,
                *len,
                [(Ours, ""), (Ours, "threads"), (Ours, "avx2"), (Ours, "portable")],
            );
            let [again, theirs] = if *len > 100_000 {
                [ours, f64::NAN]
            } else {
                sides.race(&request, *len, [(Ours, ""), (Native, &by)])
            };
            let [double] = sides.race(&request.replace("f32", "f64"), *len, [(Ours, "")]);
            row(
                label,
                &[
                    ours.min(again),
                    theirs,
                    theirs / ours.min(again),
                    threads,
                    avx2,
                    portable,
                    double,
                ],
            );
        }
    }

    table(
        "Uniform queries on a kept index of 100,000 targets",
        "Queries | planetoid | kiddo | Ratio",
    );
    for (label, len, words) in [
        ("10,000, 8 nearest", 10_000, "k=8"),
        ("100, 8 nearest", 100, "k=8"),
        ("one at a time, 8 nearest", 1000, "k=8 single"),
        ("one at a time, the nearest", 1000, "k=1 single"),
        ("10,000, 100 nearest", 10_000, "k=100"),
        ("1,000, 1,000 nearest", 1000, "k=1000"),
        ("1,000, 8 nearest in a far crowd", 1000, "k=8 shape=crowd"),
    ] {
        let [ours, kiddo] = sides.race(
            &format!("job=nearest_targets f32 n={len} m=100000 {words}"),
            len,
            [(Ours, ""), (Native, "by=kiddo")],
        );
        row(label, &[ours, kiddo, kiddo / ours]);
    }

    table("300,000 on one spawn point, in milliseconds", "Query | planetoid");
    for (label, words) in
        [("8 nearest", "job=nearest k=8"), ("Within a radius, refused", "job=refused")]
    {
        row(
            label,
            &sides.race(&format!("{words} f32 n=300000 shape=zeros"), 1_000_000, [(Ours, "")]),
        );
    }

    table(
        "The geometry of a flock's tick, in milliseconds",
        "Birds | planetoid | glam and kiddo | Ratio",
    );
    let request = format!("job=tick {}", with_radius(sides, "uniform", 50_000));
    let [ours, theirs] = sides.race(&request, 1_000_000, [(Ours, ""), (Native, "by=kiddo")]);
    row("50000", &[ours, theirs, theirs / ours]);
}
