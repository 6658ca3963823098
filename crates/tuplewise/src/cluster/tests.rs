//! Fits on partitions against fits on one table. A sample here has few rows, so that a small table
//! takes the path of a large one.

use std::ops::ControlFlow;

use approx::assert_relative_eq;
use tuplewise_core::{Loss, Stream};
use tuplewise_io::{Column, Table};

use super::{Engine, Failure, Fit, InMemory, Partition};
use crate::{
    certificate::{Certifier, Evidence, Method},
    dataset::Dataset,
    error::Error,
    fit::{Ending, Polynomial},
    model::{Model, Scorer},
    objective::{Objective, ObjectiveOptions, Penalty},
    preprocess::{Basis, Missing, Precision, Scale},
    task::{DataOptions, Labels, Task},
    train::FitOptions,
};

const ROWS: usize = 2_400;
/// So tight that two fits agree to many digits.
const TOLERANCE: f64 = 1e-13;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Classes,
    FewGrades,
    ManyGrades,
    GradesInGroups,
    /// A third of them are tied, and censored, at the end of the study.
    Times,
}

const OUTCOMES: [Outcome; 5] = [
    Outcome::Classes,
    Outcome::FewGrades,
    Outcome::ManyGrades,
    Outcome::GradesInGroups,
    Outcome::Times,
];

#[derive(Clone)]
struct Row {
    age: f64,
    /// Skewed, and sometimes missing.
    dose: f64,
    site: String,
    value: f64,
    event: bool,
    group: u64,
    weight: f64,
}

#[derive(Clone)]
struct Case {
    outcome: Outcome,
    rows: Vec<Row>,
    missing: Missing,
}

impl Case {
    fn draw(outcome: Outcome, is_weighted: bool) -> Self {
        let mut stream = Stream::new(0);
        let row = |_| {
            let age = 20.0 + 60.0 * stream.unit();
            let dose = -stream.unit().ln();
            let site = stream.below(4) as usize;
            let noise = -(-stream.unit().ln()).ln();
            let signal = age / 30.0 + (2.0 * dose).sin() + 0.3 * site as f64 + noise;
            let time = (300.0 * (-signal / 2.0).exp()).round().min(80.0);
            Row {
                age,
                dose: if stream.below(9) == 0 { f64::NAN } else { dose },
                site: ["north", "South", "east", ""][site].into(),
                value: match outcome {
                    Outcome::Classes => f64::from(signal > 3.5),
                    Outcome::FewGrades | Outcome::GradesInGroups => signal.floor().clamp(1.0, 4.0),
                    Outcome::ManyGrades => signal,
                    Outcome::Times => time,
                },
                event: time < 80.0 && stream.below(4) > 0,
                group: stream.below(8) * stream.below(8) + stream.below(20),
                weight: [1.0, stream.below(4) as f64 * 0.7][usize::from(is_weighted)],
            }
        };
        Self {
            outcome,
            rows: (0..ROWS).map(row).collect(),
            missing: Missing::Mean,
        }
    }

    fn sorted(mut self) -> Self {
        self.rows.sort_by(|a, b| a.value.total_cmp(&b.value));
        self
    }

    fn task(&self) -> Task {
        match self.outcome {
            Outcome::Classes => Task::Auc,
            Outcome::Times => Task::Survival,
            _ => Task::Rank,
        }
    }

    fn events(&self, rows: &[Row]) -> Vec<bool> {
        let timed = rows.iter().filter(|_| self.outcome == Outcome::Times);
        timed.map(|row| row.event).collect()
    }

    fn options(&self) -> DataOptions {
        DataOptions::default().with_missing(self.missing)
    }

    fn labels(&self) -> Labels {
        let rows = &self.rows;
        let values = rows.iter().map(|row| row.value);
        let mut labels = Labels::from_numbers(self.task(), values, self.events(rows)).unwrap();
        if self.outcome == Outcome::GradesInGroups {
            labels = labels
                .with_groups(rows.iter().map(|row| row.group))
                .unwrap();
        }
        labels
            .with_weights(rows.iter().map(|row| row.weight))
            .unwrap()
    }

