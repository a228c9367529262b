//! Pure: seeded random walks over the moves.

use super::board::Board;
use super::step::{Dice, Need, Plan, REPEAT_COST, Step, cost_of};

/// Walks take turns: one long game, then many short ones, then something between.
pub fn random_walk(board: &Board, seed: u64, number: usize) -> Plan {
    let mut dice = Dice::new(seed, 1000 + number as u64);
    let moves: Vec<usize> = board.explored().filter(|&index| !board.step(index).last).collect();
    let stays_for = [120, 3, 12][number % 3];
    let (mut plan, mut cost, mut state) = (Vec::new(), 0, Some(board.first_state));
    while let Some(here) = state {
        let playable = moves.iter().copied().filter(|&index| board.step(index).starts_from(here));
        let (onward, endings): (Vec<usize>, Vec<usize>) =
            playable.partition(|&index| board.after(index, here).is_some());
        let (ways, stays): (Vec<usize>, Vec<usize>) =
            onward.into_iter().partition(|&index| board.is_a_way(index));
        let choices = match cost + REPEAT_COST >= board.assignment.exploration.inputs_per_run {
            true => [&endings, &endings, &endings],
            // Only the first state is stayed in for long, since that is where a game is played.
            false if dice.below(if stays.len() > 3 { stays_for } else { 2 }) == 0 => {
                [&ways, &stays, &endings]
            }
            false => [&stays, &ways, &endings],
        };
        let Some(index) = choices.into_iter().find_map(|among| dice.pick(among)) else { break };
        plan.push(dice.step(board, index));
        cost += cost_of(board, index);
        state = board.after(index, here);
    }
    plan
}

/// Lengthens a plan where its third round begins: by turns with a random walk and with a sample's
/// steps. Starting a process costs as much as hundreds of turns, so none should end half used.
pub fn fill(plan: &mut Plan, board: &Board, seed: u64, number: usize) {
    let assignment = board.assignment;
    let Some(opener) = board.round_opener() else { return };
    let Some((at, _)) =
        plan.iter().enumerate().filter(|(_, step)| step.index() == Some(opener)).nth(1)
    else {
        return;
    };
    let mut dice = Dice::new(seed, (1 << 20) + number as u64);
    let cost = |step: &Step| step.index().map_or(0, |index| cost_of(board, index));
    let used: usize = plan.iter().map(cost).sum();
    let mut room =
        assignment.exploration.inputs_per_run.saturating_sub(used + 2 * cost_of(board, opener));
    let filler: Vec<Step> = match assignment.samples.values().next().filter(|_| number % 2 == 1) {
        Some(sample) => {
            let steps = sample.steps.iter().filter_map(|name| assignment.moves.get_index_of(name));
            steps.cycle().take(room).map(|index| dice.step(board, index)).collect()
        }
        None => random_walk(board, !seed, number / 2),
    };
    let fits = |step: &Step| {
        room = room.saturating_sub(cost(step));
        room > 0 && step.index().is_some_and(|index| board.after(index, "").is_some())
    };
    // Ending with the opener puts the rest of the plan back where it expects to be.
    let filler = filler.into_iter().take_while(fits).chain([dice.step(board, opener)]);
    plan.splice(at + 1..at + 1, filler.map(|step| Step { need: Need::Filler, ..step }));
}
