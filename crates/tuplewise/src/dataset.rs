//! A table whose columns have their roles.

use serde::{Deserialize, Serialize};
use tuplewise_io::Value;

use crate::{
    DataOptions, Error, Labels, Missing, Table, Task,
    error::{count, require, require_memory},
    preprocess::{Binding, Encoder, note_on_spellings},
    task::Target,
};

/// All that is needed to read another file the way the training file was read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Schema {
    pub(crate) target: Target,
    pub(crate) encoder: Encoder,
}

/// Features and labels, checked and ready to fit or evaluate. A clone shares the rows.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) table: Table,
    pub(crate) schema: Schema,
    pub(crate) binding: Binding,
    pub(crate) labels: Labels,
    notes: Vec<String>,
}

impl Dataset {
    /// Reads the labels from the table, and makes features of its other columns.
    ///
    /// # Errors
    /// If a column is missing, a cell does not suit its column, or the labels form no tuple.
    pub fn new(table: Table, options: &DataOptions) -> Result<Self, Error> {
        let mut notes = table.notes().to_vec();
        let roles = Target::find_columns(&table, options, &mut notes)?;
        require_memory(64 * table.rows(), table.rows(), table.names().len())?;
        let columns = Encoder::candidates(&table, &roles.all(), options, &mut notes)?;
        let needed = [roles.all(), columns.clone()].concat();
        let table = without_missing(table, &needed, options.missing, &mut notes)?;
        let mut target = Target::new(&table, &roles, options)?;
        let labels = target.read(&table, &roles, &mut notes)?;
        notes.extend(
            roles
                .targets()
                .into_iter()
                .filter_map(|column| note_on_spellings(&table, column)),
        );
        let encoder = Encoder::fit(&table, &columns, roles.targets(), options, &mut notes)?;
        Self::bind(table, Schema { target, encoder }, labels, &[], notes)
    }

    /// A table of features alone, with labels given apart. Of the options, `ignore`,
    /// `categorical` and `missing` apply, the last without dropping rows.
    ///
    /// # Errors
    /// If there is not one label for each row, or as [`new`](Self::new).
    pub fn with_labels(table: Table, labels: Labels, options: &DataOptions) -> Result<Self, Error> {
        if labels.len() != table.rows() {
            let problem = format!(
                "it has {}, but there are {}",
                count(table.rows(), "row"),
                count(labels.len(), "label")
            );
            return Err(Error::columns(&table, problem));
        }
        let mut notes = table.notes().to_vec();
        let columns = Encoder::candidates(&table, &[], options, &mut notes)?;
        let encoder = Encoder::fit(&table, &columns, Vec::new(), options, &mut notes)?;
        Self::bind(
            table,
            Schema {
                target: Target::unnamed(labels.task()),
                encoder,
            },
            labels,
            &[],
            notes,
        )
    }

    /// Another file, such as a test set, read the way this one was.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn matching(&self, table: Table) -> Result<Self, Error> {
        Self::following(self.schema.clone(), table, &DataOptions::default())
    }

    /// The columns named in `options` take the place of the schema's.
    pub(crate) fn following(
        mut schema: Schema,
        table: Table,
        options: &DataOptions,
    ) -> Result<Self, Error> {
        let mut notes = table.notes().to_vec();
        let roles = schema
            .target
            .locate(&schema.encoder.layout, &table, options)?;
        let (encoder, taken) = (&schema.encoder, roles.all());
        let needed = match (table.indices(), &encoder.indices[..]) {
            (Some(_), _) => taken,
            (None, []) => [encoder.locate(&table, &taken)?, taken].concat(),
            (None, _) => (0..table.names().len()).collect(),
        };
        let table = without_missing(table, &needed, encoder.missing, &mut notes)?;
        let labels = schema.target.read(&table, &roles, &mut notes)?;
        Self::bind(table, schema, labels, &roles.all(), notes)
    }

    fn bind(
        table: Table,
        schema: Schema,
        labels: Labels,
        skipped: &[usize],
        mut notes: Vec<String>,
    ) -> Result<Self, Error> {
        schema.target.require_tuples(&labels, table.name())?;
        let binding = Binding::new(&schema.encoder, &table, skipped, &mut notes)?;
        Ok(Self {
            table,
            schema,
            binding,
            labels,
            notes,
        })
    }

    /// Sets about `fraction` of the rows aside, and returns the rest first. The split keeps each
    /// class's share, and keeps groups whole.
    ///
    /// # Errors
    /// Unless 0 < `fraction` < 1, and both parts form tuples.
    pub fn split(self, fraction: f64, seed: u64) -> Result<(Self, Self), Error> {
        require(
            "holdout",
            fraction,
            "between 0 and 1",
            0.0 < fraction && fraction < 1.0,
        )?;
        let held: Vec<bool> = self
            .labels
            .spread(seed)
            .into_iter()
            .map(|place| place < fraction)
            .collect();
        let Self {
            table,
            schema,
            binding,
            labels,
            notes,
        } = self;
        let (test, train) = table.partition(|row| held[row])?;
        let part = |table: Table, side: bool, name: &str, notes| {
            let labels = labels.select((0..held.len()).filter(|&row| held[row] == side));
            schema
                .target
                .require_tuples(&labels, &format!("the {name} part of {}", table.name()))?;
            Ok::<_, Error>(Self {
                table,
                schema: schema.clone(),
                binding: binding.clone(),
                labels,
                notes,
            })
        };
        Ok((
            part(train, false, "training", notes)?,
            part(test, true, "held-out", Vec::new())?,
        ))
    }

    /// The task.
    pub fn task(&self) -> Task {
        self.labels.task()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.table.rows()
    }

    /// The number of features, after encoding.
    pub fn features(&self) -> usize {
        self.binding.features
    }

    /// The labels.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The labels in words: their column, the positive class and the counts.
    pub fn describe_labels(&self) -> String {
        self.schema.target.describe(&self.labels)
    }

    /// What was assumed, encoded or left out.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// Under [`Missing::Drop`], the rows that have a value in each of `columns`.
fn without_missing(
    table: Table,
    columns: &[usize],
    rule: Missing,
    notes: &mut Vec<String>,
) -> Result<Table, Error> {
    if rule != Missing::Drop {
        return Ok(table);
    }
    let is_whole = |row: tuplewise_io::Row<'_>| {
        columns
            .iter()
            .all(|&column| row.value(column) != Value::Missing)
            && !row.entries().1.iter().any(|x| x.is_nan())
    };
    let whole: Vec<bool> = table.iter(0..table.rows()).map(is_whole).collect();
    match whole.iter().filter(|&&whole| !whole).count() {
        0 => Ok(table),
        dropped if dropped == table.rows() => Err(Error::columns(
            &table,
            "every row has a missing value; give --missing mean, or --ignore the emptiest columns",
        )),
        dropped => {
            notes.push(format!(
                "{}: {} with a missing value left out",
                table.name(),
                count(dropped, "row")
            ));
            Ok(table.partition(|row| whole[row])?.0)
        }
    }
}
