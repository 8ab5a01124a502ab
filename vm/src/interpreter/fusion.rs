//! Superinstructions: chooses one handler for the longest known run of statements at a position.
//!
//! A rule is a row of groups, such as `Test<Branch>`: any test, then a branch on its result. The
//! compiler makes a handler for every way of taking one action from each group, so a new fusion is
//! one more entry in [`RULES`].

use super::actions::*;
use super::control::*;
use super::log::Logged;
use super::{Handler, Slot};
use crate::stack::Target;
use crate::{Func, Vm};
use pegasus_progs::{Op, Operand, PARAMETERS, RETURN, Statement};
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
    let mut cpu = Cpu { pc, globals, vm, limit, last: [0.0; 3], pointed: None };
    match R::run(&mut cpu) {
        // SAFETY: a verified program neither jumps nor runs out of its statements.
        Ok(()) | Err(Leave::Jumped) => unsafe {
            (cpu.slot().handler)(cpu.pc, globals, cpu.vm, cpu.limit);
        },
        Err(Leave::Stopped) => {}
    }
}

trait Rule {
    /// The opcodes of its first group, as in [`Action::OPCODES`].
    const OPCODES: u128 = 0;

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
        struct $group<Rest = End>(std::marker::PhantomData<Rest>);

        impl<Rest: Rule> Rule for $group<Rest> {
            const OPCODES: u128 = 0 $(| <$action>::OPCODES)*;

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
    Any: Add, Sub, Mul, Div, AndBits, OrBits, AddVec, SubVec, VecTimesFloat, FloatTimesVec, Dot,
        Equal, Unequal, LessEqual, GreaterEqual, Less, Greater, NotFloat, LogicalAnd, LogicalOr,
        EqualWord, UnequalWord, NotWord, EqualVec, UnequalVec, NotVec, EqualString, CompareString,
        NotString, Move, MoveVec, Load, LoadVec, FieldAddress, Store, StoreVec, SetState, JumpIf,
        JumpIfNot, Jump, Floor, Ceil, Rint, Fabs, Vlen, Normalize, Call, ReturnValue;
    Irregular: AnyField, Overlapping;

    Test: Equal, Unequal, LessEqual, GreaterEqual, Less, Greater, NotFloat, LogicalAnd, LogicalOr,
        EqualWord, UnequalWord, NotWord, AndBits, EqualString, CompareString, NotString;
    TestOn: Equal<A>, Unequal<A>, LessEqual<A>, GreaterEqual<A>, Less<A>, Greater<A>, NotFloat<A>,
        EqualWord<A>, UnequalWord<A>, NotWord<A>, AndBits<A>, EqualString<A>, CompareString<A>,
        Less<B>, Greater<B>;
    Order: Equal, Unequal, LessEqual, GreaterEqual, Less, Greater;
    Join: LogicalAnd<B>, LogicalOr<B>;
    Flag: AndBits<A>;
    Negate: NotFloat<A>;
    Branch: JumpIf<A>, JumpIfNot<A>;

    Scalar: Add, Sub, Mul, Div, AndBits, OrBits;
    ScalarOn: Add<A>, Add<B>, Sub<A>, Sub<B>, Mul<A>, Mul<B>, Div<A>, Div<B>, AndBits<A>, OrBits<A>;
    Product: Mul;
    Term: Add<A>, Add<B>, Sub<A>, Sub<B>, Mul<A>;
    Sum: Add<A>, Add<B>, Sub<B>;

    Vector: AddVec, SubVec, VecTimesFloat, FloatTimesVec, LoadVec;
    VectorOn: AddVec<A>, AddVec<B>, SubVec<A>, SubVec<B>, VecTimesFloat<A>, Dot<{ A | B }>, Dot<A>,
        MoveVec<A>;
    Scale: VecTimesFloat;
    VectorSum: AddVec<A>, AddVec<B>, SubVec<A>;
    DotProduct: Dot;

    Fetch: Load;
    FetchOn: Load<A>, LoadVec<A>, FieldAddress<A>, Move<A>, Load, LoadVec;
    Pointer: FieldAddress;
    Assign: Store<B>, StoreVec<B>;
    Update: Store<A>;
    UpdateVector: StoreVec<A>;
    NextLoad: Load<A>, Load;
    AnyMove: Move, MoveVec;
    Argument: Move, MoveVec, Load, LoadVec, Add, Sub, Mul, Div, SubVec;
    Pure: Floor<A>, Ceil<A>, Rint<A>, Fabs<A>, Vlen<A>, Normalize<A>;
    UseResult: Move<A>, MoveVec<A>, Add<B>;
    Transfer: Call, ReturnValue, Jump;
    Plain: Move, MoveVec, Load, LoadVec, Add, Sub, Store, SetState;

