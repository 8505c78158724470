//! Dominators, by the iterative method of Cooper, Harvey and Kennedy.

/// The nodes of a graph that its root reaches, and which of them dominates which.
pub(super) struct Dominators {
    /// In reverse postorder.
    pub(super) order: Vec<usize>,
    /// For each node, its index in `order`.
    pub(super) rank: Vec<Option<usize>>,
    /// For each index in `order`, that of the node's immediate dominator. The root has its own.
    pub(super) parents: Vec<usize>,
}

impl Dominators {
    pub(super) fn new(successors: &[Vec<usize>], root: usize) -> Self {
        let order = reverse_postorder(successors, root);
        let mut rank = vec![None; successors.len()];
        for (index, &node) in order.iter().enumerate() {
            rank[node] = Some(index);
        }
        let mut predecessors = vec![Vec::new(); order.len()];
        for (index, &node) in order.iter().enumerate() {
            for next in successors[node].iter().filter_map(|&next| rank[next]) {
                predecessors[next].push(index);
            }
        }
        // A node's first predecessor comes before it, which gives a tree to start from.
        let mut parents =
            Vec::from_iter(predecessors.iter().map(|all| all.first().map_or(0, |it| *it)));
        parents[0] = 0;
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for index in 1..order.len() {
                let all = predecessors[index].iter().rev();
                let parent = all.fold(parents[index], |a, &b| common_ancestor(&parents, a, b));
                has_changed |= std::mem::replace(&mut parents[index], parent) != parent;
            }
        }
        Self { order, rank, parents }
    }

    /// The immediate dominator of a node, if the root reaches it.
    pub(super) fn of(&self, node: usize) -> Option<usize> {
        Some(self.order[self.parents[self.rank[node]?]])
    }
}

fn common_ancestor(parents: &[usize], mut a: usize, mut b: usize) -> usize {
    while a != b {
        if a > b {
            a = parents[a];
        } else {
            b = parents[b];
        }
    }
    a
}

fn reverse_postorder(successors: &[Vec<usize>], root: usize) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; successors.len()]);
    let mut path = vec![(root, successors[root].iter())];
    is_seen[root] = true;
    while let Some((node, rest)) = path.last_mut() {
        if let Some(&next) = rest.find(|&&next| !is_seen[next]) {
            is_seen[next] = true;
            path.push((next, successors[next].iter()));
        } else {
            order.push(*node);
            path.pop();
        }
    }
    order.reverse();
    order
}
