//! [`FlowField`]: its public calls, and the checks on their arguments.

use std::fmt;

use super::aims::{Aim, goal_aim, in_planet_space, lean_to_goal, take_aims};
use super::lookup;
use super::march::March;
use super::node::State;
use super::stencil::Vector;
use crate::buffers::{Column, Points, Source, collect, common_len};
use crate::driver::rows::share;
use crate::real::compiled;
use crate::simd::{Element, dispatch};
use crate::{CubeGrid, Error, Input, NO_CELL, Output, Planet, Real};

/// Roughly the nanoseconds for a vector of cells. It decides only when threads pay.
const AIMS_COST: usize = 80;

/// The cheapest way from every point of a planet to a goal, over ground that has costs and walls.
/// One field serves any number of walkers who share their goals.
///
/// Each cell of a [`CubeGrid`] has a cost: what a unit of length along the surface costs there. It
/// is above 0, and infinite for a blocked cell. Cells that share only a corner are not joined. Ways
/// run at any angle, and the heights of points and goals are ignored.
///
/// A walker that follows [`directions`](Self::directions), in steps of up to a quarter of a cell,
/// arrives from wherever its distance is finite, and enters no blocked cell on the way. Make its last
/// step end on the goal: a whole one could carry it past, and into a wall.
///
/// It holds a copy of the planet, and takes 14 numbers a cell in `f32` and 10 in `f64`. Its
/// tables add about 1 kB times the resolution, and a fixed 3 kB.
///
/// ```
/// # use planetoid::*;
/// let (planet, grid) = (Planet::new(100.0_f32)?, CubeGrid::new(64)?);
/// let (walker, goal) = ([0.0, 0.0, 100.0], [100.0, 0.0, 0.0]);
///
/// // A lake lies between them.
/// let (mut centers, mut from_lake) = (Vec3s::new(), Vec::new());
/// planet.cell_centers(grid, &mut centers)?;
/// planet.distances(&centers, [1.0, -0.1, 1.0], &mut from_lake)?;
/// let cost = |&distance: &f32| if distance < 50.0 { f32::INFINITY } else { 1.0 };
/// let costs: Vec<f32> = from_lake.iter().map(cost).collect();
///
/// let field = FlowField::new(&planet, grid, &costs, goal)?;
/// assert!(field.direction(walker)[1] > 0.5); // round the north shore
/// assert!(field.distance(walker) > planet.distance(walker, goal) + 20.0);
/// # Ok::<(), Error>(())
/// ```
#[doc(alias(
    "pathfinding",
    "navmesh",
    "dijkstra map",
    "fast marching",
    "eikonal",
    "cost distance"
))]
pub struct FlowField<T> {
    pub(super) planet: Planet<T>,
    pub(super) march: March<T>,
    /// One for each cell, in world space.
    pub(super) aims: Vec<Aim<T>>,
}

impl<T: Real> FlowField<T> {
    /// The most cells along an edge of the cube that a field's grid may have.
    pub const MAX_RESOLUTION: u32 = 4096;

    /// Finds the way from every cell of `grid` to the cheapest of `goals`. `costs` has a number for
    /// each cell, or is one number for all.
    ///
    /// A goal that is blocked or not finite is left out. With no goals, no point has a way. Of
    /// several goals in one cell, walkers there head for the one that is nearest to its centre.
    ///
    /// # Errors
    /// If a cost is NaN, zero or negative, if `costs` has the wrong length, or if the grid is finer
    /// than [`Self::MAX_RESOLUTION`].
    pub fn new(
        planet: &Planet<T>,
        grid: CubeGrid,
        costs: impl Input<T>,
        goals: impl Input<[T; 3]>,
    ) -> Result<Self, Error> {
        new(planet, grid, costs.source(), goals.source())
    }

    /// Replaces the planet, the costs and the goals. It keeps the grid, and reuses the memory.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut field = FlowField::new(&planet, CubeGrid::new(16)?, 1.0, planet.north_pole())?;
    /// assert!(field.direction(planet.east_pole())[1] > 0.99);
    /// field.rebuild(&planet, 1.0, [0.0, -100.0, 0.0])?;
    /// assert!(field.direction(planet.east_pole())[1] < -0.99);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Self::new`]. The field is then as it was.
    pub fn rebuild(
        &mut self,
        planet: &Planet<T>,
        costs: impl Input<T>,
        goals: impl Input<[T; 3]>,
    ) -> Result<(), Error> {
        rebuild(self, planet, costs.source(), goals.source())
    }

