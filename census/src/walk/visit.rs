//! The visit of one value, and of all that lies inline in it.
//!
//! What can own a heap is left on the walk's stack of tasks, since it may lead arbitrarily deep.
//! Anything else is read at once.

use anyhow::Result;

use super::values::{Digest, OpenField, OpenInstance};
use super::{Frame, Walk};
use crate::plan::{Body, Booked, Cases, Cause, FieldTally, Owned, Part, Parts, Site, Step};
use crate::types::{Integer, WORD};

pub(super) enum Task<'p> {
    Visit(Frame<'p>),
    /// A field of one of the program's own types.
    VisitField(Frame<'p>, &'p FieldTally),
    /// The outermost instance of a type or a field is done.
    Leave {
        owned: &'p Owned,
        before: Booked,
    },
    CloseField(OpenField<'p>),
    CloseBody(&'p Body),
    CloseInstance(OpenInstance<'p>),
    /// What was read since this digest is no part of the value around it.
    Restore(Digest),
}

impl<'p> Walk<'p, '_> {
    pub(super) fn push(&mut self, frame: Frame<'p>) {
        if frame.count > 0 && frame.plan.size > 0 {
            self.tasks.push(Task::Visit(frame));
        }
    }

    pub(super) fn finish_tasks(&mut self) -> Result<()> {
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Visit(frame) => self.visit(frame)?,
                Task::VisitField(frame, tally) => {
                    self.start_counting(&tally.owned);
                    let field = self.values.open_field(tally, self.booked.bytes);
                    self.tasks.push(Task::CloseField(field));
                    self.visit_one(frame)?;
                }
                Task::Leave { owned, before } => {
                    owned.add(before, self.booked);
                    owned.is_open.set(false);
                }
                Task::CloseField(field) => self.values.close_field(field, self.booked.bytes),
                Task::CloseBody(body) => self.values.close_body(body),
                Task::CloseInstance(instance) => self.values.close_instance(instance),
                Task::Restore(digest) => self.values.digest = digest,
            }
        }
        Ok(())
    }

    pub(super) fn start_counting(&mut self, owned: &'p Owned) {
        if !owned.is_open.replace(true) {
            self.tasks.push(Task::Leave { owned, before: self.booked });
        }
    }

    fn visit(&mut self, values: Frame<'p>) -> Result<()> {
        let Frame { plan, address, count, .. } = values;
        if let Step::Stop { site, cause: Cause::Number } = plan.step
            && plan.kind.is_none()
        {
            self.read_numbers(site, values);
        } else if !plan.can_own {
            // The same goes for small numbers in a wrapper, such as `MaybeUninit<u8>`.
            if let (Step::Stop { site, cause: Cause::Number }, ..WORD) = (&plan.step, plan.size) {
                self.stop(site, Cause::Number, values);
            }
            for index in 0..count {
                self.visit_one(Frame { address: address + index * plan.size, count: 1, ..values })?;
            }
        } else if count > 0 {
            self.push(Frame { address: address + plan.size, count: count - 1, ..values });
            self.visit_one(Frame { count: 1, ..values })?;
        }
        Ok(())
    }

    fn visit_one(&mut self, frame: Frame<'p>) -> Result<()> {
        let Frame { plan, address, .. } = frame;
        let Some(kind) = plan.kind else { return self.take_step(frame) };
        if !frame.is_exclusive && !self.visited.insert(kind, address / plan.size) {
            self.values.add_number(address);
            return Ok(());
        }
        kind.count.update(|count| count + 1);

        let instance = (!kind.bodies.is_empty()).then(|| self.values.open_instance(kind));
        if plan.can_own {
            self.start_counting(&kind.owned);
            self.tasks.extend(instance.map(Task::CloseInstance));
            self.tasks.extend(plan.is_incidental.then_some(Task::Restore(self.values.digest)));
            return self.take_step(frame);
        }
        let before = self.values.digest;
        self.take_step(frame)?;
        if plan.is_incidental {
            self.values.digest = before;
        }
        if let Some(instance) = instance {
            self.values.close_instance(instance);
        }
        Ok(())
    }

    #[inline]
    fn take_step(&mut self, frame: Frame<'p>) -> Result<()> {
        let Frame { plan, address, .. } = frame;
        if let Some(doubt) = plan.doubt {
            self.note_doubt(doubt, address);
        }
        match &plan.step {
            Step::Nothing => {}
            Step::Struct(parts) => self.visit_parts(parts, frame)?,
            Step::Enum(cases) => self.visit_variant(cases, frame)?,
            Step::Array { element, length } => {
                self.visit(Frame { plan: element, count: *length, ..frame })?;
            }
            Step::Container(container) => {
                self.visit_parts(&container.other_fields, frame)?;
                if container.site.is_reference() {
                    self.read_bytes(frame);
                    self.references.push(frame);
                } else {
                    self.open(container, frame)?;
                }
            }
            Step::Stop { site, cause: Cause::Number } if plan.kind.is_none() => {
                self.read_number(site, frame);
            }
            Step::Stop { site, cause } => {
                self.read_bytes(frame);
                self.stop(site, *cause, frame);
            }
        }
        Ok(())
    }

    fn visit_variant(&mut self, cases: &'p Cases<'p>, frame: Frame<'p>) -> Result<()> {
        let Some(index) = self.variant(cases, frame.address) else {
            self.values.add_number(frame.address);
            if !self.planner.program.is_static(frame.address) {
                self.stop(cases.site, Cause::InvalidTag, frame);
            }
            return Ok(());
        };
        frame.plan.kind.inspect(|kind| kind.variant_counts[index].update(|count| count + 1));
        if cases.some == Some(index) {
            cases.site.filled.update(|count| count + 1);
        }
        self.values.add_number(index as u64);
        self.visit_parts(&cases.variants[index], frame)
    }

    pub(super) fn variant(&self, cases: &Cases, address: u64) -> Option<usize> {
        let Some(tag) = cases.tag else { return cases.otherwise };
        let value = self.memory.wide_integer(address, tag)?;
        let found = cases.by_tag.binary_search_by_key(&value, |case| case.0);
        found.ok().map(|at| cases.by_tag[at].1).or(cases.otherwise)
    }

    fn visit_parts(&mut self, parts: &'p Parts<'p>, whole: Frame<'p>) -> Result<()> {
        self.tree[whole.branch].padding += parts.padding;
        let body = parts.body.filter(|_| parts.fields.len() > 1);
        if whole.plan.can_own {
            self.tasks.extend(body.map(Task::CloseBody));
        }
        for &Part { offset, plan, tally } in parts.fields.iter().rev() {
            let frame = Frame { plan, address: whole.address + offset, ..whole };
            match (plan.can_own, tally) {
                (true, Some(tally)) => self.tasks.push(Task::VisitField(frame, tally)),
                (true, None) => self.tasks.push(Task::Visit(frame)),
                (false, Some(tally)) => {
                    let field = self.values.open_field(tally, self.booked.bytes);
                    self.visit_one(frame)?;
                    self.values.close_field(field, self.booked.bytes);
                }
                (false, None) => self.visit_one(frame)?,
            }
        }
        if let Some(body) = body.filter(|_| !whole.plan.can_own) {
            self.values.close_body(body);
        }
        Ok(())
    }

    #[inline]
    fn read_number(&mut self, site: &'p Site, number: Frame<'p>) {
        let size = number.plan.size;
        let bits = self.memory.wide_integer(number.address, Integer { offset: 0, size });
        if let Some((ends, bits)) = site.ends.as_ref().zip(bits) {
            ends.borrow_mut().add(bits, size);
        }
        match bits.filter(|_| size <= WORD) {
            Some(bits) => self.values.add_number(bits as u64),
            None => self.read_bytes(number),
        }
        // A number that is narrower cannot be an address.
        if size >= WORD {
            self.stop(site, Cause::Number, number);
        }
    }

    /// Numbers side by side are searched all at once, since an address may span several small ones.
    fn read_numbers(&mut self, site: &'p Site, numbers: Frame<'p>) {
        let Frame { plan, address, count, .. } = numbers;
        if let Some(ends) = &site.ends {
            let mut ends = ends.borrow_mut();
            let number = |index| Integer { offset: index * plan.size, size: plan.size };
            let all =
                (0..count).map_while(|index| self.memory.wide_integer(address, number(index)));
            all.for_each(|bits| ends.add(bits, plan.size));
        }
        self.read_bytes(numbers);
        self.stop(site, Cause::Number, numbers);
    }

    pub(super) fn read_bytes(&mut self, Frame { plan, address, count, .. }: Frame<'p>) {
        match self.memory.bytes(address, plan.size.saturating_mul(count)) {
            Some(bytes) => self.values.add_bytes(bytes),
            None => self.values.add_number(address),
        }
    }
}
