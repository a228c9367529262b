//! Tells a failure for want of something on this machine from a mistake of the student's.

use indexmap::IndexMap;

use crate::assignment::model::{Spec, Toolchain, Version};
use crate::base::disk::listing::File;
use crate::submission::{Builder, Lack, SourceText, libraries_for};

impl Builder<'_> {
    /// `outputs` are what a failed build or the program's crashes printed.
    pub fn lack_in(&self, language: &str, outputs: &[&str]) -> Option<Lack> {
        let (spec, files) = (self.assignment, &self.submission.files);
        let toolchain = spec.toolchains.get(language).filter(|_| !outputs.is_empty())?;
        let is_code = |file: &&File| {
            toolchain.is_for(&file.name)
                || toolchain.is_a_companion(&file.name)
                || file.name.ends_with("Cargo.toml")
        };
        let code: Vec<File> = files.iter().filter(is_code).cloned().collect();
        let source = toolchain.without_comments(SourceText::read(language, &code).text);
        let failed = FailedProgram {
            spec,
            language,
            source: &source,
            versions: &self.tools.versions(spec, language),
        };
        let supplied = libraries_for(spec, self.tools, language);
        match outputs.iter().find_map(|output| failed.lack_in(output))? {
            Lack::Library(name) if supplied.iter().any(|library| !library.is_fetched()) => {
                Some(Lack::Unfetched(name))
            }
            other => Some(other),
        }
    }
}

/// A program that failed, and what it had.
struct FailedProgram<'a> {
    spec: &'a Spec,
    language: &'a str,
    source: &'a str,
    versions: &'a IndexMap<String, Version>,
}

impl FailedProgram<'_> {
    fn lack_in(&self, output: &str) -> Option<Lack> {
        let toolchain = self.spec.toolchains.get(self.language)?;
        let disputed = || {
            toolchain
                .others_accept
                .as_ref()?
                .first_groups(output)
                .first()
                .map(|it| Lack::Compiler((*it).to_owned()))
        };
        self.version_in(output).or_else(|| self.library_in(toolchain, output)).or_else(disputed)
    }

    fn version_in(&self, output: &str) -> Option<Lack> {
        let both = format!("{output}\n{}", self.source);
        self.versions.iter().find_map(|(tool, installed)| {
            let since = self.spec.tools.get(tool)?.since.iter();
            let needed = since
                .filter(|(version, shows)| {
                    installed.is_older_than(version) && shows.is_match(&both)
                })
                .map(|(version, _)| version)
                .max_by_key(|version| Version::parse(version))?;
            Some(Lack::Version {
                tool: tool.clone(),
                needed: needed.clone(),
                installed: installed.clone(),
            })
        })
    }

    fn library_in(&self, toolchain: &Toolchain, output: &str) -> Option<Lack> {
        let pattern = toolchain.lacks_library.as_ref()?;
        let names = pattern.first_groups(output);
        if names.is_empty() {
            return Some(Lack::Library(pattern.regex()?.find(output)?.as_str().to_owned()));
        }
        // A name that the source does not hold could be a hidden test's input.
        let written = names.iter().find(|name| self.source.contains(name.trim_start_matches('_')));
        let Some(name) = written else { return Some(Lack::Library("…".to_owned())) };
        // `ujson` is as near to `json` as `randon` is to `random`, so this is only a hint.
        let slips = |standard: &&String| strsim::osa_distance(&name.to_lowercase(), standard);
        let likely = toolchain.standard.iter().filter(|one| one != name && slips(one) <= 2);
        Some(Lack::Library(match likely.min_by_key(slips) {
            Some(standard) => format!("{name} ({standard}?)"),
            None => (*name).to_owned(),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assignment::Assignment;

    fn lack(language: &str, tool: (&str, &str), output: &str, source: &str) -> String {
        let versions = &IndexMap::from([(tool.0.to_owned(), Version::within(tool.1))]);
        let spec = &Assignment::blank().unwrap();
        match (FailedProgram { spec, language, source, versions }).lack_in(output) {
            Some(Lack::Library(name) | Lack::Unfetched(name) | Lack::Compiler(name)) => name,
            Some(Lack::Version { needed, .. }) => needed,
            None => String::new(),
        }
    }

    #[test]
    fn a_missing_library_is_named_with_the_standard_one_that_it_is_near() {
        for (language, output, names) in [
            ("python", "No module named '@'", "numpy, msvcrt, ujson (json?), Random (random?)"),
            (
                "javascript",
                "Cannot find module '@'",
                "prompt-sync, @scope/name, readlin (readline?)",
            ),
            ("javascript", "Cannot find package '@' imported", "chalk"),
            ("c", "a.c:1:10: fatal error: @: No such file", "mmsystem.h, studio.h (stdio.h?)"),
            ("cpp", "fatal error: '@' file not found", "boost/format.hpp, vecter (vector?)"),
            ("java", "package @ does not exist\nimport @.X;", "lombok, java.utl (java.util?)"),
            ("kotlin", "unresolved reference 'x'.\nimport @.Thing", "camp.nextstep.edu"),
            ("rust", "error[E0432]: unresolved import `@`", "rand"),
        ] {
            for shown in names.split(", ") {
                let name = shown.split(' ').next().unwrap();
                assert_eq!(lack(language, ("none", ""), &output.replace('@', name), name), shown);
            }
        }
        let output = "A.java:3: error: package system does not exist\n    system.out.println();";
        assert_eq!(lack("java", ("none", ""), output, output), "");
        assert_eq!(
            lack("python", ("none", ""), "No module named 'secret'", "__import__(input())"),
            "…"
        );
    }

    #[test]
    fn what_only_gcc_refuses_is_no_mistake() {
        let said = "variably modified 'all' at file scope";
        assert_eq!(lack("c", ("none", ""), &format!("a.c:2:5: error: {said}"), ""), said);
        assert_eq!(lack("c", ("none", ""), "a.c:2:5: error: expected ';'", ""), "");
    }

    #[test]
    fn newer_syntax_is_a_lack_only_on_an_older_tool() {
        for (language, tool, old, needed, output, source) in [
            (
                "python",
                "python",
                "3.9.2",
                "3.10",
                "SyntaxError: invalid syntax",
                "match x:\n  case 1: pass",
            ),
            (
                "python",
                "python",
                "3.10.12",
                "3.12",
                "SyntaxError: f-string: unmatched '['",
                "f\"{d[\"k\"]}\"",
            ),
            (
                "java",
                "javac",
                "21.0.2",
                "25",
                "A.java:1: error: unnamed classes are a preview feature",
                "void main() {}",
            ),
            ("java", "javac", "11.0.2", "14", "A.java:1: error: : expected", "case 1 -> go();"),
            ("javascript", "node", "12.22.9", "14", "SyntaxError: Unexpected token '.'", "a?.b"),
        ] {
            assert_eq!(lack(language, (tool, old), output, source), needed);
            assert_eq!(lack(language, (tool, needed), output, source), "");
        }
        assert_eq!(
            lack("python", ("python", "3.8"), "SyntaxError: invalid syntax", "print('a'"),
            ""
        );
        assert_eq!(lack("python", ("python", "3.8"), "IndexError", "match x:\n  case 1: pass"), "");
    }
}
