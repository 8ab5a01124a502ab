//! The syntax of generated programs, and their text.

use std::fmt::{Display, Formatter, Result};

/// Every function has three parameters and three locals, and so has the program and each entity.
/// Variables 1 and 4 are vectors, and the others floats.
pub(super) const VARIABLES: usize = 6;
pub(super) const PARAMETERS: usize = 3;
pub(super) const TABLE: usize = 4;
/// How many calls and passes of loops a program may make.
pub(super) const FUEL: f32 = 40.0;

pub(super) fn is_vector(index: usize) -> bool {
    index % 3 == 1
}

#[derive(Clone, Copy)]
pub(super) enum Owner {
    Function,
    Program,
    /// The entity in the global `e`.
    Entity,
}

pub(super) enum Place {
    /// A variable, or one part of it.
    Variable(Owner, usize, Option<usize>),
    Item(Box<Expr>),
}

pub(super) enum Expr {
    Number(f32),
    Read(Place),
    Vector(Box<[Expr; 3]>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    Conditional(Box<[Expr; 3]>),
    /// The operator is empty for a plain assignment.
    Assign(&'static str, Place, Box<Expr>),
    Increment(Place),
    Call(usize, Vec<Expr>),
    /// A float that is cast to a vector.
    Fill(Box<Expr>),
    /// `a ?: b`
    OrElse(Box<[Expr; 2]>),
    /// A call that doubles its `__inout` argument, and gives what that was.
    Double(Place),
    /// A float and a vector, passed as a struct to a function that returns it, and that vector.
    ViaStruct(Box<[Expr; 2]>),
}

pub(super) enum Statement {
    Run(Expr),
    See(Expr),
    SwapEntities,
    If(Expr, Vec<Statement>, Vec<Statement>),
    While(Expr, Vec<Statement>),
    DoWhile(Vec<Statement>, Expr),
    /// The statements of cases 0, 1 and so on, the last being the default.
    Switch(Expr, Vec<Vec<Statement>>),
    /// A loop made with `goto`, which the first test enters at its second block.
    Tangle {
        label: u32,
        tests: [Expr; 2],
        blocks: [Vec<Statement>; 2],
    },
    Break,
    Continue,
    Return(Expr),
}

pub(super) struct Program {
    /// Function `n` returns what variable `n` holds.
    pub(super) functions: Vec<Vec<Statement>>,
    pub(super) short_circuits: bool,
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Variable(owner, index, part) => {
                let part = part.map_or("", |part| ["_x", ".y", "[2]"][part]);
                write!(f, "{}{index}{part}", ["l", "g", "e.f"][*owner as usize])
            }
            // With a constant index, an item would be a variable, and so be read late.
            Self::Item(index) => write!(f, "table[(({index}) + zero) & {}]", TABLE - 1),
        }
    }
}

/// How tightly an expression holds together, so that it gets only the parentheses that it needs.
fn level(expr: &Expr) -> u8 {
    match expr {
        Expr::Binary("*" | "/" | "%" | "&" | "|", ..) => 4,
        Expr::Binary("+" | "-", ..) => 3,
        Expr::Binary("&&" | "||", ..) => 1,
        Expr::Binary(..) => 2,
        Expr::Not(_) | Expr::Negate(_) | Expr::Conditional(_) | Expr::Assign(..) => 0,
        Expr::Fill(_) | Expr::OrElse(_) => 0,
        _ => 5,
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let at =
            |least, expr| if level(expr) < least { format!("({expr})") } else { format!("{expr}") };
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Read(place) => write!(f, "{place}"),
            Self::Vector(parts) => write!(f, "[{}, {}, {}]", parts[0], parts[1], parts[2]),
            Self::Not(operand) => write!(f, "!{}", at(2, operand)),
            Self::Negate(operand) => write!(f, "-{}", at(5, operand)),
            Self::Binary(sign, a, b) => {
                write!(f, "{} {sign} {}", at(level(self), a), at(level(self) + 1, b))
            }
            Self::Conditional(parts) => {
                write!(f, "{} ? {} : {}", at(2, &parts[0]), parts[1], parts[2])
            }
            Self::Assign(sign, place, value) => write!(f, "{place} {sign}= {}", at(2, value)),
            Self::Increment(place) => write!(f, "{place}++"),
            Self::Fill(operand) => write!(f, "(vector) ({operand})"),
            Self::OrElse(parts) => write!(f, "{} ?: {}", at(2, &parts[0]), parts[1]),
            Self::Double(place) => write!(f, "twice({place})"),
            Self::ViaStruct(parts) => write!(f, "same((pair) {{{}, {}}}).v", parts[0], parts[1]),
            Self::Call(function, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(Expr::to_string).collect();
                write!(f, "function{function}({})", arguments.join(", "))
            }
        }
    }
}

