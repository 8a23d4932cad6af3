//! A module's `module asm`: fragments of text, each with the target that it is assembled for.

use super::Ir;
use crate::support::Invalid;
use crate::vocabulary::{ModuleId, StrId};

/// A value for each of [`Self::NAMES`], which is empty where none is given.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct AssemblyProperties([StrId; Self::NAMES.len()]);

impl AssemblyProperties {
    const NAMES: [&str; 2] = ["target_features", "target_cpu"];

    pub(crate) fn set(&mut self, name: &[u8], value: StrId) -> Result<(), Invalid> {
        let at =
            Self::NAMES.iter().position(|known| known.as_bytes() == name).ok_or_else(|| {
                Invalid::new(format!("module assembly has no property `{}`", name.escape_ascii()))
            })?;
        self.0[at] = value;
        Ok(())
    }

    /// The name and the value of each that is given.
    pub(crate) fn given(self) -> impl Iterator<Item = (&'static str, StrId)> {
        Self::NAMES.into_iter().zip(self.0).filter(|&(_, value)| value != StrId::EMPTY)
    }
}

/// The fragments that a reader has gathered.
#[derive(Default)]
pub(crate) struct AssemblyText(Vec<(AssemblyProperties, Vec<u8>)>);

impl AssemblyText {
    /// Adds whole lines. They join the fragment before them if that has the same properties.
    pub(crate) fn add(&mut self, properties: AssemblyProperties, lines: &[u8]) {
        match self.0.last_mut() {
            Some((last, text)) if *last == properties => text.extend_from_slice(lines),
            _ => self.0.push((properties, lines.to_vec())),
        }
    }
}

/// A fragment is held as its text and then its properties.
const FRAGMENT_WORDS: usize = 1 + AssemblyProperties::NAMES.len();

impl Ir {
    pub(crate) fn set_module_assembly(&mut self, module: ModuleId, assembly: &AssemblyText) {
        let mut words = Vec::new();
        for (properties, text) in &assembly.0 {
            words.push(self.intern(text).0);
            words.extend(properties.0.map(|value| value.0));
        }
        self.module_mut(module).assembly = self.intern_list(&words);
    }

    /// Each fragment's properties and text, in which every line has its newline.
    pub(crate) fn module_assembly(
        &self,
        module: ModuleId,
    ) -> impl Iterator<Item = (AssemblyProperties, &[u8])> {
        let fragments = self.list(self.module(module).assembly).as_chunks::<FRAGMENT_WORDS>().0;
        fragments.iter().map(|&[text, properties @ ..]| {
            (AssemblyProperties(properties.map(StrId)), self.string(StrId(text)))
        })
    }
}
