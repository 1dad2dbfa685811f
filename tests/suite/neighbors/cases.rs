//! Particular crowds.

use planetoid::{NeighborIndex, Neighbors, Real, Search, Vec3s};

use crate::support::{narrow, planets};

in_both_precisions!(fliers_collide_at_any_height, the_rounded_root_decides);

fn fliers_collide_at_any_height<T: Real>() {
    for planet in planets::<T>(500.0) {
        let fliers = Vec3s::from_iter(
            [[0.0, 0.0, 50.0], [1.0, 0.0, 50.0], [0.0; 3], [0.0, -2.0, 0.0]].map(narrow::<T, 3>),
        );
        let (index, mut found) =
            (NeighborIndex::in_space(&planet.inverted(), &fliers).unwrap(), Neighbors::new());
        index.find_among(Search::within(T::from(2.0)).once(), &mut found).unwrap();
        assert_eq!(found.pairs().collect::<Vec<_>>(), [(0, 1, T::from(1.0)), (2, 3, T::from(2.0))]);
    }
}

/// The first target's square is a last bit above 1, and its root is 1.
fn the_rounded_root_decides<T: Real>() {
    let aside = if size_of::<T>() == 4 { f64::from(f32::EPSILON) } else { f64::EPSILON }.sqrt();
    for planet in planets::<T>(1.0) {
        let targets = Vec3s::from_iter(
            [[1.0, aside, 0.0], [1.0, 0.0, 0.0], [1.0, 2.0 * aside, 0.0]].map(narrow::<T, 3>),
        );
        let (index, mut found) =
            (NeighborIndex::in_space(&planet, &targets).unwrap(), Neighbors::new());
        index.within(planet.center(), T::from(1.0), &mut found).unwrap();
        assert_eq!(found.distances(0), [T::from(1.0); 2]);
        assert_eq!(index.closest(planet.center(), Search::anywhere()), Ok(Some((0, T::from(1.0)))));
    }
}
