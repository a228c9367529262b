//! Pure: where a program has what a demand names, and what follows for one test.

use std::collections::{BTreeSet, HashSet};

use lazy_regex::regex_is_match;

use super::call_graph::{CallGraph, Id};
use crate::assignment::model::{Demand, Test};
use crate::evidence::{LineOfCode, SourceFault};
use crate::syntax::{CallSite, Construct, Import, PartKind};

/// The methods of the usual containers that change them.
fn changes_its_object(method: &str) -> bool {
    regex_is_match!(
        r"^(append|extend|insert|add|put|push|pop|remove|clear|update|set|erase|emplace|sort|reverse|fill|splice|shift|unshift|discard|offer|poll|resize)(All|left|default|_back|_front|First|Last|At)?$",
        method
    )
}

/// A place that has what is looked for, and whether that is sure.
type Found = (Id, u32, bool);

pub struct SourceJudge<'a> {
    pub program: &'a CallGraph<'a>,
    /// The names that the assignment's own code calls.
    pub tested: &'a HashSet<String>,
    pub has_a_main: bool,
}

impl SourceJudge<'_> {
    /// Each fault, and whether it is in doubt.
    pub fn faults(&self, test: &Test) -> Vec<(SourceFault, bool)> {
        let (program, within) = (self.program, test.within.clone());
        let asked = match &within {
            Some(name) => self.called(name),
            None => self
                .tested
                .iter()
                .filter(|name| *name != "main")
                .flat_map(|name| self.called(name))
                .collect(),
        };
        let roots = if within.is_some() { asked.clone() } else { self.roots(&asked) };
        let live = program.reached_from(&roots, true);
        let files: BTreeSet<usize> = live.iter().map(|(file, _)| *file).collect();
        let whole_files =
            || files.iter().flat_map(|file| program.parts_of(*file)).collect::<BTreeSet<Id>>();
        let (read, surely_read) = match within {
            Some(_) => (live.clone(), program.reached_from(&roots, false)),
            None => (whole_files(), whole_files()),
        };
        let searched = if roots.is_empty() {
            (0..program.files.len()).flat_map(|file| program.parts_of(file)).collect()
        } else {
            read.clone()
        };
        let unreadable =
            searched.iter().find_map(|id| Some(self.line(*id, program.part(*id).unreadable?)));
        let unless_unreadable = |fault| match unreadable.clone() {
            Some(line) => (SourceFault::Unreadable(Some(line)), true),
            None => (fault, false),
        };
        let start = asked.first().map(|id| self.line(*id, program.part(*id).line));
        if let Some(name) = within.clone().filter(|_| asked.is_empty()) {
            return vec![unless_unreadable(SourceFault::NoSuchFunction(name))];
        }
        let mut faults = Vec::new();
        for demand in test.uses.iter().filter_map(|entry| Demand::read(entry)) {
            let found = self.find(&demand, &live, true);
            let idle = || {
                self.find(&demand, &whole_files(), true)
                    .first()
                    .map(|(id, line, _)| self.line(*id, *line))
            };
            match found.iter().max_by_key(|(.., is_sure)| *is_sure) {
                Some((.., true)) => {}
                Some((id, line, _)) => {
                    faults.push((SourceFault::MayHave(demand, self.line(*id, *line)), true))
                }
                None => faults.push(unless_unreadable(SourceFault::Lacks {
                    idle: idle(),
                    demand,
                    within: within.clone().zip(start.clone()),
                })),
            }
        }
        for demand in test.avoids.iter().filter_map(|entry| Demand::read(entry)) {
            let found = self.find(&demand, &read, false).into_iter();
            let found = found
                .map(|(id, line, is_sure)| (!is_sure || !surely_read.contains(&id), id.0, line));
            match found.min() {
                Some((false, file, line)) => {
                    faults.push((SourceFault::Has(demand, self.line((file, 0), line)), false))
                }
                Some((true, file, line)) => {
                    faults.push((SourceFault::MayHave(demand, self.line((file, 0), line)), true))
                }
                None => {}
            }
        }
        if faults.is_empty() && !test.avoids.is_empty() {
            let worked = if asked.is_empty() { live } else { program.reached_from(&asked, true) };
            if unreadable.is_some() || !worked.iter().any(|id| self.works(*id)) {
                faults.push(unless_unreadable(SourceFault::Empty(start)));
            }
        }
        faults
    }

    fn line(&self, (file, _): Id, line: u32) -> LineOfCode {
        LineOfCode { file: self.program.files[file].0.to_owned(), line }
    }

    /// Those of this name in the likeliest file that has any.
    fn called(&self, name: &str) -> Vec<Id> {
        let (class, name) =
            name.rsplit_once('.').map_or((None, name), |(class, name)| (Some(class), name));
        let fits = |id: &Id| {
            let part = self.program.part(*id);
            part.kind != PartKind::Variable
                && class.is_none_or(|class| part.owner.as_deref() == Some(class))
        };
        let all: Vec<Id> = self.program.named(name).filter(fits).collect();
        all.iter().copied().filter(|id| id.0 == all[0].0).collect()
    }

    /// Where nothing says what is called, all of the likeliest file may be.
    fn roots(&self, asked: &[Id]) -> Vec<Id> {
        let program = self.program;
        let mains =
            if self.has_a_main { self.called("main") } else { program.named("main").collect() };
        let main = mains.into_iter().filter(|_| !program.is_a_script());
        let own: Vec<Id> = main.chain((!program.files.is_empty()).then_some((0, 0))).collect();
        let runs_by_itself = program
            .reached_from(&own, true)
            .iter()
            .any(|id| program.part(*id).kind != PartKind::Variable && self.works(*id));
        match (asked.is_empty(), self.has_a_main) {
            (true, false) if !runs_by_itself && !own.is_empty() => program.parts_of(0).collect(),
            (false, false) => asked.to_vec(),
            _ => [asked, &own].concat(),
        }
    }

    fn works(&self, id: Id) -> bool {
        let part = self.program.part(id);
        let is_a_librarys = |call: &CallSite| {
            call.arguments.is_some()
                && call.name != "TODO"
                && self.program.targets(id, call).parts.is_empty()
        };
        part.kind != PartKind::Class && (part.works || part.calls.iter().any(is_a_librarys))
    }

    /// With `counts_own`, a call of the student's own function of that name counts too.
    fn find(&self, demand: &Demand, scope: &BTreeSet<Id>, counts_own: bool) -> Vec<Found> {
        let program = self.program;
        let in_part = |id: Id| -> Vec<(u32, bool)> {
            let part = program.part(id);
            let written = |fits: &dyn Fn(Construct) -> bool| {
                part.constructs
                    .iter()
                    .filter(|(it, _)| fits(*it))
                    .map(|(_, line)| (*line, true))
                    .collect::<Vec<_>>()
            };
            match demand {
                Demand::Construct(Construct::Recursion) => {
                    let sure = || program.recursion_in(id, false);
                    Vec::from_iter(
                        program
                            .recursion_in(id, true)
                            .map(|line| sure().map_or((line, false), |line| (line, true))),
                    )
                }
                Demand::Construct(Construct::Loop) => written(&|it| {
                    matches!(it, Construct::For | Construct::While | Construct::Comprehension)
                }),
                Demand::Construct(Construct::Global) if part.kind == PartKind::Function => {
                    [written(&|it| it == Construct::Global), self.changed_globals(id)].concat()
                }
                Demand::Construct(construct) => written(&|it| it == *construct),
                Demand::Call { of, name } => {
                    let one = |call: &CallSite| {
                        let own = self
                            .is_a_call_of(id, call, of.as_deref(), name)
                            .then(|| program.targets(id, call))?;
                        (counts_own || own.parts.is_empty() || own.is_in_doubt)
                            .then_some((call.line, counts_own || !own.is_in_doubt))
                    };
                    part.calls.iter().filter_map(one).collect()
                }
                Demand::Import(module) => {
                    let uses = |name: &str| {
                        part.names.contains_key(name)
                            || part.calls.iter().any(|call| call.name == name)
                    };
                    let is_idle_too = !counts_own && part.kind == PartKind::Top;
                    let is_it = |import: &&Import| {
                        let beyond = |long: &str, short: &str| {
                            Some(long.strip_prefix(short)?.to_owned())
                                .filter(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
                        };
                        match (beyond(&import.path, module), beyond(module, &import.path)) {
                            (Some(_), _) => is_idle_too || import.binds.as_deref().is_none_or(uses),
                            // As `java.util.*` brings `java.util.Arrays`.
                            (_, Some(member)) => {
                                uses(member.rsplit('.').next().unwrap_or_default())
                            }
                            _ => false,
                        }
                    };
                    program.files[id.0]
                        .1
                        .imports
                        .iter()
                        .filter(is_it)
                        .map(|import| (import.line, true))
                        .collect()
                }
            }
        };
        scope
            .iter()
            .flat_map(|id| in_part(*id).into_iter().map(|(line, is_sure)| (*id, line, is_sure)))
            .collect()
    }

    fn is_a_call_of(&self, from: Id, call: &CallSite, of: Option<&str>, name: &str) -> bool {
        let (program, outline) = (self.program, &self.program.files[from.0].1);
        let path = |name: &str| {
            program.import_of(from.0, name).map_or(name.to_owned(), |import| import.path.clone())
        };
        let whole = call
            .of
            .as_ref()
            .map_or_else(|| path(&call.name), |of| format!("{}.{}", path(of), call.name));
        let mut names = whole.rsplit('.');
        // What is only named may be a variable, such as `sum` or `self.max`.
        let is_a_variable = call.arguments.is_none()
            && outline.kinds.contains_key(&call.name)
            && program.import_of(from.0, &call.name).is_none();
        let is_a_parameter = call.of.is_none()
            && program.is_a_script()
            && program.is_local(from, &call.name)
            && outline
                .kinds
                .get(&call.name)
                .is_some_and(|kinds| kinds.iter().all(String::is_empty));
        let is_brought = |of: &str| {
            of == "std"
                || outline
                    .imports
                    .iter()
                    .any(|import| import.binds.is_none() && import.path.ends_with(of))
        };
        call.may_run
            && !is_a_variable
            && !is_a_parameter
            && names.next() == Some(name)
            && of
                .is_none_or(|of| names.next().map_or_else(|| is_brought(of), |before| before == of))
    }

    fn changed_globals(&self, from: Id) -> Vec<(u32, bool)> {
        let (program, part) = (self.program, self.program.part(from));
        let variables = |ids: Vec<Id>| {
            ids.into_iter().map(|id| program.part(id)).filter(|it| it.kind == PartKind::Variable)
        };
        let is_global = |names: &[String]| match names {
            [of, name, ..] if program.is_a_class(of) || program.import_of(from.0, of).is_some() => {
                variables(program.named(name).collect()).next().is_some()
            }
            [name, ..] => variables(program.meant_by(from, name)).next().is_some(),
            [] => false,
        };
        let assigned =
            part.changes.iter().filter(|(names, _)| is_global(names)).map(|(_, line)| *line);
        let changing = part
            .calls
            .iter()
            .filter(|call| call.arguments.is_some() && changes_its_object(&call.name));
        let changed = changing.filter(|call| {
            call.of.as_ref().is_some_and(|of| {
                part.names.contains_key(of) && is_global(std::slice::from_ref(of))
            })
        });
        let filled = part
            .names
            .iter()
            .filter(|(name, _)| variables(program.meant_by(from, name)).any(|it| it.starts_blank));
        let lines =
            assigned.chain(changed.map(|call| call.line)).chain(filled.map(|(_, line)| *line));
        lines.map(|line| (line, true)).collect()
    }
}
