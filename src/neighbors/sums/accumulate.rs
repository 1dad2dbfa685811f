//! Adds a chunk of members to the sums of a leaf of queries.

use super::members::{Member, Members};
use super::plan::{FusedTerms, Plan, Term, Weight};
use super::terms::Quantity;
use crate::Real;
use crate::math::{Site, Vec3, World, sin_cos};
use crate::neighbors::ids::{Pick, RowNumbers};
use crate::neighbors::search::pair_test::pair_reach;
use crate::neighbors::search::view::TreeView;
use crate::simd::{LANE_GROUP, Lanes, Mask, rarely};

/// A term's running sum and the sum of its weights, for each query of a leaf. The arrays are
/// x, y, z and the weights. A sum of plain numbers uses x alone.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Totals<T>([[T; LANE_GROUP]; 4]);

impl<T: Real> Totals<T> {
    #[inline(always)]
    fn load<L: Lanes<Scalar = T>>(&self, token: L::Token) -> (Vec3<L>, L) {
        let [x, y, z, weight] = &self.0;
        (Vec3::load(token, [x, y, z], 0), L::load(token, weight))
    }

    #[inline(always)]
    fn store_sum<L: Lanes<Scalar = T>>(&mut self, sum: Vec3<L>) {
        let [x, y, z, _] = &mut self.0;
        sum.store([x, y, z], 0);
    }

    #[inline(always)]
    fn store<L: Lanes<Scalar = T>>(&mut self, sum: Vec3<L>, weight: L) {
        self.store_sum(sum);
        weight.store(&mut self.0[3]);
    }

    #[inline(always)]
    pub fn clear<L: Lanes<Scalar = T>>(&mut self, token: L::Token) {
        let zero = L::splat(token, T::default());
        self.store(Vec3::all(zero), zero);
    }

    /// The term's result, of which a plain number is the first part. `unit` is the true length of an
    /// offset of 1.
    #[inline(always)]
    pub fn finish<L: Lanes<Scalar = T>>(&self, token: L::Token, term: &Term<T>, unit: T) -> [L; 3] {
        let (mut sum, weight) = self.load::<L>(token);
        if term.quantity == Quantity::Weight {
            sum.x = weight;
        }
        if term.mean {
            let any = weight.constant(0.0).lt(weight);
            sum = Vec3::new(sum.x / weight, sum.y / weight, sum.z / weight).keep(any);
        }
        // A mean has divided the weights' unit out again.
        if term.quantity == Quantity::Offset && (term.mean || !term.weight_has_unit) {
            sum = sum * L::splat(token, unit);
        }
        [sum.x, sum.y, sum.z]
    }
}

/// All that the terms of one leaf of queries are worked out from.
pub(super) struct Accumulator<'a, L: Lanes> {
    pub tree: &'a TreeView<'a, L::Scalar>,
    pub plan: &'a Plan<L::Scalar>,
    /// The queries' rows, their reach and their own radii.
    pub rows: RowNumbers<L>,
    pub reach: L,
    pub radii: L,
    /// The queries' positions in space, and the targets' by place.
    pub own_positions: Vec3<L>,
    pub positions: [&'a [L::Scalar]; 3],
    /// The true length of an offset of 1 between those.
    pub unit: L::Scalar,
    /// The caller's values for all terms. See [`Member::input`].
    pub inputs: &'a [L::Scalar],
}

