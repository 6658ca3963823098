//! Tests of a forecast that tends to a limit.

use nalgebra::DMatrix;
use tuplewise::Error;
use tuplewise_report::Plot;
use tuplewise_theory::Forecast;

use crate::{
    evidence::{Check, Mean},
    plots::scatter,
    simulation::{Cloud, Moments, allow_for_merging},
};

/// The limit counts as reached where the forecast is within this share of it.
pub(crate) const REACHED: f64 = 0.05;
/// A step at which the forecast stands for its limit.
pub(crate) const FAR: u64 = 1 << 48;
/// What is left of any approach here falls like t^−¼ or faster, so by over half from this step to
/// [`FAR`]. What is left at `FAR` is then under the change between the two.
const NEARLY_FAR: u64 = FAR >> 8;

/// How far `matrix` is from `limit`, as a share of it.
pub(crate) fn distance(matrix: &DMatrix<f64>, limit: &DMatrix<f64>) -> f64 {
    (matrix - limit).norm() / limit.norm()
}

/// A forecast on its way to a limit.
///
/// It knows nothing of the formula for that limit, so an error there cannot widen an allowance.
pub(crate) struct Approach {
    /// At the step where the runs end.
    now: DMatrix<f64>,
    far: DMatrix<f64>,
    /// How far that may still be from the limit.
    remainder: DMatrix<f64>,
}

impl Approach {
    pub(crate) fn of(
        steps: u64,
        at: impl Fn(u64) -> Result<DMatrix<f64>, Error>,
    ) -> Result<Self, Error> {
        let far = at(FAR)?;
        Ok(Self {
            now: at(steps)?,
            remainder: (at(NEARLY_FAR)? - &far).abs(),
            far,
        })
    }

    /// The share by which the forecast still differs from its limit.
    pub(crate) fn lag(&self) -> f64 {
        distance(&self.now, &self.far)
    }

    /// Adds what one entry still lacks of its limit where the runs end.
    pub(crate) fn allow_for_lag(&self, check: Check, entry: (usize, usize)) -> Check {
        let lag = (self.now[entry] - self.far[entry]).abs() + self.remainder[entry];
        allow_for_merging(
            check.allowing("distance from the limit", lag),
            self.far.amax(),
        )
    }

    /// The forecast ends at `limit`. This compares two formulas, and no run.
    pub(crate) fn converges(&self, name: &str, limit: &DMatrix<f64>) -> Vec<Check> {
        let mut checks = Vec::new();
        for (place, &remainder) in self.remainder.iter().enumerate() {
            let name = format!("{name}, by the forecast at step 2^48");
            let check = Check::exact(name, self.far[place], limit[place])
                .allowing("its change since step 2^40", remainder);
            checks.push(allow_for_merging(check, self.far.amax()));
        }
        checks
    }
}

/// The same for one number.
pub(crate) struct ScalarApproach(Approach);

impl ScalarApproach {
    pub(crate) fn of(steps: u64, at: impl Fn(u64) -> Result<f64, Error>) -> Result<Self, Error> {
        Approach::of(steps, |steps| Ok(as_matrix(at(steps)?))).map(Self)
    }

    /// The runs against a supposed limit.
    pub(crate) fn tends_to(&self, name: impl Into<String>, observed: Mean, limit: f64) -> Check {
        self.0
            .allow_for_lag(Check::mean(name, observed, limit), (0, 0))
    }

    /// The runs against the forecast at their own last step.
    pub(crate) fn is_exact(&self, name: impl Into<String>, observed: Mean) -> Check {
        let forecast = self.0.now[0];
        allow_for_merging(Check::mean(name, observed, forecast), forecast)
    }

    pub(crate) fn converges(&self, name: &str, limit: f64) -> Vec<Check> {
        self.0.converges(name, &as_matrix(limit))
    }
}

fn as_matrix(value: f64) -> DMatrix<f64> {
    DMatrix::from_element(1, 1, value)
}

/// The covariance of many runs, times the factor that gives it a limit.
pub(crate) struct ScaledCovariance {
    cloud: Cloud,
    scale: f64,
    pub(crate) observed: Moments,
    pub(crate) approach: Approach,
}

impl ScaledCovariance {
    /// `forecast` and `scale` are functions of the steps.
    pub(crate) fn new(
        cloud: Cloud,
        forecast: impl Fn(u64) -> Result<Forecast, Error>,
        scale: impl Fn(u64) -> f64,
    ) -> Result<Self, Error> {
        let steps = cloud.steps;
        let centred = cloud.centred(&forecast(steps)?.mean);
        Ok(Self {
            observed: centred.second_moments(scale(steps)),
            approach: Approach::of(steps, |at| Ok(forecast(at)?.covariance * scale(at)))?,
            scale: scale(steps),
            cloud,
        })
    }

    /// The runs against a supposed limit, allowing for what the true one still lacks at this step.
    pub(crate) fn tends_to(&self, name: &str, supposed: &DMatrix<f64>) -> Vec<Check> {
        let allow = |check, entry| self.approach.allow_for_lag(check, entry);
        self.observed.against(name, supposed, allow)
    }

    /// The runs against the covariance at this very step.
    pub(crate) fn is_exact(&self, name: &str) -> Vec<Check> {
        let exact = &self.approach.now;
        let allow = |check, _| allow_for_merging(check, exact.amax());
        self.observed.against(name, exact, allow)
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
