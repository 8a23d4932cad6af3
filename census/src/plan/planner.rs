//! Makes the plans.

use std::cell::{Cell, RefCell};

use anyhow::Result;
use typed_arena::Arena;

use super::identity::{Identities, Identity};
use super::language::rules;
use super::{
    Body, Cases, Cause, Container, Doubt, Ends, Kind, Owned, Part, Parts, Place, Plan, Site, Step,
};
use crate::Hints;
use crate::containers::{self, BoxedReader, Ownership, Reader, Role};
use crate::hash::{Map, Set};
use crate::program::Program;
use crate::types::{Enum, Field, Form, Shape, Type, TypeId};

#[derive(Default)]
pub(crate) struct Arenas<'p> {
    plans: Arena<Plan<'p>>,
    kinds: Arena<Kind>,
    sites: Arena<Site>,
}

pub(crate) struct Planner<'p, 'data> {
    arenas: &'p Arenas<'p>,
    hints: &'p Hints,
    pub(crate) program: &'p mut Program<'data>,
    plans: Map<(TypeId, Place), &'p Plan<'p>>,
    /// The containers whose elements have no plan yet.
    unfinished: Vec<&'p Container<'p>>,
    pub(crate) kinds: Vec<&'p Kind>,
    identities: Identities,
    kind_by_identity: Map<Identity, &'p Kind>,
    kind_names: Set<String>,
    pub(crate) sites: Vec<&'p Site>,
    /// By place and by the type's name.
    site_by_name: Map<(String, String), &'p Site>,
}

impl<'p, 'data> Planner<'p, 'data> {
    pub(crate) fn new(
        arenas: &'p Arenas<'p>,
        program: &'p mut Program<'data>,
        hints: &'p Hints,
    ) -> Self {
        Self {
            arenas,
            hints,
            program,
            plans: Map::default(),
            unfinished: Vec::new(),
            kinds: Vec::new(),
            identities: Identities::default(),
            kind_by_identity: Map::default(),
            kind_names: Set::default(),
            sites: Vec::new(),
            site_by_name: Map::default(),
        }
    }

    /// Also plans all that a value of this type could lead to. So the list of types, and the names
    /// of the fields, do not depend on what one input happens to hold.
    pub(crate) fn plan(&mut self, id: TypeId, place: &Place) -> Result<&'p Plan<'p>> {
        let plan = self.plan_inline(id, place)?;
        while let Some(container) = self.unfinished.pop() {
            let elements = container.reader.elements();
            let is_map = elements.len() == 2;
            let roles = if is_map { &[Role::Key, Role::Value][..] } else { &[Role::Element] };
            for (&role, element) in roles.iter().zip(elements) {
                self.plan_inline(element, &container.site.place.inside(role))?;
            }
            for field in container.reader.heads().concat() {
                self.plan_inline(field.type_id, &container.site.place.inside(Role::Extra))?;
            }
        }
        Ok(plan)
    }

    #[inline]
    pub(crate) fn plan_within(
        &mut self,
        container: &Container<'p>,
        role: Role,
        id: TypeId,
    ) -> Result<&'p Plan<'p>> {
        let key = (role, id);
        if let Some((_, plan)) = container.latest.get().filter(|(latest, _)| *latest == key) {
            return Ok(plan);
        }
        let known = container.contents.borrow().get(&key).copied();
        let plan = match known {
            Some(plan) => plan,
            None => {
                let plan = self.plan(id, &container.site.place.inside(role))?;
                container.contents.borrow_mut().insert(key, plan);
                plan
            }
        };
        container.latest.set(Some((key, plan)));
        Ok(plan)
    }

    /// For blocks that are read without their container, which is therefore not counted.
    pub(crate) fn plan_by_site(
        &mut self,
        type_id: TypeId,
        reader: BoxedReader,
        place: &Place,
    ) -> Result<&'p Plan<'p>> {
        let step = self.container(type_id, "", place, reader)?;
        Ok(self.arenas.plans.alloc(Plan {
            id: self.arenas.plans.len() as u32,
            size: 0,
            kind: None,
            step,
            can_own: true,
            has_raw_storage: false,
            doubt: None,
            is_incidental: false,
        }))
    }

