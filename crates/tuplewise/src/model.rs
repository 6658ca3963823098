//! A fitted model, and its file.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{
    Calibration, Certificate, DataOptions, Dataset, Error, Evaluation, Loss, Missing, OutputFile,
    Scale, Table, Task, choice,
    dataset::Schema,
    groups::half_width,
    preprocess::{Binding, Level},
    task::{Assessor, Predictor},
};

const FORMAT: &str = "tuplewise-model";
const VERSION: u64 = 1;
/// A metric is evaluated on at most this many rows, evenly spaced.
const QUERIES: usize = 20_000;

/// What a fit found. It is saved with the model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The training rows.
    pub rows: usize,
    /// The tuples that they form.
    pub tuples: f64,
    /// The loss.
    #[serde(with = "choice")]
    pub loss: Loss,
    /// The penalty λ.
    pub l2: f64,
    /// How the features were scaled.
    #[serde(with = "choice")]
    pub scale: Scale,
    /// The mean loss over all tuples, plus (λ/2)‖θ‖² on the scaled features.
    pub objective: f64,
    /// Whether that is a sum over all tuples, and not an estimate.
    pub objective_is_exact: bool,
    /// The SGD steps taken.
    pub steps: u64,
    /// The tuples that they drew.
    pub tuples_drawn: u64,
    /// How far the objective is from its minimum, at most.
    pub certificate: Certificate,
    /// The coefficients' standard errors, as estimates of the penalised population minimiser.
    /// They count the sampling of the rows, or of the groups, and what the optimiser left.
    pub standard_errors: Option<Vec<f64>>,
    /// With groups, those of Student's law for the intervals: the effective groups, less one.
    pub degrees_of_freedom: Option<f64>,
    /// The features whose coefficients the penalty settles, and not the data.
    pub unidentified: Vec<String>,
    /// The quality on the training rows, which flatters the model.
    pub train: Evaluation,
}

/// A model's outputs for a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// For each row in turn, its score or, for a metric, its transformed coordinates.
    pub values: Vec<f64>,
    /// The values in one row.
    pub width: usize,
    /// What was assumed of missing values, unseen levels and unknown features.
    pub notes: Vec<String>,
}

/// All that is needed to score new rows: how to read them, and the coefficients.
#[derive(Clone, Debug, PartialEq)]
pub struct Model(Content);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Content {
    format: String,
    version: u64,
    #[serde(flatten)]
    schema: Schema,
    predictor: Predictor,
    cutoff: usize,
    summary: Summary,
}

impl Model {
    pub(crate) fn new(
        schema: Schema,
        predictor: Predictor,
        summary: Summary,
        cutoff: usize,
    ) -> Result<Self, Error> {
        let calibration = if let Predictor::Score { calibration, .. } = &predictor {
            *calibration
        } else {
            None
        };
        let numbers = predictor
            .outputs()
            .iter()
            .chain(&summary.standard_errors)
            .flatten()
            .copied();
        if !numbers
            .chain(calibration.map(|line| line.slope + line.intercept))
            .chain([summary.objective])
            .all(f64::is_finite)
        {
            return Err(Error::Limit(
                "a coefficient overflows in the file's units; rescale the most extreme columns"
                    .into(),
            ));
        }
        Ok(Self(Content {
            format: FORMAT.into(),
            version: VERSION,
            schema,
            predictor,
            cutoff,
            summary,
        }))
    }

    /// The task.
    pub fn task(&self) -> Task {
        self.0.schema.target.task
    }

    /// What the fit found.
    pub fn summary(&self) -> &Summary {
        &self.0.summary
    }

    /// The features, after encoding, such as `age`, `sex=M` and `creatinine is missing`.
    pub fn feature_names(&self) -> Vec<String> {
        self.0.schema.encoder.feature_names()
    }

    /// The columns of the training file that give the features, if it had a header.
    pub fn column_names(&self) -> Option<Vec<String>> {
        let encoder = &self.0.schema.encoder;
        encoder.layout.header.then(|| {
            encoder
                .inputs
                .iter()
                .map(|input| input.column.name.clone())
                .collect()
        })
    }

    /// The column of groups in the training file, as a name or a number from 1.
    pub fn group_column(&self) -> Option<&str> {
        self.0
            .schema
            .target
            .group
            .as_ref()
            .map(|column| column.name.as_str())
    }

    /// The weights of each output, one for each feature, in the file's units. A score has one
    /// output. A metric's are the rows of L, and its distance is ‖L(x − x′)‖.
    pub fn weights(&self) -> &[Vec<f64>] {
        self.0.predictor.outputs()
    }

    /// Each coefficient's 95% interval, if there are [standard errors](Summary::standard_errors).
    pub fn intervals(&self) -> Option<Vec<[f64; 2]>> {
        let errors = self.summary().standard_errors.as_ref()?;
        let reach = half_width(self.summary().degrees_of_freedom);
        let interval =
            |(value, error): (&f64, &f64)| [value - reach * error, value + reach * error];
        Some(self.weights()[0].iter().zip(errors).map(interval).collect())
    }

