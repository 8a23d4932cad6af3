//! Records what a load asks of the uniquing tables, and asks it again.

mod constructions;
mod module_order;
mod recorder;

use super::Ir;
use crate::storage::{Pools, Storage};
use crate::support::hash::Map;
use crate::vocabulary::{Kind, TypeId, ValueId, narrow};
pub use constructions::Constructions;

/// A class of keys. Simple keys and aggregates may want different tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyClass {
    /// Types that are uniqued by their structure.
    Types,
    /// Integer constants of at most 64 bits.
    Integers,
    /// Constant arrays, structs and vectors with operands.
    Aggregates,
    /// Uniqued metadata nodes.
    Metadata,
}

const CLASSES: [KeyClass; 4] =
    [KeyClass::Types, KeyClass::Integers, KeyClass::Aggregates, KeyClass::Metadata];

/// Keys in the order in which they were asked for, ready to be asked for again.
#[derive(Clone, Debug, Default)]
pub struct Requests {
    /// For each request: its class, the length of its key, and the key.
    words: Vec<u32>,
    count: u64,
    /// The elements of the aggregates, end to end.
    elements: Vec<ValueId>,
}

struct Request<'a> {
    class: KeyClass,
    key: &'a [u32],
    /// Those of an aggregate.
    elements: &'a [ValueId],
}

impl Requests {
    /// How many there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// A key begins with a tag for a type or a node, and with the type for a constant.
    fn push(&mut self, class: KeyClass, head: u32, body: &[u32]) {
        self.count += 1;
        self.words.extend([class as u32, narrow(1 + body.len()), head]);
        self.words.extend(body);
    }

    fn push_type(&mut self, tag: u8, words: &[u32]) {
        self.push(KeyClass::Types, tag.into(), words);
    }

    fn push_integer(&mut self, ty: TypeId, number: u64) {
        self.push(KeyClass::Integers, ty.0, &[number as u32, (number >> 32) as u32]);
    }

    fn push_aggregate(&mut self, ty: TypeId, elements: impl ExactSizeIterator<Item = ValueId>) {
        self.push(KeyClass::Aggregates, ty.0, &[narrow(elements.len())]);
        self.elements.extend(elements);
    }

    fn push_node(&mut self, tag: u8, words: &[u32]) {
        self.push(KeyClass::Metadata, tag.into(), words);
    }

    /// The same requests in parts of `size`, each in its order and in the opposite one.
    pub fn split(&self, size: usize) -> Vec<[Self; 2]> {
        let all: Vec<Request> = self.each().collect();
        let both_ways = |part: &[Request]| [Self::of(part.iter()), Self::of(part.iter().rev())];
        all.chunks(size).map(both_ways).collect()
    }

    /// Reads the keys, which brings them into the cache, and returns a sum of them.
    pub fn checksum(&self) -> u32 {
        let elements = self.elements.iter().map(|element| element.raw());
        self.words.iter().copied().chain(elements).fold(0, u32::wrapping_add)
    }

    fn of<'a>(each: impl Iterator<Item = &'a Request<'a>>) -> Self {
        let mut requests = Self::default();
        for request in each {
            requests.push(request.class, request.key[0], &request.key[1..]);
            requests.elements.extend(request.elements);
        }
        requests
    }

    #[inline]
    fn each(&self) -> impl Iterator<Item = Request<'_>> {
        let mut words = &self.words[..];
        let mut all_elements = &self.elements[..];
        std::iter::from_fn(move || {
            let [class, len, rest @ ..] = words else { return None };
            let class = CLASSES[*class as usize];
            let key;
            (key, words) = rest.split_at(*len as usize);
            let count = if class == KeyClass::Aggregates { key[1] as usize } else { 0 };
            let elements;
            (elements, all_elements) = all_elements.split_at(count);
            Some(Request { class, key, elements })
        })
    }

    /// Requests for these 64-bit integers.
    pub fn integers(numbers: impl IntoIterator<Item = u64>) -> Self {
        let mut requests = Self::default();
        numbers.into_iter().for_each(|number| requests.push_integer(TypeId::I64, number));
        requests
    }
}

impl<S: Storage + ?Sized> Ir<S> {
    /// Asks for every key again, through the tables alone. Returns a sum of the ids, so that no
    /// lookup can be optimised away. Requests must come from this `Ir`, or one that read the same
    /// input in the same variant, or have been adopted.
    pub fn replay(&mut self, requests: &Requests) -> u64 {
        let mut sum = 0u64;
        for Request { class, key, elements } in requests.each() {
            let id = match class {
                KeyClass::Types => self.store.intern::<TypeId>(key[0] as u8, &key[1..]).0,
                KeyClass::Integers => {
                    let number = u64::from(key[2]) << 32 | u64::from(key[1]);
                    self.store.intern_scalar(Kind::Integer, TypeId(key[0]), number).raw()
                }
                KeyClass::Aggregates => self.intern_aggregate(TypeId(key[0]), elements).raw(),
                KeyClass::Metadata => {
                    self.store.intern_metadata(key[0] as u8, &key[1..], None).raw()
                }
            };
            sum = sum.wrapping_add(id.into());
        }
        sum
    }
}

impl Ir {
    /// Makes another `Ir`'s requests fit this one, by giving each element of an aggregate a
    /// stand-in. What a replay then makes is good for timing, and for nothing else.
    pub fn adopt(&mut self, requests: &Requests) -> Requests {
        let mut adopted = requests.clone();
        let mut stand_ins = Map::default();
        for element in &mut adopted.elements {
            *element = *stand_ins.entry(*element).or_insert_with(|| self.placeholder(TypeId::PTR));
        }
        adopted
    }
}
