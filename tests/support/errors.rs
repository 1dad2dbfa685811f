//! Each operation's error, relative to the size of its result. Where the problem itself magnifies
//! rounding, as a bearing does between near points, the error is scaled back by that much.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3, DVec4};
use planetoid::{Axes, Planet, reference};

pub struct Case<'a> {
    pub planet: &'a Planet<f64>,
    pub row: &'a [f64],
    pub got: &'a [f64],
    pub want: &'a [f64],
    /// The bound for pairs under 0.01 rad apart, over the bound for all.
    pub near_share: f64,
}

/// `difference` as the short way round a circle of `period`.
fn around(difference: f64, period: f64) -> f64 {
    (difference - period * (difference / period).round()).abs()
}

impl Case<'_> {
    /// The length of the error in some of the result's numbers.
    fn miss(&self, parts: std::ops::Range<usize>) -> f64 {
        parts.map(|part| (self.got[part] - self.want[part]).powi(2)).sum::<f64>().sqrt()
    }

    fn vector(&self, at: usize) -> DVec3 {
        DVec3::from_slice(&self.row[at..])
    }

    fn offset(&self, at: usize) -> DVec3 {
        self.vector(at) - DVec3::from(self.planet.center())
    }

    /// The largest of the radius, the centre's length and `length`.
    fn size(&self, length: f64) -> f64 {
        self.planet.radius().max(DVec3::from(self.planet.center()).length()).max(length)
    }

    fn result_length(&self) -> f64 {
        DVec3::from_slice(self.want).distance(self.planet.center().into())
    }

    fn angle(&self, a: usize, b: usize) -> f64 {
        reference::distance(self.planet, self.vector(a).into(), self.vector(b).into())
            / self.planet.radius()
    }

    /// The cosine of the first point's latitude on a rotated planet, and 1 on any other.
    fn polar(&self) -> f64 {
        if self.planet.rotation()[..3] == [0.0; 3] {
            return 1.0;
        }
        reference::coordinate(self.planet, self.vector(0).into()).latitude_deg.to_radians().cos()
    }

    fn last(&self, parts: usize) -> Self {
        Self {
            got: &self.got[self.got.len() - parts..],
            want: &self.want[self.want.len() - parts..],
            ..*self
        }
    }
}

/// Infinite unless `holds`.
fn require(holds: bool) -> f64 {
    if holds { 0.0 } else { f64::INFINITY }
}

/// `error / size`, where no error is no error even at size 0.
fn relative(error: f64, size: f64) -> f64 {
    if error == 0.0 { 0.0 } else { error / size }
}

pub fn absolute(case: &Case) -> f64 {
    case.miss(0..case.got.len())
}

pub fn distance(case: &Case) -> f64 {
    let radius = case.planet.radius();
    absolute(case) / radius / if case.want[0] < 0.01 * radius { case.near_share } else { 1.0 }
}

pub fn frame(case: &Case) -> f64 {
    let [up, north, east] = [0, 3, 6].map(|at| DVec3::from_slice(&case.got[at..]));
    let skew =
        [up.dot(north), up.dot(east), north.dot(east), north.length() - 1.0, east.length() - 1.0];
    let error = case.miss(0..3).max(case.miss(3..6).max(case.miss(6..9)) * case.polar());
    skew.iter().fold(error, |error, skew| error.max(skew.abs()))
}

pub fn coordinate(case: &Case) -> f64 {
    let longitude = around(case.got[1] - case.want[1], 360.0).to_radians() * case.polar();
    let in_range = case.got[0].abs() <= 90.0 && case.got[1] > -180.0 && case.got[1] <= 180.0;
    case.miss(0..1).to_radians().max(longitude).max(position(&case.last(1))).max(require(in_range))
}

pub fn survey(case: &Case) -> f64 {
    frame(case).max(coordinate(&case.last(3)))
}

/// For a result of the size of the first point.
pub fn position(case: &Case) -> f64 {
    let moved = if case.got.len() == 3 { case.result_length() } else { 0.0 };
    absolute(case) / case.size(case.offset(0).length().max(moved))
}

/// For a point that is a result alone.
pub fn placed(case: &Case) -> f64 {
    absolute(case) / case.size(case.result_length())
}

pub fn vector(case: &Case) -> f64 {
    relative(absolute(case), case.vector(0).length())
}

pub fn added(case: &Case) -> f64 {
    let terms = &case.row[..case.row.len() - 1];
    relative(absolute(case), terms.iter().map(|part| part * part).sum::<f64>().sqrt())
}

pub fn resized(case: &Case) -> f64 {
    relative(absolute(case), DVec3::from_slice(case.want).length())
}

pub fn velocity(case: &Case) -> f64 {
    absolute(case) / case.size(case.vector(0).length().max(case.vector(3).length()))
}

