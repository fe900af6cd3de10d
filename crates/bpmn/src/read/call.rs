//! Call activities, and Flowable's case tasks.

use super::Reader;
use crate::model::Call;
use runthrough_core::{CodeKind, Dialect, ModelKind, format_name};
use runthrough_runtime::{Binding, Expr, Listener, Parameter, attribute, delegate};
use runthrough_source::xml::Node as Xml;

impl Reader<'_, '_, '_> {
    pub(super) fn call(&mut self, xml: Xml<'_, '_>, binding: &mut Binding) -> Call {
        let zeebe = self.reading.extension(xml, "calledElement").filter(|_| self.dialect() == Dialect::Camunda8);
        let process = zeebe.and_then(|zeebe| attribute(zeebe, "processId")).or(attribute(xml, "calledElement"));
        let case = self.reading.attribute(xml, "caseRef").or(self.reading.attribute(xml, "caseDefinitionKey"));
        // Flowable notices that a call activity names nothing only when it gets there.
        let is_checked = self.dialect() != Dialect::Flowable || xml.has_tag_name("serviceTask");
        if process.is_some() == case.is_some() && is_checked && xml.attribute("calledElement") != Some("") {
            self.reading.refuse(xml, "it must name either one process or one case to call", "set the called element");
        }

        let key = process.or(case).unwrap_or_default().trim();
        binding.keys.extend([format_name!("call:{key}"), key.into()]);
        let propagates = |name| zeebe.is_some_and(|zeebe| zeebe.attribute(name) != Some("false"));
        let flowable = self.dialect() == Dialect::Flowable;
        let flag = |name| flowable && self.reading.flag(xml, name);
        Call {
            kind: if process.is_none() && case.is_some() { ModelKind::Case } else { ModelKind::Process },
            inherits_business_key: flag("inheritBusinessKey"),
            inherits_variables: flag("inheritVariables") || propagates("propagateAllParentVariables"),
            returns_variables: propagates("propagateAllChildVariables"),
            outputs_are_local: flag("useLocalScopeForOutParameters"),
            completes_in_job: flag("completeAsync"),
            key: self.callee_key(xml, key),
            name: ["processInstanceName", "caseInstanceName"]
                .into_iter()
                .filter(|_| flowable)
                .find_map(|name| self.reading.vendor_expression(xml, name)),
            inputs: Parameter::read_all(self.reading, xml, "in"),
            outputs: Parameter::read_all(self.reading, xml, "out"),
            business_key: self
                .business_key(xml)
                .or_else(|| flowable.then(|| self.reading.vendor_expression(xml, "businessKey"))?),
            mapper: self.variable_mapper(xml),
            id_variable: self.reading.vendor_expression(xml, "idVariableName"),
        }
    }

    /// The business key as an `in` parameter of its own.
    pub(super) fn business_key(&mut self, xml: Xml<'_, '_>) -> Option<Expr> {
        let parameters = self.reading.extensions(xml, "in");
        parameters.into_iter().find_map(|parameter| self.reading.plain_expression(parameter, "businessKey"))
    }

    fn variable_mapper(&mut self, xml: Xml<'_, '_>) -> Option<Listener> {
        let class = self.reading.attribute(xml, "variableMappingClass");
        let binding = delegate(class, self.reading.attribute(xml, "variableMappingDelegateExpression"))?;
        self.reading.declare(CodeKind::Listener, &binding, true);
        Some(Listener { event: "variable mapping".into(), code: None, binding, result_variable: None, timer: None })
    }

    /// Flowable computes the key of a process only if all of it is one `${}`.
    fn callee_key(&mut self, xml: Xml<'_, '_>, key: &str) -> Expr {
        let is_whole = key.starts_with("${") && key.ends_with('}');
        if is_whole || !key.contains('{') || self.dialect() != Dialect::Flowable || !xml.has_tag_name("callActivity") {
            return self.reading.expression(xml, key);
        }
        self.reading.warn(xml, format!("Flowable takes `{key}` as it is spelled"), "write the whole key as one ${...}");
        Expr::constant(key)
    }
}
