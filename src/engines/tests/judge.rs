//! Pure: holds what came of a script to what it wants, and yields a finding and the trials.

use super::answer_key::{AnswerKey, has_numbers_of_its_own};
use super::case::Case;
use super::extras::Extras;
use super::frame::lines_of;
use super::part::{Part, PlayedTest};
use super::play::Played;
use super::script::{Finish, Script};
use super::skips::{Habits, OwnLine};
use super::trials::trials_of;
use super::{code, labels, leftovers};
use crate::assignment::model::Compare;
use crate::evidence::{Finding, Reason, Trial, TrialPlace, Unclear};
use crate::reply::{ANY, Comparison, Fault, Line, Skip, as_seen, numbers_of, shape};
use crate::run::{End, names_in};

pub struct Judged {
    pub finding: Option<Finding>,
    pub trials: Vec<(TrialPlace, Trial)>,
}

impl Judged {
    /// Whether its answers are right, and it reads no more than the test types.
    pub fn is_in_step(&self) -> bool {
        self.has_the_answers()
            && self.finding.iter().all(|it| it.fault() != Some(&Fault::StillAsking))
    }

    /// Whether its answers are right, whatever stands around them.
    pub fn has_the_answers(&self) -> bool {
        self.finding.as_ref().is_none_or(|finding| finding.is_in_the_frame)
    }
}

pub struct Judge<'a> {
    pub answer_key: &'a AnswerKey<'a>,
    pub habits: &'a Habits,
    pub case: &'a Case<'a>,
    pub script: &'a Script,
    pub played: &'a Played,
    pub language: &'a str,
}

/// How far a part is from what is wanted, and the fault unless that is free.
type Verdict = (Skip, Option<Fault>);

