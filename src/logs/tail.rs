//! The end of a log of any size, in bounded memory.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use memchr::{memchr, memmem, memrchr};

const RUNNING_GOROUTINE: &str = " [running]:";

/// What runtimes print at the top of a dump that can run to megabytes.
const DUMP_OPENINGS: &[&str] = &[
    RUNNING_GOROUTINE,
    "panic: ",
    "fatal error: ",
    "SIGSEGV: ",
    "SIGABRT: ",
    "SIGBUS: ",
    "SIGILL: ",
    "[BUG] ",
    "Exception in thread \"main\"",
    "A fatal error has been detected",
    "Fatal Python error",
    "Stack overflow.",
    "(SystemStackError)",
    "BUG REPORT START",
];

static OPENINGS: LazyLock<Option<AhoCorasick>> =
    LazyLock::new(|| AhoCorasick::new(DUMP_OPENINGS).ok());

/// Keeps at most `capacity` bytes of a log: its end, and the top of the newest crash dump if that
/// has scrolled out. It holds up to twice as much while reading.
#[derive(Debug)]
pub struct Tail {
    capacity: usize,
    dump_top: Vec<u8>,
    recent: Vec<u8>,
    starts_mid_line: bool,
}

impl Tail {
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity,
            dump_top: Vec::new(),
            recent: Vec::new(),
            starts_mid_line: false,
        }
    }

    /// Adds the next bytes of the log. Chunks may end anywhere.
    pub fn push(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks((self.capacity / 4).max(1)) {
            self.append(chunk);
        }
    }

    /// What was kept.
    pub fn finish(mut self) -> Vec<u8> {
        if self.dump_top.len() + self.recent.len() > self.capacity {
            self.drop_oldest();
        }
        if self.starts_mid_line {
            // Half a line could hold half a secret, which no pattern would recognise.
            let end = memchr(b'\n', self.recent.trim_ascii_end());
            let end = end.or_else(|| memchr(b' ', &self.recent));
            self.recent.drain(..end.map_or(0, |end| end + 1));
        }
        self.recent.splice(..0, self.dump_top);
        self.recent
    }

    fn append(&mut self, bytes: &[u8]) {
        if self.recent.len() + bytes.len() > self.capacity.saturating_mul(3) / 2 {
            self.drop_oldest();
        }
        self.recent.extend_from_slice(bytes);
    }

    fn drop_oldest(&mut self) {
        let dump_room = self.capacity / 8;
        let dropped = self.recent.len().saturating_sub(self.capacity - dump_room);
        if let Some(opening) = self.newest_opening(dropped) {
            let start = opening.saturating_sub(dump_room / 4);
            let end = (start + dump_room).min(self.recent.len());
            let top = &self.recent[start..end];
            let lead = &top[..opening - start];
            let first_line = match memchr(b'\n', lead) {
                _ if start == 0 && !self.starts_mid_line => 0,
                Some(end) => end + 1,
                None => lead.len(),
            };
            self.dump_top = whole_lines(&top[first_line..]);
            // Resume after what was just saved, so that no line is kept twice.
            self.forget(dropped.max(start + first_line + self.dump_top.len()));
        } else {
            self.forget(dropped);
        }
    }

    /// Where the newest dump that starts before `limit` starts.
    fn newest_opening(&self, limit: usize) -> Option<usize> {
        const LONGEST_OPENING: usize = 40;
        const FRAME_BYTES: usize = 200;
        let log = &self.recent;
        // A running goroutine that follows another's frames is the middle of a dump.
        let follows_frames = |start: usize| match start.checked_sub(FRAME_BYTES) {
            Some(from) => memmem::find(&log[from..start], b" +0x").is_some(),
            None => !self.dump_top.is_empty(),
        };
        let searched = &log[..(limit + LONGEST_OPENING).min(log.len())];
        let openings = OPENINGS.as_ref()?.find_iter(searched).filter(|found| {
            &log[found.range()] != RUNNING_GOROUTINE.as_bytes() || !follows_frames(found.start())
        });
        let starts = openings.map(|found| found.start());
        starts.take_while(|&start| start < limit).last()
    }

    fn forget(&mut self, count: usize) {
        let last = self.recent.drain(..count).next_back();
        self.starts_mid_line = last.map_or(self.starts_mid_line, |byte| byte != b'\n');
    }
}

/// `text` up to its last line break, or its last space if it is all one line.
fn whole_lines(text: &[u8]) -> Vec<u8> {
    match memrchr(b'\n', text).or_else(|| memrchr(b' ', text)) {
        Some(end) => [&text[..end], b"\n"].concat(),
        None => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(log: &[u8], capacity: usize, chunk: usize) -> String {
        let mut tail = Tail::new(capacity);
        log.chunks(chunk).for_each(|chunk| tail.push(chunk));
        let kept = tail.finish();
        assert!(kept.len() <= capacity);
        String::from_utf8(kept).unwrap()
    }

    #[test]
    fn a_log_that_fits_is_kept_whole() {
        assert_eq!(kept(b"a\nb", 1024, 1), "a\nb");
    }

    #[test]
    fn a_long_log_keeps_its_last_whole_lines() {
        let log: String = (0..5000).map(|n| format!("line {n}\n")).collect();
        let kept = kept(log.as_bytes(), 4096, 100);
        assert!(kept.starts_with("line ") && log.ends_with(&kept) && kept.len() > 3000);
    }

    #[test]
    fn the_top_of_a_dump_outlives_its_middle() {
        let goroutine = "goroutine 9 [running]:\nmain.idle()\n\t/src/main.go:9 +0x1d\n\n";
        let top = "fatal error: concurrent map writes\n\ngoroutine 1 [running]:\nmain.store()\n";
        let log = ["serving\n".repeat(999), top.into(), goroutine.repeat(9999)].concat();
        for chunk in [1, 333, log.len()] {
            assert_eq!(kept(log.as_bytes(), 8192, chunk).matches(top).count(), 1);
        }
    }

    #[test]
    fn an_endless_line_keeps_its_end() {
        let log = format!("{}disk full\n", "word ".repeat(100_000));
        let kept = kept(log.as_bytes(), 1024, 4096);
        assert!(kept.starts_with("word ") && kept.ends_with("disk full\n"));
    }
}
