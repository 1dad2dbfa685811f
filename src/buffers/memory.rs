//! Fallible allocation. `Vec`'s own methods abort the program when memory runs out, so every
//! allocation that grows with a call's input goes through these functions instead.

use bytemuck::Zeroable;

use crate::Error;

/// Allocates zeroed memory, as `calloc` does. A large block comes as untouched pages, so the
/// threads that later fill it share the cost of the page faults.
pub(super) fn zeroed<V: Zeroable>(count: u128) -> Result<Vec<V>, Error> {
    let values = usize::try_from(count).ok().and_then(|count| bytemuck::try_zeroed_vec(count).ok());
    values.ok_or(Error::out_of_memory::<V>(count))
}

/// Sets the length of `values` for a caller that is about to overwrite them, so the old contents
/// may be lost. On `Err`, `values` is unchanged.
#[inline]
pub(crate) fn make_room<V: Zeroable + Clone>(values: &mut Vec<V>, len: usize) -> Result<(), Error> {
    #[inline(never)]
    fn resize<V: Zeroable + Clone>(values: &mut Vec<V>, len: usize) -> Result<(), Error> {
        if len > values.capacity() {
            *values = zeroed(len.max(values.capacity() + values.capacity() / 8) as u128)?;
        }
        values.resize(len, V::zeroed());
        Ok(())
    }
    if len == values.len() { Ok(()) } else { resize(values, len) }
}

/// `len` plus spare capacity, so that something which grows slowly seldom has to reallocate. The
/// spare part is a quarter of a small length, and falls to a thirty-second of a huge one.
pub(crate) fn with_spare(len: usize) -> usize {
    len.saturating_add((len / 4).min(1 << 20).max(len / 32))
}

/// Lengthens `values` to at least `len`, with [spare](with_spare) elements, and keeps the contents.
#[inline]
pub(crate) fn grow<V: Default>(values: &mut Vec<V>, len: usize) -> Result<(), Error> {
    #[cold]
    fn lengthen<V: Default>(values: &mut Vec<V>, len: usize) -> Result<(), Error> {
        let len = with_spare(len);
        values
            .try_reserve_exact(len - values.len())
            .map_err(|_| Error::out_of_memory::<V>(len as u128))?;
        values.resize_with(len, V::default);
        Ok(())
    }
    if len <= values.len() { Ok(()) } else { lengthen(values, len) }
}

/// Ensures a total capacity of `len`, and keeps the contents.
#[inline]
pub(crate) fn reserve<V>(values: &mut Vec<V>, len: usize) -> Result<(), Error> {
    let more = len.saturating_sub(values.len());
    values.try_reserve(more).map_err(|_| Error::out_of_memory::<V>(len as u128))
}

#[inline]
pub(crate) fn push<V>(values: &mut Vec<V>, value: V) -> Result<(), Error> {
    reserve(values, values.len() + 1).map(|()| values.push(value))
}

pub(crate) fn collect<V>(values: impl ExactSizeIterator<Item = V>) -> Result<Vec<V>, Error> {
    let mut all = Vec::new();
    reserve(&mut all, values.len())?;
    all.extend(values);
    Ok(all)
}

pub(crate) fn copy_of<V: Clone>(values: &[V]) -> Result<Vec<V>, Error> {
    collect(values.iter().cloned())
}

/// Turns a failed allocation into a panic, for calls that return no `Result`, such as `clone`.
/// Unlike an abort, a panic can be caught.
#[inline]
#[track_caller]
pub(crate) fn or_panic<V>(result: Result<V, Error>) -> V {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
