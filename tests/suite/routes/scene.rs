//! A grid on a seeded planet, costs for it, and walkers that follow a field over it.

use std::f64::consts::FRAC_PI_2;

use glam::DVec3;
use planetoid::{CubeGrid, FlowField, Planet, Real, Vec3s, reference};

use crate::support::generate::{Generator, Twins};
use crate::support::{narrow, widen};

pub const BLOCKED: f64 = f64::INFINITY;

/// Places are unit vectors in planet space, and lengths are in radii.
pub struct Scene<T: Real> {
    pub planet: Planet<T>,
    pub exact: Planet<f64>,
    pub grid: CubeGrid,
    pub generator: Generator,
    pub centers: Vec<DVec3>,
}

/// What became of one walker.
#[derive(Clone, Copy, Default)]
pub struct Walk {
    pub length: f64,
    pub cost: f64,
}

impl<T: Real> Scene<T> {
    pub fn new(seed: u64, resolution: u32) -> Self {
        let mut generator = Generator::new(seed);
        let Twins { planet, exact } = generator.planet::<T>();
        let (grid, mut centers) = (CubeGrid::new(resolution).unwrap(), Vec3s::new());
        Planet::new(T::from(1.0)).unwrap().cell_centers(grid, &mut centers).unwrap();
        let centers = centers.iter().map(|center| DVec3::from(widen(center)).normalize()).collect();
        Self { planet, exact, grid, generator, centers }
    }

    /// The width of a cell in the middle of a face.
    pub fn cell_width(&self) -> f64 {
        FRAC_PI_2 / f64::from(self.grid.resolution())
    }

    pub fn point(&self, place: DVec3) -> [T; 3] {
        narrow(reference::point_to_world(&self.exact, (place * self.exact.radius()).into()))
    }

    pub fn points(&self, places: &[DVec3]) -> Vec3s<T> {
        places.iter().map(|&place| self.point(place)).collect()
    }

    /// Anywhere, or on or near an edge or a vertex of the cube.
    pub fn place(&mut self) -> DVec3 {
        let anywhere = self.generator.direction();
        let vertex = anywhere.signum();
        let edge = vertex.with_x(anywhere.x);
        let blur = self.generator.pick(&[0.0, 3.0]) * self.cell_width();
        let place = self.generator.pick(&[anywhere, anywhere, vertex, edge]).normalize();
        (place + self.generator.direction() * blur).normalize()
    }

    pub fn places(&mut self, len: usize) -> Vec<DVec3> {
        (0..len).map(|_| self.place()).collect()
    }

    /// Places that are spread evenly.
    pub fn anywhere(&mut self, len: usize) -> Vec<DVec3> {
        (0..len).map(|_| self.generator.direction()).collect()
    }

    /// The cost of each cell, from its centre.
    pub fn costs(&mut self, mut cost: impl FnMut(DVec3, &mut Generator) -> f64) -> Vec<T> {
        self.centers.iter().map(|&center| T::from_f64(cost(center, &mut self.generator))).collect()
    }

    pub fn field(&self, costs: &[T], goals: &[DVec3]) -> FlowField<T> {
        FlowField::new(&self.planet, self.grid, costs, &self.points(goals)).unwrap()
    }

    pub fn distances(&self, field: &FlowField<T>, places: &[DVec3]) -> Vec<f64> {
        let mut distances = Vec::new();
        field.distances(&self.points(places), &mut distances).unwrap();
        distances.into_iter().map(|distance| distance.into() / self.exact.radius()).collect()
    }

    /// In planet space.
    pub fn directions(&self, field: &FlowField<T>, places: &[DVec3]) -> Vec<DVec3> {
        let mut directions = Vec3s::new();
        field.directions(&self.points(places), &mut directions).unwrap();
        let local = |direction| reference::direction_to_planet(&self.exact, widen(direction));
        directions.iter().map(|direction| local(direction).into()).collect()
    }

    /// Walks from each start in steps of a quarter of a cell, and then the last piece to a goal. It
    /// gives `None` for a start that has no way, and fails if any other enters a blocked cell or
    /// does not arrive.
    pub fn walk(&self, costs: &[T], goals: &[DVec3], starts: &[DVec3]) -> Vec<Option<Walk>> {
        let (planet, field, goals) = (&self.planet, self.field(costs, goals), self.points(goals));
        let is_open =
            |&goal: &[T; 3]| costs[planet.cell(self.grid, goal) as usize].into() < BLOCKED;
        let goals: Vec3s<T> = goals.iter().filter(is_open).collect();
        let step = self.cell_width() / 4.0;
        let stride = T::from_f64(step * self.exact.radius());
        let (mut homes, mut cells, mut ways) = (Vec::new(), Vec::new(), Vec3s::new());
        planet.cells(self.grid, &goals, &mut homes).unwrap();
        let mut is_beside_goal = vec![false; costs.len()];
        for side in homes.iter().flat_map(|&home| self.grid.adjacent(home)) {
            is_beside_goal[side as usize] = true;
            self.grid
                .adjacent(side)
                .into_iter()
                .for_each(|cell| is_beside_goal[cell as usize] = true);
        }

        let mut walkers = self.points(starts);
        let mut rows: Vec<_> = (0..starts.len()).collect();
        // A walk is measured until it is within a step, but must go on into the goal's own cell.
        let mut is_measured = vec![false; starts.len()];
        let has_way = |start| field.distance(start).into() < BLOCKED;
        let mut walks: Vec<_> = walkers.iter().map(|at| has_way(at).then(Walk::default)).collect();
        // No way crosses a cell twice, and none takes eight steps to cross one.
        for _ in 0..8 * costs.len() {
            planet.cells(self.grid, &walkers, &mut cells).unwrap();
            for at in (0..rows.len()).rev() {
                let (walker, cell) = (walkers.get(at).unwrap(), cells[at] as usize);
                let way = |goal| planet.distance(walker, goal).into() / self.exact.radius();
                // No goal is within a step of any other cell.
                let left = match is_beside_goal[cell] {
                    true => goals.iter().map(way).fold(BLOCKED, f64::min),
                    false => BLOCKED,
                };
                if let Some(walk) = &mut walks[rows[at]] {
                    let cost: f64 = costs[cell].into();
                    assert!(cost < BLOCKED, "{} entered cell {cell}", starts[rows[at]]);
                    // A step that ends on the goal, but for rounding, is the last one too.
                    let is_near = left <= 1.01 * step;
                    if !is_measured[rows[at]] {
                        walk.length += if is_near { left } else { step };
                        walk.cost += if is_near { 0.0 } else { step * cost };
                        is_measured[rows[at]] = is_near;
                    }
                    if !(is_near && homes.contains(&(cell as u32))) {
                        continue;
                    }
                }
                walkers.swap_remove(at);
                rows.swap_remove(at);
            }
            if rows.is_empty() {
                return walks;
            }
            field.directions(&walkers, &mut ways).unwrap();
            planet.advance(&mut walkers, &mut ways, stride).unwrap();
        }
        let stuck = planet.cell(self.grid, walkers.get(0).unwrap());
        panic!("{} never arrive, such as {} in cell {stuck}", rows.len(), starts[rows[0]]);
    }
}

/// The angle between two unit vectors.
pub fn arc(a: DVec3, b: DVec3) -> f64 {
    a.cross(b).length().atan2(a.dot(b))
}

/// Smooth hills from -1 to 1, about a radian apart.
pub fn waves(place: DVec3) -> f64 {
    (5.0 * place.x + 3.0 * place.y * place.z).sin() * (4.0 * place.y - 2.0 * place.z).cos()
}
