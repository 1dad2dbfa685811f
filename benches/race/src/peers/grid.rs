//! The uniform grid that an expert would write for one radius in a known box: one counting sort,
//! and AVX2 over nine runs of cells.

use std::arch::x86_64::*;

use wide::f32x8;

/// For each mask of eight lanes, the numbers of those that are set.
static PACK: [[u32; 8]; 256] = {
    let (mut table, mut mask) = ([[0; 8]; 256], 0);
    while mask < 256 {
        let (mut kept, mut lane) = (0, 0);
        while lane < 8 {
            if mask >> lane & 1 == 1 {
                table[mask][kept] = lane as u32;
                kept += 1;
            }
            lane += 1;
        }
        mask += 1;
    }
    table
};

#[derive(Default)]
pub struct Grid {
    side: usize,
    sight: f32,
    cells: Vec<u32>,
    starts: Vec<u32>,
    /// The rows by cell, and each one's position and velocity. All have eight spare places.
    ids: Vec<u32>,
    columns: [Vec<f32>; 6],
    len: usize,
}

/// The weights of an offset in a bird's urge: `pull - push / max(square, floor)`.
#[derive(Clone, Copy)]
pub struct Steering {
    pub pull: f32,
    pub push: f32,
    pub floor: f32,
}

fn load(column: &[f32], at: usize) -> f32x8 {
    // SAFETY: `at` is a point's place, and the columns have eight more.
    f32x8::from(unsafe { *column.as_ptr().add(at).cast::<[f32; 8]>() })
}

impl Grid {
    /// Points must lie within `extent` of the origin. `velocities` may be empty.
    pub fn build(&mut self, points: &[[f32; 3]], velocities: &[[f32; 3]], sight: f32, extent: f32) {
        let extent = 1.001 * extent;
        let side = (2.0 * extent / sight) as usize + 3;
        (self.side, self.sight, self.len) = (side, sight, points.len());
        self.starts.clear();
        self.starts.resize(side.pow(3) + 2, 0);
        let (inverse, side) = (1.0 / sight, side as u32);
        // SAFETY: the points are within the extent.
        let step =
            |x: f32| unsafe { ((x + extent) * inverse).to_int_unchecked::<i32>() } as u32 + 1;
        self.cells.clear();
        self.cells
            .extend(points.iter().map(|p| (step(p[2]) * side + step(p[1])) * side + step(p[0])));
        self.cells.iter().for_each(|&cell| self.starts[cell as usize + 2] += 1);
        let mut sum = 0;
        for start in &mut self.starts {
            sum += *start;
            *start = sum;
        }
        self.ids.resize(points.len() + 8, 0);
        for (id, &cell) in self.cells.iter().enumerate() {
            let start = &mut self.starts[cell as usize + 1];
            self.ids[*start as usize] = id as u32;
            *start += 1;
        }
        self.columns.iter_mut().for_each(|column| column.resize(points.len() + 8, 0.0));
        let [x, y, z, u, v, w] = &mut self.columns;
        for (at, &id) in self.ids[..points.len()].iter().enumerate() {
            [x[at], y[at], z[at]] = points[id as usize];
            if let Some(velocity) = velocities.get(id as usize) {
                [u[at], v[at], w[at]] = *velocity;
            }
        }
    }

    pub fn order(&self) -> &[u32] {
        &self.ids[..self.len]
    }

    /// The places of the candidates of the point at `at`.
    #[inline(always)]
    fn runs(&self, at: usize) -> [(usize, usize); 9] {
        let (side, cell) = (self.side, self.cells[self.ids[at] as usize] as usize);
        std::array::from_fn(|run| {
            let middle = cell + (run / 3 * side + run % 3) * side - (side + 1) * side;
            (self.starts[middle - 1] as usize, self.starts[middle + 2] as usize)
        })
    }

