//! The steps, or the batch, that bring a bound on the mean squared error to `--target`.

use tuplewise_report::number;
use tuplewise_theory::{Error, Guarantee, MAX_STEPS};

use crate::{inputs::Inputs, sheet::Sheet};

/// A bound to invert, and how far the searches may go before they take too long.
struct Search {
    form: &'static str,
    guarantee: Guarantee,
    /// The most steps that are tried.
    step_limit: u64,
    /// The most steps at which a batch is sought, which evaluates the bound many times.
    step_limit_for_batch: u64,
}

const SEARCHES: [Search; 2] = [
    // A closed form costs about the same at any number of steps.
    Search {
        form: "corrected",
        guarantee: Guarantee::CorrectedMean,
        step_limit: 1 << 62,
        step_limit_for_batch: u64::MAX,
    },
    Search {
        form: "sharp",
        guarantee: Guarantee::SharpMean,
        step_limit: MAX_STEPS / 10,
        step_limit_for_batch: MAX_STEPS / 100,
    },
];

pub(crate) fn add(sheet: &mut Sheet, inputs: &Inputs, target: f64) {
    sheet.heading(&format!(
        "To bring the mean squared error to {}",
        number(target)
    ));
    for search in SEARCHES {
        let form = search.form;
        sheet.add(
            &format!("steps_needed.{form}"),
            &format!("steps, {form}"),
            search.steps_needed(inputs, target),
        );
        sheet.add(
            &format!("batch_needed.{form}"),
            &format!("or batch, {form}"),
            search.batch_needed(inputs, target),
        );
    }
}

impl Search {
    fn steps_needed(&self, inputs: &Inputs, target: f64) -> Result<u64, Error> {
        let setting = inputs.full_setting()?;
        self.guarantee
            .steps_needed(setting, target, self.step_limit)
    }

    fn batch_needed(&self, inputs: &Inputs, target: f64) -> Result<u64, Error> {
        if inputs.steps > self.step_limit_for_batch {
            return Err(Error::TooManySteps {
                steps: inputs.steps,
                limit: self.step_limit_for_batch,
            });
        }
        let setting = inputs.full_setting()?;
        self.guarantee.batch_needed(setting, inputs.steps, target)
    }
}
