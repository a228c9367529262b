//! A file as its parts: functions, classes, global variables and the rest, each with what it does.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use lazy_regex::{Lazy, Regex, lazy_regex, regex, regex_captures, regex_is_match};
use tree_sitter::Node;

use super::imports::{Import, imports_in};
use super::variables::{changed_by, declared_by};
use super::{children, line_of, parse};

/// Finding a node's parent costs its depth. What lies deeper counts as unreadable.
const DEEPEST: usize = 400;
/// Where a function that is named and not called is handed on, to be called later.
const HANDS_ON: &[&str] = &[
    "assignment",
    "assignment_expression",
    "variable_declarator",
    "init_declarator",
    "keyword_argument",
    "argument_list",
    "arguments",
    "default_parameter",
    "pair",
    "list",
    "array",
    "return_statement",
    "pointer_expression",
];
static WORK: Lazy<Regex> = lazy_regex!(
    r"binary|comparison|boolean_operator|subscript|array_access|index_expression|assignment|^if_|^when_|switch|conditional|ternary|^attribute$|field_access|field_expression|member_expression|navigation|update_|interpolation"
);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Construct {
    Recursion,
    Loop,
    For,
    While,
    Comprehension,
    Class,
    Try,
    Global,
    Goto,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PartKind {
    /// The statements that stand outside all others.
    #[default]
    Top,
    Function,
    Class,
    Variable,
}

#[derive(Default)]
pub struct SourcePart {
    pub kind: PartKind,
    pub name: String,
    /// The class that it is a member of.
    pub owner: Option<String>,
    /// The part that it stands in.
    pub outer: Option<usize>,
    pub line: u32,
    /// How many arguments it takes, in a language that tells functions apart by that.
    pub takes: Option<RangeInclusive<usize>>,
    /// Its class or the runtime calls it without naming it.
    pub is_implicit: bool,
    pub starts_blank: bool,
    /// For a class, the words in the list of what it extends.
    pub bases: Vec<String>,
    pub constructs: Vec<(Construct, u32)>,
    pub calls: Vec<CallSite>,
    /// Each plain name, with the line of its first use.
    pub names: HashMap<String, u32>,
    pub locals: HashSet<String>,
    /// The leading names of what it changes.
    pub changes: Vec<(Vec<String>, u32)>,
    /// It computes something, its calls aside.
    pub works: bool,
    /// The line of a piece that the parser could not read.
    pub unreadable: Option<u32>,
}

pub struct CallSite {
    /// The name before the dot: empty if that is no name, and `None` without a dot.
    pub of: Option<String>,
    pub name: String,
    /// `None` where it is only named.
    pub arguments: Option<usize>,
    /// It is called here, or handed on as a function could be.
    pub may_run: bool,
    pub line: u32,
}

#[derive(Default)]
pub struct Outline {
    /// The first is the top.
    pub parts: Vec<SourcePart>,
    pub imports: Vec<Import>,
    /// For each variable or field, the words of each type or value that it is given.
    pub kinds: HashMap<String, Vec<String>>,
}

struct Reader<'a> {
    language: &'a str,
    text: &'a str,
    outline: Outline,
    /// The nodes that name what is defined or called, and so are no use of a name.
    spent: HashSet<usize>,
}

pub fn outline(language: &str, text: &str) -> Option<Outline> {
    let tree = parse(language, text)?;
    let outline = Outline { parts: vec![SourcePart::default()], ..Outline::default() };
    let mut reader = Reader { language, text, outline, spent: HashSet::new() };
    let mut waiting = vec![(tree.root_node(), 0, 0)];
    while let Some((node, outer, depth)) = waiting.pop() {
        if node.is_error() || node.is_missing() || depth > DEEPEST {
            reader.outline.parts[outer].unreadable.get_or_insert(line_of(node));
        }
        if let Some(part) = (depth <= DEEPEST).then(|| reader.read(node, outer)).flatten() {
            waiting.extend(children(node).into_iter().rev().map(|child| (child, part, depth + 1)));
        }
    }
    Some(reader.outline)
}

/// The two last names of `a.b.sort` or `std::sort<int>`.
fn last_names(callee: &str) -> Option<(Option<String>, String)> {
    let tail = &callee[callee.ceil_char_boundary(callee.len().saturating_sub(160))..];
    let (_, of, dot, name) = regex_captures!(
        r"(?:([\w$]*)(?:\(\)|\[[^\]]*\]|!!|<[^()]*>)?\s*(\??\.|::|->)\s*)?([\w$]+)\s*(?:<[^()]*>)?$",
        tail
    )?;
    Some(((!dot.is_empty()).then(|| of.to_owned()), name.to_owned()))
}