    /// Visits those candidates eight at a time: their place, offsets, squares and hits.
    #[inline(always)]
    fn scan(&self, at: usize, mut visit: impl FnMut(usize, [f32x8; 3], f32x8, f32x8)) {
        let [x, y, z, ..] = &self.columns;
        let own = [x[at], y[at], z[at]].map(f32x8::splat);
        let lanes = f32x8::from([0., 1., 2., 3., 4., 5., 6., 7.]);
        let reach = f32x8::splat(self.sight * self.sight);
        for (mut next, end) in self.runs(at) {
            while next < end {
                let o = [load(x, next) - own[0], load(y, next) - own[1], load(z, next) - own[2]];
                let square = o[0].mul_add(o[0], o[1].mul_add(o[1], o[2] * o[2]));
                visit(
                    next,
                    o,
                    square,
                    square.simd_le(reach) & lanes.simd_lt(f32x8::splat((end - next) as f32)),
                );
                next += 8;
            }
        }
    }

    /// Gives the number of results, each point's own included.
    ///
    /// # Safety
    /// `ids` and `distances` must have room for all results, and eight more.
    pub unsafe fn lists(
        &self,
        spans: &mut [(u32, u32)],
        ids: &mut [u32],
        distances: &mut [f32],
    ) -> usize {
        let mut total = 0;
        for at in 0..self.len {
            let first = total;
            self.scan(at, |next, _, square, hits| unsafe {
                let mask = hits.to_bitmask() as usize & 255;
                let pack = _mm256_loadu_si256(PACK[mask].as_ptr().cast());
                let squares =
                    _mm256_permutevar8x32_ps(std::mem::transmute::<f32x8, __m256>(square), pack);
                let rows = _mm256_permutevar8x32_epi32(
                    _mm256_loadu_si256(self.ids.as_ptr().add(next).cast()),
                    pack,
                );
                _mm256_storeu_ps(distances.as_mut_ptr().add(total), squares);
                _mm256_storeu_si256(ids.as_mut_ptr().add(total).cast(), rows);
                total += mask.count_ones() as usize;
            });
            spans[self.ids[at] as usize] = (first as u32, total as u32);
        }
        distances[..total].iter_mut().for_each(|distance| *distance = distance.sqrt());
        total
    }

    /// Each point's urge and then its count, itself included. With room for seven numbers the sum of
    /// velocities comes after those; with four it is folded into the urge.
    pub fn steer<const N: usize>(&self, steering: Steering, out: &mut [[f32; N]]) {
        let [.., u, v, w] = &self.columns;
        let [pull, push, floor] = [steering.pull, steering.push, steering.floor].map(f32x8::splat);
        for at in 0..self.len {
            let mut sums = [f32x8::ZERO; N];
            self.scan(at, |next, o, square, hits| {
                let (weight, one) =
                    ((pull - push / square.fast_max(floor)) & hits, f32x8::ONE & hits);
                for (axis, column) in [u, v, w].into_iter().enumerate() {
                    let flow = if N == 4 { axis } else { 4 + axis };
                    sums[flow] = load(column, next).mul_add(one, sums[flow]);
                    sums[axis] = o[axis].mul_add(weight, sums[axis]);
                }
                sums[3] += one;
            });
            out[self.ids[at] as usize] = sums.map(|sum| sum.reduce_add());
        }
    }

    /// [`Self::steer`] as most games write it.
    pub fn steer_one_by_one(&self, steering: Steering, out: &mut [[f32; 4]]) {
        let [x, y, z, u, v, w] = &self.columns;
        let position = |at: usize| glam::Vec3::new(x[at], y[at], z[at]);
        for at in 0..self.len {
            let (own, mut urge, mut count) = (position(at), glam::Vec3::ZERO, 0.0);
            for (start, end) in self.runs(at) {
                for other in start..end {
                    let offset = position(other) - own;
                    let square = offset.length_squared();
                    if square <= self.sight * self.sight {
                        let weight = steering.pull - steering.push / square.max(steering.floor);
                        urge += glam::Vec3::new(u[other], v[other], w[other]) + offset * weight;
                        count += 1.0;
                    }
                }
            }
            out[self.ids[at] as usize] = urge.extend(count).into();
        }
    }
}
