//! A terrain from an image of the whole world.

use super::terrain::{Terrain, check_fits, check_height, sampled};
use crate::driver::Context;
use crate::kernels::maps::ToMap;
use crate::math::Sphere;
use crate::real::compiled;
use crate::{Error, Real};

compiled! {
    /// The terrain of an image on `sphere`. `globe` has its axes and face, and is at rest.
    pub fn terrain<T>(
        sphere: &Sphere<T>,
        globe: &Context<f64>,
        width: usize,
        heights: &[T],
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
        let resolution = width.div_ceil(4).max(image.rows.div_ceil(2)) as u32;
        sampled(resolution, &mut |direction| T::from_f64(image.at(ToMap::one(globe, direction))))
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

    /// The height at a mark of [`ToMap`].
    fn at(&self, [x, y]: [f64; 2]) -> f64 {
        let along = |row: usize| self.along(row, x);
        // Rows' middles are at whole numbers, and the poles half a row beyond the outer ones.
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

    fn along(&self, row: usize, x: f64) -> f64 {
        // One whole turn keeps it positive.
        let across = (x + 1.0) * self.width as f64 - 0.5;
        let pixel = |column: usize| self.pixels[row * self.width + column % self.width].into();
        blend(pixel(across as usize), pixel(across as usize + 1), across.fract())
    }
}

fn blend(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}
