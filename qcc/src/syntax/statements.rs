//! Function bodies and their statements.

use super::recovery::count_brace;
use super::{
    Body, BodyId, Expr, ExprId, Flags, List, Parameters, Parser, Prefix, State, Statement,
    StatementId, Token,
};
use crate::names::Name;
use crate::report::{Checked, Failed};
use crate::sources::Span;

/// What has been learnt of the function that is being parsed.
#[derive(Default)]
pub(super) struct OpenFunction {
    pub(super) name: Option<Name>,
    pub(super) reads_varargs: bool,
    assigns_result: bool,
    /// The flags that its statements so far were given.
    flags: Flags,
    /// How many of its blocks are open.
    braces: u32,
    /// Whether those are all closed in this file, once that has been looked into.
    is_closed: Option<bool>,
}

impl Parser<'_, '_> {
    /// A block, after any `[frame, next]`.
    #[inline(never)]
    pub(super) fn body(&mut self, name: Option<Name>, parameters: Parameters) -> Checked<BodyId> {
        let (start, flags) = (self.span, self.flags);
        let outer = self.function.replace(OpenFunction { name, flags, ..OpenFunction::default() });
        let parts = self.nested(|this| Ok((this.state()?, this.block()?)));
        let OpenFunction { reads_varargs, assigns_result, .. } =
            std::mem::replace(&mut self.function, outer).unwrap_or_default();
        let (state, list) = parts?;
        let span = start.to(self.previous);
        let block = self.tree.statement(span, Statement::Block(list));
        let body = Body { parameters, state, block, flags, reads_varargs, assigns_result };
        Ok(self.tree.body(span, body))
    }

    fn state(&mut self) -> Checked<Option<State>> {
        if !self.eat(Token::OpenBracket) {
            return Ok(None);
        } else if self.eat(Token::Increment) || self.eat(Token::Decrement) {
            let first = self.value()?;
            let last = self.expect(Token::Range).and_then(|()| self.value())?;
            return self.expect(Token::CloseBracket).and(Ok(Some(State::Cycle { first, last })));
        }
        let frame = self.value()?;
        self.eat(Token::Comma);
        let next = self.value()?;
        self.expect(Token::CloseBracket).and(Ok(Some(State::Next { frame, next })))
    }

    fn open_function(&mut self) -> &mut OpenFunction {
        self.function.as_mut().expect("statements lie within a function")
    }

    fn block(&mut self) -> Checked<List<StatementId>> {
        let open = self.span;
        self.expect(Token::OpenBrace)?;
        self.open_function().braces += 1;
        let list = self.list(
            |tree| &mut tree.blocks,
            |this| {
                while !this.eat(Token::CloseBrace) {
                    let (start, flags) = (this.span, this.flags);
                    if this.lacks_closing_brace(open) {
                        let cut = this.tree.statement(this.previous, Statement::Invalid);
                        this.tree.blocks.push(cut);
                        break;
                    } else if std::mem::replace(&mut this.open_function().flags, flags) != flags {
                        let change = this.tree.statement(start, Statement::Flags(flags));
                        this.tree.blocks.push(change);
                    }
                    let statement = match this.statement() {
                        Ok(statement) => statement,
                        Err(Failed) => {
                            this.skip_statement(start);
                            this.tree.statement(start, Statement::Invalid)
                        }
                    };
                    this.tree.blocks.push(statement);
                }
                Ok(())
            },
        );
        self.open_function().braces -= 1;
        list
    }

    /// Whether the block that starts at `open` must end here, though this is no `}`. A declaration at
    /// the left margin ends it, unless enough braces follow for that to be a local.
    fn lacks_closing_brace(&mut self, open: Span) -> bool {
        let could_be_global = self.token != Token::Name(Name::LOCAL)
            && self.at_type(0)
            && self.starts_line()
            && self.at_declaration();
        if !self.token.is_end() && !could_be_global {
            return false;
        } else if self.open_function().is_closed.is_none() {
            let (mut braces, mut distance) = (self.open_function().braces, 0);
            while braces > 0 && !self.peek(distance).is_end() {
                braces = count_brace(braces, self.peek(distance));
                distance += 1;
            }
            self.open_function().is_closed = Some(braces == 0);
            if braces > 0 {
                let place = self.previous.end();
                self.report()
                    .error(place, "a `}` is missing here or further up")
                    .see(open, "this is still open");
            }
        }
        self.token.is_end() || self.open_function().is_closed == Some(false)
    }

