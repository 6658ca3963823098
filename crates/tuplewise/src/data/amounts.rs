//! Numbers that carry a currency or a percent sign.

use tuplewise_io::Decimal;

pub(super) const PERCENT: char = '%';
const SYMBOLS: [char; 9] = [PERCENT, '$', '€', '£', '¥', '₹', '₩', '₽', '₺'];
/// The currencies whose countries mostly write a decimal point.
const WITH_A_POINT: [char; 5] = ['$', '£', '¥', '₹', '₩'];
const MINUS: [char; 2] = ['-', '−'];

pub(super) fn symbol_in(text: &str) -> Option<char> {
    text.chars().find(|c| SYMBOLS.contains(c))
}

/// The number in `$1,200`, `-1.200,50 €` or `12%`, which is 0.12. Brackets make it negative.
pub(super) fn amount(text: &str, symbol: char, decimal: Decimal) -> Option<f64> {
    let (is_negated, text) = without_sign(text);
    let bare = text.strip_prefix(symbol).or(text.strip_suffix(symbol))?;
    let (is_negative, digits) = without_sign(bare.trim());
    if is_negated && is_negative {
        return None;
    }
    let size = decimal
        .parse(digits)
        .filter(|size| (0.0..f64::INFINITY).contains(size))?;
    let size = if symbol == PERCENT {
        size / 100.0
    } else {
        size
    };
    Some(if is_negated || is_negative {
        -size
    } else {
        size
    })
}

/// Whether a text is marked as negative, and the rest of it.
fn without_sign(text: &str) -> (bool, &str) {
    let bracketed = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    match bracketed.or(text.strip_prefix(MINUS)) {
        Some(rest) => (true, rest.trim()),
        None => (false, text.trim_start_matches('+')),
    }
}

/// The decimal mark of an amount that either could read, such as `$1,200` or `1.125%`, where the
/// file's plain numbers may show a mark of their own. `None` if it stays in doubt.
pub(super) fn likely_mark(
    text: &str,
    symbol: char,
    of_the_file: Option<Decimal>,
) -> Option<Decimal> {
    use Decimal::{Comma, Point};

    let has_comma = text.contains(',');
    // A percentage is seldom in thousands, and a sum of money seldom has three decimals. Some
    // readings are so usual that the file need only not be against them.
    let (usual, stands_alone) = match (symbol, has_comma) {
        _ if WITH_A_POINT.contains(&symbol) => (Point, true),
        (PERCENT, false) => (Point, true),
        (PERCENT, true) => (Comma, false),
        (_, false) => (Comma, false),
        (_, true) => (Point, false),
    };
    let is_settled = of_the_file.map_or(stands_alone, |mark| mark == usual);
    is_settled.then_some(usual)
}

/// Whether `mark` would give a sum of money three decimals, where it could group thousands instead.
/// The `text` must be one that either mark could read.
pub(super) fn gives_three_decimals(text: &str, symbol: char, mark: Decimal) -> bool {
    symbol != PERCENT && text.contains(',') == (mark == Decimal::Comma)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_files_mark_settles_an_amount_only_where_it_gives_the_usual_reading() {
        use Decimal::{Comma, Point};

        for (text, of_the_file, expected) in [
            ("$2,500", None, Some(Point)),
            ("$2,500", Some(Comma), None),
            ("€2,500", Some(Point), Some(Point)),
            ("€2.500", Some(Comma), Some(Comma)),
            ("€2.500", Some(Point), None),
            ("€2,500", None, None),
            ("2.125%", None, Some(Point)),
            ("2,125%", Some(Comma), Some(Comma)),
            ("2,125%", Some(Point), None),
        ] {
            let symbol = symbol_in(text).unwrap();
            assert_eq!(likely_mark(text, symbol, of_the_file), expected, "{text}");
        }
    }

    #[test]
    fn an_amount_is_read_with_its_sign_wherever_that_stands() {
        let read = |text: &str, decimal| amount(text, symbol_in(text)?, decimal);
        for text in [
            "-$1,200.50",
            "$-1200.5",
            "($1,200.50)",
            "$ (1,200.50)",
            "−1 200.5 €",
        ] {
            assert_eq!(read(text, Decimal::Point), Some(-1200.5), "{text}");
        }
        assert_eq!(read("1.200,50\u{a0}€", Decimal::Comma), Some(1200.5));
        assert_eq!(read("+12.5 %", Decimal::Point), Some(0.125));
        for text in [
            "$", "$1,20", "-$-5", "$--5", "$5%", "5$5", "$5k", "$1e999", "$10-$20",
        ] {
            assert_eq!(read(text, Decimal::Point), None, "{text}");
        }
    }
}
