//! Timing rivals in turn, so that a busy machine slows them alike.

use std::time::Instant;

/// The best time of each, in seconds.
pub(crate) fn best_of<const N: usize>(
    rounds: usize,
    mut rivals: [&mut dyn FnMut(); N],
) -> [f64; N] {
    let mut best = [f64::MAX; N];
    for _ in 0..rounds {
        for (best, rival) in best.iter_mut().zip(&mut rivals) {
            let start = Instant::now();
            rival();
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    best
}
