//! No call aborts when memory runs out. Each is run again and again, with an allocator that refuses
//! its first large allocation, then its second, and so on. This needs the process to itself.

use std::alloc::{GlobalAlloc, Layout, System};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use planetoid::{
    Coordinates, CubeGrid, Error, Falloff, FlowField, Frames, NeighborIndex, Neighbors, Planet,
    Scratch, Search, Sum, Terrain, Threads, Transforms, Vec3s, gather, nearest_planets,
};

/// Smaller allocations do not grow with the input, and are left to succeed.
const LARGE: usize = 2048;
/// Enough that a search is shared between threads, and a long run is sorted by them together.
const LEN: usize = 40_000;

/// How many large allocations are still to succeed before one is refused. Below zero, all do.
static COUNTDOWN: AtomicIsize = AtomicIsize::new(-1);

struct Refusing;

// SAFETY: every call goes straight to the system's allocator, or reports that it failed.
unsafe impl GlobalAlloc for Refusing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= LARGE && COUNTDOWN.fetch_sub(1, Relaxed) == 0 {
            return std::ptr::null_mut();
        }
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Refusing = Refusing;

/// What `call` gives if so many large allocations succeed and the next does not, and whether it
/// got as far as that one.
fn refusing<R>(successes: isize, call: impl FnOnce() -> R) -> (R, bool) {
    COUNTDOWN.store(successes, Relaxed);
    let result = call();
    (result, COUNTDOWN.swap(-1, Relaxed) < 0)
}

/// Refuses each large allocation of `call` in turn, on a state from `start`. What `observe` sees of
/// it must be unchanged by a refusal, and the same state must then serve for another try.
#[track_caller]
fn check<S, V: PartialEq>(
    planet: &Planet<f32>,
    start: impl Fn() -> S,
    call: impl Fn(&mut S) -> Result<(), Error>,
    observe: impl Fn(&S) -> V,
) {
    let mut state = start();
    let before = observe(&state);
    call(&mut state).unwrap();
    let after = observe(&state);
    for successes in 0.. {
        let mut state = start();
        let (outcome, was_refused) = refusing(successes, || call(&mut state));
        if let Err(error) = outcome {
            assert!(was_refused && matches!(error, Error::OutOfMemory { .. }), "{error}");
            assert!(observe(&state) == before, "refusal {successes} left a change");
            call(&mut state).unwrap();
        } else {
            // A call that has no memory to share its work does it on one thread.
            assert!(!was_refused || planet.threads() != Threads::Single);
        }
        assert!(observe(&state) == after, "refusal {successes} changed the result");
        if !was_refused {
            return assert!(successes > 0, "the call made no large allocation");
        }
    }
}

/// [`check`] for a call whose whole state can be compared.
#[track_caller]
fn check_outputs<S: Clone + PartialEq>(
    planet: &Planet<f32>,
    outputs: S,
    call: impl Fn(&mut S) -> Result<(), Error>,
) {
    check(planet, || outputs.clone(), call, S::clone);
}

/// [`check`] for a search, which may leave its lists either as they were or empty.
#[track_caller]
fn check_lists(planet: &Planet<f32>, search: impl Fn(&mut Neighbors<f32>) -> Result<(), Error>) {
    let mut earlier = Neighbors::new();
    planet.nearest_neighbors(&crowd(planet, 30), 2, &mut earlier).unwrap();
    let observe = |found: &Neighbors<f32>| {
        let found = if found.is_empty() && found.total() == 0 { &earlier } else { found };
        (found.len(), found.total(), found.pairs().collect::<Vec<_>>())
    };
    check(planet, || earlier.clone(), search, observe);
}

/// A call that returns no `Result` must panic, and not abort.
#[track_caller]
fn check_panics<R>(call: impl Fn() -> R) {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| ()));
    let outcomes: Vec<_> = (0..)
        .map(|successes| refusing(successes, || catch_unwind(AssertUnwindSafe(&call)).is_err()))
        .take_while(|&(_, was_refused)| was_refused)
        .collect();
    std::panic::set_hook(hook);
    assert!(!outcomes.is_empty() && outcomes.iter().all(|&(panicked, _)| panicked));
}

/// Half are spread over the planet, and the rest are in clumps too small for the first sort.
fn crowd(planet: &Planet<f32>, len: usize) -> Vec3s<f32> {
    let point = |row: usize| {
        let (turn, share) = (row as f32 * 137.5, row as f32 / len as f32);
        let clump = [1.0, if row % 16 == 1 { (row % 400) as f32 / 100.0 } else { 0.0 }, 0.3];
        match row % 2 {
            0 => planet.destination(planet.north_pole(), turn, (1.0 - 2.0 * share).acos()),
            _ => planet.destination(planet.at_height(clump, 0.0), turn, 1e-3 * share.sqrt()),
        }
    };
    (0..len).map(point).collect()
}

fn one_number() -> Vec<f32> {
    vec![7.0]
}

fn one_vector() -> Vec3s<f32> {
    Vec3s::from_iter([[7.0; 3]])
}

