//! Pure: seeded random walks over the moves.

use crate::base::dice::Dice;
use crate::engines::moves::dialogue::{Graph, REPEAT_COST};
use crate::evidence::step::{MoveId, Need, Plan, Step};

/// Walks take turns: one long game, then many short ones, then something between.
pub fn random_walk(graph: &Graph, seed: u64, number: usize) -> Plan {
    let mut dice = Dice::new(seed, 1000 + number as u64);
    let moves: Vec<MoveId> =
        graph.explored().filter(|&move_id| !graph.move_(move_id).last).collect();
    let stays_for = [120, 3, 12][number % 3];
    let (mut plan, mut cost, mut state) = (Vec::new(), 0, Some(graph.first_state));
    while let Some(here) = state {
        let playable =
            moves.iter().copied().filter(|&move_id| graph.move_(move_id).starts_from(here));
        let (onward, endings): (Vec<MoveId>, Vec<MoveId>) =
            playable.partition(|&move_id| graph.after(move_id, here).is_some());
        let (ways, stays): (Vec<MoveId>, Vec<MoveId>) =
            onward.into_iter().partition(|&move_id| graph.is_a_way(move_id));
        let choices = match cost + REPEAT_COST >= graph.assignment.exploration.inputs_per_run {
            true => [&endings, &endings, &endings],
            // Only the first state is stayed in for long, since that is where a game is played.
            false if dice.below(if stays.len() > 3 { stays_for } else { 2 }) == 0 => {
                [&ways, &stays, &endings]
            }
            false => [&stays, &ways, &endings],
        };
        let Some(move_id) = choices.into_iter().find_map(|among| dice.pick(among)) else { break };
        plan.push(graph.step(move_id, &mut dice));
        cost += graph.cost(move_id);
        state = graph.after(move_id, here);
    }
    plan
}

/// Lengthens a plan where its third round begins: by turns with a random walk and with a sample's
/// steps. Starting a process costs as much as hundreds of turns, so none should end half used.
pub fn fill(plan: &mut Plan, graph: &Graph, seed: u64, number: usize) {
    let assignment = graph.assignment;
    let Some(opener) = graph.round_opener() else { return };
    let Some((at, _)) =
        plan.iter().enumerate().filter(|(_, step)| step.move_id() == Some(opener)).nth(1)
    else {
        return;
    };
    let mut dice = Dice::new(seed, (1 << 20) + number as u64);
    let cost = |step: &Step| step.move_id().map_or(0, |move_id| graph.cost(move_id));
    let used: usize = plan.iter().map(cost).sum();
    let mut room =
        assignment.exploration.inputs_per_run.saturating_sub(used + 2 * graph.cost(opener));
    let filler: Vec<Step> = match assignment.samples.values().next().filter(|_| number % 2 == 1) {
        Some(sample) => {
            let steps = sample.steps.iter().filter_map(|name| assignment.moves.get_index_of(name));
            steps.cycle().take(room).map(|move_id| graph.step(move_id, &mut dice)).collect()
        }
        None => random_walk(graph, !seed, number / 2),
    };
    let fits = |step: &Step| {
        room = room.saturating_sub(cost(step));
        room > 0 && step.move_id().is_some_and(|move_id| !graph.ends(move_id))
    };
    // Ending with the opener puts the rest of the plan back where it expects to be.
    let filler = filler.into_iter().take_while(fits).chain([graph.step(opener, &mut dice)]);
    plan.splice(at + 1..at + 1, filler.map(|step| Step { need: Need::Filler, ..step }));
}
