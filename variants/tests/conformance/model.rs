//! A plain model of a small module: vectors and trees, with no ids, no use lists and no uniquing.
//! Every edit is a search through all of it. It shares nothing with the IR but the text syntax.

use std::fmt::Write;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pointer {
    Null,
    Global(String),
    Offset(Box<Pointer>, u64),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Number {
    Constant(u64),
    Poison,
    Local(String),
}

#[derive(Clone, Debug)]
pub(crate) enum Operation {
    Add([Number; 2]),
    Load(Pointer),
    Branch([String; 2]),
}

/// A debug record: one value, or a list of them.
pub(crate) type Record = Vec<Number>;

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub(crate) records: Vec<Record>,
    pub(crate) name: String,
    pub(crate) operation: Operation,
}

/// It always ends with its one branch.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) name: String,
    pub(crate) instructions: Vec<Instruction>,
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) blocks: Vec<Block>,
}

/// Of type `{ ptr, [2 x ptr] }`.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) content: [Pointer; 3],
}

/// `!{i32 tag, ptr target}`
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Note {
    pub(crate) distinct: bool,
    pub(crate) tag: u32,
    pub(crate) target: Option<Pointer>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Model {
    pub(crate) variables: Vec<Variable>,
    pub(crate) functions: Vec<Function>,
    pub(crate) notes: Vec<Note>,
}

impl Pointer {
    pub(crate) fn holds(&self, name: &str) -> bool {
        match self {
            Self::Null => false,
            Self::Global(own) => own == name,
            Self::Offset(base, _) => base.holds(name),
        }
    }

    fn replace(&mut self, name: &str, new: &Pointer) {
        match self {
            Self::Global(own) if own == name => *self = new.clone(),
            Self::Offset(base, _) => base.replace(name, new),
            _ => {}
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Null => "null".into(),
            Self::Global(name) => format!("@{name}"),
            Self::Offset(base, bytes) => {
                format!("getelementptr (i8, ptr {}, i32 {bytes})", base.text())
            }
        }
    }
}

impl Number {
    fn text(&self) -> String {
        match self {
            Self::Constant(number) => number.to_string(),
            Self::Poison => "poison".into(),
            Self::Local(name) => format!("%{name}"),
        }
    }
}

impl Instruction {
    /// Whether it has this instruction or block as an operand.
    pub(crate) fn uses(&self, name: &str) -> bool {
        match &self.operation {
            Operation::Add(numbers) => numbers.contains(&Number::Local(name.into())),
            Operation::Branch(blocks) => blocks.iter().any(|block| block == name),
            Operation::Load(_) => false,
        }
    }
}

impl Function {
    pub(crate) fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    pub(crate) fn replace(&mut self, name: &str, new: &Number) {
        for instruction in self.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
            let operands: &mut [Number] =
                if let Operation::Add(numbers) = &mut instruction.operation {
                    numbers
                } else {
                    &mut []
                };
            for number in operands.iter_mut().chain(instruction.records.iter_mut().flatten()) {
                if *number == Number::Local(name.into()) {
                    *number = new.clone();
                }
            }
        }
    }

    /// Takes out an instruction that is no branch. Its records stay.
    pub(crate) fn take(&mut self, block: usize, at: usize) -> Instruction {
        let instructions = &mut self.blocks[block].instructions;
        let mut taken = instructions.remove(at);
        instructions[at].records.splice(..0, taken.records.drain(..));
        taken
    }
}

impl Model {
    pub(crate) fn is_used_by_others(&self, global: &str) -> bool {
        let variables = self.variables.iter().filter(|variable| variable.name != global);
        let functions = self.functions.iter().filter(|function| function.name != global);
        let loads = |instruction: &Instruction| match &instruction.operation {
            Operation::Load(from) => from.holds(global),
            _ => false,
        };
        variables.flat_map(|variable| &variable.content).any(|pointer| pointer.holds(global))
            || functions.flat_map(Function::instructions).any(loads)
    }

