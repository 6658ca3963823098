//! Each failure names its cause, and extreme inputs give a number or a named overflow.

use proptest::prelude::*;
use tuplewise_theory::*;

use crate::{bounded, changed, decay, seeded, setting, spread};

fn message<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn a_failed_hypothesis_is_named_with_its_numbers() {
    let good = bounded(&setting([1.0, 2.0, 0.5, 0.75], 0.0, 1), 2.0, 1.5);
    let long = bounded(&setting([1.0, 2.0, 0.75, 0.75], 0.0, 1), 2.0, 1.5);
    let slow = setting([2.0, 2.0, 0.25, 1.0], 0.0, 1);
    let edge = changed(&good, |c| c.boundary_gradient = 0.123456789);
    let class = KernelClass::new(1, 0.0..=1.0, 10).unwrap();
    assert!(corrected::deviation(&good, 1, 0.5).is_ok());
    for (found, expected) in [
        (message(corrected::deviation(&long, 10, 0.05)), "lγ = 1.5;"),
        (
            message(published::mean_squared_error(&long, 10)),
            "lγ = 1.5;",
        ),
        (message(published::rate_constant(&slow)), "2αγ1 = 1"),
        (
            message(corrected::mean_squared_error(&slow, 10)),
            "2αγ1 = 1",
        ),
        (
            message(Guarantee::CorrectedMean.steps_needed(&slow, 0.1, 10)),
            "2αγ1 = 1",
        ),
        (
            message(published::rate_constant(&setting(
                [1.0, 2.0, 0.1, 0.5],
                0.0,
                1,
            ))),
            "β = 0.5",
        ),
        (
            message(published::weight_sums(
                &setting([1.0, 2.0, 0.1, 0.6], 3.0, 1),
                5,
            )),
            "t0 = 3",
        ),
        (
            message(corrected::deviation(&edge, 10, 0.05)),
            "= 1.2346e-1",
        ),
        (
            message(corrected::azuma_tails(&edge, 10, 0.05)),
            "inside the constraint",
        ),
        (
            message(corrected::mean_population_risk(&edge, &class, 10)),
            "inside the constraint",
        ),
        (message(sharp::deviation(&slow, 10, 0.05)), "noise bound M"),
        (
            message(corrected::deviation(
                &changed(&good, |c| c.error_bound = None),
                1,
                0.5,
            )),
            "M1",
        ),
        (
            message(sharp::deviation(&good, 10, 1.0)),
            "δ must be between 0 and 1, but is 1",
        ),
        (
            message(sharp::deviation(&good, 10, 0.0)),
            "δ must be between 0 and 1, but is 0",
        ),
        (
            message(corrected::azuma_tails(&good, 10, 0.0)),
            "ε must be positive",
        ),
        (
            message(corrected::recursion(&good, 0)),
            "steps must be at least 1",
        ),
        (
            message(corrected::recursion(&good, MAX_STEPS + 1)),
            "limit of 100000000",
        ),
        (
            message(published::rate_constant(&setting(
                [1.0, 1e4, 1.0, 1.0],
                0.0,
                1,
            ))),
            "10^8690",
        ),
        (
            message(Guarantee::SharpMean.steps_needed(&good, 0.0, 10)),
            "target must be positive",
        ),
        (
            message(Guarantee::SharpMean.batch_needed(&good, 10, 0.0)),
            "target must be positive",
        ),
        (
            message(Schedule::polynomial(0.0, 1.0, 0.0)),
            "γ1 must be positive",
        ),
    ] {
        assert!(found.contains(expected), "{found:?} lacks {expected:?}");
    }
}

#[test]
fn constants_out_of_order_or_nan_are_refused_by_name() {
    type Change = fn(&mut Constants);
    let changes: [(Change, &str); 7] = [
        (|c| c.strong_convexity = 0.0, "α must be positive"),
        (|c| c.smoothness = 0.5, "l must be at least α"),
        (|c| c.risk_smoothness = 3.0, "L must be from α to l"),
        (|c| c.kernel_convexity = 1.5, "μ must be from 0 to α"),
        (
            |c| c.variance = f64::NAN,
            "v1 must be at least 0, but is NaN",
        ),
        (|c| c.noise_bound = Some(-1.0), "M must be at least 0"),
        (|c| c.error_bound = Some(f64::INFINITY), "M1 must be"),
    ];
    for (change, expected) in changes {
        let mut constants = Constants::new(1.0, 2.0);
        change(&mut constants);
        let found = message(Setting::new(
            constants,
            Schedule::polynomial(1.0, 1.0, 0.0).unwrap(),
            1,
        ));
        assert!(found.contains(expected), "{found:?} lacks {expected:?}");
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn extreme_inputs_give_a_number_or_an_error(
        alpha in spread(1e-8, 1e3),
        condition in spread(1.0, 1e8),
        relative_step in spread(1e-10, 1e3),
        beta in prop_oneof![decay(), Just(0.500001), Just(0.999999), Just(0.5), Just(0.0)],
        offset in prop_oneof![Just(0.0), spread(1e-3, 1e12)],
        steps in spread(1.0, 1e12),
        zeros in any::<[bool; 2]>(),
    ) {
        let free = setting([alpha, alpha * condition, relative_step / alpha, beta], offset, 16);
        let free = changed(&free, |c| {
            [c.variance, c.initial_squared_error] = zeros.map(|zero| if zero { 0.0 } else { 2.0 });
            c.noise_bound = Some(if zeros[0] { 0.0 } else { 2.0 });
        });
        let mut constants = *free.constants();
        constants.error_bound = Some(3.0);
        let (s, steps) = (&Setting::new(constants, free.schedule(), 16)?, steps as u64);
        let few = steps.min(200);
        for value in [
            published::rate_constant(s),
            published::excess_risk_rate(s, steps),
            published::mean_squared_error(s, steps),
            published::weight_sums(s, steps).map(|sums| sums.fourth + sums.second),
            published::deviation(s, few, 1e-300),
            corrected::mean_squared_error(s, steps),
            corrected::mean_squared_error_any_schedule(s, steps),
            corrected::closed_weight_sums(s, steps).map(|sums| sums.fourth + sums.second),
            corrected::deviation_constant(s),
            corrected::deviation(s, few, 1e-300),
            corrected::recursion(s, few),
            sharp::mean_squared_error(&free, few),
            sharp::deviation(&free, few, 0.05),
            sharp::envelope(s, few, 0.05),
        ] {
            let sound = value.as_ref().map_or(true, |value| value.is_finite() && *value >= 0.0);
            prop_assert!(sound, "{value:?}");
        }
        // A closed form that overflows knows by how much, so no NaN was mistaken for an overflow.
        let unexplained = Err(Error::Overflow { log10: None });
        prop_assert_ne!(corrected::mean_squared_error(s, steps), unexplained.clone());
        prop_assert_ne!(corrected::deviation_constant(s), unexplained.clone());
        prop_assert_ne!(sharp::mean_squared_error(&free, few), unexplained);
    }
}
