//! Writes bitcode that no LLVM would, with unabbreviated records only.

const ID_WIDTH: u32 = 4;

pub(crate) enum Item {
    Record(u64, Vec<u64>),
    Block(u64, Vec<Item>),
}

/// A file whose module has these items after its version.
pub(crate) fn bitcode(producer: &str, items: Vec<Item>) -> Vec<u8> {
    let name = Item::Record(1, producer.bytes().map(u64::from).collect());
    let module = [Item::Record(1, vec![2])].into_iter().chain(items).collect();
    let mut writer = Writer { bytes: b"BC\xc0\xde".to_vec(), bits: 32 };
    for block in [Item::Block(13, vec![name]), Item::Block(8, module), Item::Block(23, vec![])] {
        writer.item(2, &block);
    }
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

    fn item(&mut self, id_width: u32, item: &Item) {
        match item {
            Item::Record(code, fields) => {
                self.fixed(id_width, 3);
                for &number in [*code, fields.len() as u64].iter().chain(fields) {
                    self.vbr(6, number);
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
