//! Integers in lanes: row numbers and sets of groups.
//!
//! They are stored in the bits of floats, so that one mask can select both them and their points.
//! The types here wrap those lanes, so that no float arithmetic is done on them by mistake.

use crate::math::Vec3;
use crate::real::Bits;
use crate::simd::{LANE_GROUP, Lanes, SET_BITS};

/// Stands for no row, in the results of [`Planet::first_visible`](crate::Planet::first_visible). It is
/// above every row that an index can have.
pub const NO_ROW: u32 = u32::MAX;

/// Which entries of a column a load puts in the lanes.
#[derive(Clone, Copy)]
pub(crate) enum Pick {
    /// One in each lane, from this entry on.
    Consecutive(usize),
    /// This entry in every lane.
    Broadcast(usize),
}

impl Pick {
    /// The same kind of load, `count` entries further on.
    #[inline(always)]
    pub fn plus(self, count: usize) -> Self {
        match self {
            Self::Consecutive(at) => Self::Consecutive(at + count),
            Self::Broadcast(at) => Self::Broadcast(at + count),
        }
    }

    #[inline(always)]
    pub fn numbers<L: Lanes>(self, token: L::Token, column: &[L::Scalar]) -> L {
        match self {
            Self::Consecutive(at) => L::load(token, &column[at..at + L::LEN]),
            Self::Broadcast(at) => L::splat(token, column[at]),
        }
    }

    #[inline(always)]
    pub fn vectors<L: Lanes>(self, token: L::Token, [x, y, z]: [&[L::Scalar]; 3]) -> Vec3<L> {
        Vec3::new(self.numbers(token, x), self.numbers(token, y), self.numbers(token, z))
    }

    #[inline(always)]
    pub fn rows<L: Lanes>(self, token: L::Token, column: &[u32]) -> RowNumbers<L> {
        RowNumbers(self.ids(token, column))
    }

    #[inline(always)]
    pub fn groups<L: Lanes>(self, token: L::Token, column: &[u32]) -> Groups<L> {
        Groups(self.ids(token, column))
    }

    #[inline(always)]
    pub fn optional_numbers<L: Lanes>(
        self,
        token: L::Token,
        column: Option<&[L::Scalar]>,
    ) -> Option<L> {
        Some(self.numbers(token, column?))
    }

    #[inline(always)]
    pub fn optional_groups<L: Lanes>(
        self,
        token: L::Token,
        column: Option<&[u32]>,
    ) -> Option<Groups<L>> {
        Some(self.groups(token, column?))
    }

    #[inline(always)]
    fn ids<L: Lanes>(self, token: L::Token, column: &[u32]) -> L {
        match self {
            Self::Consecutive(at) => L::load_ids(token, &column[at..at + L::LEN]),
            Self::Broadcast(at) => L::splat(token, L::Scalar::from_id(column[at])),
        }
    }
}

/// A row number in each lane.
#[derive(Clone, Copy)]
pub(crate) struct RowNumbers<L>(L);

impl<L: Lanes> RowNumbers<L> {
    #[inline(always)]
    pub fn splat(token: L::Token, row: u32) -> Self {
        Pick::Broadcast(0).rows(token, &[row])
    }

    /// The lanes as they are, to be stored among floats. [`Self::from_bits`] takes them back.
    #[inline(always)]
    pub fn into_bits(self) -> L {
        self.0
    }

    #[inline(always)]
    pub fn from_bits(bits: L) -> Self {
        Self(bits)
    }

    #[inline(always)]
    pub fn token(self) -> L::Token {
        self.0.token()
    }

    #[inline(always)]
    pub fn eq(self, other: Self) -> L::Mask {
        self.0.id_eq(other.0)
    }

    #[inline(always)]
    pub fn lt(self, other: Self) -> L::Mask {
        self.0.id_below(other.0)
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self(L::select(mask, yes.0, no.0))
    }

    #[inline(always)]
    pub fn compress(self, keep: L::Mask, rows: &mut [u32]) {
        self.0.compress_ids(keep, rows);
    }

    #[inline(always)]
    pub fn store(self, rows: &mut [u32]) {
        self.0.store_ids(rows);
    }

    #[inline(always)]
    pub fn to_array(self) -> [u32; LANE_GROUP] {
        let mut rows = [NO_ROW; LANE_GROUP];
        self.0.store_ids(&mut rows);
        rows
    }
}

/// A set of up to 32 groups in each lane: those that a target is in, or that a mask asks for.
#[derive(Clone, Copy)]
pub(crate) struct Groups<L>(L);

impl<L: Lanes> Groups<L> {
    #[inline(always)]
    pub fn splat(token: L::Token, bits: u32) -> Self {
        Pick::Broadcast(0).groups(token, &[bits])
    }

    /// Where the two have a group in common.
    #[inline(always)]
    pub fn intersect(self, other: Self) -> L::Mask {
        !self.0.and_bits(other.0).id_eq(self.0.constant(0.0))
    }

    /// The groups of all lanes together, in every lane.
    #[inline(always)]
    pub fn union_of_lanes(self) -> Self {
        let all = self.to_array()[..L::LEN].iter().fold(0, |all, groups| all | groups);
        Self::splat(self.0.token(), all)
    }

    #[inline(always)]
    pub fn store(self, groups: &mut [u32]) {
        self.0.store_ids(groups);
    }

    #[inline(always)]
    pub fn to_array(self) -> [u32; LANE_GROUP] {
        RowNumbers(self.0).to_array()
    }

    #[inline(always)]
    pub fn compress(self, keep: L::Mask, groups: &mut [u32]) {
        self.0.compress_ids(keep, groups);
    }
}

/// Each lane's own number.
#[inline(always)]
pub(crate) fn lane_numbers<L: Lanes>(token: L::Token) -> L {
    let mut numbers = [L::Scalar::default(); LANE_GROUP];
    for (lane, number) in numbers.iter_mut().enumerate() {
        *number = L::Scalar::from(lane as f32);
    }
    L::load(token, &numbers)
}

/// Iterates over the lanes whose bits are set, lowest first.
pub(crate) struct SetLanes(pub u64);

impl Iterator for SetLanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = std::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lane as usize % LANE_GROUP)
    }
}

/// Appends `first + lane`, for each lane whose bit is set, to the `len` numbers in `list`. It has no
/// branch and writes a whole vector, so `list` must have room for one.
#[inline(always)]
pub(crate) fn append_lanes<L: Lanes>(bits: u64, first: usize, list: &mut [u32], len: &mut usize) {
    for byte in 0..L::LEN / 8 {
        let set = (bits >> (8 * byte)) as u8;
        let mut numbers = SET_BITS.0[usize::from(set)];
        for number in &mut numbers {
            *number += (first + 8 * byte) as u32;
        }
        // Every length fits a `u32`. Telling the compiler so saves an overflow check on `at + 8`.
        let at = *len as u32 as usize;
        list[at..at + 8].copy_from_slice(&numbers);
        *len += set.count_ones() as usize;
    }
}
