//! Pure: the sources that run tests' lines in Java and Kotlin.

use indexmap::IndexSet;

use super::definitions::Definitions;
use super::lines::{self, Language};
use super::scaffold::{Scaffold, Tests, TestsFile, blanked, names_needed};
use crate::assignment::CodeLine;
use crate::base::disk::names::beside;
use crate::syntax::{Definition, package_of};

fn is_offered(definition: &Definition) -> bool {
    definition.owner.is_none() || definition.is_static
}

pub(super) fn sources(
    definitions: &Definitions,
    tests: Tests,
    language: Language,
    without_main: bool,
) -> Scaffold {
    let names = names_needed(tests);
    let needed = definitions.needed_for(&names, is_offered);
    let packages: IndexSet<&str> =
        needed.iter().map(|it| package_of(&it.text).unwrap_or_default()).collect();
    // No named package can see into the unnamed one.
    let package =
        if packages.contains("") { "" } else { packages.first().copied().unwrap_or_default() };
    let members = needed
        .iter()
        .flat_map(|it| &it.definitions)
        .filter(|it| it.is_static && it.owner.is_some());
    let members: Vec<&Definition> = members.collect();
    let is_java = language == Language::Java;

    let mut written = TestsFile::default();
    written.ours(if is_java { "" } else { "@file:JvmName(\"HomeplateTests\")" });
    written.ours(&if package.is_empty() { String::new() } else { format!("package {package};") });
    let usual = ["java.util", "java.util.function", "java.util.stream", "java.math", "java.io"];
    let others = packages.iter().copied().filter(|it| *it != package);
    others
        .chain(usual.into_iter().filter(|_| is_java))
        .for_each(|it| written.ours(&format!("import {it}.*;")));
    written.imports(tests);
    written.ours(if is_java {
        "@SuppressWarnings(\"all\") public class HomeplateTests {"
    } else {
        ""
    });
    for (number, code) in tests {
        let heading = match is_java {
            true => format!("public static void test{number}() throws Throwable"),
            false => format!("fun test{number}()"),
        };
        written.function(&heading, *number, &qualified(code, &members), language);
    }
    written.ours(if is_java { "}" } else { "" });

    let name = if is_java { "HomeplateTests.java" } else { "HomeplateTests.kt" };
    let file = beside(needed.first().map_or("", |it| &it.name), name);
    let class = format!("{}.HomeplateTests", package.replace('`', ""));
    let driver =
        include_str!("drivers/Driver.java").replace("THE_TESTS", class.trim_start_matches('.'));
    let mut added =
        vec![("homeplate/Driver.java".to_owned(), driver), (file, written.text.clone())];
    for source in needed {
        // A beginner's own main calls private functions, and so may a test.
        let asked =
            source.definitions.iter().filter(|it| is_offered(it) && names.contains(&it.name));
        let mains = source.definitions.iter().filter(|it| without_main && it.name == "main");
        let parts =
            asked.filter_map(|it| it.private.clone()).chain(mains.filter_map(|it| it.body.clone()));
        let text = blanked(&source.text, parts);
        added.extend((text != source.text).then(|| (source.name.clone(), text)));
    }
    Scaffold { added, tests: written, unlinked: Vec::new() }
}

/// Puts its class before each static member that the lines name bare.
fn qualified(code: &[CodeLine], members: &[&Definition]) -> Vec<CodeLine> {
    let needed = lines::names_needed(code);
    let line = |line: &CodeLine| {
        let (bare, mut text) = (lines::bare(&line.text), line.text.clone());
        for (at, name) in lines::free_names(&bare).collect::<Vec<_>>().into_iter().rev() {
            let is_called = bare[at + name.len()..].trim_start().starts_with('(');
            let is_theirs =
                needed.contains(name) && (is_called || name.starts_with(char::is_uppercase));
            let member = members
                .iter()
                .find(|it| it.name == name && is_theirs && !bare[..at].ends_with("::"));
            member
                .and_then(|it| it.owner.as_ref())
                .into_iter()
                .for_each(|owner| text.insert_str(at, &format!("{owner}.")));
        }
        CodeLine { text, wanted: line.wanted.clone() }
    };
    code.iter().map(line).collect()
}
