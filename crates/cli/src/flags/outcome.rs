//! The flags that name the columns of the labels.

use clap::Args;
use tuplewise::{DataOptions, Missing};

use super::values::choice;

#[derive(Args)]
#[command(next_help_heading = "Data (COL is a name, or a number from 1)")]
pub(crate) struct Outcome {
    /// The column of classes or grades; a LIBSVM file has its own
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// The positive classes, against all others; for survival, the values of an event [default: the one that sorts last]
    #[arg(long, value_name = "VALUE,…")]
    positive: Vec<String>,
    /// Compare rows only within the groups of this column
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// The column of survival times
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// The column that is 1 for an event and 0 for a censored time
    #[arg(long, value_name = "COL")]
    event: Option<String>,
    /// The column of row weights: a whole number is that many copies, and 0 is no row
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
    /// What to do with missing values; `mean` also adds a feature that marks them [default: error, or as a model was trained]
    #[arg(long, value_name = "RULE", value_parser = choice::<Missing>())]
    pub(crate) missing: Option<Missing>,
}

impl Outcome {
    pub(crate) fn options(&self) -> DataOptions {
        DataOptions::default()
            .with_label(self.label.as_deref())
            .with_positives(&self.positive)
            .with_group(self.group.as_deref())
            .with_time(self.time.as_deref())
            .with_event(self.event.as_deref())
            .with_weight(self.weight.as_deref())
            .with_missing(self.missing.unwrap_or_default())
    }
}
