//! CSV, TSV and the like.

use std::io::Read;

use memchr::{memchr, memchr_iter};

use crate::{
    Fault, ReadOptions, Value,
    block::{Block, Cells, Entries, Spellings, copy},
    cell::{Packer, trim},
    chunks::{Chunks, Scratch},
    dialect::Dialect,
    error::{Located, excerpt},
    reader::{Extent, Piece, Reader},
    remarks::{FileRemarks, Remarks},
    separator::{reader, squeezed},
};

/// The lines from which the dialect is worked out.
const SAMPLE: usize = 200;
/// The most fields of a row that a message quotes.
const QUOTED_FIELDS: usize = 20;

pub(crate) struct Delimited<R> {
    chunks: Chunks<R>,
    dialect: Dialect,
    remarks: FileRemarks,
}

impl<R: Read + Send> Delimited<R> {
    pub(crate) fn new(mut chunks: Chunks<R>, options: &ReadOptions) -> Result<Self, Located> {
        let sample = chunks.peek(SAMPLE)?;
        let dialect = Dialect::of(sample, options).map_err(|fault| fault.after(options.skip))?;
        chunks.skip_lines(dialect.skip)?;
        chunks.quoted_with = Some(dialect.delimiter);
        Ok(Self {
            chunks,
            dialect,
            remarks: FileRemarks::default(),
        })
    }
}

impl<R: Read + Send> Reader for Delimited<R> {
    fn read(&mut self, extent: Extent) -> Result<Piece, Located> {
        let dialect = &self.dialect;
        let mut blocks = Vec::new();
        for (block, remarks) in self
            .chunks
            .parse(extent, |text, scratch| parse(dialect, text, scratch))?
        {
            self.remarks.add(&block, &remarks);
            blocks.push(block);
        }
        let is_last = self.chunks.is_spent();
        let mut shape = dialect.shape.clone();
        if is_last {
            shape
                .notes
                .extend(self.remarks.finish(is_wordy(&dialect.header))?);
        } else {
            shape.notes.clear();
        }
        Ok(Piece {
            shape,
            blocks,
            is_last,
        })
    }
}

/// Whether a row that repeats this header cannot be data by chance, as `0,1` or a lone word can.
fn is_wordy(header: &[String]) -> bool {
    header.len() > 1 && header.iter().any(|cell| cell.contains(char::is_alphabetic))
}

fn parse(
    dialect: &Dialect,
    text: &[u8],
    scratch: &mut Scratch,
) -> Result<(Block, Remarks), Located> {
    scratch.cells.clear();
    let mut rows = Rows {
        dialect,
        cells: &mut scratch.cells,
        spellings: Spellings::of(dialect.shape.verbatim.clone()),
        lines: Vec::new(),
        remarks: Remarks::default(),
        packer: Packer::default(),
    };
    if memchr(b'"', text).is_none() && dialect.delimiter != b' ' {
        rows.unquoted(text)?;
    } else {
        rows.quoted(&squeezed(text, dialect.delimiter))?;
    }
    let cells = Cells::Owned(copy(rows.cells)?);
    let block = Block::new(rows.lines, cells, rows.packer.texts, Entries::default());
    Ok((block.with_spellings(rows.spellings), rows.remarks))
}

struct Rows<'a> {
    dialect: &'a Dialect,
    cells: &'a mut Vec<f64>,
    spellings: Spellings,
    lines: Vec<u32>,
    remarks: Remarks,
    packer: Packer,
}