    /// The level unit vector along which each point's way starts. In a goal's own cell it points at
    /// the goal itself.
    ///
    /// It is zero for a point that is blocked, cut off from every goal, or exactly at its goal. It
    /// is NaN for one that is not finite. If a goal is on its cell's edge, beside a wall, points on
    /// that cell's edges are steered slightly inward instead, even at the goal.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let field = FlowField::new(&planet, CubeGrid::new(64)?, 1.0, planet.north_pole())?;
    /// let (mut walkers, mut ways) = (Vec3s::from_iter([planet.east_pole()]), Vec3s::new());
    /// for _ in 0..320 {
    ///     field.directions(&walkers, &mut ways)?;
    ///     planet.advance(&mut walkers, &mut ways, 0.5)?;
    /// }
    /// assert!(planet.distance(walkers.get(0).unwrap(), planet.north_pole()) < 0.51);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn directions(
        &self,
        points: impl Input<[T; 3]>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        lookup::directions(self, points.source(), out.sink())
    }

    /// [`Self::directions`] for one point.
    #[doc(alias("directions_one"))]
    pub fn direction(&self, point: impl Into<[T; 3]>) -> [T; 3] {
        lookup::direction(self, point.into())
    }

    /// The cost of the way that is left from each point. Where every cell costs 1, that is its
    /// length along the surface.
    ///
    /// It is infinite for a point that is blocked or cut off from every goal, and NaN for one that
    /// is not finite.
    ///
    /// ```
    /// # use planetoid::*;
    /// let (planet, mut left) = (Planet::new(100.0_f32)?, Vec::new());
    /// let field = FlowField::new(&planet, CubeGrid::new(64)?, 2.0, planet.north_pole())?;
    /// field.distances(&Vec3s::from_iter([planet.north_pole(), planet.east_pole()]), &mut left)?;
    /// assert!(left[0] == 0.0 && (left[1] - 314.0).abs() < 5.0);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn distances(
        &self,
        points: impl Input<[T; 3]>,
        out: &mut (impl Output<T> + ?Sized),
    ) -> Result<(), Error> {
        lookup::distances(self, points.source(), out.sink())
    }

    /// [`Self::distances`] for one point.
    #[doc(alias("distances_one"))]
    pub fn distance(&self, point: impl Into<[T; 3]>) -> T {
        lookup::distance(self, point.into())
    }

    /// The grid that the costs are on.
    pub fn grid(&self) -> CubeGrid {
        self.march.stencils.grid
    }

    fn fill(&mut self, costs: Costs<'_, T>, goals: Points<'_, T>)
    where
        T: Element,
    {
        self.march.restart(costs.column, costs.cheapest);
        let goals = (0..goals.len).map(|row| goals.columns.map(|column| column.get(row)));
        for goal in goals.clone() {
            self.add_goal(goal);
        }
        dispatch(self.planet.backend(), &mut self.march);
        let (march, basis) = (&self.march, self.basis());
        share(&self.planet.context, AIMS_COST, [&mut self.aims[..]], &|start, [aims]| {
            take_aims(march, basis, start, aims);
        });
        for home in goals.map(|goal| self.planet.cell(march.stencils.grid, goal)) {
            if march.nodes.get(home as usize).is_some_and(|node| node.state == State::Goal) {
                lean_to_goal(march, basis, home, &mut self.aims);
            }
        }
    }

    fn add_goal(&mut self, goal: [T; 3])
    where
        T: Element,
    {
        let location = lookup::locator(self).one(goal);
        let cell = location.index;
        // These are the bits that a lookup at the goal computes, so that it finds no way left to go.
        let target = self.planet.up(goal).map(|part| part * self.planet.context.sphere.face);
        if cell != NO_CELL && self.march.add_goal(cell, in_planet_space(self.basis(), target)) {
            self.aims[cell as usize] = goal_aim(&self.march, location, target);
        }
    }

    /// The planet's own axes in world space.
    pub(super) fn basis(&self) -> [Vector; 3] {
        self.planet.context.sphere.basis.map(|axis| axis.map(Into::into))
    }
}

impl<T: Real> fmt::Debug for FlowField<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FlowField")
            .field("planet", &self.planet)
            .field("grid", &self.grid())
            .finish_non_exhaustive()
    }
}

/// Costs that fit a grid, and are all above 0.
struct Costs<'a, T> {
    column: Column<'a, T>,
    cheapest: f64,
}

impl<'a, T: Real> Costs<'a, T> {
    fn checked(grid: CubeGrid, costs: Source<'a, T>) -> Result<Self, Error> {
        let column = costs.column(0);
        common_len(&mut Some(("grid", grid.cell_count())), "costs", column.len())?;
        let mut cheapest = f64::MAX;
        for (cell, &cost) in column.values().iter().enumerate() {
            if cost.into() >= cheapest {
                continue;
            }
            let (valid, requirement) =
                (cost.into() > 0.0, "above 0, or infinite for a blocked cell");
            match column {
                Column::Value(_) => Error::unless(valid, "costs", requirement, cost)?,
                Column::Slice(_) => {
                    Error::unless(
                        valid,
                        "costs",
                        requirement,
                        format_args!("{cost:?} in cell {cell}"),
                    )?;
                }
            }
            cheapest = cost.into();
        }
        Ok(Self { column, cheapest })
    }
}

compiled! {
    fn new<T>(
        planet: &Planet<T>,
        grid: CubeGrid,
        costs: Source<'_, T>,
        goals: Source<'_, T>,
    ) -> Result<FlowField<T>, Error> {
        let fits = grid.resolution() <= FlowField::<T>::MAX_RESOLUTION;
        Error::unless(fits, "grid", "of a resolution up to 4096", grid.resolution())?;
        let (costs, goals) = (Costs::checked(grid, costs)?, Points::new("goals", goals)?);
        let march = March::new(grid)?;
        let aims = collect(std::iter::repeat_n(Aim::default(), grid.cell_count()))?;
        let mut field = FlowField { planet: *planet, march, aims };
        field.fill(costs, goals);
        Ok(field)
    }
}

compiled! {
    fn rebuild<T>(
        field: &mut FlowField<T>,
        planet: &Planet<T>,
        costs: Source<'_, T>,
        goals: Source<'_, T>,
    ) -> Result<(), Error> {
        let (costs, goals) = (Costs::checked(field.grid(), costs)?, Points::new("goals", goals)?);
        field.planet = *planet;
        field.fill(costs, goals);
        Ok(())
    }
}
