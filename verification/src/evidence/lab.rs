//! What an experiment is given, what it records, and the verdict on that record.

use tuplewise_core::Stream;
use tuplewise_report::Plot;

use super::{
    check::Check,
    outcome::{Outcome, Verdict},
};

/// How many runs each experiment takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effort {
    /// Enough to catch every control.
    #[default]
    Quick,
    /// Ten times as many, which makes the allowances three times narrower.
    Full,
}

/// One experiment's seeds, and its record.
pub(crate) struct Lab {
    effort: Effort,
    seeds: Stream,
    /// The first is the claim's headline.
    checks: Vec<Check>,
    /// Each must fail.
    controls: Vec<Check>,
    plots: Vec<Plot>,
    /// Whether something could not be tested, so that the claim cannot be said to hold.
    is_inconclusive: bool,
}

impl Lab {
    pub(crate) fn new(effort: Effort, seeds: Stream) -> Self {
        Self {
            effort,
            seeds,
            checks: Vec::new(),
            controls: Vec::new(),
            plots: Vec::new(),
            is_inconclusive: false,
        }
    }

    /// A record for runs that were made elsewhere.
    pub(crate) fn for_given_runs() -> Self {
        Self::new(Effort::Quick, Stream::new(0))
    }

    /// The runs of an experiment that takes `quick` of them by default.
    pub(crate) fn runs(&self, quick: usize) -> usize {
        match self.effort {
            Effort::Quick => quick,
            Effort::Full => 10 * quick,
        }
    }

    /// A seed that no other experiment has.
    pub(crate) fn seed(&mut self) -> u64 {
        self.seeds.below(u64::MAX)
    }

    /// Records one check.
    pub(crate) fn check(&mut self, check: Check) {
        self.checks.push(check);
    }

    /// Records every check of a group.
    pub(crate) fn check_each(&mut self, group: impl IntoIterator<Item = Check>) {
        self.checks.extend(group);
    }

    /// Records a group as the one of its checks that is closest to failing.
    pub(crate) fn check_all(&mut self, group: impl IntoIterator<Item = Check>) {
        if let Some(worst) = Check::worst(group) {
            self.checks.push(worst);
        }
    }

    /// As [`check_all`](Self::check_all), but ahead of the checks so far.
    pub(crate) fn headline(&mut self, group: impl IntoIterator<Item = Check>) {
        if let Some(worst) = Check::worst(group) {
            self.checks.insert(0, worst);
        }
    }

    /// Records a control, which is caught if any check of the group fails.
    pub(crate) fn control(&mut self, group: impl IntoIterator<Item = Check>) {
        if let Some(worst) = Check::worst(group) {
            self.controls.push(worst);
        }
    }

    pub(crate) fn plot(&mut self, plot: Plot) {
        self.plots.push(plot);
    }

    /// Keeps the claim from holding, as when a limit is tested so early that its allowance
    /// outweighs the noise.
    pub(crate) fn inconclusive_if(&mut self, condition: bool) {
        self.is_inconclusive |= condition;
    }

    /// The verdict, with its evidence.
    pub(crate) fn conclude(self, id: &'static str, text: Vec<String>) -> Outcome {
        Outcome {
            id,
            text,
            verdict: self.verdict(),
            checks: self.checks,
            controls: self.controls,
            plots: self.plots,
        }
    }

    fn verdict(&self) -> Verdict {
        if !self.checks.iter().all(Check::passes) {
            Verdict::Violated
        } else if self.is_inconclusive || self.controls.iter().any(Check::passes) {
            Verdict::Inconclusive
        } else if self.checks.is_empty() {
            Verdict::NotApplicable
        } else {
            Verdict::Holds
        }
    }
}
