//! Where a source brings a variable into being, and where it changes one.

use lazy_regex::{regex, regex_is_match};
use tree_sitter::Node;

use super::children;

pub struct Declared<'a> {
    pub name: &'a str,
    /// The words of its type, or else of the value that it starts with.
    pub kind: &'a str,
    pub value: Option<Node<'a>>,
}

impl Declared<'_> {
    /// A container that starts with nothing in it is of use only if something changes it.
    pub fn starts_blank(&self, declarator: &str, text: &str) -> bool {
        match self.value.map(|value| &text[value.byte_range()]) {
            None => {
                declarator.contains('[')
                    || regex_is_match!(r"\b(vector|map|set|list|deque|queue|stack)\b", self.kind)
            }
            Some(value) => regex_is_match!(
                r"^(\[\s*\]|\{\s*0?\s*\}|\[\s*(0|None)\s*\]\s*\*.*|new \w+(\[[^\]]+\])+|(new )?(list|dict|set|deque|\w*(List|Map|Set|Deque|Queue|Stack|Builder)(Of)?)(<.*>)?\(\)|(new )?\w*Array\(\w*\))$",
                value
            ),
        }
    }
}

/// The names that this node declares. In Python, an assignment does.
pub fn declared_by<'a>(node: Node<'a>, text: &'a str) -> Vec<Declared<'a>> {
    let field = |name: &str| node.child_by_field_name(name);
    let of_kind =
        |node: Node<'a>, kind: &str| children(node).into_iter().find(|it| it.kind() == kind);
    let type_of = |node: Option<Node<'a>>| node.and_then(|it| it.child_by_field_name("type"));
    let parent = || node.parent();
    let (names, typed, value) = match node.kind() {
        "variable_declarator" => (field("name"), type_of(parent()), field("value")),
        "assignment" if field("operator").is_none() => {
            (field("left"), field("type"), field("right"))
        }
        "for_statement" | "for_in_clause" | "for_in_statement" => (field("left"), None, None),
        "formal_parameter"
        | "enhanced_for_statement"
        | "default_parameter"
        | "typed_default_parameter"
        | "named_expression" => (field("name"), field("type"), None),
        "parameters"
        | "formal_parameters"
        | "lambda_parameters"
        | "inferred_parameters"
        | "as_pattern_target" => (Some(node), None, None),
        "arrow_function" => (field("parameter"), None, None),
        "property_declaration" => {
            let variable = of_kind(node, "variable_declaration");
            let value = children(node).pop().filter(|last| Some(*last) != variable);
            (
                variable.and_then(|it| it.named_child(0)),
                variable.and_then(|it| it.named_child(1)),
                value,
            )
        }
        "variable_declaration"
            if parent().is_some_and(|it| it.kind() == "property_declaration") =>
        {
            return Vec::new();
        }
        "parameter" | "class_parameter" | "typed_parameter" | "variable_declaration" => {
            let name = of_kind(node, "identifier");
            (name, name.and_then(|it| it.next_named_sibling()), None)
        }
        _ if is_a_c_declarator(node) => {
            let mut inner = node;
            while let Some(next) = inner.child_by_field_name("declarator").or(inner.named_child(0))
            {
                inner = next;
            }
            (Some(inner), type_of(parent()), field("value"))
        }
        _ => return Vec::new(),
    };
    let kind = typed.or(value).map_or("", |it| &text[it.byte_range()]);
    let is_a_list = |it: &Node| regex_is_match!("(pattern|parameters|list|target)$", it.kind());
    let each =
        names.into_iter().flat_map(|it| if is_a_list(&it) { children(it) } else { vec![it] });
    let plain = each.filter(|it| it.child_count() == 0 && it.kind().contains("identifier"));
    plain.map(|name| Declared { name: &text[name.byte_range()], kind, value }).collect()
}

fn is_a_c_declarator(node: Node) -> bool {
    let is_a_prototype = || {
        std::iter::successors(Some(node), |it| it.child_by_field_name("declarator"))
            .any(|it| it.kind() == "function_declarator")
    };
    let declares = |parent: Node| {
        ["declaration", "parameter_declaration", "field_declaration", "for_range_loop"]
            .contains(&parent.kind())
            && parent.children_by_field_name("declarator", &mut parent.walk()).any(|it| it == node)
    };
    (node.kind().ends_with("declarator") || node.kind().ends_with("identifier"))
        && node.parent().is_some_and(declares)
        && !is_a_prototype()
}

/// What this node assigns to, counts up, deletes or takes the address of: each as its leading names,
/// and whether that is the whole of it.
pub fn changed_by<'a>(node: Node, text: &'a str) -> Vec<(Vec<&'a str>, bool)> {
    let own = &text[node.byte_range()];
    let target = match node.kind() {
        "assignment"
        | "augmented_assignment"
        | "assignment_expression"
        | "augmented_assignment_expression"
        | "update_expression"
        | "delete_statement" => node.named_child(0),
        "unary_expression"
            if ["++", "--"].iter().any(|step| own.starts_with(step) || own.ends_with(step)) =>
        {
            node.named_child(0)
        }
        "pointer_expression" if own.starts_with('&') && !own.contains('[') => node.named_child(0),
        _ => None,
    };
    let each = target
        .into_iter()
        .flat_map(|it| if it.kind() == "pattern_list" { children(it) } else { vec![it] });
    let names = |target: Node| {
        let whole = &text[target.byte_range()];
        let leading = regex!(r"[\w$]+").find_iter(whole.split('[').next().unwrap_or(whole));
        (leading.take(3).map(|name| name.as_str()).collect(), target.child_count() == 0)
    };
    each.map(names).collect()
}
