//! Pure: seeded random walks over the moves.

use super::board::Board;
use super::step::{Dice, Plan, REPEAT_COST, cost_of};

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
