//! The file of findings that have been looked at and accepted: `KIND MAP SUBJECT` on each line.

use crate::io;
use anyhow::{Result, bail};
use pegasus_lab::explore::{Finding, Kind};
use pegasus_text::{decode, readable};
use std::path::Path;

/// Stands for any map, or any subject.
const ANY: &str = "*";

struct Rule {
    /// The file and the line.
    place: String,
    kind: Kind,
    map: String,
    subject: String,
    is_used: bool,
}

#[derive(Default)]
pub(super) struct Accepted(Vec<Rule>);

/// Text as it would come back from the file.
fn normal(text: &str, separator: &str) -> String {
    let words: Vec<_> = text.split_whitespace().map(|word| word.trim_start_matches('#')).collect();
    words.join(separator)
}

/// The line that accepts a finding. One in the code is the same on any map.
pub(super) fn line_for(finding: &Finding, map: &str) -> String {
    let map = if finding.source.is_some() { ANY.into() } else { normal(map, "_") };
    format!("{} {map} {}", finding.kind.name(), normal(&finding.subject, " "))
}

impl Accepted {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let (file, mut rules) = (io::read(path)?, Vec::new());
        for (number, line) in (1..).zip(decode(&file).split(|&byte| byte == b'\n')) {
            let place = format!("{}, line {number}", path.display());
            let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            let words: Vec<_> = words.take_while(|word| word[0] != b'#').map(readable).collect();
            let (kind, map, subject) = match &words[..] {
                [] => continue,
                [kind, map, subject @ ..] if !subject.is_empty() => {
                    (kind, map.clone(), subject.join(" "))
                }
                _ => {
                    bail!("{place}: expected KIND MAP SUBJECT, as `check` shows under each finding")
                }
            };
            let Some(&kind) =
                Kind::ALL.iter().find(|known| known.name().eq_ignore_ascii_case(kind))
            else {
                let known: Vec<_> = Kind::ALL.iter().map(|kind| kind.name()).collect();
                bail!("{place}: unknown kind `{kind}`; the kinds are {}", known.join(", "));
            };
            rules.push(Rule { place, kind, map, subject, is_used: false });
        }
        Ok(Self(rules))
    }

    pub(super) fn covers(&mut self, finding: &Finding, map: &str) -> bool {
        let (map, subject) = (normal(map, "_"), normal(&finding.subject, " "));
        let fits = |rule: &&mut Rule| {
            rule.kind == finding.kind
                && (rule.map == ANY || rule.map.eq_ignore_ascii_case(&map))
                && (rule.subject == ANY || rule.subject == subject)
        };
        self.0.iter_mut().filter(fits).map(|rule| rule.is_used = true).count() > 0
    }

    /// The places of the lines that are about one of these maps, and accepted nothing.
    pub(super) fn stale(&self, maps: &[&str]) -> Vec<&str> {
        let was_checked =
            |rule: &Rule| maps.iter().any(|map| rule.map.eq_ignore_ascii_case(&normal(map, "_")));
        self.0
            .iter()
            .filter(|rule| !rule.is_used && was_checked(rule))
            .map(|rule| &*rule.place)
            .collect()
    }
}
