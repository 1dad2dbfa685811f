//! The choice of back end, and their agreement.

use planetoid::{Backend, Planet};

/// What the processor offers, found without the crate.
fn offered() -> Vec<Backend> {
    #[cfg(target_arch = "x86_64")]
    let wider = [
        is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
        is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("gfni"),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let wider = [false; 2];
    let all = [
        #[cfg(feature = "test-backend")]
        (Backend::Sixteen, true),
        (Backend::Portable, true),
        (Backend::Avx2, wider[0]),
        (Backend::Avx512, wider[1]),
    ];
    all.into_iter().filter_map(|(backend, offered)| offered.then_some(backend)).collect()
}

/// Every other test goes through `Backend::supported`, so this is what keeps one from being skipped.
#[test]
fn every_back_end_that_the_processor_offers_is_used() {
    assert_eq!(Backend::supported().collect::<Vec<_>>(), offered());
    let planet = Planet::new(1.0_f32).unwrap();
    assert_eq!(Some(&planet.backend()), offered().last());
    for backend in [Backend::Portable, Backend::Avx2, Backend::Avx512] {
        assert_eq!(planet.with_backend(backend).is_ok(), offered().contains(&backend));
    }
    if let Ok(expected) = std::env::var("PLANETOID_EXPECT_BACKEND") {
        assert_eq!(planet.backend().to_string(), expected);
    }
}

/// A back end that fuses rounds differently, which shows that choosing one has an effect.
#[test]
#[cfg(not(any(feature = "deterministic", feature = "test-backend", target_feature = "fma")))]
fn the_chosen_back_end_is_the_one_that_runs() {
    let points: planetoid::Vec3s<f32> = (0..100).map(|row| [1.0, row as f32 / 7.0, 0.3]).collect();
    let run = |planet: Planet<f32>| {
        let mut out = Vec::new();
        planet.distances(&points, [0.1, 0.2, 0.9], &mut out).unwrap();
        out
    };
    let results: Vec<_> = crate::support::planets(1.0).map(run).collect();
    assert!(results[1..].iter().all(|fused| *fused != results[0]));
}

#[test]
#[cfg(feature = "deterministic")]
fn lockstep_games_stay_together() {
    use crate::support::lockstep::{EXPECTED, play};
    for backend in Backend::supported() {
        assert_eq!(
            [play::<f32>(backend).unwrap(), play::<f64>(backend).unwrap()],
            EXPECTED,
            "{backend}"
        );
    }
}

#[test]
#[cfg(feature = "deterministic")]
fn every_kernel_gives_the_same_bits_on_every_back_end() {
    use crate::support::{catalogue::kernels, generate::Generator, on_every_backend};
    fn check<T: planetoid::Real>() {
        let mut generator = Generator::new(1);
        for kernel in kernels::<T>().into_iter().flat_map(|kernel| [kernel; 8]) {
            let twins = generator.planet::<T>();
            let columns = generator.columns::<T>(&twins.exact, kernel.kinds, 500);
            let run = |planet| {
                kernel
                    .run(&planet, &columns)
                    .unwrap()
                    .concat()
                    .into_iter()
                    .map(crate::support::bits)
                    .collect::<Vec<_>>()
            };
            assert!(
                on_every_backend(twins.planet).all(|planet| run(planet) == run(twins.planet)),
                "{}",
                kernel.name
            );
        }
    }
    check::<f32>();
    check::<f64>();
}
