//! What a suite says about a choreography's messages.

use crate::Place;
use runthrough_core::{Exchange, Given, ModelId, Name, Wording};

/// One `send` or `receive`.
#[derive(Debug, Clone)]
pub struct MessageStep {
    /// Without its content and ids, which an example row may fill.
    pub event: Exchange,
    pub content: Given,
    pub session: Option<Wording>,
    pub channel: Option<Wording>,
    /// Where the participant is named.
    pub participant: Place,
}

/// How a script talks to a choreography.
#[derive(Debug, Clone, Default)]
pub struct Conversation {
    /// It is a `.scn` file, in which an operation that the model lacks is a refused event and not a slip.
    pub is_recorded: bool,
    pub evaluate_state: Option<bool>,
    /// The choreography that begins with the script, unless a step starts one; filled in when names are resolved.
    pub model: Option<ModelId>,
}

/// Where the model of a `.scn` file is to be found.
#[derive(Debug, Clone)]
pub struct ModelSearch {
    pub place: Place,
    /// A path or a URL. Without one, it is the only choreography beside the file.
    pub location: Option<Name>,
}
