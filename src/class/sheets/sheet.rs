//! CSV files and workbooks as people save them, and changes to single cells that keep everything else.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::workbook;
use crate::base::disk::encoding::{Decoded, Encoding, composed, decode};
use crate::base::disk::listing::MEGABYTE;
use crate::base::error::{Context, Error, Result};

const LARGEST: u64 = 50 * MEGABYTE;
const MOST_TITLE_ROWS: usize = 30;

pub struct Sheet {
    pub path: PathBuf,
    pub header: Row,
    /// The rows below the header that are not empty.
    pub rows: Vec<Row>,
    delimiter: u8,
    text: String,
    encoding: Encoding,
}

#[derive(Clone)]
pub struct Row {
    pub cells: Vec<String>,
    pub line: usize,
    span: Range<usize>,
}

impl Row {
    /// How many of its cells are such, once blurred.
    pub fn count(&self, is_such: &dyn Fn(&str) -> bool) -> usize {
        self.cells.iter().filter(|cell| is_such(&blurred(cell))).count()
    }

    /// Without the spaces around it, or the marks that keep a spreadsheet from dropping zeros.
    pub fn get(&self, column: usize) -> String {
        let cell = self.cells.get(column).map_or("", |cell| {
            cell.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{200b}')
        });
        let unwrapped = cell
            .strip_prefix("=\"")
            .and_then(|rest| rest.strip_suffix('"'))
            .or(cell.strip_prefix('\''));
        composed(&unwrapped.unwrap_or(cell).replace('\u{a0}', " "))
    }
}

/// A heading or a name with its letter case, spacing and punctuation blurred.
pub fn blurred(text: &str) -> String {
    composed(text).to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
}

