//! Every row-by-row operation behind one signature. A new operation needs one line here.

use std::array::from_fn;
use std::slice::{Iter, IterMut};

use planetoid::{
    Columns, ColumnsMut, Coordinate, Error, Frame, Gravity, Output, Planet, Real, reference,
};

use super::errors::{self, Case};
use super::generate::Kind;

type Batch<T> = fn(&Planet<T>, &[&[T]], &mut [&mut [T]]) -> Result<(), Error>;

#[derive(Clone, Copy)]
pub struct Operation<T> {
    pub name: &'static str,
    pub kinds: &'static [Kind],
    /// The number of output columns.
    pub width: usize,
    /// Whether the outputs must start as a copy of the first inputs.
    pub in_place: bool,
    pub batch: Batch<T>,
    /// These two append their result.
    pub one: fn(&Planet<T>, &[T], &mut Vec<T>),
    pub reference: fn(&Planet<f64>, &[f64], &mut Vec<f64>),
    /// The error in the terms of the accuracy table.
    pub error: fn(&Case) -> f64,
    /// How many times the accuracy bound that may be.
    pub allowance: f64,
}

impl<T: Real> Operation<T> {
    /// Runs the batch form into new columns.
    pub fn run(
        &self,
        planet: &Planet<T>,
        columns: &[impl AsRef<[T]>],
    ) -> Result<Vec<Vec<T>>, Error> {
        let inputs: Vec<_> = columns.iter().map(AsRef::as_ref).collect();
        let start = |column: usize| {
            if self.in_place {
                inputs[column].to_vec()
            } else {
                vec![T::from(-7.0); inputs[0].len()]
            }
        };
        let mut outputs: Vec<_> = (0..self.width).map(start).collect();
        (self.batch)(
            planet,
            &inputs,
            &mut outputs.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>(),
        )?;
        Ok(outputs)
    }
}

/// A result as plain numbers. `Shape` only keeps the implementations apart.
trait Flat<T, Shape> {
    fn append_to(self, out: &mut Vec<T>);
}

impl<T: Real> Flat<T, ()> for T {
    fn append_to(self, out: &mut Vec<T>) {
        out.push(self);
    }
}

impl<T: Real, const N: usize> Flat<T, ()> for [T; N] {
    fn append_to(self, out: &mut Vec<T>) {
        out.extend(self);
    }
}

impl<T: Real> Flat<T, ()> for Coordinate<T> {
    fn append_to(self, out: &mut Vec<T>) {
        out.extend([self.latitude_deg, self.longitude_deg, self.height]);
    }
}

impl<T: Real> Flat<T, ()> for Frame<T> {
    fn append_to(self, out: &mut Vec<T>) {
        out.extend([self.up, self.north, self.east].as_flattened());
    }
}

impl<T, A: Flat<T, ()>, B: Flat<T, ()>> Flat<T, [(); 2]> for (A, B) {
    fn append_to(self, out: &mut Vec<T>) {
        self.0.append_to(out);
        self.1.append_to(out);
    }
}

impl<T, Shape, A: Flat<T, Shape>> Flat<T, [Shape; 1]> for Result<A, Error> {
    fn append_to(self, out: &mut Vec<T>) {
        self.into_iter().for_each(|value| value.append_to(out));
    }
}

fn take<V: Copy, const N: usize>(items: &mut Iter<'_, V>) -> [V; N] {
    from_fn(|_| *items.next().unwrap())
}

fn take_mut<'a, T, const N: usize>(columns: &mut IterMut<'a, &mut [T]>) -> ColumnsMut<'a, T, N> {
    ColumnsMut(from_fn(|_| &mut **columns.next().unwrap()))
}

/// Three columns could also be coordinates.
fn as_vectors<T: Real>(columns: &mut impl Output<[T; 3]>) -> &mut impl Output<[T; 3]> {
    columns
}

