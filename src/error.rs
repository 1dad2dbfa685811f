//! What a call can refuse, and why.

use std::fmt;

/// Why a call was refused. Outputs are as they were, except where a variant says otherwise.
///
/// ```
/// let error = planetoid::Planet::new(-1.0_f32).unwrap_err();
/// assert_eq!(error.to_string(), "`radius` must be positive and finite, but is -1.0");
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// Two arguments, or two columns of one argument, differ in length.
    LengthMismatch {
        /// The argument whose length is wrong.
        argument: &'static str,
        /// Its length.
        len: usize,
        /// The argument that it has to match.
        other: &'static str,
        /// The length that it should have.
        expected: usize,
    },
    /// An argument has a value that is not allowed.
    InvalidArgument {
        /// The argument's name.
        argument: &'static str,
        /// What its value must be.
        requirement: &'static str,
        /// Its actual value, as text.
        value: String,
    },
    /// A latitude lies past a pole.
    LatitudeOutOfRange {
        /// The first such row.
        row: usize,
        /// Its latitude.
        latitude_deg: f64,
    },
    /// An output or working memory could not be allocated. A [`Neighbors`](crate::Neighbors) may be
    /// left empty. Any other output, index or terrain is as it was.
    OutOfMemory {
        /// The size of the allocation that failed.
        bytes: u128,
    },
    /// A search has more results than its limit. The [`Neighbors`](crate::Neighbors) is
    /// left empty.
    TooManyResults {
        /// The limit in force.
        limit: usize,
    },
    /// A sum over neighbours has more pairs than its [`Scratch`](crate::Scratch) allows.
    TooManyPairs {
        /// The limit in force.
        limit: usize,
    },
    /// A call in [`interruptible`](crate::bindings::interruptible) was told to stop.
    #[doc(hidden)]
    Interrupted,
}

impl Error {
    /// Returns [`Error::InvalidArgument`] unless `valid` is true.
    #[inline]
    pub(crate) fn unless(
        valid: bool,
        argument: &'static str,
        requirement: &'static str,
        value: impl fmt::Debug,
    ) -> Result<(), Self> {
        if valid {
            return Ok(());
        }
        Err(Self::InvalidArgument { argument, requirement, value: format!("{value:?}") })
    }

    /// The failure to allocate `count` values of `V`.
    pub(crate) fn out_of_memory<V>(count: u128) -> Self {
        Self::OutOfMemory { bytes: count.saturating_mul(size_of::<V>() as u128) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LengthMismatch { argument, len, other, expected } if argument == other => {
                write!(f, "the columns of `{argument}` differ in length: {expected} and {len}")
            }
            Self::LengthMismatch { argument, len, other, expected } => {
                write!(
                    f,
                    "`{argument}` has length {len}, but must have length {expected} to match `{other}`"
                )
            }
            Self::InvalidArgument { argument, requirement, value } => {
                write!(f, "`{argument}` must be {requirement}, but is {value}")
            }
            Self::LatitudeOutOfRange { row, latitude_deg } => write!(
                f,
                "row {row} has latitude {latitude_deg}, beyond ±90 degrees; \
                 are the latitude and longitude columns swapped?"
            ),
            Self::OutOfMemory { bytes } => {
                write!(f, "cannot allocate {bytes} bytes")
            }
            Self::TooManyResults { limit } => write!(
                f,
                "the query has more results than the limit of {limit}; \
                 narrow it, or raise the limit with `Neighbors::with_limit`"
            ),
            Self::TooManyPairs { limit } => write!(
                f,
                "the sum has more pairs of neighbours than the limit of {limit}; \
                 narrow the search, or raise the limit with `Scratch::with_limit`"
            ),
            Self::Interrupted => f.write_str("the call was interrupted"),
        }
    }
}

impl std::error::Error for Error {}
