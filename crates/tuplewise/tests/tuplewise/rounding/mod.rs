//! Certificates where `f64` is at its worst, against an oracle in extended precision.

mod hostile;
mod oracle;

use std::collections::BTreeMap;

use hostile::Case;
use oracle::{Oracle, Vector, WideObjective, wide, widened};
use rayon::prelude::*;
use tuplewise::*;

use crate::support::normal;

/// Set `TUPLEWISE_HOSTILE_CASES` for more.
const CASES: u64 = 150;
/// The oracle's minimiser is this close to the minimum before it is rounded.
const NEAR: f64 = 1e-24;

/// A bound that the crate gave at some θ.
struct Claim {
    source: &'static str,
    theta: Vector,
    bound: f64,
}

impl Claim {
    fn of(certificate: Certificate, theta: Vector) -> Option<Self> {
        Some(Self {
            source: certificate.method.name(),
            theta,
            bound: certificate.gap_bound?,
        })
    }
}

/// A tuple's z, from the table's own values. Under `f32` it is from the rounded ones.
fn difference(case: &Case, objective: &Objective, tuple: &[usize]) -> Vector {
    let between = |a: usize, b: usize| -> Vector {
        let columns = case.columns.iter().zip(objective.factors());
        columns
            .map(|(column, &factor)| (wide(column[a]) - wide(column[b])) * wide(factor))
            .collect()
    };
    match *tuple {
        [_, _] if objective.precision() == Precision::Single => {
            let origin = objective.start();
            let mut gradient = origin.clone();
            objective.kernel().gradient(&origin, tuple, &mut gradient);
            let slope = wide(case.options.objective.loss.slope(0.0));
            gradient.iter().map(|&entry| wide(entry) / slope).collect()
        }
        [upper, lower] => between(upper, lower),
        _ => {
            let [u, v] = [1, 2].map(|place| between(tuple[0], tuple[place]));
            let entry = |i: usize, j: usize| v[i] * v[j] - u[i] * u[j];
            vec![entry(0, 0), wide(2.0).sqrt() * entry(0, 1), entry(1, 1)]
        }
    }
}

fn oracle(case: &Case, fit: &Fit) -> Oracle {
    let mut differences = Vec::new();
    let mut weights = Vec::new();
    fit.objective.space().for_each(&mut |tuple| {
        differences.push(difference(case, &fit.objective, tuple));
        weights.push(wide(case.weights[tuple[0]]) * wide(case.weights[tuple[1]]));
    });
    let summary = fit.model.summary();
    let objective = WideObjective {
        differences,
        weights,
        loss: summary.loss,
        l2: wide(summary.l2),
    };
    Oracle::new(objective, case.constraint)
}

/// The θ that the model's own numbers stand for: its coefficients, or LᵀL, on the scaled features.
fn saved_theta(fit: &Fit) -> Vector {
    let scaled = |weights: &Vec<f64>| -> Vector {
        let features = weights.iter().zip(fit.objective.factors());
        let unscale = |(&weight, &factor): (&f64, &f64)| match factor {
            0.0 => wide(weight),
            _ => wide(weight) / wide(factor),
        };
        features.map(unscale).collect()
    };
    let rows: Vec<Vector> = fit.model.weights().iter().map(scaled).collect();
    if fit.model.task().output() == Output::Score {
        return rows[0].clone();
    }
    let entry = |i: usize, j: usize| rows[0][i] * rows[0][j] + rows[1][i] * rows[1][j];
    vec![entry(0, 0), wide(2.0).sqrt() * entry(0, 1), entry(1, 1)]
}

/// The model's certificate, the start of its curve, and certificates around the true minimiser.
fn claims(case: &Case, fit: &Fit, mut minimizer: Vec<f64>) -> Vec<Claim> {
    let objective = &fit.objective;
    let certificate = fit.model.summary().certificate;
    let mut claims = Vec::from_iter(Claim::of(certificate, saved_theta(fit)));
    if let (Some(bound), Output::Score) = (fit.curve[0].gap_bound, fit.model.task().output()) {
        claims.push(Claim {
            source: "curve",
            theta: widened(&objective.start()),
            bound,
        });
    }

    minimizer.resize(fit.theta.len(), 0.0);
    let kernel = objective.kernel();
    let problem = objective.problem(&*kernel).unwrap();
    for shrinking in [1.0, 1.0 - 1e-10, 1.0 - 1e-3] {
        let mut theta: Vec<f64> = minimizer.iter().map(|x| shrinking * x).collect();
        case.constraint.project(&mut theta);
        let by_tuples = certify(&problem, &theta, 0.0).unwrap();
        claims.extend(Claim::of(by_tuples, widened(&theta)).map(|claim| Claim {
            source: "tuple by tuple",
            ..claim
        }));
        // The minimiser's scores may be past their limit.
        if let Ok(by_sums) = objective.certify(&theta, 0.0) {
            case.constraint.project(&mut theta);
            claims.extend(Claim::of(by_sums, widened(&theta)));
        }
    }
    claims
}

