//! The results of several homeworks as one, for the formats that hold only one.

use super::model::Report;

impl Report {
    /// Its files as seen from the folder above, where a platform looks for them.
    pub fn seen_from_above(mut self, folder: &str) -> Self {
        let place = |file: &mut String| *file = format!("{folder}/{file}");
        self.entry.iter_mut().for_each(place);
        for failure in self.rules.iter_mut().flat_map(|rule| &mut rule.failures) {
            let printers =
                failure.dialogue.iter_mut().flat_map(|it| it.printed_by.iter_mut().flatten());
            let files = printers.map(|it| &mut it.file).chain(&mut failure.file);
            let files = files.chain(failure.calls.iter_mut().map(|it| &mut it.file));
            files.chain(failure.source.iter_mut().map(|it| &mut it.file)).for_each(place);
        }
        self
    }

    /// Each rule's id gains its homework's folder.
    pub fn of_a_course(title: &str, parts: &[(&str, Report)]) -> Option<Self> {
        let (title, (rules, notes, language, entry, tools)) =
            (title.to_owned(), Default::default());
        let mut whole = Self {
            assignment: title.clone(),
            title,
            rules,
            notes,
            language,
            entry,
            tools,
            inputs: 0,
            runs: 0,
            ..parts.first()?.1.clone()
        };
        for (folder, part) in parts {
            let mut part = part.clone().seen_from_above(folder);
            for rule in &mut part.rules {
                let others = [&mut rule.blocked_by, &mut rule.follows, &mut rule.cause]
                    .into_iter()
                    .flatten();
                others.chain([&mut rule.id]).for_each(|id| *id = format!("{folder}/{id}"));
            }
            whole.rules.extend(part.rules);
            whole.notes.extend(part.notes.iter().map(|note| format!("{folder}: {note}")));
            (whole.inputs, whole.runs) = (whole.inputs + part.inputs, whole.runs + part.runs);
        }
        whole.add_up();
        Some(whole)
    }
}
