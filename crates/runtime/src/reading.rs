//! Reading a model's file: its vendor's extensions, its expressions, and what is wrong with them.

use crate::expr::{Formula, give_value};
use crate::{Binding, Expr, attribute, content, extensions, raw_attribute};
use runthrough_core::{Code, CodeKind, Dialect, Fault, FaultKind, Name, Value};
use runthrough_script::Script;
use runthrough_source::xml::{self, Node};
use runthrough_source::{Diagnostic, Severity, SourceFile};
use std::path::Path;
use std::sync::Arc;

/// Gives the text of a script resource that the model in this file names.
pub type Resources<'a> = &'a dyn Fn(&Path, &str) -> Option<Result<String, Diagnostic>>;

pub struct Reading<'r> {
    pub file: &'r SourceFile,
    pub dialect: Dialect,
    resources: Resources<'r>,
    /// An error here means that the real engine refuses to deploy the file.
    pub diagnostics: Vec<Diagnostic>,
    /// What the real engine deploys, and fails on only when a run gets there.
    pub findings: Vec<Diagnostic>,
    /// The code that the model being read calls.
    pub code: Vec<Code>,
    /// The node being read.
    pub node: Option<u32>,
}

impl<'r> Reading<'r> {
    pub fn new(file: &'r SourceFile, dialect: Dialect, resources: Resources<'r>) -> Reading<'r> {
        let (diagnostics, findings, code) = Default::default();
        Reading { file, dialect, resources, diagnostics, findings, code, node: None }
    }

    pub fn line(&self, element: Node<'_, '_>) -> u32 {
        self.file.line(element.range().start)
    }

    /// Names the nearest element that has an id.
    pub fn diagnostic(&self, element: Node<'_, '_>, problem: &str, remedy: &str) -> Diagnostic {
        let named =
            element.ancestors().find(|it| it.has_attribute("id") && !it.tag_name().name().ends_with("Definition"));
        let subject = match named {
            Some(it) => format!("{} `{}`", it.tag_name().name(), it.attribute("id").unwrap_or_default()),
            None => element.tag_name().name().to_owned(),
        };
        self.file.error(element.range().start, format!("{subject}: {problem}")).remedy(remedy)
    }

    /// Notes why the real engine would not deploy the file.
    pub fn refuse(&mut self, element: Node<'_, '_>, problem: impl AsRef<str>, remedy: impl AsRef<str>) {
        self.diagnostics.push(self.diagnostic(element, problem.as_ref(), remedy.as_ref()));
    }

    pub fn warn(&mut self, element: Node<'_, '_>, problem: impl AsRef<str>, remedy: impl AsRef<str>) {
        let warning = self.diagnostic(element, problem.as_ref(), remedy.as_ref()).severity(Severity::Warning);
        self.findings.push(warning);
    }

    /// Notes what we cannot run, and returns an expression that says so when a run reaches it.
    pub fn unsupported(&mut self, element: Node<'_, '_>, problem: impl AsRef<str>, remedy: impl AsRef<str>) -> Expr {
        let (problem, remedy) = (problem.as_ref(), remedy.as_ref());
        self.diagnostics.push(self.diagnostic(element, problem, remedy).severity(Severity::Unsupported));
        let fault = Fault::new(FaultKind::Unsupported, problem).remedy(remedy);
        Expr { source: Name::default(), form: Formula::Broken(Box::new(fault.into())) }
    }

    /// A vendor's attribute that is not blank.
    pub fn attribute<'a>(&self, element: Node<'a, '_>, name: &str) -> Option<&'a str> {
        raw_attribute(self.dialect, element, name).filter(|value| !value.trim().is_empty())
    }

    pub fn flag(&self, element: Node<'_, '_>, name: &str) -> bool {
        self.attribute(element, name).is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
    }

    pub fn extensions<'a, 'input>(&self, element: Node<'a, 'input>, name: &str) -> Vec<Node<'a, 'input>> {
        extensions(self.dialect, element, name).collect()
    }

    pub fn extension<'a, 'input>(&self, element: Node<'a, 'input>, name: &str) -> Option<Node<'a, 'input>> {
        extensions(self.dialect, element, name).next()
    }

    /// The text of an injected field.
    pub fn field(&self, element: Node<'_, '_>, name: &str) -> Option<String> {
        let field = extensions(self.dialect, element, "field").find(|field| field.attribute("name") == Some(name))?;
        let inline = attribute(field, "stringValue").or(attribute(field, "expression"));
        inline.map(str::to_owned).or_else(|| xml::elements(field).find_map(content))
    }

    /// Text in which the dialect's markers set expressions apart.
    pub fn expression(&mut self, element: Node<'_, '_>, text: &str) -> Expr {
        let parsed = match self.dialect {
            Dialect::Camunda8 if text.trim_start().starts_with('=') => Expr::feel(text),
            Dialect::Camunda8 => Ok(Expr::constant(text)),
            Dialect::Camunda7 => Expr::juel(text),
            Dialect::Flowable => Expr::juel(text.trim()),
        };
        let expression = parsed.unwrap_or_else(|error| self.unparsed(element, text, &error));
        if let Formula::Juel(juel) = &expression.form {
            self.uses_beans(juel.calls());
            self.may_use_beans(juel.names());
        }
        expression
    }

    /// Flowable parses most expressions only when it evaluates them.
    fn unparsed(&mut self, element: Node<'_, '_>, text: &str, error: &str) -> Expr {
        let problem = format!("the expression `{}` does not parse: {error}", runthrough_source::excerpt(text));
        let diagnostic = self.diagnostic(element, &problem, "mend the expression");
        if self.dialect == Dialect::Flowable { &mut self.findings } else { &mut self.diagnostics }.push(diagnostic);
        Expr { source: text.into(), ..Expr::failing(problem) }
    }

    pub fn vendor_expression(&mut self, element: Node<'_, '_>, name: &str) -> Option<Expr> {
        self.attribute(element, name).map(|text| self.expression(element, text))
    }

    pub fn plain_expression(&mut self, element: Node<'_, '_>, name: &str) -> Option<Expr> {
        attribute(element, name).map(|text| self.expression(element, text))
    }

    /// The name of the variable that a parameter or an aggregation writes.
    pub(crate) fn target(&mut self, element: Node<'_, '_>) -> Option<Expr> {
        self.plain_expression(element, "targetExpression").or_else(|| attribute(element, "target").map(Expr::constant))
    }

    /// The expression in the text of a child element.
    pub fn child_expression(&mut self, element: Node<'_, '_>, name: &str) -> Option<Expr> {
        let child = xml::child(element, name)?;
        content(child).map(|text| self.expression(child, &text))
    }

    /// A script in the element's text, or in the resource that it names.
    pub fn script(&mut self, element: Node<'_, '_>, format: &str, text: &str, resource: Option<&str>) -> Expr {
        let is_computed = |text: &str| text.trim_start().starts_with("${") || text.trim_start().starts_with("#{");
        let text = match resource {
            Some(name) if is_computed(name) => {
                let problem = format!("the script resource `{name}` is named by an expression");
                return self.unsupported(element, problem, "mock the activity");
            }
            Some(name) => match (self.resources)(&self.file.path, name) {
                Some(Ok(text)) => text,
                Some(Err(mut error)) => {
                    let remedy = error.remedy.take().unwrap_or_default();
                    return self.unsupported(element, format!("the script resource cannot be read: {error}"), remedy);
                }
                None => {
                    let remedy = "put the file beside the model or in its resource folder, or mock the activity";
                    return self.unsupported(element, format!("the script resource `{name}` was not found"), remedy);
                }
            },
            None => text.to_owned(),
        };
        let templated = ["juel", "freemarker", "velocity"].iter().any(|it| format.eq_ignore_ascii_case(it));
        if self.dialect == Dialect::Camunda7 && resource.is_none() && !templated && is_computed(&text) {
            let form =
                Formula::Computed { format: format.into(), text: Box::new(self.expression(element, text.trim())) };
            return Expr { source: text.into(), form };
        }
        if format.eq_ignore_ascii_case("feel") {
            return Expr::feel(&text).unwrap_or_else(|error| self.unparsed(element, &text, &error));
        }
        let script = Script::new(format, &text);
        if let Some(problem) = script.problem() {
            let message = format!("line {} of the script: {}", problem.line, problem.message);
            if problem.unsupported {
                let diagnostic = self.diagnostic(element, &message, "mock the activity or listener that runs it");
                self.diagnostics.push(diagnostic.severity(Severity::Unsupported));
            } else {
                self.findings.push(self.diagnostic(element, &message, "mend the script"));
            }
        }
        self.uses_beans(script.calls());
        Expr { source: text.trim().into(), form: Formula::Script(Arc::new(script)) }
    }

    /// Reads a value that scripts compute outside any activity's work, so that the bean `key` can
    /// stand for it.
    pub fn mockable(&mut self, key: Name, read: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let known = self.diagnostics.len();
        let inner = read(self);
        let mut needs_mock = false;
        for problem in self.diagnostics[known..].iter_mut().filter(|it| it.severity == Severity::Unsupported) {
            (problem.remedy, needs_mock) = (Some(give_value(&key)), true);
        }
        self.code.push(Code { node: self.node, kind: CodeKind::Bean, keys: vec![key.clone()], needs_mock });
        Expr { source: inner.source.clone(), form: Formula::Mockable { key, inner: Box::new(inner) } }
    }

    /// A `script` element of Camunda or Flowable.
    pub fn script_element(&mut self, script: Node<'_, '_>) -> Expr {
        let format = attribute(script, "scriptFormat").or(attribute(script, "language"));
        let (text, resource) = (xml::text(script), attribute(script, "resource"));
        if format.is_none() || resource.is_none() && text.trim().is_empty() {
            self.refuse(script, "a script lacks its language or its code", "give it a format, and text or a resource");
            return Expr::constant(Value::Null);
        }
        self.script(script, format.unwrap_or_default(), &text, resource)
    }

    fn uses_beans(&mut self, calls: Vec<Name>) {
        for call in calls {
            let bean = call.rsplit_once('.').map(|(bean, _)| Name::from(bean));
            let keys = [call].into_iter().chain(bean).collect();
            self.code.push(Code { node: self.node, kind: CodeKind::Bean, keys, needs_mock: true });
        }
    }

    /// Any bare name may be a bean that a suite gives as a plain value.
    fn may_use_beans(&mut self, names: Vec<Name>) {
        let node = self.node;
        let bean = |name| Code { node, kind: CodeKind::Bean, keys: vec![name], needs_mock: false };
        self.code.extend(names.into_iter().map(bean));
    }

    /// Lists the code in the model's outline.
    pub fn declare(&mut self, kind: CodeKind, binding: &Binding, needs_mock: bool) {
        self.code.push(Code { node: self.node, kind, keys: binding.keys.clone(), needs_mock });
    }
}

/// The binding of a Java class or a delegate expression, if one is given.
pub fn delegate(class: Option<&str>, expression: Option<&str>) -> Option<Binding> {
    if let Some(class) = class.map(str::trim) {
        return Some(Binding { keys: vec![class.into()], foreign: Some(format!("the Java class `{class}`")) });
    }
    let expression = expression?.trim();
    let bean = expression.strip_prefix(['$', '#']).and_then(|rest| rest.strip_prefix('{')?.strip_suffix('}'));
    let spellings = bean.map(str::trim).into_iter().flat_map(|bean| [format!("${{{bean}}}"), bean.to_owned()]);
    let mut keys = vec![Name::from(expression)];
    keys.extend(spellings.filter(|spelling| spelling != expression).map(Name::from));
    Some(Binding { keys, foreign: Some(format!("the delegate `{expression}`")) })
}
