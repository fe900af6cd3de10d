//! Clues in a model's XML: expressions, scripts, mappings, loops and forms.

use super::code::{Scan, scan};
use super::{Clues, Variable};
use crate::shape::Document;
use runthrough_core::{Name, NodeId, Time, Value};
use runthrough_source::xml::{self, Node};

type Element<'a, 'input> = Node<'a, 'input>;

const CONDITIONS: [&str; 4] = ["conditionExpression", "condition", "completionCondition", "skipExpression"];

impl Clues {
    pub(super) fn read_models(&mut self, documents: &[Document<'_>]) {
        let all = || documents.iter().flat_map(|document| document.elements().map(move |it| (document, it)));
        let named = all().filter(|(_, it)| matches!(it.tag_name().name(), "variable" | "inputData" | "itemComponent"));
        self.phrases =
            named.filter_map(|(_, it)| it.attribute("name")).filter(|it| it.contains(' ')).map(Into::into).collect();
        self.phrases.retain(|phrase| !phrase.starts_with(' '));
        self.phrases.sort_by_key(|phrase| std::cmp::Reverse(phrase.len()));
        // A copy stands for what it copies, so copies come before all that reads them.
        all().for_each(|(document, element)| self.read_collection(element, document.owner(element)));
        let results: Vec<_> = all().filter_map(|(_, element)| result(element)).collect();
        let copies = all().map(|(document, element)| {
            let is_shared = |it: &(Name, Name)| results.iter().any(|other| other.0 == it.0 && other.1 != it.1);
            match (result(element).filter(is_shared), document.owner(element)) {
                (Some((source, target)), Some(owner)) => {
                    let unknown = self.note_write(&target, Some(owner), &Scan::default());
                    self.variable_named(&target).is_copy = true;
                    self.variable_named(&source);
                    self.results.insert((owner, source), unknown);
                    true
                }
                (_, owner) => self.read_mapping(element, owner),
            }
        });
        let copies: Vec<_> = copies.collect();
        documents.iter().for_each(|document| self.read_decisions(document));
        for ((document, element), _) in all().zip(copies).filter(|(_, is_copy)| !is_copy) {
            let (tag, text) = (element.tag_name().name(), xml::text(element));
            let attributes = element
                .attributes()
                .filter(|it| it.name() != "name" || it.value().contains('{') || tag == "message" || tag == "signal");
            for (place, text) in attributes.map(|it| (it.name(), it.value())).chain([(tag, text.as_str())]) {
                if let Some(scan) = self.read_text(element, place, text) {
                    let is_condition = CONDITIONS.contains(&place);
                    let is_task = element.parent_element().is_some_and(|it| it.tag_name().name() == "scriptTask");
                    self.hollow.extend(document.owner(element).filter(|_| scan.is_hollow && is_task));
                    document.owners(element).for_each(|owner| self.file(owner, &scan, is_condition));
                    self.note_results(element, document.owner(element), &scan);
                }
            }
            self.read_field(element, document.owner(element));
            self.note_results(element, document.owner(element), &Scan::default());
        }
    }

    fn file(&mut self, owner: Option<NodeId>, scan: &Scan, is_condition: bool) {
        let classes: Vec<_> = scan.touched.iter().map(|unknown| self.class(*unknown)).collect();
        let note = self.note_mut(owner);
        scan.touched.iter().for_each(|unknown| note.reads.grow_and_insert(*unknown));
        if is_condition {
            classes.into_iter().for_each(|class| note.tests.grow_and_insert(class));
            note.is_opaque |= scan.is_opaque || scan.is_obscure;
            note.constants.extend(scan.constants.iter().cloned());
        }
    }

    /// Notes the variables that an element's code sets, or that its result goes to.
    fn note_results(&mut self, element: Element<'_, '_>, owner: Option<NodeId>, scan: &Scan) {
        let is_result =
            |name: &str| name.starts_with("resultVariable") || name.starts_with("error") && name.ends_with("Variable");
        let holder = element.parent_element().filter(|_| element.tag_name().name() == "script").unwrap_or(element);
        let results = holder.attributes().filter(|it| is_result(it.name()) || it.name() == "initiator");
        for name in results.map(|it| it.value()) {
            let target = self.note_write(name, owner, scan);
            self.computed.grow_and_insert(self.unknowns[target].class);
            self.links.extend(scan.read.iter().map(|source| (*source, target, scan.whole.is_some())));
        }
        scan.written.iter().for_each(|name| _ = self.note_write(name, owner, scan));
    }

    fn note_write(&mut self, name: &str, owner: Option<NodeId>, scan: &Scan) -> usize {
        let variable = self.variable_named(name);
        let unknown = variable.unknown;
        variable.setters.extend(owner.filter(|_| !scan.touched.contains(&unknown)));
        let class = self.class(unknown);
        self.note_mut(owner).writes.grow_and_insert(class);
        unknown
    }

    /// Notes what a mapping sets; true if it only copies, so that nothing else need be read of it.
    fn read_mapping(&mut self, mapping: Element<'_, '_>, owner: Option<NodeId>) -> bool {
        let (tag, text) = (mapping.tag_name().name(), xml::text(mapping));
        let (place, source, target) = match tag {
            "inputParameter" | "outputParameter" => (tag, text.as_str(), mapping.attribute("name")),
            "in" | "out" | "input" | "output" | "eventOutParameter" => {
                let source = ["source", "sourceExpression"].map(|it| Some((it, mapping.attribute(it)?)));
                let (place, source) = source.into_iter().flatten().next().unwrap_or_default();
                (place, source, mapping.attribute("target"))
            }
            _ => return false,
        };
        let Some(target) = target.filter(|target| !target.is_empty()) else { return false };
        let scan = self.read_text(mapping, place, source).unwrap_or_default();
        let (name, path) = target.split_once('.').filter(|_| source.starts_with('=')).unwrap_or((target, ""));
        // Text around an expression makes a new text of its value.
        let is_bare = !source.contains('{') || source.trim().get(1..2) == Some("{") && source.trim().ends_with('}');
        let copied = scan.whole.filter(|_| is_bare);
        if let Some(unknown) = copied.filter(|_| path.is_empty()) {
            let variable = self.variables.entry(name.into()).or_insert(Variable { unknown, ..Variable::default() });
            variable.is_copy |= !scan.touched.contains(&variable.unknown) || !super::words(source).any(|it| it == name);
        }
        let whole = self.note_write(name, owner.filter(|_| tag.starts_with("out")), &scan);
        let class = self.class(whole);
        self.note_mut(owner).writes.grow_and_insert(class);
        let target = path.split('.').filter(|it| !it.is_empty()).fold(whole, |of, name| self.field(of, name));
        if copied == Some(target) {
            scan.touched.iter().for_each(|unknown| self.note_mut(owner).copies.grow_and_insert(*unknown));
            return true;
        }
        self.links.extend(scan.read.iter().map(|source| (*source, target, copied.is_some())));
        if scan.is_opaque || xml::elements(mapping).next().is_some() {
            self.computed.grow_and_insert(class);
        }
        false
    }

    /// Reads an attribute's value or an element's text, if it is code; `place` is the name of either.
    fn read_text(&mut self, element: Element<'_, '_>, place: &str, text: &str) -> Option<Scan> {
        let text = text.trim();
        let is_script = is_script(element, place);
        let is_cell =
            place == "text" && element.parent_element().is_some_and(|it| it.tag_name().name() != "textAnnotation");
        let code = match text.strip_prefix('=') {
            _ if is_script && !text.starts_with("${") => text.to_owned(),
            _ if text.contains("${") || text.contains("#{") => expressions(text),
            Some(feel) => feel.to_owned(),
            None if is_cell || matches!(place, "source" | "collection" | "loopDataInputRef") => text.to_owned(),
            None => return None,
        };
        let mut scan = scan(self, &code, is_script);
        scan.is_opaque |= is_script;
        let later = Time(Time::START.0 + 86_400_000);
        let hints = match place {
            "timeDuration" | "timerExpression" => vec!["PT1H".into(), 1.into()],
            "timeCycle" => vec!["R1/PT1H".into(), "PT1H".into(), 1.into()],
            "timeDate" | "dueDate" | "followUpDate" => vec![later.to_string().into(), later.into(), "PT1H".into()],
            "loopCardinality" | "priority" | "retries" | "jobPriority" | "taskPriority" => vec![1.into()],
            _ => Vec::new(),
        };
        for unknown in &scan.bare {
            self.unknowns[*unknown].hints.extend(hints.iter().cloned());
            self.unknowns[*unknown].uses.text |= place == "assignee" && scan.whole.is_some();
            self.unknowns[*unknown].uses.flag |=
                CONDITIONS.contains(&place) && (scan.whole.is_some() || !scan.is_opaque);
        }
        Some(scan)
    }

    /// What is read of a multi-instance activity's element tells what its collection holds.
    fn read_collection(&mut self, element: Element<'_, '_>, owner: Option<NodeId>) {
        let attribute =
            |names: [&str; 2]| element.attributes().find(|it| names.contains(&it.name())).map(|it| it.value());
        let child = xml::child(element, "loopDataInputRef").and_then(|child| child.text());
        let Some(collection) = attribute(["collection", "inputCollection"]).or(child) else { return };
        let Some(list) = self.read_text(element, "collection", collection).and_then(|scan| scan.whole) else { return };
        let unknown = self.element(list);
        let item = xml::child(element, "inputDataItem").and_then(|item| item.attribute("name"));
        if let Some(name) = attribute(["elementVariable", "inputElement"]).or(item) {
            let variable = Variable { unknown, is_internal: true, is_copy: true, setters: Vec::new() };
            let known = self.variables.entry(name.into()).or_insert(variable).unknown;
            self.links.push((unknown, known, true));
            if known != unknown {
                self.note_mut(owner).reads.grow_and_insert(unknown);
            }
        }
    }

    fn read_field(&mut self, field: Element<'_, '_>, owner: Option<NodeId>) {
        let name = field.attribute("variable").or(field.attribute("id"));
        let Some(name) = name.filter(|_| matches!(field.tag_name().name(), "formField" | "formProperty")) else {
            return;
        };
        let id = self.variable_named(name).unknown;
        let unknown = &mut self.unknowns[id];
        match field.attribute("type") {
            Some("boolean") => unknown.uses.flag = true,
            Some("long" | "double") => unknown.hints.insert(0, 1.into()),
            Some("date") => unknown.hints.insert(0, Time::START.into()),
            _ => unknown
                .allowed
                .extend(xml::children(field, "value").filter_map(|it| it.attribute("id")).map(Value::text)),
        }
        let constraints = || xml::children(field, "validation").flat_map(xml::elements);
        let named = |name: &str| constraints().find(|it| it.attribute("name") == Some(name));
        let bound = |name: &str| named(name)?.attribute("config")?.trim().parse().ok();
        (unknown.least, unknown.most) = (bound("min").or(unknown.least), bound("max").or(unknown.most));
        if named("readonly").is_none() && field.attribute("writable") != Some("false") {
            let class = unknown.class;
            let note = self.note_mut(owner);
            note.form.push(Name::from(name));
            note.writes.grow_and_insert(class);
        }
    }

    /// Every word that is a variable's name counts, since the scan may have missed a use.
    pub(super) fn read_mentions(&mut self, document: &Document<'_>) {
        for element in document.elements() {
            let (tag, text) = (element.tag_name().name(), xml::text(element));
            let is_label = |name: &str| matches!(name, "id" | "name") || name.ends_with("Ref");
            let attributes = element.attributes().filter(|it| !is_label(it.name()) || it.value().contains(['{', '=']));
            let own = (!matches!(tag, "incoming" | "outgoing" | "flowNodeRef")).then_some((tag, text.as_str()));
            for (place, text) in attributes.map(|it| (it.name(), it.value())).chain(own) {
                let classes = self.classes_in(text);
                if classes.is_clear() {
                    continue;
                }
                document.owners(element).for_each(|owner| self.note_mut(owner).mentions.union_with(&classes));
                if is_script(element, place) && !CONDITIONS.contains(&place)
                    || text.contains("etVariable") && text.contains("set")
                {
                    self.note_mut(document.owner(element)).writes.union_with(&classes);
                    if !is_constant(text) {
                        self.computed.union_with(&classes);
                    }
                }
            }
        }
    }
}

/// The source and the target of a service task's output mapping that copies one variable.
fn result(mapping: Element<'_, '_>) -> Option<(Name, Name)> {
    let (source, target) = match mapping.tag_name().name() {
        "outputParameter" => (expressions(&xml::text(mapping)), mapping.attribute("name")?),
        "output" => (mapping.attribute("source")?.strip_prefix('=')?.to_owned(), mapping.attribute("target")?),
        _ => return None,
    };
    let is_name = |text: &str| super::words(text).next() == Some(text);
    let is_service = mapping.ancestors().any(|it| matches!(it.tag_name().name(), "serviceTask" | "sendTask"));
    (is_service && is_name(source.trim()) && is_name(target)).then(|| (source.trim().into(), target.into()))
}

fn is_script(element: Element<'_, '_>, place: &str) -> bool {
    place == "script" || place == element.tag_name().name() && element.has_attribute("language")
}

/// Whether code does nothing but set variables to constants.
fn is_constant(code: &str) -> bool {
    let words = super::tokens::tokens(code, &[]).into_iter();
    words
        .into_iter()
        .all(|it| !matches!(it, super::tokens::Token::Word(word) if !matches!(word, "execution" | "setVariable")))
}

/// The insides of a text's `${...}` and `#{...}`.
fn expressions(text: &str) -> String {
    let parts = text.split("${").flat_map(|part| part.split("#{")).skip(1);
    parts.map(|part| part.rsplit_once('}').map_or(part, |(inside, _)| inside)).collect::<Vec<_>>().join(" ; ")
}
