//! A folder of `.in` files with their answers, which may be a Kattis problem package.

use std::collections::HashMap;
use std::path::Path;

use lazy_regex::regex;
use yaml_rust2::{Yaml, YamlLoader};

use super::imported::{Imported, ImportedRule, keys, read};
use crate::assignment::quoted;
use crate::base::disk::listing::{self, Bounds, File};
use crate::base::error::{Context, Error, Result};

const BOUNDS: Bounds = Bounds { files: 5000, megabytes: 200, depth: 10 };
const PROBLEM: &str = "problem.yaml";
/// Where each version of the package format keeps the flags of its output validator.
const FLAG_KEYS: [&str; 3] = ["validator_flags", "output_validator_flags", "output_validator_args"];
const GROUP_FILES: [&str; 2] = ["testdata.yaml", "test_group.yaml"];

pub fn import(folder: &Path) -> Result<Imported> {
    let root = dunce::canonicalize(folder).reading_given(folder)?;
    // The folder that was named may be the package's data/, or a group in that.
    let package = root.ancestors().take(4).find(|it| {
        it.join(PROBLEM).is_file() && (*it == root || root.starts_with(it.join("data")))
    });
    let mut imported = Imported::default();
    if let Some(package) = package {
        check_its_kind(package, &mut imported)?;
    }
    let listed = listing::list(&root, BOUNDS, &|name, _| name.starts_with('.'));
    let listed = listed.map_err(|refusal| refusal.text()).reading_given(folder)?;
    let links = listed
        .links_left_out
        .iter()
        .map(|name| format!("{name}: it is a link to a folder, or out of this one"));
    imported.left_out.extend(links);
    let mut files = listed.files;
    files.retain(|file| {
        package != Some(&root)
            || (file.name.starts_with("data/") && !file.name.starts_with("data/invalid"))
    });
    // So that 2.in comes before 10.in.
    files.sort_by_cached_key(|file| {
        (
            file.name.replace(|letter: char| letter.is_ascii_digit(), ""),
            file.name.len(),
            file.name.clone(),
        )
    });
    let parted = |file: &'_ File| {
        file.name.rsplit_once('.').map(|(stem, ending)| (stem.to_owned(), ending.to_lowercase()))
    };
    let by_name: HashMap<_, _> =
        files.iter().filter_map(|file| Some((parted(file)?, file))).collect();
    for (file, (stem, ending)) in files.iter().filter_map(|file| Some((file, parted(file)?))) {
        let beside = |ending: &str| by_name.get(&(stem.clone(), ending.to_owned()));
        match (&*ending, beside("in"), beside("ans").or(beside("out"))) {
            ("in", _, Some(answer)) => {
                let (input, output, place) =
                    (read(&file.path)?, read(&answer.path)?, root.join(&file.name));
                let mut test = keys([
                    ("input", (!input.is_empty()).then(|| quoted(&input).into())),
                    ("output", Some(quoted(&output).into())),
                ]);
                if let Some(package) = package {
                    test.extend(comparison(
                        &flags_for(&place, package)?,
                        &output,
                        &mut imported.left_out,
                    ));
                }
                let within = place
                    .strip_prefix(package.unwrap_or(&root))
                    .unwrap_or(&place)
                    .with_file_name("");
                let hidden = within.iter().any(|folder| folder == "secret" || folder == "hidden");
                imported.rules.push(ImportedRule {
                    name: stem,
                    points: None,
                    hidden,
                    tests: vec![test],
                });
            }
            ("in", _, None) => {
                imported.left_out.push(format!("{}: no .out or .ans has its name", file.name))
            }
            ("out" | "ans", None, _) => {
                imported.left_out.push(format!("{}: no .in has its name", file.name))
            }
            _ => {}
        }
    }
    Ok(imported)
}

