//! Whether a roster's groups hand in as teams, each through one member. A column `group` may as well
//! hold lab sections, whose members must not get each other's grades.

use std::collections::{BTreeSet, HashMap};

use super::roster::Roster;

const LARGEST_TEAM: usize = 8;
/// Fewer teams than this may have one submission each by chance.
const MANY: usize = 3;

/// Places among a roster's students.
pub type Rows = BTreeSet<usize>;

pub struct Team {
    pub name: String,
    pub hand_ins: usize,
    /// The members who are named by no submission.
    pub without_work: Rows,
}

#[derive(Default)]
pub struct Teams {
    all: Vec<Team>,
    by_member: HashMap<usize, usize>,
    pub are_many: bool,
}

impl Teams {
    /// `placed` are the students whom each submission names. There are no teams unless three in
    /// four of the groups with work have one submission.
    pub fn of(roster: &Roster, groups: &HashMap<String, Rows>, placed: &[Rows]) -> Self {
        let mut theirs: HashMap<usize, Vec<usize>> = HashMap::new();
        for (index, rows) in placed.iter().enumerate() {
            rows.iter().for_each(|row| theirs.entry(*row).or_default().push(index));
        }
        let (mut teams, mut with_one, mut with_work) = (Self::default(), 0, 0);
        for members in groups.values().filter(|members| members.len() > 1) {
            let work = members.iter().filter_map(|row| theirs.get(row)).flatten();
            let hand_ins = work.collect::<BTreeSet<_>>().len();
            let is_a_team = members.len() <= LARGEST_TEAM;
            with_work += usize::from(hand_ins > 0);
            with_one += usize::from(hand_ins == 1 && is_a_team);
            let without_work: Rows =
                members.iter().copied().filter(|row| !theirs.contains_key(row)).collect();
            if let Some(row) = without_work.first().filter(|_| is_a_team) {
                teams.by_member.extend(members.iter().map(|row| (*row, teams.all.len())));
                let name = roster.students[*row].groups.concat();
                teams.all.push(Team { name, hand_ins, without_work });
            }
        }
        if 4 * with_one < 3 * with_work {
            Self::default()
        } else {
            Self { are_many: with_one >= MANY, ..teams }
        }
    }

    /// The team of these students, if some of its members have no submission.
    pub fn of_hand_in(&self, rows: &Rows) -> Option<&Team> {
        let team = self.by_member.get(rows.first()?)?;
        rows.iter().all(|row| self.by_member.get(row) == Some(team)).then(|| &self.all[*team])
    }
}
