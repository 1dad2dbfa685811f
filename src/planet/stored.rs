//! The `serde` formats. Values are validated when they are loaded, and `tests/data/stored.json`
//! guards the formats against change.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Axes, Gravity, Planet, finite};
use crate::{Coordinate, Error, Frame, Real};

/// A planet's geometry. Threads and the back end belong to the machine, and are not stored.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Planet", deny_unknown_fields)]
struct StoredPlanet<T> {
    radius: T,
    center: [T; 3],
    rotation: [T; 4],
    velocity: [T; 3],
    angular_velocity: [T; 3],
    axes: Axes,
    inverted: bool,
}

impl<T: Real + Serialize> Serialize for Planet<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = StoredPlanet {
            radius: self.radius(),
            center: self.center(),
            rotation: self.rotation,
            velocity: self.velocity(),
            angular_velocity: self.angular_velocity(),
            axes: self.axes,
            inverted: self.is_inverted(),
        };
        stored.serialize(serializer)
    }
}

#[derive(Deserialize)]
#[serde(rename = "Coordinate", remote = "Coordinate", deny_unknown_fields)]
struct StoredCoordinate<T> {
    latitude_deg: T,
    longitude_deg: T,
    height: T,
}

#[derive(Deserialize)]
#[serde(rename = "Frame", remote = "Frame", deny_unknown_fields)]
struct StoredFrame<T> {
    up: [T; 3],
    north: [T; 3],
    east: [T; 3],
}

#[derive(Deserialize)]
#[serde(rename = "Gravity", remote = "Gravity", rename_all = "snake_case", deny_unknown_fields)]
enum StoredGravity<T> {
    Constant(T),
    InverseSquare(T),
    Ramp { heights: [T; 2], strengths: [T; 2] },
}

/// Implements `Deserialize` for `$type` by deserialising a `$stored` and passing it to `$check`.
macro_rules! checked {
    ($($type:ident from $stored:ident by $check:ident;)*) => {$(
        impl<'de, T: Real + Deserialize<'de>> Deserialize<'de> for $type<T> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $check($stored::deserialize(deserializer)?).map_err(D::Error::custom)
            }
        }
    )*};
}

checked! {
    Planet from StoredPlanet by planet;
    Coordinate from StoredCoordinate by coordinate;
    Frame from StoredFrame by frame;
    Gravity from StoredGravity by gravity;
}

fn planet<T: Real>(stored: StoredPlanet<T>) -> Result<Planet<T>, Error> {
    let planet = Planet::new(stored.radius)?
        .with_center(stored.center)?
        .with_rotation(stored.rotation)?
        .with_velocity(stored.velocity)?
        .with_angular_velocity(stored.angular_velocity)?
        .with_axes(stored.axes);
    Ok(if stored.inverted { planet.inverted() } else { planet })
}

fn coordinate<T: Real>(coordinate: Coordinate<T>) -> Result<Coordinate<T>, Error> {
    let Coordinate { latitude_deg, longitude_deg, height } = coordinate;
    Error::unless(
        latitude_deg.into().abs() <= 90.0,
        "latitude_deg",
        "from -90 to 90",
        latitude_deg,
    )?;
    finite("longitude_deg", [longitude_deg])?;
    finite("height", [height])?;
    Ok(coordinate)
}

fn frame<T: Real>(frame: Frame<T>) -> Result<Frame<T>, Error> {
    /// Loose enough for numbers that someone has rounded to a few digits.
    const TOLERANCE: f64 = 1e-2;
    let axes = [frame.up, frame.north, frame.east];
    let dot =
        |i: usize, j: usize| (0..3).map(|c| axes[i][c].into() * axes[j][c].into()).sum::<f64>();
    let orthonormal =
        (0..3).all(|i| (0..3).all(|j| (dot(i, j) - f64::from(i == j)).abs() <= TOLERANCE));
    Error::unless(orthonormal, "frame", "three unit vectors at right angles", frame)?;
    Ok(frame)
}

fn gravity<T: Real>(gravity: Gravity<T>) -> Result<Gravity<T>, Error> {
    gravity.check().map(|()| gravity)
}
