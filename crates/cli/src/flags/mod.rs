//! The groups of flags that several commands share, and the library options that they stand for.

use std::path::{Path, PathBuf};

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use tuplewise::{
    Averaging, Choice, DataOptions, Dataset, Error, Loss, Missing, ObjectiveOptions, Penalty,
    Polynomial, Precision, ReadOptions, Sampler, Scale, Table, Task, Triplets, io::Decimal,
};

use crate::output::{Failure, Output};

pub(crate) fn choice<T: Choice>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|choice| choice.1))
        .try_map(|name| T::named(&name).ok_or("unknown value"))
}

/// A whole number, also as `1e6` or `1_000_000`.
pub(crate) fn whole<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let text = text.replace('_', "");
    let from_float = || {
        text.parse()
            .ok()
            .filter(|x: &f64| x.fract() == 0.0 && (0.0..1.8e19).contains(x))
            .map(|x| x as u64)
    };
    text.parse()
        .ok()
        .or_else(from_float)
        .and_then(|number| number.try_into().ok())
        .ok_or("it must be a whole number, not negative".into())
}

/// Refuses `--cutoff` on data that have no NDCG.
pub(crate) fn check_cutoff(given: bool, data: &Dataset) -> Result<(), Failure> {
    if given && (data.labels().group_count() == 0 || data.task() == Task::Survival) {
        return Err(Failure::Usage(
            "--cutoff applies only to classes or grades within groups".into(),
        ));
    }
    Ok(())
}

