//! Quaternions of any length, in arithmetic that gives the same bits on every processor.

use crate::Real;

/// `quaternion` in `f64`, scaled by a power of two so that it can be squared.
pub(super) fn widen<T: Real, const N: usize>(quaternion: [T; N]) -> [f64; N] {
    let largest =
        quaternion.iter().fold(f64::MIN_POSITIVE, |largest, &part| largest.max(part.into().abs()));
    let power = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
    quaternion.map(|part| part.into() / power)
}

/// A quaternion or an axis, which is not zero, at unit length.
pub(super) fn normalize<T: Real, const N: usize>(parts: [T; N]) -> [f64; N] {
    let parts = widen(parts);
    let length = parts.iter().map(|part| part * part).sum::<f64>().sqrt();
    parts.map(|part| part / length)
}

/// A sum of products, and the error of its rounding.
fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> (f64, f64) {
    a.into_iter().zip(b).fold((0.0, 0.0), |(sum, error), (a, b)| {
        let product = a * b;
        let total = sum + a * b;
        let added = total - sum;
        (total, error + a.mul_add(b, -product) + ((sum - (total - added)) + (product - added)))
    })
}

/// Where a quaternion takes X, Y and Z. Each entry is rounded just once: near a pole, any error
/// here turns into longitude.
pub(super) fn basis<T: Real>(quaternion: [T; 4]) -> [[T; 3]; 3] {
    let all @ [x, y, z, w] = widen(quaternion);
    let (norm, norm_error) = dot(all, all);
    let twice = |a: [f64; 2], b| dot(a.map(|part| 2.0 * part), b);
    let scaled = [
        [dot(all, [x, -y, -z, w]), twice([x, w], [y, z]), twice([x, w], [z, -y])],
        [twice([x, w], [y, -z]), dot(all, [-x, y, -z, w]), twice([y, w], [z, x])],
        [twice([x, w], [z, y]), twice([y, w], [z, -x]), dot(all, [-x, -y, z, w])],
    ];
    let entry = |(sum, error): (f64, f64)| {
        let rough = sum / norm;
        T::from_f64(rough + (rough.mul_add(-norm, sum) + error - rough * norm_error) / norm)
    };
    scaled.map(|axis| axis.map(entry))
}
