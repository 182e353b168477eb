use super::*;
use crate::read::{Hint, parse};

fn reading(text: &str) -> Reading {
    let hint = Hint { name: Some("report.md".to_owned()), keep_links: true, ..Hint::default() };
    parse(text.as_bytes(), &hint).map(|document| citing(&document)).unwrap_or_default()
}

/// Each claim, followed by the paths that it cites, and by "?" if a citation leads nowhere. `@` is a site's address.
fn read(text: &str) -> Vec<String> {
    let mut all = Vec::new();
    for passage in reading(&text.replace('@', "https://e.example")).passages {
        let Passage::Paragraph(claims) = passage else { continue };
        for claim in claims {
            let cited =
                claim.cites.iter().fold(claim.text, |text, cite| format!("{text} {}", cite.url.path()));
            all.push(if claim.lost_its_link { cited + " ?" } else { cited });
        }
    }
    all
}

#[test]
fn every_style_of_citation_reads_the_same() {
    let styles = [
        "It is very long.1 It has four lanes.²\n\nWorks cited\n\n1. @/a\n2. @/b",
        "**Size**: It is very long ([Roads][1]). It has four lanes.<sup>2</sup>\n\n[1]: @/a\n[2]: @/b",
        "1. It is very long [Source](@/a).\n2. It has four lanes (Source: @/b).",
        "It is very long [1]. It has four lanes.[2]\n\n## References\n1. Roads, @/a.\n2. <@/b>",
        "It is very long.[^x] It has four lanes[^y].\n\n[^x]: [Roads](@/a)\n[^y]: See @/b",
        "It is [very long](@/a). It has **four** lanes ([e.example](@/b \"t\")).",
        "It is very long (@/a). It has four lanes. [[2]](@/b)",
        "[cite_start]It is very long [cite: 1]. It has four lanes [web:2].\n\n**Sources:**\n1. [Roads](@/a)\n2. [Lanes](@/b)",
        "It is very long \\[3\\]. It has four lanes \\[7, p. 2\\].\n\n## Quellen\n\n3. Straßen, @/a\n7. Spuren, @/b",
        "It is very long [2]. It has four lanes [3].\n\n## Sources\n\n[1, 2] Roads\n   URL: @/a\n\n[3] Lanes\n\nURL: @/b",
        "It is very long [1]. It has four lanes [2].\n\nSources: [1] @/a [2] @/b",
        "It is very long (1). It has four lanes (2).\n\n## References\n1. @/a\n2. @/b",
        "It is very long (Roe et al., 2024). It has four lanes (Doe & Poe 2021a, p. 3).\n\n## Literatur\n\n\
         Doe, B., & Poe, C. (2021a). Lanes. @/b\n\nRoe, A. (2024). The roads of the north. @/a",
        "<img src=\"@/logo.png\"/>\n\nIt is very long.<sup><a href=\"@/a\">1</a></sup> It has <b>four</b> lanes.[^1_2]\n\n\
         <div align=\"center\">⁂</div>\n\n[^1_2]: @/b",
        "It is very long.\n\nSource: @/a\n\n    It has four lanes ([Roe, 2024](@/b)).",
        "```markdown\nIt is very long【1†roads】. It has four lanes [lanes].\n\n[1] @/a\n\n[lanes]: @/b\n```",
    ];
    for style in styles {
        assert_eq!(read(style), ["It is very long. /a", "It has four lanes. /b"], "{style}");
    }
}

#[test]
fn each_answer_of_a_thread_has_its_own_list() {
    for label in ["[1]", "1.", "[1]:"] {
        let text = format!(
            "# One\n\nIt is very long [1].\n\nCitations:\n{label} @/a\n\n# Two\n\nIt has four lanes [1].\n\nCitations:\n{label} @/b\n"
        );
        assert_eq!(read(&text), ["It is very long. /a", "It has four lanes. /b"], "{label}");
    }
    let short_list = "It is very long [2].\n\n[1] @/a\n[2] @/b\n\nIt has four lanes [2].\n\n[1] @/c";
    assert_eq!(read(short_list), ["It is very long. /b", "It has four lanes. ?"]);
    let lists_first = "Sources\n\n[1] @/a\n\n# One\n\nIt is very long [1].\n\nSources\n\n[1] @/b\n\n# Two\n\nIt has four lanes [1].";
    assert_eq!(read(lists_first), ["It is very long. /a", "It has four lanes. /b"]);
}

