//! Leaves in roughly the order of their distance, for as long as any can beat those found.
//!
//! The walk starts at a leaf near the askers and works upward. In each node on the way it goes down
//! the other boxes that are within reach, depth first and nearest first.

use crate::Real;
use crate::neighbors::build::tree::MAX_DEPTH;
use crate::neighbors::ids::{NO_ROW, Pick, RowNumbers, lane_numbers};
use crate::neighbors::search::queries::Probe;
use crate::neighbors::search::rule::{Entities, Rule, Scope};
use crate::real::Bits;
use crate::simd::{GROUP, Lanes, Mask, rarely};

/// For each asker, a distance and a row. A target must come before them to be of use.
#[derive(Clone, Copy)]
pub(in crate::neighbors) struct Cutoff<L> {
    pub distances: L,
    pub rows: RowNumbers<L>,
}

impl<L: Lanes> Cutoff<L> {
    /// One that every target comes before.
    #[inline(always)]
    pub fn none(token: L::Token) -> Self {
        Self {
            distances: L::splat(token, f32::INFINITY.into()),
            rows: RowNumbers::splat(token, NO_ROW),
        }
    }

    /// Whether this is nearer, or as near with a lower row.
    #[inline(always)]
    pub fn is_before(self, other: Self) -> L::Mask {
        self.distances.lt(other.distances)
            | self.distances.eq(other.distances) & self.rows.lt(other.rows)
    }
}

/// Takes the leaves that the walk finds.
pub(in crate::neighbors) trait Visitor<L: Lanes> {
    /// Whether the lanes all hold one asker.
    const ONE_ASKER: bool;

    /// Returns a square beyond which nothing is of use any more, if that may have changed.
    fn visit(
        &mut self,
        rule: &Rule<'_, L::Scalar>,
        askers: &Entities<L>,
        scope: &Scope<L>,
        leaf: usize,
    ) -> Option<L>;

    fn cutoff(&self) -> Cutoff<L>;
}

/// Shows `visitor` the leaves that may hold the askers' nearest, starting with `home`.
#[inline(always)]
pub(in crate::neighbors) fn nearest_first<L: Lanes, V: Visitor<L>>(
    rule: &Rule<'_, L::Scalar>,
    askers: &Entities<L>,
    mut probe: Probe<L>,
    home: usize,
    visitor: &mut V,
) {
    let token = askers.reach.token();
    let mut scope = rule.scope_of(askers);
    let mut limit = Key::limit(probe.scope.square);
    // For each level, the keys of the open node's boxes that have not been taken yet. All nodes above
    // `home` are opened at once, since none has to wait for another.
    let mut keys = [Key::none::<L>(token); MAX_DEPTH];
    let mut above = home;
    for (level, keys) in keys[..rule.layout.depth].iter_mut().enumerate() {
        let is_own = lane_numbers::<L>(token).eq(L::splat(token, ((above % L::LEN) as f32).into()));
        above /= L::LEN;
        *keys = L::select(is_own, Key::none(token), open::<L, V>(rule, &probe, level, above));
    }

    let mut leaf = home;
    loop {
        if let Some(square) = visitor.visit(rule, askers, &scope, leaf) {
            scope.square = scope.square.min(square);
            probe.scope.square = match V::ONE_ASKER {
                true => scope.square,
                false => L::splat(
                    token,
                    scope.square.keep(askers.points.x.eq(askers.points.x)).greatest(),
                ),
            };
            limit = Key::limit(probe.scope.square);
        }
        let mut level = 0;
        let mut node = leaf / L::LEN;
        let mut pending = keys[0];
        leaf = loop {
            if !pending.le(limit).any() {
                (level, node) = (level + 1, node / L::LEN);
                if level == rule.layout.depth {
                    return;
                }
                pending = keys[level];
                continue;
            }
            let key = Key(pending.least());
            pending = L::select(pending.eq(L::splat(token, key.0)), Key::none(token), pending);
            let child = node * L::LEN + key.lane();
            if is_wanted(rule, askers, &scope, visitor, level, child, key) {
                keys[level] = pending;
                if level == 0 {
                    break child;
                }
                (level, node) = (level - 1, child);
                pending = open::<L, V>(rule, &probe, level, node);
            }
        };
    }
}

