//! From a name to its definition and its uses, and lists of names.

use super::project::{Cursor, Project};
use super::text::{COMMENT, QUOTED};
use lsp_types::{
    CompletionItem, CompletionItemKind, DocumentHighlight, DocumentSymbol, Location,
    SymbolInformation, SymbolKind,
};
use pegasus_progs::Kind;
use pegasus_qcc::index::{Extent, Role, Symbol};
use rustc_hash::FxHashSet;

const KEYWORDS: &str = "break case const continue default do else entity enum float for goto if local \
    return static string struct switch typedef var vector void while";
/// An editor asks again as the query grows.
const MAX_SEARCH_RESULTS: usize = 1000;

fn kinds(role: Role) -> (SymbolKind, CompletionItemKind) {
    match role {
        Role::Function => (SymbolKind::FUNCTION, CompletionItemKind::FUNCTION),
        Role::Field | Role::Member => (SymbolKind::FIELD, CompletionItemKind::FIELD),
        Role::Type => (SymbolKind::STRUCT, CompletionItemKind::STRUCT),
        Role::Constant | Role::Macro | Role::Frame => {
            (SymbolKind::CONSTANT, CompletionItemKind::CONSTANT)
        }
        _ => (SymbolKind::VARIABLE, CompletionItemKind::VARIABLE),
    }
}

/// Where the name at the cursor is defined; or the file that a source list or an `#include` names.
pub(super) fn definition(cursor: Cursor) -> Option<Location> {
    let project = cursor.project;
    let file = || {
        let (before, after) = cursor.text().bytes().split_at(cursor.offset);
        let ends = |byte: &u8| *byte <= b' ' || b"\"/\\".contains(byte);
        let name = [before.rsplit(ends).next()?, after.split(ends).next()?].concat();
        let is_named =
            |path: &str| path.rsplit('/').next().is_some_and(|last| last.as_bytes() == name);
        let file = project.files.iter().position(|file| is_named(&file.name))? as u32;
        Some(Extent { file, start: 0, end: 0 })
    };
    let symbol = || cursor.symbol().map(|(number, _)| project.index.symbols[number].definition);
    let extent = if cursor.mentions().is_empty() { file().or_else(symbol) } else { symbol() };
    Some(project.location(extent?))
}

impl Project {
    /// Each place that names a symbol, and whether it declares it. In text that the compiler has not
    /// checked, spelling decides.
    pub(super) fn occurrences(&self, symbol: usize) -> Vec<(Extent, bool)> {
        let mentions = self.index.mentions.iter().filter(|mention| mention.symbol == symbol);
        let mut found: Vec<_> =
            mentions.map(|mention| (mention.extent, mention.declares)).collect();
        let macros = self.index.symbols.iter().filter(|symbol| symbol.role == Role::Macro);
        let faulty = self.errors().filter_map(|error| self.extent_of(error.labels.first()?));
        let faulty: FxHashSet<_> =
            faulty.chain(self.index.unparsed.clone()).map(|at| at.file).collect();
        let whole = |file| Extent { file, start: 0, end: self.text(file).bytes().len() as u32 };
        let unchecked = macros.map(|symbol| symbol.declaration).chain(self.index.inactive.clone());
        let name = self.index.symbols[symbol].name.as_bytes();
        for region in unchecked.chain(faulty.into_iter().map(whole)) {
            let code = self.text(region.file).code().get(region.range()).unwrap_or_default();
            for at in memchr::memmem::find_iter(code, name) {
                let cursor =
                    Cursor { project: self, file: region.file, offset: region.start as usize + at };
                if cursor.mentions().is_empty() && cursor.word().start == cursor.offset {
                    let meant = cursor.symbol().filter(|&(meant, _)| meant == symbol);
                    found.extend(meant.map(|(_, extent)| (extent, false)));
                }
            }
        }
        // A file that is included twice is in the index twice.
        let place =
            |&(extent, _): &(Extent, bool)| (&self.files[extent.file as usize].name, extent.start);
        found.sort_by_key(place);
        found.dedup_by_key(|occurrence| place(occurrence));
        found
    }

    /// The symbols that an outline or a search shows.
    fn outline(&self) -> impl Iterator<Item = &Symbol> {
        let is_listed = |symbol: &&Symbol| {
            symbol.scope.is_none() && !matches!(symbol.role, Role::Frame | Role::Local)
        };
        self.index.symbols.iter().filter(is_listed)
    }
}

pub(super) fn references(cursor: Cursor, with_declarations: bool) -> Option<Vec<Location>> {
    let found = cursor.project.occurrences(cursor.symbol()?.0).into_iter();
    let wanted = found.filter(|&(_, declares)| with_declarations || !declares);
    Some(wanted.map(|(extent, _)| cursor.project.location(extent)).collect())
}

