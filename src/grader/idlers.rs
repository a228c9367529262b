//! Programs that do none of the work, made from the assignment's own texts. What they earn shows
//! how much of the grade can be had for nothing.

use std::cell::RefCell;
use std::collections::HashMap;

use serde_json::Value as Json;

use crate::assignment::model::Move;
use crate::assignment::{Assignment, Variables};
use crate::base::error::Result;
use crate::console::{Console, Launcher, Reply, RunSpec, Typed, Wait};
use crate::engines::calls::{Call, Record, right_for};
use crate::evidence::Evidence;
use crate::grader::examiner::Examiner;
use crate::pin::Pinning;
use crate::process::Ending;
use crate::reply::{Screen, shown_with};

pub struct Idler {
    pub name: &'static str,
    /// What it prints at the start, and then after each line. The last is repeated.
    screens: Vec<String>,
    echoes: bool,
    /// Each function returns what is right for its first call, instead of nothing.
    repeats_an_answer: bool,
    /// How it ends after its last screen, instead of repeating that.
    ending: Option<Ending>,
}

impl Idler {
    /// They end at once, or read in silence, and their functions return nothing.
    pub fn doing_nothing() -> [Self; 2] {
        [
            Self::new("says nothing", vec![String::new()], None),
            Self::new("ends at once", vec![String::new()], Some(Ending::Exited(0))),
        ]
    }

    fn new(name: &'static str, screens: Vec<String>, ending: Option<Ending>) -> Self {
        Self { name, screens, echoes: false, ending, repeats_an_answer: false }
    }

    pub fn examined_by(&self, examiner: Examiner) -> Result<Evidence> {
        let first_answers: RefCell<HashMap<String, Json>> = RefCell::default();
        let answer = |call: &Call| {
            let right = || {
                right_for(examiner.assignment, call)
                    .ok()?
                    .returns
                    .filter(|_| self.repeats_an_answer)
            };
            let mut known = first_answers.borrow_mut();
            Record::returning(
                known
                    .entry(call.function.to_owned())
                    .or_insert_with(|| right().unwrap_or_default())
                    .clone(),
            )
        };
        examiner.examine_a_stand_in(&Default::default(), self, &answer)
    }

    pub fn all_for(assignment: &Assignment) -> Vec<Self> {
        let [silent, _] = Self::doing_nothing();
        if assignment.has_only_functions() {
            let constant = Self {
                repeats_an_answer: true,
                ..Self::new("always returns its first answer", vec![String::new()], None)
            };
            return vec![Self { name: "returns nothing", ..silent }, constant];
        }
        let shown = |name: &str| {
            let message = assignment.messages.get(name)?;
            let values = message.value_names().into_iter().map(|name| (name, "1"));
            Some(shown_with(message, values, &Variables::default())? + "\n")
        };
        let expected_by = |move_: &Move| -> String {
            let entries = move_.outcomes()[0].expect.iter().flat_map(|expected| expected.entries());
            entries.filter_map(|(name, _)| shown(name)).collect()
        };
        let pieces = assignment.example.split('«');
        let example: Vec<String> = pieces
            .map(|piece| piece.split_once('»').map_or(piece, |(_, rest)| rest).to_owned())
            .collect();
        let opening = Some(example[0].clone())
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| expected_by(&assignment.start));
        let ends_badly = |move_: &Move| move_.outcomes()[0].must_end_with_an_error();
        let refusal =
            assignment.moves.values().find(|move_| move_.is_a_refusal() || ends_badly(move_));
        let refusing = refusal
            .map(expected_by)
            .filter(|text| !text.is_empty())
            .unwrap_or("Invalid input\n".into());
        let everything: String =
            assignment.messages.keys().filter_map(|name| shown(name)).collect();
        let idler = Self::new;
        let mut all = vec![
            silent,
            idler(
                "refuses everything",
                vec![opening.clone(), refusing],
                refusal.filter(|move_| ends_badly(move_)).map(|_| Ending::Exited(1)),
            ),
            Self {
                echoes: true,
                ..idler("echoes its input", vec![opening.clone(), String::new()], None)
            },
            idler("prints every message at once", vec![opening, everything], None),
        ];
        // Where nothing is typed, printing the example is the work.
        if example.len() > 1 {
            let name = "prints the example whatever is typed";
            all.push(Self {
                repeats_an_answer: true,
                ..idler(name, example, Some(Ending::Exited(0)))
            });
        }
        all
    }
}

impl Launcher for Idler {
    fn console(&self) -> Result<Box<dyn Console + '_>> {
        Ok(Box::new(Idling { idler: self, turn: 0 }))
    }

    /// It draws nothing, so nothing is out of reach.
    fn pinning(&self) -> Pinning {
        Pinning { dice: true, ..Pinning::default() }
    }

    fn sleeps(&self) -> bool {
        false
    }

    fn has_a_main_to_call(&self) -> bool {
        false
    }

    fn holds_output_back(&self) -> Result<bool> {
        Ok(false)
    }
}

struct Idling<'a> {
    idler: &'a Idler,
    turn: usize,
}

impl Console for Idling<'_> {
    fn clean(&mut self) -> Result<()> {
        Ok(())
    }

    fn start(&mut self, _: &RunSpec) -> Result<()> {
        self.turn = 0;
        Ok(())
    }

    fn send(&mut self, typed: &Typed, _: &Wait) -> Result<Reply> {
        let Idler { screens, echoes, ending, .. } = self.idler;
        let text = match typed {
            Typed::Line(line) if *echoes => line,
            _ => &screens[self.turn.min(screens.len() - 1)],
        };
        self.turn += 1;
        let ending = match typed {
            Typed::EndOfInput => Some(Ending::Exited(0)),
            _ => ending.filter(|_| self.turn >= screens.len()),
        };
        Ok(Reply { screen: Screen::of(text.as_bytes()), ending })
    }

    fn stop(&mut self) {}
}
