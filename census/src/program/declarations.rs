//! The types that one source file declares, and their `repr`, which the debug info lacks.
//!
//! The file is parsed into token trees and not into items, so that what a macro declares is found
//! too.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};

use crate::hash::Map;

/// The attributes that are known not to add a `repr`. Any other may be a macro that does.
const INERT: [&str; 13] = [
    "allow",
    "cfg",
    "clippy",
    "deny",
    "deprecated",
    "derive",
    "doc",
    "expect",
    "forbid",
    "must_use",
    "non_exhaustive",
    "rustfmt",
    "warn",
];
/// Trees that nest deeper are not looked into.
const DEEPEST: usize = 64;

/// What the source says of a type's layout.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Repr {
    /// What its `repr` attributes list.
    pub(crate) hints: Vec<String>,
    /// Whether that depends on a `cfg`, or on a macro that could not be read.
    pub(crate) is_in_doubt: bool,
}

impl Repr {
    /// `inside` is what the definition of a macro around the type adds, if that was found.
    pub(super) fn add_macro(&mut self, inside: Option<Self>) {
        self.is_in_doubt |= inside.as_ref().is_none_or(|inside| inside.is_in_doubt);
        self.hints.extend(inside.into_iter().flat_map(|inside| inside.hints));
    }

    /// For two declarations, of which the build has one.
    fn or(self, other: &Self) -> Self {
        let is_in_doubt = self.is_in_doubt || other.is_in_doubt || self.hints != other.hints;
        Self {
            hints: if self.hints.is_empty() { other.hints.clone() } else { self.hints },
            is_in_doubt,
        }
    }
}

/// A type's name in the source.
#[derive(Clone, Debug)]
pub(super) struct Found {
    pub(super) line: usize,
    pub(super) repr: Repr,
    /// The macros in whose arguments it stands.
    pub(super) macros: Vec<String>,
    /// Whether it follows `struct`, `enum` or `union`. If not, a macro may make a type of it.
    is_declaration: bool,
}

#[derive(Default)]
pub(super) struct Declarations {
    /// By the modules and functions around them, and by name. What the definition of a macro names
    /// has no scopes, since the macro may be used anywhere.
    types: Map<(Option<Vec<String>>, String), Vec<Found>>,
    macros: Map<String, Definition>,
}

/// What a `macro_rules!` expands to.
#[derive(Default)]
struct Definition {
    /// That of each type that it declares.
    reprs: Vec<Repr>,
    /// Whether it has a `repr` anywhere.
    mentions_repr: bool,
}

/// Where some tokens stand.
#[derive(Clone, Default)]
struct Context {
    scopes: Vec<String>,
    /// The macros whose arguments they are in.
    arguments_of: Vec<String>,
    /// The macro whose definition they are in.
    definition_of: Option<String>,
    depth: usize,
}

impl Declarations {
    /// Text that is not Rust declares nothing.
    pub(super) fn new(text: &str) -> Self {
        let mut declarations = Self::default();
        declarations.read(text.parse().unwrap_or_default(), &Context::default());
        proc_macro2::extra::invalidate_current_thread_spans();
        declarations
    }

    /// `scopes` are the inline modules and the functions of a type's path.
    pub(super) fn find(&self, scopes: &[&str], name: &str) -> Option<Found> {
        let named = scopes.iter().filter(|scope| !scope.starts_with('{'));
        let scopes: Vec<String> = named.map(|&scope| scope.to_owned()).collect();
        let within = |scopes| self.types.get(&(scopes, name.to_owned())).into_iter().flatten();
        let all = || within(Some(scopes.clone())).chain(within(None));
        let has_declaration = all().any(|found| found.is_declaration);
        let mut namesakes = all().filter(|found| found.is_declaration == has_declaration);
        let mut first = namesakes.next()?.clone();
        if has_declaration {
            first.repr = namesakes.fold(first.repr, |repr, other| repr.or(&other.repr));
        }
        Some(first)
    }

