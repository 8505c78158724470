//! Which of a function's blocks are in a loop.

use std::collections::HashMap;

pub(crate) struct Loops<'a> {
    body: &'a str,
    /// The offset of each block in the body, and the blocks that may follow it.
    blocks: Vec<(usize, Vec<usize>)>,
}

impl<'a> Loops<'a> {
    /// `body` is what stands between a definition's braces, as LLVM prints it.
    pub(crate) fn of(body: &'a str) -> Self {
        let offset = |part: &str| part.as_ptr().addr() - body.as_ptr().addr();
        let labels = body.lines().filter(|it| !it.starts_with([' ', ';'])).filter_map(|line| {
            Some((offset(line), Some(name(line)).filter(|it| line[it.len()..].starts_with(':'))?))
        });
        let starts = Vec::from_iter([(0, "")].into_iter().chain(labels));
        let indices: HashMap<_, _> =
            starts.iter().enumerate().map(|(index, it)| (it.1, index)).collect();
        let ends = starts.iter().skip(1).map(|it| it.0).chain([body.len()]);
        let block = |(&(start, _), end): (&(usize, &str), usize)| {
            let targets = body[start..end].split("label %").skip(1);
            (start, targets.filter_map(|it| indices.get(name(it)).copied()).collect())
        };
        Self { body, blocks: starts.iter().zip(ends).map(block).collect() }
    }

    /// Whether a piece of the body is in a block that leads back to itself.
    pub(crate) fn contains(&self, part: &str) -> bool {
        let offset = part.as_ptr().addr().saturating_sub(self.body.as_ptr().addr());
        let own = self.blocks.partition_point(|(start, _)| *start <= offset) - 1;
        let (mut pending, mut seen) = (self.blocks[own].1.clone(), vec![false; self.blocks.len()]);
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut seen[block], true) {
                pending.extend(&self.blocks[block].1);
            }
        }
        seen[own]
    }
}

fn name(text: &str) -> &str {
    &text[..super::text::name_length(text)]
}
