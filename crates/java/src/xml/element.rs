//! The methods of Spin's elements and attributes.

use super::query::Query;
use super::{Element, QName, error};
use crate::json::spin::not_null;
use crate::{Call, Native, Raise, Res, Val};
use runthrough_core::{Name, Value};
use std::rc::{Rc, Weak};

impl QName {
    fn call(&self, call: &Call) -> Res<Val> {
        Ok(match call.shape() {
            ("name", []) => self.local.clone().into(),
            ("namespace", []) => self.namespace.clone().into(),
            ("prefix", []) => self.prefix.clone().into(),
            ("hasNamespace", [uri]) => (self.namespace.as_deref() == uri.as_str()).into(),
            ("hasPrefix", [prefix]) => (self.prefix.as_deref() == prefix.as_str()).into(),
            ("getDataFormatName", []) => "application/xml".into(),
            _ => return Err(Raise::NoMethod),
        })
    }
}

impl Element {
    fn attribute(&self, namespace: Option<&str>, local: &str) -> Option<Val> {
        let name = self.attributes.borrow().iter().find(|(name, _)| name.is(namespace, local))?.0.clone();
        Some(Val::native(Attribute { owner: self.own.upgrade()?, name }))
    }

    fn set_attribute(&self, name: QName, value: Option<Name>) -> Val {
        crate::changes::note();
        let mut attributes = self.attributes.borrow_mut();
        attributes.retain(|(own, _)| !own.is(name.namespace.as_deref(), &name.local));
        attributes.extend(value.map(|value| (name, value)));
        attributes.sort_by_cached_key(|(name, _)| name.written());
        self.val()
    }

    fn elements(&self, wanted: impl Fn(&QName) -> bool) -> Vec<Val> {
        self.children
            .items()
            .iter()
            .filter(|child| child.as_native::<Element>().is_some_and(|child| wanted(&child.name)))
            .cloned()
            .collect()
    }

    fn position(&self, child: &Val) -> Res<usize> {
        let position = self.children.items().iter().position(|own| own.equals(child));
        position
            .ok_or_else(|| error("SpinXmlElement", 36, format!("The element is not a child of '{}'", self.name.local)))
    }

    /// Moves an element here: to the end, or `offset` places after one of the children.
    fn adopt(&self, child: &Val, beside: Option<(&Val, usize)>, call: &Call) -> Res<()> {
        let element: &Element = call.native(child)?;
        for ancestor in std::iter::successors(self.own.upgrade(), |element| element.parent.borrow().upgrade()) {
            call.env.step()?;
            if std::ptr::eq(&*ancestor, element) {
                return Err(error("SpinXmlElement", 17, "Unable to append an element to itself".to_owned()));
            }
        }
        if let Some(parent) = element.parent.replace(self.own.clone()).upgrade() {
            parent.children.remove(parent.position(child)?)?;
        }
        let place =
            beside.map_or(Ok(self.children.len()), |(anchor, offset)| self.position(anchor).map(|at| at + offset))?;
        self.children.insert(place, vec![child.clone()])
    }

    fn remove(&self, child: &Val) -> Res<()> {
        self.children.remove(self.position(child)?)?;
        child.as_native::<Element>().map(|child| child.parent.replace(Weak::new()));
        Ok(())
    }

    fn change(&self, call: &Call) -> Res<Val> {
        let each = |args: &[Val]| if let [Val::List(list)] = args { list.to_vec() } else { args.to_vec() };
        match call.shape() {
            ("textContent", [text]) => {
                let text = call.text(not_null(text, "textContent")?)?;
                self.elements(|_| true).iter().try_for_each(|child| self.remove(child))?;
                self.children.replace(vec![text.into()])?;
            }
            ("append", args) => each(args).iter().try_for_each(|child| self.adopt(child, None, call))?,
            ("remove", args) => each(args).iter().try_for_each(|child| self.remove(child))?,
            ("appendBefore", [child, anchor]) => self.adopt(child, Some((anchor, 0)), call)?,
            ("appendAfter", [child, anchor]) => self.adopt(child, Some((anchor, 1)), call)?,
            ("replaceChild", [old, new]) => self.adopt(new, Some((old, 0)), call).and_then(|()| self.remove(old))?,
            ("replace", [new]) => {
                let parent = self.parent.borrow().upgrade().ok_or(Raise::NoMethod)?;
                parent.adopt(new, Some((call.this, 0)), call)?;
                return parent.remove(call.this).map(|()| new.clone());
            }
            _ => return self.name.call(call),
        }
        Ok(call.this.clone())
    }
}

