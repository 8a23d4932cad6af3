//! `variants`: those in this build.

use anyhow::Result;

use crate::process::console;

pub(crate) fn run() -> Result<()> {
    console::write(|out| {
        irweigh_variants::all().iter().try_for_each(|variant| {
            let name = variant.name();
            let layout = variant.layout();
            let table = variant.table();
            writeln!(out, "{name:<15} layout {layout:<7} table {table}")
        })
    })
}
