//! A steady loop on one thread allocates nothing, and small batches start no pool. Both are facts
//! about the whole process, so this is a test program of its own with one test.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use planetoid::{
    Coordinates, Error, Frames, Gravity, NeighborIndex, Neighbors, Planet, Quats, Threads, Vec2s,
    Vec3s,
};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call goes straight to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The allocations in ten ticks, after two to warm up.
fn allocations(planet: Planet<f32>, len: usize) -> Result<usize, Error> {
    let spiral = |row: usize| {
        planet.destination(
            planet.north_pole(),
            row as f32 * 137.5,
            (1.0 - 2.0 * row as f32 / len as f32).acos(),
        )
    };
    let mut rows: Vec<_> = (0..len).map(spiral).collect();
    let (mut birds, mut velocities) =
        (Vec3s::new(), rows.iter().rev().copied().collect::<Vec3s<f32>>());
    let (mut numbers, mut scratch, mut choices, mut vectors) =
        (Vec::new(), Vec::new(), Vec::new(), Vec3s::new());
    let (mut frames, mut places, mut quats, mut marks) =
        (Frames::new(), Coordinates::new(), Quats::new(), Vec2s::new());
    let (mut found, mut index, radius) =
        (Neighbors::new(), NeighborIndex::new(&planet, &birds)?, 8.0 / (len as f32).sqrt());
    let mut before = 0;
    for tick in 0..12 {
        if tick == 2 {
            before = ALLOCATIONS.get();
        }
        birds.copy_from_rows(&rows);
        planet.distances(&birds, planet.east_pole(), &mut numbers)?;
        planet.distance_matrix(&birds, &birds, &mut numbers)?;
        planet.pairwise_distances(&birds, &mut numbers)?;
        planet.distance_tiles(&birds, &birds, &mut scratch, |_| ())?;
        planet.frames_and_coordinates(&birds, &mut frames, &mut places)?;
        planet.positions(&places, &mut vectors)?;
        planet.neighbors_within(&birds, radius, &mut found)?;
        planet.nearest_neighbors(&birds, 8, &mut found)?;
        index.rebuild(&planet, &birds)?;
        index.nearest(planet.north_pole(), 150, &mut found)?;
        planet.gravities(&birds, Gravity::InverseSquare(1.0), &mut vectors)?;
        planet.advance(&mut birds, &mut velocities, 0.01)?;
        planet.free_fall(&mut birds, &mut velocities, Gravity::Constant(0.1), 0.001)?;
        planet.clamp_heights(&mut birds, 0.0, 0.1)?;
        planet.orientations(&birds, &velocities, &mut quats)?;
        planet.to_minimap(
            &birds,
            planet.mean_position(&birds)?.unwrap_or_default(),
            [1.0; 3],
            &mut marks,
        )?;
        planetoid::nearest_planets(&[planet, planet.at(1.0)?], &birds, &mut choices, &mut numbers)?;
        birds.copy_to_rows(&mut rows)?;
    }
    assert!(before > 0);
    Ok(ALLOCATIONS.get() - before)
}

#[test]
fn a_steady_loop_allocates_nothing_and_starts_no_pool() -> Result<(), Error> {
    for backend in planetoid::Backend::supported() {
        let planet = Planet::new(1.0)?.with_backend(backend)?;
        assert_eq!(allocations(planet, 200)?, 0);
        assert_eq!(allocations(planet.with_threads(Threads::Single), 1500)?, 0);
    }
    assert!(
        rayon::ThreadPoolBuilder::new().build_global().is_ok(),
        "the global pool had been started"
    );
    Ok(())
}
