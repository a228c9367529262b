//! The results of a homework's exercises as one, so that it is marked and charged for lateness once.

use crate::base::disk::Fingerprint;
use crate::report::{ClassResults, Graded, Report};

/// Each part has the same students. The ids of its rules and the names of its files gain its folder.
pub fn joined(key: &str, parts: &[(&str, ClassResults)]) -> ClassResults {
    let Some((_, first)) = parts.first() else { return ClassResults::default() };
    let student = |index: usize| {
        let own = || parts.iter().map(move |(folder, part)| (*folder, &part.submissions[index]));
        let reports: Vec<_> = own().map(|(folder, it)| (folder, it.report.clone())).collect();
        let mut report = Report::of_a_course(key, &reports)?;
        report.submission_hash = hash_of(own().map(|(_, it)| &it.report.submission_hash));
        report.language = own().find_map(|(_, it)| it.report.language.clone());
        let sources = own().flat_map(|(folder, it)| {
            it.sources.iter().map(move |(name, text)| (format!("{folder}/{name}"), text.clone()))
        });
        Some(Graded {
            error: own().find_map(|(_, it)| it.error.clone()),
            override_file: own()
                .find_map(|(folder, it)| Some(format!("{folder}/{}", it.override_file.as_ref()?))),
            late_policy: own().find_map(|(_, it)| it.late_policy.clone()),
            sources: sources.collect(),
            ..Graded::new(first.submissions[index].hand_in.clone(), report)
        })
    };
    let mut whole = ClassResults {
        format: first.format,
        assignment: key.to_owned(),
        assignment_hash: hash_of(parts.iter().map(|(_, it)| &it.assignment_hash)),
        run_hash: hash_of(parts.iter().map(|(_, it)| &it.run_hash)),
        layout: first.layout,
        submissions: (0..first.submissions.len()).filter_map(student).collect(),
        ..ClassResults::default()
    };
    for (folder, part) in parts {
        whole.worth.extend(part.worth.iter().map(|(id, it)| (format!("{folder}/{id}"), *it)));
        whole
            .rule_hashes
            .extend(part.rule_hashes.iter().map(|(id, it)| (format!("{folder}/{id}"), it.clone())));
        let is_new =
            |it: &&crate::report::LeftOut| whole.left_out.iter().all(|old| old.name != it.name);
        let new: Vec<_> = part.left_out.iter().filter(is_new).cloned().collect();
        whole.left_out.extend(new);
    }
    whole
}

fn hash_of<'a>(hashes: impl Iterator<Item = &'a String>) -> String {
    let mut whole = Fingerprint::default();
    hashes.for_each(|hash| _ = whole.add(hash));
    whole.hex()
}
