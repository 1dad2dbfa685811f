//! The direction and the distance at each point.
//!
//! A batch goes a strip of points at a time, as terrain's lookups do. A kernel finds their cells, a
//! scalar loop reads those cells' aims, and another kernel compares each point with its aim.

use std::ops::Range;

use super::FlowField;
use super::aims::{Aim, aim_of_point};
use super::node::State;
use crate::buffers::{Column, Points, Sink, Source};
use crate::driver::rows::{Run, share};
use crate::driver::strips::{STRIP, Strips};
use crate::driver::{Pack, kernel, later, single};
use crate::grid::{Location, Locations, Locator};
use crate::kernels::geography::up;
use crate::math::{AngleUnit, Atan2, Vec3, World};
use crate::real::{Bits, compiled};
use crate::simd::{Element, Lanes};
use crate::{Error, Real};

/// Roughly the nanoseconds for a vector of points. They decide only when threads pay.
const DIRECTIONS_COST: usize = 35;
const DISTANCES_COST: usize = 50;

kernel!(Heading = heading(points: 3, targets: 3) -> (out: 3), cost 6);

/// The level unit vector toward `target`, or zero if that is zero or straight overhead.
#[inline(always)]
fn heading<L: Lanes>(world: World<'_, L>, point: Vec3<L>, target: Vec3<L>) -> impl Pack<L> {
    let up = up(world, point);
    later!({
        let level = up.cross(target).cross(up);
        let square = level.square();
        let is_zero = square.lt(world.constant(L::Scalar::TINY / L::Scalar::ULP));
        (level * (world.constant(1.0) / square.sqrt())).keep(!is_zero)
    })
}

kernel!(AngleTo = angle_to(points: 3, targets: 3) -> (out: 1), cost 6);

/// The radians from a point to `target`, which must not be zero.
#[inline(always)]
fn angle_to<L: Lanes>(world: World<'_, L>, point: Vec3<L>, target: Vec3<L>) -> impl Pack<L> {
    let outward = up(world, point).times_sign_of(world.face());
    let cosine = outward.dot(target);
    let reduced = Atan2::from_squares(outward.cross(target).square(), cosine * cosine);
    later!(reduced.angle(cosine, AngleUnit::RADIANS))
}

/// The aim of a point. Its target is zero in [`NO_CELL`](crate::NO_CELL).
#[inline(always)]
fn aim_at<T: Real>(field: &FlowField<T>, location: Location<T>) -> Aim<T> {
    let aim = field.aims.get(location.index as usize).copied().unwrap_or_default();
    if aim.lead < T::default() {
        let own = Aim { lead: -aim.lead, ..aim };
        return aim_of_point(&field.march, field.basis(), location, own);
    }
    aim
}

/// The distance at a point that is `angle` from the target of its aim.
#[inline(always)]
fn distance_at<T: Real>(field: &FlowField<T>, location: Location<T>, angle: T) -> T {
    let Some(node) = field.march.nodes.get(location.index as usize) else {
        return T::from(f32::NAN);
    };
    let measured = match node.state {
        State::Open | State::Waiting => return T::from(f32::INFINITY),
        State::Settled => node.distance,
        State::Goal => 0.0,
    };
    let farther = angle.into() - aim_at(field, location).lead.into();
    T::from_f64((measured + node.cost.into() * farther).max(0.0) * field.planet.radius().into())
}

#[inline(always)]
pub(super) fn locator<T: Element>(field: &FlowField<T>) -> Locator<'_, T> {
    Locator::of_cells(&field.planet.context, field.grid())
}

/// Calls `read` for each strip with its rows, their locations, and the inputs of either kernel.
#[inline(always)]
fn each_strip<T: Element>(
    field: &FlowField<T>,
    points: Points<'_, T>,
    mut read: impl FnMut(Range<usize>, Locations<'_, T>, &[Column<'_, T>; 6]),
) {
    let mut targets = Strips::<T, 3>::new();
    locator(field).each_strip(points, |rows, locations| {
        for row in 0..rows.len().min(STRIP) {
            targets.set(row, aim_at(field, locations.get(row)).target);
        }
        let [x, y, z] = points.columns.map(|column| column.skip(rows.start));
        let [to_x, to_y, to_z] = targets.columns();
        read(rows, locations, &[x, y, z, to_x, to_y, to_z]);
    });
}

compiled! {
    pub(super) fn directions<T>(
        field: &FlowField<T>,
        points: Source<'_, T>,
        out: Sink<'_, T>,
    ) -> Result<(), Error> {
        let context = &field.planet.context;
        let points = Points::new("points", points)?;
        let mut out = out;
        out.reserve(("points", points.len), "out", 3)?;
        let mut columns: [&mut [T]; 3] = Default::default();
        out.lend(points.len, &mut columns);
        share(context, DIRECTIONS_COST, columns, &|start, mut columns| {
            each_strip(field, points.part(start, columns[0].len()), |rows, _, inputs| {
                let outputs = columns.each_mut().map(|column| &mut column[rows.clone()]);
                Heading::run_here(context, inputs, outputs);
            });
        });
        Ok(())
    }
}

compiled! {
    pub(super) fn direction<T>(field: &FlowField<T>, point: [T; 3]) -> [T; 3] {
        let target = aim_at(field, locator(field).one(point)).target;
        single::one::<T, Heading, 6, 3>(&field.planet.context, &[&point, &target], &[])
    }
}

compiled! {
    pub(super) fn distances<T>(
        field: &FlowField<T>,
        points: Source<'_, T>,
        out: Sink<'_, T>,
    ) -> Result<(), Error> {
        let context = &field.planet.context;
        let points = Points::new("points", points)?;
        let mut out = out;
        let out = out.single(("points", points.len), "out")?;
        share(context, DISTANCES_COST, [out], &|start, [out]| {
            each_strip(field, points.part(start, out.len()), |rows, locations, inputs| {
                let out = &mut out[rows];
                AngleTo::run_here(context, inputs, [&mut *out]);
                for (value, row) in out.iter_mut().zip(0..STRIP) {
                    *value = distance_at(field, locations.get(row), *value);
                }
            });
        });
        Ok(())
    }
}

compiled! {
    pub(super) fn distance<T>(field: &FlowField<T>, point: [T; 3]) -> T {
        let location = locator(field).one(point);
        let inputs = [&point[..], &aim_at(field, location).target];
        let [angle] = single::one::<T, AngleTo, 6, 1>(&field.planet.context, &inputs, &[]);
        distance_at(field, location, angle)
    }
}
