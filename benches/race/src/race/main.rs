//! Builds both sides and prints their times and ratios as Markdown tables. Times are nanoseconds
//! per result, on one thread unless a table says otherwise.
//!
//! Arguments name the sections to run, and optionally `only=JOB,JOB` to narrow those that list
//! calls by name. Set `RACE_PLACES` to a CSV
//! file with `latitude_deg` and `longitude_deg` columns to search real places too.

mod calls;
mod chart;
#[path = "../../../../examples/simulation/flock.rs"]
#[allow(dead_code, reason = "it only makes flocks here")]
mod flock;
mod ground;
mod headline;
mod neighbors;
mod sides;

use race::rules;
use sides::Sides;

const PRECISIONS: [&str; 2] = ["f32", "f64"];

type Section = fn(&mut Sides);

const SECTIONS: [(&str, Section); 9] = [
    ("core", headline::core),
    ("formulas", headline::formulas),
    ("neighbors", neighbors::run),
    ("aim", neighbors::aim),
    ("ground", ground::run),
    ("game", calls::game),
    ("sizes", calls::sizes),
    ("threads", calls::threads),
    ("deterministic", headline::deterministic),
];

fn main() {
    let mut wanted: Vec<_> =
        std::env::args().skip(1).filter(|word| !word.starts_with("only=")).collect();
    if wanted.is_empty() {
        wanted = ["core", "neighbors", "game"].map(String::from).into();
    }
    let names = SECTIONS.map(|(name, _)| name);
    if let Some(unknown) =
        wanted.iter().find(|word| *word != "all" && !names.contains(&word.as_str()))
    {
        eprintln!("there is no section `{unknown}`; choose from all, {}", names.join(", "));
        std::process::exit(2);
    }
    println!(
        "planetoid runs on {}. Each peer is built on first use, which takes minutes.",
        planetoid::Backend::best()
    );
    let mut sides = Sides::default();
    for (name, section) in SECTIONS {
        if wanted.iter().any(|word| word == name || word == "all") {
            section(&mut sides);
        }
    }
}

/// Whether the command line leaves this job in.
fn chosen(name: &str) -> bool {
    let only = std::env::args().find_map(|word| word.strip_prefix("only=").map(String::from));
    only.is_none_or(|only| only.split(',').any(|job| job == name))
}

/// Starts a table. `columns` are separated by bars.
fn table(title: &str, columns: &str) {
    println!("\n{title}\n\n| {columns} |\n|{}", " --- |".repeat(columns.split('|').count()));
}

/// Three significant digits.
fn short(value: f64) -> String {
    if value.is_nan() {
        "-".into()
    } else {
        format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize)
    }
}

fn row(label: &str, cells: &[f64]) {
    let cells: Vec<_> = cells.iter().map(|&cell| short(cell)).collect();
    println!("| {label} | {} |", cells.join(" | "));
}

/// Prints a row with one `f32 / f64` cell for each of the numbers that `measure` gives.
fn both<const N: usize>(label: &str, measure: impl FnMut(&str) -> [f64; N]) -> [[f64; N]; 2] {
    let [single, double] = PRECISIONS.map(measure);
    let cells = (0..N).map(|at| format!("{} / {}", short(single[at]), short(double[at])));
    println!("| {label} | {} |", cells.collect::<Vec<_>>().join(" | "));
    [single, double]
}
