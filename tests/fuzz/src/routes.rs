//! Flow fields. A row must also equal the call for one entity.

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use planetoid::{Columns, CubeGrid, FlowField, Planet, Vec3s};

use crate::support::bits;
use crate::{Number, column, columns, number};

pub fn exercise<T: Number>(planet: &Planet<T>, input: &mut Unstructured<'_>) -> Result<()> {
    let grid = CubeGrid::new(input.int_in_range(1..=6)?).unwrap();
    let mut costs = column(input, grid.cell_count(), number::<T>)?;
    // Few columns of arbitrary numbers are all above 0.
    if input.ratio(7, 8)? {
        let valid = |cost: T| if cost > T::default() { cost } else { T::from(1.0) };
        costs.iter_mut().for_each(|cost| *cost = valid(*cost));
    }
    let (goals, values) = (columns::<T>(input, 3)?, columns::<T>(input, 3)?);
    let [goals, points] = [&goals, &values].map(|all| Columns([&all[0][..], &all[1], &all[2]]));
    let Ok(field) = FlowField::new(planet, grid, &costs, goals) else { return Ok(()) };

    let (mut distances, mut directions) = (Vec::new(), Vec3s::new());
    if field.distances(points, &mut distances).is_ok() {
        field.directions(points, &mut directions).unwrap();
        for (at, direction) in directions.iter().enumerate() {
            let point = points.0.map(|column| column[at]);
            assert_eq!(bits(field.distance(point)), bits(distances[at]));
            assert_eq!(field.direction(point).map(bits), direction.map(bits));
        }
    }
    Ok(())
}
