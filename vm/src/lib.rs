//! A QuakeC virtual machine.
