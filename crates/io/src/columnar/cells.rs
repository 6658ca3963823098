//! One of Arrow's arrays, as the cells of a column.

use std::fmt::{Display, Write};

use arrow_array::{
    Array, ArrowPrimitiveType,
    cast::AsArray,
    downcast_integer_array, downcast_temporal_array,
    types::{
        Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type, DecimalType,
        DurationMicrosecondType, DurationMillisecondType, DurationNanosecondType,
        DurationSecondType, Float16Type, Float32Type, Float64Type,
    },
};
use arrow_schema::{DataType, TimeUnit};

use crate::{
    Value,
    cell::{EXACT, Packer, number_cell},
    lexicon::Lexicon,
};

/// What stands for a date that no calendar has, such as DuckDB's `infinity`.
const NO_DATE: &str = "out of range";

/// What a column holds, in words, if one cell cannot stand for that.
pub(super) fn unreadable_kind(kind: &DataType) -> Option<&'static str> {
    match kind {
        DataType::Dictionary(_, values) => unreadable_kind(values),
        DataType::Struct(_) => Some("nested records"),
        DataType::Map(..) => Some("nested maps"),
        DataType::Union(..) => Some("nested unions"),
        DataType::Interval(_) => Some("calendar intervals"),
        DataType::RunEndEncoded(..) => Some("run-end encoded values"),
        _ => kind.is_nested().then_some("nested lists"),
    }
}

/// The two things that a block may keep of a cell.
#[derive(Clone, Copy, PartialEq)]
enum Aspect {
    Meaning,
    Spelling,
}

pub(super) struct Converter<'a> {
    pub(super) packer: &'a mut Packer,
    pub(super) lexicon: &'a Lexicon,
    /// Whether the column's spelling was asked for.
    pub(super) is_verbatim: bool,
}

