//! Columns of text in which every cell stands for a number: dates, sums of money and percentages.

use serde::{Deserialize, Serialize};
use tuplewise_io::{DateOrder, Decimal, Table, Value};

use super::{
    amounts::{PERCENT, amount, gives_three_decimals, likely_mark, symbol_in},
    dates::{days, has_short_year, is_a_season},
};
use crate::{choice, error::Remedy};

const ORDERS: [DateOrder; 2] = [DateOrder::DayFirst, DateOrder::MonthFirst];
const MARKS: [Decimal; 2] = [Decimal::Point, Decimal::Comma];
/// A column is looked at whole only if most of this many of its first cells have one notation.
const SAMPLED: usize = 25;

/// How a column writes its numbers. An order or a mark is `None` if no cell depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Notation {
    Date {
        #[serde(with = "choice::optional")]
        order: Option<DateOrder>,
    },
    Amount {
        symbol: char,
        #[serde(with = "choice::optional")]
        decimal: Option<Decimal>,
    },
}

/// Why a column that is like one notation is not read by it.
pub(crate) struct Misfit {
    pub(crate) row: usize,
    pub(crate) problem: String,
}

impl Notation {
    /// That of a column of texts, if it is like any.
    pub(crate) fn of(table: &Table, column: usize) -> Option<Result<Self, Misfit>> {
        let filled = table
            .column(column)
            .filter(|&value| value != Value::Missing);
        let sample: Vec<String> = filled
            .take(SAMPLED)
            .map(|value| value.to_string())
            .collect();
        let most_are = |is_one: &dyn Fn(&str) -> bool| {
            2 * sample.iter().filter(|text| is_one(text)).count() > sample.len()
        };
        if most_are(&|text| is_a_date(text) || has_short_year(text)) {
            let are_seasons = texts(table, column).all(|(_, text)| is_a_season(text));
            return (!are_seasons).then(|| Self::Date { order: None }.settled(table, column));
        }

        let symbol = sample.iter().find_map(|text| symbol_in(text))?;
        if !most_are(&|text| is_an_amount(text, symbol)) {
            return None;
        }
        let notation = Self::Amount {
            symbol,
            decimal: None,
        };
        let is_bare = |(_, value): &(usize, Value<'_>)| matches!(value, Value::Number(_));
        Some(match table.column(column).enumerate().find(is_bare) {
            Some((row, value)) => Err(notation.misfit(row, value)),
            None => notation.settled(table, column),
        })
    }

    /// The same kind of notation as a column has it, which reads every cell there that is not
    /// missing. What this one knows from training stands, unless the table says otherwise.
    pub(crate) fn settled(self, table: &Table, column: usize) -> Result<Self, Misfit> {
        let settled = match self {
            Self::Date { order } => Self::Date {
                order: match table.date_order().or(order) {
                    Some(order) => Some(order),
                    None => order_shown(table, column)?,
                },
            },
            Self::Amount { symbol, decimal } => Self::Amount {
                symbol,
                decimal: mark_shown(table, column, symbol, decimal)?,
            },
        };
        settled.checked(table, column)
    }

    /// This very notation, if it reads every cell of a column that is not missing.
    pub(crate) fn checked(self, table: &Table, column: usize) -> Result<Self, Misfit> {
        let order = Some(DateOrder::MonthFirst);
        if self == (Self::Date { order }) && table.date_order().is_none() {
            refuse_doubtful_dots(table, column)?;
        }
        let is_unread = |&(_, value): &(usize, Value<'_>)| {
            value != Value::Missing && self.read(value).is_none()
        };
        match table.column(column).enumerate().find(is_unread) {
            Some((row, value)) => Err(self.misfit(row, value)),
            None => Ok(self),
        }
    }

    pub(crate) fn has_order_or_mark(self) -> bool {
        match self {
            Self::Date { order } => order.is_some(),
            Self::Amount { decimal, .. } => decimal.is_some(),
        }
    }

    /// A bare number is a sum of money. It is no percentage, since 12 could be 12% or 1200%.
    #[inline]
    pub(crate) fn read(self, value: Value<'_>) -> Option<f64> {
        match (self, value) {
            (Self::Date { order }, Value::Text(text)) => days(text, order.unwrap_or(ORDERS[0])),
            (Self::Amount { symbol, decimal }, Value::Text(text)) => {
                amount(text, symbol, decimal.unwrap_or(MARKS[0]))
            }
            (Self::Amount { symbol, .. }, Value::Number(number)) if symbol != PERCENT => {
                Some(number)
            }
            _ => None,
        }
    }

    fn misfit(self, row: usize, value: Value<'_>) -> Misfit {
        Misfit {
            row,
            problem: self.fault_of(value),
        }
    }

    fn fault_of(self, value: Value<'_>) -> String {
        let if_missing = format!("if it marks a missing value, {}", Remedy::MarkMissing);
        match (self, value) {
            (Self::Date { .. }, Value::Text(text)) if is_a_date(text) => {
                format!(
                    "`{text}` has its day and month in the other order; {}",
                    Remedy::NameDateOrder
                )
            }
            (Self::Date { .. }, Value::Text(text)) if has_short_year(text) => {
                format!("`{text}` does not tell its century; write the years in full")
            }
            (Self::Date { .. }, _) => format!("`{value}` is not a date; {if_missing}"),
            (Self::Amount { symbol, .. }, Value::Text(text)) if is_an_amount(text, symbol) => {
                format!(
                    "`{text}` has another decimal mark than the column was read with; {}",
                    Remedy::NameDecimalMark
                )
            }
            (Self::Amount { symbol, .. }, _) => {
                format!(
                    "`{value}` is not a number with `{symbol}`, as the column's others are; {if_missing}"
                )
            }
        }
    }

    /// What its numbers are, for a note on a column that has it.
    pub(crate) fn describe(self, table: &Table, column: usize) -> String {
        let example = texts(table, column).next().map_or("", |(_, text)| text);
        let number = Value::Number(self.read(Value::Text(example)).unwrap_or(f64::NAN));
        match self {
            Self::Date { order } => format!(
                "dates{}, read as days since 1970-01-01",
                match order {
                    Some(DateOrder::MonthFirst) => " with the month first",
                    Some(_) => " with the day first",
                    None => "",
                }
            ),
            Self::Amount { .. } => format!("numbers such as `{example}`, read as {number}"),
        }
    }
}

/// The cells of a column, as numbers if all are sums of money or percentages.
pub(crate) fn plain_cells(table: &Table, column: usize) -> impl Iterator<Item = Value<'_>> {
    let notation = Notation::of(table, column).and_then(Result::ok);
    let of_amounts = notation.filter(|notation| matches!(notation, Notation::Amount { .. }));
    table.column(column).map(move |value| {
        let number = of_amounts.and_then(|notation| notation.read(value));
        number.map_or(value, Value::Number)
    })
}

