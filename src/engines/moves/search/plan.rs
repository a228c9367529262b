//! Pure: decides what to play. The same assignment, program profile and seed give the same plans.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use super::walk;
use crate::assignment::model::RESTART;
use crate::base::dice::Dice;
use crate::engines::moves::dialogue::{Graph, REPEAT_COST};
use crate::evidence::step::{Action, MoveId, Need, Plan, ROUNDS_TOLD_APART, Step};

/// How often one move is repeated before each other is tried.
const LONG_RUN: usize = 20;
/// With more pairs than this, a spot keeps only the last move that led to it.
const MOST_PAIRS: usize = 6000;
/// So many plans are lengthened, which is enough for the walks and the samples.
const MOST_FILLED: usize = 10;

/// A place in a dialogue: the state, the two moves that led to it, and the round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Spot<'a> {
    round: usize,
    state: &'a str,
    after: [Option<MoveId>; 2],
}

/// A move played at a spot. Exploration covers every one.
type Pair<'a> = (Spot<'a>, MoveId);

#[derive(Clone)]
struct Walk<'a> {
    steps: Plan,
    /// `None` once the program is over.
    spot: Option<Spot<'a>>,
    cost: usize,
}

struct Planner<'a, 'b> {
    graph: &'b Graph<'a>,
    /// The moves that exploration strings together.
    moves: Vec<MoveId>,
    /// Spots tell the last two moves apart, and not only the last.
    is_deep: bool,
    /// Every spot, nearest first, with the moves that lead there.
    spots: Vec<(Spot<'a>, Vec<MoveId>)>,
    uncovered: BTreeSet<Pair<'a>>,
    /// How often each move has been planned, which also picks its next variant.
    uses: Vec<usize>,
    dice: Dice,
}

/// The scenarios, every variant of every move, every move after every two others in every round, and
/// every move after a long run of each. Unless it `is_deep`, only after every single move.
pub fn plans(graph: &Graph, seed: u64, is_deep: bool) -> Vec<Plan> {
    let mut planner = Planner::new(graph, seed, is_deep);
    if planner.uncovered.len() > MOST_PAIRS {
        planner = Planner::new(graph, seed, false);
    }
    let walks = [planner.scenarios(), planner.sweep()].concat();
    let mut plans = planner.lasts();
    // Each ending needs a process of its own. Nothing comes before it but the shortest way, as another
    // move may undo what the mistake needs.
    let mut filled = 0..MOST_FILLED;
    for (spot, way) in planner.spots.clone() {
        for (_, ending) in planner.pairs_at(spot) {
            if planner.next((spot, ending)).is_some()
                || !planner.uncovered.contains(&(spot, ending))
            {
                continue;
            }
            let mut walk = planner.fresh();
            way.iter().chain([&ending]).for_each(|next| planner.push(&mut walk, *next, false));
            if let Some(number) = (spot.round == ROUNDS_TOLD_APART).then(|| filled.next()).flatten()
            {
                plans.extend(is_deep.then(|| walk.steps.clone()));
                walk::fill(&mut walk.steps, graph, seed, number);
            }
            plans.push(walk.steps);
        }
    }
    plans.splice(0..0, walks.into_iter().map(|walk| planner.extend(walk)));
    while !planner.uncovered.is_empty() {
        let plan = planner.extend(planner.fresh());
        if plan.is_empty() {
            break;
        }
        plans.push(plan);
    }
    plans.extend(planner.unused_variants());
    if is_deep {
        plans.extend(planner.long_runs());
    }
    plans.retain(|plan| !plan.is_empty());
    plans.sort_by_key(|plan| !plan.iter().any(Step::is_essential));
    plans
}

impl<'a, 'b> Planner<'a, 'b> {
    fn new(graph: &'b Graph<'a>, seed: u64, is_deep: bool) -> Self {
        let moves = graph.explored().filter(|&move_id| !graph.move_(move_id).last).collect();
        let (uses, dice) = (vec![0; graph.assignment.moves.len()], Dice::new(seed, 0));
        let (spots, uncovered) = Default::default();
        let mut planner = Self { graph, moves, is_deep, spots, uncovered, uses, dice };
        let spots: Vec<_> = planner.search(planner.first_spot()).collect();
        let told_apart = spots.iter().filter(|(spot, _)| spot.round <= ROUNDS_TOLD_APART);
        planner.uncovered = told_apart.flat_map(|(spot, _)| planner.pairs_at(*spot)).collect();
        Self { spots, ..planner }
    }

