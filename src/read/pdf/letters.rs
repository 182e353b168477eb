//! Removes the letters that are not part of the text, and rewrites those that say something by their position.

use super::drawing::Letter;
use super::rules::{Rule, between};
use crate::read::equations::fraction;

/// This many full stops in a row are a leader, as in "Tolls.....12", and are dropped.
const LEADER_DOTS: usize = 5;
/// How many letters at much the same x are compared with each, which bounds the time.
const MAX_NEIGHBOURS: usize = 128;

/// `letters` are in the order in which they were drawn, and `rules` are the level ones.
pub(super) fn clean(letters: &mut Vec<Letter>, rules: &[Rule]) {
    drop_overprints(letters);
    drop_leaders(letters);
    if rules.is_empty() {
        return;
    }
    let mut by_height: Vec<usize> = (0..letters.len()).collect();
    by_height.sort_by(|a, b| letters[*a].y.total_cmp(&letters[*b].y));
    let heights: Vec<f32> = by_height.iter().map(|index| letters[*index].y).collect();
    for rule in rules {
        let near = &by_height[heights.partition_point(|y| *y < rule.at - 20.0)
            ..heights.partition_point(|y| *y < rule.at + 30.0)];
        let is_along = |index: &&usize| {
            !letters[**index].text.is_empty() && (rule.from..rule.to).contains(&letters[**index].middle())
        };
        let mut along: Vec<usize> = near.iter().filter(is_along).copied().collect();
        along.sort_unstable();
        if !strike_out(letters, &along, rule, rules) {
            join_fraction(letters, &along, rule);
        }
    }
    letters.retain(|letter| !letter.text.is_empty());
}

/// Bold and shadows are often faked by printing the same letters again, a hair to the side.
fn drop_overprints(letters: &mut Vec<Letter>) {
    let mut order: Vec<usize> = (0..letters.len()).collect();
    order.sort_unstable_by(|a, b| letters[*a].left.total_cmp(&letters[*b].left));
    let mut is_copy = vec![false; letters.len()];
    for (position, &index) in order.iter().enumerate() {
        let Letter { left, right, y, size, .. } = letters[index];
        let reach = (size * 0.1).min((right - left) * 0.45);
        let neighbours = order[position + 1..]
            .iter()
            .take(MAX_NEIGHBOURS)
            .take_while(|other| letters[**other].left - left < reach);
        for &other in neighbours {
            if (letters[other].y - y).abs() < size * 0.1 && letters[other].text == letters[index].text {
                is_copy[index.max(other)] = true;
            }
        }
    }
    let mut is_copy = is_copy.into_iter();
    letters.retain(|_| is_copy.next() != Some(true));
}

fn drop_leaders(letters: &mut Vec<Letter>) {
    for run in letters.chunk_by_mut(|a, b| a.text == "." && b.text == "." && a.y == b.y) {
        if run.len() >= LEADER_DOTS {
            for dot in run {
                dot.text.clear();
            }
        }
    }
    letters.retain(|letter| !letter.text.is_empty());
}

/// A line that strikes text out begins and ends with it. A chart's grid lines cross text too, and go on.
fn strike_out(letters: &mut [Letter], along: &[usize], rule: &Rule, rules: &[Rule]) -> bool {
    let is_crossed =
        |index: &&usize| (0.15..0.5).contains(&((letters[**index].y - rule.at) / letters[**index].size));
    let crossed: Vec<usize> = along.iter().filter(is_crossed).copied().collect();
    let Some(size) = crossed.first().map(|index| letters[*index].size) else { return false };
    let inked: f32 = crossed.iter().map(|index| letters[*index].right - letters[*index].left).sum();
    let left = crossed.iter().map(|index| letters[*index].left).fold(f32::MAX, f32::min);
    let right = crossed.iter().map(|index| letters[*index].right).fold(f32::MIN, f32::max);
    let is_hatching =
        between(rules, rule.at - size, rule.at + size).iter().filter(|other| other.covers(left)).count() > 4;
    let is_struck = left - rule.from < size
        && rule.to - right < size
        && inked > rule.length() * 0.5
        && !is_hatching
        && crossed.iter().any(|index| letters[*index].text.contains(char::is_alphanumeric));
    if is_struck {
        for index in crossed {
            letters[index].text.clear();
        }
    }
    is_struck
}

/// Rewrites a stacked fraction as "3/4". Its two parts are drawn one after the other, are centred on a line as wide
/// as the wider, and stand beside other text. That tells it from a sum under a line in a table.
fn join_fraction(letters: &mut [Letter], along: &[usize], rule: &Rule) -> Option<()> {
    let within = |low: f32, high: f32| -> Vec<usize> {
        let is_within =
            |index: &&usize| (low..high).contains(&((letters[**index].y - rule.at) / letters[**index].size));
        along.iter().filter(is_within).copied().collect()
    };
    let (above, below) = (within(-0.9, 0.0), within(0.5, 1.3));
    let (first, last) = (*above.first()?, *below.last()?);
    let size = letters[first].size;
    let width = |part: &[usize]| {
        let (left, right) = (letters[*part.first()?].left, letters[*part.last()?].right);
        ((left - rule.from - (rule.to - right)).abs() < size * 0.4).then_some(right - left)
    };
    let is_in_turn =
        last > first && last - first + 1 == above.len() + below.len() && above.last() < below.first();
    if !is_in_turn || rule.length() - width(&above)?.max(width(&below)?) > size * 0.6 {
        return None;
    }
    let is_beside = |letter: &&Letter| {
        let gap = (rule.from - letter.right).max(letter.left - rule.to);
        (0.1..0.5).contains(&((letter.y - rule.at) / letter.size)) && gap < letter.size * 1.5
    };
    let beside =
        [letters.get(first.wrapping_sub(1)), letters.get(last + 1)].into_iter().flatten().find(is_beside)?;
    let words = |part: &[usize]| part.iter().map(|index| letters[*index].text.as_str()).collect::<String>();
    let text = fraction(&words(&above), &words(&below));
    let joined = Letter { text, left: rule.from, right: rule.to, follows_space: true, ..beside.clone() };
    for letter in &mut letters[first..=last] {
        letter.text.clear();
    }
    letters[first] = joined;
    Some(())
}