impl Rows<'_> {
    fn quoted(&mut self, text: &[u8]) -> Result<(), Located> {
        let mut reader = reader(self.dialect.delimiter, text);
        let mut record = csv::ByteRecord::new();
        while reader.read_byte_record(&mut record).unwrap_or(false) {
            let breaks = memchr_iter(b'\n', record.as_slice()).count();
            let line = (reader.position().line() as usize).saturating_sub(1 + breaks);
            self.push(line, || record.iter())?;
        }
        Ok(())
    }

    /// Without quotes a row is a line and a field ends at the separator, so numbers are read in place.
    fn unquoted(&mut self, text: &[u8]) -> Result<(), Located> {
        let dialect = self.dialect;
        let is_plain = dialect.lexicon.has_plain_numbers()
            && (dialect.doubted_points.is_empty() || memchr(b'.', text).is_none());
        let header = dialect
            .header
            .join(&char::from(dialect.delimiter).to_string());
        let mut start = 0;
        for (index, end) in memchr_iter(b'\n', text).enumerate() {
            let line = &text[start..end];
            let is_header = line.trim_ascii_end() == header.as_bytes();
            if is_plain && !is_header && self.push_plain(&text[start..], line.len()) {
                self.lines.push(index as u32 + 1);
            } else {
                self.push(index + 1, || line.split(|&byte| byte == dialect.delimiter))?;
            }
            start = end + 1;
        }
        Ok(())
    }

    /// Adds the line of `length` at the start of `text` if it is a full row with a plain number
    /// in it, and otherwise changes nothing.
    #[inline]
    fn push_plain(&mut self, text: &[u8], length: usize) -> bool {
        let cells_before = self.cells.len();
        let spellings_before = self.spellings.cells.len();
        let is_whole = self.try_plain(text, length) == Some(true);
        if !is_whole {
            self.cells.truncate(cells_before);
            self.spellings.cells.truncate(spellings_before);
        }
        is_whole
    }

    /// Whether the line has a plain number, unless it is not a full row.
    #[inline]
    fn try_plain(&mut self, text: &[u8], length: usize) -> Option<bool> {
        let dialect = self.dialect;
        let delimiter = dialect.delimiter;
        let mut verbatim = dialect.shape.verbatim.iter().copied();
        let mut next_verbatim = verbatim.next();
        let mut at = 0;
        let mut has_number = false;
        for column in 0..dialect.shape.names.len() {
            let rest = text.get(at..length)?;
            let used = match fast_float2::parse_partial::<f64, _>(&text[at..]) {
                Ok((number, used))
                    if number.is_finite()
                        && rest.get(used).is_none_or(|&next| next == delimiter) =>
                {
                    self.cells.push(number);
                    has_number = true;
                    used
                }
                _ => {
                    let used = memchr(delimiter, rest).unwrap_or(rest.len());
                    self.cells
                        .push(self.packer.cell(&rest[..used], &dialect.lexicon).ok()?);
                    used
                }
            };
            if next_verbatim == Some(column) {
                self.push_spelling(&rest[..used]).ok()?;
                next_verbatim = verbatim.next();
            }
            at += used + 1;
        }
        (at == length + 1).then_some(has_number)
    }

    fn push_spelling(&mut self, field: &[u8]) -> Result<(), Fault> {
        let cell = self.packer.value(Value::as_typed(trim(field)?));
        self.spellings.cells.push(cell);
        Ok(())
    }

    /// Adds a row, unless it is blank or the header again. Empty cells past the last column are
    /// dropped.
    fn push<'t, I: Iterator<Item = &'t [u8]>>(
        &mut self,
        line: usize,
        fields: impl Fn() -> I,
    ) -> Result<(), Located> {
        let dialect = self.dialect;
        let columns = dialect.shape.names.len();
        let is_empty = |field: &[u8]| trim(field).is_ok_and(str::is_empty);
        if fields().all(is_empty) {
            if fields().count() >= columns {
                self.remarks.empty_rows.push(line);
            }
            return Ok(());
        }
        if repeats(&dialect.header, fields()) {
            self.remarks.headers.push(line);
            if is_wordy(&dialect.header) {
                return Ok(());
            }
        }

        let cells_before = self.cells.len();
        let mut rest = fields();
        for (column, field) in rest.by_ref().take(columns).enumerate() {
            self.push_cell(line, column, field)
                .map_err(|fault| fault.at(line))?;
        }
        if self.cells.len() < cells_before + columns || !rest.all(is_empty) {
            return Err(self.ragged(fields()).at(line));
        }
        self.lines.push(line as u32);
        Ok(())
    }

    #[inline]
    fn push_cell(&mut self, line: usize, column: usize, field: &[u8]) -> Result<(), Fault> {
        let dialect = self.dialect;
        self.cells.push(self.packer.cell(field, &dialect.lexicon)?);
        if dialect.shape.verbatim.binary_search(&column).is_ok() {
            self.push_spelling(field)?;
        }
        if dialect.doubted_points.get(column) == Some(&true) && !self.remarks.points.shows_a_point()
        {
            self.remarks.points.add(line, trim(field)?);
        }
        Ok(())
    }

    /// The fault of a row with this wrong number of fields.
    fn ragged<'t>(&self, mut fields: impl Iterator<Item = &'t [u8]>) -> Fault {
        let delimiter = self.dialect.delimiter;
        let quoted: Vec<&[u8]> = fields.by_ref().take(QUOTED_FIELDS).collect();
        Fault::Ragged {
            found: quoted.len() + fields.count(),
            expected: self.dialect.shape.names.len(),
            start: excerpt(&quoted.join(&delimiter)),
            delimiter: char::from(delimiter),
        }
    }
}

/// Whether a row begins with all the cells of a `header`.
fn repeats<'t>(header: &[String], mut fields: impl Iterator<Item = &'t [u8]>) -> bool {
    let mut is_next = |name: &String| {
        fields
            .next()
            .is_some_and(|field| trim(field).is_ok_and(|cell| cell == name))
    };
    !header.is_empty() && header.iter().all(&mut is_next)
}