    fn dataset(&self) -> Dataset {
        Dataset::with_labels_dropping_rows(table(&self.rows), self.labels(), &self.options())
            .unwrap()
    }

    /// Partitions that end at these rows, and at the last.
    fn engine(&self, ends: &[usize], table: impl Fn(&[Row]) -> Table) -> InMemory {
        let ends = [&[0], ends, &[self.rows.len()]].concat();
        let partition = |(number, ends): (usize, &[usize])| {
            let rows = &self.rows[ends[0]..ends[1]];
            let values = rows.iter().map(|row| row.value);
            let mut partition =
                Partition::new(number, table(rows), self.task(), values, self.events(rows))?;
            if self.outcome == Outcome::GradesInGroups {
                partition = partition.with_groups(rows.iter().map(|row| row.group))?;
            }
            partition.with_weights(rows.iter().map(|row| row.weight))
        };
        let partitions = ends.windows(2).enumerate().map(partition);
        InMemory::new(partitions.collect::<Result<_, _>>().unwrap())
    }

    fn try_fit(&self, ends: &[usize], options: &FitOptions) -> Result<Fit, Error> {
        fit(&mut self.engine(ends, table), &self.options(), options)
    }

    fn fit(&self, ends: &[usize], options: &FitOptions) -> Fit {
        self.try_fit(ends, options).unwrap()
    }

    fn fit_in_memory(&self, options: &FitOptions) -> Model {
        crate::train::fit(self.dataset(), options).unwrap().model
    }
}

fn fit(engine: &mut dyn Engine, data: &DataOptions, options: &FitOptions) -> Result<Fit, Error> {
    super::fit(engine, data, options, |_| ControlFlow::Continue(()))
}

fn table(rows: &[Row]) -> Table {
    Table::from_columns([
        Column::numbers("age", rows.iter().map(|row| row.age)),
        Column::numbers("dose", rows.iter().map(|row| row.dose)),
        Column::texts("site", rows.iter().map(|row| &row.site)),
    ])
    .unwrap()
}

/// Among them are partitions of one row, and of two.
const ENDS: [usize; 7] = [1, 3, 500, 501, 1_100, 1_700, 2_350];

fn tight() -> FitOptions {
    FitOptions::default()
        .with_l2(1e-2)
        .with_tolerance(TOLERANCE)
}

fn assert_same(found: &Model, due: &Model) {
    let [own, of_one_table] = [found, due].map(Model::summary);
    assert!(own.certificate.reached && of_one_table.certificate.reached);
    assert_eq!(found.feature_names(), due.feature_names());
    assert_eq!(
        (own.rows, own.groups),
        (of_one_table.rows, of_one_table.groups)
    );
    assert_eq!(
        (own.tuples, own.scale),
        (of_one_table.tuples, of_one_table.scale)
    );
    assert_relative_eq!(own.l2, of_one_table.l2, max_relative = 1e-12);
    // Each side's interpolation errs by up to 2e-10.
    assert_relative_eq!(own.objective, of_one_table.objective, epsilon = 4e-10);
    let close = |found: &[f64], due: &[f64]| {
        let size = due.iter().fold(0.0, |most: f64, x| most.max(x.abs()));
        assert_relative_eq!(found, due, epsilon = 1e-5 * size);
    };
    close(&found.weights()[0], &due.weights()[0]);
    let [errors, due_errors] = [own, of_one_table].map(|one| one.standard_errors.clone());
    assert_eq!(errors.is_some(), due_errors.is_some());
    close(&errors.unwrap_or_default(), &due_errors.unwrap_or_default());
    let freedom = [own, of_one_table].map(|one| one.degrees_of_freedom.unwrap_or(0.0));
    assert_relative_eq!(freedom[0], freedom[1], max_relative = 1e-10);
}