    fn first_spot(&self) -> Spot<'a> {
        Spot { round: 1, state: self.graph.first_state, after: [None; 2] }
    }

    fn fresh(&self) -> Walk<'a> {
        Walk { steps: Vec::new(), spot: Some(self.first_spot()), cost: 0 }
    }

    fn has_room(&self, walk: &Walk) -> bool {
        walk.cost + 3 * REPEAT_COST < self.graph.assignment.exploration.inputs_per_run
            || walk.steps.is_empty()
    }

    fn pairs_at(&self, spot: Spot<'a>) -> Vec<Pair<'a>> {
        let playable =
            self.moves.iter().filter(|&&move_id| self.graph.move_(move_id).starts_from(spot.state));
        playable.map(|&move_id| (spot, move_id)).collect()
    }

    /// `None` if the program is then over.
    fn spot_after(&self, (spot, move_id): Pair<'a>) -> Option<Spot<'a>> {
        let state = self.graph.after(move_id, spot.state)?;
        let round = spot.round + usize::from(self.graph.lead(move_id)?.new_round);
        // All later rounds are one, in which nothing is left to cover.
        let (round, after) = match round > ROUNDS_TOLD_APART {
            true => (ROUNDS_TOLD_APART + 1, [None; 2]),
            false => (round, [spot.after[1].filter(|_| self.is_deep), Some(move_id)]),
        };
        Some(Spot { round, state, after })
    }

    /// `None` also where exploration has no move to go on with.
    fn next(&self, pair: Pair<'a>) -> Option<Spot<'a>> {
        self.spot_after(pair).filter(|next| {
            self.moves.iter().any(|&id| self.graph.move_(id).starts_from(next.state))
        })
    }

    /// Every spot that can be reached, nearest first, with the moves that lead there.
    fn search(&self, from: Spot<'a>) -> impl Iterator<Item = (Spot<'a>, Vec<MoveId>)> {
        let (mut seen, mut pending) = (HashSet::from([from]), VecDeque::from([(from, Vec::new())]));
        std::iter::from_fn(move || {
            let (spot, way) = pending.pop_front()?;
            for pair in self.pairs_at(spot) {
                if let Some(next) = self.next(pair).filter(|next| seen.insert(*next)) {
                    pending.push_back((next, [&way[..], &[pair.1]].concat()));
                }
            }
            Some((spot, way))
        })
    }

    fn push(&mut self, walk: &mut Walk<'a>, move_id: MoveId, essential: bool) {
        let variants = self.graph.move_(move_id).variants();
        let action = Action::Play { move_id, variant: self.uses[move_id] % variants };
        let essential = essential || (self.uses[move_id] < variants && self.graph.ends(move_id));
        walk.steps.push(Step {
            action,
            dice: self.dice.roll(),
            need: if essential { Need::Essential } else { Need::Planned },
        });
        walk.cost += self.graph.cost(move_id);
        self.uses[move_id] += 1;
        if let Some(spot) = walk.spot {
            self.uncovered.remove(&(spot, move_id));
            walk.spot = self.spot_after((spot, move_id));
        }
    }

    /// Adds a move that must be played, with the way to it.
    fn demand(&mut self, walk: &mut Walk<'a>, move_id: MoveId) {
        self.reach(walk, move_id, true);
    }

    fn reach(&mut self, walk: &mut Walk<'a>, move_id: MoveId, essential: bool) {
        if self.graph.lead(move_id).is_none() {
            return;
        }
        let from =
            |spot: Spot<'a>| Some((spot, self.graph.way_to(move_id, spot.state, &|_| true)?));
        let way = walk.spot.and_then(from).or_else(|| from(self.first_spot()));
        // A move with no usual way to it is played if the program happens to get there.
        walk.spot = way.as_ref().map(|(spot, _)| *spot);
        for next in way.into_iter().flat_map(|(_, way)| way).chain([move_id]) {
            self.push(walk, next, essential);
        }
    }

    fn scenarios(&mut self) -> Vec<Walk<'a>> {
        let assignment = self.graph.assignment;
        let mut walks = Vec::new();
        for scenario in &assignment.scenarios {
            let mut walk = self.fresh();
            for name in scenario.step_names() {
                match assignment.moves.get_index_of(name).filter(|_| name != RESTART) {
                    Some(move_id) => self.demand(&mut walk, move_id),
                    None => {
                        walk.steps.push(Step {
                            action: Action::Restart,
                            dice: 0,
                            need: Need::Essential,
                        });
                        walk.spot = Some(self.first_spot());
                    }
                }
            }
            // What follows a step that exploration does not know could not be judged fairly.
            let is_known =
                |step: &Step| step.move_id().is_some_and(|move_id| self.moves.contains(&move_id));
            walk.spot = walk.spot.filter(|_| walk.steps.iter().all(is_known));
            walks.push(walk);
        }
        walks
    }

    /// Every variant of the moves that do not end the program.
    fn sweep(&mut self) -> Vec<Walk<'a>> {
        let mut walks = vec![self.fresh()];
        let reachable: BTreeSet<MoveId> = self
            .spots
            .iter()
            .flat_map(|(spot, _)| self.pairs_at(*spot))
            .filter(|&pair| self.next(pair).is_some())
            .map(|pair| pair.1)
            .collect();
        for move_id in reachable {
            while self.uses[move_id] < self.graph.move_(move_id).variants() {
                let mut walk =
                    walks.pop_if(|walk| self.has_room(walk)).unwrap_or_else(|| self.fresh());
                self.demand(&mut walk, move_id);
                walks.push(walk);
            }
        }
        walks
    }

    /// Moves after which nothing else may be played, from each of their states.
    fn lasts(&mut self) -> Vec<Plan> {
        let mut plans = Vec::new();
        for move_id in self.graph.explored().filter(|&move_id| self.graph.move_(move_id).last) {
            let mut states = HashSet::new();
            for (spot, way) in self.spots.clone() {
                if self.graph.move_(move_id).starts_from(spot.state) && states.insert(spot.state) {
                    let mut walk = self.fresh();
                    let variants =
                        std::iter::repeat_n(move_id, self.graph.move_(move_id).variants());
                    way.into_iter()
                        .chain(variants)
                        .for_each(|next| self.push(&mut walk, next, true));
                    plans.push(walk.steps);
                }
            }
        }
        plans
    }

    fn unused_variants(&mut self) -> Vec<Plan> {
        let mut plans = Vec::new();
        for move_id in self.moves.clone() {
            while self.uses[move_id] < self.graph.move_(move_id).variants() {
                let mut walk = self.fresh();
                self.demand(&mut walk, move_id);
                plans.push(walk.steps);
            }
        }
        plans
    }

    /// Each move after a long run of each that stays in its state.
    fn long_runs(&mut self) -> Vec<Plan> {
        let states = self.spots.iter().map(|(spot, _)| (spot.state, *spot)).rev();
        let (states, mut plans) = (states.collect::<BTreeMap<_, _>>(), Vec::new());
        for spot in states.into_values() {
            let pairs = self.pairs_at(spot);
            let stays =
                |pair: &&Pair<'a>| self.next(**pair).is_some() && !self.graph.is_a_way(pair.1);
            for &(_, repeated) in pairs.iter().filter(stays).collect::<Vec<_>>() {
                let mut walk = self.fresh();
                for &(_, next) in &pairs {
                    if walk.spot.is_none()
                        || walk.cost + LONG_RUN + 3 * REPEAT_COST
                            > self.graph.assignment.exploration.inputs_per_run
                    {
                        plans.push(std::mem::replace(&mut walk, self.fresh()).steps);
                    }
                    let room = self.graph.assignment.exploration.inputs_per_run
                        / self.graph.cost(repeated);
                    let run = std::iter::repeat_n(repeated, LONG_RUN.min(room - 1));
                    run.chain([next]).for_each(|move_id| self.reach(&mut walk, move_id, false));
                }
                plans.push(walk.steps);
            }
        }
        plans
    }

    /// Plays the nearest uncovered pairs that do not end the program.
    fn extend(&mut self, mut walk: Walk<'a>) -> Plan {
        while let Some(here) = walk.spot.filter(|_| self.has_room(&walk)) {
            // Leaving a round too soon would strand its other pairs.
            let best_at = |(spot, way): (Spot<'a>, Vec<MoveId>)| {
                let open =
                    self.pairs_at(spot).into_iter().filter(|pair| self.uncovered.contains(pair));
                let open = open.filter(|pair| self.next(*pair).is_some());
                Some((open.min_by_key(|pair| self.graph.is_a_way(pair.1))?.1, way))
            };
            let Some((move_id, way)) = self.search(here).find_map(best_at) else { break };
            way.into_iter().chain([move_id]).for_each(|next| self.push(&mut walk, next, false));
        }
        walk.steps
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assignment::Assignment;
    use crate::engines::moves::dialogue::Profile;
    use crate::engines::moves::search::walk::random_walk;

    #[test]
    fn a_scenario_is_planned_even_when_it_leaves_nothing_to_explore() {
        let text = "rule.a = {}\nmove.a = { rule = 'a', send = 'x' }\n[[scenario]]\nsteps = ['a', 'a', 'a', 'a']";
        let assignment = crate::assignment::tests::from_text(text).unwrap();
        let plans = plans(&Graph::new(&assignment, &Profile::default()).unwrap(), 1, false);
        assert_eq!(plans.iter().map(Vec::len).collect::<Vec<_>>(), [4]);
    }

    #[test]
    fn every_move_is_planned_after_every_two_in_each_round_and_after_a_long_run() {
        let assignment = Assignment::load("baseball", None).unwrap();
        let profile = Profile { first_state: Some("guessing"), ..Profile::default() };
        let graph = Graph::new(&assignment, &profile).unwrap();
        let name = |move_id: MoveId| assignment.moves.get_index(move_id).unwrap().0.as_str();
        let (mut seen, mut variants) = (HashSet::new(), HashSet::new());
        for plan in plans(&graph, 1, true) {
            assert!(plan.len() <= assignment.exploration.inputs_per_run);
            let (mut round, mut played) = (1, vec!["start"]);
            for step in plan {
                let Action::Play { move_id, variant } = step.action else { unreachable!() };
                played.push(name(move_id));
                for (round, length) in [(round, 2), (round, 3), (0, LONG_RUN + 1)] {
                    seen.insert((round, played[played.len().saturating_sub(length)..].to_vec()));
                }
                variants.insert((move_id, variant));
                round += usize::from(name(move_id) == "yes");
            }
        }
        let guesses = ["miss", "letters", "decimal", "duplicate", "out-of-range", "empty"];
        for (stays, way_in, ways_out) in [
            (&guesses[..], "yes", ["win", "zero"]),
            (&["neither", "no-answer"], "win", ["yes", "no"]),
        ] {
            for (&next, &before) in stays
                .iter()
                .chain(&ways_out)
                .flat_map(|next| stays.iter().map(move |it| (next, it)))
            {
                assert!(
                    seen.contains(&(0, [&[before; LONG_RUN][..], &[next]].concat())),
                    "{next} after many {before}"
                );
                for round in 1..=3 {
                    let way_in = if (round, way_in) == (1, "yes") { "start" } else { way_in };
                    assert!(
                        seen.contains(&(round, vec![way_in, next])),
                        "{next} first in round {round}"
                    );
                    for first in stays.iter().chain([&way_in]) {
                        assert!(
                            seen.contains(&(round, vec![*first, before, next])),
                            "{first} {before} {next} in round {round}"
                        );
                    }
                }
            }
        }
        assert_eq!(
            variants.len(),
            assignment.moves.values().map(|move_| move_.variants()).sum::<usize>()
        );
        assert_eq!(plans(&graph, 1, true), plans(&graph, 1, true));
        assert_ne!(random_walk(&graph, 1, 0), random_walk(&graph, 2, 0));
    }
}
