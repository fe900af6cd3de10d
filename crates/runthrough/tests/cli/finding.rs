//! Finding suites.

use crate::support::Sandbox;

#[test]
fn a_folder_without_suites_is_not_a_pass() {
    Sandbox::new().file("notes.txt", "").run(&["test"]).exits(2).says("no suite found");
}
