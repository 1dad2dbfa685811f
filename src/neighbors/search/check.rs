//! A checked search, as tests on lanes: which pairs count, and which boxes may hold any that do.

use crate::buffers::{Column, common_len};
use crate::math::Vec3;
use crate::neighbors::build::directory::Directory;
use crate::neighbors::build::tree::{Boxes, Layout};
use crate::neighbors::build::{Index, check_distances};
use crate::neighbors::ids::{Groups, NO_ROW, Pick, RowNumbers};
use crate::neighbors::metric::Metric;
use crate::neighbors::search::description::{Reach, Search};
use crate::simd::{GROUP, Lanes};
use crate::{Error, Real};

/// Who a search is for.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::neighbors) enum Askers {
    /// The targets themselves.
    Targets,
    /// So many other points.
    Others(usize),
}

impl Askers {
    /// Their name and number, for errors.
    #[inline]
    pub fn rows<T>(self, index: &Index<T>) -> (&'static str, usize) {
        match self {
            Self::Targets => ("targets", index.tree.layout.len),
            Self::Others(len) => ("points", len),
        }
    }
}

/// A search, and the tree of targets that it is made in.
#[derive(Clone, Copy)]
pub(in crate::neighbors) struct Rule<'a, T> {
    pub metric: &'a Metric<T>,
    pub layout: &'a Layout,
    pub directory: &'a Directory<T>,
    pub boxes: Boxes<'a, T>,
    pub points: [&'a [T]; 3],
    /// By place, and by slot.
    pub rows: &'a [u32],
    pub lowest_rows: &'a [u32],
    /// By the asker's row: the radius, or with `radii` the gap.
    pub reach: Column<'a, T>,
    /// By slot, if the search is for those that touch.
    pub radii: Option<&'a [T]>,
    /// By slot, if the search has masks.
    pub groups: Option<&'a [u32]>,
    /// By the asker's row.
    pub masks: Column<'a, u32>,
    /// No more than there are targets.
    pub nearest: Option<usize>,
    /// Whether the askers are the targets, so that each is left out of its own result.
    pub among: bool,
    pub once: bool,
}

/// One side of a pair in each lane. What the search does not use is zero.
#[derive(Clone, Copy)]
pub(in crate::neighbors) struct Entities<L> {
    pub points: Vec3<L>,
    pub rows: RowNumbers<L>,
    pub radii: L,
    pub groups: Groups<L>,
    pub masks: Groups<L>,
    /// The radius or gap that an asker searches with.
    pub reach: L,
}

/// What some askers may want of a box.
#[derive(Clone, Copy)]
pub(in crate::neighbors) struct Scope<L> {
    /// The farthest that they reach, to the edge of a target if that has a size.
    pub reach: L,
    /// The square beyond which they want nothing.
    pub square: L,
    pub masks: Groups<L>,
}

/// `Ok` unless the search has a combination that is `refused`.
#[inline]
pub(in crate::neighbors) fn refuse(
    refused: bool,
    requirement: &'static str,
    fact: &str,
) -> Result<(), Error> {
    Error::unless(!refused, "search", requirement, format_args!("{fact}"))
}

impl<'a, T: Real> Rule<'a, T> {
    #[inline(always)]
    pub fn new(index: &'a Index<T>, search: &Search<'a, T>, askers: Askers) -> Result<Self, Error> {
        let tree = &index.tree;
        let reach = search.check(askers.rows(index), askers)?;
        let mut radii = None;
        if let Reach::Touching(_) = search.reach {
            radii = tree.radii();
            refuse(
                radii.is_none(),
                "made on an index that has radii, from `set_radii`",
                "`touching` on one with none",
            )?;
        }
        let mut groups = None;
        if search.masks.is_some() {
            groups = tree.groups();
            refuse(
                groups.is_none(),
                "made on an index that has groups, from `set_groups`",
                "`matching` on one with none",
            )?;
        }
        Ok(Self {
            metric: &index.metric,
            layout: &tree.layout,
            directory: &index.directory,
            boxes: tree.boxes(),
            points: tree.points.slices(),
            rows: &tree.rows,
            lowest_rows: &tree.rows,
            reach,
            radii,
            groups,
            masks: search.masks.unwrap_or(Column::Value(0)),
            nearest: search.nearest.map(|k| k.min(tree.layout.finite)),
            among: askers == Askers::Targets,
            once: search.once,
        })
    }

    /// Whether nobody can have a neighbour.
    pub fn is_hopeless(&self) -> bool {
        self.layout.finite == 0 || self.nearest == Some(0)
    }

