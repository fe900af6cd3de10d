//! Generated actions, kept as text under their hash.

use crate::{Cell, Store, Stored};
use runthrough_core::Name;

impl Store {
    /// Stores a stream whole, unless it is there already.
    pub fn put_stream(
        &mut self,
        hash: &str,
        actions: i64,
        header: &str,
        parts: impl Iterator<Item = Stored<String>>,
    ) -> Stored {
        self.exclusively(|store| {
            if store.stream(hash)?.is_some() {
                return Ok(());
            }
            for (number, lines) in (0i64..).zip(parts) {
                store.add("rt_stream_parts", &[hash.into(), number.into(), lines?.as_str().into()])?;
            }
            store.add("rt_streams", &[hash.into(), actions.into(), header.into()])
        })
    }

    /// The number of its actions, and its header.
    pub fn stream(&mut self, hash: &str) -> Stored<Option<(i64, Name)>> {
        let rows = self.all("SELECT actions, header FROM rt_streams WHERE hash = $1", &[hash.into()])?;
        Ok(rows.first().map(|row| (row[0].count(), row[1].name())))
    }

    /// Parts count from 0.
    pub fn stream_part(&mut self, hash: &str, part: i64) -> Stored<Option<Name>> {
        let parameters = [hash.into(), Cell::Integer(part)];
        Ok(self.one("SELECT lines FROM rt_stream_parts WHERE hash = $1 AND part = $2", &parameters)?.text().cloned())
    }
}
