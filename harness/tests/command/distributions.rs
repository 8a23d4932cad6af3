//! The lengths of a module's lists.

use super::*;

#[test]
fn every_variant_has_the_lengths_that_the_module_shows() {
    let expected: [(&str, &[(u64, u64)]); 7] = [
        ("uses per value", &[(0, 7), (1, 12), (2, 5), (4, 1)]),
        ("operands per instruction", &[(1, 5), (2, 5), (3, 3), (4, 2)]),
        ("operands per metadata node", &[(2, 1)]),
        ("entries per metadata use map", &[(1, 2)]),
        ("elements per type key", &[(1, 2)]),
        ("elements per constant key", &[(3, 1)]),
        ("elements per tuple key", &[(2, 1)]),
    ];
    let folder = Folder::new();
    folder.run("compare shapes.ll --no-llvm --no-dhat --runs 0 --allocators system", 0);
    let csv = folder.read("irweigh-report/distributions.csv");
    for variant in variants() {
        let prefix = format!(",shapes.ll,{variant},system,,");
        let rows: Vec<_> =
            csv.lines().filter_map(|line| Some(line.split_once(&prefix)?.1)).collect();
        let bars = expected.iter().flat_map(|(name, bars)| {
            bars.iter().map(move |(length, count)| format!("{name},{length},{count}"))
        });
        assert_eq!(rows, bars.collect::<Vec<_>>(), "{variant}");
    }
}
