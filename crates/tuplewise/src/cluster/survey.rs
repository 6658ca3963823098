//! What the first pass learns: enough to encode each partition, and to say where its rows go.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tuplewise_core::Stream;
use tuplewise_io::Table;

use super::{
    bands::Bands,
    shard::{GroupKey, fingerprint},
    wire::fault,
};
use crate::{
    choice,
    data::{Layout, Outcomes, Rank, Strata},
    error::{Error, count},
    preprocess::{Encoder, Inventory, Missing, note_on_no_values},
    task::Task,
};

/// What messages call all the partitions together.
pub(super) const THE_DATA: &str = "the data";
/// The ranks that stand for a partition's. The shards' sizes then vary by about a sixteenth.
const RANKS_OF_A_PARTITION: usize = 256;

/// Which rows and columns are to be kept.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Rules {
    pub(super) ignore: Vec<String>,
    pub(super) categorical: Vec<String>,
    #[serde(with = "choice")]
    pub(super) missing: Missing,
    /// The columns that are known to have no value in any partition.
    pub(super) empty: Vec<usize>,
}

/// What all the partitions must have in common.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Form {
    pub(super) names: Vec<String>,
    pub(super) layout: Layout,
    /// The columns that may be features.
    pub(super) columns: Vec<usize>,
    #[serde(with = "choice")]
    pub(super) task: Task,
    /// If there are groups, the hashes of one fixed key. Two compilers need not give the same.
    pub(super) hashing: Option<GroupKey>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Survey {
    /// The name of its first partition.
    pub(super) name: String,
    pub(super) form: Form,
    /// For each of the form's columns, whether a row of some weight has a value there.
    pub(super) have_values: Vec<bool>,
    /// The rows that were left out.
    pub(super) weightless: usize,
    pub(super) incomplete: usize,
    /// `None` if that is all of them.
    pub(super) kept: Option<Kept>,
}

/// What tells whether a partition is still as it was surveyed.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp {
    pub(super) rows: usize,
    of_outcomes: u64,
}

impl Stamp {
    pub(super) fn of(outcomes: &Outcomes) -> Self {
        let of_row = |row: usize| {
            let leads = outcomes.rank(row).leads;
            fingerprint([outcomes.values[row], leads.into(), outcomes.weights.of(row)])
        };
        Self {
            rows: outcomes.len(),
            of_outcomes: (0..outcomes.len()).map(of_row).fold(0, u64::wrapping_add),
        }
    }
}

/// What the rows that are kept show.
#[derive(Serialize, Deserialize)]
pub(super) struct Kept {
    /// By the number of each partition that has any.
    pub(super) stamps: BTreeMap<usize, Stamp>,
    /// One for each of the form's columns.
    inventories: Vec<Inventory>,
    pub(super) strata: Strata,
    /// Some ranks, each with the rows that it stands for.
    ranks: Vec<(Rank, f64)>,
    /// The greatest outcome, such as the last time.
    pub(super) greatest: f64,
    is_weighted: bool,
    squared_weights: f64,
}

impl Kept {
    /// Those of the partition of this `number`. Each of the `columns` is categorical or not.
    pub(super) fn of(
        number: usize,
        table: &Table,
        columns: impl Iterator<Item = (usize, bool)>,
        outcomes: &Outcomes,
    ) -> Self {
        let inventory = |(column, is_categorical)| Inventory::of(table, column, is_categorical);
        let squared_weight = |row: usize| outcomes.weights.of(row).powi(2);
        Self {
            stamps: BTreeMap::from([(number, Stamp::of(outcomes))]),
            inventories: columns.map(inventory).collect(),
            strata: Strata::of(outcomes),
            ranks: evenly_spaced_ranks(number, outcomes),
            greatest: outcomes.values.iter().copied().fold(f64::MIN, f64::max),
            is_weighted: outcomes.weights.unequal().is_some(),
            squared_weights: (0..outcomes.len()).map(squared_weight).sum(),
        }
    }

