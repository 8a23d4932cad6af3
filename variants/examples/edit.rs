//! Runs workloads on a module and prints what they leave, for LLVM's verifier to judge:
//! `cargo run --example edit -- VARIANT MODULE WORKLOAD...`

use std::error::Error;
use std::io::{BufWriter, Write, stdout};

use irweigh_core::Input;
use irweigh_variants::Workload;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [variant, module, workloads @ ..] = &arguments[..] else {
        return Err("usage: edit VARIANT MODULE WORKLOAD...".into());
    };
    let variant = irweigh_variants::all().iter().find(|known| known.name() == variant);
    let input = Input::open(module)?;
    let mut loaded = variant.ok_or("this build has no such variant")?.load(&input)?;
    for name in workloads {
        let workload = Workload::from_name(name).ok_or("there is no such workload")?;
        let mut run = workload.prepare(&mut loaded, &input)?;
        run.reset();
        eprintln!("{name}: {} operations", run.run());
    }
    let mut out = BufWriter::new(stdout().lock());
    loaded.ir().print(&mut out)?;
    Ok(out.flush()?)
}
