//! Each number that the book gives of its running example, by chapter.

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};
use tuplewise::{
    Column, DataOptions, Dataset, FitOptions, Loss, Objective, ObjectiveOptions, Sampler, Scale,
    Table,
    theory::{
        DVector, Iterate, KernelClass, Linearization, Population, Setting, corrected, published,
        sharp::{self, LocalCurvature},
    },
};
use tuplewise_bound::matrix_rows;
use tuplewise_live::{Example, quantile};

const STEPS: u64 = Example::STEPS;
const BATCH: usize = Example::RULE.batch;
/// The mean of so many squared errors is right to about 1%.
const RUNS: usize = 10_000;
const DELTA: f64 = 0.05;
/// The rows of each class that the chapter on generalisation draws.
const SAMPLE_SIZE: u64 = 1_000;
/// Half-spaces of the plane.
const VC_DIMENSION: u64 = 3;
/// Two ways to one quantity agree to this, if both are right.
const AGREEMENT: f64 = 1e-9;
/// The example's θ* is within this of the true one. Its descent ends at the rounding of `f64`.
const MINIMIZER_ERROR: f64 = 1e-9;
/// The gap that a fit or a certificate aims for: far under the digits that the book shows.
const TOLERANCE: f64 = 1e-9;

pub(crate) fn all() -> Result<Value> {
    let subject = Subject::new()?;
    subject.require_the_librarys_constants()?;
    let chapters = [
        subject.setting()?,
        subject.variances()?,
        subject.simulation()?,
        subject.mean_bounds()?,
        subject.limit()?,
        subject.tail_bounds()?,
        subject.generalisation()?,
        subject.standard_errors()?,
        subject.certificates()?,
        subject.rounding()?,
    ];
    let mut numbers = Map::new();
    for (name, value) in chapters.iter().filter_map(Value::as_object).flatten() {
        let earlier = numbers.insert(name.clone(), value.clone());
        ensure!(earlier.is_none(), "two numbers are called `{name}`");
    }
    Ok(numbers.into())
}

fn dataset() -> Result<Dataset> {
    let rows = [Example::POSITIVE, Example::NEGATIVE].concat();
    let feature =
        |name: &str, index: usize| Column::numbers(name, rows.iter().map(|row| row[index]));
    let is_positive = (0..rows.len()).map(|row| u8::from(row < Example::POSITIVE.len()));
    let columns = [
        feature("first", 0),
        feature("second", 1),
        Column::numbers("class", is_positive),
    ];
    Ok(Dataset::new(
        Table::from_columns(columns)?,
        &DataOptions::labelled("class"),
    )?)
}

fn objective_options() -> ObjectiveOptions {
    ObjectiveOptions::default()
        .with_l2(Example::L2)
        .with_radius(Example::RADIUS)
        .with_scale(Scale::None)
}

/// The example under its usual run.
struct Subject {
    example: Example,
    setting: Setting,
    /// The same problem, as `fit` sees it.
    objective: Objective,
}

impl Subject {
    fn new() -> Result<Self> {
        let example = Example::new()?;
        Ok(Self {
            setting: example.setting(Example::RULE)?,
            objective: Objective::new(dataset()?, &objective_options())?,
            example,
        })
    }

    /// The live figures cannot carry the whole library, so the example finds its own θ*.
    fn require_the_librarys_constants(&self) -> Result<()> {
        let analysis = self.objective.analyze()?;
        let faults = [
            (DVector::from_vec(analysis.minimizer) - &self.example.minimizer).norm(),
            (analysis.hessian - &self.example.hessian).norm(),
            (analysis.noise - self.example.noise(Sampler::Incomplete, 1)?).norm(),
        ];
        ensure!(
            faults.iter().all(|&fault| fault < AGREEMENT),
            "the example's θ*, Γ and Σ₁ differ from the library's by {faults:?}"
        );
        Ok(())
    }

