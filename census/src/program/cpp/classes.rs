//! The name of each C++ type, and where it is defined.
//!
//! A unit may only declare a class, and leave its definition to another unit, to a type unit or to
//! another library.

use std::cell::{OnceCell, RefCell};

use anyhow::{Result, bail};
use gimli::constants as dw;

use crate::cpp_names::{self, ANONYMOUS, UNNAMED};
use crate::hash::Map;
use crate::program::files::DebugInfo;
use crate::program::unit::{Die, length_of_range};
use crate::types::Language;

/// Real chains of typedefs are far shorter, but damaged ones may be circles.
const LONGEST_CHAIN: usize = 200;
/// Each unit describes the classes of its headers anew, so the first few of one name will do.
const MOST_NAMESAKES: usize = 16;

#[derive(Default)]
pub(in crate::program) struct Classes<'data> {
    /// All definitions, by their names without scopes and arguments.
    by_own_name: OnceCell<Map<&'data str, Vec<Die>>>,
    /// Those of the own names that were asked for, by the keys of their full names.
    by_key: RefCell<Map<String, Map<String, Vec<Die>>>>,
    /// The typedefs by which classes without a name were reached.
    typedefs: RefCell<Map<Die, Die>>,
}

impl<'data> DebugInfo<'data> {
    /// The definition of a type, past any typedef or qualifier. It is `None` for `void`.
    pub(in crate::program) fn meant_type(&self, mut die: Die) -> Result<Option<Die>> {
        let mut typedef = None;
        for _ in 0..LONGEST_CHAIN {
            let unit = self.unit(die.unit)?;
            let entry = unit.entry(die.offset)?;
            let next = match entry.tag() {
                _ if unit.language == Language::Rust => return Ok(Some(die)),
                dw::DW_TAG_typedef
                | dw::DW_TAG_const_type
                | dw::DW_TAG_volatile_type
                | dw::DW_TAG_restrict_type
                | dw::DW_TAG_atomic_type => {
                    typedef = Some(die).filter(|_| entry.tag() == dw::DW_TAG_typedef).or(typedef);
                    entry.attr_value(dw::DW_AT_type)
                }
                _ if entry.has_attr(dw::DW_AT_signature) => entry.attr_value(dw::DW_AT_signature),
                _ if entry.has_attr(dw::DW_AT_declaration) => {
                    return Ok(self
                        .definitions_of(&self.cpp_name(die)?)
                        .first()
                        .copied()
                        .or(Some(die)));
                }
                _ => {
                    if let Some(typedef) = typedef.filter(|_| !entry.has_attr(dw::DW_AT_name)) {
                        self.classes.typedefs.borrow_mut().entry(die).or_insert(typedef);
                    }
                    return Ok(Some(die));
                }
            };
            let Some(next) = next else { return Ok(None) };
            die = self.resolve(die.unit, next)?;
        }
        bail!("a typedef leads to itself")
    }

    /// For a tidied name.
    pub(super) fn definitions_of(&self, name: &str) -> Vec<Die> {
        let own_name =
            cpp_names::own_name(if name == cpp_names::STRING { "basic_string" } else { name });
        if !self.classes.by_key.borrow().contains_key(&own_name) {
            let all = self.classes.by_own_name.get_or_init(|| self.all_definitions());
            let mut by_key = Map::<_, Vec<_>>::default();
            for &die in all.get(&*own_name).into_iter().flatten() {
                let Ok(name) = self.cpp_name(die) else { continue };
                let namesakes = by_key.entry(cpp_names::key(&name)).or_default();
                namesakes.extend((namesakes.len() < MOST_NAMESAKES).then_some(die));
            }
            self.classes.by_key.borrow_mut().insert(own_name.clone(), by_key);
        }
        self.classes.by_key.borrow()[&own_name]
            .get(&cpp_names::key(name))
            .cloned()
            .unwrap_or_default()
    }

    fn all_definitions(&self) -> Map<&'data str, Vec<Die>> {
        let mut all = Map::<_, Vec<_>>::default();
        for number in 0..self.unit_count() {
            let Ok(unit) = self.unit(number) else { continue };
            for offset in unit.types() {
                let die = Die { unit: number, offset };
                let is_defined = unit.entry(offset).is_ok_and(|entry| {
                    entry.has_attr(dw::DW_AT_byte_size) && !entry.has_attr(dw::DW_AT_declaration)
                });
                let named = self.declaration(die);
                let name =
                    self.unit(named.unit).and_then(|unit| unit.name(&unit.entry(named.offset)?));
                if let (true, Ok(name)) = (is_defined, name) {
                    all.entry(name.split('<').next().unwrap_or(name)).or_default().push(die);
                }
            }
        }
        all
    }

    /// The tidied name of a type, a function or a variable, with the scopes around it.
    pub(in crate::program) fn cpp_name(&self, die: Die) -> Result<String> {
        Ok(cpp_names::tidy(&self.spelling(die, 0)?))
    }

    fn spelling(&self, die: Die, depth: usize) -> Result<String> {
        if depth == LONGEST_CHAIN {
            bail!("a type is named by itself");
        }
        let stand_in = [dw::DW_AT_specification, dw::DW_AT_signature]
            .into_iter()
            .find_map(|it| self.referred_if_any(die, it));
        let typedef = self.classes.typedefs.borrow().get(&die).copied();
        let unit = self.unit(die.unit)?;
        let entry = unit.entry(die.offset)?;
        let name = unit.name(&entry)?;
        // In a type unit, a definition may stand apart from the declaration that has its scope.
        let is_placed = !name.is_empty() && !entry.has_attr(dw::DW_AT_specification);
        if let Some(other) = stand_in.filter(|_| !is_placed).or(typedef) {
            return self.spelling(other, depth + 1);
        }
        let inner = || match self.referred_if_any(die, dw::DW_AT_type) {
            Some(inner) => self.inner_spelling(inner, depth + 1),
            None => Ok("void".to_owned()),
        };
        let name = match entry.tag() {
            dw::DW_TAG_pointer_type => return Ok(inner()? + "*"),
            dw::DW_TAG_reference_type | dw::DW_TAG_rvalue_reference_type => {
                return Ok(inner()? + "&");
            }
            dw::DW_TAG_array_type => {
                let lengths = unit.children(die.offset)?;
                let length = lengths.iter().map(length_of_range).fold(1, u64::saturating_mul);
                return Ok(format!("[{}; {length}]", inner()?));
            }
            dw::DW_TAG_subroutine_type | dw::DW_TAG_ptr_to_member_type => "function",
            dw::DW_TAG_namespace if name.is_empty() => ANONYMOUS,
            dw::DW_TAG_variable | dw::DW_TAG_formal_parameter => name,
            _ if name.is_empty() => UNNAMED,
            _ => name,
        };
        Ok(match unit.scope_of(die.offset) {
            Some(offset) => format!("{}::{name}", self.spelling(Die { offset, ..die }, depth + 1)?),
            None => name.to_owned(),
        })
    }

    /// Past typedefs and qualifiers, but without a search for a definition, which needs names.
    fn inner_spelling(&self, die: Die, depth: usize) -> Result<String> {
        let entry = self.unit(die.unit)?.entry(die.offset)?;
        if entry.has_attr(dw::DW_AT_declaration) {
            return self.spelling(die, depth);
        }
        self.meant_type(die)?.map_or(Ok("void".to_owned()), |meant| self.spelling(meant, depth))
    }
}
