//! The quick way to parse: one thread makes tokens while another builds the tree. Each takes about
//! a quarter of a compilation. It cannot go on after a syntax error, as that needs the two in step.

use super::{Input, Tree, grammar, precedence};
use crate::preprocess::{Pragmas, Tokens};
use std::{sync::mpsc, thread};

const BATCH_TOKENS: usize = 1024;
const BATCHES_AHEAD: usize = 8;

fn build(tokens: &mut dyn Iterator<Item = super::Spanned>) -> Option<Tree> {
    let (mut tree, mut operators) = (Tree::default(), precedence::Operators::default());
    grammar::ProgramParser::new().parse(&mut tree, &mut operators, tokens).ok().map(|()| tree)
}

/// Gives nothing if the source has a syntax error, or if there is no second thread to be had.
pub(crate) fn parse_flawless(tokens: Tokens) -> Option<(Tree, Pragmas)> {
    let mut input = Input::new(tokens);
    let mut next_batch = || {
        let mut batch = Vec::with_capacity(BATCH_TOKENS);
        batch.extend(input.by_ref().take(BATCH_TOKENS));
        batch
    };
    let mut batch = next_batch();
    let tree = if batch.len() < BATCH_TOKENS {
        build(&mut batch.into_iter())
    } else {
        let (sender, receiver) = mpsc::sync_channel::<Vec<_>>(BATCHES_AHEAD);
        let parser =
            thread::Builder::new().spawn(|| build(&mut receiver.into_iter().flatten())).ok()?;
        while !batch.is_empty() && sender.send(batch).is_ok() {
            batch = next_batch();
        }
        drop(sender);
        parser.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    };
    Some((tree?, input.keywords.tokens.pragmas))
}
