//! The integer payloads of attributes, each of which has a syntax of its own.

use super::out::Out;
use crate::vocabulary::schema::KeywordTable;
use crate::vocabulary::schema::attribute::{
    ALL_BYTES, ALLOC_KINDS, CAPTURE_COMPONENTS, DENORMAL_MODES, FLOAT_CLASSES, IntegerSyntax,
    MEMORY_ACCESSES, MEMORY_LOCATIONS, OTHER_MEMORY,
};

impl Out {
    /// What follows the attribute's keyword.
    pub(super) fn integer_payload(
        &mut self,
        syntax: IntegerSyntax,
        value: u64,
        in_group: bool,
    ) -> &mut Self {
        let high = (value >> 32) as u32;
        let low = value as u32;
        match syntax {
            IntegerSyntax::Alignment | IntegerSyntax::StackAlignment if in_group => {
                self.text("=").number(value)
            }
            IntegerSyntax::Alignment => self.text(" ").number(value),
            IntegerSyntax::DeadBytes if value == ALL_BYTES => self,
            IntegerSyntax::StackAlignment | IntegerSyntax::Bytes | IntegerSyntax::DeadBytes => {
                self.text("(").number(value).text(")")
            }
            IntegerSyntax::AllocKind => self.text("(\"").flags(&ALLOC_KINDS, low, ",").text("\")"),
            IntegerSyntax::AllocSize if low == u32::MAX => self.text("(").number(high).text(")"),
            IntegerSyntax::AllocSize | IntegerSyntax::VScaleRange => {
                self.text("(").number(high).text(",").number(low).text(")")
            }
            IntegerSyntax::Captures => self.text("(").captures(low >> 4 & 15, low & 15).text(")"),
            IntegerSyntax::Denormals => self.text("(").denormals(low & 15, low >> 4 & 15).text(")"),
            IntegerSyntax::Memory => self.text("(").memory_effects(low).text(")"),
            IntegerSyntax::FloatClasses => self.text("(").flags(&FLOAT_CLASSES, low, " ").text(")"),
            IntegerSyntax::UnwindTable => self.text_if(value == 1, "(sync)"),
        }
    }

    /// The name of a value, or else its number.
    pub(super) fn named(&mut self, names: &KeywordTable, value: u64) -> &mut Self {
        match names.name(value) {
            Some(name) => self.text(name),
            None => self.number(value),
        }
    }

    /// The names of the bits, then a number for those that have none.
    pub(super) fn flags(&mut self, names: &KeywordTable, flags: u32, separator: &str) -> &mut Self {
        let mut any = false;
        let unnamed = names.split_flags(flags, |name| {
            self.text_if(any, separator).text(name);
            any = true;
        });
        if unnamed != 0 || !any { self.text_if(any, separator).number(unnamed) } else { self }
    }

    fn captures(&mut self, other: u32, returned: u32) -> &mut Self {
        if other != 0 || returned == 0 {
            self.capture_components(other).text_if(other != returned, ", ");
        }
        if other == returned { self } else { self.text("ret: ").capture_components(returned) }
    }

    fn capture_components(&mut self, components: u32) -> &mut Self {
        if components == 0 {
            self.text("none")
        } else {
            self.flags(&CAPTURE_COMPONENTS, components, ", ")
        }
    }

    fn denormals(&mut self, general: u32, float: u32) -> &mut Self {
        if general != 0 || float == 0 {
            self.denormal_modes(general).text_if(general != float, ", ");
        }
        if general == float { self } else { self.text("float: ").denormal_modes(float) }
    }

    fn denormal_modes(&mut self, modes: u32) -> &mut Self {
        let results = u64::from(modes & 3);
        let operands = u64::from(modes >> 2);
        self.named(&DENORMAL_MODES, results);
        if results == operands { self } else { self.text("|").named(&DENORMAL_MODES, operands) }
    }

    fn memory_effects(&mut self, effects: u32) -> &mut Self {
        let access = |shift: u32| u64::from(effects >> shift & 3);
        let default = access(OTHER_MEMORY);
        let special = MEMORY_LOCATIONS.entries.iter().filter(|entry| access(entry.1) != default);
        let shows_default = default != 0 || special.clone().next().is_none();
        if shows_default {
            self.named(&MEMORY_ACCESSES, default);
        }
        for (index, &(location, shift)) in special.enumerate() {
            self.text_if(shows_default || index > 0, ", ")
                .text(location)
                .text(": ")
                .named(&MEMORY_ACCESSES, access(shift));
        }
        self
    }
}
