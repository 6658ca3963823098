//! Dates as people and programs write them, as days since 1970-01-01 in UTC.

use std::ops::RangeInclusive;

use chrono::{DateTime, Month, NaiveDate};
use tuplewise_io::DateOrder;

const SECONDS_PER_DAY: f64 = 86_400.0;
/// The years of a date without its day. Codes such as `1001-05` are no dates.
const YEARS_OF_MONTHS: RangeInclusive<i32> = 1900..=2100;
const SEPARATORS: [char; 5] = ['-', '/', '.', ' ', ','];

/// The number that a date is, perhaps with its time and its zone. One that has no zone is in UTC.
/// `order` decides only where both the day and the month are numerals before the year.
pub(super) fn days(text: &str, order: DateOrder) -> Option<f64> {
    let (date, time) = split_at_time(text);
    let since_epoch = calendar_date(date, order)? - DateTime::UNIX_EPOCH.date_naive();
    let seconds = time.map_or(Some(0.0), seconds_in_utc)?;
    Some((since_epoch.num_seconds() as f64 + seconds) / SECONDS_PER_DAY)
}

/// Whether a text is like `1/5/13` or `05-Jan-13`, whose century is not known.
pub(super) fn has_short_year(text: &str) -> bool {
    let (date, _) = split_at_time(text);
    let Some((start, year)) = date.rsplit_once(['-', '/', '.']) else {
        return false;
    };
    let in_full = format!("{start}-20{year}");
    let orders = [DateOrder::DayFirst, DateOrder::MonthFirst];
    // Two numerals alone, as in `10-19`, are more likely a range.
    year.len() == 2
        && digits(start).is_none()
        && orders
            .into_iter()
            .any(|order| calendar_date(&in_full, order).is_some())
}

/// Whether a text is a season or a fiscal year, as `2011-12` is.
pub(super) fn is_a_season(text: &str) -> bool {
    let years = text.split_once(['-', '/']);
    let years = years.and_then(|(first, second)| digits(first).zip(digits(second)));
    years.is_some_and(|(first, second)| second == (first + 1) % 100)
}

/// The number that a date is in either order.
pub(super) fn unambiguous_days(text: &str) -> Option<f64> {
    days(text, DateOrder::DayFirst).filter(|&own| Some(own) == days(text, DateOrder::MonthFirst))
}

/// A time begins after the last space or `T` that is before the first colon.
fn split_at_time(text: &str) -> (&str, Option<&str>) {
    let boundary = text
        .find(':')
        .and_then(|colon| text[..colon].rfind([' ', 'T']));
    boundary.map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])))
}

#[derive(Clone, Copy)]
enum Field {
    Year(i32),
    /// A day or a month, by one or two digits.
    Numeral(u32),
    NamedMonth(u32),
}

impl Field {
    fn of(text: &str) -> Option<Self> {
        match (text.len(), digits(text)) {
            (4, Some(year)) => Some(Self::Year(year as i32)),
            (1 | 2, Some(number)) => Some(Self::Numeral(number)),
            _ => Some(Self::NamedMonth(
                text.parse::<Month>().ok()?.number_from_month(),
            )),
        }
    }
}

