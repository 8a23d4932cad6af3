//! The config file's ceilings, which `--bless` does not lift.

use super::baseline::{Baseline, Guarded};
use super::config::Limit;
use super::findings::{Finding, Verdict};
use super::gates::{GATES, number};

/// A figure that a ceiling applies to.
struct Limited<'a> {
    subject: &'a str,
    /// None for the size of a kind.
    module: Option<&'a str>,
    figure: f64,
}

/// A limit that applies to nothing is a finding too: a misspelt one must not pass for ever.
pub(super) fn check(limit: &Limit, now: &Baseline) -> Vec<Finding> {
    let is_named = |wanted: &Option<String>, name: &str| wanted.as_ref().is_none_or(|w| w == name);
    let subjects: Vec<(&String, &Guarded)> =
        now.subjects.iter().filter(|(name, _)| is_named(&limit.subject, name)).collect();
    let mut findings = Vec::new();
    for (kind, &most) in &limit.kinds {
        let sizes = subjects.iter().filter_map(|&(subject, guarded)| {
            Some(Limited { subject, module: None, figure: guarded.kinds.get(kind)?.size as f64 })
        });
        findings.extend(over(limit, &format!("the size of {kind}"), most as f64, sizes.collect()));
    }
    if let Some(module) = &limit.module
        && !subjects.iter().any(|(_, guarded)| guarded.modules.contains_key(module))
    {
        findings.push(applies_to_nothing(limit, &format!("the module {module}")));
        return findings;
    }
    for gate in &GATES {
        let Some(most) = (gate.limit)(limit) else { continue };
        let figures = subjects.iter().flat_map(|&(subject, guarded)| {
            let modules = guarded.modules.iter().filter(|(name, _)| is_named(&limit.module, name));
            modules.flat_map(move |(module, all)| {
                let figures = (gate.figures)(all).into_values();
                figures.map(move |figure| Limited { subject, module: Some(module), figure })
            })
        });
        findings.extend(over(limit, &gate.key.replace('_', " "), most, figures.collect()));
    }
    findings
}

fn over(limit: &Limit, what: &str, most: f64, figures: Vec<Limited>) -> Vec<Finding> {
    if figures.is_empty() {
        return vec![applies_to_nothing(limit, what)];
    }
    let finding = |Limited { subject, module, figure }| {
        let place = module.map_or_else(String::new, |module| format!("on {module}, "));
        let headline = format!("{place}{what}: {}, against {}", number(figure), number(most));
        Finding::new(Verdict::OverLimit, subject, headline)
    };
    figures.into_iter().filter(|limited| limited.figure > most).map(finding).collect()
}

fn applies_to_nothing(limit: &Limit, what: &str) -> Finding {
    let headline = format!("the limit on {what} applies to nothing that was weighed");
    Finding::new(Verdict::OverLimit, limit.subject.as_deref().unwrap_or("all"), headline)
}
