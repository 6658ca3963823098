//! The certificate of a fit: a bound on the distance from the minimum, at any θ.

use std::collections::BTreeMap;

use rand::RngExt;
use rand_distr::StandardNormal;
use tuplewise::{
    Certificate, Choice, Dataset, Error, Labels, Loss, Objective, ObjectiveOptions, Triplets,
    certify, certify_by_sampling,
};
use tuplewise_core::{Problem, Stream, replicate};
use tuplewise_report::{Axis, Mark, Plot};

use super::claim::Claim;
use crate::{
    evidence::{Check, Lab, Power, sure_rank},
    problems::Example,
};

pub(super) const CLAIM: Claim = Claim {
    id: "certificate",
    title: "The certificate bounds the true gap",
    statement: "At any θ the certified gap is at least the true distance from the minimum, which \
        is found here by visiting every tuple.",
    hypotheses: "every kernel is convex, and λ > 0.",
    control: "the bound divided by ten.",
    experiment,
};

/// The random θ on each case.
const POINTS: usize = 100;
const FEATURES: usize = 3;
const L2: f64 = 1e-3;
/// A tolerance that is never met, so that each certificate is the best that can be had.
const TOLERANCE: f64 = 0.0;
/// The true gap is a difference of two sums, each rounded.
const GAP_ROUNDING: f64 = 1e-14;
/// The most that the minimum, which the gaps are measured from, may itself be off.
const MINIMUM_ACCURACY: f64 = 1e-10;
/// What the control divides a bound by.
const SHRINKAGE: f64 = 10.0;
/// The cases whose certificates are tight enough for the control to fail.
const TIGHT: [Case; 2] = [Case::Auc, Case::Survival];

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let mut points = Vec::new();
    for case in Case::ALL {
        points.extend(on_case(case, lab)?);
    }
    by_sampling(lab)?;
    lab.plot(plot(&points));
    Ok(())
}

/// Tests the certificate at random θ, and returns them.
fn on_case(case: Case, lab: &mut Lab) -> Result<Vec<Point>, Error> {
    let name = case.name();
    let objective = case.objective()?;
    let kernel = objective.kernel();
    let problem = objective.problem(&*kernel)?;
    let minimizer = objective.analyze()?.minimizer;
    let minimum = problem.objective(&minimizer)?;
    let draw = |lab: &mut Lab| {
        replicate(lab.runs(POINTS), lab.seed(), |stream| {
            let theta = random_theta(&problem, &minimizer, stream);
            Ok::<_, Error>(Point {
                gap: problem.objective(&theta)? - minimum,
                certificate: objective.certify(&theta, TOLERANCE)?,
            })
        })
    };
    let points = draw(lab)?;
    lab.check_all(cover(&format!("{name}, the tightest point"), &points, 1.0));

    // Enumeration alone confirms the minimum that the gaps are measured from.
    let residual = gap_bound(&certify(&problem, &minimizer, TOLERANCE)?);
    let at_minimum = Check::exact(
        format!("{name}, the gap left at θ*"),
        residual,
        MINIMUM_ACCURACY,
    );
    lab.check(at_minimum.at_most());

    if TIGHT.contains(&case) {
        lab.control(cover(
            &format!("{name}, a tenth of the bound"),
            &points,
            SHRINKAGE,
        ));
        let pilot = draw(lab)?;
        lab.power(power(name, &points, &pilot));
    }
    Ok(points)
}

/// Some point is surely tighter than the pilot's point of [`sure_rank`].
fn power(name: &str, points: &[Point], pilot: &[Point]) -> Power {
    let looseness = |point: &Point| gap_bound(&point.certificate) / (point.gap - GAP_ROUNDING);
    let mut factors: Vec<f64> = pilot.iter().map(looseness).collect();
    factors.retain(|&factor| factor > 0.0);
    factors.sort_by(f64::total_cmp);
    let factor = factors.get(sure_rank()).copied().unwrap_or(f64::INFINITY);
    Power::new(format!("the bound for {name}"), factor, |factor| {
        Check::worst(cover("too small", points, factor))
    })
}

/// One θ: its true distance from the minimum, and what was certified there.
struct Point {
    gap: f64,
    certificate: Certificate,
}

/// A feasible θ around the minimiser, at a scale that is log-uniform from 0.001 to 2.
fn random_theta(problem: &Problem<'_>, minimizer: &[f64], mut stream: Stream) -> Vec<f64> {
    const LARGEST_LOG_SCALE: f64 = 0.3;
    const DECADES: f64 = 3.3;
    let scale = 10f64.powf(LARGEST_LOG_SCALE - DECADES * stream.unit());
    let mut theta = minimizer.to_vec();
    for coordinate in &mut theta {
        *coordinate += scale * normal(&mut stream);
    }
    problem.constraint().project(&mut theta);
    theta
}

fn normal(stream: &mut Stream) -> f64 {
    stream.sample(StandardNormal)
}

/// The certified gap or, if there is none, NaN, which fails every check.
fn gap_bound(certificate: &Certificate) -> f64 {
    certificate.gap_bound.unwrap_or(f64::NAN)
}

/// At each point the certified gap over `divisor` is at least the true one.
fn cover(name: &str, points: &[Point], divisor: f64) -> Vec<Check> {
    let mut checks = Vec::new();
    for point in points {
        let check = Check::exact(name, point.gap, gap_bound(&point.certificate) / divisor);
        checks.push(
            check
                .at_most()
                .allowing("rounding in the true gap", GAP_ROUNDING),
        );
    }
    checks
}

