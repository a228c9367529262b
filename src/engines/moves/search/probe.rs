//! One pass before anything is judged, which yields the program's profile: how it opens, the
//! values and answers that make it play, and the lines that it uses.

use std::time::{Duration, Instant};

use super::history::History;
use super::opening::Opened;
use super::prober::{Failed, Learned, Prober};
use crate::assignment::Variables;
use crate::assignment::model::Probe;
use crate::base::error::Result;
use crate::engines::moves::dialogue::Profile;
use crate::evidence::{Finding, Reason, Unclear};
use crate::reply::Fault;
use crate::run::way_in::{Tried, WayFinder, as_an_override, has_an_alternative, last_question};
use crate::run::{Answer, Target};

/// Several ways in may play, as when one menu leads to another. The best of these is taken.
const MOST_WAYS_COMPARED: usize = 3;
const TIME_FOR_A_SLEEPERS_WAY: Duration = Duration::from_secs(30);

pub struct Probed<'a> {
    /// `None` if the program cannot be played; the history then says why.
    pub profile: Option<Profile<'a>>,
    pub opened: Option<Opened<'a>>,
    pub history: History,
}

/// Whether this program starts the homework's game, for choosing among several.
pub fn starts_a_game(target: &Target) -> Result<bool> {
    let Ok(mut prober) = Prober::open(target, Vec::new())? else { return Ok(false) };
    let opens_as_the_homework = prober.has_said_a_message();
    let mut plays = prober.has_said_enough();
    for probe in target.assignment.probes.values().filter(|probe| probe.essential) {
        plays = plays
            && match prober.learn(probe)? {
                Learned::Plays => true,
                Learned::Spoilt => false,
                // Passing over a game that we cannot read would grade the student on an earlier draft.
                Learned::Failed(failed) if opens_as_the_homework && !failed.always_crashes() => {
                    true
                }
                Learned::Failed(failed) => {
                    !ways_in(target, probe, &failed, Scope::Anything)?.is_empty()
                }
            };
    }
    Ok(plays)
}

pub fn probe<'a>(target: &Target<'a>) -> Result<Probed<'a>> {
    Ok(probe_with(target, Vec::new())?.1)
}

/// How well the program is understood: by the needs that are met with nothing to fall back on, then
/// by the rules that apply, then by the probes that play.
type Merit = (usize, usize, usize);

fn probe_with<'a>(target: &Target<'a>, way_in: Vec<Answer>) -> Result<(Merit, Probed<'a>)> {
    let unplayable =
        |history| Ok((Merit::default(), Probed { profile: None, opened: None, history }));
    let (assignment, has_a_way) = (target.assignment, !way_in.is_empty());
    let mut prober = match Prober::open(target, way_in)? {
        Ok(prober) => prober,
        Err(history) => return unplayable(*history),
    };
    let mut playing: Vec<&Probe> = Vec::new();
    for (index, probe) in assignment.probes.values().enumerate() {
        // Questions that come before play change how the program opens, so it is opened anew.
        let seeks_a_way_in = !has_a_way && (index == 0 || probe.essential);
        let mut learned = prober.learn_among(probe, if seeks_a_way_in { 1 } else { usize::MAX })?;
        if let (true, Learned::Failed(failed)) = (seeks_a_way_in, &learned) {
            // A list of choices is far likelier to be a question than a prompt for unusual values.
            let ways = ways_in(target, probe, failed, Scope::Choices)?;
            // A made-up value may only have filled a guess that takes several lines.
            let is_made_up = ways.iter().all(|way| way.iter().any(|answer| answer.is_free));
            let plain = is_made_up.then(|| prober.learn(probe)).transpose()?;
            if !matches!(plain, Some(Learned::Plays))
                && let Some(best) = best_of(target, probe, ways)?
            {
                return Ok(best);
            }
            learned = plain.map_or_else(|| prober.learn(probe), Ok)?;
        }
        let plays = match learned {
            Learned::Plays => true,
            Learned::Spoilt => false,
            Learned::Failed(failed) => {
                let ways = if seeks_a_way_in {
                    ways_in(target, probe, &failed, Scope::Anything)?
                } else {
                    Vec::new()
                };
                if let Some(best) = best_of(target, probe, ways)? {
                    return Ok(best);
                }
                let plays = !probe.essential
                    && index > 0
                    && get_past_questions(&mut prober, probe, &failed)?;
                if !plays {
                    give_up(&mut prober, probe, failed)?;
                }
                plays
            }
        };
        if !plays && probe.essential {
            return unplayable(prober.history);
        }
        playing.extend(plays.then_some(probe));
    }
    let (profile, opened, mut history) = prober.finish();
    for (id, rule) in &assignment.rules {
        let applies = rule.when.as_ref().map_or(Ok(true), |when| when.holds(&profile.opening));
        if !applies.map_err(|error| assignment.blame(error))? {
            history.evidence.inapplicable.insert(id.clone());
        }
    }
    let met = playing.iter().filter(|probe| probe.needs.is_some() && probe.otherwise.is_empty());
    let merit =
        (met.count(), assignment.rules.len() - history.evidence.inapplicable.len(), playing.len());
    Ok((merit, Probed { profile: Some(profile), opened, history }))
}

/// Opens the program anew with these answers, and plays the probe.
fn try_a_way(target: &Target, probe: &Probe, answers: &[Answer], is_quick: bool) -> Result<Tried> {
    match Prober::open(target, answers.to_vec())? {
        Ok(mut prober) if is_quick => prober.try_once(probe),
        Ok(mut prober) => prober.try_each(probe),
        Err(_) => Ok(Tried::default()),
    }
}

