//! Runs the game and looks at what it draws. This needs a display, which `.ci/engine` provides.

use std::{ops::Range, path::Path, process::Command};

use bevy::color::{Hsva, Srgba};

/// What a frame must show: its name, its hues, and the least share of the view that it covers.
/// Trees, sand, rock and the plane have none of these hues, or are too grey to count.
const SIGHTS: [(&str, Range<f32>, f32); 4] = [
    ("ground", 80.0..120.0, 0.1),
    ("sea", 200.0..225.0, 0.03),
    ("birds", 310.0..345.0, 0.0005),
    // With the winding reversed, a little planet shows the ground and the sea of its far side. The
    // crater is on the near side.
    ("crater", 10.0..28.0, 0.001),
];

fn game(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_planetoid-bevy-example"));
    command.args(args).current_dir(env!("CARGO_TARGET_TMPDIR"));
    command
}

fn check_frame(file: &str, args: &[&str]) {
    let run = game(args).args(["--screenshot", file]).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(file);
    let frame = image::open(&path).unwrap().to_rgb8();

    // The minimap has all the same colours, so the right quarter of the frame is left out.
    let view: Vec<Hsva> = frame
        .enumerate_pixels()
        .filter(|&(x, ..)| x < frame.width() * 3 / 4)
        .map(|(.., &image::Rgb([r, g, b]))| Srgba::rgb_u8(r, g, b).into())
        .collect();
    let mut missing = Vec::new();
    for (name, hues, least) in SIGHTS {
        let shows = |it: &&Hsva| hues.contains(&it.hue) && it.saturation > 0.4 && it.value > 0.25;
        let share = view.iter().filter(shows).count() as f32 / view.len() as f32;
        println!("{file}: {:.2}% {name}", 100.0 * share);
        if share < least {
            missing.push(name);
        }
    }
    assert!(missing.is_empty(), "{} lacks {missing:?}", path.display());
}

#[test]
fn a_hollow_planet_is_drawn() {
    check_frame("inside.png", &[]);
}

#[test]
fn a_little_planet_is_drawn() {
    check_frame("outside.png", &["--outside"]);
}

#[test]
fn bad_arguments_are_refused() {
    for (args, message) in [
        (&["--inside"][..], "error: unknown option --inside"),
        (&["--screenshot"], "error: --screenshot needs a file name"),
        (&["--screenshot", "--outside"], "error: --screenshot needs a file name"),
        (&["--screenshot", "missing/frame.png"], "error: cannot write missing/frame.png: "),
    ] {
        let run = game(args).output().unwrap();
        let said = String::from_utf8_lossy(&run.stderr);
        assert!(run.status.code() == Some(1) && said.starts_with(message), "{args:?}: {said}");
    }
}
