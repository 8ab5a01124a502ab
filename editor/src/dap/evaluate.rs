//! Runs an expression's tiny program against the mod's memory.

use super::debug_info::Type;
use super::expression::Expression;
use super::memory::{Memory, show};
use pegasus_progs::{Kind, Op, Operand, PARAMETERS, RETURN};
use pegasus_server::Value;
use pegasus_vm::{Entity, Str};

const MAX_STATEMENTS: usize = 100_000;
const NO_EFFECTS: &str = "an expression cannot assign, or call anything but `vlen` and `edict_num`";

pub(super) struct Evaluated {
    pub(super) kind: Kind,
    pub(super) words: [u32; 3],
    pub(super) text: String,
    pub(super) is_true: bool,
}

impl Expression {
    pub(super) fn evaluate(&self, memory: Memory) -> Result<Evaluated, String> {
        let (globals, strings) = (self.progs.globals.clone(), self.progs.strings.clone());
        let mut machine = Machine { memory, globals, strings };
        for (variable, first) in &self.inputs {
            let words = memory
                .read(variable)
                .ok_or_else(|| format!("`{}` is out of reach", variable.name))?;
            machine.import(&variable.ty, &words, *first)?;
        }
        machine.run(self)
    }

    fn is_input(&self, word: usize) -> bool {
        self.inputs
            .iter()
            .any(|(input, first)| (*first..first + input.ty.words() as usize).contains(&word))
    }
}

/// Entities, fields and functions have the mod's numbers here. Strings are copied in.
struct Machine<'a> {
    memory: Memory<'a>,
    globals: Vec<u32>,
    strings: Vec<u8>,
}

impl Machine<'_> {
    fn import(&mut self, ty: &Type, words: &[u32], first: usize) -> Result<(), String> {
        match ty {
            Type::Plain(Kind::String) if words[0] != 0 => {
                let text =
                    self.memory.vm.string(Str(words[0])).map_err(|fault| fault.to_string())?;
                self.globals[first] = self.strings.len() as u32;
                self.strings.extend(text.iter().chain([&0]));
            }
            Type::Array(..) | Type::Struct(_) => {
                for (_, part, offset) in ty.parts() {
                    self.import(&part, &words[offset as usize..], first + offset as usize)?;
                }
            }
            _ => self.globals[first..][..ty.words() as usize]
                .copy_from_slice(&words[..ty.words() as usize]),
        }
        Ok(())
    }

    fn string(&self, word: u32) -> &[u8] {
        let rest = self.strings.get(word as usize..).unwrap_or_default();
        rest.split(|&byte| byte == 0).next().unwrap_or_default()
    }

    fn read(&self, operand: u16) -> [u32; 3] {
        std::array::from_fn(|part| {
            self.globals.get(usize::from(operand) + part).copied().unwrap_or(0)
        })
    }

    fn run(&mut self, expression: &Expression) -> Result<Evaluated, String> {
        let (progs, vm) = (&expression.progs, self.memory.vm);
        let (mut next, mut callers, mut last_stored) = (expression.entry, Vec::new(), Kind::Void);
        for _ in 0..MAX_STATEMENTS {
            let (at, pegasus_progs::Statement { op, operands }) = (next, progs.statements[next]);
            let [a, b, _] = operands.map(|operand| self.read(operand));
            let jump = |operand: usize| at.wrapping_add_signed((operands[operand] as i16).into());
            let truth = |truth: bool| [f32::from(truth).to_bits(), 0, 0];
            let mut written =
                op.operands().into_iter().zip(operands).find_map(|(role, operand)| match role {
                    Operand::Write(words) => Some((usize::from(operand), usize::from(words))),
                    _ => None,
                });
            if written.is_some_and(|(word, _)| expression.is_input(word)) {
                return Err(NO_EFFECTS.into());
            }
            next += 1;
            let result = match op {
                Op::EqS | Op::NeS => {
                    truth((self.string(a[0]) == self.string(b[0])) == (op == Op::EqS))
                }
                Op::EqE | Op::EqFnc => truth(a[0] == b[0]),
                Op::NeE | Op::NeFnc => truth(a[0] != b[0]),
                Op::NotS => truth(self.string(a[0]).is_empty()),
                Op::NotEnt | Op::NotFnc => truth(a[0] == 0),
                Op::If | Op::IfNot | Op::Goto => {
                    let (is_taken, operand) =
                        if op == Op::Goto { (true, 0) } else { ((a[0] != 0) == (op == Op::If), 1) };
                    next = if is_taken { jump(operand) } else { next };
                    continue;
                }
                Op::Return | Op::Done => {
                    (next, written) = (callers.pop().ok_or(NO_EFFECTS)?, Some((RETURN.into(), 3)));
                    a
                }
                _ if let Some(kind) = moved(op, Op::StoreF) => {
                    last_stored = kind;
                    a
                }
                _ if let Some(kind) = moved(op, Op::LoadF) => {
                    let entity =
                        vm.check_entity(Entity(a[0])).map_err(|fault| fault.to_string())?;
                    let field = vm
                        .entity_words(entity)
                        .get(b[0] as usize..)
                        .filter(|f| f.len() >= kind.words());
                    let field = field.ok_or("this field lies outside an entity")?;
                    self.import(&Type::Plain(kind), field, operands[2].into())?;
                    continue;
                }
                // The tiny program's own functions are constants; the mod's come in as variables.
                _ if op.arguments().is_some() && progs.globals[usize::from(operands[0])] != 0 => {
                    let (callee, argument) =
                        (&progs.functions[a[0] as usize], self.read(PARAMETERS));
                    written = Some((RETURN.into(), 1));
                    match callee.builtin() {
                        None => {
                            callers.push(std::mem::replace(
                                &mut next,
                                callee.first_statement as usize,
                            ));
                            continue;
                        }
                        Some(1) => return Ok(self.finish(last_stored, argument)),
                        Some(2) => [
                            argument
                                .map(|part| f32::from_bits(part).powi(2))
                                .iter()
                                .sum::<f32>()
                                .sqrt()
                                .to_bits(),
                            0,
                            0,
                        ],
                        Some(3) => [f32::from_bits(argument[0]) as u32, 0, 0],
                        Some(_) => return Err(pegasus_text::readable(self.string(argument[0]))),
                    }
                }
                _ => pegasus_qcc::fold(op, a, b).ok_or(NO_EFFECTS)?,
            };
            if let Some((first, words)) = written {
                self.globals[first..][..words].copy_from_slice(&result[..words]);
            }
        }
        Err("this expression does not end".into())
    }

    fn finish(&self, kind: Kind, words: [u32; 3]) -> Evaluated {
        let (text, is_true) = match kind {
            Kind::String => {
                let text = self.string(words[0]);
                (format!("\"{}\"", Value::Text(text)), !text.is_empty())
            }
            _ => {
                let is_set = |&word: &u32| word << 1 != 0;
                (show(self.memory.vm, kind, &words), words[..kind.words()].iter().any(is_set))
            }
        };
        Evaluated { kind, words, text, is_true }
    }
}

/// The kind that `op` moves, if it is one of the six loads or stores that start at `first`.
fn moved(op: Op, first: Op) -> Option<Kind> {
    let kinds =
        [Kind::Float, Kind::Vector, Kind::String, Kind::Entity, Kind::Field, Kind::Function];
    kinds.get((op as usize).checked_sub(first as usize)?).copied()
}
