//! From a table to dense rows, without holding both whole.

use rayon::prelude::*;
use tuplewise_core::{DenseRows, Element};
use tuplewise_io::{Row, Table};

use super::binding::Binding;
use crate::error::Error;

/// The cells converted before more of the table is freed, and the parts in which threads take them.
const WAVE: usize = 1 << 20;
const PARTS_PER_WAVE: usize = 8;

/// Rows of this `width`, which `write` fills from as many of the table's. The table is freed as they
/// are made, from its end.
pub(super) fn convert<T: Element>(
    mut table: Table,
    width: usize,
    write: impl Fn(&mut dyn Iterator<Item = Row<'_>>, &mut [&mut [T]]) + Sync,
) -> Result<DenseRows<T>, Error> {
    let mut matrix = DenseRows::<T>::zeros(table.rows(), width)?;
    let wave_rows = WAVE.div_ceil(width);
    let part_rows = wave_rows.div_ceil(PARTS_PER_WAVE);
    let mut end = table.rows();
    while end > 0 {
        let first = end.saturating_sub(wave_rows);
        let mut wave: Vec<&mut [T]> = matrix.iter_mut_from(first).take(end - first).collect();
        wave.par_chunks_mut(part_rows)
            .enumerate()
            .for_each(|(part, outputs)| {
                write(&mut table.iter(first + part * part_rows..end), outputs);
            });
        table.release_from(first);
        end = first;
    }
    Ok(matrix)
}

/// Each row's [cells](Binding::write_cells).
pub(super) fn cells(table: Table, binding: &Binding) -> Result<DenseRows<f64>, Error> {
    convert(table, binding.cells, |rows, outputs| {
        for (cells, row) in outputs.iter_mut().zip(rows) {
            binding.write_cells(row, cells);
        }
    })
}

/// Such cells again, from `values` that fill this many `rows` of this `width`, one after another.
pub(crate) fn stored_cells<'a>(
    values: impl IntoIterator<Item = &'a f64>,
    (rows, width): (usize, usize),
) -> Result<DenseRows<f64>, Error> {
    let mut cells = DenseRows::zeros(rows, width)?;
    for (cell, &value) in cells.iter_mut().flatten().zip(values) {
        *cell = value;
    }
    Ok(cells)
}
