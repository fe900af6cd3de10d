//! Statements.

use super::lexer::Token;
use super::parser::{Parse, Parser};
use super::tree::{Case, Catch, Function, Head, Kind, Loop, Node, Variable};
use crate::Problem;
use runthrough_core::Name;
use runthrough_java::class;
use std::sync::Arc;

const MODIFIERS: [&str; 7] = ["def", "var", "final", "static", "private", "public", "protected"];

impl Parser {
    fn ends_statement(&self) -> bool {
        matches!(self.peek(), Token::Newline | Token::End)
            || matches!(self.text(0), ";" | "}" | "else" | "case" | "default")
    }

    /// Up to the end of a block or of a `case`.
    pub fn statements(&mut self) -> Parse<Vec<Node>> {
        let mut body: Vec<Node> = Vec::new();

        loop {
            while self.eat_on_any_line(";") {}
            self.skip_newlines();
            if self.ends_statement() {
                return Ok(body);
            }
            if self.depth > 0 || !self.definition()? {
                body.push(self.statement()?);
            }
            if !self.ends_statement() {
                return Err(self.unexpected());
            }
        }
    }

    pub fn block(&mut self) -> Parse<Vec<Node>> {
        self.expect("{")?;
        let body = self.nested(Parser::statements)?;
        self.expect("}").map(|()| body)
    }

    /// Reads an import or a method, if one comes next.
    fn definition(&mut self) -> Parse<bool> {
        if self.is_name(1) && self.eat("package") {
            return self.qualified_name().map(|_| true);
        }
        if self.eat("import") {
            return self.import().map(|()| true);
        }
        let head = self.attempt(|parser| {
            let start = parser.at;
            while MODIFIERS.iter().any(|modifier| parser.eat(modifier)) {}
            let returns = parser.attempt(|parser| parser.class().filter(|_| parser.is_name(0)));
            let name = (parser.at > start).then(|| parser.name().ok())??;
            parser.eat("(").then_some((returns, name))
        });
        let Some((returns, name)) = head else { return Ok(false) };
        let parameters = Some(self.parameters(")")?);
        while self.eat("throws") || self.eat(",") {
            self.qualified_name()?;
        }
        let function = Function { parameters, returns, body: self.block()? };
        self.methods.push((name, Arc::new(function)));
        Ok(true)
    }

    fn import(&mut self) -> Parse<()> {
        let is_static = self.eat("static");
        let name = class::canonical(&self.qualified_name()?);
        let all = self.eat(".") && self.eat("*");
        let alias = self.eat("as").then(|| self.name()).transpose()?;
        match (is_static, all, name.rsplit_once('.').unwrap_or(("", &name))) {
            (true, true, _) => self.imports.statics.push((name, "*".into())),
            (true, false, _) if alias.is_some() => {
                return Err(Problem::unsupported(self.line(), "a static import with `as`"));
            }
            (true, false, (class, member)) => self.imports.statics.push((class.into(), member.into())),
            (false, true, _) => self.imports.packages.push(name),
            (false, false, (_, simple)) => {
                self.imports.classes.push((alias.unwrap_or_else(|| simple.into()), name.clone()))
            }
        }
        Ok(())
    }

    fn statement(&mut self) -> Parse<Node> {
        self.skip_newlines();
        let mut label = None;
        while self.is_name(0) && self.text(1) == ":" {
            label = Some(self.name()?);
            self.at += 1;
            self.skip_newlines();
        }
        let line = self.line();
        let kind = self.nested(|parser| parser.statement_kind(label))?;
        Ok(Node { line, kind })
    }

    fn statement_kind(&mut self, label: Option<Name>) -> Parse<Kind> {
        let keyword = Name::new(self.text(0));
        self.at += 1;
        Ok(match keyword.as_str() {
            "if" => self.branches()?,
            "for" | "while" | "do" => {
                let (head, body) = self.loop_parts(&keyword)?;
                Kind::Loop(Box::new(Loop { label, head, body }))
            }
            "try" => self.try_parts()?,
            "return" => Kind::Return((!self.ends_statement()).then(|| self.command().map(Box::new)).transpose()?),
            "break" => Kind::Break(self.name().ok()),
            "continue" => Kind::Continue(self.name().ok()),
            "throw" => Kind::Throw(Box::new(self.expression()?)),
            "assert" => {
                let condition = Box::new(self.expression()?);
                let message = (self.eat_on_any_line(":") || self.eat(",")).then(|| self.expression().map(Box::new));
                Kind::Assert(condition, message.transpose()?)
            }
            "class" | "enum" | "interface" | "abstract" | "@" => {
                let what = if keyword == "@" { "an annotation" } else { "defining a class" };
                return Err(Problem::unsupported(self.line(), what));
            }
            "{" => {
                self.at -= 1;
                if self.has_arrow(1) { self.expression()?.kind } else { Kind::Block(self.block()?) }
            }
            _ => {
                self.at -= 1;
                self.simple_statement()?.kind
            }
        })
    }

