//! The one way to add builtins, with their state and hooks.

use crate::host::engine_limits::lacking_builtin;
use crate::{Engines, Result, Server, fault};
use pegasus_vm::Entity;
use std::any::{Any, TypeId, type_name};
use std::sync::Arc;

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

    /// The word that marks its records in a saved game.
    const SAVED_AS: &'static str = "unnamed";

    /// What [`Server::save`] keeps of it. Each record becomes a comment, which other engines skip.
    fn save(_server: &Server) -> Vec<Vec<u8>> {
        Vec::new()
    }

    /// Takes back one record, once the saved entities and clients are in place. A save may have
    /// been edited. `renumber` gives the entity that a saved number stands for, if there is one.
    fn load(
        _server: &mut Server,
        _record: &[u8],
        _renumber: &dyn Fn(u32) -> Option<Entity>,
    ) -> Result {
        Ok(())
    }

    /// Hears of what happens in the server.
    fn notify(_server: &mut Server, _notice: Notice<'_>) -> Result {
        Ok(())
    }

    /// A copy of the state, for [`Server::snapshot`]. A type that is `Clone + Send + Sync` gives
    /// `Some(ExtensionState::of(self))`. With `None`, which is the default, a snapshot is an error,
    /// unless the type has no state at all.
    fn snapshot(&self) -> Option<ExtensionState> {
        None
    }
}

/// An extension's part of a snapshot.
#[derive(Clone)]
pub struct ExtensionState {
    owner: TypeId,
    put_back: Arc<PutBack>,
}

type PutBack = dyn Fn(&mut dyn Any) + Send + Sync;

impl ExtensionState {
    /// A copy of an extension.
    pub fn of<E: Extension + Clone + Send + Sync>(extension: &E) -> Self {
        let copy = extension.clone();
        Self::with(move |extension: &mut E| extension.clone_from(&copy))
    }

    /// For an extension of which only a part belongs to the game: a restore calls `put_back` on it.
    pub fn with<E: Extension>(put_back: impl Fn(&mut E) + Send + Sync + 'static) -> Self {
        let put_back =
            move |state: &mut dyn Any| state.downcast_mut().into_iter().for_each(&put_back);
        Self { owner: TypeId::of::<E>(), put_back: Arc::new(put_back) }
    }
}

fn snapshot_of<E: Extension>(state: &dyn Any) -> Result<ExtensionState> {
    match state.downcast_ref().and_then(E::snapshot) {
        Some(copy) => Ok(copy),
        None if size_of::<E>() == 0 => Ok(ExtensionState::with(|_: &mut E| {})),
        None => fault!(
            "cannot take a snapshot: the extension {} does not implement `Extension::snapshot`",
            type_name::<E>()
        ),
    }
}

/// An extension's part in saved games.
#[derive(Clone, Copy)]
pub(crate) struct Saver {
    pub(crate) name: &'static str,
    pub(crate) save: fn(&Server) -> Vec<Vec<u8>>,
    pub(crate) load: fn(&mut Server, &[u8], &Renumber) -> Result,
}

type Renumber<'a> = dyn Fn(u32) -> Option<Entity> + 'a;

struct Installed {
    saver: Saver,
    state: Box<dyn Any>,
    snapshot: fn(&dyn Any) -> Result<ExtensionState>,
    notify: fn(&mut Server, Notice<'_>) -> Result,
    verbs: &'static [(&'static str, &'static str)],
}

/// All the builtins of a server. The default has the engine's own.
pub struct Extensions {
    pub(crate) builtins: Vec<Builtin>,
    /// For each builtin, the engines that do not have it.
    pub(super) lacking: Vec<Option<Engines>>,
    pub(crate) names: Vec<&'static str>,
    installed: Vec<Installed>,
}

impl Extensions {
    pub(crate) fn of(builtins: &[Builtin], names: &[&'static str]) -> Self {
        let mut this = Self { builtins: vec![], lacking: vec![], names: vec![], installed: vec![] };
        this.add(builtins, names);
        this
    }

    fn add(&mut self, builtins: &[Builtin], names: &[&'static str]) {
        self.builtins.extend(builtins);
        self.lacking.extend(builtins.iter().map(|new| lacking_builtin(new.number, new.name)));
        self.names.extend(names);
    }

    /// Adds a group of builtins, starting from `state`.
    #[must_use]
    pub fn with<E: Extension>(mut self, state: E) -> Self {
        self.add(E::BUILTINS, E::NAMES);
        self.installed.push(Installed {
            saver: Saver { name: E::SAVED_AS, save: E::save, load: E::load },
            state: Box::new(state),
            snapshot: snapshot_of::<E>,
            notify: E::notify,
            verbs: E::VERBS,
        });
        self
    }

    pub(super) fn snapshot(&self) -> Result<Vec<ExtensionState>> {
        self.installed.iter().map(|installed| (installed.snapshot)(&*installed.state)).collect()
    }

    /// Whether these states are of the same extensions, in the same order.
    pub(super) fn fit(&self, states: &[ExtensionState]) -> bool {
        let own = self.installed.iter().map(|installed| (*installed.state).type_id());
        own.eq(states.iter().map(|state| state.owner))
    }

    pub(super) fn restore(&mut self, states: &[ExtensionState]) {
        for (installed, state) in self.installed.iter_mut().zip(states) {
            (state.put_back)(&mut *installed.state);
        }
    }

    pub(crate) fn savers(&self) -> impl Iterator<Item = Saver> {
        self.installed.iter().map(|installed| installed.saver)
    }

    pub(crate) fn verbs(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.installed.iter().flat_map(|installed| installed.verbs).copied()
    }
}

impl Server {
    /// The state of an extension. Panics if it was not given to [`Extensions::with`].
    pub fn extension<E: Extension>(&mut self) -> &mut E {
        let mut installed = self.extensions.installed.iter_mut();
        let state = installed.find_map(|installed| installed.state.downcast_mut());
        state.unwrap_or_else(|| panic!("{} is not installed", type_name::<E>()))
    }

    /// The same, only to read.
    pub fn extension_ref<E: Extension>(&self) -> &E {
        let mut installed = self.extensions.installed.iter();
        let state = installed.find_map(|installed| installed.state.downcast_ref());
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
