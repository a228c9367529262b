//! One submission from path to report: assignment + submission -> play -> verdict -> report.

use std::path::{Path, PathBuf};

use crate::assignment::Assignment;
use crate::assignment::model::COMMAND;
use crate::error::{Error, Result};
use crate::language::{Lang, Text, text};
use crate::play::{self, Evidence, Finding, Note, Reason, Settings, Unclear};
use crate::report::{self, Report, Subject};
use crate::submission::{self, Builder, Candidate, Runnable, Submission, Tools, Unrunnable};
use crate::{disk, process, verdict};

/// Each may need a build of its own.
const MOST_CANDIDATES_TRIED: usize = 6;

/// What is the same for every submission of a run.
pub struct Grader {
    pub settings: Settings,
    pub lang: Lang,
    /// Reports keep whole dialogues.
    pub verbose: bool,
    pub sandbox: bool,
    /// Narrows the languages that the assignment accepts.
    pub languages: Vec<String>,
    /// What no submission may read, besides the assignment.
    pub private: Vec<PathBuf>,
    pub tools: Tools,
}

#[derive(Default)]
pub struct Request<'a> {
    pub path: Option<&'a Path>,
    pub entry: Option<&'a str>,
    pub command: &'a [String],
    /// The files beside `path` belong to other students.
    pub alone: bool,
    /// The words of a command that makes this check again.
    pub rerun: Vec<String>,
}

type Prepared = std::result::Result<Runnable, Unrunnable>;

impl Grader {
    pub fn open(&self, assignment: &Assignment, request: &Request) -> Result<Submission> {
        let first_folder = |word: &String| {
            word.trim_start_matches("./").split(['/', '\\', ':']).next().map(String::from)
        };
        let entry = request.entry.map(String::from);
        let wanted: Vec<String> =
            request.command.iter().skip(1).chain(&entry).filter_map(first_folder).collect();
        let private = [&self.private[..], &assignment.private].concat();
        let opened = Submission::open(
            request.path.unwrap_or(Path::new(".")),
            assignment,
            &private,
            &wanted,
            request.alone,
        );
        match opened {
            // A command that was given from some large folder has no use for that folder.
            Err(Error::Usage(_)) if request.path.is_none() && !request.command.is_empty() => {
                Ok(Submission::empty())
            }
            other => other,
        }
    }

    pub fn check(&self, assignment: &Assignment, request: &Request) -> Result<Report> {
        self.check_opened(assignment, &self.open(assignment, request)?, request)
    }

    pub fn check_opened(
        &self,
        assignment: &Assignment,
        submission: &Submission,
        request: &Request,
    ) -> Result<Report> {
        let own = [submission.root.clone(), disk::scratch::root()?]
            .into_iter()
            .chain(disk::cache_folder());
        // Of a single file's folder, the system's parts stay readable: it may be /usr/bin.
        let own =
            own.skip(usize::from(submission.named_file.is_some() || !request.command.is_empty()));
        let private: Vec<PathBuf> =
            own.chain(self.private.clone()).chain(assignment.private.clone()).collect();
        let builder = Builder {
            assignment,
            submission,
            tools: &self.tools,
            private: self.sandbox.then_some(&private),
        };
        let mut notes = Vec::new();
        let mut subject = self.subject(submission.hash()?, request);
        let mut evidence = match self.prepare(&builder, request, &mut subject, &mut notes)? {
            Ok(mut runnable) => play::play(assignment, &mut runnable, &self.settings)?,
            Err(why) => self.unplayed(assignment, &subject, why),
        };
        let fails_to_start =
            evidence.findings.iter().any(|finding| finding.blocks && finding.typed().is_none());
        notes.retain(|note| fails_to_start || !matches!(note, Note::SavedAs { .. }));
        notes.extend(
            (!submission.links_left_out.is_empty())
                .then(|| Note::LinksLeftOut(submission.links_left_out.clone())),
        );
        evidence.notes.splice(0..0, notes);
        Ok(self.report(assignment, &evidence, &subject))
    }

    /// The result for a submission that could not be opened or told apart. A person must look.
    pub fn refusal(&self, assignment: &Assignment, why: Text) -> Report {
        let mut finding = Finding::new(assignment.start_rule(), Reason::Refused(why));
        (finding.blocks, finding.unclear) = (true, Some(Unclear::default()));
        let evidence = Evidence { findings: vec![finding], ..Evidence::default() };
        self.report(assignment, &evidence, &self.subject(String::new(), &Request::default()))
    }