fn digits(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn calendar_date(text: &str, order: DateOrder) -> Option<NaiveDate> {
    use Field::{NamedMonth, Numeral, Year};

    let mut fields = text
        .split(SEPARATORS)
        .filter(|field| !field.is_empty())
        .map(Field::of);
    let first = fields.next()??;
    let second = fields.next()??;
    let Some(third) = fields.next() else {
        return match (first, second) {
            (Year(year), Numeral(month) | NamedMonth(month))
            | (Numeral(month) | NamedMonth(month), Year(year)) => {
                NaiveDate::from_ymd_opt(year, month, 1).filter(|_| YEARS_OF_MONTHS.contains(&year))
            }
            _ => None,
        };
    };
    let (year, month, day) = match (first, second, third?, order) {
        (Year(year), Numeral(month) | NamedMonth(month), Numeral(day), _)
        | (NamedMonth(month), Numeral(day), Year(year), _)
        | (Numeral(day), NamedMonth(month), Year(year), _)
        | (Numeral(month), Numeral(day), Year(year), DateOrder::MonthFirst)
        | (Numeral(day), Numeral(month), Year(year), _) => (year, month, day),
        _ => return None,
    };
    NaiveDate::from_ymd_opt(year, month, day).filter(|_| fields.next().is_none())
}

/// From a time such as `17:05`, `5:05:30 PM` or `17:05:30.25+01:00`.
fn seconds_in_utc(text: &str) -> Option<f64> {
    let is_of_the_clock = |c: char| c.is_ascii_digit() || c == ':' || c == '.';
    let (clock, suffix) = text.split_at(text.find(|c| !is_of_the_clock(c)).unwrap_or(text.len()));
    let mut parts = clock.splitn(3, ':');
    let hour = digits(parts.next()?).filter(|&hour| hour < 24)?;
    let minute = digits(parts.next()?).filter(|&minute| minute < 60)?;
    // There may be a leap second.
    let second: f64 = parts
        .next()
        .unwrap_or("0")
        .parse()
        .ok()
        .filter(|&second| second < 61.0)?;

    let (hour, zone_minutes) = match suffix.trim() {
        "" | "Z" | "UTC" | "GMT" => (hour, 0.0),
        "AM" | "am" if hour <= 12 => (hour % 12, 0.0),
        "PM" | "pm" if hour <= 12 => (hour % 12 + 12, 0.0),
        zone => (hour, minutes_ahead(zone)?),
    };
    Some(60.0 * (f64::from(60 * hour + minute) - zone_minutes) + second)
}

/// From a zone such as `+01`, `-0500` or `+05:30`.
fn minutes_ahead(zone: &str) -> Option<f64> {
    let (sign, rest) = match zone.split_at_checked(1)? {
        ("+", rest) => (1.0, rest),
        ("-", rest) => (-1.0, rest),
        _ => return None,
    };
    let (hours, minutes) = rest.split_at_checked(2)?;
    let minutes = match minutes.strip_prefix(':').unwrap_or(minutes) {
        "" => 0,
        minutes => digits(minutes).filter(|&minutes| minutes < 60)?,
    };
    Some(sign * f64::from(60 * digits(hours)? + minutes))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 2013-02-01, as Python's `date.toordinal` has it.
    const FIRST_OF_FEBRUARY: f64 = 15_737.0;

    #[test]
    fn every_spelling_of_one_instant_is_one_number() {
        let dates = [
            "2013-02-01",
            "2013/2/1",
            "01.02.2013",
            "1/2/2013",
            "1 Feb 2013",
            "01-FEB-2013",
            "February 1, 2013",
            "Feb-2013",
            "2013-02",
            "2013-02-01T00:00:00Z",
            "1/2/2013 12:00 AM",
            "2013-01-31 19:00:00-05",
            "2013-02-01T05:30:00.000000+0530",
        ];
        for text in dates {
            assert_eq!(
                days(text, DateOrder::DayFirst),
                Some(FIRST_OF_FEBRUARY),
                "{text}"
            );
        }
        for text in [
            "2/1/2013 6:00:00 PM",
            "2013-02-01 18:00",
            "2013-02-01 19:00:00 +01:00",
        ] {
            assert_eq!(
                days(text, DateOrder::MonthFirst),
                Some(FIRST_OF_FEBRUARY + 0.75),
                "{text}"
            );
        }
    }

    #[test]
    fn what_is_only_like_a_date_is_none() {
        let texts = [
            "2013-02-30",
            "13/1/2013",
            "1/2/13",
            "1001-05",
            "2013-02-01-7",
            "May",
            "12:30",
            "1.2.3",
            "2013-02-01 25:00",
            "2013-02-01 10:00 CET",
            "é:é",
            "2013-02-01 1:00+é",
        ];
        for text in texts {
            assert_eq!(days(text, DateOrder::MonthFirst), None, "{text}");
        }
        assert!(has_short_year("1/25/13") && has_short_year("05-Jan-13 10:00"));
        assert!(!["18-25", "10-19", "A-13"].into_iter().any(has_short_year));
    }
}
