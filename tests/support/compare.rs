//! Measures an operation against its reference.

use planetoid::Real;

use super::catalogue::Operation;
use super::errors::Case;
use super::generate::{Generator, Twins};
use super::{bound, on_every_backend};

/// The row with the largest error so far.
#[derive(Clone, Debug)]
pub struct Worst<T: Real> {
    pub error: f64,
    pub twins: Twins<T>,
    pub row: Vec<T>,
}

impl<T: Real> Worst<T> {
    pub fn max(self, other: Self) -> Self {
        if other.error > self.error { other } else { self }
    }

    pub fn passes(&self, operation: &Operation<T>) -> bool {
        self.error <= operation.allowance * bound::<T>()
    }
}

/// The worst row of `columns`, over every back end.
pub fn worst_of<T: Real>(
    operation: &Operation<T>,
    twins: Twins<T>,
    columns: &[Vec<T>],
) -> Worst<T> {
    let results: Vec<_> = on_every_backend(twins.planet)
        .map(|planet| (planet, operation.run(&planet, columns).unwrap()))
        .collect();
    let near_share = if size_of::<T>() == 4 { 4e-7 } else { 8e-16 } / bound::<T>();
    let mut worst = Worst { error: -1.0, twins, row: Vec::new() };
    let (mut row, mut want, mut got) = (Vec::new(), Vec::new(), Vec::<f64>::new());
    for index in 0..columns[0].len() {
        row.clear();
        want.clear();
        got.clear();
        row.extend(columns.iter().map(|column| column[index].into()));
        (operation.reference)(&twins.exact, &row, &mut want);
        for (planet, outputs) in &results {
            let values = outputs.iter().map(|column| column[index].into());
            if values.clone().eq(got.iter().copied()) {
                continue;
            }
            got.clear();
            got.extend(values);
            let error = (operation.error)(&Case {
                planet: &twins.exact,
                row: &row,
                got: &got,
                want: &want,
                near_share,
            });
            let sound = !error.is_nan() && got.iter().chain(&want).all(|value| value.is_finite());
            let error = if sound { error } else { f64::INFINITY };
            if error > worst.error {
                let row = columns.iter().map(|column| column[index]).collect();
                worst = Worst { error, twins: Twins { planet: *planet, ..twins }, row };
            }
        }
    }
    worst
}

/// The rows that [`fuzz`] tries for each seed.
pub const ROWS_PER_SEED: usize = 500;

/// The worst of some random rows on one random planet.
pub fn fuzz<T: Real>(operation: &Operation<T>, seed: u64) -> Worst<T> {
    let mut generator = Generator::new(seed);
    let twins = generator.planet();
    worst_of(operation, twins, &generator.columns(&twins.exact, operation.kinds, ROWS_PER_SEED))
}

/// Climbs from a bad row to a worse one, by trying rows at all distances from it.
pub fn climb<T: Real>(operation: &Operation<T>, mut worst: Worst<T>, rounds: u64) -> Worst<T> {
    let mut generator = Generator::new(worst.error.to_bits());
    let (ulp, limit) = (bound::<T>() / 8.0, [90.0, 1.0].map(T::from));
    for _ in 0..rounds {
        let reach = ulp * generator.between(0.0, 10.0).exp();
        let mut near =
            |value: T| T::from_f64(value.into() * (1.0 + reach * generator.between(-1.0, 1.0)));
        let mut columns: Vec<Vec<T>> = worst
            .row
            .iter()
            .map(|&value| (0..ROWS_PER_SEED).map(|_| near(value)).collect())
            .collect();
        // Latitudes stay short of the poles.
        let latitudes = match operation.kinds[0] {
            super::generate::Kind::Coordinate => Some(0),
            super::generate::Kind::MapMark => Some(1),
            _ => None,
        };
        if let Some(column) = latitudes {
            let beyond = columns[column]
                .iter_mut()
                .filter(|value| (**value).into().abs() > limit[column].into());
            beyond.for_each(|value| *value = worst.row[column]);
        }
        worst = worst.clone().max(worst_of(operation, worst.twins, &columns));
    }
    worst
}
