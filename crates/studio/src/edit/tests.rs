//! Edits change what they are meant to, and no other line.

use super::*;

const SUITE: &str = "\
name: Claims # for now
scenarios:
  # The usual case.
  - name: Paid
    steps:
      - start: claim
        with: &claim { amount: 300.0, note: 'a, b' } # in euros
      # A manager's job.
      - complete: review
      - { expect: { ended: paid } }

  - name: Declined
    steps:
    - start: claim
      with: *claim
    - expect:
        ended: false
";

fn edited(name: &str, text: &str, edit: Json) -> Result<String, String> {
    let mut file = SourceFile::new(name, text);
    apply(&mut file, &serde_json::from_value(edit).unwrap()).map_err(|error| error.message)?;
    Ok(file.text)
}

#[test]
fn each_edit_touches_only_its_own_text() {
    let (first, second) = (["scenarios", "0", "steps"].join("/"), ["scenarios", "1", "steps"].join("/"));
    let review = "      # A manager's job.\n      - complete: review\n";
    let expect = "      - { expect: { ended: paid } }\n";
    for (op, path, value, old, new) in [
        ("set", "name".into(), json!("Claims: all"), "Claims #", "\"Claims: all\" #"),
        ("set", format!("{first}/0/with/amount"), json!("5.0"), "300.0", "5.0"),
        ("set", format!("{first}/0/with/id"), json!("\"007\""), "'a, b'", "'a, b', id: \"007\""),
        ("set", format!("{second}/0/with/amount"), json!("1"), "*claim", "{ amount: 1, note: \"a, b\" }"),
        ("set", "scenarios/0/skip".into(), json!("true"), "Paid\n", "Paid\n    skip: true\n"),
        (
            "set",
            format!("{first}/1/before"),
            json!([{"set": {"a": "1"}}]),
            "review\n",
            "review\n        before:\n          - set: { a: 1 }\n",
        ),
        ("insert", format!("{second}/1"), json!({"wait": "3d"}), "*claim\n", "*claim\n    - wait: 3d\n"),
        ("remove", format!("{first}/1"), json!(null), "      - complete: review\n", ""),
        ("remove", format!("{first}/0/with/amount"), json!(null), "amount: 300.0, ", ""),
        ("swap", format!("{first}/1"), json!(null), &format!("{review}{expect}"), &format!("{expect}{review}")),
    ] {
        let path: Json = path.split('/').map(|it: &str| it.parse::<u32>().map_or(json!(it), Json::from)).collect();
        let edit = json!({"op": op, "path": path, "value": value});
        let expected = SUITE.replacen(old, new, 1);
        assert_eq!(edited("a.test.yaml", SUITE, edit.clone()).unwrap(), expected, "{edit}");
        assert_eq!(edited("a.test.yaml", &SUITE.replace('\n', "\r\n"), edit).unwrap(), expected.replace('\n', "\r\n"));
    }
}

#[test]
fn an_anchor_that_is_in_use_cannot_be_removed() {
    let message = edited("a.test.yaml", SUITE, json!({"op": "remove", "path": ["scenarios", 0]})).unwrap_err();
    assert!(message.contains("anchor"), "{message}");
}

#[test]
fn json_stays_json() {
    let edit = json!({"op": "insert", "path": ["steps", 1], "value": {"wait": "3d"}});
    let text = edited("a.test.json", "{\n  \"steps\": [\n    {\"start\":\"a\"}\n  ]\n}\n", edit).unwrap();
    assert_eq!(text, "{\n  \"steps\": [\n    {\"start\":\"a\"},\n    { \"wait\": \"3d\" }\n  ]\n}\n");
}

#[test]
fn random_edits_of_a_real_suite_all_succeed_and_keep_its_comments() {
    let text = include_str!("../../../../examples/expenses/claim.test.yaml");
    let mut dice = runthrough_core::Dice::new(1);
    let values = [json!("ü: #x"), json!("[1, {a: b}]"), json!({"complete": "a", "after": [{"wait": "1d"}]}), json!([])];
    for _ in 0..30 {
        let mut text = text.to_owned();
        for _ in 0..8 {
            let tree = Data::from(&yaml::parse(&SourceFile::new("", &text)).unwrap());
            let (mut path, mut node, mut room) =
                (vec![json!("scenarios")], at(&tree, &[Part::Key("scenarios".into())]).unwrap(), 0);
            while path.len() < 2 || dice.below(5) > 0 {
                match node {
                    Data::List(items) if !items.is_empty() => {
                        let index = dice.below(items.len());
                        path.push(json!(index));
                        (node, room) = (&items[index], items.len() - index);
                    }
                    Data::Map(entries) if !entries.is_empty() => {
                        let (key, value) = &entries[dice.below(entries.len())];
                        path.push(json!(key));
                        (node, room) = (value, 0);
                    }
                    _ => break,
                }
            }
            let op = ["set", "remove", "insert", "swap"][dice.below(2 + room.min(2))];
            let edit = json!({"op": op, "path": path, "value": values[dice.below(values.len())]});
            text =
                edited("a.test.yaml", &text, edit.clone()).unwrap_or_else(|error| panic!("{error}: {edit} in\n{text}"));
            assert!(text.contains("\n# The Java code"));
        }
    }
}
