//! The errors of many runs at one step.

use nalgebra::{DMatrix, DVector};

use crate::evidence::{Check, Mean};

/// The errors θ − θ* of every run after some number of steps.
pub(crate) struct Cloud {
    pub(crate) steps: u64,
    pub(crate) errors: Vec<DVector<f64>>,
}

impl Cloud {
    /// A function of each run's error.
    pub(crate) fn each(&self, function: impl Fn(&DVector<f64>) -> f64) -> Vec<f64> {
        self.errors.iter().map(function).collect()
    }

    pub(crate) fn squared_errors(&self) -> Vec<f64> {
        self.each(DVector::norm_squared)
    }

    pub(crate) fn mean_squared_error(&self) -> Mean {
        Mean::of(&self.squared_errors())
    }

    /// The errors less `centre`.
    pub(crate) fn centred(&self, centre: &DVector<f64>) -> Self {
        Self {
            steps: self.steps,
            errors: self.errors.iter().map(|error| error - centre).collect(),
        }
    }

    /// `scale` times the second moments of the errors.
    pub(crate) fn second_moments(&self, scale: f64) -> Moments {
        let dimension = self.errors.first().map_or(0, DVector::len);
        let mut entries = Vec::new();
        for row in 0..dimension {
            for column in 0..=row {
                let mean = Mean::of(&self.each(|error| scale * error[row] * error[column]));
                entries.push(Entry { row, column, mean });
            }
        }
        Moments { entries }
    }
}

/// The lower triangle of an estimated symmetric matrix.
pub(crate) struct Moments {
    entries: Vec<Entry>,
}

struct Entry {
    row: usize,
    column: usize,
    mean: Mean,
}

impl Moments {
    /// Each entry against that of `predicted`. `allow` adds what else the entry is allowed.
    pub(crate) fn against(
        &self,
        name: &str,
        predicted: &DMatrix<f64>,
        allow: impl Fn(Check, (usize, usize)) -> Check,
    ) -> Vec<Check> {
        let mut checks = Vec::new();
        for &Entry { row, column, mean } in &self.entries {
            let name = format!("{name}, entry ({}, {})", row + 1, column + 1);
            let check = Check::mean(name, mean, predicted[(row, column)]);
            checks.push(allow(check, (row, column)));
        }
        checks
    }
}
