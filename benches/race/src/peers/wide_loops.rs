//! The loops that an expert would write on `wide`: input packed and aligned, `wide`'s own
//! trigonometry, and no centre, rotation, tail or pole handling. Types wider than a register are
//! often the quicker, so each loop exists at three widths.

macro_rules! define {
    ($t:ty, $vector:ty) => {
        use std::array::from_fn;
        use std::hint::black_box;

        use race::{Job, Request, data};

        type V = $vector;
        const LANES: usize = size_of::<V>() / size_of::<$t>();

        fn pack(points: &[[f64; 3]]) -> Vec<[V; 3]> {
            let vectors = |chunk: &[[f64; 3]]| {
                from_fn(|c| V::from_array(from_fn(|lane| chunk[lane % chunk.len()][c] as $t)))
            };
            points.chunks(LANES).map(vectors).collect()
        }

        #[inline(always)]
        fn dot(a: [V; 3], b: [V; 3]) -> V {
            a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
        }

        #[inline(always)]
        fn cross(a: [V; 3], b: [V; 3]) -> [V; 3] {
            [
                a[1].mul_sub(b[2], a[2] * b[1]),
                a[2].mul_sub(b[0], a[0] * b[2]),
                a[0].mul_sub(b[1], a[1] * b[0]),
            ]
        }

        fn rows<const N: usize>(
            a: Vec<[V; 3]>,
            b: Vec<[V; 3]>,
            kernel: impl Fn([V; 3], [V; 3]) -> [V; N] + 'static,
        ) -> Job {
            let mut out = vec![[V::ZERO; N]; a.len()];
            Box::new(move |results| {
                for ((out, a), b) in out.iter_mut().zip(&a).zip(&b) {
                    *out = kernel(*a, *b);
                }
                black_box(&mut out);
                if let Some(results) = results {
                    let rows = out
                        .iter()
                        .flat_map(|out| (0..LANES).map(|lane| out.map(|v| v.to_array()[lane])));
                    results.extend(rows.flatten().map(f64::from));
                }
            })
        }

        fn distances(request: &Request, kernel: impl Fn([V; 3], [V; 3]) -> V + 'static) -> Job {
            let (a, b) = (data::points(request, 0), pack(&data::points(request, 1)));
            if request.job() == "distances" || request.has("results") {
                return rows(pack(&a), b, move |a, b| [kernel(a, b)]);
            }
            let a: Vec<_> = a.iter().map(|point| point.map(|part| part as $t)).collect();
            let mut out = vec![V::ZERO; a.len() * b.len()];
            Box::new(move |_| {
                for (a, row) in a.iter().zip(out.chunks_exact_mut(b.len())) {
                    let a = a.map(V::splat);
                    row.iter_mut().zip(&b).for_each(|(out, b)| *out = kernel(a, *b));
                }
                black_box(&mut out);
            })
        }

        pub fn job(request: &Request) -> Option<Job> {
            let (radius, points) = (V::splat(black_box(1.0)), data::points(request, 0));
            Some(match request.job() {
                "matrix" | "distances" if request.has("by=wide_acos") => {
                    distances(request, move |a, b| {
                        dot(a, b).fast_min(V::ONE).fast_max(-V::ONE).acos() * radius
                    })
                }
                // The input is already of unit length, as this formula needs.
                "matrix" if request.has("by=wide_chord") => distances(request, move |a, b| {
                    let (less, more) = (from_fn(|c| a[c] - b[c]), from_fn(|c| a[c] + b[c]));
                    let (direct, opposite) = (dot(less, less), dot(more, more));
                    let half = (direct.fast_min(opposite).sqrt() * V::HALF).asin();
                    opposite.simd_lt(direct).select(V::FRAC_PI_2 - half, half) * (radius + radius)
                }),
                _ if request.has("by=wide_chord") => return None,
                "matrix" | "distances" => distances(request, move |a, b| {
                    let c = cross(a, b);
                    dot(c, c).sqrt().atan2(dot(a, b)) * radius
                }),
                "frames" => rows(pack(&points), pack(&points), |[x, y, z], _| {
                    let flat = x.mul_add(x, z * z);
                    let (inverse, inverse_flat) =
                        (V::ONE / y.mul_add(y, flat).sqrt(), V::ONE / flat.sqrt());
                    let (up, east) = (
                        [x * inverse, y * inverse, z * inverse],
                        [z * inverse_flat, -x * inverse_flat],
                    );
                    let north = [
                        up[1] * east[1],
                        up[2].mul_sub(east[0], up[0] * east[1]),
                        -up[1] * east[0],
                    ];
                    [up[0], up[1], up[2], north[0], north[1], north[2], east[0], V::ZERO, east[1]]
                }),
                "coordinates" => rows(pack(&points), pack(&points), move |[x, y, z], _| {
                    let flat = x.mul_add(x, z * z);
                    [
                        y.atan2(flat.sqrt()).to_degrees(),
                        x.atan2(z).to_degrees(),
                        y.mul_add(y, flat).sqrt() - radius,
                    ]
                }),
                "positions" => rows(
                    pack(&data::coordinates(&points)),
                    pack(&points),
                    move |[latitude, longitude, height], _| {
                        let (latitude, longitude) =
                            (latitude.to_radians().sin_cos(), longitude.to_radians().sin_cos());
                        let flat = (radius + height) * latitude.1;
                        [flat * longitude.0, (radius + height) * latitude.0, flat * longitude.1]
                    },
                ),
                _ => return None,
            })
        }
    };
}

mod bits_128 {
    crate::with_vectors!(define, f32x4, f64x2);
}
mod bits_256 {
    crate::with_vectors!(define, f32x8, f64x4);
}
mod bits_512 {
    crate::with_vectors!(define, f32x16, f64x8);
}

pub fn job(request: &race::Request) -> Option<race::Job> {
    match (request.text("bits").unwrap_or("512"), request.has("f32")) {
        ("128", true) => bits_128::single::job(request),
        ("128", false) => bits_128::double::job(request),
        ("256", true) => bits_256::single::job(request),
        ("256", false) => bits_256::double::job(request),
        (_, true) => bits_512::single::job(request),
        (_, false) => bits_512::double::job(request),
    }
}
