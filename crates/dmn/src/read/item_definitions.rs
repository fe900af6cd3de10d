//! Item definitions, and the `typeRef`s that name them.

use super::{Reader, Unit, name};
use crate::model::{Declared, Vendor};
use runthrough_feel::{Definition, Syntax, Type};
use runthrough_source::Severity;
use runthrough_source::xml::{self, Node};

/// A definition of this unit or of one that it imports.
pub(super) fn defined(units: &[Unit<'_>], unit: &Unit<'_>, name: &str) -> Option<Type> {
    let imported = unit.imports.iter().filter_map(|(prefix, index)| {
        let name = if prefix.is_empty() { name } else { name.strip_prefix(prefix.as_str())?.strip_prefix('.')? };
        units[*index].types.get(name)
    });
    unit.types.get(name).into_iter().chain(imported).next().map(|index| Type::Defined(*index))
}

impl<'a> Reader<'a> {
    pub(super) fn item_definitions(&mut self) {
        let all = || {
            self.units.iter().flat_map(|unit| xml::children(unit.root, "itemDefinition").map(move |node| (unit, node)))
        };
        let all: Vec<_> = all().collect();
        // Definitions with a name come first, in this order; those that components need follow.
        let blank = |(_, node): &(_, Node)| Definition { name: name(*node).into(), base: Type::Any, allowed: None };
        self.decisions.definitions = all.iter().map(blank).collect();
        for (index, (unit, node)) in
            all.into_iter().enumerate().filter(|(_, (unit, _))| unit.vendor == Vendor::Standard)
        {
            self.unit = unit;
            let definition = self.definition(node);
            if self.leads_to(&definition.base, index) {
                self.error(
                    node,
                    format!("the type `{}` is defined by itself", definition.name),
                    "base it on another type",
                );
            } else {
                self.decisions.definitions[index] = definition;
            }
        }
    }

    /// Whether a chain of mere names reaches this definition, or is too long to be meant.
    fn leads_to(&self, start: &Type, index: usize) -> bool {
        let next = |current: &&Type| match current {
            Type::Defined(other) => Some(&self.decisions.definitions[*other as usize].base),
            _ => None,
        };
        std::iter::successors(Some(start), next)
            .enumerate()
            .any(|(hops, step)| hops > 100 || *step == Type::Defined(index as u32))
    }

    fn definition(&mut self, node: Node<'a, 'a>) -> Definition {
        let components: Vec<_> =
            xml::children(node, "itemComponent").map(|part| (name(part).into(), self.component(part))).collect();
        let mut base = match (xml::child(node, "typeRef"), xml::child(node, "functionItem")) {
            _ if !components.is_empty() => Type::Context(components),
            (Some(reference), _) => self.type_named(reference, xml::text(reference).trim()),
            (_, Some(function)) => {
                let parameters = xml::children(function, "parameters").map(|parameter| self.declared(parameter).feel);
                let parameters: Vec<Type> = parameters.collect();
                let result = self.type_named(function, function.attribute("outputTypeRef").unwrap_or(""));
                Type::Function(Some(parameters).filter(|parameters| !parameters.is_empty()), Box::new(result))
            }
            _ => self.declared(node).feel,
        };
        // Allowed values hold for each item of a collection, a type constraint for the whole.
        if let Some(allowed) = xml::child(node, "allowedValues").and_then(|allowed| self.tests(allowed)) {
            base = self.define(Definition { name: name(node).into(), base, allowed: Some(allowed) });
        }
        if node.attribute("isCollection") == Some("true") {
            base = Type::List(Box::new(base));
        }
        let allowed = xml::child(node, "typeConstraint").and_then(|constraint| self.tests(constraint));
        Definition { name: name(node).into(), base, allowed }
    }

    fn component(&mut self, node: Node<'a, 'a>) -> Type {
        match self.definition(node) {
            Definition { base, allowed: None, .. } => base,
            constrained => self.define(constrained),
        }
    }

    fn define(&mut self, definition: Definition) -> Type {
        self.decisions.definitions.push(definition);
        Type::Defined(self.decisions.definitions.len() as u32 - 1)
    }

    /// The `typeRef` of this element.
    pub(super) fn declared(&mut self, node: Node<'a, 'a>) -> Declared {
        let text = node.attribute("typeRef").unwrap_or("");
        let feel = self.type_named(node, text.trim());
        Declared {
            feel,
            text: if self.unit.vendor == Vendor::Camunda7 { text.to_lowercase().into() } else { text.into() },
        }
    }

    fn type_named(&mut self, node: Node<'a, 'a>, text: &str) -> Type {
        if text.is_empty() || self.unit.vendor != Vendor::Standard {
            return Type::Any;
        }
        let (units, unit) = (self.units, self.unit);
        let types = |name: &str| defined(units, unit, name);
        // DMN 1.1 names types by XML prefixes.
        let (namespace, local) = match text.split_once(':').filter(|_| !text.contains('<')) {
            Some((prefix, local)) => (node.lookup_namespace_uri(Some(prefix)), local),
            None => (None, text),
        };
        let home = units.iter().find(|other| Some(other.namespace()) == namespace);
        let found =
            home.and_then(|home| defined(units, home, local)).or_else(|| types(local)).or_else(|| Type::named(local));
        let found =
            found.or_else(|| Syntax { types: &types, ..Syntax::new(unit.vendor.flavour()) }.type_reference(local).ok());
        found.unwrap_or_else(|| {
            let message = format!("there is no type `{text}`, so any value is let through");
            self.report(Severity::Warning, node, message, "name a FEEL type or an item definition");
            Type::Any
        })
    }

    /// The type behind any names.
    pub(super) fn resolved<'t>(&'t self, mut declared: &'t Type) -> &'t Type {
        while let Type::Defined(index) = declared {
            declared = &self.decisions.definitions[*index as usize].base;
        }
        declared
    }
}
