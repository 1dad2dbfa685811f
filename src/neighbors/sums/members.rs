//! Which queries of a leaf each target near it is a neighbour of.

use crate::neighbors::ids::{Pick, append_lanes};
use crate::neighbors::search::pair_test::{
    Options, PairTest, Queries, Scope, admits, hot_loop, may_admit, pair_loop,
};
use crate::neighbors::search::view::TreeView;
use crate::neighbors::search::walk::Hits;
use crate::simd::{Lanes, Mask};

/// How many targets are taken at a time. All that is kept for them then fits in the L1 cache.
pub(super) const CHUNK: usize = 128;

/// A target that is a neighbour of at least one query of a leaf.
///
/// Its vectors lie together. In separate arrays they would be a multiple of 4 KiB apart, and on
/// some pages of memory would then evict each other from the cache.
#[derive(Clone, Copy)]
pub(super) struct Member<L: Lanes> {
    /// The queries whose neighbour it is.
    pub is_neighbor: L::Mask,
    /// The pair test's measure from each query, and later the squared distance.
    pub measure: L,
    /// Its weight for each query in the term at hand, which is 0 if it is not their neighbour.
    pub weight: L,
    /// Its [place](Self::place) and its [input](Self::input), which one store sets together.
    ids: u64,
}

impl<L: Lanes> Member<L> {
    #[inline(always)]
    pub fn place(&self) -> u32 {
        self.ids as u32
    }

    /// Which of a term's inputs is its own: its place if the inputs hold all targets' values, and its
    /// number in the chunk if they hold only the members'.
    #[inline(always)]
    pub fn input(&self) -> usize {
        (self.ids >> 32) as usize
    }

    #[inline(always)]
    pub fn set_ids(&mut self, place: u32, input: u32) {
        self.ids = u64::from(input) << 32 | u64::from(place);
    }
}

/// A chunk of the targets near a leaf of queries, in the order of the curve. The *candidates* are
/// those that passed the broad phase, and the members are chosen from them.
pub(super) struct Members<L: Lanes> {
    /// The candidates' places.
    candidates: [u32; CHUNK],
    candidate_count: usize,
    members: [Member<L>; CHUNK],
    len: usize,
    /// How many of the members are each query's neighbours.
    pub counts: L,
}

impl<L: Lanes> Members<L> {
    #[inline(always)]
    pub fn new(token: L::Token) -> Self {
        let zero = L::splat(token, L::Scalar::default());
        let member = Member { is_neighbor: zero.lt(zero), measure: zero, weight: zero, ids: 0 };
        Self {
            candidates: [0; CHUNK],
            candidate_count: 0,
            members: [member; CHUNK],
            len: 0,
            counts: zero,
        }
    }

    #[inline(always)]
    pub fn get(&mut self) -> &mut [Member<L>] {
        &mut self.members[..self.len]
    }

    /// Takes candidates from the first of `leaves` until the chunk is full, and returns the rest.
    #[inline(always)]
    pub fn gather_candidates<'a, P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        scope: &Scope<L, P::Shape<L>>,
        leaves: &'a [u32],
    ) -> &'a [u32] {
        let token = scope.full_reach.token();
        hot_loop::<L, P, _>(
            token,
            tree,
            test,
            #[inline(always)]
            |tree, test| {
                let scope = *scope;
                let mut leaves = leaves;
                let mut count = 0;
                while let [leaf, rest @ ..] = leaves
                    && count <= CHUNK - L::LEN
                {
                    let first = *leaf as usize * L::LEN;
                    let targets = tree.targets(token, Pick::Consecutive(first));
                    let box_squares = scope.bounds.square_to_point(targets.points);
                    let near = may_admit(tree, test, &scope, &tree.boxes_of(&targets), box_squares);
                    append_lanes::<L>(near.passes.bits(), first, &mut self.candidates, &mut count);
                    leaves = rest;
                }
                self.candidate_count = count;
                leaves
            },
        )
    }

    /// Selects the members from among the candidates. If only the nearest count, `last` is the last
    /// of each query's.
    #[inline(always)]
    pub fn select<P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        queries: &Queries<L, P::Shape<L>>,
        last: &Option<Hits<L>>,
    ) {
        let token = queries.reach.token();
        pair_loop::<L, P, _>(
            token,
            tree,
            test,
            #[inline(always)]
            |tree, test| {
                let queries = *queries;
                let last = if const { matches!(P::OPTIONS, Options::All) } { *last } else { None };
                let mut counts = queries.reach.constant(0.0);
                let mut len = 0;
                for &place in &self.candidates[..self.candidate_count] {
                    let target = tree.targets(token, Pick::Broadcast(place as usize));
                    let verdict = admits(tree, test, &queries, &target);
                    let mut mask = verdict.passes;
                    if let Some(last) = last {
                        let hits = Hits { distances: verdict.measure, rows: target.rows };
                        mask = mask & !last.is_before(hits);
                    }
                    // Every candidate is written, and one that is no member is then written over.
                    // That needs no branch, and the remainder saves a bounds check.
                    let member = &mut self.members[len % CHUNK];
                    (member.is_neighbor, member.measure) = (mask, verdict.measure);
                    member.set_ids(place, place);
                    len += usize::from(mask.bits() != 0);
                    counts = counts + counts.constant(1.0).keep(mask);
                }
                (self.counts, self.len) = (counts, len);
            },
        );
    }

    /// Replaces the members' measures with their squared distances in stored lengths.
    #[inline(always)]
    pub fn convert_to_squared_distances<P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
    ) {
        for Member { measure, .. } in self.get() {
            *measure = test.squared_distance(tree.metric, *measure);
        }
    }
}
