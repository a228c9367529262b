//! Pure: reads the calls that a kit lists, and keeps those in the student's own files.

use std::collections::BTreeMap;
use std::path::Path;

use super::line_table::LineTable;
use crate::evidence::StackFrame;

pub struct OwnFiles<'a> {
    /// The text of each, by its name within the submission.
    pub texts: &'a BTreeMap<String, String>,
    /// What was handed in or provided besides.
    pub others: Vec<&'a str>,
}

impl OwnFiles<'_> {
    /// The innermost first.
    pub fn frames(&self, calls: &str, table: Option<&LineTable>) -> Vec<StackFrame> {
        let listed = calls.split('\x1e').flat_map(|call| {
            let fields: Vec<&str> = call.split('\x1f').collect();
            match (fields[0].parse::<u32>(), &fields[1..]) {
                (Ok(address), []) => table.map(|it| it.frames_at(address.into())),
                (Ok(line), [file, function, values @ ..]) => {
                    let pairs = values.as_chunks().0.iter();
                    let values = pairs.map(|&[name, value]| (name.into(), value.into())).collect();
                    let (file, function) = (file.replace('\\', "/"), (*function).to_owned());
                    Some(vec![StackFrame { file, line, function, values }])
                }
                _ => None,
            }
            .unwrap_or_default()
        });
        listed
            .filter_map(|frame| {
                let file = self.named(&frame.file)?.to_owned();
                // Kotlin numbers the lines of inlined code from the file's end on.
                let is_there = self.texts[&file].lines().nth(frame.line.checked_sub(1)? as usize);
                is_there.map(|_| StackFrame { file, ..frame })
            })
            .collect()
    }

    /// A class knows only its package and its file's name, and the two need not match the folders.
    pub fn named(&self, path: &str) -> Option<&str> {
        let shared = |name: &&str| {
            let parts = name.rsplit('/').zip(path.rsplit('/'));
            (parts.take_while(|(ours, theirs)| ours == theirs).count(), *name == path)
        };
        let names = self.others.iter().copied().chain(self.texts.keys().rev().map(String::as_str));
        let is_elsewhere = Path::new(path).is_absolute();
        let name = names.max_by_key(shared).filter(|name| !is_elsewhere && shared(name).0 > 0)?;
        self.texts.contains_key(name).then_some(name)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_calls_in_the_students_own_files_are_kept() {
        let texts = ["a/Main.java", "b/Main.java", "random.py"];
        let texts = texts.map(|name| (name.to_owned(), "one\ntwo\n".to_owned())).into();
        let own = OwnFiles { texts: &texts, others: vec!["course.py"] };
        let calls = "1\x1fcourse.py\x1fask\x1e1\x1f/usr/lib/random.py\x1fpick\x1e\
            9\x1fb/Main.java\x1finlined\x1e2\x1fb/Main.java\x1fmain\x1fn\x1f3\x1e";
        let values = vec![("n".to_owned(), "3".to_owned())];
        let main =
            StackFrame { file: "b/Main.java".into(), line: 2, function: "main".into(), values };
        assert_eq!(own.frames(calls, None), [main]);
    }
}
