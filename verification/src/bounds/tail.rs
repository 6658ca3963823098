//! The test and the plot of a bound that may fail with probability δ.

use tuplewise_report::{Axis, Mark, Plot, number};
use tuplewise_theory::Setting;

use super::named::NamedBound;
use crate::{
    evidence::{Check, Lab, Power, quantile, quantile_lower_limit},
    simulation::Cloud,
};

/// A bound is drawn up to this multiple of the largest observation.
const HEADROOM: f64 = 1e12;

/// The test that `bound` is over the 1 − δ quantile of `values`, in two forms: on the scale of the
/// bound, which shows how loose it is, and as a frequency. They fail on the same runs, so they
/// count as one random test.
///
/// The group is empty if the runs are so few that no bound, however false, could fail.
pub(crate) fn tail_checks(name: &str, values: &[f64], bound: f64, delta: f64) -> Vec<Check> {
    let Some(lower_limit) = quantile_lower_limit(values, delta) else {
        return Vec::new();
    };
    let on_its_scale = format!("{name}, against the quantile's lower limit");
    vec![
        Check::exact(on_its_scale, lower_limit, bound).at_most(),
        tail_frequency(name, values, bound, delta),
    ]
}

/// At most a share δ of the runs pass `bound`.
pub(crate) fn tail_frequency(name: &str, values: &[f64], bound: f64, delta: f64) -> Check {
    let name = format!("{name}, share of runs over it");
    let over = values.iter().filter(|&&value| !(value <= bound)).count();
    Check::frequency(name, over, values.len(), delta).at_most()
}

/// Tests a bound on a quantile of `values`, and gives its power. The `pilot` is of other runs.
pub(crate) fn check_tail(
    name: &str,
    [values, pilot]: [&[f64]; 2],
    bound: f64,
    delta: f64,
    lab: &mut Lab,
) -> Power {
    lab.check_each(tail_checks(name, values, bound, delta));
    Power::of_quantile(name, bound, pilot, |bound| {
        tail_frequency(name, values, bound, delta)
    })
}

/// The 1 − δ quantile of the squared error at each checkpoint, and its bounds.
pub(crate) fn tail_plot(title: &str, setting: &Setting, clouds: &[Cloud], delta: f64) -> Plot {
    let level = 1.0 - delta;
    let mut observed = Vec::new();
    let mut highest: f64 = 0.0;
    for cloud in clouds {
        let value = quantile(&cloud.squared_errors(), level);
        observed.push([cloud.steps as f64, value]);
        highest = highest.max(value);
    }
    let legend = format!("observed {} quantile", number(level));
    let mut plot = Plot::new(title, Axis::log("steps"), Axis::log("squared error")).with(
        legend,
        Mark::Points,
        observed,
    );
    for bound in NamedBound::in_probability(delta) {
        plot = bound.draw(plot, setting, clouds, HEADROOM * highest);
    }
    plot
}

#[cfg(test)]
mod tests {
    use tuplewise_core::Stream;

    use super::*;

    const DELTA: f64 = 0.05;

    /// Their quantile at each level is that level.
    fn uniform_values(count: usize) -> Vec<f64> {
        let mut stream = Stream::new(0);
        (0..count).map(|_| stream.unit()).collect()
    }

    /// Whether each form of the test passes.
    fn results(values: &[f64], bound: f64, delta: f64) -> Vec<bool> {
        let checks = tail_checks("", values, bound, delta);
        checks.iter().map(Check::passes).collect()
    }

    #[test]
    fn the_true_quantile_passes_both_forms_and_a_false_bound_fails_both() {
        let values = uniform_values(2_000);
        assert_eq!(results(&values, 0.95, DELTA), [true, true]);
        assert_eq!(results(&values, 0.85, DELTA), [false, false]);
        assert_eq!(results(&values, f64::NAN, DELTA).first(), Some(&false));
        assert_eq!(results(&[f64::NAN; 100], 1.0, DELTA), [false, false]);
    }

    #[test]
    fn the_two_forms_agree_on_every_bound_and_count_as_one_test() {
        let values = uniform_values(200);
        for &bound in &values {
            let [on_its_scale, frequency] = &tail_checks("", &values, bound, DELTA)[..] else {
                panic!("there must be two forms");
            };
            assert_eq!(on_its_scale.passes(), frequency.passes(), "{bound}");
            assert_eq!(on_its_scale.tests + frequency.tests, 1);
        }
    }

    /// All of 30 values are over their median with probability 9.3e-10, which is under one side's
    /// level of 1.25e-9. All of 29 are with twice that, which is not.
    #[test]
    fn runs_too_few_to_reject_any_bound_give_no_check() {
        assert_eq!(results(&uniform_values(30), 0.0, 0.5), [false, false]);
        assert!(results(&uniform_values(29), 0.0, 0.5).is_empty());
    }
}
