//! A bound on the population excess risk of order 1/κ, where Theorem 2 has 1/√κ.

use crate::{
    Error, RiskBound, Setting,
    error::{at_least_one, in_range},
    input::Input,
};

/// The population that the data are drawn from, as far as the fast rate needs it.
///
/// Its risk must have an interior minimiser θ°, and the rows must be independent and identically
/// distributed within each sample.
///
/// ```
/// use tuplewise_theory::{Constants, Population, Schedule, Setting, sharp};
///
/// let constants = Constants::new(1.0, 1.0).with_variance(1.0).with_initial_squared_error(1.0);
/// let setting = Setting::new(constants, Schedule::polynomial(1.0, 1.0, 0.0)?, 16)?;
/// let population = Population::new(1.0, 1_000)?;
/// let risk = population.excess_risk(&setting, sharp::mean_squared_error(&setting, 10_000)?)?;
/// assert_eq!(risk.estimation, 0.5 / 1_000.0);
/// # Ok::<(), tuplewise_theory::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Population {
    variance: f64,
    blocks: f64,
    smoothness: Option<f64>,
}

impl Population {
    /// `variance` is v, that of one tuple's gradient at θ°, over the population. `blocks` is κ
    /// ([`independent_blocks`](crate::independent_blocks)).
    ///
    /// # Errors
    /// Unless v ≥ 0 and κ ≥ 1.
    pub fn new(variance: f64, blocks: u64) -> Result<Self, Error> {
        let name = Input::PopulationVariance.name();
        Ok(Self {
            variance: in_range(name, variance, "at least 0", variance >= 0.0)?,
            blocks: at_least_one("κ", blocks)?,
            smoothness: None,
        })
    }

    /// States that the population's risk is L-smooth. The default is the setting's L, which must then
    /// hold for every data set, and is far larger if a few tuples are stiff.
    ///
    /// # Errors
    /// Unless it is positive.
    pub fn with_smoothness(self, smoothness: f64) -> Result<Self, Error> {
        let name = Input::PopulationSmoothness.name();
        Ok(Self {
            smoothness: Some(in_range(name, smoothness, "positive", smoothness > 0.0)?),
            ..self
        })
    }

    /// The mean population excess risk of any θ with E‖θ − θ*‖² ≤ a = `squared_error` is at most
    ///
    /// ```text
    /// (L/2)·(√a + √(v/κ)/α)²
    /// ```
    ///
    /// The setting's α must hold for every data set, and a is a mean over data sets too. The
    /// estimation part is the value at a = 0, which a quadratic kernel attains.
    ///
    /// # Errors
    /// If `squared_error` is negative or NaN, or the result overflows.
    pub fn excess_risk(&self, setting: &Setting, squared_error: f64) -> Result<RiskBound, Error> {
        let name = "the squared error";
        let from_steps = in_range(name, squared_error, "at least 0", squared_error >= 0.0)?.sqrt();
        let constants = &setting.constants;
        let squared_from_data = self.variance / self.blocks / constants.strong_convexity.powi(2);
        let half_smoothness = self.smoothness.unwrap_or(constants.risk_smoothness) / 2.0;
        RiskBound::new(
            half_smoothness * from_steps * (from_steps + 2.0 * squared_from_data.sqrt()),
            half_smoothness * squared_from_data,
        )
    }
}
