//! Models from a few words, and a conversation that takes events as text.

use runthrough_choreography::Choreographies;
use runthrough_core::*;
use runthrough_source::SourceFile;
use std::sync::LazyLock;

static MOCKS: LazyLock<Mocks> = LazyLock::new(Mocks::default);
static USERS: LazyLock<Users> = LazyLock::new(Users::default);
const PARTIES: [&str; 4] = ["A", "B", "C", "D"];

pub fn setup(detail: Detail) -> Setup<'static> {
    Setup { clock: Time::START, mocks: &MOCKS, users: &USERS, stops: &[], detail }
}

#[track_caller]
pub fn load(text: &str) -> Choreographies {
    let (platform, diagnostics) = Choreographies::load(&[SourceFile::new("model", text)]);
    assert!(!diagnostics.iter().any(|it| it.is_error()), "{diagnostics:?}\n{text}");
    platform
}

/// All that reading and checking find, a line each.
pub fn findings(text: &str) -> Vec<String> {
    let (platform, diagnostics) = Choreographies::load(&[SourceFile::new("model", text)]);
    diagnostics.into_iter().chain(platform.analyse()).map(|it| it.to_string()).collect()
}

/// A task `id` from one participant to another, such as `task("order", "AB")`.
pub fn task(id: &str, ends: &str) -> String {
    task_with(id, ends, "")
}

pub fn task_with(id: &str, ends: &str, attributes: &str) -> String {
    let (from, to) = ends.split_at(1);
    let name = id.split('_').next().unwrap();
    format!(
        r#"<choreographyTask id="{id}" name="{name}" initiatingParticipantRef="{from}" {attributes}>
           <participantRef>{from}</participantRef><participantRef>{to}</participantRef></choreographyTask>"#
    )
}

