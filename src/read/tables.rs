//! Sets a table of any format out as one head and whole rows, so that each cell has its column's name above it.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::place::Place;
use crate::domain::{CELL_SEPARATOR, PartKind, PartialDate};

/// No cell spans more columns than this, whatever its file says.
const MAX_SPAN: usize = 200;
/// A longer cell is not repeated in the rows that it spans.
pub(super) const MAX_REPEATED_BYTES: usize = 200;
const MAX_HEAD_ROWS: usize = 5;

static UNIT: LazyLock<Regex> = LazyLock::new(|| {
    let scale = r"(?:[Ii]n|[Ee]n) (?:[A-Z$€£]{1,3} )?(?:[Tt]housands|[Mm]illions|[Bb]illions|miles|millones|milliers|Tausend|Mio\.|Mrd\.)";
    Regex::new(&format!(
        r"\([^()]{{0,40}}{scale}[^()]{{0,80}}\)|^[^()]{{0,20}}{scale}[^().]{{0,60}}(?:\([^()]*\))?$"
    ))
    .expect("the pattern is valid")
});

#[derive(Debug, Clone, Default)]
pub(super) struct Cell {
    pub text: String,
    /// The cell to its left spans this column too.
    pub is_covered: bool,
}

/// One cell for each column.
#[derive(Debug, Clone, Default)]
pub(super) struct Row {
    pub cells: Vec<Cell>,
    /// The file says that it names the columns, by a tag or by setting all of it in bold.
    pub is_head: bool,
    pub place: Place,
}

impl Row {
    pub fn of(texts: impl IntoIterator<Item = String>) -> Self {
        Self {
            cells: texts.into_iter().map(|text| Cell { text, is_covered: false }).collect(),
            ..Self::default()
        }
    }

    pub fn add(&mut self, text: String, columns: usize) {
        self.cells.push(Cell { text, is_covered: false });
        let covered = Cell { text: String::new(), is_covered: true };
        self.cells.extend(std::iter::repeat_n(covered, columns.clamp(1, MAX_SPAN) - 1));
    }

    /// Adds a cell that is merged with the one above it. Its text is repeated, so that each row stands alone.
    pub fn add_from_above(&mut self, above: Option<&Row>, columns: usize) {
        let cell = above.and_then(|above| above.cells.get(self.cells.len()));
        let text = cell.map(|cell| cell.text.clone()).filter(|text| text.len() <= MAX_REPEATED_BYTES);
        self.add(text.unwrap_or_default(), columns);
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.text.as_str()).filter(|text| !text.is_empty())
    }

    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &cell.text)
    }

    pub fn has_figures(&self) -> bool {
        // Years that name columns follow each other closely. 2050 beside 1980 is two figures.
        let years: Vec<u32> = self.filled().filter_map(|cell| cell.parse().ok()).collect();
        self.filled().any(is_figure) || years.windows(2).any(|pair| pair[0].abs_diff(pair[1]) > 25)
    }

    /// A value that spans several columns holds for each of them, so it is repeated. A row's label is not.
    pub fn joined(&self) -> String {
        let mut spanning = "";
        join_cells(self.cells.iter().enumerate().map(|(column, cell)| {
            if cell.is_covered {
                return spanning;
            }
            spanning = if column > 0 && cell.text.len() <= MAX_REPEATED_BYTES { &cell.text } else { "" };
            cell.text.as_str()
        }))
    }

    /// A title, a unit line or the name of a group of rows.
    fn is_lone_label(&self) -> bool {
        self.filled().count() == 1 && !self.text(0).is_empty()
    }
}

/// A head or a row, as it stands in the document's text.
pub(super) struct Line {
    pub kind: PartKind,
    pub text: String,
    /// Which of the given rows it is, or begins with.
    pub row: usize,
}

/// Joins cells into a row. Empty cells keep their place, except at the end.
pub(super) fn join_cells<'a>(cells: impl IntoIterator<Item = &'a str>) -> String {
    let mut row = String::new();
    let mut used = 0;
    for (column, cell) in cells.into_iter().enumerate() {
        if column > 0 {
            row += CELL_SEPARATOR;
        } else if cell.is_empty() {
            // A part is trimmed, which would shift the columns of a row that opened with nothing.
            row += "–";
        }
        if !cell.is_empty() {
            row += &cell.replace(CELL_SEPARATOR, " ¦ ");
            used = row.len();
        }
    }
    row.truncate(used);
    row
}

/// Appends the next line of a cell. Two figures must not read as one: 2 and 150 are not 2 150.
pub(super) fn append_line(cell: &mut String, line: &str) {
    let is_digit = |c: char| c.is_ascii_digit();
    if !cell.is_empty() && !line.is_empty() {
        *cell += if cell.ends_with(is_digit) && line.starts_with(is_digit) { "; " } else { " " };
    }
    *cell += line;
}