    fn risk(&self, theta: &DVector<f64>) -> Result<f64> {
        self.example
            .with_problem(|problem| Ok(problem.objective(theta.as_slice())?))
    }

    fn setting(&self) -> Result<Value> {
        let constants = &self.example.constants;
        Ok(json!({
            "tuples": self.example.gradients.tuples(),
            "l2": Example::L2,
            "radius": Example::RADIUS,
            "minimizer": self.example.minimizer.as_slice(),
            "minimum": self.risk(&self.example.minimizer)?,
            "strong_convexity": constants.strong_convexity,
            "risk_smoothness": constants.risk_smoothness,
            "smoothness": constants.smoothness,
            "condition": constants.smoothness / constants.strong_convexity,
            "initial_squared_error": constants.initial_squared_error,
            "noise_bound": constants.noise_bound,
            "error_bound": constants.error_bound,
            "squared_error_bound": constants.error_bound.map(|bound| bound * bound),
            "steps": STEPS,
            "step_size": Example::RULE.step_size,
            "decay": Example::RULE.decay,
            "batch": BATCH,
        }))
    }

    fn variances(&self) -> Result<Value> {
        let gradients = &self.example.gradients;
        let whole = self.example.constants.variance;
        // One row of a sample, against all of the other, leaves that row's part alone.
        let first = gradients.complete(&[1, Example::NEGATIVE.len()])?.trace();
        let second = gradients.complete(&[Example::POSITIVE.len(), 1])?.trace();
        Ok(json!({
            "variance": whole,
            "first_part": first,
            "second_part": second,
            "joint_part": whole - first - second,
            "incomplete_variance": self.example.noise(Sampler::Incomplete, BATCH)?.trace(),
            "complete_variance": self.example.noise(Sampler::Complete, BATCH)?.trace(),
        }))
    }

    fn simulation(&self) -> Result<Value> {
        let runs = self.example.errors(Example::RULE, RUNS, &[STEPS])?;
        let squares: Vec<f64> = runs.iter().map(|run| run[0].norm_squared()).collect();
        let sample = DVector::from_column_slice(&squares);
        Ok(json!({
            "runs": RUNS,
            "observed_error": sample.mean(),
            "observed_error_deviation": (sample.variance() / RUNS as f64).sqrt(),
            "confidence": 1.0 - DELTA,
            "observed_quantile": quantile(squares, 1.0 - DELTA),
        }))
    }

    /// C* = lγ₁/(4α − 2η), the least constant with which Proposition 2 holds.
    fn least_rate_constant(&self) -> Result<f64> {
        let constants = &self.example.constants;
        let restoring_rate = 2.0 * constants.strong_convexity - self.setting.schedule().eta()?;
        Ok(constants.smoothness * Example::RULE.step_size / (2.0 * restoring_rate))
    }

    fn mean_bounds(&self) -> Result<Value> {
        let setting = &self.setting;
        let sums = corrected::weight_sums(setting, STEPS)?;
        let sum_bounds = corrected::closed_weight_sums(setting, STEPS)?;
        Ok(json!({
            "rate_constant": published::rate_constant(setting)?,
            "true_rate_constant": self.least_rate_constant()?,
            "recursion": corrected::recursion(setting, STEPS)?,
            "closed_form": corrected::mean_squared_error(setting, STEPS)?,
            "sharp_mean": sharp::mean_squared_error(setting, STEPS)?,
            "second_sum": sums.second,
            "second_sum_bound": sum_bounds.second,
            "fourth_sum": sums.fourth,
            "fourth_sum_bound": sum_bounds.fourth,
        }))
    }

