//! Builds a C or C++ program so that it reports each misuse of memory.

use std::fs;

use crate::assignment::model::Toolchain;
use crate::base::disk::listing::File;
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Context, Result};
use crate::process::SANITIZER_VARIABLE;
use crate::submission::builder::Builder;
use crate::submission::entry::Candidate;
use crate::submission::files::Submission;
use crate::submission::runnable::{COPY, Prepared};

const LEAKS: &str = "homeplate_leaks.c";
/// An optimiser would remove an allocation that is never used. Older sanitizers cannot start at
/// every address that a newer kernel picks, hence `-no-pie`.
const FLAGS: &str = "-g1 -O0 -fsanitize=address -fno-omit-frame-pointer -fno-builtin -U_FORTIFY_SOURCE -no-pie -Wl,--wrap=exit";
/// The kit is loaded before the sanitizer, and the C library keeps no frame pointers.
const OPTIONS: &str = "detect_leaks=0:symbolize=0:color=never:print_legend=0:verify_asan_link_order=0:\
fast_unwind_on_malloc=0:quarantine_size_mb=32:allocator_may_return_null=1:detect_odr_violation=0:\
detect_stack_use_after_return=0";

impl Builder<'_> {
    pub(in crate::submission) fn prepare_sanitized(
        &self,
        candidate: &Candidate,
        toolchain: &Toolchain,
    ) -> Result<Prepared> {
        let (scratch, text) = (Scratch::new()?, include_str!("leaks.c"));
        let ours = File {
            name: LEAKS.to_owned(),
            path: scratch.path().join(LEAKS),
            bytes: text.len() as u64,
        };
        fs::write(&ours.path, text).writing(&ours.path)?;
        let files = [&self.submission.files[..], &[ours]].concat();
        let builder =
            Builder { submission: &Submission { files, ..self.submission.clone() }, ..*self };
        let more = [format!("-fdebug-prefix-map={COPY}=."), LEAKS.to_owned()];
        let mut flags: Vec<String> = FLAGS.split(' ').map(String::from).chain(more).collect();
        // With these calls, leaks.c sees what a test's lines are given.
        let has_lines = self.assignment.tests.iter().any(|test| test.code.is_some());
        flags.extend(has_lines.then(|| "-finstrument-functions".to_owned()));
        Ok(builder.prepare_sources(candidate, toolchain, &flags)?.map(|mut runnable| {
            runnable.files.retain(|file| file.name != LEAKS);
            runnable.setting.environment.push((SANITIZER_VARIABLE.to_owned(), OPTIONS.to_owned()));
            runnable.sanitized_runs = self.sanitized_runs.cloned();
            runnable
        }))
    }
}
