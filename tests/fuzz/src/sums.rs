//! Any sums over a search. They must count the neighbours that the same search lists.

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use planetoid::{Columns, Falloff, Neighbors, Real, Scratch, Sum, Vec3s};

use crate::search::{PerRow, Query};
use crate::support::bits;
use crate::{Number, column, limit, number};

#[derive(Clone, Copy)]
enum Quantity {
    Weights,
    Values,
    Vectors,
    Offsets,
    Directions,
}

/// The options of one sum, and an output of each width.
struct Term<T: Real> {
    quantity: Quantity,
    falloff: Option<Falloff<T>>,
    mean: bool,
    numbers: Vec<T>,
    vectors: Vec3s<T>,
}

impl<T: Number> Term<T> {
    fn new(input: &mut Unstructured<'_>) -> Result<Self> {
        use Quantity::*;
        let quantity = *input.choose(&[Weights, Values, Vectors, Offsets, Directions])?;
        let falloff = match input.int_in_range(0..=4)? {
            0 => None,
            1 => Some(Falloff::Linear(number(input)?)),
            2 => Some(Falloff::Smooth(number(input)?)),
            3 => Some(Falloff::InverseSquare { near: number(input)? }),
            _ => Some(Falloff::Overlap),
        };
        let mean = input.arbitrary()?;
        Ok(Self { quantity, falloff, mean, numbers: Vec::new(), vectors: Vec3s::new() })
    }

    fn sum<'a>(&'a mut self, values: &'a PerRow<T>, vectors: Columns<'a, T, 3>) -> Sum<'a, T> {
        let mut sum = match (self.quantity, values) {
            (Quantity::Weights, _) => Sum::weights(&mut self.numbers),
            (Quantity::Values, PerRow::One(value)) => Sum::values(*value, &mut self.numbers),
            (Quantity::Values, PerRow::Each(values)) => Sum::values(values, &mut self.numbers),
            (Quantity::Vectors, _) => Sum::vectors(vectors, &mut self.vectors),
            (Quantity::Offsets, _) => Sum::offsets(&mut self.vectors),
            (Quantity::Directions, _) => Sum::directions(&mut self.vectors),
        };
        if let Some(falloff) = self.falloff {
            sum = sum.weighted(falloff);
        }
        if self.mean { sum.mean() } else { sum }
    }

    fn output_bits(&self) -> Vec<u64> {
        self.numbers.iter().copied().chain(self.vectors.iter().flatten()).map(bits).collect()
    }
}

/// Some sums, with the memory that they keep from one call to the next.
pub struct Sums<T: Real> {
    terms: Vec<Term<T>>,
    scratch: Scratch<T>,
}

impl<T: Number> Sums<T> {
    pub fn new(input: &mut Unstructured<'_>) -> Result<Self> {
        let terms = (0..input.int_in_range(0..=8)?).map(|_| Term::new(input));
        let terms = terms.collect::<Result<_>>()?;
        Ok(Self { terms, scratch: Scratch::with_limit(limit(input)?) })
    }

    /// `found` has the lists of the same search, unless that was refused.
    pub fn exercise(
        &mut self,
        query: &Query<T>,
        found: Option<&Neighbors<T>>,
        input: &mut Unstructured<'_>,
    ) -> Result<()> {
        let len = query.index.len();
        let values = PerRow::new(input, len, number)?;
        let x = column(input, len, number)?;
        let y = column(input, len, number)?;
        let z = column(input, len, number)?;
        let before: Vec<_> = self.terms.iter().map(Term::output_bits).collect();

        // Row numbers are small and whole, so their sum is exact in any order.
        let rows: Vec<T> = (0..len).map(|row| T::from(row as f32)).collect();
        let (mut counts, mut row_totals) = (Vec::new(), Vec::new());
        let mut sums = vec![Sum::weights(&mut counts), Sum::values(&rows, &mut row_totals)];
        sums.extend(self.terms.iter_mut().map(|term| term.sum(&values, Columns([&x, &y, &z]))));
        let outcome = match &query.points {
            Some(points) => query.index.sum(points, query.search(), &mut sums, &mut self.scratch),
            None => query.index.sum_among(query.search(), &mut sums, &mut self.scratch),
        };

        if outcome.is_err() {
            assert!(counts.is_empty() && row_totals.is_empty());
            assert!(self.terms.iter().map(Term::output_bits).eq(before));
        } else if let Some(found) = found {
            assert_eq!(counts.len(), found.len());
            for asker in 0..found.len() {
                let listed = found.indices(asker);
                assert_eq!(counts[asker].into(), listed.len() as f64);
                assert_eq!(row_totals[asker].into(), f64::from(listed.iter().sum::<u32>()));
            }
        }
        Ok(())
    }
}
