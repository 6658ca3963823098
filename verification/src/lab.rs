//! What an experiment is given, and what it fills in.

use tuplewise_core::Stream;
use tuplewise_report::Plot;

use crate::Check;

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

pub(crate) struct Lab {
    effort: Effort,
    seeds: Stream,
    /// The first is the claim's headline.
    pub(crate) checks: Vec<Check>,
    /// Each must fail.
    pub(crate) controls: Vec<Check>,
    pub(crate) plots: Vec<Plot>,
    /// Whether a limit was tested so early that its allowance outweighs the noise.
    pub(crate) too_early: bool,
}

impl Lab {
    pub(crate) fn new(effort: Effort, seeds: Stream) -> Self {
        Self {
            effort,
            seeds,
            checks: Vec::new(),
            controls: Vec::new(),
            plots: Vec::new(),
            too_early: false,
        }
    }

    pub(crate) fn runs(&self, quick: usize) -> usize {
        if self.effort == Effort::Full {
            10 * quick
        } else {
            quick
        }
    }

    /// A seed that no other experiment has.
    pub(crate) fn seed(&mut self) -> u64 {
        self.seeds.below(u64::MAX)
    }

    pub(crate) fn check(&mut self, checks: impl IntoIterator<Item = Check>) {
        self.checks.extend(Check::worst(checks));
    }

    /// The control is caught if any of these fails.
    pub(crate) fn control(&mut self, checks: impl IntoIterator<Item = Check>) {
        self.controls.extend(Check::worst(checks));
    }
}
