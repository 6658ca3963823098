//! The confidence intervals that a fit reports.

mod comparisons;
mod estimate;

use std::f64::consts::SQRT_2;

use rand::RngExt;
use rand_distr::StandardNormal;
use statrs::distribution::{Continuous, ContinuousCDF, Normal};
use tuplewise::{Dataset, Error, FitOptions, Labels, Loss, ObjectiveOptions, Scale};
use tuplewise_core::{Stream, replicate};
use tuplewise_report::{Axis, Mark, Plot};

use self::estimate::{COVERAGE, Estimate, half_width};
use super::{claim::Claim, shared::skewed};
use crate::{evidence::Lab, plots::quantiles};

pub(super) const CLAIM: Claim = Claim {
    id: "intervals",
    title: "The coverage of the 95% intervals",
    statement: "Over fresh data sets, the 95% intervals for the coefficients and for the AUC \
        cover their population values 95% of the time: without scaling, with the defaults, with \
        sampling weights, and on a skewed column under a large penalty. So do those for the \
        difference of two concordances, for classes, grades, queries and survival times.",
    hypotheses: "independent rows, θ* interior, and samples large enough for the normal law.",
    control: "intervals that take the pairs for independent, the scales of the features for known, \
        sampling weights for copies, or two scores of the same rows for independent.",
    experiment,
};

const DATA_SETS: usize = 2_500;
const POSITIVES: usize = 200;
const NEGATIVES: usize = 300;
/// The positive class's mean. Both classes are normal, with the identity for covariance.
const SHIFT: [f64; 2] = [0.8, 0.3];
const L2: f64 = 0.01;
/// One row in this many has the weight of so many others.
const HEAVY_EVERY: u64 = 3;
const HEAVY_WEIGHT: usize = 3;
/// Under this penalty most of the skewed column's error comes from its estimated scale.
const LARGE_L2: f64 = 0.5;

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let truth = population_minimizer();
    let scores = replicate(lab.runs(DATA_SETS), lab.seed(), |stream| {
        Scores::draw(truth, Rows::Alike, stream)
    })?;
    let estimates = [
        Estimate::new("first coefficient", &scores, |one| one.first_coefficient),
        Estimate::new("second coefficient", &scores, |one| one.second_coefficient),
        Estimate::new("AUC", &scores, |one| one.auc),
    ];
    for estimate in &estimates {
        lab.check(estimate.covers());
        lab.power(estimate.power());
    }

    let naive = Estimate::new("AUC, pairs as independent", &scores, |one| one.naive_auc);
    lab.control([naive.covers()]);

    scaled_experiment(lab)?;
    weighted_experiment(lab, truth)?;
    comparisons::experiment(lab)?;

    lab.plot(quantile_plot(&estimates));
    lab.plot(coverage_plot(&estimates, &naive));
    Ok(())
}

/// The default scaling, with the default penalty and with a large one.
fn scaled_experiment(lab: &mut Lab) -> Result<(), Error> {
    let defaults = FitOptions::default();
    let penalized = defaults.clone().with_l2(LARGE_L2);
    let mut estimate = |name, options: &FitOptions, scaling| {
        let truth = skewed::minimizer(options.objective.l2);
        let scores = replicate(lab.runs(DATA_SETS), lab.seed(), |stream| {
            let error = skewed::relative_error(truth, options, scaling, stream)?;
            Ok::<_, Error>(error * half_width(COVERAGE))
        })?;
        Ok::<_, Error>(Estimate::of(name, scores))
    };
    let estimates = [
        estimate(
            "skewed column, defaults",
            &defaults,
            skewed::Scaling::ByTheFit,
        )?,
        estimate(
            "skewed column, λ = 0.5",
            &penalized,
            skewed::Scaling::ByTheFit,
        )?,
    ];
    let naive = estimate(
        "skewed column, scale as known",
        &penalized,
        skewed::Scaling::Beforehand,
    )?;
    lab.check_each(estimates.iter().map(Estimate::covers));
    lab.control([naive.covers()]);
    Ok(())
}

/// Weights that say nothing of a row leave the population as it is, and only add to the variance.
fn weighted_experiment(lab: &mut Lab, truth: [f64; 2]) -> Result<(), Error> {
    let scores = replicate(lab.runs(DATA_SETS), lab.seed(), |stream| {
        Scores::draw(truth, Rows::Weighted, stream)
    })?;
    let estimates = [
        Estimate::new("weighted, first coefficient", &scores, |one| {
            one.first_coefficient
        }),
        Estimate::new("weighted, AUC", &scores, |one| one.auc),
    ];
    lab.check_each(estimates.iter().map(Estimate::covers));

    let scores = replicate(lab.runs(DATA_SETS / 4), lab.seed(), |stream| {
        Scores::draw(truth, Rows::Copied, stream)
    })?;
    let naive = Estimate::new("weights as copies", &scores, |one| one.first_coefficient);
    lab.control([naive.covers()]);
    Ok(())
}

/// How the rows of a data set count.
#[derive(Clone, Copy, PartialEq)]
enum Rows {
    Alike,
    Weighted,
    /// The control: each stands as often as its weight.
    Copied,
}

