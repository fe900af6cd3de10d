//! Finding suites and models: folders, settings and archives.

use crate::shop::{order, process, shipping, shop};
use crate::support::{Outcome, Sandbox};
use std::io::{Cursor, Write};

const PACKS: &str = "mocks: {'*': skip}\nscenarios: [{name: a, steps: [{start: shipping}, {complete: pack}]}]";

#[test]
fn a_run_without_scenarios_is_not_a_pass() {
    let sandbox = shop();
    sandbox.run(&["test"]).exits(2).says("no suite found");
    sandbox.run(&["test", "missing"]).exits(2).says("no such file or folder");
    sandbox.run(&["test", "order.bpmn"]).exits(2).says("it is a model");
    sandbox.file("a.test.yaml", PACKS).run(&["test", "--filter", "zzz"]).exits(2).says("no scenario fits");
}

#[test]
fn one_unreadable_suite_does_not_stop_the_others() {
    shop()
        .file("a.test.yaml", "scenarios: [")
        .file("b.test.yaml", PACKS)
        .run(&["test"])
        .exits(2)
        .says("1 passed")
        .says("1 suite could not run");
}

#[test]
fn build_output_is_passed_over_but_a_users_folder_of_that_name_is_not() {
    let sandbox =
        Sandbox::new().file("app/pom.xml", "").file("app/src/s.bpmn", shipping()).file("app/target/s.bpmn", shipping());
    let sandbox =
        sandbox.file("app/target/a.test.yaml", "").file(".git/a.test.yaml", "").file("tests/build/a.test.yaml", PACKS);
    sandbox.run(&["test"]).exits(0).says("1 passed");
}

#[test]
fn a_suite_without_models_takes_the_nearest_and_is_not_stopped_by_a_bad_one() {
    let other = process("shipping", r#"<startEvent id="s"/><endEvent id="e"/>"#, "s>e");
    let sandbox = Sandbox::new()
        .file("a/s.bpmn", shipping())
        .file("b/s.bpmn", other)
        .file("b/cut.bpmn", "<definitions")
        .file("a/t/a.test.yaml", PACKS);
    sandbox.run(&["test"]).exits(0);
    sandbox.file("c.test.yaml", PACKS).run(&["test"]).exits(2).says("both a/s.bpmn and b/s.bpmn define `shipping`");
}

#[test]
fn a_model_on_the_command_line_replaces_the_suites_own() {
    let sandbox = shop()
        .file("a.test.yaml", format!("models: shipping.bpmn\n{PACKS}"))
        .file("new/s.bpmn", shipping().replace("pack", "wrap"));
    sandbox.run(&["test"]).exits(0);
    sandbox.run(&["test", "--model", "new/s.bpmn"]).exits(2).says("no element `pack`");
}

#[test]
fn a_missing_or_cut_off_model_is_named() {
    let sandbox = shop().file("a.test.yaml", format!("models: shiping.bpmn\n{PACKS}"));
    sandbox.run(&["test"]).exits(2).says("a.test.yaml:1:9").says("did you mean `shipping.bpmn`?");
    sandbox.file("shiping.bpmn", &shipping()[..400]).run(&["test"]).exits(2).says("shiping.bpmn:");
}

#[test]
fn settings_say_where_to_look_and_a_misspelt_one_is_an_error() {
    let sandbox =
        Sandbox::new().file("m/s.bpmn", shipping()).file("old/s.bpmn", shipping()).file("t/a.test.yaml", PACKS);
    let sandbox = sandbox.file("t/drafts/b.test.yaml", "").file("c.test.yaml", "");
    sandbox.write("runthrough.toml", "models = ['m/*.bpmn']\nsuites = ['t']\nexclude = ['t/drafts']");
    sandbox.run(&["test"]).exits(0);
    Outcome::of(sandbox.command(&["test"]).current_dir(sandbox.path("m"))).exits(0);
    sandbox.write("runthrough.toml", "jobs = 1\nmodel = ['m']");
    sandbox.run(&["test"]).exits(2).says("runthrough.toml:2:1").says("did you mean `models`?");
    sandbox.write("runthrough.toml", "suites = ['t/a.test.yaml', 'tests']\nmodels = ['m']");
    sandbox.run(&["test"]).exits(2).says("nothing matches `tests`");
}

fn app(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn an_app_archive_is_a_set_of_models() {
    let bar =
        app(&[("app.json", "{}"), ("m/s.bpmn20.xml", &shipping()), ("o.bpmn", &order()), ("__MACOSX/._o.bpmn", "\0")]);
    let sandbox =
        Sandbox::new().file("shop.bar", &bar).file("photos.zip", app(&[("a.png", "")])).file("a.test.yaml", PACKS);
    sandbox.run(&["test"]).exits(0);
    sandbox.run(&["check"]).exits(0).says("shop.bar").never_says("photos.zip");
    Outcome::of(sandbox.command(&["check"]).env("RUNTHROUGH_MAX_ARCHIVE_BYTES", "100"))
        .exits(1)
        .says("larger than 100 bytes");
    let padded = Sandbox::new().file("a.bar", app(&[("p.bpmn", &" ".repeat(100_000))]));
    Outcome::of(padded.command(&["check", "a.bar"]).env("RUNTHROUGH_MAX_FILE_BYTES", "9000"))
        .exits(1)
        .says("p.bpmn")
        .says("9000");
    sandbox.file("shop.bar", &bar[..bar.len() / 2]).run(&["check", "shop.bar"]).exits(1).says("cannot unpack");
}

#[test]
fn a_script_resource_is_found_on_the_class_path() {
    let elements = r#"<startEvent id="s"/><scriptTask id="t" scriptFormat="groovy" c:resource="classpath://scripts/a.groovy"/><endEvent id="e"/>"#;
    let sandbox = Sandbox::new().file("src/main/resources/bpmn/p.bpmn", process("p", elements, "s>t>e"));
    let sandbox = sandbox.file("src/main/resources/scripts/a.groovy", "execution.setVariable('a', rates.vat())");
    let suite = "beans: {rates.vat: 19}\nscenarios: [{name: a, steps: [{start: p}, {expect: {vars: {a: 19}}}]}]";
    sandbox.file("a.test.yaml", suite).run(&["test"]).exits(0);
}

#[cfg(unix)]
#[test]
fn a_link_to_itself_does_not_stop_a_search() {
    let sandbox = crate::shop::shop();
    std::os::unix::fs::symlink("loop", sandbox.path("loop")).unwrap();
    sandbox.run(&["check"]).exits(0);
}
