//! The native half of the Python package. It holds no geometry: it turns what NumPy users pass into
//! columns, hands those to the crate a piece at a time, and turns its errors into exceptions.
//!
//! | File | Its job |
//! | --- | --- |
//! | `planet`, `operations`, `matrices`, `index` | The classes and their methods |
//! | `rows`, `search`, `totals`, `queries`, `sort` | Running row operations and searches, and laying out their results |
//! | `coerce`, `units`, `argument`, `precision`, `column`, `output`, `shared` | From Python objects to slices, and back |
//! | `pace`, `error` | The GIL, threads and Ctrl-C; exceptions |
#![forbid(unsafe_code)]

mod argument;
mod coerce;
mod column;
mod error;
mod index;
mod matrices;
mod operations;
mod output;
mod pace;
mod planet;
mod precision;
mod queries;
mod rows;
mod search;
mod shared;
mod sort;
mod totals;
mod units;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{index::NeighborIndex, planet::Planet, sort::sort_lists};

    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python's name for it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
