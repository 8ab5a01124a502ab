//! Runs a syntax tree by the rules of docs/dialect.md, as plainly as can be.

use super::tree::{
    Expr, FUEL, Owner, PARAMETERS, Place, Program, Statement, TABLE, VARIABLES, is_vector,
};

#[derive(Clone, Copy)]
enum Value {
    Float(f32),
    Vector([f32; 3]),
}

/// What an expression gives: a value, or where to read one when it is needed.
#[derive(Clone, Copy)]
enum Pending {
    Now(Value),
    Variable(Owner, usize, Option<usize>),
    Item(usize),
}

enum Jump {
    Break,
    Continue,
    Return(Value),
}

type Variables = [[f32; 3]; VARIABLES];

#[derive(Default)]
struct Machine {
    globals: Variables,
    entities: [Variables; 2],
    /// Each function's locals, which a call saves and restores.
    frames: Vec<Variables>,
    table: [f32; TABLE],
    parameters: [[f32; 3]; PARAMETERS],
    function: usize,
    entity: usize,
    fuel: f32,
    seen: Vec<[f32; 3]>,
}

pub(super) fn run(program: &Program) -> Vec<[f32; 3]> {
    let mut machine = Machine {
        frames: vec![Variables::default(); program.functions.len()],
        parameters: [[1.0, 0.0, 0.0], [2.0, 3.0, 4.0], [5.0, 0.0, 0.0]],
        fuel: FUEL,
        ..Machine::default()
    };
    machine.call(program, 0);
    let (globals, fields) = (machine.globals, machine.entities[machine.entity]);
    machine.seen.extend([globals[1], fields[4], [globals[0][0], fields[0][0], machine.table[1]]]);
    machine.seen
}

impl Value {
    fn words(&self) -> &[f32] {
        match self {
            Self::Float(number) => std::slice::from_ref(number),
            Self::Vector(parts) => parts,
        }
    }

    fn is_zero(self) -> bool {
        self.words().iter().all(|&part| part == 0.0)
    }

    /// To `if`, a float is true if any bit is set.
    fn passes(self) -> bool {
        !self.is_zero() || matches!(self, Self::Float(number) if number.is_sign_negative())
    }
}

fn binary(sign: &str, a: Value, b: Value) -> Value {
    use Value::{Float, Vector};
    let (truth, whole) = (|truth| Float(f32::from(truth)), pegasus_vm::truncate);
    match (sign, a, b) {
        ("&&", ..) => truth(!a.is_zero() && !b.is_zero()),
        ("||", ..) => truth(!a.is_zero() || !b.is_zero()),
        ("==", ..) => truth(a.words() == b.words()),
        ("!=", ..) => truth(a.words() != b.words()),
        ("*", Vector(a), Vector(b)) => Float(a[0] * b[0] + a[1] * b[1] + a[2] * b[2]),
        ("*", Vector(v), Float(x)) | ("*", Float(x), Vector(v)) => Vector(v.map(|part| part * x)),
        ("/", Vector(v), Float(x)) => Vector(v.map(|part| part * (1.0 / x))),
        ("+", Vector(a), Vector(b)) => Vector([0, 1, 2].map(|n| a[n] + b[n])),
        ("-", Vector(a), Vector(b)) => Vector([0, 1, 2].map(|n| a[n] - b[n])),
        ("+", Float(a), Float(b)) => Float(a + b),
        ("-", Float(a), Float(b)) => Float(a - b),
        ("*", Float(a), Float(b)) => Float(a * b),
        ("/", Float(a), Float(b)) => Float(a / b),
        ("%", Float(a), Float(b)) => Float(a - b * whole(a / b) as f32),
        ("&", Float(a), Float(b)) => Float((whole(a) & whole(b)) as f32),
        ("|", Float(a), Float(b)) => Float((whole(a) | whole(b)) as f32),
        ("<", Float(a), Float(b)) => truth(a < b),
        ("<=", Float(a), Float(b)) => truth(a <= b),
        (">", Float(a), Float(b)) => truth(a > b),
        (">=", Float(a), Float(b)) => truth(a >= b),
        _ => unreachable!("the program is well typed"),
    }
}

