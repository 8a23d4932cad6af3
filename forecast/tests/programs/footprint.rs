//! A prediction under glibc is the change in what `mallinfo2` says is in use.

use irweigh_forecast::{Action, predict};

use crate::census::snapshots;

/// Each snapshot is named by the bytes that glibc has spent on its structure.
const SOURCE: &str = "
enum Inline { Add(u32, u32), Call([u64; 5]) }
enum Boxed { Add(u32, u32), Call(Box<[u64; 5]>) }
struct Func { body: Vec<u64> }

fn in_use() -> usize {
    #[repr(C)]
    struct Mallinfo2([usize; 10]);
    unsafe extern \"C\" { safe fn mallinfo2() -> Mallinfo2; }
    let info = mallinfo2().0;
    info[7] + info[4]
}

fn weigh<T>(make: impl Fn(u32) -> T) {
    let before = in_use();
    let all: Vec<T> = (0..100_000).map(make).collect();
    irweigh_subject::snapshot(&(in_use() - before).to_string(), &all);
    std::mem::forget(all);
}

fn func(n: u32) -> Func {
    let mut body = Vec::with_capacity(16);
    body.extend(0..1 + u64::from(n % 9));
    Func { body }
}

fn main() {
    weigh(|n| if n % 10 < 7 { Inline::Call([1; 5]) } else { Inline::Add(1, 2) });
    weigh(|n| if n % 10 < 7 { Boxed::Call(Box::new([1; 5])) } else { Boxed::Add(1, 2) });
    weigh(func);
    weigh(|n| { let mut func = func(n); func.body.shrink_to_fit(); func });
}
";

#[test]
#[cfg(target_env = "gnu")]
fn boxing_unboxing_and_shrinking_are_predicted_within_a_percent() {
    let [inline, boxed, spare, shrunk] = &snapshots(SOURCE)[..] else { panic!("four snapshots") };
    for (before, change, after) in [
        (inline, Action::Box.to("Inline::Call"), boxed),
        (boxed, Action::Unbox.to("Boxed::Call"), inline),
        (spare, Action::ShrinkToFit.to("Func.body"), shrunk),
    ] {
        let [old, new] = [before, after].map(|it| it.census.as_ref().unwrap().name.parse::<f64>());
        let real = new.unwrap() - old.unwrap();
        let predicted = predict(before, std::slice::from_ref(&change)).unwrap().change.glibc_bytes;
        println!("{change}: {predicted} bytes, and really {real}");
        assert!((predicted as f64 / real - 1.0).abs() < 0.01);
    }
}