/// Where groups of rows have the same labels, such as "Revenue" under each country, each label gains its group's name.
pub(super) fn name_groups(rows: &mut [Row]) {
    let mut group_of = Vec::new();
    let mut groups_with: HashMap<String, HashSet<usize>> = HashMap::new();
    let mut group = None;
    for (index, row) in rows.iter().enumerate() {
        if row.is_lone_label() {
            group = (row.text(0).len() <= MAX_REPEATED_BYTES).then_some(index);
        } else if let Some(group) = group
            && !row.text(0).is_empty()
        {
            groups_with.entry(row.text(0).to_owned()).or_default().insert(group);
        }
        group_of.push(if row.is_lone_label() { None } else { group });
    }
    for (index, group) in group_of.into_iter().enumerate() {
        if let Some(group) = group
            && groups_with.get(rows[index].text(0)).is_some_and(|groups| groups.len() > 1)
        {
            rows[index].cells[0].text =
                format!("{}: {}", rows[group].text(0).trim_end_matches(':'), rows[index].text(0));
        }
    }
}

/// Whether a cell is a measured value. Years and dates are not, since they name columns too.
pub(super) fn is_figure(cell: &str) -> bool {
    let digits = cell.chars().filter(char::is_ascii_digit).count();
    let letters = cell.chars().filter(|c| c.is_alphabetic()).count();
    let opens_with_number = cell.chars().find(|c| c.is_alphanumeric()).is_some_and(|c| c.is_ascii_digit());
    if digits == 0 || letters > 3 || (letters > 0 && !opens_with_number) {
        return false;
    }
    let bare = cell.trim_end_matches(|c: char| !c.is_ascii_digit());
    let is_year =
        |text: &str| text.len() == 4 && text.parse().is_ok_and(|year: u32| (1900..2100).contains(&year));
    let is_period =
        bare.split(['-', '–', '/', ' ']).next().is_some_and(is_year) && !bare.contains(['.', ',']);
    let is_date = bare.split(['-', '/', '.']).count() == 3
        && [true, false].iter().any(|order| PartialDate::parse(bare, Some(*order)).is_ok());
    let compares_years = bare.split(' ').filter(|word| is_year(word)).count() > 1;
    !is_period && !is_date && !compares_years
}

/// The words that give a table's scale, such as "(in millions, except per share)".
pub(super) fn unit_in(text: &str) -> Option<&str> {
    UNIT.find_iter(text).last().map(|found| found.as_str())
}

/// The table's lines in order. Rows with no text are left out.
pub(super) fn lay_out(rows: &[Row]) -> Vec<Line> {
    let mut lines = Vec::new();
    let titles = rows.iter().take_while(|row| row.filled().count() == 0 || row.is_lone_label()).count();
    let mut index = 0;
    while index < rows.len() {
        let heads = if index < titles { 0 } else { head_rows(&rows[index..], index == titles) };
        let (kind, text) = match heads {
            0 if index < titles && titles < rows.len() && index < 2 => {
                (PartKind::Paragraph, rows[index].joined())
            }
            0 => (PartKind::TableRow, rows[index].joined()),
            _ => (PartKind::TableHead, merged_head(&rows[index..index + heads])),
        };
        if !text.is_empty() {
            lines.push(Line { kind, text, row: index });
        }
        index += heads.max(1);
    }
    lines
}

/// How many of the first `rows` name the columns. At a table's top that is also guessed from the cells; further down,
/// the file must mark the row as a head.
pub(super) fn head_rows(rows: &[Row], is_top: bool) -> usize {
    // A head is quoted only with a row, so a head with no rows below it would be lost.
    let Some((first, below)) = rows.split_first().filter(|(_, below)| !below.is_empty()) else { return 0 };
    // Bold rows are marked as heads, but a total, or a label with its figure, is often bold too.
    let may_have_figures = is_top && first.filled().count() > 2;
    let is_declared = first.is_head && !first.is_lone_label() && (may_have_figures || !first.has_figures());
    let is_head = is_declared || (is_top && names_columns(first, below));
    if !is_head {
        return 0;
    }
    let mut count = 1;
    while count < MAX_HEAD_ROWS.min(below.len())
        && goes_on_naming(&rows[count - 1], &rows[count], &rows[count + 1])
    {
        count += 1;
    }
    count
}

fn names_columns(first: &Row, below: &[Row]) -> bool {
    if first.has_figures() || first.filled().count() == 0 || first.filled().any(|cell| cell.ends_with(':')) {
        return false;
    }
    // Two columns are as often names and their values, as on a form, and then there is no head.
    let has_two_columns =
        first.filled().count() == 2 && below.iter().take(20).all(|row| row.filled().count() <= 2);
    if has_two_columns && !first.text(0).is_empty() {
        let has_digits =
            |row: &Row| row.filled().last().is_some_and(|cell| cell.contains(|c: char| c.is_ascii_digit()));
        let sample = &below[..below.len().min(20)];
        let figures = sample.iter().filter(|row| row.has_figures()).count();
        return figures == sample.len() || (figures * 3 >= sample.len() * 2 && !has_digits(first));
    }
    true
}

