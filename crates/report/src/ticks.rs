//! Round values at which to label an axis.

use crate::number;

/// Under this many decades, a logarithmic axis may hold fewer than two of 1, 2, 5, 10, ….
const NEARLY_LINEAR: f64 = 0.8;
/// From this many decades, a logarithmic axis holds two powers of ten with room to spare.
const POWERS_SUFFICE: f64 = 2.5;
/// Ticks that are closer than this share of their size need more than four digits to differ.
const CLOSE: f64 = 1e-3;

pub(crate) struct Tick {
    pub(crate) value: f64,
    pub(crate) label: String,
}

impl Tick {
    pub(crate) fn at(value: f64) -> Self {
        Self {
            value,
            label: number(value),
        }
    }
}

/// Evenly spaced ticks, which cut the range into at most `parts` steps.
pub(crate) fn linear(low: f64, high: f64, parts: u32) -> Vec<Tick> {
    let step = round_step(high - low, parts);
    let is_close = step < CLOSE * high.abs().max(low.abs());
    let digits = (-step.log10().floor()).max(0.0) as usize;
    let tick = |value: f64| {
        let label = if is_close {
            format!("{value:.digits$}")
        } else {
            number(value)
        };
        Tick {
            value,
            label: label.replace('-', "−"),
        }
    };
    multiples(low, high, step).map(tick).collect()
}

/// Ticks from 10^`low` to 10^`high`, which cut the range into about `parts` steps.
pub(crate) fn logarithmic(low: f64, high: f64, parts: u32) -> Vec<Tick> {
    let decades = high - low;
    if decades < NEARLY_LINEAR {
        return linear(10f64.powf(low), 10f64.powf(high), parts);
    }
    let most = f64::from(parts + 1);
    if decades >= POWERS_SUFFICE {
        return powers_of_ten(low, high, (decades / most).ceil());
    }
    let finest = [1.0, 2.0, 5.0];
    if decades * finest.len() as f64 <= most {
        within_decades(low, high, &finest)
    } else {
        within_decades(low, high, &[1.0, 3.0])
    }
}

/// The least of 1, 2 or 5 times a power of ten that covers the `span` in so many steps.
fn round_step(span: f64, parts: u32) -> f64 {
    let parts = f64::from(parts);
    let decade = 10f64.powf((span / parts).log10().floor());
    let covers = |factor: &f64| factor * decade * parts >= span;
    [1.0, 2.0, 5.0].into_iter().find(covers).unwrap_or(10.0) * decade
}

fn multiples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    let first = (low / step).ceil() as i64;
    let last = (high / step).floor() as i64;
    (first..=last).map(move |count| count as f64 * step)
}

fn within_decades(low: f64, high: f64, factors: &[f64]) -> Vec<Tick> {
    multiples(low - 1.0, high, 1.0)
        .flat_map(|power| factors.iter().map(move |factor| factor * 10f64.powf(power)))
        .filter(|value| (low..=high).contains(&value.log10()))
        .map(Tick::at)
        .collect()
}

fn powers_of_ten(low: f64, high: f64, step: f64) -> Vec<Tick> {
    let tick = |power: f64| Tick {
        value: 10f64.powf(power),
        label: power_label(power as i32),
    };
    multiples(low, high, step).map(tick).collect()
}

fn power_label(power: i32) -> String {
    match power {
        0 => "1".into(),
        1 => "10".into(),
        _ => {
            let exponent: String = power.to_string().chars().map(superscript).collect();
            format!("10{exponent}")
        }
    }
}

fn superscript(digit_or_minus: char) -> char {
    digit_or_minus
        .to_digit(10)
        .and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize))
        .unwrap_or('⁻')
}
