//! An encoder applied to one table, whose cells have been checked.

use tuplewise_io::{Row, Value};

use super::{Encoder, Levels, encoder::Encoding};
use crate::{Error, Missing, Table, error::count, numeric::in_lanes};

/// Values stay within this, so that their squares can be added up.
const MAX_VALUE: f64 = 1e100;
const UNUSED: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub(crate) features: usize,
    sources: Vec<Source>,
    /// Whether every source is a column of numbers with one feature.
    plain: bool,
    /// The feature of each index of a sparse table.
    slots: Vec<u32>,
}

#[derive(Clone, Debug)]
struct Source {
    column: usize,
    /// Its first feature.
    feature: usize,
    mean: f64,
    /// The levels met, and how many of them the model knows.
    levels: Option<(Levels, usize)>,
    indicator: Option<usize>,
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
            sources: Vec::new(),
            plain: true,
            slots: Vec::new(),
        };
        match (table.indices(), encoder.indices.as_slice()) {
            (Some(_), []) => binding.slots = numbered_inputs(encoder, table)?,
            (Some(range), indices) => {
                binding.slots =
                    vec![UNUSED; range.end.min(indices[indices.len() - 1] as usize + 1)];
                let known = indices
                    .iter()
                    .take_while(|&&index| (index as usize) < range.end);
                known
                    .zip(0..)
                    .for_each(|(&index, feature)| binding.slots[index as usize] = feature);
                let (first, last) = (indices[0], indices[indices.len() - 1]);
                let is_outside = |row: Row<'_>| {
                    let used = row.entries().0;
                    used.first() == Some(&0) && first > 0 || used.last() > Some(&last)
                };
                // A matrix may declare columns that it never uses.
                if (range.end > binding.slots.len() || range.start == 0 && first > 0)
                    && table.iter(0..table.rows()).any(is_outside)
                {
                    notes.push(format!("{}: feature indices outside {first} to {last} are unknown to the model, and ignored", table.name()));
                }
            }
            (None, []) => {
                let mut feature = 0;
                for (input, column) in encoder.inputs.iter().zip(encoder.locate(table, skipped)?) {
                    let (mean, levels) = match &input.encoding {
                        Encoding::Mean(mean) => (*mean, None),
                        Encoding::Levels(levels) => (0.0, Some((Levels::of(levels), levels.len()))),
                    };
                    let indicator = input.indicator.then(|| feature + input.width() - 1);
                    binding.sources.push(Source {
                        column,
                        feature,
                        mean,
                        levels,
                        indicator,
                    });
                    feature += input.width();
                }
            }
            (None, indices) => {
                let columns: Vec<_> = (0..table.names().len())
                    .filter(|k| !skipped.contains(k))
                    .collect();
                if columns.len() != indices.len() {
                    let (found, needed) = (columns.len(), indices.len());
                    let problem = format!(
                        "it has {found} columns of features, and the model, trained on sparse data, needs {needed}"
                    );
                    return Err(Error::columns(table, problem));
                }
                let source = |(feature, column)| Source {
                    column,
                    feature,
                    mean: 0.0,
                    levels: None,
                    indicator: None,
                };
                binding.sources = columns.into_iter().enumerate().map(source).collect();
            }
        }
        for source in &mut binding.sources {
            if source.levels.is_some() || !table.is_numeric(source.column) {
                source.check(table, encoder.missing, notes)?;
                binding.plain = false;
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
            if let Some(&feature) = self
                .slots
                .get(index as usize)
                .filter(|&&slot| slot != UNUSED)
            {
                visit(feature as usize, value);
            }
        }
        if self.plain {
            let cells = row.numbers();
            return self
                .sources
                .iter()
                .for_each(|source| visit(source.feature, cells[source.column]));
        }
        for Source {
            column,
            feature,
            mean,
            levels,
            indicator,
        } in &self.sources
        {
            let value = row.value(*column);
            match (levels, value) {
                (None, Value::Number(number)) => visit(*feature, number),
                (None, _) => visit(*feature, *mean),
                (Some((levels, known)), _) => {
                    if let Some(level) = levels
                        .get(value)
                        .filter(|level| (1..*known).contains(level))
                    {
                        visit(feature + level - 1, 1.0);
                    }
                }
            }
            if let (Some(indicator), Value::Missing) = (indicator, value) {
                visit(*indicator, 1.0);
            }
        }
    }

    fn check_sizes(&self, table: &Table) -> Result<(), Error> {
        let too_large = |value: f64| format!("{value:e} passes the limit of ±1e100");
        let check = |(index, row): (usize, Row<'_>)| {
            let (cells, (indices, values)) = (row.numbers(), row.entries());
            if cells
                .iter()
                .fold(false, |any, cell| any | (cell.abs() > MAX_VALUE))
                && let Some(source) = self
                    .sources
                    .iter()
                    .find(|source| cells[source.column].abs() > MAX_VALUE)
            {
                return Err(Error::cell(
                    table,
                    index,
                    source.column,
                    too_large(cells[source.column]),
                ));
            }
            let is_bad = |value: f64| !(value.abs() <= MAX_VALUE);
            let is_used = |index: u32| {
                self.slots
                    .get(index as usize)
                    .is_some_and(|&slot| slot != UNUSED)
            };
            if values.iter().fold(false, |any, &value| any | is_bad(value))
                && let Some((column, &value)) = indices
                    .iter()
                    .zip(values)
                    .find(|entry| is_used(*entry.0) && is_bad(*entry.1))
            {
                let missing = "the value is missing; in sparse data only --missing drop applies, and not to predictions";
                let problem = if value.is_nan() {
                    missing.into()
                } else {
                    too_large(value)
                };
                return Err(Error::Cell {
                    place: table.place(index),
                    column: column.to_string(),
                    problem,
                });
            }
            Ok(())
        };
        in_lanes(table.rows(), 1 << 14, |rows| {
            rows.clone().zip(table.iter(rows)).try_for_each(check)
        })
        .into_iter()
        .collect()
    }
}