    fn merged(mut self, later: Self) -> Result<Self, Error> {
        for (number, stamp) in later.stamps {
            if self.stamps.insert(number, stamp).is_some() {
                return Err(fault(format!("two partitions have the number {number}")));
            }
        }
        self.ranks.extend(later.ranks);
        let inventories = self.inventories.into_iter().zip(later.inventories);
        Ok(Self {
            inventories: inventories.map(|(own, more)| own.merged(more)).collect(),
            strata: self.strata.merged(later.strata),
            greatest: self.greatest.max(later.greatest),
            is_weighted: self.is_weighted || later.is_weighted,
            squared_weights: self.squared_weights + later.squared_weights,
            ..self
        })
    }

    /// The equal rows that they count as, unless their weights are all 1.
    pub(super) fn effective_rows(&self) -> Option<f64> {
        (self.is_weighted).then(|| self.strata.total_weight().powi(2) / self.squared_weights)
    }

    /// There are as many shards as partitions that have rows.
    pub(super) fn bands(&self, has_groups: bool) -> Bands {
        let shards = self.stamps.len();
        match self.strata.few_ranks() {
            _ if has_groups => Bands::Groups(shards),
            Some(ranks) => Bands::Few(ranks),
            None => Bands::of_ranges(self.ranks.clone(), shards),
        }
    }
}

/// Each partition starts at a random offset, or alike ones would all give the same few.
fn evenly_spaced_ranks(number: usize, outcomes: &Outcomes) -> Vec<(Rank, f64)> {
    let mut ranks = Vec::from_iter((0..outcomes.len()).map(|row| outcomes.rank(row)));
    ranks.sort_unstable();
    let count = RANKS_OF_A_PARTITION.min(ranks.len());
    let spacing = ranks.len() as f64 / count as f64;
    let offset = Stream::new(number as u64).unit();
    let place = |step: usize| (((step as f64 + offset) * spacing) as usize).min(ranks.len() - 1);
    (0..count)
        .map(|step| (ranks[place(step)], spacing))
        .collect()
}

impl Survey {
    pub(super) fn merged(mut self, later: Self) -> Result<Self, Error> {
        if self.form != later.form {
            let names = later.form.names.join(", ");
            return Err(Error::Columns {
                file: later.name,
                problem: format!(
                    "its columns ({names}), its task or the hashes of its groups differ from those of {}",
                    self.name
                ),
            });
        }
        for (has_value, more) in self.have_values.iter_mut().zip(later.have_values) {
            *has_value |= more;
        }
        self.weightless += later.weightless;
        self.incomplete += later.incomplete;
        self.kept = match (self.kept, later.kept) {
            (Some(own), Some(more)) => Some(own.merged(more)?),
            (own, more) => own.or(more),
        };
        Ok(self)
    }

    /// Those of the form's columns that have no value.
    pub(super) fn empty_columns(&self) -> Vec<usize> {
        let columns = self.form.columns.iter().zip(&self.have_values);
        let empty = columns.filter(|&(_, &has_value)| !has_value);
        empty.map(|(&column, _)| column).collect()
    }

    /// What was left out.
    pub(super) fn notes(&self) -> Vec<String> {
        let left_out = |rows: usize, why: &str| {
            (rows > 0).then(|| format!("{THE_DATA}: {} {why} left out", count(rows, "row")))
        };
        let of_column = |column: usize| note_on_no_values(&self.form.names[column]);
        let mut notes = Vec::from_iter(left_out(self.weightless, "of weight 0"));
        notes.extend(self.empty_columns().into_iter().map(of_column));
        notes.extend(left_out(self.incomplete, "with a missing value"));
        notes
    }

    /// That of the `kept` rows.
    pub(super) fn encoder(
        &self,
        kept: &Kept,
        missing: Missing,
        notes: &mut Vec<String>,
    ) -> Result<Encoder, Error> {
        let empty = self.empty_columns();
        let columns = self.form.columns.iter().copied().zip(&kept.inventories);
        let filled = columns.filter(|(column, _)| !empty.contains(column));
        Encoder::of_inventories(filled, self.form.layout.clone(), THE_DATA, missing, notes)
    }
}
