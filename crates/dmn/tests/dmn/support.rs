//! Short ways to write a model and evaluate it.

use runthrough_core::{Dialect, ModelId, Vars, What};
use runthrough_dmn::{Decided, Decisions};
use runthrough_feel::{Expression, Flavour, literal};
use runthrough_java::{Thrown, Variables};
use runthrough_source::{Diagnostic, SourceFile};

pub const STANDARD: Option<Dialect> = None;
pub const CAMUNDA7: Option<Dialect> = Some(Dialect::Camunda7);
pub const CAMUNDA8: Option<Dialect> = Some(Dialect::Camunda8);
pub const FLOWABLE: Option<Dialect> = Some(Dialect::Flowable);

pub fn text(content: &str) -> String {
    format!("<text>{}</text>", content.replace('&', "&amp;").replace('<', "&lt;"))
}

pub fn literal_expression(content: &str) -> String {
    format!("<literalExpression>{}</literalExpression>", text(content))
}

/// A grid such as `a: number | b => out: string`, then one rule a line. A heading may end in `; allowed values`.
pub fn table(attributes: &str, grid: &str) -> String {
    let mut lines = grid.lines().map(|line| line.split_once("=>").unwrap());
    let cells =
        |side: &str, each: &dyn Fn(&str) -> String| side.split('|').map(|cell| each(cell.trim())).collect::<String>();
    let heading = |cell: &str, is_input: bool| {
        let (cell, values) = cell.split_once("; ").map_or((cell, String::new()), |(cell, values)| (cell, text(values)));
        let (name, kind) =
            cell.split_once(": ").map_or((cell, String::new()), |(name, kind)| (name, format!("typeRef='{kind}'")));
        match is_input {
            true => format!(
                "<input><inputExpression {kind}>{}</inputExpression><inputValues>{values}</inputValues></input>",
                text(name)
            ),
            false => format!("<output name='{name}' {kind}><outputValues>{values}</outputValues></output>"),
        }
    };
    let (inputs, outputs) = lines.next().unwrap();
    let mut xml = cells(inputs, &|cell| heading(cell, true)) + &cells(outputs, &|cell| heading(cell, false));
    for (conditions, conclusions) in lines {
        let conditions = cells(conditions, &|cell| format!("<inputEntry>{}</inputEntry>", text(cell)));
        let conclusions = cells(conclusions, &|cell| format!("<outputEntry>{}</outputEntry>", text(cell)));
        xml += &format!("\n<rule>{conditions}{conclusions}</rule>");
    }
    format!("<decisionTable {attributes}>{xml}</decisionTable>")
}

pub fn decision(name: &str, content: &str) -> String {
    format!("<decision id='{name}' name='{name}'><variable name='{name}'/>{content}</decision>")
}

pub fn requires(id: &str) -> String {
    format!("<informationRequirement><requiredDecision href='{id}'/></informationRequirement>")
}

pub fn file(name: &str, content: &str) -> SourceFile {
    let namespaces = "xmlns='https://www.omg.org/spec/DMN/20230324/MODEL/' xmlns:vendor='urn:vendor'";
    SourceFile::new(
        format!("{name}.dmn"),
        format!("<definitions {namespaces} name='{name}' namespace='urn:{name}'>{content}</definitions>"),
    )
}

pub fn problems(dialect: Option<Dialect>, content: &str) -> Vec<Diagnostic> {
    Decisions::read(&[&file("m", content)], dialect, ModelId(0)).1
}

pub struct Model(pub Decisions);

impl Model {
    #[track_caller]
    pub fn of_files(dialect: Option<Dialect>, files: &[&SourceFile]) -> Model {
        let (decisions, problems) = Decisions::read(files, dialect, ModelId(3));
        assert!(!problems.iter().any(Diagnostic::is_error), "{problems:?}");
        Model(decisions)
    }

    #[track_caller]
    pub fn new(dialect: Option<Dialect>, content: &str) -> Model {
        Model::of_files(dialect, &[&file("m", content)])
    }

    /// One decision, `d`.
    #[track_caller]
    pub fn table(dialect: Option<Dialect>, policy: &str, grid: &str) -> Model {
        let attributes = match policy.strip_prefix("COLLECT ") {
            Some(aggregation) => format!("hitPolicy='COLLECT' aggregation='{aggregation}'"),
            None => format!("hitPolicy='{policy}'"),
        };
        Model::new(dialect, &decision("d", &table(&attributes, grid)))
    }

    /// The variables are a FEEL context.
    pub fn run(&self, key: &str, variables: &str, explain: bool) -> (Result<Decided<'_>, Thrown>, Vec<What>) {
        let variables =
            Expression::parse_as(variables, Flavour::Camunda8).unwrap().evaluate(&mut Variables(Vars::new())).unwrap();
        let model = ModelId(3 + self.0.outlines().iter().position(|outline| outline.key == key).unwrap() as u32);
        let mut trace = Vec::new();
        (
            self.0.evaluate(model, &mut Variables(variables.as_map().unwrap().clone()), explain, &mut |what| {
                trace.push(what)
            }),
            trace,
        )
    }

    pub fn decide(&self, variables: &str) -> Decided<'_> {
        self.run("d", variables, false).0.unwrap()
    }

    /// The result of `d` as FEEL spells it, or the engine's words.
    pub fn answer(&self, variables: &str) -> String {
        match self.run("d", variables, false).0 {
            Ok(decided) => literal(&decided.result()),
            Err(Thrown::Exception(message)) => format!("refused: {message}"),
            Err(other) => format!("{other:?}"),
        }
    }

    /// The numbers of the rules that are credited, from 1.
    pub fn matched(&self, variables: &str) -> Vec<u32> {
        let rule = |what| if let What::Matched(node) = what { Some(node.index + 1) } else { None };
        self.run("d", variables, false).1.into_iter().filter_map(rule).collect()
    }

    pub fn notes(&self, variables: &str) -> Vec<String> {
        let note = |what| if let What::Note(_, note) = what { Some(note) } else { None };
        self.run("d", variables, true).1.into_iter().filter_map(note).collect()
    }

    pub fn findings(&self) -> Vec<String> {
        self.0.analyse().into_iter().map(|finding| finding.message).collect()
    }
}
