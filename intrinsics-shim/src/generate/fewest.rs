//! Finding a few features that are enough, with few compilations.

/// A few of the `features`, and early ones, that are enough. All of them together must be enough.
pub(super) fn fewest<'f>(
    features: &[&'f str],
    is_enough: impl Fn(&[&str]) -> bool,
) -> Vec<&'f str> {
    let (mut needed, mut rest) = (Vec::new(), features);
    loop {
        // The shortest start of the rest that is enough ends in a feature that is needed.
        let is_too_few = |count: &usize| !is_enough(&[&needed, &rest[..*count]].concat());
        let shortest = Vec::from_iter(0..rest.len()).partition_point(is_too_few);
        let Some((last, earlier)) = rest[..shortest].split_last() else { return needed };
        needed.insert(0, *last);
        if is_enough(&needed) {
            return needed;
        }
        rest = earlier;
    }
}
