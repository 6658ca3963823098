//! What the theory says of one run: its forecast, and the setting of its bounds.

use tuplewise_core::{Averaging, Problem, Sampler, Settings};
use tuplewise_theory::{
    Constants, ErrorForecast, Forecast, Iterate, Linearization, Schedule, Setting,
    WeightedChiSquared,
};

use super::{analysis::Analysis, noise::StepNoise};
use crate::{
    error::{Error, require},
    linalg::{dot, minus},
};

/// The most coefficients for which a plan or a comparison forecasts the whole covariance at many
/// steps. Each forecast then takes a few seconds.
pub const MAX_FORECAST: usize = 256;

/// What the theory says of SGD with some settings, from some start, for any sampler.
///
/// ```
/// use tuplewise::sgd::{Sampler, Schedule, Settings};
/// use tuplewise::{Dataset, Labels, Objective, ObjectiveOptions};
///
/// let values: Vec<f64> = (0..40).map(|row| f64::from(row).sin()).collect();
/// let data = Dataset::from_rows(&values, 1, Labels::binary((0..40).map(|row| row % 2 == 0)))?;
/// let objective = Objective::new(data, &ObjectiveOptions::default().with_l2(0.1))?;
/// let (analysis, kernel) = (objective.analyze()?, objective.kernel());
/// let problem = objective.problem(&*kernel)?;
///
/// let risk_of = |sampler| {
///     let settings = Settings::new(Schedule::polynomial(1.0, 0.75, 0.0)?).with_sampler(sampler);
///     let outlook = analysis.outlook(&problem, &settings, &objective.start())?;
///     Ok::<_, tuplewise::Error>(outlook.error(1_000)?.excess_risk)
/// };
/// assert!(risk_of(Sampler::Complete)? > 3.0 * risk_of(Sampler::Incomplete)?);
/// # Ok::<(), tuplewise::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Outlook {
    noise: StepNoise,
    /// The problem's, with the a_1 of this start.
    constants: Constants,
    /// B, if a step's tuples are independent.
    independent_tuples: Option<u64>,
    schedule: Schedule,
    iterate: Iterate,
    first_error: Vec<f64>,
    linearization: Result<Linearization, tuplewise_theory::Error>,
}

impl Analysis {
    /// The outlook of a run on the `problem` that was analysed.
    ///
    /// # Errors
    /// If the start or the settings do not suit the problem, or there is a preconditioner.
    pub fn outlook(
        &self,
        problem: &Problem<'_>,
        settings: &Settings,
        start: &[f64],
    ) -> Result<Outlook, Error> {
        let dimension = self.minimizer.len();
        if start.len() != dimension || !start.iter().all(|x| x.is_finite()) {
            let fault = format!("must be finite, and of the problem's dimension, {dimension}");
            return Err(Error::option("start", fault));
        }
        if settings.preconditioner.is_some() {
            return Err(Error::option("preconditioner", "is outside the theory"));
        }
        let mut start = start.to_vec();
        problem.constraint().project(&mut start);
        let noise = self.step_noise(problem, settings.sampler, settings.batch)?;
        Outlook::new(self, noise, settings, &start)
    }

    /// The forecast of Theorem 1 for a run from `start`, as a function of the steps.
    /// [`outlook`](Self::outlook) gives it for any sampler.
    ///
    /// # Errors
    /// If θ* is on the boundary, or the sampler is not the incomplete one.
    pub fn forecast(
        &self,
        settings: &Settings,
        start: &[f64],
    ) -> Result<impl Fn(u64) -> Result<ErrorForecast, Error> + use<>, Error> {
        require_incomplete(settings.sampler, "a forecast")?;
        let outlook = Outlook::new(self, self.incomplete_noise(settings.batch), settings, start)?;
        outlook.linearization()?;
        Ok(move |steps| outlook.error(steps))
    }

    /// The constants with the schedule and batch of `settings`, for the bounds.
    /// [`outlook`](Self::outlook) gives them for other samplers.
    ///
    /// # Errors
    /// If the objective is not strongly convex, or the sampler is not the incomplete one.
    pub fn setting(&self, settings: &Settings) -> Result<Setting, Error> {
        require_incomplete(settings.sampler, "the bounds")?;
        Ok(Setting::new(
            self.constants,
            theory_schedule(settings)?,
            settings.batch as u64,
        )?)
    }
}

fn require_incomplete(sampler: Sampler, purpose: &str) -> Result<(), Error> {
    if sampler == Sampler::Incomplete {
        return Ok(());
    }
    Err(Error::option(
        "sampler",
        format!("must be incomplete for {purpose}"),
    ))
}

