//! Sums against sums in `f64` over the lists that brute force gives.

use glam::DVec3;
use planetoid::{
    ColumnsMut, Error, Falloff, NeighborIndex, Planet, Real, Scratch, Search, Sum, Threads, Vec3s,
    reference,
};

use super::crowds::{Shape, scatter};
use super::find::seeds;
use super::model::{Model, Reach};
use crate::support::generate::Generator;
use crate::support::{
    assert_all_near, assert_near, bits, every_world, narrow, on_every_backend, place, planets,
    widen,
};

in_both_precisions!(
    every_sum_matches_the_reference,
    a_sum_has_the_same_bits_in_any_company_and_on_any_threads,
    a_nan_value_reaches_only_its_neighbors,
    tiny_offsets_on_a_huge_planet_are_not_lost,
    two_on_one_spot_part_ways_on_the_level,
    a_stack_spreads_into_a_patch,
    the_limit_is_exact_and_leaves_the_outputs,
    a_spawn_point_is_refused_but_for_its_nearest,
);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Of {
    Weights,
    Values,
    Vectors,
    Offsets,
    Directions,
}

/// A sum and its output. A number is in x.
#[derive(Clone, Debug)]
struct Term<T: Real> {
    of: Of,
    falloff: Option<Falloff<T>>,
    mean: bool,
    out: Vec3s<T>,
}

impl<T: Real> Term<T> {
    fn new(of: Of, falloff: Option<Falloff<T>>, mean: bool, len: usize) -> Self {
        Self {
            of,
            falloff,
            mean,
            out: std::iter::repeat_n([7.0, 0.0, 0.0].map(T::from), len).collect(),
        }
    }

    fn sum<'a>(&'a mut self, vectors: &'a Vec3s<T>) -> Sum<'a, T> {
        let sum = match self.of {
            Of::Weights => Sum::weights(self.out.columns_mut().into_iter().next().unwrap()),
            Of::Values => {
                Sum::values(vectors.x(), self.out.columns_mut().into_iter().next().unwrap())
            }
            Of::Vectors => Sum::vectors(vectors, &mut self.out),
            Of::Offsets => Sum::offsets(&mut self.out),
            Of::Directions => Sum::directions(&mut self.out),
        };
        let sum = self.falloff.into_iter().fold(sum, Sum::weighted);
        if self.mean { sum.mean() } else { sum }
    }

    fn bits(&self) -> Vec<[u64; 3]> {
        self.out.iter().map(|row| row.map(bits)).collect()
    }
}

fn exact_falloff<T: Real>(falloff: Falloff<T>) -> Falloff<f64> {
    match falloff {
        Falloff::Linear(radius) => Falloff::Linear(radius.into()),
        Falloff::Smooth(radius) => Falloff::Smooth(radius.into()),
        Falloff::InverseSquare { near } => Falloff::InverseSquare { near: near.into() },
        _ => Falloff::Overlap,
    }
}

fn random_terms<T: Real>(random: &mut Generator, model: &Model<T>) -> Vec<Term<T>> {
    let radii = |share: f32| model.twins.planet.radius() * T::from(share);
    let mut falloffs = vec![
        None,
        None,
        Some(Falloff::Linear(radii(0.1))),
        Some(Falloff::Smooth(radii(0.3))),
        Some(Falloff::InverseSquare { near: radii(0.01) }),
    ];
    falloffs.extend((model.reach != Reach::Anywhere).then_some(Some(Falloff::Overlap)));
    let kinds = [Of::Weights, Of::Values, Of::Vectors, Of::Offsets, Of::Offsets, Of::Directions];
    let count = random.pick(&[1, 3, 6, 12]);
    let term = |_| {
        Term::new(
            random.pick(&kinds),
            random.pick(&falloffs),
            random.pick(&[false, false, true]),
            model.askers().len(),
        )
    };
    (0..count).map(term).collect()
}

