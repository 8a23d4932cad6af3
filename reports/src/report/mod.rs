//! The report on one or more runs. Each module below makes one section of it.

mod allocations;
mod answers;
mod census;
mod distributions;
mod effects;
mod findings;
mod glossary;
mod history;
mod kinds;
mod ledger;
mod lookups;
mod method;
mod overview;
mod pipelines;
mod project;
mod question;
mod shares;
mod summary;
mod sweep;
mod times;
mod vtable;
mod warnings;
mod workloads;

use std::cmp::Reverse;

use irweigh_results::merge::{self, Commit};
use irweigh_results::statistics::{Benchmark, Metric, Ratio, distinct, newest_llvm};
use irweigh_results::{Module, Origin, Results, SYSTEM, SubjectResult};
use irweigh_subject::Measurement;

use crate::chart::Colour;
use crate::document::{self, Block, Panel};
use crate::page::Page;
use crate::{Cell, Error, Terminal, TextTable, figures, github, prose, spreadsheet};
pub use census::census_warnings;

/// What a report's or a diff's page is called in its folder.
pub const PAGE_FILE: &str = "index.html";
pub(crate) const MARKDOWN_FILE: &str = "report.md";
pub(crate) const ADVICE_WHEN_CUT: &str = "The HTML report has it.";

type Section = fn(&Report) -> Vec<Block>;

/// One or more runs, merged and ready to be written.
#[derive(Debug)]
pub struct Report {
    /// Oldest first.
    runs: Vec<Results>,
    /// The commit that the report is about.
    latest: Commit,
    earlier: Vec<Commit>,
    /// Each subject that has figures.
    subjects: Vec<(String, Origin)>,
    /// The main allocator, under which the variants were timed, comes first. Never empty.
    allocators: Vec<String>,
    baseline: String,
    is_baseline_chosen: bool,
}

impl Report {
    /// Merges the runs of the newest commit, and keeps earlier commits as history. The others are
    /// shown relative to the subject `baseline`. Without one, that is the old side of a change, or
    /// else LLVM, or else the first subject.
    pub fn new(runs: Vec<Results>, baseline: Option<&str>) -> Result<Self, Error> {
        let mut runs = distinct(runs);
        runs.sort_by(|a, b| a.method.date.cmp(&b.method.date));
        let mut earlier = merge::by_commit(&runs);
        let latest = earlier.pop().ok_or(Error::NoResults)?;

        let all = || latest.modules.iter().flat_map(|module| &module.subjects);
        let mut subjects: Vec<(String, Origin)> = Vec::new();
        for subject in all().filter(|subject| !subject.measurements.is_empty()) {
            if subjects.iter().all(|(name, _)| *name != subject.name) {
                subjects.push((subject.name.clone(), subject.origin.clone()));
            }
        }
        let measurements = all().flat_map(|subject| &subject.measurements);
        let mut allocators = distinct(measurements.map(|m| m.allocator.clone()));
        allocators.sort_by_cached_key(|allocator| {
            let variants = all().filter(|subject| subject.is_variant());
            let under: Vec<_> = variants.filter_map(|variant| variant.under(allocator)).collect();
            let timed = under.iter().filter(|m| !m.timings.is_empty()).count();
            (Reverse((timed, under.len())), allocator != SYSTEM)
        });
        if allocators.is_empty() {
            allocators.push(SYSTEM.to_owned());
        }

        let mut report = Self {
            runs,
            latest,
            earlier,
            subjects,
            allocators,
            baseline: String::new(),
            is_baseline_chosen: baseline.is_some(),
        };
        report.baseline = report.choose_baseline(baseline)?.to_owned();
        Ok(report)
    }

    /// The answers and one table, in at most 100 columns.
    pub fn terminal(&self, terminal: Terminal) -> String {
        let terminal = terminal.for_summary();
        if census::is_all(self) {
            return census::in_brief(self, terminal);
        }
        document::terminal(&summary::blocks(self, Vec::new()), terminal)
    }

    /// The same with a table of all times, for a user who has named workloads or asked for counts.
    pub fn terminal_with_times(&self, terminal: Terminal) -> String {
        document::terminal(&summary::blocks(self, times::summary(self)), terminal.for_summary())
    }