    fn statement(&mut self) -> Checked<StatementId> {
        let (token, start) = (self.token, self.span);
        let statement = self.nested(|this| match token {
            Token::OpenBrace => this.block().map(Statement::Block),
            Token::Name(word) if word.keyword().starts_statement() => {
                this.keyword_statement(word.keyword())
            }
            Token::Colon => {
                this.advance();
                this.ident().map(Statement::Label)
            }
            Token::Name(_) if this.peek(1) == Token::Colon && !this.at_declaration() => {
                let label = this.ident()?;
                this.expect(Token::Colon).and(Ok(Statement::Label(label)))
            }
            _ => this.simple_statement(),
        })?;
        Ok(self.tree.statement(start.to(self.previous), statement))
    }

    /// A declaration, an expression or nothing, with its `;`.
    #[inline(never)]
    fn simple_statement(&mut self) -> Checked<Statement> {
        if self.eat(Token::Semicolon) {
            return Ok(Statement::Empty);
        } else if !self.at_declaration() {
            let expr = self.expression()?;
            return self.expect(Token::Semicolon).and(Ok(Statement::Expr(expr)));
        }
        self.declaration().map(Statement::Declaration)
    }

    fn keyword_statement(&mut self, word: Name) -> Checked<Statement> {
        use Token::{Colon, Dot, Equals, OpenBrace, OpenParen, Semicolon, Update};
        let parse: fn(&mut Self) -> Checked<Statement> = match (word, self.peek(1)) {
            (Name::IF, _) => Self::if_chain,
            (Name::RETURN, _) => Self::return_statement,
            (Name::WHILE, _) => Self::while_loop,
            (Name::DO, _) => Self::do_loop,
            (Name::FOR, OpenParen) => Self::for_loop,
            (Name::SWITCH, OpenParen) => Self::switch,
            (Name::BREAK, Semicolon) => |this| this.expect(Semicolon).and(Ok(Statement::Break)),
            (Name::CONTINUE, Semicolon) => {
                |this| this.expect(Semicolon).and(Ok(Statement::Continue))
            }
            (Name::GOTO, Token::Name(_)) => Self::goto,
            (Name::CASE, Equals | Update(_) | Dot | Semicolon) => return self.simple_statement(),
            (Name::CASE, _) | (Name::DEFAULT, Colon) => return self.case(word == Name::DEFAULT),
            (Name::USING, OpenParen | Token::Name(_)) if self.token != Token::Name(word) => {
                Self::using
            }
            (Name::ASM, OpenBrace | Token::Name(_)) => return self.unsupported("`asm`"),
            (Name::ELSE, _) => return self.expected("a statement"),
            _ => return self.simple_statement(),
        };
        self.advance();
        parse(self)
    }

    fn parenthesised(&mut self) -> Checked<ExprId> {
        self.expect(Token::OpenParen)?;
        let inner = self.expression()?;
        self.expect(Token::CloseParen).and(Ok(inner))
    }

    /// `(a)`, `!(a)` or `not (a)`.
    fn if_condition(&mut self) -> Checked<ExprId> {
        let start = self.span;
        let prefix = match self.token {
            Token::Not => Prefix::Not,
            Token::Name(Name::NOT) => Prefix::Untrue,
            _ => return self.parenthesised(),
        };
        self.advance();
        let inner = self.parenthesised()?;
        let group = self.add_expr(start, Expr::Group(inner));
        Ok(self.add_expr(start, Expr::Prefix(prefix, group)))
    }