#[test]
fn each_task_and_loss_gives_the_fit_of_one_table_however_the_rows_are_cut() {
    for outcome in OUTCOMES {
        for (loss, is_weighted) in [
            (Loss::Logistic, false),
            (Loss::Logistic, true),
            (Loss::Squared, true),
        ] {
            let mut options = tight();
            options.objective.loss = loss;
            let case = Case::draw(outcome, is_weighted);
            let due = case.fit_in_memory(&options);
            assert!(due.summary().standard_errors.is_some());
            assert_same(&case.fit(&[], &options).model, &due);
            assert_same(&case.fit(&ENDS, &options).model, &due);
            assert_same(&case.sorted().fit(&ENDS, &options).model, &due);
        }
    }
}

#[test]
fn each_basis_and_its_chosen_penalty_are_those_of_one_table() {
    let cases = [
        (Outcome::Classes, Basis::Additive),
        (Outcome::Times, Basis::Radial),
        (Outcome::GradesInGroups, Basis::Auto),
    ];
    for (outcome, basis) in cases {
        let case = Case::draw(outcome, true);
        let options = FitOptions::default()
            .with_basis(basis)
            .with_tolerance(TOLERANCE);
        let due = case.fit_in_memory(&options);
        let found = case.fit(&ENDS, &options).model;
        assert_eq!(found.basis(), due.basis());
        assert_same(&found, &due);
    }
}

#[test]
fn the_other_options_mean_what_they_do_on_one_table() {
    let usual = tight().objective;
    let objectives = [
        usual.clone().with_radius(0.3),
        usual.clone().with_radius(30.0),
        usual.clone().with_scale(Scale::MaxAbs),
        usual.clone().with_scale(Scale::None),
        usual.clone().with_precision(Precision::Single),
    ];
    let mut case = Case::draw(Outcome::FewGrades, true);
    for objective in objectives {
        let options = tight().with_objective(objective).with_tolerance(1e-12);
        assert_same(
            &case.fit(&ENDS, &options).model,
            &case.fit_in_memory(&options),
        );
    }
    case.missing = Missing::Drop;
    assert_same(
        &case.fit(&ENDS, &tight()).model,
        &case.fit_in_memory(&tight()),
    );
    case.rows.iter_mut().for_each(|row| row.dose = f64::NAN);
    assert_same(
        &case.fit(&ENDS, &tight()).model,
        &case.fit_in_memory(&tight()),
    );
}

#[test]
fn a_table_no_larger_than_a_sample_has_the_same_penalty_and_notes() {
    let mut case = Case::draw(Outcome::Times, false);
    case.rows.truncate(600);
    let options = tight().with_l2(Penalty::CrossValidated(3));
    let found = case.fit(&[200, 201], &options);
    assert_same(&found.model, &case.fit_in_memory(&options));
    assert_eq!(found.notes, case.dataset().notes());
}

#[test]
fn more_features_than_a_hessian_takes_are_still_certified() {
    let mut case = Case::draw(Outcome::Classes, false);
    case.rows = [&case.rows[..]; 5].concat();
    for (number, row) in case.rows.iter_mut().enumerate() {
        row.site = format!("site{}", number % 4_200);
    }
    let options = tight().with_tolerance(1e-9);
    let found = case.fit(&[5_000], &options).model.summary().clone();
    assert!(found.certificate.reached && found.standard_errors.is_none());
    let due = case.fit_in_memory(&options).summary().objective;
    assert_relative_eq!(found.objective, due, epsilon = 2e-9);
}

/// A model's coefficients, on the scaled features of an objective.
fn theta_of(model: &Model, objective: &Objective) -> Vec<f64> {
    let coefficients = model.weights()[0].iter().zip(objective.factors());
    coefficients.map(|(own, factor)| own / factor).collect()
}

