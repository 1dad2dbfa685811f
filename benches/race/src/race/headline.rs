//! The core kernels against the best peers.

use planetoid::{Coordinate, Planet, reference};
use race::{Request, data};

use crate::sides::Side::{self, Avx2, DefaultFlags, Native, Ours, OursDeterministic};
use crate::sides::Sides;
use crate::{PRECISIONS, both, chart, chosen, short, table};

struct Core {
    name: &'static str,
    size: &'static str,
    count: usize,
}

const CORE: [Core; 5] = [
    Core { name: "matrix", size: "n=512 m=512", count: 512 * 512 },
    Core { name: "distances", size: "n=4096", count: 4096 },
    Core { name: "coordinates", size: "n=4096", count: 4096 },
    Core { name: "positions", size: "n=4096", count: 4096 },
    Core { name: "frames", size: "n=4096", count: 4096 },
];

impl Core {
    fn all() -> impl Iterator<Item = &'static Self> {
        CORE.iter().filter(|core| chosen(core.name))
    }

    fn race<const N: usize>(
        &self,
        sides: &mut Sides,
        precision: &str,
        entrants: [(Side, &str); N],
    ) -> [f64; N] {
        sides.race(&format!("job={} {precision} {}", self.name, self.size), self.count, entrants)
    }

    /// planetoid's time with `words`, and that of the quickest accurate loop on `wide` in `peer`.
    fn against_wide(
        &self,
        sides: &mut Sides,
        precision: &str,
        words: &str,
        peer: Side,
    ) -> [f64; 2] {
        let entrants = [
            (Ours, words),
            (peer, "by=wide bits=128"),
            (peer, "by=wide bits=256"),
            (peer, "by=wide bits=512"),
            (peer, "by=wide_chord bits=128"),
            (peer, "by=wide_chord bits=256"),
            (peer, "by=wide_chord bits=512"),
        ];
        let [ours, loops @ ..] = self.race(sides, precision, entrants);
        [ours, loops.into_iter().fold(f64::NAN, f64::min)]
    }
}

pub fn core(sides: &mut Sides) {
    for (name, words, peer) in [
        ("AVX2", "avx2", Avx2),
        ("The best back end", "", Native),
        ("Portable", "portable", DefaultFlags),
    ] {
        table(
            &format!(
                "{name}, against the quickest wide loop for the same instructions (f32 / f64)"
            ),
            "Job | planetoid | wide loop | Ratio",
        );
        let mut bars = Vec::new();
        for core in Core::all() {
            let times = both(core.name, |precision| {
                let [ours, wide] = core.against_wide(sides, precision, words, peer);
                [ours, wide, wide / ours]
            });
            bars.push((core.name, times.map(|[ours, wide, _]| [ours, wide])));
        }
        if peer == Avx2 {
            chart::write(&bars);
        }
    }
}

/// Shows which formulas are accurate enough to be peers, and what the inaccurate one saves.
pub fn formulas(sides: &mut Sides) {
    table(
        "Each formula, with its worst error in radians or radii",
        "Job | By | f32 | Error | f64 | Error",
    );
    let entrants = [
        (Ours, "", "**planetoid**"),
        (Native, "by=wide", "wide loop"),
        (Native, "by=wide_chord", "wide loop, chord and `asin`"),
        (Native, "by=wide_acos", "wide loop, `acos(dot)`"),
    ];
    for core in Core::all() {
        let times = PRECISIONS.map(|precision| {
            core.race(sides, precision, entrants.map(|(side, words, _)| (side, words)))
        });
        for (at, (side, words, label)) in entrants.into_iter().enumerate() {
            let general = matches!(words, "" | "by=wide");
            if times[0][at].is_nan() || !general && !matches!(core.name, "matrix" | "distances") {
                continue;
            }
            let cells = [0, 1].map(|p| {
                format!(
                    "{} | {:.0e}",
                    short(times[p][at]),
                    error(sides, side, core.name, PRECISIONS[p], words)
                )
            });
            println!("| {} | {label} | {} |", core.name, cells.join(" | "));
        }
    }
}

/// The worst error on awkward input, or NaN if any result is.
fn error(sides: &mut Sides, side: Side, job: &str, precision: &str, words: &str) -> f64 {
    const ROWS: usize = 4096;
    let request = Request(format!("job={job} {precision} n={ROWS} shape=awkward results {words}"));
    let round = |values: [f64; 3]| {
        if precision == "f32" { values.map(|value| f64::from(value as f32)) } else { values }
    };
    let ([a, b], planet) =
        ([0, 1].map(|set| data::points(&request, set)), Planet::new(1.0).unwrap());
    let (got, places) = (sides.ask(side, &request.0), data::coordinates(&a));
    let errors = got.chunks(got.len() / ROWS).enumerate().flat_map(|(row, got)| {
        let point = round(a[row]);
        let (want, unit) = match job {
            "frames" => {
                let frame = reference::frame(&planet, point);
                ([frame.up, frame.north, frame.east].concat(), 1.0)
            }
            "coordinates" => {
                let place = reference::coordinate(&planet, point);
                (vec![place.latitude_deg, place.longitude_deg], 1_f64.to_radians())
            }
            "positions" => {
                let [latitude_deg, longitude_deg, height] = round(places[row]);
                (
                    reference::position(
                        &planet,
                        Coordinate { latitude_deg, longitude_deg, height },
                    )
                    .into(),
                    1.0,
                )
            }
            _ => (vec![reference::distance(&planet, point, round(b[row]))], 1.0),
        };
        // On the axis, any longitude is right.
        let parts =
            if job == "coordinates" && point[0] == 0.0 && point[2] == 0.0 { 1 } else { want.len() };
        want.into_iter().zip(got).take(parts).map(move |(want, got)| (want - got).abs() * unit)
    });
    errors.max_by(f64::total_cmp).unwrap_or(f64::NAN)
}

pub fn deterministic(sides: &mut Sides) {
    table("Time with `deterministic` over time without (f32 / f64)", "Job | Ratio");
    let others = [
        "job=advance n=4096",
        "job=within n=10000 radius=0.08",
        "job=nearest n=10000 k=8",
        "job=sums space n=10000 radius=0.08",
    ];
    for request in CORE
        .iter()
        .map(|core| format!("job={} {}", core.name, core.size))
        .chain(others.map(String::from))
    {
        both(Request(request.clone()).job(), |precision| {
            let [without, with] = sides.race(
                &format!("{request} {precision}"),
                1,
                [(Ours, ""), (OursDeterministic, "")],
            );
            [with / without]
        });
    }
}
