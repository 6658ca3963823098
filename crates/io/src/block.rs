//! A run of rows in one allocation. Blocks are parsed in parallel, and freed one at a time.

use std::{fmt, ops::Deref, sync::Arc};

use memmap2::Mmap;

use crate::{
    Fault, Value,
    cell::{Packer, unpack},
    lexicon::Lexicon,
};

#[derive(Debug)]
pub(crate) struct Block {
    /// Its file, where the table has several.
    pub(crate) file: Option<Arc<str>>,
    /// The line, or the row of an array, before the block's first.
    pub(crate) lines_before: usize,
    /// Each row's line within the block, from 1.
    pub(crate) lines: Vec<u32>,
    /// `width` cells for each row.
    cells: Cells,
    width: usize,
    /// For each column, whether it holds anything but numbers.
    pub(crate) irregular: Vec<bool>,
    texts: Arc<[Arc<str>]>,
    pub(crate) entries: Entries,
    spellings: Spellings,
}

/// The cells of some columns [as typed](Value::as_typed).
#[derive(Debug, Default)]
pub(crate) struct Spellings {
    /// In increasing order.
    columns: Vec<usize>,
    /// For each row, one for each of those columns.
    pub(crate) cells: Vec<f64>,
}

impl Spellings {
    pub(crate) fn of(columns: Vec<usize>) -> Self {
        Self {
            columns,
            cells: Vec::new(),
        }
    }

    #[inline]
    fn cell(&self, row: usize, column: usize) -> Option<f64> {
        let place = self.columns.binary_search(&column).ok()?;
        Some(self.row(row)[place])
    }

    #[inline]
    fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.columns.len()..][..self.columns.len()]
    }
}

#[derive(Debug)]
pub(crate) enum Cells {
    Owned(Vec<f64>),
    Mapped(Mmap),
}

impl Deref for Cells {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        match self {
            Self::Owned(cells) => cells,
            Self::Mapped(bytes) => bytemuck::cast_slice(bytes),
        }
    }
}

/// The indexed features of some rows.
#[derive(Debug, Default)]
pub(crate) struct Entries {
    /// Where each row ends in `values`. Empty if the format has no indexed features.
    pub(crate) ends: Vec<usize>,
    /// One index for each value or, if `shared`, the indices that every row has.
    pub(crate) indices: Vec<u32>,
    pub(crate) values: Vec<f64>,
    pub(crate) shared: bool,
}

impl Entries {
    #[inline]
    fn row(&self, row: usize) -> (&[u32], &[f64]) {
        let Some(&end) = self.ends.get(row) else {
            return (&[], &[]);
        };
        let start = if row == 0 { 0 } else { self.ends[row - 1] };
        let indices = if self.shared {
            &self.indices
        } else {
            &self.indices[start..end]
        };
        (indices, &self.values[start..end])
    }

    pub(crate) fn clear(&mut self) {
        self.ends.clear();
        self.indices.clear();
        self.values.clear();
    }

    /// A copy with no spare room. Dense data in a sparse format keep their indices once.
    pub(crate) fn compact(&self) -> Result<Self, Fault> {
        let (first, _) = self.row(0);
        let shared = (1..self.ends.len())
            .map(|row| self.row(row))
            .all(|(indices, _)| indices == first);
        let indices = copy(if shared { first } else { &self.indices })?;
        Ok(Self {
            ends: copy(&self.ends)?,
            indices,
            values: copy(&self.values)?,
            shared,
        })
    }
}

pub(crate) fn copy<T: Copy>(items: &[T]) -> Result<Vec<T>, Fault> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
}

impl Block {
    pub(crate) fn new(
        lines: Vec<u32>,
        cells: Cells,
        texts: impl Into<Arc<[Arc<str>]>>,
        entries: Entries,
    ) -> Self {
        let width = cells.len() / lines.len().max(1);
        let mut irregular = vec![false; width];
        if cells.iter().fold(false, |any, cell| any | cell.is_nan()) {
            for row in cells.chunks_exact(width) {
                irregular
                    .iter_mut()
                    .zip(row)
                    .for_each(|(flag, cell)| *flag |= cell.is_nan());
            }
        }
        Self {
            file: None,
            lines_before: 0,
            lines,
            cells,
            width,
            irregular,
            texts: texts.into(),
            entries,
            spellings: Spellings::default(),
        }
    }

    pub(crate) fn with_spellings(self, spellings: Spellings) -> Self {
        Self { spellings, ..self }
    }

    pub(crate) fn keeps_spelling(&self, column: usize) -> bool {
        self.spellings.columns.contains(&column)
    }

