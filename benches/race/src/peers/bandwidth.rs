//! The limit that memory bandwidth sets on `transform_distances`: a loop that reads as many bytes as
//! two matrices have and writes one value, with no arithmetic.

macro_rules! define {
    ($t:ty, $vector:ty) => {
        use std::hint::black_box;

        use race::{Job, Request};

        type V = $vector;
        const LANES: usize = size_of::<V>() / size_of::<$t>();
        const COLUMNS: usize = 32;

        pub fn job(request: &Request) -> Job {
            let len = request.number("n").div_ceil(LANES);
            // The padding keeps the columns out of each other's cache sets.
            let stride = len.next_multiple_of(64) + 7;
            let (inputs, mut out) = (vec![V::ONE; COLUMNS * stride], vec![V::ONE; len]);
            Box::new(move |_| {
                let inputs: [_; COLUMNS] =
                    std::array::from_fn(|column| &inputs[column * stride..][..len]);
                let out = &mut out[..len];
                let mut all = black_box(V::ZERO);
                for row in 0..len {
                    all = inputs.iter().fold(all, |all, column| all | column[row]);
                    out[row] = all;
                }
                black_box((all, out));
            })
        }
    };
}

#[cfg(target_feature = "avx512f")]
crate::with_vectors!(define, f32x16, f64x8);
#[cfg(all(target_feature = "avx2", not(target_feature = "avx512f")))]
crate::with_vectors!(define, f32x8, f64x4);
#[cfg(not(target_feature = "avx2"))]
crate::with_vectors!(define, f32x4, f64x2);
