//! The page or line of the original file on which a part starts.

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Place {
    pub page: Option<u32>,
    pub line: Option<u32>,
}

impl Place {
    pub fn page(page: u32) -> Self {
        Self { page: Some(page), line: None }
    }

    pub fn line(line: u32) -> Self {
        Self { page: None, line: Some(line) }
    }
}

/// Turns byte offsets into line numbers, in linear time as long as the offsets rise.
#[derive(Clone)]
pub(super) struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    pub fn line_at(&mut self, offset: usize) -> u32 {
        if let Some(passed) = self.text.get(self.offset..offset) {
            self.line += passed.iter().filter(|&&byte| byte == b'\n').count() as u32;
            self.offset = offset;
        }
        self.line
    }
}
