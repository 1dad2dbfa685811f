//! A terrain from an image of the whole world.

use super::terrain::{Terrain, check_fits, check_height, sampled};
use crate::real::compiled;
use crate::{Error, Planet, Real};

impl<T: Real> Terrain<T> {
    /// The terrain of an equirectangular image, `width` pixels wide and top row first, laid out as
    /// `planet`'s [`to_map`](Planet::to_map): longitude -180 is at the left edge, and the north
    /// pole at the top. It is not mirrored on either face.
    ///
    /// Each pixel is the height at its middle. The image wraps at its sides, and each pole has the
    /// mean of the row beside it. The grid is as fine as the image is at the equator: its
    /// resolution is a quarter of the width or half of the rows, whichever is more.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(500.0_f32)?;
    /// let image = [[9.0; 8], [9.0; 8], [-4.0; 8], [-4.0; 8]];
    /// let terrain = Terrain::from_map(&planet, 8, image.as_flattened())?;
    /// assert_eq!(planet.ground_height(&terrain, planet.north_pole())?, 9.0);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If `heights` is not one or more whole rows, or the image is more than 16,384 pixels wide or
    /// 8,192 high. If a height is not finite, is so large that its square is not, or reaches the
    /// planet's centre.
    pub fn from_map(planet: &Planet<T>, width: usize, heights: &[T]) -> Result<Self, Error> {
        from_map(planet, width, heights)
    }
}

compiled! {
    fn from_map<T>(planet: &Planet<T>, width: usize, heights: &[T]) -> Result<Terrain<T>, Error> {
        let image = Image::new(width, heights)?;
        for (index, &height) in heights.iter().enumerate() {
            check_height(
                "heights",
                height,
                format_args!("in column {} of row {}", index % width, index / width),
            )?;
            check_fits("heights", &planet.context.sphere, height)?;
        }
        // Even for `f32`, since a pixel of a large image is few of its steps wide.
        let globe =
            Planet::<f64>::new(1.0)?.with_axes(planet.axes()).with_backend(planet.backend())?;
        let globe = if planet.is_inverted() { globe.inverted() } else { globe };
        let resolution = width.div_ceil(4).max(image.rows.div_ceil(2)) as u32;
        sampled(resolution, &mut |direction| T::from_f64(image.at(globe.to_map_one(direction))))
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

    /// The height at a mark of [`Planet::to_map`].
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