/// The certificate from sampled tuples, which may fail with probability δ.
fn by_sampling(lab: &mut Lab) -> Result<(), Error> {
    const RUNS: usize = 200;
    const TUPLES: usize = 20_000;
    const DELTA: f64 = 0.05;
    let auc = Example::Auc.build()?;
    let problem = auc.problem()?;
    let theta = &auc.start;
    let gap = problem.objective(theta)? - auc.analysis.minimum;
    // A pair that differs by z has a gradient of at most ‖z‖, and a smoothness of ‖z‖²/4.
    let longest = 2.0 * (auc.analysis.constants.smoothness - problem.l2()).sqrt();
    let certificates = replicate(lab.runs(RUNS), lab.seed(), |mut stream| {
        certify_by_sampling(
            &problem,
            theta,
            TOLERANCE,
            longest,
            (TUPLES, DELTA),
            &mut stream,
        )
    })?;
    let bounds: Vec<f64> = certificates.iter().map(gap_bound).collect();
    lab.inconclusive_if(bounds.iter().any(|bound| bound.is_nan()));
    let falls_short = |name, divisor: f64| {
        let short = bounds.iter().filter(|&&bound| bound / divisor < gap);
        Check::frequency(name, short.count(), bounds.len(), DELTA).at_most()
    };
    lab.check(falls_short("sampled: share under the gap", 1.0));
    lab.control([falls_short(
        "sampled, a tenth of the bound: share under the gap",
        SHRINKAGE,
    )]);
    Ok(())
}

/// The objectives, which between them reach every way of certifying.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Case {
    Auc,
    /// A feature that only one row has.
    RareColumn,
    Rank,
    Groups,
    Survival,
    Ball,
    Squared,
    SquaredHinge,
    Metric,
    AllTriplets,
}

impl Case {
    const ALL: [Self; 10] = [
        Self::Auc,
        Self::RareColumn,
        Self::Rank,
        Self::Groups,
        Self::Survival,
        Self::Ball,
        Self::Squared,
        Self::SquaredHinge,
        Self::Metric,
        Self::AllTriplets,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Auc => "auc",
            Self::RareColumn => "rare column",
            Self::Rank => "rank",
            Self::Groups => "groups",
            Self::Survival => "survival",
            Self::Ball => "ball",
            Self::Squared => "squared",
            Self::SquaredHinge => "squared hinge",
            Self::Metric => "metric",
            Self::AllTriplets => "all triplets",
        }
    }

    /// Few enough for every tuple to be visited at every point.
    fn rows(self) -> usize {
        match self {
            Self::AllTriplets => 24,
            _ => 120,
        }
    }

    /// Normal features, and labels that follow two of them with noise.
    fn objective(self) -> Result<Objective, Error> {
        let mut stream = Stream::new(0);
        let mut rows = vec![[0.0; FEATURES]; self.rows()];
        rows.as_flattened_mut().fill_with(|| normal(&mut stream));
        let mut signals = Vec::new();
        for [strong, weak, _] in &rows {
            signals.push(strong + 0.5 * weak + normal(&mut stream));
        }
        if self == Self::RareColumn {
            for (row, [_, _, unused]) in rows.iter_mut().enumerate() {
                *unused = f64::from(row == 0);
            }
        }
        let data = Dataset::from_rows(rows.as_flattened(), FEATURES, self.labels(&signals)?)?;
        Objective::new(data, &self.options())
    }

    fn labels(self, signals: &[f64]) -> Result<Labels, Error> {
        const GROUPS: usize = 6;
        /// One row in so many is censored.
        const CENSORED: usize = 3;
        let rows = 0..signals.len();
        let grades = signals.iter().map(|signal| signal.round().clamp(-1.0, 1.0));
        match self {
            Self::Rank => Labels::grades(grades),
            Self::Groups => Labels::grades(grades)?.with_groups(rows.map(|row| row % GROUPS)),
            Self::Survival => {
                let times = signals.iter().map(|signal| (-signal).exp());
                let events = rows.map(|row| row % CENSORED > 0);
                Labels::survival(times.zip(events))
            }
            Self::Metric | Self::AllTriplets => {
                Ok(Labels::classes(grades.map(|grade| grade as i8)))
            }
            _ => Ok(Labels::binary(signals.iter().map(|&signal| signal > 0.0))),
        }
    }

    fn options(self) -> ObjectiveOptions {
        let options = ObjectiveOptions::default().with_l2(L2);
        match self {
            Self::Ball => options.with_radius(0.5),
            Self::Squared => options.with_loss(Loss::Squared),
            Self::SquaredHinge => options.with_loss(Loss::SquaredHinge),
            Self::AllTriplets => options.with_triplets(Triplets::All),
            _ => options,
        }
    }
}

fn plot(points: &[Point]) -> Plot {
    /// The most dots of one method, which keeps a page small.
    const MAX_DOTS: usize = 500;
    let mut by_method: BTreeMap<&str, Vec<[f64; 2]>> = BTreeMap::new();
    for Point { gap, certificate } in points {
        if let Some(bound) = certificate.gap_bound {
            let dots = by_method.entry(certificate.method.name()).or_default();
            dots.push([*gap, bound / gap]);
        }
    }
    let mut plot = Plot::new(
        "Certified gap over true gap, at random θ",
        Axis::log("true gap"),
        Axis::log("certified over true").between(0.3, 3e3),
    );
    for (method, dots) in by_method {
        plot = plot.with(method, Mark::Cloud, dots.into_iter().take(MAX_DOTS));
    }
    let equality = [[1e-8, 1.0], [10.0, 1.0]];
    plot.with("no point may be lower", Mark::Guide, equality)
}