    /// Rows of an array, which are numbered where a text has lines.
    pub(crate) fn of_array(
        rows: std::ops::Range<usize>,
        cells: Cells,
        texts: impl Into<Arc<[Arc<str>]>>,
        entries: Entries,
    ) -> Self {
        let block = Self::new((1..=rows.len() as u32).collect(), cells, texts, entries);
        Self {
            lines_before: rows.start,
            ..block
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.lines.len()
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> Row<'_> {
        let (indices, values) = self.entries.row(row);
        Row {
            cells: &self.cells[row * self.width..][..self.width],
            block: self,
            number: row,
            indices,
            values,
        }
    }

    /// A copy of the chosen rows.
    pub(crate) fn select(&self, rows: &[usize]) -> Result<Self, Fault> {
        let mut cells = Vec::new();
        let mut entries = Entries::default();
        cells.try_reserve_exact(rows.len() * self.width)?;
        let mut spellings = Spellings::of(self.spellings.columns.clone());
        for row in rows.iter().map(|&row| self.row(row)) {
            cells.extend_from_slice(row.cells);
            spellings
                .cells
                .extend_from_slice(self.spellings.row(row.number));
            if !self.entries.ends.is_empty() {
                entries.indices.extend_from_slice(row.indices);
                entries.values.extend_from_slice(row.values);
                entries.ends.push(entries.values.len());
            }
        }
        let lines = rows.iter().map(|&row| self.lines[row]).collect();
        let block = Self::new(
            lines,
            Cells::Owned(cells),
            self.texts.clone(),
            entries.compact()?,
        );
        Ok(block.with_spellings(spellings).placed_as(self))
    }

    fn placed_as(self, original: &Self) -> Self {
        Self {
            file: original.file.clone(),
            lines_before: original.lines_before,
            ..self
        }
    }

    /// The same rows with other columns. An order counts this block's own, then one for each of the
    /// `constants`, which holds that text in every row.
    pub(crate) fn rearranged(
        mut self,
        order: &[usize],
        constants: &[&str],
        lexicon: &Lexicon,
    ) -> Result<Self, Fault> {
        let mut packer = Packer::after(&self.texts);
        let mut pack = |text: &&str| {
            [lexicon.interpret(text), Value::as_typed(text)].map(|value| packer.value(value))
        };
        let constants: Vec<[f64; 2]> = constants.iter().map(&mut pack).collect();
        let is_spelled = |column: usize| column >= self.width || self.keeps_spelling(column);
        let mut spellings = Spellings::of(
            (0..order.len())
                .filter(|&to| is_spelled(order[to]))
                .collect(),
        );

        let mut cells = Vec::new();
        cells.try_reserve_exact(self.len() * order.len())?;
        for row in 0..self.len() {
            for &from in order {
                if let Some(constant) = from.checked_sub(self.width) {
                    let [meaning, spelling] = constants[constant];
                    cells.push(meaning);
                    spellings.cells.push(spelling);
                } else {
                    cells.push(self.cells[row * self.width + from]);
                    spellings.cells.extend(self.spellings.cell(row, from));
                }
            }
        }
        let lines = std::mem::take(&mut self.lines);
        let entries = std::mem::take(&mut self.entries);
        let block = Self::new(lines, Cells::Owned(cells), packer.texts, entries);
        Ok(block.with_spellings(spellings).placed_as(&self))
    }

    /// A copy in which each value that `is_mark` is missing, if there is any such.
    pub(crate) fn marked(
        &self,
        is_mark: impl Fn(Value<'_>) -> bool,
    ) -> Result<Option<Self>, Fault> {
        let is_marked = |cell: &f64| is_mark(unpack(*cell, &self.texts));
        if !self.cells.iter().chain(&self.entries.values).any(is_marked) {
            return Ok(None);
        }
        let Self {
            cells,
            mut entries,
            spellings,
            ..
        } = self.select(&Vec::from_iter(0..self.len()))?;
        let mut cells = copy(&cells)?;
        for cell in cells.iter_mut().chain(&mut entries.values) {
            if is_marked(cell) {
                *cell = f64::NAN;
            }
        }
        let block = Self::new(
            self.lines.clone(),
            Cells::Owned(cells),
            self.texts.clone(),
            entries,
        );
        Ok(Some(block.with_spellings(spellings).placed_as(self)))
    }
}

/// One row of a [`Table`](crate::Table).
#[derive(Clone, Copy)]
pub struct Row<'a> {
    cells: &'a [f64],
    block: &'a Block,
    /// Its place in the block.
    number: usize,
    indices: &'a [u32],
    values: &'a [f64],
}

impl<'a> Row<'a> {
    /// The cell of a column, from 0. Past the last column it is missing.
    #[inline]
    pub fn value(&self, column: usize) -> Value<'a> {
        self.cells
            .get(column)
            .map_or(Value::Missing, |&cell| unpack(cell, &self.block.texts))
    }

    /// The same cell [as typed](Value::as_typed), if the table [keeps](crate::Table::keeps_spelling)
    /// its column's spelling. A missing value stays one.
    #[inline]
    pub fn typed(&self, column: usize) -> Value<'a> {
        match self.value(column) {
            Value::Missing => Value::Missing,
            value => self.spelling(column).unwrap_or(value),
        }
    }

    #[inline]
    pub(crate) fn spelling(&self, column: usize) -> Option<Value<'a>> {
        let cell = self.block.spellings.cell(self.number, column)?;
        Some(unpack(cell, &self.block.texts))
    }

    /// The cells from column 0 on, with NaN for each that is not a number.
    #[inline]
    pub fn numbers(&self) -> &'a [f64] {
        self.cells
    }

    /// The indexed features: increasing indices, and their values, with NaN for a missing one.
    #[inline]
    pub fn entries(&self) -> (&'a [u32], &'a [f64]) {
        (self.indices, self.values)
    }
}

impl fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = (0..self.cells.len()).map(|column| self.value(column));
        let entries = self.indices.iter().zip(self.values);
        f.debug_list().entries(cells).entries(entries).finish()
    }
}
