//! The formulas, the claims and the report.

use tuplewise::{
    DataOptions, Dataset, Objective, ObjectiveOptions, Polynomial, Sampler,
    theory::{
        Constants, DMatrix, Error, Guarantee, Iterate, KernelClass, Linearization, SampleShape,
        Schedule, Setting, corrected, independent_blocks, published, sharp,
    },
};
use tuplewise_report::{Axis, Mark, Page, Plot, Section, number};
use tuplewise_verification::{BuiltIn, CLAIMS, Comparison, Effort, Verdict, compare};

use super::table;

fn is_close(found: f64, released: f64) -> bool {
    (found / released - 1.0).abs() < 1e-8
}

#[test]
fn the_bounds_keep_their_values() -> Result<(), Error> {
    let mut constants = Constants::new(1.0, 2.0);
    constants.variance = 1.0;
    constants.initial_squared_error = 1.0;
    constants.noise_bound = Some(2.0);
    constants.error_bound = Some(1.5);
    let setting = Setting::new(constants, Schedule::polynomial(0.25, 0.75, 0.0)?, 4)?;
    assert!(is_close(published::rate_constant(&setting)?, 0.3153361557));
    assert!(is_close(
        corrected::mean_squared_error(&setting, 1_000)?,
        0.03437904253
    ));
    assert!(is_close(
        corrected::deviation(&setting, 1_000, 0.05)?,
        1.241715342
    ));
    assert!(is_close(
        sharp::deviation(&setting, 1_000, 0.05)?,
        5.730611121e-3
    ));
    let bound = Guarantee::SharpMean.at(&setting, 1_000)?;
    assert_eq!(
        Guarantee::SharpMean.steps_needed(&setting, bound, 10_000)?,
        1_000
    );

    let blocks = independent_blocks(&[SampleShape::new(90, 2)?])?;
    let class = KernelClass::new(2, 0.0..=1.0, blocks)?;
    let risk = corrected::population_risk(&setting, &class, 1_000, 0.05)?;
    assert_eq!(risk.total(), risk.optimization + risk.estimation);

    let refusal = Setting::new(Constants::new(0.0, 1.0), setting.schedule(), 1);
    let name = "the strong convexity α";
    assert_eq!(
        refusal,
        Err(Error::OutOfRange {
            name,
            range: "positive",
            value: 0.0
        })
    );
    Ok(())
}

#[test]
fn theorem_1_keeps_its_values() -> Result<(), Error> {
    let one = DMatrix::from_element(1, 1, 1.0);
    let linear = Linearization::new(&one, &one)?;
    let schedule = Schedule::polynomial(0.8, 1.0, 0.0)?;
    let limit: DMatrix<f64> = linear.limit_covariance(schedule.eta()?)?;
    assert!(is_close(limit[(0, 0)], 4.0 / 3.0));
    assert!(is_close(linear.risk_law(&limit)?.mean(), 2.0 / 3.0));
    let forecast = linear.forecast(schedule, Iterate::Last, &[1.0], 1)?;
    assert!(is_close(forecast.mean[0], 0.2) && is_close(forecast.covariance[(0, 0)], 0.64));
    Ok(())
}

#[test]
fn claims_and_comparisons_run_and_are_drawn() -> Result<(), tuplewise::Error> {
    let claim = CLAIMS.iter().find(|claim| claim.id == "recursion").unwrap();
    let outcome = claim.run(Effort::Quick, 0)?;
    assert_eq!(
        (outcome.verdict, outcome.control_caught()),
        (Verdict::Holds, Some(true))
    );
    assert!(
        outcome
            .headline()
            .is_some_and(|check| check.passes() && check.strain() <= 1.0)
    );
    assert_eq!(
        BuiltIn::named("quadratic")?
            .study()?
            .analysis()
            .constants
            .smoothness,
        1.0
    );

    let data = Dataset::new(table("named.csv"), &DataOptions::labelled("y"))?;
    let train = Objective::new(data.clone(), &ObjectiveOptions::default())?;
    let test = train.on_test_data(data)?;
    let mut polynomial = Polynomial::default();
    polynomial.steps = Some(20);
    let comparison: Comparison = compare(&train, &test, &polynomial, 16, 3, 0)?;
    assert_eq!(comparison.curves[1].sampler, Sampler::Complete);

    let plot =
        Plot::new("own", Axis::linear("x"), Axis::log("y")).with("a", Mark::Line, [[1.0; 2]]);
    let section = Section::new("plots")
        .with_text([number(0.5)])
        .with_plots([&plot])
        .with_plots(&comparison.plots());
    let html: String = Page::new("title", "")
        .with(outcome.section())
        .with(section)
        .to_html();
    assert!(html.contains("Test risk against seconds") && plot.to_csv().starts_with("series"));
    Ok(())
}
