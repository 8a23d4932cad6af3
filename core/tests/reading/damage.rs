use crate::writer::Item::{self, Block, Record};
use crate::writer::bitcode;
use crate::{assert_refused, bytes, read};

const HUGE: u64 = 1 << 60;

/// Types 0 to 2 are `void`, `void ()` and `i32`.
fn with_body(body: Vec<Item>) -> Vec<u8> {
    let types = vec![Record(2, vec![]), Record(21, vec![0, 0]), Record(7, vec![32])];
    let function = Record(8, [vec![0, 0, 1], vec![0; 14]].concat());
    bitcode("LLVM22", vec![Block(17, types), function, Block(12, body)])
}

#[test]
fn truncated_bitcode_is_called_so() {
    let whole = bytes("rare-records.bc");
    for length in 4..whole.len() {
        assert_refused(&whole[..length], "", "truncated");
    }
}

#[test]
fn a_flipped_bit_is_refused_or_read_and_never_a_panic() {
    let mut random = fastrand::Rng::with_seed(3);
    for fixture in ["rare-records.bc", "llvm-23.bc", "retired.bc", "mixed.a", "clang-22.bc.zst"] {
        let whole = bytes(fixture);
        let mut refused = 0;
        for _ in 0..200 {
            let mut damaged = whole.clone();
            damaged[random.usize(..whole.len())] ^= 1 << random.u8(..8);
            match read(damaged) {
                Ok(ir) => ir.print(&mut std::io::sink()).unwrap(),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 20, "{fixture}: only {refused} refused");
    }
}

#[test]
fn a_count_never_sizes_an_allocation() {
    assert!(read(bitcode("LLVM22", vec![Block(17, vec![Record(1, vec![HUGE])])])).is_ok());
    assert_refused(with_body(vec![Record(1, vec![HUGE])]), "as many blocks", "damaged");
    let far_ahead = Record(58, vec![1 << 31, 2]);
    assert_refused(with_body(vec![Record(1, vec![1]), far_ahead]), "unknown value", "damaged");
    let strings = Block(15, vec![Record(35, vec![HUGE, 0])]);
    assert_refused(bitcode("LLVM22", vec![strings]), "strings are malformed", "damaged");
}

#[test]
fn nothing_dangling_or_ill_typed_is_kept() {
    let one_block = || Record(1, vec![1]);
    let ret = || Record(10, vec![]);
    assert!(read(with_body(vec![one_block(), ret()])).is_ok());
    let freeze_next = Record(58, vec![u32::MAX.into(), 2]);
    assert_refused(with_body(vec![one_block(), freeze_next, ret()]), "never defines", "damaged");
    assert_refused(with_body(vec![Record(1, vec![2]), ret()]), "last block", "damaged");
    assert_refused(with_body(vec![one_block(), Record(10, vec![1])]), "type", "damaged");
    let long_fence = Record(36, vec![6, 1, 0]);
    assert_refused(with_body(vec![one_block(), long_fence, ret()]), "too many fields", "damaged");
    let node = Block(15, vec![Record(3, vec![9])]);
    assert_refused(bitcode("LLVM22", vec![node]), "unknown metadata 8", "damaged");
}

#[test]
fn nesting_past_the_limit_and_cycles_of_constants_are_refused() {
    let arrays = (0..300).map(|element| Record(11, vec![1, element]));
    let types = Block(17, [Record(7, vec![32])].into_iter().chain(arrays).collect());
    assert_refused(bitcode("LLVM22", vec![types]), "limit of 256", "");
    let own_sum = Block(11, vec![Record(10, vec![0, 0, 0])]);
    assert_refused(bitcode("LLVM22", vec![own_sum]), "limit of 256", "");
}
