//! Searches and sums that mean nothing say why, and change nothing.

use planetoid::{
    Columns, Error, Falloff, NeighborIndex, Neighbors, Planet, Scratch, Search, Sum, Vec3s,
};

fn index() -> NeighborIndex<f32> {
    let units = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0], [9.0, 0.0, 100.0]]);
    NeighborIndex::in_space(&Planet::new(100.0).unwrap(), &units).unwrap()
}

#[track_caller]
fn assert_says<V: std::fmt::Debug>(outcome: Result<V, Error>, cause: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_search_that_means_nothing_is_refused() {
    let (mut index, mut found) = (index(), Neighbors::new());
    index.find_among(Search::within(4.0), &mut found).unwrap();
    let unset = [
        (Search::touching(0.0), "from `set_radii`"),
        (Search::anywhere().matching(1), "from `set_groups`"),
    ];
    for (search, cause) in unset {
        assert_says(index.find_among(search, &mut found), cause);
        assert_says(index.closest([0.0; 3], search), cause);
    }
    index.set_groups(&[1, 2, 4]).unwrap();
    index.set_radii(1.0).unwrap();
    for (search, cause) in [
        (
            Search::within(&[1.0, -2.0, f32::NAN]),
            "`radius` must be zero or more, but is -2.0 in row 1",
        ),
        (
            Search::touching(&[1.0, 0.0, f32::NAN]),
            "`gap` must be zero or more, but is NaN in row 2",
        ),
        (Search::touching(-1.0), "`gap` must be zero or more, but is -1.0"),
        (
            Search::within(&[1.0, 2.0]),
            "`radius` has length 2, but must have length 3 to match `targets`",
        ),
        (Search::anywhere().matching(&[1]), "`masks` has length 1"),
        (Search::within(1.0).nearest(1).once(), "`once` with `nearest`"),
        (Search::within(&[1.0; 3]).once(), "`once` with a column of reaches"),
    ] {
        assert_says(index.find_among(search, &mut found), cause);
    }
    assert_says(
        index.find([0.0; 3], Search::within(1.0).once(), &mut found),
        "`once` from other points",
    );
    assert_says(index.closest([0.0; 3], Search::within(&[1.0; 3])), "length 1 to match `points`");
    assert_eq!(found.pairs().collect::<Vec<_>>(), [(0, 1, 3.0), (1, 0, 3.0)]);
}

#[test]
fn bad_groups_radii_or_targets_leave_the_index_as_it_was() {
    let (mut index, planet) = (index(), Planet::new(1.0).unwrap());
    index.set_groups(&[1, 2, 4]).unwrap();
    index.set_radii(&[1.0, 1.0, 5.0]).unwrap();
    assert_says(index.set_groups(&[1, 2]), "`groups` has length 2");
    assert_says(
        index.set_radii(&[1.0, 1.0, -1.0]),
        "`radii` must be zero or more, but is -1.0 in row 2",
    );
    assert_says(index.set_radii(&[1.0]), "`radii` has length 1");
    assert_says(index.rebuild(&planet, Columns([&[1.0], &[1.0], &[]])), "differ in length");
    let search = Search::touching(0.0).matching(4);
    assert_eq!(index.closest([4.0, 0.0, 100.0], search), Ok(Some((2, 5.0))));

    index.rebuild(&planet, [0.0, 0.0, 3.0]).unwrap();
    assert_says(index.closest([0.0; 3], search), "from `set_radii`");
    assert_says(index.closest([0.0; 3], Search::anywhere().matching(4)), "from `set_groups`");
    assert_eq!(index.closest([0.0, 0.0, 1.0], Search::anywhere()), Ok(Some((0, 2.0))));
}

#[test]
fn a_sum_that_means_nothing_is_refused() {
    let (mut index, mut scratch) = (index(), Scratch::new());
    index.set_radii(&[1.0, 1.0, f32::INFINITY]).unwrap();
    let (mut first, mut second) = (vec![7.0], vec![7.0]);
    let within = Search::within(4.0);
    for (search, falloff, cause) in [
        (within.once(), Falloff::Linear(1.0), "`once`"),
        (Search::anywhere().nearest(1), Falloff::Overlap, "`anywhere`"),
        (Search::within(f32::INFINITY), Falloff::Overlap, "of reach inf"),
        (Search::within(f32::MAX), Falloff::Overlap, "of reach 3.4028235e38"),
        (Search::within(&[1.0, f32::INFINITY, 1.0]), Falloff::Overlap, "of reach inf in row 1"),
        (Search::touching(0.0), Falloff::Overlap, "with a radius of inf"),
        (within, Falloff::Linear(0.0), "above zero, but is Linear(0.0)"),
        (within, Falloff::Smooth(f32::NAN), "above zero"),
        (within, Falloff::InverseSquare { near: 0.0 }, "above zero"),
    ] {
        let sums = &mut [Sum::weights(&mut first), Sum::weights(&mut second).weighted(falloff)];
        assert_says(index.sum_among(search, sums, &mut scratch), cause);
    }
    let sums = &mut [Sum::weights(&mut first), Sum::values(&[1.0; 2], &mut second)];
    assert_says(index.sum_among(within, sums, &mut scratch), "`values` has length 2");
    let mut short = [0.0; 2];
    let sums = &mut [Sum::weights(&mut first), Sum::weights(&mut short)];
    assert_says(index.sum_among(within, sums, &mut scratch), "`out` has length 2");
    assert_eq!((first, second), (vec![7.0], vec![7.0]));
    assert_eq!(index.sum_among(within, &mut [], &mut scratch), Ok(()));
}

#[test]
fn an_aim_that_means_nothing_is_refused() {
    let (index, mut found) = (index(), Neighbors::new());
    index.find_among(Search::within(4.0), &mut found).unwrap();
    let (near, east, two) = (Search::within(1.0), glam::Vec3::X, Vec3s::from_iter([[1.0; 3]; 2]));
    for (search, cause) in [
        (near.facing(east, &[0.0, 180.5, 1.0]), "must be from 0 to 180, but is 180.5 in row 1"),
        (
            near.facing(east, &[0.0, 1.0, f32::NAN]),
            "`half_angles_deg` must be from 0 to 180, but is NaN in row 2",
        ),
        (near.facing(east, -1.0), "must be from 0 to 180, but is -1.0"),
        (near.facing(east, &[1.0]), "`half_angles_deg` has length 1"),
        (near.facing(&two, 1.0), "`forwards` has length 2"),
        (near.facing(Columns([&[1.0; 3], &[1.0; 3], &[]]), 1.0), "`forwards` has length 0"),
        (near.facing(east, 1.0).once(), "`once` with `facing`"),
        (
            near.along(east, &[0.0, -1.0, 1.0]),
            "`ranges` must be zero or more, but is -1.0 in row 1",
        ),
        (near.along(east, f32::NAN), "`ranges` must be zero or more, but is NaN"),
        (near.along(&two, 1.0), "`directions` has length 2"),
        (near.along(east, 1.0).once(), "`once` with `along`"),
        (near.along(east, 1.0).facing(east, 1.0), "`along` with `facing`"),
        (Search::anywhere().along(east, 1.0), "`anywhere`"),
    ] {
        assert_says(index.find_among(search, &mut found), cause);
    }
    let (ray, mut counts) = (near.along(east, 1.0), vec![7.0]);
    assert_says(
        index.sum_among(ray, &mut [Sum::weights(&mut counts)], &mut Scratch::new()),
        "`along`",
    );
    let on_surface = NeighborIndex::new(&Planet::new(1.0).unwrap(), &two).unwrap();
    assert_says(on_surface.find_among(ray, &mut found), "`along` on a surface index");
    assert_eq!((found.total(), counts), (2, vec![7.0]));
}
