//! `tuplewise bound`.

pub(crate) use tuplewise_bound::Flags;
use tuplewise_bound::Sheet;

use crate::output::{Failure, Output, row, table};

pub(crate) fn run(flags: &Flags, output: Output) -> Result<(), Failure> {
    let sheet = flags
        .evaluate()
        .map_err(|refusal| Failure::Usage(refusal.to_string()))?;
    output.notes(&sheet.warning().map(String::from));
    output.result(|| sheet.json(), || text(&sheet))
}

/// One table, so that the values of all parts line up.
fn text(sheet: &Sheet) -> String {
    let mut rows = Vec::new();
    for part in sheet.parts() {
        if !rows.is_empty() {
            rows.push(row![""]);
        }
        rows.push(row![part.heading]);
        for [name, value] in &part.lines {
            rows.push(row![format!("  {name}"), value]);
        }
    }
    table(&rows)
}
