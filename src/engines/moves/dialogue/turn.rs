//! Pure: what one reply means for a move. Chooses the outcome, makes the checks, sets variables.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexMap;

use super::said::Said;
use crate::assignment::model::{Check, Ends, Move, OtherEnd, Outcome, Spec};
use crate::assignment::{Expr, ScriptError, Variables, render_text};
use crate::base::language::Text;
use crate::evidence::Unclear;
use crate::process::Ending;
use crate::reply::{Crash, Expectation, Fault, Judgement, judge, shown_with};
use crate::run::{End, names_in};

type Result<T> = std::result::Result<T, ScriptError>;

pub struct Charge<'a> {
    pub rule: &'a str,
    pub fault: Fault,
    pub unclear: Option<Unclear>,
}

/// One showing of a check that a right program fails now and then, by luck.
pub struct Luck<'a> {
    pub rule: &'a str,
    pub check: &'a Check,
    pub chance: f64,
    pub struck: bool,
}

pub struct Turn<'a> {
    pub outcome: Option<&'a Outcome>,
    pub said: Arc<Said>,
    pub ending: Option<Ending>,
    pub charges: Vec<Charge<'a>>,
    pub lucks: Vec<Luck<'a>>,
    /// Messages were expected, and all of them came.
    pub said_it_all: bool,
    /// The rule of a new round that showed nothing of itself. A later turn with good input must prove it.
    pub promised: Option<&'a str>,
    pub derailed: bool,
    pub not_offered: Option<&'a str>,
    /// A variable that other moves need has no value.
    pub forgot: bool,
    pub exercised: Vec<&'a str>,
    /// Rules whose checks did not apply this time.
    pub passed_over: Vec<&'a str>,
    pub draws: Vec<(&'a str, String)>,
    /// As the checks saw them.
    pub variables: Variables,
    pub variables_after: Variables,
}

pub fn evaluate<'a>(
    spec: &'a Spec,
    move_: &'a Move,
    said: Arc<Said>,
    ending: Option<Ending>,
    variables: &Variables,
) -> Result<Turn<'a>> {
    let mut variables = variables.clone().with("ended", ending == Some(Ending::Exited(0)));
    said.describe(&mut variables);
    assign(&move_.set, &mut variables)?;
    let chosen = choose(spec, move_, &said, ending, &variables)?;
    let mut turn = Turn {
        outcome: chosen.as_ref().map(|(outcome, _)| *outcome),
        said,
        ending,
        charges: Vec::new(),
        lucks: Vec::new(),
        said_it_all: false,
        promised: None,
        derailed: true,
        not_offered: None,
        forgot: false,
        exercised: Vec::new(),
        passed_over: Vec::new(),
        draws: Vec::new(),
        variables,
        variables_after: Variables::default(),
    };
    let Some((outcome, judgement)) = chosen else {
        let fault = match ending {
            None => Fault::NoOutcome,
            Some(Ending::Exited(0)) => {
                Fault::EndedEarly { silently: turn.said.reading.text.trim().is_empty() }
            }
            Some(ending) => Fault::Stopped { ending, crash: Crash::default() },
        };
        turn.charges.push(Charge { rule: move_.rule(), fault, unclear: None });
        return Ok(turn);
    };
    let is_start = std::ptr::eq(move_, &spec.start);
    let own_rule = outcome.rule.as_deref().unwrap_or(move_.rule());
    // A start that goes wrong is charged to the first thing that it failed to say.
    let first_unsaid = || expected_rules(spec, outcome).find(|rule| !judgement.kept.contains(rule));
    let charged = if is_start { first_unsaid().unwrap_or(own_rule) } else { own_rule };
    turn.derailed = judgement.derailed;
    turn.said_it_all = judgement.came > 0 && judgement.lacking == 0;
    let charges = judgement.lapses.into_iter();
    turn.charges.extend(charges.map(|one| Charge {
        rule: one.rule.unwrap_or(charged),
        fault: one.fault,
        unclear: one.doubt.map(|line| Unclear { line, ..Unclear::default() }),
    }));
    // A reply that says its first part rightly, and then leaves the path, has still shown that part.
    let has_shown_its_part = turn.derailed
        && (outcome.when.is_some()
            && judgement.came > 0
            && turn
                .charges
                .iter()
                .all(|it| matches!(it.fault, Fault::EndedEarly { .. } | Fault::Missing { .. })));

    if is_start || !turn.derailed {
        turn.exercised = judgement.kept;
        turn.remember(spec, outcome, own_rule)?;
    }
    if !turn.derailed || has_shown_its_part {
        let checks = || move_.checks.iter().chain(&outcome.checks);
        // A rule with checks is exercised by them alone, and a start that others also test by those.
        let is_checked_elsewhere = || {
            let mut moves = spec.moves.values().filter(|other| other.rule() == own_rule);
            moves.any(|other| other.checks.iter().any(|check| check.rule.is_none()))
        };
        let demands_nothing = outcome.expect.is_empty() && !outcome.must_end();
        let has_checks =
            checks().any(|check| check.rule.as_deref().unwrap_or(move_.rule()) == own_rule);
        let has_moves = || spec.moves.values().any(|other| other.rule() == own_rule);
        let is_tested_elsewhere =
            has_checks || (is_start && has_moves()) || (demands_nothing && is_checked_elsewhere());
        let showed_nothing = judgement.came == 0 && !outcome.must_end();
        match showed_nothing {
            _ if outcome.skips => turn.not_offered = Some(own_rule),
            _ if is_tested_elsewhere || turn.derailed => {}
            true if outcome.new_round => turn.promised = Some(own_rule),
            true if judgement.lacking > 0 => {}
            _ => turn.exercised.push(own_rule),
        }
        for check in checks().filter(|_| !outcome.skips) {
            turn.check(check, move_.rule())?;
        }
    }
    if !turn.derailed || has_shown_its_part {
        for (sample, value) in
            outcome.draw.iter().filter(|(_, value)| value.can_run(&turn.variables))
        {
            turn.draws.push((sample, value.value(&turn.variables)?.to_string()));
        }
    }
    turn.variables_after = turn.variables.clone();
    assign(&outcome.set, &mut turn.variables_after)?;
    Ok(turn)
}

