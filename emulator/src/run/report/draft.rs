//! A finding whose sites are still numbers.

use crate::run::state::point::{Point, ThreadId};

pub struct Draft {
    pub message: String,
    pub sites: Vec<(ThreadId, Point, String)>,
    pub help: Option<String>,
    pub subject: Option<u64>,
}

impl Draft {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), sites: Vec::new(), help: None, subject: None }
    }

    pub fn site(mut self, thread: ThreadId, point: Point, action: impl Into<String>) -> Self {
        self.sites.push((thread, point, action.into()));
        self
    }

    /// Makes it one finding with others of its kind about the object at this address, if they have
    /// a source line in common or have none.
    pub fn about(self, address: u64) -> Self {
        Self { subject: Some(address), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