#[test]
fn a_citation_at_the_end_covers_its_paragraph_only() {
    let text =
        "It is very long. It has four lanes. [1-2]\n\nIt is quite old.\n\n[1] @/a_(b)\n[2] doi:10.5555/c";
    assert_eq!(
        read(text),
        ["It is very long. /a_(b) /10.5555/c", "It has four lanes. /a_(b) /10.5555/c", "It is quite old."]
    );
}

#[test]
fn a_claim_is_found_wherever_it_stands() {
    let text = "## Tolls doubled [1]\n\nWhy? Type <title> first.\n\n| Bridge | Length | Source |\n| - | - | - |\n| Varde | 1,149 m | [Roads](@/t) |\n\n\
        ```\nlet x = 1;\n```\n\n## Notes\n\n- The river froze in 1963 ([source](@/n)).\n- The toll was lifted in 1999 [1].\n\n## References\n\n1. Roads, @/a";
    let claims = [
        "Tolls doubled /a",
        "Type <title> first.",
        "Varde, Length: 1,149 m /t",
        "The river froze in 1963. /n",
        "The toll was lifted in 1999. /a",
    ];
    assert_eq!(read(text), claims);
    let passed_over =
        [(NoClaim::Heading, 3), (NoClaim::Question, 1), (NoClaim::Code, 1), (NoClaim::Reference, 1)];
    assert_eq!(reading(&text.replace('@', "https://e.example")).passed_over, passed_over.into());
}

#[test]
fn nothing_hides_a_claim() {
    let texts = [
        "## Notes\n\n- The river froze in the winter ([Roads](@/a))",
        "# Findings\n\n1. The river froze in the winter [source](@/a)",
        "## Sources\n\n1. @/a\n\n- The river froze in the winter [1]",
        "It is long. [The river froze in the winter](@/a).",
        "It is long.[^1]\n\n[^1]: The river froze in the winter. See @/a",
        "---\n**Summary:** The river froze in the winter ([source](@/a)).\n\n---",
        "<!-- to do\n\nThe river froze in the winter (@/a).",
        "The river froze in the winter [1]–[3].\n\n[1] @/b\n[2] @/a\n[3] @/c",
        "The river froze in the winter (Doe & Poe, 2021).\n\nDoe, J. (2019). Ice. Retrieved May 3, 2021, from @/b\n\n\
         Doe, J. (2021). Rain. @/c\n\nDoe, J., & Poe, E. (2021). Frost. @/a",
    ];
    for text in texts {
        assert!(
            read(text).iter().any(|claim| claim.starts_with("The river froze") && claim.contains(" /a")),
            "{text}"
        );
    }
}

#[test]
fn a_figure_is_not_taken_for_a_citation() {
    let text = "It covers 3 km² and holds 10⁶ litres.1 Tolls rose to 2, and fell (March 2021).2 It has [2](@/c) lanes.\n\n## Sources\n1. @/a\n2. @/b";
    assert_eq!(
        read(text),
        [
            "It covers 3 km² and holds 10⁶ litres. /a",
            "Tolls rose to 2, and fell (March 2021). /b",
            "It has 2 lanes. /c"
        ]
    );
}

#[test]
fn a_citation_without_an_address_is_told_apart_from_none() {
    for mark in ["[4]", "(Roe, 2024)", ":contentReference[oaicite:0]{index=0}", "citeturn0search1"] {
        assert_eq!(read(&format!("It is very long {mark}.")), ["It is very long. ?"], "{mark}");
    }
}

#[test]
fn any_text_is_read_without_panic() {
    let pieces: Vec<&str> = "[~]~(~)~](~^~1~2~-~. ~é~http://a.example/~<http~>~\n~\n\n~\\~# ~: ~【~】~a b c~doi:10.5555/~Sources~ | ~²~（~。~Roe, 2024~see ~[1] ~1. "
        .split('~')
        .collect();
    for seed in 0..1_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let text: String = (0..random.usize(..25)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(read(&text).iter().all(|sentence| !sentence.is_empty()), "{text:?}");
    }
}
