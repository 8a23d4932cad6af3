//! Taking this build's figures, in the form of a baseline.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::baseline::Baseline;
use super::config::Config;
use crate::allocator::Allocator;
use crate::contender::{Contender, note_outside_only};
use crate::source::{Named, Refused, Source};
use crate::{console, interrupt};

pub(super) struct Weighed {
    pub(super) figures: Baseline,
    /// Contenders whose figures are incomplete. Their errors have been shown.
    pub(super) failed: Vec<String>,
}

pub(super) fn weigh(contenders: &[Contender], config: &Config) -> Result<Weighed> {
    let mut weighed = Weighed { figures: Baseline::of_this_build(), failed: Vec::new() };
    let own_modules =
        |contender: &Contender| config.subjects.get(contender.name())?.modules.as_ref();
    let (apart, shared): (Vec<_>, Vec<_>) =
        contenders.iter().partition(|c| own_modules(c).is_some());
    weighed.add(&shared, &config.modules)?;
    for contender in apart {
        weighed.add(&[contender], own_modules(&contender).unwrap_or(&config.modules))?;
    }
    Ok(weighed)
}

impl Weighed {
    fn add(&mut self, contenders: &[Contender], modules: &[PathBuf]) -> Result<()> {
        let Some(first) = contenders.first() else { return Ok(()) };
        let (modules, errors) = Named::all(modules);
        errors.into_iter().next().map_or(Ok(()), Err)?;
        ensure!(!modules.is_empty(), "there is no module to guard {} on", first.name());
        for contender in contenders {
            if let Contender::Variant(variant) = contender {
                let guarded = self.figures.subjects.entry(variant.name().to_owned()).or_default();
                guarded.add_kinds(&variant.kinds());
            }
        }
        let bar = console::progress("guard", modules.len() * contenders.len());
        for named in &modules {
            let source = Source::named(named)?;
            let mut refusal = None;
            for &contender in contenders {
                bar.set_message(contender.name().to_owned());
                match self.add_one(contender, &source) {
                    Err(error) if error.is::<Refused>() => refusal = Some(error),
                    outcome => outcome?,
                }
                bar.inc(1);
            }
            match refusal {
                Some(error) if contenders.iter().all(|c| c.reads_llvm()) => return Err(error),
                // If the baseline has figures of a variant for it, they will be found missing.
                Some(error) => note_outside_only(&error),
                None => {}
            }
        }
        Ok(())
    }

    fn add_one(&mut self, contender: Contender, source: &Source) -> Result<()> {
        let name = contender.name();
        match contender.count(source, Allocator::System) {
            Ok(measured) => {
                let guarded = self.figures.subjects.entry(name.to_owned()).or_default();
                // A variant's kinds are known without a module, which may narrow their fields.
                if !contender.is_variant() {
                    guarded.add_kinds(&measured.kinds);
                }
                guarded.add_module(source.name(), source.digest(), &measured);
            }
            Err(error) if error.is::<Refused>() => return Err(error),
            Err(error) => {
                interrupt::check()?;
                console::error(error.context(format!("{name} on {}", source.name())));
                self.failed.push(name.to_owned());
            }
        }
        Ok(())
    }
}
