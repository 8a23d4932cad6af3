//! The config file's ceilings, which `--bless` does not lift.

use super::baseline::{Baseline, Guarded};
use super::gates::{GATES, Limit};

/// What a limit is on.
#[derive(Clone, Copy, Debug)]
pub enum Ceiling<'a> {
    SizeOf(&'a str),
    /// By its key in the config file.
    Figure(&'a str),
    /// Any figure of this module.
    Module(&'a str),
}

/// A figure above its ceiling. A limit that applies to nothing is a breach too: a misspelt one
/// must not pass for ever.
#[derive(Clone, Copy, Debug)]
pub struct Breach<'a> {
    pub subject: Option<&'a str>,
    pub module: Option<&'a str>,
    pub ceiling: Ceiling<'a>,
    /// None if the limit applies to nothing.
    pub figure: Option<f64>,
    pub most: f64,
}

pub(super) fn check<'a>(limit: &'a Limit, now: &'a Baseline) -> Vec<Breach<'a>> {
    let is_named = |wanted: &Option<String>, name: &str| wanted.as_ref().is_none_or(|w| w == name);
    let subjects: Vec<(&String, &Guarded)> =
        now.subjects.iter().filter(|(name, _)| is_named(&limit.subject, name)).collect();
    let unused = |ceiling, most| Breach {
        subject: limit.subject.as_deref(),
        module: None,
        ceiling,
        figure: None,
        most,
    };
    let mut breaches = Vec::new();
    for (kind, &most) in &limit.kinds {
        let unused = unused(Ceiling::SizeOf(kind), most as f64);
        let sizes = subjects.iter().filter_map(|&(subject, guarded)| {
            let figure = Some(guarded.kinds.get(kind)?.size as f64);
            Some(Breach { subject: Some(subject), figure, ..unused })
        });
        breaches.extend(above(sizes.collect(), unused));
    }
    if let Some(module) = &limit.module
        && !subjects.iter().any(|(_, guarded)| guarded.modules.contains_key(module))
    {
        breaches.push(unused(Ceiling::Module(module), 0.0));
        return breaches;
    }
    for gate in &GATES {
        let Some(most) = (gate.limit)(limit) else { continue };
        let unused = unused(Ceiling::Figure(gate.key), most);
        let mut figures = Vec::new();
        for &(subject, guarded) in &subjects {
            for module in guarded.modules.values().filter(|it| is_named(&limit.module, &it.name)) {
                let place = Breach { subject: Some(subject), module: Some(&module.name), ..unused };
                let all = (gate.figures)(module).into_values();
                figures.extend(all.map(|figure| Breach { figure: Some(figure), ..place }));
            }
        }
        breaches.extend(above(figures, unused));
    }
    breaches
}

/// Of the figures that a ceiling applies to, those above it.
fn above<'a>(mut figures: Vec<Breach<'a>>, if_none: Breach<'a>) -> Vec<Breach<'a>> {
    if figures.is_empty() {
        return vec![if_none];
    }
    figures.retain(|each| each.figure > Some(each.most));
    figures
}