/// The next argument, as one value or as columns.
#[rustfmt::skip]
macro_rules! argument {
    (one $row:ident Point) => { take::<_, 3>(&mut $row) };
    (one $row:ident Vector) => { take::<_, 3>(&mut $row) };
    (one $row:ident Rotation) => { take::<_, 4>(&mut $row) };
    (one $row:ident MapMark) => { take::<_, 2>(&mut $row) };
    (one $row:ident MinimapMark) => { take::<_, 2>(&mut $row) };
    (one $row:ident Coordinate) => {{
        let [latitude_deg, longitude_deg, height] = take(&mut $row);
        Coordinate { latitude_deg, longitude_deg, height }
    }};
    (one $row:ident $scalar:ident) => { take::<_, 1>(&mut $row)[0] };
    (batch $columns:ident Coordinate) => { Columns(take::<_, 3>(&mut $columns)) };
    (batch $columns:ident Point) => { Columns(take::<_, 3>(&mut $columns)) };
    (batch $columns:ident Vector) => { Columns(take::<_, 3>(&mut $columns)) };
    (batch $columns:ident Rotation) => { Columns(take::<_, 4>(&mut $columns)) };
    (batch $columns:ident MapMark) => { Columns(take::<_, 2>(&mut $columns)) };
    (batch $columns:ident MinimapMark) => { Columns(take::<_, 2>(&mut $columns)) };
    (batch $columns:ident $scalar:ident) => { take::<_, 1>(&mut $columns)[0] };
    (out $columns:ident Point) => { argument!(out $columns 3) };
    (out $columns:ident Vector) => { as_vectors(argument!(out $columns 3)) };
    (out $columns:ident Length) => { argument!(out $columns 1) };
    (out $columns:ident 1) => { &mut **$columns.next().unwrap() };
    (out $columns:ident $width:tt) => { &mut take_mut::<_, $width>(&mut $columns) };
}

/// `batch / single (changed in place; read; fixed) -> (output widths), allowance * error`. Each
/// fixed argument is a function of the planet. One in brackets comes before those that are read.
macro_rules! operation {
    (
        $($name:literal:)? $batch:ident / $one:ident ($($updated:ident),*; $([$first:ident])? $($read:ident),* $(; $($fixed:ident),*)?)
        -> ($($width:tt),*), $allowance:literal * $error:ident
    ) => {
        Operation {
            name: [$($name,)? stringify!($batch)][0],
            kinds: &[$(Kind::$updated,)* $(Kind::$read),*],
            width: 0 $(+ Kind::$updated.width())* $(+ $width)*,
            in_place: !stringify!($($updated)*).is_empty(),
            batch: |planet, inputs, outputs| {
                let (mut inputs, mut outputs) = (inputs[0 $(+ Kind::$updated.width())*..].iter(), outputs.iter_mut());
                planet.$batch(
                    $(argument!(out outputs $updated),)*
                    $($first(planet),)?
                    $(argument!(batch inputs $read),)*
                    $($($fixed(planet),)*)?
                    $(argument!(out outputs $width),)*
                )
            },
            one: |planet, row, out| {
                let mut row = row.iter();
                planet.$one($(argument!(one row $updated),)* $($first(planet),)? $(argument!(one row $read),)* $($($fixed(planet),)*)?).append_to(out)
            },
            reference: |planet, row, out| {
                let mut row = row.iter();
                reference::$one(planet, $(argument!(one row $updated),)* $($first(planet),)? $(argument!(one row $read),)* $($($fixed(planet),)*)?).append_to(out)
            },
            error: errors::$error,
            allowance: $allowance,
        }
    };
}

