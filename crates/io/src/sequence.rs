//! The pieces of one file after another, all with the columns of the first.

use std::{ops::Range, sync::Arc, vec};

use crate::{
    Decimal, Error, Fault, ReadOptions,
    block::Block,
    error::Located,
    files::DataFile,
    format,
    lexicon::Lexicon,
    reader::{Extent, Piece, Reader},
    table::Shape,
};

pub(crate) struct Sequence {
    files: vec::IntoIter<DataFile>,
    are_several: bool,
    current: Option<(DataFile, Box<dyn Reader>)>,
    /// Those given, and what the first file has shown of the others.
    options: ReadOptions,
    /// The name of the first file, once it has been read.
    first_name: Option<String>,
    /// That of all the pieces so far.
    shape: Shape,
    /// The name of the first file that has a row, and whether it may have decimal commas.
    first_mark: Option<(String, bool)>,
}

impl Sequence {
    pub(crate) fn new(files: Vec<DataFile>, options: &ReadOptions) -> Self {
        Self {
            are_several: files.len() > 1,
            files: files.into_iter(),
            current: None,
            options: options.clone(),
            first_name: None,
            shape: Shape::default(),
            first_mark: None,
        }
    }

    /// That of all the pieces so far, with the notes that have not yet been taken.
    pub(crate) fn take_shape(&mut self) -> Shape {
        let notes = std::mem::take(&mut self.shape.notes);
        let may_have_commas = matches!(self.first_mark, Some((_, true)));
        Shape {
            notes,
            doubts_points: may_have_commas && self.shape.decimal.is_none(),
            ..self.shape.clone()
        }
    }

    pub(crate) fn indices(&self) -> Option<Range<usize>> {
        self.shape.indices.clone()
    }

    /// The blocks of the next piece that has a row, or `None` at the end.
    pub(crate) fn next(&mut self, extent: Extent) -> Result<Option<Vec<Block>>, Error> {
        loop {
            let (file, reader) = match self.current.take() {
                Some((file, reader)) => (file, Ok(reader)),
                None => {
                    let Some(file) = self.files.next() else {
                        return Ok(None);
                    };
                    let reader = self.open(&file);
                    (file, reader)
                }
            };
            match reader.and_then(|reader| self.read(&file, reader, extent)) {
                Ok(blocks) if blocks.is_empty() => {}
                Ok(blocks) => return Ok(Some(blocks)),
                Err(Located {
                    fault: Fault::Empty,
                    ..
                }) if self.are_several => {
                    self.shape.notes.push(format!("{} is empty", file.name()));
                }
                Err(fault) => return Err(fault.in_file(&file.name())),
            }
        }
    }

    fn open(&self, file: &DataFile) -> Result<Box<dyn Reader>, Located> {
        if file.is_standard_input() {
            format::of_stream(std::io::stdin(), &self.options)
        } else {
            format::of_file(&file.path, &self.options)
        }
    }

    fn read(
        &mut self,
        file: &DataFile,
        mut reader: Box<dyn Reader>,
        extent: Extent,
    ) -> Result<Vec<Block>, Located> {
        let mut piece = reader.read(extent)?;
        if self.are_several {
            let in_file = |note: &mut String| *note = format!("{}: {note}", file.name());
            piece.shape.notes.iter_mut().for_each(in_file);
        }
        if piece.is_last {
            piece.shape.notes.extend(file.notes_on_side_files());
        } else {
            self.current = Some((file.clone(), reader));
        }
        Ok(self.join(file, piece)?)
    }