/// A line for each class that an uncaught exception extends.
pub fn ancestors(end: &End) -> String {
    let End::Broke(_, Crash { kinds, knows_its_ancestors: true, .. }) = end else {
        return String::new();
    };
    let named = kinds.iter().skip(1).filter(|kind| end.is_named_by(kind));
    named.map(|kind| format!("\n(a kind of {kind})")).collect()
}

/// The text less the lines that the move disregards. Spacing and punctuation do not count in a quote.
/// A line that came before any turn recalls none.
pub fn without_recollections<'t>(
    move_: &Move,
    text: &'t str,
    variables: &Variables,
    is_furniture: &dyn Fn(&str) -> bool,
) -> Result<Cow<'t, str>> {
    let Some(list) = move_.disregard.as_ref().filter(|list| list.can_run(variables)) else {
        return Ok(text.into());
    };
    let bare = |text: &str| text.replace(|letter: char| !letter.is_alphanumeric(), "");
    let earlier: Vec<String> = list.items(variables)?.map(|item| bare(&item.to_string())).collect();
    let typed = bare(variables.get("typed").and_then(|typed| typed.as_str()).unwrap_or_default());
    let recalls =
        |line: &str| !line.contains(&typed) && earlier.iter().any(|old| line.contains(old));
    Ok(text
        .split_inclusive('\n')
        .filter(|line| !recalls(&bare(line)) || is_furniture(line))
        .collect::<String>()
        .into())
}

fn assign(settings: &IndexMap<String, Expr>, variables: &mut Variables) -> Result<()> {
    for (name, expression) in settings {
        match expression.can_run(variables) {
            true => variables.set(name, expression.value(variables)?),
            false => variables.unset(name),
        }
    }
    Ok(())
}

/// The first outcome that fits, or else the one that comes nearest.
fn choose<'a>(
    spec: &'a Spec,
    move_: &'a Move,
    said: &Said,
    ending: Option<Ending>,
    variables: &Variables,
) -> Result<Option<(&'a Outcome, Judgement<'a>)>> {
    let mut nearest: Option<(&Outcome, Judgement)> = None;
    for outcome in move_.outcomes() {
        if outcome.when.as_ref().map_or(Ok(true), |when| when.holds(variables))? {
            let judgement = judge(spec, outcome, &said.reading, ending, variables)?;
            if judgement.lapses.is_empty() {
                return Ok(Some((outcome, judgement)));
            }
            if nearest.as_ref().is_none_or(|(_, best)| judgement.distance < best.distance) {
                nearest = Some((outcome, judgement));
            }
        }
    }
    Ok(nearest)
}

fn expected_rules<'a>(spec: &'a Spec, outcome: &'a Outcome) -> impl Iterator<Item = &'a str> {
    outcome.expected_names().filter_map(|name| spec.messages.get(name)?.rule.as_deref())
}

impl<'a> Turn<'a> {
    /// Whether more output could still put the turn right.
    pub fn awaits_more(&self) -> bool {
        self.charges.iter().any(|charge| {
            matches!(
                charge.fault,
                Fault::Silent
                    | Fault::Missing { .. }
                    | Fault::StillAsking
                    | Fault::NoOutcome
                    | Fault::Failed(_)
            )
        })
    }

    fn remember(&mut self, spec: &'a Spec, outcome: &Outcome, own_rule: &'a str) -> Result<()> {
        let said = self.said.clone();
        for (index, (name, message)) in
            spec.messages.iter().enumerate().filter(|(_, (_, message))| message.remember)
        {
            let is_expected = outcome.expected_names().any(|expected| expected == name);
            let is_valid = match said.reading.said[index].last() {
                Some(occurrence) => {
                    occurrence
                        .values
                        .iter()
                        .for_each(|(name, value)| self.variables.set(name, value.as_str()));
                    let faults = self.charges.len();
                    for check in message.checks.iter().filter(|_| is_expected) {
                        self.check(check, own_rule)?;
                    }
                    self.derailed |= self.charges.len() > faults;
                    self.charges.len() == faults
                }
                None => !is_expected,
            };
            if !is_valid {
                message.value_names().into_iter().for_each(|name| self.variables.unset(name));
                self.forgot = true;
            }
        }
        Ok(())
    }

