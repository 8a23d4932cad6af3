//! What a target triple says about aliases.

/// Architectures whose output is not ELF, or is assembly in which aliases are restricted.
const OTHER_ARCHITECTURES: [&str; 4] = ["wasm", "spir", "dxil", "nvptx"];

/// Systems whose objects are Mach-O, COFF, XCOFF or GOFF. A version may follow the name.
const OTHER_SYSTEMS: [&str; 17] = [
    "darwin",
    "macos",
    "ios",
    "tvos",
    "watchos",
    "xros",
    "visionos",
    "bridgeos",
    "driverkit",
    "firmware",
    "windows",
    "win32",
    "mingw",
    "cygwin",
    "uefi",
    "aix",
    "zos",
];

/// A triple may end with a format, which overrules that of its system.
const OTHER_FORMATS: [&str; 5] = ["macho", "coff", "goff", "wasm", "spirv"];

/// Whether the target's objects are ELF, where aliases are sure to work. As in LLVM, they are
/// unless the triple says otherwise. A module with no target is left to its host.
pub(super) fn is_elf(triple: &str) -> bool {
    let (architecture, rest) = triple.split_once('-').unwrap_or((triple, ""));
    if OTHER_ARCHITECTURES.iter().any(|other| architecture.starts_with(other))
        || OTHER_FORMATS.iter().any(|other| rest.ends_with(other))
    {
        return false;
    }
    let is_other_system = |part: &str| OTHER_SYSTEMS.iter().any(|other| part.starts_with(other));
    rest.ends_with("elf") || !rest.split('-').any(is_other_system)
}
