//! Trait objects, collections over several element types, and a panic that is caught.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::fmt::Debug;

trait Stage: Debug {
    fn apply(&mut self, number: i64) -> i64;
    fn name(&self) -> String {
        format!("{self:?}")
    }
}

#[derive(Debug)]
struct Shift(i64);
#[derive(Debug)]
struct Offset(i64);
#[derive(Debug, Default)]
struct Window<T>(VecDeque<T>);
#[derive(Debug)]
struct Refuse;

impl Stage for Shift {
    fn apply(&mut self, number: i64) -> i64 {
        number + self.0
    }
}

impl Stage for Offset {
    fn apply(&mut self, number: i64) -> i64 {
        number + self.0
    }
}

impl<T: Copy + Debug + From<u8> + Into<f64>> Stage for Window<T> {
    fn apply(&mut self, number: i64) -> i64 {
        self.0.push_back((number as u8).into());
        if self.0.len() > 5 {
            self.0.pop_front();
        }
        self.0.iter().map(|&sample| sample.into()).sum::<f64>() as i64
    }
}

impl Stage for Refuse {
    fn apply(&mut self, number: i64) -> i64 {
        std::panic::resume_unwind(Box::new(number))
    }
}

fn twice(stage: &mut dyn Stage, number: i64) -> i64 {
    let once = stage.apply(number);
    stage.apply(once)
}

fn main() {
    let mut stages: Vec<Box<dyn Stage>> = vec![
        Box::new(Shift(3)),
        Box::new(Window::<u32>::default()),
        Box::new(Offset(-11)),
        Box::new(Window::<f32>::default()),
        Box::new(Window::<i32>::default()),
    ];
    let mut results = BTreeMap::new();
    for input in 0..40 {
        results.insert(stages.iter_mut().fold(input, |number, stage| stage.apply(number)), input);
    }
    println!("{results:?}");
    stages.iter().for_each(|stage| println!("{}", stage.name()));
    println!("{} {}", twice(&mut Shift(5), 1), twice(&mut Offset(7), 1));
    let known: &dyn Stage = &Shift(9);
    println!("{}", known.name());
    let thrown: Box<dyn Any> = std::panic::catch_unwind(|| twice(&mut Refuse, 4)).unwrap_err();
    println!("{:?} {:?}", thrown.downcast_ref::<i64>(), thrown.downcast_ref::<u64>());
}
