//! How one job reads and writes the history: directly, or ahead of its turn as a draft.
//!
//! A draft works on a copy, and keeps each thing that it did with the answer that it got. In its
//! turn, all that is done again on the real history. If every answer is the same, playing the job
//! then would have come to just this.

use std::cell::RefCell;

use super::history::{History, SharedHistory};

/// Does one thing again, and tells whether the answer is the same.
type Entry<'a> = Box<dyn Fn(&mut History) -> bool + Send + 'a>;

pub enum Notebook<'a> {
    Direct(&'a SharedHistory),
    Draft(Box<RefCell<(History, Vec<Entry<'a>>)>>),
}

impl<'a> Notebook<'a> {
    pub fn draft_of(history: &SharedHistory) -> Self {
        Self::Draft(Box::new(RefCell::new((history.open().clone(), Vec::new()))))
    }

    pub fn consult<T: Clone + PartialEq + Send + 'a>(
        &self,
        act: impl Fn(&mut History) -> T + Send + 'a,
    ) -> T {
        match self {
            Self::Direct(history) => act(&mut history.open()),
            Self::Draft(draft) => {
                let (copy, entries) = &mut *draft.borrow_mut();
                let answer = act(copy);
                let expected = answer.clone();
                entries.push(Box::new(move |history| act(history) == expected));
                answer
            }
        }
    }

    /// A draft that waits for its turn needs only its entries.
    pub fn closed(mut self) -> Self {
        if let Self::Draft(draft) = &mut self {
            draft.get_mut().0 = History::default();
        }
        self
    }

    /// Returns false, with the history as it was, if the draft rests on an answer that has changed.
    pub fn enter(self, history: &SharedHistory) -> bool {
        let Self::Draft(draft) = self else { return true };
        let mut changed = history.open().clone();
        let holds = draft.into_inner().1.iter().all(|entry| entry(&mut changed));
        if holds {
            *history.open() = changed;
        }
        holds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_is_entered_only_if_what_it_read_still_holds() {
        let history = SharedHistory::new(History::default());
        let drafts = [0, 1].map(|_| {
            let draft = Notebook::draft_of(&history);
            draft.consult(|history| history.investigations += 1);
            draft.consult(|history| history.investigations < 2);
            draft
        });
        assert_eq!(drafts.map(|draft| draft.enter(&history)), [true, false]);
        assert_eq!(history.open().investigations, 1);
    }
}
