//! Pure: changes a JavaScript file so that the driver can leave out each statement at its top, and
//! can see each name that it defines. No line moves.

use tree_sitter::Node;

use super::definitions::Definitions;
use crate::base::disk::names::beside;
use crate::syntax::{children, parse};

/// These run nothing of the student's as the file is loaded.
const INERT: &[&str] = &[
    "comment",
    "hash_bang_line",
    "import_statement",
    "empty_statement",
    "function_declaration",
    "generator_function_declaration",
    "class_declaration",
    "arrow_function",
    "function_expression",
    "generator_function",
    "class",
    "string",
    "number",
];

pub(super) fn guarded_files(definitions: &Definitions) -> Vec<(String, String)> {
    let mut files: Vec<(String, String)> = Vec::new();
    for (number, source) in definitions.0.iter().enumerate() {
        let Some(tree) = parse("javascript", &source.text).filter(|it| !it.root_node().has_error())
        else {
            continue;
        };
        let statements = children(tree.root_node());
        let mut inserts = Vec::new();
        statements.iter().for_each(|it| guard(*it, number, &source.text, &mut inserts));
        let mut text = source.text.clone();
        inserts.into_iter().rev().for_each(|(at, insert)| text.insert_str(at, &insert));
        let name = serde_json::Value::from(source.name.as_str());
        text += &format!("\n;homeplate_offer({name}, (homeplate_name) => eval(homeplate_name));\n");
        files.push((source.name.clone(), text));
        // Only newer versions of Node tell a module by its text.
        let is_a_module = statements
            .iter()
            .any(|it| matches!(it.kind(), "import_statement" | "export_statement"));
        let settings = beside(&source.name, "package.json");
        if is_a_module
            && source.name.ends_with(".js")
            && files.iter().all(|(name, _)| *name != settings)
        {
            files.push((settings, r#"{"type": "module"}"#.to_owned()));
        }
    }
    files
}

/// `inserts` stay in the order of their places.
fn guard(node: Node, file: usize, text: &str, inserts: &mut Vec<(usize, String)>) {
    let opening = |node: Node| {
        let (wait, kind) = if awaits(node, 0) { ("await ", "async ") } else { ("", "") };
        format!("{wait}homeplate_load(\"{file}:{}\", {kind}() => ", node.start_byte())
    };
    let is_a_directive = || {
        node.kind() == "expression_statement" && text[node.byte_range()].starts_with(['"', '\''])
    };
    match node.kind() {
        "export_statement" => node
            .child_by_field_name("declaration")
            .into_iter()
            .for_each(|it| guard(it, file, text, inserts)),
        "lexical_declaration" | "variable_declaration" => {
            for declarator in children(node) {
                let Some(value) = declarator
                    .child_by_field_name("value")
                    .filter(|it| !INERT.contains(&it.kind()))
                else {
                    continue;
                };
                let is_taken_apart = declarator
                    .child_by_field_name("name")
                    .is_some_and(|it| it.kind() != "identifier");
                inserts.push((value.start_byte(), format!("({}(", opening(value))));
                inserts.push((
                    value.end_byte(),
                    if is_taken_apart { ")) ?? [])" } else { ")))" }.to_owned(),
                ));
            }
        }
        kind if INERT.contains(&kind) || is_a_directive() => {}
        _ => inserts.extend([
            (node.start_byte(), format!(";{}{{ ", opening(node))),
            (node.end_byte(), " });".to_owned()),
        ]),
    }
}

/// Outside any function of its own.
fn awaits(node: Node, depth: usize) -> bool {
    let is_its_own = node.kind().contains("function") || node.kind() == "method_definition";
    let mut cursor = node.walk();
    node.kind() == "await"
        || (!is_its_own
            && depth < 200
            && node.children(&mut cursor).any(|it| awaits(it, depth + 1)))
}
