//! Pure: finds the lines that do not vary with the input. They are one side's *frame*: greetings,
//! menus, prompts and farewells. Its other lines are its answers.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::console::{RunSpec, Typed};
use crate::reply::shape;

/// One reply of a run, wanted or got.
#[derive(Clone, Copy)]
pub struct Said<'a> {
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
    /// The words that every run prints in a turn, by that turn and whether the run ends in it.
    pub labels: HashMap<(usize, bool), HashSet<String>>,
    /// The shapes of lines whose numbers differ between runs at one place.
    pub varying: HashSet<String>,
}

/// What all runs have printed at one place.
struct Common<'a> {
    lines: HashSet<&'a str>,
    input: u64,
    has_other_input: bool,
}

fn note<'a, K: Eq + Hash>(
    all: &mut HashMap<K, Common<'a>>,
    place: K,
    texts: HashSet<&'a str>,
    input: u64,
) {
    let first = || Common { lines: texts.clone(), input, has_other_input: false };
    let common = all.entry(place).or_insert_with(first);
    common.lines.retain(|text| texts.contains(text));
    common.has_other_input |= common.input != input;
}

pub fn lines_of(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

impl Frame {
    pub fn of<'a>(runs: impl Iterator<Item = (&'a RunSpec, Vec<Said<'a>>)>) -> Self {
        let (mut frame, mut places) = (Self::default(), HashMap::<Place, Common>::new());
        let mut labels = HashMap::new();
        let mut numbered: HashMap<(Place, String), Vec<&str>> = HashMap::new();
        for (spec, replies) in runs {
            let mut input = DefaultHasher::new();
            spec.hash(&mut input);
            for Said { turn, typed, text, prompt, status } in replies {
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
                let words = lines.clone().flat_map(str::split_whitespace).collect();
                note(&mut labels, (turn, status.is_some()), words, input.finish());
                let question =
                    lines.clone().chain(lines_of(prompt)).next_back().filter(|_| status.is_none());
                let question = question.map(|line| Place::Question(shape(line)));
                for place in [place].into_iter().chain(question) {
                    note(&mut places, place, lines.clone().collect(), input.finish());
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
                _ => {}
            }
        }
        let labels = labels.into_iter().filter(|(_, common)| common.has_other_input);
        let owned = |common: Common| common.lines.into_iter().map(String::from).collect();
        frame.labels = labels.map(|(place, common)| (place, owned(common))).collect();
        frame.lines.extend(frame.opening.iter().cloned());
        frame
    }
}