    /// The [exact square](Metric::exact_square) of a *plain* search: one with a single radius, and
    /// nothing else that matters. This common kind needs no distances, and has loops of its own.
    #[inline(always)]
    pub fn plain_square<L: Lanes<Scalar = T>>(&self, token: L::Token) -> Option<L> {
        let (Column::Value(radius), None, None, None) =
            (self.reach, self.radii, self.groups, self.nearest)
        else {
            return None;
        };
        let square = L::apart(
            token,
            #[inline(always)]
            || self.metric.exact_square::<L>(token, radius),
        )?;
        Some(L::splat(token, square))
    }

    /// Runs a hot loop [apart](Lanes::apart), on a copy of the rule that the compiler can see
    /// through. It gets one version for searches with no sizes or masks, and one for the rest.
    #[inline(always)]
    pub fn in_loop<L: Lanes<Scalar = T>, R>(
        &self,
        token: L::Token,
        work: impl FnOnce(&Self) -> R,
    ) -> R {
        if self.radii.is_none() && self.groups.is_none() {
            return self.in_plain_loop::<L, R>(token, work);
        }
        L::apart(
            token,
            #[inline(always)]
            || work(&self.local()),
        )
    }

    /// [`Self::in_loop`] for a search that is known to have no sizes or masks.
    #[inline(always)]
    pub fn in_plain_loop<L: Lanes<Scalar = T>, R>(
        &self,
        token: L::Token,
        work: impl FnOnce(&Self) -> R,
    ) -> R {
        L::apart(
            token,
            #[inline(always)]
            || work(&Self { radii: None, groups: None, ..self.local() }),
        )
    }

    /// A copy in which one check of a place serves all columns of points.
    #[inline(always)]
    fn local(&self) -> Self {
        let [x, y, z] = self.points;
        let rows = &self.rows[..x.len()];
        Self { points: [x, &y[..x.len()], &z[..x.len()]], rows, ..*self }
    }

    /// A leaf of targets near the stored point in the first lane.
    #[inline(always)]
    pub fn leaf_near<L: Lanes<Scalar = T>>(&self, Vec3 { x, y, z }: Vec3<L>) -> usize {
        self.leaf_at(self.directory.place_near([x.first(), y.first(), z.first()]))
    }

    /// The same for a position, without waiting for it to be stored.
    #[inline(always)]
    pub fn leaf_near_position(&self, position: [T; 3]) -> usize {
        self.leaf_at(self.directory.place_near(self.metric.store_roughly(position)))
    }

    #[inline(always)]
    fn leaf_at(&self, place: usize) -> usize {
        // A rebuild that failed may have left the directory of other points.
        (place >> self.layout.width.trailing_zeros()).min(self.layout.leaves() - 1)
    }

    /// The targets at some places. Their masks are left out.
    #[inline(always)]
    pub fn targets<L: Lanes<Scalar = T>>(&self, token: L::Token, places: Pick) -> Entities<L> {
        let mut targets =
            Entities::new(places.vectors(token, self.points), places.rows(token, self.rows));
        if let Some(radii) = self.radii {
            targets.radii = places.numbers(token, radii);
        }
        if let Some(groups) = self.groups {
            targets.groups = places.groups(token, groups);
        }
        targets
    }

    /// The masks of some rows. A spare lane gets any.
    #[inline(always)]
    pub fn masks_of<L: Lanes<Scalar = T>>(
        &self,
        token: L::Token,
        rows: RowNumbers<L>,
    ) -> Groups<L> {
        match self.masks {
            Column::Slice(masks) => Pick::Run(0).groups(token, &by_rows(masks, rows)),
            one => Groups::splat(token, one.get(0)),
        }
    }

    /// The radii or gaps of some rows. A spare lane gets any.
    #[inline(always)]
    pub fn reach_of<L: Lanes<Scalar = T>>(&self, token: L::Token, rows: RowNumbers<L>) -> L {
        match self.reach {
            Column::Slice(reach) => L::load(token, &by_rows(reach, rows)),
            one => L::splat(token, one.get(0)),
        }
    }

    /// The targets' rows that some askers are, and so must not find.
    #[inline(always)]
    pub fn own_rows<L: Lanes<Scalar = T>>(&self, askers: &Entities<L>) -> RowNumbers<L> {
        if self.among { askers.rows } else { RowNumbers::splat(askers.reach.token(), NO_ROW) }
    }

    /// The distance up to which each pair counts.
    #[inline(always)]
    pub fn pair_reach<L: Lanes<Scalar = T>>(&self, asker: &Entities<L>, target: &Entities<L>) -> L {
        if self.radii.is_some() { (asker.radii + target.radii) + asker.reach } else { asker.reach }
    }

