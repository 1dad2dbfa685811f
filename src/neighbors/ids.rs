//! Whole numbers in lanes: row numbers and sets of groups. They travel in the bits of floats, so
//! that one mask serves them and their points, and these types keep arithmetic away from them.

use crate::math::Vec3;
use crate::real::Bits;
use crate::simd::{GROUP, Lanes, SET_BITS};

/// A number that no row has, and that sorts after all that do.
pub(super) const NO_ROW: u32 = u32::MAX;

/// Which entries of a column go into the lanes.
#[derive(Clone, Copy)]
pub(super) enum Pick {
    /// One to a lane, from this one on.
    Run(usize),
    /// This one in every lane.
    One(usize),
}

impl Pick {
    /// The same, further along.
    #[inline(always)]
    pub fn plus(self, count: usize) -> Self {
        match self {
            Self::Run(at) => Self::Run(at + count),
            Self::One(at) => Self::One(at + count),
        }
    }

    #[inline(always)]
    pub fn numbers<L: Lanes>(self, token: L::Token, column: &[L::Scalar]) -> L {
        match self {
            Self::Run(at) => L::load(token, &column[at..at + L::LEN]),
            Self::One(at) => L::splat(token, column[at]),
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
    fn ids<L: Lanes>(self, token: L::Token, column: &[u32]) -> L {
        match self {
            Self::Run(at) => L::load_ids(token, &column[at..at + L::LEN]),
            Self::One(at) => L::splat(token, L::Scalar::from_id(column[at])),
        }
    }
}

/// A row number in each lane.
#[derive(Clone, Copy)]
pub(super) struct RowNumbers<L>(L);

impl<L: Lanes> RowNumbers<L> {
    #[inline(always)]
    pub fn splat(token: L::Token, row: u32) -> Self {
        Pick::One(0).rows(token, &[row])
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
    pub fn to_array(self) -> [u32; GROUP] {
        let mut rows = [NO_ROW; GROUP];
        self.0.store_ids(&mut rows);
        rows
    }
}

/// A set of up to 32 groups in each lane: those that a target is in, or that a mask asks for.
#[derive(Clone, Copy)]
pub(super) struct Groups<L>(L);

impl<L: Lanes> Groups<L> {
    #[inline(always)]
    pub fn splat(token: L::Token, bits: u32) -> Self {
        Pick::One(0).groups(token, &[bits])
    }

    /// Where the two have a group in common.
    #[inline(always)]
    pub fn meet(self, other: Self) -> L::Mask {
        !self.0.and_bits(other.0).id_eq(self.0.constant(0.0))
    }

    #[inline(always)]
    pub fn to_array(self) -> [u32; GROUP] {
        RowNumbers(self.0).to_array()
    }

    #[inline(always)]
    pub fn compress(self, keep: L::Mask, groups: &mut [u32]) {
        self.0.compress_ids(keep, groups);
    }
}

/// Each lane's own number.
#[inline(always)]
pub(super) fn lane_numbers<L: Lanes>(token: L::Token) -> L {
    let mut numbers = [L::Scalar::default(); GROUP];
    for (lane, number) in numbers.iter_mut().enumerate() {
        *number = L::Scalar::from(lane as f32);
    }
    L::load(token, &numbers)
}

/// The lanes whose bits are set, lowest first.
pub(super) struct SetLanes(pub u64);

impl Iterator for SetLanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = std::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lane as usize % GROUP)
    }
}

/// Adds `first + lane` for each of [`SetLanes`] to the `len` numbers in `list`, with no branch.
/// There must be room for all lanes.
#[inline(always)]
pub(super) fn append_lanes<L: Lanes>(bits: u64, first: usize, list: &mut [u32], len: &mut usize) {
    for byte in 0..L::LEN / 8 {
        let set = (bits >> (8 * byte)) as u8;
        let mut numbers = SET_BITS.0[usize::from(set)];
        for number in &mut numbers {
            *number += (first + 8 * byte) as u32;
        }
        // No list is longer than a `u32` can say, and knowing so saves a check for overflow.
        let at = *len as u32 as usize;
        list[at..at + 8].copy_from_slice(&numbers);
        *len += set.count_ones() as usize;
    }
}
