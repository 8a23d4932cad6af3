//! Makes the graph of a census.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use irweigh_subject::Measurement;
use irweigh_subject::census::{
    Census, Field, Language, Niche, Numbers, OwningField, Type, row_name,
};

use super::containers::{Container, List, split_array};
use super::fit::{self, Fit};
use super::graph::{Form, Graph, Head, Holding, Node, NodeId, Role};
use super::itanium::{self, Class, Placement};
use super::layout::{self, Layout};
use super::names::without_number;

/// No real census comes near these, but one in a damaged file may have a type that holds itself.
pub(super) const DEEPEST: usize = 100;
const MOST_NODES: usize = 2_000_000;
pub(super) const LARGEST_SIZE: u64 = 1 << 40;
/// The census stops the name of a field from growing after this many steps.
const MOST_STEPS: usize = 6;

/// The name of an owning field without what tells it from others there, and its container.
type Site<'a> = (String, &'a str);

/// A value of some type.
#[derive(Clone, Copy)]
struct Value<'a> {
    type_name: &'a str,
    layout: Layout,
    count: u64,
}

#[derive(Clone)]
struct Place<'a> {
    name: String,
    role: Role,
    owner: Option<&'a Type>,
    steps: usize,
}

struct Builder<'a> {
    graph: Graph<'a>,
    /// Two versions of a crate may have different types of one name.
    rows: BTreeMap<&'a str, Vec<&'a Type>>,
    /// Those that no node has taken yet.
    holdings: BTreeMap<Site<'a>, Vec<Holding<'a>>>,
    filled_options: BTreeMap<(&'a str, &'a str), u64>,
    numbers: BTreeMap<(&'a str, &'a str), &'a Numbers>,
    definitions: BTreeMap<&'a str, NodeId>,
    /// The containers whose elements have no nodes yet. They may be of the type that holds them.
    unfinished: Vec<Unfinished<'a>>,
    depth: usize,
}

struct Unfinished<'a> {
    id: NodeId,
    place: Place<'a>,
    elements: Vec<Value<'a>>,
}

pub(super) fn graph<'a>(subject: &'a Measurement, census: &'a Census) -> Result<Graph<'a>> {
    let mut builder = Builder::new(subject, census);
    if let Some(root) = builder.value_named(&census.root, 1) {
        let root = builder.value(root, &Place::new("root", Role::Field, None))?;
        builder.graph.roots.push(root);
    }
    for row in census.types.iter().filter(|row| !row.is_library) {
        builder.definition(row)?;
    }
    builder.finish_containers()?;

    // Such as what a variable holds, the elements of a root that is a slice, and what lies in an
    // arena.
    while let Some((name, container)) = builder.holdings.keys().next().cloned() {
        let unknown = Value { type_name: container, layout: Layout::POINTER, count: 0 };
        let value = builder.value_named(container, 0).unwrap_or(unknown);
        let root =
            builder.container(value, builder.row(value), &Place::new(&name, Role::Inner, None));
        builder.graph.roots.push(root);
        builder.finish_containers()?;
    }

    let is_union = |node: &Node| matches!(node.list(), Some(List::Small { is_union: true, .. }));
    builder.graph.has_small_vector_unions = builder.graph.nodes.iter().any(is_union);
    builder.graph.link_parents();
    Ok(builder.graph)
}

impl<'a> Builder<'a> {
    fn new(subject: &'a Measurement, census: &'a Census) -> Self {
        let mut rows = BTreeMap::<_, Vec<_>>::new();
        for row in &census.types {
            rows.entry(without_number(&row.name)).or_default().push(row);
        }
        let ledger: BTreeMap<_, _> = subject.ledger.iter().map(|row| (&*row.name, row)).collect();
        let mut holdings = BTreeMap::<_, Vec<_>>::new();
        for field in &census.fields {
            let row = ledger.get(&*row_name(&field.name, field.is_borrowed)).copied();
            let site = (place_of(field).to_owned(), &*field.container);
            holdings.entry(site).or_default().push(Holding { field, row });
        }
        let options = census.filled_options.iter();
        Self {
            graph: Graph::default(),
            rows,
            holdings,
            filled_options: options.map(|it| ((&*it.name, &*it.type_name), it.count)).collect(),
            numbers: census.numbers.iter().map(|it| ((&*it.name, &*it.type_name), it)).collect(),
            definitions: BTreeMap::new(),
            unfinished: Vec::new(),
            depth: 0,
        }
    }

