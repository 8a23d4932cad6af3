//! Where the trampolines lead. Each entry lays out the caller's [`Registers`] on the stack, and
//! describes its frame, so that irweigh can unwind a thread that waits here.

use std::arch::global_asm;

#[cfg(doc)]
use crate::wire::Registers;
use crate::wire::{Entries, Hook};
use crate::{hooks, moments};

global_asm!(
    ".macro save register",
    "    push \\register",
    "    .cfi_adjust_cfa_offset 8",
    "    .cfi_rel_offset \\register, 0",
    ".endm",
    ".macro restore register",
    "    pop \\register",
    "    .cfi_adjust_cfa_offset -8",
    ".endm",
    // Given how far above the stack pointer the return address is, it pushes 64 bytes.
    ".macro push_registers distance",
    "    lea r11, [rsp + \\distance + 8]",
    "    push r11",
    "    push [r11 - 8]",
    "    .cfi_adjust_cfa_offset 16",
    "    .irp register, rbp, rbx, r12, r13, r14, r15",
    "        save \\register",
    "    .endr",
    ".endm",
    //
    // It is jumped to with up to four arguments, and the function's `Hook` in r9.
    ".globl irweigh_allocator_entry",
    ".hidden irweigh_allocator_entry",
    "irweigh_allocator_entry:",
    "    .cfi_startproc",
    "    push_registers 0",
    "    mov r8, rsp",
    "    push r8",
    "    .cfi_adjust_cfa_offset 8",
    "    mov rax, [r9 + {effect}]",
    "    lea r11, [rip + {stand_ins}]",
    "    call [r11 + 8 * rax]",
    "    add rsp, 72",
    "    .cfi_adjust_cfa_offset -72",
    "    ret",
    "    .cfi_endproc",
    //
    // It is called at the start of any function, after a push of the moment, and keeps every
    // register that may hold an argument.
    ".globl irweigh_moment_entry",
    ".hidden irweigh_moment_entry",
    "irweigh_moment_entry:",
    "    .cfi_startproc",
    "    .cfi_def_cfa_offset 24",
    "    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
    "        save \\register",
    "    .endr",
    "    push_registers 88",
    "    mov rdx, rdi",
    "    mov rdi, [rsp + 144]",
    "    mov rsi, rsp",
    "    mov rbx, rsp",
    "    .cfi_def_cfa_register rbx",
    "    sub rsp, 512",
    "    and rsp, -16",
    "    fxsave [rsp]",
    "    call {moment}",
    "    fxrstor [rsp]",
    "    lea rsp, [rbx + 64]",
    "    mov rbx, [rbx + 32]",
    "    .cfi_def_cfa rsp, 96",
    "    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax",
    "        restore \\register",
    "    .endr",
    "    ret",
    "    .cfi_endproc",
    effect = const std::mem::offset_of!(Hook, effect),
    stand_ins = sym hooks::STAND_INS,
    moment = sym moments::reach,
);

unsafe extern "C" {
    fn irweigh_allocator_entry();
    fn irweigh_moment_entry();
}

pub(crate) fn addresses() -> Entries {
    Entries {
        allocator: irweigh_allocator_entry as *const () as u64,
        moment: irweigh_moment_entry as *const () as u64,
    }
}
