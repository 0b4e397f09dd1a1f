//! Lets replicas share what they have in common.

use std::{collections::HashSet, hash::Hash, sync::Arc};

#[derive(Debug)]
pub struct Interner<T: ?Sized> {
    values: HashSet<Arc<T>>,
    sweep_at: usize,
}

impl<T: ?Sized> Default for Interner<T> {
    fn default() -> Self {
        Self {
            values: HashSet::new(),
            sweep_at: 0,
        }
    }
}

impl<T: ?Sized + Eq + Hash> Interner<T> {
    pub fn share(&mut self, value: impl Into<Arc<T>>) -> Arc<T> {
        let value = value.into();
        if let Some(shared) = self.values.get(&value) {
            return Arc::clone(shared);
        }
        // Sweeping at each doubling costs a constant per insert and at most doubles the memory.
        if self.values.len() >= self.sweep_at {
            self.values.retain(|value| Arc::strong_count(value) > 1);
            self.sweep_at = (self.values.len() * 2).max(64);
        }
        self.values.insert(Arc::clone(&value));
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_equal_values_and_drops_unused_ones() {
        let mut interner = Interner::<str>::default();
        let kept = interner.share("kept");
        for number in 0..10_000 {
            interner.share(number.to_string());
        }
        assert!(Arc::ptr_eq(&kept, &interner.share("kept")));
        assert!(interner.values.len() <= 64);
    }
}
