//! The parts of a file of unit tests, so that some can be left out.

use std::ops::Range;

use lazy_regex::{regex, regex_captures, regex_is_match};
use tree_sitter::Node;

use super::{children, parse};

const DEEPEST: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Test,
    /// A class of tests, or a `describe`.
    Group,
    /// A function or a value that only its name brings into play.
    Helper,
}

#[derive(Clone, Debug)]
pub struct TestPart {
    pub role: Role,
    /// A test's or a group's is as a run of the suite gives it, with those of the groups around it.
    pub name: String,
    /// With its decorators, and the comments above it.
    pub range: Range<usize>,
}

/// A group comes before its members. What a framework calls by itself, such as a set-up, is no part.
pub fn test_parts(language: &str, text: &str) -> Vec<TestPart> {
    let mut found = Vec::new();
    if let Some(tree) = parse(language, text) {
        collect(tree.root_node(), &Reader { language, text }, "", 0, &mut found);
    }
    found
}

/// Whether `unittest` alone would miss some of a Python file's tests.
pub fn needs_pytest(text: &str) -> bool {
    let is_loose = |part: &TestPart| part.role == Role::Test && !part.name.contains('.');
    let is_a_plain_class = regex_is_match!(r"(?m)^class Test\w*(?:\(\))?:", text);
    !text.contains("TestCase")
        || is_a_plain_class
        || regex_is_match!(r"(?m)^\s*(?:import|from) pytest\b", text)
        || test_parts("python", text).iter().any(is_loose)
}

struct Reader<'a> {
    language: &'a str,
    text: &'a str,
}

fn collect(body: Node, reader: &Reader, prefix: &str, depth: usize, found: &mut Vec<TestPart>) {
    for node in children(body).into_iter().filter(|_| depth < DEEPEST) {
        let Some((role, name, inner)) = reader.read(node) else { continue };
        let is_a_comment_line = |it: &Node| {
            let line = reader.text[..it.start_byte()].rsplit('\n').next().unwrap_or_default();
            it.kind().contains("comment") && line.trim().is_empty()
        };
        let above =
            std::iter::successors(Some(node), |it| it.prev_sibling().filter(is_a_comment_line));
        let beside = node.next_sibling().filter(|it| {
            it.kind().contains("comment") && it.start_position().row == node.end_position().row
        });
        let range = above.last().unwrap_or(node).start_byte()..beside.unwrap_or(node).end_byte();
        // A JUnit file is one class, whose name tells no test from another.
        if let Some(inner) =
            inner.filter(|_| depth == 0 && ["java", "kotlin"].contains(&reader.language))
        {
            collect(inner, reader, "", 1, found);
            continue;
        }
        let name = if role == Role::Helper { name } else { format!("{prefix}{name}") };
        let within = format!("{name}{}", if reader.language == "javascript" { " > " } else { "." });
        found.push(TestPart { role, name, range });
        inner.into_iter().for_each(|inner| collect(inner, reader, &within, depth + 1, found));
    }
}

