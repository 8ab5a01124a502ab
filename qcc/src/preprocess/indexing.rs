//! Tells the index, if one is wanted, of macros and frames.

use super::Tokens;
use crate::Session;
use crate::index::{Key, Role, Storage};
use crate::names::Name;
use crate::sources::Span;
use crate::syntax::{Ident, Token};

impl Tokens<'_, '_> {
    /// Just after the name in a `#define`.
    pub(super) fn index_macro(&mut self, name: Name, directive: Span) {
        let end = self.lexer().span_from(0).end;
        let Session { index: Some(index), sources, names, .. } = self.session else { return };
        let span = Span::new(end - names.text(name).len() as u32, end);
        let symbol =
            index.declare(Key::Macro(name), Ident { name, span }, Role::Macro, (sources, names));
        symbol.declaration = sources.extent(directive.to(span));
    }

    /// A token in the body of the macro that is being defined.
    pub(super) fn index_macro_token(&mut self, owner: Name, token: Token, span: Span) {
        let Session { index: Some(index), sources, .. } = self.session else { return };
        if let Token::Name(name) | Token::Frame(name) = token {
            index.add_to_macro(Ident { name, span });
        }
        if let Some(symbol) = index.symbol(Key::Macro(owner)) {
            symbol.declaration.end = sources.extent(span).end;
        }
    }

    pub(super) fn index_expansion(&mut self, name: Name, span: Span) {
        if let Session { index: Some(index), sources, names, .. } = self.session {
            index.expand(Ident { name, span }, (sources, names));
        }
    }

    /// A use of a frame, or of a macro in a directive.
    pub(super) fn index_use(&mut self, key: fn(Name) -> Key, name: Name, span: Span) {
        if let Session { index: Some(index), sources, names, .. } = self.session {
            index.mention(key(name), Ident { name, span }, (sources, names));
        }
    }

    /// The text since this offset has been left out.
    pub(super) fn index_inactive(&mut self, from: usize) {
        let span = self.lexer().span_from(from);
        if let Session { index: Some(recorder), sources, .. } = self.session {
            recorder.index.inactive.push(sources.extent(span));
        }
    }

    pub(super) fn index_frame(&mut self, name: Name, span: Span) {
        if let Session { index: Some(index), sources, names, .. } = self.session {
            let (key, ident) = (Key::Frame(name), Ident { name, span });
            index.declare(key, ident, Role::Frame, (sources, names)).storage =
                Storage::Literal([self.frames.next.to_bits(), 0, 0]);
        }
    }
}
