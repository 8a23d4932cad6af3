//! The containers of libstdc++ and of LLVM.

mod bump_allocator;
mod llvm;
mod nodes;
mod pointers;
mod sequences;

pub(crate) use bump_allocator::BumpAllocator;

use super::BoxedReader;
use crate::types::{TypeId, Types};

pub(crate) fn built_in(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let reader = match types[id].path() {
        "std::vector" => sequences::vector,
        "std::string" | "std::basic_string" => sequences::string,
        "std::deque" => sequences::deque,
        "std::map" | "std::multimap" | "std::set" | "std::multiset" => nodes::tree,
        "std::unordered_map"
        | "std::unordered_multimap"
        | "std::unordered_set"
        | "std::unordered_multiset" => nodes::hash_table,
        "std::list" => nodes::list,
        "std::forward_list" => nodes::forward_list,
        "std::unique_ptr" => pointers::unique,
        "std::shared_ptr" | "std::weak_ptr" => pointers::shared,
        "llvm::SmallVector" => llvm::small_vector,
        "llvm::DenseMap" => llvm::dense_map,
        "llvm::BumpPtrAllocatorImpl" => bump_allocator::reader,
        _ => return None,
    };
    reader(types, id)
}
