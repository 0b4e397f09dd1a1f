//! Lets replicas share what they have in common.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, Hash},
    sync::{Arc, Weak},
};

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
        if self.values.len() >= self.sweep_at {
            self.values.retain(|value| Arc::strong_count(value) > 1);
            self.sweep_at = next_sweep(self.values.len());
        }
        self.values.insert(Arc::clone(&value));
        value
    }
}

/// For values that have no hash, or need only be alike: the latest for each key, while it is in use.
#[derive(Debug)]
pub struct Latest<T> {
    values: HashMap<u64, Weak<T>>,
    sweep_at: usize,
}

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self {
            values: HashMap::new(),
            sweep_at: 0,
        }
    }
}

impl<T> Latest<T> {
    /// The key's value if it `fits`. Otherwise a new one takes its place.
    pub fn share(
        &mut self,
        key: impl Hash,
        fits: impl FnOnce(&T) -> bool,
        new: impl FnOnce() -> Arc<T>,
    ) -> Arc<T> {
        let key = self.values.hasher().hash_one(key);
        let known = self.values.get(&key).and_then(Weak::upgrade);
        known.filter(|it| fits(it)).unwrap_or_else(|| {
            if self.values.len() >= self.sweep_at {
                self.values.retain(|_, it| it.strong_count() > 0);
                self.sweep_at = next_sweep(self.values.len());
            }
            let value = new();
            self.values.insert(key, Arc::downgrade(&value));
            value
        })
    }
}

/// Sweeping at each doubling costs a constant per insert, and at most doubles the memory.
fn next_sweep(len: usize) -> usize {
    (len * 2).max(64)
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

    #[test]
    fn the_latest_value_is_shared_while_it_fits_and_is_in_use() {
        let mut latest = Latest::<u32>::default();
        let mut share =
            |key: u32, value: u32| latest.share(key, |it| it / 10 == value / 10, || value.into());
        let kept = share(0, 11);
        assert_eq!(
            [*share(0, 12), *share(1, 13), *share(1, 14)],
            [*kept, 13, 13]
        );
        assert_eq!(*share(0, 21), 21);
        (0..10_000).for_each(|key| drop(share(key, 0)));
        assert!(latest.values.len() <= 64);
    }
}
