//! What an experiment is given, what it records, and the verdict on that record.

use tuplewise_core::Stream;
use tuplewise_report::Plot;

use super::{
    check::Check,
    outcome::{Outcome, Verdict},
    power::Power,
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
///
/// An empty group of checks or controls tests nothing, so it makes the verdict inconclusive.
pub(crate) struct Lab {
    effort: Effort,
    seeds: Stream,
    /// The first is the claim's headline.
    checks: Vec<Check>,
    /// Each must fail.
    controls: Vec<Check>,
    powers: Vec<Power>,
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
            powers: Vec::new(),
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
        let before = self.checks.len();
        self.checks.extend(group);
        self.inconclusive_if(self.checks.len() == before);
    }

    /// Records a group as the one of its checks that is closest to failing.
    pub(crate) fn check_all(&mut self, group: impl IntoIterator<Item = Check>) {
        if let Some(worst) = self.worst_of(group) {
            self.checks.push(worst);
        }
    }

    /// As [`check_all`](Self::check_all) for equalities, with their power against a wrong `formula`.
    pub(crate) fn check_sharply(&mut self, formula: &str, group: impl IntoIterator<Item = Check>) {
        let group: Vec<Check> = group.into_iter().collect();
        self.power(Power::of_equality(formula, &group));
        self.check_all(group);
    }

    /// Records a formula's power, and its controls.
    pub(crate) fn power(&mut self, power: Power) {
        self.inconclusive_if(power.detects.is_infinite());
        self.controls.extend(power.controls.iter().cloned());
        self.powers.push(power);
    }

    /// Records what runs that were not designed for it would detect, if anything.
    pub(crate) fn estimate_power(&mut self, power: Power) {
        if power.detects.is_finite() {
            self.power(power.without_controls());
        }
    }

    /// Records a control, which is caught if any check of the group is rejected.
    pub(crate) fn control(&mut self, group: impl IntoIterator<Item = Check>) {
        if let Some(worst) = self.worst_of(group) {
            self.controls.push(worst);
        }
    }

    fn worst_of(&mut self, group: impl IntoIterator<Item = Check>) -> Option<Check> {
        let worst = Check::worst(group);
        self.inconclusive_if(worst.is_none());
        worst
    }

    /// Keeps the claim from holding unless it has shown its power by a control.
    pub(crate) fn require_power(&mut self) {
        let is_shown = |power: &Power| power.is_principal && !power.controls.is_empty();
        self.inconclusive_if(!self.powers.iter().any(is_shown));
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
    pub(crate) fn conclude(
        self,
        id: &'static str,
        title: &'static str,
        text: Vec<String>,
    ) -> Outcome {
        Outcome {
            id,
            title,
            text,
            verdict: self.verdict(),
            checks: self.checks,
            controls: self.controls,
            powers: self.powers,
            plots: self.plots,
        }
    }

    fn verdict(&self) -> Verdict {
        if !self.checks.iter().all(Check::passes) {
            Verdict::Violated
        } else if self.is_inconclusive || !self.controls.iter().all(Check::is_rejected) {
            Verdict::Inconclusive
        } else if self.checks.is_empty() {
            Verdict::NotApplicable
        } else {
            Verdict::Holds
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The verdict on a true check and a caught control, after `more` is recorded too.
    fn verdict_after(more: fn(&mut Lab)) -> Verdict {
        let mut lab = Lab::for_given_runs();
        lab.check(Check::exact("true", 1.0, 1.0));
        lab.control([Check::exact("false", 1.0, 2.0)]);
        more(&mut lab);
        lab.verdict()
    }

    #[test]
    fn nothing_holds_on_an_empty_group() {
        assert_eq!(verdict_after(|_| {}), Verdict::Holds);
        assert_eq!(
            verdict_after(|lab| lab.check_each([])),
            Verdict::Inconclusive
        );
        assert_eq!(
            verdict_after(|lab| lab.check_all([])),
            Verdict::Inconclusive
        );
        assert_eq!(
            verdict_after(|lab| lab.check_sharply("", [])),
            Verdict::Inconclusive
        );
        assert_eq!(verdict_after(|lab| lab.control([])), Verdict::Inconclusive);
        assert_eq!(Lab::for_given_runs().verdict(), Verdict::NotApplicable);
    }

    #[test]
    fn a_nan_neither_passes_a_check_nor_catches_a_control() {
        let as_check = verdict_after(|lab| lab.check(Check::exact("", f64::NAN, 1.0)));
        let as_control = verdict_after(|lab| lab.control([Check::exact("", 1.0, f64::NAN)]));
        assert_eq!(
            [as_check, as_control],
            [Verdict::Violated, Verdict::Inconclusive]
        );
    }

    #[test]
    fn an_empty_group_hides_no_violation() {
        let verdict = verdict_after(|lab| {
            lab.check_all([]);
            lab.check(Check::exact("false", 1.0, 2.0));
        });
        assert_eq!(verdict, Verdict::Violated);
    }
}
