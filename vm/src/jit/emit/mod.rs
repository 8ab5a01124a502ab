//! Turns a graph into Cranelift IR. This file has the control flow.

mod calls;
mod fields;
mod intrinsics;
mod prune;
mod statements;
mod text;
mod values;

use super::compiler::Output;
use super::facts::Facts;
use super::flow::{Plan, Set};
use super::graph::{Graph, Node, Work};
use super::runtime::Site;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AbiParam, Block, InstBuilder, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, Variable};
use cranelift_module::Module;
use pegasus_progs::Op;

use values::{Known, Regions};

struct Emitter<'a> {
    out: FunctionBuilder<'a>,
    graph: &'a Graph<'a>,
    plan: &'a Plan,
    facts: &'a Facts,
    sites: &'a mut Vec<Site>,
    /// The number of the first of `sites`.
    earlier_sites: usize,
    convention: CallConv,
    regions: Regions,
    /// One for each of the plan's words, with whether it is kept as an integer.
    variables: Vec<(Variable, bool)>,
    context: Value,
    frame: Value,
    fuel: Variable,
    /// The plan's saved words, and their values on entry.
    saved: Vec<(u32, Value)>,
    /// Takes the fuel, a site and a value, and goes on to `unwind`.
    trapped: Block,
    unwind: Block,
    joins: Vec<Join>,

    /// The node being emitted, the words held so far in it, and what is known there.
    at: usize,
    held: Set,
    known: Known,
    /// The fuel is this value less this many statements, which saves counting them one by one.
    fuel_left: (Value, i64),
}

/// The edges into a node.
#[derive(Clone, Default)]
struct Join {
    block: Option<Block>,
    edges_to_come: usize,
    /// What all the edges so far agree on.
    known: Option<Known>,
    fuel_left: Option<(Value, i64)>,
    is_started: bool,
}

/// Writes the function into the output's context.
pub(super) fn function(output: &mut Output, facts: &Facts, graph: &Graph, plan: &Plan) {
    let Output { context, builder, sites, earlier_sites, module } = output;
    module.clear_context(context);
    context.func.signature.params = [I64, I64, I64, I32].map(AbiParam::new).into();
    context.func.signature.returns = vec![AbiParam::new(I64)];
    let convention = context.func.signature.call_conv;
    let mut out = FunctionBuilder::new(&mut context.func, builder);
    let [entry, trapped, unwind] = [(); 3].map(|()| out.create_block());
    out.append_block_params_for_function_params(entry);
    out.switch_to_block(entry);
    out.seal_block(entry);
    let &[context, fuel, frame, function] = out.block_params(entry) else { unreachable!() };
    let mut joins = vec![Join::default(); graph.nodes.len()];
    for next in graph.nodes.iter().flat_map(|node| node.successors).flatten() {
        joins[next].edges_to_come += 1;
    }
    let mut emitter = Emitter {
        regions: Regions::new(&mut out),
        variables: values::declare(&mut out, graph, plan),
        fuel: out.declare_var(I64),
        out,
        graph,
        plan,
        facts,
        earlier_sites: *earlier_sites,
        sites,
        convention,
        context,
        frame,
        saved: Vec::new(),
        trapped,
        unwind,
        joins,
        at: 0,
        held: Set::default(),
        known: Known::default(),
        fuel_left: (fuel, 0),
    };
    emitter.prologue(function);
    emitter.nodes();
    emitter.failure_paths();
    emitter.out.seal_all_blocks();
    emitter.out.finalize(module.target_config());
    prune::prune(&mut output.context.func);
}

impl<'a> Emitter<'a> {
    fn node(&self) -> &'a Node {
        &self.graph.nodes[self.at]
    }

    fn nodes(&mut self) {
        let mut runs_on = true;
        for (at, node) in self.graph.nodes.iter().enumerate() {
            (self.at, self.held) = (at, self.plan.effects[at].held);
            if !runs_on {
                self.start_block();
            }
            self.fuel_left.1 += i64::from(node.work != Work::Enter);
            let mut tested = None;
            match node.work {
                Work::Enter => {
                    for (from, to) in self.graph.entry_copies(node.scope) {
                        let value = self.read_word(from);
                        self.write_word(to, value);
                    }
                }
                Work::Plain => tested = self.statement(),
                Work::Call => self.call(),
                Work::Intrinsic(intrinsic) => self.intrinsic(intrinsic),
                Work::Inlined => self.check_budget(),
            }
            runs_on = node.successors == [Some(at + 1), None]
                && self.joins[at + 1].edges_to_come == 1
                && self.joins[at + 1].block.is_none();
            if !runs_on {
                self.end_block(tested);
            }
        }
    }

    fn start_block(&mut self) {
        let block = self.block_of(self.at);
        let join = &mut self.joins[self.at];
        join.is_started = true;
        self.out.switch_to_block(block);
        // A loop's edges are still to come, so nothing can be assumed of them.
        let (known, fuel_left) = (join.known.take(), join.fuel_left);
        let is_complete = join.edges_to_come == 0;
        if is_complete {
            self.out.seal_block(block);
        }
        self.known = known.filter(|_| is_complete).unwrap_or_default();
        self.fuel_left = match fuel_left {
            Some(agreed) if is_complete => agreed,
            _ => (self.out.use_var(self.fuel), 0),
        };
    }

    fn end_block(&mut self, tested: Option<Value>) {
        let node = self.node();
        let fuel = self.fuel();
        self.out.def_var(self.fuel, fuel);
        let [next, target] = node.successors;
        let is_back = target.is_some_and(|to| self.graph.nodes[to].statement <= node.statement);
        let [next, target] = [next, target].map(|to| to.map(|to| self.edge_to(to)));
        let last = match (next, target, tested) {
            (Some(next), Some(target), Some(condition)) => {
                let taken = if is_back { self.out.create_block() } else { target };
                let is_if = self.graph.statements()[node.statement].op == Op::If;
                let (when_set, when_clear) = if is_if { (taken, next) } else { (next, taken) };
                self.out.ins().brif(condition, when_set, &[], when_clear, &[]);
                if !is_back {
                    return;
                }
                self.out.switch_to_block(taken);
                self.out.seal_block(taken);
                target
            }
            (Some(only), ..) | (_, Some(only), _) => only,
            (None, None, _) => {
                self.restore(&self.saved.clone());
                self.out.ins().return_(&[fuel]);
                return;
            }
        };
        if is_back {
            self.check_budget();
        }
        self.out.ins().jump(last, &[]);
    }

    fn block_of(&mut self, node: usize) -> Block {
        *self.joins[node].block.get_or_insert_with(|| self.out.create_block())
    }

    fn edge_to(&mut self, node: usize) -> Block {
        let join = &mut self.joins[node];
        join.edges_to_come -= 1;
        match &mut join.known {
            _ if join.is_started => {}
            None => (join.known, join.fuel_left) = (Some(self.known.clone()), Some(self.fuel_left)),
            Some(known) => {
                known.intersect(&self.known);
                join.fuel_left.take_if(|&mut fuel_left| fuel_left != self.fuel_left);
            }
        }
        self.block_of(node)
    }

    fn fuel(&mut self) -> Value {
        match self.fuel_left {
            (fuel, 0) => fuel,
            (fuel, spent) => self.out.ins().iadd_imm_s(fuel, -spent),
        }
    }
}
