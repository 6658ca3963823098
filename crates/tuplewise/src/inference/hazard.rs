//! From a risk score to the probability of surviving until a time.

use serde::{Deserialize, Serialize};

use super::standardizer::Standardizer;
use crate::{
    data::Outcomes,
    error::{Error, shown},
};

/// Newton's method takes a handful of steps, unless the scores put every pair in order.
const MOST_STEPS: usize = 200;
/// It ends after a step this short, whose error is then about the square of that.
const LAST_STEP: f64 = 1e-6;
/// A step is at most this long, or this share of the slope if that is more.
const LONGEST_STEP: f64 = 1.0;
const LONGEST_SHARE: f64 = 0.5;
/// A ridge on the slope of the standardised score, for each unit of the events' weight. It keeps the
/// slope finite where every pair is in order, and elsewhere moves only its seventh digit.
const RIDGE: f64 = 1e-7;
/// Up to this many times of events are all kept, and the baseline is Breslow's exactly.
const MOST_TIMES: usize = 2048;
/// Of more, a time is kept once log H has risen by this much. No probability then moves by over 1/e
/// of that.
const LEAST_RISE: f64 = 2e-3;

/// Cox's model with the score for its one covariate, and Breslow's baseline:
/// S(t) = exp(−H(t)·exp(slope·(score − centre))).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hazard {
    slope: f64,
    centre: f64,
    /// Those at which H rises, in order.
    times: Vec<f64>,
    /// log H from each on.
    log_hazards: Vec<f64>,
    /// The last time to which any training row was followed.
    last_time: f64,
}

impl Hazard {
    pub(crate) fn fit(scores: &[f64], outcomes: &Outcomes) -> Self {
        let standard = Standardizer::of(scores, &outcomes.weights);
        let subject = |row: usize| Subject {
            time: outcomes.values[row],
            is_event: outcomes.events[row],
            score: standard.apply(scores[row]),
            weight: outcomes.weights.of(row),
        };
        let mut subjects: Vec<Subject> = (0..scores.len()).map(subject).collect();
        subjects.sort_by(|a, b| b.time.total_cmp(&a.time));

        let slope = likeliest_slope(&subjects);
        let (times, log_hazards) = thinned(baseline(&subjects, slope)).into_iter().unzip();
        Self {
            slope: slope * standard.unit,
            centre: standard.mean,
            times,
            log_hazards,
            last_time: subjects[0].time,
        }
    }

    /// The same probabilities for scores that are higher by `offset`.
    pub(crate) fn shifted(mut self, offset: f64) -> Self {
        self.centre += offset;
        self
    }

    /// Whether a higher score means a later event.
    pub(crate) fn is_reversed(&self) -> bool {
        self.slope < 0.0
    }

    /// The same for training rows that were followed until this `time`, with no more events.
    pub(crate) fn lasting_until(mut self, time: f64) -> Self {
        self.last_time = time;
        self
    }

    /// The baseline at a time, which must be within the training rows' follow-up.
    pub(crate) fn at(&self, time: f64) -> Result<HazardAt, Error> {
        if !(0.0..=self.last_time).contains(&time) {
            let last = self.last_time;
            let problem = format!(
                "must be from 0 to {last}, the last time in training, but is {}",
                shown(time)
            );
            return Err(Error::option("at", problem));
        }
        let passed = self.times.partition_point(|&rise| rise <= time);
        Ok(HazardAt {
            slope: self.slope,
            centre: self.centre,
            log_hazard: passed.checked_sub(1).map(|last| self.log_hazards[last]),
        })
    }

    /// Whether one that is read from a file gives probabilities that fall with time.
    pub(crate) fn is_sound(&self) -> bool {
        let numbers = [self.slope, self.centre, self.last_time];
        self.times.len() == self.log_hazards.len()
            && self.times.is_sorted()
            && self.log_hazards.is_sorted()
            && numbers
                .iter()
                .chain(&self.log_hazards)
                .all(|x| x.is_finite())
    }
}

/// A [`Hazard`] at one time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HazardAt {
    slope: f64,
    centre: f64,
    /// `None` before the first event.
    log_hazard: Option<f64>,
}

