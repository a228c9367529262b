//! `homeplate doctor`: what this machine can run, enforce and observe.

use clap::Args;
use indexmap::IndexMap;

use super::options::{AssignmentOption, PlayOptions, check_languages};
use super::{Exit, output};
use crate::assignment::{Assignment, JUNIT};
use crate::base::error::{Error, Result};
use crate::base::language::{Lang, tr};
use crate::base::parallel;
use crate::report::{pad, widest};
use crate::submission::{Builder, Submission, Tools, libraries_for};

/// Try each toolchain, and say which protections this machine has
#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    assignment: AssignmentOption,
    /// Try only these languages, and fail unless each of them works
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    languages: Vec<String>,
}

pub fn run(arguments: &Arguments, lang: Lang) -> Result<Exit> {
    super::options::for_each_assignment(&arguments.assignment.assignment, lang, &|name| {
        examine(name, arguments, lang)
    })
}

fn examine(name: &str, arguments: &Arguments, lang: Lang) -> Result<Exit> {
    let assignment = Assignment::load(name, None)?;
    let (asked, tools) = (&arguments.languages, Tools::default());
    check_languages(asked, &assignment)?;
    let builder = Builder {
        sanitized_runs: None,
        assignment: &assignment,
        submission: &Submission::default(),
        tools: &tools,
        private: Some(&[]),
        pins: true,
    };
    let pinning = |language: &String| {
        let is_pinned = builder.can_pin(language).ok()?;
        let detail = match is_pinned {
            true => tr!(
                lang,
                "they come from the seed, and sleeps take no time",
                "시드에서 정해지고, sleep은 바로 끝납니다"
            ),
            false => {
                tr!(lang, "programs use the machine's own", "컴퓨터의 난수와 시계를 그대로 씁니다")
            }
        };
        Some((language.clone(), is_pinned, detail))
    };
    let languages: Vec<&String> = assignment
        .toolchains
        .keys()
        .filter(|one| asked.is_empty() || asked.contains(one))
        .collect();
    let try_one = |language: &&String| Ok(try_toolchain(&builder, language, lang));
    let toolchains = parallel::map(&languages, PlayOptions::default().jobs(), try_one, |_| ())?;
    let is_one_broken = toolchains.iter().any(|(state, _)| {
        *state == State::Broken || (*state == State::Missing && !asked.is_empty())
    });
    let toolchains = languages
        .iter()
        .zip(toolchains)
        .map(|(language, (state, detail))| ((*language).clone(), state == State::Works, detail));
    let found = crate::process::protections();
    let row = |name: String, present: bool, with: String, without: String| {
        (name, present, if present { with } else { without })
    };
    let linux_only =
        || tr!(lang, "needs Linux with seccomp", "seccomp를 쓸 수 있는 Linux가 필요합니다");
    let protections = vec![
        row(
            tr!(lang, "file isolation", "파일 격리"),
            found.files,
            "Landlock".into(),
            tr!(
                lang,
                "needs Linux 5.13 or later with Landlock on",
                "Landlock이 켜진 Linux 5.13 이상이 필요합니다"
            ),
        ),
        row(
            tr!(lang, "no network", "네트워크 차단"),
            found.network,
            "seccomp".into(),
            linux_only(),
        ),
        row(
            tr!(lang, "no signals or tracing", "시그널·추적 차단"),
            found.signals,
            "Landlock, seccomp".into(),
            linux_only(),
        ),
        (
            tr!(lang, "limits", "자원 제한"),
            true,
            if cfg!(windows) {
                tr!(lang, "job objects", "작업 개체")
            } else {
                tr!(lang, "a supervisor process", "감독 프로세스")
            },
        ),
    ];
    let waiting = vec![row(
        tr!(lang, "exact waiting", "입력 대기 직접 감지"),
        found.exact_waiting,
        tr!(
            lang,
            "the kernel shows when a program waits for input",
            "프로그램이 입력을 기다리는 순간을 커널에서 읽습니다"
        ),
        tr!(
            lang,
            "the fallback is used: expected messages, then a quiet period",
            "기대한 출력 뒤에 잠시 조용해지는지로 추정합니다"
        ),
    )];
    let sections = [
        (tr!(lang, "Toolchains", "언어별 도구"), toolchains.collect()),
        (
            tr!(lang, "Pinned dice and clock", "난수와 시계 고정"),
            languages.iter().copied().filter_map(pinning).collect(),
        ),
        (
            tr!(lang, "Libraries and test frameworks", "라이브러리와 테스트 프레임워크"),
            libraries(&assignment, &tools, lang),
        ),
        (tr!(lang, "Protections", "보호 기능"), protections),
        (tr!(lang, "Waiting", "입력 대기"), waiting),
    ];
    let width = widest(sections.iter().flat_map(|(_, rows)| rows).map(|(name, ..)| name.as_str()));
    let mut text = format!("homeplate {}\n", env!("CARGO_PKG_VERSION"));
    for (heading, rows) in sections.into_iter().filter(|(_, rows)| !rows.is_empty()) {
        text += &format!("\n{heading}\n");
        for (name, present, detail) in rows {
            let state =
                if present { lang.pick("yes", "있음") } else { lang.pick("no", "없음") };
            text += &format!("  {}  {}  {detail}\n", pad(&name, width), pad(state, 4));
        }
    }
    output::print(&text)?;
    Ok(if is_one_broken { Exit::Machine } else { Exit::Fine })
}

fn libraries(assignment: &Assignment, tools: &Tools, lang: Lang) -> Vec<(String, bool, String)> {
    let all = assignment
        .toolchains
        .keys()
        .flat_map(|language| libraries_for(assignment, tools, language));
    let mut rows = IndexMap::new();
    for library in all {
        let is_here = library.is_fetched();
        let next = tr!(lang, "`homeplate fetch` gets it", "`homeplate fetch`로 받을 수 있습니다");
        for name in library.names {
            let short = match name.rsplit_once('/').filter(|_| name.contains("://")) {
                _ if name == JUNIT => "JUnit 5",
                Some((_, file)) => file,
                None => name,
            };
            rows.insert(
                name,
                (short.to_owned(), is_here, if is_here { String::new() } else { next.clone() }),
            );
        }
    }
    rows.into_values().collect()
}

#[derive(PartialEq)]
enum State {
    Works,
    /// It is not installed, or is too old for the assignment.
    Missing,
    Broken,
}

fn try_toolchain(builder: &Builder, language: &str, lang: Lang) -> (State, String) {
    let Builder { assignment, tools, .. } = *builder;
    let words = |error: Error| match error {
        Error::Machine(text) => text.get(lang).replace('\n', "\n      "),
        other => other.to_string(),
    };
    for (_, tool) in assignment.tools_of(language) {
        let install = &tool.install;
        match tools.require(tool, language) {
            Ok(_) => {}
            Err(error) if tools.find(tool, language).is_some() => {
                return (State::Missing, words(error));
            }
            Err(_) => {
                return (State::Missing, tr!(lang, "install {install}", "설치 필요: {install}"));
            }
        }
    }
    if let Err(error) = builder.prove(language) {
        return (State::Broken, words(error));
    }
    let found = assignment.tools_of(language).filter_map(|(_, tool)| tools.find(tool, language));
    let named =
        found.map(|it| format!("{} {}", it.program.display(), it.version).trim().to_owned());
    (State::Works, named.collect::<Vec<_>>().join(", "))
}
