//! Which features a table's columns give. This is the preprocessor that a model file stores.

use serde::{Deserialize, Serialize};
use tuplewise_io::Value;

use super::{Column, Layout, Level, Levels, note_on_spellings};
use crate::{DataOptions, Error, Missing, Table, choice, error::count};

/// The most levels of one column.
const MAX_LEVELS: usize = 10_000;
/// Up to this index every index is a feature; in a wider file only those that occur are.
const ALL_INDICES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Encoder {
    pub(crate) layout: Layout,
    #[serde(with = "choice")]
    pub(crate) missing: Missing,
    /// The features of a file with columns.
    pub(crate) inputs: Vec<Input>,
    /// Those of a sparse file, in increasing order. The first is 0 only if that file counts from 0.
    pub(crate) indices: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Input {
    #[serde(flatten)]
    pub(crate) column: Column,
    #[serde(flatten)]
    pub(crate) encoding: Encoding,
    /// Whether one more feature marks a missing value.
    pub(crate) indicator: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Encoding {
    /// One feature, with this mean for a missing value.
    Mean(f64),
    /// A feature for each level but the first, which is the reference.
    Levels(Vec<Level>),
}

impl Input {
    pub(crate) fn width(&self) -> usize {
        usize::from(self.indicator)
            + match &self.encoding {
                Encoding::Mean(_) => 1,
                Encoding::Levels(levels) => levels.len().saturating_sub(1),
            }
    }
}

impl Encoder {
    /// The columns that may be features: all but those `taken`, ignored, or unnamed row numbers.
    pub(crate) fn candidates(
        table: &Table,
        taken: &[usize],
        options: &DataOptions,
        notes: &mut Vec<String>,
    ) -> Result<Vec<usize>, Error> {
        if table.indices().is_some() {
            return match options.categorical.is_empty() {
                true => Ok(Vec::new()),
                false => Err(Error::option(
                    "categorical",
                    "does not apply to a LIBSVM file",
                )),
            };
        }
        let find = |names: &[String]| {
            names
                .iter()
                .map(|name| table.find(name))
                .collect::<Result<Vec<_>, _>>()
        };
        let (ignored, categorical) = (find(&options.ignore)?, find(&options.categorical)?);
        let mut columns = Vec::new();
        for column in
            (0..table.names().len()).filter(|k| !taken.contains(k) && !ignored.contains(k))
        {
            let name = &table.names()[column];
            if table.column(column).all(|value| value == Value::Missing) {
                notes.push(format!("column `{name}` has no values, and is ignored"));
            } else if table.holds_row_names(column) && !categorical.contains(&column) {
                notes.push(format!(
                    "column {} has no name, so it is taken for row numbers and ignored",
                    column + 1
                ));
            } else {
                if counts_rows(table, column) {
                    notes.push(format!("column `{name}` counts the rows, but is used as a feature; if it is an identifier, leave it out with --ignore"));
                }
                columns.push(column);
            }
        }
        Ok(columns)
    }

    /// Decides what each of `columns` holds. The means are filled in by [`set_means`](Self::set_means).
    pub(crate) fn fit(
        table: &Table,
        columns: &[usize],
        targets: Vec<usize>,
        options: &DataOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let categorical = options
            .categorical
            .iter()
            .map(|name| table.find(name))
            .collect::<Result<Vec<_>, _>>()?;
        let input = |&column: &usize| {
            inspect(
                table,
                column,
                categorical.contains(&column),
                options.missing,
                notes,
            )
        };
        let encoder = Self {
            layout: Layout {
                header: table.has_header(),
                columns: table.names().len(),
                targets,
            },
            missing: options.missing,
            inputs: columns.iter().map(input).collect::<Result<_, _>>()?,
            indices: indices(table, &options.ignore)?,
        };
        if encoder.features() == 0 {
            return Err(Error::columns(table, "no column is left to be a feature"));
        }
        Ok(encoder)
    }

    /// Takes the means of the columns that had no missing value from those of the features.
    pub(crate) fn set_means(&mut self, means: &[f64]) {
        let mut feature = 0;
        for input in &mut self.inputs {
            if let (Encoding::Mean(mean), false) = (&mut input.encoding, input.indicator) {
                *mean = means[feature];
            }
            feature += input.width();
        }
    }

    /// Where another table with columns has the inputs. `skipped` are known to be something else.
    pub(crate) fn locate(&self, table: &Table, skipped: &[usize]) -> Result<Vec<usize>, Error> {
        let columns: Vec<_> = self.inputs.iter().map(|input| &input.column).collect();
        self.layout.locate(table, &columns, skipped)
    }

    pub(crate) fn features(&self) -> usize {
        self.indices.len() + self.inputs.iter().map(Input::width).sum::<usize>()
    }

    pub(crate) fn feature_names(&self) -> Vec<String> {
        let mut names: Vec<String> = self.indices.iter().map(u32::to_string).collect();
        for Input {
            column: Column { name, .. },
            encoding,
            indicator,
        } in &self.inputs
        {
            match encoding {
                Encoding::Mean(_) => names.push(name.clone()),
                Encoding::Levels(levels) => {
                    names.extend(levels.iter().skip(1).map(|level| format!("{name}={level}")))
                }
            }
            names.extend(indicator.then(|| format!("{name} is missing")));
        }
        names
    }

    /// Whether the parts of an encoder read from a file fit together.
    pub(crate) fn is_sound(&self) -> bool {
        let Layout {
            columns, targets, ..
        } = &self.layout;
        let positions = || self.inputs.iter().map(|input| input.column.position);
        let distinct = |input: &Input| match &input.encoding {
            Encoding::Levels(levels) => {
                !levels.is_empty() && Levels::of(levels).list.len() == levels.len()
            }
            Encoding::Mean(_) => true,
        };
        (self.inputs.is_empty() || self.indices.is_empty())
            && self.features() > 0
            && self.indices.is_sorted_by(|a, b| a < b)
            && self
                .indices
                .last()
                .is_none_or(|&last| (last as usize) < tuplewise_io::MAX_INDEX)
            && targets.is_sorted_by(|a, b| a < b)
            && positions()
                .chain(targets.iter().copied())
                .all(|position| position < *columns)
            && self.inputs.iter().all(distinct)
    }
}

/// Whether a column goes up by one in each of at least ten rows.
fn counts_rows(table: &Table, column: usize) -> bool {
    let Some(Value::Number(first)) = table.column(column).next() else {
        return false;
    };
    let mut cells = table.column(column).enumerate();
    table.rows() >= 10 && cells.all(|(row, value)| value == Value::Number(first + row as f64))
}

fn indices(table: &Table, ignore: &[String]) -> Result<Vec<u32>, Error> {
    let Some(range) = table.indices() else {
        return Ok(Vec::new());
    };
    let mut wanted = vec![range.end <= ALL_INDICES; range.end];
    if range.end > ALL_INDICES {
        table
            .iter(0..table.rows())
            .flat_map(|row| row.entries().0)
            .for_each(|&index| wanted[index as usize] = true);
    }
    for name in ignore {
        let index = name
            .trim()
            .parse()
            .ok()
            .filter(|index| range.contains(index))
            .ok_or_else(|| {
                let (first, last) = (range.start, range.end - 1);
                Error::columns(
                    table,
                    format!("`{name}` is not among its feature indices, {first} to {last}"),
                )
            })?;
        wanted[index] = false;
    }
    Ok(range
        .filter(|&index| wanted[index])
        .map(|index| index as u32)
        .collect())
}

/// Whether a text is a number with a unit, a currency or grouped digits.
fn is_dressed_number(text: &str) -> bool {
    let bare = text.replace(|c: char| c.is_whitespace() || ",.'’%$€£¥()".contains(c), "");
    bare.contains(|c: char| c.is_ascii_digit()) && bare.parse::<f64>().is_ok()
}

fn inspect(
    table: &Table,
    column: usize,
    categorical: bool,
    missing: Missing,
    notes: &mut Vec<String>,
) -> Result<Input, Error> {
    let input = |encoding, indicator| {
        Ok(Input {
            column: Column::at(table, column),
            encoding,
            indicator,
        })
    };
    if table.is_numeric(column) && !categorical {
        return input(Encoding::Mean(0.0), false);
    }
    let (mut numbers, mut texts, mut dressed, mut sum, mut first_text) = (0, 0, 0, 0.0, None);
    for (row, value) in table.column(column).enumerate() {
        match value {
            Value::Number(number) => (numbers, sum) = (numbers + 1, sum + number),
            Value::Text(text) => {
                first_text = first_text.or(Some((row, text)));
                dressed += usize::from(
                    text.contains(|c: char| c.is_ascii_digit()) && is_dressed_number(text),
                );
                texts += 1;
            }
            Value::Missing => {}
        }
    }
    let name = &table.names()[column];
    let indicator = missing == Missing::Mean && numbers + texts < table.rows();
    if indicator {
        let cells = count(table.rows() - numbers - texts, "missing value");
        notes.push(format!("column `{name}` has {cells}; a feature marks them"));
    }
    match first_text.filter(|_| !categorical) {
        None if !categorical => {
            return input(Encoding::Mean(sum / numbers.max(1) as f64), indicator);
        }
        Some((row, text)) if numbers > 0 || 2 * dressed > texts => {
            let decimal = if text.contains(',') {
                "give --decimal, "
            } else {
                ""
            };
            let problem = format!(
                "`{text}` is not a plain number ({} in the column like it); correct it, {decimal}\
                 or name the column in --categorical or --ignore",
                count(texts, "cell")
            );
            return Err(Error::cell(table, row, column, problem));
        }
        _ => {}
    }

    let mut levels = Levels::default();
    table
        .column(column)
        .take_while(|&value| levels.add(value).is_none_or(|level| level < MAX_LEVELS))
        .count();
    let distinct = levels.list.len();
    if distinct > MAX_LEVELS || !categorical && distinct >= 4 && 10 * distinct > 8 * texts {
        let how = if distinct > MAX_LEVELS {
            "has over 10000 levels"
        } else {
            "is different in nearly every row"
        };
        return Err(Error::columns(
            table,
            format!("column `{name}` {how}, like an identifier; leave it out with --ignore"),
        ));
    }
    let levels = levels.sorted();
    if let Some(reference) = levels.first() {
        notes.push(format!(
            "column `{name}` is one-hot encoded: {}, against `{reference}`",
            count(distinct, "level")
        ));
    }
    notes.extend(note_on_spellings(table, column));
    input(
        if distinct == 0 {
            Encoding::Mean(0.0)
        } else {
            Encoding::Levels(levels)
        },
        indicator,
    )
}
