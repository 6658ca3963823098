//! The additive and radial bases: what they fit, what they certify and what they keep.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use rayon::ThreadPoolBuilder;
use tuplewise::{sgd::Stream, *};

use crate::support::{binary, normal, refused, simulated, table, wine, y};

const BENDING: [Basis; 2] = [Basis::Additive, Basis::Radial];
/// A penalty that suits either on a few hundred rows.
const L2: f64 = 1e-3;

type Signal = fn(&[f64]) -> f64;

fn options(basis: Basis) -> FitOptions {
    FitOptions::default().with_basis(basis).with_l2(L2)
}

/// Normal columns, and two classes from a `signal` of them under noise.
fn drawn(rows: usize, columns: usize, seed: u64, signal: Signal) -> Dataset {
    let mut stream = Stream::new(seed);
    let values: Vec<f64> = (0..rows * columns).map(|_| normal(&mut stream)).collect();
    let noisy = |row: &[f64]| signal(row) + 0.5 * normal(&mut stream);
    let labels = binary(values.chunks(columns).map(noisy).collect());
    Dataset::from_rows(&values, columns, labels).unwrap()
}

fn straight(x: &[f64]) -> f64 {
    x[0] - x[1]
}

fn bent(x: &[f64]) -> f64 {
    x[0] * x[0] - 1.0 + x[1]
}

/// Bumps fit a smooth bend as well as ramps do, and these jumps worse.
fn stepped(x: &[f64]) -> f64 {
    const MEDIAN_SIZE: f64 = 0.67;
    x.iter().map(|x| (x.abs() - MEDIAN_SIZE).signum()).sum()
}

fn crossed(x: &[f64]) -> f64 {
    2.0 * x[0] * x[1]
}

/// A file with a number, one with gaps, a text column, the class `y` and a weight `w`.
pub(crate) fn mixed(rows: usize, seed: u64) -> String {
    let mut stream = Stream::new(seed);
    let mut text = String::from("x,z,g,y,w\n");
    for row in 0..rows {
        let [x, z, noise] = [(); 3].map(|()| (100.0 * normal(&mut stream)).round() / 100.0);
        let level = stream.below(3) as usize;
        let class = u8::from(x * x + x * z + [0.0, -2.0, -1.0][level] + noise > 0.0);
        let z = if row % 9 == 0 {
            String::new()
        } else {
            z.to_string()
        };
        text += &format!(
            "{x},{z},{},{class},{}\n",
            ["a", "b", "c"][level],
            1 + row % 3
        );
    }
    text
}

fn unweighted() -> DataOptions {
    y().with_missing(Missing::Mean).with_ignore(["w"])
}

pub(crate) fn fitted(text: &str, basis: Basis) -> Fit {
    fit(
        Dataset::new(table(text), &unweighted()).unwrap(),
        &options(basis),
    )
    .unwrap()
}

fn scores(model: &Model, text: &str) -> Vec<f64> {
    model.predict(&table(text)).unwrap().values
}

#[test]
fn auto_takes_the_simplest_basis_that_the_signal_needs() {
    let cases: [(Signal, Basis); 3] = [
        (straight, Basis::Linear),
        (stepped, Basis::Additive),
        (crossed, Basis::Radial),
    ];
    for (signal, needed) in cases {
        let fit = fit(
            drawn(500, 3, 0, signal),
            &FitOptions::default().with_basis(Basis::Auto),
        )
        .unwrap();
        assert_eq!(fit.model.basis(), needed, "{:?}", fit.candidates);
        assert_eq!(fit.ending, Ending::Certified);
        let bases = Vec::from_iter(fit.candidates.iter().map(|one| one.basis));
        assert_eq!(bases, [Basis::Linear, Basis::Additive, Basis::Radial]);

        // The true signals have AUCs of 0.96 and over.
        let test = fit.evaluate(&drawn(4_000, 3, 1, signal)).unwrap();
        assert!(test.concordance.unwrap() > 0.88, "{needed:?}: {test:?}");
    }
}

