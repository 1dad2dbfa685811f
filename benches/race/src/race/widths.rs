//! Every call on every back end, from one entity to a million.

use crate::jobs::{chosen, row_jobs};
use crate::sides::Side::Ours;
use crate::sides::Sides;
use crate::{PRECISIONS, short, table};

const SIZES: [usize; 4] = [1, 100, 4099, 1_000_000];

/// The jobs that are not row by row: each one's name and words.
const OTHERS: [(&str, &str); 15] = [
    ("cells", "ground"),
    ("centers_of_cells", "ground"),
    ("ground_heights", "ground"),
    ("ground", "ground"),
    ("scatter", "ground"),
    ("horizon", "ground view=space"),
    ("cast_rays", "ground view=flight"),
    ("visible", "ground"),
    ("build", "space"),
    ("within", "space"),
    ("nearest", "space k=8"),
    ("nearest_targets", "space k=1 m=100000"),
    ("enemies", "space mixed teams=2"),
    ("touching", "space"),
    ("sums", "space"),
];

pub fn run(sides: &mut Sides) {
    let rows = row_jobs().map(|job| (job.name, job.words));
    let jobs = Vec::from_iter(rows.chain(OTHERS).filter(|(job, _)| chosen(job)));
    for precision in PRECISIONS {
        table(
            &format!(
                "Each entity in {precision}, as portable / AVX2 / the best back end. \
                 Bold is over 5% slower than a narrower one"
            ),
            "Job | 1 | 100 | 4,099 | 1,000,000",
        );
        for (job, words) in &jobs {
            let cells = SIZES.map(|len| {
                // About 18 neighbours each.
                let reach = (72.0 / len as f64).sqrt();
                let radius = if *job == "touching" { reach / 1.4 } else { reach };
                let request = format!("job={job} {precision} n={len} radius={radius} {words}");
                cell(sides.race(&request, len, [(Ours, "portable"), (Ours, "avx2"), (Ours, "")]))
            });
            println!("| {job} | {} |", cells.join(" | "));
        }
    }
}

fn cell(times: [f64; 3]) -> String {
    let texts = [0, 1, 2].map(|at| {
        let loses = times[..at].iter().any(|narrower| times[at] > 1.05 * narrower);
        if loses { format!("**{}**", short(times[at])) } else { short(times[at]) }
    });
    texts.join(" / ")
}
