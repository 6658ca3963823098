//! What a caller can say of a file.

use rustc_hash::FxHashSet;

use crate::{fold, lexicon::number, table::Shape};

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decimal {
    /// `1234.5` or `1,234.5`.
    Point,
    /// `1234,5` or `1.234,5`.
    Comma,
}

impl Decimal {
    /// The number that a text is under this mark. Its digits may be grouped, as in `1,234.5`.
    pub fn parse(self, text: &str) -> Option<f64> {
        number(text, Some(self))
    }
}

/// Which comes first in a date such as `01/02/2013`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DateOrder {
    /// It is 1 February.
    DayFirst,
    /// It is 2 January.
    MonthFirst,
}

/// What to assume of a file. Whatever is left unset is told from its first lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The byte between the cells of a row.
    pub delimiter: Option<u8>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The encoding, by its WHATWG label or Python's. The default is UTF-8, or what a byte-order
    /// mark says.
    pub encoding: Option<String>,
    /// The marks of a missing value, in place of `NA`, `N/A`, `#N/A`, `NaN`, `null` and `?`. Words
    /// match in any letter case, and numbers by value. An empty cell is always missing.
    pub na: Option<Vec<String>>,
    /// The lines to pass over before the table.
    pub skip: usize,
    /// Whether the indices of a LIBSVM file count from 0, and not from 1.
    pub zero_based: Option<bool>,
    /// Columns whose text is also kept as typed, such as identifiers with leading zeros.
    pub verbatim: Vec<String>,
    /// Names that the header has, if there is one. A row that holds them all is that header, and
    /// shows the separator.
    #[doc(hidden)]
    pub known_names: Vec<String>,
    /// Texts that are values, and so no sign of a header.
    #[doc(hidden)]
    pub known_levels: Vec<String>,
    /// Columns that will not be used as numbers, and so say nothing of whether `1.234` is one.
    #[doc(hidden)]
    pub not_numbers: Vec<String>,
    /// All the columns that will be, where a model knows them. It applies to a file with a header.
    #[doc(hidden)]
    pub only_numbers: Option<Vec<String>>,
    /// Whether files like this one have had a decimal comma, which leaves `1.234` in doubt.
    #[doc(hidden)]
    pub expects_decimal_comma: bool,
    /// The order of the day and the month in dates that end in their year.
    pub date_order: Option<DateOrder>,
    /// Columns that a Parquet or Arrow file need not give. They keep their places, with no values.
    pub unneeded: Vec<String>,
    /// Columns that it must give, whatever else is said of them.
    pub needed: Vec<String>,
    /// Whether it need give no others.
    pub needs_no_others: bool,
}

fn strings(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}

impl ReadOptions {
    /// Sets the byte between the cells of a row.
    #[must_use]
    pub fn with_delimiter(mut self, delimiter: impl Into<Option<u8>>) -> Self {
        self.delimiter = delimiter.into();
        self
    }

    /// Says whether the first row names the columns.
    #[must_use]
    pub fn with_header(mut self, header: impl Into<Option<bool>>) -> Self {
        self.header = header.into();
        self
    }

    /// Sets the decimal mark.
    #[must_use]
    pub fn with_decimal(mut self, decimal: impl Into<Option<Decimal>>) -> Self {
        self.decimal = decimal.into();
        self
    }

    /// Names the encoding.
    #[must_use]
    pub fn with_encoding<'a>(mut self, encoding: impl Into<Option<&'a str>>) -> Self {
        self.encoding = encoding.into().map(str::to_owned);
        self
    }

    /// Sets the marks of a missing value.
    #[must_use]
    pub fn with_na(mut self, marks: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.na = Some(strings(marks));
        self
    }

    /// Sets the lines to pass over.
    #[must_use]
    pub fn with_skip(mut self, lines: usize) -> Self {
        self.skip = lines;
        self
    }

    /// Says whether a LIBSVM file's indices count from 0.
    #[must_use]
    pub fn with_zero_based(mut self, zero_based: impl Into<Option<bool>>) -> Self {
        self.zero_based = zero_based.into();
        self
    }

    /// Names the columns whose text is kept as typed.
    #[must_use]
    pub fn with_verbatim(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.verbatim = strings(columns);
        self
    }

    /// Says whether the day or the month comes first in a date.
    #[must_use]
    pub fn with_date_order(mut self, order: impl Into<Option<DateOrder>>) -> Self {
        self.date_order = order.into();
        self
    }

    /// Adds to the columns that are [`needed`](Self::needed).
    #[must_use]
    pub fn needing(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.needed.extend(strings(columns));
        self
    }

    /// Those of a file with this `shape` that are to be read, in order.
    pub(crate) fn needed_columns(&self, shape: &Shape) -> Vec<usize> {
        let unneeded: Vec<usize> = self
            .unneeded
            .iter()
            .filter_map(|name| shape.find(name))
            .collect();
        let needed: FxHashSet<String> = self.needed.iter().map(|name| fold(name)).collect();
        let is_needed = |&column: &usize| {
            needed.contains(&fold(&shape.names[column]))
                || needed.contains(&(column + 1).to_string())
                || !(self.needs_no_others || unneeded.contains(&column))
        };
        (0..shape.names.len()).filter(is_needed).collect()
    }
}
