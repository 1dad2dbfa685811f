//! The first stage: sorting the points along a curve, and making the tree over them.
//!
//! | File | Job |
//! | --- | --- |
//! | [`curve`] | The Hilbert curves, and a point's key on them |
//! | [`items`] | Passes over the points that measure them and give them keys |
//! | [`sort`] | The radix sort |
//! | [`directory`] | A lookup table from a key to a place near it |
//! | [`tree`] | The leaves and boxes, and each box's groups, largest radius and lowest row |

mod curve;
pub(super) mod directory;
mod items;
mod sort;
pub(super) mod tree;

use crate::buffers::{Column, Points, Source, common_len};
use crate::driver::{Context, parallel};
use crate::neighbors::build::directory::Directory;
use crate::neighbors::build::sort::Sorter;
use crate::neighbors::build::tree::Tree;
use crate::neighbors::metric::{Metric, MetricKind};
use crate::real::compiled;
use crate::simd::Element;
use crate::{Error, Real};

/// Roughly the nanoseconds that indexing a point takes.
const BUILD_NANOS: usize = 8;

/// A tree with its metric, and the memory to build the next one. This is the part of a
/// [`NeighborIndex`](crate::NeighborIndex) that code compiled in this crate works on.
pub(crate) struct Index<T> {
    pub(crate) context: Context<T>,
    pub(crate) metric: Metric<T>,
    pub(crate) tree: Tree<T>,
    pub(crate) directory: Directory<T>,
    sorter: Sorter,
}

impl<T: Real> Index<T> {
    /// With no points.
    pub(crate) fn new(context: &Context<T>, kind: MetricKind) -> Self {
        Self {
            context: *context,
            metric: Metric::new(kind, context.sphere),
            tree: Tree::default(),
            directory: Directory::default(),
            sorter: Sorter::default(),
        }
    }

    pub(crate) fn kind(&self) -> MetricKind {
        self.metric.kind
    }

    /// Every row, with near ones together.
    pub(crate) fn order(&self) -> &[u32] {
        self.tree.order()
    }
}

impl<T: Element> Index<T> {
    /// On `Err` the index is as it was.
    pub(crate) fn build(
        &mut self,
        context: &Context<T>,
        kind: MetricKind,
        points: &Points<'_, T>,
    ) -> Result<(), Error> {
        let metric = Metric::new(kind, context.sphere);
        let positions = points.slices();
        let workers = parallel::workers(context.threads, points.len.saturating_mul(BUILD_NANOS));
        let sorted =
            self.sorter.sort(context.backend, &metric, positions, workers, &mut self.directory)?;
        self.tree.build(context.backend, &metric, positions, sorted, workers)?;
        (self.context, self.metric) = (*context, metric);
        Ok(())
    }

    /// Indexes `points` in `memory`, reusing the index that is there if there is one.
    pub(crate) fn build_in<'a>(
        memory: &'a mut Option<Self>,
        context: &Context<T>,
        kind: MetricKind,
        points: &Points<'_, T>,
    ) -> Result<&'a Self, Error> {
        let index = memory.get_or_insert_with(|| Self::new(context, kind));
        index.build(context, kind, points)?;
        Ok(index)
    }
}

/// `source` as points, or an error if there are more than a `u32` can number.
pub(crate) fn indexable<'a, T: Real>(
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

/// Checks that a column of radii or gaps has one for each of the `rows`, and that each is 0 or more.
#[inline]
pub(crate) fn check_distances<T: Real>(
    name: &'static str,
    column: Column<'_, T>,
    rows: (&'static str, usize),
) -> Result<(), Error> {
    check_up_to(name, column, rows, ("zero or more", T::from(f32::INFINITY)))
}

/// As [`check_distances`], for values from 0 to `most`. `requirement` says that in words.
#[inline]
pub(crate) fn check_up_to<T: Real>(
    name: &'static str,
    column: Column<'_, T>,
    rows: (&'static str, usize),
    (requirement, most): (&'static str, T),
) -> Result<(), Error> {
    let valid = |&value: &T| (value >= T::default()) & (value <= most);
    let Column::Slice(values) = column else {
        return Error::unless(valid(&column.get(0)), name, requirement, column.get(0));
    };
    common_len(&mut Some(rows), name, Some(values.len()))?;
    // A loop with no early exit is vectorised. The slower search for the row runs only on an error.
    if values.iter().fold(true, |all, value| all & valid(value)) {
        return Ok(());
    }
    let row = values.iter().take_while(|value| valid(value)).count();
    Error::unless(false, name, requirement, format_args!("{:?} in row {row}", values[row]))
}

compiled! {
    pub(crate) fn build<T>(index: &mut Index<T>, context: &Context<T>, targets: Source<'_, T>) -> Result<(), Error> {
        index.build(context, index.kind(), &indexable("targets", targets)?)
    }
}

compiled! {
    pub(crate) fn set_groups<T>(index: &mut Index<T>, groups: Column<'_, u32>) -> Result<(), Error> {
        common_len(&mut Some(("targets", index.order().len())), "groups", groups.len())?;
        index.tree.set_groups(groups, index.context.threads)
    }
}

compiled! {
    pub(crate) fn set_radii<T>(index: &mut Index<T>, radii: Column<'_, T>) -> Result<(), Error> {
        check_distances("radii", radii, ("targets", index.order().len()))?;
        index.tree.set_radii(radii, index.context.threads)
    }
}
