//! Misspelt names, in the XML and in FEEL, where they would silently give null.

use super::Reader;
use crate::cell::Code;
use crate::model::Vendor;
use runthrough_source::xml::Node;
use runthrough_source::{Severity, did_you_mean, slip};

/// The elements and attributes of DMN 1.1 to 1.5.
pub(super) const WORDS: &str = "aggregation allowedAnswers allowedValues annotation annotationEntry association
    associationDirection authorityRequirement binding businessKnowledgeModel column conditional context contextEntry
    decision decisionMade decisionMaker decisionOwned decisionOwner decisionService decisionTable defaultOutputEntry
    definitions drgElement elementCollection else encapsulatedDecision encapsulatedLogic every exporter exporterVersion
    expressionLanguage filter for formalParameter functionDefinition functionItem group hitPolicy href id if
    impactedPerformanceIndicator impactingDecision import importType importedElement importedValues in
    informationRequirement input inputData inputDecision inputEntry inputExpression inputValues invocation isCollection
    itemComponent itemDefinition iteratorVariable kind knowledgeRequirement knowledgeSource label list literalExpression
    locationURI match name namespace organizationUnit output outputDecision outputEntry outputLabel outputTypeRef
    outputValues owner parameter parameters performanceIndicator preferredOrientation question relation
    requiredAuthority requiredDecision requiredInput requiredKnowledge return row rule satisfies some sourceRef
    supportedObjective targetRef text textAnnotation textFormat then type typeConstraint typeLanguage typeRef
    usingProcess usingTask variable";

/// Shorter names are often one letter apart by design.
const SHORTEST: usize = 4;

impl<'a> Reader<'a> {
    /// Camunda 7 may get its functions from the application, and the vendors get any variable from the process.
    pub(super) fn check_names(&mut self, node: Node<'a, 'a>, code: &Code) {
        let uses = match code {
            _ if self.unit.vendor == Vendor::Camunda7 => return,
            Code::Feel(expression) => expression.uses(),
            Code::Tests(tests) => tests.uses(),
            _ => return,
        };
        let (units, unit) = (self.units, self.unit);
        let is_declared = |name: &str| units.iter().any(|unit| unit.declared.contains(name));
        for name in uses.functions.iter().filter(|name| !is_declared(name)) {
            let message = format!("there is no function `{name}`, so its call gives null");
            self.report(Severity::Warning, node, message, "mend the name, or define it in a knowledge model");
        }
        let variables = uses.variables.iter().filter(|_| unit.vendor == Vendor::Standard);
        for name in variables.filter(|name| name.len() >= SHORTEST && !is_declared(name)) {
            if let Some(meant) = slip(name, unit.declared.iter().copied()) {
                let message = format!("nothing declares `{name}`");
                self.report(Severity::Warning, node, message, did_you_mean(meant));
            }
        }
    }
}
