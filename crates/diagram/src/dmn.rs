//! A decision's table or expression, and the graph of what it requires.

use crate::geometry::{Rect, point};
use crate::interchange::{self, Element, Elements, attribute, child_text, tag};
use crate::scene::{Edge, Form, Scene, Shape, Tip};
use crate::svg::Canvas;
use crate::text::{self, LINE};
use crate::{Sheet, arrange, symbols, too_large};
use runthrough_core::{NodeKind, Outline};
use runthrough_source::xml;

const PADDING: f64 = 10.0;
const WIDEST_CELL: f64 = 240.0;

pub fn sheets(elements: &Elements<'_>, outline: &Outline) -> Vec<Sheet> {
    let named = || elements.named("decision").find(|it| it.attribute("name") == Some(&outline.key));
    let decision = elements.get(&outline.key).or_else(named);
    let logic = match decision.and_then(|decision| xml::child(decision, "decisionTable")) {
        Some(table) => ("Table", too_large(outline.nodes.len()).unwrap_or_else(|| draw_table(table, outline))),
        None => ("Expression", draw_expression(decision, outline)),
    };
    let graph = decision.and_then(|decision| requirements(elements, decision));
    let sheets = [logic].into_iter().chain(graph.map(|svg| ("Requirements", svg)));
    sheets.map(|(title, svg)| Sheet { title: title.to_owned(), svg }).collect()
}

/// Shows the texts of an expression, one below the other; the rules of tables within it follow.
fn draw_expression(decision: Option<Element<'_>>, outline: &Outline) -> String {
    let texts = decision.into_iter().flat_map(|it| it.descendants()).filter(|it| tag(*it) == "text");
    let texts = texts.filter(|it| !it.ancestors().any(|above| tag(above) == "decisionTable"));
    let mut rows = vec![(String::new(), vec![outline.label.as_ref().unwrap_or(&outline.key).to_string()])];
    rows.extend(texts.map(|it| (String::new(), vec![xml::text(it)])));
    for node in &outline.nodes {
        let rule = decision.and_then(|it| it.descendants().find(|it| it.attribute("id") == Some(&node.id)));
        let cells = rule.into_iter().flat_map(xml::elements).map(|entry| child_text(entry, "text"));
        let label = node.label.as_ref().unwrap_or(&node.id);
        rows.push((node.id.to_string(), vec![format!("{label}: {}", cells.collect::<Vec<_>>().join(" | "))]));
    }
    too_large(rows.len()).unwrap_or_else(|| grid(&rows, 0, 3.0 * WIDEST_CELL))
}

fn draw_table(table: Element<'_>, outline: &Outline) -> String {
    let policy = table.attribute("hitPolicy").unwrap_or("UNIQUE");
    let mut header = vec![format!("{policy} {}", attribute(table, "aggregation")).to_lowercase()];
    let title = |column: Element<'_>, name: String| match column.attribute("label").map(str::trim) {
        Some(label) if !label.is_empty() && label != name => format!("{label}\n{name}"),
        _ => name,
    };
    for input in xml::children(table, "input") {
        let expression = xml::child(input, "inputExpression").map(|it| child_text(it, "text"));
        header.push(title(input, expression.unwrap_or_default()));
    }
    let inputs = header.len();
    header.extend(xml::children(table, "output").map(|output| title(output, attribute(output, "name"))));
    let mut rows = vec![(String::new(), header)];
    let ids = outline.nodes.iter().filter(|node| node.kind == NodeKind::Rule).map(|node| node.id.to_string());
    for ((rule, id), number) in xml::children(table, "rule").zip(ids).zip(1u32..) {
        let entries = xml::elements(rule).filter(|entry| matches!(tag(*entry), "inputEntry" | "outputEntry"));
        let cells =
            entries.map(|it| child_text(it, "text")).map(|it| if it.trim().is_empty() { "-".into() } else { it });
        rows.push((id, [number.to_string()].into_iter().chain(cells).collect()));
    }
    grid(&rows, inputs, WIDEST_CELL)
}

