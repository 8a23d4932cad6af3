//! A change as the user writes it.

use std::fmt;

use irweigh_subject::census::Language;
use serde::Serialize;

/// The most bytes or elements. It keeps every product with a count far from overflow.
const LARGEST: i64 = 1 << 12;

/// One option of `what-if`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Change {
    /// A kind or a family of a ledger; or a type, a variant or a field of a census.
    pub target: String,
    /// What is done to it.
    #[serde(flatten)]
    pub action: Action,
}

/// Each is named as its option of `what-if` is, whose help says what it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "option", rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Action {
    Grow { bytes: i64 },
    Box,
    Unbox,
    BoxedSlice,
    Thin,
    ShrinkToFit,
    Inline { capacity: u64 },
    Intern,
    HashCons,
    BoxRare,
    SideTable,
    Resize { bytes: u64 },
    Remove,
    Reorder,
    Add { bytes: u64 },
}

impl Action {
    pub(crate) fn option(self) -> &'static str {
        match self {
            Self::Grow { .. } => "--grow",
            Self::Box => "--box",
            Self::Unbox => "--unbox",
            Self::BoxedSlice => "--boxed-slice",
            Self::Thin => "--thin",
            Self::ShrinkToFit => "--shrink-to-fit",
            Self::Inline { .. } => "--inline",
            Self::Intern => "--intern",
            Self::HashCons => "--hash-cons",
            Self::BoxRare => "--box-rare",
            Self::SideTable => "--side-table",
            Self::Resize { .. } => "--resize",
            Self::Remove => "--remove",
            Self::Reorder => "--reorder",
            Self::Add { .. } => "--add",
        }
    }

    /// What follows the target.
    fn amount(self) -> String {
        match self {
            Self::Grow { bytes } => format!("={bytes}"),
            Self::Inline { capacity } => format!("={capacity}"),
            Self::Resize { bytes } | Self::Add { bytes } => format!("={bytes}"),
            _ => String::new(),
        }
    }

    /// Whether it can be made to a type of this language.
    pub(crate) fn suits(self, language: Language) -> bool {
        match self {
            Self::Grow { .. }
            | Self::Add { .. }
            | Self::Remove
            | Self::Resize { .. }
            | Self::ShrinkToFit => true,
            Self::Reorder => language == Language::Cpp,
            _ => language == Language::Rust,
        }
    }

    /// Whether every use of the type or the field must be written anew.
    pub(crate) fn is_redesign(self) -> bool {
        matches!(self, Self::HashCons | Self::BoxRare | Self::SideTable)
    }

    /// The change that does this to a target.
    pub fn to(self, target: &str) -> Change {
        Change { target: target.trim().to_owned(), action: self }
    }
}

impl Change {
    /// Reads `KIND=BYTES`.
    pub fn grow(text: &str) -> Result<Self, String> {
        let (target, bytes) = split(text, "KIND=BYTES, such as instruction=8", -LARGEST)?;
        Ok(Action::Grow { bytes }.to(target))
    }

    /// Reads `KIND=BYTES`.
    pub fn shrink(text: &str) -> Result<Self, String> {
        match split(text, "KIND=BYTES, such as instruction=8", -LARGEST)? {
            (_, ..0) => Err("--shrink takes a positive number of bytes".into()),
            (target, bytes) => Ok(Action::Grow { bytes: -bytes }.to(target)),
        }
    }

    /// Reads `TYPE.FIELD=N`.
    pub fn inline(text: &str) -> Result<Self, String> {
        let (target, capacity) = split(text, "TYPE.FIELD=N, such as Call.args=2", 0)?;
        Ok(Action::Inline { capacity: capacity.unsigned_abs() }.to(target))
    }

    /// Reads `TYPE.FIELD=BYTES`.
    pub fn resize(text: &str) -> Result<Self, String> {
        let (target, bytes) = split(text, "TYPE.FIELD=BYTES, such as Span.start=4", 0)?;
        Ok(Action::Resize { bytes: bytes.unsigned_abs() }.to(target))
    }

    /// Reads `TYPE=BYTES`.
    pub fn add(text: &str) -> Result<Self, String> {
        let (target, bytes) = split(text, "TYPE=BYTES, such as Span=4", 0)?;
        Ok(Action::Add { bytes: bytes.unsigned_abs() }.to(target))
    }

    /// The target, or each of a list such as `Op::Call,Phi` or `Span.start,end`.
    pub(crate) fn targets(&self) -> Vec<String> {
        let mut depth = 0;
        let mut previous = ' ';
        let is_separator = |letter: char| {
            match (std::mem::replace(&mut previous, letter), letter) {
                (_, '<') => depth += 1,
                (before, '>') if before != '-' => depth -= 1,
                _ => {}
            }
            letter == ',' && depth == 0
        };
        let mut names = self.target.split(is_separator).map(str::trim);
        let first = names.next().unwrap_or_default();
        let holder = first.rfind([':', '.']).map_or("", |end| &first[..=end]);
        let others = names.filter(|name| !name.is_empty());
        let in_full = |name: &str| match name.contains([':', '.']) {
            true => name.to_owned(),
            false => format!("{holder}{name}"),
        };
        [first.to_owned()].into_iter().chain(others.map(in_full)).collect()
    }

    /// As it is typed into a shell.
    pub fn option(&self) -> String {
        let value = format!("{}{}", self.target, self.action.amount());
        let is_plain = value.chars().all(|it| it.is_alphanumeric() || "_:.,=-".contains(it));
        match is_plain {
            true => format!("{} {value}", self.action.option()),
            false => format!("{} '{}'", self.action.option(), value.replace('\'', r"'\''")),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.action {
            Action::Grow { bytes } => write!(f, "{} {bytes:+} bytes", self.target),
            _ => f.write_str(&self.option()),
        }
    }
}

fn split<'a>(text: &'a str, form: &str, least: i64) -> Result<(&'a str, i64), String> {
    let (target, number) = text.rsplit_once('=').ok_or(format!("expected {form}"))?;
    match number.trim().parse() {
        Ok(number) if (least..=LARGEST).contains(&number) => Ok((target, number)),
        _ => Err(format!("what follows = must be a whole number from {least} to {LARGEST}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_names_variants_or_fields_of_one_type() {
        let targets = |text| Action::Box.to(text).targets();
        assert_eq!(targets("ir::Op::Call, Phi"), ["ir::Op::Call", "ir::Op::Phi"]);
        assert_eq!(targets("Span.start,end,Func.name"), ["Span.start", "Span.end", "Func.name"]);
        assert_eq!(targets("Map<u8, u8>.keys"), ["Map<u8, u8>.keys"]);
    }

    #[test]
    fn an_option_is_quoted_where_a_shell_would_change_it() {
        assert_eq!(Change::inline("Call.args=2").unwrap().option(), "--inline Call.args=2");
        assert_eq!(Action::Thin.to("Func.rows[]").option(), "--thin 'Func.rows[]'");
    }
}
