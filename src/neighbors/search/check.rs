//! Validates a [`Search`] against an index, and chooses its pair test.

use super::description::{Reach, Search};
use super::pair_test::{AnyTest, Cones, Rays};
use super::view::TreeView;
use crate::buffers::{Column, common_len};
use crate::neighbors::build::tree::larger;
use crate::neighbors::build::{Index, check_distances, check_up_to};
use crate::simd::{Element, LANE_GROUP};
use crate::{Backend, Error, Real};

/// Which points are the queries of a call.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum QuerySource {
    /// The targets themselves, each of which is left out of its own result.
    Targets,
    /// So many other points.
    Others(usize),
}

impl QuerySource {
    /// The name that errors call them by, and their number.
    #[inline]
    pub fn rows<T>(self, index: &Index<T>) -> (&'static str, usize) {
        match self {
            Self::Targets => ("targets", index.tree.layout.len),
            Self::Others(len) => ("points", len),
        }
    }
}

/// What a search gives each query, by the query's row.
#[derive(Clone, Copy)]
pub(crate) struct QueryColumns<'a, T> {
    /// The radius of `within`, or the gap of `touching`. It is infinite for `anywhere`.
    pub reach: Column<'a, T>,
    pub masks: Column<'a, u32>,
}

/// The parts of a valid search, ready to run.
#[derive(Clone, Copy)]
pub(crate) struct CheckedSearch<'a, T> {
    pub backend: Backend,
    pub tree: TreeView<'a, T>,
    pub test: AnyTest<'a, T>,
    pub columns: QueryColumns<'a, T>,
    /// No more than there are targets.
    pub nearest: Option<usize>,
    pub once: bool,
}

/// An error about the `search` argument if `refused`, and otherwise `Ok`.
#[inline]
pub(crate) fn refuse(refused: bool, requirement: &'static str, fact: &str) -> Result<(), Error> {
    Error::unless(!refused, "search", requirement, format_args!("{fact}"))
}

impl<'a, T: Element> CheckedSearch<'a, T> {
    #[inline(always)]
    pub fn new(
        index: &'a Index<T>,
        search: &'a Search<'a, T>,
        source: QuerySource,
    ) -> Result<Self, Error> {
        Self::with_nearest(index, search, source, search.nearest)
    }

    /// With `nearest` in place of the search's own. Copying a [`Search`] to change that would slow a
    /// single query by a tenth.
    #[inline(always)]
    pub fn with_nearest(
        index: &'a Index<T>,
        search: &'a Search<'a, T>,
        source: QuerySource,
        nearest: Option<usize>,
    ) -> Result<Self, Error> {
        let reach = search.check(source.rows(index), source)?;
        let mut tree = TreeView::new(index);
        if let Reach::Touching(_) = search.reach {
            tree.radii = index.tree.radii();
            refuse(
                tree.radii.is_none(),
                "made on an index that has radii, from `set_radii`",
                "`touching` on one with none",
            )?;
        }
        if search.masks.is_some() {
            tree.groups = index.tree.groups();
            refuse(
                tree.groups.is_none(),
                "made on an index that has groups, from `set_groups`",
                "`matching` on one with none",
            )?;
        }
        // With `once` the target's mask may be the one that matches, so its groups rule nothing out.
        tree.boxes_have_groups = !search.once;

        let in_space = "made on an index in space, from `in_space`";
        refuse(
            search.along.is_some() && tree.metric.on_surface(),
            in_space,
            "`along` on a surface index",
        )?;

        let backend = index.context.backend;
        let is_short = || {
            nearest.is_none()
                && tree.metric.is_short(|| largest(reach) + 2.0 * tree.largest_radius())
        };
        // Every field is named, so that a new one cannot be overlooked here.
        let test = match search {
            Search {
                reach: Reach::Within(Column::Value(radius)),
                nearest: _,
                masks: None,
                once: _,
                facing: None,
                along: None,
            } if nearest.is_none() => AnyTest::for_fixed_radius(backend, tree.metric, *radius),
            Search { along: Some(rays), .. } => AnyTest::Ray(rays),
            Search { facing: Some(cones), .. } if is_short() => AnyTest::ShortCone(cones),
            Search { facing: Some(cones), .. } => AnyTest::Cone(cones),
            _ if is_short() => AnyTest::ShortBall,
            _ => AnyTest::Ball,
        };
        Ok(Self {
            backend,
            tree,
            test,
            columns: QueryColumns { reach, masks: search.masks.unwrap_or(Column::Value(0)) },
            nearest: nearest.map(|k| k.min(tree.layout.finite)),
            once: search.once,
        })
    }
}

/// The largest of a column whose values are zero or more.
fn largest<T: Real>(column: Column<'_, T>) -> f64 {
    // Several running maxima, so that the loop is vectorised.
    let mut most = [T::default(); LANE_GROUP];
    for values in column.values().chunks(LANE_GROUP) {
        most.iter_mut().zip(values).for_each(|(most, &value)| *most = larger(*most, value));
    }
    most.into_iter().fold(T::default(), larger).into()
}

impl<T> CheckedSearch<'_, T> {
    /// Whether there are no finite targets, or the search is for the nearest 0.
    pub fn finds_nothing(&self) -> bool {
        self.tree.layout.finite == 0 || self.nearest == Some(0)
    }
}

impl<'a, T: Real> Search<'a, T> {
    /// Checks all that does not depend on the index, and returns the radius or gap.
    #[inline(always)]
    pub(super) fn check(
        &self,
        rows: (&'static str, usize),
        source: QuerySource,
    ) -> Result<Column<'a, T>, Error> {
        let (name, reach) = match self.reach {
            Reach::Within(radius) => ("radius", radius),
            Reach::Touching(gap) => ("gap", gap),
            Reach::Anywhere => ("radius", Column::Value(T::from(f32::INFINITY))),
        };
        check_distances(name, reach, rows)?;
        common_len(&mut Some(rows), "masks", self.masks.and_then(|masks| masks.len()))?;
        if self.once {
            refuse(
                source != QuerySource::Targets,
                "among the targets to list each pair once",
                "`once` from other points",
            )?;
            let both_ways = "the same from both sides of a pair to list it once";
            refuse(self.nearest.is_some(), both_ways, "`once` with `nearest`")?;
            refuse(reach.len().is_some(), both_ways, "`once` with a column of reaches")?;
            refuse(self.facing.is_some(), both_ways, "`once` with `facing`")?;
            refuse(self.along.is_some(), both_ways, "`once` with `along`")?;
        }
        if self.facing.is_some() || self.along.is_some() {
            self.check_aim(rows)?;
        }
        Ok(reach)
    }

    fn check_aim(&self, rows: (&'static str, usize)) -> Result<(), Error> {
        let check_vectors = |name, columns: &[Column<'_, T>; 3]| {
            columns.iter().try_for_each(|column| common_len(&mut Some(rows), name, column.len()))
        };
        if let Some(Cones { forwards, half_angles_deg }) = &self.facing {
            check_vectors("forwards", forwards)?;
            let limit = ("from 0 to 180", T::from(180.0));
            check_up_to("half_angles_deg", *half_angles_deg, rows, limit)?;
        }
        if let Some(Rays { directions, ranges }) = &self.along {
            let anywhere = matches!(self.reach, Reach::Anywhere);
            refuse(anywhere, "`within` or `touching` to go `along` a ray", "`anywhere`")?;
            refuse(self.facing.is_some(), "either a cone or a ray", "`along` with `facing`")?;
            check_vectors("directions", directions)?;
            check_distances("ranges", *ranges, rows)?;
        }
        Ok(())
    }
}