fn every_sum_matches_the_reference<T: Real>() {
    let (mut scratch, mut checked) = (Scratch::new(), 0);
    let cones = seeds(100).map(|seed| (seed, Model::<T>::aimed(seed)));
    let cones = cones.filter(|(_, model)| model.aim.as_ref().is_some_and(|aim| !aim.is_ray));
    for (seed, mut model) in seeds(250).map(|seed| (seed, Model::<T>::new(seed))).chain(cones) {
        let mut random = Generator::new(seed);
        model.once = false;
        let vectors: Vec3s<T> =
            model.targets.iter().map(|_| narrow::<T, 3>(random.direction().into())).collect();
        let mut terms = random_terms(&mut random, &model);
        let mut all_bits = Vec::new();
        for planet in on_every_backend(model.twins.planet) {
            let index = model.index(&planet);
            let mut sums: Vec<_> = terms.iter_mut().map(|term| term.sum(&vectors)).collect();
            match &model.points {
                Some(points) => index.sum(points, model.search(), &mut sums, &mut scratch).unwrap(),
                None => index.sum_among(model.search(), &mut sums, &mut scratch).unwrap(),
            }
            for (asker, list) in model.brute_force(&planet).iter().enumerate().step_by(3) {
                for term in &terms {
                    let (error, allowed) = judge(&model, &vectors, term, asker, list);
                    assert!(
                        error <= allowed,
                        "seed {seed}, row {asker}: {:?} {:?} is off by {error:e}, over {allowed:e}",
                        term.of,
                        term.falloff
                    );
                    checked += usize::from(allowed.is_finite() && !list.is_empty());
                }
            }
            all_bits.push(terms.iter().map(Term::bits).collect::<Vec<_>>());
        }
        assert!(
            !cfg!(feature = "deterministic") || all_bits.iter().all(|bits| *bits == all_bits[0]),
            "seed {seed}"
        );
    }
    assert!(checked > 1000);
}

fn tiny_offsets_on_a_huge_planet_are_not_lost<T: Real>() {
    let pair = Vec3s::from_iter([[0.0, 1e15, 0.0], [1e-7, 1e15, 0.0]].map(narrow::<T, 3>));
    let falloff = Falloff::InverseSquare { near: T::from(1e13) };
    for planet in planets::<T>(1e15) {
        let (mut sum, mut mean) = (Vec3s::new(), Vec3s::new());
        let sums = &mut [
            Sum::offsets(&mut sum).weighted(falloff),
            Sum::offsets(&mut mean).weighted(falloff).mean(),
        ];
        let index = NeighborIndex::in_space(&planet, &pair).unwrap();
        index.sum_among(Search::anywhere(), sums, &mut Scratch::new()).unwrap();
        assert_near(sum.x()[0], 1e-33, 1e-39);
        assert_near(mean.x()[0], 1e-7, 1e-13);
    }
}

/// A result's error, and the bound on it that the manual gives.
fn judge<T: Real>(
    model: &Model<T>,
    vectors: &Vec3s<T>,
    term: &Term<T>,
    asker: usize,
    list: &[(u64, u32)],
) -> (f64, f64) {
    let (epsilon, largest) = if size_of::<T>() == 4 {
        (f32::EPSILON.into(), f32::MAX.into())
    } else {
        (f64::EPSILON, f64::MAX)
    };
    let vector = |column: &Vec3s<T>, row| DVec3::from(widen(column.get(row).unwrap()));
    let (mut parts, mut size, mut weight_size, mut stacked) = (Vec::new(), 0.0, 0.0, 0.0);
    for &(distance, row) in list {
        let (row, reach) = (row as usize, model.pair_reach(asker, row as usize).into());
        let offset = vector(&model.targets, row) - vector(model.askers(), asker);
        let value = match term.of {
            Of::Weights => DVec3::X,
            Of::Values => vector(vectors, row) * DVec3::X,
            Of::Vectors => vector(vectors, row),
            Of::Offsets => offset,
            Of::Directions => (offset / offset.abs().max_element()).normalize_or_zero(),
        };
        let weight =
            reference::weight(term.falloff.map(exact_falloff), f64::from_bits(distance), reach);
        let scale = match term.falloff {
            Some(Falloff::InverseSquare { .. }) => weight.max(4.0 / largest),
            Some(Falloff::Overlap) => reach,
            _ => 1.0,
        };
        parts.push((value.into(), weight));
        size += scale * value.abs().max_element();
        weight_size += scale;
        // Those on the very spot each add a unit vector of their own.
        if term.of == Of::Directions && value.length() < 0.5 {
            (stacked, size) = (stacked + weight, size + scale);
        }
    }
    let (sum, total_weight) = reference::weighted_sum(parts);
    let share = (list.len() + 16) as f64 * epsilon;
    // A term that is too small to hold is lost, and a sum that is too large overflows.
    let (mut want, mut allowed) =
        (DVec3::from(sum), share * size + stacked + list.len() as f64 * 4.0 / largest);
    if size.max(weight_size) > largest {
        return (0.0, f64::INFINITY);
    } else if term.mean && !list.is_empty() {
        let doubt = share * weight_size + list.len() as f64 * 4.0 / largest;
        if total_weight <= 2.0 * doubt {
            return (0.0, f64::INFINITY);
        }
        want /= total_weight;
        allowed = 2.0 * (allowed + doubt * want.abs().max_element()) / total_weight;
    }
    let got = vector(&term.out, asker);
    (if got.is_finite() { (got - want).abs().max_element() } else { f64::NAN }, allowed)
}

