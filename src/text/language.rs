//! Tells a text's language. Function words decide, since statistics fail on a short question.

use super::lexicon::Lexicon;
use super::words;
use crate::domain::Lang;

const SAMPLE_BYTES: usize = 1_500;

/// Languages that we have no lexicon for, as whatlang names them and as we do.
const OTHERS: &str = "jpn ja,kor ko,tha th,rus ru,ukr uk,ell el,ara ar,heb he,hin hi,nld nl,swe sv,dan da,nob no,\
    fin fi,hun hu,ron ro,tur tr,pol pl,ces cs,vie vi,ind id,cat ca";

/// `fallback` wins a tie, and is the answer when the text gives nothing away.
pub fn detect(text: &str, fallback: Lang) -> Lang {
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let other = |info: whatlang::Info| {
        OTHERS.split(',').find_map(|pair| pair.strip_prefix(info.lang().code())?.parse().ok())
    };
    let letters = sample.chars().filter(|c| c.is_alphabetic()).count();
    // An ideograph says about as much as four letters.
    let foreign: usize = sample
        .chars()
        .filter(|c| c.is_alphabetic() && *c > '\u{36F}')
        .map(|c| if words::is_ideograph(c) { 4 } else { 1 })
        .sum();
    if foreign * 2 > letters {
        let script: String = sample.chars().filter(|c| !c.is_ascii_alphabetic()).collect();
        let chinese = sample.contains(words::is_ideograph).then_some(Lang::ZH);
        return whatlang::detect(&script).and_then(other).or(chinese).unwrap_or(fallback);
    }
    // A lone capital is an initial, though it is spelt like a function word of some language.
    let is_initial = |word: &&str| word.len() == 1 && *word != "I" && word.starts_with(char::is_uppercase);
    let all = words::split(sample).map(|word| &sample[word]);
    let lowered: Vec<String> = all.filter(|word| !is_initial(word)).map(words::lower).collect();
    let votes = |lang: Lang| {
        let marks = if lang.code() == "es" { sample.matches(['¿', '¡', 'ñ']).count() } else { 0 };
        marks + lowered.iter().filter(|word| Lexicon::of(lang).stop.has(word)).count()
    };
    let mut best = (fallback, votes(fallback));
    // A third of running text is function words, so this many leave no doubt.
    if lowered.len() < 30 || best.1 * 10 < lowered.len() * 3 {
        best = Lexicon::languages()
            .map(|lang| (lang, votes(lang)))
            .fold(best, |best, next| if next.1 > best.1 { next } else { best });
    }
    let doubtful = best.1 * 5 < lowered.len();
    if !doubtful {
        return best.0;
    }
    whatlang::detect(sample).filter(whatlang::Info::is_reliable).and_then(other).unwrap_or(best.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_questions_are_told_apart() {
        let cases = [
            ("How long is the Varde Bridge?", "en"),
            ("plumber cost", "en"),
            ("Is D&L bread sold here?", "en"),
            ("¿Cuánto mide el puente?", "es"),
            ("Wie lang ist die Brücke?", "de"),
            ("Quelle est la longueur du pont ?", "fr"),
            ("Varde Bridge 有多长？", "zh"),
            ("この橋の長さはどれくらいですか", "ja"),
            ("What does 大桥 mean in this old text?", "en"),
        ];
        for (text, code) in cases {
            assert_eq!(detect(text, Lang::EN).code(), code, "{text}");
        }
    }
}