    /// For an AUC model, the probability of the positive class at each score.
    pub fn calibration(&self) -> Option<Calibration> {
        if let Predictor::Score { calibration, .. } = self.0.predictor {
            calibration
        } else {
            None
        }
    }

    /// For an AUC model, the positive class, and the negative one unless it is all the rest.
    pub fn classes(&self) -> Option<(String, Option<String>)> {
        self.0
            .schema
            .target
            .two_classes()
            .map(|(positive, negative)| (positive.to_string(), negative.map(Level::to_string)))
    }

    /// Names the classes of an AUC model that was fitted to [`Labels::binary`](crate::Labels::binary).
    #[must_use]
    pub fn with_classes(mut self, positive: &str, negative: &str) -> Self {
        if self.task() == Task::Auc {
            self.0
                .schema
                .target
                .name_classes(Level::parse(negative), Level::parse(positive));
        }
        self
    }

    /// Changes the rule for missing values in the tables that it reads.
    #[must_use]
    pub fn with_missing(mut self, rule: Missing) -> Self {
        self.0.schema.encoder.missing = rule;
        self
    }

    /// Changes the k of NDCG@k, which is at least 1.
    #[must_use]
    pub fn with_cutoff(mut self, cutoff: usize) -> Self {
        self.0.cutoff = cutoff.max(1);
        self
    }

    /// One output for every row of `table`. Columns are matched by name where there are names.
    ///
    /// # Errors
    /// If a column is absent, or a cell does not suit it.
    pub fn predict(&self, table: &Table) -> Result<Prediction, Error> {
        let mut notes = table.notes().to_vec();
        let binding = Binding::new(&self.0.schema.encoder, table, &[], &mut notes)?;
        Ok(Prediction {
            values: self.0.predictor.apply(table, &binding)?,
            width: self.weights().len(),
            notes,
        })
    }

    /// Reads a labelled table the way the training file was read. A label, positive class, group,
    /// time or event in `options` takes the place of the model's own.
    ///
    /// # Errors
    /// As [`Dataset::new`], or if one of those does not apply to the model's task.
    pub fn dataset(&self, table: Table, options: &DataOptions) -> Result<Dataset, Error> {
        Dataset::following(self.0.schema.clone(), table, options)
    }

    /// The model's quality on a [`dataset`](Self::dataset). A metric finds each row's neighbours in
    /// `reference` or, without one, among the other rows.
    ///
    /// # Errors
    /// If the data are of another task or have other features, or an output overflows.
    pub fn evaluate(
        &self,
        data: &Dataset,
        reference: Option<&Dataset>,
    ) -> Result<Evaluation, Error> {
        for data in [data].into_iter().chain(reference) {
            if data.task() != self.task()
                || data.schema.encoder.feature_names() != self.feature_names()
            {
                return Err(Error::columns(
                    &data.table,
                    "its task or features differ from the model's",
                ));
            }
        }
        Assessor {
            predictor: &self.0.predictor,
            cutoff: self.0.cutoff,
        }
        .evaluate(data, reference, QUERIES)
    }

    /// The text of the model file.
    pub fn to_json(&self) -> String {
        // Serialising fails only on map keys that are not strings, and there is no map.
        serde_json::to_string_pretty(&self.0).unwrap_or_default() + "\n"
    }

    /// Opens the text of a model file. Messages call it `name`.
    ///
    /// # Errors
    /// If it is not a whole model, or comes from a later version.
    pub fn from_json(name: &str, text: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Heading {
            format: String,
            version: u64,
        }
        let damaged = |problem: String| Error::DamagedModel {
            file: name.into(),
            problem,
        };
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        match serde_json::from_slice(text).map_err(|error| damaged(error.to_string()))? {
            Heading { format, .. } if format != FORMAT => {
                return Err(damaged(format!("its format is `{format}`")));
            }
            Heading { version: found, .. } if found > VERSION => {
                return Err(Error::NewerModel {
                    file: name.into(),
                    found,
                    known: VERSION,
                });
            }
            Heading { .. } => {}
        }
        let content: Content =
            serde_json::from_slice(text).map_err(|error| damaged(error.to_string()))?;
        let Content {
            schema: Schema { target, encoder },
            predictor,
            summary,
            ..
        } = &content;
        let sound = content.version == VERSION
            && content.cutoff > 0
            && summary
                .degrees_of_freedom
                .is_none_or(|freedom| freedom >= 1.0)
            && encoder.is_sound()
            && predictor.is_sound(target.task, encoder.features())
            && target.is_sound(&encoder.layout)
            && summary
                .standard_errors
                .as_ref()
                .is_none_or(|errors| errors.len() == encoder.features());
        if sound {
            Ok(Self(content))
        } else {
            Err(damaged("its parts do not fit together".into()))
        }
    }

    /// Writes the model file, whole or not at all.
    ///
    /// # Errors
    /// The system's refusal.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        OutputFile::new(path)?.write(self.to_json().as_bytes())
    }

    /// Opens a model file.
    ///
    /// # Errors
    /// The system's refusal, or as [`from_json`](Self::from_json).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = path.as_ref().display().to_string();
        let text = std::fs::read(path).map_err(|source| Error::File {
            action: "read",
            file: file.clone(),
            source,
        })?;
        Self::from_json(&file, &text)
    }
}
