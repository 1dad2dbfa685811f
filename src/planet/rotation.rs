//! Scalar maths on quaternions that need not be normalised. It gives the same bits on every
//! processor.

use crate::Real;

/// Converts to `f64`, and scales by a power of two so that squaring neither overflows nor
/// underflows.
pub(super) fn scaled_to_f64<T: Real, const N: usize>(quaternion: [T; N]) -> [f64; N] {
    let largest =
        quaternion.iter().fold(f64::MIN_POSITIVE, |largest, &part| largest.max(part.into().abs()));
    let power = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
    quaternion.map(|part| part.into() / power)
}

/// Normalises a quaternion or an axis, which must not be zero.
pub(super) fn normalize<T: Real, const N: usize>(parts: [T; N]) -> [f64; N] {
    let parts = scaled_to_f64(parts);
    let length = parts.iter().map(|part| part * part).sum::<f64>().sqrt();
    parts.map(|part| part / length)
}

/// A compensated dot product. Returns the rounded result, and the rounding error to add to it.
fn compensated_dot<const N: usize>(a: [f64; N], b: [f64; N]) -> (f64, f64) {
    a.into_iter().zip(b).fold((0.0, 0.0), |(sum, error), (a, b)| {
        let product = a * b;
        let total = sum + a * b;
        let added = total - sum;
        (total, error + a.mul_add(b, -product) + ((sum - (total - added)) + (product - added)))
    })
}

/// The columns of a quaternion's rotation matrix. Each entry is computed in extended precision and
/// rounded only once, because near a pole any error here becomes a large error in longitude.
pub(super) fn basis<T: Real>(quaternion: [T; 4]) -> [[T; 3]; 3] {
    let all @ [x, y, z, w] = scaled_to_f64(quaternion);
    let (norm, norm_error) = compensated_dot(all, all);
    let twice = |a: [f64; 2], b| compensated_dot(a.map(|part| 2.0 * part), b);
    let scaled = [
        [compensated_dot(all, [x, -y, -z, w]), twice([x, w], [y, z]), twice([x, w], [z, -y])],
        [twice([x, w], [y, -z]), compensated_dot(all, [-x, y, -z, w]), twice([y, w], [z, x])],
        [twice([x, w], [z, y]), twice([y, w], [z, -x]), compensated_dot(all, [-x, -y, z, w])],
    ];
    let entry = |(sum, error): (f64, f64)| {
        let estimate = sum / norm;
        T::from_f64(
            estimate + (estimate.mul_add(-norm, sum) + error - estimate * norm_error) / norm,
        )
    };
    scaled.map(|axis| axis.map(entry))
}