#[rustfmt::skip]
pub fn operations<T: Real>() -> Vec<Operation<T>> {
    vec![
        operation!(distances / distance (; Point, Point) -> (1), 1.0 * distance),
        operation!(frames / frame (; Point) -> (9), 1.0 * frame),
        operation!(ups / up (; Point) -> (3), 1.0 * absolute),
        operation!(heights / height (; Point) -> (1), 1.0 * position),
        operation!(coordinates / coordinate (; Point) -> (3), 1.0 * coordinate),
        operation!(frames_and_coordinates / frame_and_coordinate (; Point) -> (9, 3), 1.0 * survey),
        operation!(positions / position (; Coordinate) -> (3), 1.0 * placed),
        operation!("gravities_constant": gravities / gravity (; Point; constant) -> (3), 3.0 * absolute),
        operation!("gravities_inverse_square": gravities / gravity (; Point; inverse_square) -> (3), 3.0 * absolute),
        operation!("gravities_ramp": gravities / gravity (; Point; ramp) -> (3), 3.0 * absolute),
        operation!(set_heights / at_height (Point; Height) -> (), 1.0 * placed),
        operation!(clamp_heights / clamp_height (Point; Limit, Limit) -> (), 1.0 * position),
        operation!(advance / advance_one (Point, Vector; Fraction) -> (), 3.0 * advance),
        operation!("free_fall_constant": free_fall / free_fall_one (Point, Vector; [strong_constant] Fraction) -> (), 3.0 * free_fall),
        operation!("free_fall_inverse_square": free_fall / free_fall_one (Point, Vector; [strong_inverse_square] Fraction) -> (), 3.0 * free_fall),
        operation!("free_fall_ramp": free_fall / free_fall_one (Point, Vector; [strong_ramp] Fraction) -> (), 3.0 * free_fall),
        super::landing::operation(),
        operation!(move_toward / move_toward_one (Point; Point, Length) -> (), 3.0 * move_toward),
        operation!(carry / carry_one (Vector; Point, Point) -> (), 3.0 * carry),
        operation!(turn / turn_one (Vector; Point, Degrees) -> (), 3.0 * vector),
        operation!(flatten / flatten_one (Vector; Point) -> (), 3.0 * vector),
        operation!(orientations / orientation (; Point, Vector) -> (4), 3.0 * orientation),
        operation!(orientations_on / orientation_on (; Vector, Vector) -> (4), 3.0 * orientation_on),
        operation!(attitudes / attitude (; Point, Vector, Degrees) -> (4), 3.0 * attitude),
        operation!(bearings / bearing (; Point, Point) -> (1), 3.0 * bearing),
        operation!(directions / direction (; Point, Point) -> (3), 3.0 * direction),
        operation!(destinations / destination (; Point, Degrees, Length) -> (3), 3.0 * destination),
        operation!(interpolate / interpolate_one (; Point, Point, Fraction) -> (3), 3.0 * interpolate),
        operation!(cross_track_distances / cross_track_distance (; Point, Point, Point) -> (1), 3.0 * cross_track),
        operation!(along_track_distances / along_track_distance (; Point, Point, Point) -> (1), 3.0 * along_track),
        operation!(nearest_on_segments / nearest_on_segment (; Point, Point, Point) -> (3), 3.0 * nearest_on_segment),
        operation!(points_to_planet / point_to_planet (; Point) -> (3), 1.0 * position),
        operation!(points_to_world / point_to_world (; Vector) -> (3), 1.0 * placed),
        operation!(directions_to_planet / direction_to_planet (; Vector) -> (3), 1.0 * vector),
        operation!(directions_to_world / direction_to_world (; Vector) -> (3), 1.0 * vector),
        operation!(rotations_to_planet / rotation_to_planet (; Rotation) -> (4), 1.0 * rotation),
        operation!(rotations_to_world / rotation_to_world (; Rotation) -> (4), 1.0 * rotation),
        operation!(velocities_to_planet / velocity_to_planet (; Point, Vector) -> (3), 3.0 * velocity),
        operation!(velocities_to_world / velocity_to_world (; Point, Vector) -> (3), 3.0 * velocity),
        operation!(add_scaled / add_scaled_one (Vector; Vector, Fraction) -> (), 1.0 * added),
        operation!("add_scaled_numbers": add_scaled / add_scaled_one (Length; Length, Fraction) -> (), 1.0 * added),
        operation!(clamp_lengths / clamp_length (Vector; Limit, Limit) -> (), 1.0 * resized),
        operation!(to_map / to_map_one (; Point) -> (2), 3.0 * map),
        operation!(from_map / from_map_one (; MapMark, Height) -> (3), 3.0 * placed),
        operation!(to_minimap / to_minimap_one (; Point; player, heading) -> (2), 3.0 * minimap),
        operation!(from_minimap / from_minimap_one (; MinimapMark, Height; player, heading) -> (3), 3.0 * from_minimap),
    ]
}

