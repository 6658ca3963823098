//! Rows of text for a terminal.

/// A longer cell is shown whole, but no other is padded to match it.
const WIDEST_COLUMN: usize = 200;
/// From this count on, grouped digits are harder to read than an exponent.
const TRILLION: f64 = 1e12;

/// A file's text must not be able to steer the terminal.
pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Rows as text, with the columns lined up.
pub(crate) fn table(rows: &[Vec<String>]) -> String {
    let widths = column_widths(rows);
    let mut text = String::new();
    for row in rows {
        let pad = |(cell, &width): (&String, &usize)| format!("{:width$}", printable(cell));
        let cells: Vec<String> = row.iter().zip(&widths).map(pad).collect();
        text += cells.join("  ").trim_end();
        text.push('\n');
    }
    text
}

/// A row's last cell does not widen its column.
fn column_widths(rows: &[Vec<String>]) -> Vec<usize> {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        let inner = &row[..row.len().saturating_sub(1)];
        for (width, cell) in widths.iter_mut().zip(inner) {
            *width = cell.chars().count().clamp(*width, WIDEST_COLUMN);
        }
    }
    widths
}

/// A row of a table, from anything that can be shown.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;

/// A page takes a table's first row for its header, so rows that have none need a blank one.
pub(crate) fn under_a_blank_header(rows: &[Vec<String>]) -> Vec<Vec<String>> {
    [&[row!["", ""]], rows].concat()
}

/// A count with its digits grouped, or in exponent form.
pub(crate) fn grouped(count: f64) -> String {
    if count < TRILLION {
        indicatif::HumanCount(count as u64).to_string()
    } else {
        tuplewise_report::number(count)
    }
}
