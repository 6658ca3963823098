//! How a delimited file is laid out: its separator, its decimal mark and where its rows begin.

use rustc_hash::FxHashSet;

use crate::{
    Fault, ReadOptions,
    cell::{is_code, trim},
    decimal::Evidence,
    error::Located,
    fold,
    header::{Judge, Line, has_row_names, name_columns},
    lexicon::Lexicon,
    separator::{reader, separator, squeezed},
    table::{Doubt, Shape},
};

pub(crate) struct Dialect {
    pub(crate) delimiter: u8,
    pub(crate) lexicon: Lexicon,
    /// For each column, whether `1.234` there may be in thousands, as it is in most files that `;`
    /// separates. The whole file must then show that it is not. It is empty if there is no doubt.
    pub(crate) doubted_points: Vec<bool>,
    /// The lines before the first row of data, from the start of the sample.
    pub(crate) skip: usize,
    /// The cells of the header as it stands, or none.
    pub(crate) header: Vec<String>,
    pub(crate) shape: Shape,
}

impl Dialect {
    /// Works it out from the first lines, which follow those that the options skip.
    pub(crate) fn of(sample: &[u8], options: &ReadOptions) -> Result<Self, Located> {
        let delimiter = options
            .delimiter
            .unwrap_or_else(|| separator(sample, &options.known_names));
        let lines = split(sample, delimiter)?;
        let evidence = decimal_evidence(&lines, |_| true);
        let lexicon = Lexicon {
            decimal: match options.decimal {
                None => evidence.verdict(delimiter)?,
                given => given,
            },
            marks: options.na.clone(),
        };
        let judge = Judge {
            lexicon: &lexicon,
            options,
        };
        let top = judge.top(&lines, delimiter);
        let (first, rest) = lines[top.titles..].split_first().ok_or(Fault::Empty)?;

        let has_header = top.verdict.is_header;
        let mut shape = columns(first, rest, has_header, &lexicon)?;
        let line = options.skip + first.number;
        if top.titles > 0 {
            let note = format!("the table starts at line {line}; the text above it is skipped");
            shape.notes.push(note);
        }
        shape
            .doubts
            .extend((!top.verdict.is_sure).then(|| Doubt::of_header(line, has_header)));
        let rows = &lines[top.titles + usize::from(has_header)..];
        shape.verbatim = verbatim_columns(&shape, rows, &lexicon, options);
        shape.decimal = lexicon.decimal;
        let doubted_points = doubted_points(&shape, rows, delimiter, options);
        shape.doubts_points = !doubted_points.is_empty();
        Ok(Self {
            delimiter,
            doubted_points,
            lexicon,
            skip: if has_header {
                first.last
            } else {
                first.number - 1
            },
            header: if has_header {
                first.cells[..first.reach()].to_vec()
            } else {
                Vec::new()
            },
            shape,
        })
    }
}

fn split(sample: &[u8], delimiter: u8) -> Result<Vec<Line>, Located> {
    let text = squeezed(sample, delimiter);
    let mut reader = reader(delimiter, &text[..]);
    let mut record = csv::ByteRecord::new();
    let mut lines = Vec::new();
    while reader.read_byte_record(&mut record).unwrap_or(false) {
        let last = reader.position().line() as usize - 1;
        let breaks = memchr::memchr_iter(b'\n', record.as_slice()).count();
        // A quote that is open at the sample's end holds the last line break too.
        let number = (last - breaks).max(1);
        if record.len() > crate::MAX_COLUMNS {
            return Err(Fault::TooManyColumns(record.len()).at(number));
        }
        let cells = record.iter().map(|field| trim(field).map(str::to_owned));
        let mut cells: Vec<_> = cells
            .collect::<Result<_, _>>()
            .map_err(|fault| fault.at(number))?;
        // NumPy writes its header as a comment.
        if delimiter == b' ' && cells.len() > 1 && cells[0] == "#" {
            cells[0] = format!("# {}", cells.remove(1));
        }
        let line = Line {
            number,
            last,
            cells,
        };
        if line.filled() > 0 {
            lines.push(line);
        }
    }
    Ok(lines)
}

fn decimal_evidence(lines: &[Line], counts: impl Fn(usize) -> bool) -> Evidence {
    let mut evidence = Evidence::default();
    for line in lines {
        for (_, cell) in line
            .cells
            .iter()
            .enumerate()
            .filter(|&(column, _)| counts(column))
        {
            evidence.add(line.number, cell);
        }
    }
    evidence
}

/// A date or a code such as `03.05` settles nothing, so only the columns of numbers count.
fn doubted_points(shape: &Shape, rows: &[Line], delimiter: u8, options: &ReadOptions) -> Vec<bool> {
    let may_have_commas = delimiter == b';' || options.expects_decimal_comma && delimiter != b',';
    if shape.decimal.is_some() || !may_have_commas {
        return Vec::new();
    }
    let counts = columns_of_numbers(shape, options);
    if decimal_evidence(rows, |column| counts.get(column) == Some(&true)).shows_a_point() {
        return Vec::new();
    }
    counts
}

/// For each column, whether it may be used as numbers.
fn columns_of_numbers(shape: &Shape, options: &ReadOptions) -> Vec<bool> {
    let mut are_numbers = vec![true; shape.names.len()];
    if let (Some(only), true) = (&options.only_numbers, shape.header) {
        let only: FxHashSet<String> = only.iter().map(|name| fold(name)).collect();
        for (column, name) in shape.names.iter().enumerate() {
            let number = (column + 1).to_string();
            are_numbers[column] = only.contains(&fold(name)) || only.contains(&number);
        }
    }
    for name in &options.not_numbers {
        if let Some(column) = shape.find(name) {
            are_numbers[column] = false;
        }
    }
    are_numbers
}

/// The columns of a table whose `first` line may be its header. Empty ones at the end are left out.
fn columns(
    first: &Line,
    rest: &[Line],
    has_header: bool,
    lexicon: &Lexicon,
) -> Result<Shape, Fault> {
    let mut cells = first.cells.clone();
    // R leaves the column of row names out of the header.
    if has_header && has_row_names(first, rest, lexicon) {
        cells.insert(0, String::new());
    }
    let reach = rest.iter().map(Line::reach).max().unwrap_or(0);
    let own_reach = first.reach() + cells.len() - first.cells.len();
    let mut shape = Shape::numbered(own_reach.max(reach.min(cells.len())))?;
    if has_header {
        name_columns(&mut shape, &cells);
    }
    Ok(shape)
}

/// Those that the options name, and those whose first `rows` hold codes, or numerals among texts.
fn verbatim_columns(
    shape: &Shape,
    rows: &[Line],
    lexicon: &Lexicon,
    options: &ReadOptions,
) -> Vec<usize> {
    let named: Vec<usize> = options
        .verbatim
        .iter()
        .filter_map(|name| shape.find(name))
        .collect();
    let is_kept = |column: &usize| {
        let cells = || rows.iter().filter_map(|row| row.cells.get(*column));
        let numerals = || cells().filter(|cell| lexicon.is_number(cell));
        named.contains(column)
            || cells().any(|cell| is_code(cell) && lexicon.is_number(cell))
            || cells().any(|cell| lexicon.is_text(cell)) && numerals().next().is_some()
    };
    (0..shape.names.len()).filter(is_kept).collect()
}
