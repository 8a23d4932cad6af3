//! The names of C++ types and functions, which each compiler spells in its own way.

/// The classes and functions that are plumbing, by how their names begin.
const LIBRARIES: &[&str] = &[
    "std::",
    "__gnu_cxx::",
    "llvm::AllocatorBase",
    "llvm::BumpPtrAllocatorImpl",
    "llvm::DenseMap",
    "llvm::DenseSet",
    "llvm::MallocAllocator",
    "llvm::SmallDenseMap",
    "llvm::SmallPtrSet",
    "llvm::SmallString",
    "llvm::SmallVector",
    "llvm::SpecificBumpPtrAllocator",
    "llvm::StringMap",
    "llvm::allocate_buffer",
    "llvm::detail::Dense",
    "llvm::safe_",
];
const ALLOCATORS: &[&str] = &["aligned_alloc", "calloc", "malloc", "memalign", "realloc"];
/// The template arguments that are nearly always the default ones.
const DEFAULTS: &[&str] = &[
    "(__gnu_cxx::_Lock_policy)",
    "__gnu_cxx::_S_",
    "llvm::DenseMapInfo<",
    "llvm::detail::DenseMapPair<",
    "std::allocator<",
    "std::char_traits<",
    "std::default_delete<",
    "std::equal_to<",
    "std::hash<",
    "std::less<",
];
/// As GCC spells them, and as all others do.
const SPELLINGS: [(&str, &str); 9] = [
    ("long long unsigned int", "unsigned long long"),
    ("long unsigned int", "unsigned long"),
    ("short unsigned int", "unsigned short"),
    ("long int", "long"),
    ("short int", "short"),
    ("__cxx11::", ""),
    (" *", "*"),
    (" &", "&"),
    (" >", ">"),
];

pub(crate) const STRING: &str = "std::string";
pub(crate) const UNNAMED: &str = "(unnamed)";
pub(crate) const ANONYMOUS: &str = "(anonymous namespace)";

pub(crate) fn is_in_library(name: &str) -> bool {
    LIBRARIES.iter().any(|start| name.starts_with(start))
}

/// Whether a file of this name comes with the compiler or the system.
pub(crate) fn is_runtime_library(file: &str) -> bool {
    ["ld-linux", "libc.so", "libgcc_s.so", "libstdc++.so"].iter().any(|it| file.starts_with(it))
}

/// Whether the whole program has only one type of this name.
pub(crate) fn is_unique(name: &str) -> bool {
    !name.contains(UNNAMED) && !name.contains(ANONYMOUS)
}

pub(crate) fn is_allocator(function: &str) -> bool {
    function.starts_with("operator new") || ALLOCATORS.contains(&function)
}

/// Whether it only allocates for its caller.
pub(crate) fn is_plumbing(function: &str) -> bool {
    is_allocator(function) || is_in_library(function)
}

/// The function that a stack is known by: the innermost that is not plumbing. A frame without a
/// symbol may be the true one, so the name says when one was skipped.
pub fn cpp_site(functions: &[Option<String>]) -> Option<String> {
    let is_own = |name: &Option<String>| name.as_ref().is_some_and(|name| !is_plumbing(name));
    let own = functions.iter().position(is_own)?;
    let name = without_arguments(functions[own].as_ref()?);
    let is_of_library = |name: &Option<String>| name.as_ref().is_some_and(|name| is_plumbing(name));
    let after_plumbing =
        functions[..own].iter().rposition(is_of_library).map_or(0, |last| last + 1);
    Some(if after_plumbing < own { format!("an unnamed function under {name}") } else { name })
}

/// Without the arguments of its templates. An operator may have their brackets in its name.
pub(crate) fn without_arguments(name: &str) -> String {
    let (path, operator) = name.split_at(name.rfind("operator").unwrap_or(name.len()));
    crate::generics::without_generics(path) + operator
}

/// In one spelling for all compilers, and without the default arguments of the usual containers.
pub(crate) fn tidy(name: &str) -> String {
    let respelled =
        SPELLINGS.iter().fold(name.to_owned(), |name, (old, new)| name.replace(old, new));
    let mut tidied = String::new();
    // For each list that is open, where its present argument begins, and whether that is its first.
    let mut open: Vec<(usize, bool)> = Vec::new();
    for letter in respelled.chars() {
        if let (',' | '>', Some(&(start, is_first))) = (letter, open.last()) {
            let argument = tidied[start..].trim_start_matches([',', ' ']);
            if !is_first && DEFAULTS.iter().any(|default| argument.starts_with(default)) {
                tidied.truncate(start);
            } else if argument.starts_with(|it: char| it.is_ascii_digit()) {
                tidied.truncate(tidied.trim_end_matches(['u', 'l', 'U', 'L']).len());
            }
            open.pop();
            open.extend((letter == ',').then_some((tidied.len(), false)));
        }
        tidied.push(letter);
        open.extend((letter == '<').then_some((tidied.len(), true)));
    }
    tidied.replace("std::basic_string<char>", STRING)
}

/// The same for a type however its `const`s and its spaces are placed.
pub(crate) fn key(tidied: &str) -> String {
    let words = tidied.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words
        .map(|word| word.strip_prefix("const").filter(|rest| rest.len() < 2).unwrap_or(word))
        .collect::<String>()
        .replace(' ', "")
}

/// The `vector` of `std::vector<int>`.
pub(crate) fn own_name(name: &str) -> String {
    without_arguments(name).rsplit("::").next().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gcc_and_clang_give_a_type_the_same_name() {
        let string =
            "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";
        let of_gcc = format!("std::map<{string}, A<long unsigned int, 4>*, std::less<{string} > >");
        let of_clang = format!("std::map<{string}, A<unsigned long, 4U> *, std::less<{string} > >");
        assert_eq!(tidy(&of_gcc), "std::map<std::string, A<unsigned long, 4>*>");
        assert_eq!(tidy(&of_clang), tidy(&of_gcc));
        assert_eq!(key("A<const constant*>"), key("A<constant const*>"));
    }

    #[test]
    fn a_site_says_when_a_frame_without_a_symbol_was_skipped() {
        let site = |names: [&str; 4]| cpp_site(&names.map(|it| (it != "?").then(|| it.to_owned())));
        let grow = "llvm::SmallVectorBase<unsigned>::grow_pod";
        assert_eq!(site(["malloc", "?", grow, "a::B<int>::add"]).unwrap(), "a::B::add");
        assert_eq!(
            site(["malloc", grow, "?", "a::run"]).unwrap(),
            "an unnamed function under a::run"
        );
        assert_eq!(site(["malloc", grow, "?", "?"]), None);
    }
}