    /// A declaration or an expression.
    fn simple_statement(&mut self) -> Parse<Node> {
        let start = self.at;
        let modified = matches!(self.text(0), "def" | "final")
            || self.text(0) == "var" && (self.is_name(1) || self.text(1) == "(");
        if modified && self.text(1) == "(" {
            self.at += 2;
            let variables = self.parameters(")")?;
            self.expect("=")?;
            let value = self.expression()?;
            return Ok(self.node(Kind::Unpack(variables, Box::new(value))));
        }
        let typed = self.class().is_some() && self.is_name(0);
        self.at = start;
        if !modified && !typed {
            return self.command();
        }
        let mut variables = vec![self.variable()?];
        loop {
            let last = variables.len() - 1;
            if self.eat_on_any_line("=") {
                let value = self.command()?;
                self.uses.assign(&variables[last].name, &value);
                variables[last].value = Some(value);
            }
            if !self.eat(",") {
                return Ok(self.node(Kind::Declare(variables)));
            }
            self.skip_newlines();
            variables.push(Variable { class: variables[0].class.clone(), ..self.variable()? });
        }
    }

    fn condition(&mut self) -> Parse<Node> {
        self.expect("(")?;
        let condition = self.command()?;
        self.expect(")").map(|()| condition)
    }

    fn branches(&mut self) -> Parse<Kind> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.condition()?, self.statement()?));
            let has_else = self.attempt(|parser| {
                parser.eat(";");
                parser.eat_on_any_line("else").then_some(())
            });
            if has_else.is_none() || !self.eat_on_any_line("if") {
                return Ok(Kind::If(branches, has_else.map(|()| self.statement().map(Box::new)).transpose()?));
            }
        }
    }

    fn loop_parts(&mut self, keyword: &str) -> Parse<(Head, Node)> {
        let plain = |condition, tests_first| Head::While {
            start: None,
            condition: Some(condition),
            updates: Vec::new(),
            tests_first,
        };
        let head = match keyword {
            "do" => {
                let body = self.statement()?;
                self.expect("while")?;
                return Ok((plain(self.condition()?, false), body));
            }
            "while" => plain(self.condition()?, true),
            _ => self.for_head()?,
        };
        let body = if self.text(0) == ";" { self.node(Kind::Block(Vec::new())) } else { self.statement()? };
        Ok((head, body))
    }

    fn for_head(&mut self) -> Parse<Head> {
        self.expect("(")?;
        let each = self.attempt(|parser| parser.variable().ok().filter(|_| parser.eat("in") || parser.eat(":")));
        if let Some(variable) = each {
            let source = self.expression()?;
            return self.expect(")").map(|()| Head::Each(variable, source));
        }
        let start = (self.text(0) != ";").then(|| self.simple_statement()).transpose()?;
        self.expect(";")?;
        let condition = (self.text(0) != ";").then(|| self.expression()).transpose()?;
        self.expect(";")?;
        Ok(Head::While { start, condition, updates: self.arguments(")")?, tests_first: true })
    }

    fn try_parts(&mut self) -> Parse<Kind> {
        let block = |parser: &mut Parser| parser.block().map(|body| parser.node(Kind::Block(body)));
        let (body, mut catches) = (Box::new(block(self)?), Vec::new());
        while self.eat_on_any_line("catch") {
            self.expect("(")?;
            let mut classes = Vec::new();
            while self.eat("final")
                || self.eat("def")
                || self.eat("|")
                || self.text(1) != ")" && self.class().map(|class| classes.push(class)).is_some()
            {}
            let name = self.variable()?.name;
            self.expect(")")?;
            catches.push(Catch { classes, name, body: block(self)? });
        }
        let finally = self.eat_on_any_line("finally").then(|| block(self).map(Box::new)).transpose()?;
        Ok(Kind::Try { body, catches, finally })
    }

    /// After the keyword; both as a statement and as an expression.
    pub fn switch(&mut self) -> Parse<Kind> {
        let (subject, mut cases) = (self.condition()?, Vec::new());
        self.expect("{")?;
        while !self.eat_on_any_line("}") {
            let mut labels = Vec::new();
            if !self.eat_on_any_line("default") {
                self.expect("case")?;
                self.in_label = true;
                while labels.is_empty() || self.eat(",") {
                    labels.push(self.expression()?);
                }
                self.in_label = false;
            }
            let falls_through = !self.eat("->");
            if falls_through {
                self.expect(":")?;
            }
            cases.push(Case { labels, body: self.nested(Parser::statements)?, falls_through });
        }
        Ok(Kind::Switch(Box::new(subject), cases))
    }
}
