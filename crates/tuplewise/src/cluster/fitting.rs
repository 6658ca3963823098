//! A whole fit on a cluster: the choices on a sample, and the steps on all the rows.

use std::{ops::ControlFlow, sync::Arc};

use tuplewise_core::Loss;

use super::{
    engine::Engine,
    messages::{Body, Question},
    rounds::Rounds,
    session::{Outline, Session},
    sums::takes_a_hessian,
    wire::out_of_turn,
};
use crate::{
    choice::Choice,
    dataset::Dataset,
    error::{Error, option_name},
    fit::{Ending, Monitor, Progress, solve_objective, solve_remotely},
    metrics::check_times,
    model::Model,
    objective::{MAX_HESSIAN, Objective, ObjectiveOptions},
    preprocess::{Basis, Expander, Pipeline, Recipe, stored_cells},
    task::DataOptions,
    train::{Assembly, Candidate, Chosen, Counts, FitOptions, Grounds, Trial, bases, choose_among},
};

/// A model, and how its fit on a cluster went. The fields are those of [`Fit`](crate::Fit).
#[derive(Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The model, which is an ordinary one.
    pub model: Model,
    /// Why the steps stopped.
    pub ending: Ending,
    /// The penalties that cross-validation tried.
    pub trials: Vec<Trial>,
    /// The bases that it tried.
    pub candidates: Vec<Candidate>,
    /// What was assumed, encoded, left out or measured on a sample.
    pub notes: Vec<String>,
    /// If the tolerance was missed, why, and what to do.
    pub warning: Option<String>,
    /// If the model overfits, that, and what to do.
    pub overfit: Option<String>,
    /// The times that all the rows were read.
    pub passes: usize,
}

