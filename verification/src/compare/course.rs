//! One sampler's runs, timed, and their test risks.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use tuplewise::{Error, Objective, Sampler};
use tuplewise_core::{Problem, Settings, Sgd, Stream};

use super::Curve;
use crate::evidence::Mean;

/// What the runs of every sampler have in common.
pub(super) struct Course<'a> {
    pub(super) problem: Problem<'a>,
    pub(super) start: &'a [f64],
    pub(super) checkpoints: &'a [u64],
}

/// One run at one checkpoint.
pub(super) struct Snapshot {
    seconds: f64,
    solution: Vec<f64>,
}

impl Course<'_> {
    pub(super) fn run(&self, settings: &Settings, stream: Stream) -> Result<Vec<Snapshot>, Error> {
        let mut sgd = Sgd::new(self.problem, settings, self.start, stream)?;
        let mut spent = Duration::ZERO;
        let mut path = Vec::new();
        for &steps in self.checkpoints {
            let started = Instant::now();
            sgd.run(steps - sgd.steps())?;
            spent += started.elapsed();
            path.push(Snapshot {
                seconds: spent.as_secs_f64(),
                solution: sgd.solution().into_owned(),
            });
        }
        Ok(path)
    }

    pub(super) fn curve(
        &self,
        sampler: Sampler,
        paths: &[Vec<Snapshot>],
        test: &Objective,
    ) -> Result<Curve, Error> {
        let mut curve = Curve {
            sampler,
            means: Vec::new(),
            deviations: Vec::new(),
            seconds: Vec::new(),
            forecast: None,
        };
        for checkpoint in 0..self.checkpoints.len() {
            let risks: Vec<f64> = paths
                .par_iter()
                .map(|path| test.value(&path[checkpoint].solution))
                .collect::<Result<_, _>>()?;
            let risk = Mean::of(&risks);
            curve.means.push(risk.value);
            curve
                .deviations
                .push(risk.standard_error * (paths.len() as f64).sqrt());
            let seconds: Vec<f64> = paths.iter().map(|path| path[checkpoint].seconds).collect();
            curve.seconds.push(Mean::of(&seconds).value);
        }
        Ok(curve)
    }
}
