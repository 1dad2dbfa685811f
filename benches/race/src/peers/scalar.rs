//! The plain loops that a game would have, on glam and std: the accurate formula where there is one,
//! on arrays of structures, with no centre, rotation or pole handling unless that is the job.

macro_rules! define {
    ($t:ident, $Vec3:ident, $Quat:ident, $Mat3:ident, $Mat4:ident) => {
        use std::hint::black_box;

        use glam::{$Mat3 as Mat3, $Mat4 as Mat4, $Quat as Quat, $Vec3 as Vec3};
        use race::{Job, Request, data};

        type T = $t;

        fn vector(parts: [f64; 3]) -> Vec3 {
            Vec3::from_array(parts.map(|part| part as T))
        }

        fn rotation() -> Quat {
            Quat::from_array(data::ROTATION.map(|part| part as T)).normalize()
        }

        fn angle(a: Vec3, b: Vec3) -> T {
            a.cross(b).length().atan2(a.dot(b))
        }

        /// Up, north and east.
        fn frame(a: Vec3) -> [Vec3; 3] {
            let (up, east) = (a.normalize(), Vec3::new(a.z, 0.0, -a.x).normalize());
            [up, up.cross(east), east]
        }

        fn coordinate(a: Vec3) -> [T; 3] {
            [
                a.y.atan2((a.x * a.x + a.z * a.z).sqrt()).to_degrees(),
                a.x.atan2(a.z).to_degrees(),
                a.length() - 1.0,
            ]
        }

        fn position(place: Vec3) -> Vec3 {
            let (latitude, longitude) =
                (place.x.to_radians().sin_cos(), place.y.to_radians().sin_cos());
            Vec3::new(latitude.1 * longitude.0, latitude.0, latitude.1 * longitude.1)
                * (1.0 + place.z)
        }

        fn direction(a: Vec3, b: Vec3) -> Vec3 {
            a.cross(b).cross(a).normalize_or_zero()
        }

        fn travel(a: Vec3, forward: Vec3, angle: T, length: T) -> Vec3 {
            let (sin, cos) = angle.sin_cos();
            (a.normalize() * cos + forward * sin) * length
        }

        fn interpolate(a: Vec3, b: Vec3, angle: T, fraction: T) -> Vec3 {
            travel(
                a,
                direction(a, b),
                angle * fraction,
                a.length() + (b.length() - a.length()) * fraction,
            )
        }

        fn advance(a: Vec3, velocity: Vec3, dt: T) -> (Vec3, Vec3) {
            let (up, length) = a.normalize_and_length();
            let (axis, speed) = up.cross(velocity).normalize_and_length();
            let turn = Quat::from_axis_angle(axis, speed * dt / length);
            (turn * up * (length + velocity.dot(up) * dt), turn * velocity)
        }

        fn clamp(a: Vec3, floor: T, ceiling: T) -> Vec3 {
            a.clamp_length(1.0 + floor, 1.0 + ceiling)
        }

        fn orientation(a: Vec3, heading: Vec3) -> Quat {
            let (up, right) = (a.normalize(), heading.cross(a).normalize_or(Vec3::X));
            Quat::from_mat3(&Mat3::from_cols(right, up, right.cross(up)))
        }

        /// One row's inputs.
        #[derive(Clone, Copy)]
        struct Row {
            a: Vec3,
            b: Vec3,
            c: Vec3,
            s: T,
        }

        fn each<R: 'static>(request: &Request, formula: impl Fn(Row) -> R + 'static) -> Job {
            let in_degrees = request.job() == "positions";
            let [a, b, c] = [0, 1, 2].map(|set| {
                let points = data::points(request, set);
                (if in_degrees { data::coordinates(&points) } else { points })
                    .into_iter()
                    .map(vector)
                    .collect::<Vec<_>>()
            });
            let s: Vec<_> = data::fractions(a.len()).into_iter().map(|value| value as T).collect();
            let len = a.len();
            let mut out: Vec<_> =
                (0..len).map(|_| formula(Row { a: a[0], b: b[0], c: c[0], s: s[0] })).collect();
            Box::new(move |_| {
                let (a, b, c, s, out) =
                    (&a[..len], &b[..len], &c[..len], &s[..len], &mut out[..len]);
                let row = |i: usize| Row { a: a[i], b: b[i], c: c[i], s: s[i] };
                (0..len).for_each(|i| out[i] = formula(row(i)));
                black_box(out);
            })
        }

        pub fn job(request: &Request) -> Option<Job> {
            let radius = black_box::<T>(1.0);
            let (center, spin, turn) =
                black_box((vector(data::CENTER), vector(data::SPIN), Mat3::from_quat(rotation())));
            let (back, player) = (turn.transpose(), black_box(vector(data::PLAYER)));
            let forward = direction(player, vector(data::HEADING));
            let (right, centers) =
                (forward.cross(player), black_box(data::CENTERS.map(vector).to_vec()));
            Some(match request.job() {
                "distances" => each(request, move |r| angle(r.a, r.b) * radius),
                "frames" => each(request, |r| frame(r.a)),
                "coordinates" => each(request, |r| coordinate(r.a)),
                "positions" => each(request, |r| position(r.a)),
                "ups" => each(request, |r| r.a.normalize()),
                "heights" => each(request, move |r| r.a.length() - radius),
                "frames_and_coordinates" => each(request, |r| (frame(r.a), coordinate(r.a))),
                "gravity_constant" => each(request, move |r| r.a.normalize_or_zero() * -radius),
                "gravity_inverse_square" => each(request, move |r| {
                    let radii = r.a.length() / radius;
                    r.a.normalize_or_zero() * -radii.min(1.0 / (radii * radii))
                }),
                "gravity_ramp" => each(request, move |r| {
                    r.a.normalize_or_zero()
                        * (0.5 * ((r.a.length() - radius + 0.1) * 5.0).clamp(0.0, 1.0) - 1.0)
                }),
                "set_heights" => each(request, move |r| r.a.normalize_or(Vec3::Z) * (radius + r.s)),
                "clamp_heights" => each(request, |r| clamp(r.a, r.s, 2.0)),
                "advance" => each(request, |r| advance(r.a, r.c, 1e-2)),
                "free_fall" => each(request, move |r| {
                    let midpoint = r.a + r.c * 5e-3;
                    let radii = midpoint.length() / radius;
                    let pull = midpoint.normalize_or_zero() * -radii.min(1.0 / (radii * radii));
                    (r.a + (r.c + pull * 5e-3) * 1e-2, r.c + pull * 1e-2)
                }),
                "land" => each(request, move |r| {
                    let ((up, length), floor) = (r.a.normalize_and_length(), radius + r.s);
                    if length > floor {
                        return (r.a, r.c, false);
                    }
                    let climb = r.c.dot(up);
                    let horizontal = (r.c - up * climb) * (length / floor);
                    (up * floor, horizontal + up * climb.max(0.0), true)
                }),
                "move_toward" => each(request, move |r| {
                    let angle = angle(r.a, r.b);
                    let length = r.a.length();
                    let way = ((angle * length).powi(2) + (r.b.length() - length).powi(2)).sqrt();
                    if way <= 1e-2 { r.b } else { interpolate(r.a, r.b, angle, 1e-2 / way) }
                }),
                "carry" => each(request, |r| {
                    Quat::from_rotation_arc(r.a.normalize(), r.b.normalize()) * r.c
                }),
                "turn" => each(request, |r| {
                    Quat::from_axis_angle(r.a.normalize(), -(r.s * 360.0).to_radians()) * r.c
                }),
                "flatten" => each(request, |r| r.c.reject_from(r.a)),
                "orientations" | "orientations_on" => each(request, |r| orientation(r.a, r.b)),
                "attitudes" => each(request, |r| {
                    let (back, right) = (-r.b.normalize(), r.b.cross(r.a).normalize_or(Vec3::X));
                    Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back))
                        * Quat::from_rotation_z(-r.s.to_radians())
                }),
                "bearings" => each(request, |r| {
                    let [_, north, east] = frame(r.a);
                    let bearing = r.b.dot(east).atan2(r.b.dot(north)).to_degrees();
                    if bearing < 0.0 { bearing + 360.0 } else { bearing }
                }),
                "directions" => each(request, |r| direction(r.a, r.b)),
                "destinations" => each(request, move |r| {
                    let ([_, north, east], (sin, cos)) =
                        (frame(r.a), (r.s * 360.0).to_radians().sin_cos());
                    travel(r.a, north * cos + east * sin, r.s / radius, r.a.length())
                }),
                "interpolate" => each(request, |r| interpolate(r.a, r.b, angle(r.a, r.b), r.s)),
                "cross_track" => each(request, move |r| {
                    let pole = r.c.cross(r.b);
                    r.a.dot(pole).atan2(r.a.cross(pole).length()) * radius
                }),
                "along_track" => each(request, move |r| {
                    r.a.dot(direction(r.b, r.c)).atan2(r.a.dot(r.b.normalize())) * radius
                }),
                "nearest_on_segments" => each(request, |r| {
                    let pole = r.b.cross(r.c);
                    if r.a.dot(pole.cross(r.b)) > 0.0 && r.a.dot(r.c.cross(pole)) > 0.0 {
                        r.a.reject_from(pole).normalize()
                    } else if r.a.dot(r.b.normalize() - r.c.normalize()) < 0.0 {
                        r.c
                    } else {
                        r.b
                    }
                }),
                "points_to_planet" => each(request, move |r| back * (r.a - center)),
                "points_to_world" => each(request, move |r| turn * r.a + center),
                "directions_to_planet" => each(request, move |r| back * r.a),
                "directions_to_world" => each(request, move |r| turn * r.a),
                "velocities_to_planet" => {
                    each(request, move |r| back * (r.b - spin.cross(r.a - center)))
                }
                "velocities_to_world" => {
                    each(request, move |r| turn * r.b + spin.cross(turn * r.a))
                }
                "nearest_planets" => each(request, move |r| {
                    let heights =
                        centers.iter().map(|&center| r.a.distance(center) - radius).zip(0_u32..);
                    heights.fold((T::INFINITY, 0), |best, next| {
                        if next.0.abs() < best.0.abs() { next } else { best }
                    })
                }),
                "to_map" => each(request, |r| {
                    let [latitude, longitude, _] = coordinate(r.a);
                    [longitude * (1.0 / 360.0) + 0.5, latitude * (1.0 / 180.0) + 0.5]
                }),
                "from_map" => {
                    each(request, |r| position(Vec3::new(r.a.y * 90.0, r.a.x * 180.0, r.s)))
                }
                "to_minimap" => each(request, move |r| {
                    let (x, y) = (r.a.dot(right), r.a.dot(forward));
                    let across = (x * x + y * y).sqrt();
                    let scale = across.atan2(r.a.dot(player)) * radius / across;
                    [x * scale, y * scale]
                }),
                "from_minimap" => each(request, move |r| {
                    let (way, distance) = (right * r.a.x + forward * r.a.y).normalize_and_length();
                    travel(player, way, distance / radius, radius + r.s)
                }),
                "mean_position" => {
                    let points: Vec<_> = data::points(request, 0).into_iter().map(vector).collect();
                    Box::new(move |_| {
                        let terms =
                            black_box(&points).iter().map(|point| point.normalize_and_length());
                        let (sum, length) = terms
                            .fold((Vec3::ZERO, 0.0), |sum, term| (sum.0 + term.0, sum.1 + term.1));
                        black_box(sum.normalize() * length / points.len() as T);
                    })
                }
                "transform_distances" => {
                    let matrix =
                        |up| Mat4::from_mat3(Mat3::from_cols(Vec3::X, vector(up), Vec3::Z));
                    let [a, b] = [0, 1].map(|set| {
                        data::points(request, set).into_iter().map(matrix).collect::<Vec<_>>()
                    });
                    let mut out = vec![0.0; a.len()];
                    Box::new(move |_| {
                        for ((out, a), b) in out.iter_mut().zip(&a).zip(&b) {
                            *out = angle(a.y_axis.truncate(), b.y_axis.truncate()) * radius;
                        }
                        black_box(&mut out);
                    })
                }
                _ => return None,
            })
        }
    };
}

pub mod single {
    define!(f32, Vec3, Quat, Mat3, Mat4);
}

pub mod double {
    define!(f64, DVec3, DQuat, DMat3, DMat4);
}
