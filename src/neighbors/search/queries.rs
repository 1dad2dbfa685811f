//! The points that ask, a leaf at a time.
//!
//! Many points are sorted into a tree of their own, so that those in a leaf share one walk. Points
//! that are few for the targets would share nothing, and each goes down alone, in its own order.

use std::ops::{BitOr, Range};

use crate::buffers::{Column, Points};
use crate::driver::{Context, Workers, parallel};
use crate::math::Vec3;
use crate::neighbors::bounds::Bounds;
use crate::neighbors::build::Index;
use crate::neighbors::build::tree::Tree;
use crate::neighbors::ids::{Groups, Pick, RowNumbers, lane_numbers};
use crate::neighbors::search::rule::{Entities, Rule, Scope};
use crate::simd::{Element, GROUP, Lanes, Mask};
use crate::{Error, Real};

/// Points go down alone if there are no more than so many, or so many targets for each.
const FEW: usize = 8;
const TARGETS_PER_LONE_POINT: usize = 24;

/// Threads take askers in blocks of so many places, which are whole nodes at any width.
pub(in crate::neighbors) const BLOCK: usize = GROUP * GROUP;

#[derive(Clone, Copy)]
pub(in crate::neighbors) enum Queries<'a, T> {
    Sorted(&'a Tree<T>),
    /// Each is a leaf of one, and its place is its row.
    Alone([&'a [T]; 3]),
}

/// A leaf of askers, one to a lane. Spare lanes have NaN for a point.
#[derive(Clone, Copy)]
pub(in crate::neighbors) struct QueryLeaf<L> {
    pub askers: Entities<L>,
    /// The place of the first.
    pub first: usize,
    pub len: usize,
}

impl<L: Lanes> QueryLeaf<L> {
    /// The asker of a leaf of one, in every lane.
    #[inline(always)]
    pub fn lone_asker(&self) -> Entities<L> {
        let Vec3 { x, y, z } = self.askers.points;
        Entities {
            points: Vec3::splat(x.token(), [x.first(), y.first(), z.first()]),
            ..self.askers
        }
    }
}

/// The box around some askers, and the most that any of them wants.
#[derive(Clone, Copy)]
pub(in crate::neighbors) struct Probe<L> {
    pub bounds: Bounds<L>,
    pub scope: Scope<L>,
}

impl<'a, T: Element> Queries<'a, T> {
    /// `points` as queries of `targets`, or else the targets themselves. `kept` is the memory to
    /// sort them in.
    pub fn new(
        targets: &'a Index<T>,
        points: Option<&'a Points<'a, T>>,
        kept: &'a mut Option<Index<T>>,
    ) -> Result<Self, Error> {
        let Some(points) = points else { return Ok(Self::Sorted(&targets.tree)) };
        if points.len <= FEW.max(targets.tree.layout.finite / TARGETS_PER_LONE_POINT) {
            return Ok(Self::Alone(points.slices()));
        }
        Ok(Self::Sorted(&Index::build_in(kept, &targets.context, targets.kind(), points)?.tree))
    }
}

impl<'a, T: Real> Queries<'a, T> {
    /// The number of askers, finite or not.
    pub fn len(&self) -> usize {
        match self {
            Self::Sorted(tree) => tree.layout.len,
            Self::Alone([x, ..]) => x.len(),
        }
    }

    /// The number of leaves that `rule` may find anything for, and the places in each.
    pub fn leaves(&self, rule: &Rule<'_, T>) -> (usize, usize) {
        let (leaves, width) = match self {
            Self::Sorted(tree) => (tree.layout.leaves(), tree.layout.width),
            Self::Alone(_) => (self.len(), 1),
        };
        (if rule.is_hopeless() { 0 } else { leaves }, width)
    }

    /// Places that include all those which no leaf will answer for.
    pub fn unanswered(&self, rule: &Rule<'_, T>) -> Range<usize> {
        match self {
            Self::Sorted(tree) if !rule.is_hopeless() => tree.layout.finite..self.len(),
            _ => 0..self.len(),
        }
    }

    #[inline(always)]
    pub fn row(&self, place: usize) -> usize {
        match self {
            Self::Sorted(tree) => tree.rows[place] as usize,
            Self::Alone(_) => place,
        }
    }

    /// The threads that should share the leaves, and how many to take at a time.
    pub fn share(&self, context: &Context<T>, rule: &Rule<'_, T>) -> (Workers, usize) {
        // Roughly, for an asker with few neighbours.
        let nanos = match self {
            Self::Sorted(_) if rule.nearest.is_none() => 24,
            Self::Sorted(_) => 64,
            Self::Alone(_) => 256,
        };
        let workers = parallel::workers(context.threads, self.len().saturating_mul(nanos));
        let (leaves, width) = self.leaves(rule);
        let places = parallel::job_len(leaves * width, workers, BLOCK);
        (workers, if workers.count == 1 { places } else { places.min(4 * BLOCK) } / width)
    }

    /// `None` for a lone point that is not finite.
    #[inline(always)]
    pub fn leaf<L: Lanes<Scalar = T>>(
        &self,
        token: L::Token,
        rule: &Rule<'_, T>,
        number: usize,
    ) -> Option<QueryLeaf<L>> {
        match *self {
            Self::Sorted(tree) => {
                let first = number * L::LEN;
                let places = Pick::Run(first);
                let askers = match rule.among {
                    true => rule.targets(token, places),
                    false => Entities::new(
                        places.vectors(token, tree.points.slices()),
                        places.rows(token, &tree.rows),
                    ),
                };
                let reach = rule.reach_of(token, askers.rows);
                let masks = rule.masks_of(token, askers.rows);
                Some(QueryLeaf {
                    askers: Entities { reach, masks, ..askers },
                    first,
                    len: L::LEN.min(tree.layout.finite - first),
                })
            }
            Self::Alone([x, y, z]) => {
                let mut askers =
                    rule.lone_asker::<L>(token, [x[number], y[number], z[number]], number)?;
                let is_first = lane_numbers::<L>(token).eq(askers.reach.constant(0.0));
                askers.points = Vec3::select(
                    is_first,
                    askers.points,
                    Vec3::all(askers.reach.constant(f64::NAN)),
                );
                Some(QueryLeaf { askers, first: number, len: 1 })
            }
        }
    }

    /// The positions in space of a leaf's askers, as [`Tree::positions`] has them.
    #[inline(always)]
    pub fn positions<L: Lanes<Scalar = T>>(
        &self,
        rule: &Rule<'_, T>,
        leaf: &QueryLeaf<L>,
    ) -> Vec3<L> {
        let token = leaf.askers.reach.token();
        match *self {
            Self::Sorted(tree) => Pick::Run(leaf.first).vectors(token, tree.positions(rule.metric)),
            Self::Alone(positions) if rule.metric.on_surface() => {
                Pick::One(leaf.first).vectors(token, positions)
            }
            Self::Alone(_) => leaf.lone_asker().points,
        }
    }

    #[inline(always)]
    pub fn leaf_probe<L: Lanes<Scalar = T>>(
        &self,
        rule: &Rule<'_, T>,
        leaf: &QueryLeaf<L>,
    ) -> Probe<L> {
        match self {
            Self::Sorted(tree) => {
                rule.probe(leaf.askers.reach.token(), tree, 0, Pick::One(leaf.first / L::LEN))
            }
            Self::Alone(_) => rule.probe_of_one(&leaf.lone_asker()),
        }
    }
}

impl<T: Real> Rule<'_, T> {
    /// The asker at a position, in every lane, or `None` if that is not finite.
    #[inline(always)]
    pub fn lone_asker<L: Lanes<Scalar = T>>(
        &self,
        token: L::Token,
        position: [T; 3],
        row: usize,
    ) -> Option<Entities<L>> {
        let point = self.metric.store(Vec3::<L>::splat(token, position));
        let asker = Entities {
            reach: L::splat(token, self.reach.get(row)),
            masks: Groups::splat(token, self.masks.get(row)),
            ..Entities::new(point, RowNumbers::splat(token, row as u32))
        };
        point.x.eq(point.x).any().then_some(asker)
    }

    /// The probes for the askers in some boxes of a level of their tree.
    #[inline(always)]
    pub fn probe<L: Lanes<Scalar = T>>(
        &self,
        token: L::Token,
        tree: &Tree<T>,
        level: usize,
        boxes: Pick,
    ) -> Probe<L> {
        let size = L::LEN.pow(level as u32 + 1);
        let rows = &tree.rows[..tree.layout.finite];
        let mut reach = match self.reach {
            Column::Slice(reach) => {
                let (most, pick) = fold_boxes(reach, rows, size, boxes, L::LEN, larger);
                pick.numbers(token, &most)
            }
            one => L::splat(token, one.get(0)),
        };
        let masks = match self.masks {
            Column::Slice(masks) => {
                let (all, pick) = fold_boxes(masks, rows, size, boxes, L::LEN, u32::bitor);
                pick.groups(token, &all)
            }
            one => Groups::splat(token, one.get(0)),
        };
        let level = tree.layout.levels[level];
        if let Some(radii) = self.radii.filter(|_| self.among) {
            reach = reach + boxes.plus(level.start).numbers(token, radii);
        }
        Probe {
            bounds: tree.boxes().level(level).get(token, boxes),
            scope: self.scope(reach, masks),
        }
    }

    /// The probe of an asker that is in every lane.
    #[inline(always)]
    pub fn probe_of_one<L: Lanes<Scalar = T>>(&self, asker: &Entities<L>) -> Probe<L> {
        Probe {
            bounds: Bounds { low: asker.points, high: asker.points },
            scope: self.scope_of(asker),
        }
    }

    /// Each asker's own scope.
    #[inline(always)]
    pub fn scope_of<L: Lanes<Scalar = T>>(&self, askers: &Entities<L>) -> Scope<L> {
        self.scope(askers.reach + askers.radii, askers.masks)
    }
}

fn larger<T: Real>(a: T, b: T) -> T {
    if b > a { b } else { a }
}

/// Combines a column over the `size` askers of each of some boxes. Gives the results, and how to
/// pick them.
#[inline(never)]
fn fold_boxes<V: Copy + Default>(
    column: &[V],
    rows: &[u32],
    size: usize,
    boxes: Pick,
    lanes: usize,
    combine: impl Fn(V, V) -> V,
) -> ([V; GROUP], Pick) {
    let (first, count, pick) = match boxes {
        Pick::Run(first) => (first, lanes, Pick::Run(0)),
        Pick::One(number) => (number, 1, Pick::One(0)),
    };
    let mut results = [V::default(); GROUP];
    for (result, rows) in results[..count].iter_mut().zip(rows[first * size..].chunks(size)) {
        *result = rows.iter().fold(V::default(), |all, &row| combine(all, column[row as usize]));
    }
    (results, pick)
}
