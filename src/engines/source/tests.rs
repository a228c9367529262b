use super::*;
use crate::assignment::tests::from_text;

/// `source` may hold further files, each after a line `--- NAME`. A fault is its kind and line.
fn verdict(language: &str, keys: &str, source: &str) -> String {
    let assignment =
        from_text(&format!("rule.a = {{}}\n[[test]]\nrule = 'a'\n{}", keys.replace("; ", "\n")))
            .unwrap();
    let source = format!("main.x\n{source}");
    let files = source.split("\n--- ").filter_map(|file| file.split_once('\n'));
    let texts: Vec<_> = files.map(|(name, text)| (name, format!("{text}\n"))).collect();
    let told = |finding: &Finding| match &finding.reason {
        _ if finding.unclear.is_some() => "unclear".to_owned(),
        Reason::Source(SourceFault::Has(_, at)) => format!("has {}", at.line),
        Reason::Source(SourceFault::Empty(_)) => "empty".to_owned(),
        _ => "lacks".to_owned(),
    };
    examine_texts(&assignment, language, &texts)
        .findings
        .iter()
        .map(told)
        .collect::<Vec<_>>()
        .join(", ")
}

fn hold(keys: &str, cases: &[(&str, &str, &str)]) {
    let wrong = cases
        .iter()
        .map(|(language, source, wanted)| (source, wanted, verdict(language, keys, source)));
    let wrong: Vec<_> = wrong.filter(|(_, wanted, got)| *wanted != got).collect();
    assert!(wrong.is_empty(), "{keys}: {wrong:#?}");
}

#[test]
fn recursion_counts_only_where_a_call_really_comes_back() {
    hold(
        "within = 'f'; uses = ['recursion']",
        &[
            (
                "python",
                "def f(n): return g(n)\ndef g(n): return h(n)\ndef h(n): return n and g(n - 1)",
                "",
            ),
            ("python", "def f(n):\n  def go(k): return k and go(k - 1)\n  return go(n)", ""),
            (
                "python",
                "def g(n): return g(n)\ndef f(n):\n  # f(n - 1)\n  return 'f(n)' * n",
                "lacks",
            ),
            ("python", "import m\ndef f(n): return m.f(n)", "lacks"),
            ("python", "class A:\n  def f(self): return super().f() + 1", "lacks"),
            (
                "python",
                "class A:\n  def add(self): self.next = A()\n  def f(self): return self.next.f()",
                "",
            ),
            ("python", "class A:\n  def f(self, other): return other.f()", "unclear"),
            (
                "python",
                "from two import g as h\ndef f(n): return h(n)\n--- two.py\ndef g(n): return g(n - 1)",
                "",
            ),
            ("python", "def g(n): return g(n)", "lacks"),
            (
                "java",
                "class A { static int f(int n) { return f(n, 1); } static int f(int n, int k) { return n * k; } }",
                "lacks",
            ),
            (
                "java",
                "class A { static int f(int n) { return f(n, 1); } static int f(int n, int k) { return A.f(n - 1, k); } }",
                "",
            ),
            ("java", "class A { List<A> all; A next; int f() { return all.f(); } }", "lacks"),
            ("java", "class A { A next; int f() { return 1 + next.f(); } }", ""),
            (
                "java",
                "class A { B b; void f() { b.f(); System.out.f(); } }\nclass B { void f() {} }",
                "lacks",
            ),
            (
                "java",
                "interface S { int f(); }\nclass A implements S { S next; public int f() { return next.f(); } }",
                "",
            ),
            ("c", "#define g(x) g(0, x)\nint f(int n) { return g(n); }", "lacks"),
            (
                "c",
                "int g(int);\nint *f(int n) { return g(n); }\nint g(int n) { return f(n - 1); }",
                "",
            ),
            ("cpp", "int A::f(int n) { return this->f(n - 1); }", ""),
            ("javascript", "const f = (all) => all.map(f);", ""),
            ("kotlin", "fun f(n: Int): Int = if (n < 1) 1 else n * f(n - 1)", ""),
        ],
    );
}

#[test]
fn a_librarys_function_is_found_under_any_name_and_the_students_own_is_free() {
    hold(
        "within = 'f'; avoids = ['sort()', 'sorted()', 'qsort()', 'math.pow()']",
        &[
            (
                "python",
                "def sort(a): return a[1:]\ndef f(a):\n  sorted = sort(a) # a.sort()\n  return pow(sorted, 'sort()')\nprint(sorted([1]))",
                "",
            ),
            ("python", "def sort(a): return a[1:]\ndef f(a):\n  a.sort()", "has 3"),
            ("python", "order = sorted\ndef f(a): return order(a)", "has 1"),
            ("python", "from math import pow as p\ndef f(a): return p(a, 2)", "has 2"),
            ("python", "import math as m\ndef f(a): return m.pow(a, 2)", "has 2"),
            (
                "python",
                "import two\ndef f(a): return two.g(a)\n--- two.py\n\n\ndef g(a): return sorted(a)",
                "has 3",
            ),
            (
                "java",
                "class A { void f(int[] a) { sort(a, 0); } void sort(int[] a, int n) { a[n] = 1; } }",
                "",
            ),
            (
                "java",
                "class A { void f(int[] a) { sort(a); }\nvoid sort(int[] a) { java.util.Arrays.sort(a); } }",
                "has 2",
            ),
            ("java", "class A { void f(List<int[]> a) {\na.forEach(Arrays::sort); } }", "has 2"),
            ("c", "#define ORDER qsort\nvoid f(int *a) { ORDER(a, 1, 4, 0); }", "has 1"),
            ("c", "void f(int *a) { int sorted = 0; g(sorted); }", ""),
            (
                "cpp",
                "void sort(V &v) { v[0] = 1; }\nvoid f(V &v) { sort(v);\nsort(v.begin(), v.end()); }",
                "has 3",
            ),
            ("javascript", "function f(a) {\nreturn [...a].sort(); }", "has 2"),
            ("kotlin", "fun f(a: List<Int>) =\n    a.sorted()", "has 2"),
        ],
    );
}

