//! The game's binary tags, in either byte order.
//!
//! A tag is read where it lies, when it is asked for. So whatever a file declares, reading it takes no memory.

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::limits::excerpt;

/// As in the game.
const DEEPEST_NESTING: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ByteOrder {
    Big,
    Little,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    End,
    Byte,
    Short,
    Int,
    Long,
    Float,
    Double,
    ByteArray,
    Text,
    List,
    Compound,
    IntArray,
    LongArray,
}

impl Kind {
    fn of(number: u8) -> Result<Self> {
        use Kind::*;
        let all = [End, Byte, Short, Int, Long, Float, Double, ByteArray, Text, List, Compound, IntArray, LongArray];
        all.get(usize::from(number))
            .copied()
            .with_context(|| format!("it is damaged: there is no tag of kind {number}"))
    }

    /// The bytes of a tag that always has as many.
    fn width(self) -> Option<usize> {
        match self {
            Self::End => Some(0),
            Self::Byte => Some(1),
            Self::Short => Some(2),
            Self::Int | Self::Float => Some(4),
            Self::Long | Self::Double => Some(8),
            _ => None,
        }
    }
}

/// What is left to read.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    bytes: &'a [u8],
    order: ByteOrder,
}

impl<'a> Cursor<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.bytes.split_off(..count).context("it ends too early, so it is damaged or only partly saved")
    }

    fn number(&mut self, width: usize) -> Result<i64> {
        Ok(signed(self.take(width)?, self.order))
    }

    fn text(&mut self) -> Result<&'a [u8]> {
        let length = self.number(2)? as u16;
        self.take(length.into())
    }

    /// Reads the head of a list or of an array.
    fn list(&mut self, kind: Kind) -> Result<List<'a>> {
        let kind = match kind {
            Kind::ByteArray => Kind::Byte,
            Kind::IntArray => Kind::Int,
            Kind::LongArray => Kind::Long,
            _ => Kind::of(self.take(1)?[0])?,
        };
        let length = usize::try_from(self.number(4)?).ok().context("it is damaged: a list has a negative length")?;
        Ok(List { kind, length: if kind == Kind::End { 0 } else { length }, start: *self })
    }

    /// Reads the name and the kind of a compound's next tag, unless the compound has ended.
    fn member(&mut self) -> Result<Option<(&'a [u8], Kind)>> {
        match Kind::of(self.take(1)?[0])? {
            Kind::End => Ok(None),
            kind => Ok(Some((self.text()?, kind))),
        }
    }

    /// Goes past a tag, and so checks that it is sound.
    fn skip(&mut self, kind: Kind, depth: usize) -> Result<()> {
        ensure!(depth <= DEEPEST_NESTING, "its tags are nested more than {DEEPEST_NESTING} deep");
        match (kind, kind.width()) {
            (_, Some(width)) => self.take(width).map(drop),
            (Kind::Text, _) => self.text().map(drop),
            (Kind::Compound, _) => {
                while let Some((_, kind)) = self.member()? {
                    self.skip(kind, depth + 1)?;
                }
                Ok(())
            }
            _ => match self.list(kind)? {
                List { kind, length, .. } if let Some(width) = kind.width() => {
                    self.take(length.saturating_mul(width)).map(drop)
                }
                List { kind, length, .. } => (0..length).try_for_each(|_| self.skip(kind, depth + 1)),
            },
        }
    }

    fn tag(&mut self, kind: Kind) -> Option<Tag<'a>> {
        let tag = Tag { kind, start: *self };
        self.skip(kind, 0).ok().map(|()| tag)
    }
}

#[inline]
fn signed(bytes: &[u8], order: ByteOrder) -> i64 {
    let push = |bits: i64, &byte: &u8| bits << 8 | i64::from(byte);
    let bits = if order == ByteOrder::Big { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) };
    let spare = i64::BITS - 8 * bytes.len() as u32;
    bits.unbounded_shl(spare).unbounded_shr(spare)
}

#[derive(Clone, Copy)]
pub(super) struct Tag<'a> {
    pub(super) kind: Kind,
    start: Cursor<'a>,
}

/// A list or an array.
#[derive(Clone, Copy)]
pub(super) struct List<'a> {
    kind: Kind,
    length: usize,
    start: Cursor<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Compound<'a>(Cursor<'a>);

/// What a tag can be read as.
pub(super) trait Payload<'a>: Sized {
    /// It completes "must be".
    const DESCRIPTION: &'static str;

    fn of(tag: Tag<'a>) -> Option<Self>;
}

impl<'a> Payload<'a> for i64 {
    const DESCRIPTION: &'static str = "a whole number";

    fn of(Tag { kind, mut start }: Tag<'a>) -> Option<Self> {
        kind.width()
            .filter(|_| matches!(kind, Kind::Byte | Kind::Short | Kind::Int | Kind::Long))
            .and_then(|width| start.number(width).ok())
    }
}