    /// An `else if` is read in the same loop, so a long chain does not count as deep.
    fn if_chain(&mut self) -> Checked<Statement> {
        let (mut earlier, mut start) = (Vec::new(), self.previous);
        let mut chain = loop {
            let (test, then) = (self.if_condition()?, self.statement()?);
            if !self.eat_word(Name::ELSE) {
                break Statement::If(test, then, None);
            } else if !self.eat_word(Name::IF) {
                break Statement::If(test, then, Some(self.statement()?));
            }
            earlier.push((test, then, std::mem::replace(&mut start, self.previous)));
        };
        for (test, then, own_start) in earlier.into_iter().rev() {
            let otherwise = self.tree.statement(start.to(self.previous), chain);
            (chain, start) = (Statement::If(test, then, Some(otherwise)), own_start);
        }
        Ok(chain)
    }

    /// An expression, unless `closer` comes first, and then `closer`.
    fn optional_expression(&mut self, closer: Token) -> Checked<Option<ExprId>> {
        let expr = (self.token != closer).then(|| self.expression()).transpose()?;
        self.expect(closer).and(Ok(expr))
    }

    fn return_statement(&mut self) -> Checked<Statement> {
        if !self.eat(Token::Equals) {
            return self.optional_expression(Token::Semicolon).map(Statement::Return);
        }
        self.open_function().assigns_result = true;
        let value = self.expression()?;
        self.expect(Token::Semicolon).and(Ok(Statement::SetResult(value)))
    }

    fn while_loop(&mut self) -> Checked<Statement> {
        let (test, body) = (Some(self.parenthesised()?), self.statement()?);
        Ok(Statement::For { start: None, test, step: None, body })
    }

    fn do_loop(&mut self) -> Checked<Statement> {
        let body = self.statement()?;
        if !self.eat_word(Name::WHILE) {
            return self.expected("`while`");
        }
        let test = self.parenthesised()?;
        self.expect(Token::Semicolon).and(Ok(Statement::DoWhile(body, test)))
    }

    fn for_loop(&mut self) -> Checked<Statement> {
        self.expect(Token::OpenParen)?;
        let (first, start) = (self.span, self.simple_statement()?);
        let start = Some(self.tree.statement(first.to(self.previous), start));
        let test = self.optional_expression(Token::Semicolon)?;
        let step = self.optional_expression(Token::CloseParen)?;
        Ok(Statement::For { start, test, step, body: self.statement()? })
    }

    fn switch(&mut self) -> Checked<Statement> {
        let (value, height) = (self.parenthesised()?, self.tree.cases.height());
        let body = match self.token {
            Token::OpenBrace => self.block(),
            _ => self.list(
                |tree| &mut tree.blocks,
                |this| this.statement().map(|only| this.tree.blocks.push(only)),
            ),
        };
        let cases = self.tree.cases.close(height);
        Ok(Statement::Switch { value, body: body?, cases })
    }

    /// `default:`, `case a:` or `case a .. b:`.
    #[inline(never)]
    fn case(&mut self, is_default: bool) -> Checked<Statement> {
        let start = self.span;
        self.advance();
        let value = (!is_default).then(|| self.value()).transpose()?;
        let last = self.eat(Token::Range).then(|| self.value()).transpose()?;
        self.expect(Token::Colon)?;
        let case = self.tree.case(start.to(self.previous), super::Case { value, last });
        self.tree.cases.push(case);
        Ok(Statement::Case(case))
    }

    fn goto(&mut self) -> Checked<Statement> {
        let label = self.ident()?;
        self.expect(Token::Semicolon).and(Ok(Statement::Goto(label)))
    }

    /// `__using` only silences fteqcc about deprecated names.
    fn using(&mut self) -> Checked<Statement> {
        let closer = if self.eat(Token::OpenParen) { Token::CloseParen } else { Token::Semicolon };
        while self.optional_ident().is_some() && self.eat(Token::Comma) {}
        self.expect(closer)?;
        if closer == Token::Semicolon {
            return Ok(Statement::Empty);
        }
        self.statement().map(|inner| self.tree[inner].0)
    }
}
