//! Runs a kernel on the up axes of two sets of transforms, row by row.

use super::rows::{Run, share};
use super::strips::Strips;
use super::{Context, Kernel};
use crate::buffers::UpAxes;
use crate::simd::Element;

/// Memory keeps up best if the pauses for the kernel are short.
const ROWS: usize = 64;

/// Fills `out`. Each side has as many axes, or else one that stands for all.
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
            // Two streams that are read in turn come far faster than one after the other.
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
