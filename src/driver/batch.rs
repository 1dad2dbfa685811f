//! From a call's arguments to columns: checks their lengths, and sizes the outputs.

use std::array::from_fn;

use super::rows::Runner;
use super::{Context, Kernel};
use crate::buffers::{Argument, Column, Sink};
use crate::simd::Element;
use crate::{Error, Real};

/// A batch's number of rows, and the name of the argument that it comes from.
type Len = (&'static str, usize);

/// Checks lengths, sizes the outputs and runs `K`. Each output comes with its name and width.
#[inline(always)]
pub(crate) fn batch<T: Element, K: Kernel<I, O>, const I: usize, const O: usize>(
    context: &Context<T>,
    arguments: &[Argument<'_, T>],
    sinks: &mut [(&'static str, usize, Sink<'_, T>)],
) -> Result<(), Error> {
    let mut known = None;
    if K::IN_PLACE {
        for (name, width, sink) in &*sinks {
            sink.check_len(&mut known, name, *width)?;
        }
    }
    let (inputs, rows) = values::<T, I>(arguments, known)?;
    if !K::IN_PLACE {
        for (name, width, sink) in &mut *sinks {
            sink.reserve(rows, name, *width)?;
        }
    }
    let mut outputs: [&mut [T]; O] = from_fn(|_| Default::default());
    let mut count = 0;
    for (_, width, sink) in sinks {
        sink.lend(rows.1, &mut outputs[count..count + *width]);
        count += *width;
    }
    Runner::of::<K, I, O>().run(context, &inputs, &mut outputs);
    Ok(())
}

/// The arguments' `I` columns, and their length.
pub(crate) fn columns<'a, T: Real, const I: usize>(
    arguments: &[Argument<'a, T>],
) -> Result<([Column<'a, T>; I], Len), Error> {
    let (values, len) = values::<T, I>(arguments, None)?;
    let columns = values.map(|values| match *values {
        [value] => Column::Value(value),
        _ => Column::Slice(values),
    });
    Ok((columns, len))
}

/// The [values](Column::values) of the arguments' columns, and their length, which must be `known`
/// if that is given.
#[inline(always)]
fn values<'a, T: Real, const I: usize>(
    arguments: &[Argument<'a, T>],
    mut known: Option<Len>,
) -> Result<([&'a [T]; I], Len), Error> {
    let mut values = [&[][..]; I];
    let mut count = 0;
    for Argument { name, width, source } in arguments {
        source.lend(&mut known, name, &mut values[count..count + width])?;
        count += width;
    }
    Ok((values, known.unwrap_or((arguments[0].name, 1))))
}
