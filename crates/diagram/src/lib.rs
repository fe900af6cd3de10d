//! Models as SVG: at their own coordinates, or in layers where they have none.
//!
//! Each element is a group whose `data-id` is its id in the model. Colours are left to the page's style sheet.

mod arrange;
mod bpmn;
mod cmmn;
mod dmn;
mod geometry;
mod interchange;
mod layers;
mod scene;
mod svg;
mod symbols;
mod text;

use interchange::Elements;
use runthrough_core::limits::Limit;
use runthrough_core::{ModelKind, NodeKind, Outline};
use runthrough_source::{SourceFile, xml};
use rustc_hash::FxHashSet;

/// Laying out takes more than linear time, and nobody reads a larger picture.
static ELEMENTS: Limit = Limit::new("RUNTHROUGH_MAX_DIAGRAM_ELEMENTS", 3000);

/// One picture of a model. A collapsed sub-process, or a decision's requirements, have one of their own.
#[derive(Debug, Clone)]
pub struct Sheet {
    pub title: String,
    pub svg: String,
}

/// The sheets of each of these models, which are all defined in `file`. Without it, their outlines are drawn.
/// An outline without nodes stands for all that the file has coordinates for.
pub fn draw(file: Option<&SourceFile>, outlines: &[&Outline]) -> Vec<Vec<Sheet>> {
    let document = file.and_then(|file| xml::parse(file).ok());
    let elements = Elements::of(document.as_ref());
    outlines.iter().map(|outline| sheets(&elements, outline)).collect()
}

fn sheets(elements: &Elements<'_>, outline: &Outline) -> Vec<Sheet> {
    let scenes = match outline.kind {
        ModelKind::Decision => return dmn::sheets(elements, outline),
        ModelKind::Process | ModelKind::Choreography => bpmn::scenes(elements, outline),
        ModelKind::Case => cmmn::scenes(elements, outline),
        ModelKind::StateMachine => Vec::new(),
    };
    let drawn: FxHashSet<&str> = scenes.iter().flat_map(|(_, scene)| scene.ids()).collect();
    let mut wanted = outline.nodes.iter().filter(|node| !matches!(node.kind, NodeKind::Participant | NodeKind::Drawn));
    // A model that was edited by hand may have elements that its diagram lacks.
    let is_whole = !scenes.is_empty() && wanted.all(|node| drawn.contains(node.id.as_str()));
    let mut sheets: Vec<_> =
        scenes.iter().map(|(title, scene)| Sheet { title: title.clone(), svg: scene.render() }).collect();
    if !is_whole {
        let svg = too_large(outline.nodes.len() + outline.flows.len())
            .unwrap_or_else(|| arrange::outline(elements, outline).render());
        sheets.push(Sheet { title: "All elements".to_owned(), svg });
    }
    sheets
}

/// What stands in the place of a picture of so many elements, if they are too many.
fn too_large(count: usize) -> Option<String> {
    (count as u64 > ELEMENTS.get()).then(|| {
        let mut canvas = svg::Canvas::default();
        let message = format!("{count} elements are too many to lay out; {}", ELEMENTS.how_to_raise());
        canvas.text_in(&message, geometry::Rect::new(0.0, 0.0, 420.0, 60.0), "");
        canvas.finish()
    })
}
