//! Terrain, rays and sight, against loops on glam over the same samples.

use crate::jobs::chosen;
use crate::sides::Side::{Avx2, Native, Ours};
use crate::sides::Sides;
use crate::{both, short, table};

const POINTS: usize = 100_000;
const RAYS: usize = 20_000;

/// Each race's label, job, rows and other words.
const RACES: [(&str, &str, usize, &str); 8] = [
    ("`cells`", "cells", POINTS, ""),
    ("`ground_heights`", "ground_heights", POINTS, ""),
    ("`ground`", "ground", POINTS, ""),
    ("The horizon", "horizon", POINTS, "view=space"),
    ("Rays from orbit", "cast_rays", RAYS, "view=orbit"),
    ("Rays from low flight", "cast_rays", RAYS, "view=flight"),
    ("Sight, up to 64 cells", "visible", RAYS, "view=far"),
    ("Sight, up to 16 cells", "visible", RAYS, "view=near"),
];

pub fn run(sides: &mut Sides) {
    let races = || RACES.into_iter().filter(|(_, job, ..)| chosen(job));
    table(
        "Over a terrain of 512 cells an edge, f32 / f64",
        "Job | planetoid | AVX2 | Portable | glam | Ratio | AVX2's ratio \
         | glam with a polynomial | Ratio | AVX2's ratio",
    );
    for (label, job, len, words) in races() {
        for order in ["in order", "shuffled"] {
            both(&format!("{label}, {order}"), |precision| {
                let [ours, avx2, portable, plain, tuned] = sides.race(
                    &format!("ground job={job} {precision} n={len} {words} {order}"),
                    len,
                    [
                        (Ours, ""),
                        (Ours, "avx2"),
                        (Ours, "portable"),
                        (Native, "by=ground"),
                        (Native, "by=ground_polynomial"),
                    ],
                );
                [
                    ours,
                    avx2,
                    portable,
                    plain,
                    plain / ours,
                    plain / avx2,
                    tuned,
                    tuned / ours,
                    tuned / avx2,
                ]
            });
        }
    }

    table("The horizon with both sides on AVX2, f32 / f64", "Job | planetoid | glam | Ratio");
    both("The horizon", |precision| {
        let request = format!("ground job=horizon {precision} n={POINTS} view=space");
        let [ours, theirs] = sides.race(&request, POINTS, [(Ours, "avx2"), (Avx2, "by=ground")]);
        [ours, theirs, theirs / ours]
    });

    table("That both sides do the same job, in f32", "Job | Rows that agree, in percent");
    for (label, job, len, words) in races() {
        let request = format!("ground job={job} f32 n={len} {words} results by=ground");
        let [ours, theirs] = [Ours, Native].map(|side| sides.ask(side, &request));
        // A ray may end anywhere within the peer's last step.
        let slack = if job == "cast_rays" { 0.003 } else { 1e-6 };
        let agree = ours.iter().zip(&theirs).filter(|&(a, b)| a == b || (a - b).abs() <= slack);
        println!("| {label} | {} |", short(100.0 * agree.count() as f64 / len as f64));
    }

    table("The other calls over ground, f32 / f64", "Call | planetoid | AVX2");
    for (label, words, len, count) in [
        ("`scatter`", "job=scatter", 4096, 4096),
        ("`ground_one`", "job=ground single", 4096, 4096),
        ("`cast_ray`, from low flight", "job=cast_rays single view=flight", 4096, 4096),
        ("`edit`, 4 cells in radius, in microseconds", "job=edit radius=0.0123", 100, 100_000),
        ("`edit`, 32 cells in radius, in microseconds", "job=edit radius=0.0982", 10, 10_000),
        ("`from_heights`, in milliseconds", "job=build", 1, 1_000_000),
    ] {
        both(label, |precision| {
            let request = format!("ground {words} {precision} n={len}");
            sides.race(&request, count, [(Ours, ""), (Ours, "avx2")])
        });
    }
}
