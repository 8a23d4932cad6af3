//! Taking this build's figures, in the form of a baseline.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use irweigh_results::guard::{Baseline, Figures, Input};
use irweigh_subject::Measurement;

use super::censuses::Censuses;
use super::digests::Digests;
use super::repeats::Runs;
use crate::config::Config;
use crate::contenders::contender::{Contender, note_outside_only};
use crate::contenders::{snapshots, variants};
use crate::inputs::module_names::Named;
use crate::inputs::source::{Refused, Source};
use crate::output::method;
use crate::process::allocator::Allocator;
use crate::process::{console, interrupt, progress};
use crate::timing;

pub(super) struct Weighed {
    pub(super) figures: Baseline,
    /// Contenders whose figures are incomplete. Their errors have been shown.
    pub(super) failed: Vec<String>,
    /// Sentences about figures that cannot be trusted.
    pub(super) cautions: Vec<String>,
    /// Each module's name by its path as it was given, which a limit may also use.
    pub(super) names: BTreeMap<String, String>,
}

struct Weighing<'a> {
    config: &'a Config,
    is_blessing: bool,
    old: &'a Baseline,
    weighed: Weighed,
}

/// The `old` figures tell how many runs are needed.
pub(super) fn weigh(
    contenders: &[Contender],
    censuses: Vec<Censuses>,
    config: &Config,
    is_blessing: bool,
    old: &Baseline,
) -> Result<Weighed> {
    let weighed = Weighed {
        figures: Baseline {
            target: method::TARGET.into(),
            compiler: method::COMPILER.into(),
            subjects: BTreeMap::new(),
        },
        failed: Vec::new(),
        cautions: Vec::new(),
        names: BTreeMap::new(),
    };
    let mut weighing = Weighing { config, is_blessing, old, weighed };
    let own_modules =
        |contender: &Contender| config.subjects.get(contender.name())?.modules.as_deref();
    let (apart, shared): (Vec<_>, Vec<_>) =
        contenders.iter().partition(|c| own_modules(c).is_some());
    weighing.add_modules(&shared, None)?;
    for contender in apart {
        weighing.add_modules(&[contender], own_modules(&contender))?;
    }
    for mut program in censuses {
        let name = program.name.clone();
        let is_taken = weighing.weighed.figures.subjects.contains_key(&name);
        ensure!(!is_taken, "the name `{name}` is taken: give the census another");
        if let Err(error) = weighing.add_snapshots(&mut program) {
            interrupt::check()?;
            console::error(error.context(name.clone()));
            weighing.weighed.failed.push(name);
        }
    }
    Ok(weighing.weighed)
}

