//! Removes the instructions whose results nothing uses. Cranelift would keep the loads among them,
//! and spend time on the rest.

use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::{Function, Inst};

pub(super) fn prune(function: &mut Function) {
    let Function { stencil, .. } = function;
    let (layout, graph) = (&mut stencil.layout, &stencil.dfg);
    let all: Vec<Inst> = layout.blocks().flat_map(|block| layout.block_insts(block)).collect();
    let has_effect =
        |&inst: &Inst| !graph.has_results(inst) || graph.insts[inst].opcode().is_call();
    let mut pending: Vec<Inst> = all.iter().copied().filter(has_effect).collect();
    let mut used = EntitySet::new();
    while let Some(inst) = pending.pop() {
        if used.insert(inst) {
            pending
                .extend(graph.inst_values(inst).filter_map(|value| graph.value_def(value).inst()));
        }
    }
    all.into_iter().filter(|&inst| !used.contains(inst)).for_each(|inst| layout.remove_inst(inst));
}
