//! A fitted model: what it knows, and how it reads new rows.

use std::ops::Range;

use tuplewise_io::{ReadOptions, Table};

use super::{curves::Curve, predictor::Predictor, summary::Summary};
use crate::{
    data::Level,
    dataset::{Dataset, reading_like},
    error::{Error, count, option_set_to},
    inference::{Calibration, Hazard, half_width},
    preprocess::{Basis, Encoder, Expander, Missing},
    task::{DataOptions, Labels, Target, Task},
};

/// All that is needed to score new rows: how to read them, and the coefficients.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) target: Target,
    /// The pipeline's first step. The later ones are in the predictor.
    pub(crate) encoder: Encoder,
    pub(crate) predictor: Predictor,
    /// The k of NDCG@k.
    pub(crate) cutoff: usize,
    pub(crate) summary: Summary,
    pub(crate) curves: Vec<Curve>,
}

impl Model {
    /// Refuses a model that JSON could not hold.
    pub(crate) fn require_finite(&self) -> Result<(), Error> {
        let summary = &self.summary;
        let vectors = self.weights().iter().chain(&summary.standard_errors);
        let calibration = self.calibration().map(|line| line.slope + line.intercept);
        let mut numbers = vectors
            .flatten()
            .chain(&calibration)
            .chain([&summary.objective]);
        if numbers.all(|number| number.is_finite())
            && self.predictor.hazard().is_none_or(Hazard::is_sound)
        {
            return Ok(());
        }
        let problem =
            "a coefficient overflows in the file's units; rescale the most extreme columns";
        Err(Error::Limit(problem.into()))
    }

    /// The task.
    pub fn task(&self) -> Task {
        self.target.task
    }

    /// What the fit found.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The features on which its score is linear.
    pub fn basis(&self) -> Basis {
        self.predictor
            .expander()
            .map_or(Basis::Linear, Expander::basis)
    }

    /// One for each of its [inputs](Self::input_names), unless the basis is linear.
    pub fn curves(&self) -> &[Curve] {
        &self.curves
    }

    /// If its file would hold training rows, a sentence that says so. Show it to whoever saves it.
    pub fn note_on_saving(&self) -> Option<String> {
        let centres = self.predictor.expander()?.bumps.as_ref()?.len();
        Some(format!(
            "the model's file holds {} as the centres of its bumps, in a form from which their \
             values can be recovered, so guard it as you do the data; {} keeps no row",
            count(centres, "training row"),
            option_set_to("basis", "additive")
        ))
    }

    /// The features, after encoding, such as `age`, `sex=M` and `creatinine is missing`. Other
    /// bases have ramps from 0 to 1, such as `age from 40 to 43`, and bumps, such as `bump 7`.
    pub fn feature_names(&self) -> Vec<String> {
        match self.predictor.expander() {
            Some(expander) => expander.feature_names(&self.encoder),
            None => self.encoder.feature_names(),
        }
    }

    /// The columns of the training file that give the features, if it had a header.
    pub fn column_names(&self) -> Option<Vec<String>> {
        let names = self.encoder.columns().map(|column| column.name.clone());
        self.encoder.layout.header.then(|| names.collect())
    }

    /// What gives the features: columns, by their names or their numbers, or else sparse indices.
    pub fn input_names(&self) -> Vec<String> {
        self.encoder
            .spans()
            .into_iter()
            .map(|(name, _)| name)
            .collect()
    }

    /// The column of groups in the training file, as a name or a number from 1.
    pub fn group_column(&self) -> Option<&str> {
        self.target
            .group
            .as_ref()
            .map(|column| column.name.as_str())
    }

    /// Whether it was trained within groups, and so orders only the rows of one group.
    pub fn has_groups(&self) -> bool {
        // Format 1 does not count the groups. It has their column, or else their measures.
        self.summary.groups > 0 || self.target.group.is_some() || self.summary.train.ndcg.is_some()
    }

    /// If it was trained on a sparse matrix, the columns that it had. A feature's name is then its
    /// column's number from 1, and a very wide matrix has features only for those in use.
    pub fn matrix_columns(&self) -> Option<usize> {
        let range = self
            .encoder
            .index_range()
            .filter(|_| self.encoder.is_of_a_matrix());
        range.as_ref().map(Range::len)
    }

    /// The weights of each output, one for each feature, in the file's units. A score has one
    /// output. A metric's are the rows of L, and its distance is ‖L(x − x′)‖.
    pub fn weights(&self) -> &[Vec<f64>] {
        self.predictor.weights()
    }

