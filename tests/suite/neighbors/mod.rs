//! Searches and sums against brute force.

mod aim;
mod aiming;
mod cases;
mod clusters;
mod counts;
mod crowds;
mod find;
mod model;
mod refusals;
mod shorthands;
mod sums;

use planetoid::{Neighbors, Real};

use crate::support::bits;

/// For each entity, the bits of each neighbour's distance, and its row.
type Lists = Vec<Vec<(u64, u32)>>;

fn lists<T: Real>(found: &Neighbors<T>) -> Lists {
    let list = |row| {
        found
            .distances(row)
            .iter()
            .map(|&distance| bits(distance))
            .zip(found.indices(row).iter().copied())
            .collect()
    };
    let lists: Lists = (0..found.len()).map(list).collect();
    assert_eq!(found.total(), lists.iter().map(Vec::len).sum::<usize>());
    lists
}

fn sorted<T: Real>(found: &Neighbors<T>) -> Lists {
    let mut lists = lists(found);
    lists.iter_mut().for_each(|list| list.sort());
    lists
}
