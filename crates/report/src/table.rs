//! A table of a page, and the width under which its rows are stacked. Widths are in ems.

use serde::Serialize;

use crate::measure::{self, BOLD_WIDENING};

/// A text up to this wide, such as a number or an interval, stays on one line. A wider one wraps,
/// in a column that is at least this wide.
pub(crate) const WRAPPING_WIDTH: f64 = 11.0;
/// The space after each column.
pub(crate) const COLUMN_GAP: f64 = 1.0;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Table {
    pub(crate) title: Option<String>,
    /// Empty if no column has a name.
    header: Vec<Cell>,
    rows: Vec<Vec<Cell>>,
    /// For each row, the id of the section to which its first cell links. There may be none.
    pub(crate) links: Vec<String>,
    /// The room that its columns need side by side.
    pub(crate) least_width: u32,
}

#[derive(Clone, Debug, Serialize)]
struct Cell {
    text: String,
    /// Whether it may break anywhere, even within a word.
    is_long: bool,
    #[serde(skip)]
    least_width: f64,
}

impl Table {
    /// The first row is the header. `None` if there is no other.
    pub(crate) fn new(rows: Vec<Vec<String>>) -> Option<Self> {
        let mut rows = rows.into_iter();
        let mut header: Vec<Cell> = rows.next()?.into_iter().map(Cell::of_header).collect();
        if header.iter().all(|cell| cell.text.is_empty()) {
            header.clear();
        }
        let cells = |row: Vec<String>| row.into_iter().map(Cell::of_body).collect();
        let rows: Vec<Vec<Cell>> = rows.map(cells).collect();
        (!rows.is_empty()).then(|| Self {
            title: None,
            least_width: least_width(&header, &rows),
            header,
            rows,
            links: Vec::new(),
        })
    }
}

impl Cell {
    /// A column's name is bold, and may break between its words.
    fn of_header(text: String) -> Self {
        let unbroken_width = measure::widest_word(&text) * BOLD_WIDENING;
        Self::new(text, unbroken_width)
    }

    fn of_body(text: String) -> Self {
        let unbroken_width = measure::width(&text);
        Self::new(text, unbroken_width)
    }

    fn new(text: String, unbroken_width: f64) -> Self {
        Self {
            text,
            is_long: unbroken_width > WRAPPING_WIDTH,
            least_width: unbroken_width.min(WRAPPING_WIDTH),
        }
    }
}

fn least_width(header: &[Cell], rows: &[Vec<Cell>]) -> u32 {
    let all_rows = || rows.iter().map(Vec::as_slice).chain([header]);
    let columns = all_rows().map(<[Cell]>::len).max().unwrap_or(0);
    let column_width = |column: usize| {
        let cells = all_rows().filter_map(|row| row.get(column));
        cells.map(|cell| cell.least_width).fold(0.0, f64::max) + COLUMN_GAP
    };
    (0..columns).map(column_width).sum::<f64>().ceil() as u32
}
