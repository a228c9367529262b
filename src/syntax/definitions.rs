//! The names that a file offers to other code.

use std::ops::Range;

use tree_sitter::Node;

use super::{children, line_of, parse};

/// What holds definitions and is none itself. A file that does not parse still shows most of them.
const AROUND: &[&str] = &[
    "ERROR",
    "export_statement",
    "decorated_definition",
    "expression_statement",
    "template_declaration",
    "linkage_specification",
    "declaration_list",
    "preproc_if",
    "preproc_ifdef",
    "preproc_else",
    "lexical_declaration",
    "variable_declaration",
    "class_body",
    "enum_body",
    "enum_body_declarations",
    "interface_body",
    "enumerator_list",
    "field_declaration_list",
];
const DEEPEST: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub name: String,
    pub line: u32,
    /// The class that it is a member of.
    pub owner: Option<String>,
    /// A member that is named through its class, and needs no object.
    pub is_static: bool,
    /// Where its `private` stands.
    pub private: Option<Range<usize>>,
    /// What stands between its braces.
    pub body: Option<Range<usize>>,
}

pub fn definitions(language: &str, text: &str) -> Vec<Definition> {
    let mut found = Vec::new();
    if let Some(tree) = parse(language, text) {
        children(tree.root_node())
            .into_iter()
            .for_each(|node| collect(node, text, None, 0, &mut found));
    }
    found
}

pub fn package_of(text: &str) -> Option<&str> {
    lazy_regex::regex_captures!(r"(?m)^\s*package\s+([\w.`]+)", text).map(|(_, name)| name)
}

fn collect(node: Node, text: &str, owner: Option<&str>, depth: usize, found: &mut Vec<Definition>) {
    let names = names_of(node, text, owner.is_some());
    let modifiers = children(node).into_iter().find(|child| child.kind() == "modifiers");
    let modifier = |word: &str| {
        let all = modifiers?;
        all.children(&mut all.walk()).map(|it| it.byte_range()).find(|at| text[at.clone()] == *word)
    };
    let body = node
        .child_by_field_name("body")
        .or(children(node).into_iter().find(|it| it.kind() == "function_body"));
    let is_in_braces = |body: &Node| {
        text[body.byte_range()].starts_with('{') && text[body.byte_range()].ends_with('}')
    };
    let body = body.filter(is_in_braces).map(|it| it.start_byte() + 1..it.end_byte() - 1);
    let is_a_type = ["record_declaration", "enum_declaration", "interface_declaration"];
    found.extend(names.iter().map(|name| Definition {
        name: text[name.byte_range()].to_owned(),
        line: line_of(*name),
        owner: owner.map(String::from),
        is_static: modifier("static").is_some() || is_a_type.contains(&node.kind()),
        private: modifier("private"),
        body: body.clone(),
    }));
    let is_a_class = ["class", "object", "struct", "record", "interface", "enum_declaration"];
    let is_a_class = is_a_class.iter().any(|word| node.kind().starts_with(word));
    let inner = match names.first() {
        _ if depth > DEEPEST => return,
        Some(name) if is_a_class => {
            let name = &text[name.byte_range()];
            let whole = owner.map_or(name.to_owned(), |owner| format!("{owner}.{name}"));
            let is_a_body =
                |child: &Node| child.kind() == "block" || AROUND.contains(&child.kind());
            let members = children(node).into_iter().filter(is_a_body).flat_map(children);
            return members.for_each(|it| collect(it, text, Some(&whole), depth + 1, found));
        }
        _ if AROUND.contains(&node.kind()) || node.kind() == "enum_specifier" => children(node),
        _ => Vec::from_iter(
            node.child_by_field_name("type").filter(|it| it.kind().ends_with("_specifier")),
        ),
    };
    inner.into_iter().for_each(|child| collect(child, text, owner, depth + 1, found));
}

fn names_of<'a>(node: Node<'a>, text: &str, is_a_member: bool) -> Vec<Node<'a>> {
    let field = |name: &str| node.child_by_field_name(name);
    let named = match node.kind() {
        // A prototype or an `extern` defines nothing.
        "declaration" if text[node.byte_range()].starts_with("extern") => Vec::new(),
        "function_definition" | "declaration" | "type_definition" | "field_declaration"
            if field("name").is_none() =>
        {
            let is_a_prototype = node.kind() == "declaration" && !is_a_member;
            let all: Vec<Node> =
                node.children_by_field_name("declarator", &mut node.walk()).collect();
            all.into_iter().filter_map(|it| declared(it, is_a_prototype)).collect()
        }
        "struct_specifier" | "class_specifier" | "enum_specifier" if field("body").is_none() => {
            Vec::new()
        }
        "property_declaration" => {
            let variable =
                children(node).into_iter().find(|it| it.kind() == "variable_declaration");
            Vec::from_iter(variable.and_then(|it| it.named_child(0)))
        }
        // In JavaScript, `exports.total = …` too.
        "assignment" | "assignment_expression" => {
            let left = field("left").map(|it| it.child_by_field_name("property").unwrap_or(it));
            left.iter().flat_map(|it| [vec![*it], children(*it)].concat()).collect()
        }
        kind if kind.starts_with("import") => Vec::new(),
        _ => Vec::from_iter(field("name")),
    };
    named
        .into_iter()
        .filter(|name| name.kind().ends_with("identifier") && name.child_count() == 0)
        .collect()
}

/// The name within C's stars, brackets and parameters.
fn declared(declarator: Node, unless_a_function: bool) -> Option<Node> {
    let mut node = declarator;
    while node.named_child_count() > 0 {
        if unless_a_function && node.kind() == "function_declarator" {
            return None;
        }
        let field = node.child_by_field_name("declarator").or(node.child_by_field_name("name"));
        node = field.or(node.named_child(0))?;
    }
    Some(node)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_shows_its_functions_types_and_constants() {
        for (language, text, wanted) in [
            (
                "python",
                "import os\nA, B = 1, 2\n@x\ndef f():\n    y = 1\nclass C:\n    def m(self): pass\n",
                "A B f C C.m",
            ),
            (
                "javascript",
                "export const a = () => 1, b = 2;\nfunction f() { let y }\nclass C { m() {} }\nexports.g = 1",
                "a b f C C.m g",
            ),
            (
                "c",
                "#define N 3\nint p(int);\nstatic char *f(void) { int y; }\ntypedef struct n { int v; } T;\nint t[3] = {0};\nenum { E };",
                "N f T n n.v t E",
            ),
            (
                "cpp",
                "template <class T> T &f(T &x) { return x; }\nclass C { int m(); };\nint C::m() { return 1; }",
                "f C C.m m",
            ),
            (
                "java",
                "class C { private static int f() { int y; } static final int N = 1; record R() {} }",
                "C C.f C.N C.R",
            ),
            (
                "kotlin",
                "private fun f() { val y = 1 }\nconst val N = 1\nclass C(val a: Int) {\n  fun m() = 1\n}\nobject O\n",
                "f N C C.m O",
            ),
        ] {
            let whole = |it: &Definition| {
                it.owner.iter().map(|owner| format!("{owner}.")).collect::<String>() + &it.name
            };
            let found = definitions(language, text);
            assert_eq!(found.iter().map(whole).collect::<Vec<_>>().join(" "), wanted);
            assert_eq!(
                found.iter().any(|it| it.private.is_some()),
                text.contains("private"),
                "{language}"
            );
        }
    }
}
