//! Reads the file that says where notifications may go. Its URLs are secrets: no error quotes one.

use std::{io::Read, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use reqwest::Url;
use serde::Deserialize;
use serde_saphyr::Spanned;

use super::{dump, settings};
use crate::policy::is_a_name;

const MAX_RECEIVERS: usize = 256;
const MAX_CLUSTER_BYTES: usize = 100;

/// Neither this nor a receiver is `Debug`, so that no log can show a URL.
#[derive(Clone, Default, PartialEq)]
pub struct Receivers {
    /// What messages call this cluster.
    pub cluster: String,
    pub all: Vec<Receiver>,
}

#[derive(Clone, PartialEq)]
pub struct Receiver {
    pub name: String,
    pub kind: ReceiverKind,
    pub url: Url,
    namespaces: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReceiverKind {
    Webhook,
    Slack,
    Teams,
    Alertmanager,
}

impl Receiver {
    pub fn serves(&self, namespace: &str) -> bool {
        self.namespaces
            .iter()
            .any(|it| it == "*" || it == namespace)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    cluster: Option<Spanned<String>>,
    receivers: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: Spanned<String>,
    #[serde(rename = "type")]
    kind: Spanned<String>,
    url: Spanned<String>,
    namespaces: Spanned<Vec<String>>,
}

impl Receivers {
    pub fn get(&self, name: &str) -> Option<&Receiver> {
        self.all.iter().find(|it| it.name == name)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let read = || Self::parse(&settings::read(path)?);
        read().with_context(|| format!("cannot use the receivers file {}", path.display()))
    }

    /// `None` where its folder is there without it, as an optional Secret that doesn't exist is mounted.
    pub fn read_if_present(path: &Path) -> Result<Option<Self>> {
        match !path.try_exists().unwrap_or(true) && path.with_file_name(".").is_dir() {
            true => Ok(None),
            false => Self::read(path).map(Some),
        }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut text = String::new();
        dump::as_utf8(bytes)
            .read_to_string(&mut text)
            .context("it is neither UTF-8 nor UTF-16")?;
        // A pasted prompt is emptied, so that errors name the right line.
        let lines = text.lines().map(|it| {
            if dump::is_prompt(it.as_bytes()) {
                ""
            } else {
                it
            }
        });
        let text = Vec::from_iter(lines).join("\n");
        let documents = serde_saphyr::from_multiple(&text).map_err(|it| without_values(&it))?;
        let document: Document = match <[_; 1]>::try_from(documents) {
            Ok([only]) => only,
            // A file that is being rewritten is empty for a moment.
            Err(all) if all.is_empty() => {
                bail!("it is empty; for no receivers, write `receivers: []`")
            }
            Err(all) => bail!("it holds {} documents; give one", all.len()),
        };
        ensure!(
            document.receivers.len() <= MAX_RECEIVERS,
            "it has more than the limit of {MAX_RECEIVERS} receivers"
        );
        let cluster = document.cluster.as_ref().map(|cluster| {
            let rule = format!("cluster must be one line of 1 to {MAX_CLUSTER_BYTES} bytes");
            check(cluster, &rule, |it| {
                let fits = (1..=MAX_CLUSTER_BYTES).contains(&it.len());
                (fits && !it.contains(char::is_control)).then(|| it.clone())
            })
        });
        let mut receivers = Self {
            cluster: cluster
                .transpose()?
                .unwrap_or_else(|| "kubernetes".to_owned()),
            all: Vec::new(),
        };
        for entry in &document.receivers {
            check(&entry.name, "an earlier receiver has this name", |it| {
                receivers.get(it).is_none().then_some(())
            })?;
            receivers.all.push(entry.receiver()?);
        }
        Ok(receivers)
    }
}

impl Entry {
    fn receiver(&self) -> Result<Receiver> {
        let name = "name must be up to 63 lower-case letters, digits and '-'";
        let kind = "type must be webhook, slack, teams or alertmanager";
        let url = "url must be a whole http:// or https:// address";
        let namespaces = r#"namespaces must list names of namespaces, or be ["*"] for all"#;
        Ok(Receiver {
            name: check(&self.name, name, |it| is_a_name(it).then(|| it.clone()))?,
            kind: check(&self.kind, kind, |it| match &*it.to_ascii_lowercase() {
                "webhook" => Some(ReceiverKind::Webhook),
                "slack" => Some(ReceiverKind::Slack),
                "teams" => Some(ReceiverKind::Teams),
                "alertmanager" => Some(ReceiverKind::Alertmanager),
                _ => None,
            })?,
            url: check(&self.url, url, |it| {
                // YAML folds a line that an editor wrapped with a space.
                let url = Url::parse(it).ok().filter(|_| !it.trim().contains(' '))?;
                ["http", "https"].contains(&url.scheme()).then_some(url)
            })?,
            namespaces: check(&self.namespaces, namespaces, |all| {
                let are_names = all.iter().all(|it| it == "*" || is_a_name(it));
                (are_names && !all.is_empty()).then(|| all.clone())
            })?,
        })
    }
}

fn check<T, U>(field: &Spanned<T>, rule: &str, take: impl Fn(&T) -> Option<U>) -> Result<U> {
    take(&field.value).with_context(|| format!("line {}: {rule}", field.referenced.line()))
}

/// The parser quotes what it didn't expect. Only short, plain words of its message are kept.
fn without_values(error: &serde_saphyr::Error) -> anyhow::Error {
    let message = error.without_snippet().to_string();
    // What follows these is the place, or advice for programmers.
    let ends = [" at line ", "; use ", ", set "]
        .into_iter()
        .filter_map(|it| message.find(it));
    let message = &message[..ends.min().unwrap_or(message.len())];
    let message = message.replace("sequence start", "a list");
    let words = message.split_whitespace().map(|word| {
        let bare = word.trim_matches(|c: char| c.is_ascii_punctuation());
        let is_plain =
            bare.len() <= 14 && bare.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
        if is_plain { word } else { "…" }
    });
    let line = error.location().map_or(1, |it| it.line());
    anyhow!("line {line}: {}", Vec::from_iter(words).join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    const URL: &str = "https://hooks.example.com/T0/s3cret";

    fn file() -> String {
        format!(
            "receivers:\n  - name: shop\n    type: slack\n    url: {URL}\n    namespaces: [shop]\n"
        )
    }

    #[test]
    fn every_way_of_saving_it_reads_the_same() {
        let (file, clean) = (file(), Receivers::parse(file().as_bytes()).unwrap());
        let shop = clean.get("shop").unwrap();
        assert!(shop.serves("shop") && !shop.serves("bank") && shop.url.as_str() == URL);
        let utf16 = [0xfeff].into_iter().chain(file.encode_utf16());
        let json = serde_json::json!({"receivers": [
            {"name": "shop", "type": "Slack", "url": format!("{URL}\n"), "namespaces": ["shop"]},
        ]});
        for bytes in [
            format!("\u{feff}{}", file.replace('\n', "\r\n")).into_bytes(),
            utf16.flat_map(u16::to_le_bytes).collect(),
            format!("$ cat receivers.yaml\n{file}$ \n").into_bytes(),
            format!("---\n# ours\n{file}\n---\n").into_bytes(),
            json.to_string().into_bytes(),
        ] {
            assert!(Receivers::parse(&bytes).unwrap() == clean);
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_line_and_without_the_url() {
        let file = file();
        for (text, expected) in [
            (String::new(), "it is empty"),
            ("# none".to_owned(), "it is empty"),
            (format!("{file}---\n{file}"), "2 documents"),
            (file.replace("slack", URL), "line 3: type must be"),
            (
                file.replace("name: shop", &format!("name: {URL}")),
                "line 2: name must be",
            ),
            (file.replace("https://", ""), "line 4: url must be"),
            (file.replace("https", "file"), "line 4: url must be"),
            (file.replace("/T0", "/T0\n      "), "line 4: url must be"),
            (file.replace("[shop]", "[]"), "line 5: namespaces must"),
            (
                file.replace("[shop]", "[shop-*]"),
                "line 5: namespaces must",
            ),
            (file.replace("[shop]", URL), "line 5: expected a list"),
            (file.replace("url:", "uri:"), "line 4: unknown field `uri`"),
            (
                file.replace(&format!("url: {URL}"), &format!("{URL}: x")),
                "line 4: unknown field",
            ),
            (file.replace("url: ", "url: *"), "line 4: "),
            (file.replace("url: ", "url: \""), "line "),
            (
                file.replace("    namespaces: [shop]\n", ""),
                "missing field `namespaces`",
            ),
            (
                format!("{file}{}", file.replace("receivers:\n", "")),
                "line 6: an earlier",
            ),
            (format!("cluster: ''\n{file}"), "line 1: cluster must"),
            (URL.to_owned(), "line 1: "),
        ] {
            let error = format!(
                "{:#}",
                Receivers::parse(text.as_bytes()).err().expect(&text)
            );
            assert!(error.contains(expected), "{text}: {error}");
            assert!(
                !error.contains("s3cret") && !error.contains("example"),
                "{error}"
            );
        }
    }

    #[test]
    fn a_secret_that_is_not_there_is_no_mistake_but_a_wrong_folder_is() {
        let dir = tempfile::tempdir().unwrap();
        let read = |path| Receivers::read_if_present(&dir.path().join(path));
        assert!(read("receivers.yaml").unwrap().is_none());
        assert!(read("typo/receivers.yaml").is_err());
    }
}