impl<T: Real, L: Lanes<Scalar = T>> Accumulator<'_, L> {
    /// Adds the members to `totals`, which has one entry for each term, and a spare one that the
    /// fused loop adds absent terms to.
    #[inline(always)]
    pub fn add(&self, members: &mut Members<L>, totals: &mut [Totals<T>]) {
        let counts = members.counts;
        let members = members.get();
        // Which weight the members hold, so that terms in a row with the same one can share it.
        let mut members_hold = None;
        if let Some(fused) = &self.plan.fused {
            match self.plan.terms.get(fused.weighted).map(|term| term.weight) {
                // This weight is worked out inside the fused loop, where its divisions overlap with
                // the additions. In a loop of their own, nothing would hide their latency.
                Some(Weight::InverseSquare { scale, floor }) => {
                    self.hot_loop(
                        #[inline(always)]
                        |this| {
                            this.add_fused(
                                fused,
                                members,
                                totals,
                                #[inline(always)]
                                move |member| inverse_square(member.measure, scale, floor),
                            );
                        },
                    );
                }
                weight => {
                    if let Some(weight) = weight {
                        self.weigh(*members_hold.insert(weight), members);
                    }
                    self.hot_loop(
                        #[inline(always)]
                        |this| {
                            this.add_fused(
                                fused,
                                members,
                                totals,
                                #[inline(always)]
                                |member| member.weight,
                            );
                        },
                    );
                }
            }
        }
        for (term, totals) in self.plan.terms.iter().zip(totals) {
            if term.is_fused || (term.quantity, term.weight) == (Quantity::Weight, Weight::One) {
                let (sum, count) = totals.load::<L>(self.token());
                totals.store(sum, count + counts);
                continue;
            } else if members_hold.replace(term.weight) != Some(term.weight) {
                self.weigh(term.weight, members);
            }
            self.hot_loop(
                #[inline(always)]
                |this| this.add_term(term, members, totals),
            );
        }
    }

    /// Runs `work` as [a function of its own](Lanes::apart). It gets a local copy of this, which the
    /// compiler can keep in registers, and whose columns visibly have one length.
    #[inline(always)]
    fn hot_loop(&self, work: impl FnOnce(&Self)) {
        L::apart(
            self.token(),
            #[inline(always)]
            || {
                let [x, y, z] = self.positions;
                work(&Self { positions: [x, &y[..x.len()], &z[..x.len()]], ..*self });
            },
        );
    }

    #[inline(always)]
    fn token(&self) -> L::Token {
        self.reach.token()
    }

    #[inline(always)]
    fn offset(&self, place: u32) -> Vec3<L> {
        Pick::Broadcast(place as usize).vectors(self.token(), self.positions) - self.own_positions
    }

    /// A vector term's inputs.
    #[inline(always)]
    fn vectors(&self, term: &Term<T>) -> &[[T; 3]] {
        self.inputs[term.first_input..].as_chunks().0
    }

    /// Gives each member its weight for each query, which is 0 if it is not their neighbour.
    #[inline(always)]
    fn weigh(&self, weight: Weight<T>, members: &mut [Member<L>]) {
        let token = self.token();
        L::apart(
            token,
            #[inline(always)]
            move || {
                let (zero, one) = (L::splat(token, T::default()), L::splat(token, T::from(1.0)));
                for member in members {
                    let square = member.measure;
                    let weight = match weight {
                        Weight::One => one,
                        Weight::Linear(inverse) => {
                            (one - square.sqrt() * L::splat(token, inverse)).at_least(zero)
                        }
                        Weight::Smooth(inverse) => {
                            let root = (one - square * L::splat(token, inverse)).at_least(zero);
                            root * root
                        }
                        Weight::InverseSquare { scale, floor } => {
                            inverse_square(square, scale, floor)
                        }
                        Weight::Overlap => {
                            let place = Pick::Broadcast(member.place() as usize);
                            let radius = place.optional_numbers(token, self.tree.radii);
                            let distance = square.sqrt() * L::splat(token, self.tree.metric.unit);
                            (pair_reach(self.reach, self.radii, radius) - distance).at_least(zero)
                        }
                    };
                    member.weight = weight.keep(member.is_neighbor);
                }
            },
        );
    }

    /// Adds to the [`FusedTerms`], with the same bits as [`Self::add_term`] would. `weigh` gives a
    /// member's weights.
    #[inline(always)]
    fn add_fused(
        &self,
        fused: &FusedTerms,
        members: &[Member<L>],
        totals: &mut [Totals<T>],
        weigh: impl Fn(&Member<L>) -> L,
    ) {
        let token = self.token();
        let (mut vectors, _) = totals[fused.vectors].load::<L>(token);
        let (mut offsets, _) = totals[fused.offsets].load::<L>(token);
        let (mut weighted, _) = totals[fused.weighted].load::<L>(token);
        let inputs = self.inputs[fused.first_input..].as_chunks().0;

        // AVX2's sixteen registers have room for these nine running sums and no more.
        for member in members {
            let mask = member.is_neighbor;
            // With both bounds checks first, each number is broadcast straight from memory.
            let vector = &inputs[member.input()];
            let offset = self.offset(member.place()).keep(mask);
            vectors = vectors + Vec3::splat(token, *vector).keep(mask);
            let weight = weigh(member);
            offsets = offsets + offset;
            weighted = offset.mul_add(weight, weighted);
        }
        totals[fused.vectors].store_sum(vectors);
        totals[fused.offsets].store_sum(offsets);
        totals[fused.weighted].store_sum(weighted);
    }

    #[inline(always)]
    fn add_term(&self, term: &Term<T>, members: &[Member<L>], totals: &mut Totals<T>) {
        let token = self.token();
        let (mut sum, mut total_weight) = totals.load::<L>(token);
        // Values are masked as well as weights, since NaN times 0 is not 0.
        match term.quantity {
            Quantity::Weight => {
                for &Member { weight, .. } in members {
                    total_weight = total_weight + weight;
                }
            }
            Quantity::Value => {
                let values = &self.inputs[term.first_input..];
                for member @ &Member { is_neighbor: mask, weight, .. } in members {
                    sum.x =
                        L::splat(token, values[member.input()]).keep(mask).mul_add(weight, sum.x);
                    total_weight = total_weight + weight;
                }
            }
            Quantity::Vector => {
                let vectors = self.vectors(term);
                for member @ &Member { is_neighbor: mask, weight, .. } in members {
                    sum =
                        Vec3::splat(token, vectors[member.input()]).keep(mask).mul_add(weight, sum);
                    total_weight = total_weight + weight;
                }
            }
            Quantity::Offset => {
                for member @ &Member { weight, .. } in members {
                    sum = self.offset(member.place()).mul_add(weight, sum);
                    total_weight = total_weight + weight;
                }
            }
            Quantity::Direction => {
                for member @ &Member { is_neighbor: mask, weight, .. } in members {
                    sum = self.direction(member.place(), mask).mul_add(weight, sum);
                    total_weight = total_weight + weight;
                }
            }
        }
        totals.store(sum, total_weight);
    }

    /// The unit vector toward a member from each query in `mask`. Other lanes get an arbitrary one.
    #[inline(always)]
    fn direction(&self, place: u32, mask: L::Mask) -> Vec3<L> {
        let mut offset = self.offset(place);
        offset.x = L::select(mask, offset.x, offset.x.constant(1.0));
        let offset = offset.scaled([T::from(1.0); 3]);
        if offset.is_zero().any() {
            rarely();
            return Vec3::select(
                offset.is_zero(),
                self.separating_direction(place),
                offset.direction(),
            );
        }
        offset.direction()
    }

    /// The level direction toward a member that is at the queries' very position. From the other
    /// side of the pair it is the opposite.
    #[inline(always)]
    fn separating_direction(&self, place: u32) -> Vec3<L> {
        let token = self.token();
        let world = World::<L> { token, sphere: &self.tree.metric.sphere };
        let position = self.own_positions * L::splat(token, self.unit);
        let (north, east) = Site::new(world, world.offset(position)).north_east();

        let mut own_hashes = [T::default(); LANE_GROUP];
        for (own, row) in own_hashes.iter_mut().zip(self.rows.to_array()) {
            *own = hash(row);
        }
        let row = self.tree.rows[place as usize];
        let bearing = L::load(token, &own_hashes) * L::splat(token, hash(row));
        let (sin, cos) = sin_cos(bearing);
        let direction = east.mul_add(sin, north * cos);
        Vec3::select(self.rows.lt(Pick::Broadcast(0).rows(token, &[row])), direction, -direction)
    }
}

#[inline(always)]
fn inverse_square<L: Lanes>(square: L, scale: L::Scalar, floor: L::Scalar) -> L {
    L::splat(square.token(), scale) / square.max(L::splat(square.token(), floor))
}

/// Hashes a row to a number from 128 to 256. The product of two of them, taken as degrees, ranges
/// over more than a hundred turns, so its bearing is spread evenly.
#[inline(always)]
fn hash<T: Real>(row: u32) -> T {
    let mut bits = row.wrapping_add(1);
    for _ in 0..2 {
        bits = (bits ^ bits >> 15).wrapping_mul(0x9e37_79b1);
    }
    T::from(f32::from_bits(128_f32.to_bits() | bits >> 9))
}
