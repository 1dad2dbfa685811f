//! The check that a column's values are within limits, such as latitudes within ±90.

use crate::buffers::Source;
use crate::driver::{Context, reduce};
use crate::real::compiled;
use crate::{Error, Real};

/// The allowed range of one column of an argument. Values that are not finite are always allowed.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub column: usize,
    pub low: f64,
    pub high: f64,
    /// Makes the error for a value that is out of range, from its row and the value.
    pub error: fn(usize, f64) -> Error,
}

impl Limits {
    #[inline]
    pub fn check(self, row: usize, value: f64) -> Result<(), Error> {
        let beyond = value.is_finite() && !(self.low..=self.high).contains(&value);
        if beyond { Err((self.error)(row, value)) } else { Ok(()) }
    }
}

compiled! {
    pub(crate) fn check_limits<T>(context: &Context<T>, source: Source<'_, T>, limits: Limits) -> Result<(), Error> {
        let column = source.column(limits.column);
        let found = reduce::first_outside(context, column, T::from_f64(limits.low), T::from_f64(limits.high));
        found.map_or(Ok(()), |row| limits.check(row, Into::into(column.get(row))))
    }
}

/// The [`Limits`] of a column of lengths, which must not be negative. `$argument` is the name that
/// the error uses for it.
macro_rules! lengths {
    ($argument:literal) => {
        Limits {
            column: 0,
            low: 0.0,
            high: f64::INFINITY,
            error: |row, length| Error::InvalidArgument {
                argument: $argument,
                requirement: "zero or more",
                value: format!("{length} in row {row}"),
            },
        }
    };
}
pub(crate) use lengths;