fn is_a_date(text: &str) -> bool {
    ORDERS.iter().any(|&order| days(text, order).is_some())
}

fn is_an_amount(text: &str, symbol: char) -> bool {
    MARKS
        .iter()
        .any(|&mark| amount(text, symbol, mark).is_some())
}

/// Each text of a column, with its row.
fn texts(table: &Table, column: usize) -> impl Iterator<Item = (usize, &str)> {
    let rows = if table.is_numeric(column) {
        0
    } else {
        table.rows()
    };
    (0..rows)
        .zip(table.column(column))
        .filter_map(|(row, value)| match value {
            Value::Text(text) => Some((row, text)),
            Value::Number(_) | Value::Missing => None,
        })
}

/// What a column's texts show of two ways to read them.
enum Evidence<'a, T> {
    /// Some text can be read in this way alone.
    For(T),
    /// The two give different numbers for the text in this row.
    InDoubt(usize, &'a str),
    /// They agree on every text.
    Indifferent,
}

fn evidence<T: Copy>(
    table: &Table,
    column: usize,
    ways: [T; 2],
    read: impl Fn(&str, T) -> Option<f64>,
) -> Evidence<'_, T> {
    let mut found = Evidence::Indifferent;
    for (row, text) in texts(table, column) {
        match (ways.map(|way| read(text, way)), &found) {
            ([Some(_), None], _) => return Evidence::For(ways[0]),
            ([None, Some(_)], _) => return Evidence::For(ways[1]),
            ([a, b], Evidence::Indifferent) if a != b => found = Evidence::InDoubt(row, text),
            _ => {}
        }
    }
    found
}