impl Weighing<'_> {
    fn add_modules(&mut self, contenders: &[Contender], own: Option<&[PathBuf]>) -> Result<()> {
        let Some(first) = contenders.first() else { return Ok(()) };
        let modules = self.config.gather(own)?;
        ensure!(!modules.is_empty(), "there is no module to guard {} on", first.name());
        for contender in contenders {
            if let Contender::Variant(variant) = contender {
                let subjects = &mut self.weighed.figures.subjects;
                subjects.entry(variant.name().to_owned()).or_default().add_kinds(&variant.kinds());
            }
        }
        let bar = progress::bar("guard", modules.len() * contenders.len());
        for named in &modules {
            self.weighed.names.insert(named.path().display().to_string(), named.name.clone());
            let source = Contender::open(contenders, named)?;
            let digests = Digests::of(&source)?;
            let mut refusal = None;
            let mut is_held = false;
            for &contender in contenders {
                let name = contender.name();
                bar.set_message(name.to_owned());
                match self.add_module(contender, named, &source, &digests) {
                    Ok(()) => is_held = true,
                    Err(error) if error.is::<Refused>() => refusal = Some(error),
                    Err(error) => {
                        interrupt::check()?;
                        console::error(error.context(format!("{name} on {}", source.name())));
                        self.weighed.failed.push(name.to_owned());
                    }
                }
                bar.inc(1);
            }
            let Some(refusal) = refusal else { continue };
            if !is_held && contenders.iter().all(|contender| contender.reads_llvm()) {
                return Err(refusal);
            }
            // If the baseline has figures of a variant for it, they will be found missing.
            note_outside_only(&source, &refusal);
        }
        Ok(())
    }

    /// The fresh load, and then the pipeline if the contender has one.
    fn add_module(
        &mut self,
        contender: Contender,
        named: &Named,
        source: &Source,
        digests: &Digests,
    ) -> Result<()> {
        let figures = |name: &str, path: Option<String>, measured: &Measurement| {
            let input = match named.is_from_cargo {
                true => Input::Crate,
                false => Input::File { path, other_digests: digests.others.clone() },
            };
            Figures { input, ..Figures::new(name, &digests.plain, measured) }
        };
        let mut loaded = Measurement::default();
        let config = self.config;
        self.add_figures(contender.name(), contender.is_variant(), source.name(), || {
            loaded = contender.count(source, Allocator::System)?;
            let instructions = instructions(contender, source, &loaded, &config.instructions)?;
            let path = named.path().display().to_string();
            Ok(Figures { instructions, ..figures(source.name(), Some(path), &loaded) })
        })?;
        // A variant's kinds are known without a module, which may narrow their fields.
        if !contender.is_variant() {
            let subjects = &mut self.weighed.figures.subjects;
            subjects
                .entry(contender.name().to_owned())
                .or_default()
                .add_kinds(loaded.kinds.iter().map(Arc::as_ref));
        }
        let Some(label) = contender.pipeline_label(source.name()) else { return Ok(()) };
        self.add_figures(contender.name(), contender.is_variant(), &label, || {
            let after = contender.run_passes(source)?.after;
            let peak_bytes = after.peak_requested_bytes.or(Some(after.peak_bytes));
            Ok(Figures { peak_bytes, ..figures(&label, None, &after) })
        })
    }

    fn add_snapshots(&mut self, program: &mut Censuses) -> Result<()> {
        let subject = program.name.clone();
        let guarded = self.weighed.figures.subjects.entry(subject.clone()).or_default();
        let mut names = Vec::new();
        for taken in program.run(0)? {
            guarded.add_kinds(taken.kinds.iter().map(Arc::as_ref));
            names.push(snapshots::name(taken).to_owned());
            let warnings = irweigh_reports::census_warnings(taken).into_iter();
            self.weighed.cautions.extend(warnings.map(|it| format!("Warning for {subject}: {it}")));
        }
        for name in names {
            let mut runs = 0;
            self.add_figures(&subject, false, &name, || {
                runs += 1;
                program.figures(runs - 1, &name)
            })?;
        }
        Ok(())
    }

    fn add_figures(
        &mut self,
        subject: &str,
        is_variant: bool,
        module: &str,
        mut weigh: impl FnMut() -> Result<Figures>,
    ) -> Result<()> {
        let tolerance = &self.config.tolerance;
        let old = self.old.subjects.get(subject).and_then(|guarded| guarded.modules.get(module));
        let old = old.filter(|_| !self.is_blessing);
        // The variants are built to repeat, so a second run is proof enough.
        let runs = match (is_variant, old) {
            (true, _) if self.is_blessing => Runs::exactly(2, &mut weigh),
            (false, _) if self.is_blessing => Runs::to_bless(&mut weigh),
            (false, Some(old)) => Runs::to_check(old, tolerance, &mut weigh),
            _ => Runs::exactly(1, &mut weigh),
        }?;
        let figures = old.map_or(runs.median(), |old| runs.nearest(old, tolerance));

        let mut cautions = Vec::from_iter(runs.advice(tolerance));
        if figures.heap_bytes == 0 {
            cautions.push("the heap is empty. Is its counting allocator the global one?".into());
        }
        let placed = cautions.iter().map(|caution| format!("For {subject} on {module}, {caution}"));
        self.weighed.cautions.extend(placed);
        let guarded = self.weighed.figures.subjects.entry(subject.to_owned()).or_default();
        guarded.modules.insert(module.to_owned(), figures.clone());
        Ok(())
    }
}

/// Of those workloads that the contender knows.
fn instructions(
    contender: Contender,
    source: &Source,
    loaded: &Measurement,
    workloads: &[String],
) -> Result<BTreeMap<String, u64>> {
    if workloads.is_empty() {
        return Ok(BTreeMap::new());
    }
    ensure!(
        contender.takes_turns(loaded),
        "its instructions cannot be counted: build it with this version's irweigh-subject"
    );
    let counted = timing::count_events(contender, source, &variants::select_workloads(workloads))?;
    Ok(counted
        .into_iter()
        .filter_map(|each| Some((each.workload, each.events?.instructions)))
        .collect())
}
