//! The odd layouts: of enums, of values without a size, and of cycles.
#![allow(dead_code, reason = "the census reads the fields")]

use std::any::Any;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::convert::Infallible;
use std::ffi::{CStr, CString, OsString};
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::sync::{Arc, LazyLock};

use irweigh_subject::snapshot;

use crate::judge::{Leaf, expect, expect_count, owning};

#[repr(i16)]
enum Signed {
    Below(Leaf) = -1,
    Above(Box<Leaf>) = 200,
    Far = -30_000,
}

enum Wide {
    Number(u128),
    Leaf(Leaf),
}

#[repr(i8)]
enum Plain {
    Minus = -2,
    Plus = 100,
}

enum Sparse {
    Never(Infallible),
    Only(Leaf),
}

#[repr(align(64))]
struct Aligned(Leaf);

#[repr(C, packed)]
struct Packed(u8, Box<Leaf>);

struct WithTail<T: ?Sized> {
    head: Leaf,
    tail: T,
}

struct Parent {
    children: RefCell<Vec<Rc<Parent>>>,
    parent: Weak<Parent>,
    leaf: Leaf,
}

pub(crate) fn take() {
    enums();
    unsized_values();
    without_size();
    cycles();
}

fn enums() {
    let leaf = || Leaf::new(9);
    let signed =
        vec![Signed::Below(leaf()), Signed::Above(leaf().into()), Signed::Far, Signed::Far];
    let niches = [None, Some(None), Some(Some(Ok::<_, Infallible>(leaf())))];
    let wide = (Wide::Number(u128::MAX), Some(Wide::Leaf(leaf())), None::<Wide>);
    let plain = [Some(Plain::Minus), Some(Plain::Minus), Some(Plain::Plus), None];
    let aligned = (Rc::new(Aligned(leaf())), thin_vec::thin_vec![Aligned(leaf())]);
    let table = HashMap::from([(1, Aligned(leaf()))]);
    let rest = (Sparse::Only(leaf()), vec![Packed(1, leaf().into()), Packed(2, leaf().into())]);
    owning("enums", (signed, niches, wide, plain, aligned, table, rest));
    for (variant, count) in
        [("Signed::Below", 1), ("Signed::Far", 2), ("Plain::Minus", 2), ("Wide::Number", 1)]
    {
        expect("enums", &format!("structures::shapes::{variant}"), count);
    }
}

fn unsized_values() {
    let leaf = || Leaf::new(11);
    let paths: (PathBuf, Box<Path>, Arc<Path>, OsString) =
        ("a/b".into(), Path::new("c/d").into(), Path::new("e/f/g").into(), "h".into());
    let c_strings: (CString, Rc<CStr>) = (c"one".into(), c"three".into());
    let slice: Box<WithTail<[Leaf]>> = Box::new(WithTail { head: leaf(), tail: [leaf(), leaf()] });
    let shared: Rc<WithTail<[u16]>> = Rc::new(WithTail { head: leaf(), tail: [1, 2, 3] });
    let object: Arc<WithTail<dyn Any>> = Arc::new(WithTail { head: leaf(), tail: Aligned(leaf()) });
    let captured = leaf();
    let closure: Box<dyn Fn() -> u32> = Box::new(move || { &captured }.number);
    let nested = (0..50).fold(Box::new(leaf()) as Box<dyn Any>, |inner, _| Box::new(inner));
    let forced = LazyLock::new(leaf as fn() -> Leaf);
    LazyLock::force(&forced);
    let lazy = (forced, LazyLock::new(leaf as fn() -> Leaf));
    owning("unsized", (paths, c_strings, slice, shared, object, closure, nested, lazy));
}

fn without_size() {
    let lists = (vec![(); 1 << 40], VecDeque::from([(); 3]), thin_vec::thin_vec![(), ()]);
    let tables = (HashSet::from([()]), BTreeMap::from([((), ())]), HashMap::<u8, Leaf>::new());
    let pointers = (Box::new(()), Rc::new(()), Arc::<str>::default(), Box::<[Leaf]>::default());
    let small = smallvec::SmallVec::<[(); 1]>::from_elem((), 5);
    owning("without size", (lists, tables, pointers, small));
}

fn cycles() {
    let node =
        |parent, children| Parent { children: RefCell::new(children), parent, leaf: Leaf::new(3) };
    let family = || {
        Rc::new_cyclic(|parent| {
            node(Weak::new(), (0..5).map(|_| Rc::new(node(parent.clone(), Vec::new()))).collect())
        })
    };
    owning("weak parents", family());

    // The root lies in a block that is reached again.
    let ring = family();
    ring.children.borrow()[0].children.borrow_mut().push(Rc::clone(&ring));
    snapshot("strong cycle", &*ring);
    expect_count::<Parent>("strong cycle", 6);
    expect("strong cycle", "reached_blocks", 6 + 6 + 2);
}