    LoggedBranch: Logged<JumpIf<A>>, Logged<JumpIfNot<A>>;
    LoggedTransfer: Logged<Call>, Logged<ReturnValue>, Logged<Jump>;
    LoggedAny: Logged<JumpIf>, Logged<JumpIfNot>, Logged<Jump>, Logged<Call>, Logged<ReturnValue>;
}

const _: () = assert!(
    <Any>::OPCODES == (1 << Op::ALL.len()) - 1,
    "every opcode needs an action in the group `Any`"
);

macro_rules! rules {
    ($($rule:ty),* $(,)?) => { &[$((<$rule>::OPCODES, <$rule>::find::<()>)),*] };
}

/// The opcodes that a rule can start with, and its [`Rule::find`].
type Finder = (u128, fn(&[Shape]) -> Option<Handler>);

/// The first that fits is taken.
const RULES: &[Finder] = rules![
    Fetch<Flag<Negate<Branch>>>,
    Fetch<TestOn<Join<Branch>>>,
    Fetch<TestOn<Branch>>,
    Fetch<Branch>,
    Test<Branch>,
    Order<Join<Branch>>,
    Pointer<Assign<Transfer>>,
    Pointer<Assign>,
    Pointer<Fetch<ScalarOn<Update>>>,
    Pointer<Fetch<ScalarOn>>,
    Pointer<Fetch>,
    Argument<Pure<UseResult>>,
    Argument<Pure>,
    Fetch<ScalarOn<Update>>,
    Fetch<Sum<ScalarOn>>,
    Fetch<TestOn>,
    Fetch<ScalarOn>,
    Fetch<NextLoad<Sum>>,
    Fetch<FetchOn>,
    Product<Product<Sum>>,
    Product<Term<Term>>,
    Scalar<ScalarOn>,
    Scalar<Update>,
    Scale<Scale<VectorSum>>,
    Scale<VectorSum<VectorSum>>,
    Vector<VectorSum<UpdateVector>>,
    Vector<VectorOn>,
    DotProduct<ScalarOn>,
    Plain<Transfer>,
    AnyMove<Plain<Transfer>>,
    AnyMove<Plain>,
    Any,
];

/// While the execution log is kept, only these may take in a jump, a call or a return.
const LOGGED_RULES: &[Finder] = rules![
    Fetch<Flag<Negate<LoggedBranch>>>,
    Fetch<TestOn<LoggedBranch>>,
    Fetch<LoggedBranch>,
    Test<LoggedBranch>,
    Order<Join<LoggedBranch>>,
    Plain<LoggedTransfer>,
    LoggedAny,
];

/// The handler for as many statements as a rule covers, up to `most`. Their slots are filled in.
pub(super) fn choose(vm: &mut Vm, statement: usize, most: usize) -> Handler {
    let statements = &vm.program.progs().statements[statement..];
    let first = Shape { op: statements[0].op, intrinsic: None, fed: 0 };
    let (mut shapes, mut count, mut last) = ([first; LONGEST], 0, 0..0);
    for &original in statements.iter().take(most.min(LONGEST)) {
        let decoded = with_known_field(vm, original);
        vm.code.slots[statement + count].statement = decoded.unwrap_or(original);
        let Some((shape, written)) = decoded.and_then(|_| shape(vm, original, last)) else { break };
        (shapes[count], last) = (shape, written);
        count += 1;
    }
    let find = |rules: &[Finder], count| {
        let opcode = 1 << first.op as u32;
        let mut rules = rules.iter().filter(|(opcodes, _)| opcodes & opcode != 0);
        rules.find_map(|(_, find)| find(&shapes[..count]))
    };
    let handler = if vm.code.log.is_kept {
        let is_plain = |&at: &usize| <LoggedAny>::find::<()>(&shapes[at..]).is_none();
        find(LOGGED_RULES, count).or_else(|| find(RULES, (0..count).take_while(is_plain).count()))
    } else {
        find(RULES, count)
    };
    handler.or_else(|| <Irregular>::find::<()>(&[first])).expect("every statement has an action")
}

/// Replaces an operand that names a field by the field itself, which must be a constant that lies
/// within an entity. That saves each access a load and a check.
fn with_known_field(vm: &Vm, mut statement: Statement) -> Option<Statement> {
    if (Op::LoadF..=Op::Address).contains(&statement.op) {
        let global = usize::from(statement.operands[1]);
        let (field, words) = (vm.globals[global], if statement.op == Op::LoadV { 3 } else { 1 });
        let fits = (field as usize).saturating_add(words) <= vm.entities.stride;
        statement.operands[1] = (vm.is_constant[global] && fits).then_some(field as u16)?;
    }
    Some(statement)
}

/// The shape of a statement that follows a write of `last`, and the words that it writes itself.
/// One that only [`Overlapping`] can run has no shape.
fn shape(vm: &Vm, statement: Statement, last: Range<usize>) -> Option<(Shape, Range<usize>)> {
    let Statement { op, operands } = statement;
    let words = |offset: u16, count: usize| usize::from(offset)..usize::from(offset) + count;
    let (mut reads, mut written) = ([0..0, 0..0], 0..0);
    for (index, role) in op.operands().into_iter().enumerate() {
        match role {
            Operand::Read(count) => reads[index] = words(operands[index], count.into()),
            Operand::Write(count) => written = words(operands[index], count.into()),
            _ => {}
        }
    }
    let overlaps_result = |read: &Range<usize>| {
        read.start < written.end && written.start < read.end && *read != written
    };
    if written.len() > 1 && op != Op::LoadV && reads.iter().any(overlaps_result) {
        return None;
    }
    let mut intrinsic = None;
    if op.arguments().is_some()
        && let Target::Pure(pure) = vm.target(Func(vm.global(operands[0])))
    {
        intrinsic = Some(pure);
        (reads[0], written) = (words(PARAMETERS, pure.reads()), words(RETURN, pure.writes()));
    }
    let is_fed =
        |read: &Range<usize>| !read.is_empty() && read.start == last.start && read.end <= last.end;
    let fed = if is_fed(&reads[0]) { A } else { 0 } | if is_fed(&reads[1]) { B } else { 0 };
    Some((Shape { op, intrinsic, fed }, written))
}