    /// The answers with their tables, a table for each module, then the other findings.
    pub fn terminal_in_detail(&self, terminal: Terminal) -> String {
        if census::is_all(self) {
            return document::terminal(&self.of_censuses(), terminal);
        }
        let mut blocks = answers::with_tables(self, &answers::leading(self));
        blocks.extend(project::total_blocks(self));
        blocks.extend(overview::summary(self));
        if !answers::have_every_time(self) {
            blocks.extend(times::summary(self));
        }
        blocks.extend(pipelines::summary(self));
        blocks.extend([Block::List(findings::leading(self)), Block::Warnings(self.warnings())]);
        document::terminal(&blocks, terminal)
    }

    /// A summary that fits a comment on a pull request.
    pub fn markdown(&self) -> String {
        let mut blocks = vec![Block::Heading(format!("irweigh: {}", self.title()))];
        if census::is_all(self) {
            blocks.extend(self.of_censuses());
        } else {
            blocks.extend(self.lead());
            blocks.extend(answers::with_tables(self, &answers::leading(self)));
            blocks.extend(project::total_blocks(self));
            blocks.push(Block::Heading(self.title_of_findings().to_owned()));
            blocks.push(Block::List(findings::leading(self)));
            blocks.extend(findings::further(self, Vec::new()));
            blocks.push(Block::fold("What changed", question::section(self)));
            blocks.extend(shares::means(self, &self.baseline));
            blocks.extend(overview::summary(self));
            blocks.push(Block::fold("Times", times::summary(self)));
            blocks.extend(pipelines::summary(self));
        }
        blocks.push(Block::fold("History", history::tables(self)));
        blocks.push(Block::fold("Method", method::section(self)));
        github::fit(&document::markdown(&blocks), github::COMMENT_BYTES, ADVICE_WHEN_CUT)
    }

    /// The whole report as one page that needs no other file.
    pub fn html(&self) -> String {
        let (lead, sections) = match census::is_all(self) {
            true => (vec![Block::Warnings(self.warnings())], self.sections_of_censuses()),
            false => (self.lead(), self.sections()),
        };
        Page { title: self.title(), subtitle: method::in_brief(self), lead, sections }.html()
    }

    /// The name and the text of `index.html`, `report.md` and each CSV file.
    pub fn files(&self) -> Vec<(&'static str, String)> {
        let pages = [(PAGE_FILE, self.html()), (MARKDOWN_FILE, self.markdown())];
        pages.into_iter().chain(spreadsheet::files(&self.runs)).collect()
    }

    /// The runs that it shows, oldest first.
    pub fn runs(&self) -> &[Results] {
        &self.runs
    }

    /// What a reader must know before any figure.
    fn lead(&self) -> Vec<Block> {
        let versions = question::versions(self).unwrap_or_default();
        vec![Block::Text(versions), Block::Warnings(self.warnings())]
    }