/// Sequence flows along paths such as `s a b, b c`.
pub fn flows(paths: &str) -> String {
    let pairs = paths.split(',').flat_map(|path| path.split_whitespace().zip(path.split_whitespace().skip(1)));
    pairs.map(|(from, to)| format!(r#"<sequenceFlow id="{from}-{to}" sourceRef="{from}" targetRef="{to}"/>"#)).collect()
}

pub fn definitions(content: &str) -> String {
    format!(
        r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:m="urn:m">{content}</definitions>"#
    )
}

/// A choreography of A, B, C and D that has a start event `s` and an end event `e`.
pub fn choreography(elements: &[&str], paths: &str) -> String {
    let parties: String = PARTIES.map(|name| format!(r#"<participant id="{name}" name="{name}"/>"#)).concat();
    let (elements, flows) = (elements.concat(), flows(paths));
    format!(
        r#"<choreography id="main">{parties}<startEvent id="s"/><endEvent id="e"/>{elements}{flows}</choreography>"#
    )
}

pub fn bpmn(elements: &[&str], paths: &str) -> String {
    definitions(&choreography(elements, paths))
}

/// A WS-CDL package of A, B, C and D, with variables `v` and `w` and a channel `c` that has no identity.
pub fn cdl(body: &str) -> String {
    cdl_with("", body)
}

pub fn cdl_with(types: &str, body: &str) -> String {
    let roles = PARTIES.map(|name| format!(r#"<roleType name="{name}"/>"#)).concat();
    let channel = if types.contains("<channelType") { "" } else { r#"<channelType name="Channel"/>"# };
    format!(
        r#"<package xmlns="http://www.w3.org/2005/10/cdl" xmlns:tns="urn:m" name="P">{roles}{channel}{types}
           <choreography name="Main" root="true">
           <variableDefinitions><variable name="c" channelType="tns:Channel"/><variable name="v"/><variable name="w"/></variableDefinitions>
           {body}</choreography></package>"#
    )
}

/// A one-way interaction.
pub fn tell(operation: &str, ends: &str) -> String {
    interaction(operation, ends, r#"<exchange action="request"/>"#)
}

pub fn interaction(operation: &str, ends: &str, exchanges: &str) -> String {
    let (from, to) = ends.split_at(1);
    format!(
        r#"<interaction operation="{operation}" channelVariable="tns:c">
           <participate fromRoleTypeRef="tns:{from}" toRoleTypeRef="tns:{to}"/>{exchanges}</interaction>"#
    )
}

pub struct Talk<'a> {
    pub engine: Box<dyn Engine + 'a>,
    pub trace: Vec<What>,
    platform: &'a Choreographies,
}

pub const ROOT: InstanceId = InstanceId(0);

impl<'a> Talk<'a> {
    pub fn new(platform: &'a Choreographies) -> Talk<'a> {
        Talk::with_state(platform, true)
    }

    pub fn with_state(platform: &'a Choreographies, state: bool) -> Talk<'a> {
        let mut talk = Talk { engine: platform.open(setup(Detail::Path)).unwrap(), trace: Vec::new(), platform };
        let start = Verb::Start { model: ModelId(0), entry: Entry::Default, business_key: None };
        talk.apply(Command::with(start, [(EVALUATE_STATE, state.into())].into_iter().collect())).unwrap();
        talk
    }

    pub fn apply(&mut self, command: Command) -> Result<Outcome, Fault> {
        self.engine.apply(&command, &mut |event| self.trace.push(event.what))
    }

    /// `A!op` sends and `A#2?op` receives; `op^f` is a fault, `op@1` names a session, `op%1` a channel, and XML may
    /// follow. `+PT1M` lets time pass.
    pub fn event(&mut self, text: &str) -> Result<Outcome, Fault> {
        if let Some(period) = text.strip_prefix('+') {
            let until = self.engine.clock().unwrap().now().plus(period.parse().unwrap()).unwrap();
            return self.apply(Verb::AdvanceTo(until).into());
        }
        let (head, content) = text.split_at(text.find('<').unwrap_or(text.len()));
        let part = |mark: char| {
            head.split_once(mark)
                .map(|(_, rest)| Name::from(rest.split(['!', '?', '^', '@', '%', ':']).next().unwrap()))
        };
        let event = Exchange {
            direction: if head.contains('!') { Direction::Send } else { Direction::Receive },
            participant: head.split(['#', '!', '?']).next().unwrap().into(),
            instance: part('#'),
            operation: part('!').or(part('?')).unwrap(),
            message_type: part(':'),
            fault: part('^'),
            session: part('@'),
            channel: part('%'),
            content: if content.is_empty() { Value::Null } else { Value::Xml(content.into()) },
            ..Exchange::default()
        };
        self.deliver(event)
    }

    pub fn deliver(&mut self, event: Exchange) -> Result<Outcome, Fault> {
        self.apply(Verb::Deliver(Delivery::Exchange { within: ROOT, event: event.into() }).into())
    }

    /// Events between semicolons must be accepted, or refused if they begin with `-`.
    #[track_caller]
    pub fn plays(&mut self, events: &str) -> &mut Self {
        for (index, event) in events.split(';').map(str::trim).enumerate() {
            let outcome = self.event(event.trim_start_matches('-')).unwrap();
            assert_eq!(
                matches!(outcome, Outcome::Refused(_)),
                event.starts_with('-'),
                "event {} `{event}`: {outcome:?}",
                index + 1
            );
        }
        self
    }

    #[track_caller]
    pub fn refusal(&mut self, event: &str) -> String {
        match self.event(event).unwrap() {
            Outcome::Refused(refusal) => refusal.reason,
            other => panic!("{other:?}"),
        }
    }

    pub fn left_open(&mut self) -> Vec<String> {
        let Ok(Outcome::Done(Some(open))) = self.apply(Verb::Deliver(Delivery::Silence { within: ROOT }).into()) else {
            panic!()
        };
        open.as_list().unwrap().iter().map(|text| text.as_str().unwrap().into()).collect()
    }

    /// The ids of the nodes and flows that the trace holds, in order.
    pub fn covered(&self) -> Vec<&str> {
        let catalog = self.platform.catalog();
        let id = |what: &What| match what {
            What::Entered(node, _) => Some(catalog[*node].id.as_str()),
            What::Took(flow) => Some(catalog[*flow].id.as_str()),
            _ => None,
        };
        self.trace.iter().filter_map(id).collect()
    }
}

/// Plays each script in a conversation of its own.
#[track_caller]
pub fn plays(model: &str, scripts: &[&str]) {
    let platform = load(model);
    for script in scripts {
        Talk::new(&platform).plays(script);
    }
}
