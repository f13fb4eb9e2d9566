use std::collections::VecDeque;

/// The newest `BOUND` items; a push beyond that drops the oldest.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Recent<T, const BOUND: usize>(VecDeque<T>);

impl<T, const BOUND: usize> Default for Recent<T, BOUND> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T, const BOUND: usize> Recent<T, BOUND> {
    pub fn push(&mut self, item: T) -> Option<T> {
        let dropped = if self.0.len() == BOUND { self.0.pop_front() } else { None };
        self.0.push_back(item);
        dropped
    }

    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }
}

impl<T, const BOUND: usize> std::ops::Deref for Recent<T, BOUND> {
    type Target = VecDeque<T>;

    fn deref(&self) -> &VecDeque<T> {
        &self.0
    }
}
