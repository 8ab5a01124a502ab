//! Words as Cranelift values. QuakeC's memory has no types, so a value stays in the form that made
//! it, and is converted when something asks. Conversions that nothing uses are pruned.

use super::Emitter;
use crate::jit::Arguments;
use crate::jit::flow::Plan;
use crate::jit::graph::{Graph, Word, Work};
use crate::{Frame, truncate};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::immediates::Ieee32;
use cranelift_codegen::ir::types::{F32, F32X4, I32, I32X4, I64};
use cranelift_codegen::ir::{AliasRegionData, Endianness, InstBuilder, MemFlagsData, Type, Value};
use cranelift_frontend::{FunctionBuilder, Variable};
use pegasus_progs::Op;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Constant(u32),
    Float(Value),
    Int(Value),
    /// Loaded both ways, of which as a rule one is dropped.
    Loaded {
        float: Value,
        int: Value,
    },
    /// The float 1 or 0, as a flag.
    Truth(Value),
    /// The float nearest to this integer.
    Whole(Value),
    /// A pointer, known to be `field` words into the entity with this address and index.
    Pointer {
        int: Value,
        entity: Value,
        index: Value,
        field: u32,
    },
}

impl Form {
    pub(super) fn bits(self) -> Option<u32> {
        if let Self::Constant(bits) = self { Some(bits) } else { None }
    }
}

/// What holds on every path to a point.
#[derive(Clone, Default)]
pub(super) struct Known {
    /// By the word's number. A held word that is not here is in its variable.
    words: FxHashMap<usize, Form>,
    /// The address of each entity that has been checked, and whether for writing too.
    pub(super) entities: FxHashMap<Form, (Value, bool)>,
    /// The fields that have been read or written, by the entity's address.
    pub(super) fields: FxHashMap<(Value, u32), Form>,
    /// The indices of the entities that have been noted as changed, and whether in a watched field.
    pub(super) changed: FxHashSet<(Value, bool)>,
    /// The address of each string that has been checked.
    pub(super) texts: FxHashMap<Form, Value>,
}

impl Known {
    pub(super) fn intersect(&mut self, other: &Self) {
        self.words.retain(|number, form| other.words.get(number) == Some(form));
        self.entities.retain(|entity, checked| other.entities.get(entity) == Some(checked));
        self.changed.retain(|entity| other.changed.contains(entity));
        self.texts.retain(|string, text| other.texts.get(string) == Some(text));
        self.fields.retain(|field, form| other.fields.get(field) == Some(form));
    }

    /// A builtin may move all entities and strings.
    pub(super) fn forget_at_call(&mut self, is_volatile: impl Fn(usize) -> bool) {
        self.words
            .retain(|&number, form| !is_volatile(number) && !matches!(form, Form::Pointer { .. }));
        self.entities.clear();
        self.fields.clear();
        self.changed.clear();
        self.texts.clear();
    }
}

/// Kinds of memory that never overlap, so that a store to one leaves loads from the others standing.
pub(super) struct Regions {
    globals: MemFlagsData,
    view: MemFlagsData,
    pub(super) fields: MemFlagsData,
    pub(super) text: MemFlagsData,
    pub(super) other: MemFlagsData,
}

impl Regions {
    pub(super) fn new(out: &mut FunctionBuilder) -> Self {
        let [globals, view, fields, text, other] = [0, 1, 2, 3, 4].map(|user_id| {
            let region = AliasRegionData { user_id, description: "".into() };
            let region = out.func.dfg.alias_regions.insert(region);
            MemFlagsData::new().with_notrap().with_alias_region(Some(region))
        });
        Self { globals, view, fields, text, other }
    }
}

