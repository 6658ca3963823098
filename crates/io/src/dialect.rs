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

/// A row of the sample that is not blank.
struct Line {
    start: usize,
    end: usize,
    number: usize,
    cells: Vec<String>,
}

impl Line {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The cells up to the last that is filled.
    fn reach(&self) -> usize {
        self.cells
            .iter()
            .rposition(|cell| !cell.is_empty())
            .map_or(0, |last| last + 1)
    }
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
        let (titles, headed) = title_lines(&lines, delimiter, decimal, options.header);
        let (titles, lines) = lines.split_at(titles);
        let (first, rest) = lines.split_first().ok_or(Fault::Empty)?;

        let mut cells = first.cells.clone();
        // R leaves the column of row names out of the header.
        if headed && has_row_names(first, rest, decimal) {
            cells.insert(0, String::new());
        }
        let reach = rest.iter().map(Line::reach).max().unwrap_or(0);
        let own_reach = first.reach() + cells.len() - first.cells.len();
        let mut shape = Shape::numbered(own_reach.max(reach.min(cells.len())))?;
        if headed {
            name_columns(&mut shape, &cells);
        }
        let skip = if headed { first.end } else { first.start };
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

/// The sniffer's time grows with its input, so it sees about twenty lines.
fn separator(sample: &[u8]) -> u8 {
    let ends = memchr_iter(b'\n', sample).enumerate();
    let last = ends
        .take_while(|&(line, end)| line < 8 || line < 20 && end < 4096)
        .last();
    let lines = &sample[..last.map_or(0, |line| line.1 + 1)];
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
    let (mut reader, mut record, mut lines) = (
        reader(delimiter, sample),
        csv::ByteRecord::new(),
        Vec::new(),
    );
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
        lines.extend(
            Some(Line {
                start,
                end,
                number,
                cells,
            })
            .filter(|line| line.filled() > 0),
        );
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
    let may_group = |cell: &str, mark: char| {
        let (before, after) = cell
            .trim_start_matches(['+', '-'])
            .split_once(mark)
            .unwrap_or_default();
        (1..=3).contains(&before.len())
            && !before.starts_with('0')
            && after.len() == 3
            && after.bytes().all(|byte| byte.is_ascii_digit())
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

/// The number of leading lines that start with text and are much shorter than the table, or are
/// comments; and whether a header follows them, unless that is `given`.
fn title_lines(
    lines: &[Line],
    delimiter: u8,
    decimal: Option<Decimal>,
    given: Option<bool>,
) -> (usize, bool) {
    let mut later: Vec<_> = lines[lines.len() / 2..]
        .iter()
        .map(|line| (line.filled(), line.cells.len()))
        .collect();
    later.sort_unstable();
    let (filled, width) = later.get(later.len() / 2).copied().unwrap_or_default();
    let looks_headed = |titles: usize| {
        lines[titles..]
            .split_first()
            .is_some_and(|(first, rest)| is_header(first, rest, decimal))
    };
    let is_title = |&(at, line): &(usize, &Line)| {
        let short = 2 * line.filled() <= filled || line.filled() <= 2 && line.cells.len() < width;
        let start = line.cells.iter().find(|cell| !cell.is_empty());
        // A comment as wide as the table is its header, unless another header follows.
        let comment =
            line.cells[0].starts_with("# ") && (line.reach() != width || looks_headed(at + 1));
        comment
            || short && start.is_some_and(|cell| matches!(interpret(cell, decimal), Value::Text(_)))
    };
    let titles = lines.iter().enumerate().take_while(is_title).count();
    if looks_headed(titles) {
        return (titles, given.unwrap_or(true));
    }
    // Without a header after them, they may be rows of data that are mostly empty.
    let titles = lines[..titles]
        .iter()
        .take_while(|line| line.cells.len() != width)
        .count();
    // The last may also be a header that is too short. To skip it would lose the columns' names.
    let may_name = |line: &Line| {
        let reach = lines[titles..].iter().map(Line::reach).max().unwrap_or(0);
        let several = line.filled() > 1 && delimiter != b' ';
        !line.cells[0].starts_with("# ") && (several || line.cells.len() + 1 >= reach)
    };
    match lines[..titles].last() {
        Some(last) if given != Some(false) && may_name(last) => (titles - 1, true),
        _ => (titles, given.unwrap_or_else(|| looks_headed(titles))),
    }
}

/// Whether each row has one cell more than the header, and starts with a name or a whole number
/// of its own.
fn has_row_names(header: &Line, rows: &[Line], decimal: Option<Decimal>) -> bool {
    let mut seen = FxHashSet::default();
    let is_name = |cell: &str| {
        cell.parse::<u64>().is_ok() || matches!(interpret(cell, decimal), Value::Text(_))
    };
    header.cells.len() > 1
        && rows.iter().any(|row| row.reach() > header.cells.len())
        && rows.iter().all(|row| {
            row.cells.len() == header.cells.len() + 1
                && is_name(&row.cells[0])
                && seen.insert(&row.cells[0])
        })
}

/// Whether the first row does not look like the rows below.
fn is_header(first: &Line, rest: &[Line], decimal: Option<Decimal>) -> bool {
    let values: Vec<Value> = first
        .cells
        .iter()
        .map(|cell| interpret(cell, decimal))
        .collect();
    let has_numbers = values.iter().any(|value| matches!(value, Value::Number(_)));
    // pandas names the columns of an array 0, 1, 2, …
    let named = first.cells[..first.reach()]
        .iter()
        .skip_while(|cell| cell.is_empty());
    let counts =
        named.clone().count() > 2 && named.enumerate().all(|(k, cell)| *cell == k.to_string());
    let stands_out = |(column, value): (usize, &Value)| {
        let Value::Text(name) = value else {
            return false;
        };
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
        if lead > 0 {
            !slip
        } else {
            !has_numbers && unique()
        }
    };
    let increasing = || {
        let numbers = values.iter().filter_map(|v| {
            if let Value::Number(x) = v {
                Some(x)
            } else {
                None
            }
        });
        numbers.clone().count() > 2 && numbers.is_sorted_by(|a, b| a < b)
    };
    // Names such as years or wavelengths increase, and the label's name is none of its values.
    let new_level = |(column, value): (usize, &Value)| {
        let levels: FxHashSet<_> = rest
            .iter()
            .filter_map(|line| line.cells.get(column))
            .collect();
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
        let cell = cell
            .strip_prefix("# ")
            .filter(|_| column == 0)
            .unwrap_or(cell);
        *name = if cell.is_empty() {
            format!("column {}", column + 1)
        } else {
            cell.to_owned()
        };
        // pandas gives this name to an unnamed first column, which keeps it wherever it moves.
        if cell.is_empty() && column == 0 || cell.split('.').next() == Some("Unnamed: 0") {
            shape.row_names.push(column);
        }
        while !taken.insert(name.clone()) {
            *name = format!("{name} (column {})", column + 1);
        }
    }
}
