//! A round map, with the plane in the middle and its heading up the page.

use bevy::{
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use planetoid::{Vec2s, Vec3s};

use crate::{
    birds::Bird,
    globe::{Globe, WATER},
    models::{PINK, YELLOW},
    pick::Picked,
    plane::Plane,
};

/// The image's width and height.
const PIXELS: u32 = 128;
/// The distance over the ground from the middle to the rim.
const RANGE: f32 = 250.0;

#[derive(Component)]
pub struct Minimap;

pub fn spawn(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    let size = Extent3d { width: PIXELS, height: PIXELS, depth_or_array_layers: 1 };
    let format = TextureFormat::Rgba8UnormSrgb;
    let image = Image::new_fill(size, TextureDimension::D2, &[0; 4], format, default());
    commands.spawn((
        Minimap,
        ImageNode::new(images.add(image)),
        Outline::new(px(2), Val::ZERO, Color::WHITE),
        Node {
            position_type: PositionType::Absolute,
            top: px(12),
            right: px(12),
            width: vh(30),
            height: vh(30),
            border_radius: BorderRadius::MAX,
            ..default()
        },
    ));
}

pub fn draw(
    globe: Res<Globe>,
    plane: Single<&Transform, With<Plane>>,
    birds: Query<&Transform, With<Bird>>,
    picked: Query<&Transform, With<Picked>>,
    minimap: Single<&ImageNode, With<Minimap>>,
    mut images: ResMut<Assets<Image>>,
) -> Result {
    let (planet, player, heading) = (globe.planet, plane.translation, *plane.forward());
    let mut image = images.get_mut(&minimap.image).ok_or("the minimap has no image")?;
    let pixels = || (0..PIXELS * PIXELS).map(|at| uvec2(at % PIXELS, at / PIXELS));

    let (mut marks, mut points): (Vec2s<f32>, _) = (pixels().map(mark_at).collect(), Vec3s::new());
    planet.from_minimap(&marks, 0.0, player, heading, &mut points)?;
    for (pixel, (height, land)) in pixels().zip(globe.survey(&points)?) {
        image.set_color_at(pixel.x, pixel.y, if height > 0.0 { land } else { WATER }.into())?;
    }

    let mut dot = |mark: [f32; 2], reach: u32, color: Srgba| -> Result {
        if Vec2::from(mark).length() < RANGE {
            let UVec2 { x, y } = pixel_at(mark.into());
            let around = |at: u32| at.saturating_sub(reach)..PIXELS.min(at + reach + 1);
            for row in around(y) {
                around(x).try_for_each(|column| image.set_color_at(column, row, color.into()))?;
            }
        }
        Ok(())
    };
    points.clear();
    points.extend(birds.iter().map(|bird| bird.translation));
    planet.to_minimap(&points, player, heading, &mut marks)?;
    marks.iter().try_for_each(|mark| dot(mark, 0, PINK))?;
    for bird in &picked {
        dot(planet.to_minimap_one(bird.translation, player, heading), 1, YELLOW)?;
    }
    dot([0.0, 0.0], 2, Srgba::BLACK)?;
    dot([0.0, 0.0], 1, Srgba::WHITE)
}

/// The step on the map from one pixel to the next. An image's rows run down, and a map's y runs up.
const STEP: Vec2 = vec2(2.0 * RANGE / PIXELS as f32, -2.0 * RANGE / PIXELS as f32);
const TOP_LEFT: Vec2 = vec2(-RANGE, RANGE);

fn mark_at(pixel: UVec2) -> Vec2 {
    TOP_LEFT + (pixel.as_vec2() + 0.5) * STEP
}

fn pixel_at(mark: Vec2) -> UVec2 {
    ((mark - TOP_LEFT) / STEP).as_uvec2()
}