/// A loose tolerance and a budget of one step leave a gap that can be measured.
#[test]
fn a_certificate_is_over_the_true_gap_and_near_it() {
    for outcome in OUTCOMES {
        for (loss, radius) in [
            (Loss::Logistic, None),
            (Loss::Logistic, Some(0.8)),
            (Loss::Squared, None),
        ] {
            let case = Case::draw(outcome, true);
            let of_objective = ObjectiveOptions::default()
                .with_l2(1e-6)
                .with_loss(loss)
                .with_radius(radius);
            let options = (FitOptions::default().with_objective(of_objective.clone()))
                .with_tolerance(0.03)
                .with_max_tuples(1);
            let model = case.fit(&ENDS, &options).model;

            let objective = Objective::new(case.dataset(), &of_objective).unwrap();
            let theta = theta_of(&model, &objective);
            let least = objective.minimize(TOLERANCE).unwrap().objective;
            let gap = objective.value(&theta).unwrap() - least;
            let certificate = model.summary().certificate;
            assert!(
                gap <= certificate.gap() + 1e-13,
                "{outcome:?}: {gap} {certificate}"
            );

            // The proof is the one that a single machine has from one Hessian.
            let exact = objective.exact().unwrap();
            let point = objective.point(theta).unwrap();
            let hessian = exact.hessian(&point);
            let gradient = exact.gradient(&point);
            let certifier = Certifier::new(exact, &point, &gradient);
            let due = match certificate.method {
                Method::StrongConvexity => Evidence::GradientAlone,
                _ => Evidence::OneHessian(&hessian),
            };
            let due = certifier.certify(due).gap();
            assert_relative_eq!(certificate.gap(), due, max_relative = 1e-3, epsilon = 1e-10);
        }
    }
}

/// At the optimum a bound is all allowances. The logistic loss's are nearly all for the grid, and so
/// are one machine's however the rows are cut. The squared loss's are for rounding, where even one
/// shard must allow for its deposits and its degrees too.
#[test]
fn the_least_certificate_allows_for_all_that_one_machine_does() {
    let case = Case::draw(Outcome::Classes, false);
    let cases = [
        (Loss::Logistic, &ENDS[..], 0.99..1.05),
        (Loss::Squared, &[], 1.5..25.0),
    ];
    for (loss, ends, ratios) in cases {
        let mut options = tight().with_tolerance(1e-40);
        options.objective.loss = loss;
        let fit = case.fit(ends, &options);
        assert_eq!(fit.ending, Ending::Stalled);
        let objective = Objective::new(case.dataset(), &options.objective).unwrap();
        let due = objective
            .certify(&theta_of(&fit.model, &objective), 1.0)
            .unwrap();
        let ratio = fit.model.summary().certificate.gap() / due.gap();
        assert!(ratios.contains(&ratio), "{loss:?}: {ratio}");
    }
}

#[test]
fn the_default_fit_takes_at_most_nine_passes_and_one_more_to_shuffle() {
    for outcome in OUTCOMES {
        let fit = Case::draw(outcome, false).fit(&ENDS, &FitOptions::default());
        assert_eq!(fit.ending, Ending::Certified);
        let is_shuffled = !matches!(outcome, Outcome::Classes | Outcome::FewGrades);
        assert!(
            fit.passes <= 9 + usize::from(is_shuffled),
            "{outcome:?}: {}",
            fit.passes
        );
    }
}

/// Wherever it is, it is in the sample with a chance of about a quarter.
#[test]
fn an_outlier_that_the_sample_lacks_costs_only_a_few_steps() {
    for row in 0..12 {
        for l2 in [1e-4, 1e-7] {
            let mut case = Case::draw(Outcome::Classes, false);
            case.rows[row].age = 1e7;
            let options = FitOptions::default().with_l2(l2);
            let fit = case.fit(&ENDS, &options);
            assert!(
                fit.ending == Ending::Certified && fit.passes <= 40,
                "{row}: {}",
                fit.passes
            );
            let due = case.fit_in_memory(&options).summary().objective;
            assert_relative_eq!(
                fit.model.summary().objective,
                due,
                epsilon = options.tolerance
            );
        }
    }
}