pub(super) fn highlights(cursor: Cursor) -> Option<Vec<DocumentHighlight>> {
    let found = cursor.project.occurrences(cursor.symbol()?.0).into_iter();
    let here = found.filter(|(extent, _)| extent.file == cursor.file);
    let highlight = |(extent, _): (Extent, bool)| DocumentHighlight {
        range: cursor.text().range(extent.range()),
        kind: None,
    };
    Some(here.map(highlight).collect())
}

#[expect(deprecated, reason = "the protocol's types still have a field called `deprecated`")]
pub(super) fn document_symbols(cursor: Cursor) -> Vec<DocumentSymbol> {
    let own = cursor.project.outline().filter(|symbol| symbol.definition.file == cursor.file);
    let mut symbols: Vec<_> = own.collect();
    symbols.sort_by_key(|symbol| symbol.definition);
    let describe = |symbol: &Symbol| {
        let (name, whole) = (symbol.definition.range(), symbol.declaration.range());
        DocumentSymbol {
            name: symbol.name.clone(),
            detail: Some(cursor.project.declaration(symbol)),
            kind: kinds(symbol.role).0,
            tags: None,
            deprecated: None,
            range: cursor.text().range(whole.start.min(name.start)..whole.end.max(name.end)),
            selection_range: cursor.text().range(name),
            children: None,
        }
    };
    symbols.into_iter().map(describe).collect()
}

/// Whether the letters of `query` come in `name` in their order, in any case.
fn resembles(name: &str, query: &[u8]) -> bool {
    let mut letters = name.bytes();
    query.iter().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(wanted)))
}

#[expect(deprecated, reason = "the protocol's types still have a field called `deprecated`")]
pub(super) fn search<'a>(
    projects: impl Iterator<Item = &'a Project>,
    query: &str,
) -> Vec<SymbolInformation> {
    let all = projects.flat_map(|project| project.outline().map(move |symbol| (project, symbol)));
    let mut found: Vec<_> =
        all.filter(|(_, symbol)| resembles(&symbol.name, query.as_bytes())).collect();
    found.sort_by_key(|(_, symbol)| (!symbol.name.contains(query), symbol.name.len()));
    let describe = |(project, symbol): (&Project, &Symbol)| SymbolInformation {
        name: symbol.name.clone(),
        kind: kinds(symbol.role).0,
        tags: None,
        deprecated: None,
        location: project.location(symbol.definition),
        container_name: None,
    };
    found.into_iter().take(MAX_SEARCH_RESULTS).map(describe).collect()
}

pub(super) fn completions(cursor: Cursor) -> Vec<CompletionItem> {
    let (before, symbols) = (&cursor.text().code()[..cursor.offset], &cursor.project.index.symbols);
    let typed = &before[cursor.word().start..];
    let is_fraction = cursor
        .dot()
        .is_some_and(|dot| before.get(cursor.at(dot).word().start).is_some_and(u8::is_ascii_digit));
    if is_fraction || matches!(before.last(), Some(&COMMENT | &QUOTED)) {
        return Vec::new();
    }
    let item = |label: String, kind, detail| CompletionItem {
        label,
        kind: Some(kind),
        detail,
        ..Default::default()
    };
    let words =
        |list: &str, kind| list.split(' ').map(|word| item(word.into(), kind, None)).collect();
    let mut items: Vec<_> = match cursor.dot().map(|dot| cursor.at(dot).operand_type()) {
        Some(Some(ty)) if ty.kind == Kind::Vector => words("x y z", CompletionItemKind::FIELD),
        None if !before[..cursor.word().start].ends_with(b"$") => {
            words(KEYWORDS, CompletionItemKind::KEYWORD)
        }
        _ => Vec::new(),
    };
    items.retain(|item| resembles(&item.label, typed));
    let mut seen = FxHashSet::default();
    for number in cursor.candidates().into_iter().filter(|&n| seen.insert(&symbols[n].name)) {
        let (symbol @ Symbol { name, .. }, kind) =
            (&symbols[number], kinds(symbols[number].role).1);
        if resembles(name, typed) {
            items.push(item(name.clone(), kind, Some(cursor.project.declaration(symbol))));
        }
        let parts = ["_x", "_y", "_z"].iter().filter(|_| cursor.is_vector(number));
        let parts = parts.map(|part| format!("{name}{part}")).filter(|part| resembles(part, typed));
        items.extend(parts.map(|part| item(part, kind, Some("float".into()))));
    }
    items
}
