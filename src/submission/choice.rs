//! Chooses which of a submission's programs is the homework.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::builder::Builder;
use super::entry::Candidate;
use super::files::misnamed::unread;
use super::files::provided::{candidates_among, is_provided};
use super::runnable::{Prepared, Runnable, Unrunnable};
use super::source_text::SourceText;
use crate::assignment::Assignment;
use crate::base::error::{Error, Result};
use crate::base::language::text;

/// Each may need a build of its own.
const MOST_CANDIDATES_TRIED: usize = 6;
const MOST_SPARES_TRIED: usize = 12;

pub struct Chooser<'a> {
    pub builder: &'a Builder<'a>,
    /// Narrows the languages that the assignment accepts. `None` takes any, as for a model.
    pub languages: Option<&'a [String]>,
    /// There is no `--entry` then.
    pub is_in_a_class: bool,
    /// Whether a program starts the homework's game.
    pub plays: &'a dyn Fn(&Runnable) -> Result<bool>,
}

pub struct Choice {
    pub candidate: Candidate,
    pub prepared: Prepared,
    /// The other files that could have been meant.
    pub rivals: Vec<String>,
    /// Those of them that ranked higher.
    pub passed_over: Vec<PassedOver>,
    /// The files to try as well if this one fails, the likeliest first.
    pub spares: Vec<String>,
    /// Several were tried, and none plays, so this may not be the homework at all.
    pub is_a_guess: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PassedOver {
    pub entry: String,
    /// `None` if it starts, but not as the homework does.
    pub why: Option<Unrunnable>,
}

impl<'a> Chooser<'a> {
    /// For the instructor's own programs, which may be in any language and need no trial.
    pub fn of_any(builder: &'a Builder<'a>) -> Self {
        Self { builder, languages: None, is_in_a_class: false, plays: &|_| Ok(true) }
    }

    /// Why a submission has no program, where none was refused for its language.
    pub(super) fn why_there_is_none(&self) -> Unrunnable {
        let Builder { assignment, submission, .. } = *self.builder;
        let unread =
            [unread(&submission.files, assignment), submission.links_left_out.clone()].concat();
        if unread.is_empty() { Unrunnable::NoProgram } else { Unrunnable::Unreadable(unread) }
    }

    pub fn refuses(&self, language: &str) -> Option<Unrunnable> {
        let assignment = self.builder.assignment;
        let with_a_driver =
            assignment.toolchains.iter().filter(|(_, toolchain)| !toolchain.driver.is_empty());
        let callable: Vec<String> = with_a_driver
            .filter(|_| assignment.has_only_functions() && !assignment.tests_the_codebase())
            .map(|(name, _)| name.clone())
            .collect();
        let lists = [self.languages?, &assignment.submission.languages, &callable];
        let accepted = lists
            .into_iter()
            .find(|list| !list.is_empty() && !list.iter().any(|one| one == language))?;
        Some(Unrunnable::LanguageRefused {
            language: language.to_owned(),
            accepted: accepted.to_vec(),
        })
    }

    /// `entry` is the file that the caller named.
    pub fn choose(&self, entry: Option<&str>) -> Result<std::result::Result<Choice, Unrunnable>> {
        let Builder { assignment, submission, .. } = *self.builder;
        let entry = entry.or(self.languages.and(assignment.submission.entry.as_deref()));
        let entry = entry.map(|entry| submission.find(entry)).transpose()?;
        let entry = entry.or(submission.named_file.as_deref());
        let mut candidates = candidates_among(&submission.files, assignment, entry);
        let refusal = candidates.first().and_then(|first| self.refuses(&first.language));
        candidates.retain(|candidate| self.refuses(&candidate.language).is_none());
        let Some(first) = candidates.first().cloned() else {
            return Ok(Err(refusal.unwrap_or_else(|| self.why_there_is_none())));
        };
        candidates.dedup_by(|later, earlier| later.is_a_copy_of(earlier));
        if candidates.len() > 1 {
            put_look_alikes_first(&mut candidates, assignment);
        }
        let first = candidates.first().cloned().unwrap_or(first);
        let mut rivals: Vec<String> = (candidates.iter())
            .filter(|candidate| !candidate.is_aside() || first.is_aside())
            .map(|candidate| candidate.entry.name.clone())
            .collect();
        let mut spares = self.spares(&candidates);
        if !assignment.submission.first_that_plays {
            candidates.retain(|candidate| candidate.tier == first.tier);
        }
        let mut choice = match candidates.len() {
            1 => Choice::of(&first, self.builder.prepare(&first)?),
            _ => self.among(&candidates)?,
        };
        rivals.retain(|name| *name != choice.candidate.entry.name);
        let is_tried = |name: &String| choice.passed_over.iter().any(|one| one.entry == *name);
        let chosen = &choice.candidate.entry;
        let is_told = entry.is_some() || is_provided(chosen, assignment);
        spares.retain(|name| !is_told && *name != chosen.name && !is_tried(name));
        spares.truncate(MOST_SPARES_TRIED);
        (choice.rivals, choice.spares) = (rivals, spares);
        Ok(Ok(choice))
    }

