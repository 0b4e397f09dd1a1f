//! The kinds that every answer reads.

use crate::{
    cache::Kind,
    diagnose::checks::{Check, KindVisitor, each_kind},
    source::{dump::DumpKind, list::ListKind},
};

impl KindVisitor for Vec<DumpKind> {
    fn visit<K: Kind>(&mut self, _: Option<&Check>) {
        self.push(DumpKind::of::<K>());
    }
}

impl KindVisitor for Vec<ListKind> {
    fn visit<K: Kind>(&mut self, _: Option<&Check>) {
        self.extend(K::IS_LISTED.then(ListKind::of::<K>));
    }
}

pub fn kinds<T>() -> Vec<T>
where
    Vec<T>: KindVisitor,
{
    let mut kinds = Vec::new();
    each_kind(&mut kinds);
    kinds
}