impl<'a> Reader<'a> {
    fn text_of(&self, node: Node) -> &'a str {
        &self.text[node.byte_range()]
    }

    /// Returns the part that the node's children belong to, unless they are not to be read.
    fn read(&mut self, node: Node<'a>, outer: usize) -> Option<usize> {
        let imports = imports_in(node, self.text);
        let is_an_import = !imports.is_empty() && node.kind().contains("import");
        self.outline.imports.extend(imports);
        // Raising "not implemented" is no work.
        let is_a_stub = regex_is_match!("^(raise|throw)_", node.kind())
            && regex_is_match!("NotImplemented|Unsupported", self.text_of(node));
        if is_an_import || is_a_stub {
            return None;
        }
        let at = self.open_a_definition(node, outer).unwrap_or_else(|| self.declare(node, outer));
        let line = line_of(node);
        let changes = changed_by(node, self.text).into_iter();
        // In Python that makes a local variable, unless there is a `global`.
        let changes = changes.filter(|(_, is_whole)| !is_whole || self.language != "python");
        let changes: Vec<_> = changes
            .map(|(names, _)| (names.into_iter().map(String::from).collect(), line))
            .collect();
        let (calls, construct) = (self.calls(node), self.construct(node));
        let is_a_use =
            regex_is_match!("^(type_|namespace_|shorthand_property_)?identifier$", node.kind())
                && !self.spent.contains(&node.id());
        let name = is_a_use.then(|| self.text_of(node).to_owned());
        let part = &mut self.outline.parts[at];
        part.works |=
            construct.is_some_and(|it| it != Construct::Class) || WORK.is_match(node.kind());
        part.constructs.extend(construct.map(|it| (it, line)));
        part.changes.extend(changes);
        part.calls.extend(calls);
        name.into_iter().for_each(|name| _ = part.names.entry(name).or_insert(line));
        Some(at)
    }

    fn open(&mut self, part: SourcePart, node: Node, outer: usize) -> usize {
        let around = &self.outline.parts[outer];
        let owner = part.owner.or((around.kind == PartKind::Class).then(|| around.name.clone()));
        self.outline.parts.push(SourcePart {
            owner,
            outer: Some(outer),
            line: line_of(node),
            ..part
        });
        self.outline.parts.len() - 1
    }

    fn open_a_definition(&mut self, node: Node, outer: usize) -> Option<usize> {
        let field = |name: &str| node.child_by_field_name(name);
        let is_a_function = |it: &Node| {
            regex_is_match!(
                "^(lambda|arrow_function|function_expression|lambda_expression|lambda_literal)$",
                it.kind()
            )
        };
        let declarator = || {
            std::iter::successors(Some(node), |it| {
                it.child_by_field_name("declarator")
                    .or(it.named_child(0).filter(|_| it.kind() == "reference_declarator"))
            })
            .find(|it| it.kind() == "function_declarator")
        };
        let (kind, name) = match node.kind() {
            "function_definition" => (
                PartKind::Function,
                field("name").or_else(|| declarator()?.child_by_field_name("declarator"))?,
            ),
            "function_declaration"
            | "generator_function_declaration"
            | "method_definition"
            | "method_declaration"
            | "constructor_declaration"
            | "preproc_def"
            | "preproc_function_def" => (PartKind::Function, field("name")?),
            "class_definition"
            | "class_declaration"
            | "record_declaration"
            | "object_declaration"
            | "enum_declaration"
            | "interface_declaration" => (PartKind::Class, field("name")?),
            "class_specifier" | "struct_specifier" if self.language == "cpp" => {
                (PartKind::Class, field("body").and(field("name"))?)
            }
            "variable_declarator"
            | "assignment"
            | "assignment_expression"
            | "pair"
            | "init_declarator" => {
                field("value").or(field("right")).filter(is_a_function)?;
                (PartKind::Function, node.named_child(0)?)
            }
            _ => return None,
        };
        self.spent.insert(name.id());
        let written = self.text_of(name);
        let (of, name) = last_names(written).unwrap_or((None, written.to_owned()));
        let list = declarator().unwrap_or(node).child_by_field_name("parameters");
        let list =
            list.or(children(node).into_iter().find(|it| it.kind() == "function_value_parameters"));
        let takes =
            list.filter(|_| ["java", "cpp", "kotlin"].contains(&self.language)).map(|list| {
                let (all, text) = (children(list), self.text_of(list));
                let count = all
                    .iter()
                    .filter(|it| it.kind().contains("parameter") && self.text_of(**it) != "void")
                    .count();
                // In C++ the defaults may stand in a prototype.
                let least = if self.language == "cpp" && self.has_defaults(&name) {
                    0
                } else {
                    count.saturating_sub(text.matches('=').count())
                };
                if text.contains("...") || text.contains("vararg") {
                    0..=usize::MAX
                } else {
                    least..=count
                }
            });
        let head = self.text_of(node).split(['(', '{']).next().unwrap_or_default();
        let owner = of.filter(|_| self.language == "cpp");
        let class = owner.as_ref().unwrap_or(&self.outline.parts[outer].name);
        let is_implicit = name == *class
            || regex_is_match!(
                r"^(__\w+__|constructor|toString|equals|hashCode|compareTo|run)$",
                &name
            )
            || regex_is_match!(r"\b([Oo]verride|operator)\b", head);
        let lists = children(node).into_iter().filter(|it| {
            regex_is_match!(
                "^(super|base_class|delegation_spec|class_heritage|argument_list)",
                it.kind()
            )
        });
        let bases = lists
            .flat_map(|it| regex!(r"\w+").find_iter(self.text_of(it)))
            .map(|word| word.as_str().to_owned())
            .collect();
        Some(self.open(
            SourcePart { kind, name, owner, takes, bases, is_implicit, ..SourcePart::default() },
            node,
            outer,
        ))
    }

    fn has_defaults(&self, function: &str) -> bool {
        let lists = self
            .text
            .match_indices(function)
            .filter_map(|(at, _)| self.text[at + function.len()..].strip_prefix('('));
        lists
            .filter_map(|rest| rest.split(')').next())
            .any(|list| regex_is_match!(r"\w[\s&*]+\w+\s*=[^=]", list))
    }

    /// A global variable is a part of its own, which holds the value that it starts with.
    fn declare(&mut self, node: Node<'a>, outer: usize) -> usize {
        let mut at = outer;
        if let Some((left, right)) =
            node.child_by_field_name("left").zip(node.child_by_field_name("right"))
            && node.kind().starts_with("assignment")
            && let Some((Some(_), field)) = last_names(self.text_of(left))
        {
            let value = self.text_of(right).chars().take(80).collect();
            self.outline.kinds.entry(field).or_default().push(value);
        }
        for declared in declared_by(node, self.text) {
            let name = declared.name.to_owned();
            self.outline
                .kinds
                .entry(name.clone())
                .or_default()
                .push(declared.kind.chars().take(80).collect());
            let statement = node
                .parent()
                .map_or("", |it| self.text_of(it))
                .split(['=', '(', '{'])
                .next()
                .unwrap_or_default();
            let is_global = match self.outline.parts[outer].kind {
                _ if node.kind().contains("parameter") || node.kind().starts_with("for_") => false,
                PartKind::Top => node.parent().is_none_or(|it| {
                    !["parameter_declaration", "field_declaration"].contains(&it.kind())
                }),
                PartKind::Class if self.language == "kotlin" => node
                    .parent()
                    .and_then(|body| body.parent())
                    .is_some_and(|it| it.kind().contains("object")),
                PartKind::Class => {
                    self.language == "python" || regex_is_match!(r"\bstatic\b", statement)
                }
                _ => false,
            };
            if is_global {
                let starts_blank = declared.starts_blank(self.text_of(node), self.text);
                at = self.open(
                    SourcePart {
                        kind: PartKind::Variable,
                        name,
                        starts_blank,
                        ..SourcePart::default()
                    },
                    node,
                    outer,
                );
            } else {
                self.outline.parts[outer].locals.insert(name);
            }
        }
        at
    }

    fn construct(&self, node: Node) -> Option<Construct> {
        Some(match node.kind() {
            "for_statement" | "for_in_statement" | "enhanced_for_statement" | "for_range_loop" => {
                Construct::For
            }
            "while_statement" | "do_statement" | "do_while_statement" => Construct::While,
            "generator_expression" => Construct::Comprehension,
            kind if kind.ends_with("_comprehension") => Construct::Comprehension,
            "try_statement" | "try_with_resources_statement" | "try_expression" => Construct::Try,
            "goto_statement" => Construct::Goto,
            "global_statement" => Construct::Global,
            // Java has no other place for plain functions.
            "class_declaration" if self.language == "java" => {
                let is_of_an_object = |member: &Node| {
                    let head =
                        self.text_of(*member).split(['=', '(', '{']).next().unwrap_or_default();
                    regex_is_match!("^(field|method|constructor)_", member.kind())
                        && !regex_is_match!(r"\bstatic\b", head)
                };
                children(node.child_by_field_name("body")?)
                    .iter()
                    .any(is_of_an_object)
                    .then_some(Construct::Class)?
            }
            "class_definition" | "class_declaration" | "record_declaration" => Construct::Class,
            "class_specifier" | "struct_specifier" if self.language == "cpp" => {
                node.child_by_field_name("body").map(|_| Construct::Class)?
            }
            _ => return None,
        })
    }

    fn calls(&mut self, node: Node) -> Vec<CallSite> {
        let field = |name: &str| node.child_by_field_name(name);
        let call = |callee: &str, arguments: Option<usize>, may_run: bool| {
            last_names(callee).map(|(of, name)| CallSite {
                of,
                name,
                arguments,
                may_run,
                line: line_of(node),
            })
        };
        let count = || {
            let list = field("arguments")
                .or(children(node).into_iter().find(|it| it.kind() == "value_arguments"));
            let given =
                list.iter().flat_map(|it| children(*it)).filter(|it| !it.is_extra()).count();
            Some(
                given
                    + usize::from(children(node).iter().any(|it| it.kind() == "annotated_lambda")),
            )
        };
        let is_handed_on = || {
            let is_a_test_of_type =
                |it: Node| regex_is_match!(r"^(isinstance|issubclass)\b", self.text_of(it));
            node.parent().is_some_and(|parent| {
                let is_the_target = ["left", "name", "declarator", "key"]
                    .iter()
                    .any(|it| parent.child_by_field_name(it) == Some(node));
                HANDS_ON.contains(&parent.kind())
                    && !is_the_target
                    && !parent.parent().is_some_and(is_a_test_of_type)
            }) && !["java", "kotlin"].contains(&self.language)
        };
        let found = match node.kind() {
            "call" | "call_expression" | "new_expression" | "object_creation_expression" => {
                let Some(callee) = field("function")
                    .or(field("constructor"))
                    .or(field("type"))
                    .or(node.named_child(0))
                else {
                    return Vec::new();
                };
                let is_a_member = callee.child_count() > 0
                    && !node.kind().contains("new")
                    && !node.kind().contains("creation");
                let found = call(self.text_of(callee), count(), true);
                self.spent.extend([callee.id()].into_iter().filter(|_| is_a_member));
                self.spent.extend(children(callee).pop().filter(|_| is_a_member).map(|it| it.id()));
                found
            }
            "method_invocation" => field("name").and_then(|name| {
                self.spent.insert(name.id());
                call(&self.text[node.start_byte()..name.end_byte()], count(), true)
            }),
            "method_reference" | "callable_reference" => {
                call(self.text_of(node).trim_start_matches("::"), None, true)
            }
            "attribute"
            | "member_expression"
            | "navigation_expression"
            | "field_access"
            | "qualified_identifier"
                if !self.spent.contains(&node.id()) =>
            {
                let may_run = is_handed_on() || self.text_of(node).contains("::");
                self.spent.extend(children(node).pop().map(|it| it.id()));
                call(self.text_of(node), None, may_run)
            }
            "identifier" if !self.spent.contains(&node.id()) && is_handed_on() => {
                call(self.text_of(node), None, true)
            }
            // The body of a macro is not parsed.
            "preproc_arg" => {
                let own_name = node
                    .parent()
                    .and_then(|it| it.child_by_field_name("name"))
                    .map(|it| self.text_of(it));
                let code = regex!(r#""(?:\\.|[^"])*"|//.*"#).replace_all(self.text_of(node), "");
                return regex!(r"\b[A-Za-z_]\w*")
                    .find_iter(&code)
                    .filter(|word| Some(word.as_str()) != own_name)
                    .filter_map(|word| call(word.as_str(), None, true))
                    .collect();
            }
            _ => None,
        };
        Vec::from_iter(found)
    }
}
