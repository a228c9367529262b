//! `uses` and `avoids`: demands on the source, which is parsed and never run.

mod call_graph;
mod judge;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fs;

use call_graph::CallGraph;
use judge::SourceJudge;

use crate::assignment::Assignment;
use crate::assignment::model::TestKind;
use crate::base::disk::encoding::readable;
use crate::base::disk::names::text_of;
use crate::evidence::{Evidence, Finding, Reason, SourceFault};
use crate::submission::{self, Codebase};
use crate::syntax;

pub fn examine(assignment: &Assignment, codebase: &Codebase) -> Evidence {
    if assignment.tests.iter().all(|test| test.kind() != TestKind::Source) {
        return Evidence::default();
    }
    let own = codebase.files.iter().filter(|file| !submission::is_provided(file, assignment));
    let texts: Vec<(&str, String)> = own.map(|file| (&*file.name, text_of(file))).collect();
    examine_texts(assignment, &codebase.language, &texts)
}

fn examine_texts(assignment: &Assignment, language: &str, texts: &[(&str, String)]) -> Evidence {
    let outlines = texts.iter().map(|(name, text)| Some((*name, syntax::outline(language, text)?)));
    let program = outlines.collect::<Option<_>>().map(|files| CallGraph::new(language, files));
    let (tested, mut evidence) = (&tested_names(assignment), Evidence::default());
    let has_a_main = !assignment.has_only_functions();
    for test in assignment.tests.iter().filter(|test| test.kind() == TestKind::Source) {
        let faults = match &program {
            Some(program) => SourceJudge { program, tested, has_a_main }.faults(test),
            None => vec![(SourceFault::Unreadable(None), true)],
        };
        evidence.exercised.insert(test.rule.clone());
        evidence.cases.entry(test.rule.clone()).or_default().push(faults.is_empty());
        for (fault, is_in_doubt) in faults {
            let found = if is_in_doubt { Finding::doubted } else { Finding::new };
            evidence.findings.push(found(&test.rule, Reason::Source(fault)));
        }
    }
    evidence
}

/// What the assignment's code, suites and provided files call, or name in another way.
fn tested_names(assignment: &Assignment) -> HashSet<String> {
    let suites = assignment
        .tests
        .iter()
        .filter_map(|test| Some(assignment.folder.as_ref()?.join(test.suite.as_ref()?)));
    let is_a_source = |name: &str| assignment.toolchains.values().any(|it| it.is_for(name));
    let provided = assignment
        .provided
        .iter()
        .filter(|file| is_a_source(&file.name))
        .map(|file| file.path.clone());
    let files = suites.chain(provided).filter_map(|path| Some(readable(&fs::read(path).ok()?)));
    let code = assignment
        .tests
        .iter()
        .filter_map(|test| test.code.as_ref().map(|it| it.0.0.clone()).or(test.within.clone()));
    let texts =
        files.chain(code).chain(assignment.functions.values().map(|it| it.name().to_owned()));
    texts
        .flat_map(|text| {
            lazy_regex::regex!(r"\w+")
                .find_iter(&text)
                .map(|word| word.as_str().to_owned())
                .collect::<Vec<_>>()
        })
        .collect()
}
