//! The one way to add builtins, with their state and hooks.

use crate::{Result, Server, builtins};
use pegasus_vm::{Binding, Entity};
use std::any::{Any, type_name};

/// A function that QuakeC can call. It takes its arguments from [`Server::vm`], and leaves its
/// result there.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    /// What a mod writes after `#`; 0 for one that is bound by name alone.
    pub number: u32,
    /// Its usual name, by which `#0` binds it.
    pub name: &'static str,
    pub(crate) run: fn(&mut Server) -> Result,
}

impl Builtin {
    /// Describes a builtin.
    pub const fn new(number: u32, name: &'static str, run: fn(&mut Server) -> Result) -> Self {
        Self { number, name, run }
    }
}

/// Something that an extension may want to act on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Notice<'a> {
    /// A level is about to spawn. No entity of an earlier level exists any more.
    LevelStart,
    /// A frame begins, before the clients' actions.
    FrameStart,
    /// A frame's physics have run.
    FrameEnd,
    /// A client has its entity and name, and `ClientConnect` is about to run.
    Joined(Entity),
    /// `ClientDisconnect` has run, and the slot is free.
    Left(Entity),
    /// An entity was removed, and its number may be used again.
    Freed(Entity),
    /// A client used one of this extension's [`Extension::VERBS`].
    Verb {
        /// Who did.
        client: Entity,
        /// The verb.
        verb: &'a str,
        /// The words after it.
        arguments: &'a [Vec<u8>],
    },
}

/// A group of builtins. A value of the type is their state, which they reach by
/// [`Server::extension`] and cannot hold across a call into QuakeC.
pub trait Extension: Any {
    /// The builtins. They replace earlier ones of the same number.
    const BUILTINS: &'static [Builtin];
    /// The names for which `checkextension` answers yes.
    const NAMES: &'static [&'static str] = &[];
    /// Verbs for input scripts, each with its usage: `("take", "ITEM")` needs one argument, and a
    /// word in brackets is optional.
    const VERBS: &'static [(&'static str, &'static str)] = &[];

    /// Hears of what happens in the server.
    fn notify(_server: &mut Server, _notice: Notice<'_>) -> Result {
        Ok(())
    }
}

struct Installed {
    state: Box<dyn Any>,
    notify: fn(&mut Server, Notice<'_>) -> Result,
    verbs: &'static [(&'static str, &'static str)],
}

/// All the builtins of a server. The default has the engine's own.
pub struct Extensions {
    pub(crate) builtins: Vec<Builtin>,
    pub(crate) names: Vec<&'static str>,
    installed: Vec<Installed>,
}

impl Default for Extensions {
    fn default() -> Self {
        Self {
            builtins: builtins::GROUPS.concat(),
            names: builtins::NAMES.to_vec(),
            installed: Vec::new(),
        }
    }
}

impl Extensions {
    /// Adds a group of builtins, starting from `state`.
    #[must_use]
    pub fn with<E: Extension>(mut self, state: E) -> Self {
        self.builtins.extend(E::BUILTINS);
        self.names.extend(E::NAMES);
        self.installed.push(Installed {
            state: Box::new(state),
            notify: E::notify,
            verbs: E::VERBS,
        });
        self
    }

    /// The number and name of every builtin.
    pub fn builtins(&self) -> impl Iterator<Item = (u32, &'static str)> {
        let pure = builtins::PURE.iter().map(|&(number, name, _)| (number, name));
        pure.chain(self.builtins.iter().map(|builtin| (builtin.number, builtin.name)))
    }

    pub(crate) fn verbs(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.installed.iter().flat_map(|installed| installed.verbs).copied()
    }

    pub(crate) fn bind(&self, number: u32, name: &[u8]) -> Option<Binding> {
        let (number, name) =
            builtins::rerelease_name(number, name).map_or((number, name), |name| (0, name));
        let is = |known: u32, known_name: &str| match number {
            0 => known_name.as_bytes() == name,
            _ => known == number,
        };
        let host = self.builtins.iter().rposition(|builtin| is(builtin.number, builtin.name));
        let pure = || builtins::PURE.iter().find(|&&(number, name, _)| is(number, name));
        host.map(|id| Binding::Host(id as u32)).or_else(|| Some(Binding::Pure(pure()?.2)))
    }
}

impl Server {
    /// The state of an extension. Panics if it was not given to [`Extensions::with`].
    pub fn extension<E: Extension>(&mut self) -> &mut E {
        let mut installed = self.extensions.installed.iter_mut();
        let state = installed.find_map(|installed| installed.state.downcast_mut());
        state.unwrap_or_else(|| panic!("{} is not installed", type_name::<E>()))
    }

    pub(crate) fn notify(&mut self, notice: Notice<'_>) -> Result {
        for index in 0..self.extensions.installed.len() {
            let Installed { notify, verbs, .. } = self.extensions.installed[index];
            match notice {
                Notice::Verb { verb, .. } if verbs.iter().all(|&(own, _)| own != verb) => {}
                _ => notify(self, notice)?,
            }
        }
        Ok(())
    }
}
