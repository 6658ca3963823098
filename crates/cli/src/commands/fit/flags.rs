//! The flags of `fit`, and the options that they stand for.

use std::path::PathBuf;

use tuplewise::{FitOptions, ObjectiveOptions, Penalty, Polynomial};

use crate::{
    flags::{Data, Steps, Testing, whole},
    output::Failure,
};

#[derive(clap::Args)]
pub(crate) struct Fit {
    /// CSV, Parquet, Arrow, LIBSVM or .npy files, or folders of them, as one table; `-` is standard input
    #[arg(value_name = "DATA", required = true)]
    pub(super) paths: Vec<PathBuf>,
    /// Save the model here
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub(super) model: Option<PathBuf>,
    /// Write a page with the learning curve, the quality, each column's importance, and the coefficients or curves
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    pub(super) report: Option<PathBuf>,
    /// How many coefficients a table lists [default: 10, and 500 in the report]
    #[arg(long, value_name = "N|all", value_parser = listed, help_heading = "Output")]
    pub(super) coefficients: Option<usize>,
    /// For survival, add Uno's C up to the last of these times, and the AUC at each
    #[arg(
        long,
        value_name = "T,…",
        value_delimiter = ',',
        help_heading = "Output"
    )]
    at: Vec<f64>,
    /// Keep a metric's k leading directions
    #[arg(long, value_name = "K", help_heading = "Output")]
    components: Option<usize>,
    /// The k of NDCG@k, with groups [default: 10]
    #[arg(long, value_name = "K", help_heading = "Output")]
    pub(super) cutoff: Option<usize>,
    #[command(flatten)]
    pub(super) testing: Testing,
    #[command(flatten)]
    pub(super) data: Data,
    /// The folds of `--l2 auto` [default: 5]
    #[arg(long, value_name = "K", help_heading = "Objective")]
    folds: Option<usize>,
    /// Stop once the objective is proven to be this close to its minimum
    #[arg(
        long,
        value_name = "ε",
        default_value = "1e-4",
        help_heading = "Stopping"
    )]
    tolerance: f64,
    /// Stop after this many tuples in any case
    #[arg(long, value_name = "N", value_parser = whole::<u64>, help_heading = "Stopping")]
    max_tuples: Option<u64>,
    /// The chance that a certificate is wrong, where it has to be sampled
    #[arg(
        long,
        value_name = "δ",
        default_value_t = 0.05,
        help_heading = "Stopping"
    )]
    delta: f64,
    /// `auto` needs no tuning; `polynomial` is the paper's, and any SGD flag but --batch and --seed selects it
    #[arg(long, value_enum, help_heading = "SGD, with steps γ1/(t + t0)^β")]
    schedule: Option<Schedule>,
    #[command(flatten)]
    steps: Steps,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Schedule {
    Auto,
    Polynomial,
}

fn listed(text: &str) -> Result<usize, String> {
    match text {
        "all" => Ok(usize::MAX),
        _ => text
            .parse()
            .map_err(|_| "it must be a whole number, or `all`".into()),
    }
}

impl Fit {
    /// The options, checked.
    pub(super) fn options(&self) -> Result<FitOptions, Failure> {
        let mut options = self
            .steps
            .options()
            .with_objective(self.objective()?)
            .with_polynomial(self.polynomial()?)
            .with_tolerance(self.tolerance)
            .with_max_tuples(self.max_tuples)
            .with_delta(self.delta)
            .with_components(self.components)
            .with_at(self.at.clone());
        if let Some(cutoff) = self.cutoff {
            options = options.with_cutoff(cutoff);
        }
        options.check()?;
        Ok(options)
    }

    fn objective(&self) -> Result<ObjectiveOptions, Failure> {
        let objective = self.data.objective()?;
        match (objective.l2, self.folds) {
            (_, None) => Ok(objective),
            (Penalty::CrossValidated(_), Some(folds)) => {
                Ok(objective.with_l2(Penalty::CrossValidated(folds)))
            }
            (_, Some(_)) => Err(Failure::Usage("--folds applies only with --l2 auto".into())),
        }
    }

    fn polynomial(&self) -> Result<Option<Polynomial>, Failure> {
        match (self.schedule, self.steps.polynomial_flag()) {
            (Some(Schedule::Auto), Some(flag)) => Err(Failure::Usage(format!(
                "--{flag} contradicts --schedule auto"
            ))),
            (Some(Schedule::Auto) | None, None) => Ok(None),
            (Some(Schedule::Polynomial), _) | (None, Some(_)) => Ok(Some(self.steps.polynomial())),
        }
    }
}
