//! How the bounds stand to the truth and to each other, on random problems.

use proptest::prelude::*;
use tuplewise_theory::*;

use crate::{bounded, changed, decay, seeded, setting, spread};

const ROUNDING: f64 = 1.0 + 1e-9;

fn same(a: f64, b: f64) -> bool {
    (a / b - 1.0).abs() < 1e-8
}

/// One-dimensional kernels h·θ²/2 + b·θ, equally likely, whose b add up to 0. So θ* = 0.
#[derive(Clone, Debug)]
struct Quadratic {
    kernels: Vec<(f64, f64)>,
    start: f64,
    batch: u64,
    /// γ1 times l, β and t0.
    steps: (f64, f64, f64),
}

impl Quadratic {
    fn mean(&self, term: impl Fn(f64, f64) -> f64) -> f64 {
        self.kernels.iter().map(|&(h, b)| term(h, b)).sum::<f64>() / self.kernels.len() as f64
    }

    /// The setting of the kernels times `scale`, with steps divided by it.
    fn setting(&self, scale: f64) -> Setting {
        let curvatures = || self.kernels.iter().map(|kernel| scale * kernel.0);
        let (mu, l) = (
            curvatures().fold(f64::MAX, f64::min),
            curvatures().fold(0.0, f64::max),
        );
        let alpha = (scale * self.mean(|h, _| h)).clamp(mu, l);
        let mut constants = Constants::new(alpha, l);
        (constants.kernel_convexity, constants.risk_smoothness) = (mu, alpha);
        constants.variance = scale * scale * self.mean(|_, b| b * b);
        constants.initial_squared_error = self.start * self.start;
        let (gamma, beta, offset) = self.steps;
        let schedule = Schedule::polynomial(gamma / l, beta, offset).unwrap();
        Setting::new(constants, schedule, self.batch).unwrap()
    }

    /// a_{T+1}, from the recursion of the first two moments.
    fn exact(&self, steps: u64) -> f64 {
        let (alpha, batch) = (self.mean(|h, _| h), self.batch as f64);
        let spread = self.mean(|h, _| (h - alpha).powi(2));
        let (cross, noise) = (self.mean(|h, b| h * b), self.mean(|_, b| b * b));
        let (mut first, mut second) = (self.start, self.start * self.start);
        let schedule = self.setting(1.0).schedule();
        for gamma in (1..=steps).map(|t| schedule.at(t)) {
            let variance = (spread * second + 2.0 * cross * first + noise) / batch;
            second = (1.0 - gamma * alpha).powi(2) * second + gamma * gamma * variance;
            first *= 1.0 - gamma * alpha;
        }
        second
    }
}

fn quadratic(steps: impl Strategy<Value = (f64, f64, f64)>) -> impl Strategy<Value = Quadratic> {
    let kernels = prop::collection::vec((spread(0.3, 3.0), -2.0..2.0), 2..5);
    (kernels, -3.0..3.0, 1..8u64, steps).prop_map(|(mut kernels, start, batch, steps)| {
        let mean = kernels.iter().map(|kernel| kernel.1).sum::<f64>() / kernels.len() as f64;
        kernels.iter_mut().for_each(|kernel| kernel.1 -= mean);
        Quadratic {
            kernels,
            start,
            batch,
            steps,
        }
    })
}

fn any_steps() -> impl Strategy<Value = (f64, f64, f64)> {
    let decay = prop_oneof![3 => decay(), 1 => 0.0..0.5];
    (
        spread(0.05, 8.0),
        decay,
        prop_oneof![Just(0.0), spread(0.5, 100.0)],
    )
}

fn paper_steps() -> impl Strategy<Value = (f64, f64, f64)> {
    (prop_oneof![0.02..1.0, 0.7..1.0], decay(), Just(0.0))
}

