//! Features and labels, checked and ready to fit or evaluate.

use tuplewise_io::{Column, ReadOptions, Table, ndarray::ArrayView2};

use super::{
    left_out::{complete_rows, counted_rows, without_missing, without_weightless},
    reading::reading_like,
};
use crate::{
    data::{Roles, Totals, Weights, reading_notes},
    error::{Error, both, count, require_memory},
    preprocess::{Encoded, Encoder, Missing, Selection},
    task::{DataOptions, Labels, Target, Task},
};

/// About what reading the labels needs for each row.
const BYTES_PER_LABEL: usize = 64;

/// Features and labels, checked and ready to fit or evaluate. A clone shares the rows.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) encoded: Encoded,
    pub(crate) target: Target,
    pub(crate) labels: Labels,
    pub(super) notes: Notes,
}

/// The notes on the file and its labels, then those on the encoding, which a split replaces.
#[derive(Clone, Debug)]
pub(super) struct Notes {
    all: Vec<String>,
    on_the_file: usize,
}

impl Notes {
    pub(super) fn new(mut on_the_file: Vec<String>, on_the_encoding: Vec<String>) -> Self {
        let count = on_the_file.len();
        on_the_file.extend(on_the_encoding);
        Self {
            all: on_the_file,
            on_the_file: count,
        }
    }

    pub(super) fn on_the_file(&self) -> Vec<String> {
        self.all[..self.on_the_file].to_vec()
    }
}

impl Dataset {
    /// Reads the labels from the table, and makes features of its other columns.
    ///
    /// # Errors
    /// If a column is missing, a cell does not suit its column, or the labels form no tuple.
    pub fn new(table: Table, options: &DataOptions) -> Result<Self, Error> {
        let mut notes = reading_notes(&table);
        let (mut target, roles) = Target::find(&table, options, &mut notes)?;
        require_memory(
            BYTES_PER_LABEL * table.rows(),
            table.rows(),
            table.names().len(),
        )?;
        let table = counted_rows(table, &roles, &mut notes)?;
        let selection = select(&table, &roles.all(), options, &mut notes)?;
        let table = without_missing(
            table,
            &roles,
            &selection.columns,
            options.missing,
            &mut notes,
        )?;

        let labels = read_labels(&mut target, &table, &roles, &mut notes);
        notes.extend(target.note_on_spellings(&table, &roles));
        Self::assemble(target, labels, notes, |weights, notes| {
            Encoded::fit(
                table,
                weights,
                roles.targets(),
                selection,
                options.missing,
                notes,
            )
        })
    }

    /// A table of features alone, with labels given apart. Of the options, `ignore`, `categorical`
    /// and `missing` apply, the last without dropping rows. Rows of weight 0 are dropped.
    ///
    /// # Errors
    /// If there is not one label for each row, or as [`new`](Self::new).
    pub fn with_labels(table: Table, labels: Labels, options: &DataOptions) -> Result<Self, Error> {
        Self::labelled(table, labels, options, Missing::Error)
    }

    /// The same, but [`Missing::Drop`] leaves rows out, as it does in [`new`](Self::new).
    ///
    /// # Errors
    /// As [`with_labels`](Self::with_labels).
    pub fn with_labels_dropping_rows(
        table: Table,
        labels: Labels,
        options: &DataOptions,
    ) -> Result<Self, Error> {
        Self::labelled(table, labels, options, options.missing)
    }

    /// `dropping` is the rule by which rows are left out.
    fn labelled(
        table: Table,
        labels: Labels,
        options: &DataOptions,
        dropping: Missing,
    ) -> Result<Self, Error> {
        let mut notes = reading_notes(&table);
        let (table, labels) = weighty_rows(table, labels, &mut notes)?;
        let selection = select(&table, &[], options, &mut notes)?;
        let (table, labels) = whole_rows(table, labels, &selection.columns, dropping, &mut notes)?;
        Self::assemble(
            Target::unnamed(labels.task()),
            Ok(labels),
            notes,
            |weights, notes| {
                Encoded::fit(
                    table,
                    weights,
                    Vec::new(),
                    selection,
                    options.missing,
                    notes,
                )
            },
        )
    }

    /// As [`new`](Self::new), from the columns of a [table](Table::from_columns).
    ///
    /// # Errors
    /// As those two.
    pub fn from_columns(
        columns: impl IntoIterator<Item = Column>,
        options: &DataOptions,
    ) -> Result<Self, Error> {
        Self::new(Table::from_columns(columns)?, options)
    }

    /// Rows of `features` numbers, one after another, and a label for each.
    ///
    /// # Errors
    /// As [`Table::from_rows`] and [`with_labels`](Self::with_labels).
    pub fn from_rows(values: &[f64], features: usize, labels: Labels) -> Result<Self, Error> {
        let table = Table::from_rows(values, features, None)?;
        Self::with_labels(table, labels, &DataOptions::default())
    }

    /// A matrix of features, in any layout, and a label for each of its rows.
    ///
    /// ```
    /// use tuplewise::{Dataset, Labels, ndarray::array};
    ///
    /// let features = array![[1.0, 60.0], [2.0, 35.0], [3.0, 45.0]];
    /// let data = Dataset::from_array(features.view(), Labels::binary([false, false, true]))?;
    /// assert_eq!((data.rows(), data.features()), (3, 2));
    /// # Ok::<(), tuplewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Table::from_array`] and [`with_labels`](Self::with_labels).
    pub fn from_array<T: Copy + Into<f64>>(
        features: ArrayView2<'_, T>,
        labels: Labels,
    ) -> Result<Self, Error> {
        let table = Table::from_array(features, None)?;
        Self::with_labels(table, labels, &DataOptions::default())
    }

