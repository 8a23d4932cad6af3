//! Trait objects whose vtables a build merges or drops.
#![allow(dead_code, reason = "the census reads the fields")]

use irweigh_subject::snapshot;

use crate::judge::{Leaf, expect, expect_count, owning};

struct Left(u64);
struct Right(u64);

trait Marker {}
impl<T> Marker for T {}

trait Method {
    fn number(&self) -> u64 {
        7
    }
}
impl<T> Method for T {}

trait Width {
    fn width(&self) -> usize {
        0
    }
}
trait Weight {
    fn weight(&self) -> u64;
}
trait Measured: Width + Weight {}
impl<T> Width for T {}
impl<T: Weight> Measured for T {}

struct Light(u64, u64);
struct Heavy(u64, u64);
struct Owning(Box<Leaf>, u64);

impl Weight for Light {
    fn weight(&self) -> u64 {
        self.0
    }
}
impl Weight for Heavy {
    fn weight(&self) -> u64 {
        self.0 * 9
    }
}
impl Weight for Owning {
    fn weight(&self) -> u64 {
        self.0.number.into()
    }
}
impl Weight for Left {
    fn weight(&self) -> u64 {
        self.0 + 1
    }
}
impl Weight for Right {
    fn weight(&self) -> u64 {
        self.0 + 1
    }
}

fn upcast(value: impl Weight + 'static) -> Box<dyn Weight> {
    Box::new(value) as Box<dyn Measured>
}

/// Types of one size, as their second supertrait.
pub(crate) fn take_upcast() {
    let owning_leaf = upcast(Owning(Leaf::new(3).into(), 0));
    owning("upcast", [upcast(Light(1, 0)), upcast(Heavy(2, 0)), upcast(Heavy(3, 0)), owning_leaf]);
    expect_count::<Light>("upcast", 1);
    expect_count::<Heavy>("upcast", 2);
}

pub(crate) fn take_twins() {
    let upcast_twins = [upcast(Left(1)), upcast(Right(2)), upcast(Right(3))];
    // SAFETY: this vtable has a method, after the drop, the size and the alignment.
    twins("upcast", upcast_twins, |vtable| unsafe { vtable.add(3).read_volatile() });
    let markers: [Box<dyn Marker>; 3] = [Box::new(Left(1)), Box::new(Right(2)), Box::new(Right(3))];
    twins("markers", markers, <*const usize>::addr);
    let methods: [Box<dyn Method>; 3] = [Box::new(Left(1)), Box::new(Right(2)), Box::new(Right(3))];
    twins("methods", methods, <*const usize>::addr);
}

/// A build may leave nothing that tells both types apart. Neither may then be counted as the other.
fn twins<T: ?Sized>(name: &str, root: [Box<T>; 3], telling_word: fn(*const usize) -> usize) {
    snapshot(name, &root);
    let vtable = |index: usize| {
        // SAFETY: a pointer to a `dyn` is two words, of which the vtable is the second.
        unsafe { (&raw const root[index]).cast::<*const usize>().add(1).read_volatile() }
    };
    let are_apart = u64::from(telling_word(vtable(0)) != telling_word(vtable(1)));
    expect_count::<Left>(name, are_apart);
    expect_count::<Right>(name, 2 * are_apart);
    expect(name, "typed_bytes", 24 * are_apart);
    expect(name, "reached_bytes", 24);
}
