//! Independent runs of the production SGD, and their errors.

use nalgebra::{DMatrix, DVector};
use tuplewise::{Averaging, Error};
use tuplewise_core::{Settings, Sgd, replicate};
use tuplewise_theory::{Forecast, Iterate};

use crate::{Check, Study, check::Mean};

/// The errors θ − θ* of every run after some number of steps.
pub(crate) struct Cloud {
    pub(crate) steps: u64,
    pub(crate) errors: Vec<DVector<f64>>,
}

/// 1, 2, 4, …, and `steps` itself.
pub(crate) fn doubling(steps: u64) -> Vec<u64> {
    (0..64)
        .map(|power| 1 << power)
        .take_while(|&at| at < steps)
        .chain([steps])
        .collect()
}

impl Study<'_> {
    pub(crate) fn simulate(
        &self,
        settings: &Settings,
        checkpoints: &[u64],
        runs: usize,
        seed: u64,
    ) -> Result<Vec<Cloud>, Error> {
        let minimizer = DVector::from_column_slice(&self.analysis.minimizer);
        let paths = replicate(runs, seed, |stream| {
            let mut sgd = Sgd::new(self.problem, settings, self.start, stream)?;
            let at = |&steps: &u64| {
                sgd.run(steps - sgd.steps())
                    .map(|()| DVector::from_column_slice(&sgd.solution()) - &minimizer)
            };
            checkpoints.iter().map(at).collect::<Result<Vec<_>, _>>()
        })?;
        let cloud = |(k, &steps): (usize, &u64)| Cloud {
            steps,
            errors: paths.iter().map(|path| path[k].clone()).collect(),
        };
        Ok(checkpoints.iter().enumerate().map(cloud).collect())
    }

    /// The errors after `steps` steps alone.
    pub(crate) fn cloud(
        &self,
        settings: &Settings,
        steps: u64,
        runs: usize,
        seed: u64,
    ) -> Result<Cloud, Error> {
        Ok(self.simulate(settings, &[steps], runs, seed)?.remove(0))
    }

    /// The mean and covariance that the linearised recursion gives.
    pub(crate) fn forecast(&self, settings: &Settings, steps: u64) -> Result<Forecast, Error> {
        let start: Vec<f64> = self
            .start
            .iter()
            .zip(&self.analysis.minimizer)
            .map(|(a, b)| a - b)
            .collect();
        let iterate = if settings.averaging == Averaging::Uniform {
            Iterate::Average
        } else {
            Iterate::Last
        };
        let schedule = self.analysis.setting(settings)?.schedule();
        Ok(self
            .analysis
            .linearization(settings.batch)?
            .forecast(schedule, iterate, &start, steps)?)
    }

    /// The share by which the forecast may be off where the Hessian is not constant: the leading
    /// terms of its noise from tuple to tuple, and of its change over the error. It is an estimate.
    pub(crate) fn nonlinearity(&self, settings: &Settings, steps: u64, squared_error: f64) -> f64 {
        let constants = &self.analysis.constants;
        let (spread, curvatures) = (
            constants.smoothness - constants.kernel_convexity,
            self.analysis.hessian.symmetric_eigenvalues(),
        );
        let noise =
            settings.schedule.at(steps) * spread * (curvatures.max() - constants.kernel_convexity)
                / (2.0 * settings.batch as f64 * curvatures.min());
        noise + 4.0 * spread * squared_error
    }
}

impl Cloud {
    pub(crate) fn squared(&self) -> Vec<f64> {
        self.errors.iter().map(DVector::norm_squared).collect()
    }

    /// Each entry of `scale` times the second moment about `centre`, against `predicted`, with
    /// the matching entry of `allowance` added.
    pub(crate) fn moments(
        &self,
        name: &str,
        centre: &DVector<f64>,
        scale: f64,
        predicted: &DMatrix<f64>,
        allowance: &DMatrix<f64>,
    ) -> Vec<Check> {
        let entry = |(i, j): (usize, usize)| {
            let mean = Mean::of(
                self.errors
                    .iter()
                    .map(|e| scale * (e[i] - centre[i]) * (e[j] - centre[j])),
            );
            Check::mean(
                format!("{name}, entry ({}, {})", i + 1, j + 1),
                mean,
                predicted[(i, j)],
            )
            .allowing(allowance[(i, j)])
        };
        (0..centre.len())
            .flat_map(|i| (0..=i).map(move |j| (i, j)))
            .map(entry)
            .collect()
    }
}

/// The value that a share `level` of `values` do not pass.
pub(crate) fn quantile(values: &[f64], level: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((level * sorted.len() as f64) as usize).min(sorted.len() - 1)]
}
