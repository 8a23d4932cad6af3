//! Where a module's bytes are, found by walking its structures.
//!
//! Every heap block is listed by exactly one row, and every requested byte is counted by exactly
//! one row, but not always the same one: operands that share a block with their instruction, and
//! nodes that share an arena, count their own bytes and list no block. The allocator's rounding
//! and headers go to the row that lists the block.

#[cfg(feature = "protocol")]
use crate::json::is_default;

/// The part of a module that a row belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "protocol", serde(rename_all = "snake_case"))]
pub enum Group {
    /// Value nodes with their slots and side tables. Counts towards bytes per value.
    Values,
    /// Operands and use lists. Counts towards bytes per value.
    Uses,
    /// Types.
    Types,
    /// Attribute sets and lists.
    Attributes,
    /// Metadata nodes and attachments.
    Metadata,
    /// Debug records.
    DebugRecords,
    /// Names and other strings.
    Names,
    /// Uniquing tables.
    Tables,
    /// Anything else.
    #[default]
    #[cfg_attr(feature = "protocol", serde(other))]
    Other,
}

/// One bar of a row's histogram: heap blocks of one requested size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Blocks {
    /// Requested bytes of each block.
    pub size: u64,
    /// How many blocks.
    pub count: u64,
    /// How many uses lie inside each block.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub uses: u64,
    /// How many of the row's nodes each block has room for, when that is not one.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub nodes: Option<u64>,
}

/// What a row's bytes are spent on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Split {
    /// Data.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub fields: u64,
    /// Gaps left by alignment, or by an enum's largest variant.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub padding: u64,
    /// Vtable pointers.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub vtable: u64,
    /// Keys that a table holds although the node holds them too.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub duplicated_keys: u64,
    /// Capacity that holds nothing yet.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub spare: u64,
    /// What the allocator adds to the requested sizes: its rounding and its headers.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub rounding: u64,
}

impl Split {
    /// Everything but the rounding.
    pub fn requested(&self) -> u64 {
        self.fields + self.padding + self.vtable + self.duplicated_keys + self.spare
    }
}

/// How full a table is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Occupancy {
    /// Entries held.
    pub entries: u64,
    /// Buckets or key slots allocated.
    pub slots: u64,
}

/// One kind of node, or one store.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Row {
    /// Unique within a ledger.
    pub name: String,
    /// How many nodes or entries.
    pub count: u64,
    /// Bytes with the allocator's rounding and headers.
    pub bytes: u64,
    /// Bytes as they were asked for.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub requested_bytes: u64,
    /// The part of the module.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub group: Group,
    /// The families of kinds that this one is in, such as `value` and `instruction`. The row of
    /// the uses is in the family `use`.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub families: Vec<String>,
    /// The heap blocks that this row owns, by size.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub blocks: Vec<Blocks>,
    /// How many operands lie in the nodes' blocks and count in this row, where that is known.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub operands: Option<u64>,
    /// Whether the nodes lie side by side in an arena.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub in_arena: bool,
    /// For a table, how full it is.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub occupancy: Option<Occupancy>,
    /// What the bytes are spent on.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub split: Split,
    /// Whether the row was inferred, such as by following pointers, and not read from a structure.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub inferred: bool,
    /// For a row that serves several kinds, what it holds for each.
    #[cfg_attr(feature = "protocol", serde(default, skip_serializing_if = "is_default"))]
    pub parts: Vec<RowPart>,
}

/// What a [`Row`] holds for one kind, such as the operands of all calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RowPart {
    /// The kind's.
    pub name: String,
    /// Its share of the row's count.
    pub count: u64,
    /// Its share of the row's requested bytes.
    pub requested_bytes: u64,
}

