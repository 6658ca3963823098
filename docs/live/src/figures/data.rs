//! The example's rows.

use tuplewise_report::{Axis, Mark, Plot};

use crate::{Error, Example, Figure, control::Values, figure::captioned};

pub(super) const FIGURE: Figure = Figure {
    name: "data",
    controls: || Ok(Vec::new()),
    draw,
};

/// Both axes reach a little past the rows.
const REACH: f64 = 1.25;

fn draw(_: &Values) -> Result<String, Error> {
    let minimizer = Example::new()?.minimizer;
    let level_line = [-REACH, REACH].map(|x| [x, -x * minimizer[0] / minimizer[1]]);
    let axis = |label: &str| Axis::linear(label).between(-REACH, REACH);
    let plot = Plot::new(
        "The twelve rows",
        axis("first feature"),
        axis("second feature"),
    )
    .with("positive", Mark::Points, Example::POSITIVE)
    .with("negative", Mark::Points, Example::NEGATIVE)
    .with("a score of zero under θ*", Mark::Guide, level_line);
    captioned(
        &plot,
        "The classes overlap, so no score ranks every pair rightly.",
    )
}
