//! The things that a program can say, and the checks that can be made on them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::many::Many;
use super::wording::pattern_for;
use crate::assignment::{Expr, Pattern, Template};
use crate::base::language::Text;

/// Something that a program may say. Named groups in its patterns are its values.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Message {
    /// The homework's wording, for reports and for the wording rule.
    pub shows: Option<Template>,
    /// What to call it in reports, where `shows` is not enough.
    pub label: Option<Text>,
    /// What counts as saying it. Without this, the text of `shows` does.
    pub means: Many<Pattern>,
    /// More patterns, which are tried before the inherited ones and do not replace them.
    pub also_means: Many<Pattern>,
    /// Looser patterns that count only where the message is expected.
    pub might_mean: Many<Pattern>,
    /// Text that never counts as saying it.
    pub unless: Many<Pattern>,
    /// Text that these earlier messages matched does not count as this one.
    #[schemars(extend("x-kind" = "message"))]
    pub outside: Vec<String>,
    /// Not read out of longer lines that were learned under these names, such as the rules' text.
    #[schemars(extend("x-kind" = "lines"))]
    pub not_within: Vec<String>,
    /// Read only from lines unlike all that were learned under these names.
    #[schemars(extend("x-kind" = "lines"))]
    pub new_beside: Vec<String>,
    /// Its values may be matched one by one. One that is left out gets the value given here.
    pub parts: IndexMap<String, String>,
    /// The value that a captured word stands for, in any letter case: `{ one = "1" }`.
    pub stands_for: IndexMap<String, String>,
    /// May appear in any reply.
    pub harmless: bool,
    /// Where it is not expected, it is a fault only on the last line.
    pub prompt: bool,
    /// Saying it twice in the same words in one reply is a fault.
    pub once: bool,
    /// Must come after this other message.
    #[schemars(extend("x-kind" = "message"))]
    pub after: Option<String>,
    /// Its values become variables. Saying the same values again is harmless.
    pub remember: bool,
    /// Made whenever it is remembered. If one fails, its values are forgotten.
    #[serde(rename = "check")]
    pub checks: Vec<Check>,
    /// If it is missing, repeated or out of order, this rule fails and not the turn's.
    #[schemars(extend("x-kind" = "rule"))]
    pub rule: Option<String>,
    /// If its values are wrong, this rule fails and not the turn's.
    #[schemars(extend("x-kind" = "rule"))]
    pub value_rule: Option<String>,
    /// Says why its values are wrong, from `wanted` and `got`.
    #[schemars(extend("x-kind" = "template"))]
    pub explain: Option<Text>,
    /// The last of `means` was made from `shows`.
    #[serde(skip)]
    pub is_implied: bool,
    /// The text of `shows`, if a slip in it is the wording rule's business alone.
    #[serde(skip)]
    pub may_be_mistyped: Option<String>,
}

impl Message {
    pub(super) fn complete(&mut self, has_a_wording_rule: bool) {
        let shows = self.shows.as_ref().map(|shows| shows.source().to_owned());
        self.may_be_mistyped =
            shows.filter(|text| has_a_wording_rule && !text.contains(['{', '\n']));
        if self.means.is_empty() {
            self.means.0.extend(self.shows.as_ref().and_then(pattern_for));
            self.is_implied = !self.means.is_empty();
        }
        self.means.0.splice(0..0, self.also_means.0.drain(..));
    }

    pub fn value_names(&self) -> Vec<&str> {
        let patterns = self.means.iter().chain(self.might_mean.iter());
        let mut names: Vec<&str> = patterns.flat_map(Pattern::group_names).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// A demand that patterns cannot express.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Check {
    /// The turn's rule, if not given.
    #[schemars(extend("x-kind" = "rule"))]
    pub rule: Option<String>,
    /// The check is made only when this holds.
    pub when: Option<Expr>,
    /// What must be true.
    pub holds: Expr,
    /// The reason that a student reads if it does not hold.
    #[schemars(extend("x-kind" = "template"))]
    pub says: Text,
    /// If this gives a line of text, the rule is unclear instead of failed, and that line is shown.
    pub unclear: Option<Expr>,
    /// The TOML that would settle an unclear result, made from `line`.
    pub settle: Option<Template>,
    /// How likely it is that this does not hold for a right program, by luck. The check then fails
    /// only if that happens far more often, and those turns count for no rule.
    pub chance: Option<Expr>,
    /// Play cannot go on in this process after a failure.
    #[serde(default)]
    pub stops: bool,
}
