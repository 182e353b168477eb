//! The straight lines of a page, which frame tables, strike text out and make fractions.

use hayro_interpret::kurbo::Rect;

/// In points: lines that lie this close are one, or meet.
pub(super) const TOLERANCE: f32 = 2.0;

/// A level line is `at` a y and runs from one x to another. An upright one is the other way round.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rule {
    pub at: f32,
    pub from: f32,
    pub to: f32,
}

impl Rule {
    pub fn covers(&self, position: f32) -> bool {
        self.from - TOLERANCE <= position && position <= self.to + TOLERANCE
    }

    pub fn length(&self) -> f32 {
        self.to - self.from
    }
}

/// A page's horizontal (`level`) and vertical (`upright`) lines. Each list is sorted by `at`.
#[derive(Default)]
pub(super) struct Rules {
    pub level: Vec<Rule>,
    pub upright: Vec<Rule>,
}

impl Rules {
    pub fn of(areas: impl Iterator<Item = Rect>) -> Self {
        let (mut level, mut upright) = (Vec::new(), Vec::new());
        for area in areas {
            let middle = area.center();
            if area.width() >= area.height() {
                level.push(Rule { at: middle.y as f32, from: area.x0 as f32, to: area.x1 as f32 });
            } else {
                upright.push(Rule { at: middle.x as f32, from: area.y0 as f32, to: area.y1 as f32 });
            }
        }
        Self { level: joined(level), upright: joined(upright) }
    }
}

/// Those of `rules` whose `at` lies between the two.
pub(super) fn between(rules: &[Rule], first: f32, last: f32) -> &[Rule] {
    let start = rules.partition_point(|rule| rule.at < first);
    &rules[start..rules.partition_point(|rule| rule.at <= last).max(start)]
}

/// A table's line is often drawn in a piece for each cell.
fn joined(mut pieces: Vec<Rule>) -> Vec<Rule> {
    pieces.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut rules: Vec<Rule> = Vec::new();
    let mut rest = &mut pieces[..];
    while let Some(&Rule { at, .. }) = rest.first() {
        let count = rest.iter().take_while(|piece| piece.at - at < 1.0).count().max(1);
        let (line, later) = rest.split_at_mut(count);
        line.sort_by(|a, b| a.from.total_cmp(&b.from));
        for piece in line {
            match rules.last_mut() {
                Some(last) if last.at == at && piece.from <= last.to + 1.0 => last.to = last.to.max(piece.to),
                _ => rules.push(Rule { at, ..*piece }),
            }
        }
        rest = later;
    }
    rules
}
