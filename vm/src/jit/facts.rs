//! Finds, over the whole program, which globals are constant and which may be kept in registers.

use super::compiler::VmInfo;
use super::flow;
use super::graph::{Graph, Word, operand_words, reachable};
use crate::Func;
use pegasus_progs::{Def, Kind, Operand, RESERVED_GLOBALS};

/// Facts about one word.
#[derive(Clone, Copy, Default)]
pub(super) struct Fact {
    /// Something may write it. Any other word is a constant.
    pub(super) is_variable: bool,
    /// A call may leave it changed: the host writes it, or a function whose frame it is not in.
    pub(super) is_volatile: bool,
    /// Something reads it from memory: the host, or a function that has not just written it. Any
    /// other word need never be stored.
    pub(super) is_shared: bool,
    /// The host may look at it at any time, even after a fault.
    pub(super) is_public: bool,
}

impl Fact {
    /// A word that the host may read or write at any call.
    const HOSTS: Self =
        Self { is_variable: true, is_volatile: true, is_shared: true, is_public: true };
}

pub(super) struct Facts(Vec<Fact>);

impl std::ops::Index<Word> for Facts {
    type Output = Fact;

    fn index(&self, word: Word) -> &Fact {
        const INLINED_LOCAL: Fact =
            Fact { is_variable: true, is_volatile: false, is_shared: false, is_public: false };
        if word.scope == 0 { &self.0[word.offset as usize] } else { &INLINED_LOCAL }
    }
}

impl Facts {
    /// Gives up if functions share so many statements that this would take quadratic time.
    pub(super) fn gather(vm: &VmInfo) -> Option<Self> {
        let progs = vm.program.progs();
        let mut facts = vec![Fact::default(); vm.globals.len()];
        let mut allowance = 4 * progs.statements.len() + (1 << 16);
        let mut bodies = Vec::new();
        for (index, function) in progs.functions.iter().enumerate().skip(1) {
            if function.builtin().is_some() {
                continue;
            }
            let body = reachable(&progs.statements, function, allowance)?;
            allowance -= body.len();
            let start = function.frame_start;
            let copied = start..start + vm.routines[index].parameter_sources().count() as u32;
            let writes = |role| matches!(role, Operand::Write(_));
            let written = body.iter().flat_map(|&at| operand_words(progs.statements[at], writes));
            for word in written.chain(copied) {
                facts[word as usize].is_variable = true;
                facts[word as usize].is_volatile |= !function.frame().contains(&word);
            }
            bodies.push((Func(index as u32), body));
        }

        let words = |def: &Def| (usize::from(def.offset)..).take(def.kind.words());
        let is_saved = |def: &Def| def.saved && !matches!(def.kind, Kind::Field | Kind::Function);
        let named =
            progs.global_defs.iter().flat_map(|def| words(def).map(move |word| (def, word)));
        let public = named.filter(|&(def, word)| is_saved(def) || facts[word].is_volatile);
        let changed =
            (0..facts.len()).filter(|&word| !vm.is_constant[word] && !facts[word].is_variable);
        let public: Vec<_> = public.map(|(_, word)| word).chain(changed).collect();
        let reserved = usize::from(RESERVED_GLOBALS);
        for word in public.into_iter().chain(0..reserved.max(vm.options.host_globals)) {
            facts[word] = Fact { is_public: word >= reserved, ..Fact::HOSTS };
        }

        let mut facts = Self(facts);
        let mut shared = Vec::new();
        for (function, body) in bodies {
            let graph = Graph::plain(vm, &facts, function, &body);
            match graph.and_then(|graph| flow::loaded_words(&graph, &facts)) {
                Some(words) => shared.extend(words),
                None => {
                    let reads = |role| !matches!(role, Operand::Write(_));
                    shared.extend(
                        body.iter().flat_map(|&at| operand_words(progs.statements[at], reads)),
                    );
                }
            }
        }
        shared.into_iter().for_each(|word| facts.0[word as usize].is_shared = true);
        Some(facts)
    }

    /// Hands a word over to the host, if it was a constant. Returns whether it was.
    pub(super) fn forget_constant(&mut self, word: usize) -> bool {
        let was_constant = !self.0[word].is_variable;
        if was_constant {
            self.0[word] = Fact::HOSTS;
        }
        was_constant
    }
}
