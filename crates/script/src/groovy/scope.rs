//! Local variables, and the script's global ones.

use super::Program;
use runthrough_core::Name;
use runthrough_java::{Call, Env, Native, Raise, Res, Val};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

/// The locals that a place in the script sees, the newest first. A closure keeps a clone.
#[derive(Clone, Default)]
pub(super) struct Scope(Option<Rc<Local>>);

pub(super) struct Local {
    name: Name,
    /// The declared type, to which each value is cast.
    pub class: Option<Name>,
    pub val: RefCell<Val>,
    outer: Scope,
}

impl Drop for Local {
    fn drop(&mut self) {
        runthrough_java::release([self.val.take()].into_iter());
    }
}

impl Scope {
    pub fn declare(&mut self, name: Name, class: Option<Name>, val: Val) {
        let outer = std::mem::take(self);
        self.0 = Some(Rc::new(Local { name, class, val: RefCell::new(val), outer }));
    }

    pub fn find(&self, name: &str) -> Option<&Local> {
        std::iter::successors(self.0.as_deref(), |local| local.outer.0.as_deref()).find(|local| local.name == name)
    }

    pub fn get(&self, name: &str) -> Option<Val> {
        self.find(name).map(|local| local.val.borrow().clone())
    }
}

/// One run of a script.
pub(super) struct Run {
    pub program: Arc<Program>,
    globals: RefCell<FxHashMap<Name, Val>>,
    /// Whether assigning to a global sets a variable.
    stores: bool,
    /// What closures have captured. It may contain them, so it is emptied at the end.
    captured: RefCell<Vec<Weak<RefCell<Scope>>>>,
    /// Where the exception or fault that is on its way up began; 0 if there is none.
    pub failed_line: Cell<u32>,
}

impl Run {
    pub fn new(program: Arc<Program>, stores: bool) -> Run {
        Run { program, stores, globals: RefCell::default(), captured: RefCell::default(), failed_line: Cell::new(0) }
    }

    pub fn capture(&self, scope: &Scope) -> Rc<RefCell<Scope>> {
        let (scope, mut captured) = (Rc::new(RefCell::new(scope.clone())), self.captured.borrow_mut());
        while captured.pop_if(|last| last.strong_count() == 0).is_some() {}
        captured.push(Rc::downgrade(&scope));
        scope
    }

    pub fn end(&self) {
        self.captured.take().iter().filter_map(Weak::upgrade).for_each(|scope| drop(scope.take()));
        self.globals.take();
    }

    /// A name that is not local. What the script has assigned hides a variable on Camunda; on
    /// Flowable the variable hides it.
    pub fn global(&self, name: &str, env: &Env) -> Res<Option<Val>> {
        match self.globals.borrow().get(name).cloned() {
            Some(own) if !env.is_flowable() => Ok(Some(own)),
            own => Ok(env.lookup(name)?.or(own)),
        }
    }

    pub fn set_global(&self, name: Name, val: Val, env: &Env) -> Res<()> {
        if self.stores {
            return env.store(&name, &val);
        }
        self.globals.borrow_mut().insert(name, val);
        Ok(())
    }
}

/// The script's `binding`, its `variables`, and `this`.
pub(super) struct Binding(pub Weak<Run>);

impl Native for Binding {
    fn class(&self) -> &'static str {
        "groovy.lang.Binding"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        let run = self.0.upgrade().ok_or(Raise::NoMethod)?;
        let global = |name: &Val| run.global(&name.text(), call.env);
        Ok(match call.shape() {
            ("getBinding" | "getVariables", []) => call.this.clone(),
            ("hasVariable" | "containsKey", [name]) => global(name)?.is_some().into(),
            ("get", [name]) => global(name)?.into(),
            ("getVariable" | "getProperty", [name]) => {
                global(name)?.ok_or_else(|| call.env.no_such_property(call.this, &name.text()))?
            }
            ("setVariable" | "setProperty", [name, val]) => run.set_global(name.text(), val.clone(), call.env)?.into(),
            _ => return Err(Raise::NoMethod),
        })
    }
}