    fn subject(&self, hash: String, request: &Request) -> Subject<'_> {
        Subject {
            settings: &self.settings,
            lang: self.lang,
            verbose: self.verbose,
            sandboxed: self.sandbox && process::protections().files,
            hash,
            language: None,
            entry: None,
            rerun: request.rerun.clone(),
            command: request.command.to_vec(),
        }
    }

    fn report(&self, assignment: &Assignment, evidence: &Evidence, subject: &Subject) -> Report {
        let verdicts = verdict::decide(assignment, evidence, self.settings.only_rule.as_deref());
        report::compose(assignment, evidence, &verdicts, subject)
    }

    fn unplayed(&self, assignment: &Assignment, subject: &Subject, why: Unrunnable) -> Evidence {
        let toolchain =
            subject.language.as_ref().and_then(|language| assignment.toolchains.get(language));
        let is_accepted = !matches!(why, Unrunnable::LanguageRefused { .. });
        let has_no_driver =
            is_accepted && toolchain.is_some_and(|toolchain| toolchain.driver.is_empty());
        let functions = assignment
            .functions
            .values()
            .filter(|_| has_no_driver)
            .map(|function| function.rule.clone());
        let unclear = (why == Unrunnable::UnknownLanguage).then(Unclear::default);
        let mut finding = Finding::new(assignment.start_rule(), Reason::Unrunnable(why));
        (finding.blocks, finding.unclear) = (true, unclear);
        Evidence {
            findings: vec![finding],
            inapplicable: functions.collect(),
            ..Evidence::default()
        }
    }

    fn refuses(&self, assignment: &Assignment, language: &str) -> Option<Unrunnable> {
        let lists = [&self.languages, &assignment.submission.languages];
        let accepted = lists
            .into_iter()
            .find(|list| !list.is_empty() && !list.iter().any(|one| one == language))?;
        Some(Unrunnable::LanguageRefused {
            language: language.to_owned(),
            accepted: accepted.clone(),
        })
    }

    fn prepare(
        &self,
        builder: &Builder,
        request: &Request,
        subject: &mut Subject,
        notes: &mut Vec<Note>,
    ) -> Result<Prepared> {
        let Builder { assignment, submission, .. } = *builder;
        if !request.command.is_empty() {
            subject.language = Some(COMMAND.to_owned());
            return match self.refuses(assignment, COMMAND) {
                Some(refusal) => Ok(Err(refusal)),
                None => submission::given_command(builder, request.command).map(Ok),
            };
        }
        let entry = request
            .entry
            .or(assignment.submission.entry.as_deref())
            .map(|entry| submission.find(entry))
            .transpose()?;
        let mut candidates = submission::candidates(
            submission,
            assignment,
            entry.or(submission.named_file.as_deref()),
        );
        let refusal =
            candidates.first().and_then(|first| self.refuses(assignment, &first.language));
        candidates.retain(|candidate| self.refuses(assignment, &candidate.language).is_none());
        let Some(first) = candidates.first().cloned() else {
            let is_unknown = refusal.is_none() && submission.holds_other_code();
            return Ok(Err(refusal.unwrap_or(if is_unknown {
                Unrunnable::UnknownLanguage
            } else {
                Unrunnable::NoProgram
            })));
        };
        candidates.dedup_by(|later, earlier| later.is_a_copy_of(earlier));
        let rivals: Vec<String> = (candidates.iter())
            .filter(|candidate| !candidate.is_aside() || first.is_aside())
            .map(|candidate| candidate.entry.name.clone())
            .collect();
        if !assignment.submission.first_that_plays {
            candidates.retain(|candidate| candidate.tier == first.tier);
        }
        let (chosen, prepared) = match candidates.len() {
            1 => (&first, builder.prepare(&first)?),
            _ => self.choose(builder, &candidates)?,
        };
        (subject.language, subject.entry) =
            (Some(chosen.language.clone()), Some(chosen.entry.name.clone()));
        let others: Vec<String> =
            rivals.into_iter().filter(|name| *name != chosen.entry.name).collect();
        if !others.is_empty() {
            notes.push(Note::ChoseEntry { entry: chosen.entry.name.clone(), others });
        }
        notes.extend(
            chosen
                .unusual_encoding(assignment)
                .map(|(file, encoding)| Note::SavedAs { file, encoding: encoding.name() }),
        );
        Ok(prepared)
    }

    fn choose<'c>(
        &self,
        builder: &Builder,
        candidates: &'c [Candidate],
    ) -> Result<(&'c Candidate, Prepared)> {
        let takes_the_first = builder.assignment.submission.first_that_plays;
        let (mut playing, mut others) = (Vec::new(), Vec::new());
        for candidate in candidates.iter().take(MOST_CANDIDATES_TRIED) {
            let prepared = builder.prepare(candidate)?;
            match &prepared {
                Ok(runnable)
                    if play::starts_a_game(builder.assignment, runnable, &self.settings)? =>
                {
                    playing.push((candidate, prepared))
                }
                _ => others.push((candidate, prepared)),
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
            let list: String = candidates.iter().take(20).map(|candidate| format!("\n- {}", candidate.entry.name)).collect();
            let first = &candidates[0].entry.name;
            Error::Usage(text!(
                "more than one program could be the homework:{list}\nPick one with --entry, as in: --entry {first}",
                "과제로 보이는 프로그램이 여러 개입니다:{list}\n--entry 옵션으로 하나를 고르세요. 예: --entry {first}"
            ))
        })
    }
}
