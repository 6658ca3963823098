//! The flags of `verify`, and which of them go together.

use std::path::PathBuf;

use clap::{
    ArgGroup, ValueEnum,
    builder::{PossibleValue, PossibleValuesParser},
};
use tuplewise::{Error, FitOptions};
use tuplewise_verification::{ALL_CLAIMS, BuiltIn, Effort};

use crate::{
    flags::{Data, Steps, whole},
    output::{Failure, figures::Figures},
};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("subject").args(["path", "problem"]), mut_args(Steps::for_verifying))]
pub(crate) struct Verify {
    /// Check the theory on this file, with its loss and schedule. Without it, test every claim on built-in problems
    #[arg(value_name = "DATA")]
    pub(super) path: Option<PathBuf>,
    /// Check the theory on one built-in problem, with the SGD flags
    #[arg(long, value_name = "NAME", value_parser = problem_names())]
    pub(super) problem: Option<String>,
    /// Test only these claims, and print each of their checks
    #[arg(
        long,
        value_name = "ID",
        value_delimiter = ',',
        value_parser = claim_ids(),
        conflicts_with = "subject"
    )]
    pub(super) claim: Vec<String>,
    /// `full` takes ten times as many runs
    #[arg(long, value_enum, default_value = "quick")]
    effort: EffortFlag,
    /// The independent runs on DATA or a --problem [default: 200]
    #[arg(long, value_name = "N", value_parser = whole::<usize>, requires = "subject")]
    runs: Option<usize>,
    /// The chance with which a bound in probability may fail [default: 0.05]
    #[arg(long, value_name = "δ", requires = "subject")]
    pub(super) delta: Option<f64>,
    #[command(flatten)]
    pub(super) figures: Figures,
    #[command(flatten)]
    pub(super) data: Data,
    #[command(flatten)]
    pub(super) steps: Steps,
}

#[derive(Clone, Copy, ValueEnum)]
enum EffortFlag {
    Quick,
    Full,
}

fn problem_names() -> PossibleValuesParser {
    let values = BuiltIn::ALL.map(|(name, description)| PossibleValue::new(name).help(description));
    PossibleValuesParser::new(values)
}

fn claim_ids() -> PossibleValuesParser {
    PossibleValuesParser::new(ALL_CLAIMS.iter().map(|claim| claim.id))
}

impl Verify {
    /// Refuses, before any work, a flag that is out of range or would have no effect.
    pub(super) fn check(&self) -> Result<(), Failure> {
        self.fit_options()?.check()?;
        if self.path.is_none() && !self.data.is_default() {
            return Err(Failure::Usage(
                "the flags of the data and the objective need a DATA file".into(),
            ));
        }
        let is_suite = self.path.is_none() && self.problem.is_none();
        if is_suite && let Some(flag) = self.sgd_flag() {
            return Err(Failure::Usage(format!(
                "--{flag} needs a DATA file or --problem; each claim has its own schedule"
            )));
        }
        self.figures.check(&[self.path.as_ref()])
    }

    /// The flags as the options of a fit, which knows their ranges.
    fn fit_options(&self) -> Result<FitOptions, Error> {
        let options = self.steps.options().with_objective(self.data.objective()?);
        Ok(match self.delta {
            Some(delta) => options.with_delta(delta),
            None => options,
        })
    }

    /// The first flag given that says how SGD runs.
    fn sgd_flag(&self) -> Option<&'static str> {
        let batch = self.steps.batch().is_some().then_some("batch");
        self.steps.polynomial_flag().or(batch)
    }

    pub(super) fn effort(&self) -> Effort {
        match self.effort {
            EffortFlag::Quick => Effort::Quick,
            EffortFlag::Full => Effort::Full,
        }
    }

    /// The runs of a study, which by default takes `quick` of them.
    pub(super) fn runs(&self, quick: usize) -> usize {
        self.runs.unwrap_or(match self.effort {
            EffortFlag::Quick => quick,
            EffortFlag::Full => 10 * quick,
        })
    }
}
