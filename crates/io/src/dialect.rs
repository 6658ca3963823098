//! How a delimited file is laid out: its separator, title lines, header and decimal mark.

use std::io::Read;

use memchr::memchr_iter;
use rustc_hash::FxHashSet;

use crate::{
    Decimal, Fault, ReadOptions, Value,
    cell::{interpret, trim},
    error::Located,
    table::Shape,
};

pub(crate) struct Dialect {
    pub(crate) delimiter: u8,
    pub(crate) decimal: Decimal,
    /// The bytes before the first row of data.
    pub(crate) skip: usize,
    pub(crate) shape: Shape,
}

pub(crate) fn reader<R: Read>(delimiter: u8, text: R) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).buffer_capacity(1 << 16);
    builder.terminator(csv::Terminator::Any(b'\n')).from_reader(text)
}

/// A record's fields. Spaces that line columns up separate only once.
pub(crate) fn fields(record: &csv::ByteRecord, delimiter: u8) -> impl Iterator<Item = &[u8]> {
    record.iter().filter(move |field| delimiter != b' ' || !field.trim_ascii().is_empty())
}

/// A row of the sample that is not blank.
struct Line {
    start: usize,
    number: usize,
    cells: Vec<String>,
}

impl Line {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The cells up to the last that is filled.
    fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

impl Dialect {
    /// Works it out from the first lines.
    pub(crate) fn of(sample: &[u8], options: &ReadOptions) -> Result<Self, Located> {
        let delimiter = options.delimiter.unwrap_or_else(|| separator(sample));
        let lines = split(sample, delimiter)?;
        let decimal = options.decimal.map_or_else(|| decimal_mark(&lines, delimiter), Ok)?;
        let (titles, lines) = lines.split_at(title_lines(&lines, decimal));
        let (first, rest) = lines.split_first().ok_or(Fault::Empty)?;

        let reach = rest.iter().map(Line::reach).max().unwrap_or(0);
        let mut shape = Shape::numbered(first.reach().max(reach.min(first.cells.len())))?;
        let mut skip = first.start;
        if options.header.unwrap_or_else(|| is_header(first, rest, decimal)) {
            name_columns(&mut shape, &first.cells);
            skip = rest.first().ok_or(Fault::Empty)?.start;
        }
        if !titles.is_empty() {
            shape.notes.push(format!(
                "the table starts at line {}; the text above it is skipped",
                first.number
            ));
        }
        shape.verbatim = options.verbatim.iter().filter_map(|column| shape.find(column)).collect();
        Ok(Self { delimiter, decimal, skip, shape })
    }
}

/// The sniffer's time grows with its input, so it sees about twenty lines.
fn separator(sample: &[u8]) -> u8 {
    let ends = memchr_iter(b'\n', sample).enumerate();
    let last = ends.take_while(|&(line, end)| line < 8 || line < 20 && end < 4096).last();
    let sniffed =
        csv_nose::Sniffer::new().sniff_bytes(&sample[..last.map_or(0, |line| line.1 + 1)]);
    let found = sniffed.ok().map(|metadata| metadata.dialect.delimiter);
    found.filter(|mark| b",;\t| ".contains(mark)).unwrap_or(b',')
}

fn split(sample: &[u8], delimiter: u8) -> Result<Vec<Line>, Located> {
    let (mut reader, mut record, mut lines) =
        (reader(delimiter, sample), csv::ByteRecord::new(), Vec::new());
    while reader.read_byte_record(&mut record).unwrap_or(false) {
        let (start, number) =
            record.position().map_or((0, 1), |at| (at.byte() as usize, at.line() as usize));
        let number = number + sample[start..].iter().take_while(|&&byte| byte == b'\n').count();
        if record.len() > crate::MAX_COLUMNS {
            return Err(Fault::TooManyColumns(record.len()).at(number));
        }
        let cells = fields(&record, delimiter).map(|field| trim(field).map(str::to_owned));
        let cells = cells.collect::<Result<_, _>>().map_err(|fault| fault.at(number))?;
        lines.extend(Some(Line { start, number, cells }).filter(|line| line.filled() > 0));
    }
    Ok(lines)
}

/// A mark with three digits after it may group thousands, so only other uses count as evidence.
fn decimal_mark(lines: &[Line], delimiter: u8) -> Result<Decimal, Located> {
    let cells = || lines.iter().flat_map(|line| line.cells.iter().map(|cell| (line.number, cell)));
    let marked = |mark: char, decimal| {
        let is_number = move |cell: &str| matches!(interpret(cell, decimal), Value::Number(_));
        cells().filter(move |(_, cell)| cell.contains(mark) && is_number(cell))
    };
    let may_group = |cell: &str, mark: char| {
        let (before, after) =
            cell.trim_start_matches(['+', '-']).split_once(mark).unwrap_or_default();
        (1..=3).contains(&before.len())
            && !before.starts_with('0')
            && after.len() == 3
            && after.bytes().all(|byte| byte.is_ascii_digit())
    };
    if marked('.', Decimal::Point).any(|(_, cell)| !may_group(cell, '.')) {
        return Ok(Decimal::Point);
    }
    if marked(',', Decimal::Comma).any(|(_, cell)| !may_group(cell, ',')) {
        return Ok(Decimal::Comma);
    }
    let point = marked('.', Decimal::Point).next().filter(|_| delimiter == b';');
    match marked(',', Decimal::Comma).next().or(point) {
        Some((line, cell)) => Err(Fault::AmbiguousDecimal(cell.clone()).at(line)),
        None => Ok(Decimal::Point),
    }
}

/// The leading lines that start with text and are much shorter than the table.
fn title_lines(lines: &[Line], decimal: Decimal) -> usize {
    let mut later: Vec<_> =
        lines[lines.len() / 2..].iter().map(|line| (line.filled(), line.cells.len())).collect();
    later.sort_unstable();
    let (filled, width) = later.get(later.len() / 2).copied().unwrap_or_default();
    let is_title = |line: &Line| {
        let short = 2 * line.filled() <= filled || line.filled() <= 2 && line.cells.len() < width;
        let start = line.cells.iter().find(|cell| !cell.is_empty());
        short && start.is_some_and(|cell| matches!(interpret(cell, decimal), Value::Text(_)))
    };
    let titles = lines.iter().take_while(|line| is_title(line)).count();
    // Without a header after them, they may be rows of data that are mostly empty.
    let headed =
        lines[titles..].split_first().is_some_and(|(first, rest)| is_header(first, rest, decimal));
    if headed {
        titles
    } else {
        lines[..titles].iter().take_while(|line| line.cells.len() < width).count()
    }
}

/// Whether the first row does not look like the rows below.
fn is_header(first: &Line, rest: &[Line], decimal: Decimal) -> bool {
    let values: Vec<Value> = first.cells.iter().map(|cell| interpret(cell, decimal)).collect();
    let has_numbers = values.iter().any(|value| matches!(value, Value::Number(_)));
    // pandas names the columns of an array 0, 1, 2, …
    let named = first.cells[..first.reach()].iter().skip_while(|cell| cell.is_empty());
    let counts =
        named.clone().count() > 2 && named.enumerate().all(|(k, cell)| *cell == k.to_string());
    let stands_out = |(column, value): (usize, &Value)| {
        let Value::Text(name) = value else { return false };
        let below = || rest.iter().filter_map(|line| line.cells.get(column));
        let lead: i32 = below()
            .map(|cell| match interpret(cell, decimal) {
                Value::Number(_) => 1,
                Value::Text(_) => -1,
                Value::Missing => 0,
            })
            .sum();
        // Beside numbers, `12.3x` is a slip in a row of data, not a name.
        let slip =
            has_numbers && name.starts_with(|c: char| c.is_ascii_digit() || "+-.#".contains(c));
        let unique = || below().all(|cell| !cell.eq_ignore_ascii_case(name));
        if lead > 0 { !slip } else { !has_numbers && unique() }
    };
    let increasing = || {
        let numbers =
            values.iter().filter_map(|v| if let Value::Number(x) = v { Some(x) } else { None });
        numbers.clone().count() > 2 && numbers.is_sorted_by(|a, b| a < b)
    };
    // Names such as years or wavelengths increase, and the label's name is none of its values.
    let new_level = |(column, value): (usize, &Value)| {
        let levels: FxHashSet<_> = rest.iter().filter_map(|line| line.cells.get(column)).collect();
        matches!(value, Value::Text(_))
            && 10 * levels.len() <= rest.len()
            && !levels.contains(&first.cells[column])
    };
    counts
        || values.iter().enumerate().any(stands_out)
        || increasing() && values.iter().enumerate().any(new_level)
}

/// Gives each column a name of its own.
fn name_columns(shape: &mut Shape, header: &[String]) {
    let mut taken = FxHashSet::default();
    shape.header = true;
    for (column, (name, cell)) in shape.names.iter_mut().zip(header).enumerate() {
        // NumPy writes its header as a comment.
        let cell = cell.strip_prefix("# ").filter(|_| column == 0).unwrap_or(cell);
        *name = cell.to_owned();
        if cell.is_empty() || cell.starts_with("Unnamed: ") {
            shape.unnamed.push(column);
            *name = format!("column {}", column + 1);
        }
        while !taken.insert(name.clone()) {
            *name = format!("{name} (column {})", column + 1);
        }
    }
}
