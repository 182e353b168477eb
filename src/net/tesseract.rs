//! Runs `tesseract` on a picture, in the language that the picture is in.

use std::path::{Path, PathBuf};

use whatlang::Lang;

use super::program::{confined, on_path};
use crate::read::recognised;

/// For each script that tesseract can tell, its languages, the likeliest first. Any other is taken to be Latin.
const SCRIPTS: [(&str, &[&str]); 11] = [
    ("Cyrillic", &["rus", "ukr", "bul", "srp"]),
    ("Greek", &["ell"]),
    ("Arabic", &["ara", "fas", "urd"]),
    ("Hebrew", &["heb"]),
    ("Han", &["chi_sim", "chi_tra", "jpn"]),
    ("Japanese", &["jpn"]),
    ("Katakana", &["jpn"]),
    ("Korean", &["kor"]),
    ("Hangul", &["kor"]),
    ("Devanagari", &["hin", "mar"]),
    ("Thai", &["tha"]),
];
/// The share of its words that tesseract is sure of when it reads clear print in the right script.
const CLEAR: f32 = 0.7;

pub(super) struct Tesseract {
    program: PathBuf,
}

/// What the first page with words has shown of a document's language.
#[derive(Default)]
pub(super) struct Language {
    /// tesseract's name for the language that the pages are read as.
    used: Option<String>,
    /// The document's real language, if tesseract has no data for it.
    missing: Option<&'static str>,
}

impl Language {
    /// What is wrong and how to mend it, if the document had to be read as another language.
    pub fn shortfall(&self) -> Option<String> {
        let missing = self.missing?;
        let used = self.used.as_deref()?;
        let package = missing.replace('_', "-");
        Some(format!(
            "its language seems to be `{missing}`, and was read as `{used}` (install tesseract-ocr-{package})"
        ))
    }
}

impl Tesseract {
    pub fn find() -> Option<Self> {
        Some(Self { program: on_path("tesseract")? })
    }

    /// tesseract's table of the words (TSV). The first call that finds any settles the `language`.
    pub async fn recognise(&self, picture: &Path, language: &mut Language) -> Result<String, String> {
        if let Some(used) = &language.used {
            return self.read_as(picture, used).await;
        }
        let listed = self.run(None, &["--list-langs"]).await?;
        let installed: Vec<&str> = listed.lines().skip(1).filter(|name| *name != "osd").collect();
        let mut used = *installed
            .iter()
            .find(|name| **name == "eng")
            .or(installed.first())
            .ok_or("tesseract has no language installed")?;
        let mut table = self.read_as(picture, used).await?;
        if recognised::sureness(&table) < CLEAR
            && let Some(languages) = self.languages_of_script(picture).await
        {
            used = languages.iter().copied().find(|name| installed.contains(name)).ok_or_else(|| {
                format!(
                    "tesseract has no data for its script (install tesseract-ocr-{})",
                    languages[0].replace('_', "-")
                )
            })?;
            table = self.read_as(picture, used).await?;
        }
        let text = recognised::pages(&table).concat();
        if text.is_empty() {
            return Ok(table);
        }
        if let Some(own) = language_of(&text).filter(|own| *own != used && !used.starts_with("chi")) {
            if installed.contains(&own) {
                used = own;
                table = self.read_as(picture, used).await?;
            } else {
                language.missing = Some(own);
            }
        }
        language.used = Some(used.to_owned());
        Ok(table)
    }

    /// `None` for the Latin script, and where there is too little text to tell.
    async fn languages_of_script(&self, picture: &Path) -> Option<&'static [&'static str]> {
        let found = self.run(Some(picture), &["stdout", "--psm", "0"]).await.ok()?;
        let stated = |name: &str| found.lines().find_map(|line| line.strip_prefix(name));
        stated("Script confidence: ")?.parse::<f32>().ok().filter(|confidence| *confidence >= 1.0)?;
        SCRIPTS
            .iter()
            .find(|(script, _)| Some(*script) == stated("Script: "))
            .map(|(_, languages)| *languages)
    }

    async fn read_as(&self, picture: &Path, language: &str) -> Result<String, String> {
        self.run(Some(picture), &["stdout", "-l", language, "-c", "tessedit_create_tsv=1"]).await
    }

    async fn run(&self, picture: Option<&Path>, arguments: &[&str]) -> Result<String, String> {
        let mut command = confined(&self.program);
        command.args(picture).args(arguments);
        // Its threads spin while they wait, which is ruinous on a busy machine.
        command.env("OMP_THREAD_LIMIT", "1");
        command.envs(std::env::var_os("TESSDATA_PREFIX").map(|path| ("TESSDATA_PREFIX", path)));
        let output = command.output().await.map_err(|error| format!("tesseract did not start: {error}"))?;
        if !output.status.success() {
            return Err("tesseract could not read the picture, which may be damaged".to_owned());
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

/// The text's language by tesseract's name for it, which is the ISO 639-3 code with three exceptions.
fn language_of(text: &str) -> Option<&'static str> {
    Some(match whatlang::detect(text).filter(whatlang::Info::is_reliable)?.lang() {
        Lang::Cmn => "chi_sim",
        Lang::Nob => "nor",
        Lang::Pes => "fas",
        other => other.code(),
    })
}
