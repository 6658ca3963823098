//! A run of rows in one allocation. Blocks are parsed in parallel, and freed one at a time.

use std::{ops::Deref, sync::Arc};

use memmap2::Mmap;

use crate::{Fault, Value, cell::unpack};

#[derive(Debug)]
pub(crate) struct Block {
    /// The line, or the row of an array, before the block's first.
    pub(crate) lines_before: usize,
    /// Each row's line within the block, from 1.
    pub(crate) lines: Vec<u32>,
    /// The lines of the rows that were skipped because all their cells are empty.
    pub(crate) empty_rows: Vec<u32>,
    /// `width` cells for each row.
    cells: Cells,
    width: usize,
    /// For each column, whether it holds anything but numbers.
    pub(crate) irregular: Vec<bool>,
    texts: Arc<[Arc<str>]>,
    pub(crate) entries: Entries,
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
            lines_before: 0,
            lines,
            empty_rows: Vec::new(),
            cells,
            width,
            irregular,
            texts: texts.into(),
            entries,
        }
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
            texts: &self.texts,
            indices,
            values,
        }
    }

    /// A copy of the chosen rows.
    pub(crate) fn select(&self, rows: &[usize]) -> Result<Self, Fault> {
        let mut cells = Vec::new();
        let mut entries = Entries::default();
        cells.try_reserve_exact(rows.len() * self.width)?;
        for row in rows.iter().map(|&row| self.row(row)) {
            cells.extend_from_slice(row.cells);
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
        Ok(Self {
            lines_before: self.lines_before,
            ..block
        })
    }
}

/// One row of a [`Table`](crate::Table).
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    cells: &'a [f64],
    texts: &'a [Arc<str>],
    indices: &'a [u32],
    values: &'a [f64],
}

impl<'a> Row<'a> {
    /// The cell of a column, from 0. Past the last column it is missing.
    #[inline]
    pub fn value(&self, column: usize) -> Value<'a> {
        self.cells
            .get(column)
            .map_or(Value::Missing, |&cell| unpack(cell, self.texts))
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