/// A radial basis is placed by the labels, so a fold that borrowed the whole's would flatter it.
#[test]
fn labels_that_are_noise_are_not_ranked_on_held_out_rows() {
    let fit = fit(drawn(2_400, 12, 0, |_| 0.0), &options(Basis::Auto)).unwrap();
    for candidate in fit.candidates {
        // An AUC of 1,200 rows against 1,200 has a standard deviation of 0.012. Folds that train on
        // each other's rows make it up to √2 times that.
        assert_abs_diff_eq!(candidate.concordance, 0.5, epsilon = 0.06);
    }
}

#[test]
fn two_columns_that_act_only_together_are_found_among_many() {
    let fit = fit(drawn(1_500, 20, 0, crossed), &options(Basis::Radial)).unwrap();
    let test = fit.evaluate(&drawn(4_000, 20, 1, crossed)).unwrap();
    assert!(test.concordance.unwrap() > 0.88, "{test:?}");
}

#[test]
fn the_columns_that_matter_are_found_where_a_class_is_rare() {
    let rarely = |x: &[f64]| 2.0 * crossed(x) - 4.0;
    let fit = fit(drawn(2_000, 12, 0, rarely), &options(Basis::Radial)).unwrap();
    let importance = fit.model.importance(&drawn(1_000, 12, 1, rarely)).unwrap();
    assert!(
        importance[1].deviation > 10.0 * importance[2].deviation,
        "{importance:?}"
    );
}

#[test]
fn a_radial_probability_is_as_sure_as_new_rows_bear_out() {
    let faint = |x: &[f64]| 0.3 * crossed(x);
    let fit = fit(
        drawn(400, 6, 0, faint),
        &FitOptions::default().with_basis(Basis::Radial),
    )
    .unwrap();
    let tenths = fit.model.deciles(&drawn(10_000, 6, 1, faint)).unwrap();
    for tenth in [&tenths[0], &tenths[9]] {
        assert_abs_diff_eq!(
            tenth.mean_probability.unwrap(),
            tenth.mean_outcome,
            epsilon = 0.1
        );
    }
}

#[test]
fn auto_makes_do_with_few_groups_or_positives_and_still_measures_its_error() {
    let grouped = |signal| {
        binary(signal)
            .with_groups((0..200).map(|row| row % 4))
            .unwrap()
    };
    let rare = |_| Labels::binary((0..200).map(|row| row < 4));
    for data in [simulated(200, 2, 0, grouped), simulated(200, 2, 0, rare)] {
        let fit = fit(data, &options(Basis::Auto)).unwrap();
        assert!(fit.notes[0].contains("only 4 folds"));
        let errors = fit.candidates.iter().filter_map(|one| one.standard_error);
        assert_eq!(errors.count(), 2);
    }
    let lone = simulated(200, 2, 0, |_| Labels::binary((0..200).map(|row| row == 0)));
    refused(fit(lone, &options(Basis::Auto)), &["cannot fill two folds"]);
}

#[test]
fn copied_rows_and_a_penalty_too_faint_for_bands_get_notes() {
    let text = mixed(60, 0);
    let copies = text.clone() + &text.split_once('\n').unwrap().1.repeat(2);
    let data = Dataset::new(table(&copies), &unweighted()).unwrap();
    let remembering = fit(data, &FitOptions::default().with_basis(Basis::Radial)).unwrap();
    assert!(
        remembering
            .notes
            .join("\n")
            .contains("67% of the rows repeat")
    );

    let faint = fit(
        drawn(1_000, 2, 0, bent),
        &options(Basis::Additive).with_l2(1e-14),
    )
    .unwrap();
    assert!(faint.notes.join("\n").contains("needs a larger penalty"));
    assert_eq!(faint.model.curves()[0].points[0].interval, None);
}

#[test]
fn a_budget_ends_whole_steps_with_advice_that_applies() {
    let options = options(Basis::Additive).with_l2(1e-7).with_max_tuples(10);
    let fit = fit(drawn(300, 3, 0, bent), &options).unwrap();
    assert_eq!(fit.ending, Ending::Budget);
    assert!(fit.model.summary().steps <= 2);
    assert!(!fit.warning.unwrap().contains("scale"));
}

