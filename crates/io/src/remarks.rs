//! What a delimited file holds beside its rows.

use crate::{Fault, block::Block, decimal::Evidence, error::Located};

/// Those of one chunk. Its lines count from its own start.
#[derive(Default)]
pub(crate) struct Remarks {
    /// The lines whose cells are all empty.
    pub(crate) empty_rows: Vec<usize>,
    /// The lines that repeat the header.
    pub(crate) headers: Vec<usize>,
    /// Its points, if the dialect doubts them.
    pub(crate) points: Evidence,
}

/// The first of some lines, and how many follow it.
#[derive(Clone, Copy, Default)]
struct Lines(Option<(usize, usize)>);

impl Lines {
    fn add(&mut self, line: usize) {
        self.0 = Some(self.0.map_or((line, 0), |(first, more)| (first, more + 1)));
    }
}

/// Those of all the chunks so far.
#[derive(Default)]
pub(crate) struct FileRemarks {
    empty_rows: Lines,
    /// Those above the last row of data. They shift every later prediction, so they are pointed out.
    inner_empty_rows: Lines,
    headers: Lines,
    shows_a_point: bool,
    doubtful_point: Option<(usize, String)>,
}

impl FileRemarks {
    pub(crate) fn add(&mut self, block: &Block, remarks: &Remarks) {
        let last_row = block.lines.last().map(|&line| line as usize);
        let inner = remarks
            .empty_rows
            .partition_point(|&line| Some(line) < last_row);
        let (above, below) = remarks.empty_rows.split_at(inner);
        above
            .iter()
            .for_each(|line| self.empty_rows.add(block.lines_before + line));
        if last_row.is_some() {
            self.inner_empty_rows = self.empty_rows;
        }
        below
            .iter()
            .for_each(|line| self.empty_rows.add(block.lines_before + line));

        for line in &remarks.headers {
            self.headers.add(block.lines_before + line);
        }
        self.shows_a_point |= remarks.points.shows_a_point();
        if let (None, Some((line, cell))) = (&self.doubtful_point, remarks.points.doubtful_point())
        {
            self.doubtful_point = Some((block.lines_before + line, cell.clone()));
        }
    }

    /// The notes on a whole file, unless nothing in it has settled a doubtful point.
    pub(crate) fn finish(&self, skips_headers: bool) -> Result<Vec<String>, Located> {
        if let (false, Some((line, cell))) = (self.shows_a_point, &self.doubtful_point) {
            return Err(Fault::AmbiguousDecimal(cell.clone()).at(*line));
        }
        let notes = [
            self.note_on_empty_rows(),
            self.note_on_headers(skips_headers),
        ];
        Ok(notes.into_iter().flatten().collect())
    }

    fn note_on_empty_rows(&self) -> Option<String> {
        Some(match self.inner_empty_rows.0? {
            (first, 0) => format!("line {first} has only empty cells, and is not a row"),
            (first, more) => {
                format!("line {first} and {more} more have only empty cells, and are not rows")
            }
        })
    }

    fn note_on_headers(&self, are_skipped: bool) -> Option<String> {
        let places = match self.headers.0? {
            (first, 0) => format!("line {first}"),
            (first, more) => format!("line {first} and {more} more"),
        };
        let fate = if are_skipped {
            "it is skipped there"
        } else {
            "it could be a row there, and is read as one"
        };
        Some(format!("the header is repeated on {places}; {fate}"))
    }
}
