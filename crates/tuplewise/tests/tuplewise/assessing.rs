//! Comparisons, contributions, importance and deciles.

use approx::assert_relative_eq;
use statrs::distribution::{ContinuousCDF, Normal};
use tuplewise::{sgd::Stream, *};

use crate::support::{clean, normal, refused, rows, table, train, wine, y};

fn covariance(a: &[f64], b: &[f64]) -> f64 {
    let count = a.len() as f64;
    let [mean_a, mean_b] = [a, b].map(|values| values.iter().sum::<f64>() / count);
    let products = a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b));
    products.sum::<f64>() / (count - 1.0)
}

/// DeLong's components: for each positive its share of right pairs, then the same for each negative.
fn components(scores: &[f64], positives: usize) -> [Vec<f64>; 2] {
    let (upper, lower) = scores.split_at(positives);
    let right = |high: f64, low: f64| f64::from(high > low) + 0.5 * f64::from(high == low);
    let of_upper =
        |&high: &f64| lower.iter().map(|&low| right(high, low)).sum::<f64>() / lower.len() as f64;
    let of_lower =
        |&low: &f64| upper.iter().map(|&high| right(high, low)).sum::<f64>() / upper.len() as f64;
    [
        upper.iter().map(of_upper).collect(),
        lower.iter().map(of_lower).collect(),
    ]
}

#[test]
fn for_two_classes_the_comparison_is_delongs_test() {
    const POSITIVES: usize = 30;
    let mut stream = Stream::new(0);
    let classes = (0..80).map(|row| row < POSITIVES);
    let shift = |class: bool| (2.0 * (f64::from(class) + normal(&mut stream))).round();
    let first: Vec<f64> = classes.clone().map(shift).collect();
    let other: Vec<f64> = first
        .iter()
        .map(|score| (score + 2.0 * normal(&mut stream)).round())
        .collect();

    let [a, b] = [&first, &other].map(|scores| components(scores, POSITIVES));
    let of_class = |(a, b): (&Vec<f64>, &Vec<f64>)| {
        (covariance(a, a) + covariance(b, b) - 2.0 * covariance(a, b)) / a.len() as f64
    };
    let error = a.iter().zip(&b).map(of_class).sum::<f64>().sqrt();
    let difference = (a[0].iter().sum::<f64>() - b[0].iter().sum::<f64>()) / POSITIVES as f64;
    let reach = Normal::standard().inverse_cdf(0.975) * error;
    let p_value = 2.0 * Normal::standard().cdf(-difference.abs() / error);

    let labels = Labels::binary(classes);
    let found = compare_scores(&labels, &first, &other).unwrap();
    let [low, high] = found.interval.unwrap();
    let expected = [difference, difference - reach, difference + reach, p_value];
    assert_relative_eq!(
        &[found.difference, low, high, found.p_value.unwrap()][..],
        &expected[..],
        epsilon = 1e-9
    );

    let with_itself = compare_scores(&labels, &first, &first).unwrap();
    assert_eq!((with_itself.difference, with_itself.p_value), (0.0, None));
}

#[test]
fn a_model_is_compared_with_another_or_with_a_column_of_its_scores() {
    let by_x = train(&clean(), &y().with_ignore(["z"])).unwrap().model;
    let by_z = train(&clean(), &y().with_ignore(["x"])).unwrap().model;
    let read = |text: &str| by_x.dataset(table(text), &DataOptions::default()).unwrap();
    let data = read(&clean());
    let found = by_x.compare(&data, &by_z, &mut Vec::new()).unwrap();
    assert_eq!(Some(found.concordance), by_x.summary().train.concordance);
    assert_eq!(
        Some(found.other_concordance),
        by_z.summary().train.concordance
    );
    assert!(by_z.weights()[0][0] > 0.0);
    assert_eq!(by_x.compare_with_column(&data, "z").unwrap(), found);

    let of_zeros = train(&clean(), &y().with_positive("0")).unwrap().model;
    refused(
        by_x.compare(&data, &of_zeros, &mut Vec::new()),
        &["scores the outcome `0`"],
    );
    let of_grades = train(&clean(), &y().with_task(Task::Rank)).unwrap().model;
    refused(
        by_x.compare(&data, &of_grades, &mut Vec::new()),
        &["`task = rank`"],
    );
    refused(
        by_x.compare_with_column(&read(&clean().replace(",9,", ",,")), "z"),
        &["line 7", "missing"],
    );
}

fn mixed() -> String {
    rows("x,site,y\n", |row, x, _, y| {
        let x = if row == 1 {
            String::new()
        } else {
            x.to_string()
        };
        format!("{x},{},{y}", ["a", "b", "c"][row % 3])
    })
}

