//! A small Bevy game inside a hollow planet, or on a little one.
//!
//! `cargo run --release --manifest-path examples/bevy/Cargo.toml -- --help` lists the controls.
//!
//! Start with `globe`, which holds the planet, and then read `ground`, `plane` and `birds`.
//! `models`, `options` and `screenshot` make no call to planetoid.

mod birds;
mod camera;
mod globe;
mod ground;
mod minimap;
mod models;
mod options;
mod pick;
mod plane;
mod readout;
mod screenshot;
#[cfg(test)]
mod tests;
mod trees;

use std::time::Duration;

use bevy::prelude::*;

use crate::{globe::Globe, models::Paint, options::Options, screenshot::ScreenshotPlugin};

/// After a slow frame, the game slows down so as not to take a longer step than this.
const LONGEST_TICK: Duration = Duration::from_millis(100);

fn main() -> AppExit {
    run().unwrap_or_else(fail)
}

fn fail(error: impl std::fmt::Display) -> AppExit {
    eprintln!("error: {error}");
    AppExit::error()
}

fn run() -> Result<AppExit, Box<dyn std::error::Error>> {
    let options = Options::parse(std::env::args_os().skip(1))?;
    if options.help {
        println!("{}\n\n{}", options::USAGE, options::CONTROLS);
        return Ok(AppExit::Success);
    }
    let screenshot = options.screenshot.map(ScreenshotPlugin::new).transpose()?;

    let window = Window { title: "planetoid".into(), ..default() };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .insert_resource(Time::<Virtual>::from_max_delta(LONGEST_TICK))
        .insert_resource(Globe::new(options.outside)?)
        .init_resource::<Paint>()
        .add_systems(Startup, (ground::spawn, trees::spawn, birds::spawn, plane::spawn))
        .add_systems(Startup, (camera::spawn.after(plane::spawn), readout::spawn, minimap::spawn))
        // A click comes first, because it aims at the frame that is on the screen.
        .add_systems(
            Update,
            (pick::click, birds::fly, plane::fly, camera::follow, readout::write, minimap::draw)
                .chain(),
        )
        .add_observer(pick::pick)
        .add_observer(ground::dig)
        .add_observer(trees::fell);
    if let Some(screenshot) = screenshot {
        app.add_plugins(screenshot);
    }
    Ok(app.run())
}
