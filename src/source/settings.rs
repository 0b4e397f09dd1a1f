//! Reads a file of settings, which is small.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Result, ensure};

const MAX_BYTES: u64 = 1024 * 1024;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "it is larger than the limit of 1 MiB"
    );
    Ok(bytes)
}
