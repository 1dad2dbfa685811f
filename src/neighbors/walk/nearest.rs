//! Leaves in roughly the order of their distance, for as long as any can beat those found.
//!
//! The walk is depth first, and takes each node's nearest box first. Askers that are targets start
//! from their own leaf and work upward, and others start from the root.

use crate::Real;
use crate::neighbors::ids::{NO_ROW, Pick, RowNumbers, lane_numbers};
use crate::neighbors::queries::Probe;
use crate::neighbors::rule::{Entities, Rule, Scope};
use crate::neighbors::tree::MAX_DEPTH;
use crate::real::Sealed;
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

/// Shows `visitor` the leaves that may hold the askers' nearest. `home` is their own, if they are
/// targets.
#[inline(always)]
pub(in crate::neighbors) fn nearest_first<L: Lanes, V: Visitor<L>>(
    rule: &Rule<'_, L::Scalar>,
    askers: &Entities<L>,
    mut probe: Probe<L>,
    home: Option<usize>,
    visitor: &mut V,
) {
    let token = askers.reach.token();
    let depth = rule.layout.depth;
    let mut scope = rule.scope_of(askers);
    let mut limit = Key::limit(probe.scope.square.to_array()[0]);
    // For each level, the keys of the open node's boxes that have not been taken yet.
    let mut keys = [Key::none::<L>(token); MAX_DEPTH];

    let mut step = match home {
        Some(leaf) => Step::Visit(leaf),
        None => Step::Open { except: GROUP },
    };
    let (mut level, mut node) = home.map_or((depth - 1, 0), |leaf| (0, leaf / L::LEN));
    // The levels below this have been opened on the way up.
    let mut opened = if home.is_some() { 0 } else { depth };
    loop {
        match step {
            Step::Visit(leaf) => {
                if let Some(square) = visitor.visit(rule, askers, &scope, leaf) {
                    scope.square = scope.square.min(square);
                    let live = askers.points.x.eq(askers.points.x);
                    let widest = if V::ONE_ASKER {
                        scope.square.to_array()[0]
                    } else {
                        scope.square.keep(live).greatest()
                    };
                    probe.scope.square = L::splat(token, widest);
                    limit = Key::limit(widest);
                }
                if opened == 0 {
                    opened = 1;
                    step = Step::Open { except: leaf % L::LEN };
                    continue;
                }
            }
            Step::Open { except } => keys[level] = open::<L, V>(rule, &probe, level, node, except),
        }
        step = loop {
            let key = Key(keys[level].least());
            if key.0 <= limit {
                let taken = keys[level].eq(L::splat(token, key.0));
                keys[level] = L::select(taken, Key::none(token), keys[level]);
                let child = node * L::LEN + key.lane();
                if !is_wanted(rule, askers, &scope, visitor, level, child, key) {
                    continue;
                } else if level == 0 {
                    break Step::Visit(child);
                }
                (level, node) = (level - 1, child);
                break Step::Open { except: GROUP };
            }
            let except = node % L::LEN;
            (level, node) = (level + 1, node / L::LEN);
            if level == depth {
                return;
            } else if level == opened {
                opened += 1;
                break Step::Open { except };
            }
        };
    }
}

#[derive(Clone, Copy)]
enum Step {
    Visit(usize),
    /// Opens the present node, but for the box in this lane, which the walk has come up from.
    Open {
        except: usize,
    },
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
    fn limit(square: T) -> T {
        let (low, high) = (T::from_f64(2.0 * T::TINY), T::from_f64(T::HUGE / 2.0));
        let square = if square < low { low } else { square };
        if square > high { high } else { square }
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
    except: usize,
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
    let mut wanted = rule.may_admit(&probe.scope, slots, gaps) & boxes.low.x.le(boxes.high.x);
    if !V::ONE_ASKER {
        wanted = wanted & !lane_numbers::<L>(token).eq(gaps.constant(except as i32 as f64));
    }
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
        rows: slot.rows(token, rule.rows),
    };
    (wanted & best.is_before(visitor.cutoff())).any()
}