fn columns_and_matrices(planet: &Planet<f32>) {
    let (points, few) = (crowd(planet, LEN), crowd(planet, 100));
    check_outputs(planet, one_number(), |out| planet.distances(&points, [1.0; 3], out));
    check_outputs(planet, one_vector(), |out| planet.ups(&points, out));
    let mut both = (Frames::new(), Coordinates::new());
    planet.frames_and_coordinates([1.0; 3], &mut both.0, &mut both.1).unwrap();
    check_outputs(planet, both, |(frames, places)| {
        planet.frames_and_coordinates(&points, frames, places)
    });
    check_outputs(planet, (points.clone(), points.clone(), vec![true]), |(at, velocities, on)| {
        planet.land(at, velocities, 0.5, on)
    });
    check_outputs(planet, (vec![7], one_number()), |(indices, heights)| {
        nearest_planets(&[*planet], &points, indices, heights)
    });

    check_outputs(planet, one_number(), |out| planet.distance_matrix(&few, &few, out));
    check_outputs(planet, one_number(), |out| planet.pairwise_distances(&few, out));
    check_outputs(planet, one_number(), |room| planet.distance_tiles(&few, &few, room, |_| ()));
    let matrices = vec![[1.0; 16]; 600];
    let all = Transforms::column_major(&matrices);
    check_outputs(planet, one_number(), |out| planet.transform_distances(all, all, out));
    check_outputs(planet, one_number(), |out| planet.transform_distance_matrix(all, all, out));

    let rows = vec![3; LEN];
    check_outputs(planet, one_vector(), |out| gather(&points, &rows, out));
    check_outputs(planet, one_number(), |out| gather(points.x(), &rows, out));
    check_panics(|| (points.clone(), points.to_rows(), points.iter().collect::<Vec3s<f32>>()));
}

fn indexes(planet: &Planet<f32>) {
    let (points, few) = (crowd(planet, LEN), crowd(planet, 1000));
    let answers = |index: &NeighborIndex<f32>| {
        let searches = [Search::anywhere(), Search::touching(9.0), Search::within(9.0).matching(1)];
        let ask = |point| searches.map(|search| index.closest(point, search).ok());
        (index.order().to_vec(), few.iter().step_by(37).map(ask).collect::<Vec<_>>())
    };
    for in_space in [false, true] {
        let build = |targets: &Vec3s<f32>| match in_space {
            true => NeighborIndex::in_space(planet, targets),
            false => NeighborIndex::new(planet, targets),
        };
        let small = || {
            let mut index = build(&few).unwrap();
            index.set_groups(1).and(index.set_radii(0.1)).map(|()| index).unwrap()
        };
        check(planet, small, |index| index.rebuild(planet, &points), answers);
        check(planet, small, |index| build(&points).map(|new| *index = new), answers);
        check(planet, || build(&few).unwrap(), |index| index.set_groups(1), answers);
        check(planet, || build(&few).unwrap(), |index| index.set_radii(0.1), answers);
    }
}

fn searches_and_sums(planet: &Planet<f32>) {
    let (points, others) = (crowd(planet, LEN / 4), crowd(planet, LEN / 20));
    let mut index = NeighborIndex::new(planet, &points).unwrap();
    index.set_radii(1e-5).unwrap();
    let (east, near) = ([1.0, 0.0, 0.0], Search::within(5e-5));
    let in_space = NeighborIndex::in_space(planet, &points).unwrap();
    check_lists(planet, |found| in_space.find(&others, near.along(east, 1e-4).nearest(2), found));
    for search in [near, near.facing(east, 60.0), Search::touching(0.01).nearest(3)] {
        check_lists(planet, |found| index.find_among(search, found));
        check_lists(planet, |found| index.find(&others, search, found));
    }
    let long_lists = Search::anywhere().nearest(2000);
    check_lists(planet, |found| index.find([1.0; 3], long_lists, found));
    check_lists(planet, |found| index.within([1.0; 3], 9.0, found));
    check_lists(planet, |found| planet.close_pairs(&points, 5e-5, found));

    for (askers, search) in [
        (None, Search::within(5e-5)),
        (Some(&others), Search::within(0.1).nearest(3)),
        (Some(&one_vector()), long_lists),
    ] {
        check(
            planet,
            || (one_number(), one_vector(), Scratch::new()),
            |(numbers, vectors, scratch)| {
                let sums = &mut [
                    Sum::weights(numbers).weighted(Falloff::Linear(1.0)),
                    Sum::vectors(&points, vectors),
                ];
                match askers {
                    Some(askers) => index.sum(askers, search, sums, scratch),
                    None => index.sum_among(search, sums, scratch),
                }
            },
            |(numbers, vectors, _)| (numbers.clone(), vectors.clone()),
        );
    }
}

