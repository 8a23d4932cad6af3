//! Bounds on the work. Reaching one costs precision, never soundness.

/// Cells that are known at one point.
pub(super) const CELLS: usize = 256;

/// Objects that cross one call, in either direction.
pub(super) const OBJECTS: usize = 32;

/// Cells that cross one call, in either direction.
pub(super) const CELLS_ACROSS_CALL: usize = 96;

/// Fields of a struct or an array that is followed as a value.
pub(super) const FIELDS: usize = 4;

/// Aliases and constant expressions on the way to a global.
pub(super) const CONSTANT_DEPTH: usize = 32;

/// Uses that are looked at to show that a function's address goes nowhere.
pub(super) const IDLE_USES: usize = 32;

/// Parameters among which the one that takes such an address is looked for.
pub(super) const IDLE_PARAMETERS: usize = 64;

/// Bytes of a constant whose copy is followed.
pub(super) const CONSTANT_COPY: u64 = 256;

/// Calls within one another. The analysis recurses once for each.
pub(super) const CALL_DEPTH: usize = 40;

/// Unfinished runs of one function, before it is told only how its arguments alias.
pub(super) const ACTIVE_RUNS: usize = 3;

/// Guesses at what a recursive call does.
pub(super) const GUESSES: usize = 4;

/// How many times over one run may go through its function before the loops must have settled.
pub(super) const SWEEPS: usize = 24;

/// Rounds of the pass. Another follows only if one left a function with no unknown caller.
pub(super) const ROUNDS: usize = 4;

/// Analyses in one round that may believe replaceable bodies. The last believes none behind an
/// indirect call.
pub(super) const ATTEMPTS: usize = 4;

/// Steps that calls may be followed for with no thought of thrift. A small program needs no more.
pub(super) const FREE_STEPS: usize = 1_000_000;

/// After those, the runs that one function gets at each level of detail.
pub(super) const RUNS: usize = 8;

/// A short function, such as a constructor, gets more runs: as many as make up these steps.
pub(super) const SHORT_RUNS_STEPS: usize = 2000;

/// Steps for each instruction of the module, after which no new call is followed.
pub(super) const STEPS_PER_INSTRUCTION: usize = 12;

/// Paths whose different pointers may get one new name where they meet. The work is their square.
pub(super) const MERGED_PATHS: usize = 256;

/// Bytes of what is known of memory at one point. Every edge copies them.
pub(super) const STATE_BYTES: usize = 32 << 10;

/// Bytes on the edges of all unfinished runs. The run that would pass it is given up.
pub(super) const EDGE_BYTES: usize = 128 << 20;

/// Bytes that finished runs may keep in any module, before no new call is followed.
pub(super) const FREE_RECORD_BYTES: usize = 128 << 20;

/// And more of them for each instruction of the module.
pub(super) const RECORD_BYTES_PER_INSTRUCTION: usize = 256;

/// Slots, blocks, edges and calls that runs may set up for each step that they are allowed.
pub(super) const SET_UP_PER_STEP: usize = 4;
