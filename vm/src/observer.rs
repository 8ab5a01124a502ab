//! Hooks for profilers and debuggers. They hang on the interpreter's slow paths, so they cost
//! nothing when there are none.

use crate::{Fault, Func, Vm};
use std::any::{Any, TypeId};

/// Watches a program run. [`Vm::statements`] and [`Vm::stack`] are exact in every method.
#[allow(unused_variables)]
pub trait Observer: Any + Send {
    /// A function or a builtin is about to run. A function's frame is already on the stack.
    fn enter(&mut self, vm: &Vm, function: Func) {}

    /// It has returned or faulted. A function's frame is still on the stack.
    fn leave(&mut self, vm: &Vm, function: Func) {}

    /// This statement is about to run. Called only after [`Vm::set_stepping_for`].
    fn step(&mut self, vm: &Vm, statement: usize) {}

    /// The [execution log](Vm::execution_log) has grown long, and is about to be cleared.
    fn log_is_full(&mut self, vm: &Vm) {
        #[allow(deprecated)]
        self.trail_is_full(vm);
    }

    /// The older name of [`log_is_full`](Self::log_is_full).
    #[deprecated = "implement `log_is_full`"]
    fn trail_is_full(&mut self, vm: &Vm) {}

    /// Asked after `enter`, `leave` and `step`, unless a fault is already unwinding the stack.
    /// A fault, usually of the kind [`Stopped`](crate::FaultKind::Stopped), ends the call there:
    /// what was about to run does not.
    fn stop(&mut self) -> Option<Fault> {
        None
    }
}

/// An observer and what it has asked for.
#[derive(Default)]
pub(crate) struct Subscription {
    /// Taken out while it is being called, so that it can look at the machine.
    observer: Option<Box<dyn Observer>>,
    /// The observer's type, which stays here while it is taken out.
    type_id: Option<TypeId>,
    steps: bool,
    /// If it reads the execution log, the first entry that it has not cleared.
    pub(crate) log_start: Option<usize>,
}

/// The subscription that [`Vm::set_observer`] fills and empties. It always exists.
pub(crate) const SLOT: usize = 0;

/// The subscriptions, and a summary of them for the engines to test.
pub(crate) struct Observers {
    pub(crate) list: Vec<Subscription>,
    /// The host has asked to be told of calls, which makes it one more observer.
    pub(crate) host: bool,
    pub(crate) any: bool,
    pub(crate) any_steps: bool,
    /// Some observer does not read the execution log, so it must be told of every call.
    pub(crate) any_without_log: bool,
}

impl Observers {
    pub(crate) fn new() -> Self {
        let list = vec![Subscription::default()];
        Self { list, host: false, any: false, any_steps: false, any_without_log: false }
    }

    pub(crate) fn index_of<T: Observer>(&self) -> Option<usize> {
        self.list.iter().position(|entry| entry.type_id == Some(TypeId::of::<T>()))
    }
}

impl Vm {
    /// Adds an observer, which is found again by its type. While there is any, every function that
    /// is entered is interpreted.
    pub fn add_observer<T: Observer>(&mut self, observer: T) {
        self.observers.list.push(Subscription {
            observer: Some(Box::new(observer)),
            type_id: Some(TypeId::of::<T>()),
            ..Subscription::default()
        });
        self.subscriptions_changed();
    }

    /// Removes the first observer that is a `T`, with its stepping and its execution log.
    pub fn remove_observer<T: Observer>(&mut self) -> Option<T> {
        let removed = match self.observers.index_of::<T>()? {
            SLOT => std::mem::take(&mut self.observers.list[SLOT]),
            index => self.observers.list.remove(index),
        };
        self.subscriptions_changed();
        Some(*(removed.observer? as Box<dyn Any>).downcast().ok()?)
    }

    /// Replaces the observer that this method set before, and returns it. Those from
    /// [`add_observer`](Self::add_observer) stay.
    pub fn set_observer(
        &mut self,
        observer: Option<Box<dyn Observer>>,
    ) -> Option<Box<dyn Observer>> {
        let slot = &mut self.observers.list[SLOT];
        slot.type_id = observer.as_deref().map(|observer| (observer as &dyn Any).type_id());
        let old = std::mem::replace(&mut slot.observer, observer);
        self.subscriptions_changed();
        old
    }