/// Every reliable bound on ‖e‖² or its mean.
fn reliable(setting: &Setting, noise: f64, steps: u64, delta: f64) -> Vec<Result<f64, Error>> {
    let within = &bounded(setting, noise, 4.0);
    vec![
        corrected::mean_squared_error(setting, steps),
        corrected::mean_squared_error_any_schedule(setting, steps),
        corrected::recursion(setting, steps),
        sharp::mean_squared_error(setting, steps),
        corrected::deviation(within, steps, delta),
        sharp::deviation(within, steps, delta),
        sharp::envelope(within, steps, delta),
    ]
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn exact_is_under_sharp_is_under_recursion_is_under_corrected(
        problem in prop_oneof![quadratic(any_steps()), quadratic(paper_steps())],
        steps in spread(1.0, 3000.0),
    ) {
        let (s, steps) = (&problem.setting(1.0), steps as u64);
        let Ok(recursion) = corrected::recursion(s, steps) else { return Ok(()) };
        let sharp = sharp::mean_squared_error(s, steps)?;
        prop_assert!(problem.exact(steps) <= sharp * ROUNDING);
        prop_assert!(sharp <= recursion * ROUNDING);
        for closed in [corrected::mean_squared_error, corrected::mean_squared_error_any_schedule] {
            prop_assert!(closed(s, steps).unwrap_or(f64::MAX) * ROUNDING >= recursion);
        }
    }

    #[test]
    fn reliable_bounds_ignore_the_units_of_the_kernel(
        problem in quadratic(any_steps()), scale in spread(1e-3, 1e3), steps in 1..300u64,
    ) {
        let [plain, scaled] = [1.0, scale].map(|c| reliable(&problem.setting(c), 4.0 * c, steps, 0.1));
        for (plain, scaled) in plain.into_iter().zip(scaled) {
            prop_assert_eq!(plain.is_ok(), scaled.is_ok());
            if let (Ok(plain), Ok(scaled)) = (plain, scaled) {
                prop_assert!(same(plain, scaled), "{plain} and {scaled}");
            }
        }
    }

    /// Steps with lγ ≤ 1 have r ≤ 1, so the sharp radius never restarts.
    #[test]
    fn bounds_grow_with_noise_and_confidence_and_fall_with_the_batch(
        problem in quadratic(paper_steps()), factor in 1.0..5.0, steps in 1..300u64,
    ) {
        let s = problem.setting(1.0);
        let base = reliable(&s, 4.0, steps, 0.1);
        let fewer = Quadratic { batch: problem.batch.div_ceil(2), ..problem }.setting(1.0);
        for larger in [
            reliable(&changed(&s, |c| c.variance *= factor), 4.0, steps, 0.1),
            reliable(&s, 4.0, steps, 0.1 / factor),
            reliable(&fewer, 4.0, steps, 0.1),
        ] {
            for (base, larger) in base.iter().zip(larger) {
                prop_assert_eq!(base.is_ok(), larger.is_ok());
                if let (Ok(base), Ok(larger)) = (base, larger) {
                    prop_assert!(*base <= larger * ROUNDING, "{base} and {larger}");
                }
            }
        }
    }

    #[test]
    fn closed_forms_cover_the_exact_sums_and_the_merged_bound(
        problem in quadratic(paper_steps()), steps in spread(1.0, 3000.0), delta in spread(1e-9, 0.99),
    ) {
        let (s, steps) = (&bounded(&problem.setting(1.0), 4.0, 3.0), steps as u64);
        let Ok(closed) = corrected::closed_weight_sums(s, steps) else { return Ok(()) };
        let exact = corrected::weight_sums(s, steps)?;
        prop_assert!(exact.fourth <= closed.fourth && exact.second <= closed.second);
        let class = KernelClass::new(1, 0.0..=1.0, 10)?;
        if let Ok(risk) = corrected::population_risk(s, &class, steps, delta) {
            let merged = corrected::deviation(s, steps, delta / 2.0)?;
            prop_assert!(0.5 * s.constants().smoothness * merged <= risk.optimization);
        }
    }

    /// The worst case of one SGD step, as computer-assisted performance estimation finds it.
    #[test]
    fn one_sharp_step_is_the_worst_case(
        mu in 0.01..1.0, gamma in spread(0.01, 3.0), error in spread(0.01, 100.0),
    ) {
        let s = changed(&setting([mu, 1.0, gamma, 1.0], 0.0, 1), |c| {
            (c.kernel_convexity, c.initial_squared_error) = (mu, error);
        });
        let pulled = (1.0 - gamma * (1.0 + mu) / 2.0).powi(2) * error + gamma * gamma;
        let worst = (gamma * (1.0 - mu) * error.sqrt() / 2.0 + pulled.sqrt()).powi(2);
        prop_assert!((sharp::mean_squared_error(&s, 1)? / worst - 1.0).abs() < 1e-8);
    }
}

#[test]
fn the_printed_forms_depend_on_the_units_of_the_kernel() -> Result<(), Error> {
    let problem = Quadratic {
        kernels: vec![(1.0, 1.0), (1.0, -1.0)],
        start: 0.0,
        batch: 1,
        steps: (0.1, 0.75, 0.0),
    };
    let printed = |c: f64| -> Result<_, Error> {
        let s = &bounded(&problem.setting(c), c, 1.0);
        let first_sum = published::weight_sums(s, 5)?.fourth * c.powi(4);
        Ok([
            published::mean_squared_error(s, 5)?,
            first_sum,
            published::azuma_tails(s, 5, 0.01)?[2],
        ])
    };
    for (plain, scaled) in printed(1.0)?.into_iter().zip(printed(3.0)?) {
        assert!(!same(plain, scaled), "{plain} and {scaled}");
    }
    Ok(())
}
