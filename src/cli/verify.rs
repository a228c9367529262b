//! `homeplate verify`: shows that an assignment passes right programs and catches known mistakes.

use clap::Args;

use super::options::PlayOptions;
use super::{Exit, output};
use crate::assignment::{Assignment, is_built_in};
use crate::base::error::{Error, Result};
use crate::base::language::Lang;
use crate::base::parallel;
use crate::engines::tests::AnswerKey;
use crate::fairness::Status;
use crate::grader::examiner::Examiner;
use crate::grader::gate;
use crate::grader::idlers::Idler;
use crate::report::{matrix, one_line};
use crate::verify::{self, Checked, Problem, Specimen};

/// Prove that an assignment passes its solutions and catches its known mistakes
#[derive(Args)]
#[command(
    after_help = "Examples:\n  homeplate verify scenarios/baseball\n  homeplate verify my-lab --mutate"
)]
pub struct Arguments {
    /// The assignment's folder or file, or a course [default: .]
    #[arg(value_name = "DIR")]
    folder: Option<String>,
    /// The same as DIR
    #[arg(short, long, value_name = "DIR", conflicts_with = "folder")]
    assignment: Option<String>,
    /// Try only the programs whose name holds this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Make small changes to the model, or else the first solution, and list those that still earn full marks
    #[arg(long)]
    mutate: bool,
    /// Play only short plans against a changed program, and the whole check only if they do not show
    /// what is listed
    #[arg(long, conflicts_with = "mutate")]
    quick: bool,
    #[command(flatten)]
    play: PlayOptions,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let name =
        arguments.folder.as_ref().or(arguments.assignment.as_ref()).map_or(".", String::as_str);
    super::options::for_each_assignment(
        name,
        Lang::En,
        &|own| match own != name && is_built_in(own) {
            true => output::print(&format!(
                "`{own}` is built in, and verified with homeplate itself.\n"
            )),
            false => verify_one(own, arguments),
        },
    )
}

