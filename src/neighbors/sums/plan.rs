//! Checked sums, with their numbers in stored lengths and their places in the working memory.

use super::terms::{Falloff, Quantity, Sum};
use crate::buffers::{common_len, push};
use crate::neighbors::metric::Metric;
use crate::neighbors::search::description::{Reach, Search};
use crate::neighbors::search::rule::{Rule, refuse};
use crate::real::Bits;
use crate::simd::GROUP;
use crate::{Error, Real};

/// A [`Falloff`] as a function of the squared distance in stored lengths.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weight<T> {
    One,
    /// One over the radius, or over its square.
    Linear(T),
    Smooth(T),
    /// `scale / max(square, floor)`.
    InverseSquare {
        scale: T,
        floor: T,
    },
    Overlap,
}

impl<T: Real> Weight<T> {
    fn new(
        falloff: Option<Falloff<T>>,
        search: &Search<'_, T>,
        metric: &Metric<T>,
    ) -> Result<Self, Error> {
        let Some(falloff) = falloff else { return Ok(Self::One) };
        let stored = |length: T| {
            Error::unless(length > T::default(), "falloff", "over a distance above zero", falloff)?;
            Ok::<f64, Error>(length.into() / metric.unit.into())
        };
        // No weight may become infinite, or a neighbour at an offset of 0 would give NaN. Nor may
        // a factor be 0, since a square can be infinite.
        let finite = |value: f64| T::from_f64(value.clamp(T::TINY, T::HUGE));
        Ok(match falloff {
            Falloff::Linear(radius) => Self::Linear(finite(1.0 / stored(radius)?)),
            Falloff::Smooth(radius) => {
                Self::Smooth(finite(1.0 / (stored(radius)? * stored(radius)?)))
            }
            Falloff::InverseSquare { near } => {
                let scale = 1.0 / (metric.unit.into() * metric.unit.into());
                let floor = (stored(near)? * stored(near)?).max(scale * 2.0 / T::HUGE);
                Self::InverseSquare { scale: finite(scale), floor: finite(floor) }
            }
            Falloff::Overlap => {
                let anywhere = matches!(search.reach, Reach::Anywhere);
                refuse(anywhere, "of some reach for `Falloff::Overlap`", "`anywhere`")?;
                Self::Overlap
            }
        })
    }
}

/// Checks that every pair's reach is finite, and that a sum of them over all targets would be too.
/// A [`Falloff::Overlap`] is otherwise infinite, and its sums NaN.
pub(super) fn check_overlap<T: Real>(rule: &Rule<'_, T>) -> Result<(), Error> {
    let mut largest_radius = 0.0_f64;
    if let (Some(radii), Some(root)) = (rule.radii, rule.layout.levels[..rule.layout.depth].last())
    {
        let radii = radii[root.start..][..root.len].iter();
        largest_radius = radii.fold(0.0, |most, &radius| most.max(radius.into()));
    }
    let longest = T::HUGE / rule.layout.finite.max(1) as f64;
    let requirement = "of a reach that can be added up, for `Falloff::Overlap`";
    let fact = format_args!("`touching` among bodies with a radius of {largest_radius:e}");
    Error::unless(2.0 * largest_radius <= longest, "search", requirement, fact)?;

    let reaches = rule.reach.values();
    let too_long = reaches.iter().position(|&reach| reach.into() + 2.0 * largest_radius > longest);
    let Some(row) = too_long else { return Ok(()) };
    let fact = format_args!("of reach {:?} in row {row}", reaches[row]);
    Error::unless(false, "search", requirement, fact)
}

#[derive(Clone, Copy)]
pub(super) struct Term<T> {
    pub quantity: Quantity,
    pub weight: Weight<T>,
    pub mean: bool,
    /// Where its inputs start among all terms'. Those of one target are side by side.
    pub inputs: usize,
    /// Whether the loop for [`Common`] terms gives it.
    pub is_common: bool,
}

/// The terms of a flock, which share one loop. Each is a number among all terms, or one past the
/// last if there is no such term.
#[derive(Clone, Copy)]
pub(super) struct Common {
    /// Vectors and offsets with no falloff.
    pub vectors: usize,
    pub offsets: usize,
    /// Offsets with a falloff, whose weights need no sum.
    pub weighted: usize,
    /// Where the vectors start among the inputs. If there are none, the loop reads any numbers.
    pub inputs: usize,
}

#[derive(Default)]
pub(super) struct Plan<T> {
    pub terms: Vec<Term<T>>,
    pub common: Option<Common>,
    /// The room for inputs, over all targets and the spare places of a leaf, and the results for one asker.
    pub inputs: usize,
    pub results: usize,
    /// Whether any weight depends on distance.
    pub needs_distances: bool,
}

impl<T: Real> Plan<T> {
    pub fn make(
        &mut self,
        sums: &[Sum<'_, T>],
        search: &Search<'_, T>,
        metric: &Metric<T>,
        targets: usize,
    ) -> Result<(), Error> {
        refuse(search.once, "for both sides of each pair to sum over it", "`once`")?;
        self.terms.clear();
        (self.inputs, self.results) = (0, 0);
        for sum in sums {
            let Sum { quantity, mean, .. } = *sum;
            let name = if quantity == Quantity::Value { "values" } else { "vectors" };
            for column in &sum.inputs {
                common_len(&mut Some(("targets", targets)), name, column.len())?;
            }
            let weight = Weight::new(sum.falloff, search, metric)?;
            let term = Term { quantity, weight, mean, inputs: self.inputs, is_common: false };
            push(&mut self.terms, term)?;
            self.inputs = self.inputs.saturating_add(quantity.inputs() * targets);
            self.results += quantity.width();
        }
        self.needs_distances = self.terms.iter().any(|term| term.weight != Weight::One);

        self.choose_common(targets);
        Ok(())
    }

    fn choose_common(&mut self, targets: usize) {
        let first = |wanted: fn(&Term<T>) -> bool| self.terms.iter().position(wanted);
        let found = [
            first(|term| term.quantity == Quantity::Vector && term.weight == Weight::One),
            first(|term| term.quantity == Quantity::Offset && term.weight == Weight::One),
            first(|term| {
                term.quantity == Quantity::Offset && term.weight != Weight::One && !term.mean
            }),
        ];
        self.common = None;
        if found.iter().flatten().count() > 1 {
            let [vectors, offsets, weighted] =
                found.map(|number| number.unwrap_or(self.terms.len()));
            let inputs = self.terms.get(vectors).map_or(0, |term| term.inputs);
            self.common = Some(Common { vectors, offsets, weighted, inputs });
            self.inputs = self.inputs.max(3 * targets) + 3 * GROUP;
            found.into_iter().flatten().for_each(|number| self.terms[number].is_common = true);
        }
    }
}
