//! A whole match. It is played once, and any moment of it is found again from a checkpoint.

use std::sync::{Arc, OnceLock};

use super::game::{Event, Game, Move};
use super::player::Plan;

/// Ticks a second.
pub const TICKS: f64 = 60.0;
/// Ticks between checkpoints.
const STRIDE: usize = 240;

/// What a scene says of a match.
#[derive(Debug, Clone)]
pub struct Setup {
    pub seed: [u64; 2],
    pub level: u32,
    pub pieces: Arc<[u8]>,
    /// Without any, it plays itself.
    pub moves: Option<Vec<Move>>,
    /// Ticks from one move to the next.
    pub pace: u32,
    pub ticks: usize,
}

#[derive(Debug, Clone)]
struct Match {
    game: Game,
    plan: Option<Plan>,
    made: usize,
    idle: u32,
}

impl Match {
    fn tick(&mut self, setup: &Setup, tell: &mut dyn FnMut(Event)) {
        let Self { game, plan, made, idle } = self;
        // The player hurries when pieces fall too fast for its pace.
        let pace = if setup.moves.is_some() { setup.pace } else { setup.pace.min(game.gravity().div_ceil(2)) };
        *idle += 1;
        if let Some(piece) = game.piece.filter(|_| *idle >= pace) {
            *plan = plan.or_else(|| setup.moves.is_none().then(|| Plan::best(game)).flatten());
            let scripted = || setup.moves.as_ref().and_then(|moves| moves.get(*made).copied()).unwrap_or(Move::Wait);
            let next = plan.as_mut().map_or_else(scripted, |plan| plan.step(piece));
            // A player whose way is blocked lets go.
            let blocked = !game.play(next, tell) && plan.is_some();
            if blocked {
                game.play(Move::Drop, tell);
            }
            (*made, *idle) = (*made + 1, 0);
            *plan = plan.filter(|_| next != Move::Drop && !blocked);
        }
        game.tick(&mut |event| {
            *plan = None;
            tell(event);
        });
    }
}

#[derive(Debug)]
struct Record {
    checkpoints: Vec<Match>,
    events: Vec<(usize, Event)>,
}

#[derive(Debug)]
pub struct Replay {
    setup: Setup,
    record: OnceLock<Record>,
}

impl Replay {
    pub fn new(setup: Setup) -> Self {
        Self { setup, record: OnceLock::new() }
    }

    fn record(&self) -> &Record {
        self.record.get_or_init(|| {
            let Setup { seed, level, pieces, ticks, .. } = &self.setup;
            let mut now = Match { game: Game::new(*seed, *level, pieces.clone()), plan: None, made: 0, idle: 0 };
            let mut record = Record { checkpoints: vec![now.clone()], events: Vec::new() };
            for tick in 1..=*ticks {
                now.tick(&self.setup, &mut |event| record.events.push((tick, event)));
                record.checkpoints.extend((tick % STRIDE == 0).then(|| now.clone()));
            }
            record
        })
    }

    /// Each with the tick that it happened in.
    pub fn events(&self) -> &[(usize, Event)] {
        &self.record().events
    }

    /// The game after `ticks`, or as it ended.
    pub fn at(&self, ticks: usize) -> Game {
        let ticks = ticks.min(self.setup.ticks);
        let mut now = self.record().checkpoints[ticks / STRIDE].clone();
        (0..ticks % STRIDE).for_each(|_| now.tick(&self.setup, &mut drop));
        now.game
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn setup(seed: u64, moves: Option<Vec<Move>>, ticks: usize) -> Setup {
        Setup { seed: [seed, 0], level: 1, pieces: [].into(), moves, pace: 6, ticks }
    }

    #[test]
    fn the_player_clears_500_lines_without_losing() {
        for seed in 0..20 {
            let game = Replay::new(setup(seed, None, 30_000)).at(30_000);
            assert!(game.lines >= 500 && !game.is_lost(), "seed {seed}: {} lines", game.lines);
        }
    }

    #[test]
    fn any_moment_is_the_same_as_the_end_of_a_match_of_that_length() {
        let long = Replay::new(setup(3, None, 2000));
        for ticks in [0, 239, 240, 1234] {
            let (found, played) = (long.at(ticks), Replay::new(setup(3, None, ticks)));
            let locked = |replay: &Replay| replay.events().iter().filter(|(tick, _)| *tick <= ticks).count();
            assert_eq!(
                (found.well, found.piece, locked(&long)),
                (played.at(ticks).well, played.at(ticks).piece, locked(&played))
            );
        }
    }

    #[test]
    fn a_script_is_played_at_its_pace() {
        let moves = vec![Move::Left, Move::Left, Move::Left, Move::Wait, Move::Drop];
        let replay = Replay::new(Setup { pieces: [0].into(), ..setup(0, Some(moves), 40) });
        assert_eq!((replay.at(29).well.0[0], replay.at(30).well.0[0]), (0, 0b1111));
    }
}