/// On one data set, each estimate's error over its standard error. One that the fit does not give
/// is NaN, which no interval covers.
struct Scores {
    first_coefficient: f64,
    second_coefficient: f64,
    auc: f64,
    /// The control: as if the pairs were independent.
    naive_auc: f64,
}

impl Scores {
    fn draw(truth: [f64; 2], rows: Rows, mut stream: Stream) -> Result<Self, Error> {
        let options = fit_options(stream.below(u64::MAX));
        let fit = tuplewise::fit(draw_data(rows, &mut stream)?, &options)?;
        let theta = &fit.model.weights()[0];
        let standard_errors = fit.model.summary().standard_errors.as_deref();
        let standard_errors = standard_errors.unwrap_or(&[f64::NAN; 2]);
        let score = |feature: usize| (theta[feature] - truth[feature]) / standard_errors[feature];

        let test = fit.evaluate(&draw_data(rows, &mut stream)?)?;
        let auc = test.concordance.unwrap_or(f64::NAN);
        let [low, high] = test.interval.unwrap_or([f64::NAN; 2]);
        let auc_error = auc - population_auc([theta[0], theta[1]]);
        let naive_standard_error = (auc * (1.0 - auc) / (POSITIVES * NEGATIVES) as f64).sqrt();
        Ok(Self {
            first_coefficient: score(0),
            second_coefficient: score(1),
            auc: auc_error * 2.0 * half_width(COVERAGE) / (high - low),
            naive_auc: auc_error / naive_standard_error,
        })
    }
}

/// The features stay unscaled, so that the fit's objective is the population's.
fn fit_options(seed: u64) -> FitOptions {
    let objective = ObjectiveOptions::default()
        .with_l2(L2)
        .with_scale(Scale::None);
    FitOptions::default()
        .with_objective(objective)
        .with_seed(seed)
}

fn draw_data(rows: Rows, stream: &mut Stream) -> Result<Dataset, Error> {
    let mut values = Vec::new();
    let mut classes = Vec::new();
    let mut weights = Vec::new();
    for is_positive in (0..POSITIVES + NEGATIVES).map(|row| row < POSITIVES) {
        let features = draw_features(is_positive, stream);
        let is_heavy = rows != Rows::Alike && stream.below(HEAVY_EVERY) == 0;
        let size = if is_heavy { HEAVY_WEIGHT } else { 1 };
        let copies = if rows == Rows::Copied { size } else { 1 };
        for _ in 0..copies {
            values.extend(features);
            classes.push(is_positive);
            weights.push((size / copies) as f64);
        }
    }
    Dataset::from_rows(
        &values,
        SHIFT.len(),
        Labels::binary(classes).with_weights(weights)?,
    )
}

fn draw_features(is_positive: bool, stream: &mut Stream) -> [f64; 2] {
    SHIFT.map(|shift| f64::from(is_positive) * shift + stream.sample::<f64, _>(StandardNormal))
}

/// The difference of a pair's scores is N(θ·shift, 2‖θ‖²).
fn population_auc([x, y]: [f64; 2]) -> f64 {
    let [shift_x, shift_y] = SHIFT;
    Normal::standard().cdf((x * shift_x + y * shift_y) / x.hypot(y) / SQRT_2)
}

/// By symmetry θ* lies along the shift, so a bisection finds its norm.
fn population_minimizer() -> [f64; 2] {
    /// The norm is under this.
    const LARGEST: f64 = 8.0;
    let [shift_x, shift_y] = SHIFT;
    let separation = shift_x.hypot(shift_y);
    let norm = skewed::root(|norm| population_slope(norm, separation), LARGEST);
    SHIFT.map(|shift| norm * shift / separation)
}

/// The population risk's derivative along the shift, where a pair's difference is
/// N(`separation`, 2). The trapezoid rule is exact to rounding on such an integrand.
fn population_slope(norm: f64, separation: f64) -> f64 {
    /// The nodes within one standard deviation.
    const DENSITY: i32 = 20;
    /// The standard deviations on each side.
    const REACH: i32 = 10;
    let normal = Normal::standard();
    let mut integral = 0.0;
    for node in -REACH * DENSITY..=REACH * DENSITY {
        let standardized = f64::from(node) / f64::from(DENSITY);
        let difference = separation + SQRT_2 * standardized;
        let slope = Loss::Logistic.slope(norm * difference) * difference;
        integral += slope * normal.pdf(standardized) / f64::from(DENSITY);
    }
    L2 * norm + integral
}

fn quantile_plot(estimates: &[Estimate]) -> Plot {
    let samples: Vec<(&str, &[f64])> = estimates
        .iter()
        .map(|estimate| (estimate.name, estimate.scores.as_slice()))
        .collect();
    quantiles(
        "Each estimate's error over its standard error",
        "the normal law",
        |level| Normal::standard().inverse_cdf(level),
        &samples,
    )
}

fn coverage_plot(estimates: &[Estimate], naive: &Estimate) -> Plot {
    let mut plot = Plot::new(
        "Coverage at each level",
        Axis::linear("stated level"),
        Axis::linear("share of data sets covered"),
    );
    for estimate in estimates {
        plot = plot.with(estimate.name, Mark::Points, estimate.coverage_curve());
    }
    plot.with(
        "control: pairs as independent",
        Mark::Line,
        naive.coverage_curve(),
    )
    .with("equality", Mark::Guide, [[0.5; 2], [1.0; 2]])
}
