//! The numbers that a row is reduced to before its distances are measured.

use super::{
    bumps::Axis,
    shape::{Form, Shape},
};

/// The step between the two values of a column of numbers, beside a deviation of 1 in any other.
/// It is the distance between two levels of a text column.
const BINARY_STEP: f64 = std::f64::consts::SQRT_2;
/// The deviation of each of a column's two parts. They nearly agree, so that of their sum is near 1.
const PART_DEVIATION: f64 = 0.52;
/// A part that varies less is as good as constant.
const LEAST_DEVIATION: f64 = 1e-6;

fn axis(first_feature: usize, rises: Vec<f64>) -> Axis {
    Axis {
        first_feature,
        rises,
        direction: Vec::new(),
    }
}

/// One for each level and each mark of a missing value, and one for all the ramps of a column.
/// `deviations` gives the standard deviation of the rows along each of some axes.
pub(super) fn axes(shapes: &[Shape], deviations: impl Fn(&[Axis]) -> Vec<f64>) -> Vec<Axis> {
    let mut axes = Vec::new();
    let mut parts = Vec::new();
    let mut first = 0;
    for shape in shapes {
        let end = first + shape.width();
        match &shape.form {
            Form::Ramps { knots, .. } if shape.has_a_trend() => {
                let ramps = knots.len() - 1;
                parts.extend([
                    axis(first, vec![1.0; ramps]),
                    axis(first + ramps, vec![1.0]),
                ]);
                first += ramps + 1;
            }
            Form::Ramps { .. } => {
                axes.push(axis(first, vec![BINARY_STEP]));
                first += 1;
            }
            Form::Levels(_) => {}
        }
        axes.extend((first..end).map(|feature| axis(feature, vec![1.0])));
        first = end;
    }
    let deviations = deviations(&parts);
    axes.extend(parts.chunks(2).zip(deviations.chunks(2)).map(blend));
    axes.sort_by_key(|axis| axis.first_feature);
    axes
}

/// A column's two `parts` in equal measure: about its rank, which tames a long tail, and its value.
fn blend((parts, deviations): (&[Axis], &[f64])) -> Axis {
    let mut rises = Vec::new();
    for (part, &deviation) in parts.iter().zip(deviations) {
        let is_varying = deviation > LEAST_DEVIATION;
        let rise = if is_varying {
            PART_DEVIATION / deviation
        } else {
            0.0
        };
        rises.extend(part.rises.iter().map(|_| rise));
    }
    axis(parts[0].first_feature, rises)
}
