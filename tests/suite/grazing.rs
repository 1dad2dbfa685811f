//! The measure of `advance` allows for what rounding the input causes near the core, and for no more.

use crate::support::catalogue::{Operation, operations};
use crate::support::compare::worst_of;
use crate::support::errors::{self, Case};
use crate::support::generate::Twins;
use crate::support::{assert_all_near, bound, widen};
use glam::DVec3;
use planetoid::{Planet, Real, reference};

fn advance<T: Real>() -> Operation<T> {
    operations().into_iter().find(|operation| operation.name == "advance").unwrap()
}

/// `row` is a position, a velocity and a time.
#[track_caller]
fn assert_passes<T: Real>(radius: T, center: [T; 3], row: [T; 7]) {
    let twins = Twins {
        planet: Planet::new(radius).unwrap().with_center(center).unwrap(),
        exact: Planet::new(radius.into()).unwrap().with_center(widen(center)).unwrap(),
    };
    let worst = worst_of(&advance(), twins, &row.map(|value| vec![value]));
    assert!(worst.passes(&advance()), "{worst:?}");
}

#[test]
#[rustfmt::skip]
fn steps_that_enter_the_core_at_a_graze_pass() {
    assert_passes::<f32>(6371009.0, [-9561238.0, 6663340.0, 5151858.0],
        [-9354945.0, 7256096.5, 5031394.5, -200145.45, -54802.824, -601855.8, 0.99957633]);
    assert_passes::<f32>(6371009.0, [226622530.0, 584490750.0, -113623700.0],
        [227255860.0, 584573300.0, -113628216.0, -58049.508, 448638.16, 448632.63, 0.5919927]);
    assert_passes::<f32>(1.0, [-92.01874, -13.134773, 36.87858],
        [-91.93663, -13.1920805, 36.825397, 1.5038075, 3.5394983, -1.4729216, 1.4666351]);
    assert_passes::<f64>(1e-15, [9.987102717776264e-17, -2.5298114949702466e-16, 1.2659508651453514e-16],
        [9.71506784844545e-17, -1.7138537162005907e-16, 6.049454490767102e-17,
         -7.064419703328685e-17, -5.0046964900138424e-17, -5.0046965240644767e-17, 0.9999999999994258]);
}

#[test]
#[rustfmt::skip]
fn level_steps_of_a_dozen_laps_pass() {
    assert_passes::<f32>(2.45941e13, [0.0; 3],
        [2.7888964e10, 1.9961494e12, 1.5342451e12, 3.1780464e13, -1.1630015e14, 1.5071923e14, 1.0009625]);
    assert_passes::<f64>(24594101026759.594, [0.0; 3],
        [27890127684.652554, 1995375748326.4558, 1534890811179.5054,
         31775212632482.902, -116320818272633.47, 150641024501576.25, 0.9999999999994438]);
}

/// A step at unit speed on a planet of radius 10, whose core has a radius of 1.
#[derive(Clone, Copy, Debug)]
struct Step {
    from_center: f64,
    pitch_sine: f64,
    length: f64,
}

impl Step {
    fn row(self) -> [f64; 7] {
        let level = (1.0 - self.pitch_sine.powi(2)).sqrt();
        [self.from_center, 0.0, 0.0, self.pitch_sine, level, 0.0, self.length]
    }

    /// The position and the velocity at its end.
    fn exact(self) -> [DVec3; 2] {
        let [x, y, z, velocity @ .., dt] = self.row();
        let end = reference::advance_one(&Planet::new(10.0).unwrap(), [x, y, z], velocity, dt);
        [end.0.into(), end.1.into()]
    }

    /// The error that the measure finds in a result.
    fn measure(self, got: [DVec3; 2]) -> f64 {
        let [got, want] = [got, self.exact()].map(|end| end.map(|part| part.to_array()).concat());
        let planet = &Planet::new(10.0).unwrap();
        errors::advance(&Case { planet, row: &self.row(), got: &got, want: &want, near_share: 1.0 })
    }

    /// The share of a small error that the measure counts: in the position, in the velocity's
    /// direction, and in the speed.
    fn shares_counted(self) -> [f64; 3] {
        const ERROR: f64 = 1e-8;
        let [position, velocity] = self.exact();
        let faults = [
            [position + DVec3::X * 10.0 * ERROR, velocity],
            [position, velocity.rotate_z(ERROR)],
            [position, velocity * (1.0 + ERROR)],
        ];
        faults.map(|got| self.measure(got) / ERROR)
    }
}

const ENTERS_AT_A_GRAZE: Step = Step { from_center: 1.001, pitch_sine: -0.002, length: 0.502 };
const LEAVES_AT_A_GRAZE: Step = Step { from_center: 0.999998, pitch_sine: 0.0, length: 0.5 };

#[test]
fn other_steps_are_held_to_the_plain_bound() {
    let steps = [
        ("at the surface", Step { from_center: 9.0, pitch_sine: 0.0, length: 0.5 }),
        ("just over the core", Step { from_center: 1.0001, pitch_sine: 0.0, length: 0.5 }),
        ("within it", Step { from_center: 0.5, pitch_sine: 0.0, length: 0.5 }),
        ("short of it", Step { length: 0.49, ..ENTERS_AT_A_GRAZE }),
        ("into it at 15°", Step { from_center: 1.1, pitch_sine: -0.26, length: 0.5 }),
        ("straight into it", Step { from_center: 1.1, pitch_sine: -1.0, length: 0.5 }),
    ];
    for (name, step) in steps {
        let shares = step.shares_counted();
        assert!(shares.iter().all(|share| (share - 1.0).abs() < 1e-6), "{name}: {shares:?}");
    }
}

#[test]
fn a_graze_on_the_way_in_excuses_only_the_direction() {
    assert_all_near(ENTERS_AT_A_GRAZE.shares_counted(), [1.0, 0.008, 1.0], 1e-6);
}

/// The exact result for a slightly different input must pass, and must use a fair part of the bound.
#[test]
fn the_allowance_is_about_what_rounding_the_input_causes() {
    let epsilon = f64::from(f32::EPSILON);
    let higher = |step: Step| Step { from_center: step.from_center * (1.0 + epsilon), ..step };
    let laps = Step { from_center: 1.1, pitch_sine: 0.0, length: 80.0 };
    let pairs = [
        (ENTERS_AT_A_GRAZE, higher(ENTERS_AT_A_GRAZE)),
        (LEAVES_AT_A_GRAZE, higher(LEAVES_AT_A_GRAZE)),
        (laps, Step { pitch_sine: epsilon, ..laps }),
    ];
    let allowed = advance::<f32>().allowance * bound::<f32>();
    for (step, rounded) in pairs {
        let share = step.measure(rounded.exact()) / allowed;
        assert!((0.04..0.5).contains(&share), "{share} of the bound for {step:?}");
    }
}