impl HazardAt {
    pub(crate) fn survival(self, score: f64) -> f64 {
        let of_hazard =
            |log_hazard: f64| (-(log_hazard + self.slope * (score - self.centre)).exp()).exp();
        self.log_hazard.map_or(1.0, of_hazard)
    }
}

#[derive(Clone, Copy)]
struct Subject {
    time: f64,
    is_event: bool,
    /// Standardised.
    score: f64,
    weight: f64,
}

/// The rows that are still followed, each counted as its weight times exp(slope·score).
struct RiskSet {
    slope: f64,
    /// The greatest slope·score. It is taken off each, so that none overflows.
    shift: f64,
    /// The sums of the counts times the score's powers 0, 1 and 2.
    moments: [f64; 3],
}

impl RiskSet {
    fn add(&mut self, subject: &Subject) {
        let exponent = self.slope * subject.score;
        if exponent > self.shift {
            self.moments = self.moments.map(|sum| sum * (self.shift - exponent).exp());
            self.shift = exponent;
        }
        let count = subject.weight * (exponent - self.shift).exp();
        self.moments[0] += count;
        self.moments[1] += count * subject.score;
        self.moments[2] += count * subject.score * subject.score;
    }
}

/// Visits each event with the rows at risk at its time. The `subjects` are the latest first.
fn for_each_event(subjects: &[Subject], slope: f64, mut visit: impl FnMut(&Subject, &RiskSet)) {
    let mut at_risk = RiskSet {
        slope,
        shift: f64::NEG_INFINITY,
        moments: [0.0; 3],
    };
    for tie in subjects.chunk_by(|a, b| a.time == b.time) {
        tie.iter().for_each(|subject| at_risk.add(subject));
        for event in tie.iter().filter(|subject| subject.is_event) {
            visit(event, &at_risk);
        }
    }
}

/// The maximum of the partial likelihood. It is concave, so the sign of its derivative brackets that,
/// and a step that leaves the bracket gives way to its middle.
fn likeliest_slope(subjects: &[Subject]) -> f64 {
    let mut slope: f64 = 0.0;
    let mut bracket = f64::NEG_INFINITY..f64::INFINITY;
    for _ in 0..MOST_STEPS {
        let mut gradient = 0.0;
        let mut curvature = 0.0;
        for_each_event(subjects, slope, |event, at_risk| {
            let [mean, mean_square] =
                [1, 2].map(|power| at_risk.moments[power] / at_risk.moments[0]);
            gradient += event.weight * (event.score - mean - RIDGE * slope);
            curvature += event.weight * ((mean_square - mean * mean).max(0.0) + RIDGE);
        });
        let longest = LONGEST_STEP.max(LONGEST_SHARE * slope.abs());
        let step = (gradient / curvature).clamp(-longest, longest);
        if step.abs() < LAST_STEP {
            return slope + step;
        }
        if step > 0.0 {
            bracket.start = slope;
        } else {
            bracket.end = slope;
        }
        slope += step;
        if !(bracket.start < slope && slope < bracket.end) {
            slope = bracket.start.midpoint(bracket.end);
        }
    }
    slope
}

/// Each time of an event, with log H from then on.
fn baseline(subjects: &[Subject], slope: f64) -> Vec<(f64, f64)> {
    let mut log_rises = Vec::new();
    for_each_event(subjects, slope, |event, at_risk| {
        log_rises.push((
            event.time,
            (event.weight / at_risk.moments[0]).ln() - at_risk.shift,
        ));
    });
    let mut steps: Vec<(f64, f64)> = Vec::new();
    let mut log_hazard = f64::NEG_INFINITY;
    for (time, log_rise) in log_rises.into_iter().rev() {
        log_hazard = log_hazard.max(log_rise) + (-(log_hazard - log_rise).abs()).exp().ln_1p();
        steps.pop_if(|&mut (last_time, _)| last_time == time);
        steps.push((time, log_hazard));
    }
    steps
}

fn thinned(mut steps: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    if steps.len() > MOST_TIMES {
        steps.dedup_by(|(_, log_hazard), (_, kept)| *log_hazard < *kept + LEAST_RISE);
    }
    steps
}
