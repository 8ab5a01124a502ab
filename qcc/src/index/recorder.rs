//! Takes notes from each stage as it meets names, and makes the [`Index`] of them.

use super::{Extent, Index, Mention, Role, Storage, Symbol};
use crate::names::{Name, Names};
use crate::sources::{Sources, Span};
use crate::syntax::Ident;
use pegasus_progs::SourceFile;
use rustc_hash::{FxHashMap, FxHashSet};

/// How a stage knows a symbol. A key means the symbol that was last declared under it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Macro(Name),
    Frame(Name),
    Type(Name),
    /// By its number in the scope.
    Value(u32),
    /// By the position of its name.
    Parameter(u32, Name),
    /// By the number of its function.
    Label(usize, Name),
    /// By the number of its struct.
    Member(usize, Name),
    /// By the name of its enum.
    Enumerator(Name, Name),
}

#[derive(Default)]
pub(crate) struct Recorder {
    pub(crate) index: Index,
    symbols: FxHashMap<Key, usize>,
    /// Where each name stands in the body of a macro, by the macro's symbol.
    macro_words: FxHashMap<(usize, Name), Vec<Span>>,
    /// Those words with each symbol that they have meant so far.
    meanings: FxHashSet<(usize, Name, usize)>,
    /// The macros that were expanded at each position. The tokens of their bodies bear that position.
    expansions: FxHashMap<u32, Vec<usize>>,
}

impl Sources {
    /// The part of `span` that lies in the file where it starts.
    pub(crate) fn extent(&self, span: Span) -> Extent {
        let number = self.file_at(span.start);
        let Some(file) = self.files.get(number) else { return Extent::default() };
        let offset = |at: u32| at.saturating_sub(file.start).min(file.text.len() as u32);
        Extent {
            file: number as u32,
            start: offset(span.start),
            end: offset(span.end.max(span.start)),
        }
    }
}

impl Recorder {
    pub(crate) fn find(&self, key: Key) -> Option<usize> {
        self.symbols.get(&key).copied()
    }

    pub(crate) fn symbol(&mut self, key: Key) -> Option<&mut Symbol> {
        self.find(key).map(|number| &mut self.index.symbols[number])
    }

    /// Adds a symbol where it is declared. Its details are for the caller to fill in.
    pub(crate) fn declare(
        &mut self,
        key: Key,
        ident: Ident,
        role: Role,
        text: (&Sources, &Names),
    ) -> &mut Symbol {
        let (number, mentioned) = (self.index.symbols.len(), self.index.mentions.len());
        self.add(key, ident, role, text);
        self.redeclare(key, ident, text);
        let symbol = &mut self.index.symbols[number];
        // It may be written in the body of a macro.
        if let Some(&Mention { extent, .. }) = self.index.mentions.get(mentioned) {
            (symbol.definition, symbol.declaration) = (extent, extent);
        }
        symbol
    }

    /// Adds a symbol that nothing mentions yet.
    pub(crate) fn add(
        &mut self,
        key: Key,
        ident: Ident,
        role: Role,
        (sources, names): (&Sources, &Names),
    ) {
        self.symbols.insert(key, self.index.symbols.len());
        let definition = sources.extent(ident.span);
        self.index.symbols.push(Symbol {
            name: String::from_utf8_lossy(names.text(ident.name)).into_owned(),
            role,
            ty: None,
            definition,
            declaration: definition,
            scope: None,
            function: None,
            parameters: Vec::new(),
            storage: Storage::None,
        });
    }

    /// Gives the symbol under `known` a second key.
    pub(crate) fn alias(&mut self, key: Key, known: Key) {
        self.symbols.extend(self.find(known).map(|symbol| (key, symbol)));
    }

    pub(crate) fn redeclare(&mut self, key: Key, ident: Ident, text: (&Sources, &Names)) {
        let mentioned = self.index.mentions.len();
        self.mention(key, ident, text);
        self.index.mentions[mentioned..].iter_mut().for_each(|mention| mention.declares = true);
    }

    /// Notes a use at the place where it is written, which may be the body of a macro.
    pub(crate) fn mention(&mut self, key: Key, ident: Ident, (sources, names): (&Sources, &Names)) {
        let Some(symbol) = self.find(key) else { return };
        let name = names.text(ident.name);
        // `v_x` mentions `v`.
        let length = self.index.symbols[symbol].name.len();
        let macros = self.expansions.get(&ident.span.start).into_iter().flatten();
        let in_bodies = macros.filter_map(|&owner| {
            let words = self.macro_words.get(&(owner, ident.name))?;
            self.meanings.insert((owner, ident.name, symbol)).then_some(words)
        });
        for &span in in_bodies.flatten().chain([&ident.span]) {
            let whole = sources.extent(span);
            let written = &sources.files[whole.file as usize].text[whole.range()];
            if written.strip_prefix(b"$").unwrap_or(written) == name {
                let start = whole.end - name.len() as u32;
                let extent = Extent { start, end: start + length.min(name.len()) as u32, ..whole };
                self.index.mentions.push(Mention { extent, symbol, declares: false });
            }
        }
    }

    /// Notes a name in the body of the macro that was declared last.
    pub(crate) fn add_to_macro(&mut self, word: Ident) {
        let owner = self.index.symbols.len() - 1;
        self.macro_words.entry((owner, word.name)).or_default().push(word.span);
    }

    pub(crate) fn expand(&mut self, ident: Ident, text: (&Sources, &Names)) {
        self.mention(Key::Macro(ident.name), ident, text);
        let Some(symbol) = self.find(Key::Macro(ident.name)) else { return };
        let here = self.expansions.entry(ident.span.start).or_default();
        if !here.contains(&symbol) {
            here.push(symbol);
        }
    }

    /// Notes a syntax error in the declaration that begins at `start`, perhaps in an earlier file.
    pub(crate) fn give_up_on(&mut self, start: u32, offending: Span, sources: &Sources) {
        let (rest, last) = (sources.extent(Span::new(start, u32::MAX)), sources.extent(offending));
        if rest.file == last.file {
            self.index.unparsed.push(Extent { start: rest.start.min(last.start), ..last });
        } else {
            self.index.unparsed.extend([rest, Extent { start: 0, ..last }]);
        }
    }

    pub(crate) fn finish(self, sources: &Sources) -> Index {
        let mut index = self.index;
        index
            .mentions
            .sort_by_key(|mention| (mention.extent.file, mention.extent.start, mention.symbol));
        index.mentions.dedup_by(|next, kept| {
            let is_same = (next.extent, next.symbol) == (kept.extent, kept.symbol);
            kept.declares |= is_same && next.declares;
            is_same
        });
        let files = sources.files.iter();
        index.files = files
            .map(|file| SourceFile { name: file.name.clone(), text: file.text.clone() })
            .collect();
        index
    }
}
