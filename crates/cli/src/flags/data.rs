//! The flags that turn a file into an objective.

use std::path::Path;

use clap::Args;
use tuplewise::{
    Basis, DataOptions, Dataset, Error, Loss, ObjectiveOptions, Penalty, Precision, ReadOptions,
    Scale, Table, Task, Triplets,
};

use super::{outcome::Outcome, reading::Reading, values::choice};
use crate::output::{Failure, Output};

/// The folds of `--l2 auto`, unless `--folds` gives others.
const FOLDS: usize = 5;

#[derive(Args)]
#[command(next_help_heading = "Data (COL is a name, or a number from 1)")]
pub(crate) struct Data {
    /// What to learn [default: survival given --time, rank given groups, auc for two classes]
    #[arg(long, value_parser = choice::<Task>())]
    task: Option<Task>,
    #[command(flatten)]
    outcome: Outcome,
    /// Columns that are not features
    #[arg(long, value_name = "COL,…", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Columns to one-hot encode even though they hold numbers
    #[arg(long, value_name = "COL,…", value_delimiter = ',')]
    categorical: Vec<String>,
    /// How to scale each feature [default: standard, or max-abs if under 5% of values are non-zero]
    #[arg(long, value_name = "HOW", value_parser = choice::<Scale>())]
    scale: Option<Scale>,
    /// How dense features are stored; f32 halves the memory
    #[arg(long, value_name = "TYPE", value_parser = choice::<Precision>(), default_value = "f64")]
    precision: Precision,
    #[command(flatten)]
    reading: Reading,
    /// The loss of a tuple's margin
    #[arg(long, value_parser = choice::<Loss>(), default_value = "logistic", help_heading = "Objective")]
    loss: Loss,
    /// `additive` fits a curve to each column, `radial` lets columns act together, `auto` makes `fit` choose
    #[arg(long, value_parser = choice::<Basis>(), default_value = "linear", help_heading = "Objective")]
    basis: Basis,
    /// The ridge penalty λ on the scaled features; `auto` makes `fit` cross-validate it [default: 1e-4; `auto` under another --basis]
    #[arg(long, value_name = "λ|auto", value_parser = penalty, help_heading = "Objective")]
    l2: Option<Penalty>,
    /// Keep the coefficients in a ball of this radius
    #[arg(long, value_name = "R", help_heading = "Objective")]
    radius: Option<f64>,
    /// A metric's triplets; `all` is the paper's objective
    #[arg(long, value_name = "WHICH", value_parser = choice::<Triplets>(), default_value = "neighbours", help_heading = "Objective")]
    triplets: Triplets,
}

fn penalty(text: &str) -> Result<Penalty, String> {
    match text {
        "auto" => Ok(Penalty::CrossValidated(FOLDS)),
        _ => text
            .parse()
            .map(Penalty::Fixed)
            .map_err(|_| "it must be a number, or `auto`".into()),
    }
}

impl Data {
    fn data_options(&self) -> DataOptions {
        self.outcome
            .options()
            .with_task(self.task)
            .with_ignore(&self.ignore)
            .with_categorical(&self.categorical)
    }

    /// The objective's options, with all of these flags checked.
    pub(crate) fn objective(&self) -> Result<ObjectiveOptions, Error> {
        self.data_options().check()?;
        let defaults = ObjectiveOptions::default().with_basis(self.basis);
        let l2 = self.l2.unwrap_or(defaults.l2);
        let options = defaults
            .with_loss(self.loss)
            .with_l2(l2)
            .with_radius(self.radius)
            .with_scale(self.scale)
            .with_precision(self.precision)
            .with_triplets(self.triplets);
        options.check()?;
        Ok(options)
    }

    /// Whether none of these flags changes anything.
    pub(crate) fn is_default(&self) -> bool {
        self.data_options() == DataOptions::default()
            && self
                .objective()
                .is_ok_and(|options| options == ObjectiveOptions::default())
    }

    /// How a file is read, with all that the other flags tell of it.
    pub(super) fn reading(&self) -> ReadOptions {
        self.data_options().reading(self.reading.options())
    }

    pub(super) fn dataset(
        &self,
        paths: &[impl AsRef<Path>],
        reading: &ReadOptions,
    ) -> Result<Dataset, Error> {
        Dataset::new(Table::read_all(paths, reading)?, &self.data_options())
    }

    /// Reads a data set, and prints its notes.
    pub(crate) fn load(&self, path: &Path, output: Output) -> Result<Dataset, Error> {
        let data = self.dataset(&[path], &self.reading())?;
        output.notes(data.notes());
        Ok(data)
    }
}

/// Refuses `--cutoff` on data that have no NDCG.
pub(crate) fn check_cutoff(is_given: bool, data: &Dataset) -> Result<(), Failure> {
    if is_given && !data.labels().has_ndcg() {
        let problem = "--cutoff applies only to classes or grades within groups";
        return Err(Failure::Usage(problem.into()));
    }
    Ok(())
}
