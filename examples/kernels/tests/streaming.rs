//! The kernel for SME, against plain Rust. Run it at several vector lengths.

#![cfg(target_arch = "aarch64")]

use core::arch::asm;
use core::array::from_fn;
use core::hint::black_box;

use kernels::aarch64::outer_products;

#[test]
fn it_gives_the_product_and_keeps_the_callers_floats() {
    let numbers =
        |factor| from_fn::<_, 9, _>(|step| from_fn(|at| ((4 * step + at) * factor % 17) as f32));
    let (a, b): ([[f32; 4]; 9], [[f32; 4]; 9]) = (numbers(3), numbers(5));
    for depth in 0..=a.len() {
        let (mut matrix, kept) = ([[7.0; 4]; 4], black_box(1.5_f64) + depth as f64);
        unsafe { outer_products(a.as_ptr(), b.as_ptr(), &mut matrix, depth as u64) };
        let entry = |row: usize, column: usize| {
            (0..depth).map(|step| a[step][row] * b[step][column]).sum::<f32>()
        };
        assert_eq!(matrix, from_fn(|row| from_fn(|column| entry(row, column))));
        assert_eq!(kept, 1.5 + depth as f64);
    }
}

/// A caller in C may leave its values in ZA, with a note of where a callee must save them.
#[test]
fn it_saves_what_a_caller_has_left_in_za() {
    #[repr(C, align(16))]
    struct Note(*mut u8, u64);
    let (left, mut saved, mut matrix) =
        (from_fn::<u8, 512, _>(|at| at as u8 | 1), [0_u8; 1024], [[0.0; 4]; 4]);
    let (note, slice_bytes): (_, usize);
    note = Note(saved.as_mut_ptr(), 2);
    unsafe {
        asm!(
            ".arch_extension sme",
            "smstart za",
            "ldr za[w12, 0], [{left}]",
            "ldr za[w12, 1], [{left}, #1, mul vl]",
            "msr TPIDR2_EL0, {note}",
            "rdsvl {bytes}, #1",
            left = in(reg) &left,
            note = in(reg) &note,
            bytes = lateout(reg) slice_bytes,
            in("w12") 0,
        );
        outer_products(&[1.0; 4], &[1.0; 4], &mut matrix, 1);
    }
    assert_eq!(matrix, [[1.0; 4]; 4]);
    assert_eq!(saved[..2 * slice_bytes], left[..2 * slice_bytes]);
    assert!(saved[2 * slice_bytes..].iter().all(|byte| *byte == 0));
}
