//! The farthest pair and the most isolated of the places in a CSV file.
//!
//! `cargo run --release --example places -- FILE`. The first line of the file names its columns,
//! among them `latitude_deg` and `longitude_deg`. A row's first word, if any, names it.

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use planetoid::{Axes, Coordinate, Neighbors, Planet, Vec3s, reference};

const EARTH_KM: f64 = 6371.0088;

fn main() -> ExitCode {
    let Some(path) = std::env::args_os().nth(1) else {
        eprintln!("usage: places FILE, a CSV file with latitude_deg and longitude_deg columns");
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
    let (names, points) = read(&std::fs::read(path)?, &earth)?;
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
        format!("{} to {}, {km:.3} km (by the reference, {check:.3})", names[a], names[b])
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

    println!("{} places, {} pairs", points.len(), points.len() * (points.len() - 1) / 2);
    println!("Farthest pair: {}", describe(farthest.0, farthest.1, farthest.2));
    println!("Most isolated: {}", describe(place as usize, neighbor as usize, km));
    eprintln!(
        "All pairs took {pairs_time:.1?} and the nearest {:.1?}, on {}.",
        start.elapsed() - pairs_time,
        earth.backend()
    );
    Ok(())
}

fn read(bytes: &[u8], earth: &Planet<f64>) -> Result<(Vec<String>, Vec3s<f64>), String> {
    let mut file = csv::ReaderBuilder::new().trim(csv::Trim::All).flexible(true).from_reader(bytes);
    let header = file.headers().map_err(|error| error.to_string())?.clone();
    let column = |name: &str| {
        let matching: Vec<_> =
            (0..header.len()).filter(|&at| header[at].eq_ignore_ascii_case(name)).collect();
        let listed: Vec<_> = header.iter().collect();
        match matching[..] {
            [at] => Ok(at),
            _ => Err(format!(
                "line 1: expected one `{name}` among comma-separated columns, but found {listed:?}"
            )),
        }
    };
    let (latitude, longitude) = (column("latitude_deg")?, column("longitude_deg")?);

    let (mut names, mut points) = (Vec::new(), Vec3s::new());
    for record in file.records() {
        let record = record.map_err(|error| error.to_string())?;
        if record.iter().all(str::is_empty) {
            continue;
        }
        let line = record.position().map_or(0, csv::Position::line);
        if record.len() != header.len() {
            return Err(format!(
                "line {line}: {} fields, but line 1 has {}",
                record.len(),
                header.len()
            ));
        }
        let number = |at: usize| {
            let number = record[at].parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| {
                format!(
                    "line {line}: {} is {:?}, not a number of degrees such as -12.5",
                    &header[at], &record[at]
                )
            })
        };
        let place = Coordinate {
            latitude_deg: number(latitude)?,
            longitude_deg: number(longitude)?,
            height: 0.0,
        };
        let beyond = |_| {
            format!(
                "line {line}: latitude {} is beyond ±90 degrees; are the columns swapped?",
                place.latitude_deg
            )
        };
        points.push(earth.position(place).map_err(beyond)?);
        let word = record.iter().find(|field| field.contains(char::is_alphabetic));
        names.push(word.map_or_else(|| format!("line {line}"), String::from));
    }
    Ok((names, points))
}