impl Machine {
    fn words(&mut self, place: Pending) -> &mut [f32] {
        let (variables, index, part) = match place {
            Pending::Variable(Owner::Function, index, part) => {
                (&mut self.frames[self.function], index, part)
            }
            Pending::Variable(Owner::Program, index, part) => (&mut self.globals, index, part),
            Pending::Variable(Owner::Entity, index, part) => {
                (&mut self.entities[self.entity], index, part)
            }
            Pending::Item(index) => return &mut self.table[index..=index],
            Pending::Now(_) => unreachable!("a value has no place"),
        };
        &mut variables[index]
            [part.map_or(0..=if is_vector(index) { 2 } else { 0 }, |part| part..=part)]
    }

    fn read(&mut self, pending: Pending) -> Value {
        if let Pending::Now(value) = pending {
            return value;
        }
        match *self.words(pending) {
            [x, y, z] => Value::Vector([x, y, z]),
            ref one => Value::Float(one[0]),
        }
    }

    fn value(&mut self, program: &Program, expr: &Expr) -> Value {
        let pending = self.expr(program, expr);
        self.read(pending)
    }

    /// As an operand, a field or an item is read at once, and a variable when the operator runs.
    fn operand(&mut self, program: &Program, expr: &Expr) -> Pending {
        match self.expr(program, expr) {
            variable @ Pending::Variable(Owner::Function | Owner::Program, ..) => variable,
            other => Pending::Now(self.read(other)),
        }
    }

    fn place(&mut self, program: &Program, place: &Place) -> Pending {
        match place {
            &Place::Variable(owner, index, part) => Pending::Variable(owner, index, part),
            Place::Item(index) => Pending::Item(
                pegasus_vm::truncate(self.value(program, index).words()[0]) as usize % TABLE,
            ),
        }
    }

    fn expr(&mut self, program: &Program, expr: &Expr) -> Pending {
        Pending::Now(match expr {
            Expr::Number(number) => Value::Float(*number),
            Expr::Read(place) => return self.place(program, place),
            Expr::Vector(parts) => {
                let parts = parts.each_ref().map(|part| self.operand(program, part));
                Value::Vector(parts.map(|part| self.read(part).words()[0]))
            }
            Expr::Not(operand) => Value::Float(self.value(program, operand).is_zero().into()),
            Expr::Negate(operand) => match self.value(program, operand) {
                Value::Float(number) => Value::Float(0.0 - number),
                Value::Vector(parts) => Value::Vector(parts.map(|part| 0.0 - part)),
            },
            Expr::Binary(sign @ ("&&" | "||"), a, b) if program.short_circuits => {
                let mut a = self.operand(program, a);
                // A vector is tested once, and a float is read again with the right side.
                if let vector @ Value::Vector(_) = self.read(a) {
                    a = Pending::Now(Value::Float(vector.passes().into()));
                }
                if self.read(a).passes() == (*sign == "||") {
                    return Pending::Now(Value::Float((*sign == "||").into()));
                }
                let b = self.operand(program, b);
                binary(sign, self.read(a), self.read(b))
            }
            Expr::Fill(operand) => Value::Vector([self.value(program, operand).words()[0]; 3]),
            Expr::OrElse(parts) => match self.value(program, &parts[0]) {
                first if first.passes() => first,
                _ => self.value(program, &parts[1]),
            },
            Expr::Double(place) => {
                let place = self.place(program, place);
                let before = self.read(place);
                self.words(place)[0] *= 2.0;
                self.parameters[0][0] = self.words(place)[0];
                before
            }
            Expr::ViaStruct(parts) => {
                let [number, vector] = parts.each_ref().map(|part| self.value(program, part));
                let words = [number.words(), vector.words()].concat();
                self.parameters.as_flattened_mut()[..4].copy_from_slice(&words);
                vector
            }
            Expr::Binary(sign, a, b) => {
                let (a, b) = (self.operand(program, a), self.operand(program, b));
                binary(sign, self.read(a), self.read(b))
            }
            Expr::Conditional(parts) => {
                let chosen = if self.value(program, &parts[0]).passes() { 1 } else { 2 };
                self.value(program, &parts[chosen])
            }
            Expr::Assign(sign, place, value) => {
                let (place, mut result) =
                    (self.place(program, place), self.operand(program, value));
                if !sign.is_empty() {
                    result = Pending::Now(binary(sign, self.read(place), self.read(result)));
                }
                let value = self.read(result);
                self.words(place).copy_from_slice(value.words());
                return result;
            }
            Expr::Increment(place) => {
                let place = self.place(program, place);
                let before = self.read(place);
                self.words(place)[0] += 1.0;
                before
            }
            Expr::Call(function, arguments) => {
                let argument = |expr| match self.expr(program, expr) {
                    item @ Pending::Item(_) => Pending::Now(self.read(item)),
                    other => other,
                };
                for (index, argument) in
                    arguments.iter().map(argument).collect::<Vec<_>>().into_iter().enumerate()
                {
                    let value = self.read(argument);
                    self.parameters[index][..value.words().len()].copy_from_slice(value.words());
                }
                self.call(program, *function)
            }
        })
    }