impl Converter<'_> {
    pub(super) fn meanings(&mut self, array: &dyn Array) -> Vec<f64> {
        self.cells(array, Aspect::Meaning)
    }

    /// `None` unless they were asked for, or the `meanings` have lost them.
    pub(super) fn spellings(&mut self, array: &dyn Array, meanings: &[f64]) -> Option<Vec<f64>> {
        let kind = match array.data_type() {
            DataType::Dictionary(_, values) => values,
            kind => kind,
        };
        let are_lost = if kind.is_numeric() || matches!(kind, DataType::Duration(_)) {
            !kind.is_floating() && meanings.iter().any(|number| number.abs() >= EXACT)
        } else {
            // A text has been read as a number.
            meanings.iter().any(|cell| !cell.is_nan())
        };
        (self.is_verbatim || are_lost).then(|| self.cells(array, Aspect::Spelling))
    }

    /// The array's type must not be [unreadable](unreadable_kind).
    fn cells(&mut self, array: &dyn Array, aspect: Aspect) -> Vec<f64> {
        if array.logical_null_count() == array.len() {
            return vec![f64::NAN; array.len()];
        }
        match array.data_type() {
            DataType::Dictionary(..) => self.of_dictionary(array, aspect),
            DataType::Boolean => self.printed(array.as_boolean().iter(), aspect),
            DataType::Float64 => numbers::<Float64Type>(array, |x| x),
            // As a level or a key it must be 0.1, and not 0.10000000149.
            DataType::Float32 if self.is_verbatim => {
                self.numerals(array.as_primitive::<Float32Type>().iter(), aspect)
            }
            DataType::Float32 => numbers::<Float32Type>(array, f64::from),
            DataType::Float16 => numbers::<Float16Type>(array, f64::from),
            DataType::Decimal32(..) => self.of_decimals::<Decimal32Type>(array, aspect),
            DataType::Decimal64(..) => self.of_decimals::<Decimal64Type>(array, aspect),
            DataType::Decimal128(..) => self.of_decimals::<Decimal128Type>(array, aspect),
            DataType::Decimal256(..) => self.of_decimals::<Decimal256Type>(array, aspect),
            DataType::Duration(unit) => seconds(array, *unit),
            kind if kind.is_integer() => self.of_integers(array, aspect),
            kind if kind.is_temporal() => self.printed(dates_and_times(array).into_iter(), aspect),
            DataType::Utf8 => self.texts(array.as_string::<i32>().iter(), aspect),
            DataType::LargeUtf8 => self.texts(array.as_string::<i64>().iter(), aspect),
            DataType::Utf8View => self.texts(array.as_string_view().iter(), aspect),
            DataType::Binary => self.bytes(array.as_binary::<i32>().iter(), aspect),
            DataType::LargeBinary => self.bytes(array.as_binary::<i64>().iter(), aspect),
            DataType::BinaryView => self.bytes(array.as_binary_view().iter(), aspect),
            _ => self.bytes(array.as_fixed_size_binary().iter(), aspect),
        }
    }

    fn of_dictionary(&mut self, array: &dyn Array, aspect: Aspect) -> Vec<f64> {
        let dictionary = array.as_any_dictionary();
        let values = dictionary.values();
        let mut known = vec![None; values.len()];
        // A block may use few of a large dictionary's values.
        let cell = |(row, key): (usize, usize)| {
            if array.is_null(row) {
                return f64::NAN;
            }
            *known[key].get_or_insert_with(|| self.cells(&values.slice(key, 1), aspect)[0])
        };
        dictionary
            .normalized_keys()
            .into_iter()
            .enumerate()
            .map(cell)
            .collect()
    }

    #[allow(clippy::unnecessary_cast, reason = "the arms differ in their type")]
    fn of_integers(&mut self, array: &dyn Array, aspect: Aspect) -> Vec<f64> {
        downcast_integer_array!(
            array => match aspect {
                Aspect::Meaning => array.iter().map(|x| x.map_or(f64::NAN, |x| x as f64)).collect(),
                Aspect::Spelling => self.printed(array.iter(), aspect),
            },
            _ => Vec::new()
        )
    }

    fn of_decimals<T: DecimalType>(&mut self, array: &dyn Array, aspect: Aspect) -> Vec<f64> {
        let array = array.as_primitive::<T>();
        let numeral = |row: usize| array.is_valid(row).then(|| array.value_as_string(row));
        self.numerals((0..array.len()).map(numeral), aspect)
    }

    /// Numbers that are rounded from their digits, as a text's are. Their decimal mark is a point.
    fn numerals(
        &mut self,
        numbers: impl Iterator<Item = Option<impl Display>>,
        aspect: Aspect,
    ) -> Vec<f64> {
        let cell = |number: Option<_>| {
            let digits = number.as_ref().map(ToString::to_string).unwrap_or_default();
            match fast_float2::parse::<f64, _>(&digits) {
                Ok(number) if aspect == Aspect::Spelling && !number.is_nan() => {
                    self.text(&digits, aspect)
                }
                parsed => number_cell(parsed.unwrap_or(f64::NAN)),
            }
        };
        numbers.map(cell).collect()
    }

    fn printed(
        &mut self,
        values: impl Iterator<Item = Option<impl Display>>,
        aspect: Aspect,
    ) -> Vec<f64> {
        let mut text = String::new();
        let mut cell = |value: &dyn Display| {
            text.clear();
            // Writing to a string cannot fail.
            let _ = write!(text, "{value}");
            self.text(&text, aspect)
        };
        values
            .map(|value| value.map_or(f64::NAN, |value| cell(&value)))
            .collect()
    }

    fn texts<'t>(
        &mut self,
        texts: impl Iterator<Item = Option<&'t str>>,
        aspect: Aspect,
    ) -> Vec<f64> {
        texts
            .map(|text| text.map_or(f64::NAN, |text| self.text(text, aspect)))
            .collect()
    }

    /// Old writers keep text as bytes. Other bytes, such as a UUID's, are escaped.
    fn bytes<'t>(
        &mut self,
        values: impl Iterator<Item = Option<&'t [u8]>>,
        aspect: Aspect,
    ) -> Vec<f64> {
        let mut cell = |bytes: &[u8]| match str::from_utf8(bytes) {
            Ok(text) => self.text(text, aspect),
            Err(_) => self.text(&bytes.escape_ascii().to_string(), aspect),
        };
        values
            .map(|bytes| bytes.map_or(f64::NAN, &mut cell))
            .collect()
    }

    fn text(&mut self, text: &str, aspect: Aspect) -> f64 {
        self.packer.value(match aspect {
            Aspect::Meaning => self.lexicon.interpret(text.trim()),
            Aspect::Spelling => Value::as_typed(text.trim()),
        })
    }
}

fn numbers<T: ArrowPrimitiveType>(array: &dyn Array, widen: impl Fn(T::Native) -> f64) -> Vec<f64> {
    let cell = |number: Option<T::Native>| number.map_or(f64::NAN, |x| number_cell(widen(x)));
    array.as_primitive::<T>().iter().map(cell).collect()
}

fn seconds(array: &dyn Array, unit: TimeUnit) -> Vec<f64> {
    match unit {
        TimeUnit::Second => numbers::<DurationSecondType>(array, |x| x as f64),
        TimeUnit::Millisecond => numbers::<DurationMillisecondType>(array, |x| x as f64 / 1e3),
        TimeUnit::Microsecond => numbers::<DurationMicrosecondType>(array, |x| x as f64 / 1e6),
        TimeUnit::Nanosecond => numbers::<DurationNanosecondType>(array, |x| x as f64 / 1e9),
    }
}

/// Each as ISO 8601 writes it. An instant that has a time zone is in UTC.
fn dates_and_times(array: &dyn Array) -> Vec<Option<String>> {
    let kind = array.data_type();
    downcast_temporal_array!(
        array => {
            let text = |row: usize| match kind {
                DataType::Timestamp(_, None) => Some(array.value_as_datetime(row)?.to_string()),
                DataType::Timestamp(..) => Some(format!("{}Z", array.value_as_datetime(row)?)),
                DataType::Date32 | DataType::Date64 => Some(array.value_as_date(row)?.to_string()),
                _ => Some(array.value_as_time(row)?.to_string()),
            };
            let cell = |row: usize| text(row).unwrap_or_else(|| NO_DATE.into());
            (0..array.len()).map(|row| array.is_valid(row).then(|| cell(row))).collect()
        },
        _ => Vec::new()
    )
}
