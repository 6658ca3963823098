//! The interval of a paired comparison, for each kind of labels.
//!
//! Two fixed scores are linear in two normal features, so their concordances are known.

use std::f64::consts::PI;

use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};
use tuplewise::{Error, Labels, compare_scores};
use tuplewise_core::{Stream, replicate};

use super::{
    DATA_SETS, NEGATIVES, POSITIVES, draw_features,
    estimate::{COVERAGE, Estimate, half_width},
    population_auc,
};
use crate::evidence::Lab;

const ROWS: usize = POSITIVES + NEGATIVES;
/// The weights of the two scores. Each is the other with the features swapped.
const FIRST: [f64; 2] = [1.0, 0.5];
const OTHER: [f64; 2] = [0.5, 1.0];
/// The control's rival errs where the first score does not, so the two variances add up to too
/// little.
const OPPOSITE: [f64; 2] = [-0.5, -1.0];
/// With queries, the interval's units are this many groups, of so many rows each.
const QUERIES: usize = ROWS / 2;
const QUERY_ROWS: usize = 4;

/// Labels, and the features of their rows.
type Sample = (Labels, Vec<[f64; 2]>);

pub(super) fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let of_classes = population_auc(FIRST) - population_auc(OTHER);
    let of_grades = grade_concordance(FIRST) - grade_concordance(OTHER);
    let mut estimate = |name, truth: f64, draw: fn(&mut Stream) -> Result<Sample, Error>, way| {
        let scores = replicate(lab.runs(DATA_SETS), lab.seed(), |mut stream| {
            score(&draw(&mut stream)?, truth, way)
        })?;
        Ok::<_, Error>(Estimate::of(name, scores))
    };
    let estimates = [
        estimate("difference of AUCs", of_classes, classes, Way::Paired)?,
        estimate("difference, grades", of_grades, grades, Way::Paired)?,
        estimate("difference, queries", of_grades, queries, Way::Paired)?,
        // The two features bear on the times alike, so neither score is better.
        estimate("difference, survival", 0.0, times, Way::Paired)?,
    ];
    let naive = estimate(
        "difference, scores as independent",
        population_auc(FIRST) - population_auc(OPPOSITE),
        classes,
        Way::Unpaired,
    )?;
    lab.check_each(estimates.iter().map(Estimate::covers));
    lab.control([naive.covers()]);
    Ok(())
}

#[derive(Clone, Copy)]
enum Way {
    Paired,
    /// The control: against the opposite score, the variances of the two concordances are added.
    Unpaired,
}

/// The difference's error, in the standard errors that its interval stands for.
fn score((labels, rows): &Sample, truth: f64, way: Way) -> Result<f64, Error> {
    let scores = |[a, b]: [f64; 2]| Vec::from_iter(rows.iter().map(|[x, y]| a * x + b * y));
    let reach = |first: [f64; 2], other: [f64; 2]| {
        let comparison = compare_scores(labels, &scores(first), &scores(other))?;
        let [low, high] = comparison.interval.unwrap_or([f64::NAN; 2]);
        Ok::<_, Error>((comparison.difference, (high - low) / 2.0))
    };
    let (difference, reach) = match way {
        Way::Paired => reach(FIRST, OTHER)?,
        Way::Unpaired => {
            // Against a constant, a score's own variance is left.
            let (first, first_reach) = reach(FIRST, [0.0; 2])?;
            let (other, other_reach) = reach(OPPOSITE, [0.0; 2])?;
            (first - other, first_reach.hypot(other_reach))
        }
    };
    Ok((difference - truth) / reach * half_width(COVERAGE))
}

fn classes(stream: &mut Stream) -> Result<Sample, Error> {
    let classes = (0..ROWS).map(|row| row < POSITIVES);
    let rows = classes.clone().map(|class| draw_features(class, stream));
    Ok((Labels::binary(classes), rows.collect()))
}

fn normal_rows(count: usize, stream: &mut Stream) -> Vec<[f64; 2]> {
    (0..count).map(|_| draw_features(false, stream)).collect()
}

/// A grade is the first feature, plus noise of the same variance.
fn graded(count: usize, stream: &mut Stream) -> Result<Sample, Error> {
    let rows = normal_rows(count, stream);
    let grades = rows
        .iter()
        .map(|[x, _]| x + stream.sample::<f64, _>(StandardNormal));
    Ok((Labels::grades(grades)?, rows))
}

/// For normal variables of correlation ρ it is ½ + arcsin(ρ)/π.
fn grade_concordance([a, b]: [f64; 2]) -> f64 {
    let correlation = a / a.hypot(b) / 2f64.sqrt();
    0.5 + correlation.asin() / PI
}

fn grades(stream: &mut Stream) -> Result<Sample, Error> {
    graded(ROWS, stream)
}

fn queries(stream: &mut Stream) -> Result<Sample, Error> {
    let (labels, rows) = graded(QUERIES * QUERY_ROWS, stream)?;
    Ok((
        labels.with_groups((0..rows.len()).map(|row| row / QUERY_ROWS))?,
        rows,
    ))
}

/// Exponential times, of which an exponential censoring hides about half.
fn times(stream: &mut Stream) -> Result<Sample, Error> {
    let rows = normal_rows(ROWS, stream);
    let outcomes = rows.iter().map(|[x, y]| {
        let event = stream.sample::<f64, _>(Exp1) / (x + y).exp();
        let censoring: f64 = stream.sample(Exp1);
        (event.min(censoring), event < censoring)
    });
    Ok((Labels::survival(outcomes)?, rows))
}
