//! Types.

use super::Ir;
use crate::storage::tags::ty as tag;
use crate::storage::{Pool, Pools, Storage};
use crate::support::{Invalid, limits, require};
use crate::vocabulary::schema::float::FloatFormat;
use crate::vocabulary::{ModuleId, StrId, TypeId, narrow};

/// A type, with its parts borrowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are named as in the language reference")]
pub enum Type<'a> {
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Float(FloatFormat),
    /// By its bits.
    Integer(u32),
    /// By its address space.
    Pointer(u32),
    Vector {
        element: TypeId,
        len: u32,
        scalable: bool,
    },
    Array {
        element: TypeId,
        len: u64,
    },
    Struct(Struct<'a>),
    Function(Signature<'a>),
    Target {
        name: StrId,
        types: &'a [TypeId],
        integers: &'a [u32],
    },
    /// Raw memory, which may hold a pointer, by its bits.
    Byte(u32),
}

/// A struct type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Struct<'a> {
    /// Empty if it is opaque.
    pub fields: &'a [TypeId],
    /// Whether there is no padding between the fields.
    pub packed: bool,
    /// Whether it has no body.
    pub opaque: bool,
    /// None for a literal struct. An identified one that has only a number has the empty name.
    pub name: Option<StrId>,
}

/// A function type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature<'a> {
    /// What it returns.
    pub result: TypeId,
    /// What it takes.
    pub parameters: &'a [TypeId],
    /// Whether it takes more.
    pub variadic: bool,
}

impl<'a> Signature<'a> {
    #[inline]
    fn of(words: &'a [u32]) -> Self {
        let parameters = bytemuck::cast_slice(&words[2..]);
        Self { result: TypeId(words[0]), variadic: words[1] != 0, parameters }
    }
}

macro_rules! fixed_types {
    ($($name:ident $number:literal $tag:ident [$($word:expr)?];)*) => {
        /// The types that every [`Ir`] begins with.
        #[allow(missing_docs, reason = "each is named as it is written")]
        impl TypeId {
            pub const VOID: Self = Self(0);
            $(pub const $name: Self = Self($number);)*
        }

        impl Ir {
            pub(super) fn intern_fixed_types(&mut self) {
                $(assert_eq!(self.intern_type(tag::$tag, &[$($word)?]), TypeId::$name);)*
                for format in 0..narrow(FloatFormat::ALL.len()) {
                    assert_eq!(self.intern_type(tag::FLOAT, &[format]).0, FIRST_FLOAT + format);
                }
            }
        }
    };
}

fixed_types! {
    LABEL 1 LABEL [];
    METADATA 2 METADATA [];
    TOKEN 3 TOKEN [];
    X86_AMX 4 X86_AMX [];
    PTR 5 POINTER [0];
    I1 6 INTEGER [1];
    I8 7 INTEGER [8];
    I16 8 INTEGER [16];
    I32 9 INTEGER [32];
    I64 10 INTEGER [64];
}
const FIRST_FLOAT: u32 = 11;
pub(super) const FIXED_TYPES: u32 = FIRST_FLOAT + FloatFormat::ALL.len() as u32;

impl TypeId {
    /// The floating-point type of this format.
    #[inline]
    pub fn float(format: FloatFormat) -> Self {
        Self(FIRST_FLOAT + format as u32)
    }

    /// The format, if it is a floating-point type.
    #[inline]
    pub fn float_format(self) -> Option<FloatFormat> {
        FloatFormat::ALL.get(self.0.wrapping_sub(FIRST_FLOAT) as usize).copied()
    }
}

