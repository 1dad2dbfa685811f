//! Owned buffers.

use planetoid::{
    Buffer, Coordinate, Coordinates, Frame, Frames, Planet, Quats, Real, Vec2s, Vec3s,
};

in_both_precisions!(rows_and_columns_convert_both_ways, growing_keeps_rows_and_alignment);

fn rows<T: Real, const N: usize>(len: usize) -> Vec<[T; N]> {
    (0..len).map(|row| std::array::from_fn(|column| T::from((row * N + column) as f32))).collect()
}

fn rows_and_columns_convert_both_ways<T: Real>() {
    fn check<T: Real, const N: usize>() {
        let mut buffer = Buffer::new();
        for len in (0..140).chain([1000, 3]) {
            let rows = rows::<T, N>(len);
            buffer.copy_from_rows(&rows);
            assert_eq!(buffer, rows.iter().copied().collect());
            assert_eq!((buffer.to_rows(), buffer.iter().collect()), (rows.clone(), rows));
        }
    }
    check::<T, 2>();
    check::<T, 3>();
    check::<T, 4>();
}

fn growing_keeps_rows_and_alignment<T: Real>() {
    let (rows, mut buffer) = (rows::<T, 3>(5000), Vec3s::new());
    for &row in &rows {
        buffer.push(row);
        assert!(buffer.columns().iter().all(|column| column.as_ptr().addr().is_multiple_of(64)));
    }
    assert_eq!(buffer.clone().to_rows(), rows);
    // An iterator that does not say how long it is.
    assert_eq!(rows.iter().copied().filter(|_| true).collect::<Vec3s<T>>(), buffer);
}

#[test]
fn rows_can_be_changed_and_removed() {
    let mut buffer = Vec3s::<f32>::from(&rows(4)[..]);
    assert_eq!(buffer.swap_remove(1), [3.0, 4.0, 5.0]);
    buffer.set(2, [-1.0; 3]);
    buffer.columns_mut()[2][0] = 8.0;
    buffer.extend([[5.0; 3], [6.0; 3]]);
    buffer.truncate(4);
    buffer.truncate(9);
    assert_eq!(
        format!("{buffer:?}"),
        "[[0.0, 1.0, 8.0], [9.0, 10.0, 11.0], [-1.0, -1.0, -1.0], [5.0, 5.0, 5.0]]"
    );
    assert_eq!((buffer.len(), buffer.get(4), buffer.is_empty()), (4, None, false));
    assert_eq!(((&buffer).into_iter().next_back(), buffer.iter().len()), (Some([5.0; 3]), 4));
    assert_ne!(buffer, Vec3s::from(&rows(4)[..]));
    buffer.clear();
    assert_eq!(buffer, Vec3s::default());
}

#[test]
fn columns_have_their_names() {
    let (flat, quats) = (Vec2s::<f32>::from(&rows(1)[..]), Quats::<f32>::from(&rows(1)[..]));
    assert_eq!(
        [flat.x(), flat.y(), quats.x(), quats.y(), quats.z(), quats.w()].concat(),
        [0.0, 1.0, 0.0, 1.0, 2.0, 3.0]
    );

    let coordinate = Coordinate { latitude_deg: 1.0_f32, longitude_deg: 2.0, height: 3.0 };
    let mut places = Coordinates::from_iter([coordinate]);
    assert_eq!(
        ([places.latitude_deg(), places.longitude_deg(), places.height()].concat(), places.get(0)),
        (vec![1.0, 2.0, 3.0], Some(coordinate))
    );
    places.columns_mut()[2][0] = 4.0;
    assert_eq!(places.columns().concat(), [1.0, 2.0, 4.0]);

    let [up, north, east] = rows::<f32, 3>(3).try_into().unwrap();
    let mut frames = Frames::from_iter([Frame { up, north, east }]);
    assert_eq!(
        [frames.up().0.concat(), frames.north().0.concat(), frames.east().0.concat()],
        [up, north, east]
    );
    frames.columns_mut()[8][0] = -1.0;
    assert_eq!((frames.columns()[8], frames.get(0).unwrap().east), (&[-1.0][..], [6.0, 7.0, -1.0]));
}

#[test]
#[expect(clippy::needless_borrows_for_generic_args, reason = "users write it this way")]
fn references_can_be_passed_again() {
    fn land(planet: &Planet<f32>, birds: &mut Vec3s<f32>, heights: &mut Vec<f32>) {
        planet.heights(&birds, heights).unwrap();
        planet.set_heights(birds, &heights).unwrap();
        planet.set_heights(birds, 0.5).unwrap();
        planet.heights(&birds, heights).unwrap();
    }
    let (planet, mut birds, mut heights) =
        (Planet::new(1.0).unwrap(), Vec3s::from_iter([[0.0, 4.0, 0.0]]), Vec::new());
    land(&planet, &mut birds, &mut heights);
    assert_eq!(heights, [0.5]);
    let (birds, mut heights) = (&birds, &mut heights);
    planet.inverted().heights(&birds, &mut heights).unwrap();
    assert_eq!(heights, &[-0.5]);
}

#[test]
fn an_output_is_resized_both_ways() {
    let (planet, mut heights, mut ups) = (Planet::new(1.0_f32).unwrap(), Vec::new(), Vec3s::new());
    for len in [100, 3, 101, 4000, 0] {
        let points = Vec3s::from(&rows(len)[..]);
        planet.heights(&points, &mut heights).unwrap();
        planet.ups(&points, &mut ups).unwrap();
        assert_eq!(heights, points.iter().map(|point| planet.height(point)).collect::<Vec<_>>());
        assert_eq!(ups, points.iter().map(|point| planet.up(point)).collect());
    }
}
