//! Owned columns, borrowed views, and the traits that let a call take either.

mod borrowed;
mod convert;
mod gather;
mod input;
mod iter;
mod memory;
mod output;
mod owned;
mod rows;
mod table;
mod transforms;

pub use borrowed::{Numbers, Vectors};
pub use gather::{Gather, gather};
pub(crate) use input::{Argument, Column, Points, Source, common_len};
pub use input::{Columns, Input};
pub use iter::Rows;
pub(crate) use memory::{collect, copy_of, grow, make_room, or_panic, push, reserve, with_spare};
pub(crate) use output::Sink;
pub use output::{ColumnsMut, Output};
pub use owned::{Buffer, Coordinates, Frames, Quats, Vec2s, Vec3s};
pub(crate) use rows::Parts;
pub use rows::{Coordinate, Frame, Row};
pub(crate) use table::Table;
pub use transforms::Transforms;
pub(crate) use transforms::UpAxes;