fn order_shown(table: &Table, column: usize) -> Result<Option<DateOrder>, Misfit> {
    match evidence(table, column, ORDERS, days) {
        Evidence::For(order) => Ok(Some(order)),
        Evidence::Indifferent => Ok(None),
        Evidence::InDoubt(_, text) if is_dotted(text) => Ok(Some(DateOrder::DayFirst)),
        Evidence::InDoubt(row, text) => Err(doubt_on_order(row, text)),
    }
}

/// Dates with dots have the day first unless they show otherwise, whatever other dates have.
fn refuse_doubtful_dots(table: &Table, column: usize) -> Result<(), Misfit> {
    let read = |text: &str, order| is_dotted(text).then(|| days(text, order)).flatten();
    match evidence(table, column, ORDERS, read) {
        Evidence::InDoubt(row, text) => Err(doubt_on_order(row, text)),
        Evidence::For(_) | Evidence::Indifferent => Ok(()),
    }
}

fn is_dotted(date: &str) -> bool {
    date.matches('.').count() >= 2
}

fn doubt_on_order(row: usize, text: &str) -> Misfit {
    Misfit {
        row,
        problem: format!(
            "`{text}` may have its day or its month first; {}",
            Remedy::NameDateOrder
        ),
    }
}

/// `None` if no cell depends on it. Otherwise the `trained` mark, unless the file has another, or
/// else the one that a cell shows.
fn mark_shown(
    table: &Table,
    column: usize,
    symbol: char,
    trained: Option<Decimal>,
) -> Result<Option<Decimal>, Misfit> {
    let read = |text: &str, mark| amount(text, symbol, mark);
    match evidence(table, column, MARKS, read) {
        Evidence::Indifferent => Ok(None),
        Evidence::For(mark) => Ok(undisputed(table, trained).or(Some(mark))),
        Evidence::InDoubt(..) if table.has_given_decimal() => Ok(table.decimal()),
        Evidence::InDoubt(row, text) => match mark_assumed(table, text, symbol, trained) {
            Some(mark) => Ok(Some(mark)),
            None => Err(Misfit {
                row,
                problem: format!(
                    "`{text}` may hold a decimal mark or a thousands mark; {}",
                    Remedy::NameDecimalMark
                ),
            }),
        },
    }
}

/// That of a `text` which either mark could read: the `trained` one or, without any, the likely one.
/// Money has three decimals only in a file where a plain number would.
fn mark_assumed(
    table: &Table,
    text: &str,
    symbol: char,
    trained: Option<Decimal>,
) -> Option<Decimal> {
    let mark = match trained {
        Some(_) => undisputed(table, trained)?,
        None => likely_mark(text, symbol, table.decimal())?,
    };
    let is_of_plain_numbers = match mark {
        Decimal::Comma => table.decimal() == Some(mark),
        _ => !table.doubts_points(),
    };
    (is_of_plain_numbers || !gives_three_decimals(text, symbol, mark)).then_some(mark)
}

fn undisputed(table: &Table, trained: Option<Decimal>) -> Option<Decimal> {
    trained.filter(|&mark| table.decimal().is_none_or(|own| own == mark))
}
