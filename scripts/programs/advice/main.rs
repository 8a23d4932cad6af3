//! Parses the file that its argument names with one of three crates, which a feature chooses. It
//! prints what glibc has handed out, the resident memory, and the microseconds that parsing took.

use std::time::Instant;

#[repr(C)]
struct Mallinfo2([usize; 10]);

unsafe extern "C" {
    safe fn mallinfo2() -> Mallinfo2;
}

/// The census is taken here.
#[inline(never)]
fn parsed<T>(tree: &T, start: Instant) {
    let time = start.elapsed().as_micros();
    let [_, _, _, _, mapped, _, _, in_heap, _, _] = mallinfo2().0;
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let resident = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    let kibibytes: usize = resident.trim_end_matches("kB").trim().parse().unwrap();
    println!("{} {} {time}", mapped + in_heap, kibibytes * 1024);
    std::hint::black_box(tree);
}

fn main() {
    let text = std::fs::read_to_string(std::env::args_os().nth(1).unwrap()).unwrap();
    let start = Instant::now();

    #[cfg(feature = "lang-c")]
    let tree = lang_c::driver::parse_preprocessed(&Default::default(), text).ok().unwrap();

    #[cfg(feature = "sexp")]
    let tree = sexp::parse(&text).unwrap();

    #[cfg(feature = "wast")]
    let tokens = wast::parser::ParseBuffer::new(&text).unwrap();
    #[cfg(feature = "wast")]
    let tree: wast::Wat = wast::parser::parse(&tokens).unwrap();

    parsed(&tree, start);
}
