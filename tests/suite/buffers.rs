//! Owned buffers.

use planetoid::{
    Buffer, Coordinate, Coordinates, Frame, Frames, Planet, Quats, Real, Vec2s, Vec3s, gather,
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

#[test]
fn rows_are_gathered_from_buffers_and_slices() {
    let birds = Vec3s::from_iter((0..40).map(|row| [row as f32, 0.5, -row as f32]));
    let names: Vec<_> = (0..40).map(|row| row.to_string()).collect();
    let (mut picked, mut their_names) = (Vec3s::new(), Vec::new());
    gather(&birds, &[39, 0, 39], &mut picked).unwrap();
    gather(&names[..], &[39, 0, 39], &mut their_names).unwrap();
    assert_eq!((picked.z(), &their_names[0][..]), (&[-39.0, 0.0, -39.0][..], "39"));

    let refusal = "`rows` must be numbers of rows that exist, but is 40 at index 1, where `source` has length 40";
    assert_eq!(gather(&birds, &[1, 40], &mut picked).unwrap_err().to_string(), refusal);
    assert_eq!(gather(&names, &[1, 40], &mut their_names).unwrap_err().to_string(), refusal);
    assert!(gather(&Vec3s::<f32>::new(), &[0], &mut picked).is_err());
    assert_eq!((picked.len(), their_names.len()), (3, 3));
    gather(&Vec3s::<f32>::new(), &[], &mut picked).unwrap();
    assert!(picked.is_empty());
}

#[test]
fn resizing_and_retaining_match_a_vec() {
    let mut rows: Vec<_> = (0..100).map(|row| [row as f32, 1.0, -row as f32]).collect();
    let mut buffer = Vec3s::with_capacity(10);
    assert!(buffer.is_empty());
    buffer.extend(rows.iter().copied());
    for (len, modulus) in [(300, 3.0), (7, 2.0), (50, 7.0), (0, 1.0)] {
        rows.resize(len, [len as f32; 3]);
        buffer.resize(len, [len as f32; 3]);
        assert_eq!(buffer.to_rows(), rows);
        rows.retain(|row| row[0] % modulus != 0.0);
        buffer.retain(|row| row[0] % modulus != 0.0);
        assert_eq!(buffer.to_rows(), rows);
    }
}