fn a_sum_has_the_same_bits_in_any_company_and_on_any_threads<T: Real>() {
    const LEN: usize = 30_001;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let exact = Planet::new(1.0).unwrap();
    let [points, vectors] = [Shape::WithNans, Shape::Ball]
        .map(|shape| scatter::<T>(&mut Generator::new(1), &exact, shape, LEN));
    let repulsion = Some(Falloff::InverseSquare { near: T::from(0.001) });
    let flock =
        [(Of::Weights, None), (Of::Vectors, None), (Of::Offsets, None), (Of::Offsets, repulsion)];
    let flock = flock.map(|(of, falloff)| Term::new(of, falloff, of == Of::Vectors, LEN));
    for (planet, new) in
        planets::<T>(1.0).zip([NeighborIndex::new, NeighborIndex::in_space].iter().cycle())
    {
        let run = |threads, mut terms: Vec<Term<T>>| {
            let mut sums: Vec<_> = terms.iter_mut().map(|term| term.sum(&vectors)).collect();
            let index = new(&planet.with_threads(threads), &points).unwrap();
            index.sum_among(Search::within(T::from(0.04)), &mut sums, &mut Scratch::new()).unwrap();
            terms.iter().map(Term::bits).collect::<Vec<_>>()
        };
        let apart: Vec<_> =
            flock.iter().flat_map(|term| run(Threads::Single, vec![term.clone()])).collect();
        assert!(pool.install(|| run(Threads::CurrentPool, flock.to_vec())) == apart);
    }
}

fn a_nan_value_reaches_only_its_neighbors<T: Real>() {
    for (planet, bad) in
        planets::<T>(100.0).flat_map(|planet| [(planet, f32::NAN), (planet, f32::INFINITY)])
    {
        let points: Vec3s<T> =
            (0..40).map(|row| narrow::<T, 3>([row.into(), 0.0, 100.0])).collect();
        let mut vectors = points.clone();
        vectors.set(20, [T::from(bad); 3]);
        let kinds = [
            (Of::Values, None),
            (Of::Vectors, None),
            (Of::Vectors, Some(Falloff::Linear(T::from(9.0)))),
            (Of::Offsets, None),
        ];
        let mut terms = kinds.map(|(of, falloff)| Term::new(of, falloff, false, 40));
        let index = NeighborIndex::in_space(&planet, &points).unwrap();
        index
            .sum_among(
                Search::within(T::from(2.0)),
                &mut terms.each_mut().map(|term| term.sum(&vectors)),
                &mut Scratch::new(),
            )
            .unwrap();
        for term in &terms {
            let reached: Vec<_> =
                (0..40).filter(|&row| !term.out.x()[row].into().is_finite()).collect();
            assert_eq!(reached, if term.of == Of::Offsets { &[][..] } else { &[18, 19, 21, 22] });
        }
    }
}