#[test]
fn the_contributions_add_up_to_the_score_less_its_mean_and_spread_as_the_importance_says() {
    let fitted = train(&mixed(), &y().with_missing(Missing::Mean)).unwrap();
    let model = Model::from_json("model", fitted.model.to_json().as_bytes()).unwrap();
    assert_eq!(model.input_names(), ["x", "site"]);
    let explain = |count| {
        Scorer::new(&model)
            .explaining(count)
            .unwrap()
            .predict(&table(&mixed()))
            .unwrap()
    };
    let all = explain(5);
    let mean = all.values.iter().sum::<f64>() / 8.0;
    let mut squares = [0.0; 2];
    for (row, parts) in all.contributions.iter().enumerate() {
        assert_relative_eq!(
            parts[0].value + parts[1].value,
            all.values[row] - mean,
            epsilon = 1e-9
        );
        assert!(parts.len() == 2 && parts[0].value.abs() >= parts[1].value.abs());
        assert_eq!(explain(1).contributions[row], parts[..1]);
        parts
            .iter()
            .for_each(|part| squares[part.input] += part.value.powi(2) / 8.0);
    }
    let data = model
        .dataset(table(&mixed()), &DataOptions::default())
        .unwrap();
    for Importance {
        column, deviation, ..
    } in model.importance(&data).unwrap()
    {
        assert_relative_eq!(
            deviation,
            squares[usize::from(column == "site")].sqrt(),
            epsilon = 1e-9
        );
    }
}

#[test]
fn a_sparse_row_is_explained_by_the_indices_that_it_has() {
    let model = train(
        "1 1:1 7:2\n0 2:1\n1 7:1\n0 2:2 3:1\n",
        &DataOptions::default(),
    )
    .unwrap()
    .model;
    let found = Scorer::new(&model)
        .explaining(3)
        .unwrap()
        .predict(&table("0 7:2\n"))
        .unwrap();
    let [only] = found.contributions[0][..] else {
        panic!("{found:?}");
    };
    assert_eq!(
        (&model.input_names()[only.input][..], only.value),
        ("7", found.values[0])
    );

    let metric = fit(wine(Task::Metric), &FitOptions::default().with_l2(1.0))
        .unwrap()
        .model;
    refused(
        Scorer::new(&metric).explaining(1),
        &["`explain` does not apply"],
    );
}

#[test]
fn a_column_that_is_constant_within_each_group_has_no_importance() {
    let text = rows("x,size,q,y\n", |row, x, _, y| {
        format!("{x},{},{},{y}", 5 * (row % 2), row % 2)
    });
    let model = train(&text, &y().with_group("q")).unwrap().model.to_json();
    // Its own coefficient is 0, so it is given another.
    let mut json: serde_json::Value = serde_json::from_str(&model).unwrap();
    json["predictor"]["score"]["coefficients"][1] = 3.0.into();
    let model = Model::from_json("model", json.to_string().as_bytes()).unwrap();
    let columns = model
        .importance(
            &model
                .dataset(table(&text), &DataOptions::default())
                .unwrap(),
        )
        .unwrap();
    assert!(columns[0].column == "x" && columns[0].deviation > 0.1 && columns[1].deviation < 1e-6);
}

#[test]
fn the_deciles_count_the_positives_from_the_top() {
    // The top 20 of 100 rows are positive, and so is every tenth of the others.
    let line = |row: u32| format!("{row},{}\n", u8::from(row >= 80 || row.is_multiple_of(10)));
    let text = format!("x,y\n{}", (0..100).map(line).collect::<String>());
    let model = train(&text, &y()).unwrap().model;
    let deciles = |text: &str| {
        model
            .deciles(&model.dataset(table(text), &DataOptions::default()).unwrap())
            .unwrap()
    };
    let found = deciles(&text);
    assert!(found.len() == 10 && found.iter().all(|decile| decile.rows == 10));
    let third = &found[2];
    let figures = [
        third.mean_outcome,
        third.cumulative_share,
        third.cumulative_gain.unwrap(),
        third.lift.unwrap(),
    ];
    assert_relative_eq!(
        &figures[..],
        &[0.1, 0.3, 21.0 / 28.0, 0.1 / 0.28][..],
        epsilon = 1e-12
    );
    let line = model.calibration().unwrap();
    let probabilities = (70..80).map(|x| line.probability(f64::from(x) * model.weights()[0][0]));
    assert_relative_eq!(
        third.mean_probability.unwrap(),
        probabilities.sum::<f64>() / 10.0,
        epsilon = 1e-12
    );

    let tied = deciles(&format!("x,y\n{}", "1,0\n1,1\n2,1\n".repeat(10)));
    assert!(tied.iter().map(|decile| decile.rows).eq([10, 20]));
}