#[test]
fn a_global_counts_if_it_changes() {
    hold(
        "avoids = ['global']",
        &[
            (
                "python",
                "LIMIT = 8\nNAMES = ['a']\ndef f(a):\n  b = a[:LIMIT]\n  b.append(NAMES[0])\nb = []\nb.append(f(b))",
                "",
            ),
            ("python", "n = 0\ndef f():\n  global n\n  n += 1\nf()", "has 3"),
            ("python", "scratch = []\ndef f(a):\n  g(a, scratch)\nprint(f(1))", "has 3"),
            ("python", "seen = {0: 1}\ndef f(a):\n  seen[a] = 1\nprint(f(1))", "has 3"),
            (
                "c",
                "const int T[] = {1};\nint cutoff = 4, i;\nstruct n { int v; };\nint main() { int i = 0, v; i++; v = T[cutoff]; }",
                "",
            ),
            ("c", "static int tmp[9];\nint main() {\nmemcpy(tmp, 0, 1); }", "has 3"),
            ("c", "int count;\nint main() {\ncount++; }", "has 3"),
            (
                "java",
                "class A { static final Scanner IN = new Scanner(System.in); int n; void f() { n = IN.nextInt(); } }",
                "",
            ),
            (
                "java",
                "class A { static int[] tmp;\nstatic void f() { tmp = new int[2]; } }",
                "has 2",
            ),
            (
                "javascript",
                "const N = 2; let n = 0;\nfunction f() { n += N; }\nconsole.log(f());",
                "has 2",
            ),
            ("kotlin", "var n = 0\nfun main() {\n    var k = 0\n    k++\n    n++\n}", "has 5"),
        ],
    );
}

#[test]
fn loops_classes_and_imports_are_found_in_each_language() {
    hold(
        "avoids = ['loop']",
        &[
            ("python", "print('for a in b')  # while", ""),
            ("python", "\nprint([a for a in b])", "has 2"),
            ("python", "print(1)\n--- old.py\nwhile 1: pass", ""),
            ("cpp", "int main() {\nfor (int a : b) {} }", "has 2"),
            ("kotlin", "fun main() {\n    do { f() } while (true)\n}", "has 2"),
            ("go", "package main", "unclear"),
            ("python", "def f(:\n  whlie x", "unclear"),
        ],
    );
    hold(
        "uses = ['class', 'try']",
        &[
            ("python", "class A: pass\ntry: print(A())\nexcept E: pass", ""),
            (
                "python",
                "class A: pass\ndef f():\n  try: pass\n  except E: pass\nprint(1)",
                "lacks, lacks",
            ),
            (
                "java",
                "class A { public static void main(String[] w) { try { A.g(); } finally {} } }",
                "lacks",
            ),
        ],
    );
    hold(
        "avoids = ['import math', 'import java.util.Arrays', 'require(\"fs\")']",
        &[
            ("python", "import mathx\nprint('import math')", ""),
            ("python", "\nfrom math import pi\nprint(1)", "has 2"),
            ("c", "#include <math.h>\nint main() { f(); }", "has 1"),
            ("java", "import java.util.*;\nclass A { void f() { new Scanner(); } }", ""),
            ("java", "import java.util.*;\nclass A { void f() { Arrays.fill(); } }", "has 1"),
            ("javascript", "\nconst { readFileSync } = require('node:fs');", "has 2"),
        ],
    );
}

#[test]
fn an_empty_function_earns_nothing_for_what_it_avoids() {
    hold(
        "within = 'f'; avoids = ['loop']",
        &[
            ("python", "def f(a):\n  '''Sorts.'''\n  return a\nprint(f(1) + 1)", "empty"),
            ("python", "def g(a): raise NotImplementedError()\ndef f(a): return g(a)", "empty"),
            ("c", "int f(int a) { return -1; }", "empty"),
            ("kotlin", "fun f(a: Int): Int = TODO()", "empty"),
            ("python", "def f(a): return a * 2", ""),
        ],
    );
}

#[test]
fn a_faulty_demand_is_refused_at_its_line() {
    for keys in [
        "uses = ['sort']",
        "avoids = ['for']\noutput = 'a'",
        "within = 'f()'\nuses = ['for']",
        "uses = ['for']\navoids = ['for']",
    ] {
        let error = from_text(&format!("rule.a = {{}}\n[[test]]\nrule = 'a'\n{keys}"))
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains(".toml:4") || error.contains(".toml:5"), "{error}");
    }
}
