//! feedback.zip, with the names by which Canvas's and Moodle's bulk uploads find each student.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::base::error::{Context, Result};
use crate::report::class::feedback;
use crate::report::{ClassResults, Layout};

/// `None` for other platforms. Those without a grade are left out.
pub fn feedback_zip(results: &ClassResults, warnings: &mut Vec<String>) -> Result<Option<Vec<u8>>> {
    let Some(layout @ (Layout::Canvas | Layout::Moodle)) = results.layout else { return Ok(None) };
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for graded in results.submissions.iter().filter(|graded| graded.grade().is_some()) {
        let Some(name) = &graded.upload else {
            warnings.push(format!(
                "feedback.zip has nothing for {}, as the platform could not place it",
                graded.id
            ));
            continue;
        };
        // Canvas shows it under the name of the student's own file, so it must read well as any file.
        let text = if layout == Layout::Canvas {
            feedback::feedback_text(graded)
        } else {
            feedback::feedback_page(graded)?
        };
        zip.start_file(name, SimpleFileOptions::default()).doing("write feedback.zip")?;
        zip.write_all(text.as_bytes()).doing("write feedback.zip")?;
    }
    Ok(Some(zip.finish().doing("write feedback.zip")?.into_inner()))
}