/// The words of some keys, each a text or a list.
fn words_in(file: &Path, keys: &[&str]) -> Result<Vec<String>> {
    let documents = YamlLoader::load_from_str(&read(file)?).reading_given(file)?;
    let values = documents.iter().take(1).flat_map(|all| keys.iter().map(move |key| &all[*key]));
    let each =
        values.flat_map(|value| value.as_vec().map_or(std::slice::from_ref(value), Vec::as_slice));
    let texts = each.filter_map(|value| match value {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        other => other.as_i64().map(|number| number.to_string()),
    });
    Ok(texts
        .flat_map(|text| text.split_whitespace().map(String::from).collect::<Vec<_>>())
        .collect())
}

fn check_its_kind(package: &Path, imported: &mut Imported) -> Result<()> {
    let words = words_in(&package.join(PROBLEM), &["validation", "type"])?;
    if let Some(kind) = words
        .iter()
        .find(|word| ["interactive", "multi-pass", "submit-answer"].contains(&word.as_str()))
    {
        return Err(Error::usage(format!(
            "{} is a problem of the kind `{kind}`, whose .in files are not what a program reads; write its dialogues by hand, or with `homeplate record`",
            package.display()
        )));
    }
    if words.iter().any(|word| word == "custom") || package.join("output_validator").is_dir() {
        imported.left_out.push("the problem's own output validator: only the answer in each .ans passes. Where others are right too, write a `checker`".into());
    }
    if words.iter().any(|word| word == "scoring") {
        imported.left_out.push("the scores of its groups: each test is worth one point".into());
    }
    Ok(())
}

/// The problem's own, and then those of the nearest group that has any.
fn flags_for(test: &Path, package: &Path) -> Result<Vec<String>> {
    let mut flags = words_in(&package.join(PROBLEM), &FLAG_KEYS)?;
    let groups = test.ancestors().skip(1).take_while(|folder| *folder != package);
    for file in groups
        .flat_map(|folder| GROUP_FILES.map(|name| folder.join(name)))
        .filter(|file| file.is_file())
    {
        let own = words_in(&file, &FLAG_KEYS)?;
        if !own.is_empty() {
            flags.extend(own);
            break;
        }
    }
    Ok(flags)
}

/// The keys that come nearest to Kattis's own validator. What they miss is added to `left_out`.
fn comparison(flags: &[String], answer: &str, left_out: &mut Vec<String>) -> toml::Table {
    let has = |flag: &str| flags.iter().any(|word| word == flag);
    let value = |flag: &str| {
        flags
            .iter()
            .rposition(|word| word == flag)
            .and_then(|at| flags.get(at + 1)?.parse::<f64>().ok())
    };
    let mut miss = |what: &str| {
        left_out.extend((!left_out.iter().any(|old| old == what)).then(|| what.to_owned()))
    };
    let numbers: Vec<f64> = answer
        .split_whitespace()
        .filter_map(|word| word.parse().ok())
        .filter(|it: &f64| it.is_finite())
        .collect();
    let largest = numbers.iter().fold(0.0_f64, |most, number| most.max(number.abs()));
    let [absolute, relative] = ["float_absolute_tolerance", "float_relative_tolerance"]
        .map(|flag| value(flag).or(value("float_tolerance")));
    let tolerance =
        absolute.into_iter().chain(relative.map(|share| share * largest)).reduce(f64::max);
    if relative.is_some()
        && tolerance > absolute
        && numbers.iter().any(|number| number.abs() != largest)
    {
        miss(
            "a relative tolerance for each number: all numbers of an answer get that of its largest",
        );
    }
    let has_signs =
        regex!(r"[^\w\s]").is_match(&regex!(r"-?[0-9]+(\.[0-9]+)?").replace_all(answer, ""));
    // `words` would take any picture of stars for any other.
    let is_strict = has("space_change_sensitive")
        || has_signs
        || (has("case_sensitive") && answer.contains(char::is_alphabetic));
    if is_strict && !(has("case_sensitive") && has("space_change_sensitive")) {
        miss(
            "some freedom: where capitals, spacing or punctuation count in an answer, all three do",
        );
    }
    keys([
        ("compare", (!is_strict).then(|| "words".into())),
        ("tolerance", tolerance.filter(|_| !numbers.is_empty()).map(Into::into)),
    ])
}
