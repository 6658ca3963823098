//! How a delimited file is laid out: its separator, its decimal mark and where its rows begin.

use std::io::Read;

use memchr::memchr_iter;

use crate::{
    Decimal, Fault, ReadOptions, Value,
    cell::{interpret, trim},
    error::Located,
    header::{Line, Top, has_row_names, name_columns},
    table::Shape,
};

/// The sniffer's time grows with its input. It sees the first few lines, and more if they are short.
const LEAST_SNIFFED_LINES: usize = 8;
const MOST_SNIFFED_LINES: usize = 20;
const SNIFFED_BYTES: usize = 4096;

pub(crate) struct Dialect {
    pub(crate) delimiter: u8,
    /// `None` if nothing settles it. A point is then the mark, and digits are not grouped.
    pub(crate) decimal: Option<Decimal>,
    /// The bytes before the first row of data.
    pub(crate) skip: usize,
    pub(crate) shape: Shape,
}

pub(crate) fn reader<R: Read>(delimiter: u8, text: R) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(1 << 16);
    builder
        .terminator(csv::Terminator::Any(b'\n'))
        .from_reader(text)
}

/// A record's fields. Spaces that line columns up separate only once.
pub(crate) fn fields(record: &csv::ByteRecord, delimiter: u8) -> impl Iterator<Item = &[u8]> {
    record
        .iter()
        .filter(move |field| delimiter != b' ' || !field.trim_ascii().is_empty())
}

impl Dialect {
    /// Works it out from the first lines.
    pub(crate) fn of(sample: &[u8], options: &ReadOptions) -> Result<Self, Located> {
        let delimiter = options.delimiter.unwrap_or_else(|| separator(sample));
        let lines = split(sample, delimiter)?;
        let decimal = match options.decimal {
            None => decimal_mark(&lines, delimiter)?,
            given => given,
        };
        let Top { titles, has_header } = Top::of(&lines, delimiter, decimal, options.header);
        let (titles, lines) = lines.split_at(titles);
        let (first, rest) = lines.split_first().ok_or(Fault::Empty)?;

        let mut cells = first.cells.clone();
        // R leaves the column of row names out of the header.
        if has_header && has_row_names(first, rest, decimal) {
            cells.insert(0, String::new());
        }
        let reach = rest.iter().map(Line::reach).max().unwrap_or(0);
        let own_reach = first.reach() + cells.len() - first.cells.len();
        let mut shape = Shape::numbered(own_reach.max(reach.min(cells.len())))?;
        if has_header {
            name_columns(&mut shape, &cells);
        }
        let skip = if has_header { first.end } else { first.start };
        if !titles.is_empty() {
            shape.notes.push(format!(
                "the table starts at line {}; the text above it is skipped",
                first.number
            ));
        }
        shape.verbatim = options
            .verbatim
            .iter()
            .filter_map(|column| shape.find(column))
            .collect();
        Ok(Self {
            delimiter,
            decimal,
            skip,
            shape,
        })
    }
}

/// The lines at the start of `sample` that the sniffer sees.
fn sniffed_lines(sample: &[u8]) -> &[u8] {
    let is_seen = |&(line, end): &(usize, usize)| {
        line < LEAST_SNIFFED_LINES || line < MOST_SNIFFED_LINES && end < SNIFFED_BYTES
    };
    let ends = memchr_iter(b'\n', sample).enumerate().take_while(is_seen);
    &sample[..ends.last().map_or(0, |(_, end)| end + 1)]
}

fn separator(sample: &[u8]) -> u8 {
    let lines = sniffed_lines(sample);
    let sniffed = csv_nose::Sniffer::new()
        .sniff_bytes(lines)
        .map(|found| found.dialect.delimiter);
    // The sniffer passes over spaces where the header is a field short or long, as R's and NumPy's are.
    let last = lines
        .trim_ascii()
        .rsplit(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    let usual = if last.trim_ascii().contains(&b' ') && !lines.contains(&b',') {
        b' '
    } else {
        b','
    };
    sniffed
        .ok()
        .filter(|mark| b";\t| ".contains(mark) && lines.contains(mark))
        .unwrap_or(usual)
}

fn split(sample: &[u8], delimiter: u8) -> Result<Vec<Line>, Located> {
    let mut reader = reader(delimiter, sample);
    let mut record = csv::ByteRecord::new();
    let mut lines = Vec::new();
    while reader.read_byte_record(&mut record).unwrap_or(false) {
        let (start, number) = record
            .position()
            .map_or((0, 1), |at| (at.byte() as usize, at.line() as usize));
        let number = number
            + sample[start..]
                .iter()
                .take_while(|&&byte| byte == b'\n')
                .count();
        if record.len() > crate::MAX_COLUMNS {
            return Err(Fault::TooManyColumns(record.len()).at(number));
        }
        let cells = fields(&record, delimiter).map(|field| trim(field).map(str::to_owned));
        let mut cells: Vec<_> = cells
            .collect::<Result<_, _>>()
            .map_err(|fault| fault.at(number))?;
        // NumPy writes its header as a comment.
        if delimiter == b' ' && cells.len() > 1 && cells[0] == "#" {
            cells[0] = format!("# {}", cells.remove(1));
        }
        let end = reader.position().byte() as usize;
        let line = Line {
            start,
            end,
            number,
            cells,
        };
        if line.filled() > 0 {
            lines.push(line);
        }
    }
    Ok(lines)
}

/// A mark with three digits after it may group thousands, so only other uses count as evidence.
fn decimal_mark(lines: &[Line], delimiter: u8) -> Result<Option<Decimal>, Located> {
    let cells = || {
        lines
            .iter()
            .flat_map(|line| line.cells.iter().map(|cell| (line.number, cell)))
    };
    let marked = |mark: char, decimal| {
        let is_number =
            move |cell: &str| matches!(interpret(cell, Some(decimal)), Value::Number(_));
        cells().filter(move |(_, cell)| cell.contains(mark) && is_number(cell))
    };
    if marked('.', Decimal::Point).any(|(_, cell)| !may_group(cell, '.')) {
        // Where commas do not separate, a column with decimal commas may stand beside this one.
        let grouped = marked('.', Decimal::Point).any(|(_, cell)| cell.contains(','));
        return Ok((delimiter == b',' || grouped).then_some(Decimal::Point));
    }
    if marked(',', Decimal::Comma).any(|(_, cell)| !may_group(cell, ',')) {
        return Ok(Some(Decimal::Comma));
    }
    let point = marked('.', Decimal::Point)
        .next()
        .filter(|_| delimiter == b';');
    match marked(',', Decimal::Comma).next().or(point) {
        Some((line, cell)) => Err(Fault::AmbiguousDecimal(cell.clone()).at(line)),
        None => Ok(None),
    }
}

/// Whether `mark` stands where it could separate thousands, as in `12,345`.
fn may_group(cell: &str, mark: char) -> bool {
    let digits = cell.trim_start_matches(['+', '-']);
    let (before, after) = digits.split_once(mark).unwrap_or_default();
    (1..=3).contains(&before.len())
        && !before.starts_with('0')
        && after.len() == 3
        && after.bytes().all(|byte| byte.is_ascii_digit())
}
