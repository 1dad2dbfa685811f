//! The first target in each asker's list that it can see.
//!
//! Askers go a chunk at a time. In each round, those who have seen nobody yet try the next in their
//! lists, all together, so that their lines of sight fill the lanes.

use std::ops::Range;

use super::clip::ClipSight;
use super::flat::FlatSight;
use super::method::Method;
use super::{MARCH_COST, is_clear};
use crate::buffers::{Column, Points, Source, common_len, make_room};
use crate::driver::Context;
use crate::driver::rows::{Run, share};
use crate::driver::strips::{STRIP, Strips, strips, with_constants};
use crate::real::compiled;
use crate::simd::Element;
use crate::{Error, NO_ROW, Neighbors, Real, Terrain};

/// A round ends with its lanes half empty, so chunks are long. Their lists of askers are on the stack.
const CHUNK: usize = 8 * STRIP;

/// What all threads of one call share.
struct Lookout<'a, T: Real> {
    context: &'a Context<T>,
    method: Method<'a, T>,
    eyes: [Column<'a, T>; 3],
    targets: [Column<'a, T>; 3],
    found: &'a Neighbors<T>,
}

compiled! {
    pub(in crate::terrain) fn first_visible<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        eyes: Source<'_, T>,
        targets: Source<'_, T>,
        found: &Neighbors<T>,
        rows: &mut Vec<u32>,
    ) -> Result<(), Error> {
        let method = Method::new(context, terrain)?;
        let (eyes, targets) = (Points::new("eyes", eyes)?, Points::new("targets", targets)?);
        common_len(&mut Some(("found", found.len())), "eyes", eyes.columns[0].len())?;
        if !found.is_empty() {
            common_len(&mut Some(("index", found.targets())), "targets", targets.columns[0].len())?;
        }
        make_room(rows, found.len())?;
        let lookout = Lookout { context, method, eyes: eyes.columns, targets: targets.columns, found };
        share(context, MARCH_COST, [&mut rows[..]], &|start, [rows]| {
            for (first, rows) in (start..).step_by(CHUNK).zip(rows.chunks_mut(CHUNK)) {
                lookout.fill(first, rows);
            }
        });
        Ok(())
    }
}

impl<T: Element> Lookout<'_, T> {
    /// Fills `rows` for a chunk of askers from `first` on.
    fn fill(&self, first: usize, rows: &mut [u32]) {
        rows.fill(NO_ROW);
        // Those who are still looking, by their numbers in the chunk, and whom each tries.
        let mut lookers: [u16; CHUNK] = std::array::from_fn(|number| number as u16);
        let mut tried = [0; CHUNK];
        let mut len = rows.len();
        let mut ends = Strips::<T, 6>::new();
        for rank in 0.. {
            for at in 0..std::mem::take(&mut len) {
                let looker = usize::from(lookers[at]);
                let next = self.found.indices(first + looker).get(rank);
                (lookers[len], tried[len]) = (looker as u16, next.map_or(NO_ROW, |&row| row));
                len += usize::from(next.is_some() & (rows[looker] == NO_ROW));
            }
            if len == 0 {
                return;
            }
            let gather = |lines: Range<usize>, ends: &mut Strips<T, 6>| {
                let (lookers, tried) = (&lookers[lines.clone()], &tried[lines]);
                let (from, to) = ends.0.split_at_mut(3);
                for (ends, eyes) in from.iter_mut().zip(self.eyes) {
                    for (end, &looker) in ends.iter_mut().zip(lookers) {
                        *end = eyes.get(first + usize::from(looker));
                    }
                }
                for (ends, targets) in to.iter_mut().zip(self.targets) {
                    for (end, &row) in ends.iter_mut().zip(tried) {
                        *end = targets.get(row as usize);
                    }
                }
            };
            self.try_lines(len, &mut ends, gather, |line, is_clear| {
                rows[usize::from(lookers[line])] = if is_clear { tried[line] } else { NO_ROW };
            });
        }
    }

    /// Tries `len` lines of sight. `gather` must put the two ends of some of them at the start of
    /// `ends`. `report` is told whether each is clear, in no particular order.
    fn try_lines(
        &self,
        len: usize,
        ends: &mut Strips<T, 6>,
        gather: impl Fn(Range<usize>, &mut Strips<T, 6>),
        mut report: impl FnMut(usize, bool),
    ) {
        match &self.method {
            Method::Flat(ground) => {
                let mut clear = [false; STRIP];
                for lines in strips(len) {
                    gather(lines.clone(), ends);
                    let inputs =
                        with_constants(&ends.columns(), 0, &ground.occluder().into_columns());
                    FlatSight::run_here(self.context, &inputs, [&mut clear[..lines.len()]]);
                    lines.zip(clear).for_each(|(line, is_clear)| report(line, is_clear));
                }
            }
            Method::March { shell, marcher } => marcher.batch(
                len,
                |line, rays, slots| {
                    gather(line..line + slots.len(), ends);
                    let inputs = with_constants(&ends.columns(), 0, &shell.into_columns());
                    rays.fill::<ClipSight, _>(self.context, &inputs, slots);
                },
                |line, distance| report(line, is_clear(distance)),
            ),
        }
    }
}