impl<'a> Payload<'a> for &'a str {
    const DESCRIPTION: &'static str = "text";

    fn of(Tag { kind, mut start }: Tag<'a>) -> Option<Self> {
        str::from_utf8(start.text().ok().filter(|_| kind == Kind::Text)?).ok()
    }
}

impl<'a> Payload<'a> for List<'a> {
    const DESCRIPTION: &'static str = "a list";

    fn of(Tag { kind, mut start }: Tag<'a>) -> Option<Self> {
        matches!(kind, Kind::List | Kind::ByteArray | Kind::IntArray | Kind::LongArray)
            .then(|| start.list(kind).ok())
            .flatten()
    }
}

impl<'a> Payload<'a> for &'a [u8] {
    const DESCRIPTION: &'static str = "an array of bytes";

    fn of(tag: Tag<'a>) -> Option<Self> {
        List::of(tag).filter(|list| list.kind == Kind::Byte).and_then(|list| list.start.bytes.get(..list.length))
    }
}

impl<'a> Payload<'a> for [i64; 3] {
    const DESCRIPTION: &'static str = "three whole numbers";

    fn of(tag: Tag<'a>) -> Option<Self> {
        match (List::of(tag), Compound::of(tag)) {
            (Some(list), _) => Some([list.number(0)?, list.number(1)?, list.number(2)?]).filter(|_| list.length == 3),
            (_, axes) => Some([axes?.get("x").ok()?, axes?.get("y").ok()?, axes?.get("z").ok()?]),
        }
    }
}

impl<'a> Payload<'a> for Compound<'a> {
    const DESCRIPTION: &'static str = "a compound";

    fn of(tag: Tag<'a>) -> Option<Self> {
        (tag.kind == Kind::Compound).then_some(Self(tag.start))
    }
}

impl<'a> Tag<'a> {
    /// `what` names the tag in the error.
    pub(super) fn read<T: Payload<'a>>(self, what: &str) -> Result<T> {
        T::of(self).ok_or_else(|| anyhow!("`{}` must be {}", excerpt(what), T::DESCRIPTION))
    }
}

impl<'a> List<'a> {
    pub(super) fn len(self) -> usize {
        self.length
    }

    /// One of a list of whole numbers.
    #[inline]
    pub(super) fn number(self, index: usize) -> Option<i64> {
        let width =
            self.kind.width().filter(|_| index < self.length && !matches!(self.kind, Kind::Float | Kind::Double))?;
        Some(signed(self.start.bytes.get(index * width..(index + 1) * width)?, self.start.order))
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Tag<'a>> {
        let mut cursor = self.start;
        (0..self.length).map_while(move |_| cursor.tag(self.kind))
    }
}

impl<'a> Compound<'a> {
    /// The compound that a file is. All of it is checked here, so that no later reading can fail but for a missing tag.
    pub(super) fn root(bytes: &'a [u8], order: ByteOrder) -> Result<Self> {
        if bytes.first() != Some(&(Kind::Compound as u8)) {
            bail!("it is not NBT, as a build would be");
        }
        let mut cursor = Cursor { bytes, order };
        cursor.member()?;
        let root = Self(cursor);
        cursor.skip(Kind::Compound, 0)?;
        // Read in the wrong order, a name's length can swallow a part of the file, and what follows may look like an end.
        ensure!(cursor.bytes.len() <= bytes.len() / 2, "it is damaged: most of it lies after its last tag");
        Ok(root)
    }

    /// A tag whose name is not text has an empty name.
    pub(super) fn iter(self) -> impl Iterator<Item = (&'a str, Tag<'a>)> {
        // A tag is passed only when the next is wanted, since the one that is looked for may be very long.
        let (mut cursor, mut last) = (self.0, Kind::End);
        std::iter::from_fn(move || {
            cursor.skip(last, 0).ok()?;
            let (name, kind) = cursor.member().ok()??;
            last = kind;
            Some((str::from_utf8(name).unwrap_or_default(), Tag { kind, start: cursor }))
        })
        .fuse()
    }

    pub(super) fn has(self, key: &str) -> bool {
        self.iter().any(|(name, _)| name == key)
    }

    pub(super) fn optional<T: Payload<'a>>(self, key: &str) -> Result<Option<T>> {
        self.iter().find(|(name, _)| *name == key).map(|(_, tag)| tag.read(key)).transpose()
    }

    pub(super) fn get<T: Payload<'a>>(self, key: &str) -> Result<T> {
        self.optional(key)?.with_context(|| format!("it has no `{key}`"))
    }

    /// The length of a list, which may be missing.
    pub(super) fn count(self, key: &str) -> usize {
        self.get(key).map_or(0, List::len)
    }
}
