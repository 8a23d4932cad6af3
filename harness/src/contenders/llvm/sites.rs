//! The rows of a peak that are no part of the IR. The probe gives their call stacks, and the
//! symbols of LLVM's files give those their names.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use irweigh_census::cpp_site;
use irweigh_recorder::Symbols;
use irweigh_results::{Pipeline, sum_of_rows};
use irweigh_subject::{Measurement, Row};
use serde::Deserialize;

/// The smaller sites share one row.
const MOST_SITES: usize = 100;

#[derive(Deserialize)]
struct Answer {
    sites: Vec<Site>,
    /// The probe's own has an empty path.
    files: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Site {
    sort: Sort,
    /// That of an arena's owner, or nothing.
    class: String,
    /// From the inside out, an index into the files and an address in that file.
    stack: Vec<(usize, u64)>,
    row: Row,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Sort {
    Block,
    /// It is of an arena that was not found.
    Slab,
    /// The stack is that of the arena's owner.
    ArenaOf,
}

/// `printed` is the answer that the measurement was read from.
pub(crate) fn add_sites(peak: &mut Measurement, printed: &[u8], probe: &Path) -> Result<()> {
    let Answer { sites, files } = serde_json::from_slice(printed)?;
    let path =
        |file: &PathBuf| if file.as_os_str().is_empty() { probe.into() } else { file.clone() };
    let symbols: Vec<_> = files.iter().map(|file| Symbols::of_file(&path(file)).ok()).collect();
    let mut names = BTreeMap::new();

    let mut by_name = BTreeMap::<_, Vec<&Row>>::new();
    for site in &sites {
        let name_of = |&(file, address): &(usize, u64)| {
            let name = || Some(symbols.get(file)?.as_ref()?.function_at(address)?.name());
            names.entry((file, address)).or_insert_with(name).clone()
        };
        let mut functions: Vec<Option<String>> = site.stack.iter().map(name_of).collect();
        let is_of_probe =
            |name: &Option<String>| name.as_ref().is_some_and(|it| it.starts_with("probe::"));
        functions
            .drain(..functions.iter().take_while(|it| it.is_none() || is_of_probe(it)).count());
        let family = if site.sort == Sort::Block { Pipeline::SITES } else { Pipeline::ARENAS };
        by_name.entry((family, site.name(cpp_site(&functions)))).or_default().push(&site.row);
    }

    let row = |family: &str, name: String, parts: &[&Row]| Row {
        name,
        families: vec![family.to_owned()],
        ..sum_of_rows(parts)
    };
    let mut rows: Vec<Row> =
        by_name.into_iter().map(|((of, name), parts)| row(of, name, &parts)).collect();
    rows.sort_by_key(|row| (row.families[0] == Pipeline::SITES, Reverse(row.bytes)));
    let arenas = rows.iter().take_while(|row| row.families[0] == Pipeline::ARENAS).count();
    let rest = rows.split_off(rows.len().min(arenas + MOST_SITES));
    if !rest.is_empty() {
        rows.push(row(
            Pipeline::SITES,
            "allocated at smaller sites".to_owned(),
            &Vec::from_iter(&rest),
        ));
    }
    let ledger = [std::mem::take(&mut peak.ledger), rows].concat();
    peak.set_ledger(ledger);
    Ok(())
}

impl Site {
    fn name(&self, function: Option<String>) -> String {
        let place = match function {
            Some(function) => format!("allocated in {function}"),
            None if self.stack.is_empty() => "allocated during the load".to_owned(),
            None => "allocated in code without symbols".to_owned(),
        };
        match (self.sort, &*self.class) {
            (Sort::Block, _) => place,
            (Sort::Slab, _) => format!("arena {place}"),
            (Sort::ArenaOf, "") => format!("arena of an object {place}"),
            (Sort::ArenaOf, class) => format!("arena of {}", class.trim_start_matches("llvm::")),
        }
    }
}
