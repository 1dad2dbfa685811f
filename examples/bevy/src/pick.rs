//! A click picks the first thing under the mouse: a bird, or land to dig.

use bevy::prelude::*;
use planetoid::{NeighborIndex, Search, Vec3s};

use crate::{
    birds::Bird,
    globe::Globe,
    ground::Dig,
    models::{self, PINK, YELLOW},
};

/// A bird is picked by a ray that passes this near.
const BIRD_RADIUS: f32 = 2.0;

/// A click at this point of the window, in logical pixels from its top left.
#[derive(Event)]
pub struct Click(pub Vec2);

/// The last bird that was clicked.
#[derive(Component)]
pub struct Picked;

pub fn click(
    mut commands: Commands,
    mouse: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
) {
    if mouse.just_pressed(MouseButton::Left)
        && let Some(cursor) = window.cursor_position()
    {
        commands.trigger(Click(cursor));
    }
}

pub fn pick(
    click: On<Click>,
    mut commands: Commands,
    globe: Res<Globe>,
    camera: Single<(&Camera, &GlobalTransform)>,
    birds: Query<(Entity, &Transform), With<Bird>>,
    picked: Query<Entity, With<Picked>>,
    mut meshes: ResMut<Assets<Mesh>>,
) -> Result {
    let (planet, (camera, pose)) = (globe.planet, *camera);
    let ray = camera.viewport_to_world(pose, click.0)?;
    let (eye, toward) = (ray.origin, ray.direction.to_array());
    let to_water = planet.cast_ray(&globe.sea, eye, toward, f32::INFINITY)?;
    let to_land = planet.cast_ray(&globe.land, eye, toward, to_water)?;

    // The search stops where the ray does, so a bird behind a hill cannot be picked.
    let (entities, positions): (Vec<_>, Vec3s<f32>) =
        birds.iter().map(|(bird, transform)| (bird, transform.translation)).unzip();
    let search = Search::within(BIRD_RADIUS).along(toward, to_land.min(to_water));
    if let Some((row, _)) = NeighborIndex::in_space(&planet, &positions)?.closest(eye, search)? {
        for bird in &picked {
            let plain = meshes.add(models::bird(PINK)?);
            commands.entity(bird).remove::<Picked>().insert(Mesh3d(plain));
        }
        let marked = meshes.add(models::bird(YELLOW)?.scaled_by(Vec3::splat(2.5)));
        commands.entity(entities[row as usize]).insert((Picked, Mesh3d(marked)));
    } else if to_land.is_finite() {
        commands.trigger(Dig(ray.get_point(to_land)));
    }
    Ok(())
}