impl Row {
    /// Lists `count` heap blocks of `size` bytes with `uses` uses in each. Counts no bytes: the
    /// caller says in [`Row::split`] what they hold.
    pub fn add_blocks(&mut self, size: usize, count: usize, uses: usize) {
        let size = size as u64;
        let count = count as u64;
        let uses = uses as u64;
        self.add_bar(Blocks { size, count, uses, nodes: None });
    }

    /// Counts a vector's elements as this row's nodes, and lists its block with the number of
    /// nodes that it has room for.
    pub fn add_nodes<T>(&mut self, nodes: &Vec<T>) {
        let len = nodes.len() as u64;
        let capacity = nodes.capacity() as u64;
        let each = size_of::<T>() as u64;
        self.count += len;
        self.split.fields += len * each;
        self.split.spare += (capacity - len) * each;
        self.add_bar(Blocks { size: capacity * each, count: 1, uses: 0, nodes: Some(capacity) });
    }

    fn add_bar(&mut self, new: Blocks) {
        if new.size == 0 || new.count == 0 {
            return;
        }
        let shape = |bar: &Blocks| (bar.size, bar.uses, bar.nodes);
        match self.blocks.binary_search_by_key(&shape(&new), shape) {
            Ok(at) => self.blocks[at].count += new.count,
            Err(at) => self.blocks.insert(at, new),
        }
    }

    /// Lists a vector's block, and counts its elements as fields and the rest as spare.
    pub fn add_vec<T>(&mut self, vec: &Vec<T>) {
        self.add_arena(vec);
        self.split.fields += size_of_val(vec.as_slice()) as u64;
    }

    /// Lists a vector's block and counts its spare capacity. Other rows count its elements.
    pub fn add_arena<T>(&mut self, vec: &Vec<T>) {
        self.add_blocks(vec.capacity() * size_of::<T>(), 1, 0);
        self.split.spare += ((vec.capacity() - vec.len()) * size_of::<T>()) as u64;
    }

    /// How many blocks it lists.
    pub fn block_count(&self) -> u64 {
        self.blocks.iter().map(|bar| bar.count).fold(0, u64::saturating_add)
    }

    /// What an allocator adds to those blocks, if it spends `footprint` on a request.
    pub fn overhead(&self, footprint: impl Fn(u64) -> u64) -> u64 {
        let of_bar =
            |bar: &Blocks| footprint(bar.size).saturating_sub(bar.size).saturating_mul(bar.count);
        self.blocks.iter().map(of_bar).fold(0, u64::saturating_add)
    }

    /// Adds to the table's occupancy.
    pub fn add_occupancy(&mut self, entries: usize, slots: usize) {
        let occupancy = self.occupancy.get_or_insert_default();
        occupancy.entries += entries as u64;
        occupancy.slots += slots as u64;
    }

    /// Puts the row into these families.
    pub fn set_families(&mut self, families: &[&str]) {
        self.families = families.iter().map(|&family| family.to_owned()).collect();
    }
}

/// A ledger being written.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    rows: Vec<Row>,
}

impl Ledger {
    /// The row of this name, which is added if it is new.
    pub fn row(&mut self, group: Group, name: &str) -> &mut Row {
        let at = self.rows.iter().position(|row| row.name == name).unwrap_or_else(|| {
            self.rows.push(Row { name: name.to_owned(), group, ..Row::default() });
            self.rows.len() - 1
        });
        &mut self.rows[at]
    }

    /// The rows that hold anything, by group and name, with their totals. `footprint` gives the
    /// bytes that the allocator spends on a request.
    pub fn finish(mut self, footprint: impl Fn(u64) -> u64) -> Vec<Row> {
        for row in &mut self.rows {
            row.split.rounding = row.overhead(&footprint);
            row.requested_bytes = row.split.requested();
            row.bytes = row.requested_bytes + row.split.rounding;
        }
        self.rows.retain(|row| row.count > 0 || row.bytes > 0 || !row.blocks.is_empty());
        self.rows.sort_by(|a, b| (a.group, &a.name).cmp(&(b.group, &b.name)));
        self.rows
    }
}
