//! The row-by-row operations.

use std::array::from_fn;
use std::hint::black_box;

use planetoid::{
    Coordinate, Coordinates, Error, Frames, Gravity, Planet, Quats, Real, Transforms, Vec2s, Vec3s,
    nearest_planets,
};
use race::{Job, Request, data};

use crate::{narrow, points, timed};

/// Every kind of input and output.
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
    grounded: Vec<bool>,
    planets: Vec<Planet<T>>,
}

impl<T: Real> Buffers<T> {
    fn new(planet: Planet<T>, request: &Request) -> Self {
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
        let planets =
            data::CENTERS.map(|center| planet.with_center(narrow::<T, 3>(center)).unwrap()).into();
        Self { a, b, c, s, places, marks, vectors, others, planets, ..Self::default() }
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

type Call<T> = fn(&Planet<T>, &mut Buffers<T>) -> Result<(), Error>;

pub fn job<T: Real>(planet: Planet<T>, request: &Request) -> Option<Job> {
    let (mut buffers, name) = (Buffers::new(planet, request), request.job().to_owned());
    if request.has("single") {
        return one_at_a_time(planet, &name, &buffers);
    }
    if name == "transform_distances" {
        return transform_distances(planet, buffers);
    }
    let call = batch_call(&name)?;
    Some(Box::new(move |results| {
        call(&planet, &mut buffers).unwrap();
        if let Some(results) = results {
            buffers.report(&name, results);
        }
    }))
}

#[rustfmt::skip]
fn batch_call<T: Real>(name: &str) -> Option<Call<T>> {
    Some(match name {
        "distances" => |p, it| p.distances(&it.a, &it.b, &mut it.numbers),
        "frames" => |p, it| p.frames(&it.a, &mut it.frames),
        "ups" => |p, it| p.ups(&it.a, &mut it.vectors),
        "heights" => |p, it| p.heights(&it.a, &mut it.numbers),
        "coordinates" => |p, it| p.coordinates(&it.a, &mut it.coordinates),
        "frames_and_coordinates" => |p, it| p.frames_and_coordinates(&it.a, &mut it.frames, &mut it.coordinates),
        "positions" => |p, it| p.positions(&it.places, &mut it.vectors),
        "gravity_constant" => |p, it| p.gravities(&it.a, Gravity::Constant(T::from(1.0)), &mut it.vectors),
        "gravity_inverse_square" => |p, it| p.gravities(&it.a, Gravity::InverseSquare(T::from(1.0)), &mut it.vectors),
        "gravity_ramp" => |p, it| p.gravities(&it.a, ramp(), &mut it.vectors),
        "set_heights" => |p, it| p.set_heights(&mut it.vectors, &it.s),
        "clamp_heights" => |p, it| p.clamp_heights(&mut it.vectors, &it.s, T::from(2.0)),
        "advance" => |p, it| p.advance(&mut it.vectors, &mut it.others, T::from(1e-7)),
        "free_fall" => |p, it| p.free_fall(&mut it.vectors, &mut it.others, Gravity::InverseSquare(T::from(1.0)), T::from(1e-7)),
        "land" => |p, it| p.land(&mut it.vectors, &mut it.others, &it.s, &mut it.grounded),
        "move_toward" => |p, it| p.move_toward(&mut it.vectors, &it.b, T::from(1e-6)),
        "carry" => |p, it| p.carry(&mut it.others, &it.a, &it.b),
        "turn" => |p, it| p.turn(&mut it.others, &it.a, &it.s),
        "flatten" => |p, it| p.flatten(&mut it.others, &it.a),
        "orientations" => |p, it| p.orientations(&it.a, &it.b, &mut it.quats),
        "orientations_on" => |p, it| p.orientations_on(&it.a, &it.b, &mut it.quats),
        "attitudes" => |p, it| p.attitudes(&it.a, &it.b, &it.s, &mut it.quats),
        "bearings" => |p, it| p.bearings(&it.a, &it.b, &mut it.numbers),
        "directions" => |p, it| p.directions(&it.a, &it.b, &mut it.vectors),
        "destinations" => |p, it| p.destinations(&it.a, &it.s, &it.s, &mut it.vectors),
        "interpolate" => |p, it| p.interpolate(&it.a, &it.b, &it.s, &mut it.vectors),
        "cross_track" => |p, it| p.cross_track_distances(&it.a, &it.b, &it.c, &mut it.numbers),
        "along_track" => |p, it| p.along_track_distances(&it.a, &it.b, &it.c, &mut it.numbers),
        "nearest_on_segments" => |p, it| p.nearest_on_segments(&it.a, &it.b, &it.c, &mut it.vectors),
        "points_to_planet" => |p, it| p.points_to_planet(&it.a, &mut it.vectors),
        "points_to_world" => |p, it| p.points_to_world(&it.a, &mut it.vectors),
        "directions_to_planet" => |p, it| p.directions_to_planet(&it.a, &mut it.vectors),
        "directions_to_world" => |p, it| p.directions_to_world(&it.a, &mut it.vectors),
        "velocities_to_planet" => |p, it| p.velocities_to_planet(&it.a, &it.b, &mut it.vectors),
        "velocities_to_world" => |p, it| p.velocities_to_world(&it.a, &it.b, &mut it.vectors),
        "nearest_planets" => |_, it| nearest_planets(&it.planets, &it.a, &mut it.indices, &mut it.numbers),
        "to_map" => |p, it| p.to_map(&it.a, &mut it.flat),
        "from_map" => |p, it| p.from_map(&it.marks, &it.s, &mut it.vectors),
        "to_minimap" => |p, it| p.to_minimap(&it.a, player::<T>(), heading::<T>(), &mut it.flat),
        "from_minimap" => |p, it| p.from_minimap(&it.marks, &it.s, player::<T>(), heading::<T>(), &mut it.vectors),
        "mean_position" => |p, it| p.mean_position(&it.a).map(|mean| _ = black_box(mean)),
        _ => return None,
    })
}

/// A loop over a call's form for one entity.
fn one_at_a_time<T: Real>(planet: Planet<T>, name: &str, buffers: &Buffers<T>) -> Option<Job> {
    let pairs: Vec<_> = buffers.a.iter().zip(&buffers.b).collect();
    let dt = T::from(1e-7);
    match name {
        "distances" => Some(Box::new(move |_| {
            pairs.iter().for_each(|&(from, to)| _ = black_box(planet.distance(from, to)));
        })),
        "advance" => Some(Box::new(move |_| {
            for &(position, velocity) in &pairs {
                black_box(planet.advance_one(position, velocity, dt));
            }
        })),
        _ => None,
    }
}

fn transform_distances<T: Real>(planet: Planet<T>, mut it: Buffers<T>) -> Option<Job> {
    let [a, b] = [&it.a, &it.b]
        .map(|ups| ups.iter().map(|up| from_fn(|at| up[at % 4 % 3])).collect::<Vec<_>>());
    timed(move || {
        let (from, to) = (Transforms::column_major(&a), Transforms::column_major(&b));
        planet.transform_distances(from, to, &mut it.numbers)
    })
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
