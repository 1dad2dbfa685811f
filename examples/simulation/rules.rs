//! How a bird flies.

pub const DT: f32 = 0.1;
pub const SPEED: f32 = 25.0;
/// How far a bird sees: about 18 others, once flocks have formed.
pub const SIGHT: f32 = 22.0;
/// How strongly a bird flies as its neighbours do, is drawn to each, and keeps off it.
pub const ALIGNMENT: f32 = 4.0;
pub const COHESION: f32 = 0.25;
pub const SEPARATION: f32 = -COHESION * SIGHT * SIGHT * 0.7;
/// The degrees of bank for each radian that a bird turns in a tick, while that angle is small.
pub const BANKING: f32 = 57.0;
/// Birds that are near each other are quicker to work on if they are near in memory too.
pub const TICKS_BETWEEN_SORTS: u32 = 16;
