//! Tests of a covariance that tends to a limit, for the last iterate and for the average.

use nalgebra::DMatrix;
use tuplewise::Error;
use tuplewise_report::Plot;
use tuplewise_theory::Forecast;

use crate::{
    evidence::Check,
    plots::scatter,
    simulation::{Cloud, Moments},
};

/// The limit counts as reached where the exact covariance is within this share of it.
pub(crate) const REACHED: f64 = 0.05;
/// The relative error of the exact moments, which past 500 steps are computed to about 1e-5.
pub(crate) const FORECAST_ACCURACY: f64 = 1e-4;
/// A step at which the exact moments stand for the limit.
pub(crate) const FAR: u64 = 1 << 48;

/// How far `matrix` is from `limit`, as a share of it.
pub(crate) fn distance(matrix: &DMatrix<f64>, limit: &DMatrix<f64>) -> f64 {
    (matrix - limit).norm() / limit.norm()
}

/// A sequence tends to its limit if its distance keeps falling: a hundredfold from step 2^20 to
/// [`FAR`], down to the accuracy to which it is computed.
pub(crate) fn converges(
    name: String,
    distance_at: impl Fn(u64) -> Result<f64, Error>,
) -> Result<Check, Error> {
    const NEAR: u64 = 1 << 20;
    const FALL: f64 = 100.0;
    let check = Check::exact(name, distance_at(FAR)?, distance_at(NEAR)? / FALL);
    Ok(check.at_most().allowing(FORECAST_ACCURACY))
}

/// The covariance of many runs, times the factor that gives it a limit.
pub(crate) struct ScaledCovariance {
    cloud: Cloud,
    scale: f64,
    pub(crate) observed: Moments,
    /// Its value at this step, by the linearised recursion.
    pub(crate) exact: DMatrix<f64>,
    pub(crate) limit: DMatrix<f64>,
}

impl ScaledCovariance {
    pub(crate) fn new(cloud: Cloud, forecast: &Forecast, scale: f64, limit: DMatrix<f64>) -> Self {
        Self {
            observed: cloud.centred(&forecast.mean).second_moments(scale),
            exact: &forecast.covariance * scale,
            cloud,
            scale,
            limit,
        }
    }

    /// The share by which the exact covariance still differs from the limit.
    pub(crate) fn lag(&self) -> f64 {
        distance(&self.exact, &self.limit)
    }

    /// The runs against a supposed limit, allowing for what the true one still lacks at this step.
    pub(crate) fn tends_to(&self, name: &str, supposed: &DMatrix<f64>) -> Vec<Check> {
        let lag = &self.exact - &self.limit;
        self.observed.against(name, supposed, &lag)
    }

    /// The runs against the covariance at this very step.
    pub(crate) fn is_exact(&self, name: &str) -> Vec<Check> {
        let accuracy = &self.exact * FORECAST_ACCURACY;
        self.observed.against(name, &self.exact, &accuracy)
    }

    /// The scaled errors, with the ellipse of each named covariance.
    pub(crate) fn plot(
        &self,
        title: &str,
        unit: &str,
        ellipses: &[(&str, &DMatrix<f64>)],
    ) -> Result<Plot, Error> {
        scatter(title, unit, &self.cloud, self.scale.sqrt(), ellipses)
    }
}
