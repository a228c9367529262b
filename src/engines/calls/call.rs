//! Pure: the calls that an assignment asks for, and their arguments as expressions see them.

use minijinja::value::Serde;
use serde_json::Value as Json;

use super::values::{from_json, to_json};
use crate::assignment::model::Function;
use crate::assignment::{Assignment, Variables};
use crate::base::error::Result;

#[derive(Clone, Debug, Default)]
pub struct Call<'a> {
    pub table: &'a str,
    pub function: &'a str,
    pub arguments: Vec<Json>,
    /// The function to replace, and what the replacement returns.
    pub feed: Option<(&'a str, &'a [Json])>,
    /// All that it prints is needed, and not only the beginning.
    pub keeps_its_output: bool,
    /// Its place among the table's calls.
    pub number: usize,
    /// What the model did.
    pub right: Option<Right>,
}

/// What a call must do. What is not given is free.
#[derive(Clone, Debug, Default)]
pub struct Right {
    pub returns: Option<Json>,
    pub prints: Option<String>,
    /// The list of its arguments afterwards.
    pub leaves: Option<Json>,
    /// The model gives an answer as well, so it may change its arguments only by the way.
    pub may_leave_them_as_they_are: bool,
    pub raises: bool,
}

impl<'a> Call<'a> {
    pub fn of(table: &'a str, function: &'a Function, arguments: Vec<Json>) -> Self {
        let keeps_its_output = function.prints.is_some();
        Self { table, function: function.name(), arguments, keeps_its_output, ..Self::default() }
    }

    /// As the driver reads it.
    pub fn line(&self) -> String {
        let (replace, feed) = self.feed.unzip();
        serde_json::json!([self.function, self.arguments, replace, feed, self.keeps_its_output])
            .to_string()
    }
}

pub fn calls_of<'a>(
    assignment: &Assignment,
    table: &'a str,
    function: &'a Function,
    thorough: bool,
) -> Result<impl Iterator<Item = Call<'a>> + use<'a>> {
    let mut generated = Vec::new();
    for expression in
        [function.more_calls.as_ref(), function.thorough_calls.as_ref().filter(|_| thorough)]
            .into_iter()
            .flatten()
    {
        generated.push(
            expression.items(&Variables::default()).map_err(|error| assignment.blame(error))?,
        );
    }
    let given = function
        .calls
        .iter()
        .cloned()
        .chain(generated.into_iter().flatten().map(|value| to_json(&value)));
    let arguments = given.map(|arguments| match arguments {
        Json::Array(several) if function.parameters.len() != 1 => several,
        one => vec![one],
    });
    let plain = arguments
        .chain(std::iter::repeat_n(Vec::new(), function.times))
        .map(move |arguments| Call::of(table, function, arguments));
    let fed = function.feeds.iter().map(move |feed| Call {
        feed: function.replace.as_deref().map(|replace| (replace, &feed[..])),
        ..Call::of(table, function, Vec::new())
    });
    // Known values come first, so that a report shows a call that can be repeated.
    Ok(fed.chain(plain).enumerate().map(|(number, call)| Call { number, ..call }))
}

pub fn variables_of(function: &Function, call: &Call) -> Variables {
    let feed = Variables::default()
        .with("call", call.number)
        .with("feed", Serde(call.feed.map_or(&[][..], |(_, feed)| feed)));
    function
        .parameters
        .iter()
        .zip(&call.arguments)
        .fold(feed, |all, (name, value)| all.with(name, from_json(value)))
}