pub fn advance(case: &Case) -> f64 {
    let (start, velocity, dt) = (case.offset(0), case.vector(3), case.row[6]);
    // A far centre would round the end too coarsely to tell which side of the core it is on.
    let centered = case.planet.with_center([0.0; 3]).unwrap();
    let (end, end_velocity) = reference::advance_one(&centered, start.into(), velocity.into(), dt);
    let (end, end_velocity) = (DVec3::from(end), DVec3::from(end_velocity));
    let (speed, core) = (velocity.length(), case.planet.radius() / 10.0);
    let step = speed * dt.abs();

    // The path bends most where it is lowest.
    let lowest = start.length().min(start.length() + velocity.dot(start.normalize_or_zero()) * dt);
    let bend = (step / lowest.max(core)).max(1.0);
    // Rounding the pitch by e changes the height along the way, and so the angle that a level path
    // sweeps, by e / 2 * (step / length)². `bend` covers that up to a step of 16 lengths.
    let winding = (step / (16.0 * start.length().max(end.length()).max(core))).max(1.0);

    let position_error = case.miss(0..3) / case.size(start.length() + step) / bend;
    let velocity_error = relative(case.miss(3..6), speed) / bend / winding;
    let speed_error = relative((DVec3::from_slice(&case.got[3..]).length() - speed).abs(), speed);

    // Rounding a height by h moves the place where the path crosses the core's surface by h over
    // the sine of its pitch. The velocity turns on one side of that place and not on the other.
    let above_core = |length: f64| length / core - 1.0;
    // The end's height is less certain than the start's, by as much as the step is long.
    let end_above = above_core(end.length()) / bend;
    // On the way out the pitch changes too, and the rest of the path with it.
    let leaving = Crossing {
        steadiness: pitch_sine(end, end_velocity),
        gap: above_core(lowest).max(-end_above),
    };
    // On the way in only the velocity changes, and the bound covers that down to a sine of 1/4.
    let entering = Crossing {
        steadiness: 4.0 * pitch_sine(start, velocity),
        gap: end_above.max(-above_core(start.length())),
    };

    let velocity_error =
        leaving.scale_back(velocity_error).min(entering.scale_back(velocity_error));
    leaving.scale_back(position_error).max(velocity_error).max(speed_error / bend)
}

/// The sine of the angle between a velocity and the level, whether it climbs or dives.
fn pitch_sine(offset: DVec3, velocity: DVec3) -> f64 {
    offset.normalize_or_zero().dot(velocity.normalize_or_zero()).abs()
}

/// A way through the surface of the core, within which `advance` flies straight.
struct Crossing {
    /// What an error that comes from the crossing is multiplied by.
    steadiness: f64,
    /// The relative change of height that would make the path cross this way. It is negative if the
    /// path does so already.
    gap: f64,
}

impl Crossing {
    /// The result is never below the gap, so this excuses no path that rounding cannot make cross.
    fn scale_back(&self, error: f64) -> f64 {
        (error * self.steadiness).max(self.gap).min(error)
    }
}

/// The pull turns with the place where it is taken, and the more the nearer that is to the centre.
pub fn free_fall(case: &Case) -> f64 {
    let (offset, travel) = (case.offset(0), case.vector(3) * case.row[6]);
    let size = case.size(offset.length() + travel.length());
    let speed = case.vector(3).length() + case.planet.radius();
    let error = (case.miss(0..3) / size).max(case.miss(3..6) / speed);
    error * ((offset + travel / 2.0).length() / size).min(1.0)
}

pub fn rotation(case: &Case) -> f64 {
    absolute(case) / DVec4::from_slice(case.row).length()
}

pub fn nearest_on_segment(case: &Case) -> f64 {
    let [point, start, end] = [0, 3, 6].map(|at| case.vector(at).to_array());
    let [got, want] = [case.got, case.want].map(|at| DVec3::from_slice(at).to_array());
    let angle = |to| reference::distance(case.planet, point, to) / case.planet.radius();
    let (span, size) =
        (case.angle(3, 6), case.size(case.offset(3).length().max(case.offset(6).length())));
    let got_length = DVec3::from(got).distance(case.planet.center().into());
    let excess = (angle(got) - angle(want)).abs()
        * (span / 2.0).cos()
        * case.result_length().min(got_length)
        / size;
    // Far from the track every part of it is about as near, and either end may be the nearer.
    let aside =
        reference::cross_track_distance(case.planet, point, start, end) / case.planet.radius();
    let tied = [start, end].contains(&want) && (angle(start) - angle(end)).abs() < 1e-5;
    let steadiness = if tied { 0.0 } else { span.sin() * span.min(1.0) * aside.cos() };
    excess.max(absolute(case) / size * steadiness)
}

