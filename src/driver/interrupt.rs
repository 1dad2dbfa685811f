//! A way for a thread to stop its own long calls, as Python must for Ctrl-C.

use std::cell::Cell;

use crate::Error;

thread_local! {
    // A plain pointer needs no destructor, which would keep a dynamic library from unloading.
    static SHOULD_STOP: Cell<Option<fn() -> bool>> = const { Cell::new(None) };
}

/// Runs `work`. The searches, counts and sums that it makes are cut into short jobs, between which
/// this thread calls `should_stop`. If that is true, the call returns [`Error::Interrupted`].
pub fn interruptible<R>(should_stop: fn() -> bool, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<fn() -> bool>);

    impl Drop for Restore {
        fn drop(&mut self) {
            SHOULD_STOP.set(self.0);
        }
    }

    let _restore = Restore(SHOULD_STOP.replace(Some(should_stop)));
    work()
}

pub(crate) fn is_possible() -> bool {
    SHOULD_STOP.get().is_some()
}

pub(crate) fn check() -> Result<(), Error> {
    match SHOULD_STOP.get() {
        Some(should_stop) if should_stop() => Err(Error::Interrupted),
        _ => Ok(()),
    }
}