    fn check(&mut self, check: &'a Check, own_rule: &'a str) -> Result<()> {
        let (rule, variables) = (check.rule.as_deref().unwrap_or(own_rule), &self.variables);
        if !check.holds.can_run(variables)
            || !check.when.as_ref().map_or(Ok(true), |when| when.holds(variables))?
        {
            self.passed_over.push(rule);
            return Ok(());
        }
        if let Some(chance) = &check.chance {
            let chance = f64::try_from(chance.value(variables)?).unwrap_or(1.0).clamp(0.0, 1.0);
            self.lucks.push(Luck { rule, check, chance, struck: !check.holds.holds(variables)? });
            return Ok(());
        }
        self.exercised.push(rule);
        if check.holds.holds(variables)? {
            return Ok(());
        }
        let line = check.unclear.as_ref().map(|line| line.value(variables)).transpose()?;
        let unclear = match line.filter(|line| line.is_true()) {
            Some(line) => {
                let settle = check
                    .settle
                    .as_ref()
                    .map(|settle| settle.render(&variables.clone().with("line", line.clone())));
                Some(Unclear {
                    line: line.to_string(),
                    settle: settle.transpose()?,
                    is_tried: false,
                })
            }
            None => None,
        };
        self.charges.push(Charge {
            rule,
            fault: Fault::Failed(render_text(&check.says, variables)?),
            unclear,
        });
        self.derailed |= check.stops;
        Ok(())
    }

    /// Holds the turn to how the run ended. An exception's own words are no message of the program's,
    /// unless the assignment names that exception.
    pub fn meet(&mut self, end: &End, spec: &Spec, move_: &'a Move) {
        for charge in self.charges.iter_mut().filter(|it| matches!(it.fault, Fault::Stopped { .. }))
        {
            charge.fault = end.fault().unwrap_or(charge.fault.clone());
        }
        let Some(outcome) = self.outcome.filter(|_| !self.derailed) else { return };
        let reading = &self.said.reading;
        let is_the_crashs = |name: &str| {
            let (End::Broke(_, Crash { line: Some(line), .. }), Some(index)) =
                (end, spec.messages.get_index_of(name))
            else {
                return false;
            };
            reading.said[index].iter().all(|one| {
                let mut names = names_in(&reading.text[one.span.clone()]);
                line.contains(reading.line_of(one)) && !names.any(|name| end.is_named_by(name))
            })
        };
        let fault = match &outcome.raises {
            Some(name) => end.fault_in_raising(name),
            None if outcome.expected_names().any(is_the_crashs) => end.fault().zip(Some(false)),
            None => None,
        };
        if let Some((fault, is_in_doubt)) = fault {
            let rule = outcome.rule.as_deref().unwrap_or(move_.rule());
            self.charges.push(Charge { rule, fault, unclear: is_in_doubt.then(Unclear::default) });
            self.derailed = true;
        }
    }

    /// Whether all that is wrong is that the program has not ended.
    pub fn only_lingers(&self) -> bool {
        let may_end_well =
            |outcome: &Outcome| outcome.ends != Some(Ends::Otherwise(OtherEnd::WithError));
        matches!(self.charges[..], [Charge { fault: Fault::StillAsking, .. }])
            && self.outcome.is_some_and(may_end_well)
    }

    /// What the turn should have brought, for a report.
    pub fn wanted(&self, spec: &Spec) -> Vec<Text> {
        let expected = self
            .outcome
            .and_then(|outcome| Expectation::all_of(outcome, spec, &self.variables).ok());
        expected.iter().flatten().map(|one| one.description(spec, &self.variables)).collect()
    }

    /// The first text of the homework that the reply does not show as it is written there.
    pub fn misworded(&self, spec: &Spec, state: Option<&str>) -> Option<String> {
        let (outcome, reading) = (self.outcome?, &self.said.reading);
        let tidy = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        for name in outcome.expected_names().chain(outcome.allow.iter().map(String::as_str)) {
            let Some((index, _, message)) = spec.messages.get_full(name) else { continue };
            let Some(occurrence) = reading.said[index].last() else { continue };
            let values =
                occurrence.values.iter().map(|(name, value)| (name.as_str(), value.as_str()));
            let wanted = shown_with(message, values, &self.variables)
                .map(|text| tidy(&text))
                .unwrap_or_default();
            if !wanted.is_empty() && reading.lines().all(|line| tidy(line) != wanted) {
                return Some(wanted);
            }
        }
        let prompt = tidy(spec.wording.prompts.get(state?)?);
        (tidy(reading.lines().next_back()?) != prompt).then_some(prompt)
    }
}
