//! A recursive-descent parser: from tokens to a tree, going on after errors.
//!
//! No word is reserved. id's compiler lets a variable be called `entity`, and one of id's builtins is
//! `break`, so a word is a keyword only where the tokens after it say so.

mod declarations;
mod expressions;
mod flags;
mod nodes;
mod operands;
mod recovery;
mod statements;
mod token;
mod tree;
mod types;

use crate::limits::MAX_TREE_DEPTH;
use crate::names::Name;
use crate::preprocess::{Pragmas, Tokens};
use crate::report::{Checked, Failed, Report};
use crate::sources::Span;
pub(crate) use expressions::Level;
pub(crate) use flags::{Flags, Qualifiers};
pub(crate) use nodes::*;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
pub(crate) use token::Token;
pub(crate) use tree::*;

pub(crate) fn parse(tokens: Tokens) -> (Tree, Pragmas) {
    let mut parser = Parser {
        tokens,
        token: Token::Semicolon,
        span: Span::NOWHERE,
        flags: Flags::NONE,
        previous: Span::NOWHERE,
        ahead: VecDeque::new(),
        tree: Tree::default(),
        type_names: FxHashMap::default(),
        function: None,
        depth: 0,
    };
    parser.program();
    let Tokens { maybe_declared, pragmas, .. } = parser.tokens;
    (Tree { maybe_declared, ..parser.tree }, pragmas)
}

struct Parser<'a, 'r> {
    tokens: Tokens<'a, 'r>,
    /// The current token, its place, and the flags that were on where it stands.
    token: Token,
    span: Span,
    flags: Flags,
    /// The place of the token before it.
    previous: Span,
    /// The tokens after it that have been looked at.
    ahead: VecDeque<(Token, Span, Flags)>,
    tree: Tree,
    /// The types that the program has named. Those of functions have their parameters.
    type_names: FxHashMap<Name, Option<Parameters>>,
    function: Option<statements::OpenFunction>,
    depth: u32,
}

impl Parser<'_, '_> {
    fn program(&mut self) {
        while self.token != Token::End {
            if self.eat(Token::Semicolon) || self.eat(Token::FileEnd) {
                continue;
            }
            let start = self.span;
            match self.declaration() {
                Ok(item) => self.tree.items.push(item),
                Err(Failed) => self.skip_declaration(start),
            }
        }
    }

    /// Moves to the next token.
    fn advance(&mut self) {
        self.previous = self.span;
        (self.token, self.span, self.flags) = self.ahead.pop_front().unwrap_or_else(|| {
            let (token, span) = self.tokens.next();
            (token, span, self.tokens.flags)
        });
    }

    /// The token that is this far past the current one.
    fn peek(&mut self, distance: usize) -> Token {
        while self.ahead.len() < distance {
            let (token, span) = self.tokens.next();
            self.ahead.push_back((token, span, self.tokens.flags));
        }
        distance.checked_sub(1).map_or(self.token, |index| self.ahead[index].0)
    }

    #[inline]
    fn eat(&mut self, token: Token) -> bool {
        let is_there = self.token == token;
        if is_there {
            self.advance();
        }
        is_there
    }

    #[inline]
    fn eat_word(&mut self, word: Name) -> bool {
        self.eat(Token::Name(word))
    }

    #[inline]
    fn expect(&mut self, token: Token) -> Checked {
        if self.eat(token) { Ok(()) } else { self.expected(token.punctuation()) }
    }

    fn optional_ident(&mut self) -> Option<Ident> {
        let Token::Name(name) = self.token else { return None };
        self.advance();
        Some(Ident { name, span: self.previous })
    }

    fn ident(&mut self) -> Checked<Ident> {
        self.optional_ident().map_or_else(|| self.expected("a name"), Ok)
    }

    fn report(&mut self) -> &mut Report {
        &mut self.tokens.session.report
    }

    /// Parses something that may hold more of its kind. All recursion passes through here.
    #[inline(always)]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth == MAX_TREE_DEPTH {
            return self.tokens.session.report.too_deep(self.span);
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Makes a list of what `fill` pushes to one of the tree's stacks.
    #[inline(always)]
    fn list<T: Copy>(
        &mut self,
        lists: fn(&mut Tree) -> &mut Lists<T>,
        fill: impl FnOnce(&mut Self) -> Checked,
    ) -> Checked<List<T>> {
        let height = lists(&mut self.tree).height();
        let result = fill(self);
        let list = lists(&mut self.tree).close(height);
        result.and(Ok(list))
    }

    /// Items with commas between them, and perhaps after the last, up to and including `closer`.
    #[inline(always)]
    fn separated<T: Copy>(
        &mut self,
        lists: fn(&mut Tree) -> &mut Lists<T>,
        closer: Token,
        item: fn(&mut Self) -> Checked<T>,
    ) -> Checked<List<T>> {
        self.list(lists, |this| {
            while !this.eat(closer) {
                let item = item(this)?;
                lists(&mut this.tree).push(item);
                if !this.eat(Token::Comma) {
                    return this.expect(closer);
                }
            }
            Ok(())
        })
    }
}
