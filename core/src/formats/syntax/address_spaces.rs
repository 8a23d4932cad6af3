//! What the text syntax takes from the data layout: the default address spaces, and the names of
//! others.

#[derive(Default)]
pub(crate) struct AddressSpaces<'a> {
    /// Where functions are, unless they say otherwise.
    pub(crate) program: u32,
    allocas: u32,
    globals: u32,
    named: Vec<(&'a [u8], u32)>,
}

impl<'a> AddressSpaces<'a> {
    /// Fails with the part of the layout that is malformed.
    pub(crate) fn of(layout: &'a [u8]) -> Result<Self, &'a [u8]> {
        let mut spaces = Self::default();
        let number = |digits: &[u8]| {
            str::from_utf8(digits).ok()?.parse::<u32>().ok().filter(|&number| number < 1 << 24)
        };
        for part in layout.split(|&byte| byte == b'-').filter(|_| !layout.is_empty()) {
            let mut pieces = part.split(|&byte| byte == b':');
            let head = pieces.next().unwrap_or_default();
            let mut sizes = |least| {
                pieces.clone().count() >= least && pieces.all(|piece| number(piece).is_some())
            };
            match head {
                [b'P', digits @ ..] => spaces.program = number(digits).ok_or(part)?,
                [b'A', digits @ ..] => spaces.allocas = number(digits).ok_or(part)?,
                [b'G', digits @ ..] => spaces.globals = number(digits).ok_or(part)?,
                [b'p', space @ ..] if sizes(2) => {
                    let space = &space
                        [space.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()..];
                    let (digits, name) = space
                        .split_at(space.iter().take_while(|byte| byte.is_ascii_digit()).count());
                    let space = if digits.is_empty() { 0 } else { number(digits).ok_or(part)? };
                    match name {
                        [] => {}
                        [b'(', name @ .., b')'] => spaces.named.push((name, space)),
                        _ => return Err(part),
                    }
                }
                [b'i' | b'f' | b'v', bits @ ..] if number(bits).is_some() && sizes(1) => {}
                [b'a' | b'n' | b's' | b'S' | b'F', ..] if sizes(0) => {}
                b"e" | b"E" | b"m" | b"ve" => {}
                _ => return Err(part),
            }
        }
        Ok(spaces)
    }

    /// The number for `addrspace("A")` and the like.
    pub(crate) fn by_name(&self, name: &[u8]) -> Option<u32> {
        match name {
            b"P" => Some(self.program),
            b"A" => Some(self.allocas),
            b"G" => Some(self.globals),
            _ => self.named.iter().find(|entry| entry.0 == name).map(|entry| entry.1),
        }
    }
}
