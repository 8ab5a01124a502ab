//! The crate's tests, in one binary because each binary costs a link.

mod compile;
mod entities;
mod exact;
mod exact_properties;
mod fuzz;
mod hull;
mod load;
mod plain;
mod qbsp;
mod reports;
mod samples;
mod support;
mod writer;
