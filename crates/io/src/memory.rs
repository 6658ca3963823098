//! Tables from values that are already in memory. No number passes through text.

use std::ops::Range;

use ndarray::{ArrayView2, Axis};
use rustc_hash::FxHashSet;

use crate::{
    Column, Error, Fault, MAX_INDEX, ReadOptions, Table,
    block::{Block, Cells, Entries, Spellings, copy},
    cell::Packer,
    lexicon::Lexicon,
    table::{BLOCK_CELLS, Shape},
};

/// What messages call a table of each origin.
const ARRAY: &str = "the array";
const COLUMNS: &str = "the columns";

impl Table {
    /// A table of named columns, of numbers or of text.
    ///
    /// ```
    /// use tuplewise_io::{Column, Table, Value};
    ///
    /// let table = Table::from_columns([
    ///     Column::numbers("dose", [1.5, f64::NAN]),
    ///     Column::texts("site", ["north", "south"]),
    /// ])?;
    /// assert!(table.column(0).eq([Value::Number(1.5), Value::Missing]));
    /// # Ok::<(), tuplewise_io::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no row, or two columns differ in length or share a name.
    pub fn from_columns(columns: impl IntoIterator<Item = Column>) -> Result<Self, Error> {
        Self::from_columns_with(columns, &ReadOptions::default())
    }

    /// The same, with the decimal mark, the order of dates and the marks of a missing value that
    /// the `options` give.
    ///
    /// # Errors
    /// As [`from_columns`](Self::from_columns).
    pub fn from_columns_with(
        columns: impl IntoIterator<Item = Column>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let columns: Vec<Column> = columns.into_iter().collect();
        let lexicon = Lexicon {
            decimal: options.decimal,
            marks: options.na.clone(),
        };
        let mut table = finish(COLUMNS, of_columns(&columns, &lexicon))?;
        table.shape.date_order = options.date_order;
        match &options.na {
            Some(marks) => table.with_missing_marks(marks),
            None => Ok(table),
        }
    }

    /// A table of the numbers in a matrix of any layout. NaN is missing. Without `names` the
    /// columns are numbered from 1.
    ///
    /// ```
    /// use tuplewise_io::{Table, ndarray::array};
    ///
    /// let by_column = array![[1.0f32, 2.0, 3.0], [4.0, 5.0, 6.0]];
    /// assert_eq!(Table::from_array(by_column.t(), None)?.rows(), 3);
    /// # Ok::<(), tuplewise_io::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the matrix is empty, or the names are not one a column.
    pub fn from_array<T: Copy + Into<f64>>(
        matrix: ArrayView2<'_, T>,
        names: Option<Vec<String>>,
    ) -> Result<Self, Error> {
        finish(ARRAY, of_matrix(matrix, names))
    }

    /// A table of numbers, given one row after another. NaN is missing. Without `names` the
    /// columns are numbered from 1.
    ///
    /// # Errors
    /// If there is no row, the values do not fill whole rows, or the names are not one a column.
    pub fn from_rows(
        values: &[f64],
        columns: usize,
        names: Option<Vec<String>>,
    ) -> Result<Self, Error> {
        let rows = values.len().div_ceil(columns.max(1));
        let matrix = ArrayView2::from_shape((rows, columns), values)
            .ok()
            .filter(|matrix| matrix.len() == values.len())
            .ok_or_else(|| {
                let count = values.len();
                Fault::Array(format!("{count} values do not make rows of {columns}"))
            });
        finish(ARRAY, matrix.and_then(|matrix| of_matrix(matrix, names)))
    }

    /// A table of `features` indexed features, numbered from 1, in compressed sparse row form: row
    /// i has the entries `starts[i]..starts[i + 1]`, whose `indices` increase and count from 0.
    ///
    /// # Errors
    /// If there is no row, or the three arrays do not describe such a matrix.
    pub fn from_sparse(
        features: usize,
        starts: &[usize],
        indices: &[u32],
        values: &[f64],
    ) -> Result<Self, Error> {
        finish(ARRAY, of_sparse(features, starts, indices, values))
    }
}

type Content = (Shape, Vec<Block>);

fn finish(name: &str, parts: Result<Content, Fault>) -> Result<Table, Error> {
    let (shape, blocks) = parts.map_err(|fault| fault.in_file(name))?;
    Ok(Table::assemble(name, shape, blocks))
}

fn dense_shape(rows: usize, columns: usize, names: Option<Vec<String>>) -> Result<Shape, Fault> {
    let mut shape = Shape::numbered(columns)?;
    shape.is_array = true;
    if rows == 0 || columns == 0 {
        return Err(Fault::Array(format!(
            "there are {rows} rows and {columns} columns, where a table needs one of each"
        )));
    }
    if let Some(names) = names {
        if names.len() != columns {
            let named = names.len();
            return Err(Fault::Array(format!(
                "there are {named} names for {columns} columns"
            )));
        }
        shape.names = names;
        shape.header = true;
    }
    Ok(shape)
}

