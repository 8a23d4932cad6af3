//! Leads the calls of a function elsewhere, and still lets it be run.
//!
//! The function's first instructions are replaced by a jump to a trampoline. They are moved to the
//! trampoline's end, where a jump back follows them. A jump reaches 2 GB, so the trampolines of a
//! module lie near it.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use iced_x86::{
    BlockEncoder, BlockEncoderOptions, Code, Decoder, DecoderOptions, Instruction,
    InstructionBlock, MemoryOperand, Mnemonic, Register,
};

use super::process::Loaded;
use super::wire::{Hook, Words};

const BITNESS: u32 = 64;
const JUMP_BYTES: u64 = 5;
/// The room for one trampoline, and for each of its parts.
pub(super) const TRAMPOLINE_BYTES: u64 = 256;
const HOOK_OFFSET: u64 = 8;
const CODE_OFFSET: u64 = 64;
const ORIGINAL_OFFSET: u64 = 128;

/// What the library is to do at a call.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    /// Call the function itself, and note what it does.
    Allocator(Hook),
    /// Note this moment, and then let the function run.
    Moment(u64),
}

pub(super) struct Detour {
    /// For the function's start.
    pub(super) jump: Vec<u8>,
    pub(super) trampoline: Vec<u8>,
}

/// `function` has the addresses of the file. `entry` is the library's for this purpose, and `at` is
/// where the trampoline will be.
pub(super) fn make(
    loaded: &Loaded,
    function: &Range<u64>,
    purpose: Purpose,
    entry: u64,
    at: u64,
) -> Result<Detour> {
    let start = function.start.wrapping_add(loaded.bias);
    let end = function.end.wrapping_add(loaded.bias);
    let mut moved = first_instructions(loaded.module.bytes_from(function.start), start..end)?;
    let rest = moved.last().map_or(start, Instruction::next_ip);
    moved.push(jump_to(rest)?);

    let near = |address: u64| MemoryOperand::with_base_displ(Register::RIP, address as i64);
    let original = at + ORIGINAL_OFFSET;
    let mut trampoline = vec![0; TRAMPOLINE_BYTES as usize];
    let mut put = |offset: u64, bytes: &[u8]| {
        let room = trampoline[offset as usize..].get_mut(..bytes.len());
        room.map(|room| room.copy_from_slice(bytes)).context("its first instructions are too long")
    };
    put(0, &entry.to_ne_bytes())?;
    let code = match purpose {
        Purpose::Allocator(hook) => {
            put(HOOK_OFFSET, Hook { original, ..hook }.bytes_mut())?;
            vec![
                Instruction::with2(Code::Lea_r64_m, Register::R9, near(at + HOOK_OFFSET))?,
                Instruction::with1(Code::Jmp_rm64, near(at))?,
            ]
        }
        Purpose::Moment(moment) => {
            let above = MemoryOperand::with_base_displ(Register::RSP, 8);
            vec![
                Instruction::with1(Code::Pushq_imm32, i32::try_from(moment)?)?,
                Instruction::with1(Code::Call_rm64, near(at))?,
                Instruction::with2(Code::Lea_r64_m, Register::RSP, above)?,
                jump_to(original)?,
            ]
        }
    };
    put(CODE_OFFSET, &encode(&code, at + CODE_OFFSET)?)?;
    put(ORIGINAL_OFFSET, &encode(&moved, original)?)?;

    let jump = encode(&[jump_to(at + CODE_OFFSET)?], start)?;
    ensure!(jump.len() as u64 <= JUMP_BYTES, "there is no free memory near it");
    Ok(Detour { jump, trampoline })
}

/// Those that a jump would overwrite. After a very short function, that may be padding.
fn first_instructions(code: &[u8], function: Range<u64>) -> Result<Vec<Instruction>> {
    let decode = || Decoder::with_ip(BITNESS, code, function.start, DecoderOptions::NONE);
    let overwritten = function.start..function.start + JUMP_BYTES;
    let first: Vec<Instruction> =
        decode().into_iter().take_while(|it| overwritten.contains(&it.ip())).collect();
    for instruction in &first {
        ensure!(!instruction.is_invalid(), "it begins with an instruction that is not known");
        let is_padding = matches!(instruction.mnemonic(), Mnemonic::Nop | Mnemonic::Int3);
        ensure!(function.contains(&instruction.ip()) || is_padding, "it is shorter than a jump");
    }
    let mut all = decode().into_iter().take_while(|it| function.contains(&it.ip()));
    let leads_into_jump = |instruction: Instruction| {
        let target = instruction.near_branch_target();
        overwritten.contains(&target) && target != function.start
    };
    ensure!(!all.any(leads_into_jump), "a loop begins within its first bytes");
    Ok(first)
}

fn jump_to(address: u64) -> Result<Instruction> {
    Ok(Instruction::with_branch(Code::Jmp_rel32_64, address)?)
}

fn encode(instructions: &[Instruction], at: u64) -> Result<Vec<u8>> {
    let block = InstructionBlock::new(instructions, at);
    Ok(BlockEncoder::encode(BITNESS, block, BlockEncoderOptions::NONE)?.code_buffer)
}