impl Reader<'_> {
    fn of(&self, node: Node) -> &str {
        &self.text[node.byte_range()]
    }

    /// Its role, its own name, and a group's body.
    fn read<'t>(&self, node: Node<'t>) -> Option<(Role, String, Option<Node<'t>>)> {
        let field = |name: &str| node.child_by_field_name(name);
        let child = |kind: &str| children(node).into_iter().find(|it| it.kind() == kind);
        let helper = |name: Node| Some((Role::Helper, self.of(name).to_owned(), None));
        let annotations = child("modifiers").map_or("", |it| self.of(it));
        let titled = |name: Node| {
            let name = self.of(name).trim_matches('`');
            match regex_captures!(r#"@DisplayName\(\s*"((?:[^"\\]|\\.)*)""#, annotations) {
                Some((_, title)) => format!("{name} ({title})"),
                None => name.to_owned(),
            }
        };
        match (self.language, node.kind()) {
            ("python", "decorated_definition") => {
                self.read(field("definition")?).filter(|_| !self.of(node).contains("autouse"))
            }
            ("python", "function_definition") => match self.of(field("name")?) {
                name if name.starts_with("test") => Some((Role::Test, name.to_owned(), None)),
                name if regex_is_match!(
                    "(?i)^(?:set_?up|tear_?down|__|pytest_|load_tests)",
                    name
                ) =>
                {
                    None
                }
                _ => helper(field("name")?),
            },
            ("python", "class_definition") => {
                Some((Role::Group, titled(field("name")?), field("body")))
            }
            ("python", "expression_statement") => {
                helper(child("assignment")?.child_by_field_name("left")?)
            }
            ("python", "assignment") => helper(field("left")?),
            ("java" | "kotlin", "class_declaration") => {
                Some((Role::Group, titled(field("name")?), child("class_body")))
            }
            ("java" | "kotlin", "method_declaration" | "function_declaration") => {
                match regex_is_match!(r"@(?:\w+\.)*\w*Test(?:Factory|Template)?\b", annotations) {
                    true => Some((Role::Test, titled(field("name")?), None)),
                    false
                        if regex_is_match!("@(?:Before|After|Override)|override", annotations) =>
                    {
                        None
                    }
                    false => helper(field("name")?),
                }
            }
            ("java", "field_declaration") => {
                helper(field("declarator")?.child_by_field_name("name")?)
            }
            ("kotlin", "property_declaration") => {
                helper(child("variable_declaration")?.named_child(0)?)
            }
            ("javascript", "function_declaration") => helper(field("name")?),
            ("javascript", "lexical_declaration") => {
                helper(node.named_child(0)?.child_by_field_name("name")?)
            }
            ("javascript", "expression_statement") => {
                let call = child("call_expression")
                    .or(child("await_expression").and_then(|it| it.named_child(0)))?;
                let arguments = children(call.child_by_field_name("arguments")?);
                let title = self.of(*arguments.first()?).trim_matches(['\'', '"', '`']).to_owned();
                let called = self.of(call.child_by_field_name("function")?);
                let mut words = regex!(r"\w+").find_iter(called).map(|word| word.as_str());
                match words.next()? {
                    _ if regex_is_match!(r"\b(?:describe|suite)\b", called) => {
                        Some((Role::Group, title, arguments.last()?.child_by_field_name("body")))
                    }
                    "test" | "it" if words.all(|word| ["only", "skip", "todo"].contains(&word)) => {
                        Some((Role::Test, title, None))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_framework_shows_its_tests_by_the_names_that_a_run_gives() {
        for (language, text, wanted) in [
            (
                "python",
                "CASES = [1]\n@mark\ndef test_a(): pass\nclass TestB:\n    def setUp(self): pass\n    def test_c(self): pass\n",
                "Helper CASES, Test test_a, Group TestB, Test TestB.test_c",
            ),
            (
                "java",
                "class T { int n; @BeforeEach void up() {} @Test @DisplayName(\"adds up\") void a() {} @Nested class B { @ParameterizedTest void c(int x) {} } }",
                "Helper n, Test a (adds up), Group B, Test B.c",
            ),
            (
                "kotlin",
                "class T {\n  val n = 1\n  @Test\n  fun `adds up`() {}\n}\n",
                "Helper n, Test adds up",
            ),
            (
                "javascript",
                "const n = 1;\ntest('a', () => {});\ndescribe(\"b\", () => { before(() => {}); it(`c`, () => {}); });",
                "Helper n, Test a, Group b, Test b > c",
            ),
        ] {
            let told = |part: &TestPart| format!("{:?} {}", part.role, part.name);
            assert_eq!(
                test_parts(language, text).iter().map(told).collect::<Vec<_>>().join(", "),
                wanted
            );
        }
    }
}