    fn call(&mut self, program: &Program, function: usize) -> Value {
        let (caller, saved) =
            (std::mem::replace(&mut self.function, function), self.frames[function]);
        self.frames[function][..PARAMETERS].copy_from_slice(&self.parameters);
        let result =
            match self.burn().and_then(|()| self.block(program, &program.functions[function])) {
                Err(Jump::Return(value)) => value,
                _ => self.read(Pending::Variable(Owner::Program, function, None)),
            };
        (self.function, self.frames[function]) = (caller, saved);
        result
    }

    fn burn(&mut self) -> Result<(), Jump> {
        self.fuel -= 1.0;
        if self.fuel < 0.0 { Err(Jump::Break) } else { Ok(()) }
    }

    fn block(&mut self, program: &Program, statements: &[Statement]) -> Result<(), Jump> {
        statements.iter().try_for_each(|statement| self.statement(program, statement))
    }

    /// Runs a loop's body once, and says whether to go on.
    fn pass(&mut self, program: &Program, body: &[Statement]) -> Result<bool, Jump> {
        match self.burn().and_then(|()| self.block(program, body)) {
            Ok(()) | Err(Jump::Continue) => Ok(true),
            Err(Jump::Break) => Ok(false),
            Err(jump) => Err(jump),
        }
    }

    fn statement(&mut self, program: &Program, statement: &Statement) -> Result<(), Jump> {
        match statement {
            Statement::Run(expr) => _ = self.expr(program, expr),
            Statement::See(expr) => {
                self.parameters[0] = self.value(program, expr).words().try_into().unwrap();
                self.seen.push(self.parameters[0]);
            }
            Statement::SwapEntities => self.entity ^= 1,
            Statement::If(test, yes, no) => {
                let chosen = if self.value(program, test).passes() { yes } else { no };
                self.block(program, chosen)?;
            }
            Statement::While(test, body) => {
                while self.value(program, test).passes() && self.pass(program, body)? {}
            }
            Statement::DoWhile(body, test) => {
                while self.pass(program, body)? && self.value(program, test).passes() {}
            }
            Statement::Switch(value, cases) => {
                let (value, last) = (self.value(program, value).words()[0], cases.len() - 1);
                let first = (0..last).find(|&case| case as f32 == value).unwrap_or(last);
                match cases[first..].iter().try_for_each(|case| self.block(program, case)) {
                    Err(Jump::Break) => {}
                    other => other?,
                }
            }
            Statement::Tangle { tests: [enters, repeats], blocks: [first, second], .. } => {
                if !self.value(program, enters).passes() {
                    self.block(program, first)?;
                }
                self.block(program, second)?;
                while self.burn().is_ok() && self.value(program, repeats).passes() {
                    self.block(program, first).and_then(|()| self.block(program, second))?;
                }
            }
            Statement::Break => return Err(Jump::Break),
            Statement::Continue => return Err(Jump::Continue),
            Statement::Return(value) => return Err(Jump::Return(self.value(program, value))),
        }
        Ok(())
    }
}
