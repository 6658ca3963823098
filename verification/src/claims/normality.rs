use nalgebra::{DMatrix, DVector};
use statrs::distribution::{ContinuousCDF, Normal};
use tuplewise::Error;
use tuplewise_core::Settings;

use super::Claim;
use crate::{BuiltIn, Check, check::Mean, lab::Lab, plots::quantiles, problems::polynomial};

pub(super) const CLAIM: Claim = Claim {
    id: "normality",
    statement: "Theorem 1: the error tends to a normal law, however skewed the gradient's noise is.",
    hypotheses: "θ* is interior, and 2λ_min(Γ) > η.",
    control: "the iterate after one step on one tuple, which is as skewed as the noise.",
    experiment,
};

pub(super) const STEPS: u64 = 3_000;

pub(super) fn settings() -> Result<Settings, Error> {
    polynomial(0.4, 0.6, 0.0, 4)
}

/// How far one projection of the whitened error is from normal, exactly, on a quadratic problem.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    skewness: f64,
    excess_kurtosis: f64,
    /// Berry and Esseen's bound on the distance of its law from the normal, with Shevtsova's 0.56.
    pub(super) distance: f64,
}

impl Shape {
    /// `direction`·e is a sum of independent terms, one for each tuple drawn.
    pub(super) fn of(
        problem: &BuiltIn,
        settings: &Settings,
        direction: &DVector<f64>,
    ) -> Result<Self, Error> {
        let (sgd, q, batch) = (problem.problem()?, direction.len(), settings.batch as f64);
        let mut gradients = Vec::new();
        sgd.space().for_each(&mut |tuple| {
            gradients.push(DVector::zeros(q));
            gradients.last_mut().into_iter().for_each(|g| {
                sgd.kernel()
                    .gradient(&problem.analysis.minimizer, tuple, g.as_mut_slice())
            });
        });
        let (mut shape, mut carried) = (Self::default(), direction.clone());
        for gamma in (1..=STEPS).rev().map(|t| settings.schedule.at(t)) {
            let moment = |power: fn(f64) -> f64| {
                gradients
                    .iter()
                    .map(|g| power(-gamma * carried.dot(g) / batch))
                    .sum::<f64>()
                    / gradients.len() as f64
            };
            shape.skewness += batch * moment(|x| x.powi(3));
            shape.excess_kurtosis +=
                batch * (moment(|x| x.powi(4)) - 3.0 * moment(|x| x * x).powi(2));
            shape.distance += 0.56 * batch * moment(|x| x.abs().powi(3));
            carried -= gamma * &problem.analysis.hessian * &carried;
        }
        Ok(shape)
    }
}

/// The matrix that turns this covariance into the identity.
pub(super) fn whitener(covariance: DMatrix<f64>) -> DMatrix<f64> {
    let eigen = covariance.symmetric_eigen();
    &eigen.eigenvectors
        * DMatrix::from_diagonal(&eigen.eigenvalues.map(|value| value.sqrt().recip()))
        * eigen.eigenvectors.transpose()
}

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let (problem, settings, normal) = (BuiltIn::named("skewed")?, settings()?, Normal::standard());
    let study = problem.study()?;
    let mut whitened = |settings: &Settings, steps: u64| {
        let (forecast, cloud) = (
            study.forecast(settings, steps)?,
            study.cloud(settings, steps, lab.runs(8_000), lab.seed())?,
        );
        let matrix = whitener(forecast.covariance);
        Ok::<_, Error>((
            cloud
                .errors
                .iter()
                .map(|e| &matrix * (e - &forecast.mean))
                .collect::<Vec<_>>(),
            matrix,
        ))
    };
    let ((late, matrix), (early, _)) = (
        whitened(&settings, STEPS)?,
        whitened(&settings.clone().with_batch(1), 1)?,
    );
    let along = |errors: &[DVector<f64>], unit: &DVector<f64>| {
        errors.iter().map(|e| e.dot(unit)).collect::<Vec<f64>>()
    };

    let (mut controls, mut furthest) = (Vec::new(), 0.0f64);
    for degrees in [0.0f64, 45.0, 90.0] {
        let unit =
            DVector::from_column_slice(&[degrees.to_radians().cos(), degrees.to_radians().sin()]);
        let shape = Shape::of(&problem, &settings, &(&matrix * &unit))?;
        let tests = |name: &str, values: Vec<f64>| {
            let moment = |power: i32| Mean::of(values.iter().map(|x| x.powi(power)));
            [
                Check::mean(format!("{name} at {degrees}°: kurtosis"), moment(4), 3.0)
                    .allowing(shape.excess_kurtosis),
                Check::mean(format!("{name} at {degrees}°: skewness"), moment(3), 0.0)
                    .allowing(shape.skewness),
                Check::law(
                    format!("{name} at {degrees}°: distance from normal"),
                    &values,
                    |x| normal.cdf(x),
                )
                .allowing(shape.distance),
            ]
        };
        lab.checks.extend(tests("projection", along(&late, &unit)));
        controls.extend(tests("first iterate", along(&early, &unit)));
        furthest = furthest.max(shape.distance);
    }
    // Skewness cancels over a ball to first order, so the projections' allowance is ample here.
    let radii = [&late, &early].map(|errors| {
        errors
            .iter()
            .map(DVector::norm_squared)
            .collect::<Vec<f64>>()
    });
    lab.check([Check::law(
        "squared Mahalanobis radius: distance from χ²₂",
        &radii[0],
        |x| -(-x / 2.0).exp_m1(),
    )
    .allowing(furthest)]);
    lab.control(controls);

    let first = DVector::from_column_slice(&[1.0, 0.0]);
    let names = ["after 3,000 steps", "control: after one step"];
    let samples = [
        (names[0], &along(&late, &first)[..]),
        (names[1], &along(&early, &first)),
    ];
    lab.plots.push(quantiles(
        "One coordinate of the whitened error",
        "the normal law",
        |level| normal.inverse_cdf(level),
        &samples,
    ));
    let samples = [(names[0], &radii[0][..]), (names[1], &radii[1])];
    lab.plots.push(quantiles(
        "Its squared Mahalanobis radius",
        "χ² with 2 degrees of freedom",
        |level| -2.0 * (-level).ln_1p(),
        &samples,
    ));
    Ok(())
}
