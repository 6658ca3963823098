//! A table that has passed the pipeline's first step.

use std::borrow::Cow;

use tuplewise_io::Table;

use super::{
    binding::Binding,
    encoder::Encoder,
    moments::Moments,
    options::{Missing, Scale},
    scaling::Scaling,
    selection::Selection,
};
use crate::{
    data::{Layout, Weights},
    error::{Error, Faults},
};

/// A table, its encoder, and the proof that each cell suits it. A clone shares the rows.
#[derive(Clone, Debug)]
pub(crate) struct Encoded {
    pub(crate) table: Table,
    pub(crate) encoder: Encoder,
    pub(crate) binding: Binding,
    /// How much each row counts in what is learned from these.
    pub(super) weights: Weights,
    origin: Origin,
}

/// The rows from which the encoder learned.
#[derive(Clone, Debug)]
enum Origin {
    TheseRows(Selection),
    OtherRows {
        /// The columns of this table that are known to be no features.
        skipped: Vec<usize>,
    },
}

/// The two parts of a table, each with what its encoding has to note.
pub(crate) struct Partition {
    pub(crate) train: Encoded,
    pub(crate) train_notes: Vec<String>,
    pub(crate) test: Encoded,
    pub(crate) test_notes: Vec<String>,
}

/// What messages call the training rows of a file, and its held-out rows.
pub(crate) fn names_of_the_parts(file: &str) -> [String; 2] {
    ["training", "held-out"].map(|part| format!("the {part} part of {file}"))
}

impl Encoded {
    /// Fits an encoder to the table. `targets` are the columns that a file to predict may lack.
    pub(crate) fn fit(
        table: Table,
        weights: Weights,
        targets: Vec<usize>,
        mut selection: Selection,
        missing: Missing,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let layout = Layout::of(&table, targets);
        let mut faults = Faults::default();
        selection.settle_kinds(&table, &mut faults);
        notes.extend_from_slice(&selection.notes_on_kinds);
        let encoder = Encoder::fit(
            &table,
            &weights,
            layout,
            &selection,
            missing,
            notes,
            &mut faults,
        );
        let encoded = faults.finish(Self::bind(
            table,
            weights,
            encoder,
            Origin::TheseRows(selection),
            notes,
        ))?;
        encoded.encoder.require_a_feature(encoded.table.name())?;
        Ok(encoded)
    }

    /// Applies an encoder that was fitted to other rows.
    pub(crate) fn following(
        table: Table,
        weights: Weights,
        encoder: Encoder,
        skipped: Vec<usize>,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        Self::bind(
            table,
            weights,
            encoder,
            Origin::OtherRows { skipped },
            notes,
        )
    }

    fn bind(
        table: Table,
        weights: Weights,
        encoder: Encoder,
        origin: Origin,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let binding = Binding::new(&encoder, &table, origin.skipped(), notes)?;
        Ok(Self {
            table,
            encoder,
            binding,
            weights,
            origin,
        })
    }

    /// The kind of scaling that these rows get, if `asked` for or by default.
    pub(crate) fn scale(&self, asked: Option<Scale>) -> Result<Scale, Error> {
        Ok(Scaling::fit(&self.table, &self.binding, &self.weights, asked)?.scale)
    }

    /// The encoder for other rows, which may lack a value in a column where these lack none.
    pub(crate) fn encoder_for_other_rows(&self) -> Encoder {
        let mut encoder = self.encoder.clone();
        // Under the other rules, no row of a data set is ever given a mean.
        if encoder.missing == Missing::Mean && matches!(self.origin, Origin::TheseRows(_)) {
            let moments = Moments::of_features(&self.table, &self.binding, &self.weights);
            let means: Vec<f64> = moments.iter().map(|feature| feature.mean).collect();
            encoder.set_means(&means);
        }
        encoder
    }

    /// Sets the `held` rows aside. An encoder that has seen them is fitted anew without them.
    pub(crate) fn partition(
        self,
        held: &[bool],
        [train_weights, test_weights]: [Weights; 2],
    ) -> Result<Partition, Error> {
        let file = self.table.name().to_owned();
        let (train, test) = self.table.partition(|row| !held[row])?;
        let [train_name, test_name] = names_of_the_parts(&file);
        let train = train.with_name(train_name);
        let test = test.with_name(test_name);
        let skipped = self.origin.skipped().to_vec();

        let mut train_notes = Vec::new();
        let train = match self.origin {
            Origin::TheseRows(mut selection) => {
                selection.retain_filled(&train, &mut train_notes);
                let Encoder {
                    layout, missing, ..
                } = self.encoder;
                Self::fit(
                    train,
                    train_weights,
                    layout.targets,
                    selection,
                    missing,
                    &mut train_notes,
                )?
            }
            Origin::OtherRows { .. } => Self::bind(
                train,
                train_weights,
                self.encoder,
                self.origin,
                &mut train_notes,
            )?,
        };

        let mut test_notes = Vec::new();
        let test = Self::following(
            test,
            test_weights,
            train.encoder_for_other_rows(),
            skipped,
            &mut test_notes,
        )?;
        Ok(Partition {
            train,
            train_notes,
            test,
            test_notes,
        })
    }

    /// Whether `encoder` reads the columns that this table's own encoder does.
    pub(crate) fn suits(&self, encoder: &Encoder) -> bool {
        encoder.is_part_of(&self.encoder) || encoder.feature_names() == self.encoder.feature_names()
    }

    /// The table as an encoder that it [`suits`](Self::suits) reads it, with that one's levels and
    /// means. The rule for missing values stays the one under which the table was accepted.
    pub(crate) fn binding_for(&self, encoder: &Encoder) -> Result<Cow<'_, Binding>, Error> {
        let mut encoder = encoder.clone();
        encoder.missing = self.encoder.missing;
        if encoder == self.encoder {
            return Ok(Cow::Borrowed(&self.binding));
        }
        let skipped = match &self.origin {
            Origin::TheseRows(_) => &self.encoder.layout.targets,
            Origin::OtherRows { skipped } => skipped,
        };
        Binding::new(&encoder, &self.table, skipped, &mut Vec::new()).map(Cow::Owned)
    }
}

impl Origin {
    fn skipped(&self) -> &[usize] {
        match self {
            Self::TheseRows(_) => &[],
            Self::OtherRows { skipped } => skipped,
        }
    }
}
