//! Lets idle threads do work whose results will be wanted in order.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use crate::base::lock;

/// A queue of jobs. It never waits for one that has not begun, so it needs no other thread to be free.
pub(super) struct ReadAhead<T>(VecDeque<Arc<Mutex<PendingJob<T>>>>);

/// Has its job until that is run, and then its result.
struct PendingJob<T> {
    job: Option<Box<dyn FnOnce() -> T + Send>>,
    result: Option<T>,
}

impl<T> PendingJob<T> {
    fn work(&mut self) {
        if let Some(job) = self.job.take() {
            self.result = Some(job());
        }
    }
}

impl<T: Send + 'static> ReadAhead<T> {
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds a job, which must not use rayon. Unless it is `shared`, it is too small to be worth waking a thread.
    pub fn push(&mut self, job: impl FnOnce() -> T + Send + 'static, shared: bool) {
        let slot = Arc::new(Mutex::new(PendingJob { job: Some(Box::new(job)), result: None }));
        if shared && rayon::current_num_threads() > 1 {
            let offer = Arc::downgrade(&slot);
            rayon::spawn_fifo(move || {
                if let Some(Ok(mut slot)) = offer.upgrade().as_deref().map(Mutex::try_lock) {
                    slot.work();
                }
            });
        }
        self.0.push_back(slot);
    }

    /// The result of the oldest job. While another thread is on that, this one does later jobs.
    pub fn pop(&mut self) -> Option<T> {
        let oldest = self.0.pop_front()?;
        for later in self.0.iter().take_while(|_| oldest.try_lock().is_err()) {
            if let Ok(mut later) = later.try_lock() {
                later.work();
            }
        }
        let mut oldest = lock(&oldest);
        oldest.work();
        oldest.result.take()
    }
}
