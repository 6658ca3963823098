//! The flags that say how SGD steps.

use clap::{Arg, ArgAction, Args};
use tuplewise::{Averaging, FitOptions, Polynomial, Sampler};

use super::values::{choice, whole};

#[derive(Args)]
#[command(next_help_heading = "SGD, with steps γ1/(t + t0)^β")]
pub(crate) struct Steps {
    /// How a step's tuples are drawn [default: incomplete]
    #[arg(long, value_parser = choice::<Sampler>())]
    sampler: Option<Sampler>,
    /// The tuples in a step [default: 16]
    #[arg(long, value_name = "B", value_parser = whole::<usize>, action = ArgAction::Set)]
    batch: Vec<usize>,
    /// Take exactly this many steps
    #[arg(long, value_name = "T", value_parser = whole::<u64>)]
    pub(crate) steps: Option<u64>,
    /// γ1 [default: from the measured constants]
    #[arg(long, value_name = "γ1")]
    step_size: Option<f64>,
    /// β, from 0 to 1 [default: 0.6]
    #[arg(long, value_name = "β")]
    decay: Option<f64>,
    /// t0 [default: 1000, or 0 if --step-size is given]
    #[arg(long, value_name = "t0")]
    offset: Option<f64>,
    /// Report a mean of the iterates [default: weighted]
    #[arg(long, value_name = "HOW", value_parser = choice::<Averaging>())]
    average: Option<Averaging>,
    /// The seed of every random choice
    #[arg(long, value_name = "S", default_value = "0", value_parser = whole::<u64>)]
    pub(crate) seed: u64,
}

impl Steps {
    /// The flags as `compare` has them: with its own defaults, and a list of batches.
    pub(crate) fn for_comparing(flag: Arg) -> Arg {
        match flag.get_id().as_str() {
            "batch" => flag
                .value_name("B,…")
                .value_delimiter(',')
                .help("The tuples in a step; a list compares the samplers at each [default: 16]"),
            "sampler" => flag.help("A sampler to run beside the incomplete and the complete one"),
            "steps" => flag.help("The steps of each run [default: 5000]"),
            _ => with_the_papers_defaults(flag),
        }
    }

    /// The flags as `verify` has them.
    pub(crate) fn for_verifying(flag: Arg) -> Arg {
        match flag.get_id().as_str() {
            "steps" => flag.help("The steps of each run [default: up to 100000]"),
            "offset" => flag.help("t0 [default: l/α, or 0 if --step-size is given]"),
            _ => with_the_papers_defaults(flag),
        }
    }

    /// The batch, where the flag takes no list.
    pub(crate) fn batch(&self) -> Option<usize> {
        self.batch.first().copied()
    }

    pub(crate) fn batches(&self) -> &[usize] {
        &self.batch
    }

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
            .with_batch(self.batch())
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

/// The paper studies the last iterate, and runs its experiments with β = 1.
fn with_the_papers_defaults(flag: Arg) -> Arg {
    match flag.get_id().as_str() {
        "decay" => flag.help("β, from 0 to 1 [default: 1]"),
        "average" => flag.help("Report a mean of the iterates [default: none]"),
        _ => flag,
    }
}
