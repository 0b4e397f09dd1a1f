//! Opens what the user named, and goes through the files of a folder or an archive.

use std::{
    cell::Cell,
    fs::{self, File},
    io::{self, BufReader, Cursor, Read},
    path::{Path, PathBuf},
};

use flate2::read::MultiGzDecoder;

use super::{
    Fault,
    meter::{Counted, Meter, check_entries, check_expansion},
};

const MAX_FOLDER_DEPTH: usize = 64;
const TAR_BLOCK: u64 = 512;
/// The tar crate holds an entry's long name and extended header in memory.
const MAX_TAR_HEADER_BYTES: u64 = 1 << 20;

/// How zstd, xz, bzip2, 7-Zip and RAR files begin.
const OTHER_ARCHIVES: [&[u8]; 5] = [
    b"\x28\xb5\x2f\xfd",
    b"\xfd7zXZ",
    b"BZh91AY",
    b"7z\xbc\xaf",
    b"Rar!\x1a",
];

pub enum Input<'a> {
    Text(Box<dyn Read + 'a>),
    Bundle(Bundle<'a>),
}

pub enum Bundle<'a> {
    Folder,
    Tar(Box<dyn Read + 'a>),
    Zip,
}

/// Is given each file's path within the bundle, and its content.
pub type Visit<'a> = &'a mut dyn FnMut(&str, &mut dyn Read) -> Result<(), Fault>;

/// Tells the format by the content. `-` is standard input.
pub fn open<'a>(path: &Path, meter: &'a Meter<'_>) -> Result<Input<'a>, Fault> {
    let input: Box<dyn Read> = match path {
        _ if path == "-" => Box::new(io::stdin().lock()),
        _ if path.is_dir() => return Ok(Input::Bundle(Bundle::Folder)),
        _ => Box::new(File::open(path)?),
    };
    let start = meter.bytes();
    let (mut head, mut input) = with_head(meter.around(input))?;
    if head.starts_with(b"\x1f\x8b") {
        let mut expanded = 0;
        let expanding = Counted(MultiGzDecoder::new(input), move |length| {
            expanded += length;
            check_expansion(meter.bytes() - start, expanded).map_err(io::Error::other)
        });
        (head, input) = with_head(expanding).map_err(Fault::of_archive)?;
    }
    let bundle = if head.starts_with(b"PK\x03\x04") {
        Bundle::Zip
    } else if head.get(257..262) == Some(b"ustar") {
        Bundle::Tar(input)
    } else if OTHER_ARCHIVES.iter().any(|magic| head.starts_with(magic)) {
        return Err(Fault::Packed);
    } else {
        return Ok(Input::Text(input));
    };
    // Only the pods tell which logs matter, and those may have come before them.
    match path != "-" && path.is_file() {
        true => Ok(Input::Bundle(bundle)),
        false => Err(Fault::Piped),
    }
}

fn with_head<'a>(mut input: impl Read + 'a) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut head = Vec::new();
    input.by_ref().take(TAR_BLOCK).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(input))))
}

impl Bundle<'_> {
    /// Hidden files and an archive's links are left out.
    pub fn each_file(self, path: &Path, meter: &Meter<'_>, visit: Visit<'_>) -> Result<(), Fault> {
        let visit: Visit<'_> = &mut |name, content| {
            let name = name.replace('\\', "/");
            let mut parts = name.split('/').filter(|part| !matches!(*part, "." | ".."));
            match parts.any(|part| part.starts_with('.')) {
                true => Ok(()),
                false => visit(name.trim_start_matches("./"), content),
            }
        };
        match self {
            Self::Folder => each_in_folder(path, meter, visit),
            Self::Tar(input) => each_in_tar(input, path.metadata()?.len(), visit),
            Self::Zip => each_in_zip(File::open(path)?, meter, visit),
        }
    }
}

/// Opened at the first read, so that a file which can't be is skipped like a broken one.
struct Unopened<F>(F, Option<Box<dyn Read>>);

impl<F: Fn() -> io::Result<Box<dyn Read>>> Read for Unopened<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.1 {
            Some(file) => file.read(buffer),
            None => self.1.insert((self.0)()?).read(buffer),
        }
    }
}

fn each_in_folder(folder: &Path, meter: &Meter<'_>, visit: Visit<'_>) -> Result<(), Fault> {
    let mut files = Vec::new();
    find_files(folder, 0, &mut 0, &mut files)?;
    files.sort();
    files.iter().try_for_each(|path| {
        let name = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
        let open = || Ok(Box::new(File::open(path)?) as Box<dyn Read>);
        visit(&name, &mut meter.around(Unopened(open, None)))
    })
}

fn find_files(
    folder: &Path,
    depth: usize,
    count: &mut usize,
    files: &mut Vec<PathBuf>,
) -> Result<(), Fault> {
    if depth > MAX_FOLDER_DEPTH {
        return Err(Fault::Limit("its folders nest deeper than the limit of 64"));
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        *count += 1;
        check_entries(*count)?;
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        // A link to a folder isn't followed: it could lead in a circle.
        if !is_hidden && entry.file_type()?.is_dir() {
            find_files(&entry.path(), depth + 1, count, files)?;
        } else if entry.path().is_file() {
            files.push(entry.path());
        }
    }
    Ok(())
}

fn each_in_tar(input: impl Read, packed: u64, visit: Visit<'_>) -> Result<(), Fault> {
    let allowance = Cell::new(MAX_TAR_HEADER_BYTES);
    let mut archive = tar::Archive::new(Counted(BufReader::new(input), |length| {
        let too_long = || Fault::Limit("an entry's header is larger than the limit of 1 MiB");
        let left = allowance.get().checked_sub(length);
        allowance.set(left.ok_or_else(|| io::Error::other(too_long()))?);
        Ok(())
    }));
    for (index, entry) in archive.entries()?.enumerate() {
        let mut entry = entry.map_err(Fault::of_archive)?;
        check_entries(index + 1)?;
        let end = entry.raw_file_position().saturating_add(entry.size());
        check_expansion(packed, end)?;
        allowance.set(entry.size() + MAX_TAR_HEADER_BYTES);
        if entry.header().entry_type().is_file() {
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            visit(&name, &mut entry)?;
        }
    }
    // gzip's checksum comes last.
    io::copy(&mut archive.into_inner().0, &mut io::sink()).map_err(Fault::of_archive)?;
    Ok(())
}

fn each_in_zip(file: File, meter: &Meter<'_>, visit: Visit<'_>) -> Result<(), Fault> {
    let packed = file.metadata()?.len();
    let damaged = |error: zip::result::ZipError| Fault::of_archive(error.into());
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    check_entries(archive.len())?;
    let mut expanded = 0_u64;
    for index in 0..archive.len() {
        expanded = expanded.saturating_add(archive.by_index_raw(index).map_err(damaged)?.size());
        check_expansion(packed, expanded)?;
    }
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        if entry.is_file() {
            let name = entry.name().map_err(damaged)?.into_owned();
            // One byte more lets the reader reach the end, where it checks the checksum.
            let most = entry.size().saturating_add(1);
            visit(&name, &mut meter.around(entry.take(most)))?;
        }
    }
    Ok(())
}