fn verify_one(name: &str, arguments: &Arguments) -> Result<Exit> {
    let assignment = Assignment::load(name, None)?;
    let mut cases = Specimen::all_of(&assignment)?;
    let mut unproved = verify::unproved(&assignment, &cases);
    if let Some(only) = &arguments.only {
        cases.retain(|case| case.name.contains(only));
        unproved.clear();
        if cases.is_empty() {
            return Err(Error::usage(format!("--only: no program's name holds `{only}`")));
        }
    }
    if arguments.mutate {
        let model = assignment.model_path.as_ref().filter(|_| arguments.only.is_none());
        let listed = cases.iter().find(|case| case.edits.is_empty()).map(|case| &case.solution);
        let solution = model
            .or(listed)
            .ok_or_else(|| Error::usage("--mutate: there is no solution to change"))?;
        return super::mutate::run(&assignment, solution, &arguments.play);
    }
    let mut grader = arguments.play.grader(
        &assignment,
        Lang::En,
        (arguments.play.jobs() / cases.len().max(1)).max(1),
    )?;
    (grader.gates, grader.finds_lines) = (None, false);
    let mut hasty =
        arguments.quick.then(|| arguments.play.grader(&assignment, Lang::En, 1)).transpose()?;
    hasty.iter_mut().for_each(|hasty| {
        (hasty.gates, hasty.finds_lines, hasty.settings.brief) = (None, false, true)
    });
    let ids: Vec<&str> = assignment.graded_rules().map(|(id, _)| id.as_str()).collect();
    output::print(&matrix::heading(&ids))?;
    let show = |checked: &Checked| {
        let verdict = if checked.problems.is_empty() { "ok " } else { "BAD" };
        let _ = output::print(&format!(
            "{} {verdict} {}\n",
            matrix::row(&ids, checked.report.as_ref()),
            one_line(&checked.case.name)
        ));
    };
    let checks = parallel::map(
        &cases,
        arguments.play.jobs(),
        |case| {
            let quick = hasty.as_ref().filter(|_| !case.edits.is_empty());
            match quick.map(|hasty| verify::try_case(hasty, &assignment, case)).transpose()? {
                Some(checked) if checked.problems.is_empty() => Ok(checked),
                _ => verify::try_case(&grader, &assignment, case),
            }
        },
        show,
    )?;
    let idlers = if arguments.only.is_none() { Idler::all_for(&assignment) } else { Vec::new() };
    let earned = parallel::map(
        &idlers,
        idlers.len(),
        |idler| grader.check_stand_in(&assignment, idler),
        |_| {},
    )?;
    for (idler, report) in idlers.iter().zip(&earned) {
        let mark = if report.score >= report.max_score { "!! " } else { "   " };
        output::print(&format!(
            "{} {mark} does no work: {}\n",
            matrix::row(&ids, Some(report)),
            idler.name
        ))?;
    }

    let mut problems: Vec<String> = checks
        .iter()
        .flat_map(|checked| {
            checked
                .problems
                .iter()
                .map(|problem| format!("{}: {}", checked.case.name, in_words(problem)))
        })
        .collect();
    problems.extend(
        unproved
            .iter()
            .map(|id| format!("the required rule `{id}` has no mistake that shows it can fail")),
    );
    let does_all =
        idlers.iter().zip(&earned).filter(|(_, report)| report.score >= report.max_score);
    problems.extend(does_all.map(|(idler, _)| {
        format!("a program that {} earns full marks; add a test that it would fail", idler.name)
    }));
    let mut remarks = String::new();
    if arguments.only.is_none() {
        let solution = grader.solution(&assignment)?;
        let examiner = Examiner {
            assignment: &assignment,
            settings: &grader.settings,
            solution: solution.as_deref(),
        };
        let held = gate::held_back(examiner, None)?.into_keys();
        problems.extend(
            held.map(|id| format!("doing nothing passes `{id}`, so nobody is graded by it")),
        );
        remarks = about_the_frame(&examiner.answer_key()?);
    }
    let (mistakes, right): (Vec<&Checked>, Vec<&Checked>) =
        checks.iter().partition(|checked| !checked.case.fails.is_empty());
    let sound = |checks: &[&Checked]| {
        format!(
            "{} of {}",
            checks.iter().filter(|checked| checked.problems.is_empty()).count(),
            checks.len()
        )
    };
    let listed: String =
        problems.iter().map(|problem| format!("problem: {}\n", one_line(problem))).collect();
    let summary = format!(
        "{} right programs pass; {} mistakes fail exactly their rules",
        sound(&right),
        sound(&mistakes)
    );
    output::print(&format!("\n{}\n\n{remarks}{listed}{summary}\n", matrix::LEGEND))?;
    Ok(if problems.is_empty() { Exit::Fine } else { Exit::NotPassed })
}

fn about_the_frame(answer_key: &AnswerKey) -> String {
    let frame = answer_key.frame_of(|_| true);
    if frame.is_empty() {
        return String::new();
    }
    let lines: String = frame.iter().map(|line| format!("  │ {}\n", one_line(line))).collect();
    let mut rules: Vec<&str> =
        answer_key.tests.iter().map(|(case, _)| case.test.rule.as_str()).collect();
    rules.dedup();
    rules.retain(|id| !answer_key.answering.contains(id));
    let warning = |id: &&str| {
        format!(
            "warning: `{id}` wants only such lines, so it pays for any text around right answers; a test with another answer would spare it\n"
        )
    };
    let warnings: String = rules.iter().map(warning).collect();
    format!(
        "These lines do not vary with the input, so differences in them cost once:\n{lines}{warnings}\n"
    )
}

fn in_words(problem: &Problem) -> String {
    match problem {
        Problem::EditDoesNotApply { old, found } => {
            format!("the edit does not apply: {old:?} stands {found} times, not once")
        }
        Problem::WrongCost { wanted, cost } => {
            format!("it should lose {wanted} points, but loses {cost}")
        }
        Problem::CostsNothing => "it costs no points".to_owned(),
        Problem::Missed { rule, status } => {
            format!("missed: `{rule}` should fail, but is {}", status.name())
        }
        Problem::WronglyBlamed { rule, status: Status::Skipped, .. } => {
            format!("`{rule}` is skipped; if that is right for this program, list it in `skips`")
        }
        Problem::WronglyBlamed { rule, status, reason } if reason.is_empty() => {
            format!("`{rule}` should not be {}", status.name())
        }
        Problem::WronglyBlamed { rule, status, reason } => {
            format!("wrongly blamed: `{rule}` is {}: {reason}", status.name())
        }
    }
}