/// Rows with their ids, of which the first is the header. A heavier line follows so many columns.
fn grid(rows: &[(String, Vec<String>)], inputs: usize, widest: f64) -> String {
    let lines = |cell: &String| text::clipped(text::wrap(cell, widest), 12);
    let cells: Vec<Vec<_>> = rows.iter().map(|(_, cells)| cells.iter().map(lines).collect()).collect();
    let width =
        |column: usize| cells.iter().filter_map(|row| row.get(column)).map(|it| text::widest(it)).fold(30.0, f64::max);
    let widths: Vec<_> = (0..cells[0].len()).map(|column| width(column) * 1.08 + 2.0 * PADDING).collect();
    let (mut canvas, mut y) = (Canvas::default(), 0.0);
    for (index, ((id, _), row)) in rows.iter().zip(&cells).enumerate() {
        let height = row.iter().map(Vec::len).max().unwrap_or(1).max(1) as f64 * LINE + 16.0;
        let area = Rect::new(0.0, y, widths.iter().sum(), height);
        canvas.open(if index == 0 { "shape row shaded" } else { "shape row" }, id, area, id);
        canvas.rect("body", area, 0.0);
        let mut x = 0.0;
        for (column, (lines, width)) in row.iter().zip(&widths).enumerate() {
            if column > 0 {
                canvas.path(if column == inputs { "divider" } else { "rule" }, &format!("M{x:.1} {y:.1}v{height}"));
            }
            canvas.lines(lines, point(x + PADDING, y + 8.0), "start");
            x += width;
        }
        canvas.close();
        y += height;
    }
    canvas.finish()
}

/// Each requirement of an element, with the element that is required.
fn required<'a>(elements: &Elements<'a>, element: Element<'a>) -> Vec<(Element<'a>, Element<'a>)> {
    let source = |requirement| elements.get(xml::elements(requirement).find_map(|it| it.attribute("href"))?);
    let requirements = xml::elements(element).filter(|it| tag(*it).ends_with("Requirement"));
    requirements.filter_map(|requirement| Some((requirement, source(requirement)?))).collect()
}

/// The diagram that shows the decision; without one, all that it requires, in layers.
fn requirements<'a>(elements: &Elements<'a>, decision: Element<'a>) -> Option<String> {
    let shows = |diagram: &Element<'a>| {
        xml::children(*diagram, "DMNShape").any(|it| elements.referred(it, "dmnElementRef") == Some(decision))
    };
    if let Some(diagram) = elements.named("DMNDiagram").find(shows) {
        let placed =
            |it| Some(Shape { area: interchange::bounds(it)?, ..shape(elements.referred(it, "dmnElementRef")?) });
        let routed = |it| {
            let points = interchange::waypoints(it, [None, None]);
            Some(Edge { points, ..edge(elements.referred(it, "dmnElementRef")?) })
        };
        let shapes: Vec<_> = xml::children(diagram, "DMNShape").filter_map(placed).collect();
        let edges = xml::children(diagram, "DMNEdge").filter_map(routed).collect();
        return (shapes.len() > 1).then(|| Scene { shapes, edges }.render());
    }
    let (mut members, mut links, mut next) = (vec![decision], Vec::new(), 0);
    while let Some(&member) = members.get(next) {
        for (requirement, source) in required(elements, member) {
            let position = members.iter().position(|it| *it == source).unwrap_or(members.len());
            members.extend((position == members.len()).then_some(source));
            links.push((position, next, edge(requirement)));
        }
        next += 1;
    }
    let sized = |member| Shape { area: Rect::new(0.0, 0.0, 150.0, 60.0), ..shape(member) };
    (members.len() > 1).then(|| {
        too_large(members.len() + links.len())
            .unwrap_or_else(|| arrange::graph(members.into_iter().map(sized).collect(), links).render())
    })
}

fn shape(element: Element<'_>) -> Shape {
    let shape = match tag(element) {
        "inputData" => Shape::new(Form::Stadium, &[]),
        "businessKnowledgeModel" => Shape::new(Form::Octagon, &[]),
        "knowledgeSource" => Shape::new(Form::Square, &["dashed"]),
        "textAnnotation" => Shape::new(Form::Bracket, &["note"]),
        "decisionService" => Shape { is_container: true, ..Shape::new(Form::Rounded, &["thick"]) },
        _ => Shape {
            symbol: xml::child(element, "decisionTable").map(|_| symbols::TABLE),
            ..Shape::new(Form::Square, &[])
        },
    };
    let label = element.attribute("name").map_or_else(|| child_text(element, "text"), str::to_owned);
    Shape { id: attribute(element, "id"), label, ..shape }
}

fn edge(requirement: Element<'_>) -> Edge {
    let (class, head) = match tag(requirement) {
        "informationRequirement" => ("", Tip::Arrow),
        "knowledgeRequirement" => ("dashed", Tip::OpenArrow),
        "authorityRequirement" => ("dashed", Tip::Ring),
        _ => ("dotted", Tip::None),
    };
    Edge { id: attribute(requirement, "id"), class, head, ..Edge::default() }
}