impl Outlook {
    fn new(
        analysis: &Analysis,
        noise: StepNoise,
        settings: &Settings,
        start: &[f64],
    ) -> Result<Self, Error> {
        let first_error = minus(start, &analysis.minimizer);
        let is_independent = settings.sampler == Sampler::Incomplete;
        Ok(Self {
            linearization: analysis.linearize(&noise.covariance),
            noise,
            constants: analysis
                .constants
                .with_initial_squared_error(dot(&first_error, &first_error)),
            independent_tuples: is_independent.then_some(settings.batch as u64),
            schedule: theory_schedule(settings)?,
            iterate: match settings.averaging {
                Averaging::Uniform => Iterate::Average,
                Averaging::Weighted => Iterate::WeightedAverage,
                _ => Iterate::Last,
            },
            first_error,
        })
    }

    /// The noise in a step's gradient.
    pub fn noise(&self) -> &StepNoise {
        &self.noise
    }

    /// The steps.
    pub fn schedule(&self) -> Schedule {
        self.schedule
    }

    /// What the bounds on the last iterate take.
    ///
    /// Unless its tuples are independent, a whole batch counts as one tuple: its mean kernel is as
    /// smooth and as convex as any, and its variance is σ².
    ///
    /// # Errors
    /// If the objective is not strongly convex, or the gradient is not a plain mean.
    pub fn setting(&self) -> Result<Setting, Error> {
        self.setting_with(self.schedule)
    }

    pub(super) fn setting_with(&self, schedule: Schedule) -> Result<Setting, Error> {
        if let Some(batch) = self.independent_tuples {
            return Ok(Setting::new(self.constants, schedule, batch)?);
        }
        if !self.noise.is_plain_mean {
            let fault = "must draw a fixed number of tuples for the bounds";
            return Err(Error::option("sampler", fault));
        }
        // An estimate of σ² is no bound on it, but v1 is.
        let variance = match self.noise.standard_error {
            None => self.noise.covariance.trace(),
            Some(_) => self.constants.variance,
        };
        let constants = self.constants.with_variance(variance);
        Ok(Setting::new(constants, schedule, 1)?)
    }

    /// SGD near θ*.
    ///
    /// # Errors
    /// If θ* is on the boundary, where Theorem 1 does not apply.
    pub fn linearization(&self) -> Result<&Linearization, Error> {
        Ok(self.linearization.as_ref().map_err(Clone::clone)?)
    }

    /// The forecast mean and covariance of the error after `steps` steps. It is no bound.
    ///
    /// # Errors
    /// If θ* is on the boundary, `steps` is 0, or the forecast overflows.
    pub fn forecast(&self, steps: u64) -> Result<Forecast, Error> {
        let linear = self.linearization()?;
        Ok(linear.forecast(self.schedule, self.iterate, &self.first_error, steps)?)
    }

    /// Its mean squared error and mean excess risk, which cost q times less.
    ///
    /// # Errors
    /// As [`forecast`](Self::forecast).
    pub fn error(&self, steps: u64) -> Result<ErrorForecast, Error> {
        let linear = self.linearization()?;
        Ok(linear.forecast_error(self.schedule, self.iterate, &self.first_error, steps)?)
    }

    /// The excess risk that a share `level` of the runs stay under, if the error is normal with the
    /// forecast's mean and covariance.
    ///
    /// # Errors
    /// Unless 0 < `level` < 1; or as [`forecast`](Self::forecast).
    pub fn risk_quantile(&self, steps: u64, level: f64) -> Result<f64, Error> {
        require(
            "level",
            level,
            "between 0 and 1",
            0.0 < level && level < 1.0,
        )?;
        match self.risk_law(steps)? {
            Some(law) => Ok(law.quantile(level)?),
            None => Ok(self.error(steps)?.excess_risk),
        }
    }

    /// Whether that quantile is at most `risk`, which is far cheaper than to find it.
    pub(super) fn is_within(&self, risk: f64, steps: u64, level: f64) -> bool {
        match self.risk_law(steps) {
            Ok(Some(law)) => law.cdf(risk) >= level,
            Ok(None) => self.error(steps).is_ok_and(|it| it.excess_risk <= risk),
            Err(_) => false,
        }
    }

    /// The forecast law of the excess risk, unless every run is the same.
    fn risk_law(&self, steps: u64) -> Result<Option<WeightedChiSquared>, Error> {
        if self.noise.covariance.trace() == 0.0 {
            return Ok(None);
        }
        let forecast = self.forecast(steps)?;
        Ok(Some(self.linearization()?.forecast_risk_law(&forecast)?))
    }
}

/// Refuses a problem whose whole covariance is too dear to forecast many times.
pub(super) fn require_narrow(dimension: usize) -> Result<(), Error> {
    if dimension <= MAX_FORECAST {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "a whole covariance is forecast for up to {MAX_FORECAST} coefficients, and there are {dimension}"
    )))
}

/// The theory has a schedule of its own, since it shares no code with SGD.
fn theory_schedule(settings: &Settings) -> Result<Schedule, Error> {
    let schedule = settings.schedule;
    Ok(Schedule::polynomial(
        schedule.step_size(),
        schedule.decay(),
        schedule.offset(),
    )?)
}
