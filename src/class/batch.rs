//! Grades a download's submissions in parallel. Nothing that one of them does can stop the others.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::download::content::Entry;
use super::download::unpack;
use super::folder::sources;
use super::folder::store::Stored;
use super::{Download, Overrides, Store, marks};
use crate::assignment::Assignment;
use crate::base::disk::Fingerprint;
use crate::base::error::{Error, Result};
use crate::base::language::{text, tr};
use crate::base::parallel;
use crate::grader::{Grader, Request};
use crate::report::{ClassResults, Graded, Points, RESULT_FORMAT, Report, Shard, one_line};
use crate::submission::Submission;

/// By the hash of their assignment.
type Models<'a> = HashMap<&'a str, String>;

pub struct Batch<'a> {
    pub grader: &'a Grader,
    pub assignment: &'a Assignment,
    pub overrides: &'a Overrides,
    pub download: &'a Download,
    pub store: &'a Store,
    pub shard: Option<Shard>,
    /// The exercise's folder, where several share the store.
    pub part: &'a str,
    /// The words of a `check` that plays in the same way.
    pub rerun: Vec<String>,
}

pub fn worth(assignment: &Assignment) -> impl Iterator<Item = (String, Points)> {
    assignment.graded_rules().map(|(id, rule)| (id.clone(), Points::of(rule.worth())))
}