/// How widely a way in is sought.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// From screens that offer a choice.
    Choices,
    Anything,
    /// With the quoted words of the source as answers too.
    Source,
}

fn ways_in(
    target: &Target,
    probe: &Probe,
    failed: &Failed,
    scope: Scope,
) -> Result<Vec<Vec<Answer>>> {
    let mut play = |answers: &[Answer]| try_a_way(target, probe, answers, true);
    let words = if scope == Scope::Source { target.sources.quoted_words() } else { Vec::new() };
    let mut finder = WayFinder::new(target.assignment, None, &words, &mut play);
    finder.choices_only = scope == Scope::Choices;
    finder.deadline = target.launcher.sleeps().then(|| Instant::now() + TIME_FOR_A_SLEEPERS_WAY);
    let ways = finder.find(&[], &failed.dialogue, MOST_WAYS_COMPARED)?;
    // Past its questions, the program may want values other than the usual ones.
    let deepest = finder
        .into_dead_ends()
        .into_iter()
        .take(MOST_WAYS_COMPARED)
        .filter(|_| ways.is_empty() && scope == Scope::Anything);
    for answers in deepest {
        if try_a_way(target, probe, &answers, false)?.plays {
            return Ok(vec![answers]);
        }
    }
    Ok(ways)
}

fn best_of<'a>(
    target: &Target<'a>,
    probe: &'a Probe,
    ways: Vec<Vec<Answer>>,
) -> Result<Option<(Merit, Probed<'a>)>> {
    let mut best: Option<(Merit, Probed, Vec<Answer>)> = None;
    let as_a_message = |way: &Vec<Answer>| {
        let is_a_list = |answer: &Answer| {
            answer.rule.is_none() && !answer.is_free && !answer.question.choices().is_empty()
        };
        let mut way = way.clone();
        way.iter_mut().rfind(|answer| is_a_list(answer))?.stands_for = Some(probe.teaches.clone()?);
        Some(way)
    };
    for way in ways.iter().flat_map(|way| [Some(way.clone()), as_a_message(way)]).flatten() {
        let (merit, probed) = probe_with(target, way.clone())?;
        if probed.profile.is_some() && best.as_ref().is_none_or(|best| merit > best.0) {
            best = Some((merit, probed, way));
        }
    }
    let Some((merit, mut probed, way)) = best else { return Ok(None) };
    let mut play = |answers: &[Answer]| try_a_way(target, probe, answers, true);
    if let Some(profile) = probed.profile.as_mut().filter(|_| !probe.doubts.is_empty())
        && let Some(question) = has_an_alternative(&way, &mut play)?
    {
        let unclear = Unclear { line: question, ..Unclear::default() };
        profile.doubts.extend(probe.doubts.iter().map(|rule| (rule.as_str(), unclear.clone())));
    }
    Ok(Some((merit, probed)))
}

/// Looks for answers to questions that the program has not asked in any probe that played.
fn get_past_questions<'a>(
    prober: &mut Prober<'a>,
    probe: &'a Probe,
    failed: &Failed,
) -> Result<bool> {
    let (assignment, before, known) =
        (prober.target.assignment, prober.answers(), prober.prompts.clone());
    let mut play = |answers: &[Answer]| {
        prober.answer_with(answers);
        prober.try_once(probe)
    };
    let way = WayFinder::new(assignment, Some(&known), &[], &mut play)
        .find(&before, &failed.dialogue, 1)?
        .pop();
    prober.answer_with(way.as_ref().unwrap_or(&before));
    Ok(way.is_some() && matches!(prober.learn(probe)?, Learned::Plays))
}

/// A crash is the program's own doing. Anything else may be our failure to understand it.
fn give_up<'a>(prober: &mut Prober<'a>, probe: &'a Probe, failed: Failed) -> Result<()> {
    let (target, assignment) = (prober.target, prober.target.assignment);
    prober.fall_back(probe);
    let is_a_crash = failed
        .findings
        .first()
        .is_some_and(|first| matches!(first.fault(), Some(Fault::Stopped { .. })));
    let line = failed.unread_line().or_else(|| last_question(&failed.dialogue)).unwrap_or_default();
    let settle = probe
        .settle
        .as_ref()
        .map(|settle| settle.render(&Variables::default().with("line", &line)));
    let settle = settle.transpose().map_err(|error| assignment.blame(error))?;
    let mut unclear = Unclear { line, settle, is_tried: false };
    if !is_a_crash {
        prober
            .profile
            .doubts
            .extend(probe.doubts.iter().map(|rule| (rule.as_str(), unclear.clone())));
    }
    if !probe.essential {
        return Ok(());
    }
    let finding = match failed.findings.first().filter(|_| failed.always_crashes()) {
        Some(crash) => crash.clone(),
        None => {
            // A word from the source is no answer that a person would know, so it is only proposed.
            if let Some(way) = ways_in(&target, probe, &failed, Scope::Source)?.first() {
                unclear.line = way[0].question.last_line().to_owned();
                unclear.settle = Some(as_an_override(way));
            }
            let not_understood = Finding::new(assignment.start.rule(), Reason::NotUnderstood);
            Finding { dialogue: failed.dialogue, unclear: Some(unclear), ..not_understood }
        }
    };
    prober.history.add(Finding { blocks: true, ..finding });
    Ok(())
}

pub fn cast_doubts(profile: &Profile, findings: &mut [Finding]) {
    for finding in findings {
        let doubt = profile.doubts.iter().find(|(rule, _)| *rule == finding.rule);
        finding.unclear = finding.unclear.take().or(doubt.map(|(_, unclear)| unclear.clone()));
    }
}
