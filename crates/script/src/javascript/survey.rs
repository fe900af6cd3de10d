//! What must be known of a script before it runs, read off its tokens.

use super::syntax;
use super::tokens::{Kind, Tokens};
use crate::Problem;
use runthrough_core::{Name, format_name};
use runthrough_java::class::{self, simple_name};
use runthrough_java::may_be_bean_call;
use rustc_hash::{FxHashMap, FxHashSet};

/// Names that a script can call, or call methods on, without their being the application's.
const BUILT_IN: &str = "if for each while switch catch function return typeof void new in of this super throw else case do \
    async await delete instanceof arguments print console load quit exit importPackage importClass eval parseInt parseFloat isNaN isFinite escape \
    unescape encodeURI encodeURIComponent decodeURI decodeURIComponent S java javax org com net Packages Java JavaImporter \
    JSON XML Math Date Object Array String Number Boolean RegExp Map Set Symbol Promise Reflect BigInt Intl Function \
    Error TypeError RangeError";

/// JavaScript's own methods on strings, numbers and arrays that Java's classes lack.
const OWN_METHODS: &str = "push pop shift unshift slice splice map filter reduce some every find findIndex includes substr match \
    search test exec padStart padEnd trimStart trimEnd toFixed toPrecision toISOString localeCompare hasOwnProperty keys";

#[derive(Debug, Default)]
pub(super) struct Survey {
    /// The names that stand as `.name(`: on a Java object these are methods, and others properties.
    pub methods: FxHashSet<Name>,
    /// Undeclared names that are called or have a method called on them: beans, unless variables.
    pub beans: FxHashSet<Name>,
    /// The methods whose results nothing reads, wherever they are called.
    pub unused: FxHashSet<Name>,
    /// The same for one that the last statement calls, if the script's result is not used.
    pub last_call: Option<Name>,
    pub calls: Vec<Name>,
    pub integers: FxHashSet<i32>,
    /// Whether it may compute a number, which Nashorn then holds as a `Double`.
    pub computes: bool,
    /// Whether it may change the built-in objects, so that its realm must not serve another.
    pub tampers: bool,
    /// The first syntax that Nashorn lacks.
    pub after_es5: Option<Problem>,
    /// The source with each engine's own syntax put into the standard's.
    pub for_graal: String,
    pub for_nashorn: String,
}

impl<'a> Tokens<'a> {
    fn words(&self) -> impl Iterator<Item = (usize, &'a str)> {
        (0..self.all.len()).filter(|at| self.is_word(*at)).map(|at| (at, self.text(at, 0)))
    }

    /// The names that are not the application's, and the class of each that stands for one or for its object.
    fn declarations(&self) -> (FxHashSet<&'a str>, FxHashMap<&'a str, String>) {
        let mut declared: FxHashSet<&str> = BUILT_IN.split_whitespace().collect();
        let mut classes: FxHashMap<&str, String> = FxHashMap::default();
        for (at, word) in self.words().filter(|(at, _)| !self.is_member(*at)) {
            let after_list = (at..).find(|at| !self.is_word(*at) && self.text(*at, 0) != ",").unwrap_or(at);
            let is_parameter = self.text(after_list, 0) == ")" && matches!(self.text(after_list, 1), "{" | "=>") && {
                let open = self.partners.get(&after_list).copied().unwrap_or(0);
                !matches!(self.text(open, -1), "if" | "while" | "for" | "each" | "switch")
            };
            if is_parameter
                || matches!(self.text(at, -1), "var" | "let" | "const" | "function" | "class" | "typeof")
                || matches!(self.text(at, 1), "=" | "=>")
            {
                declared.insert(word);
            }
            let class = (self.text(at, 1) == "=").then(|| self.class_at(at + 2)).flatten();
            let class =
                class.and_then(|class| if class.contains('.') { Some(class) } else { classes.get(&*class).cloned() });
            classes.extend(class.map(|class| (word, class)));
        }
        (declared, classes)
    }

    /// Where the path of words and dots starts that ends here.
    fn path_start(&self, mut at: usize) -> usize {
        while at > 1 && self.is_member(at) && self.is_word(at - 2) {
            at -= 2;
        }
        at
    }

    /// The class that `new a.B`, `a.B` or `Java.type('a.B')` names from here on.
    fn class_at(&self, at: usize) -> Option<String> {
        let at = at + usize::from(self.text(at, 0) == "new");
        if [0, 2, 3].map(|offset| self.text(at, offset)) == ["Java", "type", "("] {
            return Some(self.text(at, 4).trim_matches(['\'', '"']).to_owned());
        }
        let end = (at..).step_by(2).find(|at| {
            self.text(*at, 0).starts_with(char::is_uppercase) && self.text(*at, 0) != "Packages"
                || self.text(*at, 1) != "."
        })?;
        let path: String = self.all.get(at..=end)?.iter().map(|token| token.text).collect();
        self.text(end, 0).starts_with(char::is_uppercase).then(|| path.trim_start_matches("Packages.").to_owned())
    }

