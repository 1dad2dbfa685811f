//! Draws the core race on AVX2 as `target/speed.svg`.

use std::fmt::Write;

use crate::{PRECISIONS, short};

const COLORS: [&str; 2] = ["#1f6feb", "#a8b1bb"];

/// Each job has planetoid's time and the peer's, in each precision.
pub fn write(jobs: &[(&str, [[f64; 2]; 2])]) {
    let height = 70 + 46 * jobs.len();
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='780' height='{height}' font-family='sans-serif' font-size='13'>\n\
         <rect width='780' height='{height}' fill='white'/>\n"
    );
    let mut bar = |x: usize, y: usize, width: f64, color: &str, label: &str| {
        let end = x as f64 + width + 5.0;
        writeln!(svg, "<rect x='{x}' y='{y}' width='{width:.0}' height='16' fill='{color}'/><text x='{end:.0}' y='{}'>{label}</text>", y + 13).unwrap();
    };
    bar(110, 8, 16.0, COLORS[0], "planetoid on AVX2, default flags");
    bar(350, 8, 16.0, COLORS[1], "wide loop, native flags less AVX-512");
    for (p, precision) in PRECISIONS.into_iter().enumerate() {
        let (x, longest) =
            (110 + 335 * p, jobs.iter().flat_map(|(_, times)| times[p]).fold(0.0, f64::max));
        bar(
            x - 5,
            38,
            0.0,
            "none",
            &format!("{precision}: nanoseconds per result (shorter is faster)"),
        );
        for (row, (name, times)) in jobs.iter().enumerate() {
            if p == 0 {
                bar(10, 73 + 46 * row, 0.0, "none", name);
            }
            for (side, time) in times[p].into_iter().enumerate() {
                bar(
                    x,
                    64 + 46 * row + 18 * side,
                    270.0 * time / longest,
                    COLORS[side],
                    &short(time),
                );
            }
        }
    }
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/target/speed.svg"), svg + "</svg>\n")
        .expect("target is writable");
}
