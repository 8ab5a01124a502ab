//! Indexing. id's opcodes cannot compute a global's address, so an index that is not constant is
//! served by a small function that finds the item by bisection.
//!
//! Such a function takes its arguments in two globals of its own, as the parameter slots must keep
//! what the mod left in them.

use super::Lowerer;
use super::types::{Ty, Type};
use super::values::{Place, Value};
use crate::emit::{Slot, Space};
use crate::report::Checked;
use pegasus_progs::{Function, Op};
use rustc_hash::FxHashMap;

const ERROR_BUILTIN: i32 = 10;

/// One word of each item of an array, such as the `y` of each vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Column {
    first: Slot,
    stride: u16,
    /// The highest index.
    last: u16,
}

impl Column {
    pub(super) fn shifted(self, words: u32) -> Self {
        Self { first: self.first.plus(words), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Access {
    Read,
    Write,
}

#[derive(Default)]
pub(super) struct Accessors {
    /// The index, then the word to write.
    arguments: Option<Slot>,
    /// The function and the message for an index that is out of bounds.
    error: Option<[Slot; 2]>,
    /// The global that holds each function. A local column is told apart by its function's number.
    made: FxHashMap<(Column, Access, usize), Slot>,
    /// Those that the current function was the first to call. They are built once it has a frame.
    waiting: Vec<(Column, Access, u32)>,
    pub(super) owner: usize,
}

impl Accessors {
    /// Whether any of them reads or writes a local array of the current function.
    pub(super) fn touch_locals(&self) -> bool {
        self.waiting.iter().any(|(column, ..)| column.first.space == Space::Local)
    }
}

impl Lowerer<'_> {
    pub(super) fn index(&mut self, whole: Value, index: Value) -> Checked<Value> {
        let (ty, length) = match self.types[whole.ty] {
            Type::Array(item, length) => (item, length),
            _ if whole.ty == Ty::VECTOR => (Ty::FLOAT, 3),
            Type::Pointer(_) => return self.unsupported("reading through pointers").fail(),
            _ if self.tree.has_accessors => return self.unsupported("accessors").fail(),
            _ if whole.ty == Ty::STRING => return self.unsupported("indexing a string").fail(),
            _ => return self.error(format!("{} cannot be indexed", self.show(whole.ty))).fail(),
        };
        let index = self.convert(index, Ty::FLOAT)?;
        if let Some([bits, ..]) = self.known(index) {
            let number = f32::from_bits(bits);
            return match self.part(whole, number as u32).filter(|_| number >= 0.0) {
                Some(item) => Ok(item),
                None => {
                    self.error(format!("index {number} is not from 0 to {}", length - 1)).fail()
                }
            };
        }
        let (stride, last) = (self.types.words(ty) as u16, (length - 1) as u16);
        let (column, index) = match whole.place {
            Place::Slot(first) if first.space != Space::Temporary => {
                (Column { first, stride, last }, index)
            }
            Place::Item { column: outer, index: row } => {
                // Two indices become one, of words, whose bounds say nothing of the second's.
                let index = self.load(index);
                self.check_bounds(index, length);
                let row = self.scaled(Value::at(Ty::FLOAT, row), outer.stride);
                let within = self.scaled(index, stride);
                let last = outer.last * outer.stride + last * stride;
                (Column { first: outer.first, stride: 1, last }, self.apply(Op::AddF, row, within))
            }
            Place::Field { .. } if whole.ty != Ty::VECTOR => {
                return self
                    .unsupported("a variable index into a field that is in parentheses")
                    .fail();
            }
            Place::Field { entity, field } => {
                return Ok(Value {
                    ty,
                    place: Place::FieldPart { entity, field, part: self.operand(index) },
                });
            }
            Place::Literal(_) | Place::Pointee(_) if whole.ty != Ty::VECTOR => {
                return Ok(self.at_offset(whole, ty, 0));
            }
            _ => {
                let copy = self.hidden_copy(whole);
                return self.index(copy, index).map(|part| self.load(part));
            }
        };
        Ok(Value { ty, place: Place::Item { column, index: self.operand(index) } })
    }

    /// A local that holds `vector`, since a temporary cannot be indexed.
    fn hidden_copy(&mut self, vector: Value) -> Value {
        let local = self.code.local(3);
        self.copy(vector, local);
        Value::at(Ty::VECTOR, local)
    }

    /// A copy of a vector field, and one part of that copy.
    pub(super) fn fetch_vector(&mut self, entity: Slot, field: Slot, part: Slot) -> (Value, Value) {
        let whole =
            self.hidden_copy(Value { ty: Ty::VECTOR, place: Place::Field { entity, field } });
        (whole, self.index(whole, Value::at(Ty::FLOAT, part)).unwrap_or(Value::number(0.0)))
    }

    fn check_bounds(&mut self, index: Value, length: u32) {
        let from_first = self.apply(Op::Ge, index, Value::number(0.0));
        let to_last = self.apply(Op::Lt, index, Value::number(length as f32));
        let (is_within, within) = (self.apply(Op::And, from_first, to_last), self.code.label());
        self.branch(is_within, true, within);
        self.out_of_bounds();
        self.code.place(within);
    }

    fn scaled(&mut self, index: Value, stride: u16) -> Value {
        let whole = self.apply(Op::BitOr, index, Value::number(0.0));
        self.apply(Op::MulF, whole, Value::number(stride.into()))
    }

    pub(super) fn read_item(&mut self, column: Column, index: Slot, words: u32) -> Slot {
        let item = self.code.temporary(words);
        for word in 0..words {
            self.call_accessor(column.shifted(word), Access::Read, index);
            self.copy(Value::at(Ty::FLOAT, Slot::RETURN), item.plus(word));
        }
        item
    }

    pub(super) fn write_item(&mut self, column: Column, index: Slot, value: Value) {
        let (from, argument) = (self.operand(value), self.accessor_arguments().plus(1));
        for word in 0..self.types.words(value.ty) {
            self.copy(Value::at(Ty::FLOAT, from.plus(word)), argument);
            self.call_accessor(column.shifted(word), Access::Write, index);
        }
    }

    fn accessor_arguments(&mut self) -> Slot {
        *self.accessors.arguments.get_or_insert_with(|| self.image.allocate(2))
    }

    fn call_accessor(&mut self, column: Column, access: Access, index: Slot) {
        let owner = if column.first.space == Space::Local { self.accessors.owner } else { 0 };
        let file = self.file_name();
        let Accessors { made, waiting, .. } = &mut self.accessors;
        let function = *made.entry((column, access, owner)).or_insert_with(|| {
            let number = self.image.progs.functions.len() as u32;
            let name = self.image.add_string(if access == Access::Read {
                b"array[]"
            } else {
                b"array[]="
            });
            self.image.progs.functions.push(Function { name, file, ..Function::default() });
            waiting.push((column, access, number));
            self.image.literal([number, 0, 0], 1)
        });
        let argument = self.accessor_arguments();
        self.copy(Value::at(Ty::FLOAT, index), argument);
        self.code.push(Op::Call0, [function, Slot::NULL, Slot::NULL]);
    }

    /// Builds the functions that the one with this `frame` asked for.
    pub(super) fn build_accessors(&mut self, frame: Slot) -> Checked {
        for (mut column, access, number) in std::mem::take(&mut self.accessors.waiting) {
            if column.first.space == Space::Local {
                column.first = frame.plus(column.first.index);
            }
            self.code.clear();
            self.bisect(column, access, -1, i32::from(column.last) + 1);
            self.code.push(Op::Done, [Slot::NULL; 3]);
            self.lay_out(number, true)?;
        }
        Ok(())
    }

    /// Stops the program through the engine's `error`.
    fn out_of_bounds(&mut self) {
        let [function, message] = *self.accessors.error.get_or_insert_with(|| {
            let (number, name) =
                (self.image.progs.functions.len() as u32, self.image.add_string(b"error"));
            let entry = Function { first_statement: -ERROR_BUILTIN, name, ..Function::default() };
            self.image.progs.functions.push(entry);
            [number, self.image.add_string(b"array index out of bounds")]
                .map(|word| self.image.literal([word, 0, 0], 1))
        });
        self.copy(Value::at(Ty::STRING, message), Slot::parameter(0));
        self.code.push(Op::Call1, [function, Slot::NULL, Slot::NULL]);
        self.code.push_return(Slot::NULL, 0);
    }

    /// The search has one place past each end of the array. A fraction is dropped.
    fn bisect(&mut self, column: Column, access: Access, low: i32, high: i32) {
        let index = self.accessor_arguments();
        if low == high && !(0..=column.last.into()).contains(&low) {
            return self.out_of_bounds();
        } else if low == high {
            let item = column.first.plus(low as u32 * u32::from(column.stride));
            if access == Access::Write {
                self.copy(Value::at(Ty::FLOAT, index.plus(1)), item);
            }
            return self.code.push_return(item, 1);
        }
        let (middle, upper) = ((low + high + 1) / 2, self.code.label());
        let below = self.apply(Op::Lt, Value::at(Ty::FLOAT, index), Value::number(middle as f32));
        self.branch(below, false, upper);
        self.bisect(column, access, low, middle - 1);
        self.code.place(upper);
        self.bisect(column, access, middle, high);
    }
}