    /// The first observer that is a `T`.
    pub fn observer<T: Observer>(&self) -> Option<&T> {
        let entry = &self.observers.list[self.observers.index_of::<T>()?];
        (entry.observer.as_deref()? as &dyn Any).downcast_ref()
    }

    /// The first observer that is a `T`, to change.
    pub fn observer_mut<T: Observer>(&mut self) -> Option<&mut T> {
        let index = self.observers.index_of::<T>()?;
        (self.observers.list[index].observer.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    /// Lends the first observer that is a `T` to `work`, together with the machine.
    pub fn with_observer<T: Observer, R>(
        &mut self,
        work: impl FnOnce(&mut T, &Vm) -> R,
    ) -> Option<R> {
        let index = self.observers.index_of::<T>()?;
        self.lend(index, |observer, vm| Some(work((observer as &mut dyn Any).downcast_mut()?, vm)))?
    }

    /// Says whether to call [`Observer::step`] on the observer that is a `T`, which is slow. Set
    /// from a builtin, it holds from the next statement, provided that there was an observer when
    /// the calling function was entered.
    pub fn set_stepping_for<T: Observer>(&mut self, stepping: bool) {
        if let Some(index) = self.observers.index_of::<T>() {
            self.observers.list[index].steps = stepping;
            self.subscriptions_changed();
        }
    }

    /// As [`set_stepping_for`](Self::set_stepping_for), for whichever observer
    /// [`set_observer`](Self::set_observer) sets.
    pub fn set_stepping(&mut self, stepping: bool) {
        self.observers.list[SLOT].steps = stepping;
        self.subscriptions_changed();
    }

    /// Says whether to call [`Host::before_call`](crate::Host::before_call) and
    /// [`after_call`](crate::Host::after_call). While they are, every function is interpreted.
    pub fn report_calls(&mut self, wanted: bool) {
        self.observers.host = wanted;
        self.subscriptions_changed();
    }

    /// Brings the summary up to date, and the interpreter's handlers with it.
    pub(crate) fn subscriptions_changed(&mut self) {
        let Observers { list, host, any, any_steps, any_without_log } = &mut self.observers;
        let was_stepping = std::mem::replace(any_steps, list.iter().any(|entry| entry.steps));
        *any = *host || list.iter().any(|entry| entry.type_id.is_some());
        *any_without_log =
            *host || list.iter().any(|entry| entry.type_id.is_some() && entry.log_start.is_none());
        if *any_steps && !was_stepping {
            self.code.forget();
        }
        self.code.set_logging(list.iter().any(|entry| entry.log_start.is_some()));
    }

    pub(crate) fn lend<R>(
        &mut self,
        index: usize,
        work: impl FnOnce(&mut dyn Observer, &Vm) -> R,
    ) -> Option<R> {
        let mut observer = self.observers.list[index].observer.take()?;
        let result = work(&mut *observer, self);
        self.observers.list[index].observer = Some(observer);
        Some(result)
    }

    /// Tells the observers of a call. The error is the first one's wish to stop.
    #[inline(always)]
    pub(crate) fn notify_enter(&mut self, function: Func) -> Result<(), Fault> {
        if self.observers.any { self.notify(Event::Enter(function), Ok(())) } else { Ok(()) }
    }

    /// Tells the observers that a call has ended with this `result`, which they may turn into a fault.
    #[inline(always)]
    pub(crate) fn notify_leave(
        &mut self,
        function: Func,
        result: Result<(), Fault>,
    ) -> Result<(), Fault> {
        if self.observers.any { self.notify(Event::Leave(function), result) } else { result }
    }

    pub(crate) fn notify_step(&mut self, statement: usize) -> Result<(), Fault> {
        self.notify(Event::Step(statement), Ok(()))
    }

    #[inline(never)]
    fn notify(&mut self, event: Event, mut result: Result<(), Fault>) -> Result<(), Fault> {
        for index in 0..self.observers.list.len() {
            if matches!(event, Event::Step(_)) && !self.observers.list[index].steps {
                continue;
            }
            self.lend(index, |observer, vm| {
                match event {
                    Event::Enter(function) => observer.enter(vm, function),
                    Event::Leave(function) => observer.leave(vm, function),
                    Event::Step(statement) => observer.step(vm, statement),
                }
                if result.is_ok()
                    && let Some(fault) = observer.stop()
                {
                    result = Err(fault.traced(vm));
                }
            });
        }
        result
    }
}

#[derive(Clone, Copy)]
enum Event {
    Enter(Func),
    Leave(Func),
    Step(usize),
}