    fn title_of_findings(&self) -> &'static str {
        if answers::leading(self).is_empty() { "Findings" } else { "Other findings" }
    }

    fn sections(&self) -> Vec<Panel> {
        let questions = answers::leading(self);
        let mut sections: Vec<Panel> =
            questions.iter().map(|question| answers::section(self, question)).collect();

        let are_variants_aside = findings::are_variants_aside(self);
        let mut findings = if are_variants_aside { Vec::new() } else { glossary::variants(self) };
        findings.push(Block::List(findings::leading(self)));
        findings.extend(findings::further(self, shares::at_a_glance(self)));
        sections.extend([
            Panel::new(self.title_of_findings(), findings),
            Panel::new("What changed", question::section(self)),
            Panel::new("Modules", project::section(self)),
            Panel::new("Overview", overview::section(self)),
            Panel::new("Where the bytes are", ledger::section(self)),
            Panel::new("Census", census::as_one_section(self)),
            Panel::new("While passes run", pipelines::section(self)),
            Panel::new("History", history::section(self)),
        ]);
        let details: [(&str, &str, Section); 9] = [
            ("Against the baseline", "By what factor is each smaller or faster?", shares::section),
            ("Times", "Which differences in time are clear?", times::section),
            ("Distributions", "How long are the lists?", distributions::section),
            (
                "Layouts and tables",
                "What does a vtable, a layout or a table cost?",
                effects::section,
            ),
            ("Byte by byte", "Where does each field of a kind lie?", kinds::section),
            ("Allocations", "Who calls the allocator?", allocations::section),
            ("Lookups", "Which table wins for each class of key?", lookups::section),
            ("Workloads", "How long does each workload take?", workloads::section),
            ("Method", "How were the figures taken, and on what?", method::section),
        ];
        for (title, question, section) in details {
            sections.push(Panel::new(title, vec![Block::fold(question, section(self))]));
        }
        sections
    }

    fn sections_of_censuses(&self) -> Vec<Panel> {
        let mut sections = census::sections(self);
        sections.extend([
            Panel::new("Byte by byte", kinds::section(self)),
            Panel::new("History", history::section(self)),
            Panel::new("Method", method::section(self)),
        ]);
        sections
    }

    /// Each census has its own warnings at its head.
    fn of_censuses(&self) -> Vec<Block> {
        let mut blocks = census::in_detail(self);
        blocks.push(Block::Warnings(warnings::all(self)));
        blocks
    }

    fn warnings(&self) -> Vec<String> {
        [census::warnings(self), warnings::all(self)].concat()
    }

    fn choose_baseline<'a>(&'a self, asked: Option<&'a str>) -> Result<&'a str, Error> {
        let names = self.names();
        match asked {
            Some(name) if names.contains(&name) => Ok(name),
            Some(name) if !self.all_subjects().any(|subject| subject.name == name) => {
                Err(Error::unknown("subject", name, &names))
            }
            // A baseline that failed is among the warnings, and must not cost the other figures.
            _ => {
                let llvm = self.llvm().filter(|_| self.allocator() == SYSTEM);
                let old_side = question::changes(self).first().map(|&[old, _]| old);
                Ok(old_side.or(llvm).or(names.first().copied()).unwrap_or_default())
            }
        }
    }

    fn title(&self) -> String {
        if census::is_all(self) {
            let programs = prose::listed_briefly(&self.names());
            return match self.modules() {
                [only] if only.name == "peak" => format!("census of {programs} at its peak"),
                [only] => format!("census of {programs} at “{}”", only.name),
                _ => format!("census of {programs}"),
            };
        }
        let modules = match self.modules() {
            [only] => only.name.clone(),
            modules => prose::counted(modules.len(), "module"),
        };
        if let [[old, new]] = question::changes(self)[..] {
            return format!("{old} → {new} on {modules}");
        }
        let others = self.subjects.iter().filter(|(_, it)| !matches!(it, Origin::Variant { .. }));
        let mut subjects: Vec<String> = others.map(|(name, _)| name.clone()).collect();
        match self.variants().collect::<Vec<_>>()[..] {
            [] => {}
            [(only, ..)] => subjects.insert(0, only.to_owned()),
            ref variants => subjects.insert(0, prose::counted(variants.len(), "variant")),
        }
        match subjects[..] {
            [] => modules,
            _ => format!("{modules} in {}", prose::listed_briefly(&subjects)),
        }
    }

    fn modules(&self) -> &[Module] {
        &self.latest.modules
    }

    fn all_subjects(&self) -> impl Iterator<Item = &SubjectResult> {
        self.modules().iter().flat_map(|module| &module.subjects)
    }

    /// Whether any figure under this allocator holds its rounding.
    fn is_rounded_by(&self, allocator: &str) -> bool {
        let mut measurements = self.all_subjects().filter_map(|subject| subject.under(allocator));
        measurements.any(|measurement| measurement.is_rounded())
    }

    fn names(&self) -> Vec<&str> {
        self.subjects.iter().map(|(name, _)| name.as_str()).collect()
    }

    /// The name, layout and table of each of our own variants.
    fn variants(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        self.subjects.iter().filter_map(|(name, origin)| match origin {
            Origin::Variant { layout, table } => Some((&**name, &**layout, &**table)),
            _ => None,
        })
    }

    /// A variant of each of these layouts, with the same table.
    fn differing_in_layout(&self, one: &str, other: &str) -> Option<(&str, &str)> {
        let with_layout = |wanted| self.variants().filter(move |&(_, layout, _)| layout == wanted);
        let pairs = with_layout(one).filter_map(|(name, _, table)| {
            Some((name, with_layout(other).find(|partner| partner.2 == table)?.0))
        });
        pairs.last()
    }

    /// The newest LLVM among the subjects.
    fn llvm(&self) -> Option<&str> {
        newest_llvm(self.subjects.iter().map(|(name, origin)| (name.as_str(), origin)))
    }

    /// In the order of the subject that ran most of them.
    fn benchmarks(&self) -> Vec<Benchmark<'_>> {
        let mut measurements: Vec<_> =
            self.all_subjects().flat_map(|it| &it.measurements).collect();
        measurements.sort_by_key(|measurement| Reverse(measurement.timings.len()));
        let mut all =
            distinct(measurements.iter().flat_map(|m| times::compared(m)).map(Benchmark::of));
        let workloads = distinct(all.iter().map(|benchmark| benchmark.workload));
        all.sort_by_key(|it| (workloads.iter().position(|&name| name == it.workload), it.cache));
        all
    }

    /// Those of these workloads, in their order.
    fn benchmarks_of(&self, workloads: &[&str]) -> Vec<Benchmark<'_>> {
        let all = self.benchmarks();
        let of =
            |workload| all.iter().copied().filter(move |it: &Benchmark| it.workload == workload);
        workloads.iter().copied().flat_map(of).collect()
    }

    /// The allocator of every figure that names no other.
    fn allocator(&self) -> &str {
        &self.allocators[0]
    }

    /// The allocator of ratios to `baseline`, which must be one that it ran under.
    fn allocator_of(&self, baseline: &str) -> &str {
        let ran_under = |allocator: &&String| {
            self.all_subjects().any(|s| s.name == baseline && s.under(allocator).is_some())
        };
        self.allocators.iter().find(ran_under).unwrap_or(&self.allocators[0])
    }

    /// The subjects that held a module under the main allocator.
    fn holders<'a>(&self, module: &'a Module) -> Vec<(&'a SubjectResult, &'a Measurement)> {
        let held = |subject: &'a SubjectResult| Some((subject, subject.under(self.allocator())?));
        module.subjects.iter().filter_map(held).collect()
    }

    fn ratio(&self, metric: Metric, subject: &str, baseline: &str) -> Option<Ratio> {
        Ratio::across(self.modules(), metric, self.allocator_of(baseline), subject, baseline)
    }

    fn ratio_cell(&self, metric: Metric, subject: &str, baseline: &str) -> Cell {
        // A project says once which of its modules were timed.
        let is_sampled = project::is_project(self) && matches!(metric, Metric::Time(_));
        let held = self.modules().iter().filter(|module| !self.holders(module).is_empty());
        let held = held.filter(|module| !is_sampled || project::is_timed(module)).count();
        self.ratio(metric, subject, baseline)
            .map(|ratio| figures::ratio_cell(&ratio, held))
            .unwrap_or_default()
    }

    /// One colour for each layout, and grey for what is not ours.
    fn colour(&self, subject: &str) -> Colour {
        let layouts = distinct(self.variants().map(|(_, layout, _)| layout));
        let layout = self.variants().find(|variant| variant.0 == subject).map(|variant| variant.1);
        layouts.iter().position(|&other| Some(other) == layout).map_or(Colour::GREY, Colour::nth)
    }

    /// Of a project, only the modules that stand out.
    fn for_each_module(&self, blocks: &dyn Fn(&Module) -> Vec<Block>) -> Block {
        self.for_every_module(blocks, &|_| Vec::new())
    }

    /// The same, followed by a project's other modules in brief.
    fn for_every_module(
        &self,
        in_full: &dyn Fn(&Module) -> Vec<Block>,
        in_brief: &dyn Fn(&Module) -> Vec<Block>,
    ) -> Block {
        let featured: Vec<&Module> = project::featured(self).into_iter().map(|it| it.0).collect();
        let mut panels: Vec<Panel> =
            featured.iter().map(|module| Panel::new(&module.name, in_full(module))).collect();
        let is_other = |module: &&Module| featured.iter().all(|it| it.name != module.name);
        let others = self.modules().iter().filter(is_other);
        panels.extend(others.map(|module| Panel::new(&module.name, in_brief(module))));
        Block::choice("Module", panels)
    }
}

/// A table with a row for each subject of a module.
fn subject_table(module: &Module) -> TextTable {
    let names: Vec<&str> = module.subjects.iter().map(|subject| subject.name.as_str()).collect();
    TextTable::of_names("subject", &names)
}

/// A column of a [`subject_table`], with its winner marked.
fn contest(module: &Module, metric: Metric, allocator: &str) -> Vec<Cell> {
    let rivals = module.subjects.iter().map(|subject| metric.under(subject, allocator));
    figures::contest(metric, &rivals.collect::<Vec<_>>(), module.comparisons())
}

fn contest_key() -> String {
    format!(
        "* marks the lowest in its column. Times are medians, and ± is the margin of their ratio to the \
         lowest. {}",
        figures::MARKS
    )
}
