//! Validates the caller's sums, and turns each into a [`Term`]: its falloff in stored lengths, and
//! where its inputs are in the working memory.

use super::terms::{Falloff, Quantity, Sum};
use crate::buffers::{common_len, push};
use crate::neighbors::metric::Metric;
use crate::neighbors::search::check::{CheckedSearch, refuse};
use crate::neighbors::search::description::{Reach, Search};
use crate::real::Bits;
use crate::{Error, Real};

/// A [`Falloff`] as a function of the squared distance in stored lengths.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weight<T> {
    One,
    /// Holds 1 over the radius.
    Linear(T),
    /// Holds 1 over the square of the radius.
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

/// Checks that every pair's reach is finite, and that a sum of them over all of a query's
/// neighbours would be too.
/// A [`Falloff::Overlap`] is otherwise infinite, and its sums NaN.
pub(super) fn check_overlap<T: Real>(search: &CheckedSearch<'_, T>) -> Result<(), Error> {
    let largest_radius = search.tree.largest_radius();
    let longest = T::HUGE / search.nearest.unwrap_or(search.tree.layout.finite).max(1) as f64;
    let requirement = "of a reach that can be added up, for `Falloff::Overlap`";
    let fact = format_args!("`touching` among bodies with a radius of {largest_radius:e}");
    Error::unless(2.0 * largest_radius <= longest, "search", requirement, fact)?;

    let reaches = search.columns.reach.values();
    let too_long = reaches.iter().position(|&reach| reach.into() + 2.0 * largest_radius > longest);
    let Some(row) = too_long else { return Ok(()) };
    let fact = format_args!("of reach {:?} in row {row}", reaches[row]);
    Error::unless(false, "search", requirement, fact)
}

/// One [`Sum`], ready to be worked out.
#[derive(Clone, Copy)]
pub(super) struct Term<T> {
    pub quantity: Quantity,
    pub weight: Weight<T>,
    pub mean: bool,
    /// Whether its weights include the true length of a stored offset of 1.
    pub weight_has_unit: bool,
    /// Where its inputs start, among those of all terms. Each target's are together.
    pub first_input: usize,
    /// Whether it is one of the [`FusedTerms`].
    pub is_fused: bool,
}

/// The three terms that flocking needs, which one fused loop adds up together. Each is an index into
/// [`Plan::terms`], or one past the last if the call has no such term.
#[derive(Clone, Copy)]
pub(super) struct FusedTerms {
    /// Vectors and offsets with no falloff.
    pub vectors: usize,
    pub offsets: usize,
    /// Offsets with a falloff and no mean, so that their weights need not be added up.
    pub weighted: usize,
    /// Where the vectors start among the inputs. With no such term, the loop reads whatever is there
    /// and its sum is discarded.
    pub first_input: usize,
}

#[derive(Default)]
pub(super) struct Plan<T> {
    pub terms: Vec<Term<T>>,
    pub fused: Option<FusedTerms>,
    /// The length that the inputs of all terms need, with any padding.
    pub inputs_len: usize,
    /// The columns in the results of all terms.
    pub result_columns: usize,
    /// Whether any weight depends on distance.
    pub needs_distances: bool,
}

impl<T: Real> Plan<T> {
    /// `inputs` is the number of targets whose values the working memory holds at once.
    pub fn make(
        &mut self,
        sums: &[Sum<'_, T>],
        search: &Search<'_, T>,
        metric: &Metric<T>,
        targets: usize,
        inputs: usize,
    ) -> Result<(), Error> {
        refuse(search.once, "for both sides of each pair to sum over it", "`once`")?;
        let around = "around each asker to sum over it";
        refuse(search.along.is_some(), around, "`along`")?;
        self.terms.clear();
        (self.inputs_len, self.result_columns) = (0, 0);
        for sum in sums {
            let Sum { quantity, mean, .. } = *sum;
            let name = if quantity == Quantity::Value { "values" } else { "vectors" };
            for column in &sum.inputs {
                common_len(&mut Some(("targets", targets)), name, column.len())?;
            }
            let mut weight = Weight::new(sum.falloff, search, metric)?;
            // On a huge planet these weights are tiny, and so are stored offsets. Their products could
            // underflow, so the unit goes into the weights. It is a power of two, and changes no digit.
            let mut weight_has_unit = false;
            if let (Quantity::Offset, Weight::InverseSquare { scale, .. }) = (quantity, &mut weight)
                && !metric.on_surface()
                && metric.unit > T::from(1.0)
            {
                (*scale, weight_has_unit) = (*scale * metric.unit, true);
            }
            let first_input = self.inputs_len;
            let term =
                Term { quantity, weight, mean, weight_has_unit, first_input, is_fused: false };
            push(&mut self.terms, term)?;
            self.inputs_len = self.inputs_len.saturating_add(quantity.inputs() * inputs);
            self.result_columns += quantity.width();
        }
        self.needs_distances = self.terms.iter().any(|term| term.weight != Weight::One);

        self.choose_fused(inputs);
        Ok(())
    }

    fn choose_fused(&mut self, inputs: usize) {
        let first = |wanted: fn(&Term<T>) -> bool| self.terms.iter().position(wanted);
        let found = [
            first(|term| term.quantity == Quantity::Vector && term.weight == Weight::One),
            first(|term| term.quantity == Quantity::Offset && term.weight == Weight::One),
            first(|term| {
                term.quantity == Quantity::Offset && term.weight != Weight::One && !term.mean
            }),
        ];
        self.fused = None;
        if found.iter().flatten().count() > 1 {
            let [vectors, offsets, weighted] =
                found.map(|number| number.unwrap_or(self.terms.len()));
            let first_input = self.terms.get(vectors).map_or(0, |term| term.first_input);
            self.fused = Some(FusedTerms { vectors, offsets, weighted, first_input });
            self.inputs_len = self.inputs_len.max(3 * inputs);
            found.into_iter().flatten().for_each(|number| self.terms[number].is_fused = true);
        }
    }
}
