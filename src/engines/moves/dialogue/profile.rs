//! What was found out about a program before it is judged.

use crate::assignment::Variables;
use crate::console::RunSpec;
use crate::evidence::Unclear;
use crate::evidence::step::MoveId;
use crate::reply::Familiar;
use crate::run::Answer;

/// Where a move leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lead<'a> {
    pub ends: bool,
    /// `None` stays in the same state.
    pub to: Option<&'a str>,
    pub new_round: bool,
}

#[derive(Clone, Default)]
pub struct Profile<'a> {
    pub spec: RunSpec,
    /// What each process starts with.
    pub values: Variables,
    /// The variables once the program has started.
    pub opening: Variables,
    pub first_state: Option<&'a str>,
    pub familiar: Familiar,
    pub answers: Vec<Answer>,
    /// Where each move has led so far.
    pub leads: Vec<(MoveId, Lead<'a>)>,
    /// Rules whose failures may be the grader's misunderstanding.
    pub doubts: Vec<(&'a str, Unclear)>,
}

impl<'a> Profile<'a> {
    pub fn usual_lead(&self, move_id: MoveId) -> Option<Lead<'a>> {
        let seen =
            || self.leads.iter().filter(|(played, _)| *played == move_id).map(|(_, lead)| *lead);
        seen().max_by_key(|lead| (seen().filter(|other| other == lead).count(), lead.new_round))
    }
}
