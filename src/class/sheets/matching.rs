//! Which rows of a sheet a submission belongs to. An id that the sheet lacks is never overruled by a
//! name, and where id and name point at different students, it belongs to neither.

use std::collections::{HashMap, HashSet};

use super::roster::{PARTICIPANT, Roster, id_key, name_key};
use super::sheet::{blurred, is_digits};
use super::teams::{Rows, Teams};
use super::worksheet;
use crate::report::{HandIn, Person};

#[derive(Clone, Default)]
pub struct Placing {
    pub rows: Rows,
    /// Nothing but a name led there.
    pub is_by_name: bool,
    /// Why it has no row, or may lack some.
    pub doubt: Option<String>,
}

impl Placing {
    fn at(rows: Rows) -> Self {
        Self { rows, ..Self::default() }
    }

    fn nowhere(doubt: String) -> Self {
        Self { doubt: Some(doubt), ..Self::default() }
    }

    fn together(all: impl Iterator<Item = Self>) -> Self {
        all.fold(Self::default(), |sum, one| Self {
            rows: &sum.rows | &one.rows,
            is_by_name: sum.is_by_name || one.is_by_name,
            doubt: sum.doubt.or(one.doubt),
        })
    }
}

pub struct Matcher<'a> {
    roster: &'a Roster,
    /// Each row with the rank of the column that holds the id.
    by_id: HashMap<String, Vec<(usize, usize)>>,
    by_name: HashMap<String, Rows>,
    by_group: HashMap<String, Rows>,
    /// The lengths of the ids that are numbers.
    lengths: HashSet<usize>,
    has_participants: bool,
    /// The platform's ids are of a kind that this sheet has.
    shares_ids: bool,
    teams: Teams,
}

fn participant(hand_in: &HandIn) -> Option<&str> {
    hand_in.aliases.iter().map(String::as_str).find(|alias| alias.starts_with(PARTICIPANT))
}

impl<'a> Matcher<'a> {
    pub fn new(roster: &'a Roster, all: &[&HandIn]) -> Self {
        let (by_id, by_name, by_group, lengths) = Default::default();
        let mut matcher = Self {
            roster,
            by_id,
            by_name,
            by_group,
            lengths,
            has_participants: false,
            shares_ids: false,
            teams: Teams::default(),
        };
        for (row, student) in roster.students.iter().enumerate() {
            for (column, id) in
                student.ids.iter().map(|id| id_key(id)).enumerate().filter(|(_, id)| !id.is_empty())
            {
                matcher.has_participants |= id.starts_with(&PARTICIPANT.to_lowercase());
                matcher.lengths.extend(is_digits(&id).then_some(id.len()));
                matcher.by_id.entry(id).or_default().push((column, row));
            }
            student.name.iter().for_each(|name| {
                _ = matcher.by_name.entry(name_key(name)).or_default().insert(row)
            });
            for group in
                student.groups.iter().map(|group| blurred(group)).filter(|group| !group.is_empty())
            {
                matcher.by_group.entry(group).or_default().insert(row);
            }
        }
        let is_listed =
            |one: &&HandIn| participant(one).is_none() && !matcher.with_id(&one.id).is_empty();
        matcher.shares_ids = roster.is_from_canvas() || all.iter().any(is_listed);
        // A worksheet has groups only where Moodle itself takes one hand-in from each.
        if !matcher.has_participants && !matcher.by_group.is_empty() {
            let placed: Vec<Rows> = all.iter().map(|one| matcher.own_place(one).rows).collect();
            matcher.teams = Teams::of(roster, &matcher.by_group, &placed);
        }
        matcher
    }

    pub fn place(&self, hand_in: &HandIn) -> Placing {
        let mut placing = self.own_place(hand_in);
        let Some(team) = self.teams.of_hand_in(&placing.rows) else { return placing };
        let (name, others) = (&team.name, self.told(&team.without_work));
        if team.hand_ins > 1 {
            placing.doubt = Some(format!(
                "`{name}` has {} submissions, so none counts for {others}",
                team.hand_ins
            ));
            return placing;
        }
        placing.rows.extend(&team.without_work);
        let doubt =
            || format!("it is the only submission of `{name}`, so its grade also goes to {others}");
        placing.doubt = placing.doubt.or_else(|| (!self.teams.are_many).then(doubt));
        placing
    }

