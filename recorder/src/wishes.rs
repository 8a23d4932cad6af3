//! What is to be recorded.

use std::fmt;

/// What to tell the user of a program that lacks symbols or debug info.
pub const FULL_DEBUG_INFO: &str = "Build it with these lines in Cargo.toml, under the profile that \
    you use:\n\n    [profile.release]\n    debug = true\n    strip = false";
/// The same for a program in C or C++.
pub const FULL_CPP_DEBUG_INFO: &str = "Compile it with -g, and do not strip it";

/// When the whole program is looked at.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    /// When it has the most bytes requested.
    Peak,
    /// When it has returned from `main`, or calls `exit`.
    Exit,
    /// When it first calls the function whose path ends so.
    Function(String),
}

/// What a recorder is to do.
#[derive(Clone, Debug)]
pub struct Wishes {
    /// Without any, the peak, unless the program takes a snapshot of its own.
    pub moments: Vec<Moment>,
    /// Whether the function of this demangled name belongs to an allocator or a container. A stack
    /// is followed a little way beyond those.
    pub is_plumbing: fn(&str) -> bool,
}

impl From<&str> for Moment {
    fn from(text: &str) -> Self {
        match text {
            "peak" => Self::Peak,
            "exit" => Self::Exit,
            function => Self::Function(function.to_owned()),
        }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Peak => "peak",
            Self::Exit => "exit",
            Self::Function(name) => name,
        })
    }
}
