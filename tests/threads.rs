//! Calls beside a program's own threads. What they check is true of a whole process, so each test
//! runs again as a program of its own. None is timed: a call that waits for what it must not
//! never returns, and its program is stopped.
#![cfg(feature = "threads")]

use std::cell::RefCell;
use std::process::Command;
use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;

use planetoid::{Neighbors, Planet, Threads, Vec3s};
use rayon::prelude::*;

const THREADS: usize = 3;

/// Runs `test` in a new process with these variables set.
fn alone<F: Fn()>(variables: &[(&str, &str)], test: F) {
    if std::env::var_os("PLANETOID_TEST_ALONE").is_some() {
        // Where threads cannot start there is no watchdog, and nothing to wait for either.
        _ = std::thread::Builder::new().spawn(|| {
            std::thread::sleep(Duration::from_secs(120));
            eprintln!("a call never returned");
            std::process::abort();
        });
        return test();
    }
    // A closure is named after the function that it is written in.
    let name = std::any::type_name::<F>().rsplit("::").nth(1).unwrap();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", name, "--test-threads=1"])
        .env("PLANETOID_TEST_ALONE", "1")
        .env("RAYON_NUM_THREADS", THREADS.to_string())
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
}

/// A search that is large enough to share, checked against the same on one thread.
fn search(threads: Threads, found: &mut Neighbors<f32>) {
    const LEN: usize = 50_000;
    let planet = Planet::new(1.0_f32).unwrap().with_threads(Threads::Single);
    let spiral = |row: usize| {
        let distance = (1.0 - 2.0 * row as f32 / LEN as f32).acos();
        planet.destination(planet.north_pole(), row as f32 * 137.5, distance)
    };
    let (points, mut expected) = ((0..LEN).map(spiral).collect::<Vec3s<f32>>(), Neighbors::new());
    planet.neighbors_within(&points, 0.03, &mut expected).unwrap();
    planet.with_threads(threads).neighbors_within(&points, 0.03, found).unwrap();
    assert!(expected.total() > LEN && found.pairs().eq(expected.pairs()));
}

#[test]
fn a_call_returns_while_every_rayon_thread_waits_for_its_caller() {
    alone(&[], || {
        let (lock, started) = (Arc::new(Mutex::new(())), Arc::new(Barrier::new(THREADS + 1)));
        let _held = lock.lock().unwrap();
        for _ in 0..THREADS {
            let (lock, started) = (lock.clone(), started.clone());
            rayon::spawn(move || {
                started.wait();
                drop(lock.lock());
            });
        }
        started.wait();
        search(Threads::Auto, &mut Neighbors::new());
    });
}

#[test]
fn a_call_inside_a_rayon_job_runs_no_other_job() {
    alone(&[], || {
        thread_local!(static FOUND: RefCell<Neighbors<f32>> = RefCell::default());
        let shared = Mutex::new(Neighbors::new());
        (0..24).into_par_iter().for_each(|_| {
            FOUND.with_borrow_mut(|found| search(Threads::Auto, found));
            search(Threads::Auto, &mut shared.lock().unwrap());
        });
    });
}

#[test]
fn calls_from_many_threads_share_the_pool() {
    alone(&[], || {
        std::thread::scope(|scope| {
            for _ in 0..3 * THREADS {
                scope.spawn(|| search(Threads::Auto, &mut Neighbors::new()));
            }
        });
    });
}

#[test]
fn the_global_pool_is_left_alone_unless_asked_for() {
    alone(&[], || {
        search(Threads::Auto, &mut Neighbors::new());
        rayon::ThreadPoolBuilder::new().build_global().unwrap();
    });
}

#[test]
fn the_current_pool_can_be_asked_for() {
    alone(&[], || {
        search(Threads::CurrentPool, &mut Neighbors::new());
        assert!(rayon::ThreadPoolBuilder::new().build_global().is_err());
    });
}

#[cfg(target_os = "linux")]
fn threads_started_by_a_search() -> usize {
    let threads = || std::fs::read_dir("/proc/self/task").unwrap().count();
    let before = threads();
    search(Threads::Auto, &mut Neighbors::new());
    threads() - before
}

#[test]
#[cfg(target_os = "linux")]
fn five_threads_are_the_caller_and_four_more() {
    alone(&[("RAYON_NUM_THREADS", "5")], || assert_eq!(threads_started_by_a_search(), 4));
}

#[test]
#[cfg(target_os = "linux")]
fn one_thread_is_the_caller() {
    alone(&[("RAYON_NUM_THREADS", "1")], || assert_eq!(threads_started_by_a_search(), 0));
}

#[test]
#[cfg(unix)]
fn a_call_returns_in_a_forked_child() {
    alone(&[], || {
        search(Threads::Auto, &mut Neighbors::new());
        let mut status = -1;
        // SAFETY: the other threads are asleep and hold no lock, and the child leaves by `_exit`.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                libc::alarm(60);
                let outcome =
                    std::panic::catch_unwind(|| search(Threads::Auto, &mut Neighbors::new()));
                libc::_exit(outcome.is_err().into());
            }
            libc::waitpid(child, &mut status, 0);
        }
        assert_eq!(status, 0);
    });
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_call_works_where_threads_cannot_start() {
    let vast_stacks = ("RUST_MIN_STACK", "1152921504606846976");
    alone(&[vast_stacks], || {
        assert!(std::thread::Builder::new().spawn(|| ()).is_err());
        search(Threads::Auto, &mut Neighbors::new());
    });
}

/// The kernel's status line for each of the pool's threads.
#[cfg(target_os = "linux")]
fn pool_statuses() -> Vec<String> {
    let threads =
        std::fs::read_dir("/proc/self/task").unwrap().map(|thread| thread.unwrap().path());
    let read = |thread: &std::path::Path, file| std::fs::read_to_string(thread.join(file)).unwrap();
    let ours = threads.filter(|thread| read(thread, "comm").starts_with("planetoid-"));
    ours.map(|thread| read(&thread, "stat")).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn the_pool_goes_to_sleep_after_a_call() {
    alone(&[], || {
        search(Threads::Auto, &mut Neighbors::new());
        let is_asleep = |status: &String| status.contains(") S ");
        loop {
            let statuses = pool_statuses();
            if statuses.len() == THREADS - 1 && statuses.iter().all(is_asleep) {
                break;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    });
}
