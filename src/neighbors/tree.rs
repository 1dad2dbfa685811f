//! The tree of bounding boxes over sorted points.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::sort::Sorter;
use crate::buffers::{Points, Source, Table, grow};
use crate::driver::{Context, parallel};
use crate::math::Vec3;
use crate::real::compiled;
use crate::simd::{Element, GROUP, Lanes, Register, Task, dispatch};
use crate::{Error, Real};

/// Roughly the nanoseconds that indexing a point takes.
const BUILD_NANOS: usize = 8;

/// Sixteen unit vectors and their ids. Spare places in the last leaf are NaN.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Leaf<T> {
    pub units: [[T; GROUP]; 3],
    pub ids: [T; GROUP],
}

/// The boxes of sixteen leaves or nodes. Spare places are infinitely far from everything.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Node<T> {
    low: [[T; GROUP]; 3],
    high: [[T; GROUP]; 3],
    /// Every point in the box has at least this many copies with lower ids.
    pub copies: [T; GROUP],
}

/// A box in each lane.
#[derive(Clone, Copy)]
pub(super) struct Bounds<L> {
    pub low: Vec3<L>,
    pub high: Vec3<L>,
}

#[inline(always)]
fn load<L: Lanes>(token: L::Token, [x, y, z]: &[[L::Scalar; GROUP]; 3]) -> Vec3<L> {
    Vec3::load(token, [x, y, z], 0)
}

#[inline(always)]
fn splat<L: Lanes>(token: L::Token, [x, y, z]: &[[L::Scalar; GROUP]; 3], lane: usize) -> Vec3<L> {
    Vec3::splat(token, [x[lane], y[lane], z[lane]])
}

impl<T: Real> Leaf<T> {
    #[inline(always)]
    pub fn all<L: Lanes<Scalar = T>>(&self, token: L::Token) -> Vec3<L> {
        load(token, &self.units)
    }

    #[inline(always)]
    pub fn one<L: Lanes<Scalar = T>>(&self, token: L::Token, lane: usize) -> Vec3<L> {
        splat(token, &self.units, lane)
    }
}

impl<T: Real> Node<T> {
    #[inline(always)]
    pub fn all<L: Lanes<Scalar = T>>(&self, token: L::Token) -> Bounds<L> {
        Bounds { low: load(token, &self.low), high: load(token, &self.high) }
    }

    #[inline(always)]
    pub fn one<L: Lanes<Scalar = T>>(&self, token: L::Token, lane: usize) -> Bounds<L> {
        Bounds { low: splat(token, &self.low, lane), high: splat(token, &self.high, lane) }
    }

    fn empty() -> Self {
        let far = [T::from(f32::INFINITY); GROUP];
        Self { low: [far; 3], high: [far.map(|value| -value); 3], copies: far }
    }

    /// Makes the box in `lane` the one around all of `bounds`.
    #[inline(always)]
    fn enclose<L: Lanes<Scalar = T>>(&mut self, lane: usize, bounds: Bounds<L>, copies: T) {
        let (low, high) = bounds.corners();
        for axis in 0..3 {
            (self.low[axis][lane], self.high[axis][lane]) = (low[axis], high[axis]);
        }
        self.copies[lane] = copies;
    }
}

impl<L: Lanes> Bounds<L> {
    #[inline(always)]
    pub fn of(points: Vec3<L>) -> Self {
        Self { low: points, high: points }
    }

    /// The one box around the points in the chosen lanes, in every lane.
    #[inline(always)]
    pub fn around(points: Vec3<L>, chosen: L::Mask) -> Self {
        let far = Vec3::all(points.x.constant(f64::INFINITY));
        let (low, high) = Self {
            low: Vec3::select(chosen, points, far),
            high: Vec3::select(chosen, points, -far),
        }
        .corners();
        Self { low: Vec3::splat(far.x.token(), low), high: Vec3::splat(far.x.token(), high) }
    }

    #[inline(always)]
    fn corners(self) -> ([L::Scalar; 3], [L::Scalar; 3]) {
        let Self { low, high } = self;
        (
            [low.x.least(), low.y.least(), low.z.least()],
            [high.x.greatest(), high.y.greatest(), high.z.greatest()],
        )
    }

    /// The squared distance between the boxes, or NaN if `other` is. It rounds as
    /// [`Chord`](crate::math::Chord) does, so it never exceeds that between two of their points.
    #[inline(always)]
    pub fn gap(self, other: Self) -> L {
        let (before, after, zero) =
            (self.low - other.high, other.low - self.high, self.low.x.constant(0.0));
        Vec3::new(
            before.x.max(after.x).at_least(zero),
            before.y.max(after.y).at_least(zero),
            before.z.max(after.z).at_least(zero),
        )
        .square()
    }
}

/// A searchable set of points, and the memory to build the next one.
pub(crate) struct Index<T> {
    pub(super) sorter: Sorter<T>,
    leaves: Vec<Leaf<T>>,
    /// All levels, from the one above the leaves up to the root.
    nodes: Vec<Node<T>>,
    /// Where each level starts in `nodes`.
    levels: Vec<usize>,
    /// The number of finite points, which are the ones in the leaves.
    pub(super) finite: usize,
}

impl<T: Real> Default for Index<T> {
    fn default() -> Self {
        Self {
            sorter: Sorter::default(),
            leaves: Vec::new(),
            nodes: Vec::new(),
            levels: Vec::new(),
            finite: 0,
        }
    }
}

