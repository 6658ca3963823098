//! An encoder applied to one table, whose cells have been checked.

use tuplewise_io::{Row, Table, Value};

use super::{encoder::Encoder, slots::Slots, source::Source, surprises::Surprises};
use crate::{
    data::Notation,
    error::{Error, Faults, Remedy},
    linalg::in_lanes,
};

/// Values stay within this, so that their squares can be added up.
const MAX_VALUE: f64 = 1e100;
/// The fewest rows that are worth checking on a thread of their own.
const GRAIN: usize = 1 << 14;

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub(crate) features: usize,
    /// The encoder's columns, or its indices.
    pub(crate) cells: usize,
    /// For a table with columns.
    sources: Vec<Source>,
    /// Whether every source is a column of numbers with one feature.
    is_plain: bool,
    slots: Slots,
}

impl Binding {
    /// Finds and checks the encoder's inputs. `skipped` are columns known to be something else.
    pub(crate) fn new(
        encoder: &Encoder,
        table: &Table,
        skipped: &[usize],
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let mut surprises = Surprises::default();
        let binding = Self::of_part(encoder, table, skipped, notes, &mut surprises);
        notes.extend(surprises.notes());
        binding
    }

    /// The same for one of several parts of a table, whose `surprises` add up.
    pub(crate) fn of_part(
        encoder: &Encoder,
        table: &Table,
        skipped: &[usize],
        notes: &mut Vec<String>,
        surprises: &mut Surprises,
    ) -> Result<Self, Error> {
        let columns = encoder.locate(table, skipped)?;
        notes.extend(encoder.layout.note_on_unused_names(table, &columns));
        let mut binding = Self {
            features: encoder.features(),
            cells: encoder.cells(),
            sources: sources(encoder, &columns),
            is_plain: true,
            slots: Slots::new(encoder, table, notes)?,
        };
        let mut faults = Faults::default();
        for source in &mut binding.sources {
            if !source.is_plain(table) {
                faults.keep(source.check(table, encoder, surprises));
                binding.is_plain = false;
            }
        }
        let has_faulty_sizes = Self::has_faulty_sizes(table);
        for source in &binding.sources {
            if source.notation().is_some() || has_faulty_sizes && source.is_of_numbers() {
                faults.keep(check_sizes(table, source));
            }
        }
        if has_faulty_sizes {
            faults.keep(binding.check_entries(table));
        }
        faults.finish(Ok(binding))
    }

    /// Gives its `encoder` the order of dates and the decimal marks that this table has settled, so
    /// that the table's later parts are read alike.
    pub(crate) fn pass_on_notations(&self, encoder: &mut Encoder) {
        for (input, source) in encoder.inputs.iter_mut().zip(&self.sources) {
            if source.notation().is_some_and(Notation::has_order_or_mark) {
                input.notation = source.notation();
                input.is_decided = true;
            }
        }
    }

    /// A value of a feature, as the table writes it.
    pub(super) fn as_written(&self, table: &Table, feature: usize, value: f64) -> String {
        let is_its = |source: &&Source| source.feature == feature && source.notation().is_some();
        let cell = self.sources.iter().find(is_its).and_then(|source| {
            let row = table
                .iter(0..table.rows())
                .find(|&row| source.number(row) == value)?;
            Some(row.value(source.column))
        });
        cell.unwrap_or(Value::Number(value)).to_string()
    }

    /// Calls `visit` with each feature of a row and its value. Those left out are zero.
    #[inline(always)]
    pub(crate) fn for_each(&self, row: Row<'_>, mut visit: impl FnMut(usize, f64)) {
        let (indices, values) = row.entries();
        for (&index, &value) in indices.iter().zip(values) {
            if let Some(feature) = self.slots.feature_of(index) {
                visit(feature, value);
            }
        }
        if self.is_plain {
            let cells = row.numbers();
            for source in &self.sources {
                visit(source.feature, cells[source.column]);
            }
        } else {
            for source in &self.sources {
                source.visit(row, &mut visit);
            }
        }
    }

    /// Writes [one number](Source::cell) for each of the encoder's columns or indices.
    pub(crate) fn write_cells(&self, row: Row<'_>, cells: &mut [f64]) {
        if self.sources.is_empty() {
            cells.fill(0.0);
            self.for_each(row, |feature, x| cells[feature] = x);
        } else {
            for (cell, source) in cells.iter_mut().zip(&self.sources) {
                *cell = source.cell(row);
            }
        }
    }

    /// As [`for_each`](Self::for_each), from those `cells` of a table with columns.
    #[inline]
    pub(super) fn for_each_of_cells(&self, cells: &[f64], mut visit: impl FnMut(usize, f64)) {
        for (&cell, source) in cells.iter().zip(&self.sources) {
            source.visit_cell(cell, &mut visit);
        }
    }

    /// Whether any cell or entry may be refused. This is one quick pass, where to find which is not.
    fn has_faulty_sizes(table: &Table) -> bool {
        let is_faulty = |row: Row<'_>| {
            any_without_branches(row.numbers(), is_too_large)
                | any_without_branches(row.entries().1, is_unfit_entry)
        };
        in_lanes(table.rows(), GRAIN, |lane| table.iter(lane).any(is_faulty)).contains(&true)
    }

    /// Refuses the first entry of sparse data that is too large, or is missing.
    fn check_entries(&self, table: &Table) -> Result<(), Error> {
        for (number, row) in table.iter(0..table.rows()).enumerate() {
            let (indices, values) = row.entries();
            for (&index, &value) in indices.iter().zip(values) {
                if is_unfit_entry(value) && self.slots.feature_of(index).is_some() {
                    let problem = if value.is_nan() {
                        format!("the value is missing; {}", Remedy::DropSparseMissing)
                    } else {
                        too_large(value)
                    };
                    return Err(Error::Cell {
                        place: table.place(number),
                        column: index.to_string(),
                        problem,
                    });
                }
            }
        }
        Ok(())
    }
}

/// Refuses the first number of a column that is too large.
fn check_sizes(table: &Table, source: &Source) -> Result<(), Error> {
    let cells = table.iter(0..table.rows()).map(|row| source.number(row));
    match cells.enumerate().find(|&(_, cell)| is_too_large(cell)) {
        Some((row, cell)) => Err(Error::cell(table, row, source.column, too_large(cell))),
        None => Ok(()),
    }
}

#[inline(always)]
fn is_too_large(value: f64) -> bool {
    value.abs() > MAX_VALUE
}

#[inline(always)]
fn is_unfit_entry(value: f64) -> bool {
    !(value.abs() <= MAX_VALUE)
}

/// `Iterator::any` stops early, which keeps it from using vector instructions.
#[inline(always)]
fn any_without_branches(values: &[f64], test: impl Fn(f64) -> bool) -> bool {
    values.iter().fold(false, |any, &value| any | test(value))
}

fn too_large(value: f64) -> String {
    format!("{value:e} passes the limit of ±{MAX_VALUE:e}")
}

/// A source for each of the `columns` in which the encoder's inputs, or its indices, were found.
fn sources(encoder: &Encoder, columns: &[usize]) -> Vec<Source> {
    let mut sources = Vec::new();
    let mut feature = 0;
    for (place, &column) in columns.iter().enumerate() {
        match encoder.inputs.get(place) {
            Some(input) => {
                sources.push(Source::new(input, column, feature));
                feature += input.width();
            }
            None => sources.push(Source::of_index(column, place)),
        }
    }
    sources
}
