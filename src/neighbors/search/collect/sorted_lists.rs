//! The nearest k of a whole leaf of queries at once, with one sorted list in each lane.
//!
//! Sorting distances alone takes only a minimum and a maximum for each entry, and no branch. Moving
//! rows with them, and breaking ties by row, takes several times as long. So the walk sorts only the
//! distances, and logs the targets that it has seen. At the end, each entry finds its row in the log
//! by its distance. Where distances tie, the log is inserted the slow way instead.

use crate::buffers::{Table, grow};
use crate::neighbors::ids::{NO_ROW, Pick, RowNumbers};
use crate::neighbors::search::pair_test::{PairTest, Queries, Scope, Verdict, admits};
use crate::neighbors::search::view::TreeView;
use crate::neighbors::search::walk::{Best, Hits};
use crate::real::Bits;
use crate::simd::{LANE_GROUP, Lanes, Mask, rarely};
use crate::{Error, Real};

/// How many targets go down the lists together. Their distances stay in registers.
const TARGETS_AT_ONCE: usize = 8;
/// How many entries look for their rows together.
const ENTRIES_AT_ONCE: usize = 4;

/// The memory of [`SortedLists`].
pub(super) struct SortedMemory<T> {
    lists: Table<T>,
    logged_distances: Table<T>,
    logged_rows: Vec<u32>,
}

impl<T: Real> Default for SortedMemory<T> {
    fn default() -> Self {
        Self { lists: Table::new(3), logged_distances: Table::new(1), logged_rows: Vec::new() }
    }
}

/// Each slice of floats holds one vector after another: the first entry of every list, then the
/// second, and so on.
pub(super) struct SortedLists<'a, L: Lanes> {
    token: L::Token,
    k: usize,
    /// The least distances so far, padded with infinity.
    distances: &'a mut [L::Scalar],
    /// No list is longer than this.
    longest: usize,
    /// The lists of the targets that have been [settled](Self::settle), with their rows.
    settled_distances: &'a mut [L::Scalar],
    rows: &'a mut [L::Scalar],
    is_any_settled: bool,
    /// Each logged target's distance from each query, which is NaN where it does not count.
    logged_distances: &'a mut [L::Scalar],
    logged_rows: &'a mut [u32],
    logged: usize,
    /// The last leaf that had a target within reach.
    pub last_useful: usize,
}

#[inline(always)]
fn get<L: Lanes>(token: L::Token, vectors: &[L::Scalar], at: usize) -> L {
    Pick::Consecutive(at * L::LEN).numbers(token, vectors)
}

impl<'a, T: Real, L: Lanes<Scalar = T>> SortedLists<'a, L> {
    #[inline(always)]
    pub fn new(token: L::Token, memory: &'a mut SortedMemory<T>, k: usize) -> Result<Self, Error> {
        // Enough that most walks never fill it, and that pruning it then leaves it half empty.
        let log_capacity = 6 * k + 16 * LANE_GROUP;
        memory.lists.resize(k.next_multiple_of(ENTRIES_AT_ONCE) * L::LEN)?;
        memory.logged_distances.resize(log_capacity * L::LEN)?;
        grow(&mut memory.logged_rows, log_capacity)?;
        let [distances, settled_distances, rows] = memory.lists.slices_mut();
        for entry in distances.chunks_exact_mut(L::LEN) {
            Hits::<L>::none(token).distances.store(entry);
        }
        Ok(Self {
            token,
            k,
            distances,
            longest: 0,
            settled_distances,
            rows,
            is_any_settled: false,
            logged_distances: memory.logged_distances.column_mut(0),
            logged_rows: &mut memory.logged_rows[..log_capacity],
            logged: 0,
            last_useful: 0,
        })
    }

    /// Each query's k-th least distance so far.
    #[inline(always)]
    fn worst(&self) -> L {
        get(self.token, self.distances, self.k - 1)
    }

    /// Each entry keeps the least of itself and the incoming distances, and passes on the rest.
    #[inline(always)]
    fn insert(&mut self, mut incoming: [L; TARGETS_AT_ONCE]) {
        for entry in self.distances[..self.longest * L::LEN].chunks_exact_mut(L::LEN) {
            let mut held = L::load(self.token, entry);
            for distance in &mut incoming {
                (held, *distance) = (held.min(*distance), held.max(*distance));
            }
            held.store(entry);
        }
    }

