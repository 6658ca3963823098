//! An axis: its range, its ticks and where a value falls on it.

use crate::ticks::{self, Tick};

/// A labelled axis, which fits itself to the data unless its range is fixed.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub(crate) label: String,
    kind: Kind,
    range: Option<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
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

    pub(crate) fn names(&self) -> Option<&[String]> {
        match &self.kind {
            Kind::Named(names) => Some(names),
            _ => None,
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

    /// Ticks that cut the axis into about `parts` steps. Every name has one.
    pub(crate) fn ticks(&self, parts: u32) -> Vec<Tick> {
        let low = self.ends[0].min(self.ends[1]);
        let high = self.ends[0].max(self.ends[1]);
        match &self.axis.kind {
            Kind::Named(names) => (0..).zip(names).map(name_tick).collect(),
            Kind::Linear => ticks::linear(low, high, parts),
            Kind::Log => ticks::logarithmic(low, high, parts),
        }
    }
}

fn name_tick((place, name): (u32, &String)) -> Tick {
    Tick {
        value: place.into(),
        label: name.clone(),
    }
}
