//! The runs on which a limit is tested most sharply: in many dimensions, and from θ*.

use nalgebra::DMatrix;
use tuplewise::{Error, Outlook};
use tuplewise_core::Settings;

use super::limit::ScalarApproach;
use crate::{
    evidence::{Lab, Mean},
    problems::wide,
    simulation::StepRule,
};

/// They leave the mean squared error with a standard error of 0.14%.
pub(crate) const RUNS: usize = 20_000;
pub(crate) const STEPS: u64 = 1_000;

/// With β = 1 and η = 0.4, which adds 15% to Σ*.
pub(crate) const HARMONIC: StepRule = StepRule::new(2.5, 1.0).with_offset(4.0);
/// With β < 1, from as late in the schedule as the limit needs. The steps are near 0.004, so
/// [`STEPS`] of them forget the start, and what they lack of the limit is 0.3%.
pub(crate) const LATE: StepRule = StepRule::new(16.0, 0.6).with_offset(1e6);

/// The mean squared error times `scale` is its forecast, and tends to the trace of `limit`.
pub(crate) fn check_trace(
    formula: &str,
    settings: &Settings,
    scale: impl Fn(u64) -> f64,
    limit: impl Fn(&Outlook) -> Result<DMatrix<f64>, Error>,
    lab: &mut Lab,
) -> Result<(), Error> {
    let problem = wide::graded()?;
    let simulator = problem.simulator()?.at_rest();
    let outlook = simulator.outlook(settings)?;
    let scaled_forecast = |steps| Ok(outlook.error(steps)?.mean_squared_error * scale(steps));
    let approach = ScalarApproach::of(STEPS, scaled_forecast)?;

    let cloud = simulator.cloud(settings, STEPS, lab.runs(RUNS), lab.seed())?;
    let observed = Mean::of(&cloud.each(|error| error.norm_squared() * scale(STEPS)));
    let decay = settings.schedule.decay();
    let name = format!("{}, β = {decay}: the trace of", problem.name);
    let of_limit = approach.tends_to(
        format!("{name} {formula}"),
        observed,
        limit(&outlook)?.trace(),
    );
    lab.check_sharply(&format!("{formula} for β = {decay}"), [of_limit]);
    let of_forecast = approach.is_exact(format!("{name} the forecast"), observed);
    lab.check_sharply(&format!("the forecast for β = {decay}"), [of_forecast]);
    Ok(())
}