impl Judge<'_> {
    /// A wrong value comes before all else, as what follows it may only be its result.
    pub fn judge(&self) -> Judged {
        let mut judged = self.judge_the_run();
        let finding = |shown: usize, fault: Fault, is_in_doubt: bool| Finding {
            spec: self.script.spec.clone(),
            dialogue: self.played.dialogue[..shown].to_vec(),
            unclear: is_in_doubt.then(Unclear::default),
            ..Finding::new(&self.case.test.rule, Reason::Turn(fault))
        };
        if let Some((index, fault)) = self.forbidden().filter(|_| judged.has_the_answers()) {
            judged.finding = Some(finding(index + 1, fault, false));
        }
        if let Some(weighed) = code::weigh(self.tested(), self.language) {
            if let Some((fault, is_in_doubt)) = weighed.fault {
                judged.finding = Some(finding(self.played.dialogue.len(), fault, is_in_doubt));
            }
            judged.finding.iter_mut().for_each(|it| it.code = Some(weighed.shown.clone()));
            judged.trials = weighed.trials;
        }
        judged
    }

    fn judge_the_run(&self) -> Judged {
        let (parts, given) = (self.tested().parts(), self.script.given());
        let mut worst: (Verdict, usize) = ((Skip::Free, None), 0);
        let mut is_in_doubt = false;
        for (number, part) in parts.iter().enumerate() {
            let mut verdict = self.compare(part, &given);
            if number + 1 == parts.len() {
                let ending = self.fault_in_the_end(part);
                let has_broken = matches!(ending, Some((Fault::Stopped { .. }, _)));
                if let Some((fault, doubt)) =
                    ending.filter(|_| has_broken || verdict.0 != Skip::Never)
                {
                    // Right answers with one wrong end, test after test, are one mistake too.
                    let is_only_the_end = matches!(
                        fault,
                        Fault::StillAsking | Fault::WrongStatus { .. } | Fault::NoError
                    ) && part.turn == self.script.turns.len()
                        && self.fault_in_files().is_none()
                        && self.case.comparison(self.script).compare != Compare::Exact;
                    let skip = if is_only_the_end { Skip::Costly } else { Skip::Never };
                    worst.0.0 = Skip::Free;
                    (verdict, is_in_doubt) = ((skip, Some(fault)), doubt);
                }
            }
            if verdict.0 > worst.0.0 {
                worst = (verdict, number);
            }
            if worst.0.0 == Skip::Never {
                break;
            }
        }
        let ((skip, fault), at) = worst;
        let trials = trials_of(self.tested(), &parts, (skip == Skip::Never).then_some(at));
        let finding = fault.map(|fault| {
            let shown = parts[at].exchanges.last().map_or(0, |(index, _)| index + 1);
            let lingers = self.played.end == End::Waits && self.script.end != Finish::Waits;
            let line = lines_of(&self.played.dialogue[shown - 1].printed).next_back();
            let doubt = Unclear { line: line.unwrap_or_default().to_owned(), ..Unclear::default() };
            Finding {
                spec: self.script.spec.clone(),
                dialogue: self.played.dialogue[..shown].to_vec(),
                wanted_an_end: (lingers && at + 1 == parts.len()) || fault == Fault::NoError,
                unclear: (is_in_doubt || skip == Skip::Doubtful).then_some(doubt),
                is_in_the_frame: skip == Skip::Costly,
                ..Finding::new(&self.case.test.rule, Reason::Turn(fault))
            }
        });
        Judged { finding, trials }
    }

    fn tested(&self) -> PlayedTest<'_> {
        PlayedTest {
            answer_key: self.answer_key,
            case: self.case,
            script: self.script,
            played: self.played,
        }
    }

    pub fn teach(&self, extras: &mut Extras) {
        let comparison = self.case.comparison(self.script);
        for part in self.tested().parts().iter().filter(|_| comparison.compare == Compare::Numbers)
        {
            let lines = self.own_lines(part, &self.script.given()).into_iter();
            let got: Vec<String> =
                lines.filter(|it| it.skip != Skip::Free).map(|it| it.text).collect();
            extras.learn(self.case.stream, comparison, &part.wanted, &got.join("\n"));
        }
    }

    fn own_lines(&self, part: &Part, given: &str) -> Vec<OwnLine> {
        part.exchanges.iter().flat_map(|at| self.habits.lines(self.tested(), given, *at)).collect()
    }

    /// The exception that the test asks for by name, if the program has died of that.
    fn named_exception(&self) -> Option<&str> {
        match &self.script.end {
            Finish::Raises(name) => Some(name),
            _ if !self.script.has_wildcards => None,
            _ => names_in(&self.script.rest).find(|word| self.played.end.is_named_by(word)),
        }
    }

    fn compare(&self, part: &Part, given: &str) -> Verdict {
        let (comparison, script) = (self.case.comparison(self.script), self.script);
        let mut got = self.own_lines(part, given);
        let is_last = part.turn == script.turns.len();
        if let Some((name, own)) = self.named_exception().zip(self.played.end.raised().first()) {
            let is_implied = matches!(script.end, Finish::Raises(_));
            for line in got.iter_mut().filter(|_| is_last) {
                line.text = line.text.replace(own, name);
                line.skip = if is_implied { Skip::Free } else { line.skip };
            }
        }
        // Where only numbers count and words are wanted, a message of the program's own may have any.
        let answer = self.answer_key.answer_in(&part.wanted);
        if comparison.compare == Compare::Numbers
            && answer.contains(char::is_alphabetic)
            && !answer.contains(char::is_numeric)
        {
            got.iter_mut()
                .filter(|it| self.habits.is_a_message(&it.text, given))
                .for_each(|it| it.skip = Skip::Free);
        } else if comparison.compare == Compare::Numbers {
            got.iter_mut().for_each(|it| it.text = self.habits.extras.without_them(&it.text));
        } else if self.leaves_the_wording_free() {
            got.iter_mut()
                .filter(|it| self.is_only_an_extra(it, given))
                .for_each(|it| it.skip = Skip::Free);
        }
        let in_the_prompt = self.take_an_exact_prompt(part, &mut got);
        if self.case.test.in_order == Some(false) {
            put_in_order(&mut got, &part.wanted, comparison);
        }
        let wanted = self.wanted_lines(&part.wanted);
        let fit = |got: &[Line]| self.habits.repeats.fit(comparison, &wanted, got, given);
        let mut skip = fit(&got.iter().map(|it| (it.text.clone(), it.skip)).collect::<Vec<_>>());
        let printed =
            || part.exchanges.iter().map(|at| self.played.dialogue[at.0].printed.as_str());
        if script.is_piped && skip != Skip::Free {
            // Over a pipe, prompts run on into the text that follows them.
            let as_piped = printed().collect::<String>();
            let skip_of = |line: &str| got.iter().find(|it| it.text == line).map(|it| it.skip);
            let line = |line: &str| (line.to_owned(), skip_of(line).unwrap_or(Skip::Never));
            skip = skip.min(fit(&as_piped.lines().map(line).collect::<Vec<_>>()));
        }
        if skip == Skip::Never && labels::differ_alone(self.tested(), part, self.habits, &got) {
            skip = Skip::Costly;
        }
        if skip != Skip::Never && self.is_silent_for_a_message(part, &got) {
            let message = format!("`{}`", answer.trim_end()).into();
            return (Skip::Never, Some(Fault::Missing { message, taken: None }));
        }
        if skip <= in_the_prompt.0 {
            return in_the_prompt;
        }
        let is_wanted = |line: &OwnLine| lines_of(&part.wanted).any(|it| it == line.text.trim());
        let text = |keep: &dyn Fn(&OwnLine) -> bool| -> String {
            got.iter().filter(|line| keep(line)).map(|line| format!("{}\n", line.text)).collect()
        };
        // A wanted frame line is shown beside the program's own, and a wrong answer by itself.
        let lacks_frame = skip == Skip::Costly && wanted.iter().any(|(_, it)| *it == Skip::Costly);
        let mismatch = comparison
            .mismatch(
                &part.wanted,
                &text(&|it| {
                    (lacks_frame && !it.is_a_prompt) || !it.is_beside_the_point || is_wanted(it)
                }),
            )
            .or_else(|| comparison.mismatch(&part.wanted, &text(&|_| true)));
        (skip, Some(Fault::Differs(mismatch.unwrap_or_default().into())))
    }

    /// Whether it wants only values among any text, as `...33.60...` does.
    fn leaves_the_wording_free(&self) -> bool {
        let mut wanted = self.script.printed().flat_map(lines_of);
        self.script.has_wildcards
            && self.case.has_free_prompts()
            && wanted.all(|line| line.starts_with(ANY))
    }

    /// Whether the tests of numbers have set all that it computes aside, as they do a subtotal.
    fn is_only_an_extra(&self, line: &OwnLine, given: &str) -> bool {
        let rest = self.habits.extras.without_them(&line.text);
        rest != line.text
            && !has_numbers_of_its_own(&rest, given)
            && !self.answer_key.wants_as_an_answer(&line.text)
    }

    fn wanted_lines(&self, wanted: &str) -> Vec<Line> {
        let is_strict = self.case.comparison(self.script).compare == Compare::Exact;
        let is_frame = |line: &str| !is_strict && self.answer_key.frame.lines.contains(line.trim());
        let line =
            |line: &str| (line.to_owned(), if is_frame(line) { Skip::Costly } else { Skip::Never });
        wanted.lines().map(line).collect()
    }

    /// Under `prompts = "exact"`, takes the program's prompt off its lines and compares that.
    fn take_an_exact_prompt(&self, part: &Part, got: &mut Vec<OwnLine>) -> Verdict {
        let reads = part.exchanges.last().is_some_and(|at| self.played.reads_after(at.0));
        if self.case.has_free_prompts() || self.script.is_piped || !reads {
            return (Skip::Free, None);
        }
        let comparison = self.case.comparison(self.script);
        let as_lines = Comparison { compare: Compare::Lines, ..comparison };
        let printed = part.exchanges.last().map_or("", |at| &self.played.dialogue[at.0].printed);
        let tail = usize::from(!printed.is_empty() && !printed.ends_with('\n'));
        let is_last = part.turn == self.script.turns.len();
        if part.prompt.trim().is_empty() {
            // A dialogue that ends in waiting may leave its last prompt out.
            got.last_mut().filter(|_| is_last).into_iter().for_each(|line| line.skip = Skip::Free);
            return (Skip::Free, None);
        }
        let last = |count: usize| -> String {
            let lines = &got[got.len().saturating_sub(count)..];
            lines.iter().map(|line| format!("{}\n", line.text)).collect()
        };
        let fits = |count: &usize| as_lines.mismatch(&part.prompt, &last(*count)).is_none();
        let count = (1..=part.prompt.lines().count() + 1).find(fits).unwrap_or(tail);
        let mismatch = as_lines.mismatch(&part.prompt, &last(count));
        got.truncate(got.len().saturating_sub(count));
        let is_fixed = !self.answer_key.frame.varying.contains(&shape(&part.prompt))
            && !part.prompt.contains(char::is_numeric)
            && comparison.compare != Compare::Exact;
        let skip = if is_fixed { Skip::Costly } else { Skip::Never };
        mismatch.map_or((Skip::Free, None), |it| (skip, Some(Fault::Differs(it.into()))))
    }

    /// Where only numbers count and a test has none, its words still demand some message, unless
    /// ending is what sets it apart.
    fn is_silent_for_a_message(&self, part: &Part, got: &[OwnLine]) -> bool {
        let script = self.script;
        let ends_early = part.turn == script.turns.len()
            && script.end != Finish::Waits
            && part.turn < self.answer_key.most_reads
            && !self.case.test.refuses;
        self.case.comparison(script).compare == Compare::Numbers
            && script.writes.is_empty()
            && script
                .printed()
                .all(|text| numbers_of(&self.answer_key.answer_in(text)).next().is_none())
            && self.answer_key.answer_in(&part.wanted).contains(char::is_alphabetic)
            && !ends_early
            && !got.iter().any(|line| self.habits.is_a_message(&line.text, &script.given()))
    }

    /// With whether it is in doubt.
    fn fault_in_the_end(&self, last: &Part) -> Option<(Fault, bool)> {
        let (end, is_through) = (&self.played.end, last.turn == self.script.turns.len());
        let silently = self.played.dialogue.last().is_none_or(|it| it.printed.trim().is_empty());
        let fault = match (&self.script.end, end) {
            (Finish::Waits, End::Waits) => None,
            (_, End::Waits) => Some(Fault::StillAsking),
            (Finish::Raises(name), _) if is_through => return end.fault_in_raising(name),
            (_, End::Broke(..)) if is_through && self.named_exception().is_some() => None,
            (_, End::Broke(..)) => end.fault(),
            (wanted, _) if !is_through || *wanted == Finish::Waits => {
                Some(Fault::EndedEarly { silently })
            }
            (Finish::WithError, End::Exited(0)) => Some(Fault::NoError),
            (&Finish::Exit(wanted), &End::Exited(got)) if got != wanted => {
                Some(Fault::WrongStatus { wanted, got })
            }
            _ => None,
        };
        fault.or_else(|| self.fault_in_files()).zip(Some(false))
    }

    fn fault_in_files(&self) -> Option<Fault> {
        leftovers::fault(self.tested())
    }

    fn forbidden(&self) -> Option<(usize, Fault)> {
        let replies = self.played.dialogue.iter().enumerate();
        let lines =
            replies.flat_map(|(index, it)| it.printed.lines().map(move |line| (index, line)));
        lines.into_iter().find_map(|(index, line)| {
            let text =
                self.script.never.iter().find(|text| as_seen(line).contains(&as_seen(text)))?;
            Some((index, Fault::Forbidden { text: text.clone(), line: line.to_owned() }))
        })
    }

    /// All that is printed less the prompts, and the same less only what shares a line with a read.
    pub fn outputs(&self) -> [String; 2] {
        let (parts, given) = (self.tested().parts(), self.script.given());
        let lines = parts.iter().flat_map(|part| self.own_lines(part, &given));
        let plain =
            lines.filter(|it| !it.is_a_prompt && !it.is_beside_the_point).map(|it| it.text + "\n");
        let whole = self.played.dialogue.iter().enumerate().map(|(index, it)| {
            match self.played.reads_after(index) {
                true => &it.printed[..it.printed.rfind('\n').map_or(0, |at| at + 1)],
                false => &it.printed,
            }
        });
        [plain.collect(), whole.collect()]
    }
}

/// Moves the lines that are wanted into the wanted order, among the places that they have.
fn put_in_order(got: &mut [OwnLine], wanted: &str, comparison: Comparison) {
    let mut found: Vec<usize> = Vec::new();
    for line in lines_of(wanted).filter(|line| *line != ANY) {
        let is_it =
            |at: &usize| !found.contains(at) && comparison.mismatch(line, &got[*at].text).is_none();
        found.extend((0..got.len()).find(is_it));
    }
    let lines: Vec<OwnLine> = found.iter().map(|at| got[*at].clone()).collect();
    found.sort_unstable();
    found.into_iter().zip(lines).for_each(|(at, line)| got[at] = line);
}
