//! Pure: finds the lines that do not vary with the input. They are one side's *frame*: greetings,
//! menus, prompts and farewells. Its other lines are its answers.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::console::{RunSpec, Typed};
use crate::reply::shape;

/// One reply of a run, wanted or got.
#[derive(Clone, Copy)]
pub struct RunReply<'a> {
    /// How many of the test's lines have been typed, and the latest.
    pub turn: usize,
    pub typed: &'a Typed,
    pub text: &'a str,
    /// Empty if the text holds it.
    pub prompt: &'a str,
    /// The exit status, unless a read follows.
    pub status: Option<i32>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Place {
    Turn(usize),
    End(i32),
    /// Before a question of this shape.
    Question(String),
}

#[derive(Default)]
pub struct Frame {
    /// What comes before the first read, whatever is typed later.
    pub opening: HashSet<String>,
    /// What every run prints at some place, over two or more different inputs.
    pub lines: HashSet<String>,
    /// What comes every time that some question is asked, though perhaps for one input only.
    pub with_a_question: HashSet<String>,
    /// What comes at an end that only one input has led to, so that nothing shows whether it varies.
    pub at_a_lone_end: HashSet<String>,
    /// The words and signs that every run prints equally often in a turn, by that turn and whether the run ends in it.
    pub labels: HashMap<(usize, bool), HashSet<String>>,
    /// The shapes of lines whose numbers differ between runs at one place.
    pub varying: HashSet<String>,
}

/// What all runs have printed at one place.
struct Common<T> {
    lines: HashSet<T>,
    input: u64,
    has_other_input: bool,
}

fn note<K: Eq + Hash, T: Clone + Eq + Hash>(
    all: &mut HashMap<K, Common<T>>,
    place: K,
    texts: HashSet<T>,
    input: u64,
) {
    let first = || Common { lines: texts.clone(), input, has_other_input: false };
    let common = all.entry(place).or_insert_with(first);
    common.lines.retain(|text| texts.contains(text));
    common.has_other_input |= common.input != input;
}

/// Its numbers, words and signs.
pub fn pieces_of(text: &str) -> impl Iterator<Item = &str> {
    lazy_regex::regex!(r"-?[0-9]+(?:\.[0-9]+)?|\w+|\S").find_iter(text).map(|piece| piece.as_str())
}

pub fn lines_of(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

impl Frame {
    pub fn of<'a>(runs: impl Iterator<Item = (&'a RunSpec, Vec<RunReply<'a>>)>) -> Self {
        let (mut frame, mut places) = (Self::default(), HashMap::new());
        let mut labels = HashMap::new();
        let mut numbered: HashMap<(Place, String), Vec<&str>> = HashMap::new();
        for (spec, replies) in runs {
            let mut input = DefaultHasher::new();
            spec.hash(&mut input);
            for RunReply { turn, typed, text, prompt, status } in replies {
                typed.hash(&mut input);
                let (lines, place) = (lines_of(text), status.map_or(Place::Turn(turn), Place::End));
                if place == Place::Turn(0) && *spec == RunSpec::default() {
                    frame.opening.extend(lines.clone().map(String::from));
                }
                let mut by_shape: HashMap<String, Vec<&str>> = HashMap::new();
                for line in lines.clone().filter(|line| line.contains(char::is_numeric)) {
                    by_shape.entry(shape(line)).or_default().push(line);
                }
                for (form, ours) in by_shape {
                    if *numbered.entry((place.clone(), form.clone())).or_insert(ours.clone())
                        != ours
                    {
                        frame.varying.insert(form);
                    }
                }
                let mut counts: HashMap<&str, usize> = HashMap::new();
                pieces_of(text).for_each(|piece| *counts.entry(piece).or_default() += 1);
                let words = counts.into_iter().collect();
                note(&mut labels, (turn, status.is_some()), words, input.finish());
                let question =
                    lines.clone().chain(lines_of(prompt)).next_back().filter(|_| status.is_none());
                let question = question.map(|line| Place::Question(shape(line)));
                for place in [place].into_iter().chain(question) {
                    note(
                        &mut places,
                        place,
                        lines.clone().collect::<HashSet<&str>>(),
                        input.finish(),
                    );
                }
            }
        }
        for (place, Common { lines, has_other_input, .. }) in places {
            let lines = lines.into_iter().map(String::from);
            match place {
                Place::Question(form) => {
                    let kept =
                        if has_other_input { &mut frame.lines } else { &mut frame.with_a_question };
                    kept.extend(lines.filter(|line| shape(line) != form))
                }
                Place::Turn(0) if has_other_input => frame.opening.extend(lines),
                Place::Turn(0) => frame.with_a_question.extend(lines),
                _ if has_other_input => frame.lines.extend(lines),
                Place::End(_) => frame.at_a_lone_end.extend(lines),
                Place::Turn(_) => {}
            }
        }
        let labels = labels.into_iter().filter(|(_, common)| common.has_other_input);
        let owned = |common: Common<(&str, usize)>| {
            common.lines.into_iter().map(|it| it.0.to_owned()).collect()
        };
        frame.labels = labels.map(|(place, common)| (place, owned(common))).collect();
        // The first row of every list is still a row.
        frame.lines.retain(|line| !frame.varying.contains(&shape(line)));
        frame.lines.extend(frame.opening.iter().cloned());
        frame
    }
}
