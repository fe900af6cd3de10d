//! The crate as a library. Its documentation has the happy paths.

use crate::shop::{HEAD, shop};
use crate::support::{Sandbox, example};
use runthrough::{Error, Json, Models, json};

fn models(sandbox: &Sandbox) -> Models {
    runthrough::load(["order.bpmn", "shipping.bpmn"].map(|name| sandbox.path(name))).unwrap()
}

#[test]
fn suites_that_fail_panic_with_the_report() {
    runthrough::assert_suites_pass(example("expenses"));
    let suite = format!("{HEAD}scenarios: [{{name: a, steps: [{{start: order}}, {{expect: {{waiting_at: pick}}}}]}}]");
    let sandbox = shop().file("a.test.yaml", suite);
    let panic = std::panic::catch_unwind(|| runthrough::assert_suites_pass(sandbox.path(""))).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("expected to wait at pick"));
}

#[test]
fn an_instance_is_driven_through_its_child_and_a_refusal_changes_nothing() -> Result<(), Error> {
    let models = models(&shop()).mock("*", json!("skip"))?;
    let mut order = models.start("order", Json::Null)?;
    assert!(matches!(order.complete("approve", json!({"note": 1})), Err(Error::Refused(_))));
    assert_eq!((order.waiting_at(), order.variable("note")), (vec!["approve"], None));
    order.complete("approve", json!({"approved": true}))?;
    order.complete("pack", Json::Null)?;
    assert!(!order.has_ended());
    order.message("paid", json!({"receipt": {"id": 7}}))?;
    assert_eq!((order.ended_at(), order.variable("receipt.id")), (Some("done"), Some(json!(7))));
    Ok(())
}

#[test]
fn a_slip_gets_an_error_that_says_what_to_do() {
    let sandbox = shop();
    let said = |error: Option<Error>, text: &str| assert!(format!("{error:?}").contains(text), "{error:?}");
    said(runthrough::load([sandbox.path("none.bpmn")]).err(), "cannot read the file");
    said(models(&sandbox).start("ordre", Json::Null).err(), "did you mean `order`?");
    said(models(&sandbox).start("order", Json::Null).err(), "neither in the model nor mocked");
    said(models(&sandbox).bean("nobody.knows", json!(1)).err(), "never use the bean");
    let mocked = models(&sandbox).mock("price", json!("skip")).unwrap();
    said(mocked.start("order", json!([1])).err(), "names no variables");
    let mut order = mocked.start("order", Json::Null).unwrap();
    said(order.complete("aprove", Json::Null).err(), "did you mean `approve`?");
    said(order.wait("-1h").err(), "cannot move");
}
