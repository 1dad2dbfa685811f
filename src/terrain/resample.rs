//! Resamples an equirectangular image of the whole world onto the cube grid.
//!
//! The image is taken as bilinear between the middles of its pixels. Each sample is the mean of that
//! surface under a tent filter, which reaches one cell each way on the sphere. Toward the poles that
//! takes in ever more columns, so no pixel falls between samples.

use std::f64::consts::PI;

use super::Terrain;
use super::checks::{check_fits, check_height};
use super::construct::sampled;
use crate::driver::Context;
use crate::kernels::maps::ToMap;
use crate::math::Sphere;
use crate::real::compiled;
use crate::{Error, Real};

compiled! {
    /// The terrain of an image, for the planet `sphere`. `globe` is a unit planet at the origin with
    /// the same axes, inverted if that is, which turns directions into map coordinates. With no `resolution`,
    /// cells are as large as the pixels at the equator.
    pub fn terrain<T>(
        sphere: &Sphere<T>,
        globe: &Context<f64>,
        width: usize,
        heights: &[T],
        resolution: Option<u32>,
    ) -> Result<Terrain<T>, Error> {
        let image = Image::new(width, heights)?;
        for (index, &height) in heights.iter().enumerate() {
            check_height(
                "heights",
                height,
                format_args!("in column {} of row {}", index % width, index / width),
            )?;
            check_fits("heights", sphere, height)?;
        }
        let resolution = resolution.unwrap_or(width.div_ceil(4).max(image.rows.div_ceil(2)) as u32);
        sampled(resolution, &mut |direction| {
            T::from_f64(image.filtered(ToMap::one(globe, direction), resolution))
        })
    }
}

struct Image<'a, T> {
    pixels: &'a [T],
    width: usize,
    rows: usize,
    /// The heights at the north pole and the south.
    poles: [f64; 2],
}

impl<'a, T: Real> Image<'a, T> {
    fn new(width: usize, pixels: &'a [T]) -> Result<Self, Error> {
        let most = Terrain::<T>::MAX_RESOLUTION as usize;
        Error::unless((1..=4 * most).contains(&width), "width", "from 1 to 16384", width)?;
        let rows = pixels.len() / width;
        Error::unless(
            (1..=2 * most).contains(&rows) && rows * width == pixels.len(),
            "heights",
            "from 1 to 8192 whole rows of `width` pixels",
            format_args!("{} pixels for a width of {width}", pixels.len()),
        )?;
        // Summing differences keeps the mean of a level row exact.
        let mean = |row: &[T]| {
            let first: f64 = row[0].into();
            first + row.iter().map(|&pixel| pixel.into() - first).sum::<f64>() / width as f64
        };
        let poles = [mean(&pixels[..width]), mean(&pixels[pixels.len() - width..])];
        Ok(Self { pixels, width, rows, poles })
    }

    /// The mean height around the map coordinates that [`ToMap`] gives, for a grid of `resolution`.
    fn filtered(&self, [x, y]: [f64; 2], resolution: u32) -> f64 {
        // A cell's width, as a fraction of the image's height.
        let reach_y = 0.5 / f64::from(resolution);
        let own_cosine = cos_latitude(y);
        // A tap on a pole stands for a small cap, which has the area of a band with this cosine.
        let least_cosine = PI / 16.0 / self.rows as f64;

        // Summing differences keeps level ground exact.
        let middle = self.at([x, y]);
        let (mut sum, mut total_weight) = (0.0, 0.0);
        for (y, row_weight) in taps(y, reach_y, self.rows).filter(|(y, _)| (0.0..=1.0).contains(y))
        {
            let cosine = cos_latitude(y).max(least_cosine);
            let row_weight = row_weight * cosine;
            // As in the haversine formula, a difference of longitude counts by the geometric mean of
            // the two cosines. A tent that reaches a whole turn each way weighs all longitudes alike.
            let reach_x = (reach_y / 2.0 / (own_cosine * cosine).sqrt()).min(1.0);
            for (x, weight) in taps(x, reach_x, self.width) {
                sum += (self.at([x, y]) - middle) * (weight * row_weight);
                total_weight += weight * row_weight;
            }
        }
        middle + sum / total_weight
    }

    /// The bilinear height at some map coordinates. `x` may be up to a whole turn outside the map.
    fn at(&self, [x, y]: [f64; 2]) -> f64 {
        let along = |row: usize| self.along(row, x);
        // `down` counts rows from the top, with their middles at whole numbers. Each pole is half a
        // row beyond the row beside it.
        let down = (1.0 - y) * self.rows as f64 - 0.5;
        let last = self.rows - 1;
        if down <= 0.0 {
            blend(self.poles[0], along(0), 1.0 + 2.0 * down)
        } else if down >= last as f64 {
            blend(self.poles[1], along(last), 1.0 - 2.0 * (down - last as f64))
        } else {
            blend(along(down as usize), along(down as usize + 1), down.fract())
        }
    }

    /// The height at `x` along one row of pixels.
    fn along(&self, row: usize, x: f64) -> f64 {
        // Adding two whole turns keeps the column positive, and the remainder takes them off again.
        let across = (x + 2.0) * self.width as f64 - 0.5;
        let pixel = |column: usize| self.pixels[row * self.width + column % self.width].into();
        blend(pixel(across as usize), pixel(across as usize + 1), across.fract())
    }
}

/// The taps of a tent filter that falls to zero at `reach` from `middle`, each as a map coordinate
/// and a weight. They are half a pixel apart, on a map that is `pixels` across.
fn taps(middle: f64, reach: f64, pixels: usize) -> impl Iterator<Item = (f64, f64)> {
    let spacing = 0.5 / pixels as f64;
    let last = (reach / spacing) as i32;
    let (offsets, slope) =
        ((-last..last + 1).map(move |tap| f64::from(tap) * spacing), 1.0 / reach);
    let weighted = offsets.map(move |offset| (middle + offset, 1.0 - offset.abs() * slope));
    weighted.filter(|&(_, weight)| weight > 0.0)
}

/// The cosine of the latitude at `y` on the map, by Bhaskara's formula. It is within 2%, which is
/// enough for a weight, and unlike the standard library's it is the same on every platform.
fn cos_latitude(y: f64) -> f64 {
    let parabola = y * (1.0 - y);
    16.0 * parabola / (5.0 - 4.0 * parabola)
}

fn blend(from: f64, to: f64, fraction: f64) -> f64 {
    from + (to - from) * fraction
}
