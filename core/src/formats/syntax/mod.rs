//! What the reader and the printer of the text form must agree on.

mod address_spaces;

pub(super) use address_spaces::AddressSpaces;

/// Whether the byte may stand in a name without quotes.
#[inline]
pub(super) const fn is_name_byte(byte: u8) -> bool {
    const NAME_BYTES: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0_u8;
        while byte.is_ascii() {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_' | b'$');
            byte += 1;
        }
        table
    };
    NAME_BYTES[byte as usize]
}