#[test]
fn a_column_that_alternates_keeps_its_importance_where_rows_are_sampled() {
    const COLUMNS: usize = 70;
    let mut stream = Stream::new(0);
    let mut cell = |at: usize| {
        if at.is_multiple_of(COLUMNS) {
            (at / COLUMNS % 2) as f64
        } else {
            stream.unit()
        }
    };
    let values = Vec::from_iter((0..1_000 * COLUMNS).map(&mut cell));
    let labels = Labels::binary((0..1_000).map(|row| row % 2 == 1));
    let data = Dataset::from_rows(&values, COLUMNS, labels).unwrap();
    let model = fit(data.clone(), &options(Basis::Radial)).unwrap().model;
    let [low, high] = [0, 1].map(|place| model.curves()[0].points[place].value);
    let first = &model.importance(&data).unwrap()[0];
    assert_relative_eq!(first.deviation, (high - low) / 2.0, max_relative = 0.1);
}

/// The objective of a model's own scores and coefficients, pair by pair, under the weights of [`mixed`].
fn objective_of_the_model(fit: &Fit, scores: &[f64]) -> f64 {
    let weight = |row: usize| (1 + row % 3) as f64;
    let (mut total, mut mass) = (0.0, 0.0);
    fit.objective.space().for_each(&mut |pair| {
        let share = weight(pair[0]) * weight(pair[1]);
        total += share
            * fit
                .model
                .summary()
                .loss
                .value(scores[pair[0]] - scores[pair[1]]);
        mass += share;
    });
    let coefficients = fit.model.weights()[0].iter().zip(fit.objective.factors());
    let squared_norm: f64 = coefficients
        .map(|(one, factor)| (one / factor).powi(2))
        .sum();
    total / mass + fit.model.summary().l2 / 2.0 * squared_norm
}

#[test]
fn the_certificate_covers_the_gap_of_the_saved_model_for_every_task_and_loss() {
    let text = mixed(60, 0);
    let weighted = DataOptions::default()
        .with_missing(Missing::Mean)
        .with_weight("w");
    let tasks = [
        weighted.clone().with_label("y"),
        weighted
            .clone()
            .with_label("x")
            .with_task(Task::Rank)
            .with_group("g"),
        weighted.with_time("t").with_event("y"),
    ];
    let times = (1..)
        .zip(text.lines().skip(1))
        .map(|(row, line)| format!("{},{line}\n", row * row % 17 + 1));
    let text = format!("t,x,z,g,y,w\n{}", times.collect::<String>());
    for roles in &tasks {
        for basis in BENDING {
            for &(loss, _) in Loss::ALL {
                let mut options = options(basis);
                options.objective.loss = loss;
                let data = Dataset::new(table(&text), roles).unwrap();
                let [rough, fine] = [1e-3, 1e-9].map(|tolerance| {
                    let fit =
                        fit(data.clone(), &options.clone().with_tolerance(tolerance)).unwrap();
                    assert_eq!(fit.ending, Ending::Certified, "{roles:?}, {options:?}");
                    let saved = Model::from_json("m", fit.model.to_json().as_bytes()).unwrap();
                    let value = objective_of_the_model(&fit, &scores(&saved, &text));
                    assert_abs_diff_eq!(value, saved.summary().objective, epsilon = 1e-9);
                    (value, saved.summary().certificate.gap_bound.unwrap())
                });
                assert!(rough.0 - fine.0 <= rough.1, "{rough:?}, {fine:?}");
            }
        }
    }
}

