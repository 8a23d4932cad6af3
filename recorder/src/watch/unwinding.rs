//! Follows call stacks by the tables that compilers write for exceptions.

use gimli::{
    BaseAddresses, CfaRule, EhFrame, EhFrameHdr, NativeEndian, Register, RegisterRule,
    UnwindContext, UnwindSection, UnwindTableRow, X86_64,
};
use iced_x86::Register::{RBP, RSP};
use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic};

use super::module::Module;
use super::process::{AddressSpace, Loaded, Sleeper};
use super::wire::{Registers, Rule};
use crate::LiveFrame;

const MOST_LIVE_FRAMES: usize = 100_000;
/// Those that a call preserves.
const CALLEE_SAVED: [Register; 6] =
    [X86_64::RBX, X86_64::RBP, X86_64::R12, X86_64::R13, X86_64::R14, X86_64::R15];

/// With the address at which its function begins.
fn row(module: &Module, address: u64) -> Option<(UnwindTableRow<usize>, u64)> {
    let bases = BaseAddresses::default()
        .set_eh_frame(module.eh_frame.start)
        .set_eh_frame_hdr(module.eh_frame_hdr.start);
    let frames = EhFrame::new(module.bytes_of(&module.eh_frame), NativeEndian);
    let index = EhFrameHdr::new(module.bytes_of(&module.eh_frame_hdr), NativeEndian);
    let index = index.parse(&bases, 8).ok()?;
    let function =
        index.table()?.fde_for_address(&frames, &bases, address, EhFrame::cie_from_offset).ok()?;
    let mut context = UnwindContext::new();
    let row = function.unwind_info_for_address(&frames, &bases, &mut context, address).ok()?;
    // The outermost frame has no return address, and a signal's has it elsewhere.
    (row.register(X86_64::RA) == Some(RegisterRule::Offset(-8)))
        .then(|| (row.clone(), function.initial_address()))
}

/// How far above `rsp` a function keeps `rbp`, going by what its prologue pushes and subtracts.
///
/// The kernel tells only the stack pointer of a thread that sleeps, and Rust's standard library
/// finds its frames by `rbp`.
fn frame_pointer_offset(module: &Module, function: u64) -> Option<u64> {
    const LONGEST_PROLOGUE: usize = 200;
    let code = Decoder::new(64, module.bytes_from(function), DecoderOptions::NONE);
    let writes = |it: &Instruction, register| it.op_count() > 0 && it.op0_register() == register;
    let sets_frame_pointer = |it: &Instruction| {
        it.mnemonic() == Mnemonic::Mov && writes(it, RBP) && it.op1_register() == RSP
    };
    let mut prologue = code.into_iter().take(LONGEST_PROLOGUE);
    prologue.find(sets_frame_pointer)?;
    let mut offset = 0;
    for instruction in prologue.take_while(|it| it.near_branch_target() == 0) {
        match instruction.mnemonic() {
            Mnemonic::Push => offset += 8,
            Mnemonic::Sub if writes(&instruction, RSP) => {
                offset += instruction.try_immediate(1).ok()?
            }
            Mnemonic::Call | Mnemonic::Ret => break,
            _ if writes(&instruction, RSP) => return None,
            _ => {}
        }
    }
    Some(offset)
}

/// For the preloaded library, and the call at this address of the file.
pub(super) fn rule(module: &Module, call: u64) -> Option<Rule> {
    let (row, _) = row(module, call)?;
    let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else { return None };
    let saved_rbp = match row.register(X86_64::RBP) {
        Some(RegisterRule::Offset(offset)) => offset.checked_neg()?.try_into().ok()?,
        None | Some(RegisterRule::SameValue) => 0,
        _ => return None,
    };
    let is_from_rbp = register == X86_64::RBP;
    let cfa_offset = offset.try_into().ok().filter(|_| is_from_rbp || register == X86_64::RSP)?;
    Some(Rule { cfa_offset, is_from_rbp, saved_rbp, is_plumbing: false })
}

/// Where a thread is, and what is known of its registers there.
#[derive(Clone, Copy)]
pub(super) struct Context {
    rip: u64,
    registers: [Option<u64>; 16],
}

impl Context {
    fn new(rip: u64, known: &[(Register, u64)]) -> Self {
        let mut registers = [None; 16];
        for &(register, value) in known {
            registers[usize::from(register.0)] = Some(value);
        }
        Self { rip, registers }
    }

    fn get(&self, register: Register) -> Option<u64> {
        *self.registers.get(usize::from(register.0))?
    }

    pub(super) fn stack_pointer(&self) -> u64 {
        self.get(X86_64::RSP).unwrap_or(0)
    }

    fn caller(&self, loaded: &Loaded, word_at: &impl Fn(u64) -> Option<u64>) -> Option<Self> {
        let (row, function) = row(&loaded.module, self.call(loaded))?;
        let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else { return None };
        let from_prologue = || {
            let offset = frame_pointer_offset(&loaded.module, function)?;
            self.stack_pointer().checked_add(offset).filter(|_| register == X86_64::RBP)
        };
        let cfa = self.get(register).or_else(from_prologue)?.checked_add_signed(offset)?;
        let mut caller = Self::new(word_at(cfa.checked_sub(8)?)?, &[(X86_64::RSP, cfa)]);
        for register in CALLEE_SAVED {
            caller.registers[usize::from(register.0)] = match row.register(register) {
                Some(RegisterRule::Offset(offset)) => word_at(cfa.wrapping_add_signed(offset)),
                None | Some(RegisterRule::SameValue) => self.get(register),
                _ => None,
            };
        }
        (cfa > self.stack_pointer()).then_some(caller)
    }

    /// A return address may be the first of the next function, so this is the one before.
    fn call(&self, loaded: &Loaded) -> u64 {
        self.rip.wrapping_sub(loaded.bias).wrapping_sub(1)
    }
}

impl From<Registers> for Context {
    fn from(Registers { r15, r14, r13, r12, rbx, rbp, rip, rsp }: Registers) -> Self {
        let saved = CALLEE_SAVED.into_iter().zip([rbx, rbp, r12, r13, r14, r15]);
        Self::new(rip, &saved.chain([(X86_64::RSP, rsp)]).collect::<Vec<_>>())
    }
}

impl From<Sleeper> for Context {
    fn from(Sleeper { rip, rsp }: Sleeper) -> Self {
        Self::new(rip, &[(X86_64::RSP, rsp)])
    }
}

/// The frames of one thread that are in these files.
pub(super) fn live_frames(
    mut context: Context,
    space: &AddressSpace,
    files: &[&Loaded],
    word_at: &impl Fn(u64) -> Option<u64>,
) -> Vec<LiveFrame> {
    let mut frames = Vec::new();
    while frames.len() < MOST_LIVE_FRAMES
        && let Some(loaded) = space.module_at(context.rip)
        && let Some(caller) = context.caller(loaded, word_at)
    {
        if files.iter().any(|file| file.addresses() == loaded.addresses()) {
            frames.push(LiveFrame {
                address: context.rip.wrapping_sub(1),
                extent: context.stack_pointer()..caller.stack_pointer(),
                registers: context.registers,
            });
        }
        context = caller;
    }
    frames
}