pub fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// With a point or a comma as its decimal mark. `None` also for `1,000`, which could be either.
pub fn number(cell: &str) -> Option<f64> {
    let cell = cell.replace(['−', '–'], "-").replace(' ', "");
    let cell = match cell.rsplit_once(',') {
        Some((_, rest)) if rest.contains('.') => cell.replace(',', ""),
        Some((_, rest)) if rest.len() == 3 && !cell.contains('.') => return None,
        Some(_) => cell.replace('.', "").replace(',', "."),
        None => cell,
    };
    cell.parse().ok().filter(|number: &f64| number.is_finite())
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands before it.
/// One that splits at semicolons would find further starts inside the cell.
pub fn as_text(cell: &str) -> String {
    let guarded =
        |part: &str| if starts_a_formula(part) { format!("'{part}") } else { part.to_owned() };
    cell.split(';').map(guarded).collect::<Vec<_>>().join(";")
}

/// Undoes `as_text`.
pub fn unguarded(cell: &str) -> String {
    let bare =
        |part| str::strip_prefix(part, '\'').filter(|rest| starts_a_formula(rest)).unwrap_or(part);
    cell.split(';').map(bare).collect::<Vec<_>>().join(";")
}

fn starts_a_formula(text: &str) -> bool {
    text.trim_start_matches([' ', '"', '\t', '\r', '\n']).starts_with(['=', '+', '-', '@'])
}

/// Rows in the form that Excel opens. Without the mark at the start, it would garble Hangul.
pub fn write(file: &mut dyn Write, rows: impl Iterator<Item = Vec<String>>) -> io::Result<()> {
    file.write_all("\u{feff}".as_bytes())?;
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(file);
    for row in rows {
        writer.write_record(row)?;
    }
    writer.flush()
}

impl Sheet {
    /// The header is the row with the most headings for which `is_known` holds.
    pub fn read(path: &Path, is_known: &dyn Fn(&str) -> bool, wanted: &str) -> Result<Self> {
        Self::read_by(path, &|header, _| header.count(is_known), wanted)
    }

    /// `fit` says how well a row serves as the header of the rows below it. Of a workbook's sheets,
    /// the first that fits best is read.
    pub fn read_by(path: &Path, fit: &dyn Fn(&Row, &[Row]) -> usize, wanted: &str) -> Result<Self> {
        let refuse = |problem: &str| Error::usage(format!("{}: {problem}", path.display()));
        if fs::metadata(path).reading_given(path)?.len() > LARGEST {
            return Err(refuse("it is larger than 50 MB, which is the limit"));
        }
        let bytes = fs::read(path).reading_given(path)?;
        let (files, delimiters) = match workbook::is_a_workbook(&bytes) {
            true => (
                workbook::as_csv(&bytes).map_err(|error| {
                    refuse(&format!("this workbook cannot be opened ({error}); save it as CSV"))
                })?,
                ",",
            ),
            false => (vec![bytes], "|\t;,"),
        };
        let texts: Option<Vec<Decoded>> =
            files.iter().map(|file| decode(file).if_whole()).collect();
        let texts = texts.ok_or_else(|| {
            refuse("it is not text in an encoding that can be told; save it as CSV UTF-8")
        })?;
        let ways =
            texts.iter().rev().flat_map(|text| delimiters.bytes().map(move |one| (text, one)));
        let readings = ways.filter_map(|(decoded, delimiter)| {
            let rows = parse(&decoded.text, delimiter);
            let places = (0..rows.len().min(MOST_TITLE_ROWS)).rev();
            let (fit, at) = places
                .map(|at| (fit(&rows[at], &rows[at + 1..]), at))
                .max_by_key(|(fit, _)| *fit)?;
            let width = if texts.len() == 1 { rows[at].cells.len() } else { 0 };
            (fit > 0).then_some(((fit, width), decoded, delimiter, at, rows))
        });
        let (_, Decoded { text, encoding, .. }, delimiter, at, mut rows) = readings
            .max_by_key(|(fit, ..)| *fit)
            .ok_or_else(|| refuse(&format!("no row of headings was found; it needs {wanted}")))?;
        let mut rows = rows.split_off(at);
        let header = rows.remove(0);
        // Joined exports repeat their header.
        rows.retain(|row| row.cells != header.cells);
        if let Some(row) = rows.iter().find(|row| {
            row.cells.iter().skip(header.cells.len()).any(|cell| !cell.trim().is_empty())
        }) {
            return Err(refuse(&format!(
                "line {} has more cells than there are headings; a value may need quotes",
                row.line
            )));
        }
        Ok(Self {
            path: path.to_owned(),
            header,
            rows,
            delimiter,
            text: text.clone(),
            encoding: *encoding,
        })
    }

    /// The first column with one of these blurred headings.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        headings
            .iter()
            .find_map(|heading| self.header.cells.iter().position(|cell| blurred(cell) == *heading))
    }

    /// That of most of its numbers. With none to go by, a comma where semicolons part the cells.
    pub fn decimal_mark(&self) -> &'static str {
        let cells = || self.rows.iter().flat_map(|row| &row.cells);
        let decimals = || {
            cells().filter(|cell| {
                lazy_regex::regex_is_match!(r"^\s*-?[0-9]+[.,]([0-9]{1,2}|[0-9]{4,})\s*$", cell)
            })
        };
        let commas = decimals().filter(|cell| cell.contains(',')).count();
        match (2 * commas).cmp(&decimals().count()) {
            Ordering::Greater => ",",
            Ordering::Equal if self.delimiter == b';' => ",",
            _ => ".",
        }
    }

    pub fn can_hold(&self, text: &str) -> bool {
        self.encoding.encode(text).is_some()
    }

    /// The file with some cells replaced, by row and column. Other rows stay byte for byte.
    pub fn with_cells(&self, changes: &BTreeMap<usize, Vec<(usize, String)>>) -> Result<Vec<u8>> {
        let mut text = self.text.clone();
        for (index, values) in changes.iter().rev() {
            let Row { mut cells, span, .. } = self.rows[*index].clone();
            for (column, value) in values {
                cells.resize(cells.len().max(column + 1), String::new());
                cells[*column] = value.clone();
            }
            let mut writer =
                csv::WriterBuilder::new().delimiter(self.delimiter).from_writer(Vec::new());
            writer.write_record(&cells).doing("write CSV")?;
            let line = writer.into_inner().doing("write CSV")?;
            text.replace_range(span, String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']));
        }
        self.encoding.encode(&text).ok_or_else(|| {
            Error::machine(format!("could not write {} back in its encoding", self.path.display()))
        })
    }
}

fn parse(text: &str, delimiter: u8) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut rows, mut record, mut start, mut line) = (Vec::new(), csv::StringRecord::new(), 0, 1);
    while reader.read_record(&mut record).unwrap_or(false) {
        let end = reader.position().byte() as usize;
        let (whole, breaks) = (&text[start..end], ['\r', '\n']);
        let first = start + whole.len() - whole.trim_start_matches(breaks).len();
        if record.iter().any(|cell| !cell.trim().is_empty()) {
            let span = first..first + whole.trim_matches(breaks).len();
            rows.push(Row {
                cells: record.iter().map(String::from).collect(),
                line: line + text[start..first].matches('\n').count(),
                span,
            });
        }
        (start, line) = (end, line + whole.matches('\n').count());
    }
    rows
}