    /// Each coefficient's 95% interval, if there are [standard errors](Summary::standard_errors).
    pub fn intervals(&self) -> Option<Vec<[f64; 2]>> {
        let summary = self.summary();
        let interval = |(feature, error): (usize, &f64)| {
            let of_scale = summary
                .scale_degrees_of_freedom
                .as_ref()
                .map(|all| all[feature]);
            let freedom = of_scale
                .into_iter()
                .chain(summary.degrees_of_freedom)
                .reduce(f64::min);
            let value = self.weights()[0][feature];
            let reach = half_width(freedom) * error;
            [value - reach, value + reach]
        };
        Some(
            summary
                .standard_errors
                .as_ref()?
                .iter()
                .enumerate()
                .map(interval)
                .collect(),
        )
    }

    /// For an AUC model, the probability of the positive class at each score. One that is fitted
    /// within groups has none.
    pub fn calibration(&self) -> Option<Calibration> {
        self.predictor.calibration()
    }

    /// For an AUC model, the positive class, and the negative one unless it is all the rest.
    pub fn classes(&self) -> Option<(String, Option<String>)> {
        self.target.two_classes()
    }

    /// Each value that is positive, or that marks an event, if any is named. Of several,
    /// [`classes`](Self::classes) gives one text.
    pub fn positives(&self) -> Vec<String> {
        self.target.positives().map(Level::to_string).collect()
    }

    /// Names the values that are all positive, against the rest, for an AUC model that was fitted
    /// to [`Labels::binary`].
    #[must_use]
    pub fn with_positives(mut self, values: &[&str]) -> Self {
        self.target.name_positives(values);
        self
    }

    /// Names the classes of an AUC model that was fitted to [`Labels::binary`].
    #[must_use]
    pub fn with_classes(mut self, positive: &str, negative: &str) -> Self {
        self.target.name_classes([positive, negative], None);
        self
    }

    /// The same, for a front end whose classes have a type. The names are kept to the letter, and
    /// [`class_type`](Self::class_type) gives the type back.
    #[must_use]
    pub fn with_typed_classes(mut self, positive: &str, negative: &str, class_type: &str) -> Self {
        self.target
            .name_classes([positive, negative], Some(class_type));
        self
    }

    /// The type that was given [with the classes](Self::with_typed_classes).
    pub fn class_type(&self) -> Option<&str> {
        self.target.class_type()
    }

    /// Adds to `reading` what the model knows of a file: its names and its levels, which settle
    /// whether it has a header, its codes, and its marks of a missing value.
    pub fn reading(&self, reading: ReadOptions) -> ReadOptions {
        reading_like(&self.target, &self.encoder, reading)
    }

    /// Its rule for missing values.
    pub fn missing(&self) -> Missing {
        self.encoder.missing
    }

    /// Changes the rule for missing values in the tables that it reads.
    #[must_use]
    pub fn with_missing(mut self, rule: Missing) -> Self {
        self.encoder.missing = rule;
        self
    }

    /// Changes the k of NDCG@k, which is at least 1.
    #[must_use]
    pub fn with_cutoff(mut self, cutoff: usize) -> Self {
        self.cutoff = cutoff.max(1);
        self
    }

    /// Reads a labelled table the way the training file was read. A label, positive class, group,
    /// time, event or weight in `options` takes the place of the model's own.
    ///
    /// # Errors
    /// As [`Dataset::new`], or if one of those does not apply to the model's task.
    pub fn dataset(&self, table: Table, options: &DataOptions) -> Result<Dataset, Error> {
        let data = Dataset::following(self.target.clone(), self.encoder.clone(), table, options)?;
        self.require_groups(data)
    }

    /// The same for a table of features alone, with `labels` given apart.
    ///
    /// # Errors
    /// If there is not one label for each row, or as [`predict`](Self::predict).
    pub fn dataset_with_labels(&self, table: Table, labels: Labels) -> Result<Dataset, Error> {
        self.require_groups(Dataset::following_with_labels(
            self.encoder.clone(),
            table,
            labels,
        )?)
    }

    fn require_groups(&self, data: Dataset) -> Result<Dataset, Error> {
        if self.has_groups() && data.labels().group_count() == 0 {
            let problem = "is needed, since the model was trained within groups";
            return Err(Error::option("group", problem));
        }
        Ok(data)
    }
}
