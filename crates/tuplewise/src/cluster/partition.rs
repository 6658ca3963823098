//! A piece of the table as it was given, and the two passes that read it.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use serde::{Deserialize, Serialize};
use tuplewise_io::{Row, Table, ndarray::Array2};

use super::{
    bands::Bands,
    messages::{Body, Reply},
    shard::{self, FIRST_CELL, GroupKey, KEY_BITS},
    survey::{Form, Kept, Rules, Stamp, Survey},
    wire::{from_bytes, to_bytes},
};
use crate::{
    choice::Choice,
    data::{Layout, Outcomes, Weights, lacks},
    error::{Error, count, option_name},
    preprocess::{Encoder, Missing, find_all, is_empty},
    task::{Labels, Output, Task},
};

/// Some rows of a table, with their outcomes. Any of them may be in any partition.
#[derive(Clone, Debug)]
pub struct Partition {
    number: usize,
    table: Table,
    task: Task,
    /// They have no groups, and some of their weights may be 0.
    outcomes: Outcomes,
    groups: Vec<GroupKey>,
}

/// A partition's rows as numbers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Encoded {
    /// A row for each that is kept.
    pub rows: Array2<f64>,
    /// For each of them, its shard if they are to be shuffled.
    pub shards: Vec<usize>,
}

/// How every partition is to be encoded.
#[derive(Serialize, Deserialize)]
pub(super) struct Instructions {
    pub(super) rules: Rules,
    pub(super) encoder: Encoder,
    pub(super) bands: Bands,
    pub(super) stamps: BTreeMap<usize, Stamp>,
}

impl Instructions {
    pub(super) fn width(&self) -> usize {
        FIRST_CELL + self.encoder.cells()
    }
}

impl Partition {
    /// One with this `number`, which gives its place in the table and its name in messages. The
    /// `table` has its features, and the outcomes are as in [`Labels::from_numbers`].
    ///
    /// # Errors
    /// If the task is a metric, the table is sparse, or the outcomes do not suit them.
    pub fn new(
        number: usize,
        table: Table,
        task: Task,
        values: impl IntoIterator<Item = f64>,
        events: impl IntoIterator<Item = bool>,
    ) -> Result<Self, Error> {
        if task.output() != Output::Score {
            let problem = "cannot be distributed, since a row's neighbours can be in any partition";
            return Err(Error::option("task", format!("{} {problem}", task.name())));
        }
        let table = table.with_name(format!("partition {number}"));
        if table.indices().is_some() {
            let problem = "a sparse matrix cannot be distributed; give its columns";
            return Err(Error::columns(&table, problem));
        }
        let labels = Labels::from_numbers(task, values, events).map_err(|fault| match fault {
            Error::Columns { problem, .. } => role_fault(table.name().into(), "label", problem),
            other => other,
        })?;
        require_one_for_each_row(&table, "label", labels.len())?;
        Ok(Self {
            number,
            table,
            task,
            outcomes: labels.outcomes,
            groups: Vec::new(),
        })
    }

    /// Compares rows only within their groups, which may span partitions. Two rows share a group if
    /// their keys hash alike.
    ///
    /// # Errors
    /// If there is not one key for each row.
    pub fn with_groups(mut self, keys: impl IntoIterator<Item = impl Hash>) -> Result<Self, Error> {
        self.groups = keys.into_iter().map(group_key).collect();
        require_one_for_each_row(&self.table, "group", self.groups.len())?;
        Ok(self)
    }

    /// Gives each row a [weight](Labels::with_weights). All of a partition's may be 0.
    ///
    /// # Errors
    /// If there is not one for each row, or one is no weight.
    pub fn with_weights(mut self, weights: impl IntoIterator<Item = f64>) -> Result<Self, Error> {
        let weights: Vec<f64> = weights.into_iter().collect();
        require_one_for_each_row(&self.table, "weight", weights.len())?;
        for (row, &weight) in weights.iter().enumerate() {
            if let Some(problem) = Weights::fault(weight) {
                return Err(role_fault(self.table.place(row), "weight", problem));
            }
        }
        self.outcomes.weights = Weights::new(weights);
        Ok(self)
    }

    /// Its reply to the `request` of [`Engine::survey`](super::Engine::survey).
    ///
    /// # Errors
    /// If it lacks a column that the options name, or the request is damaged.
    pub fn survey(self, request: &[u8]) -> Result<Vec<u8>, Error> {
        let rules: Rules = from_bytes(request)?;
        let categorical = find_all(&self.table, &rules.categorical)?;
        let form = Form {
            names: self.table.names().to_vec(),
            layout: Layout::of(&self.table, Vec::new()),
            columns: self.columns(&rules)?,
            task: self.task,
            hashing: (!self.groups.is_empty()).then(|| group_key("any key")),
        };
        let all_rows = self.table.rows();
        let weighty = self.weighty()?;
        let weighty_rows = weighty.table.rows();
        let has_value = |&column: &usize| !is_empty(&weighty.table, column);
        let have_values = form.columns.iter().map(has_value).collect();

        let kept = weighty.complete(&rules)?;
        let kinds = (form.columns.iter()).map(|column| (*column, categorical.contains(column)));
        let of_kept_rows = || Kept::of(kept.number, &kept.table, kinds, &kept.outcomes);
        let survey = Survey {
            name: kept.table.name().to_owned(),
            kept: (kept.table.rows() > 0).then(of_kept_rows),
            form,
            have_values,
            weightless: all_rows - weighty_rows,
            incomplete: weighty_rows - kept.table.rows(),
        };
        Ok(to_bytes(&Reply {
            fingerprint: 0,
            body: Body::Survey(Box::new(survey)),
        }))
    }