#[test]
fn a_light_row_far_from_the_others_leaves_the_scales_as_they_are() {
    let mut case = Case::draw(Outcome::Classes, false);
    case.rows[0].age = 1e10;
    case.rows[0].weight = 1e-22;
    // Its score is so large that rounding leaves no tighter bound.
    let options = tight().with_tolerance(1e-7);
    let found = case.fit(&[], &options).model;
    let due = case.fit_in_memory(&options);
    assert!(found.summary().certificate.reached);
    assert_relative_eq!(
        found.summary().objective,
        due.summary().objective,
        epsilon = 1e-7
    );
}

#[test]
fn the_probabilities_are_those_of_all_the_rows() {
    for outcome in [Outcome::Classes, Outcome::Times] {
        let mut case = Case::draw(outcome, true);
        if outcome == Outcome::Times {
            // A time that so small a sample lacks would count as the next.
            (case.rows.iter_mut()).for_each(|row| row.value = (row.value / 20.0).ceil() * 20.0);
        }
        let models = [
            case.fit(&ENDS, &tight()).model,
            case.fit_in_memory(&tight()),
        ];
        let chances = models.each_ref().map(|model| match model.calibration() {
            Some(line) => Vec::from_iter((0..60).map(|x| line.probability(f64::from(x) / 10.0))),
            None => {
                let mut scorer = Scorer::new(model).at(&[20.0, 40.0, 80.0]).unwrap();
                scorer.predict(&table(&case.rows)).unwrap().survival
            }
        });
        // Those of the sample alone would be off by over 0.01.
        assert_relative_eq!(chances[0][..], chances[1][..], epsilon = 5e-4);
    }
}

#[test]
fn a_score_with_a_long_tail_has_the_same_probabilities() {
    let mut case = Case::draw(Outcome::Classes, false);
    for row in &mut case.rows {
        // It spans five powers of ten, and the classes meet near its least values.
        row.age = (((row.age - 20.0) / 60.0).powi(12) * 11.5).exp() + row.age / 20.0;
        row.value = f64::from(row.age + row.group as f64 / 20.0 > 5.0);
    }
    let options = FitOptions::default().with_l2(1e-12).with_tolerance(1e-8);
    let models = [
        case.fit(&ENDS, &options).model,
        case.fit_in_memory(&options),
    ];
    let [found, due] = models.map(|model| {
        let line = model.calibration().unwrap();
        let scores = model.predict(&table(&case.rows)).unwrap().values;
        Vec::from_iter(scores.into_iter().map(|score| line.probability(score)))
    });
    // So small a sample leaves wide bins in the tail, which cost up to about 0.001.
    assert_relative_eq!(found[..], due[..], epsilon = 3e-3);
}

#[test]
fn a_budget_ends_the_fit_after_one_step_on_all_the_rows() {
    let fit = Case::draw(Outcome::Classes, false).fit(&ENDS, &tight().with_max_tuples(100));
    assert_eq!((fit.ending, fit.passes), (Ending::Budget, 7));
    assert!(fit.warning.is_some());
}

#[test]
fn a_concordance_is_within_its_stated_error() {
    for outcome in OUTCOMES {
        // Scores that are nearly all distinct, and then ones that are all tied with many others.
        for (step, is_exact) in [(1e-9, outcome == Outcome::GradesInGroups), (10.0, true)] {
            let case = Case::draw(outcome, true);
            let score = |row: &Row| (row.age / step).floor();
            let scores = |rows: &[Row]| {
                Table::from_columns([Column::numbers("score", rows.iter().map(score))]).unwrap()
            };
            let found = super::concordance(&mut case.engine(&ENDS, scores)).unwrap();
            let all = Vec::from_iter(case.rows.iter().map(score));
            let due = crate::metrics::concordance(&case.labels(), &all).unwrap();
            assert_eq!(found.error == 0.0, is_exact);
            assert!(found.error < 0.01 && (found.value - due).abs() <= found.error + 1e-12);
        }
    }
}

