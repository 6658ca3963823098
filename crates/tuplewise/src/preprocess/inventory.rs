//! The distinct cells of a column, from which an encoder learns what it would from all of them.
//! The inventories of a table's pieces add up.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tuplewise_io::{Column, Decimal, ReadOptions, Table, Value, is_code};

use super::{
    census::{Kind, MAX_LEVELS, too_many_levels},
    encoder::Encoder,
    input::Input,
    options::Missing,
};
use crate::{
    data::{Layout, Matching, Weights},
    error::{Error, Faults},
};

/// It leaves room for several spellings of a level. Only dates and amounts have a use for more, and
/// every cell of those is checked when it is read.
const MOST_ENTRIES: usize = 2 * MAX_LEVELS;
/// What all numbers are filed under unless they are levels, and all those that are written as codes.
/// No text is spelled so.
const ANY_NUMBER: &str = "0";
const ANY_CODE: &str = "00";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Inventory {
    pub(crate) name: String,
    is_categorical: bool,
    /// Whether any cell was given as a text, though it may spell a number.
    was_typed: bool,
    /// In the order in which they first appear.
    entries: Vec<Entry>,
    /// The cells that found no room among them.
    unlisted: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    key: String,
    cells: usize,
    /// The first of them, which is empty if it is missing, and where it is.
    text: String,
    place: String,
}

impl Inventory {
    pub(crate) fn of(table: &Table, column: usize, is_categorical: bool) -> Self {
        let mut inventory = Self {
            name: table.names()[column].clone(),
            is_categorical,
            was_typed: table.keeps_spelling(column) || table.has_text(column),
            entries: Vec::new(),
            unlisted: 0,
        };
        let is_plain = table.is_numeric(column) && !inventory.was_typed && !is_categorical;
        // One plain number stands for all.
        let (listed, copies) = if is_plain {
            (1, table.rows())
        } else {
            (table.rows(), 1)
        };
        let mut known = FxHashMap::default();
        for (number, row) in table.iter(0..listed).enumerate() {
            let typed = match row.value(column) {
                Value::Missing => Value::Missing,
                _ => row.typed(column),
            };
            let key = match (row.value(column), typed) {
                (Value::Number(_), Value::Text(text)) if !is_categorical && is_code(text) => {
                    Cow::Borrowed(ANY_CODE)
                }
                (Value::Number(_), _) if !is_categorical => Cow::Borrowed(ANY_NUMBER),
                (_, Value::Text(text)) => Cow::Borrowed(text),
                _ => Cow::Owned(typed.to_string()),
            };
            inventory.count(&mut known, &key, copies, || {
                (typed.to_string(), table.place(number))
            });
        }
        inventory
    }

    /// Counts some `cells`. If their key is not `known`, `first` gives its text and its place.
    fn count(
        &mut self,
        known: &mut FxHashMap<String, usize>,
        key: &str,
        cells: usize,
        first: impl FnOnce() -> (String, String),
    ) {
        if let Some(&entry) = known.get(key) {
            self.entries[entry].cells += cells;
        } else if self.entries.len() < MOST_ENTRIES || key.is_empty() {
            known.insert(key.to_owned(), self.entries.len());
            let (text, place) = first();
            self.entries.push(Entry {
                key: key.to_owned(),
                cells,
                text,
                place,
            });
        } else {
            self.unlisted += cells;
        }
    }

    pub(crate) fn merged(mut self, later: Self) -> Self {
        let keys = self.entries.iter().map(|entry| entry.key.clone());
        let mut known = keys.zip(0..).collect();
        for entry in later.entries {
            self.count(&mut known, &entry.key, entry.cells, || {
                (entry.text, entry.place)
            });
        }
        self.was_typed |= later.was_typed;
        self.unlisted += later.unlisted;
        self
    }

    /// A table with a row for each entry.
    fn table(&self, layout: &Layout, name: &str) -> Result<Table, Error> {
        let texts = self.entries.iter().map(|entry| &entry.text);
        let column = if self.was_typed {
            Column::texts(&self.name, texts)
        } else {
            Column::numbers(&self.name, texts.map(|x| x.parse().unwrap_or(f64::NAN)))
        };
        let mut reading = ReadOptions::default().with_decimal(Decimal::Point);
        reading.na = layout.na.clone();
        Ok(Table::from_columns_with([column], &reading)?.with_name(name))
    }

    /// What [`Input::fit`] learns from its `table`, but for a mean.
    fn input(
        &self,
        table: &Table,
        missing: Missing,
        notes: &mut Vec<String>,
    ) -> Result<Input, Error> {
        let copies = Weights::new(self.entries.iter().map(|one| one.cells as f64).collect());
        let kind = if self.is_categorical {
            Kind::Levels(Matching::of(table, 0))
        } else {
            Kind::of(table, 0, &copies, notes)?
        };
        let input = Input::fit(table, &Weights::EQUAL, &copies, 0, kind, missing, notes)?;
        if self.unlisted > 0 && input.has_levels() {
            return Err(too_many_levels(table, 0, input.levels()));
        }
        Ok(input)
    }

    /// A fault of a cell of its `table`, as one of the cell that that stands for.
    fn traced(&self, table: &Table, mut fault: Error) -> Error {
        if let Error::Cell { place, .. } = &mut fault
            && let Some(row) = (0..table.rows()).find(|&row| table.place(row) == *place)
        {
            place.clone_from(&self.entries[row].place);
        }
        fault
    }
}

impl Encoder {
    /// That of a table of this `layout` and `name`, from the inventories of the columns that are to
    /// give features, each with its position. It has [yet to learn](Self::learn_means) their means.
    pub(crate) fn of_inventories<'a>(
        columns: impl Iterator<Item = (usize, &'a Inventory)>,
        layout: Layout,
        name: &str,
        missing: Missing,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let mut faults = Faults::default();
        let mut inputs = Vec::new();
        for (position, inventory) in columns {
            let table = inventory.table(&layout, name)?;
            let input = inventory.input(&table, missing, notes);
            let input = faults.keep(input.map_err(|fault| inventory.traced(&table, fault)));
            inputs.extend(input.map(|mut input| {
                input.column.position = position;
                input
            }));
        }
        let encoder = Self {
            layout,
            missing,
            inputs,
            indices: Vec::new(),
            has_every_level: false,
        };
        faults.finish(Ok(()))?;
        encoder.require_a_feature(name)?;
        Ok(encoder)
    }
}