/// The rows of each block, for rows of `width` cells.
fn block_rows(rows: usize, width: usize) -> impl Iterator<Item = Range<usize>> {
    let height = (BLOCK_CELLS / width).max(1);
    (0..rows)
        .step_by(height)
        .map(move |first| first..rows.min(first + height))
}

fn room_for(count: usize) -> Result<Vec<f64>, Fault> {
    let mut cells = Vec::new();
    cells.try_reserve_exact(count)?;
    Ok(cells)
}

fn of_matrix<T: Copy + Into<f64>>(
    matrix: ArrayView2<'_, T>,
    names: Option<Vec<String>>,
) -> Result<Content, Fault> {
    let shape = dense_shape(matrix.nrows(), matrix.ncols(), names)?;
    let mut blocks = Vec::new();
    for rows in block_rows(matrix.nrows(), matrix.ncols()) {
        let part = matrix.slice_axis(Axis(0), rows.clone().into());
        let mut cells = room_for(part.len())?;
        match part.as_slice() {
            Some(contiguous) => cells.extend(contiguous.iter().map(|&x| x.into())),
            None => cells.extend(part.iter().map(|&x| x.into())),
        }
        blocks.push(Block::of_array(
            rows,
            Cells::Owned(cells),
            [],
            Entries::default(),
        ));
    }
    Ok((shape, blocks))
}

fn of_columns(columns: &[Column], lexicon: &Lexicon) -> Result<Content, Fault> {
    let rows = common_length(columns)?;
    let shape = dense_shape(rows, columns.len(), Some(distinct_names(columns)?))?;
    let verbatim: Vec<usize> = (0..columns.len())
        .filter(|&column| columns[column].has_numerals(lexicon))
        .collect();
    let mut blocks = Vec::new();
    for rows in block_rows(rows, columns.len()) {
        let mut cells = room_for(rows.len() * columns.len())?;
        let mut spellings = Spellings::of(verbatim.clone());
        let mut packer = Packer::default();
        for row in rows.clone() {
            for column in columns {
                cells.push(column.cell(row, lexicon, &mut packer));
            }
            for &column in &verbatim {
                spellings
                    .cells
                    .push(columns[column].verbatim_cell(row, &mut packer));
            }
        }
        let block = Block::of_array(rows, Cells::Owned(cells), packer.texts, Entries::default());
        blocks.push(block.with_spellings(spellings));
    }
    Ok((shape, blocks))
}

fn common_length(columns: &[Column]) -> Result<usize, Fault> {
    let rows = columns.first().map_or(0, Column::len);
    match columns.iter().find(|column| column.len() != rows) {
        Some(odd) => Err(Fault::Array(format!(
            "`{}` has {} rows, but `{}` has {rows}",
            odd.name,
            odd.len(),
            columns[0].name
        ))),
        None => Ok(rows),
    }
}

fn distinct_names(columns: &[Column]) -> Result<Vec<String>, Fault> {
    let mut seen = FxHashSet::default();
    match columns.iter().find(|column| !seen.insert(&column.name)) {
        Some(second) => Err(Fault::Array(format!("two are named `{}`", second.name))),
        None => Ok(columns.iter().map(|column| column.name.clone()).collect()),
    }
}

fn of_sparse(
    features: usize,
    starts: &[usize],
    indices: &[u32],
    values: &[f64],
) -> Result<Content, Fault> {
    if features >= MAX_INDEX {
        return Err(Fault::IndexTooLarge(features.to_string()));
    }
    let is_sound = |row: &[u32]| {
        row.is_sorted_by(|a, b| a < b) && row.last().is_none_or(|&k| (k as usize) < features)
    };
    let is_well_formed = matches!(starts, [0, .., last] if *last == values.len())
        && indices.len() == values.len()
        && starts
            .windows(2)
            .all(|row| indices.get(row[0]..row[1]).is_some_and(is_sound));
    if !is_well_formed {
        return Err(Fault::Array(
            "it is not a sparse matrix with sorted, distinct indices".into(),
        ));
    }
    let mut entries = Entries {
        ends: copy(&starts[1..])?,
        indices: copy(indices)?,
        values: copy(values)?,
        shared: false,
    };
    entries.indices.iter_mut().for_each(|index| *index += 1);
    let shape = Shape {
        indices: Some(1..features + 1),
        is_array: true,
        ..Shape::default()
    };
    let block = Block::of_array(0..starts.len() - 1, Cells::Owned(Vec::new()), [], entries);
    Ok((shape, vec![block]))
}
