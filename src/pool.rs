//! Buffers that go back on a shelf when dropped. A fresh frame-sized allocation costs more in page
//! faults than drawing into it does.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex`. A panic elsewhere is already on its way to the caller, so poison adds nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub struct Pool<T>(Mutex<Vec<T>>);

impl<T: Default> Pool<T> {
    /// Lends the most recently used item, with whatever it last held, or a new one.
    pub fn take(&self) -> Lease<'_, T> {
        let used = lock(&self.0).pop();
        Lease { item: Some(used.unwrap_or_default()), pool: self }
    }
}

pub struct Lease<'a, T> {
    /// `None` once it is given back: to leave a new item in its place could be costly.
    item: Option<T>,
    pool: &'a Pool<T>,
}

impl<T> Deref for Lease<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.item.as_ref().expect("a lease has its item until it is dropped")
    }
}

impl<T> DerefMut for Lease<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.item.as_mut().expect("a lease has its item until it is dropped")
    }
}

impl<T> Drop for Lease<'_, T> {
    fn drop(&mut self) {
        lock(&self.pool.0).extend(self.item.take());
    }
}