#[test]
fn sgd_on_sampled_pairs_reaches_the_minimum_that_whole_steps_do() {
    for basis in BENDING {
        let data = Dataset::new(table(&mixed(150, 0)), &unweighted()).unwrap();
        let whole = fit(data.clone(), &options(basis)).unwrap();
        let sampled = fit(data, &options(basis).with_batch(16)).unwrap();
        assert!(whole.took_whole_steps && !sampled.took_whole_steps);
        assert_eq!(sampled.ending, Ending::Certified);
        let [whole, sampled] = [whole, sampled].map(|fit| fit.model.summary().objective);
        assert_abs_diff_eq!(whole, sampled, epsilon = 1e-4);
    }
}

#[test]
fn a_score_is_flat_outside_the_training_range_and_takes_any_level_or_gap() {
    for basis in BENDING {
        let model = fitted(&mixed(300, 0), basis).model;
        let found = scores(
            &model,
            "x,z,g\n9,1,a\n1e90,1,a\n-9,1,a\n-1e90,1,a\n0,,new\n0,,other\n",
        );
        assert_eq!(
            [found[0], found[2], found[4]],
            [found[1], found[3], found[5]]
        );
        assert!(found[0] != found[2] && found[4].is_finite());
    }
}

#[test]
fn an_additive_fit_depends_on_no_unit_and_on_no_name_of_a_level() {
    let text = mixed(300, 0);
    let in_other_terms = |line: &str| {
        let (x, rest) = line.split_once(',').unwrap();
        let x = x
            .parse()
            .map_or(x.into(), |x: f64| (1e6 * x + 5e7).to_string());
        format!("{x},{}\n", rest.replace('a', "zz"))
    };
    let other: String = text.lines().map(in_other_terms).collect();
    let [a, b] = [&text, &other].map(|text| scores(&fitted(text, Basis::Additive).model, text));
    assert_abs_diff_eq!(&a[..], &b[..], epsilon = 1e-6);
}

#[test]
fn a_weight_counts_as_copies_of_its_row_in_an_additive_fit() {
    let text = mixed(300, 0);
    let copy = |(row, line): (usize, &str)| format!("{line}\n").repeat(1 + row % 3);
    let copies: String = text.lines().skip(1).enumerate().map(copy).collect();
    let options = options(Basis::Additive).with_tolerance(1e-11);
    let weighted = y().with_missing(Missing::Mean).with_weight("w");
    let [a, b] = [
        (text.clone(), weighted),
        (format!("x,z,g,y,w\n{copies}"), unweighted()),
    ]
    .map(|(rows, roles)| {
        let fit = fit(Dataset::new(table(&rows), &roles).unwrap(), &options).unwrap();
        scores(&fit.model, &text)
    });
    assert_abs_diff_eq!(&a[..], &b[..], epsilon = 1e-3);
}

#[test]
fn contributions_add_up_to_the_score_less_the_mean_training_score() {
    let text = mixed(300, 0);
    for basis in BENDING {
        let model = fitted(&text, basis).model;
        let mean = scores(&model, &text).iter().sum::<f64>() / 300.0;
        let mut scorer = Scorer::new(&model).explaining(3).unwrap();
        let found = scorer
            .predict(&table(&(mixed(40, 1) + "50,,new,0,1\n")))
            .unwrap();
        for (score, shares) in found.values.iter().zip(&found.contributions) {
            let total: f64 = shares.iter().map(|share| share.value).sum();
            assert_abs_diff_eq!(total, score - mean, epsilon = 1e-9);
        }
    }
}

#[test]
fn an_additive_curve_is_what_its_column_contributes() {
    let model = fitted(&mixed(300, 0), Basis::Additive).model;
    for (input, curve) in model.curves().iter().enumerate() {
        let line = |point: &CurvePoint| {
            let mut cells = ["0".to_owned(), "0".into(), "a".into()];
            cells[input] = match &point.at {
                Place::Number(number) => number.to_string(),
                Place::Level(level) => level.clone(),
                _ => String::new(),
            };
            cells.join(",") + "\n"
        };
        let rows = table(&format!(
            "x,z,g\n{}",
            curve.points.iter().map(line).collect::<String>()
        ));
        let found = Scorer::new(&model)
            .explaining(3)
            .unwrap()
            .predict(&rows)
            .unwrap();
        for (point, shares) in curve.points.iter().zip(found.contributions) {
            let own = shares.iter().find(|share| share.input == input).unwrap();
            assert_abs_diff_eq!(own.value, point.value, epsilon = 1e-9);
        }
    }
    let sizes = Vec::from_iter(
        model
            .curves()
            .iter()
            .map(|one| [one.points.len(), one.rug.len()]),
    );
    assert_eq!(sizes, [[33, 99], [34, 99], [3, 0]]);
}

