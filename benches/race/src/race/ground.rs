//! Terrain, rays and sight in `f32`, against loops on glam over the same samples.

use crate::sides::Side::{Avx2, Native, Ours};
use crate::sides::Sides;
use crate::{chosen, row, table};

const POINTS: usize = 100_000;
const RAYS: usize = 20_000;

/// Each race's label, job, rows and other words.
const RACES: [(&str, &str, usize, &str); 6] = [
    ("`cells`", "cells", POINTS, ""),
    ("`ground_heights`", "ground_heights", POINTS, ""),
    ("`ground`", "ground", POINTS, ""),
    ("The horizon", "horizon", POINTS, "view=space"),
    ("Rays from orbit", "cast_rays", RAYS, "view=orbit"),
    ("Sight, up to 64 cells", "visible", RAYS, "view=far"),
];

pub fn run(sides: &mut Sides) {
    let races = || RACES.into_iter().filter(|(_, job, ..)| chosen(job));
    table(
        "Over a terrain of 512 cells an edge",
        "Job | planetoid | AVX2 | glam | Ratio | AVX2's ratio \
         | glam with a polynomial | Ratio | AVX2's ratio",
    );
    for (label, job, len, words) in races() {
        for order in ["in order", "shuffled"] {
            let [ours, avx2, plain, tuned] = sides.race(
                &format!("ground job={job} f32 n={len} {words} {order}"),
                len,
                [
                    (Ours, ""),
                    (Ours, "avx2"),
                    (Native, "by=ground"),
                    (Native, "by=ground_polynomial"),
                ],
            );
            let against = |peer: f64| [peer, peer / ours, peer / avx2];
            let cells = [&[ours, avx2][..], &against(plain), &against(tuned)].concat();
            row(&format!("{label}, {order}"), &cells);
        }
    }

    table("The horizon with both sides on AVX2", "Job | planetoid | glam | Ratio");
    let request = format!("ground job=horizon f32 n={POINTS} view=space");
    let [ours, theirs] = sides.race(&request, POINTS, [(Ours, "avx2"), (Avx2, "by=ground")]);
    row("The horizon", &[ours, theirs, theirs / ours]);

    table("That both sides do the same job", "Job | Rows that agree, in percent");
    for (label, job, len, words) in races() {
        let request = format!("ground job={job} f32 n={len} {words} results by=ground");
        let [ours, theirs] = [Ours, Native].map(|side| sides.ask(side, &request));
        // A ray may end anywhere within the peer's last step.
        let slack = if job == "cast_rays" { 0.003 } else { 1e-6 };
        let agree = ours.iter().zip(&theirs).filter(|&(a, b)| a == b || (a - b).abs() <= slack);
        row(label, &[100.0 * agree.count() as f64 / len as f64]);
    }

    table("The other calls over ground", "Call | planetoid | AVX2");
    for (label, words, len, count) in [
        ("`ground_one`", "job=ground single", 4096, 4096),
        ("`cast_ray`, from low flight", "job=cast_rays single view=flight", 4096, 4096),
        ("`edit`, 4 cells in radius, in microseconds", "job=edit radius=0.0123", 100, 100_000),
        ("`edit`, 32 cells in radius, in microseconds", "job=edit radius=0.0982", 10, 10_000),
        ("`from_heights`, in milliseconds", "job=build", 1, 1_000_000),
    ] {
        let request = format!("ground {words} f32 n={len}");
        row(label, &sides.race(&request, count, [(Ours, ""), (Ours, "avx2")]));
    }
}
