//! Any number of classes, and a distance that is smaller within one.

use tuplewise_io::Table;

use super::definition::{Definition, Measure, Names, Output, Role};
use crate::{
    data::{Levels, Outcomes, Roles},
    error::{Error, count},
};

pub(super) struct Metric;

impl Definition for Metric {
    fn roles(&self) -> &'static [Role] {
        &[Role::Label]
    }

    fn output(&self) -> Output {
        Output::Transform
    }

    fn measure_name(&self) -> &'static str {
        "3-NN accuracy"
    }

    fn measures(&self, _: &Outcomes) -> &'static [Measure] {
        &[]
    }

    fn read(
        &self,
        table: &Table,
        roles: &Roles,
        names: &mut Names,
        _: &mut Vec<String>,
    ) -> Result<Outcomes, Error> {
        let mut classes = Levels::of(&names.classes);
        let numbers = table
            .column(roles.outcome)
            .filter_map(|value| classes.add(value));
        let values = numbers.map(|class| class as f64).collect();
        names.classes = classes.list;
        Ok(Outcomes::graded(values))
    }

    fn accept(&self, classes: Vec<f64>, _: Vec<bool>) -> Result<Outcomes, String> {
        if classes.iter().any(|class| class.is_nan()) {
            return Err("a class is NaN".into());
        }
        let given = Outcomes::graded(classes);
        let numbers = given.value_numbers().map(|class| class as f64);
        Ok(Outcomes::graded(numbers.collect()))
    }

    fn describe(&self, outcomes: &Outcomes, _: &Names) -> String {
        let rows = count(outcomes.len(), "row");
        format!("{} classes in {rows}", outcomes.distinct_values())
    }

    fn lack_of_tuples(&self, outcomes: &Outcomes) -> Option<&'static str> {
        let has_triplet = (2..outcomes.len()).contains(&outcomes.distinct_values());
        let lack = "there are no triplets, which need two rows of one class and a row of another";
        (!has_triplet).then_some(lack)
    }
}