/// The rows are fixed, and so are the knots. Only the classes are drawn again.
#[test]
fn a_band_covers_the_mean_of_its_curve_in_most_fits() {
    const ROWS: usize = 1_000;
    const FITS: u64 = 100;
    let values = Vec::from_iter((0..ROWS).map(|row| (row % 9) as f64 / 2.0 - 2.0));
    let curve = |seed: u64| {
        let mut stream = Stream::new(seed);
        let signal = values
            .iter()
            .map(|x| x.abs() - 1.0 + 2.0 * normal(&mut stream));
        let data = Dataset::from_rows(&values, 1, binary(signal.collect())).unwrap();
        fit(data, &options(Basis::Additive)).unwrap().model.curves()[0]
            .points
            .clone()
    };
    let curves: Vec<Vec<CurvePoint>> = (0..FITS).map(curve).collect();
    let mut covered = Vec::new();
    for knot in 0..9 {
        let mean = curves.iter().map(|curve| curve[knot].value).sum::<f64>() / FITS as f64;
        let intervals = curves.iter().map(|curve| curve[knot].interval.unwrap());
        covered.extend(intervals.map(|[low, high]| (low..high).contains(&mean)));
    }
    // Over 900 intervals the share has a standard deviation of 0.007.
    let share =
        covered.iter().filter(|&&is_covered| is_covered).count() as f64 / covered.len() as f64;
    assert_abs_diff_eq!(share, 0.95, epsilon = 0.025);
}

#[test]
fn the_threads_change_no_bit_of_a_radial_model() {
    let text = mixed(700, 0);
    let [one, three] = [1, 3].map(|threads| {
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| fitted(&text, Basis::Radial).model.to_json())
    });
    assert!(one == three);
}

#[test]
fn only_a_radial_model_says_that_it_holds_training_rows() {
    let text = mixed(100, 0);
    let note = |basis| fitted(&text, basis).model.note_on_saving();
    assert_eq!([Basis::Linear, Basis::Additive].map(note), [None, None]);
    assert!(
        note(Basis::Radial)
            .unwrap()
            .contains("holds 100 training rows")
    );
}

#[test]
fn the_smallest_and_the_flattest_tables_are_fitted() {
    let tables = [
        "x,z,w,y\n1,2,1,0\n2,1,1,1\n",
        "x,z,w,y\n1,5,1,0\n1,5,1,1\n1,5,1,0\n1,5,1,1\n",
        "x,z,w,y\n1e100,5e-324,1,0\n-1e100,0,1,1\n0,1e-320,1,0\n1,0,1,1\n",
    ];
    for text in tables {
        for basis in BENDING {
            let fit = fitted(text, basis);
            assert_eq!(fit.ending, Ending::Certified, "{text}, {basis:?}");
            assert!(
                scores(&fit.model, text)
                    .iter()
                    .all(|score| score.is_finite())
            );
        }
    }
}

#[test]
fn what_does_not_suit_a_basis_is_refused_by_name() {
    refused(
        fit(wine(Task::Metric), &options(Basis::Radial)),
        &["radial does not apply", "metric"],
    );

    let mut scaled = options(Basis::Additive);
    scaled.objective.scale = Some(Scale::None);
    refused(fit(wine(Task::Rank), &scaled), &["scale", "does not apply"]);

    let wide = simulated(6, 2_049, 0, |_| Labels::binary([true, false].repeat(3)));
    refused(
        fit(wide, &options(Basis::Additive)),
        &["up to 2048 columns"],
    );
}
