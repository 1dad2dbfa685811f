//! Owned columns, borrowed views, and the traits that let a call take either.

mod convert;
mod input;
mod iter;
mod output;
mod owned;
mod rows;
mod table;

pub(crate) use input::{Argument, Column, Points, Source, common_len};
pub use input::{Columns, Input, Transforms};
pub use iter::Rows;
pub(crate) use output::Sink;
pub use output::{ColumnsMut, Output};
pub use owned::{Buffer, Coordinates, Frames, Quats, Vec2s, Vec3s};
pub use rows::{Coordinate, Frame, Row};
pub(crate) use table::{Table, grow, make_room};
