//! The specific thing that an error is about: a host, a path, a module.

use std::sync::OnceLock;

use regex::Regex;

use super::{
    allow::{allowed_name, shapes},
    redact::REDACTED,
    text::built_in_regex,
};
use crate::api::Target;

/// Stands in for [`REDACTED`] while forms are matched, so that a name which holds the marker stays
/// whole. It is of the same length, and every form takes it for part of a name.
const PLACEHOLDER: &str = "zredactedz";
/// The same within the name of a variable.
const UPPER_PLACEHOLDER: &str = "ZREDACTEDZ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetKind {
    Address,
    Host,
    Port,
    Path,
    Command,
    Module,
    Variable,
    Flag,
    Account,
    Request,
    Kind,
    Lease,
    /// A line of a configuration file.
    Position,
}

/// One way that errors write a target.
struct Form {
    targets: &'static [TargetKind],
    source: &'static str,
    /// Builds the target from the groups.
    template: &'static str,
    regex: OnceLock<Regex>,
}

const fn form(
    targets: &'static [TargetKind],
    source: &'static str,
    template: &'static str,
) -> Form {
    let regex = OnceLock::new();
    Form {
        targets,
        source,
        template,
        regex,
    }
}

use TargetKind::*;

/// For each target, the first form that matches is used.
#[rustfmt::skip]
static FORMS: [Form; 40] = [
    form(&[Position], r"([^ :]+\.(?:conf|cfg|cnf|ini|ya?ml|toml|hcl|properties|json)):[0-9]+(?:[:,][0-9-]+)?: ", "$1"),
    form(&[Host], r#"(?:lookup|ENOTFOUND|EAI_AGAIN|UnknownHostException:|[Uu]nknown (?:MySQL )?(?:server )?host|host name|in upstream|getaddrinfo for|resolve(?: host(?:name)?| address)?:?) ['"(]?([A-Za-z0-9_][A-Za-z0-9_.-]*[A-Za-z0-9])(?:['":)]|$| on | failed| in )"#, "$1"),
    form(&[Address], r#"(?:server at|host|for) "([^"]+)"(?: \([^)]*\))?,? (?:and accepting|port) ([0-9]+)"#, "$1:$2"),
    form(&[Address, Host], r"host='([^']+)', port=([0-9]+)", "$1:$2"),
    form(&[Address], r"(?:onnect to|onnection to) ([A-Za-z0-9_.-]+) (?:\([^)]*\) )?port ([0-9]+)", "$1:$2"),
    form(&[Address], r"->((?:[0-9.]+|\[[0-9a-f:]+\]):[0-9]+)", "$1"),
    form(&[Address, Host], r"(?:^|[^A-Za-z0-9_.:-])((?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|\[[0-9a-f:.]+\]|[a-z][a-z0-9_.-]*):[0-9]{2,5})(?-u:\b)", "$1"),
    form(&[Address], r"(/[A-Za-z0-9_./-]+(?:\.sock|PGSQL\.[0-9]+))", "$1"),
    form(&[Address, Host], r#"(?:[a-z]://(?:[^ /@]*@)?|server on ')([A-Za-z0-9_.-]+)"#, "$1"),
    form(&[Address, Host], r#"(?:remote host \(|[Hh]ost ['"]|resolve ')([A-Za-z0-9_][A-Za-z0-9_.-]*)['")]"#, "$1"),
    form(&[Address], r"(?:^|[ (/'=])([0-9]{1,3}(?:\.[0-9]{1,3}){3})(?:$|[ )',:])", "$1"),
    form(&[Address], r#"onnect(?:ing|ion)? to ['"]?([a-z][a-z0-9]*(?:[.-][a-z0-9]+)+)(?:$|['":,]|\.$| failed)"#, "$1"),
    form(&[Port], r"(?i-u:port)[ :='(]+([0-9]{2,5})", "$1"),
    form(&[Port], r#"(?:[0-9]\.[0-9]+|localhost|[\] :*"']|', ):? ?:([0-9]{2,5})(?-u:\b)|', ([0-9]{2,5})\)"#, "$1$2"),
    form(&[Command], r#"(?:exec: "|or directory: '|command not found: |access jarfile |can't open file '|The application '|env: (?:can't execute )?['‘]|spawn |fork/exec |input file: |Missing script: "?)([^ "'’:`]+)"#, "$1"),
    form(&[Command], r"(?:exec ([^ :]+) failed|: 0: [Cc]an(?:'t|not) open ([^ :]+)|find command '([^']+)')", "$1$2$3"),
    form(&[Command], r"([^ :`]+): (?:[^ :]+: bad interpreter|cannot execute)", "$1"),
    form(&[Command], r"([^ :`]+)`?: (?:(?:command )?not found|[Nn]o such file|[Ee]xec format)", "$1"),
    form(&[Module], r#"cannot import name '?([A-Za-z0-9_]+)'?(?: from '([^']+)')?"#, "$1 $2"),
    form(&[Module], r#"(?:[Nn]o module named|find (?:module|package|gem)|such file --|shared librar(?:y|ies):?|main class|NoClassDefFoundError:|ClassNotFoundException:|NoSuchMethodError:|undefined symbol:|uninitialized constant|file or assembly|: version|Class|undefined function) ['"`]?([^ '",:]+(?:::[^ '",:]+)*)"#, "$1"),
    form(&[Module], r"Could not find ([^ ]+) in ", "$1"),
    form(&[Module], r"([A-Za-z0-9_+.-]+\.so[0-9.]*|[^ :]+): (?:cannot open shared|symbol not found)", "$1"),
    form(&[Path], r"@ [a-z_]+ - ([^ ]+)", "$1"),
    form(&[Path], r#"(?:open|stat|mkdir|write|read|chown|chmod|remove|rename) ([^ :'"]*[./][^ :'"]*):"#, "$1"),
    form(&[Path, Command], r#"(?:^|[ '"`‘(\[=]|file:/*)(\.{0,2}/[A-Za-z0-9_.@+~-][A-Za-z0-9_./@+~-]*(?::[0-9]+)?)"#, "$1"),
    form(&[Path], r#"['"]([A-Za-z0-9_.-]+[./][A-Za-z0-9_./-]+)['"]"#, "$1"),
    form(&[Path], r#"(?i-u:folder|directory|file) ['"`]([A-Za-z0-9_.-]+)['"`]"#, "$1"),
    form(&[Path], r", (?:mkdir|open|scandir|stat|chmod|chown|unlink) '([^']+)'", "$1"),
    form(&[Lease], r"(?:renew lease|resource lock) ([a-z0-9-]+/[A-Za-z0-9_.-]+)", "$1"),
    form(&[Flag], r#"(?:^|[ '"`(])(--[a-z][a-z0-9.-]+)"#, "$1"),
    form(&[Variable], r#"os\.(?:environ\[|environ\.get\(|getenv\()['"]([A-Za-z0-9_]+)"#, "$1"),
    form(&[Variable], r"(?-u:\b)([A-Z][A-Z0-9]*(?:_+[A-Z0-9]+)+)(?-u:\b)", "$1"),
    form(&[Variable], r#"(?:variable:? |KeyError: ')['"`$]?([A-Z][A-Z0-9]{2,})(?-u:\b)"#, "$1"),
    form(&[Variable], r"([A-Za-z_][A-Za-z0-9_]*): (?:unbound variable|parameter (?:null or )?not set)", "$1"),
    form(&[Account], r#"for user:? ['"]?([^ '"]+)"#, "user $1"),
    form(&[Account], r#"role "([^"]+)""#, "user $1"),
    form(&[Request], r#"User "(?:system:serviceaccount:)?([^"]+)" cannot ([a-z]+) (?:resource |path )?"?([^ "]+)"#, "$1 cannot $2 $3"),
    form(&[Kind], r#"kind "([^"]+)" in (?:version|group) "([^"]+)""#, "$1 in $2"),
    form(&[Kind], r"(?:list|watch) \*([A-Za-z0-9.]+)|requested resource \([a-z]+ ([^ )]+)", "$1$2"),
    form(&[Kind], r"server APIs: ([^ :]+)", "$1"),
];

impl TargetKind {
    /// The target in `text` that is nearest to the byte at `focus`.
    pub fn find(self, text: &str, focus: usize) -> Option<String> {
        let placeholder = match self {
            Variable => UPPER_PLACEHOLDER,
            _ => PLACEHOLDER,
        };
        let target = self.find_in_plain(&text.replace(REDACTED, placeholder), focus)?;
        Some(target.replace(placeholder, REDACTED))
    }

    /// What was found, if it has the shape of a target.
    pub fn target(self, found: &str) -> Option<Target> {
        let kind = match self {
            Address | Host => "Endpoint",
            Port => "Port",
            Path | Command | Position => "Path",
            Module => "Module",
            Variable => "Variable",
            Flag => "Flag",
            Account => "User",
            Request => "Permission",
            Kind => "APIResource",
            Lease => "Lease",
        };
        let checked = |word: &str| match self {
            Port => shapes::is_number(word).then(|| word.to_owned()),
            _ => allowed_name(word),
        };
        let words: Option<Vec<_>> = found
            .trim_start_matches("user ")
            .split(' ')
            .map(checked)
            .collect();
        Some(Target::new(kind, words?.join(" ")))
    }

    fn find_in_plain(self, text: &str, focus: usize) -> Option<String> {
        let mut forms = FORMS.iter().filter(|form| form.targets.contains(&self));
        forms.find_map(|form| {
            let regex = form.regex.get_or_init(|| built_in_regex(form.source));
            let found = regex.captures_iter(text).map(|groups| {
                let mut target = String::new();
                groups.expand(form.template, &mut target);
                let whole = groups.get_match();
                let distance = whole
                    .end()
                    .abs_diff(focus)
                    .min(whole.start().abs_diff(focus));
                (distance, target.trim_end_matches([' ', '.']).to_owned())
            });
            let usable = found.filter(|(_, target)| !target.is_empty() && !is_source_line(target));
            usable.min().map(|(_, target)| target)
        })
    }
}

/// `main.go:42` has the shape of a host and a port.
fn is_source_line(text: &str) -> bool {
    let file = text.rsplit_once(':').map_or("", |(file, _)| file);
    let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
    [
        "go", "py", "rs", "rb", "js", "ts", "java", "c", "cc", "cpp", "php", "ex", "erl", "conf",
    ]
    .contains(&extension)
}
