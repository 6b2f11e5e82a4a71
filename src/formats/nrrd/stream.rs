//! The numbers that follow an NRRD header, in order, whatever their encoding.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use anyhow::{Context, Result, anyhow, ensure};
use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::GzDecoder;

use super::fields::quote;
use super::header::{Encoding, Header};

const GZIP_FIRST_BYTE: u8 = 0x1f;
const BUFFER_BYTES: usize = 1 << 16;
/// No number in text is longer.
const LONGEST_NUMBER: usize = 400;
/// What follows the samples is looked at for this many bytes.
const SURPLUS_WINDOW: u64 = 1 << 12;

pub(super) struct Numbers<'a> {
    header: &'a Header,
    stream: Box<dyn BufRead + 'a>,
    bytes: Vec<u8>,
}

impl<'a> Numbers<'a> {
    /// `file` stands after the header, or at the start of a data file. `is_wanted` is asked during a long wait.
    pub(super) fn open(
        header: &'a Header,
        file: &'a mut BufReader<File>,
        is_wanted: &dyn Fn() -> Result<()>,
    ) -> Result<Self> {
        for _ in 0..header.line_skip {
            ensure!(file.skip_until(b'\n')? > 0, "it is truncated: it ends within its `line skip`");
        }
        let (start, needed) = (file.stream_position()?, header.data_length());
        let stored = file.get_ref().metadata()?.len().saturating_sub(start);
        let skip = match (header.byte_skip, header.encoding) {
            (Some(skip), _) => skip,
            (None, Encoding::Raw) => stored.saturating_sub(needed),
            (None, encoding) => {
                let length = discard(&mut decompressed(encoding, file), u64::MAX, is_wanted)?;
                file.seek(SeekFrom::Start(start))?;
                length.saturating_sub(needed)
            }
        };
        if header.encoding == Encoding::Raw {
            let present = stored.saturating_sub(skip);
            ensure!(present >= needed, "it is truncated: its samples take {needed} bytes, and {present} are there");
        }
        let mut stream = decompressed(header.encoding, file);
        discard(&mut stream, skip, is_wanted)?;
        Ok(Self { header, stream, bytes: Vec::new() })
    }

    /// Replaces `values` with the next `count` numbers.
    pub(super) fn read(&mut self, count: usize, values: &mut Vec<f32>) -> Result<()> {
        values.clear();
        if self.header.encoding == Encoding::Text {
            return (0..count).try_for_each(|_| self.read_word().map(|value| values.push(value)));
        }
        self.bytes.resize(count * self.header.scalar.bytes, 0);
        self.stream.read_exact(&mut self.bytes).map_err(explain)?;
        (self.header.scalar.decode)(&self.bytes, self.header.is_big_endian, values);
        Ok(())
    }

    fn read_word(&mut self) -> Result<f32> {
        self.bytes.clear();
        for byte in self.stream.as_mut().bytes() {
            match byte? {
                byte if !is_separator(byte) && self.bytes.len() < LONGEST_NUMBER => self.bytes.push(byte),
                _ if self.bytes.is_empty() => {}
                _ => break,
            }
        }
        ensure!(!self.bytes.is_empty(), "it is truncated: its data ends too soon");
        let word = String::from_utf8_lossy(&self.bytes);
        word.parse().ok().with_context(|| format!("its samples include {}, which is not a number", quote(&word)))
    }

    /// Whether more than a line end follows the samples. Reading on is also what meets a checksum.
    pub(super) fn has_surplus(self) -> Result<bool> {
        let mut rest = Vec::new();
        self.stream.take(SURPLUS_WINDOW).read_to_end(&mut rest).map_err(explain)?;
        Ok(match self.header.encoding {
            Encoding::Text => !rest.into_iter().all(is_separator),
            _ => !matches!(rest.as_slice(), b"" | b"\n" | b"\r\n"),
        })
    }
}

fn is_separator(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b','
}

fn decompressed<'a>(encoding: Encoding, file: &'a mut BufReader<File>) -> Box<dyn BufRead + 'a> {
    match encoding {
        Encoding::Raw | Encoding::Text => Box::new(file),
        Encoding::Gzip => Box::new(BufReader::with_capacity(BUFFER_BYTES, GzipMembers(Some(GzDecoder::new(file))))),
        Encoding::Bzip2 => Box::new(BufReader::with_capacity(BUFFER_BYTES, MultiBzDecoder::new(file))),
    }
}

/// Reads past up to `count` bytes, and gives how many there were.
fn discard(stream: &mut impl Read, count: u64, is_wanted: &dyn Fn() -> Result<()>) -> Result<u64> {
    const BYTES_AT_A_TIME: u64 = 1 << 22;
    let mut done = 0;
    loop {
        is_wanted()?;
        match io::copy(&mut stream.take(BYTES_AT_A_TIME.min(count - done)), &mut io::sink()).map_err(explain)? {
            0 => return Ok(done),
            more => done += more,
        }
    }
}

/// One gzip stream after another, up to the end or to bytes that are not gzip. Some writers add a line end there, which
/// `gzip` and ITK pass over, and which flate2's own reader of several streams refuses.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_next = member.get_mut().fill_buf()?.first() == Some(&GZIP_FIRST_BYTE);
            self.0 = self.0.take().filter(|_| has_next).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

fn explain(error: io::Error) -> anyhow::Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => anyhow!("it is truncated: its data ends too soon"),
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => anyhow!("its compressed data is damaged: {error}"),
        _ => error.into(),
    }
}