/// Fits a score to all the pairs of the `engine`'s partitions, as [`fit`](crate::fit()) would to one
/// table of them all. Of the `data`'s options, `ignore`, `categorical` and `missing` apply.
///
/// The `observer` is called while the sample is fitted, and after each step.
///
/// # Errors
/// As [`fit`](crate::fit()); if the engine fails; if the observer breaks before the first step;
/// or for the squared hinge or the paper's schedule, which cannot be distributed.
pub fn fit(
    engine: &mut dyn Engine,
    data: &DataOptions,
    options: &FitOptions,
    mut observer: impl FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Fit, Error> {
    check(options)?;
    let mut monitor = Monitor::new(&mut observer);
    let mut notes = Vec::new();
    let (mut session, outline) = Session::open(engine, data, &mut notes)?;
    let mut chosen = choose(&outline, options, &mut monitor, &mut notes)?;
    let of_objective = options.for_basis(chosen.basis).objective_at(chosen.l2);
    let pipeline = pipeline(&mut session, &outline, &of_objective, &mut notes)?;
    let objective = sample_objective(&outline, pipeline, &of_objective)?.with_l2(chosen.l2);

    let solving = options.for_solving();
    let start = solve_objective(&objective, objective.start(), &solving, &mut monitor)?;
    let mut rounds = Rounds::new(&mut session, &outline, &objective);
    let rows = outline.rows();
    let start = start.solution;
    let solved = solve_remotely(&objective, &mut rounds, rows, start, &solving, &mut monitor)?;

    let findings = rounds.findings;
    chosen.validation.rows = chosen.validation.rows.or(findings.rows);
    notes.extend(note_on_the_sample(&outline));
    let assembly = Assembly {
        objective: &objective,
        solved: &solved,
        counts: Counts {
            rows,
            effective_rows: outline.kept.effective_rows(),
            groups: outline.overview.groups,
            tuples: findings.pairs,
            greatest_outcome: outline.kept.greatest,
        },
        chosen: &chosen,
        reference: None,
        options,
    };
    let product = assembly.finish(|_| findings.influences, &mut notes)?;
    Ok(Fit {
        model: product.model,
        ending: solved.solution.ending,
        trials: chosen.trials,
        candidates: chosen.candidates,
        notes,
        warning: product.warning,
        overfit: product.overfit,
        passes: session.passes,
    })
}

/// Refuses what cannot be distributed, before any row is read.
fn check(options: &FitOptions) -> Result<(), Error> {
    options.check()?;
    if options.polynomial.is_some() {
        let problem = "polynomial, the paper's, cannot be distributed, since each of its steps \
                       draws pairs from all the rows; leave out its parameters";
        return Err(Error::option("schedule", problem));
    }
    let loss = options.objective.loss;
    if !matches!(loss, Loss::Logistic | Loss::Squared) {
        let problem = "cannot be distributed, since its sums need all the scores in order; use \
                       the logistic or the squared loss";
        return Err(Error::option("loss", format!("{} {problem}", loss.name())));
    }
    Ok(())
}

/// The basis and the penalty, by cross-validation on the sample if they are not given.
fn choose(
    outline: &Outline,
    options: &FitOptions,
    monitor: &mut Monitor<'_>,
    notes: &mut Vec<String>,
) -> Result<Chosen, Error> {
    let Outline {
        encoder, sample, ..
    } = outline;
    let output = sample.labels.task().output();
    output.check_basis(options.objective.basis, encoder.cells())?;
    output.check_triplets(options.objective.triplets)?;
    output.check_components(options.components, encoder.features())?;
    check_times(&sample.labels.outcomes, &options.at, &sample.name)?;

    let table = encoder.table_of_cells(sample.cells.view())?;
    let roles = DataOptions::default()
        .with_categorical(encoder.names_of_level_columns())
        .with_missing(encoder.missing);
    let data = Dataset::with_labels(table.with_name(&sample.name), sample.labels.clone(), &roles)?;
    let grounds = Grounds {
        data: &data,
        all_rows: outline.rows(),
        share: sample.share,
    };
    let bases = bases(encoder.cells(), options.objective.basis, notes);
    let chosen = choose_among(&bases, grounds, options, monitor, notes)?;
    if chosen.basis == Basis::Linear {
        let in_the_sample = |note: String| format!("{}: {note}", sample.name);
        let on_outliers = data.encoded.notes_on_outliers();
        notes.extend(on_outliers.into_iter().map(in_the_sample));
    }
    Ok(chosen)
}

/// That of all the rows. A basis takes a pass, for the means of its features.
fn pipeline(
    session: &mut Session<'_>,
    outline: &Outline,
    options: &ObjectiveOptions,
    notes: &mut Vec<String>,
) -> Result<Pipeline, Error> {
    let Outline {
        encoder, sample, ..
    } = outline;
    let extents = &outline.overview.extents;
    if options.basis == Basis::Linear {
        let recipe = Recipe {
            scale: options.scale,
            precision: options.precision,
            max_dimension: encoder.features(),
        };
        return Pipeline::of_extents(encoder.clone(), extents, recipe, notes);
    }

    let cells = stored_cells(&sample.cells, sample.cells.dim())?;
    let outcomes = &sample.labels.outcomes;
    let expander = Expander::fit(options.basis, encoder, extents, &cells, outcomes, notes)?;
    let question = Question::Moments(expander.clone(), outline.kept.strata.total_weight());
    match session.gather(question)? {
        Body::Moments(moments) => Ok(Pipeline::expanded(encoder.clone(), expander, &moments)),
        _ => Err(out_of_turn()),
    }
}

/// The objective on the sample, under the `pipeline` of all the rows.
fn sample_objective(
    outline: &Outline,
    pipeline: Pipeline,
    options: &ObjectiveOptions,
) -> Result<Objective, Error> {
    let sample = &outline.sample;
    let features = pipeline.features_of_cells(sample.cells.view())?;
    if options.radius.is_some() && !takes_a_hessian(features.dimension()) {
        return Err(Error::Limit(format!(
            "on a cluster {} takes up to {MAX_HESSIAN} features, and there are {}",
            option_name("radius"),
            features.dimension()
        )));
    }
    Objective::of_features(features, sample.labels.clone(), Arc::new(pipeline), options)
}

fn note_on_the_sample(outline: &Outline) -> Option<String> {
    (!outline.is_whole()).then(|| {
        format!(
            "the objective, the certificate and the standard errors are those of all {} rows; the \
             training quality is that of {}",
            outline.rows(),
            outline.sample.name
        )
    })
}