/// The matrix's formula, taken row by row from the diagonals of small matrices.
pub fn matrix_diagonal<T: Real>() -> Operation<T> {
    const SIDE: usize = 16;
    let batch: Batch<T> = |planet, inputs, outputs| {
        let mut matrix = Vec::new();
        for (block, out) in outputs[0].chunks_mut(SIDE).enumerate() {
            let points = |first: usize| {
                Columns::<T, 3>(from_fn(|c| &inputs[first + c][block * SIDE..][..out.len()]))
            };
            planet.distance_matrix(points(0), points(3), &mut matrix)?;
            matrix
                .iter()
                .step_by(out.len() + 1)
                .zip(out)
                .for_each(|(distance, out)| *out = *distance);
        }
        Ok(())
    };
    let one = |planet: &Planet<T>, row: &[T], out: &mut Vec<T>| {
        let (mut row, mut matrix) = (row.iter(), [T::default()]);
        planet
            .distance_matrix(take::<_, 3>(&mut row), take::<_, 3>(&mut row), &mut matrix)
            .unwrap();
        out.extend(matrix);
    };
    Operation { name: "distance_matrix", batch, one, ..operations()[0] }
}

/// [`operations`] and [`matrix_diagonal`].
pub fn kernels<T: Real>() -> Vec<Operation<T>> {
    std::iter::once(matrix_diagonal()).chain(operations()).collect()
}

// The fixed arguments are the same numbers in both precisions.

fn constant<T: Real>(_: &Planet<T>) -> Gravity<T> {
    Gravity::Constant(T::from(1.0))
}

fn inverse_square<T: Real>(_: &Planet<T>) -> Gravity<T> {
    Gravity::InverseSquare(T::from(0.75))
}

fn ramp<T: Real>(planet: &Planet<T>) -> Gravity<T> {
    Gravity::Ramp {
        heights: [-0.5, 1.0].map(|radii| planet.radius() * T::from(radii)),
        strengths: [1.0, 0.25].map(T::from),
    }
}

// These move a body by a good part of the radius in unit time, whatever the radius.

fn strong_constant<T: Real>(planet: &Planet<T>) -> Gravity<T> {
    Gravity::Constant(planet.radius())
}

fn strong_inverse_square<T: Real>(planet: &Planet<T>) -> Gravity<T> {
    Gravity::InverseSquare(planet.radius())
}

fn strong_ramp<T: Real>(planet: &Planet<T>) -> Gravity<T> {
    let radii = |radii: f32| planet.radius() * T::from(radii);
    Gravity::Ramp { heights: [-0.5, 1.0].map(radii), strengths: [1.0, 0.25].map(radii) }
}

pub fn player<T: Real>(planet: &Planet<T>) -> [T; 3] {
    let (center, radius) = (planet.center(), planet.radius().into());
    from_fn(|axis| T::from((center[axis].into() + radius * [0.36, -0.48, 0.8][axis]) as f32))
}

fn heading<T: Real>(_: &Planet<T>) -> [T; 3] {
    [3.0, 1.0, -0.5].map(T::from)
}