impl Native for Element {
    fn class(&self) -> &'static str {
        "org.camunda.spin.impl.xml.dom.DomXmlElement"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        call.env.bulk(self.children.len())?;
        let (name, namespace, args) = match (call.name.strip_suffix("Ns"), call.shape()) {
            (Some(name), (_, [namespace, args @ ..])) => (name, namespace.as_str(), args),
            (_, (name @ ("childElement" | "childElements"), [namespace, _])) => {
                (name, namespace.as_str(), &call.args[1..])
            }
            (_, (name @ ("childElement" | "childElements"), args)) => (name, self.name.namespace.as_deref(), args),
            (_, (name, args)) => (name, None, args),
        };
        let described = |local: &Val| format!("namespace '{}' and name '{local}'", namespace.unwrap_or("null"));
        Ok(match (name, args) {
            ("attr", [local]) => self.attribute(namespace, &call.text(local)?).ok_or_else(|| {
                error("SpinXmlAttribute", 6, format!("Unable to find attribute with {}", described(local)))
            })?,
            ("hasAttr", [local]) => self.attribute(namespace, &call.text(local)?).is_some().into(),
            ("attr", [name, value]) => self
                .set_attribute(QName::new(namespace, &call.text(name)?), Some(call.text(not_null(value, "value")?)?)),
            ("removeAttr", [name]) => self.set_attribute(QName::new(namespace, &call.text(name)?), None),
            ("attrs" | "attrNames", [] | [_]) => {
                let attributes = self.attributes.borrow();
                let names = attributes
                    .iter()
                    .map(|(name, _)| name)
                    .filter(|own| args.iter().all(|uri| own.namespace.as_deref() == uri.as_str()));
                let each = |own: &QName| {
                    if name == "attrs" {
                        self.attribute(own.namespace.as_deref(), &own.local).into()
                    } else {
                        own.local.clone().into()
                    }
                };
                Val::list(names.map(each))
            }
            ("childElements", []) => self.elements(|_| true).into(),
            ("childElement" | "childElements", [local]) => {
                let wanted = call.text(local)?;
                match (name, &self.elements(|own| own.is(namespace, &wanted))[..]) {
                    (_, []) => {
                        return Err(error(
                            "SpinXmlElement",
                            7,
                            format!("Unable to find child element with {}", described(local)),
                        ));
                    }
                    ("childElements", all) => all.to_vec().into(),
                    (_, [only]) => only.clone(),
                    _ => {
                        return Err(error(
                            "SpinXmlElement",
                            8,
                            format!("More than one child element was found for {}", described(local)),
                        ));
                    }
                }
            }
            ("textContent", []) => {
                let mut text = String::new();
                self.content(&mut text);
                text.into()
            }
            ("xPath", [expression]) => Query::val(self.own.upgrade().ok_or(Raise::NoMethod)?, call.text(expression)?),
            _ => self.change(call)?,
        })
    }

    fn text(&self) -> String {
        let mut text = r#"<?xml version="1.0" encoding="UTF-8"?>"#.to_owned();
        self.write(0, &[], &mut text);
        text + "\n"
    }

    fn is_serializable(&self) -> bool {
        false
    }

    fn freeze(&self) -> Option<Value> {
        Some(Value::Xml(self.text().into()))
    }
}

pub(super) struct Attribute {
    pub owner: Rc<Element>,
    pub name: QName,
}

impl Native for Attribute {
    fn class(&self) -> &'static str {
        "org.camunda.spin.impl.xml.dom.DomXmlAttribute"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        match call.shape() {
            ("value", []) => Ok(self.text().into()),
            ("value", [value]) => {
                self.owner.set_attribute(self.name.clone(), Some(call.text(value)?));
                Ok(call.this.clone())
            }
            ("remove", []) => Ok(self.owner.set_attribute(self.name.clone(), None)),
            _ => self.name.call(call),
        }
    }

    fn text(&self) -> String {
        let attributes = self.owner.attributes.borrow();
        attributes.iter().find(|(name, _)| *name == self.name).map(|(_, value)| value.to_string()).unwrap_or_default()
    }
}