    fn own_place(&self, hand_in: &HandIn) -> Placing {
        let own = || hand_in.aliases.iter().chain([&hand_in.id]).map(String::as_str);
        match (participant(hand_in), hand_in.signed.as_deref()) {
            _ if !hand_in.submitters.is_empty() => self.people(&hand_in.submitters),
            (Some(number), name) => self.in_moodle(number, name.unwrap_or_default()),
            // The first results format lists a team's ids and names only as a whole.
            (None, Some(names)) if names.contains(", ") && !hand_in.aliases.is_empty() => {
                Placing::at(own().flat_map(|id| self.with_id(id)).collect())
            }
            (None, Some(name)) => self.on_a_platform(&own().collect::<Vec<_>>(), name),
            (None, None) => self.by_file_name(hand_in),
        }
    }

    pub fn people(&self, people: &[Person]) -> Placing {
        Placing::together(people.iter().map(|one| {
            self.person(&one.ids().collect::<Vec<_>>(), one.name.as_deref().unwrap_or_default())
        }))
    }

    fn with_id(&self, id: &str) -> Rows {
        let found = self.by_id.get(&id_key(id)).map_or(&[][..], Vec::as_slice);
        let best = found.iter().map(|(column, _)| column).min();
        found.iter().filter(|(column, _)| Some(column) == best).map(|(_, row)| *row).collect()
    }

    fn with_name(&self, name: &str) -> Rows {
        self.by_name.get(&name_key(name)).cloned().unwrap_or_default()
    }

    fn in_group(&self, name: &str) -> Rows {
        let name = blurred(name);
        let number = ["group", "team"]
            .iter()
            .find_map(|word| name.strip_prefix(word))
            .or(name.strip_suffix('조'));
        self.by_group
            .get(&name)
            .or(number.and_then(|number| self.by_group.get(number)))
            .cloned()
            .unwrap_or_default()
    }

    /// Platforms write a name in their own order, and without its spaces.
    fn may_be_called(&self, row: usize, text: &str) -> bool {
        let (name, text) =
            (self.roster.students[row].name.as_deref().unwrap_or_default(), blurred(text));
        // A name that the sheet has without spaces may have its family name at the other end.
        let is_turned = |name: String| name.len() == text.len() && name.repeat(2).contains(&text);
        name.split([' ', ',']).all(|word| text.contains(&blurred(word))) || is_turned(blurred(name))
    }

    fn told(&self, rows: &Rows) -> String {
        let student = |row: &usize| {
            let student = &self.roster.students[*row];
            student
                .name
                .as_ref()
                .map_or(student.id().to_owned(), |name| format!("{} ({name})", student.id()))
        };
        rows.iter().take(4).map(student).collect::<Vec<_>>().join(" and ")
    }

    /// `stray` is an id of the sheet's kind that the sheet lacks. `text` holds the name.
    fn weigh(&self, by_id: Rows, by_name: Rows, stray: Option<&str>, text: &str) -> Placing {
        let ids: HashSet<String> =
            by_id.iter().map(|row| id_key(self.roster.students[*row].id())).collect();
        // Another student's very name outweighs a likeness, unless it is only a part of this name.
        let length = |row: &usize| {
            self.roster.students[*row].name.as_deref().map(|name| blurred(name).len())
        };
        let is_contradicted = |row: &usize| {
            let is_outweighed =
                length(row).is_some() && by_name.iter().map(length).max() >= Some(length(row));
            !by_name.is_empty()
                && !by_name.contains(row)
                && (is_outweighed || !self.may_be_called(*row, text))
        };
        match (stray, by_name.len()) {
            _ if ids.len() > 1 => {
                Placing::nowhere(format!("it has the ids of {}", self.told(&by_id)))
            }
            _ if by_id.first().is_some_and(is_contradicted) => Placing::nowhere(format!(
                "it has the id of {}, but the name of {}",
                self.told(&by_id),
                self.told(&by_name)
            )),
            _ if !by_id.is_empty() => Placing::at(by_id),
            (Some(id), 0) => Placing::nowhere(format!("nobody has the id {id}")),
            (Some(id), _) => Placing::nowhere(format!(
                "it has the name of {}, but nobody has the id {id}",
                self.told(&by_name)
            )),
            (None, 0) => Placing::nowhere(format!("no id or name fits `{text}`")),
            (None, 1) => Placing { is_by_name: true, ..Placing::at(by_name) },
            (None, _) => Placing::nowhere(format!("its name fits {}", self.told(&by_name))),
        }
    }

