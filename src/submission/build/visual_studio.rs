//! Lets C and C++ that were written in Visual Studio build with the compilers of other systems.

use std::fs;
use std::path::Path;

use lazy_regex::{Lazy, Regex, lazy_regex, regex};

use crate::base::error::{Context, Result};

const ALWAYS: &str = "visual_studio.h";
const LENIENT: &str = "lenient.h";
pub const HEADERS: [(&str, &str); 5] = [
    (ALWAYS, include_str!("visual_studio/visual_studio.h")),
    (LENIENT, include_str!("visual_studio/lenient.h")),
    ("scanf_s.h", include_str!("visual_studio/scanf_s.h")),
    ("windows.h", include_str!("visual_studio/windows.h")),
    ("conio.h", include_str!("visual_studio/conio.h")),
];
/// What programs use of these is in the header that is always included.
const COVERED: [&str; 9] = [
    "process.h",
    "tchar.h",
    "stdafx.h",
    "pch.h",
    "io.h",
    "crtdbg.h",
    "corecrt.h",
    "sdkddkver.h",
    "malloc.h",
];
static SIGNS: Lazy<Regex> = lazy_regex!(
    r#"(?-u)\w_s\s*\(|\bvoid\s+main\b|\b(?:_?itoa|_?str(?:rev|upr|lwr|n?icmp|cmpi)|_strdup|_countof|__int64|__m(?:ax|in))\b|\bsystem\s*\(|rewind\s*\(\s*stdin|include\s*[<"](?:\w*[A-Z]|(?:windows|conio|process|tchar|stdafx|pch|io|crtdbg|corecrt|malloc)\.h)"#
);
/// The headers rename what a compiler's messages then speak of.
pub const PREFIX: &str = "homeplate_";

/// Compiler options: those that this program seems to need, and those for a second try.
pub struct Options {
    pub needed: Vec<String>,
    pub lenient: Vec<String>,
}

/// Writes the headers into `folder`. `entry` is the part of `source` that holds `main`.
pub fn install(folder: &Path, source: &str, entry: &str) -> Result<Options> {
    let (includes, void_main) = (
        regex!(r#"(?-u)include\s*[<"](\w+(?:\.\w+)?)[>"]"#),
        regex!(r"(?m-u)^[ \t]*void\s+(?:_t)?main\s*(\([\w\s,*\[\]]*\))"),
    );
    let mut headers: Vec<(String, String)> = Vec::new();
    for name in includes.captures_iter(source).map(|groups| groups[1].to_owned()) {
        let lower = name.to_lowercase();
        headers.extend((lower != name).then(|| (name, format!("#include <{lower}>\n"))));
    }
    // These come last, for a file system that ignores case.
    headers.extend(COVERED.map(|name| (name.to_owned(), String::new())));
    headers.extend(HEADERS.map(|(name, text)| (name.to_owned(), text.to_owned())));
    fs::create_dir_all(folder).writing(folder)?;
    for (name, text) in headers {
        fs::write(folder.join(name), text).writing(folder)?;
    }
    let place = |name: &str| folder.join(name).to_string_lossy().into_owned();
    let mut options: Vec<String> = (void_main.captures(entry).into_iter())
        .map(|groups| format!("-DHOMEPLATE_VOID_MAIN={}", groups[1].replace(['\r', '\n'], " ")))
        .collect();
    // On Windows the compiler has these headers itself.
    if !cfg!(windows) {
        options.extend(["-idirafter".to_owned(), place("")]);
    }
    options.extend(["-include".to_owned(), place(ALWAYS)]);
    let needed = if SIGNS.is_match(source) { options.clone() } else { Vec::new() };
    options.extend(["-include".to_owned(), place(LENIENT)]);
    Ok(Options { needed, lenient: options })
}
