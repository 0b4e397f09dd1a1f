//! One line on the terminal that says what a long run is doing.

use std::io::{self, IsTerminal, Write};

/// Back to the line's start, and erase it.
const ERASE: &str = "\r\x1b[K";
const MAX_WIDTH: usize = 78;

/// Erases its line when dropped.
pub struct Progress {
    is_shown: bool,
}

impl Progress {
    pub fn start() -> Self {
        let is_dumb = std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
        Self {
            is_shown: io::stderr().is_terminal() && !is_dumb,
        }
    }

    pub fn show(&self, step: &str) {
        if self.is_shown {
            // Progress that can't be shown is no failure.
            let _ = write!(io::stderr(), "{ERASE}{step:.MAX_WIDTH$}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.show("");
    }
}
