//! The rows of a file, before any column has a meaning.

use std::{borrow::Cow, ops::Range, sync::Arc};

use crate::{
    DateOrder, Decimal, Error, Fault, MAX_COLUMNS, Row, Value,
    block::Block,
    fold,
    lexicon::{is_among, number},
};

/// The cells in one block of an array.
pub(crate) const BLOCK_CELLS: usize = 1 << 20;
/// A message lists up to this many columns. Of more, it lists the first and the last few.
const ALL_LISTED: usize = 60;
const FIRST_LISTED: usize = 30;
const LAST_LISTED: usize = 10;

/// Rows of cells under named columns and, for sparse formats, indexed features as well.
///
/// A LIBSVM file has the columns `label` and, if it uses them, `qid`. A clone shares the rows.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) name: String,
    pub(crate) shape: Shape,
    blocks: Vec<Arc<Block>>,
    /// The rows before each block, then all of them.
    starts: Vec<usize>,
}

/// What a reader finds out besides the rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shape {
    pub(crate) names: Vec<String>,
    pub(crate) header: bool,
    /// The columns of a text that are also kept as typed, in increasing order.
    pub(crate) verbatim: Vec<usize>,
    /// The columns of row names.
    pub(crate) row_names: Vec<usize>,
    pub(crate) indices: Option<Range<usize>>,
    /// Whether the caller said where the indices start.
    pub(crate) has_given_base: bool,
    pub(crate) is_array: bool,
    pub(crate) decimal: Option<Decimal>,
    pub(crate) has_given_decimal: bool,
    pub(crate) doubts_points: bool,
    pub(crate) date_order: Option<DateOrder>,
    pub(crate) marks: Option<Vec<String>>,
    pub(crate) notes: Vec<String>,
    pub(crate) doubts: Vec<Doubt>,
    pub(crate) ignored_options: Vec<&'static str>,
}

/// A guess of the reader that may be wrong, and the option that would overrule it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Doubt {
    /// What was assumed, and what else it could be.
    pub guess: String,
    /// A field of [`ReadOptions`](crate::ReadOptions), for a front end to word in its own terms.
    pub option: &'static str,
    /// The value that says the other thing.
    pub value: &'static str,
}

impl Doubt {
    pub(crate) fn of_header(line: usize, is_header: bool) -> Self {
        let (guess, value) = if is_header {
            ("the header, but could be a row of data", "no")
        } else {
            ("a row of data, but could be a header", "yes")
        };
        Self {
            guess: format!("line {line} is read as {guess}"),
            option: "header",
            value,
        }
    }
}

impl Shape {
    pub(crate) fn numbered(columns: usize) -> Result<Self, Fault> {
        if columns > MAX_COLUMNS {
            return Err(Fault::TooManyColumns(columns));
        }
        Ok(Self {
            names: (1..=columns).map(|k| k.to_string()).collect(),
            ..Self::default()
        })
    }

    pub(crate) fn find(&self, column: &str) -> Option<usize> {
        let folded = fold(column);
        let alike: Vec<usize> = (0..self.names.len())
            .filter(|&k| fold(&self.names[k]) == folded)
            .collect();
        let exact = alike.iter().copied().find(|&k| self.names[k] == column);
        let numbered = folded
            .parse::<usize>()
            .ok()
            .and_then(|number| number.checked_sub(1));
        let only = if alike.len() == 1 {
            Some(alike[0])
        } else {
            None
        };
        exact
            .or(only)
            .or(numbered.filter(|&k| k < self.names.len()))
    }
}

impl Table {
    pub(crate) fn assemble(name: &str, shape: Shape, blocks: Vec<Block>) -> Self {
        let blocks: Vec<_> = blocks
            .into_iter()
            .filter(|block| block.len() > 0)
            .map(Arc::new)
            .collect();
        let mut starts = vec![0];
        for block in &blocks {
            starts.push(starts[starts.len() - 1] + block.len());
        }
        Self {
            name: name.to_owned(),
            shape,
            blocks,
            starts,
        }
    }

