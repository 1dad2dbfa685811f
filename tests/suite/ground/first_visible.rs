//! `first_visible` against `visible_one`, which is checked against the reference in `rays.rs`.

use planetoid::{NO_ROW, NeighborIndex, Neighbors, Planet, Real, Search, Terrain, Threads, Vec3s};

use super::scene::{columns, scenes};
use crate::support::{on_every_backend, planets};

in_both_precisions!(it_is_the_first_that_can_be_seen, many_lookers_agree_on_any_threads);

/// Returns how many saw nobody, the first in their list, and a later one.
fn check<T: Real>(
    planet: &Planet<T>,
    terrain: &Terrain<T>,
    eyes: &Vec3s<T>,
    targets: &Vec3s<T>,
    search: Search<'_, T>,
) -> [usize; 3] {
    let (mut found, mut rows, mut counts) = (Neighbors::new(), vec![7], [0; 3]);
    NeighborIndex::in_space(planet, targets).unwrap().find(eyes, search, &mut found).unwrap();
    planet.first_visible(terrain, eyes, targets, &found, &mut rows).unwrap();
    assert_eq!(rows.len(), eyes.len());
    for (asker, eye) in eyes.iter().enumerate() {
        let sees =
            |&row: &u32| planet.visible_one(terrain, eye, targets.get(row as usize).unwrap());
        let rank = found.indices(asker).iter().position(|row| sees(row).unwrap());
        assert_eq!(rows[asker], rank.map_or(NO_ROW, |rank| found.indices(asker)[rank]));
        counts[rank.map_or(0, |rank| rank.min(1) + 1)] += 1;
    }
    counts
}

fn it_is_the_first_that_can_be_seen<T: Real>() {
    let mut totals = [0; 3];
    for (scene, mut generator) in scenes::<T>(31) {
        let radius = scene.exact.radius();
        let mut crowd = |len| {
            columns::<T>((0..len).map(|_| {
                let place = scene.place(&mut generator);
                scene.above(place, radius * generator.between(-0.02, 0.1))
            }))
        };
        let (mut eyes, targets) = (crowd(30), crowd(60));
        eyes.set(3, [T::from(f32::NAN); 3]);
        for planet in on_every_backend(scene.planet) {
            for search in [Search::anywhere().nearest(4), Search::within(T::from_f64(0.7 * radius))]
            {
                let counts = check(&planet, &scene.terrain, &eyes, &targets, search);
                totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
            }
        }
    }
    assert!(totals.iter().all(|&total| total > 100), "{totals:?}");
}

fn many_lookers_agree_on_any_threads<T: Real>() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let hills = Terrain::<T>::from_fn(32, |[x, y, z]| x * y * z * T::from(20.0)).unwrap();
    let planet = planets::<T>(100.0).last().unwrap();
    let place = |row: u32| {
        let (turn, y) = (f64::from(row) * 2.4, f64::from(row) / 2500.0 - 1.0);
        glam::DVec3::new(turn.sin(), y * 2.0, turn.cos()).normalize() * 101.0
    };
    let (eyes, targets) =
        (columns::<T>((0..5000).map(place)), columns((0..5000).step_by(11).map(place)));
    for terrain in [&hills, &Terrain::flat()] {
        for threads in [Threads::Single, Threads::CurrentPool] {
            let search = Search::anywhere().nearest(3);
            let counts = pool
                .install(|| check(&planet.with_threads(threads), terrain, &eyes, &targets, search));
            assert!(counts[1] > 1000);
        }
    }
}

#[test]
fn columns_that_do_not_match_the_search_are_refused() {
    let (planet, sea) = (Planet::new(100.0_f32).unwrap(), Terrain::flat());
    let [two, three] = [2, 3].map(|len| Vec3s::from_iter(vec![[0.0, 101.0, 0.0]; len]));
    let (mut found, mut rows) = (Neighbors::new(), vec![7]);
    NeighborIndex::new(&planet, &three).unwrap().nearest(&two, 1, &mut found).unwrap();
    for (eyes, targets, cause) in [
        (&three, &three, "`eyes` has length 3, but must have length 2 to match `found`"),
        (&two, &two, "`targets` has length 2, but must have length 3 to match `index`"),
    ] {
        let error = planet.first_visible(&sea, eyes, targets, &found, &mut rows).unwrap_err();
        assert_eq!((error.to_string().as_str(), &rows[..]), (cause, &[7][..]));
    }
    planet.first_visible(&sea, &two, &three, &found.clone(), &mut rows).unwrap();
    assert_eq!(rows, [0, 0]);
    planet.first_visible(&sea, &Vec3s::new(), &three, &Neighbors::new(), &mut rows).unwrap();
    assert!(rows.is_empty());
}
