//! The passes behind each of Newton's steps, and behind the certificate.

use super::{
    closing::{Closing, Wanted},
    condensing::Condenser,
    messages::{Body, Question},
    session::{Outline, Session},
    sums::{Score, Sums},
    wire::out_of_turn,
};
use crate::{
    certificate::{Gauge, Leverages},
    error::Error,
    fit::{Reading, Remote},
    inference::{Background, Influences},
    objective::Objective,
    train::Scored,
};

pub(super) struct Rounds<'a, 'e> {
    session: &'a mut Session<'e>,
    outline: &'a Outline,
    /// That of the sample.
    objective: &'a Objective,
    /// The θ of the last exchange.
    exchanged: Vec<f64>,
    pub(super) findings: Findings,
}

/// What the last closing pass has found.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) pairs: f64,
    pub(super) influences: Option<Influences>,
    /// What stands for all the rows where probabilities are fitted, unless the sample is them all.
    pub(super) rows: Option<Scored>,
}

impl<'a, 'e> Rounds<'a, 'e> {
    pub(super) fn new(
        session: &'a mut Session<'e>,
        outline: &'a Outline,
        objective: &'a Objective,
    ) -> Self {
        Self {
            session,
            outline,
            objective,
            exchanged: Vec::new(),
            findings: Findings::default(),
        }
    }

    fn score(&self, theta: &[f64]) -> Score {
        Score {
            pipeline: self.objective.data.pipeline.clone(),
            theta: theta.to_vec(),
            loss: self.objective.loss,
        }
    }

    /// Gives the shards each other's deposits at `theta`, unless they have them.
    fn exchange(&mut self, theta: &[f64]) -> Result<(), Error> {
        if self.exchanged != theta {
            self.session
                .exchange(Question::Deposits(self.score(theta)))?;
            self.exchanged = theta.to_vec();
        }
        Ok(())
    }

    fn reading(&self, theta: Vec<f64>, sums: Sums) -> Reading {
        let mass = sums.degrees / 2.0;
        let cut = self.outline.cut(&self.session.bands);
        Reading {
            theta,
            loss: sums.loss / mass,
            loss_gradient: sums.gradient.iter().map(|entry| entry / mass).collect(),
            curvature: sums.curvature.over(mass),
            pairs: sums.pairs,
            mass,
            sizes: sums.sizes.over(mass),
            steps: sums.steps.across(cut, sums.largest_score),
            largest_score: sums.largest_score,
        }
    }

    /// There is none where the model has no probabilities, or the sample is all the rows.
    fn condenser(&self, theta: &[f64]) -> Option<Condenser> {
        let labels = &self.objective.data.labels;
        let outcomes = &labels.outcomes;
        let has_probabilities =
            (labels.task().is_binary() || outcomes.are_times()) && !outcomes.has_groups();
        (has_probabilities && !self.outline.is_whole()).then(|| {
            let rows = Vec::from_iter(0..labels.len());
            let scores = self.objective.features().scores(theta, &rows);
            Condenser::new(&scores, outcomes, self.outline.kept.greatest)
        })
    }
}

impl Remote for Rounds<'_, '_> {
    fn read(&mut self, theta: Vec<f64>) -> Result<Option<Reading>, Error> {
        self.exchange(&theta)?;
        match self.session.gather(Question::Sums(self.score(&theta)))? {
            Body::Sums(sums) => Ok(Some(self.reading(theta, *sums))),
            Body::OutOfRange => Ok(None),
            _ => Err(out_of_turn()),
        }
    }

    fn close(
        &mut self,
        reading: &Reading,
        gradient: &[f64],
        gauge: Option<&Gauge>,
    ) -> Result<Option<Leverages>, Error> {
        let theta = &reading.theta;
        let total_weight = self.outline.kept.strata.total_weight();
        let has_errors = self.objective.require_exact()?.has_hessian();
        let background =
            || Background::new(self.objective, theta, gradient, reading.mass, total_weight);
        let condenser = self.condenser(theta);
        let wanted = Wanted {
            gauge: gauge.cloned(),
            background: has_errors.then(background),
            condenser: condenser.clone(),
        };

        self.exchange(theta)?;
        let question = Question::Closing(self.score(theta), Box::new(wanted));
        let Body::Closing(closing) = self.session.gather(question)? else {
            return Err(out_of_turn());
        };
        let Closing {
            leverages,
            influences,
            condensed,
        } = *closing;
        let one_copy = (total_weight / self.outline.rows() as f64).min(1.0);
        self.findings = Findings {
            pairs: reading.pairs,
            influences,
            rows: (condenser.zip(condensed)).map(|(by, sums)| by.rows(&sums, one_copy)),
        };
        Ok(leverages)
    }
}