/// The source of each claim about one table, and whether it is true. `None` if the table is refused.
fn judge(seed: u64) -> Option<Vec<(&'static str, Option<bool>)>> {
    let case = Case::draw(seed)?;
    let fit = fit(case.data.clone(), &case.options).ok()?;
    let mut oracle = oracle(&case, &fit);
    let claims = claims(&case, &fit, oracle.minimizer(NEAR));
    let verdict = |claim: &Claim| (claim.source, oracle.confirms(&claim.theta, claim.bound));
    Some(claims.iter().map(verdict).collect())
}

#[test]
fn no_bound_is_false_on_hostile_tables() {
    let cases =
        std::env::var("TUPLEWISE_HOSTILE_CASES").map_or(CASES, |text| text.parse().unwrap());
    // A table that is refused has no bound to judge, and the next seed of its case takes its place.
    let first_accepted = |case: u64| (case << 16..).find_map(|seed| Some((seed, judge(seed)?)));
    let judged: Vec<_> = (0..cases)
        .into_par_iter()
        .filter_map(first_accepted)
        .collect();

    let mut counts = BTreeMap::new();
    let mut false_bounds = Vec::new();
    for (seed, verdicts) in judged {
        for (source, is_true) in verdicts {
            *counts.entry(source).or_insert(0) += 1;
            if is_true != Some(true) {
                false_bounds.push((seed, source, is_true));
            }
        }
    }
    println!(
        "{cases} tables, {} bounds false or undecided among {counts:?}",
        false_bounds.len()
    );
    assert_eq!(false_bounds, []);
    // The four proofs from exact sums, the curve, and the one from tuples.
    assert_eq!(counts.len(), 6);
}

/// Two timestamps, whose difference of up to 10 ms decides the label.
fn timestamps() -> Case {
    let start = |row: u32| 1_700_000_000_000.0 + 3_141_592_653.0 * f64::from(row);
    let duration = |row: u32| 1 + 7 * row % 10;
    let starts: Vec<f64> = (0..60).map(start).collect();
    let ends: Vec<f64> = (0..60)
        .map(|row| start(row) + f64::from(duration(row)))
        .collect();
    let columns = [
        Column::numbers("start", starts.clone()),
        Column::numbers("end", ends.clone()),
        Column::numbers("other", (0..60).map(|row| row % 4)),
    ];
    let labels = Labels::binary((0..60).map(|row| duration(row) + row % 3 > 6));
    let table = Table::from_columns(columns).unwrap();
    Case {
        columns: vec![
            starts,
            ends,
            (0..60).map(|row| f64::from(row % 4)).collect(),
        ],
        weights: vec![1.0; 60],
        data: Dataset::with_labels(table, labels, &DataOptions::default()).unwrap(),
        options: FitOptions::default()
            .with_objective(ObjectiveOptions::default().with_scale(Scale::None)),
        constraint: sgd::Constraint::None,
    }
}

#[test]
fn two_timestamps_get_a_true_bound_and_are_named() {
    for &(loss, _) in Loss::ALL {
        let mut case = timestamps();
        case.options.objective.loss = loss;
        let fit = fit(case.data.clone(), &case.options).unwrap();
        let certificate = fit.model.summary().certificate;
        let mut oracle = oracle(&case, &fit);
        assert_eq!(
            oracle.confirms(&saved_theta(&fit), certificate.gap_bound.unwrap()),
            Some(true)
        );
        assert_eq!(oracle.confirms(&saved_theta(&fit), 0.1), Some(false));

        assert!(!certificate.reached);
        assert_eq!(fit.ending, Ending::Stalled);
        let warning = fit.warning.unwrap();
        let advice = "collinear for this penalty: `start`, `end`; put their difference";
        assert!(warning.contains(advice), "{warning}");
    }
}

