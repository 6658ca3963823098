//! Kaplan and Meier's estimate of the chance that a time is later than t.

use crate::data::Outcomes;

/// A falling step function, which has each new value from its time on.
pub(super) struct KaplanMeier {
    /// Each time, and the value there.
    steps: Vec<[f64; 2]>,
}

/// The weight of the rows that end at one time, and of those that are followed for longer.
struct Ending {
    events: f64,
    censored: f64,
    later: f64,
}

impl KaplanMeier {
    /// That of the time of the event, among some `rows`.
    pub(super) fn of_events(outcomes: &Outcomes, rows: Vec<usize>) -> Self {
        Self::new(outcomes, rows, |ending| {
            let survivors = ending.later + ending.censored;
            survivors / (survivors + ending.events)
        })
    }

    /// That of the time of censoring. Where both come at one time, the events come first.
    pub(super) fn of_censoring(outcomes: &Outcomes) -> Self {
        Self::new(outcomes, (0..outcomes.len()).collect(), |ending| {
            if ending.censored > 0.0 {
                ending.later / (ending.later + ending.censored)
            } else {
                1.0
            }
        })
    }

    fn new(outcomes: &Outcomes, mut rows: Vec<usize>, share_kept: impl Fn(&Ending) -> f64) -> Self {
        let times = &outcomes.values;
        rows.sort_by(|&a, &b| times[b].total_cmp(&times[a]));
        let mut steps = Vec::new();
        let mut later = 0.0;
        for tie in rows.chunk_by(|&a, &b| times[a] == times[b]) {
            let weight = |is_event: bool| {
                let rows = tie.iter().filter(|&&row| outcomes.events[row] == is_event);
                rows.map(|&row| outcomes.weights.of(row)).sum()
            };
            let ending = Ending {
                events: weight(true),
                censored: weight(false),
                later,
            };
            steps.push([times[tie[0]], share_kept(&ending)]);
            later += ending.events + ending.censored;
        }

        steps.reverse();
        let mut chance = 1.0;
        for [_, value] in &mut steps {
            chance *= *value;
            *value = chance;
        }
        Self { steps }
    }

    pub(super) fn at(&self, time: f64) -> f64 {
        let passed = self.steps.partition_point(|&[step, _]| step <= time);
        passed
            .checked_sub(1)
            .map_or(1.0, |last| self.steps[last][1])
    }

    /// The last time of any of its rows.
    pub(super) fn last_time(&self) -> f64 {
        self.steps.last().map_or(0.0, |&[time, _]| time)
    }
}
