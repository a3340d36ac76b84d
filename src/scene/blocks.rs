//! `[[blocks]]`, and its lists of moves and pieces.

use std::sync::Arc;

use super::layers::{Drawn, Splashes};
use super::reader::Table;
use super::sources::Script;
use super::tree::Node;
use super::values::{Parsed, nearest};
use crate::blocks::{Move, Replay, Setup, TICKS};
use crate::diag::Diagnostic;
use crate::layers::well::{DISSOLVE, Show};
use crate::limits;
use crate::math::Interval;

const MOVES: [(&str, Move); 9] = [
    ("left", Move::Left),
    ("right", Move::Right),
    ("cw", Move::Clockwise),
    ("rotate", Move::Clockwise),
    ("ccw", Move::Anticlockwise),
    ("down", Move::Down),
    ("drop", Move::Drop),
    ("hold", Move::Hold),
    ("wait", Move::Wait),
];

/// Words such as `left*3 cw drop`, as one text or a list.
fn moves(node: &Node) -> Parsed<Vec<Move>> {
    let mut all = Vec::new();
    for item in node.items() {
        let text = item.text().ok_or_else(|| item.expected("moves", "\"left*3 cw drop\""))?;
        for word in text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty()) {
            let (name, times) =
                word.split_once('*').map_or((word, Some(1)), |(name, times)| (name, times.parse::<u8>().ok()));
            let known = MOVES.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).zip(times).ok_or_else(|| {
                let names = MOVES.map(|(name, _)| name);
                let listed = format!("the moves are {}; left*3 makes one up to 255 times", names.join(", "));
                item.fault(
                    format!("{word:?} is not a move"),
                    nearest(name, names)
                        .filter(|_| times.is_some())
                        .map_or(listed, |near| format!("did you mean `{near}`?")),
                )
            })?;
            all.extend(std::iter::repeat_n(known.0.1, known.1.into()));
            limits::MOVES
                .check(all.len() as f64, "use fewer, or let the game play itself")
                .map_err(|error| error.first().at(&item.span))?;
        }
    }
    Ok(all)
}

fn pieces(node: &Node) -> Parsed<Arc<[u8]>> {
    let letters = node
        .text()
        .ok_or_else(|| node.expected("the letters of pieces", "\"IOTSZJL\""))?
        .chars()
        .filter(|c| !c.is_whitespace() && *c != ',');
    let kind = |letter: char| {
        "IOTSZJL"
            .find(letter.to_ascii_uppercase())
            .ok_or_else(|| node.fault(format!("{letter:?} is not a piece"), "the pieces are I, O, T, S, Z, J and L"))
    };
    letters.map(|letter| kind(letter).map(|kind| kind as u8)).collect()
}

impl Script<'_> {
    pub(super) fn blocks(&mut self, table: &Table, index: usize) -> Option<()> {
        let (pose, splashes) = (
            self.pose(table, 0.88),
            Splashes { strength: self.animated(table, "strength", 1.0), voice: self.voice(table) },
        );
        let mut setup = Setup {
            seed: [self.seed, !(index as u64) - 1],
            level: table.whole("level").map_or(1, |level| level as u32),
            pieces: table.read("pieces", pieces).unwrap_or_default(),
            moves: table.read("moves", moves),
            pace: (TICKS / table.number("pace").unwrap_or(10.0)).round() as u32,
            ticks: 0,
        };
        let (span, length) = (self.span(table)?, self.timeline.length());
        let dissolves = self.timeline.looping || span.end <= length;
        let span = Interval { end: span.end.min(length), ..span };
        let played = span.end - span.start - if dissolves { DISSOLVE } else { 0.0 };
        if played <= 0.0 {
            table.note(
                "start",
                Diagnostic::warning(
                    "the well dissolves before a piece can fall",
                    format!("give the game more than {DISSOLVE} s"),
                ),
            );
        }
        table.report.keep_at(limits::GAME_SECONDS.check(played, "give the game an `end`"), table.span("end"))?;
        setup.ticks = (played * TICKS) as usize;
        self.add_layer(
            table,
            false,
            Drawn::Well(Show { replay: Arc::new(Replay::new(setup)), pose, span, dissolves }, splashes),
        );
        Some(())
    }
}