/// The squared loss's bound has no slack, and a last iterate is far from the minimum, where the
/// objective is steep. So the rounding of L's large entries shows through the long column.
#[test]
fn the_bound_of_a_metric_holds_for_the_components_that_are_saved() {
    const ROWS: usize = 8;
    /// Each of four classes has a corner.
    const SIZES_AND_SIGNS: [(f64, [f64; 4]); 2] =
        [(0.03, [-1., -1., 1., 1.]), (6e4, [-1., 1., -1., 1.])];
    let objective = ObjectiveOptions::default()
        .with_loss(Loss::Squared)
        .with_scale(Scale::None)
        .with_triplets(Triplets::All)
        .with_l2(1e-6);
    let last_iterate = Polynomial::default()
        .with_steps(20_000)
        .with_averaging(sgd::Averaging::None);
    for seed in 0..40 {
        let mut stream = sgd::Stream::new(seed);
        let column = |(size, signs): (f64, [f64; 4])| {
            let cell = |row: usize| size * (signs[row % 4] + 0.1 * normal(&mut stream));
            (0..ROWS).map(cell).collect()
        };
        let columns: Vec<Vec<f64>> = SIZES_AND_SIGNS.into_iter().map(column).collect();
        let values = Vec::from_iter((0..ROWS).flat_map(|row| [columns[0][row], columns[1][row]]));
        let classes = Labels::classes((0..ROWS).map(|row| row % 4));
        let case = Case {
            columns,
            weights: vec![1.0; ROWS],
            data: Dataset::from_rows(&values, 2, classes).unwrap(),
            options: FitOptions::default()
                .with_objective(objective.clone())
                .with_polynomial(last_iterate.clone()),
            constraint: sgd::Constraint::PositiveSemidefinite,
        };
        let fit = fit(case.data.clone(), &case.options).unwrap();
        let bound = fit.model.summary().certificate.gap_bound.unwrap();
        let verdict = oracle(&case, &fit).confirms(&saved_theta(&fit), bound);
        assert_eq!(verdict, Some(true), "{seed}");
    }
}

/// The margin is what is left of two terms near 100, so the kernel's value is far from exact.
#[test]
fn the_curve_of_any_problem_counts_the_rounding_of_its_kernel() {
    const L2: f64 = 1e6;
    const START: [f64; 2] = [1e-3, -1e-3];
    for step in 0..8 {
        let first = 100_000.03 + 0.1 * f64::from(step);
        let row = [first, first + 0.7];
        let rows = sgd::DenseRows::<f64>::from_values(&[row[0], row[1], 0.0, 0.0], 2).unwrap();
        let kernel = sgd::PairKernel::new(&rows, Loss::Squared);
        let pair = sgd::Product::new([0..1, 1..2].map(|rows| sgd::Sample::new(rows, 1))).unwrap();
        let problem = sgd::Problem::new(&pair, &kernel).unwrap();
        let options = SolveOptions::default()
            .with_start(START)
            .with_tolerance(1e-18)
            .with_max_tuples(60_000_000);
        let solution = solve(&problem.with_l2(L2).unwrap(), &options).unwrap();

        let objective = WideObjective {
            differences: vec![widened(&row)],
            weights: widened(&[1.0]),
            loss: Loss::Squared,
            l2: wide(L2),
        };
        let mut oracle = Oracle::new(objective, sgd::Constraint::None);
        let bound = solution.curve[0].gap_bound.unwrap();
        assert_eq!(oracle.confirms(&widened(&START), bound), Some(true));
    }
}

#[test]
fn columns_of_very_different_sizes_are_still_certified_without_scaling() {
    let mut stream = sgd::Stream::new(0);
    let mut values = Vec::new();
    let mut labels = Vec::new();
    for _ in 0..500 {
        let [a, b, c, noise] = [(); 4].map(|()| normal(&mut stream));
        values.extend([1.7e12 + 1e10 * a, b, 1e4 * c]);
        labels.push(a + b + c + noise > 0.0);
    }
    let data = Dataset::from_rows(&values, 3, Labels::binary(labels)).unwrap();
    let objective = ObjectiveOptions::default().with_scale(Scale::None);
    let options = FitOptions::default()
        .with_objective(objective)
        .with_tolerance(1e-10);
    assert_eq!(
        fit(data.clone(), &options).unwrap().ending,
        Ending::Certified
    );

    // The hinge has only the bound from the gradient, which the large column makes too rough.
    let mut options = options.with_max_tuples(100_000);
    options.objective.loss = Loss::SquaredHinge;
    let warning = fit(data, &options).unwrap().warning.unwrap();
    assert!(
        warning.contains("too large for this penalty: `1`;"),
        "{warning}"
    );
}
