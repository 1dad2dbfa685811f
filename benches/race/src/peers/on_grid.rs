//! The grid's jobs: lists, steering, and the whole tick of the simulation.

use std::f32::consts::{FRAC_PI_2, PI};
use std::hint::black_box;

use glam::{Mat3A, Quat, Vec3A};
use race::rules::*;
use race::{Job, Request, data};

use crate::ARCTANGENT;
use crate::grid::{Grid, Steering};

pub fn job(request: &Request) -> Option<Job> {
    if request.job() == "tick" {
        return Some(tick());
    }
    let narrow =
        |set| data::points(request, set).into_iter().map(|point| point.map(|part| part as f32));
    let [points, velocities] = [0, 1].map(|set| narrow(set).collect::<Vec<_>>());
    let (sight, mut grid) = (data::radius(request) as f32, Grid::default());
    let steering = Steering { pull: 2.5, push: 1.8 * sight * sight, floor: 4e-6 };
    let mut sums = vec![[0.0; 4]; points.len()];
    grid.build(&points, &velocities, sight, 1.0);
    Some(match (request.job(), request.has("scalar")) {
        ("within", _) => {
            grid.steer(steering, &mut sums);
            let room = sums.iter().map(|sums| sums[3] as usize).sum::<usize>() + 8;
            let (mut spans, mut ids, mut distances) =
                (vec![(0, 0); points.len()], vec![0; room], vec![0.0; room]);
            Box::new(move |results| {
                grid.build(&points, &[], sight, 1.0);
                // SAFETY: the results have been counted.
                let total = unsafe { grid.lists(&mut spans, &mut ids, &mut distances) };
                black_box((&spans, &ids, &distances));
                results.into_iter().for_each(|results| results.push((total - points.len()) as f64));
            })
        }
        ("sums", scalar) => Box::new(move |_| {
            grid.build(&points, &velocities, sight, 1.0);
            if scalar {
                grid.steer_one_by_one(steering, &mut sums)
            } else {
                grid.steer(steering, &mut sums)
            }
            black_box(&sums);
        }),
        _ => return None,
    })
}

/// What the simulation does, with every short cut that a tick's small angles allow: no call to a
/// trigonometric function, and a loop for the map that the compiler vectorises.
fn tick() -> Job {
    const RADIUS: f32 = data::FLOCKS_RADIUS;
    let [mut birds, mut velocities] = [0, 1].map(data::birds);
    let (len, mut grid, mut spare) = (birds.len(), Grid::default(), Vec::new());
    let steering = Steering { pull: COHESION, push: -SEPARATION, floor: 1.0 };
    let (mut sums, mut marks) = (vec![[0.0; 7]; len], vec![[0.0; 2]; len]);
    let mut drawn = vec![(Vec3A::ZERO, Quat::IDENTITY); len];
    Box::new(move |_| {
        for tick in 0..TICKS_BETWEEN_SORTS {
            if tick == 1 {
                for column in [&mut birds, &mut velocities] {
                    spare.clear();
                    spare.extend(grid.order().iter().map(|&row| column[row as usize]));
                    std::mem::swap(column, &mut spare);
                }
            }
            grid.build(&birds, &velocities, SIGHT, data::FLOCKS_SCALE);
            grid.steer(steering, &mut sums);

            let spin = Quat::from_rotation_y(tick as f32 * 0.05 * DT);
            let to_world = Mat3A::from_quat(spin);
            for (((bird, velocity), sums), drawn) in
                birds.iter_mut().zip(&mut velocities).zip(&sums).zip(&mut drawn)
            {
                let (up, length) = Vec3A::from(*bird).normalize_and_length();
                let before = Vec3A::from(*velocity);
                let flow = (Vec3A::from_slice(&sums[4..]) - before)
                    * (ALIGNMENT / (sums[3] - 1.0).max(1.0));
                let weight = (length - RADIUS).clamp(0.0, 40.0) - 20.0;
                let forward =
                    (before + (flow + Vec3A::from_slice(sums) - up * weight) * DT).normalize();

                // The step turns the bird about the centre by an angle that is its own sine.
                let (climb, stride) = (forward.dot(up), SPEED * DT / length);
                let level = forward - up * climb;
                let new_up = up + level * stride;
                let new_forward = forward + (level * climb - up * (1.0 - climb * climb)) * stride;
                let position = new_up
                    * (length + climb * SPEED * DT).clamp(RADIUS + 1.0, RADIUS + 40.0 - 0.01);
                (*bird, *velocity) = (position.into(), (new_forward * SPEED).into());

                let right = new_forward.cross(new_up).normalize();
                let attitude = Quat::from_mat3a(&Mat3A::from_cols(
                    right,
                    right.cross(new_forward),
                    -new_forward,
                ));
                let half_bank = before.dot(right) * (BANKING.to_radians() / SPEED / 2.0);
                let bank = Quat::from_xyzw(0.0, 0.0, half_bank, 1.0 - 0.5 * half_bank * half_bank);
                *drawn = (to_world * position, spin * attitude * bank);
            }
            for (mark, &[x, y, z]) in marks.iter_mut().zip(&birds) {
                *mark = [
                    0.5 + atan2(x, z) * (0.5 / PI),
                    0.5 + atan2(y, (x * x + z * z).sqrt()) * (1.0 / PI),
                ];
            }
            black_box((&drawn, &marks));
        }
    })
}

/// As accurate as the standard library's, to within a few roundings.
#[inline(always)]
fn atan2(y: f32, x: f32) -> f32 {
    let steep = y.abs() > x.abs();
    let tangent = if steep { x.abs() / y.abs() } else { y.abs() / x.abs() };
    let angle = tangent
        * ARCTANGENT
            .into_iter()
            .reduce(|sum, term| sum.mul_add(tangent * tangent, term))
            .unwrap_or(0.0);
    let acute = if steep { FRAC_PI_2 - angle } else { angle };
    (if x < 0.0 { PI - acute } else { acute }).copysign(y)
}
