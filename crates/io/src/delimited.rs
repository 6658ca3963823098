//! CSV, TSV and the like.

use std::io::Read;

use memchr::{memchr, memchr_iter};

use crate::{
    Decimal, Fault, ReadOptions,
    block::{Block, Cells, Entries, copy},
    cell::{Packer, trim},
    chunks::{Chunks, Scratch},
    dialect::{self, Dialect},
    error::{Located, excerpt},
    table::Shape,
};

/// The lines from which the dialect is worked out.
const SAMPLE: usize = 200;
/// The most fields of a row that a message quotes.
const QUOTED_FIELDS: usize = 20;

pub(crate) fn read(
    mut chunks: Chunks<impl Read + Send>,
    options: &ReadOptions,
) -> Result<(Shape, Vec<Block>), Located> {
    let sample = chunks.peek(SAMPLE)?;
    let dialect = Dialect::of(sample, options)?;
    let lines_before = memchr_iter(b'\n', &sample[..dialect.skip]).count();
    chunks.skip(dialect.skip);
    chunks.quoted_with = Some(dialect.delimiter);
    let blocks = chunks.parse(lines_before, |text, scratch| parse(&dialect, text, scratch))?;
    let mut shape = dialect.shape;
    shape.notes.extend(note_on_empty_rows(&blocks));
    Ok((shape, blocks))
}

/// Empty rows above the last row of data shift every later prediction, so they are pointed out.
fn note_on_empty_rows(blocks: &[Block]) -> Option<String> {
    let line = |block: &Block, line: &u32| block.lines_before + *line as usize;
    let last = blocks
        .iter()
        .rev()
        .find_map(|block| Some(line(block, block.lines.last()?)))?;
    let empty = blocks
        .iter()
        .flat_map(|block| block.empty_rows.iter().map(|k| line(block, k)));
    let mut empty = empty.take_while(|&line| line < last);
    Some(match (empty.next()?, empty.count()) {
        (first, 0) => format!("line {first} has only empty cells, and is not a row"),
        (first, more) => {
            format!("line {first} and {more} more have only empty cells, and are not rows")
        }
    })
}

fn parse(dialect: &Dialect, text: &[u8], scratch: &mut Scratch) -> Result<Block, Located> {
    scratch.cells.clear();
    let mut rows = Rows {
        dialect,
        cells: &mut scratch.cells,
        lines: Vec::new(),
        empty_rows: Vec::new(),
        packer: Packer::default(),
    };
    if memchr(b'"', text).is_none() && dialect.delimiter != b' ' {
        rows.unquoted(text)?;
    } else {
        rows.quoted(text)?;
    }
    let cells = Cells::Owned(copy(rows.cells)?);
    let mut block = Block::new(rows.lines, cells, rows.packer.texts, Entries::default());
    block.empty_rows = rows.empty_rows;
    Ok(block)
}

struct Rows<'a> {
    dialect: &'a Dialect,
    cells: &'a mut Vec<f64>,
    lines: Vec<u32>,
    empty_rows: Vec<u32>,
    packer: Packer,
}

impl Rows<'_> {
    fn quoted(&mut self, text: &[u8]) -> Result<(), Located> {
        let delimiter = self.dialect.delimiter;
        let mut reader = dialect::reader(delimiter, text);
        let mut record = csv::ByteRecord::new();
        while reader.read_byte_record(&mut record).unwrap_or(false) {
            let breaks = memchr_iter(b'\n', record.as_slice()).count();
            let line = reader.position().line() as usize - 1 - breaks;
            self.push(line, || dialect::fields(&record, delimiter))?;
        }
        Ok(())
    }

    /// Without quotes a row is a line and a field ends at the separator, so numbers are read in place.
    fn unquoted(&mut self, text: &[u8]) -> Result<(), Located> {
        let Dialect {
            delimiter,
            decimal,
            shape,
            ..
        } = self.dialect;
        let plain = *decimal != Some(Decimal::Comma) && shape.verbatim.is_empty();
        let mut start = 0;
        for (index, end) in memchr_iter(b'\n', text).enumerate() {
            if plain && self.push_plain(&text[start..], end - start) {
                self.lines.push(index as u32 + 1);
            } else {
                self.push(index + 1, || {
                    text[start..end].split(|byte| byte == delimiter)
                })?;
            }
            start = end + 1;
        }
        Ok(())
    }

    /// Adds the line of `length` at the start of `text` if it is a full row with a plain number
    /// in it, and otherwise changes nothing.
    #[inline]
    fn push_plain(&mut self, text: &[u8], length: usize) -> bool {
        let Dialect {
            delimiter, decimal, ..
        } = *self.dialect;
        let columns = self.dialect.shape.names.len();
        let cells_before = self.cells.len();
        let mut at = 0;
        let mut has_number = false;
        for _ in 0..columns {
            if at > length {
                break;
            }
            match fast_float2::parse_partial::<f64, _>(&text[at..]) {
                Ok((number, used)) if text[at + used] == delimiter || at + used == length => {
                    self.cells.push(number);
                    at += used + 1;
                    has_number = true;
                }
                _ => {
                    let used = memchr(delimiter, &text[at..length]).unwrap_or(length - at);
                    let Ok(cell) = self.packer.cell(&text[at..at + used], decimal) else {
                        break;
                    };
                    self.cells.push(cell);
                    at += used + 1;
                }
            }
        }
        let is_whole = has_number && at == length + 1 && self.cells.len() == cells_before + columns;
        if !is_whole {
            self.cells.truncate(cells_before);
        }
        is_whole
    }

    /// Adds a row, unless it is blank. Empty cells past the last column are dropped.
    fn push<'t, I: Iterator<Item = &'t [u8]>>(
        &mut self,
        line: usize,
        fields: impl Fn() -> I,
    ) -> Result<(), Located> {
        let Dialect { decimal, shape, .. } = self.dialect;
        let columns = shape.names.len();
        let is_empty = |field: &[u8]| trim(field).is_ok_and(str::is_empty);
        if fields().all(is_empty) {
            if fields().count() >= columns {
                self.empty_rows.push(line as u32);
            }
            return Ok(());
        }

        let cells_before = self.cells.len();
        let mut rest = fields();
        for field in rest.by_ref().take(columns) {
            let cell = self.packer.cell(field, *decimal);
            self.cells.push(cell.map_err(|fault| fault.at(line))?);
        }
        if self.cells.len() < cells_before + columns || !rest.all(is_empty) {
            return Err(self.ragged(fields()).at(line));
        }
        for field in shape
            .verbatim
            .iter()
            .filter_map(|&column| fields().nth(column))
        {
            let text = trim(field).map_err(|fault| fault.at(line))?;
            self.cells.push(self.packer.text(text));
        }
        self.lines.push(line as u32);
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
