//! Pure: a submission's outlines as one program: what each name leads to, and what is reached.

use std::collections::{BTreeSet, HashMap};

use lazy_regex::{regex, regex_is_match};

use crate::syntax::{CallSite, Import, Outline, PartKind, SourcePart};

/// A file's place, and that of one of its parts.
pub type Id = (usize, usize);

pub struct CallGraph<'a> {
    language: &'a str,
    pub files: Vec<(&'a str, Outline)>,
    by_name: HashMap<String, Vec<Id>>,
}

/// The student's own parts that a call may lead to.
#[derive(Default)]
pub struct Targets {
    pub parts: Vec<Id>,
    /// It is made on an object whose class the source does not show, which may be a library's.
    pub is_in_doubt: bool,
}

impl<'a> CallGraph<'a> {
    pub fn new(language: &'a str, files: Vec<(&'a str, Outline)>) -> Self {
        let mut by_name: HashMap<String, Vec<Id>> = HashMap::new();
        for (file, (_, outline)) in files.iter().enumerate() {
            for (index, part) in outline.parts.iter().enumerate().skip(1) {
                by_name.entry(part.name.clone()).or_default().push((file, index));
            }
        }
        Self { language, files, by_name }
    }

    pub fn part(&self, (file, index): Id) -> &SourcePart {
        &self.files[file].1.parts[index]
    }

    pub fn parts_of(&self, file: usize) -> impl Iterator<Item = Id> + use<> {
        (0..self.files[file].1.parts.len()).map(move |index| (file, index))
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = Id> + use<'_, 'a> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    pub fn is_a_script(&self) -> bool {
        ["python", "javascript"].contains(&self.language)
    }

    pub fn is_a_class(&self, name: &str) -> bool {
        self.named(name).any(|id| self.part(id).kind == PartKind::Class)
    }

    pub fn is_local(&self, from: Id, name: &str) -> bool {
        let around = std::iter::successors(Some(from), |id| Some((id.0, self.part(*id).outer?)));
        around.map(|id| self.part(id)).any(|part| part.locals.contains(name))
    }

    pub fn import_of(&self, file: usize, name: &str) -> Option<&Import> {
        self.files[file].1.imports.iter().find(|import| import.binds.as_deref() == Some(name))
    }

    /// Whether the import brings in that file of the student's.
    fn brings(&self, import: &Import, file: usize) -> bool {
        let stem = self.files[file].0.rsplit('/').next().and_then(|name| name.split('.').next());
        import.path.split(['.', '/']).any(|word| Some(word) == stem)
    }

    /// A script sees only what it imports. Of the files that define a name, the nearest counts.
    fn nearest(&self, from: usize, all: impl Iterator<Item = Id>) -> Vec<Id> {
        let folder = |file: usize| self.files[file].0.rsplit_once('/').map(|(folder, _)| folder);
        let sees = |(file, _): &Id| {
            *file == from
                || !self.is_a_script()
                || self.files[from].1.imports.iter().any(|it| self.brings(it, *file))
        };
        let nearness = |(file, _): &Id| (*file == from, folder(*file) == folder(from));
        let mut all: Vec<Id> = all.filter(sees).collect();
        let best = all.iter().map(nearness).max();
        all.retain(|id| Some(nearness(id)) == best);
        all
    }

    /// What a name without a dot stands for.
    pub fn meant_by(&self, from: Id, name: &str) -> Vec<Id> {
        let imported =
            self.import_of(from.0, name).and_then(|import| import.path.rsplit('.').next());
        let is_in_sight = |id: &Id| !self.is_a_script() || self.part(*id).owner.is_none();
        let all =
            self.named(imported.filter(|_| self.named(name).next().is_none()).unwrap_or(name));
        let all = all.filter(is_in_sight).filter(|id| name != "main" || id.0 == from.0);
        if self.is_local(from, name) { Vec::new() } else { self.nearest(from.0, all) }
    }

    pub fn targets(&self, from: Id, call: &CallSite) -> Targets {
        let fits = |id: &Id| {
            let part = self.part(*id);
            part.takes
                .as_ref()
                .zip(call.arguments)
                .is_none_or(|(takes, given)| takes.contains(&given))
        };
        let all = || self.named(&call.name).filter(fits);
        let sure = |parts: Vec<Id>| Targets { parts, is_in_doubt: false };
        let owned_by = |class: &dyn Fn(&str) -> bool| {
            let members = || all().filter(|id| self.part(*id).owner.is_some());
            self.nearest(
                from.0,
                members().filter(|id| self.part(*id).owner.as_deref().is_some_and(class)),
            )
        };
        let own_class = self.part(from).owner.as_deref();
        let Some(of) = call.of.as_deref() else {
            let mut parts: Vec<Id> =
                self.meant_by(from, &call.name).into_iter().filter(fits).collect();
            if parts.iter().any(|id| self.part(*id).owner.as_deref() == own_class) {
                parts.retain(|id| self.part(*id).owner.as_deref() == own_class);
            }
            return sure(parts);
        };
        if ["self", "this", "cls", "super"].contains(&of) {
            let own = if of == "super" {
                Vec::new()
            } else {
                owned_by(&|class| Some(class) == own_class)
            };
            return sure(if own.is_empty() {
                owned_by(&|class| Some(class) != own_class)
            } else {
                own
            });
        }
        if self.is_a_class(of) {
            return sure(owned_by(&|class| class == of));
        }
        if let Some(import) = self.import_of(from.0, of) {
            return sure(all().filter(|id| self.brings(import, id.0)).collect());
        }
        let kinds: Vec<&String> =
            self.files.iter().filter_map(|(_, outline)| outline.kinds.get(of)).flatten().collect();
        let outermost = regex!(r"^(?:new |const |struct |(?:std::)?\w+_ptr<)*(\w+)");
        let classes =
            kinds.iter().filter_map(|kind| Some(outermost.captures(kind)?.get(1)?.as_str()));
        let classes: Vec<&str> = classes.filter(|class| self.is_a_class(class)).collect();
        let is_foreign = |kind: &&String| match self.is_a_script() {
            true => regex_is_match!(
                r#"^([\[{"']|(new )?(list|dict|set|deque|str|sorted|Array|Map|Set)\b)"#,
                kind
            ),
            false => {
                !regex_is_match!(r"^(var|auto|[A-Z]|)$", kind)
                    && !classes.iter().any(|class| {
                        outermost.find(kind).is_some_and(|it| it.as_str().ends_with(class))
                    })
            }
        };
        // Kotlin adds functions to the classes of others.
        let methods = if self.language == "kotlin" {
            self.nearest(from.0, all())
        } else {
            owned_by(&|_| true)
        };
        // In these languages the student has declared each name of their own.
        let is_a_library = kinds.is_empty()
            && !self.is_a_script()
            && !["", "it"].contains(&of)
            && self.named(of).next().is_none();
        match (!classes.is_empty(), kinds.iter().any(is_foreign) || is_a_library) {
            // Without one of its own, the class inherits it or stands for its subclasses.
            (true, false) => match owned_by(&|class| classes.contains(&class)) {
                own if own.is_empty() => sure(methods),
                own => sure([own, self.overrides_for(&classes, &methods)].concat()),
            },
            (false, true) => Targets::default(),
            _ => Targets { is_in_doubt: !methods.is_empty(), parts: methods },
        }
    }

    /// Those of the methods whose class extends one of `classes`.
    fn overrides_for(&self, classes: &[&str], methods: &[Id]) -> Vec<Id> {
        let extends = |id: &&Id| {
            let class = self.part(**id).outer.map(|outer| self.part((id.0, outer)));
            class.is_some_and(|class| {
                class.bases.iter().any(|base| classes.contains(&base.as_str()))
            })
        };
        methods.iter().filter(extends).copied().collect()
    }

    /// All that these parts call or name, in turn, and themselves.
    pub fn reached_from(&self, roots: &[Id], with_doubts: bool) -> BTreeSet<Id> {
        let (mut reached, mut waiting) = (BTreeSet::new(), roots.to_vec());
        while let Some(id) = waiting.pop() {
            if !reached.insert(id) {
                continue;
            }
            let part = self.part(id);
            let called = part.calls.iter().map(|call| self.targets(id, call));
            waiting
                .extend(called.filter(|it| with_doubts || !it.is_in_doubt).flat_map(|it| it.parts));
            let is_called = |name: &&String| {
                part.calls.iter().any(|call| call.of.is_none() && call.name == **name)
            };
            waiting.extend(
                part.names
                    .keys()
                    .filter(|name| !is_called(name))
                    .flat_map(|name| self.meant_by(id, name)),
            );
            let runs_with_it = |other: &Id| {
                let other = self.part(*other);
                match part.kind {
                    PartKind::Top => other.kind == PartKind::Variable && other.outer == Some(0),
                    PartKind::Class => {
                        other.owner.as_ref() == Some(&part.name)
                            && (other.is_implicit || other.kind == PartKind::Variable)
                    }
                    _ => other.outer == Some(id.1) && other.is_implicit,
                }
            };
            waiting.extend(self.parts_of(id.0).filter(runs_with_it));
            if part.kind == PartKind::Top && self.is_a_script() {
                let imports = &self.files[id.0].1.imports;
                waiting.extend(
                    (0..self.files.len())
                        .filter(|file| imports.iter().any(|it| self.brings(it, *file)))
                        .map(|file| (file, 0)),
                );
            }
        }
        reached
    }

    /// The line of a call by which the function comes back to itself.
    pub fn recursion_in(&self, function: Id, with_doubts: bool) -> Option<u32> {
        let leads_to = |from: Id, call: &CallSite| {
            let Targets { mut parts, is_in_doubt } = self.targets(from, call);
            parts.retain(|id| self.part(*id).kind == PartKind::Function);
            // Of two that take as many arguments, the one may only call the other.
            let is_an_overload = parts.len() > 1
                && parts.iter().all(|id| self.part(*id).owner == self.part(parts[0]).owner)
                && !self.is_a_script();
            if call.may_run && (with_doubts || !(is_in_doubt || is_an_overload)) {
                parts
            } else {
                Vec::new()
            }
        };
        let mut seen = BTreeSet::new();
        let mut comes_back = |call: &&CallSite| {
            let mut waiting = leads_to(function, call);
            while let Some(id) = waiting.pop() {
                if id == function {
                    return true;
                } else if seen.insert(id) {
                    waiting.extend(self.part(id).calls.iter().flat_map(|call| leads_to(id, call)));
                }
            }
            false
        };
        self.part(function).calls.iter().find(|call| comes_back(call)).map(|call| call.line)
    }
}
