//! A steady loop on one thread allocates nothing, small batches start no pool, and a spike's
//! memory is given back. These need the allocator and the whole process to themselves.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use planetoid::{
    Coordinates, CubeGrid, Error, FlowField, Frames, Gravity, NeighborIndex, Neighbors, Planet,
    Quats, Scratch, Search, Sum, Threads, Vec2s, Vec3s,
};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    /// The bytes that this thread has allocated, less those that it has freed.
    static BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes straight to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        BYTES.set(BYTES.get() + layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.set(BYTES.get() - layout.size() as isize);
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
    let (mut sum_scratch, mut counts) = (Scratch::new(), Vec::new());
    let teams: Vec<u32> = (0..len).map(|row| 1 << (row % 2)).collect();
    let mut terrain = planetoid::Terrain::from_fn(48, |[x, y, _]| 0.1 * x * y)?;
    let (sea, mut seen) = (planetoid::Terrain::flat(), Vec::new());
    let mut field = FlowField::new(&planet, CubeGrid::new(4)?, 1.0, &birds)?;
    let mut before = 0;
    let mut in_space = NeighborIndex::in_space(&planet, &birds)?;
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
        index.set_groups(&teams)?;
        index.set_radii(radius / 2.0)?;
        index.find_among(Search::touching(0.0).matching(&teams).once(), &mut found)?;
        index.closest(planet.east_pole(), Search::anywhere().matching(1))?;
        let cone = Search::within(radius).facing(&velocities, 40.0);
        // The beams all hit at first, and later mostly miss.
        let beam = Search::within(if tick < 6 { 0.3 } else { 0.001 }).along(&velocities, 2.0);
        in_space.rebuild(&planet, &birds)?;
        in_space.find_among(beam.nearest(1), &mut found)?;
        in_space.find_among(Search::within(radius).along(&velocities, radius), &mut found)?;
        for search in [cone, cone.nearest(2)] {
            index.find_among(search, &mut found)?;
        }
        planet.first_visible(&terrain, &birds, &birds, &found, &mut choices)?;
        for search in [Search::within(radius), Search::anywhere().nearest(4), cone] {
            let sums =
                &mut [Sum::weights(&mut counts), Sum::vectors(&velocities, &mut vectors).mean()];
            index.sum_among(search, sums, &mut sum_scratch)?;
            index.sum(&velocities, search, sums, &mut sum_scratch)?;
            index.count_among(search, &mut choices, &mut sum_scratch)?;
            index.count(&velocities, search, &mut choices, &mut sum_scratch)?;
        }
        index.clusters(radius / 2.0, 4, &mut choices, &mut sum_scratch)?;
        planet.add_scaled(&mut velocities, &vectors, 0.01)?;
        planet.clamp_lengths(&mut velocities, 0.5, 1.0)?;
        planetoid::gather(&birds, index.order(), &mut vectors)?;
        planet.gravities(&birds, Gravity::InverseSquare(1.0), &mut vectors)?;
        planet.advance(&mut birds, &mut velocities, 0.01)?;
        planet.free_fall(&mut birds, &mut velocities, Gravity::Constant(0.1), 0.001)?;
        planet.land(&mut birds, &mut velocities, 0.0, &mut seen)?;
        planet.clamp_heights(&mut birds, 0.0, 0.1)?;
        planet.orientations(&birds, &velocities, &mut quats)?;
        planet.to_minimap(
            &birds,
            planet.mean_position(&birds)?.unwrap_or_default(),
            [1.0; 3],
            &mut marks,
        )?;
        planetoid::nearest_planets(&[planet, planet.at(1.0)?], &birds, &mut choices, &mut numbers)?;
        terrain.edit(&planet, [1.0; 3], 0.1, |_, _, height| -height)?;
        planet.cells(terrain.grid(), &birds, &mut choices)?;
        planet.centers_of_cells(terrain.grid(), &choices, &mut vectors)?;
        planet.scatter(&birds, 0.1, [0.5; 2], &mut vectors)?;
        for terrain in [&terrain, &sea] {
            planet.ground(terrain, &birds, &mut numbers, &mut vectors)?;
            planet.cast_rays(terrain, &birds, &velocities, 1.0, &mut numbers)?;
            planet.visible(terrain, &birds, [0.0, 2.0, 0.0], &mut seen)?;
        }
        field.rebuild(&planet, 1.0 + tick as f32, &birds)?;
        field.directions(&birds, &mut vectors)?;
        field.distances(&birds, &mut numbers)?;
        birds.copy_to_rows(&mut rows)?;
    }
    assert!(before > 0);
    Ok(ALLOCATIONS.get() - before)
}

#[test]
fn a_steady_loop_allocates_nothing_and_starts_no_pool() -> Result<(), Error> {
    for backend in planetoid::Backend::supported() {
        let planet = Planet::new(1.0)?.with_backend(backend)?;
        assert_eq!(allocations(planet, 50)?, 0);
        assert_eq!(allocations(planet.with_threads(Threads::Single), 1500)?, 0);
    }
    #[cfg(target_os = "linux")]
    for thread in std::fs::read_dir("/proc/self/task").unwrap() {
        let name = std::fs::read_to_string(thread.unwrap().path().join("comm")).unwrap_or_default();
        assert!(!name.starts_with("planetoid-"), "the pool has been started");
    }
    Ok(())
}

#[test]
fn a_spikes_memory_is_given_back() -> Result<(), Error> {
    const LEN: usize = 3000;
    const NEEDED: f64 = (8 * LEN * LEN) as f64;
    let planet = Planet::new(1.0_f32)?.with_threads(Threads::Single);
    let stack: Vec3s<f32> = std::iter::repeat_n(planet.east_pole(), LEN).collect();
    let spread: Vec3s<f32> = (0..LEN).map(|row| [1.0, row as f32 / 1000.0, 0.0]).collect();
    let (start, mut found) = (BYTES.get(), Neighbors::new());
    let held = || (BYTES.get() - start) as f64;

    planet.neighbors_within(&stack, 0.001, &mut found)?;
    let spike = held();
    assert!((NEEDED..1.25 * NEEDED).contains(&spike), "{spike}");
    planet.neighbors_within(&spread, 0.001, &mut found)?;
    let (copy, results) = (found.clone(), 8 * found.total() + 16 * LEN);
    assert!(held() - spike < results as f64 + 20_000.0);
    for _ in 1..256 {
        planet.neighbors_within(&spread, 0.001, &mut found)?;
    }
    assert!(held() < NEEDED / 20.0, "{}", held());
    assert!(found.pairs().eq(copy.pairs()));
    Ok(())
}

#[test]
fn a_field_takes_at_most_16_numbers_a_cell_whatever_it_is_rebuilt_with() -> Result<(), Error> {
    let (planet, grid) = (Planet::new(1.0_f32)?.with_threads(Threads::Single), CubeGrid::new(32)?);
    let mut centers = Vec3s::new();
    planet.cell_centers(grid, &mut centers)?;
    let rough = |cell: usize| 10_f32.powi((cell * cell / 7 % 7) as i32);
    let costs: Vec<_> = (0..grid.cell_count()).map(rough).collect();

    let start = BYTES.get();
    let mut field = FlowField::new(&planet, grid, 1.0, &Vec3s::new())?;
    assert!((BYTES.get() - start) as usize <= 16 * size_of::<f32>() * grid.cell_count());
    let before = ALLOCATIONS.get();
    field.rebuild(&planet, &costs, planet.north_pole())?;
    field.rebuild(&planet, &costs, &centers)?;
    assert_eq!(ALLOCATIONS.get(), before);
    Ok(())
}