/// A box's squared gap with its lane in the lowest bits, so that one minimum gives both. The margin
/// of a reach covers those bits. Keys are kept finite and normal, whatever the gap.
#[derive(Clone, Copy)]
struct Key<T>(T);

impl<T: Real> Key<T> {
    #[inline(always)]
    fn of<L: Lanes<Scalar = T>>(gaps: L) -> L {
        let gaps = gaps.max(gaps.constant(T::TINY)).min(gaps.constant(T::HUGE / 4.0));
        let low_bits = gaps.and_bits(L::splat(gaps.token(), T::from_id(GROUP as u32 - 1)));
        let lanes =
            L::load_ids(gaps.token(), &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        gaps.xor_bits(low_bits).xor_bits(lanes)
    }

    /// The key of a box that is not wanted.
    #[inline(always)]
    fn none<L: Lanes<Scalar = T>>(token: L::Token) -> L {
        L::splat(token, f32::INFINITY.into())
    }

    /// The highest key that a box within `square` can have.
    #[inline(always)]
    fn limit<L: Lanes<Scalar = T>>(square: L) -> L {
        square.max(square.constant(2.0 * T::TINY)).min(square.constant(T::HUGE / 2.0))
    }

    #[inline(always)]
    fn lane(self) -> usize {
        self.0.to_id() as usize % GROUP
    }
}

/// The keys of a node's boxes.
#[inline(always)]
fn open<L: Lanes, V: Visitor<L>>(
    rule: &Rule<'_, L::Scalar>,
    probe: &Probe<L>,
    level: usize,
    node: usize,
) -> L {
    let token = probe.scope.reach.token();
    let level = rule.layout.levels[level];
    let slots = Pick::Run(level.start + node * L::LEN);
    let boxes = rule.boxes.level(level).get(token, Pick::Run(node * L::LEN));
    let point = probe.bounds.low;
    let gaps = match V::ONE_ASKER {
        true => rule.metric.sharpen(boxes.gap_to(point), boxes, point),
        false => probe.bounds.gap(boxes),
    };
    let is_real = boxes.low.x.le(boxes.high.x);
    let wanted = rule.may_admit(&probe.scope, slots, gaps) & is_real;
    L::select(wanted, Key::of(gaps), Key::none(token))
}

/// Whether a box of a level may hold a target that comes before some asker's cutoff.
#[inline(always)]
fn is_wanted<L: Lanes, V: Visitor<L>>(
    rule: &Rule<'_, L::Scalar>,
    askers: &Entities<L>,
    scope: &Scope<L>,
    visitor: &V,
    level: usize,
    number: usize,
    key: Key<L::Scalar>,
) -> bool {
    let token = askers.reach.token();
    // A box that is nearer than this cannot merely tie with the cutoff.
    let clear = rule.metric.narrow(scope.square);
    if V::ONE_ASKER && L::splat(token, key.0).lt(clear).any() {
        return true;
    }
    let level = rule.layout.levels[level];
    let slot = Pick::One(level.start + number);
    let bounds = rule.boxes.level(level).get(token, Pick::One(number));
    let gaps = rule.metric.sharpen(bounds.gap_to(askers.points), bounds, askers.points);
    let wanted = rule.may_admit(scope, slot, gaps);
    if !wanted.any() {
        return false;
    } else if (wanted & gaps.max(gaps.constant(L::Scalar::TINY)).lt(clear)).any() {
        return true;
    }
    rarely();
    let best = Cutoff {
        distances: rule.metric.least_distance(bounds, askers.points),
        rows: slot.rows(token, rule.lowest_rows),
    };
    (wanted & best.is_before(visitor.cutoff())).any()
}