    /// The census of an earlier release tells namesakes apart only by their sizes.
    fn row(&self, value: Value) -> Option<&'a Type> {
        let rows = self.rows.get(without_number(value.type_name))?.iter();
        let fitting = rows.filter(|row| row.size == value.layout.size);
        fitting.min_by_key(|row| row.name != value.type_name).copied()
    }

    fn value_named(&self, name: &'a str, count: u64) -> Option<Value<'a>> {
        if name.ends_with('*') {
            return Some(Value { type_name: name, layout: Layout::NUMBER, count });
        }
        let (element, length) = split_array(name).unwrap_or((name, 1));
        let row =
            self.rows.get(without_number(element))?.iter().min_by_key(|it| it.name != element)?;
        Some(Value { type_name: name, layout: layout_of(row).repeated(length), count })
    }

    fn add(
        &mut self,
        value: Value<'a>,
        place: &Place<'a>,
        form: Form,
        children: Vec<NodeId>,
    ) -> NodeId {
        self.graph.nodes.push(Node {
            place: place.name.clone(),
            role: place.role,
            type_name: value.type_name,
            row: self.row(value),
            owner: place.owner,
            today: value.layout,
            placement: Placement::default(),
            count: value.count,
            field: None,
            numbers: self.numbers.get(&(&*place.name, value.type_name)).copied(),
            filled_together: &[],
            form,
            children,
            holdings: Vec::new(),
            heads: Vec::new(),
            sources: Vec::new(),
        });
        NodeId(self.graph.nodes.len() - 1)
    }

    fn definition(&mut self, row: &'a Type) -> Result<NodeId> {
        if let Some(&id) = self.definitions.get(&*row.name) {
            return Ok(id);
        }
        let value = Value { type_name: &row.name, layout: layout_of(row), count: row.count };
        let id = self.composite(value, row, &Place::new(&row.name, Role::Type, Some(row)))?;
        self.graph.nodes[id.0].row = Some(row);
        self.graph.nodes[id.0].filled_together = &row.filled_together;
        self.definitions.insert(&row.name, id);
        Ok(id)
    }

    fn check(&self, Value { type_name, layout, .. }: Value) -> Result<()> {
        let has_room_for = |niche: Niche| niche.offset.saturating_add(niche.size) <= layout.size;
        let is_possible = layout.size.max(layout.align) <= LARGEST_SIZE
            && layout.align.is_power_of_two()
            && layout.niche.is_none_or(has_room_for);
        ensure!(is_possible, "the census is damaged: `{type_name}` has an impossible layout");
        let is_finite = self.depth < DEEPEST && self.graph.nodes.len() < MOST_NODES;
        ensure!(is_finite, "the census is damaged: `{type_name}` nests without end");
        Ok(())
    }

    fn value(&mut self, value: Value<'a>, place: &Place<'a>) -> Result<NodeId> {
        self.check(value)?;
        self.depth += 1;
        let id = match (self.row(value), split_array(value.type_name)) {
            (Some(row), _) if !row.is_library => {
                let definition = self.definition(row)?;
                let layout = self.graph[definition].today;
                self.add(Value { layout, ..value }, place, Form::Use, vec![definition])
            }
            (Some(row), _) if place.steps <= MOST_STEPS => self.composite(value, row, place)?,
            (None, Some((type_name, length @ 1..))) => {
                let layout = Layout { size: value.layout.size / length, ..value.layout };
                let element =
                    Value { type_name, layout, count: value.count.saturating_mul(length) };
                let element = self.value(element, &place.inner())?;
                let layout = self.graph[element].today.repeated(length);
                self.add(Value { layout, ..value }, place, Form::Array { length }, vec![element])
            }
            _ => self.add(value, place, Form::Fixed, Vec::new()),
        };
        self.depth -= 1;
        Ok(id)
    }

    fn composite(&mut self, value: Value<'a>, row: &'a Type, place: &Place<'a>) -> Result<NodeId> {
        self.check(Value { layout: layout_of(row), ..value })?;
        if !row.members.is_empty() {
            return self.union(value, row, place);
        }
        if !row.elements.is_empty() || row.fields.is_empty() && row.variants.is_empty() {
            return Ok(self.container(value, Some(row), place));
        }
        let has_possible_tag =
            row.tag.as_ref().is_none_or(|tag| matches!(tag.size, 1 | 2 | 4 | 8 | 16));
        ensure!(has_possible_tag, "the census is damaged: `{}` has an impossible tag", row.name);
        if row.language == Language::Cpp {
            return self.class(value, row, place);
        }
        let (fit, form, children) = if row.variants.is_empty() {
            let fields = self.fields(&row.fields, value.count, row, place)?;
            let fit = fit::of_struct(row, &self.graph.layouts_of(&fields));
            (fit, Form::Struct(fit), fields)
        } else {
            let variants = self.variants(value, row, place)?;
            let layouts: Vec<_> = variants.iter().map(|&id| self.graph.layouts_in(id)).collect();
            let fit = fit::of_enum(row, &layouts);
            (fit, Form::Enum(fit), variants)
        };
        // Among niches that are as large, the census does not know which the compiler chose.
        let mut layout = value.layout;
        if fit.is_exact && fit.layout.spare_values() == layout.spare_values() {
            layout = fit.layout;
        }
        Ok(self.add(Value { layout, ..value }, place, form, children))
    }

    fn class(&mut self, value: Value<'a>, row: &'a Type, place: &Place<'a>) -> Result<NodeId> {
        if let Some(tag) = &row.tag {
            let variants = self.variants(value, row, place)?;
            let members: Vec<_> =
                variants.iter().flat_map(|&id| self.graph.layouts_in(id)).collect();
            let fit = Fit::by_size(itanium::of_tagged_union(&members, tag.size), value.layout);
            return Ok(self.add(value, place, Form::Tagged(tag.size, fit), variants));
        }
        let fields = self.fields(&row.fields, value.count, row, place)?;
        for (index, id) in fields.iter().enumerate() {
            self.graph.nodes[id.0].placement =
                Placement::of(&row.fields[index], row.fields.get(index + 1));
        }
        let parts = self.graph.parts_of(&fields);
        let (class, is_exact) = Class::fitting(row, &parts);
        let fit = Fit { is_exact, ..Fit::by_size(class.layout(&parts), value.layout) };
        let layout = if is_exact { fit.layout } else { value.layout };
        Ok(self.add(Value { layout, ..value }, place, Form::Class(class, fit), fields))
    }

    /// No member is counted, since the census does not know which is in use.
    fn union(&mut self, value: Value<'a>, row: &'a Type, place: &Place<'a>) -> Result<NodeId> {
        let inside = Place { name: row.name.clone(), ..place.clone() };
        let members = self.fields(&row.members, 0, row, &inside)?;
        let fit = Fit::by_size(layout::of_union(&self.graph.layouts_of(&members)), value.layout);
        Ok(self.add(value, place, Form::Union(fit), members))
    }

    fn variants(&mut self, of: Value<'a>, row: &'a Type, place: &Place<'a>) -> Result<Vec<NodeId>> {
        let mut variants = Vec::new();
        for variant in &row.variants {
            let count = match (row.is_library, &*variant.name) {
                (false, _) => variant.count,
                (true, "Some") => self.filled_options_at(place, of.type_name),
                (true, _) => {
                    (of.count as f64 * variant.count as f64 / row.count.max(1) as f64) as u64
                }
            };
            let place = match row.is_library {
                true => place.inner(),
                false => {
                    Place::new(&format!("{}::{}", row.name, variant.name), Role::Variant, Some(row))
                }
            };
            let fields = self.fields(&variant.fields, count, row, &place)?;
            let value = Value { type_name: &variant.name, layout: Layout::NOTHING, count };
            let id = self.add(value, &place, Form::Variant, fields);
            self.graph.nodes[id.0].filled_together = &variant.filled_together;
            variants.push(id);
        }
        Ok(variants)
    }

    fn filled_options_at(&self, place: &Place, type_name: &str) -> u64 {
        self.filled_options.get(&(&*place.name, type_name)).copied().unwrap_or(0)
    }

    fn fields(
        &mut self,
        fields: &'a [Field],
        count: u64,
        row: &'a Type,
        holder: &Place<'a>,
    ) -> Result<Vec<NodeId>> {
        let node = |field: &'a Field| {
            let step = format!(".{}", field.name);
            let place = match row.is_library {
                false => Place::new(&format!("{}{step}", holder.name), Role::Field, Some(row)),
                true if row.name.starts_with('(') || row.name.starts_with("std::pair<") => {
                    holder.step(&step)
                }
                true => holder.inner(),
            };
            let id = self.value(Value::of(field, count), &place)?;
            self.graph.nodes[id.0].field = (!row.is_library).then_some(field);
            Ok(id)
        };
        fields.iter().map(node).collect()
    }

    /// Two containers of one type in one field share an owning field. The first gets it.
    fn container(&mut self, value: Value<'a>, row: Option<&'a Type>, place: &Place<'a>) -> NodeId {
        let name = row.map_or(value.type_name, |row| &row.name);
        let mut take = |name| self.holdings.remove(&(place.name.clone(), name));
        let holdings = take(name).or_else(|| take(value.type_name)).unwrap_or_default();
        let container = Container::new(without_number(name), row);
        // A smart pointer of C++ may lead to classes that derive from its own.
        let is_derived = |holding: &Holding| {
            place_of(holding.field) != holding.field.name && holding.field.name.contains(" as ")
        };
        if let Some(row) =
            row.filter(|row| !row.elements.is_empty() && !holdings.iter().any(is_derived))
        {
            let elements = row.elements.iter().map(|field| Value::of(field, 0)).collect();
            return self.holder(value, container, place, holdings, elements);
        }

        let mut by_contents = BTreeMap::<_, Vec<_>>::new();
        for holding in holdings {
            by_contents.entry(&holding.field.element_types).or_default().push(holding);
        }
        let mut children = Vec::new();
        for (names, holdings) in by_contents {
            let elements = names.iter().map(|name| self.value_named(name, 0));
            let elements = elements.collect::<Option<_>>().unwrap_or_default();
            let container = if container == Container::Box { Container::Other } else { container };
            children.push(self.holder(value, container, &place.inner(), holdings, elements));
        }
        self.add(value, place, Form::Fixed, children)
    }

    fn holder(
        &mut self,
        value: Value<'a>,
        container: Container,
        place: &Place<'a>,
        holdings: Vec<Holding<'a>>,
        elements: Vec<Value<'a>>,
    ) -> NodeId {
        let id = self.add(value, place, Form::Container(container), Vec::new());
        self.graph.holders.extend(holdings.iter().map(|holding| (&*holding.field.name, id)));
        self.graph.nodes[id.0].holdings = holdings;
        self.unfinished.push(Unfinished { id, place: place.clone(), elements });
        id
    }

    fn finish_containers(&mut self) -> Result<()> {
        while let Some(Unfinished { id, place, elements }) = self.unfinished.pop() {
            let count = self.graph[id].total(|field| field.elements);
            let steps: &[&str] = if elements.len() == 2 { &["[].0", "[].1"] } else { &["[]"] };
            for (element, step) in elements.into_iter().zip(steps) {
                let child = self.value(Value { count, ..element }, &place.step(step))?;
                self.graph.nodes[id.0].children.push(child);
            }
            self.add_heads(id, &place.step("[]").inner())?;
            self.add_sources(id, &place.step(" (source)").inner())?;
        }
        Ok(())
    }

    fn add_heads(&mut self, container: NodeId, place: &Place<'a>) -> Result<()> {
        let node = &self.graph[container];
        let count = node.total(|field| field.count.saturating_sub(field.shared));
        for head in node.row.iter().flat_map(|row| &row.heads).collect::<Vec<_>>() {
            let fields = head.fields.iter().map(|field| self.value(Value::of(field, count), place));
            let fields: Vec<_> = fields.collect::<Result<_>>()?;
            let repr = fit::of_head(head, &self.graph.layouts_of(&fields));
            self.graph.nodes[container.0].heads.push(Head { repr, fields });
        }
        Ok(())
    }

    fn add_sources(&mut self, list: NodeId, place: &Place<'a>) -> Result<()> {
        let bars = self.graph[list].holdings.iter().flat_map(|holding| &holding.field.lengths);
        let sources = bars.filter_map(|bar| bar.source.as_ref());
        let by_name: BTreeMap<_, _> = sources.map(|source| (&source.type_name, source)).collect();
        for source in by_name.into_values() {
            let source = self.value(Value::of(source, 0), place)?;
            self.graph.nodes[list.0].sources.push(source);
        }
        Ok(())
    }
}

impl<'a> Value<'a> {
    fn of(field: &'a Field, count: u64) -> Self {
        Self { type_name: &field.type_name, layout: Layout::of(field), count }
    }
}

impl<'a> Place<'a> {
    fn new(name: &str, role: Role, owner: Option<&'a Type>) -> Self {
        Self { name: name.to_owned(), role, owner, steps: 0 }
    }

    fn inner(&self) -> Self {
        Self { role: Role::Inner, ..self.clone() }
    }

    fn step(&self, step: &str) -> Self {
        let name = format!("{}{step}", self.name);
        Self { name, role: Role::Field, owner: self.owner, steps: self.steps + 1 }
    }
}

fn layout_of(row: &Type) -> Layout {
    Layout { niche: row.niche, ..Layout::plain(row.size, row.align) }
}

/// The name without its ` as CONCRETE` and ` in CONTAINER`.
fn place_of(field: &OwningField) -> &str {
    let container = without_number(&field.container);
    let name = field.name.strip_suffix(&format!(" in {container}")).unwrap_or(&field.name);
    let concrete = field.element_types.first().map(|name| without_number(name));
    concrete.and_then(|concrete| name.strip_suffix(&format!(" as {concrete}"))).unwrap_or(name)
}
