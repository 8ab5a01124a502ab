//! Makes programs that are dense in what optimisers get wrong: calls within expressions, short
//! calls, recursion, unset locals, overlapping vectors and -0.

use super::tree::{Expr, Owner, PARAMETERS, Place, Program, Statement, VARIABLES, is_vector};
use pegasus_fuzz::Rng;

const FUNCTIONS: usize = 4;

pub(super) fn program(random: &mut Rng) -> Program {
    let mut generator = Generator { random, returns_vector: false, labels: 0 };
    let functions = (0..FUNCTIONS).map(|number| generator.function(number)).collect();
    Program { functions, short_circuits: random.bool() }
}

struct Generator<'a> {
    random: &'a mut Rng,
    returns_vector: bool,
    labels: u32,
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn function(&mut self, number: usize) -> Vec<Statement> {
        self.returns_vector = is_vector(number);
        let mut body = Vec::new();
        // Most functions set all their locals, and so share a frame.
        for index in PARAMETERS..if self.random.u8(..3) > 0 { VARIABLES } else { 0 } {
            let value = Expr::Read(Place::Variable(Owner::Function, index - PARAMETERS, None));
            let local = Place::Variable(Owner::Function, index, None);
            body.push(Statement::Run(Expr::Assign("", local, value.into())));
        }
        body.extend((0..8).map(|_| self.statement(2, false)));
        body.push(Statement::Return(self.expr(self.returns_vector, 2)));
        body
    }

    fn block(&mut self, depth: u32, in_loop: bool) -> Vec<Statement> {
        (0..self.random.usize(..4)).map(|_| self.statement(depth - 1, in_loop)).collect()
    }

    fn statement(&mut self, depth: u32, in_loop: bool) -> Statement {
        let vector = self.random.u8(..3) == 0;
        match self.random.u8(..if depth == 0 { 12 } else { 19 }) {
            0..4 => Statement::See(self.expr(true, 3)),
            4 if in_loop => Statement::Break,
            5 if in_loop => Statement::Continue,
            6 if depth < 2 && self.random.bool() => {
                Statement::Return(self.expr(self.returns_vector, 2))
            }
            7 => Statement::SwapEntities,
            4..12 => Statement::Run(self.assignment(vector, 3)),
            12..15 => Statement::If(
                self.expr(vector, 2),
                self.block(depth, in_loop),
                self.block(depth, in_loop),
            ),
            15 => Statement::While(self.expr(vector, 2), self.block(depth, true)),
            16 => Statement::DoWhile(self.block(depth, true), self.expr(vector, 2)),
            17 => {
                let tests = [(); 2].map(|()| self.expr(vector, 2));
                let blocks = [(); 2].map(|()| self.block(depth, in_loop));
                self.labels += 1;
                Statement::Tangle { label: self.labels, tests, blocks }
            }
            _ => Statement::Switch(
                self.expr(false, 2),
                (0..3).map(|_| self.block(depth, in_loop)).collect(),
            ),
        }
    }

    fn place(&mut self, vector: bool, depth: u32) -> Place {
        if !vector && depth > 0 && self.random.u8(..8) == 0 {
            return Place::Item(self.expr(false, depth - 1).into());
        }
        let owner = self.pick(&[Owner::Function, Owner::Function, Owner::Program, Owner::Entity]);
        let index = if vector { self.pick(&[1, 4]) } else { self.random.usize(..VARIABLES) };
        Place::Variable(owner, index, (is_vector(index) && !vector).then(|| self.random.usize(..3)))
    }

    fn assignment(&mut self, vector: bool, depth: u32) -> Expr {
        let sign = self.pick(&["", "", "", "+", "-", "*"]);
        Expr::Assign(
            sign,
            self.place(vector, depth),
            self.expr(vector && sign != "*", depth).into(),
        )
    }

    fn expr(&mut self, vector: bool, depth: u32) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.random.u8(..3) {
                0 if vector => Expr::Vector([(); 3].map(|()| self.number()).into()),
                0 => self.number(),
                _ => Expr::Read(self.place(vector, 0)),
            };
        };
        let any = self.random.u8(..4) == 0;
        let (sign, a, b) = match (self.random.u8(..18), vector) {
            (16, true) if any => return Expr::Fill(self.expr(false, depth).into()),
            (16, true) => {
                return Expr::ViaStruct([false, true].map(|ty| self.expr(ty, depth)).into());
            }
            (16, _) => return Expr::Double(self.place(false, depth)),
            (17, _) => return Expr::OrElse([vector; 2].map(|ty| self.expr(ty, depth)).into()),
            (0, _) => return self.expr(vector, 0),
            (1, _) => return Expr::Read(self.place(vector, depth)),
            (2, _) => return Expr::Negate(self.expr(vector, depth).into()),
            (3, _) => {
                return Expr::Conditional(
                    [any, vector, vector].map(|ty| self.expr(ty, depth)).into(),
                );
            }
            (4, _) => return self.assignment(vector, depth),
            (5, _) => {
                let function = if vector { 1 } else { self.pick(&[0, 2, 3]) };
                let count = self.pick(&[0, 1, 2, PARAMETERS, PARAMETERS]);
                return Expr::Call(
                    function,
                    (0..count).map(|n| self.expr(is_vector(n), depth)).collect(),
                );
            }
            (6..10, true) => return Expr::Vector([(); 3].map(|()| self.expr(false, depth)).into()),
            (10..13, true) => (self.pick(&["+", "-"]), true, true),
            (13, true) => ("*", false, true),
            (_, true) => (self.pick(&["*", "*", "/"]), true, false),
            (6 | 7, _) => return Expr::Not(self.expr(any, depth).into()),
            (8, _) => return Expr::Increment(self.place(false, depth)),
            (9, _) => (self.pick(&["&&", "||"]), any, self.random.bool()),
            (10, _) => (self.pick(&["==", "!=", "*"]), any, any),
            (11, _) => (self.pick(&["<", "<=", ">", ">="]), false, false),
            _ => (self.pick(&["+", "+", "-", "-", "*", "*", "/", "%", "&", "|"]), false, false),
        };
        Expr::Binary(sign, self.expr(a, depth).into(), self.expr(b, depth).into())
    }

    fn number(&mut self) -> Expr {
        Expr::Number(self.pick(&[0.0, 0.0, 1.0, 1.0, 2.0, 3.0, 0.1, 2.5, 7.0, 1000.0]))
    }
}