    /// Drops the logged targets that are now too far for every query.
    #[inline(always)]
    fn prune_log(&mut self) {
        let worst = self.worst();
        let mut kept = 0;
        let rows = &mut self.logged_rows[..self.logged];
        let log = &mut self.logged_distances[..rows.len() * L::LEN];
        for first in (0..rows.len()).step_by(u64::BITS as usize) {
            let mut wanted = 0;
            for (bit, distances) in (0..u64::BITS).zip(log[first * L::LEN..].chunks_exact(L::LEN)) {
                let is_wanted = L::load(self.token, distances).le(worst);
                wanted |= u64::from(is_wanted.any()) << bit;
            }
            while wanted != 0 {
                let at = first + wanted.trailing_zeros() as usize;
                get::<L>(self.token, log, at).store(&mut log[kept * L::LEN..]);
                rows[kept] = rows[at];
                (wanted, kept) = (wanted & (wanted - 1), kept + 1);
            }
        }
        self.logged = kept;
    }

    /// Empties the log into the lists that have rows, by an insertion sort that breaks ties by row.
    #[inline(always)]
    fn settle(&mut self) {
        let token = self.token;
        L::apart(
            token,
            #[inline(always)]
            || {
                let none = Hits::<L>::none(token);
                if !std::mem::replace(&mut self.is_any_settled, true) {
                    self.settled_distances.fill(T::from(f32::INFINITY));
                    self.rows.fill(none.rows.into_bits().first());
                }
                self.prune_log();
                for at in 0..std::mem::take(&mut self.logged) {
                    let distances = get::<L>(token, self.logged_distances, at);
                    let counts = distances.eq(distances);
                    let rows = RowNumbers::splat(token, self.logged_rows[at]);
                    self.settle_one(Hits {
                        distances: L::select(counts, distances, none.distances),
                        rows: RowNumbers::select(counts, rows, none.rows),
                    });
                }
            },
        );
    }

    /// Goes up the lists from their ends, and moves down each entry that `target` beats.
    #[inline(always)]
    fn settle_one(&mut self, target: Hits<L>) {
        let mut held = self.settled(self.longest - 1);
        let mut is_beaten = target.is_before(held);
        for at in (0..self.longest).rev() {
            if !is_beaten.any() {
                return;
            }
            let above = if at == 0 { target } else { self.settled(at - 1) };
            let above_is_beaten = target.is_before(above);
            let entry = Hits::select(above_is_beaten, above, Hits::select(is_beaten, target, held));
            // `black_box` keeps the compiler from turning the load, select and store into a masked
            // store, which is many times slower on AMD's processors before Zen 4.
            let at = std::hint::black_box(at * L::LEN);
            entry.distances.store(&mut self.settled_distances[at..]);
            entry.rows.into_bits().store(&mut self.rows[at..]);
            (held, is_beaten) = (above, above_is_beaten);
        }
    }

    #[inline(always)]
    fn settled(&self, at: usize) -> Hits<L> {
        Hits {
            distances: get(self.token, self.settled_distances, at),
            rows: RowNumbers::from_bits(get(self.token, self.rows, at)),
        }
    }

    /// Gives `N` entries, from `first` on, the row of the logged target that is at each one's distance.
    /// Returns how many logged targets are no farther than each query's k-th.
    #[inline(always)]
    fn look_up_rows<const N: usize>(&mut self, first: usize) -> L {
        let (token, worst) = (self.token, self.worst());
        let mut counts = worst.constant(0.0);
        let mut entries = [Hits::<L>::none(token); N];
        for (at, entry) in (first..).zip(&mut entries) {
            entry.distances = get(token, self.distances, at);
        }
        let log = self.logged_distances.chunks_exact(L::LEN).zip(&self.logged_rows[..self.logged]);
        for (distances, &row) in log {
            let (distances, row) = (L::load(token, distances), RowNumbers::splat(token, row));
            for entry in &mut entries {
                entry.rows = RowNumbers::select(distances.eq(entry.distances), row, entry.rows);
            }
            counts = counts + counts.constant(1.0).keep(distances.le(worst));
        }
        for (at, entry) in (first..).zip(entries) {
            entry.rows.into_bits().store(&mut self.rows[at * L::LEN..]);
        }
        counts
    }

    /// Gives the entries their rows, unless some tie. Returns the length of each list if it could.
    #[inline(always)]
    fn finish_without_ties(&mut self) -> Option<L> {
        // A log that is read only once does not repay pruning.
        if self.k > ENTRIES_AT_ONCE {
            self.prune_log();
        }
        let logged = match self.k {
            1 => self.look_up_rows::<1>(0),
            _ => self.look_up_rows::<ENTRIES_AT_ONCE>(0),
        };
        let (zero, one) = (logged.constant(0.0), logged.constant(1.0));
        let (mut distinct, mut before) = (zero, -one);
        for entry in self.distances[..self.longest * L::LEN].chunks_exact(L::LEN) {
            let entry = L::load(self.token, entry);
            let is_new = before.lt(entry) & entry.lt(entry.constant(f64::INFINITY));
            (distinct, before) = (distinct + one.keep(is_new), entry);
        }
        // Those are equal only if no two of a query's distances tie, and none is infinite.
        if !distinct.eq(logged).all() {
            return None;
        }
        for first in (ENTRIES_AT_ONCE..self.longest).step_by(ENTRIES_AT_ONCE) {
            self.look_up_rows::<ENTRIES_AT_ONCE>(first);
        }
        Some(distinct)
    }

