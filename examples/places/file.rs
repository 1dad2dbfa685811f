//! Reads places from a table, as people and spreadsheets save one.

use csv::{ReaderBuilder, StringRecord};

const LATITUDES: &[&str] = &["latitude_deg", "latitude", "lat"];
const LONGITUDES: &[&str] = &["longitude_deg", "longitude", "lon", "lng", "long"];

#[derive(Debug, PartialEq)]
pub struct Place {
    /// The row's first word, or else its line.
    pub name: String,
    pub latitude_deg: f64,
    pub longitude_deg: f64,
}

pub fn read(bytes: &[u8]) -> Result<Vec<Place>, String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (title_lines, delimiter) = find_header(&text).ok_or_else(|| {
        format!("no line names both a column of {LATITUDES:?} and one of {LONGITUDES:?}")
    })?;
    let table = text.splitn(title_lines + 1, '\n').last().unwrap_or_default();
    let rows = rows(table, delimiter, title_lines)?;
    let ((header_line, header), rows) = rows.split_first().ok_or("there is no header")?;
    let column = |names: &[&str]| {
        let matching = Vec::from_iter((0..header.len()).filter(|&at| is_among(&header[at], names)));
        match matching[..] {
            [at] => Ok(at),
            _ => Err(format!("line {header_line}: exactly one column must be among {names:?}")),
        }
    };
    let (latitude, longitude) = (column(LATITUDES)?, column(LONGITUDES)?);

    let place = |(line, row): &(usize, StringRecord)| {
        if row.len() != header.len() {
            let (found, expected) = (row.len(), header.len());
            return Err(format!("line {line}: {found} fields, but the header has {expected}"));
        }
        let degrees = |at: usize, limit: f64| {
            degrees(&row[at], limit).map_err(|why| format!("line {line}: {} {why}", &header[at]))
        };
        let word = row.iter().find(|field| field.contains(char::is_alphabetic));
        Ok(Place {
            name: word.map_or_else(|| format!("line {line}"), String::from),
            latitude_deg: degrees(latitude, 90.0)?,
            longitude_deg: degrees(longitude, 360.0)?,
        })
    };
    rows.iter().map(place).collect()
}

fn is_among(field: &str, names: &[&str]) -> bool {
    let field = field.trim().trim_matches('"').replace([' ', '-'], "_");
    names.iter().any(|name| name.eq_ignore_ascii_case(&field))
}

/// The number of lines above the header, and the delimiter that it uses.
fn find_header(text: &str) -> Option<(usize, u8)> {
    text.lines().enumerate().find_map(|(above, line)| {
        let has = |delimiter, names| line.split(char::from(delimiter)).any(|f| is_among(f, names));
        let delimiter = b",;\t|".iter().find(|&&d| has(d, LATITUDES) && has(d, LONGITUDES))?;
        Some((above, *delimiter))
    })
}

/// The rows that are not blank, each with its line in the file.
fn rows(table: &str, delimiter: u8, above: usize) -> Result<Vec<(usize, StringRecord)>, String> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    let mut reader = builder.from_reader(table.as_bytes());
    let (mut rows, mut row) = (Vec::new(), StringRecord::new());
    loop {
        let start = reader.position().clone();
        if !reader.read_record(&mut row).map_err(|error| error.to_string())? {
            return Ok(rows);
        }
        let raw = &table[start.byte() as usize..reader.position().byte() as usize];
        let blank_lines = raw.len() - raw.trim_start_matches('\n').len();
        let line = above + start.line() as usize + blank_lines;
        // The reader forgives an open quote, and takes the rows below into that field.
        let is_quoted = |field: &str| raw.contains(&format!("\"{}\"", field.replace('"', "\"\"")));
        if row.iter().any(|field| field.contains('\n') && !is_quoted(field)) {
            return Err(format!("line {line}: a quote is not closed"));
        }
        row.trim();
        if row.iter().any(|field| !field.is_empty()) {
            rows.push((line, row.clone()));
        }
    }
}

fn degrees(field: &str, limit: f64) -> Result<f64, String> {
    match field.replace(',', ".").replace('−', "-").parse::<f64>() {
        Ok(degrees) if degrees.abs() <= limit => Ok(degrees),
        Ok(degrees) if degrees.is_finite() => Err(format!(
            "{field} is beyond ±{limit} degrees; is a decimal point lost, or are columns swapped?"
        )),
        _ => Err(format!("is {field:?}, not a number of degrees such as -12.5")),
    }
}