fn counts_and_clusters(planet: &Planet<f32>) {
    let (points, others) = (crowd(planet, LEN / 4), crowd(planet, LEN / 20));
    let (index, search) = (NeighborIndex::new(planet, &points).unwrap(), Search::within(5e-5));
    let start = || (vec![7], Scratch::new());
    let observe = |(out, _): &(Vec<u32>, Scratch<f32>)| out.clone();
    check(planet, start, |(out, scratch)| index.count_among(search, out, scratch), observe);
    check(planet, start, |(out, scratch)| index.count(&others, search, out, scratch), observe);
    check(planet, start, |(out, scratch)| index.clusters(5e-5, 4, out, scratch), observe);
}

/// Giving back a spike's memory takes a smaller allocation, without which a search still succeeds.
fn giving_memory_back(planet: &Planet<f32>) {
    let (stack, few) = (Vec3s::from_iter([[1.0; 3]; 1000]), crowd(planet, 1000));
    let mut found = Neighbors::new();
    planet.neighbors_within(&stack, 1.0, &mut found).unwrap();
    check_panics(|| found.clone());
    planet.nearest_neighbors(&few, 2, &mut found).unwrap();
    let expected: Vec<_> = found.pairs().collect();
    let mut refusals = 0;
    for _ in 0..256 {
        let (outcome, was_refused) = refusing(0, || planet.nearest_neighbors(&few, 2, &mut found));
        assert!(outcome.is_ok() && found.pairs().eq(expected.iter().copied()));
        refusals += usize::from(was_refused);
    }
    assert_eq!(refusals, 1);
}

fn ground(planet: &Planet<f32>) {
    let hills = |resolution| Terrain::from_fn(resolution, |[x, y, _]| 0.1 * x * y);
    let (terrain, points, image) = (hills(48).unwrap(), crowd(planet, 4000), vec![0.1; 64 * 32]);
    check_outputs(planet, Terrain::flat(), |out| hills(256).map(|new| *out = new));
    check_outputs(planet, Terrain::flat(), |out| {
        Terrain::from_heights(48, terrain.heights()).map(|new| *out = new)
    });
    check_outputs(planet, Terrain::flat(), |out| {
        Terrain::from_map(planet, 64, &image).map(|new| *out = new)
    });
    check_outputs(planet, terrain.clone(), |terrain| {
        terrain.edit(planet, [1.0; 3], 1.0, |_, _, height| height + 0.01).map(drop)
    });
    check_panics(|| terrain.clone());

    let grid = CubeGrid::new(48).unwrap();
    check_outputs(planet, vec![7], |out| planet.cells(grid, &points, out));
    check_outputs(planet, one_vector(), |out| planet.cell_centers(grid, out));
    check_outputs(planet, one_vector(), |out| planet.scatter(&points, 1.0, [0.5; 2], out));
    check_outputs(planet, one_number(), |out| planet.ground_heights(&terrain, &points, out));
    check_outputs(planet, (one_number(), one_vector()), |(heights, normals)| {
        planet.ground(&terrain, &points, heights, normals)
    });
    let eye = [0.0, 2.0, 0.0];
    check_outputs(planet, one_number(), |out| planet.cast_rays(&terrain, eye, &points, 9.0, out));
    check_outputs(planet, vec![true], |out| planet.visible(&terrain, eye, &points, out));
    let mut found = Neighbors::new();
    NeighborIndex::new(planet, eye).unwrap().nearest(&points, 1, &mut found).unwrap();
    check_outputs(planet, vec![7], |out| planet.first_visible(&terrain, &points, eye, &found, out));

    #[cfg(feature = "serde")]
    {
        let json = serde_json::to_string(&terrain).unwrap();
        check_outputs(planet, Terrain::<f32>::flat(), |out| {
            serde_json::from_str(&json).map(|new| *out = new).map_err(|error| {
                assert!(error.to_string().contains("cannot allocate"), "{error}");
                Error::OutOfMemory { bytes: 0 }
            })
        });
    }
}

fn routes(planet: &Planet<f32>) {
    let points = crowd(planet, 1000);
    let build = |resolution| FlowField::new(planet, CubeGrid::new(resolution)?, 1.0, [1.0; 3]);
    let answers = |field: &FlowField<f32>| (field.grid(), field.distance([0.0, 1.0, 0.0]));
    check(planet, || build(1).unwrap(), |field| build(48).map(|new| *field = new), answers);
    let field = build(8).unwrap();
    check_outputs(planet, one_vector(), |out| field.directions(&points, out));
    check_outputs(planet, one_number(), |out| field.distances(&points, out));
}

/// One test, since the countdown is the whole process's.
#[test]
fn each_large_allocation_can_fail() {
    let planet = Planet::new(1.0).unwrap();
    giving_memory_back(&planet.with_threads(Threads::Single));
    for planet in [planet.with_threads(Threads::Single), planet] {
        // Starts the pool, whose own memory does not depend on any input.
        NeighborIndex::new(&planet, &crowd(&planet, LEN)).unwrap();
        columns_and_matrices(&planet);
        indexes(&planet);
        searches_and_sums(&planet);
        counts_and_clusters(&planet);
        ground(&planet);
        routes(&planet);
    }
}
