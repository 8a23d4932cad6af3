//! Writes bitcode that no LLVM would.

const ID_WIDTH: u32 = 4;

#[derive(Clone)]
pub(crate) enum Item {
    Record(u64, Vec<u64>),
    Block(u64, Vec<Item>),
    Abbreviation(Vec<Operand>),
    /// A record by the id of an abbreviation of literals, and of a blob if there are any bytes.
    Abbreviated(u64, Vec<u8>),
}

#[derive(Clone, Copy)]
pub(crate) enum Operand {
    Literal(u64),
    Byte,
    Array,
    Blob,
}

/// A record of these fields and then the text.
pub(crate) fn with_text(code: u64, fields: &[u64], text: &str) -> Item {
    Item::Record(code, fields.iter().copied().chain(text.bytes().map(u64::from)).collect())
}

pub(crate) fn producer(name: &str) -> Item {
    Item::Block(13, vec![with_text(1, &[], name)])
}

/// A file whose module has these items after its version. Its table of names is `abc`.
pub(crate) fn bitcode(name: &str, items: Vec<Item>) -> Vec<u8> {
    let module = [Item::Record(1, vec![2])].into_iter().chain(items).collect();
    let blob = Item::Abbreviation(vec![Operand::Literal(1), Operand::Blob]);
    let names = Item::Block(23, vec![blob, Item::Abbreviated(4, b"abc".to_vec())]);
    file(vec![producer(name), Item::Block(8, module), names])
}

pub(crate) fn file(blocks: Vec<Item>) -> Vec<u8> {
    let mut writer = Writer { bytes: b"BC\xc0\xde".to_vec(), bits: 32 };
    blocks.iter().for_each(|block| writer.item(2, block));
    writer.bytes
}

struct Writer {
    bytes: Vec<u8>,
    bits: usize,
}

impl Writer {
    fn fixed(&mut self, width: u32, value: u64) {
        for bit in 0..width {
            if self.bits.is_multiple_of(8) {
                self.bytes.push(0);
            }
            self.bytes[self.bits / 8] |= ((value >> bit & 1) as u8) << (self.bits % 8);
            self.bits += 1;
        }
    }

    fn vbr(&mut self, width: u32, mut value: u64) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(width, value | more);
            value >>= width - 1;
        }
        self.fixed(width, value);
    }

    fn align(&mut self) {
        self.fixed((self.bits.next_multiple_of(32) - self.bits) as u32, 0);
    }

    fn operand(&mut self, operand: Operand) {
        self.fixed(1, matches!(operand, Operand::Literal(_)).into());
        match operand {
            Operand::Literal(value) => self.vbr(8, value),
            Operand::Byte => {
                self.fixed(3, 1);
                self.vbr(5, 8);
            }
            Operand::Array => self.fixed(3, 3),
            Operand::Blob => self.fixed(3, 5),
        }
    }

    fn item(&mut self, id_width: u32, item: &Item) {
        match item {
            Item::Record(code, fields) => {
                self.fixed(id_width, 3);
                for &number in [*code, fields.len() as u64].iter().chain(fields) {
                    self.vbr(6, number);
                }
            }
            Item::Abbreviation(operands) => {
                self.fixed(id_width, 2);
                self.vbr(5, operands.len() as u64);
                operands.iter().for_each(|&operand| self.operand(operand));
            }
            Item::Abbreviated(id, blob) => {
                self.fixed(id_width, *id);
                if !blob.is_empty() {
                    self.vbr(6, blob.len() as u64);
                    self.align();
                    blob.iter().for_each(|&byte| self.fixed(8, byte.into()));
                    self.align();
                }
            }
            Item::Block(id, items) => {
                self.fixed(id_width, 1);
                self.vbr(8, *id);
                self.vbr(4, ID_WIDTH.into());
                self.align();
                self.fixed(32, 0);
                let start = self.bytes.len();
                items.iter().for_each(|item| self.item(ID_WIDTH, item));
                self.fixed(ID_WIDTH, 0);
                self.align();
                let words = (self.bytes.len() - start) as u32 / 4;
                self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
            }
        }
    }
}
