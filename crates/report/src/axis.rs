//! An axis: its range, its ticks and where a value falls on it.

use crate::number;

/// A labelled axis, which fits itself to the data unless its range is fixed.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub(crate) label: String,
    pub(crate) kind: Kind,
    range: Option<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Linear,
    Log,
    Named(Vec<String>),
}

impl Axis {
    /// A linear axis.
    pub fn linear(label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            kind: Kind::Linear,
            range: None,
        }
    }

    /// A logarithmic axis. Values that are not positive are left out.
    pub fn log(label: impl Into<String>) -> Self {
        Self {
            kind: Kind::Log,
            ..Self::linear(label)
        }
    }

    /// A vertical axis with the given names at 0, 1, 2, …, from the top down.
    pub fn named(names: Vec<String>) -> Self {
        Self {
            label: String::new(),
            range: Some([names.len() as f64 - 0.4, -0.6]),
            kind: Kind::Named(names),
        }
    }

    /// Fixes the range. What lies outside is cut off.
    #[must_use]
    pub fn between(self, low: f64, high: f64) -> Self {
        Self {
            range: Some([low, high]),
            ..self
        }
    }

    fn position(&self, value: f64) -> f64 {
        if self.kind == Kind::Log {
            value.log10()
        } else {
            value
        }
    }

    /// The axis over `values`, drawn from pixel `from` to pixel `to`.
    pub(crate) fn fit(&self, values: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Ruler<'_> {
        let positions = values
            .map(|value| self.position(value))
            .filter(|position| position.is_finite());
        let [low, high] = positions.fold([f64::MAX, f64::MIN], |[low, high], x| {
            [low.min(x), high.max(x)]
        });
        let fixed = self.range.map(|range| range.map(|end| self.position(end)));
        let ends = match fixed.filter(|[a, b]| (a - b).is_normal()) {
            Some(ends) => ends,
            None if low > high => [0.0, 1.0],
            None if high - low <= 1e-9 * high.abs() => {
                [low - 0.5 - low.abs() * 1e-6, high + 0.5 + high.abs() * 1e-6]
            }
            None => [low - 0.04 * (high - low), high + 0.04 * (high - low)],
        };
        Ruler {
            axis: self,
            ends,
            pixels,
        }
    }
}

pub(crate) struct Ruler<'a> {
    axis: &'a Axis,
    ends: [f64; 2],
    pixels: [f64; 2],
}

impl Ruler<'_> {
    /// `None` if the value cannot be drawn on this axis.
    pub(crate) fn pixel(&self, value: f64) -> Option<f64> {
        let share = (self.axis.position(value) - self.ends[0]) / (self.ends[1] - self.ends[0]);
        (!share.is_nan() && value != f64::INFINITY && share != f64::NEG_INFINITY)
            .then(|| self.pixels[0] + share.clamp(-50.0, 50.0) * (self.pixels[1] - self.pixels[0]))
    }

    /// Each tick's value and text.
    pub(crate) fn ticks(&self) -> Vec<(f64, String)> {
        let (low, high) = (
            self.ends[0].min(self.ends[1]),
            self.ends[0].max(self.ends[1]),
        );
        let multiples = |low: f64, high: f64, step: f64| {
            ((low / step).ceil() as i64..=(high / step).floor() as i64)
                .map(move |k| k as f64 * step)
        };
        let even = |low: f64, high: f64| {
            let decade = 10f64.powf(((high - low) / 7.0).log10().floor());
            let step = [1.0, 2.0, 5.0]
                .into_iter()
                .find(|k| k * decade * 7.0 >= high - low)
                .unwrap_or(10.0)
                * decade;
            // Close ticks need more than four digits to differ.
            let digits = (-step.log10().floor()).max(0.0) as usize;
            let text = move |x: f64| {
                if step < 1e-3 * high.abs().max(low.abs()) {
                    format!("{x:.digits$}")
                } else {
                    number(x)
                }
            };
            multiples(low, high, step)
                .map(|x| (x, text(x).replace('-', "−")))
                .collect()
        };
        match &self.axis.kind {
            Kind::Named(names) => (0..).map(f64::from).zip(names.iter().cloned()).collect(),
            Kind::Linear => even(low, high),
            Kind::Log if high - low < 0.8 => even(10f64.powf(low), 10f64.powf(high)),
            Kind::Log if high - low < 2.5 => {
                let values = multiples(low - 1.0, high, 1.0)
                    .flat_map(|power| [1.0, 2.0, 5.0].map(|k| k * 10f64.powf(power)));
                values
                    .filter(|x| (low..=high).contains(&x.log10()))
                    .map(|x| (x, number(x)))
                    .collect()
            }
            Kind::Log => multiples(low, high, ((high - low) / 8.0).ceil())
                .map(|power| (10f64.powf(power), power_of_ten(power)))
                .collect(),
        }
    }
}

fn power_of_ten(power: f64) -> String {
    let raise = |c: char| {
        c.to_digit(10)
            .and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize))
            .unwrap_or('⁻')
    };
    match power as i32 {
        0 => "1".into(),
        1 => "10".into(),
        power => "10"
            .chars()
            .chain(power.to_string().chars().map(raise))
            .collect(),
    }
}
