//! A study's runs, beside what the theory says of them.

use std::fmt;

use tuplewise::{Averaging, Error, Outlook};
use tuplewise_core::Settings;
use tuplewise_theory::Setting;

use crate::{
    bounds::NamedBound,
    simulation::{Cloud, Simulator},
};

/// The mean squared error after some steps. A formula that does not apply is `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measurement {
    /// The steps.
    pub steps: u64,
    /// The mean over the runs.
    pub observed: f64,
    /// Its standard error.
    pub standard_error: f64,
    /// The forecast of Theorem 1 at finite t.
    pub forecast: Option<f64>,
    /// The sharp bound.
    pub sharp: Option<f64>,
    /// Recursion (4).
    pub recursion: Option<f64>,
    /// The corrected closed form.
    pub corrected: Option<f64>,
}

impl Measurement {
    fn new(cloud: &Cloud, setting: Option<&Setting>, forecast: Option<f64>) -> Self {
        let mean = cloud.mean_squared_error();
        let value_of = |bound: NamedBound| bound.at(setting?, cloud.steps).ok();
        Self {
            steps: cloud.steps,
            observed: mean.value,
            standard_error: mean.standard_error,
            forecast,
            sharp: value_of(NamedBound::SHARP),
            recursion: value_of(NamedBound::RECURSION),
            corrected: value_of(NamedBound::CORRECTED),
        }
    }
}

/// Why none of the bounds is about these runs. It displays as a remark.
pub(super) enum NoBound {
    Averaged,
    Hypothesis(Error),
}

impl fmt::Display for NoBound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason: &dyn fmt::Display = match self {
            Self::Averaged => &"the bounds are about the last iterate, not an average",
            Self::Hypothesis(error) => error,
        };
        write!(f, "No bound applies: {reason}.")
    }
}

/// What every verdict of a study is drawn from.
pub(super) struct Runs<'a> {
    pub(super) simulator: Simulator<'a>,
    pub(super) settings: Settings,
    /// One for each checkpoint, of which there is at least one.
    pub(super) clouds: Vec<Cloud>,
    /// One for each cloud.
    pub(super) measurements: Vec<Measurement>,
    /// What the bounds take.
    pub(super) setting: Result<Setting, NoBound>,
    pub(super) outlook: Outlook,
}

impl<'a> Runs<'a> {
    pub(super) fn new(
        simulator: Simulator<'a>,
        settings: Settings,
        clouds: Vec<Cloud>,
    ) -> Result<Self, Error> {
        let outlook = simulator.outlook(&settings)?;
        let setting = setting(&outlook, &settings);
        let forecast_at = |steps| Some(outlook.error(steps).ok()?.mean_squared_error);
        let measurements = clouds
            .iter()
            .map(|cloud| Measurement::new(cloud, setting.as_ref().ok(), forecast_at(cloud.steps)))
            .collect();
        Ok(Self {
            simulator,
            settings,
            clouds,
            measurements,
            setting,
            outlook,
        })
    }

    pub(super) fn last_cloud(&self) -> &Cloud {
        &self.clouds[self.clouds.len() - 1]
    }

    pub(super) fn last_measurement(&self) -> Measurement {
        self.measurements[self.measurements.len() - 1]
    }

    /// Whether the bounds apply, but the best does not promise even to halve the starting error.
    pub(super) fn bounds_are_vacuous(&self) -> bool {
        let halved = self.simulator.analysis.constants.initial_squared_error / 2.0;
        let best = self.last_measurement().sharp;
        self.setting.is_ok() && best.is_none_or(|bound| bound > halved)
    }
}

fn setting(outlook: &Outlook, settings: &Settings) -> Result<Setting, NoBound> {
    if settings.averaging != Averaging::None {
        return Err(NoBound::Averaged);
    }
    outlook.setting().map_err(NoBound::Hypothesis)
}
