//! `homeplate review`: the class page as a server on this machine. The async runtime stays in `server`.

mod desk;
mod desks;
mod play;
mod server;
mod writer;

use std::path::Path;
use std::sync::Arc;

use self::desks::Desks;
pub use self::play::MakeGrader;

use crate::base::error::Result;

pub struct Review(Arc<Desks>);

impl Review {
    pub fn open(results: &Path, grader: MakeGrader) -> Result<Self> {
        Ok(Self(Arc::new(Desks::open(results, grader)?)))
    }

    /// Until Ctrl-C. `announce` gets the address. Returns what the instructor should know.
    pub fn serve(self, announce: impl FnOnce(&str)) -> Result<Vec<String>> {
        server::serve(self.0.clone(), announce)?;
        self.0.close()
    }
}