impl Batch<'_> {
    /// `hear` gets each result as it finishes, and whether it came from the store.
    pub fn grade(&self, jobs: usize, mut hear: impl FnMut(&Graded, bool)) -> Result<ClassResults> {
        let entries = self.download.part(self.shard);
        let models = self.models()?;
        let graded = parallel::map(
            &entries,
            jobs,
            |entry| self.grade_one(entry, &models),
            |(graded, reused)| hear(graded, *reused),
        )?;
        let mut run_hash = self.settings();
        for entry in &self.download.entries {
            let assignment = self.assignment_for(entry);
            run_hash
                .add(&entry.hand_in.id)
                .add(&assignment.hash)
                .add(&models[&*assignment.hash])
                .add(format!("{:?}", assignment.late));
        }
        Ok(ClassResults {
            format: RESULT_FORMAT,
            assignment: self.assignment.name.clone(),
            assignment_hash: self.assignment.hash.clone(),
            shard: self.shard,
            run_hash: run_hash.hex(),
            layout: Some(self.download.layout),
            worth: worth(self.assignment).collect(),
            rule_hashes: marks::rule_hashes(self.assignment)?,
            late_policy: self.assignment.late.clone(),
            submissions: graded.into_iter().map(|(graded, _)| graded).collect(),
            left_out: [&self.download.left_out[..], &self.overrides.left_out].concat(),
            ..ClassResults::default()
        })
    }

    fn assignment_for(&self, entry: &Entry) -> &Assignment {
        self.overrides.used.get(&entry.hand_in.id).map_or(self.assignment, |(_, changed)| changed)
    }

    /// The state of each assignment's model, which may use the files beside it.
    fn models(&self) -> Result<Models<'_>> {
        let state = |assignment: &Assignment| match &assignment.model_path {
            Some(path) => Submission::whole(path, assignment)?.state(),
            None => Ok(String::new()),
        };
        let changed = self.overrides.used.values().map(|(_, changed)| changed);
        changed.chain([self.assignment]).map(|one| Ok((one.hash.as_str(), state(one)?))).collect()
    }

    fn settings(&self) -> Fingerprint {
        let Grader { settings, lang, languages, pins, .. } = self.grader;
        let mut fingerprint = Fingerprint::default();
        fingerprint.add(env!("CARGO_PKG_VERSION")).add(env!("HOMEPLATE_SOURCE_HASH"));
        fingerprint
            .add(format!("{} {} {pins} {lang:?} {languages:?}", settings.seed, settings.thorough));
        fingerprint
    }

    /// Only a result that cannot be stored is an error: going on would lose work.
    fn grade_one(&self, entry: &Entry, models: &Models) -> Result<(Graded, bool)> {
        let (assignment, id) = (self.assignment_for(entry), &entry.hand_in.id);
        let (mut opened, mut key) = (None, None);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let (submission, _) =
                opened.insert(unpack::open(self.download, entry, self.grader, assignment)?);
            self.check(id, submission, assignment, &models[&*assignment.hash], &mut key)
        }));
        let (mut error, is_reused) = (None, matches!(outcome, Ok(Ok(_))) && key.is_none());
        let mut report =
            match outcome.unwrap_or_else(|_| Err(Error::machine("the grader failed internally"))) {
                Ok(report) => match key {
                    Some(key) => self.store.put(
                        &self.stored_as(id),
                        key,
                        self.toolchain(assignment, &report),
                        report,
                    )?,
                    None => report,
                },
                Err(Error::Usage(why)) => self.grader.refusal(assignment, why),
                Err(ours) => {
                    error = Some(one_line(&ours.to_string()));
                    let why = text!(
                        "the grader failed, through no fault of this submission",
                        "채점기에 문제가 생겼습니다. 제출물의 잘못이 아닙니다"
                    );
                    self.grader.refusal(assignment, why)
                }
            };
        for failure in report.rules.iter_mut().flat_map(|rule| &mut rule.failures) {
            failure.settle_file = failure.settle.as_ref().map(|_| format!("{id}.toml"));
        }
        let mut graded = Graded { error, ..Graded::new(entry.hand_in.clone(), report) };
        if let Some((submission, _)) = &opened {
            graded.sources =
                sources::sources(submission, assignment, graded.report.entry.as_deref());
            // A mark on a result without a hash could not tell that the submission has changed.
            if graded.report.submission_hash.is_empty() {
                graded.report.submission_hash = submission.hash().unwrap_or_default();
            }
        }
        graded.override_file = self.overrides.used.get(id).map(|(file, _)| file.clone());
        graded.late_policy =
            assignment.late.clone().filter(|_| assignment.late != self.assignment.late);
        Ok((graded, is_reused))
    }

    fn stored_as(&self, id: &str) -> String {
        if self.part.is_empty() { id.to_owned() } else { format!("{}/{id}", self.part) }
    }

    fn toolchain(&self, assignment: &Assignment, report: &Report) -> String {
        let stamp = |language| {
            let supplied =
                crate::submission::libraries_for(assignment, &self.grader.tools, language);
            let fetched = supplied.iter().filter(|library| library.is_fetched());
            self.grader.tools.stamp(assignment, language) + &"+".repeat(fetched.count())
        };
        report.language.as_deref().map(stamp).unwrap_or_default()
    }

    /// `fresh` gets the key to store the result under, unless it came from the store.
    fn check(
        &self,
        id: &str,
        submission: &Submission,
        assignment: &Assignment,
        model: &str,
        fresh: &mut Option<String>,
    ) -> Result<Report> {
        let mut key = self.settings();
        let Grader { settings, sandbox, lang, .. } = self.grader;
        key.add(&assignment.hash)
            .add(model)
            .add(submission.state()?)
            .add(format!("{:?} {sandbox} {:?}", settings.waiting, self.rerun));
        let is_current = |Stored { key: its, toolchain, report, .. }: &Stored| {
            // A failed build may lack a header or a library that has been installed since.
            let was_not_built = report.runs == 0 && report.language.is_some() && !report.passed;
            *its == key.hex() && *toolchain == self.toolchain(assignment, report) && !was_not_built
        };
        if let Some(stored) = self.store.get(&self.stored_as(id)).filter(is_current) {
            return Ok(stored.report);
        }
        let request =
            Request { rerun: self.rerun.clone(), is_in_a_class: true, ..Request::default() };
        let mut report = self.grader.check_opened(assignment, submission, &request)?;
        if let Some(archive) = unpack::archives(submission, assignment).first() {
            let name = one_line(&archive.name);
            // The program beside it may be the untouched template.
            if report.score.0 == 0.0 {
                return Err(Error::Usage(text!(
                    "its program earns nothing, and the work may be in {name} beside it; keep only one of the two",
                    "프로그램이 0점이고, 옆의 {name} 파일에 과제가 들어 있을 수 있습니다. 둘 중 하나만 남기세요"
                )));
            }
            report.notes.push(tr!(
                lang,
                "{name} was not opened, since a program lies beside it.",
                "옆에 프로그램이 있어서 {name} 파일은 열지 않았습니다."
            ));
        }
        *fresh = Some(key.hex());
        Ok(report)
    }
}
