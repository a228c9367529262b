//! What an import, an `#include` or a `require` brings in.

use lazy_regex::{regex, regex_captures};
use tree_sitter::Node;

use super::line_of;

#[derive(Clone, Debug)]
pub struct Import {
    /// The module, and the member if one is named: `math`, `math.pow`, `stdio.h`.
    pub path: String,
    /// The name by which the file knows it. `None` where it brings names that are not listed.
    pub binds: Option<String>,
    pub line: u32,
}

pub fn imports_in(node: Node, text: &str) -> Vec<Import> {
    let import = |path: &str, binds: Option<&str>| Import {
        path: path.trim_start_matches("node:").trim_start_matches(['.', '/']).to_owned(),
        binds: binds.map(String::from),
        line: line_of(node),
    };
    let field = |name: &str| node.child_by_field_name(name).map(|it| &text[it.byte_range()]);
    let unquoted =
        |name: &str| field(name).map(|it| it.trim_matches(['"', '\'', '<', '>', '(', ')']));
    let own = &text[node.byte_range()];
    let members = |module: &str, list: &str| {
        let each = regex!(r"([\w$]+)(?:\s*(?:\bas\b|:)\s*([\w$]+))?").captures_iter(list);
        let member = |it: regex::Captures| {
            import(
                &format!("{module}.{}", &it[1]),
                it.get(2).or(it.get(1)).map(|name| name.as_str()),
            )
        };
        each.map(member).collect::<Vec<_>>()
    };
    let of_a_script = |module: &str, names: &str| {
        let (whole, list) = names.split_once('{').unwrap_or((names, ""));
        let whole = regex!(r"[\w$]+").find_iter(whole).last().map(|name| name.as_str());
        let module_too = (whole.is_some() || list.is_empty()).then(|| import(module, whole));
        module_too.into_iter().chain(members(module, list)).collect()
    };
    match node.kind() {
        "preproc_include" => Vec::from_iter(unquoted("path").map(|path| import(path, None))),
        "import_statement" if let Some(module) = unquoted("source") => {
            let names = node.named_child(0).filter(|it| it.kind() == "import_clause");
            of_a_script(module, names.map_or("", |it| &text[it.byte_range()]))
        }
        "import_from_statement" => {
            let (module, list) = (
                field("module_name").unwrap_or_default(),
                own.split_once("import ").map_or("", |(_, list)| list),
            );
            if list.trim() == "*" {
                vec![import(module, None)]
            } else {
                members(module, &regex!("#.*").replace_all(list, ""))
            }
        }
        "import_statement" | "import_declaration" | "import" if node.is_named() => {
            let is_python = node.kind() == "import_statement";
            let each = own.trim_start_matches("import").split(',');
            let one = |part: &str| {
                let (_, path, all, alias) = regex_captures!(
                    r"^\s*(?:static\s+)?(\w+(?:\.\w+)*)(\.\*)?(?:\s+as\s+(\w+))?",
                    part
                )?;
                let usual =
                    if is_python { path.split('.').next() } else { path.rsplit('.').next() };
                Some(import(
                    path,
                    Some(alias).filter(|it| !it.is_empty()).or(usual).filter(|_| all.is_empty()),
                ))
            };
            each.filter_map(one).collect()
        }
        "call" | "call_expression"
            if matches!(
                field("function"),
                Some("require" | "import" | "__import__" | "importlib.import_module")
            ) =>
        {
            let names = node.parent().and_then(|it| {
                it.child_by_field_name("name").filter(|_| it.kind() == "variable_declarator")
            });
            of_a_script(
                unquoted("arguments").unwrap_or_default(),
                names.map_or("", |it| &text[it.byte_range()]),
            )
        }
        // A class of the JVM can be named in full, with no import.
        "scoped_type_identifier" | "field_access" | "navigation_expression" => {
            let full = regex_captures!(r"^(?:javax?|kotlin)(?:\.[a-z]\w*)+\.([A-Z]\w*)$", own);
            Vec::from_iter(full.map(|(path, name)| import(path, Some(name))))
        }
        _ => Vec::new(),
    }
}
