//! Builds each side with its own flags, starts it, and asks it for times.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Ours,
    OursDeterministic,
    Native,
    /// Native flags, less AVX-512.
    Avx2,
    DefaultFlags,
}

impl Side {
    fn start(self) -> (Child, BufReader<ChildStdout>) {
        let (folder, binary, features, flags) = match self {
            Self::Ours => ("", "ours", "ours", ""),
            Self::OursDeterministic => ("deterministic", "ours", "deterministic", ""),
            Self::Native => ("native", "peers", "libraries", "-C target-cpu=native"),
            Self::Avx2 => {
                ("avx2", "peers", "peers", "-C target-cpu=native -C target-feature=-avx512f")
            }
            Self::DefaultFlags => ("default", "peers", "peers", ""),
        };
        let root = env!("CARGO_MANIFEST_DIR");
        let target = format!("{root}/target/{folder}");
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([
            "run",
            "--quiet",
            "--no-default-features",
            "--release",
            "--bin",
            binary,
            "--features",
            features,
        ]);
        cargo
            .args(["--target-dir", &target, "--manifest-path", &format!("{root}/Cargo.toml")])
            .env("RUSTFLAGS", flags);
        let mut child =
            cargo.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("cargo runs");
        let answers = BufReader::new(child.stdout.take().expect("a pipe"));
        (child, answers)
    }
}

/// The sides that have been started. Only one works at a time.
#[derive(Default)]
pub struct Sides(HashMap<Side, (Child, BufReader<ChildStdout>)>);

impl Sides {
    pub fn ask(&mut self, side: Side, request: &str) -> Vec<f64> {
        let (child, answers) = self.0.entry(side).or_insert_with(|| side.start());
        writeln!(child.stdin.as_ref().expect("a pipe"), "{request}").expect("the side is running");
        let mut answer = String::new();
        assert!(
            answers.read_line(&mut answer).expect("an answer") > 0,
            "{side:?} stopped at `{request}`"
        );
        answer.split_whitespace().map(|number| number.parse().expect("a number")).collect()
    }

    /// Each entrant's best time in nanoseconds for `common` and its own words, over `count`. They
    /// take turns, so that a noisy moment does not fall on one alone. NaN for one that has no such job.
    pub fn race<const N: usize>(
        &mut self,
        common: &str,
        count: usize,
        entrants: [(Side, &str); N],
    ) -> [f64; N] {
        let mut best = [f64::NAN; N];
        for _ in 0..if count > 2_000_000 { 1 } else { 3 } {
            for (best, (side, words)) in best.iter_mut().zip(entrants) {
                let time = self.ask(side, &format!("{words} {common}"));
                *best = time.first().map_or(f64::NAN, |time| best.min(time / count as f64));
            }
        }
        best
    }
}
