//! Clusters against the textbook DBSCAN.

use planetoid::{
    NO_CLUSTER, NeighborIndex, Neighbors, Planet, Real, Scratch, Threads, Vec3s, reference,
};

use super::crowds::{Shape, scatter};
use super::find::seeds;
use super::model::Model;
use crate::support::generate::Generator;
use crate::support::{narrow, on_every_backend, planets};

in_both_precisions!(
    every_clustering_equals_the_textbook,
    a_border_joins_the_lowest_cluster_and_links_none,
    clusters_in_a_deep_tree_equal_the_textbook_on_any_threads,
);

fn every_clustering_equals_the_textbook<T: Real>() {
    let (mut labels, mut scratch) = (Vec::new(), Scratch::with_limit(0));
    let (mut clusters, mut borders) = (0, 0);
    for seed in seeds(120) {
        let model = Model::<T>::new(seed);
        for planet in on_every_backend(model.twins.planet) {
            let (index, random) = (model.index(&planet), &mut Generator::new(seed));
            let matrix: Vec<_> =
                model.targets.iter().map(|point| model.distances(&planet, point)).collect();
            for rank in [0, 2, 5, 20, 200] {
                // A distance that occurs puts some pairs on the very edge.
                let mut occurring = matrix.get(rank % 7).cloned().unwrap_or_default();
                occurring.retain(|&distance| distance >= T::default());
                occurring.sort_by(|a, b| a.partial_cmp(b).unwrap());
                let radius = occurring.get(rank).or(occurring.last()).copied().unwrap_or_default();
                let in_reach: Vec<Vec<usize>> = matrix
                    .iter()
                    .map(|row| (0..row.len()).filter(|&other| row[other] <= radius).collect())
                    .collect();
                for min_count in [random.pick(&[0, 1, 2, usize::MAX]), rank + 1, 3 * rank / 2] {
                    index.clusters(radius, min_count, &mut labels, &mut scratch).unwrap();
                    let expected = reference::clusters(&in_reach, min_count);
                    assert!(labels == expected, "seed {seed}, {min_count} within {radius}");
                    let members = labels.iter().zip(&in_reach).filter(|(l, _)| **l != NO_CLUSTER);
                    clusters += members.clone().map(|(label, _)| label + 1).max().unwrap_or(0);
                    borders += members.filter(|(_, rows)| rows.len() < min_count).count();
                }
            }
        }
    }
    assert!(clusters > 1000 && borders > 1000);
}

fn a_border_joins_the_lowest_cluster_and_links_none<T: Real>() {
    // Row 0 is nearer to the core at 0.9, but the cluster at -1 has the lower core row.
    let along = [0.0, 1.8, -1.0, 0.9, -1.9, -1.8, 1.7, f64::NAN, 9.0];
    let points: Vec3s<T> = along.iter().map(|&x| narrow([x, 0.0, 100.0])).collect();
    for planet in planets::<T>(100.0) {
        let (index, mut labels) = (NeighborIndex::in_space(&planet, &points).unwrap(), Vec::new());
        index.clusters(T::from(1.0), 4, &mut labels, &mut Scratch::new()).unwrap();
        assert_eq!(labels, [0, 1, 0, 1, 0, 0, 1, NO_CLUSTER, NO_CLUSTER]);
    }
}

/// The radii are near those at which clusters start to span the crowd, so one lost link shows.
fn clusters_in_a_deep_tree_equal_the_textbook_on_any_threads<T: Real>() {
    const LEN: usize = 20_003;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let (mut found, mut labels, mut scratch) = (Neighbors::new(), Vec::new(), Scratch::new());
    let cases = [
        (Shape::Uniform, 0.03, 1),
        (Shape::WithNans, 0.045, 8),
        (Shape::Ring, 0.002, 14),
        (Shape::Outlier, 0.004, 45),
    ];
    let backends: Vec<_> = planets::<T>(1.0).collect();
    for ((shape, radius, min_count), planet) in cases.into_iter().zip(backends.iter().cycle()) {
        let points = scatter::<T>(&mut Generator::new(8), &Planet::new(1.0).unwrap(), shape, LEN);
        let radius = T::from(radius);
        let index = |threads| NeighborIndex::new(&planet.with_threads(threads), &points).unwrap();
        index(Threads::Single).within(&points, radius, &mut found).unwrap();
        let rows = |asker| found.indices(asker).iter().map(|&row| row as usize).collect();
        let expected = reference::clusters(&(0..LEN).map(rows).collect::<Vec<_>>(), min_count);
        for threads in [Threads::Single, Threads::CurrentPool] {
            let index = index(threads);
            pool.install(|| index.clusters(radius, min_count, &mut labels, &mut scratch)).unwrap();
            assert!(labels == expected, "{shape:?} on {threads:?}");
        }
    }
}

#[test]
fn a_bad_radius_for_clusters_is_refused() {
    let index = NeighborIndex::new(&Planet::new(1.0_f32).unwrap(), [0.0, 0.0, 1.0]).unwrap();
    let mut labels = vec![7, 7];
    for radius in [-1.0, f32::NAN] {
        let error = index.clusters(radius, 1, &mut labels, &mut Scratch::new()).unwrap_err();
        assert_eq!(error.to_string(), format!("`radius` must be zero or more, but is {radius:?}"));
    }
    assert_eq!(labels, [7, 7]);
}
