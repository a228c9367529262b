//! Writes a set of new files, or none of them if one would replace something.

use std::fs;
use std::path::Path;

use super::output;
use crate::base::disk;
use crate::base::error::{Context, Error, Result};

#[derive(Default)]
pub struct NewFiles(Vec<(String, Vec<u8>, bool)>);

impl NewFiles {
    pub fn add(&mut self, name: &str, contents: impl Into<Vec<u8>>) {
        let contents = contents.into();
        let is_a_program = contents.starts_with(b"#!") || contents.starts_with(b"\x7fELF");
        self.0.push((name.to_owned(), contents, is_a_program));
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        for (name, contents, _) in &self.0 {
            let path = folder.join(name);
            if path.symlink_metadata().is_ok() && fs::read(&path).ok().as_ref() != Some(contents) {
                return Err(Error::usage(format!(
                    "{} already exists, and is never overwritten. Nothing was written",
                    path.display()
                )));
            }
        }
        for (name, contents, is_a_program) in &self.0 {
            let path = folder.join(name);
            disk::write_atomically(&path, contents)?;
            if *is_a_program {
                disk::make_executable(&path).writing(&path)?;
            }
            output::print(&format!(
                "wrote {}\n",
                path.strip_prefix(".").unwrap_or(&path).display()
            ))?;
        }
        Ok(())
    }
}