    /// Another file, such as a test set, read the way this one was.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn matching(&self, table: Table) -> Result<Self, Error> {
        self.matching_with(table, &DataOptions::default())
    }

    /// The same, where a label, positive class, group, time, event or weight in `options` takes the
    /// place of this one's.
    ///
    /// # Errors
    /// As [`new`](Self::new), or if one of those does not apply to the task.
    pub fn matching_with(&self, table: Table, options: &DataOptions) -> Result<Self, Error> {
        let encoder = self.encoded.encoder_for_other_rows();
        Self::following(self.target.clone(), encoder, table, options)
    }

    /// Adds to `reading` what these data tell of a [matching](Self::matching) file.
    pub fn reading(&self, reading: ReadOptions) -> ReadOptions {
        reading_like(&self.target, &self.encoded.encoder, reading)
    }

    /// A table read by the target and the encoder of other rows. The columns named in `options`
    /// take the place of the target's.
    pub(crate) fn following(
        mut target: Target,
        encoder: Encoder,
        table: Table,
        options: &DataOptions,
    ) -> Result<Self, Error> {
        let mut notes = reading_notes(&table);
        let table = encoder.layout.with_marks(table)?;
        let roles = target.locate(&encoder.layout, &table, options, &mut notes)?;
        let features = encoder.locate(&table, &roles.all())?;
        let table = counted_rows(table, &roles, &mut notes)?;
        let table = without_missing(table, &roles, &features, encoder.missing, &mut notes)?;
        let labels = read_labels(&mut target, &table, &roles, &mut notes);
        Self::assemble(target, labels, notes, |weights, notes| {
            Encoded::following(table, weights, encoder, roles.all(), notes)
        })
    }

    /// A table of features read by the encoder of other rows, with labels given apart.
    pub(crate) fn following_with_labels(
        encoder: Encoder,
        table: Table,
        labels: Labels,
    ) -> Result<Self, Error> {
        let mut notes = reading_notes(&table);
        let (table, labels) = weighty_rows(encoder.layout.with_marks(table)?, labels, &mut notes)?;
        let features = encoder.locate(&table, &[])?;
        let (table, labels) = whole_rows(table, labels, &features, encoder.missing, &mut notes)?;
        Self::assemble(
            Target::unnamed(labels.task()),
            Ok(labels),
            notes,
            |weights, notes| Encoded::following(table, weights, encoder, Vec::new(), notes),
        )
    }

    fn assemble(
        target: Target,
        labels: Result<Labels, Error>,
        notes_on_the_file: Vec<String>,
        encode: impl FnOnce(Weights, &mut Vec<String>) -> Result<Encoded, Error>,
    ) -> Result<Self, Error> {
        let mut notes_on_the_encoding = Vec::new();
        // Where the labels have a fault, the features are encoded only to find theirs.
        let weights = labels
            .as_ref()
            .map_or(Weights::EQUAL, |labels| labels.outcomes.weights.clone());
        let (labels, encoded) = both(labels, encode(weights, &mut notes_on_the_encoding))?;
        target.require_tuples(&labels, encoded.table.name())?;
        Ok(Self {
            encoded,
            target,
            labels,
            notes: Notes::new(notes_on_the_file, notes_on_the_encoding),
        })
    }

    /// The task.
    pub fn task(&self) -> Task {
        self.labels.task()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.encoded.table.rows()
    }

    /// The number of features, after encoding.
    pub fn features(&self) -> usize {
        self.encoded.binding.features
    }

    /// The labels.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The labels in words: their column, the positive class and the counts.
    pub fn describe_labels(&self) -> String {
        self.target.describe(&self.labels)
    }

    /// What was assumed, encoded or left out.
    pub fn notes(&self) -> &[String] {
        &self.notes.all
    }
}

/// The rows and the labels whose weight is not 0, if there is a label for each row.
fn weighty_rows(
    table: Table,
    labels: Labels,
    notes: &mut Vec<String>,
) -> Result<(Table, Labels), Error> {
    if labels.len() != table.rows() {
        let problem = format!(
            "it has {}, but there are {}",
            count(table.rows(), "row"),
            count(labels.len(), "label")
        );
        return Err(Error::columns(&table, problem));
    }
    let table = without_weightless(table, |row| labels.outcomes.weights.of(row), notes)?;
    Ok((table, labels.without_weightless()))
}

/// The rows and the labels that the `rule` for missing values keeps.
fn whole_rows(
    table: Table,
    labels: Labels,
    features: &[usize],
    rule: Missing,
    notes: &mut Vec<String>,
) -> Result<(Table, Labels), Error> {
    let Some(whole) = complete_rows(&table, &[], features, rule, notes)? else {
        return Ok((table, labels));
    };
    let kept = Vec::from_iter((0..whole.len()).filter(|&row| whole[row]));
    Ok((table.partition(|row| whole[row])?.0, labels.select(&kept)))
}

fn select(
    table: &Table,
    taken: &[usize],
    options: &DataOptions,
    notes: &mut Vec<String>,
) -> Result<Selection, Error> {
    Selection::new(table, taken, &options.ignore, &options.categorical, notes)
}

/// A row that only seems to hold totals is kept, so a fault in the labels points it out.
fn read_labels(
    target: &mut Target,
    table: &Table,
    roles: &Roles,
    notes: &mut Vec<String>,
) -> Result<Labels, Error> {
    let with_doubt = |fault: Error| match Totals::of(table) {
        Some(totals) => fault.with_more(&format!("\n{}", totals.note(table))),
        None => fault,
    };
    target.read(table, roles, notes).map_err(with_doubt)
}
