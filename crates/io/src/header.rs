//! The top of a delimited file: its title lines, and the header that names its columns.

use rustc_hash::FxHashSet;

use crate::{Decimal, Value, cell::interpret, table::Shape};

/// How a comment begins. NumPy writes its header as one.
const COMMENT: &str = "# ";
/// Fewer numbers than this count up, or increase, by chance.
const LEAST_RUN: usize = 3;
/// A column is taken for a label if it has at least this many rows for each of its values.
const ROWS_PER_LEVEL: usize = 10;

/// A row of the sample that is not blank.
pub(crate) struct Line {
    /// Its first byte in the sample, and the byte after its last.
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) number: usize,
    pub(crate) cells: Vec<String>,
}

impl Line {
    pub(crate) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    fn is_comment(&self) -> bool {
        self.cells[0].starts_with(COMMENT)
    }

    /// The cells up to the last that is filled.
    pub(crate) fn reach(&self) -> usize {
        self.cells
            .iter()
            .rposition(|cell| !cell.is_empty())
            .map_or(0, |last| last + 1)
    }
}

/// What stands above the rows of data.
pub(crate) struct Top {
    /// The leading lines that start with text and are much shorter than the table, or are comments.
    pub(crate) titles: usize,
    /// Whether a header follows them.
    pub(crate) has_header: bool,
}

impl Top {
    /// Whether there is a header is worked out unless it is `given`.
    pub(crate) fn of(
        lines: &[Line],
        delimiter: u8,
        decimal: Option<Decimal>,
        given: Option<bool>,
    ) -> Self {
        let (filled, width) = usual_filled_and_width(lines);
        let looks_headed = |titles: usize| {
            let table = lines[titles..].split_first();
            table.is_some_and(|(first, rest)| is_header(first, rest, decimal))
        };
        let is_title = |&(at, line): &(usize, &Line)| {
            // A comment as wide as the table is its header, unless another header follows.
            let is_remark = line.is_comment() && (line.reach() != width || looks_headed(at + 1));
            let is_short =
                2 * line.filled() <= filled || line.filled() <= 2 && line.cells.len() < width;
            let start = line.cells.iter().find(|cell| !cell.is_empty());
            is_remark || is_short && start.is_some_and(|cell| is_text(cell, decimal))
        };
        let titles = lines.iter().enumerate().take_while(is_title).count();
        if looks_headed(titles) {
            let has_header = given.unwrap_or(true);
            return Self { titles, has_header };
        }

        // Without a header after them, they may be rows of data that are mostly empty.
        let is_narrow = |line: &&Line| line.cells.len() != width;
        let titles = lines[..titles].iter().take_while(is_narrow).count();
        // The last may also be a header that is too short. To skip it would lose the columns' names.
        match lines[..titles].last() {
            Some(last) if given != Some(false) && may_name(last, &lines[titles..], delimiter) => {
                Self {
                    titles: titles - 1,
                    has_header: true,
                }
            }
            _ => Self {
                titles,
                has_header: given.unwrap_or_else(|| looks_headed(titles)),
            },
        }
    }
}

/// The filled cells and all the cells of the median line, among the later half.
fn usual_filled_and_width(lines: &[Line]) -> (usize, usize) {
    let later = &lines[lines.len() / 2..];
    let mut sizes: Vec<_> = later
        .iter()
        .map(|line| (line.filled(), line.cells.len()))
        .collect();
    sizes.sort_unstable();
    sizes.get(sizes.len() / 2).copied().unwrap_or_default()
}

/// Whether a short line could be the names of the `rows` below it.
fn may_name(line: &Line, rows: &[Line], delimiter: u8) -> bool {
    let reach = rows.iter().map(Line::reach).max().unwrap_or(0);
    let has_several = line.filled() > 1 && delimiter != b' ';
    !line.is_comment() && (has_several || line.cells.len() + 1 >= reach)
}

fn is_text(cell: &str, decimal: Option<Decimal>) -> bool {
    matches!(interpret(cell, decimal), Value::Text(_))
}

/// Whether each row has one cell more than the header, and starts with a name or a whole number
/// of its own.
pub(crate) fn has_row_names(header: &Line, rows: &[Line], decimal: Option<Decimal>) -> bool {
    let mut seen = FxHashSet::default();
    let is_name = |cell: &str| cell.parse::<u64>().is_ok() || is_text(cell, decimal);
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
    let mut numbers = Vec::new();
    let mut names = Vec::new();
    for (column, cell) in first.cells.iter().enumerate() {
        match interpret(cell, decimal) {
            Value::Number(number) => numbers.push(number),
            Value::Text(text) => {
                let below = rest.iter().filter_map(|line| line.cells.get(column));
                let below = below.map(String::as_str).collect();
                names.push(Name { text, below });
            }
            Value::Missing => {}
        }
    }
    let is_beside_numbers = !numbers.is_empty();
    // Names such as years or wavelengths increase, and the label's name is none of its values.
    let are_increasing = numbers.len() >= LEAST_RUN && numbers.is_sorted_by(|a, b| a < b);
    counts_from_zero(first)
        || names
            .iter()
            .any(|name| name.stands_out(is_beside_numbers, decimal))
        || are_increasing && names.iter().any(|name| name.is_a_new_level(rest.len()))
}

/// pandas names the columns of an array 0, 1, 2, …
fn counts_from_zero(line: &Line) -> bool {
    let cells = line.cells[..line.reach()].iter();
    let named = cells.skip_while(|cell| cell.is_empty());
    named.clone().count() >= LEAST_RUN && named.enumerate().all(|(k, cell)| *cell == k.to_string())
}

/// A text in the first row, which may be its column's name.
struct Name<'a> {
    text: &'a str,
    below: Vec<&'a str>,
}

impl Name<'_> {
    fn stands_out(&self, is_beside_numbers: bool, decimal: Option<Decimal>) -> bool {
        let vote_for_numbers = |cell: &&str| match interpret(cell, decimal) {
            Value::Number(_) => 1,
            Value::Text(_) => -1,
            Value::Missing => 0,
        };
        if self.below.iter().map(vote_for_numbers).sum::<i32>() > 0 {
            // Beside numbers, `12.3x` is a slip in a row of data, not a name.
            let is_numeral = |c: char| c.is_ascii_digit() || "+-.#".contains(c);
            return !(is_beside_numbers && self.text.starts_with(is_numeral));
        }
        let recurs = self
            .below
            .iter()
            .any(|cell| cell.eq_ignore_ascii_case(self.text));
        !is_beside_numbers && !recurs
    }

    /// Whether the column has few values among this many `rows`, and the text is none of them.
    fn is_a_new_level(&self, rows: usize) -> bool {
        let levels: FxHashSet<&str> = self.below.iter().copied().collect();
        ROWS_PER_LEVEL * levels.len() <= rows && !levels.contains(self.text)
    }
}

/// Gives each column a name of its own.
pub(crate) fn name_columns(shape: &mut Shape, header: &[String]) {
    let mut taken = FxHashSet::default();
    shape.header = true;
    for (column, (name, cell)) in shape.names.iter_mut().zip(header).enumerate() {
        let cell = cell
            .strip_prefix(COMMENT)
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
