//! Pure: parses source text, for what a search of the text cannot tell.

mod definitions;
mod imports;
mod outline;
mod unit_tests;
mod variables;

pub use definitions::{Definition, definitions, package_of};
pub use imports::Import;
pub use outline::{CallSite, Construct, Outline, PartKind, SourcePart, outline};
use tree_sitter::{Node, Parser, Tree};
pub use unit_tests::{Role, TestPart, needs_pytest, test_parts};

/// `None` for a toolchain whose language has no grammar here.
pub fn parse(language: &str, text: &str) -> Option<Tree> {
    let grammar = match language {
        "python" => tree_sitter_python::LANGUAGE,
        "javascript" => tree_sitter_javascript::LANGUAGE,
        "c" => tree_sitter_c::LANGUAGE,
        "cpp" => tree_sitter_cpp::LANGUAGE,
        "java" => tree_sitter_java::LANGUAGE,
        "kotlin" => tree_sitter_kotlin_ng::LANGUAGE,
        _ => return None,
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).ok()?;
    parser.parse(text, None)
}

pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

/// Counted from 1.
pub fn line_of(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}
