//! Call stacks, each kept once.
//!
//! A stack is followed by one cached [`Rule`] for each frame, which is far quicker than reading the
//! program's unwinding tables each time. It ends after a few frames that are not plumbing, so
//! recursion does not make every stack different.

use std::io;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::table::{Table, mix};
use crate::wire::shadow::MOST_STACKS;
use crate::wire::{Frozen, MOST_FRAMES, Registers, Rule, Stack, Words, ask};
use crate::{channel, memory};

const OWN_FRAMES: u32 = 2;
/// A frame is never larger. A stack that seems to have one has been misread.
const LARGEST_FRAME: u64 = 64 << 20;
/// A stack without frames, for when there is no room for more.
const UNKNOWN: u32 = 1;

static RULES: Table = Table::new();
/// By a hash of 64 bits, which no two of a million stacks are expected to share.
static NUMBERS: Table = Table::new();
static STACKS: AtomicU64 = AtomicU64::new(0);
static COUNT: AtomicU64 = AtomicU64::new(UNKNOWN as u64 + 1);

pub(crate) fn start() -> io::Result<()> {
    STACKS.store(memory::take(MOST_STACKS * size_of::<Stack>() as u64)?, Relaxed);
    Ok(())
}

pub(crate) fn describe(frozen: &mut Frozen) {
    frozen.stacks = STACKS.load(Relaxed);
    frozen.stack_count = COUNT.load(Relaxed).min(MOST_STACKS);
}

/// The number of the stack from which the program called this allocator.
#[inline(always)]
pub(crate) fn number(caller: &Registers, allocator: u64) -> u32 {
    let unloads = channel::UNLOADS.load(Relaxed);
    let mut frames = [MaybeUninit::uninit(); MOST_FRAMES];
    let mut length = 0;
    let mut own_frames = 0;
    let mut hash = allocator;
    let Registers { mut rip, mut rsp, mut rbp, .. } = *caller;
    while rip != 0 {
        frames[length].write(rip);
        length += 1;
        hash = mix(hash.rotate_left(32) ^ rip);

        let key = rip ^ unloads << 48;
        let rule = Rule::unpack(match RULES.get(key) {
            0 => ask_for_rule(rip, key),
            packed => packed,
        });
        own_frames += u32::from(!rule.is_plumbing);
        if own_frames == OWN_FRAMES || length == MOST_FRAMES {
            break;
        }
        let cfa = if rule.is_from_rbp { rbp } else { rsp }.wrapping_add(rule.cfa_offset.into());
        if !(8..LARGEST_FRAME).contains(&cfa.wrapping_sub(rsp)) {
            break;
        }
        // SAFETY: the program's own tables say that these words are in the frame, which is live.
        unsafe {
            rip = ((cfa - 8) as *const u64).read_unaligned();
            if rule.saved_rbp != 0 {
                rbp = ((cfa - u64::from(rule.saved_rbp)) as *const u64).read_unaligned();
            }
        }
        rsp = cfa;
    }
    match NUMBERS.get(hash | 1) {
        // SAFETY: so many were written.
        0 => add(hash | 1, allocator, unsafe { frames[..length].assume_init_ref() }),
        number => number as u32,
    }
}

#[cold]
fn ask_for_rule(address: u64, key: u64) -> u64 {
    let answer = channel::request(ask::RULE, address, |stream| u64::receive(stream));
    let packed = answer.unwrap_or(Rule::END.pack());
    RULES.insert(key, packed);
    packed
}

#[cold]
fn add(hash: u64, allocator: u64, frames: &[u64]) -> u32 {
    let number = COUNT.fetch_add(1, Relaxed);
    if number >= MOST_STACKS {
        return UNKNOWN;
    }
    // SAFETY: the array has so many, and no other thread has this number.
    let stack = unsafe { &mut *(STACKS.load(Relaxed) as *mut Stack).add(number as usize) };
    stack.allocator = allocator;
    stack.length = frames.len() as u64;
    stack.frames[..frames.len()].copy_from_slice(frames);
    NUMBERS.insert(hash, number);
    number as u32
}
