//! `-- COMMAND`: a program that the caller names, run in the copy of the submission.

use std::path::{Path, PathBuf};

use super::runnable::COPY;
use super::{Builder, Runnable};
use crate::assignment::model::COMMAND;
use crate::base::error::{Error, Result};
use crate::base::language::text;

pub fn given_command(builder: &Builder, command: &[String]) -> Result<Runnable> {
    let (name, arguments) =
        command.split_first().ok_or_else(|| Error::usage("no command follows `--`"))?;
    let in_copy = |path: &Path| {
        let path = dunce::canonicalize(path).ok()?;
        let file = builder.submission.files.iter().find(|file| file.path == path)?;
        Some(format!("{COPY}/{}", file.name))
    };
    let is_path = Path::new(name).components().count() > 1;
    let tool = builder.assignment.tools.values().find(|tool| {
        tool.names.first() == Some(name) || (tool.names.contains(name) && !tool.locate.is_empty())
    });
    let program: Option<PathBuf> = match tool.and_then(|tool| builder.tools.find(tool, COMMAND)) {
        Some(found) => Some(found.program),
        None if is_path => [PathBuf::from(name), builder.submission.root.join(name)]
            .into_iter()
            .find(|path| path.is_file())
            .and_then(|path| std::path::absolute(path).ok()),
        None => which::which(name)
            .ok()
            .or_else(|| Some(builder.submission.root.join(name)).filter(|path| path.is_file())),
    };
    let program = program.ok_or_else(|| {
        Error::Usage(text!(
            "the command `{name}` was not found",
            "`{name}` 명령을 찾을 수 없습니다"
        ))
    })?;
    let mut setting = builder.setting_for_anything(std::slice::from_ref(&program));
    // A virtual environment's interpreter is a link, and finds its packages beside the link.
    if let Some(prefix) =
        program.ancestors().nth(2).filter(|prefix| prefix.join("pyvenv.cfg").is_file())
    {
        setting.allow(prefix);
    }
    let mut filled =
        vec![in_copy(&program).unwrap_or_else(|| program.to_string_lossy().into_owned())];
    for argument in arguments {
        // The caller's own words may name files outside the submission.
        let path = Path::new(argument);
        let is_outside = path.is_absolute()
            || !builder.submission.root.join(path).exists()
            || argument.starts_with("..");
        let named =
            dunce::canonicalize(path).ok().filter(|found| is_outside && found.parent().is_some());
        filled.push(match named {
            Some(found) => in_copy(&found).unwrap_or_else(|| {
                setting.allow(&found);
                found.to_string_lossy().into_owned()
            }),
            None => argument.clone(),
        });
    }
    Ok(builder.bare(COMMAND, filled, setting))
}
