//! The machine's fonts: which one draws a character, and how wide a run of text is in it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use fontdb::{Database, Family, ID, Query, Weight};

/// The usual fonts of Linux, macOS and Windows, in order of preference.
const TEXT: [&str; 6] =
    ["Noto Sans", "Liberation Sans", "Helvetica Neue", "Segoe UI", "Arial", "DejaVu Sans"];
const CODE: [&str; 5] = ["DejaVu Sans Mono", "Liberation Mono", "Noto Sans Mono", "Menlo", "Consolas"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Face {
    #[default]
    Regular,
    Bold,
    Code,
}

struct Loaded {
    data: Arc<Vec<u8>>,
    index: u32,
    font: krilla::text::Font,
}

pub struct Fonts<'a> {
    database: &'a Database,
    loaded: HashMap<ID, Option<Loaded>>,
    chosen: HashMap<(Face, char), Option<ID>>,
    /// The characters that no font has.
    pub missing: BTreeSet<char>,
}

impl<'a> Fonts<'a> {
    pub fn new(database: &'a Database) -> Self {
        Self { database, loaded: HashMap::new(), chosen: HashMap::new(), missing: BTreeSet::new() }
    }

    /// The face's usual font if that has the character, and otherwise any that has it.
    pub fn choose(&mut self, face: Face, character: char) -> Option<ID> {
        if let Some(known) = self.chosen.get(&(face, character)) {
            return *known;
        }
        let database = self.database;
        let names = if face == Face::Code { &CODE[..] } else { &TEXT[..] };
        let families: Vec<Family<'_>> = names.iter().copied().map(Family::Name).collect();
        let weight = if face == Face::Bold { Weight::BOLD } else { Weight::NORMAL };
        let usual = database.query(&Query { families: &families, weight, ..Query::default() });
        let mut others: Vec<_> = database.faces().collect();
        others.sort_by_key(|other| {
            (other.style != fontdb::Style::Normal, other.weight.0.abs_diff(weight.0), other.monospaced)
        });
        let has_it = |id: &ID| {
            let look = |data: &[u8], index| {
                rustybuzz::ttf_parser::Face::parse(data, index).ok()?.glyph_index(character)
            };
            database.with_face_data(*id, look).flatten().is_some()
        };
        let mut candidates = usual.into_iter().chain(others.iter().map(|other| other.id)).filter(has_it);
        let found = candidates.find(|id| self.load(*id).is_some());
        if found.is_none() {
            self.missing.insert(character);
        }
        self.chosen.insert((face, character), found);
        found
    }

    fn load(&mut self, id: ID) -> Option<&Loaded> {
        let read = |data: &[u8], index| {
            let data = Arc::new(data.to_vec());
            Some(Loaded { font: krilla::text::Font::new(Arc::clone(&data).into(), index)?, data, index })
        };
        self.loaded.entry(id).or_insert_with(|| self.database.with_face_data(id, read).flatten()).as_ref()
    }

    pub fn font(&mut self, id: ID) -> Option<krilla::text::Font> {
        self.load(id).map(|loaded| loaded.font.clone())
    }

    /// In units of the font's size.
    pub fn width(&mut self, id: ID, text: &str) -> f32 {
        let Some(face) =
            self.load(id).and_then(|loaded| rustybuzz::Face::from_slice(&loaded.data, loaded.index))
        else {
            return 0.0;
        };
        let mut buffer = rustybuzz::UnicodeBuffer::new();
        buffer.push_str(text);
        let advance: i32 =
            rustybuzz::shape(&face, &[], buffer).glyph_positions().iter().map(|glyph| glyph.x_advance).sum();
        advance as f32 / face.units_per_em() as f32
    }
}
