//! Latitude, longitude, height and bearing, of the plane and of the picked bird.

use bevy::prelude::*;
use planetoid::{Coordinate, Planet};

use crate::{globe::Globe, options::CONTROLS, pick::Picked, plane::Plane};

#[derive(Component)]
pub struct Readout;

pub fn spawn(mut commands: Commands) {
    let panel = |text: &str, top, bottom| {
        let (position_type, padding) = (PositionType::Absolute, UiRect::all(px(6)));
        (
            Text::new(text),
            TextFont { font_size: FontSize::Px(14.0), ..default() },
            BackgroundColor(Color::BLACK.with_alpha(0.7)),
            Node { position_type, padding, left: px(10), top, bottom, ..default() },
        )
    };
    commands.spawn((Readout, panel("", px(10), Val::Auto)));
    commands.spawn(panel(CONTROLS, Val::Auto, px(10)));
}

pub fn write(
    globe: Res<Globe>,
    plane: Single<&Transform, With<Plane>>,
    bird: Option<Single<&Transform, With<Picked>>>,
    mut text: Single<&mut Text, With<Readout>>,
) {
    text.0 = format!("Plane {}", describe(&globe.planet, &plane));
    if let Some(bird) = bird {
        text.0 += &format!("\nBird  {}", describe(&globe.planet, &bird));
    }
}

fn describe(planet: &Planet<f32>, flier: &Transform) -> String {
    let Coordinate { latitude_deg, longitude_deg, height } = planet.coordinate(flier.translation);
    let ahead = flier.translation + *flier.forward();
    let bearing = planet.bearing(flier.translation, ahead).round() % 360.0;
    format!(
        "lat {latitude_deg:5.1}  lon {longitude_deg:6.1}  height {height:3.0} m  bearing {bearing:03}"
    )
}
