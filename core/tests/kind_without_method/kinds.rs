//! Two kinds, declared with the IR's own macro and traits. `--cfg` takes a method or all of them
//! away.

#[macro_use]
#[path = "../../src/vocabulary/kind/declare.rs"]
mod declare;
#[path = "../../src/vocabulary/kind/contract.rs"]
mod contract;

use contract::{Behaviour, Container, Fields, OperandChange, Successors, Words};

struct Shape {
    count: u32,
}

#[allow(non_camel_case_types)]
enum Optional {
    count,
}

enum Family {
    Instruction,
}

mod place {
    pub type Instruction<L> = L;
}

kinds! { $
    Old "old" Instruction {}
    New "new" Instruction { count: u32 }
}

macro_rules! methods {
    (#[$gate:meta]) => {
        fn successors(&self, count: u32) -> Successors {
            Successors { first: 0, step: 1, count }
        }

        fn container(&self) -> Container {
            Container::Block
        }

        #[$gate]
        fn operand_change(&self) -> OperandChange {
            OperandChange::InPlace
        }
    };
}

impl Behaviour for fields::Old {
    methods!(#[cfg(all())]);
}

#[cfg(not(no_methods))]
impl Behaviour for fields::New {
    methods!(#[cfg(not(one_method_missing))]);
}
