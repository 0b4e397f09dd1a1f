//! Support bundles, as folders and as archives.

use std::io::Cursor;

use flate2::{Compression, write::GzEncoder};

use super::*;

type Files = Vec<(String, Vec<u8>)>;

const RACE: &str = "fatal error: concurrent map writes\n";
const FOUND: [&str; 2] = ["api-7d9f-1 DataRace", "web-7d9f-1 DiskFull"];

fn files(files: &[(&str, &str)]) -> Files {
    let owned = |(name, text): &(&str, &str)| (format!("bundle/{name}"), text.as_bytes().to_vec());
    files.iter().map(owned).collect()
}

/// The first waits to be restarted, and the second runs again.
fn pods() -> [Value; 2] {
    let running = json!({"running": {"startedAt": NOW}});
    [
        replica("api", 1, crash_looping()),
        replica("web", 1, started("Running", 3, running, died("Error"))),
    ]
}

/// Logs come before their pods, as they may in an archive.
#[rustfmt::skip]
fn support_bundle() -> Files {
    files(&[
        ("cluster-resources/pods/logs/shop/api-7d9f-1/app.log", RACE),
        ("cluster-resources/pods/logs/shop/web-7d9f-1/app.log", RACE),
        ("cluster-resources/pods/logs/shop/web-7d9f-1/app-previous.log", "write /data/x: no space left on device\n"),
        ("cluster-resources/pods/shop.json", &list(&pods()).to_string()),
    ])
}

#[rustfmt::skip]
fn must_gather() -> Files {
    let [api, web] = pods().map(|pod| serde_saphyr::to_string(&pod).unwrap());
    let all = files(&[
        ("api-7d9f-1/app/app/logs/current.log", ""),
        ("api-7d9f-1/app/app/logs/previous.log", &format!("2026-03-14T09:00:05.000000000Z {RACE}")),
        ("api-7d9f-1/api-7d9f-1.yaml", &api),
        ("web-7d9f-1/app/app/logs/current.log", RACE),
        ("web-7d9f-1/app/app/logs/previous.log", "write /data/x: no space left on device\n"),
        ("web-7d9f-1/web-7d9f-1.yaml", &web),
    ]);
    let folder = format!("bundle/case/must-gather.local.1/image-sha256-{}/namespaces/shop/pods", "0".repeat(64));
    all.into_iter().map(|(name, text)| (name.replacen("bundle", &folder, 1), text)).collect()
}

fn tar(files: &Files) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, &**content).unwrap();
    }
    archive.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip(files: &Files) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        let options = zip::write::SimpleFileOptions::default();
        archive.start_file(name, options).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Its name doesn't give its format away.
fn read_file(content: &[u8]) -> Run {
    run_among(&[("attachment", content)], &["-f", "attachment"])
}

fn in_each_form(files: &Files) -> [Run; 4] {
    let borrowed = Vec::from_iter(files.iter().map(|(name, content)| (&**name, &**content)));
    [
        run_among(&borrowed, &["-f", "."]),
        read_file(&tar(files)),
        read_file(&gzip(&tar(files))),
        read_file(&zip(files)),
    ]
}

#[test]
fn each_layout_gives_the_logs_of_the_instances_that_died() {
    for bundle in [support_bundle(), must_gather()] {
        for answer in in_each_form(&bundle) {
            assert_eq!(answer.reasons(), FOUND);
            assert_eq!(
                answer.json()["incomplete"],
                json!(["events: the dump holds none"])
            );
        }
    }
}

#[test]
fn a_cluster_info_dump_can_be_packed_too() {
    let mark = "logs for container app of pod shop/api-7d9f-1 ====";
    let log = format!("==== START {mark}\n{RACE}==== END {mark}\n");
    let pod = pods()[0].to_string();
    let bundle = files(&[("shop/api-7d9f-1/logs.txt", &log), ("shop/pods.json", &pod)]);
    let stream = read(gzip(format!("{pod}\n{log}").as_bytes()));
    for answer in in_each_form(&bundle).iter().chain([&stream]) {
        assert_eq!(answer.reasons(), FOUND[..1]);
    }
}

