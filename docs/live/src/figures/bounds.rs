//! Runs on the example, under the printed, the corrected and the sharp bounds.

use tuplewise_report::{Axis, Mark, Plot, number};
use tuplewise_theory::{DVector, Setting, corrected, published, sharp};

use crate::{
    Error, Example, Figure, Rule,
    control::{Control, Slider, Switch, Values},
    figure::captioned,
    runs::{along, checkpoints, mean, quantile, summarise},
};

pub(super) const FIGURE: Figure = Figure {
    name: "bounds",
    controls: || {
        let sliders = [STEP_SIZE, DECAY, BATCH].map(Control::Slider);
        Ok([Control::Switch(KIND)].into_iter().chain(sliders).collect())
    },
    draw,
};

const KIND: Switch = Switch {
    name: "kind",
    label: "bounds",
    options: &[IN_MEAN.name, IN_PROBABILITY.name],
};
/// Steps at which the printed bound in mean fails.
const OPENING: Rule = Rule::new(0.2, 0.9, 4);
/// The printed forms need γ1 ≤ 1/l, and with it the example allows no β of 1.
const STEP_SIZE: Slider = Slider::new(
    "step-size",
    "step size γ₁",
    &[0.05, 0.1, 0.2, 0.3, 0.4],
    OPENING.step_size,
);
const DECAY: Slider = Slider::new(
    "decay",
    "decay β",
    &[0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95],
    OPENING.decay,
);
const BATCH: Slider = Slider::new(
    "batch",
    "batch B",
    &[1.0, 2.0, 4.0, 8.0, 16.0],
    OPENING.batch as f64,
);

const RUNS: usize = 200;
const RUNS_SHOWN: usize = 12;
const STEPS: u64 = 3_000;
const DELTA: f64 = 0.05;

type Bound = fn(&Setting, u64) -> Result<f64, tuplewise_theory::Error>;

/// A summary of the runs' squared errors, and the three bounds on it.
struct Kind {
    name: &'static str,
    summary_name: &'static str,
    summary: fn(Vec<f64>) -> f64,
    printed: Bound,
    corrected: Bound,
    sharp: Bound,
}

const IN_MEAN: Kind = Kind {
    name: "in mean",
    summary_name: "mean",
    summary: mean,
    printed: published::mean_squared_error,
    corrected: corrected::mean_squared_error,
    sharp: sharp::mean_squared_error,
};

const IN_PROBABILITY: Kind = Kind {
    name: "in probability",
    summary_name: "95% quantile",
    summary: |errors| quantile(errors, 1.0 - DELTA),
    printed: |setting, steps| published::deviation(setting, steps, DELTA),
    corrected: |setting, steps| corrected::deviation(setting, steps, DELTA),
    sharp: |setting, steps| sharp::deviation(setting, steps, DELTA),
};

/// Each has a value for each of the `steps`.
struct Curves {
    steps: Vec<u64>,
    runs: Vec<Vec<DVector<f64>>>,
    observed: Vec<f64>,
    printed: Vec<f64>,
    corrected: Vec<f64>,
    sharp: Vec<f64>,
}

impl Curves {
    fn new(kind: &Kind, rule: Rule) -> Result<Self, Error> {
        let example = Example::new()?;
        let setting = example.setting(rule)?;
        let steps = checkpoints(STEPS);
        let runs = example.errors(rule, RUNS, &steps)?;
        let curve = |bound: Bound| -> Result<Vec<f64>, _> {
            steps.iter().map(|&at| bound(&setting, at)).collect()
        };
        Ok(Self {
            observed: summarise(&runs, kind.summary),
            printed: curve(kind.printed)?,
            corrected: curve(kind.corrected)?,
            sharp: curve(kind.sharp)?,
            steps,
            runs,
        })
    }

    /// The checkpoints at which the runs are above a bound.
    fn failures(&self, bound: &[f64]) -> usize {
        let pairs = self.observed.iter().zip(bound);
        pairs.filter(|(observed, bound)| observed > bound).count()
    }

    fn plot(&self, kind: &Kind) -> Plot {
        let curve = |values: &[f64]| along(&self.steps, values.iter().copied());
        let title = format!("The squared error, and its bounds {}", kind.name);
        let mut plot = Plot::new(title, Axis::log("steps"), Axis::log("squared error"));
        for run in &self.runs[..RUNS_SHOWN] {
            let path = along(&self.steps, run.iter().map(DVector::norm_squared));
            plot = plot.with("", Mark::Trace, path);
        }
        let observed = format!("{} of {RUNS} runs", kind.summary_name);
        plot.with(observed, Mark::Points, curve(&self.observed))
            .with("printed", Mark::Line, curve(&self.printed))
            .with("corrected", Mark::Line, curve(&self.corrected))
            .with("sharp", Mark::Line, curve(&self.sharp))
    }

    fn caption(&self, kind: &Kind) -> String {
        let last = self.steps.len() - 1;
        let looseness = |bound: &[f64]| number(bound[last] / self.observed[last]);
        let summary = kind.summary_name;
        format!(
            "The grey lines are {RUNS_SHOWN} of the runs. The {summary} of all {RUNS} is above the printed \
             bound at {} of {} checkpoints. At the end, the corrected bound is {} times that {summary}, \
             and the sharp one {} times.",
            self.failures(&self.printed),
            self.steps.len(),
            looseness(&self.corrected),
            looseness(&self.sharp),
        )
    }
}

fn draw(values: &Values) -> Result<String, Error> {
    let is_in_mean = KIND.read(values)? == IN_MEAN.name;
    let kind = if is_in_mean { IN_MEAN } else { IN_PROBABILITY };
    let rule = Rule::new(
        STEP_SIZE.read(values)?,
        DECAY.read(values)?,
        BATCH.read(values)? as usize,
    );
    let curves = Curves::new(&kind, rule)?;
    captioned(&curves.plot(&kind), &curves.caption(&kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn as_the_figure_opens_only_the_printed_bound_fails() {
        let in_mean = Curves::new(&IN_MEAN, OPENING).unwrap();
        assert!(in_mean.failures(&in_mean.printed) > 0);
        for kind in [IN_MEAN, IN_PROBABILITY] {
            let curves = Curves::new(&kind, OPENING).unwrap();
            assert_eq!(curves.failures(&curves.corrected), 0);
            assert_eq!(curves.failures(&curves.sharp), 0);
        }
    }
}
