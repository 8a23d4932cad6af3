//! Applies the same random edits to a variant and to the plain model.

use fastrand::Rng;
use irweigh_core::{Align, Ir, Kind, ModuleId, Opcode, Position, Shape, TypeId, Use, ValueId};

use crate::model::*;
use crate::{assert_is, global, heap, invariants, load, local_in};

#[test]
fn random_edits_agree_with_the_model_and_leak_nothing() {
    for variant in irweigh_variants::all() {
        for seed in 0..6 {
            println!("{} with seed {seed}", variant.name());
            let ((), left) = heap::growth(|| {
                let mut editor = Editor::new(seed);
                let mut loaded = load(variant, &editor.model.text());
                for step in 1..=240 {
                    editor.edit(loaded.ir_mut());
                    if step % 12 == 0 {
                        assert_is(loaded.ir(), &editor.model.text());
                        invariants::check(loaded.ir_mut());
                    }
                }
            });
            assert_eq!(left, heap::Heap::default());
        }
    }
}

struct Editor {
    random: Rng,
    model: Model,
    names: u32,
}

fn pointer_value(ir: &mut Ir, pointer: &Pointer) -> ValueId {
    match pointer {
        Pointer::Null => ir.null(TypeId::PTR).unwrap(),
        Pointer::Global(name) => global(ir, name),
        Pointer::Offset(base, bytes) => {
            let operands = [pointer_value(ir, base), ir.integer(TypeId::I32, *bytes).unwrap()];
            let mut shape = Shape::new(Opcode::GetElementPtr);
            shape.element = TypeId::I8;
            ir.expression(&shape, &operands).unwrap()
        }
    }
}

fn number_value(ir: &mut Ir, function: ValueId, number: &Number) -> ValueId {
    match number {
        Number::Constant(number) => ir.integer(TypeId::I32, *number).unwrap(),
        Number::Poison => ir.poison(TypeId::I32).unwrap(),
        Number::Local(name) => local_in(ir, function, name).unwrap(),
    }
}

fn build(ir: &mut Ir, function: ValueId, instruction: &Instruction) -> ValueId {
    let made = match &instruction.operation {
        Operation::Add(numbers) => {
            let operands = numbers.each_ref().map(|number| number_value(ir, function, number));
            ir.create_instruction(&Shape::new(Opcode::Add), &operands)
        }
        Operation::Load(pointer) => {
            let mut shape = Shape::new(Opcode::Load);
            let pointer = pointer_value(ir, pointer);
            shape.ty = TypeId::I32;
            shape.access.align = Align::from_bytes(4);
            ir.create_instruction(&shape, &[pointer])
        }
        Operation::Branch(blocks) => {
            let [yes, no] = blocks.each_ref().map(|name| local_in(ir, function, name).unwrap());
            let condition = ir.integer(TypeId::I1, 1).unwrap();
            ir.create_instruction(&Shape::new(Opcode::Br), &[condition, yes, no])
        }
    };
    ir.set_name(made.clone().unwrap(), instruction.name.as_bytes()).unwrap();
    made.unwrap()
}

/// The instruction at a place of the model, in the IR.
fn find(ir: &Ir, function: ValueId, (block, at): (usize, usize)) -> ValueId {
    ir.instructions(ir.blocks(function).nth(block).unwrap()).nth(at).unwrap()
}

