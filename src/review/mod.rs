//! `homeplate review`: the class page as a server on this machine. The async runtime stays in `server`.

mod desk;
mod play;
mod server;
mod writer;

use std::path::Path;
use std::sync::Arc;

use self::desk::Desk;
pub use self::play::MakeGrader;
use self::writer::Writer;
use crate::base::error::Result;
use crate::class::Marking;

pub struct Review(Arc<Desk>);

impl Review {
    pub fn open(results: &Path, grader: MakeGrader) -> Result<Self> {
        let (marking, outputs) = Marking::open(results)?;
        let writer = Writer::start(outputs, marking.ledger.revision());
        Ok(Self(Arc::new(Desk::new(results, marking, writer, grader))))
    }

    /// Until Ctrl-C. `announce` gets the address. Returns what the instructor should know.
    pub fn serve(self, announce: impl FnOnce(&str)) -> Result<Vec<String>> {
        server::serve(self.0.clone(), announce)?;
        self.0.close()
    }
}
