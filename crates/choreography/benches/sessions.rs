//! How the time of one scenario grows with its interleaved sessions: reading the `.scn` file, and running it.
//!
//! All sessions are open at once, each is found by a token in its messages, and each passes a guard and holds a timer.

use runthrough_choreography::Choreographies;
use runthrough_core::Platform;
use runthrough_scenario::{Names, Record, Runner, resolve, scn};
use runthrough_source::SourceFile;
use std::path::Path;
use std::time::{Duration, Instant};

const ROUNDS: usize = 7;
const EVENTS_PER_SESSION: usize = 6;

const MODEL: &str = r#"<package xmlns="http://www.w3.org/2005/10/cdl" name="Hire">
  <informationType name="Booking" element="booking"/><token name="No"/><tokenLocator tokenName="No" informationType="Booking" query="//@no"/>
  <roleType name="Rider"/><roleType name="Shop"/><channelType name="ToShop"><identity><token name="No"/></identity></channelType>
  <choreography name="Main" root="true">
    <variableDefinitions><variable name="c" channelType="ToShop"/><variable name="booking"/></variableDefinitions>
    <interaction operation="book" channelVariable="c"><participate fromRoleTypeRef="Rider" toRoleTypeRef="Shop"/>
      <exchange informationType="Booking"><receive variable="booking"/></exchange><exchange informationType="Booking" action="respond"/>
      <timeout time-to-complete="PT5M"/></interaction>
    <workunit guard="cdl:getVariable('booking','','//@no') &gt;= 0">
      <interaction operation="bill" channelVariable="c"><participate fromRoleTypeRef="Shop" toRoleTypeRef="Rider"/>
        <exchange informationType="Booking"/></interaction>
    </workunit>
  </choreography></package>"#;

fn scenario(sessions: usize) -> String {
    let mut text =
        String::from(r#"<Scenario xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" evaluateState="true">"#);
    let events: [_; EVENTS_PER_SESSION] = [
        (0, "send", "book", true),
        (1, "receive", "book", true),
        (1, "send", "book", false),
        (0, "receive", "book", false),
        (1, "send", "bill", true),
        (0, "receive", "bill", true),
    ];
    for (round, (participant, direction, operation, is_request)) in events.into_iter().enumerate() {
        // A prime stride gives each round an order of its own.
        for no in (0..sessions).map(|index| (index * 7919 + round * 31) % sessions) {
            text += &format!(
                "<scenarioObjects xsi:type='MessageEvent' participant='//@participants.{participant}' direction='{direction}' \
                 operationName='{operation}' isRequest='{is_request}' messageType='booking' value='&lt;booking no=\"{no}\"/>'/>\n"
            );
        }
    }
    text + "<participants type='Rider'/><participants type='Shop'/></Scenario>"
}

fn time(platform: &Choreographies, file: &Path) -> Duration {
    let began = Instant::now();
    let mut suite = scn::read_offline(file).expect("a readable scenario");
    assert_eq!(resolve(&mut suite, &Names::new(platform.catalog(), &|_| false)), []);
    let (runner, mut record) = (Runner { platform, users: &suite.users, patience: Duration::ZERO }, Record::default());
    let passed = runner.run(&suite.scenarios[0], 0, &mut record);
    assert!(passed && record.account.warnings.is_empty(), "{:?}", record.account.failures.first());
    began.elapsed()
}

fn main() -> std::io::Result<()> {
    let (platform, diagnostics) = Choreographies::load(&[SourceFile::new("hire.cdl", MODEL)]);
    assert_eq!(diagnostics, []);
    let folder = tempfile::tempdir()?;
    let mut sizes =
        [1_000, 10_000].map(|sessions| (sessions, folder.path().join(format!("{sessions}.scn")), Duration::MAX));
    sizes.iter().try_for_each(|(sessions, file, _)| std::fs::write(file, scenario(*sessions)))?;
    for _ in 0..ROUNDS {
        for (sessions, file, best) in &mut sizes {
            // Both sizes are timed over equally much work, so that a busy machine slows them alike.
            let runs = (10_000 / *sessions) as u32;
            *best = ((0..runs).map(|_| time(&platform, file)).sum::<Duration>() / runs).min(*best);
        }
    }
    for (sessions, _, best) in &sizes {
        let rate = (sessions * EVENTS_PER_SESSION) as f64 / best.as_secs_f64();
        println!("{sessions:>6} sessions: {best:>9.1?}, {rate:.0} events a second (best of {ROUNDS})");
    }
    println!("ten times the sessions take {:.1} times as long", sizes[1].2.as_secs_f64() / sizes[0].2.as_secs_f64());
    Ok(())
}
