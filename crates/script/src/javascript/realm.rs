//! The QuickJS contexts of a thread, and running a script in one.

use super::host::{self, Host, Session};
use super::marshal::Marshal;
use super::survey::Survey;
use crate::{Failure, Problem, Wanted};
use rquickjs::context::EvalOptions;
use rquickjs::function::Rest;
use rquickjs::{Context, Ctx, Function, Object, Persistent, Runtime, Value};
use runthrough_core::limits::Limit;
use runthrough_core::{Fault, FaultKind};
use runthrough_java::{Env, Language, Raise, Res, Val};
use std::cell::RefCell;

static MEGABYTES: Limit = Limit::new("RUNTHROUGH_MAX_SCRIPT_MEGABYTES", 64);

const STACK_BYTES: usize = 1 << 20;

/// Each runs a source with a scope of variables. Only `eval` gives the last statement's value, and
/// inside a function its declarations end with the call. In Nashorn, `var` hides a variable.
const GRAAL_RUNNER: &str = "(function () { with (arguments[0]) return eval(arguments[1]); })";
const NASHORN_RUNNER: &str =
    "(function () { with (arguments[0]) return function () { return eval(arguments[0]); }.call(this, arguments[1]); })";

struct Realm {
    /// What the prelude exports. It is dropped before its context.
    exports: Persistent<Object<'static>>,
    context: Context,
}

thread_local! {
    /// The idle realms for GraalJS's ways and for Nashorn's. A script may set off another, which then
    /// takes a second one.
    static IDLE: RefCell<[Vec<Realm>; 2]> = RefCell::default();
}

impl Realm {
    fn new(nashorn: bool) -> rquickjs::Result<Realm> {
        let runtime = Runtime::new()?;
        runtime.set_memory_limit((MEGABYTES.get() as usize).saturating_mul(1 << 20));
        runtime.set_max_stack_size(STACK_BYTES);
        runtime.set_interrupt_handler(Some(Box::new(host::must_stop)));
        let context = Context::full(&runtime)?;
        let exports = context.with(|ctx| {
            let mut options = EvalOptions::default();
            options.strict = false;
            options.filename = Some("prelude".to_owned());
            let source = [
                include_str!("builtins.js"),
                include_str!("clock.js"),
                include_str!("nashorn.js"),
                include_str!("hosts.js"),
            ]
            .join("\n");
            let prelude: Function = ctx.eval_with_options(
                format!("(function (host, nashorn) {{{source}\nreturn connect(host, nashorn);}})"),
                options,
            )?;
            // Made outside the prelude, so that scripts see none of its names.
            let mut options = EvalOptions::default();
            options.strict = false;
            let runner: Function =
                ctx.eval_with_options(if nashorn { NASHORN_RUNNER } else { GRAAL_RUNNER }, options)?;
            let exports: Object = prelude.call((Function::new(ctx.clone(), call_host)?, nashorn))?;
            exports.set("runner", runner)?;
            Ok::<_, rquickjs::Error>(Persistent::save(&ctx, exports))
        })?;
        Ok(Realm { exports, context })
    }

    /// Lends a realm to `work`, which also says whether it is fit to serve again.
    fn lend<T>(nashorn: bool, work: impl for<'js> FnOnce(Ctx<'js>, Object<'js>) -> (T, bool)) -> rquickjs::Result<T> {
        let idle = IDLE.with_borrow_mut(|idle| idle[usize::from(nashorn)].pop());
        let realm = idle.map_or_else(|| Realm::new(nashorn), Ok)?;
        let (result, fit) =
            realm.context.with(|ctx| realm.exports.clone().restore(&ctx).map(|exports| work(ctx, exports)))?;
        if fit && !realm.context.runtime().is_job_pending() {
            IDLE.with_borrow_mut(|idle| idle[usize::from(nashorn)].push(realm));
        }
        Ok(result)
    }
}

fn call_host<'js>(ctx: Ctx<'js>, operation: String, args: Rest<Value<'js>>) -> rquickjs::Result<Value<'js>> {
    host::with(|host| {
        let marshal = host.marshal();
        let args = args.iter().map(|arg| marshal.to_java(arg)).collect::<rquickjs::Result<Vec<_>>>()?;
        match host.perform(&operation, &args) {
            Ok(result) => marshal.to_script(&ctx, result),
            Err(thrown) => marshal.thrown(&ctx, thrown),
        }
    })
}

/// What ends a script without passing through its prelude: the memory or the stack has run out.
pub(super) fn exhausted() -> Raise {
    let message = format!("the script needs more than {} MB of memory, or recurses too deep", MEGABYTES.get());
    Fault::new(FaultKind::Limit, message)
        .remedy(format!("look for endless growth or recursion; {}", MEGABYTES.how_to_raise()))
        .into()
}

pub(super) fn syntax_error(source: &str) -> Option<Problem> {
    let check = |exports: &Object| {
        exports.get::<_, Function>("check")?.call::<_, Option<rquickjs::convert::List<(u32, String)>>>((source,))
    };
    let error = Realm::lend(false, |_, exports| (check(&exports).ok().flatten(), true)).ok()??;
    Some(Problem::syntax(error.0.0, error.0.1))
}

pub(super) fn run(source: &str, survey: &Survey, env: &Env, wanted: Wanted) -> Result<Val, Failure> {
    let outcome = Realm::lend(env.language == Language::Nashorn, |ctx, exports| {
        // Calls one of the prelude's functions, whose answer is `[result]` or `[exception, line]`.
        let enter = |name: &str, args: &[Val], marshal: &Marshal| -> Result<Val, Failure> {
            let answer = || {
                let args = args
                    .iter()
                    .map(|arg| marshal.to_script(&ctx, arg.clone()))
                    .collect::<rquickjs::Result<Vec<_>>>()?;
                let answer: Vec<Value> = exports.get::<_, Function>(name)?.call((Rest(args),))?;
                answer.iter().map(|part| marshal.to_java(part)).collect::<rquickjs::Result<Vec<_>>>()
            };
            match answer().as_deref() {
                Ok([result]) => Ok(result.clone()),
                Ok([thrown, line]) => {
                    Err(Failure { raise: host::raise_of(thrown), line: line.int_value().unwrap_or(0) as u32 })
                }
                _ => {
                    ctx.catch();
                    Err(Failure { raise: exhausted(), line: 0 })
                }
            }
        };
        let call_back = |args: &[Val], marshal: &Marshal| -> Res<Val> {
            enter("callBack", args, marshal).map_err(|failure| failure.raise)
        };
        let session = Session::new(env, survey, wanted, &call_back);
        let result = host::during(&session, || enter("run", &[source.into(), wanted.result.into()], session.marshal()));
        let result = match session.fault() {
            Some(raise) => Err(Failure { raise, line: result.err().map_or(0, |failure| failure.line) }),
            None => result,
        };
        let limited =
            matches!(&result, Err(Failure { raise: Raise::Fault(fault), .. }) if fault.kind == FaultKind::Limit);
        (result, !survey.tampers && !limited)
    });
    outcome.unwrap_or_else(|_| Err(Failure { raise: exhausted(), line: 0 }))
}
