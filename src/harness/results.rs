//! Pure: reads what a driver has written down. Each line is a word and its fields, parted by tabs:
//!
//! | Line | Says |
//! |---|---|
//! | `load ID` | A statement at the top of the student's file begins |
//! | `loaded` | The test's own lines begin |
//! | `at LINE` | The expression on this line, counted from 0, is worked out next |
//! | `var NAME VALUE` | A variable in it |
//! | `got VALUE` | Its value, or any value if it should have raised and has not |
//! | `raised MESSAGE CLASS...` | Its exception, and those that this extends |
//! | `done` | The last line has run |

use crate::assignment::Datum;

/// Both lie in the program's temporary folder.
pub const CASE_FILE: &str = "homeplate-case";
pub const RESULTS_FILE: &str = "homeplate-results";

#[derive(Clone, Debug, Default)]
pub struct Results {
    pub seen: Vec<Seen>,
    pub is_done: bool,
    /// The statement at which loading stopped.
    pub(super) loading: Option<String>,
    /// The lines could not be run at all.
    pub refusal: Option<Uncompiled>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Uncompiled {
    pub line: usize,
    /// In the compiler's words.
    pub message: String,
    /// They are not even in the submission's language.
    pub is_the_tests_fault: bool,
}

#[derive(Clone, Debug)]
pub struct Seen {
    pub line: usize,
    pub variables: Vec<(String, Datum)>,
    /// `None` if it never came back.
    pub outcome: Option<Evaluation>,
}

#[derive(Clone, Debug)]
pub enum Evaluation {
    Got(Datum),
    Raised { message: String, kinds: Vec<String> },
}

impl Results {
    pub fn refused(refusal: Option<Uncompiled>) -> Self {
        Self { refusal, ..Self::default() }
    }

    pub fn read(text: &str) -> Self {
        let mut results = Self::default();
        for line in text.lines() {
            let fields: Vec<&str> = line.split('\t').collect();
            let datum =
                |text: &str| Datum::read(text).map_or(Datum::Other(text.to_owned()), |it| it.0);
            match (&fields[..], results.seen.last_mut()) {
                (["load", id], _) => results.loading = Some((*id).to_owned()),
                (["loaded"], _) => results.loading = None,
                (["done"], _) => results.is_done = true,
                (["at", line], _) if let Ok(line) = line.parse() => {
                    results.seen.push(Seen { line, variables: Vec::new(), outcome: None });
                }
                (["var", name, value], Some(seen)) => {
                    seen.variables.push(((*name).to_owned(), datum(value)))
                }
                (["got", value], Some(seen)) => seen.outcome = Some(Evaluation::Got(datum(value))),
                (["raised", message, kinds @ ..], Some(seen)) => {
                    let Datum::Text(message) = datum(message) else { continue };
                    let kinds = kinds.iter().map(|kind| (*kind).to_owned()).collect();
                    seen.outcome = Some(Evaluation::Raised { message, kinds });
                }
                _ => {}
            }
        }
        results
    }
}