    pub(crate) fn site_without_type(&mut self, place: &Place) -> &'p Site {
        let nothing = self.program.types.add(Type::default());
        self.site(nothing, place, |site| site)
    }

    /// The site of those `dyn`s or tagged pointers that lead to this type.
    pub(crate) fn concrete_site(&mut self, container: &Container<'p>, id: TypeId) -> &'p Site {
        container.concrete_sites.borrow_mut().entry(id).or_insert_with(|| {
            let Site { place, type_id, ownership, is_typed_by_site, .. } = container.site;
            let place = place.as_type(&self.program.types[id].name);
            self.site(*type_id, &place, |site| Site {
                ownership: *ownership,
                elements: vec![id],
                is_typed_by_site: *is_typed_by_site,
                ..site
            })
        })
    }

    fn plan_inline(&mut self, id: TypeId, place: &Place) -> Result<&'p Plan<'p>> {
        let of = &self.program.types[id];
        let is_hinted = self.hints.paths().any(|path| path == of.path());
        let rules = rules(of);
        let lock = rules.lock(&self.program.types, id);
        let has_own_fields =
            !of.is_library() && !is_hinted && !rules.is_opaque(of) && lock.is_none();
        let key = (id, if has_own_fields { Place::default() } else { place.clone() });
        if let Some(plan) = self.plans.get(&key) {
            return Ok(plan);
        }

        let of = of.clone();
        let reader = self.reader(id)?;
        let is_counted = matches!(of.shape, Shape::Struct(_) | Shape::Enum(_) | Shape::Union(_));
        let kind = (of.size > 0 && (is_counted || reader.is_some()))
            .then(|| self.kind(id, reader.as_deref()));
        let name = kind.map_or("", |kind| &kind.name);
        let step = match reader {
            _ if of.size == 0 => Step::Nothing,
            Some(reader) => {
                // A container of another crate is a type of its own, with one plan.
                let place = if has_own_fields { &Place::named(name) } else { place };
                self.container(id, name, place, reader)?
            }
            None => self.step(id, &of, kind, place)?,
        };

        let inner = inner_plans(&step);
        let can_own = matches!(step, Step::Container(_)) || inner.iter().any(|plan| plan.can_own);
        let doubt = match lock {
            Some(lock) => Some(Doubt::MaybeLocked(self.site(id, place, |site| site), lock)),
            None if can_own && rules.may_be_taken(&of) => {
                Some(Doubt::MaybeTaken(self.site(id, place, |site| site)))
            }
            None => None,
        };
        let plan: &'p Plan<'p> = self.arenas.plans.alloc(Plan {
            id: self.arenas.plans.len() as u32,
            size: of.size,
            kind,
            can_own,
            doubt,
            is_incidental: rules.is_incidental(&of),
            has_raw_storage: matches!(of.shape, Shape::Union(_))
                || matches!(step, Step::Array { element, .. } if element.kind.is_none())
                || inner.iter().any(|plan| plan.has_raw_storage),
            step,
        });
        if let Step::Container(container) = &plan.step {
            self.unfinished.push(container);
        }
        self.plans.insert(key, plan);
        Ok(plan)
    }

    fn container(
        &mut self,
        id: TypeId,
        name: &str,
        place: &Place,
        reader: Box<dyn Reader>,
    ) -> Result<Step<'p>> {
        let elements = reader.elements();
        let is_letter = |of: &Type| rules(of).is_letter(of);
        let is_text = matches!(elements[..], [only] if is_letter(&self.program.types[only]));
        let ownership = Some(reader.ownership());
        let is_typed_by_site = reader.is_typed_by_site();
        let complete = |site| Site { ownership, elements, is_text, is_typed_by_site, ..site };
        let site = self.site(id, place, complete);
        let place_of = |field: &Field| Place::field(name, None, &field.name);
        let other_fields = self.parts(reader.other_fields(), 0, None, &place_of)?;
        Ok(Step::Container(Container {
            reader,
            site,
            other_fields,
            contents: Default::default(),
            latest: Cell::new(None),
            concrete_sites: Default::default(),
        }))
    }

    fn step(
        &mut self,
        id: TypeId,
        of: &Type,
        kind: Option<&'p Kind>,
        place: &Place,
    ) -> Result<Step<'p>> {
        let name = kind.map_or("", |kind| &kind.name);
        let bodies = kind.map_or(&[][..], |kind| &kind.bodies);
        if let Some(cause) = rules(of).cause_to_stop(&self.program.types, of, place) {
            if let (Cause::Union, Shape::Union(members)) = (cause, &of.shape) {
                self.describe_members(members, name)?;
            }
            let ends = rules(of).sign_of_integer(of).filter(|_| !place.is_private);
            let ends = ends.map(|is_signed| RefCell::new(Ends::new(is_signed)));
            return Ok(Step::Stop {
                site: self.site(id, place, |site| Site { ends, ..site }),
                cause,
            });
        }
        Ok(match &of.shape {
            Shape::Scalar | Shape::Pointer(_) | Shape::Union(_) => {
                unreachable!("each has a cause to stop")
            }
            Shape::Array { element, length } => {
                Step::Array { element: self.plan_inline(*element, place)?, length: *length }
            }
            Shape::Struct(fields) => {
                let padding = of.size.saturating_sub(self.program.types.size_of_all(fields));
                let place_of = |field: &Field| match of.is_library() {
                    true if rules(of).is_tuple(of) => place.step(&format!(".{}", field.name)),
                    true => place.private(),
                    false => Place::field(name, None, &field.name),
                };
                Step::Struct(self.parts(fields, padding, bodies.first(), &place_of)?)
            }
            Shape::Enum(cases) => {
                let place = if of.is_library() { place } else { &Place::named(name) };
                Step::Enum(self.cases(id, of, cases, bodies, place)?)
            }
        })
    }

    /// The walk never enters a union. But its size follows from its members, so they are listed.
    fn describe_members(&mut self, members: &[Field], union: &str) -> Result<()> {
        for member in members {
            self.plan_inline(member.type_id, &Place::field(union, None, &member.name))?;
        }
        Ok(())
    }

    fn cases(
        &mut self,
        id: TypeId,
        of: &Type,
        cases: &Enum,
        bodies: &'p [Body],
        place: &Place,
    ) -> Result<Cases<'p>> {
        let mut by_tag = Vec::new();
        let mut untagged = Vec::new();
        let mut variants = Vec::new();
        for (index, variant) in cases.variants.iter().enumerate() {
            let types = &self.program.types;
            match variant.tag_value {
                _ if !types.is_possible(variant) => {}
                Some(value) => by_tag.push((value, index)),
                None => untagged.push(index),
            }
            let padding = of.size.saturating_sub(types.size_of_variant(cases, variant));
            let place_of = |field: &Field| match of.is_library() {
                true => place.clone(),
                false => Place::field(&place.name, Some(&variant.name), &field.name),
            };
            variants.push(self.parts(&variant.fields, padding, bodies.get(index), &place_of)?);
        }
        by_tag.sort_unstable();
        let otherwise = untagged.first().copied().filter(|_| untagged.len() == 1);
        let site = self.site(id, place, |site| site);
        let some = rules(of).filled_variant(of);
        Ok(Cases { tag: cases.tag, by_tag, otherwise, variants, some, site })
    }

    fn parts(
        &mut self,
        fields: &[Field],
        padding: u64,
        body: Option<&'p Body>,
        place_of: &dyn Fn(&Field) -> Place,
    ) -> Result<Parts<'p>> {
        let mut held = fields.iter().map(|field| &self.program.types[field.type_id]);
        let is_borrowing = held.any(|of| rules(of).marks_borrowing(of));
        let mut parts = Parts { body, fields: Vec::new(), padding };
        for (index, field) in fields.iter().enumerate() {
            let mut place = place_of(field);
            place.is_borrowing |= is_borrowing;
            let plan = self.plan_inline(field.type_id, &place)?;
            if plan.size > 0 && !matches!(field.form, Form::Bits(_)) {
                let tally = body.map(|body| &body.fields[index]);
                parts.fields.push(Part { offset: field.offset, plan, tally });
            }
        }
        Ok(parts)
    }

    fn kind(&mut self, id: TypeId, reader: Option<&dyn Reader>) -> &'p Kind {
        let of = &self.program.types[id];
        let identity = self.identities.of(&self.program.types, id);
        self.kind_by_identity.entry(identity).or_insert_with(|| {
            // Sharing a value takes a word, so it cannot pay for one that is no more than that.
            let is_compared = rules(of).compares_values()
                && !of.is_library()
                && !self.program.types.is_one_plain_word(id);
            let kind: &'p Kind = self.arenas.kinds.alloc(Kind {
                id: self.kinds.len() as u32,
                name: crate::unique_name(&of.name, &mut self.kind_names),
                type_id: id,
                elements: reader.map(Reader::elements),
                room: reader.and_then(Reader::inline_room),
                heads: reader.map(Reader::heads).unwrap_or_default(),
                count: Cell::new(0),
                uncounted_bytes: Cell::new(0),
                variant_counts: vec![Cell::new(0); of.variants().len()],
                owned: Owned::default(),
                bodies: bodies(of),
                duplicates: is_compared.then(RefCell::default),
            });
            self.kinds.push(kind);
            kind
        })
    }

    /// A type's name, with what tells it from others of that name.
    pub(crate) fn name_of(&self, id: TypeId) -> String {
        let types = &self.program.types;
        match (self.kind_by_identity.get(&self.identities.of(types, id)), &types[id].shape) {
            (Some(kind), _) => kind.name.clone(),
            (None, Shape::Array { element, length }) => {
                format!("[{}; {length}]", self.name_of(*element))
            }
            (None, _) => types[id].name.clone(),
        }
    }

    pub(crate) fn reader(&mut self, id: TypeId) -> Result<Option<Box<dyn Reader>>> {
        let described = containers::described(id, self.program, self.hints)?;
        let types = &self.program.types;
        Ok(described.or_else(|| rules(&types[id]).reader(types, id)))
    }

    pub(crate) fn root_site(&mut self, id: TypeId, name: &str, elements: Vec<TypeId>) -> &'p Site {
        let ownership = Some(Ownership::Borrowed);
        self.site(id, &Place::named(name), |site| Site { ownership, elements, ..site })
    }

    /// `complete` is called only for a new site.
    fn site(
        &mut self,
        type_id: TypeId,
        place: &Place,
        complete: impl FnOnce(Site) -> Site,
    ) -> &'p Site {
        let key = (place.name.clone(), self.program.types[type_id].name.clone());
        self.site_by_name.entry(key).or_insert_with(|| {
            let site: &'p Site = self.arenas.sites.alloc(complete(Site {
                id: self.sites.len() as u32,
                place: place.clone(),
                type_id,
                ownership: None,
                elements: Vec::new(),
                is_text: false,
                is_typed_by_site: false,
                tallies: Default::default(),
                filled: Cell::new(0),
                ends: None,
                doubtful: Owned::default(),
            }));
            self.sites.push(site);
            site
        })
    }
}

fn bodies(of: &Type) -> Vec<Body> {
    match &of.shape {
        _ if of.is_library() => Vec::new(),
        Shape::Enum(cases) => cases.variants.iter().map(|it| Body::new(&it.fields)).collect(),
        _ => vec![Body::new(of.fields())],
    }
}

/// Those of what lies inline.
pub(crate) fn inner_plans<'p>(step: &Step<'p>) -> Vec<&'p Plan<'p>> {
    let parts = match step {
        Step::Array { element, .. } => return vec![element],
        Step::Struct(parts) => std::slice::from_ref(parts),
        Step::Enum(cases) => &cases.variants,
        Step::Container(container) => std::slice::from_ref(&container.other_fields),
        _ => &[],
    };
    parts.iter().flat_map(|parts| &parts.fields).map(|field| field.plan).collect()
}
