//! A global named `autocvar_NAME` follows the cvar `NAME`, as in DarkPlaces, FTE and QSS.

use crate::defs::value::parse_value;
use crate::{Result, Server, Value};
use pegasus_progs::{Def, Kind};

const PREFIX: &[u8] = b"autocvar_";

impl Server {
    /// As a level starts, gives each its cvar's value, or makes the cvar from the global's.
    pub(crate) fn bind_autocvars(&mut self) {
        let program = self.vm.program().clone();
        let mut vector_end = 0;
        for &def in &program.progs().global_defs {
            let Some(name) = program.progs().string(def.name).strip_prefix(PREFIX) else {
                continue;
            };
            // A vector is followed by its three parts, which are no cvars.
            if def.kind == Kind::Vector {
                vector_end = def.offset.saturating_add(3);
            } else if (vector_end.saturating_sub(3)..vector_end).contains(&def.offset) {
                continue;
            }
            if self.state.cvars.text(name).is_some() {
                self.update_autocvar(name);
                continue;
            }
            let words: Vec<u32> = (def.offset..=u16::MAX)
                .take(def.kind.words())
                .map(|at| self.vm.global(at))
                .collect();
            let text = match Value::read(&self.vm, def.kind, &words) {
                Value::Text(text) => text.to_vec(),
                value => value.to_string().into_bytes(),
            };
            self.state.cvars.set(name, &text);
        }
    }

    /// Copies a cvar that has changed to its global, if it has one.
    pub(crate) fn update_autocvar(&mut self, name: &[u8]) {
        if let Some(def) = self.vm.program().global(&[PREFIX, name].concat()) {
            // Only a full string table fails, and the mod's next string will say so.
            _ = self.copy_cvar(name, def);
        }
    }

    fn copy_cvar(&mut self, name: &[u8], def: Def) -> Result {
        let text = self.state.cvars.text(name).unwrap_or_default();
        let words = match def.kind {
            Kind::Float => [self.state.cvars.number(name).to_bits(), 0, 0],
            Kind::Vector => parse_value(&mut self.vm, def.kind, text)?,
            Kind::String => [self.vm.new_string(text)?.0, 0, 0],
            _ => return Ok(()),
        };
        for (offset, &word) in (def.offset..=u16::MAX).zip(&words[..def.kind.words()]) {
            self.vm.set_global(offset, word);
        }
        Ok(())
    }
}
