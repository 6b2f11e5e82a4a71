//! Typed views of a glTF's buffers, read in place.

use anyhow::{Context, Result, bail, ensure};
use glam::{Mat4, Vec4};
use gltf::json::Index;
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::validation::{Checked, USize64};

use super::Document;

/// Elements at equal steps, all of which lie within `bytes`.
#[derive(Clone, Copy)]
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    count: usize,
    component: ComponentType,
}

/// An accessor whose ranges have been checked.
pub(super) struct Accessor<'a> {
    pub(super) count: usize,
    /// The numbers in each element.
    width: usize,
    is_normalised: bool,
    /// Without these, each element is zero.
    base: Option<Elements<'a>>,
    /// Rising indices, and the elements that replace those of the base there.
    sparse: Option<(Elements<'a>, Elements<'a>)>,
}

impl<'a> Accessor<'a> {
    /// It must be of one of the `types`.
    pub(super) fn new(document: &'a Document, index: Index<gltf::json::Accessor>, types: &[Type]) -> Result<Self> {
        Self::check(document, document.get(index)?, types).with_context(|| format!("accessor {index}"))
    }

    fn check(document: &'a Document, entry: &gltf::json::Accessor, types: &[Type]) -> Result<Self> {
        let (Checked::Valid(kind), Checked::Valid(component)) = (entry.type_, entry.component_type) else {
            bail!("its type is unknown");
        };
        ensure!(types.contains(&kind), "it has the wrong type for its use");
        let width = kind.multiplicity();
        let elements = |view: Index<gltf::json::buffer::View>,
                        offset: USize64,
                        count: USize64,
                        component: ComponentType,
                        width: usize| {
            let size = component.size() * width;
            let stride = document.get(view)?.byte_stride.map_or(size, |stride| stride.0.max(size));
            let bytes = document.view(view)?.get(to_usize(offset)..).unwrap_or_default();
            let room = bytes.len().checked_sub(size).map_or(0, |spare| spare / stride + 1);
            ensure!(to_usize(count) <= room, "it reaches past the end of its buffer view");
            Ok(Elements { bytes, stride, count: to_usize(count), component })
        };
        let offset = entry.byte_offset.unwrap_or_default();
        let base = entry.buffer_view.map(|view| elements(view, offset, entry.count, component.0, width)).transpose()?;
        let sparse = entry.sparse.as_ref().map(|own| {
            let Checked::Valid(index_type) = own.indices.component_type else { bail!("its type is unknown") };
            let indices = elements(own.indices.buffer_view, own.indices.byte_offset, own.count, index_type.0, 1)?;
            Ok((indices, elements(own.values.buffer_view, own.values.byte_offset, own.count, component.0, width)?))
        });
        Ok(Self {
            count: to_usize(entry.count),
            width,
            is_normalised: entry.normalized,
            base,
            sparse: sparse.transpose()?,
        })
    }

    /// For colours and weights, whose integers are always shares even where a file forgets to say so.
    pub(super) fn normalised(self) -> Self {
        Self { is_normalised: true, ..self }
    }

    pub(super) fn index(&self, element: usize) -> Result<usize> {
        Ok(self.locate(element)?.map_or(0, |(elements, at)| elements.number(at, 0) as usize))
    }

    /// Numbers that the element lacks are 1, which suits a colour's alpha.
    pub(super) fn vector(&self, element: usize) -> Result<Vec4> {
        self.numbers(element).map(Vec4::from_array)
    }

    pub(super) fn matrix(&self, element: usize) -> Result<Mat4> {
        self.numbers(element).map(|numbers| Mat4::from_cols_array(&numbers))
    }

    fn numbers<const N: usize>(&self, element: usize) -> Result<[f32; N]> {
        let place = self.locate(element)?;
        Ok(std::array::from_fn(|part| match place {
            _ if part >= self.width => 1.0,
            Some((elements, at)) if self.is_normalised => elements.share(at, part) as f32,
            Some((elements, at)) => elements.number(at, part) as f32,
            None => 0.0,
        }))
    }

    fn locate(&self, element: usize) -> Result<Option<(Elements<'a>, usize)>> {
        ensure!(element < self.count, "it asks for element {element} of an accessor that has {}", self.count);
        let replaced = self.sparse.and_then(|(indices, values)| Some((values, indices.find(element)?)));
        Ok(replaced.or(self.base.map(|base| (base, element))))
    }
}

pub(super) fn to_usize(size: USize64) -> usize {
    usize::try_from(size.0).unwrap_or(usize::MAX)
}

impl Elements<'_> {
    fn number(&self, element: usize, part: usize) -> f64 {
        let bytes = &self.bytes[element * self.stride + part * self.component.size()..];
        match self.component {
            ComponentType::I8 => (bytes[0] as i8).into(),
            ComponentType::U8 => bytes[0].into(),
            ComponentType::I16 => i16::from_le_bytes(bytes.as_chunks().0[0]).into(),
            ComponentType::U16 => u16::from_le_bytes(bytes.as_chunks().0[0]).into(),
            ComponentType::U32 => u32::from_le_bytes(bytes.as_chunks().0[0]).into(),
            ComponentType::F32 => f32::from_le_bytes(bytes.as_chunks().0[0]).into(),
        }
    }

    /// An integer as a share of the largest that its type holds.
    fn share(&self, element: usize, part: usize) -> f64 {
        let number = self.number(element, part);
        let largest: f64 = match self.component {
            ComponentType::I8 => i8::MAX.into(),
            ComponentType::U8 => u8::MAX.into(),
            ComponentType::I16 => i16::MAX.into(),
            ComponentType::U16 => u16::MAX.into(),
            ComponentType::U32 => u32::MAX.into(),
            ComponentType::F32 => return number,
        };
        (number / largest).max(-1.0)
    }

    /// Where `index` stands among these rising numbers.
    fn find(&self, index: usize) -> Option<usize> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            match (self.number(middle, 0) as usize).cmp(&index) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}
