//! Nobody is graded by a rule that the model fails, or that doing nothing passes.

use std::collections::BTreeMap;

use crate::assignment::{Assignment, ScriptError};
use crate::base::disk::{self, Fingerprint};
use crate::base::error::Result;
use crate::base::once_each::OnceEach;
use crate::evidence::{Evidence, Finding, HeldBack};
use crate::fairness::{self, Status};
use crate::grader::examiner::Examiner;
use crate::grader::idlers::Idler;
use crate::reply::{CodeFault, Fault};

pub type Held = BTreeMap<String, HeldBack>;

/// By the hash of each assignment.
#[derive(Default)]
pub struct Gates(OnceEach<String, Result<Held>>);

impl Gates {
    /// `examine_the_model` gives `None` where there is none to be run.
    pub fn held_back(
        &self,
        examiner: Examiner,
        examine_the_model: impl FnOnce() -> Result<Option<Evidence>>,
    ) -> Result<Held> {
        let Examiner { assignment, settings, .. } = examiner;
        // A test puts the built-in assignments through the gate, so that no check has to.
        if assignment.is_built_in {
            return Ok(Held::new());
        }
        self.0.get(assignment.hash.clone(), || {
            let mut key = Fingerprint::default();
            key.add(&assignment.hash).add(format!("{} {}", settings.seed, settings.thorough));
            key.add_stamp(&std::env::current_exe().unwrap_or_default());
            // Only a clean passage is remembered, so that a bad day of the machine's is not.
            let passed = disk::cached("gates", &key);
            if passed.as_ref().is_some_and(|file| file.exists()) {
                return Ok(Held::new());
            }
            let held = held_back(examiner, examine_the_model()?.as_ref())?;
            if let Some(file) = passed.filter(|_| held.is_empty()) {
                let _ = disk::write_atomically(&file, b"");
            }
            Ok(held)
        })
    }
}

pub fn held_back(examiner: Examiner, model: Option<&Evidence>) -> Result<Held> {
    model
        .iter()
        .flat_map(|it| &it.findings)
        .try_for_each(|it| refuse_a_faulty_test(examiner.assignment, it))?;
    let mut held = Held::new();
    let mut hold = |evidence: &Evidence, status: Status, why: HeldBack| {
        let verdicts = fairness::decide(examiner.assignment, evidence);
        let theirs = verdicts.iter().filter(|it| it.status == status && it.max_points > 0.0);
        held.extend(theirs.map(|verdict| (verdict.id.to_owned(), why)));
    };
    let brief = Examiner { settings: &examiner.brief(), ..examiner };
    for idler in Idler::doing_nothing() {
        hold(&idler.examined_by(brief)?, Status::Pass, HeldBack::DoingNothingPassesIt);
    }
    model.into_iter().for_each(|model| hold(model, Status::Fail, HeldBack::TheModelFailsIt));
    Ok(held)
}

/// Lines that do not compile with the model, and a checker that does not pass it, can judge nobody.
fn refuse_a_faulty_test(assignment: &Assignment, finding: &Finding) -> Result<()> {
    let problem = match finding.fault() {
        Some(Fault::Rejected(why)) => format!("the checker does not pass the model: {why}"),
        Some(Fault::CheckerBroke(why)) => {
            format!("the checker breaks down on the model's output:\n{why}")
        }
        Some(Fault::Code(fault)) => {
            let line = finding
                .code
                .iter()
                .flat_map(|it| it.lines.last())
                .map(|it| it.text.trim())
                .collect::<String>();
            match &**fault {
                CodeFault::Unbuilt(why) => {
                    format!("`{line}` does not compile with the model: {why}")
                }
                CodeFault::NotInItsLanguage => {
                    "these lines are not code in the model's language".to_owned()
                }
                _ => return Ok(()),
            }
        }
        _ => return Ok(()),
    };
    let first = finding.code.iter().flat_map(|it| it.lines.last()).map(|it| it.text.trim());
    let codes = assignment
        .tests
        .iter()
        .filter(|it| it.rule == finding.rule)
        .filter_map(|it| it.code.as_ref());
    let source = codes.max_by_key(|code| first.clone().all(|line| code.0.0.contains(line)));
    let source = source.map_or(finding.rule.clone(), |code| code.0.0.clone());
    Err(assignment.blame(ScriptError { source, problem }))
}
