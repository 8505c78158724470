//! Uses much of the standard library, so that its IR has most of what rustc ever writes.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

static COUNT: AtomicU64 = AtomicU64::new(0);
thread_local!(static DEPTH: std::cell::Cell<u128> = const { std::cell::Cell::new(u128::MAX) });

fn main() {
    let lengths: HashMap<String, f64> = std::env::args().map(|it| (it, 0.1)).collect();
    let shared = Arc::new(Mutex::new(BTreeMap::from([(1_u8, vec![1.5_f32; lengths.len()])])));
    let other = Arc::clone(&shared);
    let sum: Box<dyn Fn() -> f32> = Box::new(move || other.lock().unwrap()[&1].iter().sum());
    let caught = std::panic::catch_unwind(|| COUNT.fetch_add(1, Ordering::SeqCst));
    DEPTH.set(DEPTH.get() / std::hint::black_box(3));
    println!("{lengths:?} {} {caught:?} {shared:?} \"é\"", sum());
}
