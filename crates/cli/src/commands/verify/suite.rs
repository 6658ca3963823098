//! `verify` on the built-in claims and the errata.

use serde_json::{Value, json};
use tuplewise::Error;
use tuplewise_report::{Page, number};
use tuplewise_verification::{ALL_CLAIMS, Claim, Erratum, FALSE_ALARM_RATE, Outcome, Verdict};

use super::{
    errata,
    flags::Verify,
    outcomes::{
        EVIDENCE, fail_if_any, named_plots, outcome_json, summary, verdict_rows, with_sections,
    },
};
use crate::output::{Failure, Output, table};

const POWER: &str = "A claim is sure to notice a formula that is wrong by the factor under \
                     “detects”, and one control is wrong by just that.";

pub(super) fn run(flags: &Verify, output: Output) -> Result<(), Failure> {
    let outcomes = test_claims(flags, output)?;
    let errata = if flags.claim.is_empty() {
        tuplewise_verification::errata()?
    } else {
        Vec::new()
    };
    let suite = Suite { outcomes, errata };

    let page = suite.page(flags.steps.seed);
    flags.figures.write(&page, named_plots(&suite.outcomes))?;
    output.result(|| suite.json(), || suite.text())?;
    fail_if_any(suite.failures())
}

fn test_claims(flags: &Verify, output: Output) -> Result<Vec<Outcome>, Error> {
    let claims: Vec<&Claim> = ALL_CLAIMS
        .iter()
        .filter(|claim| is_chosen(claim, &flags.claim))
        .collect();
    let bar = output.progress("{bar:20} {pos} of {len} claims, {elapsed}: {msg}");
    bar.set_length(claims.len() as u64);
    let mut outcomes = Vec::new();
    for claim in claims {
        bar.set_message(claim.id);
        outcomes.push(claim.run(flags.effort(), flags.steps.seed)?);
        bar.inc(1);
    }
    Ok(outcomes)
}

fn is_chosen(claim: &Claim, ids: &[String]) -> bool {
    ids.is_empty() || ids.iter().any(|id| id == claim.id)
}

struct Suite {
    outcomes: Vec<Outcome>,
    /// Empty if only some claims were asked for.
    errata: Vec<Erratum>,
}

impl Suite {
    fn page(&self, seed: u64) -> Page {
        let introduction = format!(
            "Each claim is tested on the SGD that users run, and so are controls that the same \
             test must reject. {POWER} Each allowance is listed with its sources. Those for chance \
             follow from one false-alarm rate of {} for the whole page. The others are computed, or \
             say that they are estimated. The seed is {seed}. {EVIDENCE}",
            number(FALSE_ALARM_RATE),
        );
        let page = Page::new("The theorems, tested", introduction).with(summary(&self.outcomes));
        let page = with_sections(page, &self.outcomes);
        if self.errata.is_empty() {
            return page;
        }
        page.with(errata::section(&self.errata))
    }

    fn json(&self) -> Value {
        json!({
            "claims": self.outcomes.iter().map(outcome_json).collect::<Value>(),
            "errata": self.errata.iter().map(errata::json).collect::<Value>(),
        })
    }

    /// The verdicts, then every check of the chosen claims or, for the whole suite, the errata.
    fn text(&self) -> String {
        let mut parts = vec![table(&verdict_rows(&self.outcomes))];
        if self.errata.is_empty() {
            parts.extend(self.outcomes.iter().map(details));
        } else {
            parts.push(errata::text(&self.errata));
        }
        parts.push(format!("{POWER}\n{EVIDENCE}\n"));
        parts.join("\n")
    }

    /// The built-in problems meet every hypothesis, so any verdict but `holds` is a failure.
    fn failures(&self) -> impl Iterator<Item = &str> {
        let claims = self
            .outcomes
            .iter()
            .filter(|outcome| outcome.verdict != Verdict::Holds)
            .map(|outcome| outcome.id);
        let errata = self
            .errata
            .iter()
            .filter(|erratum| !erratum.confirmed)
            .map(|erratum| erratum.id);
        claims.chain(errata)
    }
}

fn details(outcome: &Outcome) -> String {
    let text = outcome.text.join("\n");
    let checks = table(&outcome.table());
    let powers = table(&outcome.power_table());
    format!("{text}\n\n{checks}\n{powers}")
}
