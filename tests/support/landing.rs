//! `land` as an entry of the catalogue. Its flags are not numbers, so they become a last column: 1
//! for a grounded row, and otherwise 0, or NaN if the row is.

use glam::DVec3;
use planetoid::{ColumnsMut, Error, Planet, Real, reference};

use super::catalogue::Operation;
use super::errors::Case;
use super::generate::Kind;

pub fn operation<T: Real>() -> Operation<T> {
    Operation {
        name: "land",
        kinds: &[Kind::Point, Kind::Vector, Kind::Limit],
        width: 7,
        in_place: true,
        batch,
        one: |planet, row, out| {
            append(planet.land_one(vector(row, 0), vector(row, 3), row[6]), out);
        },
        reference: |planet, row, out| {
            append(reference::land_one(planet, vector(row, 0), vector(row, 3), row[6]), out);
        },
        error,
        allowance: 3.0,
    }
}

fn vector<T: Real>(row: &[T], at: usize) -> [T; 3] {
    [row[at], row[at + 1], row[at + 2]]
}

fn flag<T: Real>(grounded: bool, x: T) -> T {
    if !grounded && x.into().is_nan() { x } else { T::from(f32::from(grounded)) }
}

fn append<T: Real>((position, velocity, grounded): ([T; 3], [T; 3], bool), out: &mut Vec<T>) {
    out.extend(position.into_iter().chain(velocity).chain([flag(grounded, position[0])]));
}

fn batch<T: Real>(
    planet: &Planet<T>,
    inputs: &[&[T]],
    outputs: &mut [&mut [T]],
) -> Result<(), Error> {
    let [x, y, z, vx, vy, vz, flags] = outputs else { panic!("seven columns") };
    let (positions, velocities) = (&mut ColumnsMut([x, y, z]), &mut ColumnsMut([vx, vy, vz]));
    let mut grounded = Vec::new();
    planet.land(positions, velocities, inputs[6], &mut grounded)?;
    for ((out, grounded), &x) in flags.iter_mut().zip(grounded).zip(&**x) {
        *out = flag(grounded, x);
    }
    Ok(())
}

fn error(case: &Case) -> f64 {
    let Case { planet, row, got, want, .. } = *case;
    let (position, velocity, floor) = (vector(row, 0), vector(row, 3), row[6]);
    let center = DVec3::from(planet.center());
    let [from, to] = [row, want].map(|at| DVec3::from_slice(at).distance(center));
    let size = planet.radius().max(center.length()).max(from).max(to);

    // Rounding decides whether a body that is very near its floor is on it. The other verdict is as
    // wrong as the body is far from the floor, and the velocity must then follow that verdict.
    let height = reference::height(planet, position);
    let (verdict_error, want_velocity) = if got[6] == want[6] {
        (0.0, vector(want, 3))
    } else {
        let other_floor = if got[6] == 1.0 { height } else { f64::NEG_INFINITY };
        let (_, velocity, _) = reference::land_one(planet, position, velocity, other_floor);
        ((height - floor).abs() / size, velocity)
    };

    let position_error = DVec3::from_slice(got).distance(DVec3::from_slice(want)) / size;
    // The level speed is divided by the floor's distance from the centre, and so is its error.
    let to_floor = planet.radius() + if planet.is_inverted() { -floor } else { floor };
    let magnified = if got[6] == 1.0 && to_floor > 0.0 { size / to_floor } else { 1.0 };
    let speed = DVec3::from(velocity).length().max(DVec3::from(want_velocity).length());
    let miss = DVec3::from_slice(&got[3..]).distance(want_velocity.into());
    let velocity_error = if miss == 0.0 { 0.0 } else { miss / speed / magnified };
    verdict_error.max(position_error).max(velocity_error)
}