    /// Its rows, as the `request` of [`Engine::encode`](super::Engine::encode) has them encoded.
    ///
    /// # Errors
    /// If a cell does not suit its column, or the partition has changed since its survey.
    pub fn encode(self, request: &[u8]) -> Result<Encoded, Error> {
        let instructions: Instructions = from_bytes(request)?;
        let kept = self.weighty()?.complete(&instructions.rules)?;
        let stamp = (kept.table.rows() > 0).then(|| Stamp::of(&kept.outcomes));
        if stamp.as_ref() != instructions.stamps.get(&kept.number) {
            let problem = "it has changed since it was first read";
            return Err(Error::columns(&kept.table, problem));
        }
        if stamp.is_none() {
            return Ok(Encoded {
                rows: Array2::zeros((0, instructions.width())),
                shards: Vec::new(),
            });
        }

        let earlier = instructions.stamps.range(..kept.number);
        let first: usize = earlier.map(|(_, stamp)| stamp.rows).sum();
        let shard = |row: usize| {
            let key = (kept.groups.get(row)).map_or(first + row, |&[hash, _]| hash as usize);
            instructions.bands.shard(kept.outcomes.rank(row), key)
        };
        let shards = (0..kept.table.rows()).map(shard).collect();
        let cells = instructions.encoder.cells_of(kept.table)?;
        Ok(Encoded {
            rows: shard::matrix(first, &kept.outcomes, &kept.groups, &cells),
            shards,
        })
    }

    /// Those that may be features. A file's row names are none, unless they are said to be levels.
    fn columns(&self, rules: &Rules) -> Result<Vec<usize>, Error> {
        let ignored = find_all(&self.table, &rules.ignore)?;
        let categorical = find_all(&self.table, &rules.categorical)?;
        let is_data = |column: &usize| {
            let names_rows = self.table.holds_row_names(*column) && !categorical.contains(column);
            !names_rows && !ignored.contains(column)
        };
        Ok((0..self.table.names().len()).filter(is_data).collect())
    }

    /// The rows whose weight is not 0.
    fn weighty(self) -> Result<Self, Error> {
        let weights = &self.outcomes.weights;
        let is_kept = Vec::from_iter((0..self.table.rows()).map(|row| weights.of(row) > 0.0));
        self.keeping(&is_kept)
    }

    /// Those that the rule for missing values keeps.
    fn complete(self, rules: &Rules) -> Result<Self, Error> {
        if rules.missing != Missing::Drop {
            return Ok(self);
        }
        let mut needed = self.columns(rules)?;
        needed.retain(|&column| !rules.empty.contains(&column) && !self.table.is_numeric(column));
        let is_whole = |row: Row<'_>| !needed.iter().any(|&column| lacks(row.value(column)));
        let is_kept = Vec::from_iter(self.table.iter(0..self.table.rows()).map(is_whole));
        self.keeping(&is_kept)
    }

    fn keeping(self, is_kept: &[bool]) -> Result<Self, Error> {
        if !is_kept.contains(&false) {
            return Ok(self);
        }
        let rows = Vec::from_iter((0..is_kept.len()).filter(|&row| is_kept[row]));
        let groups = rows.iter().filter_map(|&row| self.groups.get(row));
        Ok(Self {
            groups: groups.copied().collect(),
            outcomes: self.outcomes.select(&rows),
            table: self.table.partition(|row| is_kept[row])?.0,
            ..self
        })
    }
}

fn group_key(key: impl Hash) -> GroupKey {
    [0u8, 1].map(|salt| {
        let mut hasher = DefaultHasher::new();
        (salt, &key).hash(&mut hasher);
        hasher.finish() >> (u64::BITS - KEY_BITS)
    })
}

/// A fault at some `place` in the column that an option of this name would give.
fn role_fault(place: String, role: &str, problem: String) -> Error {
    Error::Cell {
        place,
        column: option_name(role),
        problem,
    }
}

fn require_one_for_each_row(table: &Table, role: &str, given: usize) -> Result<(), Error> {
    if given == table.rows() {
        return Ok(());
    }
    let rows = count(table.rows(), "row");
    let problem = format!("it has {}, for {rows}", count(given, "value"));
    Err(role_fault(table.name().into(), role, problem))
}