    /// Whether the call of the name here is a whole statement.
    fn is_statement(&self, at: usize) -> bool {
        let mut start = self.path_start(at);
        if self.is_member(start) {
            // `new Class().method()`
            let created = start
                .checked_sub(2)
                .and_then(|close| self.partners.get(&close)?.checked_sub(1))
                .map(|class| self.path_start(class));
            let Some(class) = created.filter(|class| self.text(*class, -1) == "new") else { return false };
            start = class - 1;
        }
        let Some(&end) = self.partners.get(&(at + 1)) else { return false };
        let breaks = |before: usize| self.all[before].line < self.all[before + 1].line;
        let ended =
            |before: usize| breaks(before) && self.all[before].kind != Kind::Symbol && self.text(before, 0) != "return";
        let starts = matches!(self.text(start, -1), "" | ";" | "{" | "}" | ")" | "else") || ended(start - 1);
        starts && (matches!(self.text(end, 1), "" | ";" | "}") || self.is_word(end + 1) && breaks(end))
    }
}

impl Survey {
    pub fn of(source: &str) -> Survey {
        let tokens = Tokens::new(source);
        let mut survey = Survey {
            after_es5: syntax::after_es5(&tokens),
            for_graal: syntax::standard(source, &tokens, false),
            for_nashorn: syntax::standard(source, &tokens, true),
            ..Survey::default()
        };
        for (at, token) in tokens.all.iter().enumerate() {
            let next = [1, 2, 3].map(|offset| tokens.text(at, offset));
            survey.integers.extend(
                token.text.parse::<i32>().ok().map(|number| if tokens.text(at, -1) == "-" { -number } else { number }),
            );
            survey.computes |= matches!(token.text, "+" | "-" | "*" | "/" | "%")
                && (tokens.is_word(at + 1)
                    || at > 0 && tokens.all[at - 1].kind != Kind::Number && tokens.all[at - 1].kind != Kind::Quoted)
                || matches!(token.text, "Math" | "Number" | "Date" | "parseInt" | "parseFloat")
                || token.kind == Kind::Number && token.text.contains('.');
            survey.tampers |=
                matches!(token.text, "prototype" | "__proto__" | "getPrototypeOf" | "constructor" | "globalThis")
                    || token.text.starts_with(char::is_uppercase)
                        && (next[0] == "[" || next[0] == "," || next[0] == "." && next[2] == "=");
        }
        survey.find_calls(&tokens);
        survey
    }

    fn find_calls(&mut self, tokens: &Tokens) {
        let (declared, classes) = tokens.declarations();
        let mut used = FxHashSet::default();
        for (at, name) in tokens.words().filter(|(at, _)| tokens.text(*at, 1) == "(") {
            if tokens.is_statement(at) {
                let is_last = tokens
                    .partners
                    .get(&(at + 1))
                    .is_some_and(|end| tokens.all[*end + 1..].iter().all(|token| matches!(token.text, ";" | "}")));
                if is_last { self.last_call = Some(name.into()) } else { _ = self.unused.insert(name.into()) }
            } else {
                used.insert(name);
            }
            let start = tokens.path_start(at);
            let root = tokens.text(start, 0);
            if tokens.is_member(at) {
                self.methods.insert(name.into());
            }
            let created = || tokens.partners.get(&at.checked_sub(2)?)?.checked_sub(1).map(|end| tokens.path_start(end));
            let class = if tokens.is_member(start) {
                created().filter(|_| start == at)
            } else {
                Some(start).filter(|_| start < at)
            };
            let class = class.and_then(|start| {
                classes
                    .get(tokens.text(start, 0))
                    .cloned()
                    .or_else(|| tokens.class_at(start).filter(|class| class.contains('.')))
            });
            let key = match class {
                _ if tokens.text(start, -1) == "new" || root == "Java" => None,
                Some(class) => (!class::is_known(&class::canonical(&class)))
                    .then(|| format_name!("{}.{name}", simple_name(&class))),
                None if tokens.is_member(start) || declared.contains(root) || at - start > 2 => None,
                None => {
                    self.beans.insert(root.into());
                    let is_own = OWN_METHODS.split_whitespace().any(|own| own == name) || !may_be_bean_call(root, name);
                    if start == at { Some(name.into()) } else { (!is_own).then(|| format_name!("{root}.{name}")) }
                }
            };
            self.calls.extend(key.filter(|key| !self.calls.contains(key)));
        }
        self.unused.retain(|name| !used.contains(name.as_str()));
        self.last_call.take_if(|name| used.contains(name.as_str()));
    }
}