/// The slots of a sparse table for a model whose inputs are numbered columns of numbers.
fn numbered_inputs(encoder: &Encoder, table: &Table) -> Result<Vec<u32>, Error> {
    let plain = encoder
        .inputs
        .iter()
        .all(|input| matches!(input.encoding, Encoding::Mean(_)) && !input.indicator);
    if encoder.layout.header
        || !plain
        || table
            .indices()
            .is_some_and(|range| range.start == 0 || range.end > encoder.inputs.len() + 1)
    {
        return Err(Error::columns(
            table,
            "it is in a sparse format, and the model was trained on a table with other columns",
        ));
    }
    Ok([UNUSED]
        .into_iter()
        .chain(0..encoder.inputs.len() as u32)
        .collect())
}

impl Source {
    /// Refuses text among numbers, applies the rule for missing values, and learns each spelling.
    fn check(
        &mut self,
        table: &Table,
        rule: Missing,
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        let (mut missing, mut first_missing, mut unseen) = (0, None, 0);
        for (row, value) in table.column(self.column).enumerate() {
            match (&mut self.levels, value) {
                (_, Value::Missing) => {
                    (missing, first_missing) = (missing + 1, first_missing.or(Some(row)))
                }
                (Some((levels, known)), _) => {
                    unseen += usize::from(levels.add(value) >= Some(*known))
                }
                (None, Value::Text(text)) => {
                    return Err(Error::cell(
                        table,
                        row,
                        self.column,
                        format!("`{text}` is not a number"),
                    ));
                }
                (None, Value::Number(_)) => {}
            }
        }
        let (file, name) = (table.name(), &table.names()[self.column]);
        if let Some(row) =
            first_missing.filter(|_| self.indicator.is_none() || rule == Missing::Error)
        {
            let cells = count(missing, "missing value");
            if rule == Missing::Error {
                let problem = format!(
                    "the column has {cells}, the first here; --missing mean fills them in, and --missing drop leaves their rows out of a fit or an evaluation"
                );
                return Err(Error::cell(table, row, self.column, problem));
            }
            let stand_in = if self.levels.is_some() {
                "the reference level"
            } else {
                "the training mean"
            };
            notes.push(format!(
                "{file}: column `{name}` has {cells}, scored as {stand_in}"
            ));
        }
        if let Some((levels, known)) = self.levels.as_ref().filter(|_| unseen > 0) {
            let (rows, example, reference) =
                (count(unseen, "row"), &levels.list[*known], &levels.list[0]);
            notes.push(format!("{file}: column `{name}` has {rows} with a level unseen in training, such as `{example}`, scored as `{reference}`"));
        }
        Ok(())
    }
}