fn block(statements: &[Statement]) -> String {
    format!(
        "{{\n{}}}",
        statements.iter().map(|statement| format!("{statement}\n")).collect::<String>()
    )
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Run(expr) => write!(f, "{expr};"),
            Self::See(expr) => write!(f, "see({expr});"),
            Self::SwapEntities => write!(f, "e = e.other;"),
            Self::If(test, yes, no) if no.is_empty() => write!(f, "if ({test}) {}", block(yes)),
            Self::If(test, yes, no) => write!(f, "if ({test}) {} else {}", block(yes), block(no)),
            Self::While(test, body) => {
                write!(f, "while ({test}) {{ if (--fuel < 0) break; {} }}", block(body))
            }
            Self::DoWhile(body, test) => {
                write!(f, "do {{ if (--fuel < 0) break; {} }} while ({test});", block(body))
            }
            Self::Switch(value, cases) => {
                write!(f, "switch ({value}) {{")?;
                for (number, case) in cases.iter().enumerate() {
                    let label = if number + 1 == cases.len() {
                        "default".into()
                    } else {
                        format!("case {number}")
                    };
                    write!(f, "{label}: {}", block(case))?;
                }
                write!(f, "}}")
            }
            Self::Tangle { label, tests: [enters, repeats], blocks: [first, second] } => {
                write!(f, "if ({enters}) goto middle{label}; top{label}: {}", block(first))?;
                write!(
                    f,
                    "middle{label}: {} if (--fuel >= 0) if ({repeats}) goto top{label};",
                    block(second)
                )
            }
            Self::Break => write!(f, "break;"),
            Self::Continue => write!(f, "continue;"),
            Self::Return(value) => write!(f, "return {value};"),
        }
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let ty = |index| if is_vector(index) { "vector" } else { "float" };
        writeln!(
            f,
            "#pragma autoproto\nentity e; .entity other; float fuel, zero, table[{TABLE}];"
        )?;
        writeln!(f, "#pragma flag {} lo", if self.short_circuits { "on" } else { "off" })?;
        writeln!(f, "struct pair {{ float a; vector v; }}; pair(pair p) same = {{ return p; }};")?;
        writeln!(f, "float(__inout float x) twice = {{ float old = x; x *= 2; return old; }};")?;
        (0..VARIABLES).try_for_each(|n| writeln!(f, "{0} g{n}; .{0} f{n};", ty(n)))?;
        for (n, body) in self.functions.iter().enumerate() {
            // Its two halves are joined by `__accumulate`.
            let head = format!("__accumulate {}(float l0, vector l1, float l2) function{n}", ty(n));
            writeln!(f, "{head} = {{ if (--fuel < 0) return g{n}; }};")?;
            writeln!(f, "{head} = {{ float l3; vector l4; float l5; {} }};", block(body))?;
        }
        writeln!(f, "void() main = {{ e = spawn(); e.other = spawn(); e.other.other = e;")?;
        writeln!(
            f,
            "fuel = {FUEL}; function0(1, '2 3 4', 5); see(g1); see(e.f4); see([g0, e.f0, table[1]]); }};"
        )
    }
}
