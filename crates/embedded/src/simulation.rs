//! What only simulations need: seeds for instances, freeing ended ones, and expressions on a record.

use crate::world::World;
use runthrough_core::{Dialect, Fault, FaultKind, InstanceId, Lent, Luck, Platform, Time, Value, Vars};
use runthrough_runtime::{Context, Expr, Ledger, Seeds, Step, Thrown};
use smallvec::SmallVec;

impl World<'_> {
    pub fn reseed(&mut self, seed: u64) {
        let roots = Luck::new(seed);
        match &mut self.ambient.seeds {
            Some(seeds) => seeds.roots = roots,
            none => *none = Some(Box::new(Seeds { roots, instances: Default::default() })),
        }
    }

    /// A callee's seed comes from its caller's.
    pub fn give_luck(&mut self, id: InstanceId, ledger: &Ledger) {
        let Some(seeds) = &mut self.ambient.seeds else { return };
        let catalog = self.models.catalog();
        let seed = match ledger.caller.and_then(|caller| Some((seeds.instances.get_mut(&caller.instance)?, caller))) {
            Some((luck, caller)) => luck.seed_for("call", &catalog[caller.node].id),
            None => seeds.roots.seed_for("start", &catalog[ledger.model].key),
        };
        seeds.instances.insert(id, Luck::new(seed));
    }

    pub fn evict(&mut self, root: InstanceId) {
        let family: SmallVec<[_; 4]> = self.family(root).into_iter().map(|(id, _)| id).collect();
        for id in family {
            self.instances[id.0 as usize] = None;
            self.ambient.seeds.as_mut().map(|seeds| seeds.instances.remove(&id));
            // The keys are not indexed by instance, so they are swept only now and then.
            if id.0.is_multiple_of(4096) {
                self.mailbox
                    .started
                    .retain(|_, holder| self.instances.get(holder.0 as usize).is_some_and(Option::is_some));
            }
        }
    }
}

pub fn evaluate_recorded(dialect: Dialect, vars: &Vars, now: Time, expression: &str) -> Result<Value, Fault> {
    let value = Expr::of_suite(expression, dialect).and_then(|it| it.evaluate(&mut Recorded { dialect, vars, now }));
    value.map_err(|thrown| match thrown {
        Thrown::Fault(fault) => *fault,
        Thrown::Exception(reason) => Fault::new(FaultKind::Misuse, reason).remedy("mend the expression"),
        Thrown::BpmnError { code, .. } => Fault::new(FaultKind::Misuse, format!("it threw the error `{code}`")),
    })
}

struct Recorded<'v> {
    dialect: Dialect,
    vars: &'v Vars,
    now: Time,
}

fn only_variables<T>(what: &str) -> Step<T> {
    let fault = Fault::new(FaultKind::Unsupported, format!("a record has only variables, and no `{what}`"));
    Err(fault.remedy("read variables by their names").into())
}

impl Context for Recorded<'_> {
    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn now(&self) -> Time {
        self.now
    }

    fn random(&mut self) -> u64 {
        self.now.0.cast_unsigned()
    }

    fn lookup(&mut self, name: &str) -> Step<Option<Value>> {
        match self.vars.get(name) {
            None if name == "execution" => only_variables(name),
            value => Ok(value.cloned()),
        }
    }

    fn store(&mut self, _: &str, _: Value) -> Step {
        Ok(())
    }

    fn invoke(&mut self, _: Lent, method: &str, _: &[Value]) -> Step<Value> {
        only_variables(method)
    }

    fn mocked(&mut self, _: &str, _: &[Value], _: bool) -> Step<Option<Value>> {
        Ok(None)
    }
}
