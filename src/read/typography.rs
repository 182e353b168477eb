//! Small facts about written text that every format needs.

/// Collapses runs of white space, and drops characters that have no width.
pub(super) fn squeeze(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len());
    push_squeezed(&mut squeezed, text);
    squeezed.truncate(squeezed.trim_end().len());
    squeezed
}

/// Appends as [`squeeze`] does, but keeps a final space for whatever follows.
pub(super) fn push_squeezed(out: &mut String, text: &str) {
    for c in text.chars() {
        if c.is_whitespace() {
            if !out.is_empty() && !out.ends_with(' ') {
                out.push(' ');
            }
        } else if !c.is_control() && !matches!(c, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}') {
            out.push(c);
        }
    }
}

/// Whether the text ends as a sentence does, closing quotes and brackets aside.
pub(super) fn ends_sentence(text: &str) -> bool {
    text.trim_end()
        .trim_end_matches(['"', '\'', '”', '’', '“', '»', '«', ')', ']', '」', '』', '）'])
        .trim_end_matches(|c| SUPERSCRIPT_DIGITS.contains(&c))
        .ends_with(['.', '!', '?', '…', '。', '！', '？', '．', '।', '؟', '۔'])
}

/// Whether the text ends as a sentence or a clause does, which a heading does not.
pub(super) fn ends_in_punctuation(text: &str) -> bool {
    ends_sentence(text) || text.trim_end().ends_with([',', ';', ':', '，', '；', '：', '、'])
}

/// Whether the character belongs to a script written without spaces between words.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3000}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff00}'..='\u{ff60}')
}

/// Length in Latin letters: a Chinese character says about as much as three of them.
pub(super) fn width(text: &str) -> usize {
    text.chars().map(|c| if is_unspaced(c) { 3 } else { 1 }).sum()
}

/// The rest of a line that opens with a bullet.
pub(super) fn after_bullet(line: &str) -> Option<&str> {
    // The last two are what Word's Symbol and Wingdings bullets decode to.
    let symbols = ['•', '·', '◦', '▪', '■', '●', '‣', '\u{f0b7}', '\u{f0a7}'];
    line.strip_prefix(symbols)
        .or_else(|| line.strip_prefix("- "))
        .or_else(|| line.strip_prefix("* "))
        .map(str::trim_start)
}

/// Whether a line opens as `3. `, `3) ` or `[3] ` does.
pub(super) fn is_numbered(line: &str) -> bool {
    let line = line.strip_prefix('[').unwrap_or(line);
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    (1..=3).contains(&(line.len() - rest.len()))
        && [". ", ") ", "] "].iter().any(|mark| rest.starts_with(mark))
}

const SUPERSCRIPT_DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

/// Writes a raised number in raised characters, so that 10⁶ is never read as 106.
pub(super) fn superscript(text: &str) -> Option<String> {
    text.chars()
        .map(|c| match c {
            '-' | '−' | '–' => Some('⁻'),
            '+' => Some('⁺'),
            '(' => Some('⁽'),
            ')' => Some('⁾'),
            ',' | ' ' => Some(c),
            _ => c.to_digit(10).map(|digit| SUPERSCRIPT_DIGITS[digit as usize]),
        })
        .collect()
}

pub(super) fn subscript(text: &str) -> Option<String> {
    let lowered =
        |c: char| if c == ' ' { Some(c) } else { char::from_u32(u32::from('₀') + c.to_digit(10)?) };
    text.chars().map(lowered).collect()
}

/// Whether a line set wholly in bold is a heading, and not a sentence that is stressed.
pub(super) fn may_be_heading(text: &str) -> bool {
    let states_figure = text.split(' ').count() > 6
        && text.split(' ').skip(2).any(|word| word.contains(|c: char| c.is_ascii_digit()));
    text.len() <= 100 && !ends_in_punctuation(text) && !states_figure
}