    /// Whether each pair counts, if there are no nearer ones that crowd it out.
    #[inline(always)]
    pub fn admits<L: Lanes<Scalar = T>>(
        &self,
        asker: &Entities<L>,
        target: &Entities<L>,
        distance: L,
    ) -> L::Mask {
        let mut admitted = distance.le(self.pair_reach(asker, target));
        if self.once {
            admitted = admitted & asker.rows.lt(target.rows);
        } else if self.among {
            admitted = admitted & !asker.rows.eq(target.rows);
        }
        if self.groups.is_some() {
            let wanted = asker.masks.meet(target.groups);
            admitted = admitted
                & if self.once { wanted | target.masks.meet(asker.groups) } else { wanted };
        }
        admitted
    }

    /// The scope of askers whose own radius and gap come to `reach`.
    #[inline(always)]
    pub fn scope<L: Lanes<Scalar = T>>(&self, reach: L, masks: Groups<L>) -> Scope<L> {
        // Where targets have sizes, each box has a reach of its own.
        let square = if self.radii.is_some() {
            reach.constant(f64::INFINITY)
        } else {
            self.metric.outer_square(reach)
        };
        Scope { reach, square, masks }
    }

    /// Whether the points or boxes in some slots, at these squared gaps, may have a pair that counts.
    #[inline(always)]
    pub fn may_admit<L: Lanes<Scalar = T>>(
        &self,
        scope: &Scope<L>,
        slots: Pick,
        gap: L,
    ) -> L::Mask {
        let token = gap.token();
        let mut possible = gap.le(scope.square);
        if let Some(radii) = self.radii {
            possible = possible
                & gap.le(self.metric.outer_square(scope.reach + slots.numbers(token, radii)));
        }
        // With `once`, the other side's mask may be the one that matches.
        if let Some(groups) = self.groups
            && !self.once
        {
            possible = possible & scope.masks.meet(slots.groups(token, groups));
        }
        possible
    }
}

impl<'a, T: Real> Search<'a, T> {
    /// Checks all that does not depend on the index, and gives the radius or gap.
    #[inline(always)]
    pub(in crate::neighbors) fn check(
        &self,
        rows: (&'static str, usize),
        askers: Askers,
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
                askers != Askers::Targets,
                "among the targets to list each pair once",
                "`once` from other points",
            )?;
            let both_ways = "the same from both sides of a pair to list it once";
            refuse(self.nearest.is_some(), both_ways, "`once` with `nearest`")?;
            refuse(reach.len().is_some(), both_ways, "`once` with a column of reaches")?;
        }
        Ok(reach)
    }
}

#[inline(always)]
fn by_rows<V: Copy + Default, L: Lanes>(column: &[V], rows: RowNumbers<L>) -> [V; GROUP] {
    let mut values = [V::default(); GROUP];
    for (value, row) in values[..L::LEN].iter_mut().zip(rows.to_array()) {
        *value = column.get(row as usize).copied().unwrap_or_default();
    }
    values
}

impl<L: Lanes> Entities<L> {
    #[inline(always)]
    pub fn new(points: Vec3<L>, rows: RowNumbers<L>) -> Self {
        let zero = points.x.constant(0.0);
        let none = Groups::splat(points.x.token(), 0);
        Self { points, rows, radii: zero, groups: none, masks: none, reach: zero }
    }
}

/// [`Entities`] in memory, to be taken one at a time.
#[derive(Default)]
pub(in crate::neighbors) struct Spilled<T> {
    numbers: [[T; GROUP]; 5],
    rows: [u32; GROUP],
    groups: [u32; GROUP],
    masks: [u32; GROUP],
}

impl<T: Real> Spilled<T> {
    #[inline(always)]
    pub fn set<L: Lanes<Scalar = T>>(&mut self, entities: &Entities<L>) {
        let [x, y, z, radii, reach] = &mut self.numbers;
        entities.points.store([x, y, z], 0);
        entities.radii.store(radii);
        entities.reach.store(reach);
        self.rows = entities.rows.to_array();
        self.groups = entities.groups.to_array();
        self.masks = entities.masks.to_array();
    }

    /// One of them in every lane.
    #[inline(always)]
    pub fn get<L: Lanes<Scalar = T>>(&self, token: L::Token, lane: usize) -> Entities<L> {
        let one = Pick::One(lane);
        let [x, y, z, radii, reach] = &self.numbers;
        Entities {
            points: one.vectors(token, [x, y, z]),
            rows: one.rows(token, &self.rows),
            radii: one.numbers(token, radii),
            groups: one.groups(token, &self.groups),
            masks: one.groups(token, &self.masks),
            reach: one.numbers(token, reach),
        }
    }
}
