//! A camera that chases the plane, and the light.

use bevy::{prelude::*, render::view::Tonemapping};

use crate::{globe::Globe, plane::Plane};

/// Where the camera is, from the plane, in the camera's own axes.
const OFFSET: Vec3 = vec3(0.0, 5.0, 14.0);
const CLEARANCE: f32 = 2.0;

pub fn spawn(mut commands: Commands, globe: Res<Globe>, plane: Single<&Transform, With<Plane>>) {
    let haze = Color::srgba(0.7, 0.82, 0.95, 0.45);
    commands.insert_resource(ClearColor(Color::srgb(0.02, 0.02, 0.05)));
    commands.spawn((
        Camera3d::default(),
        Projection::Perspective(PerspectiveProjection { fov: 1.35, ..default() }),
        Transform::from_rotation(view(&globe, &plane)),
        Tonemapping::Linear,
        DistanceFog {
            color: haze,
            falloff: FogFalloff::Linear { start: 80.0, end: 700.0 },
            ..default()
        },
        AmbientLight { brightness: 350.0, ..default() },
        // No fixed sun could light all of a planet, so this one shines over the camera's shoulder.
        children![(
            DirectionalLight { illuminance: 2400.0, ..default() },
            Transform::default().looking_to(vec3(0.7, -0.7, -0.6), Vec3::Y),
        )],
    ));
}

pub fn follow(
    time: Res<Time>,
    globe: Res<Globe>,
    plane: Single<&Transform, With<Plane>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Plane>)>,
) -> Result {
    camera.rotation.smooth_nudge(&view(&globe, &plane), 4.0, time.delta_secs());
    let behind = plane.translation + camera.rotation * OFFSET;
    let (surface, _) = globe.surface(behind)?;
    let floor = surface + CLEARANCE;
    camera.translation = globe.planet.clamp_height(behind, floor, f32::INFINITY).into();
    Ok(())
}

/// The camera looks down on a little planet, whose ground falls away.
fn view(globe: &Globe, plane: &Transform) -> Quat {
    plane.rotation * Quat::from_rotation_x(if globe.planet.is_inverted() { 0.0 } else { -0.65 })
}