fn goes_on_naming(above: &Row, row: &Row, below: &Row) -> bool {
    let is_unit = |cell: &str| (cell.starts_with('(') && cell.ends_with(')')) || unit_in(cell).is_some();
    if row.is_lone_label() {
        return unit_in(row.text(0)).is_some();
    }
    if row.has_figures() {
        return false;
    }
    let spans = above.cells.iter().skip(1).any(|cell| cell.is_covered);
    let divides_span = spans && (row.text(0) == above.text(0) || below.has_figures());
    row.is_head || divides_span || row.text(0).is_empty() || row.filled().all(is_unit)
}

/// Each column's heads from the top down, as one name: "First quarter" over "2024" is "First quarter 2024".
pub(super) fn merged_head(rows: &[Row]) -> String {
    let mut columns: Vec<Vec<&str>> =
        vec![Vec::new(); rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)];
    for row in rows {
        let mut spanning = "";
        for (names, cell) in columns.iter_mut().zip(&row.cells) {
            if !cell.is_covered {
                spanning = &cell.text;
            } else if row.is_lone_label() {
                continue;
            }
            if !spanning.is_empty() && names.last() != Some(&spanning) {
                names.push(spanning);
            }
        }
    }
    let names: Vec<String> = columns.iter().map(|names| names.join(" ")).collect();
    join_cells(names.iter().map(String::as_str))
}

/// Accounts are typeset with columns of their own for "$", ")" and blank space. Those signs rejoin their figures,
/// and the columns that are left empty go.
pub(super) fn close_up(rows: &mut [Row]) {
    for row in rows.iter_mut() {
        for column in 1..row.cells.len() {
            let before = (0..column).rfind(|before| !row.cells[*before].is_covered).unwrap_or(0);
            let (left, right) = (row.text(before), row.text(column));
            let is_sign_before = ["$", "€", "£", "¥"].contains(&left)
                && right.contains(|c: char| c.is_ascii_digit() || c == '—');
            let is_sign_after = [")", "%", ")%", "%)"].contains(&right) && is_figure(left);
            if is_sign_before || is_sign_after {
                let moved = std::mem::take(&mut row.cells[column].text);
                row.cells[before].text += &moved;
                row.cells[column].is_covered = true;
            }
        }
    }
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let is_used: Vec<bool> =
        (0..width).map(|column| rows.iter().any(|row| !row.text(column).is_empty())).collect();
    for row in rows.iter_mut() {
        let mut used = is_used.iter();
        row.cells.retain(|_| used.next() == Some(&true));
    }
    name_groups(rows);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Cells are parted by commas, and `<` is one that the cell to its left spans.
    fn laid_out(rows: &[&str]) -> Vec<String> {
        let cell = |text: &str| Cell { text: text.replace('<', ""), is_covered: text == "<" };
        let mut rows: Vec<Row> = rows
            .iter()
            .map(|row| Row { cells: row.split(',').map(cell).collect(), ..Row::default() })
            .collect();
        close_up(&mut rows);
        lay_out(&rows).iter().map(|line| format!("{:?} {}", line.kind, line.text)).collect()
    }

    #[test]
    fn several_rows_of_heads_and_a_unit_line_become_one_head() {
        assert_eq!(
            laid_out(&[",Cars,<,Buses,<", ",2023,2024,2023,2024", "(in thousands),,,,", "North,1,2,3,4"]),
            [
                "TableHead (in thousands) | Cars 2023 | Cars 2024 | Buses 2023 | Buses 2024",
                "TableRow North | 1 | 2 | 3 | 4"
            ]
        );
    }

    #[test]
    fn signs_rejoin_their_figures() {
        assert_eq!(
            laid_out(&[",2023,<,<,,2024,<", "Tolls,$,(12,),,$,7", "Fines,3,<,,,4,<"]),
            ["TableHead – | 2023 | 2024", "TableRow Tolls | $(12) | $7", "TableRow Fines | 3 | 4"]
        );
    }

    #[test]
    fn each_value_keeps_its_group_and_its_columns() {
        assert_eq!(
            laid_out(&["Kind,Day,Night", "North,,", "Car,2,1", "South,,", "Car,3,<"])[2..],
            ["TableRow North: Car | 2 | 1", "TableRow South", "TableRow South: Car | 3 | 3"]
        );
        assert_eq!(
            laid_out(&["Risk,Action,<", "Flood,Ann,pumps", "Fire,Bo,hoses"])[1],
            "TableRow Flood | Ann | pumps"
        );
    }

    #[test]
    fn years_that_are_compared_name_a_column() {
        assert!(!is_figure("2024 vs. 2023") && is_figure("2024.5"));
    }

    #[test]
    fn names_and_values_have_no_head() {
        assert_eq!(
            laid_out(&["Owner,A. Roe", "Town,Varde"]),
            ["TableRow Owner | A. Roe", "TableRow Town | Varde"]
        );
        assert_eq!(laid_out(&["Kind,Toll", "Car,2"]), ["TableHead Kind | Toll", "TableRow Car | 2"]);
    }
}
