//! The row-by-row operations, through each interface.

use std::array::from_fn;
use std::hint::black_box;

use planetoid::{
    Columns, ColumnsMut, Coordinate, Coordinates, Error, Frames, Gravity, Planet, Quats, Real,
    Transforms, Vec2s, Vec3s, gather, nearest_planet, nearest_planets,
};
use race::{Job, Request, data};

use crate::{narrow, points, timed};

/// Every kind of input and output. Each has a spare first row if it is to be borrowed unaligned.
#[derive(Default)]
struct Buffers<T: Real> {
    a: Vec3s<T>,
    b: Vec3s<T>,
    c: Vec3s<T>,
    s: Vec<T>,
    places: Coordinates<T>,
    marks: Vec2s<T>,
    numbers: Vec<T>,
    vectors: Vec3s<T>,
    others: Vec3s<T>,
    frames: Frames<T>,
    coordinates: Coordinates<T>,
    quats: Quats<T>,
    flat: Vec2s<T>,
    indices: Vec<u32>,
    /// Whether single values stand in for `b`, `c` and `s`.
    one_value: bool,
}

impl<T: Real> Buffers<T> {
    fn new(request: &Request) -> Self {
        let [a, b, c] = [0, 1, 2].map(|set| points::<T>(request, set));
        let s: Vec<_> = data::fractions(a.len()).into_iter().map(T::from_f64).collect();
        let places = data::coordinates(&data::points(request, 0)).into_iter().map(narrow::<T, 3>);
        let places = places
            .map(|[latitude_deg, longitude_deg, height]| Coordinate {
                latitude_deg,
                longitude_deg,
                height,
            })
            .collect();
        let marks = s.iter().zip(s.iter().rev()).map(|(&x, &y)| [x, y]).collect();
        let (vectors, others) = (a.clone(), c.clone());
        let mut buffers = Self { a, b, c, s, places, marks, vectors, others, ..Self::default() };
        buffers.one_value = request.has("value");
        if request.has("unaligned") {
            buffers.numbers = buffers.s.clone();
            (buffers.coordinates, buffers.flat) = (buffers.places.clone(), buffers.marks.clone());
            buffers.quats = buffers.s.iter().map(|&value| [value; 4]).collect();
            buffers.frames = buffers.s.iter().map(|_| planetoid::Frame::default()).collect();
        }
        buffers
    }

    fn report(&self, job: &str, results: &mut Vec<f64>) {
        let columns = match job {
            "frames" => self.frames.columns().to_vec(),
            "coordinates" => self.coordinates.columns().to_vec(),
            "positions" => self.vectors.columns().to_vec(),
            _ => vec![&self.numbers[..]],
        };
        for row in 0..columns[0].len() {
            results.extend(columns.iter().map(|column| column[row].into()));
        }
    }
}

fn skip<T, const N: usize>(columns: [&[T]; N]) -> Columns<'_, T, N> {
    Columns(columns.map(|column| &column[1..]))
}

fn skip_mut<T, const N: usize>(columns: [&mut [T]; N]) -> ColumnsMut<'_, T, N> {
    ColumnsMut(columns.map(|column| &mut column[1..]))
}