fn delimiter(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if b"\t !$%&*,/:;@\\^|~".contains(&byte) => Ok(byte),
        _ => Err(
            "it must be `tab`, `space` or one punctuation mark that is not part of a number".into(),
        ),
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading text files (each is detected if not given)")]
pub(crate) struct Reading {
    /// The separator of a CSV file: a character, `tab` or `space`
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// Whether the first row names the columns
    #[arg(long, value_name = "yes|no", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// The decimal mark
    #[arg(long, value_name = "MARK", value_parser = choice::<Decimal>())]
    decimal: Option<Decimal>,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or as its byte-order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

impl Reading {
    /// `verbatim` are the columns whose text must be kept as typed.
    pub(crate) fn read<'a>(
        &self,
        path: &Path,
        verbatim: impl IntoIterator<Item = &'a str>,
    ) -> Result<Table, Error> {
        let mut options = ReadOptions::default();
        (options.delimiter, options.header, options.decimal) =
            (self.delimiter, self.header, self.decimal);
        options.encoding.clone_from(&self.encoding);
        options.verbatim = verbatim.into_iter().map(str::to_owned).collect();
        Ok(Table::read(path, &options)?)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Data (COL is a name, or a number from 1)")]
pub(crate) struct Outcome {
    /// The column of classes or grades; a LIBSVM file has its own
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// The positive class, against all others; for survival, the value of an event [default: the one that sorts last]
    #[arg(long, value_name = "VALUE")]
    positive: Option<String>,
    /// Compare rows only within the groups of this column
    #[arg(long, value_name = "COL")]
    pub(crate) group: Option<String>,
    /// The column of survival times
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// The column that is 1 for an event and 0 for a censored time
    #[arg(long, value_name = "COL")]
    event: Option<String>,
    /// What to do with missing values; `mean` also adds a feature that marks them [default: error, or as a model was trained]
    #[arg(long, value_name = "RULE", value_parser = choice::<Missing>())]
    pub(crate) missing: Option<Missing>,
}

impl Outcome {
    pub(crate) fn options(&self) -> DataOptions {
        let mut options = DataOptions::default();
        (options.label, options.positive, options.group) = (
            self.label.clone(),
            self.positive.clone(),
            self.group.clone(),
        );
        (options.time, options.event, options.missing) = (
            self.time.clone(),
            self.event.clone(),
            self.missing.unwrap_or_default(),
        );
        options
    }
}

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
    /// The ridge penalty λ on the scaled features; `auto` makes `fit` cross-validate it [default: 1e-4]
    #[arg(long, value_name = "λ|auto", value_parser = penalty, help_heading = "Objective")]
    pub(crate) l2: Option<Penalty>,
    /// Keep the coefficients in a ball of this radius
    #[arg(long, value_name = "R", help_heading = "Objective")]
    radius: Option<f64>,
    /// A metric's triplets; `all` is the paper's objective
    #[arg(long, value_name = "WHICH", value_parser = choice::<Triplets>(), default_value = "neighbours", help_heading = "Objective")]
    triplets: Triplets,
}

fn penalty(text: &str) -> Result<Penalty, String> {
    match text {
        "auto" => Ok(Penalty::CrossValidated(5)),
        _ => text
            .parse()
            .map(Penalty::Fixed)
            .map_err(|_| "it must be a number, or `auto`".into()),
    }
}

impl Data {
    fn data_options(&self) -> DataOptions {
        let mut options = self.outcome.options();
        (options.task, options.ignore, options.categorical) =
            (self.task, self.ignore.clone(), self.categorical.clone());
        options
    }

    /// The objective's options, with all of these flags checked.
    pub(crate) fn objective(&self) -> Result<ObjectiveOptions, Error> {
        let mut options = ObjectiveOptions::default();
        (options.loss, options.l2, options.radius) =
            (self.loss, self.l2.unwrap_or(options.l2), self.radius);
        (options.scale, options.precision, options.triplets) =
            (self.scale, self.precision, self.triplets);
        self.data_options().check()?;
        options.check().map(|()| options)
    }

    /// Whether none of these flags changes anything.
    pub(crate) fn is_default(&self) -> bool {
        self.data_options() == DataOptions::default()
            && self
                .objective()
                .is_ok_and(|options| options == ObjectiveOptions::default())
    }

    fn table(&self, path: &Path) -> Result<Table, Error> {
        self.reading.read(path, self.outcome.group.as_deref())
    }

    pub(crate) fn load(&self, path: &Path, output: Output) -> Result<Dataset, Error> {
        Dataset::new(self.table(path)?, &self.data_options())
            .inspect(|data| output.notes(data.notes()))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Test data")]
pub(crate) struct Testing {
    /// Measure the result on this file
    #[arg(long, value_name = "FILE", conflicts_with = "holdout")]
    pub(crate) test: Option<PathBuf>,
    /// Measure it on this share of the rows, set aside at random by class or by group
    #[arg(long, value_name = "FRACTION", value_parser = fraction)]
    pub(crate) holdout: Option<f64>,
}

fn fraction(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|share| 0.0 < *share && *share < 1.0)
        .ok_or("it must be between 0 and 1".into())
}

impl Testing {
    /// The training data and the test data.
    pub(crate) fn load(
        &self,
        flags: &Data,
        path: &Path,
        seed: u64,
        output: Output,
    ) -> Result<(Dataset, Option<Dataset>), Failure> {
        if path == Path::new("-") && self.test.as_deref() == Some(path) {
            return Err(Failure::Usage("--test cannot be standard input too".into()));
        }
        let data = flags.load(path, output)?;
        if let Some(fraction) = self.holdout {
            return Ok(data
                .split(fraction, seed)
                .map(|(train, test)| (train, Some(test)))?);
        }
        let test = self
            .test
            .as_ref()
            .map(|path| data.matching(flags.table(path)?))
            .transpose()?;
        output.notes(test.iter().flat_map(Dataset::notes));
        Ok((data, test))
    }
}

#[derive(Args)]
#[command(next_help_heading = "SGD, with steps γ1/(t + t0)^β")]
pub(crate) struct Steps {
    /// How a step's tuples are drawn [default: incomplete]
    #[arg(long, value_parser = choice::<Sampler>())]
    pub(crate) sampler: Option<Sampler>,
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
        let mut polynomial = Polynomial::default();
        (polynomial.steps, polynomial.step_size) = (self.steps, self.step_size);
        (polynomial.decay, polynomial.offset) = (self.decay, self.offset);
        (polynomial.sampler, polynomial.averaging) =
            (self.sampler.unwrap_or_default(), self.average);
        polynomial
    }

    /// The first flag given that only the polynomial schedule has.
    pub(crate) fn polynomial_flag(&self) -> Option<&'static str> {
        let given = [
            ("steps", self.steps.is_some()),
            ("step-size", self.step_size.is_some()),
            ("decay", self.decay.is_some()),
            ("offset", self.offset.is_some()),
            ("sampler", self.sampler.is_some()),
            ("average", self.average.is_some()),
        ];
        given.into_iter().find(|flag| flag.1).map(|flag| flag.0)
    }
}
