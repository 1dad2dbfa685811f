//! Which askers of a leaf each target near it is a neighbour of.

use crate::math::squared_angle;
use crate::neighbors::ids::{Pick, append_lanes};
use crate::neighbors::metric::Metric;
use crate::neighbors::search::queries::Probe;
use crate::neighbors::search::rule::{Entities, Rule};
use crate::neighbors::search::walk::Cutoff;
use crate::simd::{Lanes, Mask};

/// The targets that are taken at a time. Their masks and squares stay in the first cache.
pub(super) const CHUNK: usize = 128;

/// Some targets that are a neighbour of at least one asker, in the order of the curve.
pub(super) struct Members<L: Lanes> {
    /// The places of the targets to test.
    candidates: [u32; CHUNK],
    candidate_count: usize,
    places: [u32; CHUNK],
    /// The askers whose neighbour each is.
    masks: [L::Mask; CHUNK],
    /// Its squared distance from each of them, in stored lengths.
    squares: [L; CHUNK],
    len: usize,
    /// How many of them each asker has.
    pub counts: L,
}

impl<L: Lanes> Members<L> {
    #[inline(always)]
    pub fn new(token: L::Token) -> Self {
        let zero = L::splat(token, L::Scalar::default());
        Self {
            candidates: [0; CHUNK],
            candidate_count: 0,
            places: [0; CHUNK],
            masks: [zero.lt(zero); CHUNK],
            squares: [zero; CHUNK],
            len: 0,
            counts: zero,
        }
    }

    /// Their places, masks and squares.
    #[inline(always)]
    pub fn get(&self) -> (&[u32], &[L::Mask], &[L]) {
        (&self.places[..self.len], &self.masks[..self.len], &self.squares[..self.len])
    }

    /// Makes candidates of the points near `probe` in some leaves. Gives those that did not fit.
    #[inline(always)]
    pub fn gather<'a>(
        &mut self,
        rule: &Rule<'_, L::Scalar>,
        probe: &Probe<L>,
        leaves: &'a [u32],
    ) -> &'a [u32] {
        let token = probe.scope.reach.token();
        rule.in_loop::<L, _>(
            token,
            #[inline(always)]
            |rule| {
                let probe = *probe;
                let mut leaves = leaves;
                let mut count = 0;
                while let [leaf, rest @ ..] = leaves
                    && count <= CHUNK - L::LEN
                {
                    let first = *leaf as usize * L::LEN;
                    let gaps = probe.bounds.gap_to(Pick::Run(first).vectors(token, rule.points));
                    let near = rule.may_admit(&probe.scope, Pick::Run(first), gaps);
                    append_lanes::<L>(near.bits(), first, &mut self.candidates, &mut count);
                    leaves = rest;
                }
                self.candidate_count = count;
                leaves
            },
        )
    }

    /// Keeps the candidates for which `test` gives any asker, with no branch.
    #[inline(always)]
    fn keep(&mut self, mut test: impl FnMut(Pick) -> (L::Mask, L)) {
        let mut counts = self.counts.constant(0.0);
        let mut len = 0;
        for &place in &self.candidates[..self.candidate_count] {
            let (mask, square) = test(Pick::One(place as usize));
            let at = len % CHUNK;
            (self.places[at], self.masks[at], self.squares[at]) = (place, mask, square);
            len += usize::from(mask.bits() != 0);
            counts = counts + counts.constant(1.0).keep(mask);
        }
        (self.counts, self.len) = (counts, len);
    }

    /// Finds the members among the candidates. `last` is each asker's farthest neighbour, if only
    /// the nearest count.
    #[inline(always)]
    pub fn find(
        &mut self,
        rule: &Rule<'_, L::Scalar>,
        askers: &Entities<L>,
        last: &Option<Cutoff<L>>,
    ) {
        let token = askers.reach.token();
        L::apart(
            token,
            #[inline(always)]
            || {
                let rule = *rule;
                let askers = *askers;
                let last = *last;
                let per_unit = L::splat(token, rule.metric.per_unit);
                self.keep(
                    #[inline(always)]
                    |place| {
                        let target = rule.targets(token, place);
                        let distances = rule.metric.distance(askers.points, target.points);
                        let mut mask = rule.admits(&askers, &target, distances);
                        if let Some(last) = last {
                            mask = mask & !last.is_before(Cutoff { distances, rows: target.rows });
                        }
                        let lengths = distances * per_unit;
                        (mask, lengths * lengths)
                    },
                );
            },
        );
    }

    /// [`Self::find`] for a [plain search](Rule::plain_square). The squares are good only if
    /// `needs_distances`.
    #[inline(always)]
    pub fn find_plain(
        &mut self,
        rule: &Rule<'_, L::Scalar>,
        askers: &Entities<L>,
        limit: &L,
        needs_distances: bool,
    ) {
        if !rule.metric.on_surface() {
            return self.find_squares::<false>(rule, askers, limit);
        }
        self.find_squares::<true>(rule, askers, limit);
        if needs_distances {
            for square in &mut self.squares[..self.len] {
                *square = squared_angle(*square);
            }
        }
    }

    #[inline(always)]
    fn find_squares<const ON_SURFACE: bool>(
        &mut self,
        rule: &Rule<'_, L::Scalar>,
        askers: &Entities<L>,
        limit: &L,
    ) {
        let token = limit.token();
        rule.in_plain_loop::<L, _>(
            token,
            #[inline(always)]
            |rule| {
                let points = askers.points;
                let own_rows = rule.own_rows(askers);
                let limit = *limit;
                self.keep(
                    #[inline(always)]
                    |place| {
                        let square = Metric::square::<L, ON_SURFACE>(
                            place.vectors(token, rule.points) - points,
                        );
                        (square.le(limit) & !own_rows.eq(place.rows(token, rule.rows)), square)
                    },
                );
            },
        );
    }
}