    fn person(&self, ids: &[&str], name: &str) -> Placing {
        let is_of_our_kind = |id: &&str| {
            (self.shares_ids && *id != name) || (is_digits(id) && self.lengths.contains(&id.len()))
        };
        let by_id = ids.iter().flat_map(|id| self.with_id(id)).collect();
        self.weigh(by_id, self.with_name(name), ids.iter().copied().find(is_of_our_kind), name)
    }

    /// Canvas names a group's files after the group, with the id of one member.
    fn on_a_platform(&self, ids: &[&str], name: &str) -> Placing {
        let (mut placing, members) = (self.person(ids, name), self.in_group(name));
        if !members.is_empty() && placing.rows.is_subset(&members) {
            return Placing::at(members);
        }
        if placing.rows.first().is_some_and(|row| !self.may_be_called(*row, name)) {
            let who = self.told(&placing.rows);
            placing.doubt = Some(format!("`{name}` may be a group, of which only {who} is known"));
        }
        placing
    }

    /// A team's number is that of its group, which may be some participant's too.
    fn in_moodle(&self, number: &str, name: &str) -> Placing {
        let is_the_word = |id: &String| {
            worksheet::participant(id).is_some_and(|(word, _)| blurred(word) == blurred(name))
        };
        let is_blind = id_key(&format!("{name} 1")) == id_key(&format!("{PARTICIPANT}1"))
            || (self.roster.worksheet.is_some()
                && self.roster.students[0].ids.iter().any(is_the_word));
        let (numbered, members) = (self.with_id(number), self.in_group(name));
        let is_named = |row: &usize| {
            self.roster.students[*row].name.is_some() && self.may_be_called(*row, name)
        };
        match numbered.first() {
            Some(row) if is_blind || is_named(row) => Placing::at(numbered),
            _ if !members.is_empty() => Placing::at(members),
            Some(row) if self.may_be_called(*row, name) && self.by_group.is_empty() => {
                Placing::at(numbered)
            }
            Some(_) => Placing::nowhere(format!(
                "`{name}` may be a team, as its number is that of {}",
                self.told(&numbered)
            )),
            None => self.weigh(
                Rows::new(),
                self.with_name(name),
                self.has_participants.then_some(number),
                name,
            ),
        }
    }

    /// A file or folder is often named `20261234_김하나.py`, where `hw_1` names nobody.
    fn by_file_name(&self, hand_in: &HandIn) -> Placing {
        let id = hand_in.id.as_str();
        let stem =
            id.strip_suffix(".tar.gz").or(id.rsplit_once('.').map(|(stem, _)| stem)).unwrap_or(id);
        let whole = [id, stem].into_iter().chain(hand_in.aliases.iter().map(String::as_str));
        let mut exact = whole.map(|id| self.with_id(id)).chain([self.in_group(stem)]);
        if let Some(rows) = exact.find(|rows| !rows.is_empty()) {
            return Placing::at(rows);
        }
        let numbers = || stem.split(|letter: char| !letter.is_ascii_digit());
        let words = stem.split(['_', ' ', '(', ')']).chain(numbers());
        let by_id =
            words.filter(|word| word.len() > 3).flat_map(|word| self.with_id(word)).collect();
        let words: Vec<&str> = stem
            .split(|letter: char| !letter.is_alphabetic())
            .filter(|word| !word.is_empty())
            .collect();
        let runs = (1..=3).flat_map(|length| words.windows(length));
        let mut by_name = self.with_name(stem);
        if by_name.is_empty() {
            by_name = runs.flat_map(|run| self.with_name(&run.join(" "))).collect();
        }
        let is_an_id = |number: &&str| {
            (number.len() > 4 && !self.lengths.is_empty())
                || (number.len() > 3 && self.lengths.contains(&number.len()))
        };
        self.weigh(by_id, by_name, numbers().find(is_an_id), stem)
    }
}
