//! Gets past questions of the program's own, which put it out of step with every test. One answer
//! to each must serve all tests, and the wanted answers must still come.

use super::bench::{Bench, Sat, Sitting};
use super::case::Case;
use super::script::{Finish, Script};
use crate::assignment::model::Compare;
use crate::base::error::Result;
use crate::evidence::{Finding, Reason, Unclear};
use crate::run::way_in::{Tried, WayFinder};
use crate::run::{Answer, End, Question};

/// For so many tests a way is sought, whether one is found or not.
const MOST_SEARCHES: usize = 3;
const MOST_WAYS_COMPARED: usize = 3;

/// Whether it fails as a program does that takes a line more than the test has.
fn is_out_of_step(Sat { case, script, played, judged }: &Sat) -> bool {
    let is_in_step = match played.end {
        End::Broke(ending, _) => matches!(ending, crate::process::Ending::Exceeded(_)),
        End::Waits => false,
        End::Exited(_) => {
            let is_through = played.turns(script).last() == Some(script.turns.len());
            // What was answered as a last pause may have been the homework's last prompt.
            let has_paused = played.dialogue.last().is_some_and(|last| last.is_an_answer);
            is_through && !has_paused && script.end != Finish::Waits && !script.is_piped
        }
    };
    let is_free = case.has_free_prompts() && case.comparison(script).compare != Compare::Exact;
    is_free
        && (script.code.is_none() || !script.turns.is_empty())
        && !is_in_step
        && !judged.is_in_step()
}

pub fn with_them_answered<'a>(
    mut best: Sitting<'a>,
    tests: &[&'a (Case<'a>, Script)],
) -> Result<Sitting<'a>> {
    let assignment = best.bench.target.assignment;
    let better = |best: Sitting<'a>, bench: Bench<'a>| -> Result<Sitting<'a>> {
        let other = bench.sit(tests)?;
        Ok(if other.merit() > best.merit() { other } else { best })
    };
    if !assignment.side_questions.is_empty() && best.tests.iter().any(is_out_of_step) {
        let bench = Bench { uses_asides: true, ..best.bench.clone() };
        best = better(best, bench)?;
    }
    let mut searched: Vec<&str> = Vec::new();
    while searched.len() < MOST_SEARCHES {
        let is_open = |sat: &&Sat| is_out_of_step(sat) && !searched.contains(&&*sat.case.test.rule);
        let Some(sat) = best.tests.iter().find(is_open) else { break };
        searched.push(&sat.case.test.rule);
        let prompts = prompts_of(&best);
        let mut play = |answers: &[Answer]| {
            let bench = Bench { answers: answers.to_vec(), ..best.bench.clone() };
            let (played, judged) = best.again_on(&bench, sat.case, sat.script, 0)?;
            Ok(Tried { plays: judged.is_in_step(), ends_badly: false, dialogue: played.dialogue })
        };
        let mut finder = WayFinder::new(assignment, Some(&prompts), &[], &mut play);
        let (known, dialogue) = (&best.bench.answers, &sat.played.dialogue);
        let mut ways = finder.find(known, dialogue, MOST_WAYS_COMPARED)?;
        // While no test plays, each of the homework's own prompts looks like a question too.
        if ways.is_empty() && prompts.is_empty() && searched.len() == 1 {
            ways.extend(finder.find_from_the_start(known, dialogue)?);
        }
        for answers in ways {
            let bench = Bench { answers, ..best.bench.clone() };
            best = better(best, bench)?;
        }
    }
    doubt_second_chances(&mut best);
    Ok(best)
}

/// The screens at which the lines of tests have been typed to good effect.
fn prompts_of(sitting: &Sitting) -> Vec<Question> {
    let mut prompts: Vec<Question> = Vec::new();
    let passed = sitting.tests.iter().filter(|sat| sat.judged.is_in_step());
    for pair in passed.flat_map(|sat| sat.played.dialogue.windows(2)) {
        let question = Question::ending(&pair[0].printed);
        if !pair[1].is_an_answer && !prompts.iter().any(|known| known.is(&question)) {
            prompts.push(question);
        }
    }
    prompts
}

/// A question that only some input brings may be a refusal of that input. If more is read or
/// answered after it, our own line may have earned the pass.
fn doubt_second_chances(sitting: &mut Sitting) {
    let asked_in = |sat: &Sat| -> Vec<(usize, Question)> {
        let pairs = sat.played.dialogue.windows(2).enumerate();
        let answered = pairs.filter(|(_, pair)| pair[1].is_an_answer);
        answered.map(|(at, pair)| (at, Question::ending(&pair[0].printed))).collect()
    };
    let all: Vec<_> = sitting.tests.iter().map(asked_in).collect();
    let is_usual = |question: &Question| {
        let asks_it = |asked: &&Vec<(usize, Question)>| asked.iter().any(|it| it.1.is(question));
        2 * all.iter().filter(asks_it).count() > all.len().max(2)
    };
    let answer_key = sitting.bench.answer_key;
    for (sat, asked) in
        sitting.tests.iter_mut().zip(&all).filter(|it| it.0.judged.has_the_answers())
    {
        let (dialogue, given) = (&sat.played.dialogue, sat.script.given());
        let has_answered = |at: usize| {
            dialogue[at].printed.lines().any(|line| answer_key.is_like_an_answer(line, &given))
        };
        let is_a_pause = |at: usize| {
            at + 2 == dialogue.len()
                && !has_answered(at + 1)
                && !dialogue[at + 1].printed.contains(char::is_numeric)
        };
        let is_an_opening = |at: usize| dialogue[1..=at].iter().all(|one| one.is_an_answer);
        let is_doubtful = |(at, question): &&(usize, Question)| {
            !is_an_opening(*at) && !has_answered(*at) && !is_a_pause(*at) && !is_usual(question)
        };
        if let Some((_, question)) = asked.iter().find(is_doubtful) {
            let line = question.last_line().to_owned();
            sat.judged.finding = Some(Finding {
                spec: sat.script.spec.clone(),
                dialogue: dialogue.clone(),
                unclear: Some(Unclear { line, ..Unclear::default() }),
                ..Finding::new(&sat.case.test.rule, Reason::AskedAgain)
            });
        }
    }
}
