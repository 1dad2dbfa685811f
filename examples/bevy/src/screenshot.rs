//! `--screenshot` plays the same few ticks each time, and saves the last frame.

use std::{fs::File, path::PathBuf};

use bevy::{
    input::InputSystems,
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
    time::TimeUpdateStrategy,
    window::WindowResolution,
};
use image::ImageFormat;

use crate::{LONGEST_TICK, pick::Click};

const SIZE: UVec2 = uvec2(960, 540);
/// There is land at this pixel on both faces.
const TARGET: Vec2 = vec2(430.0, 345.0);

#[derive(Resource, Clone)]
pub struct ScreenshotPlugin(PathBuf);

impl ScreenshotPlugin {
    /// Creates the file, so that a bad path is refused before a window opens.
    pub fn new(path: PathBuf) -> Result<Self, String> {
        let plugin = Self(path);
        File::create(&plugin.0).map_err(|error| plugin.cannot_write(error))?;
        Ok(plugin)
    }

    fn cannot_write(&self, error: impl std::fmt::Display) -> String {
        format!("cannot write {}: {error}", self.0.display())
    }
}

impl Plugin for ScreenshotPlugin {
    fn build(&self, app: &mut App) {
        let world = app.world_mut();
        for mut window in world.query::<&mut Window>().iter_mut(world) {
            window.resolution = WindowResolution::from(SIZE).with_scale_factor_override(1.0);
        }
        app.insert_resource(self.clone())
            .insert_resource(TimeUpdateStrategy::ManualDuration(LONGEST_TICK))
            .add_systems(PreUpdate, play.after(InputSystems));
    }
}

fn play(mut commands: Commands, mut keys: ResMut<ButtonInput<KeyCode>>, mut frame: Local<u32>) {
    // Bevy releases every key when the window loses focus, so this is pressed on each frame.
    keys.press(KeyCode::ArrowRight);
    *frame += 1;
    // Without its `multi_threaded` feature, Bevy compiles each shader within the frame that needs
    // it. So a few frames are enough, however slow the machine is.
    match *frame {
        4 => commands.trigger(Click(TARGET)),
        5 => _ = commands.spawn(Screenshot::primary_window()).observe(save),
        _ => {}
    }
}

fn save(
    captured: On<ScreenshotCaptured>,
    file: Res<ScreenshotPlugin>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    let (frame, mut png) = (captured.image.clone().try_into_dynamic()?, Vec::new());
    frame.to_rgb8().write_to(&mut std::io::Cursor::new(&mut png), ImageFormat::Png)?;
    exit.write(match std::fs::write(&file.0, png) {
        Ok(()) => AppExit::Success,
        Err(error) => crate::fail(file.cannot_write(error)),
    });
    Ok(())
}
