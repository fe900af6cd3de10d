//! A table's value as the standard and Camunda 8 compute it.

use crate::cell::Code;
use crate::explain::quoted;
use crate::model::Vendor;
use crate::table::{Aggregation, HitPolicy, Hits, Row, Rows, Table};
use runthrough_core::Value;
use runthrough_feel::{Machine, Number, equal, literal, order};
use runthrough_java::Thrown;

impl Table {
    /// `None` if no rule matches and there is no default.
    pub fn evaluate(&self, machine: &mut Machine<'_>) -> Result<Option<Value>, Thrown> {
        let inputs = self.input_values(machine)?;
        for (input, value) in self.inputs.iter().zip(&inputs).filter(|_| self.vendor == Vendor::Standard) {
            if let Some(allowed) = &input.allowed
                && !value.is_null()
                && !machine.satisfies(allowed, value)?
            {
                let reason =
                    || format!("{} is not among the input values of {}", literal(value), quoted(&input.expression));
                return machine.null_because(reason).map(Some);
            }
        }
        let mut hits = self.matching(&inputs, machine)?;
        if hits.is_empty() {
            return self.default(machine);
        }
        if self.policy == HitPolicy::First {
            hits.truncate(1);
        }
        let mut rows = Rows::new();
        for hit in &hits {
            rows.push(self.row(*hit, machine)?);
        }
        match self.policy {
            HitPolicy::Unique if hits.len() > 1 => {
                return Err(self.violated("multiple values aren't allowed for UNIQUE", &hits));
            }
            HitPolicy::Any if !rows.iter().all(|row| self.agree(row, &rows[0])) => {
                return Err(self.violated("different values aren't allowed for ANY", &hits));
            }
            HitPolicy::Priority | HitPolicy::OutputOrder if hits.len() > 1 => {
                let mut ranked = Vec::new();
                for (hit, row) in hits.into_iter().zip(rows) {
                    ranked.push((self.rank(&row, machine)?, hit, row));
                }
                ranked.sort_by(|a, b| a.0.cmp(&b.0));
                ranked.truncate(if self.policy == HitPolicy::Priority { 1 } else { usize::MAX });
                (hits, rows) = ranked.into_iter().map(|(_, hit, row)| (hit, row)).unzip();
            }
            _ => {}
        }
        self.credit(&hits, machine);
        match self.policy {
            HitPolicy::Aggregate(aggregation) => self.aggregate(aggregation, &rows, machine).map(Some),
            _ => Ok(Some(self.result(&rows))),
        }
    }

    fn default(&self, machine: &mut Machine<'_>) -> Result<Option<Value>, Thrown> {
        if !self.has_default() {
            return Ok(None);
        }
        let row = self.conclude(self.outputs.iter().map(|output| output.default.as_ref()), machine)?;
        Ok(Some(if self.vendor == Vendor::Standard { self.result(&[row]) } else { self.value_of(&row) }))
    }

    pub fn has_default(&self) -> bool {
        self.outputs.iter().any(|output| output.default.is_some())
    }

    /// The value where no rule matches.
    pub fn nothing(&self) -> Value {
        match (self.vendor, self.policy) {
            (Vendor::Camunda8, _) => Value::Null,
            (_, HitPolicy::Aggregate(Aggregation::Count)) => Value::Int(0),
            _ => self.result(&[]),
        }
    }

    pub fn agree(&self, row: &Row, other: &Row) -> bool {
        equal(&Value::Map(row.clone()), &Value::Map(other.clone()), self.vendor.flavour()) == Some(true)
    }

    fn violated(&self, rule: &str, hits: &Hits) -> Thrown {
        Thrown::Exception(format!("{rule} hit policy: {} of {} match", Table::rules_named(hits), self.owner))
    }

    /// Where each output stands in its column's list of values; the least rank wins.
    pub fn rank(&self, row: &Row, machine: &mut Machine<'_>) -> Result<Vec<usize>, Thrown> {
        let mut rank = Vec::new();
        for (output, value) in self.outputs.iter().zip(row.values()) {
            let Some(Code::Tests(values)) = output.values.as_ref().map(|values| &values.code) else { continue };
            let mut position = 0;
            while position < values.parts().len() && machine.test(&values.parts()[position], value)? != Some(true) {
                position += 1;
            }
            rank.push(position);
        }
        Ok(rank)
    }

    fn aggregate(&self, aggregation: Aggregation, rows: &[Row], machine: &mut Machine<'_>) -> Result<Value, Thrown> {
        let values: Vec<Value> = rows.iter().map(|row| self.value_of(row)).collect();
        let is_camunda = self.vendor == Vendor::Camunda8;
        let extreme = |wanted| {
            let better = |best, value| Some(if order(value, best, machine.flavour)? == wanted { value } else { best });
            values.iter().try_fold(&values[0], better).cloned()
        };
        let result = match aggregation {
            Aggregation::Count => Some(Value::integer(values.len() as i64)),
            _ if is_camunda && let Some(other) = values.iter().find(|value| Number::of(value).is_none()) => {
                return Err(Thrown::Exception(format!("expected number but found '{}'", literal(other))));
            }
            Aggregation::Sum => {
                values.iter().try_fold(Number::ZERO, |sum, value| sum.plus(Number::of(value)?)).map(Value::from)
            }
            Aggregation::Min => extreme(std::cmp::Ordering::Less),
            Aggregation::Max => extreme(std::cmp::Ordering::Greater),
        };
        match result {
            Some(result) => Ok(result),
            None => machine.null_because(|| format!("{} cannot be aggregated", literal(&values.into()))),
        }
    }
}