impl<S: Storage + ?Sized> Ir<S> {
    /// What a type is made of.
    #[inline]
    pub fn ty(&self, id: TypeId) -> Type<'_> {
        let (tag, words) = self.store.content(id);
        let types = |from: usize| bytemuck::cast_slice(&words[from..]);
        match tag {
            tag::VOID => Type::Void,
            tag::LABEL => Type::Label,
            tag::METADATA => Type::Metadata,
            tag::TOKEN => Type::Token,
            tag::X86_AMX => Type::X86Amx,
            tag::FLOAT => Type::Float(FloatFormat::ALL[words[0] as usize]),
            tag::INTEGER => Type::Integer(words[0]),
            tag::BYTE => Type::Byte(words[0]),
            tag::POINTER => Type::Pointer(words[0]),
            tag::VECTOR => {
                Type::Vector { element: TypeId(words[0]), len: words[1], scalable: words[2] != 0 }
            }
            tag::ARRAY => Type::Array {
                element: TypeId(words[0]),
                len: u64::from(words[2]) << 32 | u64::from(words[1]),
            },
            tag::TARGET => {
                let (types, integers) = words[2..].split_at(words[1] as usize);
                Type::Target { name: StrId(words[0]), types: bytemuck::cast_slice(types), integers }
            }
            tag::FUNCTION => Type::Function(Signature::of(words)),
            _ => Type::Struct(Struct {
                fields: types(usize::from(tag >= tag::NAMED)),
                packed: matches!(tag, tag::PACKED_STRUCT | tag::PACKED_NAMED),
                opaque: tag == tag::OPAQUE,
                name: (tag >= tag::NAMED).then(|| StrId(words[0])),
            }),
        }
    }

    /// More than every type's index.
    pub fn type_bound(&self) -> usize {
        self.store.node_bound(Pool::Types)
    }

    #[inline]
    pub(super) fn intern_type(&mut self, tag: u8, words: &[u32]) -> TypeId {
        self.store.intern(tag, words)
    }

    /// `iN`
    #[inline]
    pub fn integer_type(&mut self, bits: u32) -> Result<TypeId, Invalid> {
        Ok(match bits {
            1 => TypeId::I1,
            8 => TypeId::I8,
            16 => TypeId::I16,
            32 => TypeId::I32,
            64 => TypeId::I64,
            _ => {
                require(
                    (1..=limits::INTEGER_BITS).contains(&bits),
                    "an integer type has from 1 to 8388608 bits",
                )?;
                self.intern_type(tag::INTEGER, &[bits])
            }
        })
    }

    /// `bN`
    pub fn byte_type(&mut self, bits: u32) -> Result<TypeId, Invalid> {
        let valid = (1..=limits::INTEGER_BITS).contains(&bits);
        require(valid, "a byte type has from 1 to 8388608 bits")?;
        Ok(self.intern_type(tag::BYTE, &[bits]))
    }

    /// `ptr addrspace(N)`
    #[inline]
    pub fn pointer_type(&mut self, address_space: u32) -> Result<TypeId, Invalid> {
        require(address_space < 1 << 24, "an address space must fit in 24 bits")?;
        Ok(if address_space == 0 {
            TypeId::PTR
        } else {
            self.intern_type(tag::POINTER, &[address_space])
        })
    }

    /// `<N x T>` or `<vscale x N x T>`
    pub fn vector_type(
        &mut self,
        element: TypeId,
        len: u32,
        scalable: bool,
    ) -> Result<TypeId, Invalid> {
        require(len > 0, "a vector has at least one element")?;
        let valid = matches!(
            self.ty(element),
            Type::Integer(_)
                | Type::Byte(_)
                | Type::Float(_)
                | Type::Pointer(_)
                | Type::Target { .. }
        );
        require(valid, "a vector's elements must be numbers, bytes or pointers")?;
        Ok(self.intern_type(tag::VECTOR, &[element.0, len, scalable.into()]))
    }

    /// `[N x T]`
    #[inline]
    pub fn array_type(&mut self, element: TypeId, len: u64) -> Result<TypeId, Invalid> {
        require(
            self.is_member(element) && element != TypeId::X86_AMX,
            "an array cannot hold this type",
        )?;
        self.note_members(&[element]);
        Ok(self.intern_type(tag::ARRAY, &[element.0, len as u32, (len >> 32) as u32]))
    }

    /// `{ T, ... }` or `<{ T, ... }>`
    #[inline]
    pub fn struct_type(&mut self, fields: &[TypeId], packed: bool) -> Result<TypeId, Invalid> {
        self.check_fields(fields)?;
        Ok(self.intern_type(
            if packed { tag::PACKED_STRUCT } else { tag::STRUCT },
            bytemuck::cast_slice(fields),
        ))
    }

    /// `R (T, ...)`
    #[inline]
    pub fn function_type(
        &mut self,
        result: TypeId,
        parameters: &[TypeId],
        variadic: bool,
    ) -> Result<TypeId, Invalid> {
        let valid =
            result != TypeId::LABEL && result != TypeId::METADATA && !self.is_function(result);
        require(valid, "a function cannot return this type")?;
        let valid = parameters.iter().all(|&ty| self.is_first_class(ty) && ty != TypeId::LABEL);
        require(valid, "a function cannot take this type")?;
        let head = [result.0, variadic.into()];
        Ok(self.with_words(
            &head,
            parameters,
            |ty| ty.0,
            |ir, words| ir.intern_type(tag::FUNCTION, words),
        ))
    }

    /// `target("name", T..., N...)`
    pub fn target_type(&mut self, name: StrId, types: &[TypeId], integers: &[u32]) -> TypeId {
        self.note_members(types);
        self.with_scratch(|ir, words| {
            words.extend([name.0, narrow(types.len())]);
            words.extend_from_slice(bytemuck::cast_slice(types));
            words.extend_from_slice(integers);
            ir.intern_type(tag::TARGET, words)
        })
    }

    /// A new identified struct of this module, opaque until it gets a body. The caller keeps the
    /// names within a module apart.
    pub(crate) fn create_struct(&mut self, module: ModuleId, name: StrId) -> TypeId {
        let id = self.store.create_distinct(tag::OPAQUE, &[name.0]);
        self.module_mut(module).structs.push(id);
        id
    }

    /// Names a struct that has no body yet.
    pub(crate) fn name_opaque_struct(&mut self, id: TypeId, name: StrId) {
        self.store.set_content(id, tag::OPAQUE, &[name.0]);
    }

    /// Gives an opaque struct its body.
    pub(crate) fn set_struct_body(
        &mut self,
        id: TypeId,
        fields: &[TypeId],
        packed: bool,
    ) -> Result<(), Invalid> {
        let Type::Struct(Struct { opaque: true, name: Some(name), .. }) = self.ty(id) else {
            return Err(Invalid::new("the type already has a body"));
        };
        self.check_fields(fields)?;
        // Only a struct that some type already holds can close a circle.
        let held = self.member_types.contains(id.index());
        let circular =
            held && !fields.iter().all(|&field| self.is_sized(field)) && self.any_holds(fields, id);
        require(!circular, "a struct cannot hold itself")?;
        self.with_scratch(|ir, words| {
            words.push(name.0);
            words.extend_from_slice(bytemuck::cast_slice(fields));
            ir.store.set_content(id, if packed { tag::PACKED_NAMED } else { tag::NAMED }, words);
        });
        Ok(())
    }

    #[inline]
    fn check_fields(&mut self, fields: &[TypeId]) -> Result<(), Invalid> {
        self.note_members(fields);
        require(fields.iter().all(|&field| self.is_member(field)), "a struct cannot hold this type")
    }

    #[inline]
    fn note_members(&mut self, types: &[TypeId]) {
        types.iter().for_each(|ty| self.member_types.insert(ty.index()));
    }

    #[inline]
    fn is_function(&self, id: TypeId) -> bool {
        id.0 >= FIXED_TYPES && self.store.content(id).0 == tag::FUNCTION
    }

    /// Whether a value can have the type: any but `void` and a function type.
    #[inline]
    pub fn is_first_class(&self, id: TypeId) -> bool {
        id != TypeId::VOID && !self.is_function(id)
    }

    /// Whether an array or a struct may hold the type.
    #[inline]
    fn is_member(&self, id: TypeId) -> bool {
        id.0 > TypeId::TOKEN.0 && !self.is_function(id)
    }

    /// The signature, if it is a function type.
    #[inline]
    pub fn signature(&self, id: TypeId) -> Option<Signature<'_>> {
        match self.store.content(id) {
            (tag::FUNCTION, words) => Some(Signature::of(words)),
            _ => None,
        }
    }

    /// The bits, if it is an integer type.
    #[inline]
    pub fn integer_bits(&self, id: TypeId) -> Option<u32> {
        if id.0 < FIXED_TYPES {
            return [1, 8, 16, 32, 64].get(id.0.wrapping_sub(TypeId::I1.0) as usize).copied();
        }
        if let Type::Integer(bits) = self.ty(id) { Some(bits) } else { None }
    }

    /// The bits, if it is a byte type.
    #[inline]
    pub(crate) fn byte_bits(&self, id: TypeId) -> Option<u32> {
        if let Type::Byte(bits) = self.ty(id) { Some(bits) } else { None }
    }

    /// The bits, if the type's constants are whole numbers.
    #[inline]
    pub(crate) fn integer_or_byte_bits(&self, id: TypeId) -> Option<u32> {
        self.integer_bits(id).or_else(|| self.byte_bits(id))
    }

    /// The address space, if it is a pointer type.
    #[inline]
    pub fn address_space(&self, id: TypeId) -> Option<u32> {
        if id.0 < FIXED_TYPES {
            return (id == TypeId::PTR).then_some(0);
        }
        if let Type::Pointer(space) = self.ty(id) { Some(space) } else { None }
    }

    /// A vector's element with its length and whether it scales; any other type as it is.
    #[inline]
    pub fn lanes(&self, id: TypeId) -> (TypeId, Option<(u32, bool)>) {
        if id.0 >= FIXED_TYPES
            && let Type::Vector { element, len, scalable } = self.ty(id)
        {
            return (element, Some((len, scalable)));
        }
        (id, None)
    }

    /// The type of one element of an array, a vector or a struct, if it has so many.
    #[inline]
    pub fn element_type(&self, id: TypeId, index: u64) -> Option<TypeId> {
        match self.ty(id) {
            Type::Array { element, len } => (index < len).then_some(element),
            Type::Vector { element, len, .. } => (index < len.into()).then_some(element),
            Type::Struct(ty) => ty.fields.get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }
}
