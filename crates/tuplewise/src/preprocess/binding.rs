//! An encoder applied to one table, whose cells have been checked.

use std::ops::Range;

use tuplewise_io::{Row, Table};

use super::{encoder::Encoder, source::Source};
use crate::{
    error::{Error, Remedy},
    linalg::in_lanes,
};

/// Values stay within this, so that their squares can be added up.
const MAX_VALUE: f64 = 1e100;
/// The slot of an index that is no feature.
const UNUSED: u32 = u32::MAX;
/// The fewest rows that are worth checking on a thread of their own.
const GRAIN: usize = 1 << 14;

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub(crate) features: usize,
    /// For a table with columns.
    sources: Vec<Source>,
    /// Whether every source is a column of numbers with one feature.
    is_plain: bool,
    /// For a sparse table, the feature of each index.
    slots: Vec<u32>,
}

impl Binding {
    /// Finds and checks the encoder's inputs. `skipped` are columns known to be something else.
    pub(crate) fn new(
        encoder: &Encoder,
        table: &Table,
        skipped: &[usize],
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let mut binding = Self {
            features: encoder.features(),
            sources: sources(encoder, &encoder.locate(table, skipped)?),
            is_plain: true,
            slots: slots(encoder, table, notes)?,
        };
        for source in &mut binding.sources {
            if !source.is_plain(table) {
                source.check(table, encoder.missing, notes)?;
                binding.is_plain = false;
            }
        }
        binding.check_sizes(table)?;
        Ok(binding)
    }

    /// Calls `visit` with each feature of a row and its value. Those left out are zero.
    #[inline(always)]
    pub(crate) fn for_each(&self, row: Row<'_>, mut visit: impl FnMut(usize, f64)) {
        let (indices, values) = row.entries();
        for (&index, &value) in indices.iter().zip(values) {
            if let Some(feature) = self.feature_of(index) {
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
                source.visit(row.value(source.column), &mut visit);
            }
        }
    }

    #[inline(always)]
    fn feature_of(&self, index: u32) -> Option<usize> {
        let slot = self.slots.get(index as usize)?;
        (*slot != UNUSED).then_some(*slot as usize)
    }

    /// Refuses the first value that is too large, or is missing from sparse data.
    fn check_sizes(&self, table: &Table) -> Result<(), Error> {
        let lanes = in_lanes(table.rows(), GRAIN, |lane| {
            lane.clone()
                .zip(table.iter(lane))
                .try_for_each(|(number, row)| {
                    self.check_cells(table, number, row.numbers())?;
                    self.check_entries(table, number, row)
                })
        });
        lanes.into_iter().collect()
    }

    #[inline]
    fn check_cells(&self, table: &Table, number: usize, cells: &[f64]) -> Result<(), Error> {
        let is_faulty = |cell: f64| cell.abs() > MAX_VALUE;
        if any_without_branches(cells, is_faulty)
            && let Some(source) = self
                .sources
                .iter()
                .find(|source| is_faulty(cells[source.column]))
        {
            let problem = too_large(cells[source.column]);
            return Err(Error::cell(table, number, source.column, problem));
        }
        Ok(())
    }

    #[inline]
    fn check_entries(&self, table: &Table, number: usize, row: Row<'_>) -> Result<(), Error> {
        let (indices, values) = row.entries();
        let is_faulty = |value: f64| !(value.abs() <= MAX_VALUE);
        if !any_without_branches(values, is_faulty) {
            return Ok(());
        }
        for (&index, &value) in indices.iter().zip(values) {
            if is_faulty(value) && self.feature_of(index).is_some() {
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
        Ok(())
    }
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

fn slots(encoder: &Encoder, table: &Table, notes: &mut Vec<String>) -> Result<Vec<u32>, Error> {
    let Some(range) = table.indices() else {
        return Ok(Vec::new());
    };
    let Some((&first, &last)) = encoder.indices.first().zip(encoder.indices.last()) else {
        return slots_of_numbered_columns(encoder, table, range);
    };
    let mut slots = vec![UNUSED; range.end.min(last as usize + 1)];
    for (&index, feature) in encoder.indices.iter().zip(0..) {
        if let Some(slot) = slots.get_mut(index as usize) {
            *slot = feature;
        }
    }
    notes.extend(note_on_unknown_indices(table, range, first, last));
    Ok(slots)
}

/// Points out a row with an index past `last`, or with a 0 where the model counts from 1.
fn note_on_unknown_indices(
    table: &Table,
    range: Range<usize>,
    first: u32,
    last: u32,
) -> Option<String> {
    let is_unknown = |index: u32| index > last || index == 0 && first > 0;
    let has_unknown = |row: Row<'_>| {
        let (indices, _) = row.entries();
        let mut ends = indices.first().into_iter().chain(indices.last());
        ends.any(|&index| is_unknown(index))
    };
    // A matrix may declare columns that it never uses, so its range alone does not tell.
    let may_have = is_unknown(range.start as u32) || is_unknown(range.end as u32 - 1);
    (may_have && table.iter(0..table.rows()).any(has_unknown)).then(|| {
        format!(
            "{}: feature indices outside {first} to {last} are unknown to the model, and ignored",
            table.name()
        )
    })
}

/// Index k of a sparse table stands for column k, if the model's inputs are unnamed numbers.
fn slots_of_numbered_columns(
    encoder: &Encoder,
    table: &Table,
    range: Range<usize>,
) -> Result<Vec<u32>, Error> {
    let inputs = &encoder.inputs;
    let are_plain = inputs
        .iter()
        .all(|input| !input.has_levels() && !input.indicator);
    let is_within = range.start > 0 && range.end <= inputs.len() + 1;
    if encoder.layout.header || !are_plain || !is_within {
        let problem =
            "it is in a sparse format, and the model was trained on a table with other columns";
        return Err(Error::columns(table, problem));
    }
    Ok([UNUSED].into_iter().chain(0..inputs.len() as u32).collect())
}
