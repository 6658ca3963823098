//! The additive features of one column. Each lies from 0 to 1.

use serde::{Deserialize, Serialize};

use crate::data::Level;

/// One value of a column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Place {
    /// A number, in the file's units.
    Number(f64),
    /// A level of a text column.
    Level(String),
    /// A missing value.
    Missing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shape {
    #[serde(flatten)]
    pub(super) form: Form,
    /// Whether one more feature marks a missing value, whose cell is NaN.
    pub(super) indicator: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Form {
    /// A ramp from each knot to the next and, if those are several, one from the first to the last.
    /// So the penalty falls on the curve's changes, and less on its trend.
    Ramps {
        /// At least two, in order, from the least training value to the greatest.
        knots: Vec<f64>,
        /// The number that stands for a missing one.
        mean: f64,
    },
    /// A feature for each of these levels, by their increasing numbers among the encoder's.
    Levels(Vec<usize>),
}

/// 0 up to `from`, even if that is `to`; 1 past `to`; and straight between.
#[inline(always)]
fn ramp(x: f64, from: f64, to: f64) -> f64 {
    let share = (x - from) / (to - from);
    let share = if share > 0.0 { share } else { 0.0 };
    if share < 1.0 { share } else { 1.0 }
}

impl Shape {
    /// The number of its features.
    pub(crate) fn width(&self) -> usize {
        let values = match &self.form {
            Form::Ramps { knots, .. } => knots.len() - 1 + usize::from(self.has_a_trend()),
            Form::Levels(levels) => levels.len(),
        };
        values + usize::from(self.indicator)
    }

    /// Whether a ramp over the whole range follows the others.
    pub(super) fn has_a_trend(&self) -> bool {
        matches!(&self.form, Form::Ramps { knots, .. } if knots.len() > 2)
    }

    pub(crate) fn is_of_numbers(&self) -> bool {
        matches!(self.form, Form::Ramps { .. })
    }

    /// Writes the features of a `cell`, which fill `out`.
    #[inline(always)]
    pub(crate) fn write(&self, cell: f64, out: &mut [f64]) {
        match &self.form {
            Form::Ramps { knots, mean } => {
                let x = if cell.is_nan() { *mean } else { cell };
                let x = x.min(knots[knots.len() - 1]);
                for (out, (&from, &to)) in out.iter_mut().zip(knots.iter().zip(&knots[1..])) {
                    *out = ramp(x, from, to);
                }
                if self.has_a_trend() {
                    out[knots.len() - 1] = ramp(x, knots[0], knots[knots.len() - 1]);
                }
            }
            Form::Levels(levels) => {
                out.fill(0.0);
                if cell >= 0.0
                    && let Ok(feature) = levels.binary_search(&(cell as usize))
                {
                    out[feature] = 1.0;
                }
            }
        }
        if self.indicator {
            out[out.len() - 1] = f64::from(cell.is_nan());
        }
    }

    /// The same for all of a row's `cells`, one for each of the `shapes`.
    #[inline(always)]
    pub(super) fn write_all(shapes: &[Self], cells: &[f64], mut out: &mut [f64]) {
        for (shape, &cell) in shapes.iter().zip(cells) {
            let (own, rest) = out.split_at_mut(shape.width());
            shape.write(cell, own);
            out = rest;
        }
    }

    /// The values that settle its curve, each with its cell. `levels` are the encoder's.
    pub(crate) fn places(&self, levels: &[Level]) -> Vec<(Place, f64)> {
        let of_level = |&level: &usize| (Place::Level(levels[level].to_string()), level as f64);
        let mut places: Vec<(Place, f64)> = match &self.form {
            Form::Ramps { knots, .. } => knots.iter().map(|&x| (Place::Number(x), x)).collect(),
            Form::Levels(kept) => kept.iter().map(of_level).collect(),
        };
        places.dedup();
        places.extend(self.indicator.then_some((Place::Missing, f64::NAN)));
        places
    }

    pub(super) fn feature_names(&self, column: &str, levels: &[Level]) -> Vec<String> {
        let of_ramp = |from: f64, to: f64| format!("{column} from {from} to {to}");
        let of_level = |&level: &usize| format!("{column}={}", levels[level]);
        let mut names: Vec<String> = match &self.form {
            Form::Ramps { knots, .. } => {
                let steps = knots.windows(2).map(|ends| of_ramp(ends[0], ends[1]));
                let trend = || of_ramp(knots[0], knots[knots.len() - 1]);
                steps.chain(self.has_a_trend().then(trend)).collect()
            }
            Form::Levels(kept) => kept.iter().map(of_level).collect(),
        };
        names.extend(self.indicator.then(|| format!("{column} is missing")));
        names
    }

    /// Whether one read from a file suits a column with this many `levels`, or of numbers if 0.
    pub(super) fn is_sound(&self, levels: usize) -> bool {
        match &self.form {
            Form::Ramps { knots, .. } => levels == 0 && knots.len() >= 2 && knots.is_sorted(),
            Form::Levels(kept) => {
                kept.is_sorted_by(|a, b| a < b) && kept.iter().all(|&level| level < levels)
            }
        }
    }
}
