//! An axis: its range, its ticks and where a value falls on it.

use std::iter::once;

use crate::ticks::{self, Tick};

/// The share of the data's range that is left free at each end.
const PADDING: f64 = 0.04;
/// Values that differ by under this share of their size are drawn as one.
const INDISTINCT: f64 = 1e-9;
/// How far 0 lies before the other values of a logarithmic axis, as a share of their decades.
const ZERO_GAP: f64 = 0.2;
/// A point further than this many frames away is drawn at that distance, in the same direction.
const FARTHEST: f64 = 50.0;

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
    LogFromZero,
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

    /// A logarithmic axis on which 0 has a place too, a little before the least positive value.
    pub fn log_from_zero(label: impl Into<String>) -> Self {
        Self {
            kind: Kind::LogFromZero,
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
        if matches!(self.kind, Kind::Log | Kind::LogFromZero) {
            value.log10()
        } else {
            value
        }
    }

    /// The axis over `values`, drawn from the first of the `pixels` to the second.
    pub(crate) fn fit(&self, values: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Ruler<'_> {
        let positions = values.map(|value| self.position(value));
        let [low, high] = extent(positions).unwrap_or([0.0, 1.0]);
        let zero = (self.kind == Kind::LogFromZero).then(|| Zero::before(low, high));
        let start = zero.map_or(low, |zero| zero.position);
        Ruler {
            axis: self,
            ends: self.fixed_ends().unwrap_or_else(|| padded(start, high)),
            pixels,
            zero,
        }
    }

    /// `None` if the range is free, or cannot be drawn.
    fn fixed_ends(&self) -> Option<[f64; 2]> {
        let [start, end] = self.range?.map(|value| self.position(value));
        (start - end).is_normal().then_some([start, end])
    }
}

/// The least and the greatest of the finite positions.
fn extent(positions: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    positions
        .filter(|position| position.is_finite())
        .map(|position| [position; 2])
        .reduce(|[low, high], [next, _]| [low.min(next), high.max(next)])
}

fn padded(low: f64, high: f64) -> [f64; 2] {
    /// Rounding would swallow a fixed room around a large value.
    const SHARE_OF_LONE_VALUE: f64 = 1e-6;
    let room = if high - low <= INDISTINCT * high.abs() {
        0.5 + SHARE_OF_LONE_VALUE * high.abs()
    } else {
        PADDING * (high - low)
    };
    [low - room, high + room]
}

/// The place of 0 on a logarithmic axis.
#[derive(Clone, Copy)]
struct Zero {
    position: f64,
    /// No tick lies before this position, so that the gap reads as a break in the scale.
    scale_start: f64,
}

impl Zero {
    fn before(low: f64, high: f64) -> Self {
        let gap = ZERO_GAP * (high - low).max(1.0);
        Self {
            position: low - gap,
            scale_start: low - gap / 2.0,
        }
    }
}

pub(crate) struct Ruler<'a> {
    axis: &'a Axis,
    ends: [f64; 2],
    pixels: [f64; 2],
    zero: Option<Zero>,
}

impl Ruler<'_> {
    /// `None` if the value cannot be drawn on this axis.
    pub(crate) fn pixel(&self, value: f64) -> Option<f64> {
        let position = match self.zero {
            Some(zero) if value == 0.0 => zero.position,
            _ => self.axis.position(value),
        };
        let [start, end] = self.ends;
        let share = (position - start) / (end - start);
        let is_drawn = !share.is_nan() && value != f64::INFINITY && share != f64::NEG_INFINITY;
        let [from, to] = self.pixels;
        is_drawn.then(|| from + share.clamp(-FARTHEST, FARTHEST) * (to - from))
    }

    /// Ticks that cut the axis into about `parts` steps. Every name has one.
    pub(crate) fn ticks(&self, parts: u32) -> Vec<Tick> {
        let low = self.ends[0].min(self.ends[1]);
        let high = self.ends[0].max(self.ends[1]);
        match &self.axis.kind {
            Kind::Named(names) => (0..).zip(names).map(name_tick).collect(),
            Kind::Linear => ticks::linear(low, high, parts),
            Kind::Log | Kind::LogFromZero => match self.zero {
                Some(zero) if zero.position >= low => {
                    let scale = ticks::logarithmic(zero.scale_start, high, parts);
                    once(Tick::at(0.0)).chain(scale).collect()
                }
                _ => ticks::logarithmic(low, high, parts),
            },
        }
    }
}

fn name_tick((place, name): (u32, &String)) -> Tick {
    Tick {
        value: place.into(),
        label: name.clone(),
    }
}