    /// The name of the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Changes what messages call it.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts[self.blocks.len()]
    }

    /// The columns' names or, without a header, their numbers from 1.
    pub fn names(&self) -> &[String] {
        &self.shape.names
    }

    /// Whether the names come from a header.
    pub fn has_header(&self) -> bool {
        self.shape.header
    }

    /// Whether the header marks this column as the row names of R or pandas: it is the first and has
    /// no name, or is called `Unnamed: 0` or `__index_level_0__`.
    pub fn holds_row_names(&self, column: usize) -> bool {
        self.shape.row_names.contains(&column)
    }

    /// For a sparse format, the range of its feature indices, which starts at 0 only if 0 is used.
    pub fn indices(&self) -> Option<Range<usize>> {
        self.shape.indices.clone()
    }

    /// Whether the start of its [indices](Self::indices) is known apart from those that occur: the
    /// table is a matrix, or [`ReadOptions::zero_based`](crate::ReadOptions::zero_based) was set.
    pub fn has_known_base(&self) -> bool {
        self.shape.has_given_base || self.shape.is_array
    }

    /// The decimal mark of a text, if anything settled it.
    pub fn decimal(&self) -> Option<Decimal> {
        self.shape.decimal
    }

    /// Whether that mark was given to the reader, and not told from the file's numbers.
    #[doc(hidden)]
    pub fn has_given_decimal(&self) -> bool {
        self.shape.has_given_decimal
    }

    /// Whether `1.234` may be in thousands here: decimal commas are likely, as where `;` separates
    /// the cells, and the first rows show no mark.
    #[doc(hidden)]
    pub fn doubts_points(&self) -> bool {
        self.shape.doubts_points
    }

    /// The order of the day and the month in its dates, if that was given.
    pub fn date_order(&self) -> Option<DateOrder> {
        self.shape.date_order
    }

    /// Whether any cell of a column is a text.
    pub fn has_text(&self, column: usize) -> bool {
        !self.is_numeric(column)
            && self
                .column(column)
                .any(|value| matches!(value, Value::Text(_)))
    }

    /// The marks of a missing value, if they are not the usual ones.
    pub fn missing_marks(&self) -> Option<&[String]> {
        self.shape.marks.as_deref()
    }

    /// Makes each cell missing that is one of the `marks`: a word in any letter case, or a number.
    ///
    /// # Errors
    /// If memory is refused.
    pub fn with_missing_marks(mut self, marks: &[String]) -> Result<Self, Error> {
        let numbers: Vec<f64> = marks
            .iter()
            .filter_map(|mark| number(mark.trim(), None))
            .flat_map(|mark| [Some(mark), in_single_precision(mark)])
            .flatten()
            .collect();
        let is_mark = |value: Value<'_>| match value {
            Value::Number(number) => numbers.contains(&number),
            Value::Text(text) => is_among(text, marks),
            Value::Missing => false,
        };
        for block in &mut self.blocks {
            let marked = block
                .marked(is_mark)
                .map_err(|fault| fault.in_file(&self.name))?;
            if let Some(marked) = marked {
                *block = Arc::new(marked);
            }
        }
        self.shape.marks = Some(marks.to_vec());
        Ok(self)
    }

    /// The reader's guesses that the file left in doubt.
    pub fn doubts(&self) -> &[Doubt] {
        &self.shape.doubts
    }

    /// What the reader assumed or skipped.
    pub fn notes(&self) -> &[String] {
        &self.shape.notes
    }

    /// The fields of [`ReadOptions`](crate::ReadOptions) that were set, and mean nothing in this
    /// file's format.
    pub fn ignored_options(&self) -> &[&'static str] {
        &self.shape.ignored_options
    }

    /// The column, from 0, with this name in any letter case, or else with this number from 1.
    ///
    /// # Errors
    /// If there is none. The message lists the columns.
    pub fn find(&self, column: &str) -> Result<usize, Error> {
        self.shape.find(column).ok_or_else(|| {
            let fault = Fault::NoColumn {
                name: column.to_owned(),
                columns: self.list_columns(),
            };
            fault.in_file(&self.name)
        })
    }

    /// The columns in words, for a message.
    pub fn list_columns(&self) -> String {
        match self.names() {
            [] => "none".into(),
            names if !self.has_header() && self.indices().is_none() => {
                format!("1 to {} (the file has no header)", names.len())
            }
            names if names.len() > ALL_LISTED => {
                format!(
                    "{}, …, {}",
                    names[..FIRST_LISTED].join(", "),
                    names[names.len() - LAST_LISTED..].join(", ")
                )
            }
            names => names.join(", "),
        }
    }

    /// Whether every cell of a column is a number.
    pub fn is_numeric(&self, column: usize) -> bool {
        self.blocks
            .iter()
            .all(|block| block.irregular.get(column) == Some(&false))
    }

    /// The rows of a range that exist, in order.
    pub fn iter(&self, rows: Range<usize>) -> impl Iterator<Item = Row<'_>> {
        let blocks = self
            .blocks
            .iter()
            .zip(&self.starts)
            .skip(self.block_of(rows.start));
        blocks
            .take_while(move |(_, start)| **start < rows.end)
            .flat_map(move |(block, &start)| {
                (rows.start.saturating_sub(start)..block.len().min(rows.end - start))
                    .map(|row| block.row(row))
            })
    }

    /// The cells of one column, in order.
    pub fn column(&self, column: usize) -> impl Iterator<Item = Value<'_>> {
        self.iter(0..self.rows()).map(move |row| row.value(column))
    }

    /// Whether the numbers of a column are also kept as typed: it was among
    /// [`ReadOptions::verbatim`](crate::ReadOptions::verbatim), or was seen to hold codes.
    pub fn keeps_spelling(&self, column: usize) -> bool {
        self.blocks.iter().any(|block| block.keeps_spelling(column))
    }

    /// The cells of one column [as typed](Row::typed), in order.
    pub fn typed_column(&self, column: usize) -> impl Iterator<Item = Value<'_>> {
        self.iter(0..self.rows()).map(move |row| row.typed(column))
    }

    /// The cells of one column as text: as typed, if it [keeps its spelling](Self::keeps_spelling).
    pub fn texts(&self, column: usize) -> impl Iterator<Item = Cow<'_, str>> {
        self.iter(0..self.rows()).map(move |row| {
            match row.spelling(column).unwrap_or(row.value(column)) {
                Value::Text(text) => Cow::Borrowed(text),
                other => Cow::Owned(other.to_string()),
            }
        })
    }

    /// Where a row came from, such as `data.csv, line 7`.
    pub fn place(&self, row: usize) -> String {
        let unit = if self.shape.is_array { "row" } else { "line" };
        let index = self.block_of(row);
        let Some(block) = self.blocks.get(index) else {
            return self.name.clone();
        };
        let line = block.lines_before + block.lines[row - self.starts[index]] as usize;
        let file = block.file.as_deref().unwrap_or(&self.name);
        format!("{file}, {unit} {line}")
    }

    /// The rows that pass `test`, then the others. Memory is freed as it is copied.
    ///
    /// # Errors
    /// If memory is refused.
    pub fn partition(mut self, test: impl Fn(usize) -> bool) -> Result<(Self, Self), Error> {
        let mut halves = [Vec::new(), Vec::new()];
        for (block, &start) in std::mem::take(&mut self.blocks)
            .into_iter()
            .zip(&self.starts)
        {
            let (passed, failed): (Vec<_>, Vec<_>) =
                (0..block.len()).partition(|row| test(start + row));
            for (half, rows) in halves.iter_mut().zip([passed, failed]) {
                let copy = block.select(&rows);
                half.push(copy.map_err(|fault| fault.in_file(&self.name))?);
            }
        }
        Ok(halves
            .map(|blocks| Self::assemble(&self.name, self.shape.clone(), blocks))
            .into())
    }

    /// Frees the rows from `row` on, or as many of them as fill whole blocks.
    pub fn release_from(&mut self, row: usize) {
        let kept = self
            .starts
            .partition_point(|&start| start < row)
            .min(self.blocks.len());
        self.blocks.truncate(kept);
        self.starts.truncate(kept + 1);
    }

    fn block_of(&self, row: usize) -> usize {
        self.starts.partition_point(|&start| start <= row) - 1
    }
}

/// What an array of single precision holds for a mark such as −99.9. `None` for a whole number,
/// whose rounding could be a true value.
fn in_single_precision(mark: f64) -> Option<f64> {
    (mark.fract() != 0.0).then_some(f64::from(mark as f32))
}
