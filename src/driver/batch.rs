//! From a call's arguments to columns: checks their lengths, and sizes the outputs.

use super::Context;
use super::rows::{MOST_COLUMNS, Runner};
use crate::buffers::{Argument, Column, Sink};
use crate::simd::Element;
use crate::{Error, Real};

/// A batch's number of rows, and the name of the argument that it comes from.
type Len = (&'static str, usize);

/// Checks lengths, sizes the outputs and runs a kernel. Each output comes with its name and width.
#[inline(never)]
pub(crate) fn batch<T: Element>(
    runner: &Runner<T>,
    context: &Context<T>,
    arguments: &[Argument<'_, T>],
    sinks: &mut [(&'static str, usize, Sink<'_, T>)],
) -> Result<(), Error> {
    let mut known = None;
    if runner.in_place {
        for (name, width, sink) in &*sinks {
            sink.check_len(&mut known, name, *width)?;
        }
    }
    let mut inputs = [&[][..]; MOST_COLUMNS];
    let (inputs, rows) = values(arguments, known, &mut inputs)?;
    if !runner.in_place {
        for (name, width, sink) in &mut *sinks {
            sink.reserve(rows, name, *width)?;
        }
    }
    let mut outputs: [&mut [T]; MOST_COLUMNS] = Default::default();
    let mut count = 0;
    for (_, width, sink) in sinks {
        sink.lend(rows.1, &mut outputs[count..count + *width]);
        count += *width;
    }
    runner.run(context, inputs, &mut outputs[..count]);
    Ok(())
}

/// The arguments' `I` columns, and their length.
pub(crate) fn columns<'a, T: Real, const I: usize>(
    arguments: &[Argument<'a, T>],
) -> Result<([Column<'a, T>; I], Len), Error> {
    let mut room = [&[][..]; I];
    let (_, len) = values(arguments, None, &mut room)?;
    let columns = room.map(|values| match *values {
        [value] => Column::Value(value),
        _ => Column::Slice(values),
    });
    Ok((columns, len))
}

/// The [values](Column::values) of the arguments' columns, put in `room`, and
/// their length, which must be `known` if that is given.
#[inline(always)]
fn values<'a, 'b, T: Real>(
    arguments: &[Argument<'a, T>],
    mut known: Option<Len>,
    room: &'b mut [&'a [T]],
) -> Result<(&'b [&'a [T]], Len), Error> {
    let mut count = 0;
    for Argument { name, width, source } in arguments {
        source.lend(&mut known, name, &mut room[count..count + width])?;
        count += width;
    }
    Ok((&room[..count], known.unwrap_or((arguments[0].name, 1))))
}
