//! glam and mint values go in and come out in one line each, with no feature.

use glam::{DVec3, Mat4, Quat, Vec2, Vec3, Vec3A};
use planetoid::{Planet, Quats, Transforms, Vec3s};

#[test]
fn glam_values() {
    let planet = Planet::new(2.0)
        .unwrap()
        .with_center(Vec3::X)
        .unwrap()
        .with_rotation(Quat::IDENTITY)
        .unwrap();
    assert_eq!(Vec3::from(planet.up(Vec3A::new(1.0, 2.0, 0.0))), Vec3::Y);
    assert_eq!(
        Quat::from_array(planet.orientation(Vec3::new(1.0, 2.0, 0.0), Vec3::NEG_Z)),
        Quat::IDENTITY
    );
    assert_eq!(
        Vec2::from(planet.to_map_one(planet.from_map_one(Vec2::splat(0.5), 0.0).unwrap())),
        Vec2::splat(0.5)
    );
    assert_eq!(
        planet.transform_distance(
            Mat4::IDENTITY.to_cols_array(),
            Mat4::from_rotation_y(1.0).to_cols_array()
        ),
        0.0
    );
    assert_eq!(Planet::new(2.0).unwrap().height(DVec3::Z * 3.0), 1.0);
}

#[test]
fn glam_slices() {
    let (planet, mut slice) = (Planet::new(2.0).unwrap(), [Vec3::Y * 4.0, Vec3::X]);
    let mut points = Vec3s::<f32>::from(bytemuck::cast_slice(&slice));
    assert_eq!(points, slice.iter().map(|&point| Vec3A::from(point)).collect());
    planet.set_heights(&mut points, 0.0).unwrap();
    points.copy_to_rows(bytemuck::cast_slice_mut(&mut slice)).unwrap();
    assert_eq!(slice, [Vec3::Y * 2.0, Vec3::X * 2.0]);

    let (mut quats, mut rotations) = (Quats::new(), [Quat::NAN; 2]);
    planet.orientations(&points, Vec3::NEG_Z, &mut quats).unwrap();
    quats.copy_to_rows(bytemuck::cast_slice_mut(&mut rotations)).unwrap();
    assert_eq!(quats, Quats::from(bytemuck::cast_slice(&rotations)));

    let (matrices, mut out) = (rotations.map(Mat4::from_quat), Vec::new());
    let transforms = Transforms::column_major(bytemuck::cast_slice(&matrices));
    planet.transform_distance_matrix(transforms, transforms, &mut out).unwrap();
    assert!((out[1] - std::f32::consts::PI).abs() < 1e-5);
}

#[test]
fn mint_values_and_slices() {
    let (point, unturned) = (
        mint::Point3 { x: 0.0_f32, y: 2.0, z: 0.0 },
        mint::Quaternion { v: [0.0; 3].into(), s: 1.0 },
    );
    let planet = Planet::new(2.0).unwrap().with_rotation(unturned).unwrap();
    assert_eq!(mint::Vector3::from(planet.up(point)), mint::Vector3 { x: 0.0, y: 1.0, z: 0.0 });
    assert_eq!(mint::Quaternion::from(planet.orientation(point, [0.0, 0.0, -1.0])), unturned);

    let points: Vec3s<f32> = [point; 3].into_iter().collect();
    assert_eq!(points.iter().map(mint::Point3::from).collect::<Vec<_>>(), [point; 3]);
    let quats: Quats<f32> = [unturned; 3].into_iter().collect();
    assert_eq!(quats.iter().map(mint::Quaternion::from).collect::<Vec<_>>(), [unturned; 3]);

    let tilted = Mat4::from_rotation_x(0.5) * Mat4::from_rotation_z(0.5);
    let columns = mint::ColumnMatrix4::from(tilted.to_cols_array());
    let (rows, mut out): (Vec<[f32; 16]>, _) =
        ([mint::RowMatrix4::from(columns); 2].map(Into::into).into(), Vec::new());
    planet
        .transform_distances(
            Transforms::row_major(&rows),
            Transforms::column_major(&[columns.into()]),
            &mut out,
        )
        .unwrap();
    assert_eq!(out, [0.0; 2]);
}