compiled! {
    /// On `Err` the index is as it was.
    pub(crate) fn build<T>(index: &mut Index<T>, context: &Context<T>, targets: Source<'_, T>) -> Result<(), Error> {
        index.build(context, indexable("targets", targets)?)
    }
}

/// `source` as points that a `u32` can number.
pub(super) fn indexable<'a, T: Real>(
    name: &'static str,
    source: Source<'a, T>,
) -> Result<Points<'a, T>, Error> {
    let points = Points::new(name, source)?;
    Error::unless(
        u32::try_from(points.len).is_ok(),
        name,
        "of a length that a u32 can index",
        points.len,
    )?;
    Ok(points)
}

impl<T: Real> Index<T> {
    /// The number of points, finite or not.
    pub(crate) fn len(&self) -> usize {
        self.sorter.units.len()
    }

    #[inline(always)]
    pub(super) fn leaves(&self) -> &[Leaf<T>] {
        &self.leaves[..self.finite.div_ceil(GROUP)]
    }

    /// The number of levels of nodes. The last has just the root; an empty index has none.
    #[inline(always)]
    pub(super) fn depth(&self) -> usize {
        self.levels.len()
    }

    /// Node `n` of a level holds the boxes of `16 n` to `16 n + 15` on the level below.
    #[inline(always)]
    pub(super) fn level(&self, level: usize) -> &[Node<T>] {
        &self.nodes[self.levels[level]..]
    }
}

impl<T: Element> Index<T> {
    pub(super) fn build(
        &mut self,
        context: &Context<T>,
        points: Points<'_, T>,
    ) -> Result<(), Error> {
        // All levels together have a fifteenth as many nodes as there are leaves, each rounded up.
        let most_leaves = points.len.div_ceil(GROUP);
        grow(&mut self.leaves, most_leaves)?;
        grow(&mut self.nodes, most_leaves / (GROUP - 1) + most_leaves.min(8))?;
        let workers = parallel::workers(context.threads, points.len.saturating_mul(BUILD_NANOS));
        self.sorter.sort(context, points, workers)?;

        let (order, _) = self.sorter.order();
        self.finite = order.len();
        let step = parallel::job_len(order.len().div_ceil(GROUP * GROUP), workers, 1);
        let jobs = order
            .chunks(step * GROUP * GROUP)
            .zip(self.leaves.chunks_mut(step * GROUP))
            .zip(self.nodes.chunks_mut(step));
        parallel::for_each(workers, jobs, |((order, leaves), nodes)| {
            dispatch(
                context.backend,
                FillLeaves { units: &self.sorter.units, order, leaves, nodes },
            );
        });
        for repeat in self.sorter.repeats() {
            for leaf in repeat.start.div_ceil(GROUP)..repeat.end / GROUP {
                self.nodes[leaf / GROUP].copies[leaf % GROUP] =
                    T::from_f64((leaf * GROUP - repeat.start) as f64);
            }
        }
        self.levels.clear();
        if self.finite > 0 {
            dispatch(context.backend, StackLevels(self));
        }
        Ok(())
    }
}

/// Copies points into leaves in their order, and their boxes into the nodes above.
struct FillLeaves<'a, T> {
    units: &'a Table<T>,
    order: &'a [AtomicU64],
    leaves: &'a mut [Leaf<T>],
    nodes: &'a mut [Node<T>],
}

impl<T: Real> Task<T> for FillLeaves<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) {
        let [x, y, z] = self.units.slices();
        let families = self.order.chunks(GROUP * GROUP).zip(self.leaves.chunks_mut(GROUP));
        for ((order, leaves), node) in families.zip(self.nodes) {
            *node = Node::empty();
            for (order, leaf) in order.chunks(GROUP).zip(&mut *leaves) {
                if order.len() < GROUP {
                    leaf.units = [[T::from(f32::NAN); GROUP]; 3];
                }
                for (lane, item) in order.iter().enumerate() {
                    let id = item.load(Relaxed) as u32;
                    leaf.units[0][lane] = x[id as usize];
                    leaf.units[1][lane] = y[id as usize];
                    leaf.units[2][lane] = z[id as usize];
                    leaf.ids[lane] = T::from_id(id);
                }
            }
            for (lane, leaf) in leaves[..order.len().div_ceil(GROUP)].iter().enumerate() {
                let points = leaf.all::<R::Group>(token);
                let points = Vec3::select(points.x.eq(points.x), points, leaf.one(token, 0));
                node.enclose(lane, Bounds::of(points), T::default());
            }
        }
    }
}

/// Builds the levels above the first.
struct StackLevels<'a, T>(&'a mut Index<T>);

impl<T: Real> Task<T> for StackLevels<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) {
        let (mut start, mut count) = (0, self.0.finite.div_ceil(GROUP * GROUP));
        self.0.levels.push(start);
        while count > 1 {
            let (children, parents) = self.0.nodes[start..].split_at_mut(count);
            for (children, parent) in children.chunks(GROUP).zip(parents) {
                *parent = Node::empty();
                for (lane, child) in children.iter().enumerate() {
                    parent.enclose(
                        lane,
                        child.all::<R::Group>(token),
                        R::Group::load(token, &child.copies).least(),
                    );
                }
            }
            (start, count) = (start + count, count.div_ceil(GROUP));
            self.0.levels.push(start);
        }
    }
}