#[test]
fn no_shard_is_much_larger_than_a_partition_though_a_time_is_shared_by_many() {
    let case = Case::draw(Outcome::Times, false);
    let mut engine = case.engine(&Vec::from_iter((1..12).map(|k| k * 200)), table);
    fit(&mut engine, &case.options(), &FitOptions::default()).unwrap();
    assert!(case.rows.iter().filter(|row| row.value == 80.0).count() > 800);
    assert!(engine.shards.iter().all(|shard| shard.nrows() < 400));
}

/// An engine with one fault, which shows in its gathering of this number.
struct Faulty {
    engine: InMemory,
    gatherings_left: usize,
    fault: fn(&mut InMemory),
}

impl Engine for Faulty {
    fn survey(&mut self, request: &[u8]) -> Result<Vec<u8>, Failure> {
        self.engine.survey(request)
    }

    fn encode(
        &mut self,
        request: &[u8],
        width: usize,
        shards: Option<usize>,
    ) -> Result<(), Failure> {
        self.engine.encode(request, width, shards)
    }

    fn exchange(&mut self, request: &[u8]) -> Result<(), Failure> {
        self.engine.exchange(request)
    }

    fn gather(&mut self, request: &[u8]) -> Result<Vec<u8>, Failure> {
        if self.gatherings_left == 0 {
            (self.fault)(&mut self.engine);
        }
        self.gatherings_left = self.gatherings_left.wrapping_sub(1);
        self.engine.gather(request)
    }
}

#[test]
fn shards_that_change_or_go_missing_end_the_fit() {
    let change: fn(&mut InMemory) = |engine| engine.shards[4][(0, 6)] += 1e-9;
    let loss: fn(&mut InMemory) = |engine| drop(engine.shards.pop());
    for outcome in [Outcome::Classes, Outcome::GradesInGroups] {
        for (fault, gatherings_left, sign) in [
            (change, 2, "changed"),
            (loss, 1, "changed"),
            (loss, 0, "shards have"),
        ] {
            let case = Case::draw(outcome, false);
            let mut engine = Faulty {
                engine: case.engine(&ENDS, table),
                gatherings_left,
                fault,
            };
            let error = fit(&mut engine, &case.options(), &tight()).unwrap_err();
            assert!(error.to_string().contains(sign), "{error}");
        }
    }
}

#[test]
fn what_cannot_be_distributed_is_refused_by_name() {
    let case = Case::draw(Outcome::Classes, false);
    let mut hinge = tight();
    hinge.objective.loss = Loss::SquaredHinge;
    let refusals = [
        (
            case.try_fit(&[], &hinge).unwrap_err(),
            "`loss` squared-hinge",
        ),
        (
            (case.try_fit(&[], &tight().with_polynomial(Polynomial::default()))).unwrap_err(),
            "`schedule` polynomial",
        ),
        (
            Partition::new(0, table(&case.rows[..1]), Task::Metric, [0.0], []).unwrap_err(),
            "`task` metric",
        ),
    ];
    for (error, name) in refusals {
        assert!(error.to_string().starts_with(name), "{error}");
    }
}

#[test]
fn a_bad_cell_is_named_by_its_partition_its_row_and_its_column() {
    let fault_of = |change: fn(&mut Case)| {
        let mut case = Case::draw(Outcome::Classes, false);
        change(&mut case);
        case.try_fit(&ENDS, &tight()).unwrap_err().to_string()
    };
    let too_large = fault_of(|case| case.rows[505].age = f64::INFINITY);
    assert!(
        too_large.starts_with("partition 4, row 5, column `age`"),
        "{too_large}"
    );
    let mistyped = fault_of(|case| {
        case.rows.iter_mut().for_each(|row| row.site = "7".into());
        case.rows[1_101].site = "seven".into();
    });
    assert!(
        mistyped.starts_with("partition 5, row 2, column `site`"),
        "{mistyped}"
    );
}
