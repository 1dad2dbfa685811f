//! What both sides of a race share: the input, and the way that they are timed.
//!
//! Each side is a process, so that it can be built with its own flags. It reads a request from each
//! line of its input and answers with a line of numbers, or an empty one if it has no such job.

pub mod data;
pub mod ground;
#[path = "../../../examples/simulation/rules.rs"]
pub mod rules;

use std::io::BufRead;
use std::time::{Duration, Instant};

/// How many ticks of a game are timed together. They span many of the scheduler's time slices.
pub const GAME_TICKS: usize = 16;

/// Words such as `job=distances f32 n=4096 rotated`. Of two values for one key, the first counts.
pub struct Request(pub String);

impl Request {
    pub fn job(&self) -> &str {
        self.text("job").unwrap_or_default()
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.split(' ').any(|found| found == word)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.split(' ').find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    pub fn number(&self, key: &str) -> usize {
        self.text(key)
            .and_then(|text| text.parse().ok())
            .unwrap_or_else(|| panic!("no {key} in {}", self.0))
    }
}

/// Does the work once. If given a vector, it also appends its results there, row by row.
pub type Job = Box<dyn FnMut(Option<&mut Vec<f64>>)>;

/// Answers requests with the nanoseconds that a job takes, or with its `results`.
pub fn serve(make: impl Fn(&Request) -> Option<Job>) {
    for line in std::io::stdin().lock().lines() {
        let request = Request(line.expect("a request"));
        let mut answer = Vec::new();
        match make(&request) {
            Some(mut job) if request.has("results") => job(Some(&mut answer)),
            Some(mut job) if request.has("idle") => answer.push(median_after_idling(&mut job)),
            Some(mut job) => answer.push(best_time(&mut job)),
            None => {}
        }
        println!(
            "{}",
            answer.iter().map(|number| format!("{number:e}")).collect::<Vec<_>>().join(" ")
        );
    }
}

fn time(job: &mut Job, calls: u32) -> f64 {
    let start = Instant::now();
    let mut left = calls;
    while left > 0 {
        job(None);
        left -= 1;
    }
    start.elapsed().as_nanos() as f64 / f64::from(calls)
}

fn best_time(job: &mut Job) -> f64 {
    job(None);
    let calls = (30_000.0 / time(job, 1).max(10.0)).ceil() as u32;
    let (start, mut best, mut samples) = (Instant::now(), f64::INFINITY, 0);
    while samples < 3 || start.elapsed() < Duration::from_millis(6) {
        best = best.min(time(job, calls));
        samples += 1;
    }
    best
}

/// As a game calls it: once a frame, after any workers have gone to sleep.
fn median_after_idling(job: &mut Job) -> f64 {
    let after_a_frame = |_| {
        std::thread::sleep(Duration::from_millis(16));
        time(job, 1)
    };
    let mut times: Vec<_> = (0..15).map(after_a_frame).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