    /// What a macro that is defined here adds to the types that it is given.
    pub(super) fn repr_in_macro(&self, name: &str) -> Option<Repr> {
        let Definition { reprs, mentions_repr } = self.macros.get(name)?;
        let repr = reprs.iter().cloned().reduce(|repr, other| repr.or(&other));
        Some(repr.unwrap_or(Repr { hints: Vec::new(), is_in_doubt: *mentions_repr }))
    }

    fn read(&mut self, tokens: TokenStream, context: &Context) {
        let tokens = Vec::from_iter(tokens);
        let mut attributes = Vec::new();
        let mut scope = None;
        for (index, token) in tokens.iter().enumerate() {
            let before = &tokens[..index];
            match token {
                TokenTree::Group(group) if is_attribute(group, before) => attributes.push(group),
                TokenTree::Group(group) => {
                    let is_body = group.delimiter() == Delimiter::Brace;
                    let scope = scope.take_if(|_| is_body);
                    if context.depth < DEEPEST {
                        self.read(group.stream(), &context.inside(before, scope));
                    }
                    if is_body {
                        attributes.clear();
                    }
                }
                TokenTree::Punct(punct) if punct.as_char() == ';' => {
                    attributes.clear();
                    scope = None;
                }
                TokenTree::Ident(name) if ends_in(before, &["mod", "fn"]) => {
                    scope = Some(name.to_string());
                }
                TokenTree::Ident(name) => self.add_name(name, before, &attributes, context),
                _ => {}
            }
        }
        if let Some(name) = &context.definition_of {
            let is_repr = |token: &TokenTree| match token {
                TokenTree::Group(group) => has_repr(group.stream()),
                _ => false,
            };
            self.macros.entry(name.clone()).or_default().mentions_repr |=
                tokens.iter().any(is_repr);
        }
    }

    fn add_name(
        &mut self,
        name: &Ident,
        before: &[TokenTree],
        attributes: &[&Group],
        context: &Context,
    ) {
        let keywords = ["struct", "enum", "union"];
        if let (Some(definition), [before @ .., TokenTree::Punct(dollar)]) =
            (&context.definition_of, before)
        {
            if dollar.as_char() == '$' && ends_in(before, &keywords) {
                self.macros.entry(definition.clone()).or_default().reprs.push(repr_of(attributes));
            }
            return;
        }
        let is_declaration = ends_in(before, &keywords);
        // A macro is most often given the name of a new type at the start of an item or a list.
        let may_be_declared = || {
            let follows_colon =
                matches!(before, [.., TokenTree::Punct(it)] if ":<&".contains(it.as_char()));
            !context.arguments_of.is_empty()
                && !follows_colon
                && name.to_string().starts_with(char::is_uppercase)
        };
        if is_declaration || may_be_declared() {
            let scopes = context.definition_of.is_none().then(|| context.scopes.clone());
            self.types.entry((scopes, name.to_string())).or_default().push(Found {
                line: name.span().start().line,
                repr: repr_of(attributes),
                macros: context.arguments_of.clone(),
                is_declaration,
            });
        }
    }
}

impl Context {
    /// That of a group which follows these tokens.
    fn inside(&self, before: &[TokenTree], scope: Option<String>) -> Self {
        let mut inner = Self { depth: self.depth + 1, ..self.clone() };
        inner.scopes.extend(scope);
        match before {
            [.., TokenTree::Ident(keyword), _, TokenTree::Ident(name)]
                if keyword == "macro_rules" =>
            {
                inner.definition_of = Some(name.to_string());
            }
            [.., TokenTree::Ident(name), TokenTree::Punct(mark)] if mark.as_char() == '!' => {
                inner.arguments_of.push(name.to_string());
            }
            _ => {}
        }
        inner
    }
}

fn ends_in(tokens: &[TokenTree], keywords: &[&str]) -> bool {
    matches!(tokens, [.., TokenTree::Ident(last)] if keywords.iter().any(|keyword| last == keyword))
}

fn is_attribute(group: &Group, before: &[TokenTree]) -> bool {
    group.delimiter() == Delimiter::Bracket
        && matches!(before, [.., TokenTree::Punct(mark)] if mark.as_char() == '#')
}

