use rand::RngExt;
use rand_distr::StandardNormal;
use statrs::distribution::{Continuous, ContinuousCDF, Normal};
use tuplewise::{DataOptions, Dataset, Error, FitOptions, Labels, Loss, Penalty, Scale, Table};
use tuplewise_core::{Stream, replicate};
use tuplewise_report::{Axis, Mark, Plot};

use super::Claim;
use crate::{Check, lab::Lab, plots::quantiles};

pub(super) const CLAIM: Claim = Claim {
    id: "intervals",
    statement: "Over fresh data sets, the 95% intervals for the coefficients and for the AUC cover their population values 95% of the time.",
    hypotheses: "independent rows, θ* interior, and samples large enough for the normal law.",
    control: "an interval that treats the pairs as independent.",
    experiment,
};

/// The positive class's mean. Both classes are normal, with the identity for covariance.
const SHIFT: [f64; 2] = [0.8, 0.3];
const SIZES: [usize; 2] = [200, 300];
const L2: f64 = 0.01;

fn data(stream: &mut Stream) -> Result<Dataset, Error> {
    let positive = (0..SIZES[0] + SIZES[1]).map(|row| row < SIZES[0]);
    let values: Vec<f64> = positive
        .clone()
        .flat_map(|positive| {
            SHIFT.map(|shift| f64::from(positive) * shift + stream.sample::<f64, _>(StandardNormal))
        })
        .collect();
    Dataset::with_labels(
        Table::from_rows(&values, 2, None)?,
        Labels::binary(positive),
        &DataOptions::default(),
    )
}

/// By symmetry θ* lies along the shift, and there a pair's difference is N(‖shift‖, 2).
fn population_minimizer() -> [f64; 2] {
    let (length, normal) = (SHIFT[0].hypot(SHIFT[1]), Normal::standard());
    let derivative = |size: f64| {
        let term = |u: f64| {
            let z = length + 2f64.sqrt() * u;
            Loss::Logistic.slope(size * z) * z * normal.pdf(u) / 20.0
        };
        L2 * size + (-200..=200).map(|k| term(f64::from(k) / 20.0)).sum::<f64>()
    };
    let size = (0..50).fold(0.0, |size, halving| {
        if derivative(size + 4.0 / 2f64.powi(halving)) < 0.0 {
            size + 4.0 / 2f64.powi(halving)
        } else {
            size
        }
    });
    SHIFT.map(|shift| size * shift / length)
}

fn experiment(lab: &mut Lab) -> Result<(), Error> {
    let (truth, normal, mut options) = (
        population_minimizer(),
        Normal::standard(),
        FitOptions::default(),
    );
    (options.objective.l2, options.objective.scale) = (Penalty::Fixed(L2), Some(Scale::None));
    let z = normal.inverse_cdf(0.975);
    // For each data set, each estimate's error over its standard error.
    let scores = replicate(lab.runs(2_500), lab.seed(), |mut stream| {
        let mut options = options.clone();
        options.seed = stream.below(u64::MAX);
        let fit = tuplewise::fit(data(&mut stream)?, &options)?;
        let (theta, test) = (&fit.model.weights()[0], fit.evaluate(&data(&mut stream)?)?);
        let errors = fit
            .model
            .summary()
            .standard_errors
            .clone()
            .unwrap_or(vec![f64::NAN; 2]);
        let auc = normal.cdf(
            (theta[0] * SHIFT[0] + theta[1] * SHIFT[1]) / theta[0].hypot(theta[1]) / 2f64.sqrt(),
        );
        let (found, [low, high]) = (
            test.concordance.unwrap_or(f64::NAN),
            test.interval.unwrap_or([f64::NAN; 2]),
        );
        let naive = (found * (1.0 - found) / (SIZES[0] * SIZES[1]) as f64).sqrt();
        Ok::<_, Error>([
            (theta[0] - truth[0]) / errors[0],
            (theta[1] - truth[1]) / errors[1],
            (found - auc) * 2.0 * z / (high - low),
            (found - auc) / naive,
        ])
    })?;
    let columns: Vec<Vec<f64>> = (0..4)
        .map(|k| scores.iter().map(|score| score[k]).collect())
        .collect();
    let names = [
        "first coefficient",
        "second coefficient",
        "AUC",
        "AUC, pairs as independent",
    ];
    // The error of a two-sided normal interval's coverage is of order 1/n in the smaller sample.
    let coverage = |k: usize| {
        let covered = columns[k].iter().filter(|score| score.abs() <= z).count();
        Check::frequency(
            format!("{}: coverage", names[k]),
            covered,
            scores.len(),
            0.95,
        )
        .allowing(1.0 / SIZES[0] as f64)
    };
    lab.checks.extend((0..3).map(coverage));
    lab.control([coverage(3)]);

    let samples: Vec<(&str, &[f64])> = names
        .into_iter()
        .zip(&columns)
        .take(3)
        .map(|(name, values)| (name, &values[..]))
        .collect();
    lab.plots.push(quantiles(
        "Each estimate's error over its standard error",
        "the normal law",
        |level| normal.inverse_cdf(level),
        &samples,
    ));
    let achieved = |k: usize| {
        let share = |level: f64| {
            columns[k]
                .iter()
                .filter(|score| normal.cdf(score.abs()) <= 0.5 + level / 2.0)
                .count() as f64
                / scores.len() as f64
        };
        [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99].map(|level| [level, share(level)])
    };
    let plot = Plot::new(
        "Coverage at each level",
        Axis::linear("stated level"),
        Axis::linear("share of data sets covered"),
    );
    let plot = (0..3).fold(plot, |plot, k| {
        plot.with(names[k], Mark::Points, achieved(k))
    });
    lab.plots.push(
        plot.with("control: pairs as independent", Mark::Line, achieved(3))
            .with("equality", Mark::Guide, [[0.5; 2], [1.0; 2]]),
    );
    Ok(())
}
