//! Records what a load asks of the uniquing tables, and asks it again.

use super::{Ir, Metadata};
use crate::bit_set::BitSet;
use crate::hash::Map;
use crate::ids::{MetadataId, TypeId, ValueId, narrow};
use crate::ir::Type;
use crate::kind::Kind;
use crate::schema::metadata::NodeKind;
use crate::storage::Pool;
use crate::storage::Storage;
use crate::storage::tags::md;
use crate::value::Shape;

/// A class of keys. Simple keys and aggregates may want different tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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

impl Requests {
    /// How many there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// A key begins with a tag for a type or a node, and with the type for a constant.
    fn push(&mut self, class: KeyClass, head: &[u32], body: &[u32]) {
        self.count += 1;
        if class == KeyClass::Aggregates {
            self.words.extend([class as u32, 2, head[0], narrow(body.len())]);
            self.elements.extend(body.iter().filter_map(|&raw| ValueId::from_raw(raw)));
        } else {
            self.words.extend([class as u32, narrow(head.len() + body.len())]);
            self.words.extend(head.iter().chain(body));
        }
    }

    /// Requests for these 64-bit integers.
    pub fn integers(numbers: impl IntoIterator<Item = u64>) -> Self {
        let mut requests = Self::default();
        for number in numbers {
            requests.push(
                KeyClass::Integers,
                &[TypeId::I64.0, number as u32, (number >> 32) as u32],
                &[],
            );
        }
        requests
    }
}

#[derive(Default)]
pub(super) struct Recorder {
    /// The ids given out so far, by class.
    seen: [BitSet; CLASSES.len()],
    /// By class, the misses and then the hits.
    requests: [[Requests; 2]; CLASSES.len()],
}

impl<S: Storage + ?Sized> Ir<S> {
    #[inline]
    pub(super) fn record(&mut self, class: KeyClass, id: u32, head: &[u32], body: &[u32]) {
        #[cold]
        fn note(recorder: &mut Recorder, class: KeyClass, id: u32, head: &[u32], body: &[u32]) {
            let hit = recorder.seen[class as usize].contains(id as usize);
            recorder.seen[class as usize].insert(id as usize);
            recorder.requests[class as usize][usize::from(hit)].push(class, head, body);
        }
        if let Some(recorder) = &mut self.recorder {
            note(recorder, class, id, head, body);
        }
    }

    /// Asks for every key again, through the tables alone. Returns a sum of the ids, so that no
    /// lookup can be optimised away. Requests must come from this `Ir`, or one that read the same
    /// input in the same variant, or have been adopted.
    pub fn replay(&mut self, requests: &Requests) -> u64 {
        let (mut words, mut elements, mut sum) =
            (&requests.words[..], &requests.elements[..], 0u64);
        while let [class, len, rest @ ..] = words {
            let key;
            (key, words) = rest.split_at(*len as usize);
            let id = match CLASSES[*class as usize] {
                KeyClass::Types => self.store.intern_node(Pool::Types, key[0] as u8, &key[1..]),
                KeyClass::Integers => {
                    let number = u64::from(key[2]) << 32 | u64::from(key[1]);
                    self.store.intern_scalar(Kind::Integer, TypeId(key[0]), number).raw()
                }
                KeyClass::Aggregates => {
                    let own;
                    (own, elements) = elements.split_at(key[1] as usize);
                    self.store.intern_value(&Shape::of(Kind::Aggregate, TypeId(key[0])), own).raw()
                }
                KeyClass::Metadata => self.store.intern_metadata(key[0] as u8, &key[1..], 0),
            };
            sum = sum.wrapping_add(id.into());
        }
        sum
    }
}

impl Ir {
    /// Records what `work` asks of the uniquing tables of an empty `Ir`. Gives, for each class, the
    /// requests that missed (`false`) and those that hit (`true`).
    pub fn record_requests<E>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<Vec<(KeyClass, bool, Requests)>, E> {
        let mut recorder = Box::<Recorder>::default();
        (0..self.type_bound()).for_each(|ty| recorder.seen[KeyClass::Types as usize].insert(ty));
        self.recorder = Some(recorder);
        let (outcome, recorder) = (work(self), self.recorder.take().unwrap_or_default());
        let both =
            |(class, [misses, hits]): (_, [_; 2])| [(class, false, misses), (class, true, hits)];
        outcome.map(|()| CLASSES.into_iter().zip(recorder.requests).flat_map(both).collect())
    }

    /// Makes another `Ir`'s requests fit this one, by giving each element of an aggregate a stand-in.
    /// What a replay then makes is good for timing, and for nothing else.
    pub fn adopt(&mut self, requests: &Requests) -> Requests {
        let (mut adopted, mut stand_ins) = (requests.clone(), Map::default());
        for element in &mut adopted.elements {
            *element = *stand_ins.entry(*element).or_insert_with(|| self.placeholder(TypeId::PTR));
        }
        adopted
    }

    /// The keys that going through the module in order meets: all hits. Unlike a load's own requests,
    /// these can be collected from LLVM too.
    pub fn requests_in_module_order(&self) -> Requests {
        let (mut requests, mut words) = (Requests::default(), Vec::new());
        for instruction in self.all_globals(Kind::Function).flat_map(|function| self.body(function))
        {
            let shape = self.shape(instruction);
            let asked = match self.ty(shape.element) {
                Type::Function(_) => matches!(shape.kind, Kind::Call | Kind::Invoke),
                Type::Array { .. } => true,
                Type::Struct(ty) => ty.name.is_none(),
                _ => false,
            };
            if asked {
                let (tag, words) = self.store.node(Pool::Types, shape.element.0);
                requests.push(KeyClass::Types, &[tag.into()], words);
            }
            self.operands(instruction)
                .for_each(|operand| self.request_constant(operand, &mut requests));
            let attached =
                self.attachments(instruction).map(|attachment| (attachment.node, NodeKind::Tuple));
            for (node, kind) in
                attached.chain(self.location(instruction).map(|node| (node, NodeKind::DILocation)))
            {
                self.request_node(node, kind, &mut words, &mut requests);
            }
        }
        let initializers =
            self.all_globals(Kind::Variable).filter_map(|variable| self.initializer(variable));
        for aggregate in initializers.filter(|&value| self.kind(value) == Kind::Aggregate) {
            self.request_constant(aggregate, &mut requests);
        }
        requests
    }

    fn request_constant(&self, value: ValueId, requests: &mut Requests) {
        let ty = self.type_of(value).0;
        if let Some(number) = self.integer_value(value) {
            requests.push(KeyClass::Integers, &[ty, number as u32, (number >> 32) as u32], &[]);
        } else if self.kind(value) == Kind::Aggregate {
            let elements: Vec<u32> = self.operands(value).map(ValueId::raw).collect();
            requests.push(KeyClass::Aggregates, &[ty], &elements);
        }
    }

    fn request_node(
        &self,
        node: MetadataId,
        kind: NodeKind,
        words: &mut Vec<u32>,
        requests: &mut Requests,
    ) {
        if self.node_words(node, words) == (Metadata::Node { kind, distinct: false }) {
            requests.push(KeyClass::Metadata, &[md::of(kind).into()], words);
        }
    }
}
