//! What the hardware can do at best: loops of one instruction, and loops that only move bytes.

macro_rules! define {
    ($t:ty, $vector:ty) => {
        use std::hint::black_box;

        use race::{Job, Request};

        type V = $vector;
        const LANES: usize = size_of::<V>() / size_of::<$t>();

        /// `len` values through `step`, in enough independent chains to hide its latency.
        fn chains(len: usize, step: impl Fn(V, V) -> V + 'static) -> Job {
            const CHAINS: usize = 16;
            Box::new(move |_| {
                let (mut values, other) = black_box(([V::splat(1.5); CHAINS], V::splat(0.999_999)));
                for _ in 0..len / LANES / CHAINS {
                    for value in &mut values {
                        *value = step(*value, other);
                    }
                }
                black_box(values);
            })
        }

        /// Reads `I` columns and writes `O`, of which it first reads the present values if `in_place`.
        fn moves<const I: usize, const O: usize>(len: usize, in_place: bool) -> Job {
            let len = len.div_ceil(LANES);
            // The padding keeps the columns out of each other's cache sets.
            let stride = len.next_multiple_of(64) + 7;
            let (inputs, mut outputs) = (vec![V::ONE; I * stride], vec![V::ONE; O * stride]);
            Box::new(move |_| {
                let inputs: [_; I] =
                    std::array::from_fn(|column| &inputs[column * stride..][..len]);
                let mut chunks = outputs.chunks_mut(stride);
                let mut outputs: [_; O] =
                    std::array::from_fn(|_| &mut chunks.next().unwrap()[..len]);
                let mut all = black_box(V::ZERO);
                for row in 0..len {
                    all = inputs.iter().fold(all, |all, column| all | column[row]);
                    outputs.iter_mut().for_each(|column| {
                        column[row] = if in_place { column[row] | all } else { all }
                    });
                }
                black_box((all, outputs));
            })
        }

        pub fn job(request: &Request) -> Option<Job> {
            let len = request.number("n");
            let moves = match request.job() {
                "multiply_add" => {
                    return Some(chains(len, |value, other| value.mul_add(other, other)))
                }
                "square_root" => return Some(chains(len, |value, _| value.sqrt())),
                "division" => return Some(chains(len, |value, other| other / value)),
                _ => match (request.number("reads"), request.number("writes")) {
                    (0, 1) => moves::<0, 1>,
                    (0, 3) => moves::<0, 3>,
                    (0, 6) => moves::<0, 6>,
                    (1, 3) => moves::<1, 3>,
                    (3, 0) => moves::<3, 0>,
                    (3, 1) => moves::<3, 1>,
                    (3, 2) => moves::<3, 2>,
                    (3, 3) => moves::<3, 3>,
                    (3, 9) => moves::<3, 9>,
                    (3, 12) => moves::<3, 12>,
                    (4, 3) => moves::<4, 3>,
                    (4, 4) => moves::<4, 4>,
                    (6, 1) => moves::<6, 1>,
                    (6, 3) => moves::<6, 3>,
                    (6, 4) => moves::<6, 4>,
                    (7, 3) => moves::<7, 3>,
                    (7, 4) => moves::<7, 4>,
                    (9, 1) => moves::<9, 1>,
                    (9, 3) => moves::<9, 3>,
                    (32, 1) => moves::<32, 1>,
                    _ => return None,
                },
            };
            Some(moves(len, request.has("in_place")))
        }
    };
}

#[cfg(target_feature = "avx512f")]
crate::with_vectors!(define, f32x16, f64x8);
#[cfg(all(target_feature = "avx2", not(target_feature = "avx512f")))]
crate::with_vectors!(define, f32x8, f64x4);
#[cfg(not(target_feature = "avx2"))]
crate::with_vectors!(define, f32x4, f64x2);
