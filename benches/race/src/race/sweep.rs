//! Every operation, at every size and through every interface.

use crate::jobs::{chosen, row_jobs};
use crate::sides::Side::{DefaultFlags, Native, Ours, OursDebug, OursNested};
use crate::sides::Sides;
use crate::{both, table};

pub fn game(sides: &mut Sides) {
    table(
        "4,096 entities against a plain glam loop (f32 / f64)",
        "Job | planetoid | Ratio, glam on default flags | Ratio, glam on native flags | Share of the speed of moving the bytes",
    );
    for job in row_jobs() {
        both(job.name, |precision| {
            let entrants =
                [(Ours, ""), (DefaultFlags, "by=glam"), (Native, "by=glam"), (Native, "by=floor")];
            let [ours, plain, native, bytes] =
                sides.race(&job.request(precision, 4096), 4096, entrants);
            [ours, plain / ours, native / ours, bytes / ours]
        });
    }
}

pub fn sizes(sides: &mut Sides) {
    table(
        "Speed over a plain glam loop's by batch size, and at 4 million over a loop that only moves the bytes (f32 / f64)",
        "Job | 1 | 7 | 64 | 100 | 1,000 | 4,099 | 100,003 | 4,000,000",
    );
    for job in row_jobs() {
        both(job.name, |precision| {
            [1, 7, 64, 100, 1000, 4099, 100_003, 4_000_000].map(|len| {
                let peer =
                    if len > 1_000_000 { (Native, "by=floor") } else { (DefaultFlags, "by=glam") };
                let [ours, theirs] =
                    sides.race(&job.request(precision, len), len, [(Ours, ""), peer]);
                theirs / ours
            })
        });
    }
}

pub fn interfaces(sides: &mut Sides) {
    const LEN: usize = 4099;
    table(
        "4,099 entities: time over that of owned buffers, and then single calls in nanoseconds (f32 / f64)",
        "Job | Unaligned | One value | Arrays | Rotated | AVX2 | Portable | Poles | Zeros | NaNs | Single | Single on glam",
    );
    for job in row_jobs() {
        both(job.name, |precision| {
            let words = [
                "",
                "unaligned",
                "value",
                "arrays",
                "rotated",
                "avx2",
                "portable",
                "shape=poles",
                "shape=zeros",
                "shape=nans",
            ];
            let request = job.request(precision, LEN);
            let [owned, others @ ..] = sides.race(&request, LEN, words.map(|words| (Ours, words)));
            let single =
                sides.race(&request, LEN, [(Ours, "single"), (DefaultFlags, "single by=glam")]);
            <[f64; 11]>::try_from([&others.map(|time| time / owned)[..], &single].concat()).unwrap()
        });
    }
}

pub fn matrices(sides: &mut Sides) {
    table(
        "Matrices (f32 / f64)",
        "Shape | Time | Over 512 x 512 | Share of the speed of storing it | AVX2 | Portable",
    );
    let shapes = [
        (512, 512),
        (3, 100_000),
        (100_000, 3),
        (100_000, 1),
        (1, 100_000),
        (5000, 65),
        (100, 100),
        (64, 64),
        (6000, 6000),
    ];
    let full = shapes.map(|(n, m)| ("matrix", n, m, n * m));
    let triangles = [100, 512, 724, 8000].map(|n| ("pairwise", n, n, n * (n - 1) / 2));
    for (job, n, m, pairs) in
        full.into_iter().chain(triangles).chain([("tiles", 6000, 6000, 36_000_000)])
    {
        both(&format!("{job} {n} x {m}"), |precision| {
            let stores = format!("by=floor n={pairs} reads=0 writes=1");
            let entrants = [
                (Ours, "n=512 m=512 job=matrix"),
                (Ours, ""),
                (Native, &stores),
                (Ours, "avx2"),
                (Ours, "portable"),
            ];
            let [square, ours, bytes, avx2, portable] =
                sides.race(&format!("job={job} {precision} n={n} m={m}"), pairs, entrants);
            [ours, ours / (square * pairs as f64 / (512.0 * 512.0)), bytes / ours, avx2, portable]
        });
    }
}

pub fn threads(sides: &mut Sides) {
    table(
        "Speed with default threading over `Threads::Single` (f32 / f64)",
        "Job | Back to back | 16 ms apart | Inside a rayon job",
    );
    let rows =
        ["heights", "distances", "frames", "positions", "advance", "interpolate", "mean_position"]
            .into_iter();
    let rows = rows
        .flat_map(|job| [100_003, 300_000, 1_000_000, 2_000_000].map(|n| (job, format!("n={n}"))));
    let matrices =
        ["n=1024 m=1024", "n=1500 m=1500", "n=2048 m=2048", "n=3 m=1000000", "n=1000000 m=3"]
            .map(|size| ("matrix", size.into()));
    let searches = [5000, 10_000, 30_000, 100_000]
        .map(|n| format!("n={n} k=8 radius={}", (64.0 / f64::from(n)).sqrt()));
    let searches =
        ["within", "nearest"].into_iter().flat_map(|job| searches.clone().map(|size| (job, size)));
    for (job, size) in rows
        .chain(matrices)
        .chain([("pairwise", "n=3000".into())])
        .chain(searches)
        .filter(|(job, _)| chosen(job))
    {
        both(&format!("{job} {}", size.split(" k=").next().unwrap_or_default()), |precision| {
            [(Ours, ""), (Ours, "idle"), (OursNested, "nested")].map(|(side, words)| {
                let [single, shared] = sides.race(
                    &format!("job={job} {precision} {size} {words}"),
                    1,
                    [(side, ""), (side, "threads")],
                );
                single / shared
            })
        });
    }
}

pub fn debug(sides: &mut Sides) {
    table(
        "Time in a debug build with optimised dependencies, over release (f32 / f64)",
        "Job | Ratio",
    );
    let others =
        [("matrix", "n=512 m=512"), ("within", "n=10000 radius=0.08"), ("nearest", "n=10000 k=8")];
    let others = others
        .into_iter()
        .filter(|(job, _)| chosen(job))
        .map(|(job, size)| (job, format!("job={job} {size}")));
    for (name, request) in row_jobs().map(|job| (job.name, job.request("", 4096))).chain(others) {
        both(name, |precision| {
            let [release, debug] =
                sides.race(&format!("{request} {precision}"), 1, [(Ours, ""), (OursDebug, "")]);
            [debug / release]
        });
    }
}
