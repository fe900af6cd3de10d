//! The data and mocks that one walk is made with.

use crate::clues::{Choices, Clues, Role, Root};
use runthrough_core::{BeanTurn, Catalog, CodeKind, Given, Mocks, Name, NodeId, Reply, Turn, Vars, format_name};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Guess {
    pub inputs: Vec<Input>,
    /// Activities that the model could run, but for which no data was found.
    pub mocked: Vec<NodeId>,
    /// Where to begin, if nothing gets a walk away from the start.
    pub from: Option<NodeId>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Input {
    pub root: Root,
    pub site: Site,
    pub choices: Choices,
}

/// Where a value comes in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Site {
    /// With the move at this position.
    Move(usize),
    /// As an output of this activity's mock.
    Mock(NodeId),
    Bean,
}

impl Guess {
    /// The same with this input in the place of any for its root and site.
    pub fn with(&self, input: Input) -> Guess {
        let mut guess = self.clone();
        guess.inputs.retain(|it| (it.root, it.site) != (input.root, input.site));
        guess.inputs.push(input);
        guess
    }

    pub fn data(&self, clues: &Clues, site: Site) -> Vars {
        let inputs = self.inputs.iter().filter(|input| input.site == site);
        inputs.map(|input| (clues.name(input.root).clone(), clues.value(input.root, &input.choices))).collect()
    }

    /// A mock for all code that needs one, and for all that this guess adds.
    pub fn mocks(&self, catalog: &Catalog, clues: &Clues) -> Mocks {
        let output = |data: Vars| {
            let output = data.iter().map(|(name, value)| (name.clone(), Given::Value(value.clone())));
            vec![Turn { when: Vec::new(), after: None, delay: None, reply: Reply::Output(output.collect()) }]
        };
        let mut mocks = Mocks::default();
        for outline in &catalog.models {
            let needed = outline.code.iter().filter(|code| code.needs_mock && code.kind != CodeKind::Bean);
            mocks
                .tasks
                .extend(needed.filter_map(|code| outline.mock_key(code)).map(|key| (key.clone(), output(Vars::new()))));
        }
        let with_output = self.inputs.iter().filter_map(|input| match input.site {
            Site::Mock(node) => Some(node),
            _ => None,
        });
        for node in self.mocked.iter().copied().chain(with_output) {
            mocks.tasks.insert(reference(catalog, node), output(self.data(clues, Site::Mock(node))));
        }
        let chosen = self.data(clues, Site::Bean);
        for root in clues.all_roots().filter(|root| clues.role(*root) == Role::Bean) {
            let key = clues.name(root);
            let result = chosen.get(key).cloned().unwrap_or_else(|| clues.value(root, &Choices::new()));
            mocks.beans.insert(key.clone(), vec![BeanTurn { args: None, result: result.into() }]);
        }
        mocks
    }
}

/// How a suite names this node and no other.
pub(crate) fn reference(catalog: &Catalog, node: NodeId) -> Name {
    let id = &catalog[node].id;
    match catalog.nodes().any(|(other, it)| other.model != node.model && it.id == *id) {
        true => format_name!("{}/{id}", catalog[node.model].key),
        false => id.clone(),
    }
}
