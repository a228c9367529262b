//! Lays one student's marks over the grader's result, and takes them back.

use indexmap::IndexSet;

use super::rubric::Rubric;
use crate::fairness::Status;
use crate::report::{Doubt, Given, Graded, Mark, OLD_MARK, Points};

/// `graded` must hold the grader's own figures. A mark that no longer fits raises a doubt.
pub fn lay(graded: &mut Graded, marks: Vec<Mark>, rubric: &Rubric) {
    if marks.is_empty() {
        return;
    }
    graded.grader_score = graded.graders_part();
    let causes: IndexSet<String> =
        marks.iter().filter_map(|mark| rubric.doubt_about(graded, mark)).collect();
    for mark in marks {
        let counts = set_points(graded, &mark, rubric);
        graded.marks.extend(counts.then_some(mark));
    }
    graded.report.add_up();
    graded.report.score = Points::of((graded.report.score.0 + added(&graded.marks).0).max(0.0));
    let next = "Look again, and confirm or change the mark in `homeplate review`.";
    graded.doubts.extend(causes.into_iter().map(|cause| Doubt::new(OLD_MARK, cause, next)));
}

/// Whether the mark counts.
fn set_points(graded: &mut Graded, mark: &Mark, rubric: &Rubric) -> bool {
    let (Some(id), Some(points)) = (&mark.rule, mark.points) else { return true };
    let most = rubric.most(graded, id);
    let (Ok(most), Some(rule)) = (most, graded.report.rules.iter_mut().find(|rule| rule.id == *id))
    else {
        return false;
    };
    let given = Given { status: rule.status, points: rule.points, max_points: rule.max_points };
    if points <= most || rule.status != Status::Unclear {
        rule.before_the_mark.get_or_insert(given);
    }
    rule.max_points = most;
    (rule.points, rule.status) = match points {
        // Neither figure is what the instructor meant, so there is no grade until they say.
        _ if points > most => (Points::default(), Status::Unclear),
        _ if points == most => (points, Status::Pass),
        _ => (points, Status::Fail),
    };
    points <= most
}

/// What the marks without a rule add to the total.
pub fn added(marks: &[Mark]) -> Points {
    Points::sum(
        marks.iter().filter(|mark| mark.rule.is_none()).filter_map(|mark| Some(mark.points?.0)),
    )
}

/// Back to the grader's own figures, without marks or a penalty.
pub fn take_back(graded: &mut Graded) {
    for rule in &mut graded.report.rules {
        if let Some(given) = rule.before_the_mark.take() {
            (rule.status, rule.points, rule.max_points) =
                (given.status, given.points, given.max_points);
        }
    }
    graded.report.add_up();
    (graded.marks, graded.grader_score) = Default::default();
}
