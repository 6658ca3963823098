use std::collections::BTreeMap;

use rand::RngExt;
use rand_distr::StandardNormal;
use tuplewise::{
    Choice, DataOptions, Dataset, Error, Labels, Loss, Objective, ObjectiveOptions, Penalty, Table,
    Triplets, certify, certify_by_sampling,
};
use tuplewise_core::{Stream, replicate};
use tuplewise_report::{Axis, Mark, Plot};

use super::Claim;
use crate::{BuiltIn, Check, lab::Lab, simulation::quantile};

pub(super) const CLAIM: Claim = Claim {
    id: "certificate",
    statement: "At any θ the certified gap is at least the true distance from the minimum, which is found here by visiting every tuple.",
    hypotheses: "every kernel is convex, and λ > 0.",
    control: "the bound divided by ten.",
    experiment,
};

const ROWS: usize = 120;
const CASES: [&str; 10] = [
    "auc",
    "rare column",
    "rank",
    "groups",
    "survival",
    "ball",
    "squared",
    "squared hinge",
    "metric",
    "all triplets",
];

fn objective(case: &str, stream: &mut Stream) -> Result<Objective, Error> {
    let rows = if case == "all triplets" { 24 } else { ROWS };
    let mut values: Vec<f64> = (0..3 * rows)
        .map(|_| stream.sample(StandardNormal))
        .collect();
    let signal: Vec<f64> = values
        .chunks(3)
        .map(|x| x[0] + 0.5 * x[1] + stream.sample::<f64, _>(StandardNormal))
        .collect();
    let (grades, mut options) = (
        signal.iter().map(|s| s.round().clamp(-1.0, 1.0)),
        ObjectiveOptions::default(),
    );
    options.l2 = Penalty::Fixed(1e-3);
    match case {
        "rare column" => values
            .chunks_mut(3)
            .enumerate()
            .for_each(|(row, x)| x[2] = f64::from(row == 0)),
        "ball" => options.radius = Some(0.5),
        "squared" => options.loss = Loss::Squared,
        "squared hinge" => options.loss = Loss::SquaredHinge,
        "all triplets" => options.triplets = Triplets::All,
        _ => {}
    }
    let labels = match case {
        "rank" => Labels::grades(grades)?,
        "groups" => Labels::grades(grades)?.with_groups((0..rows).map(|row| row % 6))?,
        "survival" => Labels::survival(
            signal
                .iter()
                .enumerate()
                .map(|(row, s)| ((-s).exp(), row % 3 > 0)),
        )?,
        "metric" | "all triplets" => Labels::classes(grades.map(|grade| grade as i8)),
        _ => Labels::binary(signal.iter().map(|&s| s > 0.0)),
    };
    Objective::new(
        Dataset::with_labels(
            Table::from_rows(&values, 3, None)?,
            labels,
            &DataOptions::default(),
        )?,
        &options,
    )
}

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let mut by_method: BTreeMap<&str, Vec<[f64; 2]>> = BTreeMap::new();
    for case in CASES {
        let objective = objective(case, &mut Stream::new(0))?;
        let (kernel, minimizer) = (objective.kernel(), objective.analyze()?.minimizer);
        let problem = objective.problem(&*kernel)?;
        let minimum = problem.objective(&minimizer)?;
        let points = replicate(lab.runs(100), lab.seed(), |mut stream| {
            let size = 10f64.powf(0.3 - 3.3 * stream.unit());
            let mut theta: Vec<f64> = minimizer
                .iter()
                .map(|x| x + size * stream.sample::<f64, _>(StandardNormal))
                .collect();
            problem.constraint().project(&mut theta);
            Ok::<_, Error>((
                problem.objective(&theta)? - minimum,
                objective.certify(&theta, 0.0)?,
            ))
        })?;
        let checks = |name: &str, divisor: f64| -> Vec<Check> {
            // The true gap is a difference of two sums, each rounded.
            let check = |(gap, certificate): &(f64, tuplewise::Certificate)| {
                Check::exact(
                    format!("{case}, {name}"),
                    *gap,
                    certificate.gap_bound.unwrap_or(f64::NAN) / divisor,
                )
                .at_most()
                .allowing(1e-14)
            };
            points.iter().map(check).collect()
        };
        lab.check(checks("the tightest point", 1.0));
        // Enumeration alone confirms the minimum that the gaps are measured from.
        let residual = certify(&problem, &minimizer, 0.0)?
            .gap_bound
            .unwrap_or(f64::NAN);
        lab.check([Check::exact(format!("{case}, the gap left at θ*"), residual, 1e-10).at_most()]);
        if ["auc", "survival"].contains(&case) {
            lab.control(checks("a tenth of the bound", 10.0));
        }
        for (gap, certificate) in points {
            by_method
                .entry(certificate.method.name())
                .or_default()
                .extend(certificate.gap_bound.map(|bound| [gap, bound / gap]));
        }
    }

    let problem = BuiltIn::named("auc")?;
    let (whole, longest) = (
        problem.problem()?,
        2.0 * (problem.analysis.constants.smoothness - problem.problem()?.l2()).sqrt(),
    );
    let gap = whole.objective(&problem.start)? - problem.analysis.minimum;
    let sampled = |mut stream| {
        certify_by_sampling(
            &whole,
            &problem.start,
            0.0,
            longest,
            (20_000, 0.05),
            &mut stream,
        )
    };
    let bounds: Vec<f64> = replicate(lab.runs(200), lab.seed(), sampled)?
        .iter()
        .filter_map(|certificate| certificate.gap_bound)
        .collect();
    lab.check([Check::exact(
        "sampled, against its 5% quantile",
        gap,
        quantile(&bounds, 0.05),
    )
    .at_most()]);
    lab.control([Check::frequency(
        "sampled, a tenth of the bound: share under the gap",
        bounds.iter().filter(|&&bound| bound / 10.0 < gap).count(),
        bounds.len(),
        0.05,
    )
    .at_most()]);

    let plot = Plot::new(
        "Certified gap over true gap, at random θ",
        Axis::log("true gap"),
        Axis::log("certified over true").between(0.3, 3e3),
    );
    let plot = by_method.into_iter().fold(plot, |plot, (method, points)| {
        plot.with(method, Mark::Cloud, points.into_iter().take(500))
    });
    lab.plots.push(plot.with(
        "no point may be lower",
        Mark::Guide,
        [[1e-8, 1.0], [10.0, 1.0]],
    ));
    Ok(())
}
