//! One test for each claim and each erratum.

use std::sync::{LazyLock, OnceLock};

use tuplewise_verification::{
    ALL_CLAIMS, Check, Effort, Erratum, MAX_TESTS, Outcome, Verdict, errata,
};

/// Each experiment runs once, however many tests ask for it.
fn outcome(id: &str) -> &'static Outcome {
    const COUNT: usize = ALL_CLAIMS.len();
    static OUTCOMES: [OnceLock<Outcome>; COUNT] = [const { OnceLock::new() }; COUNT];
    let index = ALL_CLAIMS.iter().position(|claim| claim.id == id).unwrap();
    OUTCOMES[index].get_or_init(|| ALL_CLAIMS[index].run(Effort::Quick, 0).unwrap())
}

/// A control with this strain is missed as rarely as a true claim is rejected. That of a power is
/// made to have just this in mean, so only the gross ones are held to it.
const SURE_STRAIN: f64 = 2.0;

/// `detects` is the largest error that the claim may be blind to.
fn assert_holds(id: &str, detects: f64) {
    let outcome = outcome(id);
    assert_eq!(outcome.verdict, Verdict::Holds, "{:#?}", outcome.table());
    assert_eq!(outcome.control_caught(), Some(true));
    assert!(
        outcome.detects().unwrap() <= detects,
        "{:#?}",
        outcome.power_table()
    );
    let is_of_a_power = |control: &Check| {
        let mut powers = outcome.powers.iter();
        powers.any(|power| power.controls.contains(control))
    };
    for control in &outcome.controls {
        assert!(
            control.strain() >= SURE_STRAIN || is_of_a_power(control),
            "this control could be missed: {control:?}"
        );
    }
    assert!(!outcome.plots.is_empty());
}

fn assert_keeps_the_false_alarm_rate() {
    let outcomes = || ALL_CLAIMS.iter().map(|claim| outcome(claim.id));
    let checks = outcomes().flat_map(|outcome| &outcome.checks);
    let of_checks: usize = checks.map(|check| check.tests).sum();
    // A control can be missed through its own runs, or through its pilot.
    let of_controls: usize = outcomes().map(|outcome| 2 * outcome.controls.len()).sum();
    assert!(
        of_checks + of_controls <= MAX_TESTS,
        "{of_checks} + {of_controls}"
    );
}

macro_rules! theorems {
    ($($id:literal => $name:ident($detects:expr),)*) => {
        $(#[test]
        fn $name() {
            assert_holds($id, $detects);
        })*

        #[test]
        fn every_claim_has_a_test_and_together_they_keep_the_false_alarm_rate() {
            assert!(ALL_CLAIMS.iter().map(|claim| claim.id).eq([$($id),*]));
            assert_keeps_the_false_alarm_rate();
        }
    };
}

theorems! {
    "unbiased" => every_sampler_is_uniform_and_its_gradient_unbiased(1.15),
    "variance" => proposition_1_sampled_tuples_have_less_variance_than_a_subsample(1.03),
    "recursion" => one_step_obeys_recursion_4_and_the_sharp_bound(1.03),
    "rate-c1" => proposition_2_the_excess_risk_falls_like_c1_over_t_to_the_beta(2.0),
    "rate-c2" => proposition_2_the_excess_risk_falls_like_c2_over_t(6.0),
    "mean-bounds" => the_mean_bounds_hold_from_the_first_step(1.03),
    "covariance" => theorem_1_the_scaled_covariance_solves_lyapunovs_equation(1.03),
    "normality" => theorem_1_the_error_becomes_normal(1.15),
    "risk-law" => theorem_1_the_scaled_excess_risk_is_a_weighted_chi_squared(1.03),
    "azuma" => the_three_martingales_obey_azumas_inequality(3.0),
    "deviation" => the_bounds_in_probability_fail_at_most_delta_of_the_time(5.0),
    "uniform-deviation" => proposition_3_the_empirical_risk_is_uniformly_near_the_true_one(4.0),
    "generalization" => theorem_2_bounds_the_population_excess_risk(1.5),
    "averaging" => the_averaged_iterate_has_the_polyak_ruppert_covariance(1.03),
    "certificate" => the_certified_gap_covers_the_true_one(1.1),
    "intervals" => intervals_of_95_percent_cover_95_percent(1.5),
    "equal-cost" => at_equal_cost_each_sampler_follows_its_own_forecast(1.05),
    "fast-rate" => the_population_excess_risk_falls_like_one_over_kappa(1.05),
    "local-curvature" => local_curvature_keeps_the_bound_true_and_makes_it_tight(50.0),
}

static ERRATA: LazyLock<Vec<Erratum>> = LazyLock::new(|| errata().unwrap());

/// The expected values have three digits.
fn is_near(found: f64, expected: f64) -> bool {
    (found / expected - 1.0).abs() < 5e-3
}

fn assert_confirmed(id: &str, truth: f64, printed: f64) {
    let erratum = ERRATA.iter().find(|erratum| erratum.id == id).unwrap();
    assert!(erratum.confirmed, "{erratum:?}");
    assert!(is_near(erratum.truth, truth), "{erratum:?}");
    assert!(is_near(erratum.printed, printed), "{erratum:?}");
}

macro_rules! errata {
    ($($id:literal => $name:ident($truth:expr, $printed:expr),)*) => {
        $(#[test]
        fn $name() {
            assert_confirmed($id, $truth, $printed);
        })*
    };
}

errata! {
    "E1" => e1_eta_is_the_inverse_of_the_step_size(1.333, 0.8333),
    "E2" => e2_the_later_steps_add_up_to_less_than_printed(3.577, 11.25),
    "E3" => e3_the_printed_bound_forgets_the_start_too_fast(0.25, 0.00879),
    "E4" => e4_the_printed_bound_understates_the_noise(3.36e-3, 3.89e-4),
    "E5" => e5_the_printed_weight_sum_is_too_small(1.31e-3, 2.13e-4),
    "E6" => e6_the_third_tail_needs_l_squared(0.5, (-50f64).exp()),
    "E7" => e7_theorem_2_needs_its_lower_order_term(0.239, 0.0858),
    "E8" => e8_inequality_8_needs_a_kernel_of_one_sign(5.0e-272, 1e-300),
    "E9" => e9_recursion_4_needs_short_steps(81.0, 19.0),
    "E10" => e10_no_step_size_meets_both_conditions(0.5, 0.25),
    "E11" => e11_recursion_4_needs_convex_kernels(1.15, 0.95),
}
