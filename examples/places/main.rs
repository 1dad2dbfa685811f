//! The farthest pair and the most isolated of the places in a CSV file.
//!
//! `cargo run --release --example places -- FILE`. A header names the file's columns, among them
//! `lat` or `latitude`, and `lon`, `lng` or `longitude`, in degrees. The file is read as UTF-8, or
//! as UTF-16 if it is marked so. In another encoding, only the accented letters of names are lost.

mod file;

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use planetoid::{Axes, Coordinate, Neighbors, Planet, Vec3s, reference};

const EARTH_KM: f64 = 6371.0088;

fn main() -> ExitCode {
    let Some(path) = std::env::args_os().nth(1).filter(|word| word != "--help") else {
        eprintln!("usage: places FILE, a CSV file with latitude and longitude columns");
        return ExitCode::FAILURE;
    };
    match run(path.as_ref()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{}: {error}", path.display());
            ExitCode::FAILURE
        }
    }
}

fn run(path: &std::path::Path) -> Result<(), Box<dyn Error>> {
    let earth = Planet::new(EARTH_KM)?.with_axes(Axes::Z_UP_RIGHT_HANDED);
    let places = file::read(&std::fs::read(path)?)?;
    let mut points = Vec3s::new();
    for &file::Place { latitude_deg, longitude_deg, .. } in &places {
        points.push(earth.position(Coordinate { latitude_deg, longitude_deg, height: 0.0 })?);
    }
    if points.len() < 2 {
        return Err(
            format!("it takes two places to make a pair, and there are {}", points.len()).into()
        );
    }
    let describe = |a: usize, b: usize, km: f64| {
        let check = reference::distance(
            &earth,
            points.get(a).unwrap_or_default(),
            points.get(b).unwrap_or_default(),
        );
        let (a, b) = (&places[a].name, &places[b].name);
        format!("{a} to {b}, {km:.3} km (by the reference, {check:.3})")
    };
    let start = Instant::now();

    // The matrix would not fit in memory, so it is seen a tile at a time.
    let mut farthest = (0, 1, 0.0);
    earth.distance_tiles(&points, &points, &mut Vec::new(), |tile| {
        for (row, distances) in tile.iter() {
            if distances.iter().fold(false, |found, &km| found | (km > farthest.2)) {
                let pairs = tile.columns.clone().zip(distances);
                farthest = pairs.fold(
                    farthest,
                    |best, (column, &km)| if km > best.2 { (row, column, km) } else { best },
                );
            }
        }
    })?;
    let pairs_time = start.elapsed();

    let mut found = Neighbors::default();
    earth.nearest_neighbors(&points, 1, &mut found)?;
    let (place, neighbor, km) =
        found.pairs().max_by(|a, b| a.2.total_cmp(&b.2)).ok_or("no neighbours")?;

    println!("Places: {}. Pairs: {}.", points.len(), points.len() * (points.len() - 1) / 2);
    println!("Farthest pair: {}", describe(farthest.0, farthest.1, farthest.2));
    println!("Most isolated: {}", describe(place as usize, neighbor as usize, km));
    eprintln!(
        "All pairs took {pairs_time:.1?} and the nearest {:.1?}, on {}.",
        start.elapsed() - pairs_time,
        earth.backend()
    );
    Ok(())
}