/// Defines [`job`] from each operation's batch call and single call.
macro_rules! operations {
    (
        |$p:ident, $all:ident, $a:ident, $b:ident, $c:ident, $s:ident, $places:ident, $marks:ident;
         $numbers:ident, $vectors:ident, $others:ident, $frames:ident, $coordinates:ident, $quats:ident, $flat:ident, $indices:ident|
        $($name:literal => $batch:expr, $one:expr;)*
    ) => {
        #[allow(unused_variables, reason = "each operation takes a few of them")]
        pub fn job<T: Real>($p: Planet<T>, request: &Request) -> Option<Job> {
            let (mut buffers, name) = (Buffers::<T>::new(request), request.job().to_owned());
            let $all = data::CENTERS.map(|center| $p.with_center(narrow::<T, 3>(center)).unwrap());
            if request.has("single") {
                let (rows, s) = ([&buffers.a, &buffers.b, &buffers.c].map(Vec3s::to_rows), buffers.s);
                let (places, marks): (Vec<_>, _) = (buffers.places.iter().collect(), buffers.marks.to_rows());
                return match request.job() {
                    $($name => timed(move || {
                        let len = s.len();
                        let (a, b, c, places, marks) = (&rows[0][..len], &rows[1][..len], &rows[2][..len], &places[..len], &marks[..len]);
                        for i in 0..len {
                            let ($a, $b, $c, $s, $places, $marks) = (a[i], b[i], c[i], s[i], places[i], marks[i]);
                            black_box(&$one);
                        }
                        Ok(())
                    }),)*
                    _ => None,
                };
            }
            type Call<T> = fn(&Planet<T>, &[Planet<T>], &mut Buffers<T>) -> Result<(), Error>;
            let call: Call<T> = match request.job() {
                $(
                    $name if request.has("unaligned") => |$p, $all, it| {
                        let [$a, $b, $c] = [&it.a, &it.b, &it.c].map(|points| skip(points.columns()));
                        let ($s, $places, $marks) = (&it.s[1..], skip(it.places.columns()), skip(it.marks.columns()));
                        let ($numbers, $indices) = (&mut it.numbers[1..], &mut it.indices);
                        let ($vectors, $others) = (&mut skip_mut(it.vectors.columns_mut()), &mut skip_mut(it.others.columns_mut()));
                        let ($frames, $coordinates) = (&mut skip_mut(it.frames.columns_mut()), &mut skip_mut(it.coordinates.columns_mut()));
                        let ($quats, $flat) = (&mut skip_mut(it.quats.columns_mut()), &mut skip_mut(it.flat.columns_mut()));
                        $batch
                    },
                    $name => |$p, $all, it| {
                        let ($a, $places, $marks) = (&it.a, &it.places, &it.marks);
                        let ($numbers, $vectors, $others) = (&mut it.numbers, &mut it.vectors, &mut it.others);
                        let ($frames, $coordinates) = (&mut it.frames, &mut it.coordinates);
                        let ($quats, $flat, $indices) = (&mut it.quats, &mut it.flat, &mut it.indices);
                        if it.one_value {
                            let ($b, $c, $s) = (player::<T>(), heading::<T>(), real::<T>(0.3));
                            return $batch;
                        }
                        let ($b, $c, $s) = (&it.b, &it.c, &it.s);
                        $batch
                    },
                )*
                _ => return other(&$p, request, buffers),
            };
            // Arrays of structures, converted on the way in, and vectors on the way out.
            let mut rows = request.has("arrays").then(|| [&buffers.a, &buffers.b].map(Vec3s::to_rows));
            let (sets, writes) = (1 + usize::from(name == "distances"), name == "ups");
            Some(Box::new(move |results| {
                if let Some(rows) = &rows {
                    [&mut buffers.a, &mut buffers.b].into_iter().zip(rows).take(sets).for_each(|(to, rows)| to.copy_from_rows(rows));
                }
                call(&$p, &$all, &mut buffers).unwrap();
                if let Some([_, rows]) = rows.as_mut().filter(|_| writes) {
                    buffers.vectors.copy_to_rows(rows).unwrap();
                }
                if let Some(results) = results {
                    buffers.report(&name, results);
                }
            }))
        }
    };
}

fn real<T: Real>(value: f32) -> T {
    T::from(value)
}

fn ramp<T: Real>() -> Gravity<T> {
    Gravity::Ramp { heights: narrow([-0.1, 0.1]), strengths: narrow([1.0, 0.5]) }
}

fn player<T: Real>() -> [T; 3] {
    narrow(data::PLAYER)
}

fn heading<T: Real>() -> [T; 3] {
    narrow(data::HEADING)
}

