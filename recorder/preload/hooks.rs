//! What happens at each call of an allocator.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::lanes::{self, Held};
use crate::shadow::{self, Block};
use crate::wire::shadow::LEAST_ALIGNMENT;
use crate::wire::{Hook, Registers, effect};
use crate::{peak, stacks};

/// A wrapper around an allocator may keep so many bytes of its own before each block.
const LARGEST_HEADER: u64 = 64;

pub(crate) static UNWATCHED_CALLS: AtomicU64 = AtomicU64::new(0);
pub(crate) static HAS_WATCHED_CALL: AtomicBool = AtomicBool::new(false);

type Arguments = [u64; 4];

/// Each stands in for the functions that have one [`effect`].
type StandIn = extern "C" fn(u64, u64, u64, u64, &Registers, &Hook) -> u64;

/// By the numbers of the effects.
pub(crate) static STAND_INS: [StandIn; 5] = [
    stand_in::<{ effect::ALLOCATE }>,
    stand_in::<{ effect::FREE }>,
    stand_in::<{ effect::RESIZE }>,
    stand_in::<{ effect::ALLOCATE_INTO }>,
    stand_in::<{ effect::DELEGATE }>,
];

extern "C" fn stand_in<const EFFECT: u64>(
    first: u64,
    second: u64,
    third: u64,
    fourth: u64,
    caller: &Registers,
    hook: &Hook,
) -> u64 {
    let arguments = [first, second, third, fourth];
    if EFFECT == effect::DELEGATE {
        return check_delegation(hook, arguments);
    }
    let Some(mut lane) = lanes::enter() else { return original(hook, arguments) };
    match EFFECT {
        effect::FREE => {
            if let Some(block) = shadow::get(first) {
                peak::before_free(&mut lane, block, caller);
                shadow::remove(block);
                lane.share.free(block.size);
            }
            original(hook, arguments)
        }
        effect::RESIZE => resize(&mut lane, hook, arguments, caller),
        _ => {
            let size = size(hook, arguments);
            let result = original(hook, arguments);
            let address = match EFFECT {
                effect::ALLOCATE => result,
                // SAFETY: the function has just written there.
                _ if result as u32 == 0 => unsafe { *(first as *const u64) },
                _ => 0,
            };
            if address != 0 {
                add(&mut lane, address, size, 0, hook, caller);
            }
            result
        }
    }
}

#[inline]
fn original(hook: &Hook, [first, second, third, fourth]: Arguments) -> u64 {
    // SAFETY: irweigh watches only functions of up to four words. One that takes fewer, or returns
    // nothing, does not mind the other registers.
    let function: extern "C" fn(u64, u64, u64, u64) -> u64 =
        unsafe { std::mem::transmute(hook.original as *const ()) };
    function(first, second, third, fourth)
}

#[inline]
fn size(hook: &Hook, arguments: Arguments) -> u64 {
    if hook.factors == 1 {
        return hook.unit.wrapping_mul(arguments[0]);
    }
    let factor = |index: usize| if hook.factors >> index & 1 == 1 { arguments[index] } else { 1 };
    (0..arguments.len()).map(factor).fold(hook.unit, u64::wrapping_mul)
}

#[inline(always)]
fn add(lane: &mut Held, address: u64, size: u64, replaced: u64, hook: &Hook, caller: &Registers) {
    shadow::insert(Block { address, size, stack: stacks::number(caller, hook.allocator) });
    peak::after_allocation(lane, size as i64 - replaced as i64, caller);
}

fn resize(lane: &mut Held, hook: &Hook, arguments: Arguments, caller: &Registers) -> u64 {
    let size = size(hook, arguments);
    let old = shadow::get(arguments[0]);
    // Another thread may be given the old address before this call returns.
    if let Some(old) = old {
        if old.size > size {
            peak::before_shrinking(lane, old.size - size, caller);
        }
        shadow::remove(old);
    }
    let address = original(hook, arguments);
    match old {
        _ if address != 0 => add(lane, address, size, old.map_or(0, |old| old.size), hook, caller),
        Some(old) if size == 0 => lane.share.free(old.size),
        Some(old) => shadow::insert(old),
        None => {}
    }
    address
}

/// Counts a block of Rust's global allocator that no watched allocator made.
fn check_delegation(hook: &Hook, arguments: Arguments) -> u64 {
    let address = original(hook, arguments);
    let [size, align, ..] = arguments;
    let mut headers = (0..=LARGEST_HEADER).step_by(LEAST_ALIGNMENT as usize).chain([align]);
    let holds_it = |header: u64| {
        shadow::get(address.wrapping_sub(header)).is_some_and(|block| block.size >= header + size)
    };
    if headers.any(holds_it) {
        if !HAS_WATCHED_CALL.load(Relaxed) {
            HAS_WATCHED_CALL.store(true, Relaxed);
        }
    // A signal's handler may allocate while its thread is in the allocator.
    } else if address != 0 && lanes::enter().is_some() {
        UNWATCHED_CALLS.fetch_add(1, Relaxed);
    }
    address
}