    /// Adds what a piece shows to the shape, and returns its rows in the shape's columns.
    fn join(&mut self, file: &DataFile, piece: Piece) -> Result<Vec<Block>, Fault> {
        let Piece {
            mut shape,
            mut blocks,
            ..
        } = piece;
        // Some writers also keep a partition's column in its files. Without a header, a new column
        // would be taken for another.
        let is_new = |(name, _): &&(String, String)| shape.header && !shape.names.contains(name);
        let (names, constants): (Vec<String>, Vec<&str>) = file
            .partition
            .iter()
            .filter(is_new)
            .map(|(name, value)| (name.clone(), value.as_str()))
            .unzip();
        if self.first_name.is_none() {
            shape.notes.extend(file.note_on_partition(shape.header));
        }
        shape.names.extend(names);
        let has_commas = shape.decimal == Some(Decimal::Comma);
        let may_have_commas = has_commas || shape.doubts_points;
        self.options.expects_decimal_comma |= has_commas;

        let order = match self.first_name.clone() {
            Some(first_name) => self.merge(shape).map_err(|reason| {
                Fault::Join(format!(
                    "it cannot be one table with {first_name}, since {reason}"
                ))
            })?,
            None => self.begin(file, shape),
        };
        blocks.retain(|block| block.len() > 0);
        if !blocks.is_empty() {
            self.require_one_mark(file, may_have_commas)?;
        }
        if !constants.is_empty() || !order.is_sorted() {
            let lexicon = Lexicon {
                decimal: None,
                marks: self.options.na.clone(),
            };
            let rearranged = |block: Block| block.rearranged(&order, &constants, &lexicon);
            blocks = blocks
                .into_iter()
                .map(rearranged)
                .collect::<Result<_, _>>()?;
        }
        if self.are_several {
            let name = Arc::<str>::from(file.name());
            blocks
                .iter_mut()
                .for_each(|block| block.file = Some(name.clone()));
        }
        Ok(blocks)
    }

    /// One table has one decimal mark, or `1.200` would be two numbers.
    fn require_one_mark(&mut self, file: &DataFile, may_have_commas: bool) -> Result<(), Fault> {
        match self
            .first_mark
            .get_or_insert_with(|| (file.name(), may_have_commas))
        {
            (name, first) if *first != may_have_commas => Err(Fault::MixedDecimals(name.clone())),
            _ => Ok(()),
        }
    }

    /// Takes the first file's `shape` for that of all. Its columns are in their own order.
    fn begin(&mut self, file: &DataFile, mut shape: Shape) -> Vec<usize> {
        self.options.header = self.options.header.or(shape.header.then_some(true));
        let verbatim = shape
            .verbatim
            .iter()
            .map(|&column| shape.names[column].clone());
        self.options.verbatim.extend(verbatim);

        shape
            .notes
            .splice(0..0, std::mem::take(&mut self.shape.notes));
        self.first_name = Some(file.name());
        self.shape = shape;
        (0..self.shape.names.len()).collect()
    }

    /// For each column, its place in a later `shape`. Otherwise, how that differs.
    fn merge(&mut self, shape: Shape) -> Result<Vec<usize>, String> {
        let order = self.shape.places_in(&shape)?;
        if let (Some(all), Some(own)) = (&mut self.shape.indices, shape.indices) {
            *all = all.start.min(own.start)..all.end.max(own.end);
        }
        self.shape.decimal = self.shape.decimal.or(shape.decimal);
        self.shape.notes.extend(shape.notes);
        Ok(order)
    }
}

impl Shape {
    fn places_in(&self, other: &Self) -> Result<Vec<usize>, String> {
        if self.is_array != other.is_array || self.indices.is_some() != other.indices.is_some() {
            return Err("their formats differ".into());
        }
        if self.names == other.names {
            return Ok((0..self.names.len()).collect());
        }
        if !(self.header && other.header) {
            let [first, own] = [self, other].map(|shape| shape.names.len());
            return Err(format!(
                "it has {own} columns, and that has {first}, or only one has a header"
            ));
        }
        let place = |name: &String| {
            let found = other.names.iter().position(|own| own == name);
            found.ok_or_else(|| format!("it has no column `{name}`"))
        };
        let order = self.names.iter().map(place).collect::<Result<_, _>>()?;
        match other.names.iter().find(|name| !self.names.contains(name)) {
            Some(name) => Err(format!("that has no column `{name}`")),
            None => Ok(order),
        }
    }
}