operations! {
    |p, all, a, b, c, s, places, marks; numbers, vectors, others, frames, coordinates, quats, flat, indices|
    "distances" => p.distances(a, b, numbers), p.distance(a, b);
    "frames" => p.frames(a, frames), p.frame(a);
    "ups" => p.ups(a, vectors), p.up(a);
    "heights" => p.heights(a, numbers), p.height(a);
    "coordinates" => p.coordinates(a, coordinates), p.coordinate(a);
    "frames_and_coordinates" => p.frames_and_coordinates(a, frames, coordinates), p.frame_and_coordinate(a);
    "positions" => p.positions(places, vectors), p.position(places);
    "gravity_constant" => p.gravities(a, Gravity::Constant(real(1.0)), vectors), p.gravity(a, Gravity::Constant(real(1.0)));
    "gravity_inverse_square" => p.gravities(a, Gravity::InverseSquare(real(1.0)), vectors), p.gravity(a, Gravity::InverseSquare(real(1.0)));
    "gravity_ramp" => p.gravities(a, ramp(), vectors), p.gravity(a, ramp());
    "set_heights" => p.set_heights(vectors, s), p.at_height(a, s);
    "clamp_heights" => p.clamp_heights(vectors, s, real::<T>(2.0)), p.clamp_height(a, s, real(2.0));
    "advance" => p.advance(vectors, others, real::<T>(1e-7)), p.advance_one(a, c, real(1e-7));
    "free_fall" => p.free_fall(vectors, others, Gravity::InverseSquare(real(1.0)), real::<T>(1e-7)), p.free_fall_one(a, c, Gravity::InverseSquare(real(1.0)), real(1e-7));
    "move_toward" => p.move_toward(vectors, b, real::<T>(1e-6)), p.move_toward_one(a, b, real(1e-6));
    "carry" => p.carry(others, a, b), p.carry_one(c, a, b);
    "turn" => p.turn(others, a, s), p.turn_one(c, a, s);
    "flatten" => p.flatten(others, a), p.flatten_one(c, a);
    "orientations" => p.orientations(a, b, quats), p.orientation(a, b);
    "orientations_on" => p.orientations_on(a, b, quats), p.orientation_on(a, b);
    "attitudes" => p.attitudes(a, b, s, quats), p.attitude(a, b, s);
    "bearings" => p.bearings(a, b, numbers), p.bearing(a, b);
    "directions" => p.directions(a, b, vectors), p.direction(a, b);
    "destinations" => p.destinations(a, s, s, vectors), p.destination(a, s, s);
    "interpolate" => p.interpolate(a, b, s, vectors), p.interpolate_one(a, b, s);
    "cross_track" => p.cross_track_distances(a, b, c, numbers), p.cross_track_distance(a, b, c);
    "along_track" => p.along_track_distances(a, b, c, numbers), p.along_track_distance(a, b, c);
    "nearest_on_segments" => p.nearest_on_segments(a, b, c, vectors), p.nearest_on_segment(a, b, c);
    "points_to_planet" => p.points_to_planet(a, vectors), p.point_to_planet(a);
    "points_to_world" => p.points_to_world(a, vectors), p.point_to_world(a);
    "directions_to_planet" => p.directions_to_planet(a, vectors), p.direction_to_planet(a);
    "directions_to_world" => p.directions_to_world(a, vectors), p.direction_to_world(a);
    "velocities_to_planet" => p.velocities_to_planet(a, b, vectors), p.velocity_to_planet(a, b);
    "velocities_to_world" => p.velocities_to_world(a, b, vectors), p.velocity_to_world(a, b);
    "nearest_planets" => nearest_planets(all, a, indices, numbers), nearest_planet(&all, a);
    "add_scaled" => p.add_scaled::<[T; 3]>(others, a, s), p.add_scaled_one(c, a, s);
    "clamp_lengths" => p.clamp_lengths(others, real::<T>(0.5), real::<T>(2.0)), p.clamp_length(c, real(0.5), real(2.0));
    "to_map" => p.to_map(a, flat), p.to_map_one(a);
    "from_map" => p.from_map(marks, s, vectors), p.from_map_one(marks, s);
    "to_minimap" => p.to_minimap(a, player::<T>(), heading::<T>(), flat), p.to_minimap_one(a, player::<T>(), heading::<T>());
    "from_minimap" => p.from_minimap(marks, s, player::<T>(), heading::<T>(), vectors), p.from_minimap_one(marks, s, player::<T>(), heading::<T>());
}

/// The calls that have one interface.
fn other<T: Real>(planet: &Planet<T>, request: &Request, mut it: Buffers<T>) -> Option<Job> {
    let planet = *planet;
    match request.job() {
        "mean_position" => {
            timed(move || planet.mean_position(&it.a).map(|mean| _ = black_box(mean)))
        }
        "transform_distances" => {
            let [a, b] = [&it.a, &it.b]
                .map(|ups| ups.iter().map(|up| from_fn(|at| up[at % 4 % 3])).collect::<Vec<_>>());
            timed(move || {
                planet.transform_distances(
                    Transforms::column_major(&a),
                    Transforms::column_major(&b),
                    &mut it.numbers,
                )
            })
        }
        "rotations_to_world" => {
            let turns: Quats<T> = it.a.iter().map(|[x, y, z]| [x, y, z, T::default()]).collect();
            timed(move || planet.rotations_to_world(&turns, &mut it.quats))
        }
        "gather" => {
            let len = it.a.len() as u64;
            let rows: Vec<_> = (0..len).map(|row| (row * 1_000_003 % len) as u32).collect();
            timed(move || gather(&it.a, &rows, &mut it.vectors))
        }
        "to_columns" | "to_rows" => {
            let (mut rows, inward) = (it.a.to_rows(), request.job() == "to_columns");
            timed(move || {
                if inward {
                    it.a.copy_from_rows(&rows);
                    return Ok(());
                }
                it.a.copy_to_rows(&mut rows)
            })
        }
        _ => None,
    }
}
