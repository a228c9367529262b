//! What is open for marking: one class, or each homework of a term from its first visit on.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use super::desk::Desk;
use super::play::MakeGrader;
use super::writer::Writer;
use crate::base::error::{Error, Result};
use crate::base::parallel::locked;
use crate::class::{Marking, Store, Term};
use crate::report::class::term_page;

pub struct Desks {
    out: PathBuf,
    grader: MakeGrader,
    /// Present for a term: its keys, and the lock on its folder.
    term: Option<(Vec<String>, Store)>,
    open: Mutex<HashMap<String, Arc<Desk>>>,
}

impl Desks {
    pub fn open(out: &Path, grader: MakeGrader) -> Result<Self> {
        let term =
            || Ok::<_, Error>((Term::read(out)?.columns.into_keys().collect(), Store::open(out)?));
        let term = Term::is_in(out).then(term).transpose()?;
        let desks = Self { out: out.to_owned(), grader, term, open: Mutex::default() };
        if desks.term.is_none() {
            desks.desk("")?;
        }
        Ok(desks)
    }

    fn opened(&self) -> MutexGuard<'_, HashMap<String, Arc<Desk>>> {
        locked(&self.open)
    }

    /// One class has the empty name.
    pub fn desk(&self, homework: &str) -> Result<Arc<Desk>> {
        if !self
            .term
            .as_ref()
            .map_or(homework.is_empty(), |(keys, _)| keys.iter().any(|it| it == homework))
        {
            return Err(Error::usage(format!("these results have no homework `{homework}`")));
        }
        let mut open = self.opened();
        if let Some(desk) = open.get(homework) {
            return Ok(desk.clone());
        }
        let out: PathBuf = self.out.join(homework).components().collect();
        let (marking, outputs) = Marking::open(&out)?;
        let writer = Writer::start(outputs, marking.ledger.revision());
        let desk = Arc::new(Desk::new(&out, marking, writer, self.grader.clone()));
        open.insert(homework.to_owned(), desk.clone());
        Ok(desk)
    }

    pub fn page(&self, homework: &str, key: &str) -> Result<String> {
        match self.term.is_some() && homework.is_empty() {
            true => term_page::render(&Term::read(&self.out)?.table(), Some(key)),
            false => self.desk(homework)?.page(&format!("script.js?key={key}")),
        }
    }

    /// All are closed, whatever befalls one.
    pub fn close(&self) -> Result<Vec<String>> {
        let closed: Vec<_> = self.opened().values().map(|desk| desk.close()).collect();
        Ok(closed.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }
}
