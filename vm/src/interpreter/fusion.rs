//! Chooses a handler for the statements at a position.
//!
//! A rule is a row of groups, such as `Test<Branch>`: any test, then a branch on its result. The
//! compiler makes a handler for every way of taking one action from each group, so a new fusion is
//! one more entry in [`longest`].

use super::actions::*;
use super::control::*;
use super::{Handler, Slot};
use crate::stack::Target;
use crate::{Func, Vm};
use pegasus_progs::{Operand, PARAMETERS, RETURN};
use std::marker::PhantomData;
use std::ops::Range;

/// The most statements in a rule.
pub(super) const LONGEST: usize = 4;

/// A row of actions: `()`, or a shorter row and one more.
trait Row {
    fn run(cpu: &mut Cpu) -> Flow;
}

impl Row for () {
    #[inline(always)]
    fn run(_: &mut Cpu) -> Flow {
        Ok(())
    }
}

impl<Before: Row, Last: Action> Row for (Before, Last) {
    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        Before::run(cpu)?;
        Last::run(cpu)?;
        cpu.pc = cpu.pc.wrapping_add(1);
        Ok(())
    }
}

/// # Safety
/// `R` must fit the statements at `pc`, which with `globals` must belong to `vm`.
unsafe fn handler<R: Row>(pc: *const Slot, globals: *mut u32, vm: &mut Vm, limit: isize) {
    let mut cpu = Cpu { pc, globals, vm, limit, last: [0.0; 3] };
    match R::run(&mut cpu) {
        // SAFETY: a verified program neither jumps nor runs out of its statements.
        Ok(()) | Err(Leave::Jumped) => unsafe {
            (cpu.slot().handler)(cpu.pc, globals, cpu.vm, cpu.limit);
        },
        Err(Leave::Stop(stop)) => cpu.vm.code.stopped = (stop, cpu.pc as isize, cpu.limit),
    }
}

trait Rule {
    /// The handler for `Before` and then these statements, if they fit.
    fn find<Before: Row>(shapes: &[Shape]) -> Option<Handler>;
}

struct End;

impl Rule for End {
    #[inline(always)]
    fn find<Before: Row>(_: &[Shape]) -> Option<Handler> {
        Some(handler::<Before>)
    }
}

/// Defines groups of actions. The first that fits is taken, so fed ones come first.
macro_rules! groups {
    ($($group:ident: $($action:ty),*;)*) => {$(
        struct $group<Rest = End>(PhantomData<Rest>);

        impl<Rest: Rule> Rule for $group<Rest> {
            #[inline(always)]
            fn find<Before: Row>(shapes: &[Shape]) -> Option<Handler> {
                let (&shape, rest) = shapes.split_first()?;
                $(if <$action>::fits(shape) {
                    return Rest::find::<(Before, $action)>(rest);
                })*
                None
            }
        }
    )*};
}

groups! {
    Any: Add, Sub, Mul, Div, Mask, Merge, AddVec, SubVec, ScaleA, ScaleB, Dot, Equal, Unequal, AtMost,
        AtLeast, Less, Greater, Zero, Both, Either, Same, Other, Null, EqualVec, UnequalVec, ZeroVec,
        EqualText, CompareText, EmptyText, Move, MoveVec, Load, LoadVec, Point, Store, StoreVec,
        Animate, When, Unless, Jump, Floor, Ceil, Rint, Fabs, Vlen, Normalize, Call, Finish;
    Test: Equal, Unequal, AtMost, AtLeast, Less, Greater, Zero, Both, Either, Same, Other, Null, Mask;
    Branch: When<A>, Unless<A>;
    Pointer: Point;
    Assign: Store<B>, StoreVec<B>;
}

/// The handler for as many statements as a rule covers.
pub(super) fn longest(vm: &Vm, statement: usize) -> Handler {
    let (shapes, count) = shapes(vm, statement);
    let rules = [Test::<Branch>::find::<()>, Pointer::<Assign>::find::<()>];
    rules.iter().find_map(|rule| rule(&shapes[..count])).unwrap_or_else(|| single(vm, statement))
}

/// The handler for one statement.
pub(super) fn single(vm: &Vm, statement: usize) -> Handler {
    let (shape, _) = shape(vm, &vm.code.slots[statement], 0..0);
    <Any>::find::<()>(&[shape]).expect("every opcode has an action")
}

fn shapes(vm: &Vm, statement: usize) -> ([Shape; LONGEST], usize) {
    let (first, mut written) = shape(vm, &vm.code.slots[statement], 0..0);
    let (mut shapes, mut count) = ([first; LONGEST], 1);
    for slot in vm.code.slots[statement + 1..].iter().take(LONGEST - 1) {
        (shapes[count], written) = shape(vm, slot, written);
        count += 1;
    }
    (shapes, count)
}

/// The shape of a statement that follows a write of `last`, and the words that it writes itself.
fn shape(vm: &Vm, slot: &Slot, last: Range<usize>) -> (Shape, Range<usize>) {
    let (op, operands) = (slot.statement.op, slot.statement.operands);
    let words = |offset: u16, count: usize| usize::from(offset)..usize::from(offset) + count;
    let (mut reads, mut written) = ([0..0, 0..0], 0..0);
    for (index, role) in op.operands().into_iter().enumerate() {
        match role {
            Operand::Read(count) => reads[index] = words(operands[index], count.into()),
            Operand::Write(count) => written = words(operands[index], count.into()),
            _ => {}
        }
    }
    let mut intrinsic = None;
    if op.arguments().is_some() {
        let callee = vm.target(Func(vm.global(operands[0])));
        reads[0] = 0..0;
        if let Target::Pure(pure) = callee {
            intrinsic = Some(pure);
            (reads[0], written) = (words(PARAMETERS, pure.reads()), words(RETURN, pure.writes()));
        }
    }
    let is_fed = |read: &Range<usize>| {
        // A vector that is written over part of an operand changes it midway.
        let overlaps = read.start < written.end && written.start < read.end;
        let changes = written.len() > 1 && overlaps && *read != written;
        !read.is_empty() && read.start == last.start && read.end <= last.end && !changes
    };
    let fed = if is_fed(&reads[0]) { A } else { 0 } | if is_fed(&reads[1]) { B } else { 0 };
    (Shape { op, intrinsic, fed }, written)
}