fn has_repr(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| matches!(token, TokenTree::Ident(name) if name == "repr"))
}

fn repr_of(attributes: &[&Group]) -> Repr {
    let mut repr = Repr::default();
    // What follows a `derive` is taken to be one of its helpers.
    let mut is_after_derive = false;
    let mut unread: Vec<_> =
        attributes.iter().rev().map(|it| (Vec::from_iter(it.stream()), false)).collect();
    while let Some((tokens, is_conditional)) = unread.pop() {
        match &tokens[..] {
            [TokenTree::Ident(name), TokenTree::Group(list)] if name == "repr" => {
                let text = |hint: Vec<TokenTree>| hint.iter().map(|it| it.to_string()).collect();
                repr.hints.extend(items(list).into_iter().map(text));
                repr.is_in_doubt |= is_conditional || list.to_string().contains('$');
            }
            [TokenTree::Ident(name), TokenTree::Group(list)] if name == "cfg_attr" => {
                unread.extend(items(list).into_iter().skip(1).rev().map(|inner| (inner, true)));
            }
            [TokenTree::Ident(name), ..] => {
                is_after_derive |= name == "derive";
                repr.is_in_doubt |= !is_after_derive && !INERT.iter().any(|inert| name == inert);
            }
            _ => {}
        }
    }
    repr
}

/// What lies between the commas of a list.
fn items(list: &Group) -> Vec<Vec<TokenTree>> {
    let tokens = Vec::from_iter(list.stream());
    let is_comma = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == ',');
    tokens.split(is_comma).filter(|item| !item.is_empty()).map(<[_]>::to_vec).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = r#"/// Not a struct Span.
mod inner {
    #[repr(u8)]
    pub enum Span { Empty }
}
#[repr(
    C,
    align(16),
)]
/* #[repr(packed)] */ #[doc = "Ends in a brace }"]
#[derive(Clone)] #[serde(transparent)]
pub(crate) struct Span<'a>(&'a str);
struct Plain;
#[cfg_attr(feature = "ffi", derive(Debug), repr(C))] struct Conditional;
#[ast] struct Attributed;
#[cfg(unix)] #[repr(C)] struct Twice;
#[cfg(not(unix))] struct Twice;
macro_rules! node { ($name:ident) => { #[repr(C)] struct $name(u8); #[repr(u8)] enum Fixed {} }; }
node!(Made);
fn build(_: [u8; 2]) { let _ = || { #[repr(C)] struct Plain; }; }
"#;

    fn found(scopes: &[&str], name: &str) -> Option<(usize, String, bool)> {
        let declarations = Declarations::new(SOURCE);
        let Found { line, mut repr, macros, .. } = declarations.find(scopes, name)?;
        macros.iter().for_each(|name| repr.add_macro(declarations.repr_in_macro(name)));
        Some((line, repr.hints.join(" "), repr.is_in_doubt))
    }

    #[test]
    fn a_declaration_is_found_in_its_module_with_its_repr() {
        assert_eq!(found(&[], "Span"), Some((12, "C align(16)".into(), false)));
        assert_eq!(found(&["inner"], "Span"), Some((4, "u8".into(), false)));
        assert_eq!(found(&["other"], "Span"), None);
        assert_eq!(found(&[], "Plain"), Some((13, String::new(), false)));
        assert_eq!(found(&["build", "{closure#0}"], "Plain"), Some((20, "C".into(), false)));
    }

    #[test]
    fn a_macro_gives_its_repr_to_what_it_declares() {
        assert_eq!(found(&[], "Made"), Some((19, "C".into(), false)));
        assert_eq!(found(&["anywhere"], "Fixed"), Some((18, "u8".into(), false)));
    }

    #[test]
    fn a_repr_that_the_build_decides_is_in_doubt() {
        assert_eq!(found(&[], "Conditional"), Some((14, "C".into(), true)));
        assert_eq!(found(&[], "Attributed"), Some((15, String::new(), true)));
        assert_eq!(found(&[], "Twice"), Some((16, "C".into(), true)));
    }
}
