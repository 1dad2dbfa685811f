//! Runs a kernel on the up axes of two sets of transforms, row by row.

use super::rows::{Run, share};
use super::strips::Strips;
use super::{Context, Kernel};
use crate::buffers::UpAxes;
use crate::simd::Element;

/// The rows that are gathered between runs of the kernel. This loop is bound by memory bandwidth,
/// which it uses best if the kernel interrupts the loads only briefly.
const ROWS: usize = 64;

/// Runs `K` on each pair of axes. `from` and `to` each have either as many axes as `out` has rows,
/// or one axis that is broadcast.
pub(crate) fn between_axes<T: Element, K: Kernel<6, 1>>(
    context: &Context<T>,
    from: UpAxes<'_, T>,
    to: UpAxes<'_, T>,
    out: &mut [T],
) {
    share(context, 4 * K::COST, [out], &|start, [out]| {
        let (mut a, mut b) = (Strips::new(), Strips::new());
        for (strip, out) in out.chunks_mut(ROWS).enumerate() {
            let [from, to] = [from, to].map(|axes| {
                if axes.len() == 1 { axes } else { axes.part(start + strip * ROWS, ROWS) }
            });
            let mut set = |(at, (from, to))| {
                a.set(at, from);
                b.set(at, to);
            };
            // Reading the two arrays interleaved is far faster than reading a strip of one and then
            // a strip of the other.
            if from.len() == to.len() {
                (0..ROWS).zip(from.iter().zip(to.iter())).for_each(&mut set);
            } else {
                (0..ROWS).zip(from.iter().cycle().zip(to.iter().cycle())).for_each(&mut set);
            }
            let ([ax, ay, az], [bx, by, bz]) = (a.columns(), b.columns());
            K::run_here(context, &[ax, ay, az, bx, by, bz], [out]);
        }
    });
}
