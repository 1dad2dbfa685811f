//! A disjoint-set forest, or union-find, that threads share without locks.
//!
//! A member's parent is never above it, so there are no cycles, and a set's root is its lowest member.
//! A parent is only ever replaced by another member of the same set. So a stale read costs steps but
//! does no harm, and no access needs to be ordered with another.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Each member's parent. A root is its own.
#[derive(Clone, Copy)]
pub(super) struct Sets<'a>(pub &'a [AtomicU32]);

impl Sets<'_> {
    /// Finds the root of a member's set, and halves the path to it.
    #[inline(always)]
    pub fn root(self, mut member: u32) -> u32 {
        loop {
            let parent = self.0[member as usize].load(Relaxed);
            let grandparent = self.0[parent as usize].load(Relaxed);
            if parent == grandparent {
                return parent;
            }
            self.0[member as usize].store(grandparent, Relaxed);
            member = grandparent;
        }
    }

    /// Merges the sets of two members, and returns the root.
    #[inline(always)]
    pub fn join(self, mut a: u32, mut b: u32) -> u32 {
        loop {
            (a, b) = (self.root(a), self.root(b));
            let (low, high) = (a.min(b), a.max(b));
            // The exchange fails if another thread has given that root a parent meanwhile.
            if a == b || self.0[high as usize].compare_exchange(high, low, Relaxed, Relaxed).is_ok()
            {
                return low;
            }
        }
    }
}
