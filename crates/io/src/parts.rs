//! A table a few megabytes at a time.

use std::{fmt, ops::Range, path::Path};

use crate::{
    Error, Fault, ReadOptions, Table,
    block::Block,
    files::{self, DataFile},
    read::{finish, owned},
    reader::Extent,
    sequence::Sequence,
};

/// The consecutive parts of a table, from [`Table::read_parts`]. It ends after an error.
pub struct Parts {
    name: String,
    files: Vec<DataFile>,
    options: ReadOptions,
    sequence: Sequence,
    /// The rows of the next part. They are read early, so that the last part is known to be last.
    ahead: Option<Vec<Block>>,
    /// A sparse table's indices as the first part had them, or as a first pass found them all.
    indices: Option<Range<usize>>,
}

impl Table {
    /// Reads what [`read_all`](Self::read_all) does, in memory that does not grow with the files.
    ///
    /// Each part has at least one row, and its places are those in the file. A file's notes come
    /// with one of the parts. A long LIBSVM file is read twice unless its base is given. A Parquet or
    /// Arrow file that is compressed or piped is held whole, and so is an array in Fortran's order.
    ///
    /// # Errors
    /// If there is no row, or the first part has a [`Fault`]. Later ones come from the iterator.
    pub fn read_parts(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &ReadOptions,
    ) -> Result<Parts, Error> {
        let paths = owned(paths);
        let name = files::name_of_all(&paths);
        let files = files::list(&paths)?;
        let mut sequence = Sequence::new(files.clone(), options);
        let first = sequence.next(Extent::Part)?;
        Ok(Parts {
            ahead: Some(first.ok_or_else(|| Fault::Empty.in_file(&name))?),
            name,
            files,
            options: options.clone(),
            sequence,
            indices: None,
        })
    }
}

impl Parts {
    fn part(&mut self, blocks: Vec<Block>) -> Result<Table, Error> {
        let ahead = self.sequence.next(Extent::Part)?;
        let mut shape = self.sequence.take_shape();
        if let Some(so_far) = shape.indices {
            shape.indices = Some(self.settle_indices(so_far, ahead.is_some())?);
        }
        let table = finish(&self.name, shape, blocks, &self.options)?;
        self.ahead = ahead;
        Ok(table)
    }

    /// Whether the indices count from 0 depends on all the rows, and must be the same in each part.
    fn settle_indices(
        &mut self,
        so_far: Range<usize>,
        has_more: bool,
    ) -> Result<Range<usize>, Error> {
        if self.indices.is_none() && has_more && self.options.zero_based.is_none() {
            self.indices = self.all_indices()?;
        }
        let settled = self.indices.get_or_insert(so_far.clone());
        if so_far.start < settled.start {
            return Err(Fault::LateZeroIndex.in_file(&self.name));
        }
        Ok(settled.start..settled.end.max(so_far.end))
    }

    /// By a pass of its own, unless a file is a pipe.
    fn all_indices(&self) -> Result<Option<Range<usize>>, Error> {
        if !self.files.iter().all(DataFile::can_be_read_twice) {
            return Ok(None);
        }
        let mut sequence = Sequence::new(self.files.clone(), &self.options);
        while sequence.next(Extent::Part)?.is_some() {}
        Ok(sequence.indices())
    }
}

impl Iterator for Parts {
    type Item = Result<Table, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let blocks = self.ahead.take()?;
        Some(self.part(blocks))
    }
}

impl fmt::Debug for Parts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parts")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