fn two_on_one_spot_part_ways_on_the_level<T: Real>() {
    for (planet, in_space) in
        every_world::<T>(100.0).flat_map(|planet| [(planet, false), (planet, true)])
    {
        for spot in [place(&planet, 20.0, 30.0), planet.north_pole(), planet.center()] {
            let (pair, mut ways) = (Vec3s::from_iter([spot; 2]), Vec3s::new());
            let new = if in_space { NeighborIndex::in_space } else { NeighborIndex::new };
            let index = new(&planet, &pair).unwrap();
            index
                .sum_among(
                    Search::within(T::from(1.0)),
                    &mut [Sum::directions(&mut ways)],
                    &mut Scratch::new(),
                )
                .unwrap();
            let way = DVec3::from(widen(ways.get(0).unwrap()));
            assert_all_near(ways.get(1).unwrap(), (-way).into(), 0.0);
            assert_near(way.length(), 1.0, 1e-6);
            assert_near(way.dot(widen(planet.up(spot)).into()), 0.0, 1e-6);
        }
    }
}

fn a_stack_spreads_into_a_patch<T: Real>() {
    const LEN: usize = 300;
    for planet in planets::<T>(100.0) {
        let mut units: Vec3s<T> =
            std::iter::repeat_n(narrow::<T, 3>([0.0, 0.0, 100.0]), LEN).collect();
        let (mut pushes, mut scratch) = (Vec3s::new(), Scratch::new());
        for _ in 0..300 {
            let mut index = NeighborIndex::new(&planet, &units).unwrap();
            index.set_radii(T::from(0.5)).unwrap();
            let push = Sum::directions(&mut pushes).weighted(Falloff::Overlap);
            index.sum_among(Search::touching(T::default()), &mut [push], &mut scratch).unwrap();
            planet.clamp_lengths(&mut pushes, T::default(), T::from(1.0)).unwrap();
            planet.add_scaled(&mut units, &pushes, T::from(-0.4)).unwrap();
            planet.set_heights(&mut units, T::default()).unwrap();
        }
        let mut distances = Vec::new();
        planet.pairwise_distances(&units, &mut distances).unwrap();
        // A line of them would be 300 long, and a ring 95 across.
        assert!(distances.iter().all(|&distance| (0.9..30.0).contains(&distance.into())));
    }
}

fn the_limit_is_exact_and_leaves_the_outputs<T: Real>() {
    let points =
        scatter::<T>(&mut Generator::new(2), &Planet::new(1.0).unwrap(), Shape::Uniform, 200);
    for planet in planets::<T>(1.0) {
        let index = NeighborIndex::in_space(&planet, &points).unwrap();
        for (pairs, search) in
            [(200 * 199, Search::within(T::from(3.0))), (200 * 3, Search::anywhere().nearest(3))]
        {
            let (mut counts, mut offsets) =
                (vec![T::from(7.0)], Vec3s::from_iter([[T::from(7.0); 3]]));
            let mut borrowed = [[T::from(7.0); 200]; 3];
            let mut run = |limit| {
                let mut columns = ColumnsMut(borrowed.each_mut().map(|column| &mut column[..]));
                let sums = &mut [
                    Sum::weights(&mut counts),
                    Sum::offsets(&mut offsets),
                    Sum::directions(&mut columns),
                ];
                let outcome = index.sum_among(search, sums, &mut Scratch::with_limit(limit));
                (outcome, counts.clone(), offsets.len(), borrowed[2][9] == T::from(7.0))
            };
            assert_eq!(
                run(pairs - 1),
                (Err(Error::TooManyPairs { limit: pairs - 1 }), vec![T::from(7.0)], 1, true)
            );
            assert_eq!(run(pairs), (Ok(()), vec![T::from((pairs / 200) as f32); 200], 200, false));
        }
    }
}

fn a_spawn_point_is_refused_but_for_its_nearest<T: Real>() {
    let planet = Planet::new(T::from(100.0)).unwrap();
    let crowd: Vec3s<T> =
        std::iter::repeat_n(narrow::<T, 3>([30.0, 40.0, 80.0]), 300_000).collect();
    let (index, mut counts) = (NeighborIndex::new(&planet, &crowd).unwrap(), Vec::new());
    let mut run =
        |search| index.sum_among(search, &mut [Sum::weights(&mut counts)], &mut Scratch::new());
    assert_eq!(run(Search::within(T::from(1.0))), Err(Error::TooManyPairs { limit: 1 << 30 }));
    assert_eq!(run(Search::within(T::from(1.0)).nearest(8)), Ok(()));
    assert_eq!(counts, vec![T::from(8.0); 300_000]);
}
