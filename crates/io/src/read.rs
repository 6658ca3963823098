//! A whole table, from files or from a stream.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use crate::{
    Error, Fault, ReadOptions, Table, block::Block, files, format, reader::Extent,
    sequence::Sequence, table::Shape,
};

impl Table {
    /// Reads a file, all the files in a folder, or standard input if the path is `-`.
    ///
    /// A `.npy` file may be memory-mapped, and must not change while the table lives.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        Self::read_all([path], options)
    }

    /// Reads several files or folders as one table. They must have the same columns, in any order
    /// if those have names.
    ///
    /// A folder's files come in the order of their names, without those that begin with `.` or `_`.
    /// A folder that is named as `year=2013` gives its rows that column, if they have a header.
    ///
    /// # Errors
    /// The first [`Fault`], with its file and line.
    pub fn read_all(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let paths = owned(paths);
        let mut sequence = Sequence::new(files::list(&paths)?, options);
        let mut blocks = Vec::new();
        while let Some(more) = sequence.next(Extent::Whole)? {
            blocks.extend(more);
        }
        finish(
            &files::name_of_all(&paths),
            sequence.take_shape(),
            blocks,
            options,
        )
    }

    /// Reads a stream. Messages call it `name`.
    ///
    /// # Errors
    /// The first [`Fault`], with its line.
    pub fn from_reader(
        name: &str,
        source: impl Read + Send,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let piece = format::of_stream(source, options)
            .and_then(|mut reader| reader.read(Extent::Whole))
            .map_err(|fault| fault.in_file(name))?;
        finish(name, piece.shape, piece.blocks, options)
    }
}

pub(crate) fn owned(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    paths.into_iter().map(|path| path.as_ref().into()).collect()
}

/// Applies the options that do not depend on the format.
pub(crate) fn finish(
    name: &str,
    mut shape: Shape,
    blocks: Vec<Block>,
    options: &ReadOptions,
) -> Result<Table, Error> {
    shape.ignored_options = ignored_options(&shape, options);
    shape.date_order = options.date_order;
    shape.has_given_decimal = options.decimal.is_some();
    if options.skip > 0 && !shape.is_array {
        let note = format!("{name}: all up to line {} is passed over", options.skip);
        shape.notes.insert(0, note);
    }
    let mut table = Table::assemble(name, shape, blocks);
    if let Some(marks) = &options.na {
        table = table.with_missing_marks(marks)?;
    }
    if table.rows() == 0 {
        return Err(Fault::Empty.in_file(name));
    }
    Ok(table)
}

fn ignored_options(shape: &Shape, options: &ReadOptions) -> Vec<&'static str> {
    let is_sparse = shape.indices.is_some();
    let is_columnar = shape.is_array && shape.header;
    let candidates = [
        (
            "header",
            (is_sparse || is_columnar) && options.header.is_some(),
        ),
        ("decimal", is_sparse && options.decimal.is_some()),
        ("zero-based", !is_sparse && options.zero_based.is_some()),
        ("skip", shape.is_array && options.skip > 0),
    ];
    let ignored = candidates.into_iter().filter(|&(_, is_ignored)| is_ignored);
    ignored.map(|(option, _)| option).collect()
}
