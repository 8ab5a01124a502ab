//! The text of every file. Files lie end to end in one range of positions, so a position is a `u32`.

use crate::limits::{MAX_FILE_BYTES, MAX_FILES, MAX_SOURCE_BYTES};
use pegasus_progs::{Line, SourceFile};
use std::{borrow::Cow, ops::Range};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    /// For what lies in no file. The first file starts at 1.
    pub(crate) const NOWHERE: Self = Self { start: 0, end: 0 };

    pub(crate) fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// The empty place just after it.
    pub(crate) fn end(self) -> Self {
        Self::new(self.end, self.end)
    }

    pub(crate) fn to(self, last: Self) -> Self {
        Self::new(self.start, last.end)
    }
}

pub(crate) struct File {
    pub(crate) name: String,
    pub(crate) text: Vec<u8>,
    /// The position of its first byte.
    pub(crate) start: u32,
    /// The offset in `text` of each line.
    lines: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Sources {
    pub(crate) files: Vec<File>,
}

impl Sources {
    /// Takes a file as it was saved, and gives its index.
    pub(crate) fn add(&mut self, name: String, saved: Vec<u8>) -> Result<usize, String> {
        let start = self.files.last().map_or(1, |last| last.start + last.text.len() as u32 + 1);
        if saved.len() > MAX_FILE_BYTES {
            return Err(format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20));
        } else if start as usize + saved.len() > MAX_SOURCE_BYTES {
            return Err(format!("the source is over the limit of {} MiB", MAX_SOURCE_BYTES >> 20));
        } else if self.files.len() == MAX_FILES {
            return Err(format!("the source is over the limit of {MAX_FILES} files"));
        }
        let text = match pegasus_text::decode(&saved) {
            Cow::Borrowed(same) if same.len() == saved.len() => saved,
            decoded => decoded.into_owned(),
        };
        let breaks = memchr::memchr_iter(b'\n', &text).map(|at| at as u32 + 1);
        let lines = std::iter::once(0).chain(breaks).collect();
        self.files.push(File { name, text, start, lines });
        Ok(self.files.len() - 1)
    }

    /// The index of the file that holds `position`.
    pub(crate) fn file_at(&self, position: u32) -> usize {
        self.files.partition_point(|file| file.start <= position).saturating_sub(1)
    }

    /// The line that holds `position`, and its positions, the line break included.
    pub(crate) fn line_at(&self, position: u32) -> (Line, Range<u32>) {
        if position == Span::NOWHERE.start {
            return (Line::default(), 0..1);
        }
        let index = self.file_at(position);
        let file = &self.files[index];
        let number = file.lines.partition_point(|&line| line <= position - file.start);
        let end = file.lines.get(number).copied().unwrap_or(file.text.len() as u32 + 1);
        let line = Line { file: index as u32, number: number as u32 };
        (line, file.start + file.lines[number - 1]..file.start + end)
    }

    /// As [`Self::line_at`], but quick for a position that lies a few lines after `near`.
    pub(crate) fn line_near(&self, near: Line, position: u32) -> (Line, Range<u32>) {
        let found = self.files.get(near.file as usize).and_then(|file| {
            let (following, offset) =
                (&file.lines[near.number as usize..], position.checked_sub(file.start)?);
            let skipped = following
                .windows(2)
                .take(8)
                .position(|line| (line[0]..line[1]).contains(&offset))?;
            let line = Line { number: near.number + skipped as u32 + 1, ..near };
            Some((line, file.start + following[skipped]..file.start + following[skipped + 1]))
        });
        found.unwrap_or_else(|| self.line_at(position))
    }

    pub(crate) fn starts_line(&self, position: u32) -> bool {
        self.line_at(position).1.start == position
    }

    /// The text of `span`, as far as it lies in one file.
    pub(crate) fn text(&self, span: Span) -> &[u8] {
        let Some(file) = self.files.get(self.file_at(span.start)) else { return &[] };
        let offset = |at: u32| (at.saturating_sub(file.start) as usize).min(file.text.len());
        &file.text[offset(span.start)..offset(span.end.max(span.start))]
    }

    pub(crate) fn into_files(self) -> Vec<SourceFile> {
        self.files.into_iter().map(|File { name, text, .. }| SourceFile { name, text }).collect()
    }
}
