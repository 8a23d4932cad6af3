//! The functions of a program or a library, by its symbols.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use cpp_demangle::DemangleOptions;
use object::{Object, ObjectSymbol, SymbolKind};

use crate::map;

/// One that has a symbol.
pub struct Function {
    /// As the file has them.
    pub addresses: Range<u64>,
    /// As the linker has it.
    pub symbol: Box<str>,
    /// Whether other files can refer to it.
    pub is_global: bool,
}

impl Function {
    /// As [`demangle`] gives it.
    pub fn name(&self) -> String {
        demangle(&self.symbol)
    }
}

/// The path of a Rust function without its hash, or that of a C++ one without its parameters.
pub fn demangle(symbol: &str) -> String {
    if let Ok(of_rust) = rustc_demangle::try_demangle(symbol) {
        return format!("{of_rust:#}");
    }
    // A compiler adds such as `.cold` to the names of the copies that it makes.
    let original = symbol.split(['.', '@']).next().filter(|it| it.starts_with("_Z"));
    let parsed = original.and_then(|original| cpp_demangle::Symbol::new(original).ok());
    let options = DemangleOptions::new().no_params().no_return_type();
    parsed.and_then(|it| it.demangle_with_options(&options).ok()).unwrap_or(symbol.to_owned())
}

/// Those of one file.
pub struct Symbols {
    /// By address. Of several names for one, the shortest comes last, and is the one that is shown.
    pub functions: Vec<Function>,
}

impl Symbols {
    /// Also those that the file exports, which is all that a stripped one has.
    pub fn of_file(path: &Path) -> Result<Self> {
        let bytes = map(path)?;
        let file = object::File::parse(&*bytes)?;
        Ok(Self::new(file.symbols().chain(file.dynamic_symbols())))
    }

    pub(crate) fn new<'a>(symbols: impl Iterator<Item = object::Symbol<'a, 'a>>) -> Self {
        let code = symbols.filter(|it| it.kind() == SymbolKind::Text && it.is_definition());
        let function = |symbol: object::Symbol| {
            let addresses = symbol.address()..symbol.address() + symbol.size();
            let name = symbol.name().ok().filter(|_| !addresses.is_empty())?;
            Some(Function { addresses, symbol: name.into(), is_global: symbol.is_global() })
        };
        let mut functions: Vec<Function> = code.filter_map(function).collect();
        functions.sort_by_key(|it| (it.addresses.start, std::cmp::Reverse(it.symbol.len())));
        Self { functions }
    }

    /// For an address as the file has it.
    pub fn function_at(&self, address: u64) -> Option<&Function> {
        let after = self.functions.partition_point(|function| function.addresses.start <= address);
        self.functions[..after].last().filter(|function| function.addresses.contains(&address))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_has_its_names_demangled() {
        assert_eq!(demangle("_ZN2ir4main17h0123456789abcdefE"), "ir::main");
        assert_eq!(demangle("_ZN2ir4Func3addEi.cold"), "ir::Func::add");
        assert_eq!(demangle("_Znwm"), "operator new");
        assert_eq!(demangle("_ZTVN2ir4FuncE"), "vtable for ir::Func");
        assert_eq!(demangle("malloc"), "malloc");
    }
}
