//! Turns a batch call's arguments into plain columns. It checks their lengths and sizes the
//! outputs.

use std::array::from_fn;

use super::rows::Runner;
use super::{Context, Kernel};
use crate::buffers::{Argument, Column, Sink};
use crate::simd::Element;
use crate::{Error, Real};

/// The name of the argument that sets a batch's number of rows, and that number.
type NamedLen = (&'static str, usize);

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

/// Flattens the arguments into `I` columns, and returns those with their common length.
pub(crate) fn columns<'a, T: Real, const I: usize>(
    arguments: &[Argument<'a, T>],
) -> Result<([Column<'a, T>; I], NamedLen), Error> {
    let (values, len) = values::<T, I>(arguments, None)?;
    let columns = values.map(|values| match *values {
        [value] => Column::Value(value),
        _ => Column::Slice(values),
    });
    Ok((columns, len))
}

/// Flattens the arguments into the [values](Column::values) of `I` columns, and returns those with
/// their common length. If `known` is given, the length must equal it.
#[inline(always)]
fn values<'a, T: Real, const I: usize>(
    arguments: &[Argument<'a, T>],
    mut known: Option<NamedLen>,
) -> Result<([&'a [T]; I], NamedLen), Error> {
    let mut values = [&[][..]; I];
    let mut count = 0;
    for Argument { name, width, source } in arguments {
        source.checked_columns(&mut known, name, &mut values[count..count + width])?;
        count += width;
    }
    Ok((values, known.unwrap_or((arguments[0].name, 1))))
}
