//! The driver's side of the first passes, after which it can put questions to the shards.

use super::{
    bands::Bands,
    engine::{Engine, as_error},
    messages::{Body, Question, Reply, Request, require_unchanged},
    overview::{Overview, Sample},
    partition::Instructions,
    survey::{Kept, Rules, Survey, THE_DATA},
    wire::{from_bytes, out_of_turn, to_bytes},
};
use crate::{
    error::{Error, Remedy},
    objective::Cut,
    preprocess::{Encoder, Missing},
    task::DataOptions,
};

/// The way to the shards.
pub(super) struct Session<'a> {
    engine: &'a mut dyn Engine,
    pub(super) bands: Bands,
    /// That of all the shards, from their first reply on.
    fingerprint: Option<u64>,
    /// The times that all the rows have been read.
    pub(super) passes: usize,
}

/// What the driver knows of a table that it does not hold.
pub(super) struct Outline {
    pub(super) encoder: Encoder,
    pub(super) kept: Kept,
    pub(super) overview: Overview,
    pub(super) sample: Sample,
}

impl Outline {
    pub(super) fn rows(&self) -> usize {
        self.kept.strata.rows
    }

    /// Whether the sample is all the rows.
    pub(super) fn is_whole(&self) -> bool {
        self.kept.strata.is_small()
    }

    /// With few bands, a deposit is added to each other shard's at most once, and then to each other
    /// band's. With ranges, there are no more deposits than that in all.
    pub(super) fn cut(&self, bands: &Bands) -> Cut {
        Cut {
            rows: self.rows(),
            longest: self.overview.longest,
            merges: self.overview.shards + 2 * bands.count(),
        }
    }
}

impl<'a> Session<'a> {
    /// Surveys the partitions, makes the shards and draws the sample.
    pub(super) fn open(
        engine: &'a mut dyn Engine,
        options: &DataOptions,
        notes: &mut Vec<String>,
    ) -> Result<(Self, Outline), Error> {
        let mut rules = Rules {
            ignore: options.ignore.clone(),
            categorical: options.categorical.clone(),
            missing: options.missing,
            empty: Vec::new(),
        };
        let mut passes = 1;
        let mut survey = run_survey(engine, &rules)?;
        rules.empty = survey.empty_columns();
        if rules.missing == Missing::Drop && !rules.empty.is_empty() {
            // Every row lacked those, and was dropped for it.
            survey = run_survey(engine, &rules)?;
            passes += 1;
        }
        let Some(kept) = survey.kept.take() else {
            return Err(lack_of_rows(survey.weightless, survey.incomplete));
        };
        notes.extend(survey.notes());

        let instructions = Instructions {
            encoder: survey.encoder(&kept, rules.missing, notes)?,
            bands: kept.bands(survey.form.hashing.is_some()),
            stamps: kept.stamps.clone(),
            rules,
        };
        let width = instructions.width();
        let shards = instructions.bands.shuffled_into();
        (engine.encode(&to_bytes(&instructions), width, shards)).map_err(as_error)?;
        let mut session = Self {
            engine,
            bands: instructions.bands,
            fingerprint: None,
            // Rows that are not shuffled are encoded in the pass that follows.
            passes: passes + usize::from(shards.is_some()),
        };

        let mut encoder = instructions.encoder;
        let question = Question::Overview(encoder.clone(), kept.strata.clone());
        let Body::Overview(mut overview) = session.gather(question)? else {
            return Err(out_of_turn());
        };
        overview.require_rows(kept.strata.rows)?;
        encoder.learn_means(&overview.extents);
        let outline = Outline {
            sample: overview.take_sample(width, survey.form.task, &kept.strata)?,
            encoder,
            kept,
            overview,
        };
        Ok((session, outline))
    }

    fn request(&mut self, question: Question) -> Vec<u8> {
        self.passes += 1;
        to_bytes(&Request {
            bands: self.bands.clone(),
            fingerprint: self.fingerprint,
            question,
        })
    }

    /// Has the shards tell each other their answers, if any pair is across two of them.
    pub(super) fn exchange(&mut self, question: Question) -> Result<(), Error> {
        if !self.bands.have_pairs_across_shards() {
            return Ok(());
        }
        let request = self.request(question);
        self.engine.exchange(&request).map_err(as_error)
    }

    pub(super) fn gather(&mut self, question: Question) -> Result<Body, Error> {
        let request = self.request(question);
        let reply: Reply = from_bytes(&self.engine.gather(&request).map_err(as_error)?)?;
        require_unchanged(self.fingerprint, reply.fingerprint)?;
        self.fingerprint = Some(reply.fingerprint);
        Ok(reply.body)
    }
}

fn run_survey(engine: &mut dyn Engine, rules: &Rules) -> Result<Survey, Error> {
    let bytes = engine.survey(&to_bytes(rules)).map_err(as_error)?;
    if bytes.is_empty() {
        return Err(lack_of_rows(0, 0));
    }
    match from_bytes::<Reply>(&bytes)?.body {
        Body::Survey(survey) => Ok(*survey),
        _ => Err(out_of_turn()),
    }
}

/// The fault of data that have no rows beside those that were left out.
fn lack_of_rows(weightless: usize, incomplete: usize) -> Error {
    let problem = match (weightless, incomplete) {
        (0, 0) => "there are no rows".into(),
        (_, 0) => "every weight is zero".into(),
        _ => format!(
            "every row has a missing value; {}",
            Remedy::FillOrIgnoreMissing
        ),
    };
    Error::Columns {
        file: THE_DATA.into(),
        problem,
    }
}