pub fn interpolate(case: &Case) -> f64 {
    let size =
        case.size(case.offset(0).length().max(case.offset(3).length()).max(case.result_length()));
    absolute(case) / size * (case.angle(0, 3) / 2.0).cos()
}

pub fn move_toward(case: &Case) -> f64 {
    let [from, to] = [0, 3].map(|at| case.offset(at).length());
    let angle = if from == 0.0 || to == 0.0 { 0.0 } else { case.angle(0, 3) };
    let way = (angle * from).hypot(to - from);
    let beyond = if case.row[6] < 0.0 { -case.row[6] / way } else { 0.0 };
    interpolate(case) / (1.0 + beyond) / relative(angle * from.max(to), way).max(1.0)
}

pub fn carry(case: &Case) -> f64 {
    let stretch = relative(
        DVec3::from_slice(case.got).length() - case.vector(0).length(),
        case.vector(0).length(),
    );
    (vector(case) * (case.angle(3, 6) / 2.0).cos()).max(stretch.abs())
}

impl Case<'_> {
    /// The angle between the two rotations, scaled back by how little of the heading is level.
    fn twist(&self) -> f64 {
        let (got, want) = (DVec4::from_slice(self.got), DVec4::from_slice(self.want));
        let up = DVec3::from(reference::up(self.planet, self.vector(0).into()));
        let level = self.vector(3).normalize_or_zero().cross(up).length();
        let steadiness = match level {
            ..0.999e-3 => self.polar(),
            // Rounding decides whether such a heading is vertical.
            ..1.001e-3 => 0.0,
            _ => level,
        };
        2.0 * got.distance(want).min(got.distance(-want)) * steadiness
    }

    /// How far apart the two rotations take a model's up, and its forward.
    fn model_misses(&self) -> [f64; 2] {
        let y_up = matches!(self.planet.axes(), Axes::Y_UP_RIGHT_HANDED | Axes::Y_UP_LEFT_HANDED);
        let [got, want] = [self.got, self.want].map(DQuat::from_slice);
        let axes = if y_up { [DVec3::Y, DVec3::Z] } else { [DVec3::Z, DVec3::X] };
        axes.map(|axis| (got * axis).distance(want * axis))
    }
}

pub fn orientation(case: &Case) -> f64 {
    case.twist().max(case.model_misses()[0])
}

pub fn orientation_on(case: &Case) -> f64 {
    orientation(&Case { planet: &case.planet.with_center([0.0; 3]).unwrap(), ..*case })
}

pub fn attitude(case: &Case) -> f64 {
    case.twist().max(if case.vector(3) == DVec3::ZERO { 0.0 } else { case.model_misses()[1] })
}

pub fn bearing(case: &Case) -> f64 {
    let error = around(case.got[0] - case.want[0], 360.0).to_radians()
        * case.angle(0, 3).sin()
        * case.polar();
    error.max(require((0.0..360.0).contains(&case.got[0])))
}

pub fn direction(case: &Case) -> f64 {
    let (got, up) =
        (DVec3::from_slice(case.got), reference::up(case.planet, case.vector(0).into()));
    let stretch = if got == DVec3::ZERO { 0.0 } else { (got.length() - 1.0).abs() };
    (absolute(case) * case.angle(0, 3).sin()).max(stretch).max(got.dot(up.into()).abs())
}

pub fn destination(case: &Case) -> f64 {
    placed(case) * case.polar() / (case.row[4].abs() / case.planet.radius() / PI).max(1.0)
}

pub fn cross_track(case: &Case) -> f64 {
    absolute(case) / case.planet.radius() * case.angle(3, 6).sin()
}

pub fn along_track(case: &Case) -> f64 {
    let [point, start, end] = [0, 3, 6].map(|at| case.vector(at).into());
    let aside =
        reference::cross_track_distance(case.planet, point, start, end) / case.planet.radius();
    around((case.got[0] - case.want[0]) / case.planet.radius(), TAU)
        * case.angle(3, 6).sin()
        * aside.cos()
}

pub fn map(case: &Case) -> f64 {
    let in_range = case.got.iter().all(|part| (0.0..=1.0).contains(part));
    (around(case.got[0] - case.want[0], 1.0) * TAU * case.polar())
        .max(case.miss(1..2) * PI)
        .max(require(in_range))
}

pub fn minimap(case: &Case) -> f64 {
    let [got, want] =
        [case.got, case.want].map(|mark| mark[0].hypot(mark[1]) / case.planet.radius());
    (absolute(case) / case.planet.radius() * (want / 2.0).cos()).max((got - want).abs())
}

pub fn from_minimap(case: &Case) -> f64 {
    placed(case) / (case.row[0].hypot(case.row[1]) / case.planet.radius() / PI).max(1.0)
}