    /// Where the assignment asks for a file that is there, no other name will do. Otherwise any
    /// script may be the program, even one that another imports.
    fn spares(&self, candidates: &[Candidate]) -> Vec<String> {
        let Builder { assignment, submission, .. } = *self.builder;
        let is_open = assignment.submission.first_that_plays
            || candidates.iter().all(|candidate| candidate.tier > 0);
        let scripts = submission.files.iter().filter(|file| {
            let mut scripted = assignment.toolchains.values().filter(|one| one.main.is_none());
            is_open && scripted.any(|one| one.is_for(&file.name))
        });
        let programs = candidates.iter().filter(|candidate| is_open || candidate.tier == 0);
        let files = programs.map(|candidate| &candidate.entry).chain(scripts);
        files.map(|file| file.name.clone()).collect::<IndexSet<_>>().into_iter().collect()
    }

    fn among(&self, candidates: &[Candidate]) -> Result<Choice> {
        let takes_the_first = self.builder.assignment.submission.first_that_plays;
        let (mut playing, mut others) = (Vec::new(), Vec::new());
        for candidate in candidates.iter().take(MOST_CANDIDATES_TRIED) {
            let prepared = self.builder.prepare(candidate)?;
            match &prepared {
                Ok(runnable) if (self.plays)(runnable)? => {
                    let passed_over = others.iter().map(Choice::passed).collect();
                    playing.push(Choice { passed_over, ..Choice::of(candidate, prepared) })
                }
                _ => others.push(Choice {
                    is_a_guess: candidate.tier > 0,
                    ..Choice::of(candidate, prepared)
                }),
            }
            if playing.len() > usize::from(!takes_the_first) {
                break;
            }
        }
        // Where no copy of the homework's own file plays, the fullest shows what to mend.
        let all_are_broken = playing.is_empty() && candidates[0].tier == 0;
        let is_settled = takes_the_first
            || all_are_broken
            || (playing.len() == 1 && candidates.len() <= MOST_CANDIDATES_TRIED);
        playing.into_iter().chain(others).next().filter(|_| is_settled).ok_or_else(|| {
            let list: String = candidates
                .iter()
                .take(20)
                .map(|candidate| format!("\n- {}", candidate.entry.name))
                .collect();
            let first = &candidates[0].entry.name;
            let example = match self.is_in_a_class {
                true => format!("`submission.entry = {first:?}` (grade --overrides)"),
                false => format!("--entry {first}"),
            };
            Error::Usage(text!(
                "more than one program could be the homework:{list}\nPick one, as in: {example}",
                "과제로 보이는 프로그램이 여러 개입니다:{list}\n하나를 고르세요. 예: {example}"
            ))
        })
    }
}

impl Choice {
    fn of(candidate: &Candidate, prepared: Prepared) -> Self {
        let (rivals, passed_over, spares) = Default::default();
        Self {
            candidate: candidate.clone(),
            prepared,
            rivals,
            passed_over,
            spares,
            is_a_guess: false,
        }
    }

    fn passed(&self) -> PassedOver {
        let why = self.prepared.as_ref().err().cloned();
        PassedOver { entry: self.candidate.entry.name.clone(), why }
    }
}

/// Within a tier, programs that hold few of the homework's words go last, and keep their order.
fn put_look_alikes_first(candidates: &mut [Candidate], assignment: &Assignment) {
    let likeness = |candidate: &Candidate| {
        let sources = SourceText::read(&candidate.language, &candidate.reached);
        (candidate.entry.name.clone(), sources.likeness_to(assignment))
    };
    let likeness: HashMap<String, usize> = candidates.iter().map(likeness).collect();
    let best = likeness.values().copied().max().unwrap_or(0);
    let is_unlike = |candidate: &Candidate| 3 * likeness[&candidate.entry.name] < best;
    candidates.sort_by_key(|candidate| (candidate.tier, is_unlike(candidate)));
}
