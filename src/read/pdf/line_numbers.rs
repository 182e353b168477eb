//! The numbers that drafts, bills and court papers have beside their lines, and that would land within sentences.

use super::page::Sheet;
use super::spans::Span;

const LEAST_NUMBERS: usize = 3;
/// In points. Numbers are set flush on one side, and so differ by a digit or two on the other.
const SAME_PLACE: f32 = 8.0;

/// Moves the line numbers out of each page's text and into its asides.
pub(super) fn take(pages: &mut [Sheet]) {
    let columns: Vec<Vec<Vec<usize>>> = pages.iter().map(|page| counting_columns(&page.spans)).collect();
    // A table's rows may be numbered too, so the numbers must somewhere stand beside sentences that run on.
    let mut proven = Vec::new();
    for (page, columns) in pages.iter().zip(&columns) {
        let beside_prose = columns.iter().filter(|column| is_beside_prose(&page.spans, column));
        proven.extend(beside_prose.map(|column| page.spans[column[0]].middle()));
    }
    for (page, columns) in pages.iter_mut().zip(columns) {
        for column in columns {
            if proven.iter().any(|x| (x - page.spans[column[0]].middle()).abs() < SAME_PLACE) {
                let numbers: Vec<String> =
                    column.iter().map(|index| std::mem::take(&mut page.spans[*index].text)).collect();
                page.asides.push(numbers.join(" "));
            }
        }
        page.spans.retain(|span| !span.text.is_empty());
    }
}

fn value(span: &Span) -> Option<u32> {
    span.text.parse().ok().filter(|_| span.text.len() <= 5)
}

/// The places of numbers that stand one below the other, count up evenly, and have no other text in their way.
fn counting_columns(spans: &[Span]) -> Vec<Vec<usize>> {
    let mut numbers: Vec<usize> = (0..spans.len()).filter(|index| value(&spans[*index]).is_some()).collect();
    numbers.sort_by(|a, b| spans[*a].middle().total_cmp(&spans[*b].middle()));
    let mut columns = Vec::new();
    for column in numbers.chunk_by_mut(|a, b| spans[*b].middle() - spans[*a].middle() < SAME_PLACE / 2.0) {
        column.sort_by(|a, b| spans[*a].y.total_cmp(&spans[*b].y));
        let values: Vec<u32> = column.iter().filter_map(|index| value(&spans[*index])).collect();
        let counts_by = |step| values.windows(2).all(|pair| pair[0] + step == pair[1]);
        if values.len() < LEAST_NUMBERS || ![1, 2, 5, 10].into_iter().any(counts_by) {
            continue;
        }
        let (first, last) = (&spans[column[0]], &spans[column[column.len() - 1]]);
        let is_in_the_way = |span: &Span| {
            (first.y..last.y).contains(&span.y) && span.left < last.right && span.right > last.left
        };
        if spans.iter().all(|span| value(span).is_some() || !is_in_the_way(span)) {
            columns.push(column.to_vec());
        }
    }
    columns
}

fn is_beside_prose(spans: &[Span], column: &[usize]) -> bool {
    let mut running_on = 0;
    for number in column.iter().map(|index| &spans[*index]) {
        let distance = |span: &Span| (span.left - number.right).max(number.left - span.right);
        let level =
            spans.iter().filter(|span| (span.y - number.y).abs() < span.size * 0.6 && value(span).is_none());
        let nearest = level.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let runs_on =
            |line: &Span| line.text.starts_with(char::is_lowercase) && line.text.split(' ').count() >= 6;
        running_on += usize::from(nearest.is_some_and(runs_on));
    }
    running_on >= 2 && running_on * 5 >= column.len()
}
