//! The flags that say how SGD steps.

use clap::Args;
use tuplewise::{Averaging, FitOptions, Polynomial, Sampler};

use super::values::{choice, whole};

#[derive(Args)]
#[command(next_help_heading = "SGD, with steps γ1/(t + t0)^β")]
pub(crate) struct Steps {
    /// How a step's tuples are drawn [default: incomplete]
    #[arg(long, value_parser = choice::<Sampler>())]
    sampler: Option<Sampler>,
    /// The tuples in a step [default: 16]
    #[arg(long, value_name = "B", value_parser = whole::<usize>)]
    pub(crate) batch: Option<usize>,
    /// Take exactly this many steps
    #[arg(long, value_name = "T", value_parser = whole::<u64>)]
    pub(crate) steps: Option<u64>,
    /// γ1 [default: from the measured constants]
    #[arg(long, value_name = "γ1")]
    step_size: Option<f64>,
    /// β, from 0 to 1
    #[arg(long, value_name = "β")]
    decay: Option<f64>,
    /// t0 [default: 0 if --step-size is given]
    #[arg(long, value_name = "t0")]
    offset: Option<f64>,
    /// Report a mean of the iterates
    #[arg(long, value_name = "HOW", value_parser = choice::<Averaging>())]
    average: Option<Averaging>,
    /// The seed of every random choice
    #[arg(long, value_name = "S", default_value = "0", value_parser = whole::<u64>)]
    pub(crate) seed: u64,
}

impl Steps {
    pub(crate) fn polynomial(&self) -> Polynomial {
        Polynomial::default()
            .with_steps(self.steps)
            .with_step_size(self.step_size)
            .with_decay(self.decay)
            .with_offset(self.offset)
            .with_sampler(self.sampler.unwrap_or_default())
            .with_averaging(self.average)
    }

    /// The options of a fit by the polynomial schedule.
    pub(crate) fn options(&self) -> FitOptions {
        FitOptions::default()
            .with_polynomial(self.polynomial())
            .with_batch(self.batch)
            .with_seed(self.seed)
    }

    /// The first flag given that only the polynomial schedule has.
    pub(crate) fn polynomial_flag(&self) -> Option<&'static str> {
        let flags = [
            self.steps.map(|_| "steps"),
            self.step_size.map(|_| "step-size"),
            self.decay.map(|_| "decay"),
            self.offset.map(|_| "offset"),
            self.sampler.map(|_| "sampler"),
            self.average.map(|_| "average"),
        ];
        flags.into_iter().flatten().next()
    }
}