    fn limit(&self) -> Result<Value> {
        let Example {
            hessian,
            minimizer,
            gradients,
            ..
        } = &self.example;
        let schedule = self.setting.schedule();
        let noise = self.example.noise(Sampler::Incomplete, BATCH)?;
        let linear = Linearization::new(hessian, &noise)?;
        let limit = linear.limit_covariance(schedule.eta()?)?;
        let forecast =
            linear.forecast_error(schedule, Iterate::Last, (-minimizer).as_slice(), STEPS)?;
        Ok(json!({
            "hessian": matrix_rows(hessian),
            "noise": matrix_rows(&noise),
            "limit_covariance": matrix_rows(&limit),
            "limit_error": schedule.at(STEPS + 1) * limit.trace(),
            "forecast_error": forecast.mean_squared_error,
            "equal_cost_ratio": gradients.equal_cost_ratio(hessian, &[BATCH.isqrt(); 2], schedule.eta()?)?,
        }))
    }

    fn tail_bounds(&self) -> Result<Value> {
        let minimizer = self.example.minimizer.as_slice();
        let curvature = LocalCurvature::logistic(
            &Example::differences(),
            minimizer,
            MINIMIZER_ERROR,
            Example::L2,
        )?;
        Ok(json!({
            "azuma_bound": corrected::deviation(&self.setting, STEPS, DELTA)?,
            "deviation_constant": corrected::deviation_constant(&self.setting)?,
            "sharp_deviation": sharp::deviation(&self.setting, STEPS, DELTA)?,
            "local_deviation": curvature.deviation(&self.setting, &[STEPS], DELTA)?.remove(0)?,
        }))
    }

    fn generalisation(&self) -> Result<Value> {
        let differences = Example::differences();
        let longest = differences
            .column_iter()
            .map(|z| z.norm())
            .fold(0.0, f64::max);
        let penalty = Example::L2 * Example::RADIUS.powi(2) / 2.0;
        let range = Loss::Logistic.value(-Example::RADIUS * longest) + penalty;
        let class = KernelClass::new(VC_DIMENSION, 0.0..=range, SAMPLE_SIZE)?;
        let population = Population::new(self.example.constants.variance, SAMPLE_SIZE)?;
        Ok(json!({
            "sample_size": SAMPLE_SIZE,
            "kernel_range": range,
            "slow_rate": 2.0 * corrected::mean_uniform_deviation(&class),
            "fast_rate": population.excess_risk(&self.setting, 0.0)?.estimation,
        }))
    }

    fn standard_errors(&self) -> Result<Value> {
        let options = FitOptions::default()
            .with_objective(objective_options())
            .with_tolerance(TOLERANCE);
        let fit = tuplewise::fit(dataset()?, &options)?;
        let errors = fit
            .model
            .summary()
            .standard_errors
            .as_ref()
            .context("no standard errors")?;
        Ok(json!({
            "standard_errors": errors,
            "sampling_error": errors.iter().map(|error| error * error).sum::<f64>(),
        }))
    }

    /// The least of the bounds that `fit` has.
    fn certificate(&self, theta: &DVector<f64>) -> Result<Option<f64>> {
        Ok(self
            .objective
            .certify(theta.as_slice(), TOLERANCE)?
            .gap_bound)
    }

    fn certificates(&self) -> Result<Value> {
        let minimizer = &self.example.minimizer;
        let theta = &self.example.errors(Example::RULE, 1, &[STEPS])?[0][0] + minimizer;
        let by_gradient = self.example.with_problem(|problem| {
            anyhow::Ok(tuplewise::certify(&problem, theta.as_slice(), TOLERANCE)?)
        })?;
        Ok(json!({
            "last_iterate": theta.as_slice(),
            "true_gap": self.risk(&theta)? - self.risk(minimizer)?,
            "gradient_certificate": by_gradient.gap_bound,
            "hessian_certificate": self.certificate(&theta)?,
        }))
    }

    fn rounding(&self) -> Result<Value> {
        let minimizer = &self.example.minimizer;
        let gradient = self
            .example
            .with_problem(|problem| anyhow::Ok(problem.gradient(minimizer.as_slice())?))?;
        let length = DVector::from_vec(gradient).norm();
        Ok(json!({
            "least_gradient": length,
            "naive_certificate": length * length / (2.0 * Example::L2),
            "least_certificate": self.certificate(minimizer)?,
        }))
    }
}