    pub(crate) fn replace_global(&mut self, name: &str, new: &Pointer) {
        self.variables
            .iter_mut()
            .flat_map(|variable| &mut variable.content)
            .for_each(|pointer| pointer.replace(name, new));
        let blocks = self.functions.iter_mut().flat_map(|function| &mut function.blocks);
        for instruction in blocks.flat_map(|block| &mut block.instructions) {
            if let Operation::Load(pointer) = &mut instruction.operation {
                pointer.replace(name, new);
            }
        }
        // A note that comes to equal another stays itself, as a distinct node. Only notes with one
        // tag can meet, and their targets differ in their depth or their base, so order is no
        // matter.
        let before = self.notes.clone();
        for note in self
            .notes
            .iter_mut()
            .filter(|note| note.target.as_ref().is_some_and(|target| target.holds(name)))
        {
            note.target.iter_mut().for_each(|target| target.replace(name, new));
            note.distinct |= before.contains(note);
        }
    }

    pub(crate) fn erase_global(&mut self, name: &str) {
        self.variables.retain(|variable| variable.name != name);
        self.functions.retain(|function| function.name != name);
        for note in self
            .notes
            .iter_mut()
            .filter(|note| note.target.as_ref().is_some_and(|target| target.holds(name)))
        {
            note.distinct = true;
            note.target = None;
        }
    }

    pub(crate) fn text(&self) -> String {
        let mut text = String::new();
        for Variable { name, content } in &self.variables {
            let [a, b, c] = content.each_ref().map(Pointer::text);
            writeln!(
                text,
                "@{name} = global {{ ptr, [2 x ptr] }} {{ ptr {a}, [2 x ptr] [ptr {b}, ptr {c}] }}"
            )
            .unwrap();
        }
        for function in &self.functions {
            writeln!(text, "define void @{}(i32 %argument) {{", function.name).unwrap();
            for block in &function.blocks {
                writeln!(text, "{}:", block.name).unwrap();
                block
                    .instructions
                    .iter()
                    .for_each(|instruction| write_instruction(instruction, &mut text));
            }
            text += "}\n";
        }
        let list: Vec<_> = (0..self.notes.len()).map(|at| format!("!{}", at + 3)).collect();
        writeln!(text, "!notes = !{{{}}}", list.join(", ")).unwrap();
        text += "!0 = distinct !DISubprogram(name: \"f\")\n";
        text += "!1 = !DILocalVariable(name: \"x\", scope: !0)\n";
        text += "!2 = !DILocation(line: 1, scope: !0)\n";
        for (note, id) in self.notes.iter().zip(list) {
            let target = note
                .target
                .as_ref()
                .map_or("null".into(), |target| format!("ptr {}", target.text()));
            let distinct = if note.distinct { "distinct " } else { "" };
            writeln!(text, "{id} = {distinct}!{{i32 {}, {target}}}", note.tag).unwrap();
        }
        text
    }
}

fn write_instruction(Instruction { records, name, operation }: &Instruction, text: &mut String) {
    for record in records {
        let values: Vec<_> = record.iter().map(|number| format!("i32 {}", number.text())).collect();
        let value = if let [one] = &values[..] {
            one.clone()
        } else {
            format!("!DIArgList({})", values.join(", "))
        };
        writeln!(text, "#dbg_value({value}, !1, !DIExpression(), !2)").unwrap();
    }
    match operation {
        Operation::Add([left, right]) => {
            writeln!(text, "%{name} = add i32 {}, {}", left.text(), right.text())
        }
        Operation::Load(pointer) => {
            writeln!(text, "%{name} = load i32, ptr {}, align 4", pointer.text())
        }
        Operation::Branch([yes, no]) => writeln!(text, "br i1 true, label %{yes}, label %{no}"),
    }
    .unwrap();
}