/// Declares a variable for each word: an integer if the word is ever used as one, else a float.
pub(super) fn declare(
    out: &mut FunctionBuilder,
    graph: &Graph,
    plan: &Plan,
) -> Vec<(Variable, bool)> {
    use Op::*;
    let mut is_int = vec![false; plan.words.len()];
    for node in graph.nodes.iter().filter(|node| node.work != Work::Enter) {
        let statement = graph.statements()[node.statement];
        let operands = match statement.op {
            LoadF | LoadV | LoadS | LoadEnt | LoadFld | LoadFnc | Address => 0..2,
            EqS | NeS | EqE | NeE | EqFnc | NeFnc | StoreEnt | StoreS | StoreFnc => 0..2,
            NotS | NotEnt | NotFnc => 0..1,
            _ => 0..0,
        };
        for &offset in &statement.operands[operands] {
            if let Some(&number) = plan.numbers.get(&graph.word(node.scope, offset.into())) {
                is_int[number] = true;
            }
        }
    }
    is_int
        .into_iter()
        .map(|is_int| (out.declare_var(if is_int { I32 } else { F32 }), is_int))
        .collect()
}

impl Emitter<'_> {
    pub(super) fn address(&mut self, address: usize) -> Value {
        self.out.ins().iconst(I64, address as i64)
    }

    pub(super) fn element(&mut self, start: Value, index: Value, bytes: usize) -> Value {
        let offset = self.out.ins().imul_imm_u(index, bytes as i64);
        self.out.ins().iadd(start, offset)
    }

    /// A field of the runtime's `View`.
    pub(super) fn view(&mut self, offset: usize) -> Value {
        self.out.ins().load(I64, self.regions.view, self.context, offset as i32)
    }

    pub(super) fn load_global(&mut self, kind: Type, offset: u32) -> Value {
        let globals = self.address(self.graph.vm.addresses.globals);
        self.out.ins().load(kind, self.regions.globals, globals, 4 * offset as i32)
    }

    pub(super) fn store_global(&mut self, value: Value, offset: u32) {
        let globals = self.address(self.graph.vm.addresses.globals);
        self.out.ins().store(self.regions.globals, value, globals, 4 * offset as i32);
    }

    /// One part of an operand of the current statement.
    pub(super) fn read(&mut self, offset: u16, part: u32) -> Form {
        self.read_word(self.graph.word(self.node().scope, u32::from(offset) + part))
    }

    pub(super) fn write(&mut self, offset: u16, part: u32, form: Form) {
        self.write_word(self.graph.word(self.node().scope, u32::from(offset) + part), form);
    }

    pub(super) fn read_word(&mut self, word: Word) -> Form {
        if let Some(bits) = self.graph.constant(word) {
            return Form::Constant(bits);
        }
        let number = self.plan.numbers[&word];
        if !self.held.contains(number) {
            let [float, int] = [F32, I32].map(|kind| self.load_global(kind, word.offset));
            self.hold(number, Form::Loaded { float, int });
        }
        let (variable, is_int) = self.variables[number];
        *self.known.words.entry(number).or_insert_with(|| {
            let value = self.out.use_var(variable);
            if is_int { Form::Int(value) } else { Form::Float(value) }
        })
    }

    pub(super) fn write_word(&mut self, word: Word, form: Form) {
        let number = self.plan.numbers[&word];
        self.hold(number, form);
        if self.plan.effects[self.at].stores.contains(number) {
            let value = self.cheapest(form);
            self.store_global(value, word.offset);
        }
        if let Some((inlined, index)) = self.graph.parameter(word) {
            self.copy_argument(form, inlined, index);
        }
    }

    /// Keeps a word of a parameter where a fault can find it, since it may live only in a register.
    fn copy_argument(&mut self, form: Form, inlined: usize, index: usize) {
        // The copies are indexed by depth, as the frames are.
        let scale = size_of::<Arguments>() / size_of::<Frame>();
        let addresses = &self.graph.vm.addresses;
        let base =
            self.address(addresses.arguments.wrapping_sub(addresses.frames.wrapping_mul(scale)));
        let (own, value) = (self.element(base, self.frame, scale), self.cheapest(form));
        let offset = inlined * size_of::<Arguments>() + 4 * index;
        self.out.ins().store(self.regions.other, value, own, offset as i32);
    }

    fn hold(&mut self, number: usize, form: Form) {
        let (variable, is_int) = self.variables[number];
        let value = if is_int { self.int(form) } else { self.float(form) };
        self.out.def_var(variable, value);
        self.held.insert(number);
        self.known.words.insert(number, form);
    }

    /// The bits, in whichever kind of register they are already.
    pub(super) fn cheapest(&mut self, form: Form) -> Value {
        if matches!(form, Form::Float(_) | Form::Whole(_)) {
            self.float(form)
        } else {
            self.int(form)
        }
    }

    pub(super) fn float(&mut self, form: Form) -> Value {
        match form {
            Form::Constant(bits) => self.out.ins().f32const(Ieee32::with_bits(bits)),
            Form::Float(float) | Form::Loaded { float, .. } => float,
            Form::Whole(whole) => self.out.ins().fcvt_from_sint(F32, whole),
            Form::Int(_) | Form::Truth(_) | Form::Pointer { .. } => {
                let int = self.int(form);
                self.out.ins().bitcast(F32, MemFlagsData::new(), int)
            }
        }
    }

    pub(super) fn int(&mut self, form: Form) -> Value {
        match form {
            Form::Constant(bits) => self.out.ins().iconst(I32, i64::from(bits)),
            Form::Int(int) | Form::Loaded { int, .. } | Form::Pointer { int, .. } => int,
            Form::Truth(flag) => {
                let flag = self.out.ins().uextend(I32, flag);
                self.out.ins().imul_imm_u(flag, i64::from(1f32.to_bits()))
            }
            Form::Float(_) | Form::Whole(_) => {
                let float = self.float(form);
                self.out.ins().bitcast(I32, MemFlagsData::new(), float)
            }
        }
    }

    /// Compares the bits with zero, as a jump does.
    pub(super) fn test_bits(&mut self, form: Form, condition: IntCC) -> Value {
        let bits = match form {
            Form::Truth(flag) if condition == IntCC::NotEqual => return flag,
            Form::Truth(value) | Form::Whole(value) => value,
            _ => self.int(form),
        };
        self.out.ins().icmp_imm_u(condition, bits, 0)
    }

    /// Compares the float with zero, so that -0 is equal too.
    pub(super) fn test_float(&mut self, form: Form, condition: IntCC) -> Value {
        match form {
            Form::Truth(_) | Form::Whole(_) => self.test_bits(form, condition),
            _ => {
                let bits = self.int(form);
                let magnitude = self.out.ins().band_imm_u(bits, i64::from(i32::MAX));
                self.out.ins().icmp_imm_u(condition, magnitude, 0)
            }
        }
    }

    /// [`truncate`]
    pub(super) fn truncated(&mut self, form: Form) -> Value {
        if let Form::Constant(bits) = form {
            return self.int(Form::Constant(truncate(f32::from_bits(bits)) as u32));
        }
        let float = self.float(form);
        if cfg!(target_arch = "x86_64") {
            let lanes = self.out.ins().splat(F32X4, float);
            let lanes = self.out.ins().x86_cvtt2dq(I32X4, lanes);
            // Taken as a float, the first lane costs no shuffle.
            let flags = MemFlagsData::new().with_endianness(Endianness::Little);
            let lanes = self.out.ins().bitcast(F32X4, flags, lanes);
            let first = self.out.ins().extractlane(lanes, 0);
            return self.int(Form::Float(first));
        }
        let end = self.out.ins().f32const(2_147_483_648.0);
        self.truncated_below(float, end)
    }

    /// [`truncate`] for any processor and either size of float, given 2^31 in that size.
    pub(super) fn truncated_below(&mut self, float: Value, end: Value) -> Value {
        let fits = self.out.ins().fcmp(FloatCC::LessThan, float, end);
        let whole = self.out.ins().fcvt_to_sint_sat(I32, float);
        let lowest = self.int(Form::Constant(i32::MIN as u32));
        self.out.ins().select(fits, whole, lowest)
    }
}
