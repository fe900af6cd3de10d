//! Writes mocks into a case.

use super::isolate::lengthen;
use super::{Copier, Editor};
use crate::facts::element_of;
use crate::plan::Way;
use runthrough_core::{Name, NodeId, format_name};
use runthrough_source::SourceFile;
use runthrough_source::xml::{self, Node};

/// What a task keeps when its implementation is replaced.
const KEPT: [&str; 5] = ["id", "name", "async", "asyncLeave", "exclusive"];

impl Copier<'_> {
    pub(super) fn write_cases(&self, editor: &mut Editor<'_>, root: Node<'_, '_>, file: &SourceFile) {
        for (model, outline) in self.live.catalog.iter().filter(|(_, outline)| outline.file == file.path) {
            let Some(case) = element_of(root, outline) else { continue };
            let ids = &self.live.facts[model.0 as usize].node_ids;
            for element in case.descendants().skip(1).filter(|it| !it.has_tag_name("planItem")) {
                let Some(&index) = element.attribute("id").and_then(|id| ids.get(id)) else { continue };
                let id = NodeId { model, index };
                match self.plan.casts.get(&id).map(|cast| &cast.way) {
                    Some(Way::Inline(expression, _)) => make_service_task(editor, element, expression),
                    _ => self.cast(editor, id, element),
                }
                xml::children(element, "timerExpression").for_each(|timer| lengthen(editor, timer));
            }
            self.mock_listeners(editor, case);
            self.mock_beans(editor, case);
        }
    }

    /// A listener stands in a definition, but its mock may name the plan item.
    pub(super) fn keys_in_case(&self, owner: Node<'_, '_>, listener: Node<'_, '_>) -> Vec<Name> {
        let event = listener.attribute("event").or(listener.attribute("targetState")).unwrap_or("all");
        let Some(case) = owner.ancestors().find(|it| it.has_tag_name("case")) else { return Vec::new() };
        let is_its = |it: &Node<'_, '_>| match owner == case {
            true => it.has_tag_name("casePlanModel"),
            false => {
                *it == owner
                    || it.has_attribute("definitionRef") && it.attribute("definitionRef") == owner.attribute("id")
            }
        };
        case.descendants()
            .filter(is_its)
            .filter_map(|it| Some(format_name!("{}:{event}", it.attribute("id")?)))
            .collect()
    }
}

/// Only Flowable's cases have service tasks.
fn make_service_task(editor: &mut Editor<'_>, element: Node<'_, '_>, expression: &str) {
    editor.retag(element, "task");
    editor.remove_attributes(element, |it| !KEPT.contains(&it.name()));
    editor.add(element, "runthrough:type", "java");
    editor.add(element, "runthrough:expression", expression);
    let extensions = xml::children(element, "extensionElements").flat_map(xml::elements);
    let references = xml::elements(element).filter(|it| it.tag_name().name().ends_with("RefExpression"));
    for child in extensions.filter(|it| !it.has_tag_name("planItemLifecycleListener")).chain(references) {
        editor.remove(child);
    }
}
