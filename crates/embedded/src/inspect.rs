//! Questions about the engine's state that change nothing.

use crate::transaction::offer;
use crate::world::World;
use runthrough_core::{Detail, Engine, Fork, Incident, InstanceId, InstanceView, NodeId, Offer, View};
use runthrough_runtime::Digest;

impl World<'_> {
    pub fn list_offers(&self, root: InstanceId) -> Vec<Offer> {
        let mut offers = Vec::with_capacity(4);
        for (id, instance) in self.family(root) {
            for wait in instance.ledger.waits.iter() {
                if let Some(offer) = offer(id, instance.ledger.model, wait) {
                    offers.push(offer);
                }
            }
        }
        offers
    }

    pub fn describe(&self, root: InstanceId) -> View {
        let mut view = View::default();
        for (id, instance) in self.family(root) {
            let ledger = &instance.ledger;
            view.instances.push(InstanceView {
                id,
                model: ledger.model,
                parent: ledger.caller.map(|caller| (caller.instance, caller.node)),
                business_key: ledger.business_key.clone(),
                status: ledger.status,
            });
            view.incidents.extend(ledger.waits.iter().filter_map(|wait| {
                let node = NodeId { model: ledger.model, index: wait.node };
                Some(Incident { instance: id, node, reason: wait.failure.as_deref()?.into() })
            }));
            instance.describe(id, self.models, self.setup.detail == Detail::Explained, &mut view);
        }
        view
    }

    /// A running callee counts where its caller waits for it; an ended one is history.
    fn instance_fingerprint(&self, id: InstanceId, matters: &dyn Fn(&str) -> bool) -> u128 {
        let callee = |id| self.instance_fingerprint(id, matters);
        self.get(id).map_or(0, |instance| instance.fingerprint(self.models, self.ambient.now, &callee, matters))
    }
}

impl Fork for World<'_> {
    fn fork<'s>(&self) -> Box<dyn Engine + Send + 's>
    where
        Self: 's,
    {
        Box::new(self.clone())
    }

    fn fingerprint(&self) -> u128 {
        self.fingerprint_of(&|_| true)
    }

    fn fingerprint_of(&self, matters: &dyn Fn(&str) -> bool) -> u128 {
        let instances = (0..).map(InstanceId).zip(&self.instances);
        let roots = instances.filter(|(_, instance)| instance.as_ref().is_some_and(|it| it.ledger.caller.is_none()));
        let instances = Digest::unordered(roots.map(|(id, _)| self.instance_fingerprint(id, matters)));
        let turns = self.ambient.turns.iter().enumerate().filter(|(_, turn)| **turn > 0);
        let paused = self.ambient.paused.map(|paused| paused.stop);
        Digest::of((
            instances,
            Digest::unordered(turns.map(Digest::of)),
            self.mailbox.fingerprint(self.ambient.now),
            paused,
        ))
    }
}