    /// Gives the entries their rows, and returns the length of each list.
    #[inline(always)]
    fn finish(&mut self) -> L {
        if !self.is_any_settled
            && let Some(lengths) = self.finish_without_ties()
        {
            return lengths;
        }
        rarely();
        self.settle();
        let mut lengths = L::splat(self.token, T::default());
        let one = lengths.constant(1.0);
        for at in 0..self.longest {
            let is_empty = self.settled(at).rows.eq(RowNumbers::splat(self.token, NO_ROW));
            lengths = lengths + one.keep(!is_empty);
        }
        lengths
    }

    /// The room that [`Self::write`] needs.
    #[inline(always)]
    pub fn most_results(&self) -> usize {
        self.longest * L::LEN
    }

    /// Writes the lists one after another, and returns their lengths.
    #[inline(always)]
    pub fn write(&mut self, (rows, distances): (&mut [u32], &mut [T])) -> [usize; LANE_GROUP] {
        let lengths = self.finish().to_array();
        let (mut counts, mut starts, mut total) = ([0; LANE_GROUP], [0; LANE_GROUP], 0);
        for lane in 0..L::LEN {
            counts[lane] = Into::<f64>::into(lengths[lane]) as i32 as usize;
            starts[lane] = total;
            total += counts[lane];
        }
        // Short lists are copied with their padding, which needs no branch. The last entries go
        // first, so that the real entries of the next list overwrite that padding.
        let distances = &mut distances[..rows.len()];
        for rank in (0..self.longest).rev() {
            let entry = rank * L::LEN..(rank + 1) * L::LEN;
            let from = self.rows[entry.clone()].iter().zip(&self.distances[entry]);
            for (start, (row, &distance)) in starts.iter().zip(from) {
                (rows[start + rank], distances[start + rank]) = (row.to_id(), distance);
            }
        }
        counts
    }
}

impl<L: Lanes> Best<L> for SortedLists<'_, L> {
    const ONE_QUERY: bool = false;

    #[inline(always)]
    fn visit<P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        queries: &Queries<L, P::Shape<L>>,
        _: &Scope<L, P::Shape<L>>,
        leaf: usize,
    ) -> Option<L> {
        let token = self.token;
        if self.logged + L::LEN > self.logged_rows.len() {
            self.prune_log();
            if self.logged > self.logged_rows.len() / 2 {
                rarely();
                self.settle();
            }
        }
        let (view, worst, logged_before) = (tree.leaf::<L>(leaf), self.worst(), self.logged);
        let (too_far, no_match) = (worst.constant(f64::INFINITY), worst.constant(f64::NAN));
        for first in (0..L::LEN).step_by(TARGETS_AT_ONCE) {
            let log =
                &mut self.logged_distances[self.logged * L::LEN..][..TARGETS_AT_ONCE * L::LEN];
            let mut is_any_wanted = too_far.lt(too_far);
            for (lane, logged) in (first..).zip(log.chunks_exact_mut(L::LEN)) {
                let target = view.targets::<L>(token, Pick::Broadcast(lane));
                let Verdict { passes, measure } = admits(tree, test, queries, &target);
                let distances = L::select(passes, measure, no_match);
                distances.store(logged);
                is_any_wanted = is_any_wanted | distances.le(worst);
            }
            if is_any_wanted.any() {
                let mut incoming = [too_far; TARGETS_AT_ONCE];
                for (incoming, logged) in incoming.iter_mut().zip(log.chunks_exact(L::LEN)) {
                    *incoming = too_far.at_most(L::load(token, logged));
                }
                self.logged_rows[self.logged..][..TARGETS_AT_ONCE]
                    .copy_from_slice(&view.rows[first..][..TARGETS_AT_ONCE]);
                self.logged += TARGETS_AT_ONCE;
                self.longest = self.k.min(self.longest + TARGETS_AT_ONCE);
                self.insert(incoming);
            }
        }
        if self.logged == logged_before {
            return None;
        }
        self.last_useful = leaf;
        Some(tree.metric.square_upper_bound(self.worst()))
    }

    #[inline(always)]
    fn may_want(&mut self, which: L::Mask, at_best: Hits<L>) -> bool {
        if (which & at_best.distances.lt(self.worst())).any() {
            return true;
        } else if !(which & at_best.distances.eq(self.worst())).any() {
            return false;
        }
        self.settle();
        (which & at_best.is_before(self.settled(self.k - 1))).any()
    }
}
