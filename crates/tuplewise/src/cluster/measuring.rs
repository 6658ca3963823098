//! The concordance of scores that are spread over partitions.

use super::{
    engine::Engine,
    messages::{Body, Question},
    overview::Sample,
    session::Session,
    survey::THE_DATA,
    wire::out_of_turn,
};
use crate::{error::Error, metrics, task::DataOptions};

/// The scores that are a bin each. About one pair in this many is then doubtful.
const EDGES: usize = if cfg!(test) { 64 } else { 1 << 13 };

/// The share of all the pairs that are in the right order, a tie counting half.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Concordance {
    /// That share.
    pub value: f64,
    /// The most that it is off, apart from rounding. It is 0 with groups and on up to 65,536 rows,
    /// and otherwise about 6e-5 at most, as a rule.
    pub error: f64,
}

/// That of the `engine`'s partitions, whose tables have one column: the score.
///
/// # Errors
/// If the engine fails, the tables are not so, or the outcomes form no pair.
pub fn concordance(engine: &mut dyn Engine) -> Result<Concordance, Error> {
    let (mut session, outline) = Session::open(engine, &DataOptions::default(), &mut Vec::new())?;
    let sample = &outline.sample;
    if sample.cells.ncols() != 1 || outline.encoder.levels().next().is_some() {
        return Err(Error::Columns {
            file: THE_DATA.into(),
            problem: "the scores must be one column of numbers".into(),
        });
    }
    if outline.is_whole() {
        let value = metrics::concordance(&sample.labels, &sample.cells.column(0).to_vec())?;
        return Ok(Concordance { value, error: 0.0 });
    }

    let edges = edges(sample);
    session.exchange(Question::Histograms(edges.clone()))?;
    let Body::Wins(wins) = session.gather(Question::Wins(edges))? else {
        return Err(out_of_turn());
    };
    Ok(Concordance {
        value: (wins.right / wins.all).min(1.0),
        error: wins.doubtful / wins.all / 2.0,
    })
}

/// Evenly spaced scores of the sample.
fn edges(sample: &Sample) -> Vec<f64> {
    let mut scores = sample.cells.column(0).to_vec();
    scores.sort_unstable_by(f64::total_cmp);
    let spacing = scores.len().div_ceil(EDGES);
    let mut edges: Vec<f64> = scores.into_iter().step_by(spacing).collect();
    edges.dedup();
    edges
}
