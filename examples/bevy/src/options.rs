//! The command line.

use std::{ffi::OsString, path::PathBuf};

pub const USAGE: &str = "Options:
  --outside          Fly round a little planet, not inside a hollow one
  --screenshot FILE  Fly a fixed path, dig a crater, save a frame as a PNG and exit
  --help             Print this";

pub const CONTROLS: &str = "Left, Right: turn   Up, Down: climb, dive   Space: boost
Click: pick a bird, or dig a crater";

#[derive(Default)]
pub struct Options {
    pub outside: bool,
    pub screenshot: Option<PathBuf>,
    pub help: bool,
}

impl Options {
    pub fn parse(mut args: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let mut options = Self::default();
        while let Some(arg) = args.next() {
            match arg.to_str() {
                Some("--outside") => options.outside = true,
                Some("--screenshot") => {
                    let file = args.next().filter(|file| !file.to_string_lossy().starts_with("--"));
                    options.screenshot = Some(file.ok_or("--screenshot needs a file name")?.into());
                }
                Some("--help" | "-h") => options.help = true,
                _ => return Err(format!("unknown option {}\n\n{USAGE}", arg.display())),
            }
        }
        Ok(options)
    }
}
