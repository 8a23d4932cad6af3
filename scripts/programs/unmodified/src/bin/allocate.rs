//! Does next to nothing but allocate. Each of so many threads builds so many trees of boxes, and
//! keeps one in so many. It prints how many seconds that took.

use std::hint::black_box;
use std::time::Instant;

#[allow(dead_code, reason = "the census reads the fields")]
enum Expr {
    Name(String),
    Add(Box<Expr>, Box<Expr>),
}

fn tree(depth: u32) -> Expr {
    match depth {
        0 => Expr::Name("a name".to_owned()),
        _ => Expr::Add(Box::new(tree(depth - 1)), Box::new(tree(depth - 1))),
    }
}

fn main() {
    let numbers = std::env::args().skip(1).map(|word| word.parse().expect("a number"));
    let [threads, trees, keep_one_in] = numbers.collect::<Vec<usize>>()[..] else {
        panic!("usage: allocate THREADS TREES KEEP_ONE_IN")
    };
    let start = Instant::now();
    let build = move || -> Vec<Expr> {
        let all = (0..trees).map(|number| (number, black_box(tree(10))));
        all.filter(|(number, _)| number % keep_one_in == 0).map(|(_, tree)| tree).collect()
    };
    let workers: Vec<_> = (1..threads).map(|_| std::thread::spawn(build)).collect();
    let own = build();
    let others: Vec<_> = workers.into_iter().map(|worker| worker.join()).collect();
    drop((own, others));
    println!("{}", start.elapsed().as_secs_f64());
}
