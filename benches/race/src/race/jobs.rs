//! The row-by-row jobs, and the bytes that each moves.

pub struct RowJob {
    pub name: &'static str,
    /// The columns that it reads and writes, as words for the loop that does only that.
    pub moves: &'static str,
    /// Words that it always needs.
    pub words: &'static str,
}

#[rustfmt::skip]
const ROW_JOBS: [(&str, &str, &str); 47] = [
    ("distances", "reads=6 writes=1", ""),
    ("transform_distances", "reads=32 writes=1", ""),
    ("frames", "reads=3 writes=9", ""),
    ("ups", "reads=3 writes=3", ""),
    ("heights", "reads=3 writes=1", ""),
    ("coordinates", "reads=3 writes=3", ""),
    ("frames_and_coordinates", "reads=3 writes=12", ""),
    ("positions", "reads=3 writes=3", ""),
    ("to_columns", "reads=3 writes=3", ""),
    ("to_rows", "reads=3 writes=3", ""),
    ("gravity_constant", "reads=3 writes=3", ""),
    ("gravity_inverse_square", "reads=3 writes=3", ""),
    ("gravity_ramp", "reads=3 writes=3", ""),
    ("set_heights", "reads=1 writes=3 in_place", ""),
    ("clamp_heights", "reads=1 writes=3 in_place", ""),
    ("advance", "reads=0 writes=6 in_place", ""),
    ("free_fall", "reads=0 writes=6 in_place", ""),
    ("move_toward", "reads=3 writes=3 in_place", ""),
    ("carry", "reads=6 writes=3 in_place", ""),
    ("turn", "reads=4 writes=3 in_place", ""),
    ("flatten", "reads=3 writes=3 in_place", ""),
    ("orientations", "reads=6 writes=4", ""),
    ("orientations_on", "reads=6 writes=4", ""),
    ("attitudes", "reads=7 writes=4", ""),
    ("bearings", "reads=6 writes=1", ""),
    ("directions", "reads=6 writes=3", ""),
    ("destinations", "reads=4 writes=3", ""),
    ("interpolate", "reads=7 writes=3", ""),
    ("cross_track", "reads=9 writes=1", ""),
    ("along_track", "reads=9 writes=1", ""),
    ("nearest_on_segments", "reads=9 writes=3", ""),
    ("mean_position", "reads=3 writes=0", ""),
    ("points_to_planet", "reads=3 writes=3", "rotated"),
    ("points_to_world", "reads=3 writes=3", "rotated"),
    ("directions_to_planet", "reads=3 writes=3", "rotated"),
    ("directions_to_world", "reads=3 writes=3", "rotated"),
    ("velocities_to_planet", "reads=6 writes=3", "rotated"),
    ("velocities_to_world", "reads=6 writes=3", "rotated"),
    ("nearest_planets", "reads=3 writes=2", ""),
    ("rotations_to_world", "reads=4 writes=4", "rotated"),
    ("add_scaled", "reads=4 writes=3 in_place", ""),
    ("clamp_lengths", "reads=0 writes=3 in_place", ""),
    ("gather", "reads=4 writes=3", ""),
    ("to_map", "reads=3 writes=2", ""),
    ("from_map", "reads=3 writes=3", ""),
    ("to_minimap", "reads=3 writes=2", ""),
    ("from_minimap", "reads=3 writes=3", ""),
];

/// Whether the command line leaves this job in.
pub fn chosen(name: &str) -> bool {
    let only = std::env::args().find_map(|word| word.strip_prefix("only=").map(String::from));
    only.is_none_or(|only| only.split(',').any(|job| job == name))
}

pub fn row_jobs() -> impl Iterator<Item = RowJob> {
    ROW_JOBS
        .into_iter()
        .map(|(name, moves, words)| RowJob { name, moves, words })
        .filter(|job| chosen(job.name))
}

impl RowJob {
    pub fn request(&self, precision: &str, len: usize) -> String {
        format!("job={} {precision} n={len} {} {}", self.name, self.words, self.moves)
    }
}
