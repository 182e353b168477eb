//! A word that usually only frames a question can be half of a term: "key" in "the key findings" and in "API key".
//! The sources tell which, by how often they have the two words together.

use super::corpus::Corpus;
use super::question::Question;
use crate::text::words;

const LEAST_USES: usize = 3;
/// Of the uses of the rarer of the two words, so many in a hundred must be within the pair.
const LEAST_PERCENT: usize = 10;

/// Gives full weight to each light word that makes a term of the sources with its neighbour in the question.
pub fn weigh_terms(question: &mut Question, corpus: &Corpus) {
    let typed: Vec<String> = words::lowered(&question.text).collect();
    let mut halves = Vec::new();
    for pair in typed.windows(2) {
        let keyword = |text: &String| question.words.iter().find(|word| word.text == *text);
        let (Some(first), Some(second)) = (keyword(&pair[0]), keyword(&pair[1])) else { continue };
        let terms = [first, second].map(|word| words::term(&word.text, question.lang));
        if (first.light || second.light) && question.facets.is_empty() && is_term(&terms, corpus) {
            halves.extend_from_slice(pair);
        }
    }
    for word in question.words.iter_mut().filter(|word| halves.contains(&word.text)) {
        word.light = false;
    }
}

fn is_term([first, second]: &[String; 2], corpus: &Corpus) -> bool {
    let spellings =
        |term: &String| corpus.vocabulary.words.iter().map(|word| word.term == *term).collect::<Vec<_>>();
    let is_first = spellings(first);
    let is_second = spellings(second);
    let mut firsts = 0;
    let mut seconds = 0;
    let mut together = 0;
    for sentence in &corpus.sentences {
        let mut follows_first = false;
        for id in sentence.words.iter().map(|id| *id as usize) {
            firsts += usize::from(is_first[id]);
            seconds += usize::from(is_second[id]);
            together += usize::from(follows_first && is_second[id]);
            follows_first = is_first[id];
        }
    }
    together >= LEAST_USES && together * 100 >= firsts.min(seconds) * LEAST_PERCENT
}

#[cfg(test)]
mod tests {
    use super::super::corpus::tests::corpus;
    use super::*;

    #[test]
    fn the_sources_decide_whether_a_word_only_frames_the_question() {
        let corpus = corpus(&[
            "A gate key is lent.\nEach gate key is numbered.\nLost gate keys cost 5 euros.\nThe findings vary.",
        ]);
        for (text, is_light) in [("Who holds the gate key?", false), ("What are the key findings?", true)] {
            let mut question = Question::new(text, None, 2026);
            weigh_terms(&mut question, &corpus);
            assert_eq!(question.words.iter().find(|word| word.text == "key").unwrap().light, is_light);
        }
    }
}
