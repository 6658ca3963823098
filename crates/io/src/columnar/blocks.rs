//! From batches of columns to blocks of rows.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
};

use arrow_array::RecordBatch;
use arrow_schema::{ArrowError, Schema};

use super::cells::{self, Converter};
use crate::{
    Fault, ReadOptions,
    block::{Block, Cells, Entries, Spellings},
    cell::Packer,
    header::name_columns,
    lexicon::Lexicon,
    reader::{Blocks, Reader},
    table::{BLOCK_CELLS, Shape},
};

/// How pandas begins the name of an index that had none.
const PANDAS_INDEX: &str = "__index_level_";
/// A block is filled a column at a time, so it is kept small enough for the cache.
const CELLS: usize = BLOCK_CELLS / 16;
/// Each batch has a fixed cost for every column, which this many rows repay.
const LEAST_ROWS: usize = 256;

/// Runs the format's decoder, which on some damaged files panics where it should fail.
pub(super) fn guarded<T, E: ToString>(decode: impl FnOnce() -> Result<T, E>) -> Result<T, Fault> {
    let reason = match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(Ok(decoded)) => return Ok(decoded),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "its decoder gave up".into(),
    };
    Err(Fault::Damaged(io::Error::other(reason)))
}

/// What is to be read of a file. A column that is not needed keeps its place, with no values.
pub(super) struct Plan {
    shape: Shape,
    needed: Vec<usize>,
    lexicon: Lexicon,
}

impl Plan {
    pub(super) fn new(schema: &Schema, options: &ReadOptions) -> Result<Self, Fault> {
        let fields = schema.fields();
        if fields.is_empty() {
            return Err(Fault::Empty);
        }
        let names: Vec<String> = fields
            .iter()
            .map(|field| field.name().trim().into())
            .collect();
        let mut shape = Shape::numbered(names.len())?;
        name_columns(&mut shape, &names);
        shape.is_array = true;
        shape.decimal = options.decimal;
        let is_an_index = |&column: &usize| names[column].starts_with(PANDAS_INDEX);
        shape.row_names.extend((0..names.len()).filter(is_an_index));
        shape.verbatim = options
            .verbatim
            .iter()
            .filter_map(|name| shape.find(name))
            .collect();
        shape.verbatim.sort_unstable();

        let needed = options.needed_columns(&shape);
        for &column in &needed {
            if let Some(kind) = cells::unreadable_kind(fields[column].data_type()) {
                let name = shape.names[column].clone();
                return Err(Fault::Nested { name, kind });
            }
        }
        Ok(Self {
            shape,
            needed,
            lexicon: Lexicon {
                decimal: options.decimal,
                marks: options.na.clone(),
            },
        })
    }

    /// The columns that each batch must have, in increasing order.
    pub(super) fn needed(&self) -> Vec<usize> {
        self.needed.clone()
    }

    pub(super) fn block_rows(&self) -> usize {
        (CELLS / self.shape.names.len()).max(LEAST_ROWS)
    }

    pub(super) fn reader<'a>(
        self,
        mut batches: impl Iterator<Item = Result<RecordBatch, ArrowError>> + Send + 'a,
    ) -> Box<dyn Reader + 'a> {
        let shape = self.shape.clone();
        let mut rows_before = 0;
        let mut rest: Option<RecordBatch> = None;
        let mut next_block = move || {
            let batch = match rest.take() {
                Some(batch) => Some(batch),
                None => guarded(|| batches.next().transpose())?,
            };
            let Some(batch) = batch else {
                return Ok(None);
            };
            let rows = batch.num_rows().min(self.block_rows());
            rest = (rows < batch.num_rows()).then(|| batch.slice(rows, batch.num_rows() - rows));
            rows_before += rows;
            self.block(&batch.slice(0, rows), rows_before - rows)
                .map(Some)
        };
        let blocks = std::iter::from_fn(move || next_block().transpose());
        Box::new(Blocks::new(shape, blocks))
    }

    fn block(&self, batch: &RecordBatch, rows_before: usize) -> Result<Block, Fault> {
        let rows = batch.num_rows();
        let width = self.shape.names.len();
        let mut cells = Vec::new();
        cells.try_reserve_exact(rows * width)?;
        cells.resize(rows * width, f64::NAN);

        let mut packer = Packer::default();
        let mut spelled_columns = Vec::new();
        let mut spelled_cells = Vec::new();
        for (&column, array) in self.needed.iter().zip(batch.columns()) {
            let mut converter = Converter {
                packer: &mut packer,
                lexicon: &self.lexicon,
                is_verbatim: self.shape.verbatim.binary_search(&column).is_ok(),
            };
            let meanings = converter.meanings(array);
            if let Some(spellings) = converter.spellings(array, &meanings) {
                spelled_columns.push(column);
                spelled_cells.push(spellings);
            }
            for (row, meaning) in cells.chunks_exact_mut(width).zip(meanings) {
                row[column] = meaning;
            }
        }

        let mut spellings = Spellings::of(spelled_columns);
        for row in 0..rows {
            spellings
                .cells
                .extend(spelled_cells.iter().map(|column| column[row]));
        }
        let rows = rows_before..rows_before + rows;
        let block = Block::of_array(rows, Cells::Owned(cells), packer.texts, Entries::default());
        Ok(block.with_spellings(spellings))
    }
}
