//! Theorem 1: the error is asymptotically normal.

use nalgebra::{DMatrix, DVector};
use statrs::distribution::{ContinuousCDF, Normal};
use tuplewise::Error;
use tuplewise_report::Plot;
use tuplewise_theory::Shape;

use super::{
    claim::Claim,
    shared::{
        normal::{BERRY_ESSEEN, RULE, STEPS, linear_run, whitener},
        sharpest,
    },
};
use crate::{
    evidence::{Check, Lab, Mean},
    plots::quantiles,
    problems::{BuiltIn, Example, wide},
    simulation::{Cloud, StepRule},
};

pub(super) const CLAIM: Claim = Claim {
    id: "normality",
    title: "Theorem 1: the normal limit",
    statement: "Theorem 1: the error tends to a normal law, however skewed the gradient's noise \
        is.",
    hypotheses: "θ* is interior, and 2λ_min(Γ) > η.",
    control: "the iterate after one step on one tuple, which is as skewed as the noise.",
    experiment,
};

const RUNS: usize = 8_000;
/// The directions that the error is projected on, in degrees.
const ANGLES: [f64; 3] = [0.0, 45.0, 90.0];
const NORMAL_SKEWNESS: f64 = 0.0;
const NORMAL_KURTOSIS: f64 = 3.0;
/// The source of the allowance for a moment that is not yet the normal's.
const CUMULANT: &str = "the exact cumulant at this step";

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    in_many_dimensions(lab)?;
    in_the_plane(lab)
}

/// The kurtosis, in mean over the coordinates.
fn in_many_dimensions(lab: &mut Lab) -> Result<(), Error> {
    let problem = wide::graded()?;
    let simulator = problem.simulator()?.at_rest();
    let settings = sharpest::HARMONIC.settings()?;
    let steps = sharpest::STEPS;
    let variances = simulator
        .outlook(&settings)?
        .forecast(steps)?
        .covariance
        .diagonal();
    let cloud = simulator.cloud(&settings, steps, lab.runs(RUNS), lab.seed())?;
    let fourth_power = |error: f64, variance: f64| (error * error / variance).powi(2);
    let kurtoses = cloud.each(|error| error.zip_map(&variances, fourth_power).mean());

    let run = linear_run(simulator, sharpest::HARMONIC)?;
    let mut excess = 0.0;
    for axis in DMatrix::identity(wide::WIDTH, wide::WIDTH).column_iter() {
        excess += run.shape(axis.as_slice(), steps)?.excess_kurtosis / wide::WIDTH as f64;
    }
    let name = format!("{}: the coordinates' kurtosis", problem.name);
    let check = Check::mean(name, Mean::of(&kurtoses), NORMAL_KURTOSIS);
    lab.check_sharply("the kurtosis", [check.allowing(CUMULANT, excess)]);
    Ok(())
}

fn in_the_plane(lab: &mut Lab) -> Result<(), Error> {
    let problem = Example::Skewed.build()?;
    let run = linear_run(problem.simulator()?, RULE)?;
    let late = Whitened::measure(&problem, RULE, STEPS, lab)?;
    let early = Whitened::measure(&problem, RULE.with_batch(1), 1, lab)?;

    let mut control = Vec::new();
    let mut furthest: f64 = 0.0;
    for degrees in ANGLES {
        let shape = run.shape((&late.matrix * unit_vector(degrees)).as_slice(), STEPS)?;
        lab.check_each(late.is_normal("projection", degrees, shape));
        control.extend(early.is_normal("first iterate", degrees, shape));
        furthest = furthest.max(shape.distance);
    }
    let name = "squared Mahalanobis radius: distance from χ²₂";
    let radius = Check::law(name, &late.squared_radii(), chi_squared_cdf);
    // Skewness cancels over a ball to first order, so the projections' allowance is ample here.
    lab.check(radius.allowing(BERRY_ESSEEN, furthest));
    lab.control(control);

    lab.plot(coordinate_plot(&late, &early));
    lab.plot(radius_plot(&late, &early));
    Ok(())
}

/// The errors, moved and scaled so that their exact mean is zero and their covariance the identity.
struct Whitened {
    cloud: Cloud,
    /// What the centred errors were multiplied by.
    matrix: DMatrix<f64>,
}

impl Whitened {
    fn measure(
        problem: &BuiltIn,
        rule: StepRule,
        steps: u64,
        lab: &mut Lab,
    ) -> Result<Self, Error> {
        let simulator = problem.simulator()?;
        let settings = rule.settings()?;
        let forecast = simulator.outlook(&settings)?.forecast(steps)?;
        let matrix = whitener(forecast.covariance);
        let mut cloud = simulator.cloud(&settings, steps, lab.runs(RUNS), lab.seed())?;
        for error in &mut cloud.errors {
            *error = &matrix * (&*error - &forecast.mean);
        }
        Ok(Self { cloud, matrix })
    }

    fn projections(&self, degrees: f64) -> Vec<f64> {
        let direction = unit_vector(degrees);
        self.cloud.each(|error| error.dot(&direction))
    }

    fn squared_radii(&self) -> Vec<f64> {
        self.cloud.squared_errors()
    }

    /// One projection is standard normal, allowing for the `shape` that a true run still has.
    fn is_normal(&self, name: &str, degrees: f64, shape: Shape) -> [Check; 3] {
        let name = format!("{name} at {degrees}°");
        let values = self.projections(degrees);
        let normal = Normal::standard();
        let kurtosis = Check::mean(
            format!("{name}: kurtosis"),
            moment(&values, 4),
            NORMAL_KURTOSIS,
        );
        let skewness = Check::mean(
            format!("{name}: skewness"),
            moment(&values, 3),
            NORMAL_SKEWNESS,
        );
        let law = Check::law(format!("{name}: distance from normal"), &values, |x| {
            normal.cdf(x)
        });
        [
            kurtosis.allowing(CUMULANT, shape.excess_kurtosis),
            skewness.allowing(CUMULANT, shape.skewness),
            law.allowing(BERRY_ESSEEN, shape.distance),
        ]
    }
}

fn unit_vector(degrees: f64) -> DVector<f64> {
    let angle = degrees.to_radians();
    DVector::from_column_slice(&[angle.cos(), angle.sin()])
}

fn moment(values: &[f64], power: i32) -> Mean {
    let powers: Vec<f64> = values.iter().map(|value| value.powi(power)).collect();
    Mean::of(&powers)
}

/// With two degrees of freedom, χ² is exponential with mean 2.
fn chi_squared_cdf(x: f64) -> f64 {
    -(-x / 2.0).exp_m1()
}

fn chi_squared_quantile(level: f64) -> f64 {
    -2.0 * (-level).ln_1p()
}

const LATE: &str = "after 3,000 steps";
const EARLY: &str = "control: after one step";

fn coordinate_plot(late: &Whitened, early: &Whitened) -> Plot {
    quantiles(
        "One coordinate of the whitened error",
        "the normal law",
        |level| Normal::standard().inverse_cdf(level),
        &[
            (LATE, &late.projections(0.0)),
            (EARLY, &early.projections(0.0)),
        ],
    )
}

fn radius_plot(late: &Whitened, early: &Whitened) -> Plot {
    quantiles(
        "Its squared Mahalanobis radius",
        "χ² with 2 degrees of freedom",
        chi_squared_quantile,
        &[
            (LATE, &late.squared_radii()),
            (EARLY, &early.squared_radii()),
        ],
    )
}
