//! Pure: the sources that run tests' lines in C and C++. The student's files are included whole, so
//! that their static functions, types and macros are seen.

use super::definitions::{Definitions, SourceFile};
use super::lines::Language;
use super::scaffold::{Scaffold, Tests, TestsFile, blanked, names_needed};

const CONTAINERS: [&str; 5] = ["vector", "string", "map", "set", "list"];

pub(super) fn sources(
    definitions: &Definitions,
    tests: Tests,
    language: Language,
    without_main: bool,
) -> Scaffold {
    let names = names_needed(tests);
    let needed = definitions.needed_for(&names, |it| it.owner.is_none() && it.name != "main");
    let is_included = |header: &SourceFile| {
        let quoted = format!("{}\"", header.name.rsplit('/').next().unwrap_or_default());
        needed.iter().any(|other| other.text.contains(&quoted))
    };
    let is_c = language == Language::C;
    let mut written = TestsFile::default();
    written.ours("#include \"homeplate_driver.h\"\n#define main homeplate_main");
    needed
        .iter()
        .filter(|it| !is_included(it))
        .for_each(|it| written.ours(&format!("#include \"{}\"", it.name)));
    written.ours("#undef main");
    written.ours(if is_c { "#include <stdbool.h>\n#include <stddef.h>" } else { "" });
    written.imports(tests);
    let is_theirs =
        |name: &str| needed.iter().flat_map(|it| &it.definitions).any(|it| it.name == name);
    for name in CONTAINERS.iter().filter(|it| !is_c && names.contains(**it) && !is_theirs(it)) {
        written.ours(&format!("#include <{name}>\nusing std::{name};"));
    }
    let mut cases = String::new();
    for (number, code) in tests {
        let heading = format!("__attribute__((noinline)) void HomeplateTest{number}(void)");
        written.function(&heading, *number, code, language);
        cases += &format!("if (number == {number}) HomeplateTest{number}();\n");
    }
    written.ours(&format!("void homeplate_run(unsigned number) {{\n{cases}}}"));

    let own = |name: &str, text: &str| (name.to_owned(), text.to_owned());
    let mut added = match is_c {
        true => vec![
            own("HomeplateTests.c", &written.text),
            own("homeplate_driver.h", include_str!("drivers/driver.h")),
            own("homeplate_driver.c", include_str!("drivers/driver.c")),
        ],
        false => vec![
            own("HomeplateTests.cpp", &written.text),
            own("homeplate_driver.h", include_str!("drivers/driver.hpp")),
        ],
    };
    let mains = |source: &SourceFile| {
        let mains = source.definitions.iter().filter(|it| it.name == "main" && it.owner.is_none());
        mains.filter_map(|it| it.body.clone()).collect::<Vec<_>>()
    };
    for source in needed.iter().filter(|it| without_main && !mains(it).is_empty()) {
        added.push((source.name.clone(), blanked(&source.text, mains(source).into_iter())));
    }
    // Another file with the same functions is an old copy, which would not link.
    let is_a_copy = |source: &SourceFile| {
        let mut functions =
            source.definitions.iter().filter(|it| it.body.is_some() && it.owner.is_none());
        functions.any(|it| {
            names.contains(&it.name)
                && needed.iter().flat_map(|it| &it.definitions).any(|one| {
                    one.name == it.name
                        && one.owner.is_none()
                        && one.body.is_some()
                        && !it.name.starts_with(char::is_uppercase)
                })
        })
    };
    let is_out = |it: &&SourceFile| {
        needed.iter().any(|one| one.name == it.name) || !mains(it).is_empty() || is_a_copy(it)
    };
    Scaffold {
        added,
        tests: written,
        unlinked: definitions.0.iter().filter(is_out).map(|it| it.name.clone()).collect(),
    }
}
