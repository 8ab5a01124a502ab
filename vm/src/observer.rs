//! Hooks for profilers and debuggers. They hang on the interpreter's slow paths, so they cost
//! nothing when off.

use crate::{Func, Vm};
use std::any::Any;

/// Watches a program run. [`Vm::statements`] and [`Vm::stack`] are exact in every method.
#[allow(unused_variables)]
pub trait Observer: Any + Send {
    /// A function or a builtin is about to run. A function's frame is already on the stack.
    fn enter(&mut self, vm: &Vm, function: Func) {}

    /// It has returned or faulted. A function's frame is still on the stack.
    fn leave(&mut self, vm: &Vm, function: Func) {}

    /// [`Vm::trail`] has grown long, and is about to be cleared.
    fn trail_is_full(&mut self, vm: &Vm) {}

    /// This statement is about to run. Called only after [`Vm::set_stepping`].
    fn step(&mut self, vm: &Vm, statement: usize) {}
}

impl Vm {
    /// Sets or removes the observer, and returns the old one. While there is one, every function
    /// that is entered is interpreted.
    #[inline]
    pub fn set_observer(
        &mut self,
        observer: Option<Box<dyn Observer>>,
    ) -> Option<Box<dyn Observer>> {
        std::mem::replace(&mut self.observer, observer)
    }

    /// The observer, if it is a `T`.
    pub fn observer<T: Observer>(&self) -> Option<&T> {
        (self.observer.as_deref()? as &dyn Any).downcast_ref()
    }

    /// The observer, if it is a `T`, to change.
    pub fn observer_mut<T: Observer>(&mut self) -> Option<&mut T> {
        (self.observer.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    /// Says whether to call [`Observer::step`], which is slow. Set from a builtin, it holds from the
    /// next statement, provided that the observer was there when the calling function was entered.
    pub fn set_stepping(&mut self, stepping: bool) {
        if stepping && !self.stepping {
            self.code.forget();
        }
        self.stepping = stepping;
    }

    #[inline(always)]
    pub(crate) fn notify(&mut self, event: impl FnOnce(&mut dyn Observer, &Vm)) {
        if let Some(mut observer) = self.observer.take_if(|_| true) {
            event(&mut *observer, self);
            self.observer = Some(observer);
        }
    }
}
