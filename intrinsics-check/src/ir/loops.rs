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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_in_a_loop_if_a_path_leads_back_to_it() {
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let count = rng.usize(1..8);
            let edges =
                Vec::from_iter((0..count).map(|_| [(); 2].map(|()| rng.usize(..count + 3))));
            let label = |block: usize| {
                if block.is_multiple_of(3) {
                    format!("\"b {block}\"")
                } else {
                    format!("b.{block}")
                }
            };
            let block = |(from, to): (usize, &[usize; 2])| {
                let [own, yes, no] = [from, to[0], to[1]].map(label);
                format!(
                    "\n{own}: ; preds\n  call @in{from}()\n  br i1 %c, label %{yes}, label %{no}\n"
                )
            };
            let body: String = edges.iter().enumerate().map(block).collect();
            let loops = Loops::of(&body);
            for own in 0..count {
                let mut reached = Vec::from(edges[own]);
                for _ in 0..count {
                    reached.extend(Vec::from_iter(
                        reached.iter().filter_map(|it| edges.get(*it)).flatten().copied(),
                    ));
                    reached.sort_unstable();
                    reached.dedup();
                }
                let call = body.matches(&format!("@in{own}(")).next().unwrap();
                assert_eq!(loops.contains(call), reached.contains(&own), "{own} in {body}");
            }
        }
    }
}