#[test]
fn other_files_and_broken_ones_are_skipped_and_listed() {
    let broken = "kind: Engine\nspec:\n  address: ***HIDDEN***\n";
    let mut bundle = support_bundle();
    bundle.extend(files(&[
        ("engines.yaml", broken),
        ("heap.pprof", "\0\0"),
        ("version.json", "{\"major\": 1}"),
        ("._shop.json", "\0\u{5}"),
    ]));
    for answer in in_each_form(&bundle) {
        assert_eq!(answer.reasons(), FOUND);
        let gaps = &answer.json()["incomplete"];
        let first = gaps[0].as_str().unwrap();
        assert!(first.starts_with("bundle/engines.yaml: line 3: "), "{gaps}");
        assert_eq!(
            gaps[1],
            "files without Kubernetes objects: bundle/heap.pprof, bundle/version.json"
        );
    }
    read_file(broken.as_bytes()).is_refused_with("cannot use attachment: line 3: ");
    for answer in in_each_form(&files(&[("engines.yaml", broken)])) {
        answer.is_refused_with("no file in it is a dump (bundle/engines.yaml: line 3: ");
    }
}

#[test]
fn what_a_broken_file_was_to_hold_is_not_taken_for_absent() {
    let condition = json!({"type": "PodScheduled", "status": "False", "message": "pod has unbound immediate PersistentVolumeClaims"});
    let volumes = json!([{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]);
    let status = json!({"phase": "Pending", "conditions": [condition]});
    let pod = replica(
        "db",
        1,
        json!({"spec": {"volumes": volumes}, "status": status}),
    );
    let other = object("PersistentVolumeClaim", "logs", json!({}));
    for (name, broken) in [
        ("pvcs/shop.json", "{\"items\": [{".to_owned()),
        ("more.json", format!("{{\"items\": [{other}, {{")),
    ] {
        let whole = list(&[pod.clone(), other.clone()]).to_string();
        let bundle = files(&[("all.json", &whole), (name, &broken)]);
        assert_eq!(read_file(&tar(&bundle)).reasons(), ["db-7d9f-1 PvcUnbound"]);
    }
}

#[test]
fn an_archive_that_is_cut_short_or_piped_is_refused() {
    let bundle = support_bundle();
    let whole = tar(&bundle);
    let within_the_last_file = whole.len() - 1024 - 600;
    read_file(&whole[..within_the_last_file]).is_refused_with("damaged, cut short");
    for packed in [gzip(&whole), zip(&bundle)] {
        for length in [20, packed.len() - 40] {
            read_file(&packed[..length]).is_refused_with("damaged, cut short");
        }
        read(&packed).is_refused_with("name its file");
    }
}

#[test]
fn an_archive_is_refused_at_the_header_that_passes_a_limit() {
    let header = |kind, size| {
        let mut header = tar::Header::new_gnu();
        header.set_path("big.json").unwrap();
        header.set_entry_type(kind);
        header.set_size(size);
        header.set_cksum();
        header.as_bytes().to_vec()
    };
    let file = |size| gzip(&header(tar::EntryType::Regular, size));
    read_file(&file(33 << 30)).is_refused_with("limit of 32 GiB");
    read_file(&file(300 << 20)).is_refused_with("limit of 500 times its size");
    let long_name = [
        header(tar::EntryType::GNULongName, 1 << 30),
        vec![b'a'; 2 << 20],
    ];
    read_file(&long_name.concat()).is_refused_with("header is larger than the limit of 1 MiB");

    // The expanded size in its entry of the central directory.
    let mut packed = zip(&files(&[("big.json", "{}")]));
    let entry = packed
        .windows(4)
        .position(|it| it == b"PK\x01\x02")
        .unwrap();
    packed[entry + 24..entry + 28].copy_from_slice(&(3_u32 << 30).to_le_bytes());
    read_file(&packed).is_refused_with("limit of 500 times its size");
}
