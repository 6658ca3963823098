//! One statement of the theory, and how its experiment is run.

use tuplewise::Error;
use tuplewise_core::Stream;

use crate::evidence::{Effort, Lab, Outcome};

/// One statement of the theory, and the experiment that tests it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Claim {
    /// Its name, as in `tuplewise verify --claim`.
    pub id: &'static str,
    /// Its name in words, as in a report's heading.
    pub title: &'static str,
    /// What it says.
    pub statement: &'static str,
    /// What it assumes. Every built-in problem that it runs on is checked to meet this.
    pub hypotheses: &'static str,
    /// The wrong formula or algorithm that the same test must reject.
    pub control: &'static str,
    pub(super) experiment: fn(&mut Lab) -> Result<(), Error>,
}

impl Claim {
    /// Runs the experiment. The result depends on the seed alone, not on the other claims or the threads.
    ///
    /// # Errors
    /// If a hypothesis fails on a built-in problem, which means that the library is broken.
    pub fn run(&self, effort: Effort, seed: u64) -> Result<Outcome, Error> {
        let mut lab = Lab::new(effort, Stream::numbered(seed, self.stream_number()));
        (self.experiment)(&mut lab)?;
        lab.require_power();
        let text = vec![
            self.statement.into(),
            format!("Hypotheses: {} Control: {}", self.hypotheses, self.control),
        ];
        Ok(lab.conclude(self.id, self.title, text))
    }

    /// A hash of the name, so that adding a claim changes the seeds of no other.
    fn stream_number(&self) -> u64 {
        const BASE: u64 = 31;
        self.id.bytes().fold(0, |hash: u64, byte| {
            hash.wrapping_mul(BASE).wrapping_add(byte.into())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::{Check, Verdict};

    #[test]
    fn a_claim_that_shows_no_power_does_not_hold() {
        let claim = Claim {
            id: "uncontrolled",
            title: "",
            statement: "",
            hypotheses: "",
            control: "",
            experiment: |lab| {
                lab.check(Check::exact("true", 1.0, 1.0));
                lab.control([Check::exact("false", 1.0, 100.0)]);
                Ok(())
            },
        };
        let outcome = claim.run(Effort::Quick, 0).unwrap();
        assert_eq!(outcome.verdict, Verdict::Inconclusive);
    }
}
