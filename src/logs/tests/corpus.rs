//! The logs of real servers in tests/corpus, whose answers `make score` records.

use super::*;

#[test]
fn the_corpus_gets_its_recorded_answers() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus/logs");
    let (mut count, mut changed) = (0, Vec::new());
    for folder in fs::read_dir(root).unwrap().map(|it| it.unwrap().path()) {
        let table = |name| fs::read_to_string(folder.join(name)).unwrap();
        let (labels, answers) = (table("labels.tsv"), table("answers.tsv"));
        assert_eq!(
            labels.lines().count(),
            answers.lines().count(),
            "{folder:?}"
        );
        for (label, recorded) in labels.lines().zip(answers.lines()) {
            let [fault, image, code, _] = label.split('\t').collect::<Vec<_>>()[..] else {
                panic!("{folder:?} has the malformed label {label:?}");
            };
            let options = Options {
                image: Some(image),
                exit_code: Some(code.parse().unwrap()),
                ended_at: None,
                rules: &[],
                redactor: &Redactor::default(),
            };
            let log = fs::read(folder.join(format!("{fault}.log"))).unwrap();
            let Finding {
                reason,
                confidence,
                fingerprint,
                ..
            } = classify(&log, &options).finding;
            let answer = format!("{fault}\t{reason}\t{confidence:?}\t{fingerprint}");
            changed.extend((answer != recorded).then(|| format!("{image}: {answer}")));
            count += 1;
        }
    }
    assert!(count > 400, "the corpus has only {count} logs");
    assert!(
        changed.is_empty(),
        "`make score` grades and records these: {changed:#?}"
    );
}