impl Editor {
    fn new(seed: u64) -> Self {
        let mut this = Self { random: Rng::with_seed(seed), model: Model::default(), names: 0 };
        for _ in 0..6 {
            let name = this.name();
            this.model.variables.push(Variable { name, content: [const { Pointer::Null }; 3] });
        }
        for at in 0..6 {
            this.model.variables[at].content = [(); 3].map(|()| this.pointer());
            let note =
                Note { distinct: at == 0, tag: this.random.u32(..2), target: Some(this.pointer()) };
            if !this.model.notes.contains(&note) {
                this.model.notes.push(note);
            }
        }
        for function in 0..2 {
            let name = this.name();
            this.model.functions.push(Function { name, blocks: Vec::new() });
            (0..3).for_each(|_| this.add_block(function));
            for _ in 0..12 {
                let (block, at) = this.place(function);
                let mut instruction = this.instruction(function);
                let record =
                    |_| (0..this.random.usize(1..3)).map(|_| this.number(function)).collect();
                instruction.records = (0..2).map(record).collect();
                this.model.functions[function].blocks[block].instructions.insert(at, instruction);
            }
        }
        this
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn global(&mut self) -> String {
        let functions = self.model.functions.iter().map(|function| &function.name);
        let names: Vec<_> =
            self.model.variables.iter().map(|variable| &variable.name).chain(functions).collect();
        self.random.choice(names).unwrap().clone()
    }

    fn pointer(&mut self) -> Pointer {
        match self.random.u8(..8) {
            0 => Pointer::Null,
            1 | 2 => Pointer::Offset(Box::new(self.pointer()), self.random.u64(1..3)),
            _ => Pointer::Global(self.global()),
        }
    }

    fn number(&mut self, function: usize) -> Number {
        let names = self.model.functions[function]
            .instructions()
            .map(|instruction| instruction.name.as_str());
        let names: Vec<_> = names.filter(|name| !name.is_empty()).chain(["argument"]).collect();
        match self.random.u8(..4) {
            0 => Number::Constant(self.random.u64(..3)),
            _ => Number::Local(self.random.choice(names).unwrap().into()),
        }
    }

    fn instruction(&mut self, function: usize) -> Instruction {
        let operation = match self.random.u8(..3) {
            0 => Operation::Load(self.pointer()),
            _ => Operation::Add([(); 2].map(|()| self.number(function))),
        };
        Instruction { records: Vec::new(), name: self.name(), operation }
    }

    fn place(&mut self, function: usize) -> (usize, usize) {
        let blocks = &self.model.functions[function].blocks;
        let block = self.random.usize(..blocks.len());
        (block, self.random.usize(..blocks[block].instructions.len()))
    }

    fn add_block(&mut self, function: usize) {
        let name = self.name();
        let blocks = &mut self.model.functions[function].blocks;
        let other = self.random.choice(&*blocks).map_or(&name, |block| &block.name).clone();
        let branch = Instruction {
            records: Vec::new(),
            name: String::new(),
            operation: Operation::Branch([name.clone(), other]),
        };
        blocks.push(Block { name, instructions: vec![branch] });
    }

    fn edit(&mut self, ir: &mut Ir) {
        if self.random.u8(..16) == 0 {
            ir.compact();
        }
        let at = self.random.usize(..self.model.functions.len());
        let function = global(ir, &self.model.functions[at].name);
        match self.random.u8(..10) {
            0 | 1 => self.edit_globals(ir, at, function),
            2 | 3 => self.edit_blocks(ir, at, function),
            _ => self.edit_instructions(ir, at, function),
        }
    }

    fn edit_instructions(&mut self, ir: &mut Ir, index: usize, function: ValueId) {
        let (block, at) = self.place(index);
        let fresh = self.instruction(index);
        let number = self.number(index);
        let subject = find(ir, function, (block, at));
        let value = number_value(ir, function, &number);
        let model = &mut self.model.functions[index];
        let old = model.blocks[block].instructions[at].clone();
        match (self.random.u8(..7), &old.operation) {
            (0, _) | (_, Operation::Branch(_)) => {
                let made = build(ir, function, &fresh);
                ir.insert(made, Position::Before(subject)).unwrap();
                model.blocks[block].instructions.insert(at, fresh);
            }
            (1, _) => {
                let copy = ir.clone_instruction(subject).unwrap();
                ir.set_name(copy, fresh.name.as_bytes()).unwrap();
                ir.insert(copy, Position::Before(subject)).unwrap();
                model.blocks[block]
                    .instructions
                    .insert(at, Instruction { operation: old.operation, ..fresh });
            }
            (2, Operation::Add(_)) => {
                let operand = self.random.u32(..2);
                ir.set_operand(Use { user: subject, index: operand }, value).unwrap();
                if let Operation::Add(numbers) = &mut model.blocks[block].instructions[at].operation
                {
                    numbers[operand as usize] = number;
                }
            }
            (2 | 3, _) => {
                let taken = model.take(block, at);
                let (block, at) = self.place(index);
                let others = ir.instructions(ir.blocks(function).nth(block).unwrap());
                let before =
                    Position::Before(others.filter(|&other| other != subject).nth(at).unwrap());
                match self.random.bool() {
                    true => ir.move_to(subject, before).unwrap(),
                    false => ir.remove(subject).and_then(|()| ir.insert(subject, before)).unwrap(),
                }
                self.model.functions[index].blocks[block].instructions.insert(at, taken);
            }
            (4, _) => {
                assert!(ir.replace_all_uses_with(subject, function).is_err());
                ir.replace_all_uses_with(subject, value).unwrap();
                model.replace(&old.name, &number);
            }
            _ => {
                let used = model
                    .instructions()
                    .any(|other| other.name != old.name && other.uses(&old.name));
                assert_eq!(ir.erase(subject).is_err(), used);
                if !used {
                    model.take(block, at);
                    model.replace(&old.name, &Number::Poison);
                }
            }
        }
    }

    fn edit_blocks(&mut self, ir: &mut Ir, index: usize, function: ValueId) {
        let at = self.place(index).0;
        let other_at = self.place(index).0;
        let [block, other] = [at, other_at].map(|at| ir.blocks(function).nth(at).unwrap());
        let model = &mut self.model.functions[index];
        match self.random.u8(..5) {
            0 => {
                self.add_block(index);
                let new = ir.create_block().unwrap();
                let model = self.model.functions[index].blocks.last().unwrap();
                ir.set_name(new, model.name.as_bytes()).unwrap();
                ir.insert(new, Position::End(function)).unwrap();
                let branch = build(ir, function, &model.instructions[0]);
                ir.insert(branch, Position::End(new)).unwrap();
            }
            1 => {
                let successor = self.random.u32(..2);
                let name = model.blocks[other_at].name.clone();
                ir.set_successor(ir.terminator(block).unwrap(), successor, other).unwrap();
                if let Operation::Branch(blocks) =
                    &mut model.blocks[at].instructions.last_mut().unwrap().operation
                {
                    blocks[successor as usize] = name;
                }
            }
            2 => {
                ir.move_to(block, Position::Before(other)).unwrap();
                let moved = model.blocks.remove(at);
                model.blocks.insert(other_at - usize::from(other_at > at), moved);
            }
            _ if model.blocks.len() > 1 => {
                let gone = model.blocks[at].clone();
                let names: Vec<_> = gone
                    .instructions
                    .iter()
                    .map(|instruction| &instruction.name)
                    .chain([&gone.name])
                    .collect();
                let mut outside = model
                    .blocks
                    .iter()
                    .filter(|block| block.name != gone.name)
                    .flat_map(|block| &block.instructions);
                let used =
                    outside.any(|instruction| names.iter().any(|name| instruction.uses(name)));
                assert_eq!(ir.erase(block).is_err(), used);
                if !used {
                    model.blocks.remove(at);
                    names.iter().for_each(|name| model.replace(name, &Number::Poison));
                }
            }
            _ => {}
        }
    }

    fn edit_globals(&mut self, ir: &mut Ir, index: usize, function: ValueId) {
        let name = self.global();
        let fresh = self.name();
        let pointer = self.pointer();
        let subject = global(ir, &name);
        match self.random.u8(..7) {
            0 | 1 => {
                let content = [(); 3].map(|()| self.pointer());
                let [first, second, third] =
                    content.each_ref().map(|pointer| pointer_value(ir, pointer));
                let pair = ir.array_type(TypeId::PTR, 2).unwrap();
                let ty = ir.struct_type(&[TypeId::PTR, pair], false).unwrap();
                let pair = ir.aggregate(pair, &[second, third]).unwrap();
                let variable = Shape::global(Kind::Variable, ty);
                let whole = ir.aggregate(ty, &[first, pair]).unwrap();
                let variable =
                    ir.add_global(ModuleId::default(), &variable, fresh.as_bytes()).unwrap();
                ir.set_initializer(variable, Some(whole)).unwrap();
                self.model.variables.push(Variable { name: fresh, content });
            }
            2 if self.model.functions.len() < 4 => {
                ir.clone_function(function, fresh.as_bytes()).unwrap();
                self.model
                    .functions
                    .push(Function { name: fresh, ..self.model.functions[index].clone() });
            }
            2..=4 => {
                let new = pointer_value(ir, &pointer);
                let circular = new != subject && pointer.holds(&name);
                assert_eq!(ir.replace_all_uses_with(subject, new).is_err(), circular);
                if !pointer.holds(&name) {
                    self.model.replace_global(&name, &pointer);
                }
            }
            _ if subject != function => {
                let used = self.model.is_used_by_others(&name);
                assert_eq!(ir.erase_global(subject).is_err(), used);
                if !used {
                    self.model.erase_global(&name);
                }
            }
            _ => {}
        }
    }
}
