//! Asks Linux to back the heap with huge pages, where it gives them only on request.

/// Has this thread's next allocations come from memory that is fetched 2 MiB at a time. Failure only costs time.
///
/// A large render gets 6 to 10% quicker. The price is that each thread may keep 30 MiB that it has freed.
pub fn ask_for_huge_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // glibc maps a block this large by itself. Once one is freed, it serves the next from the heap, and keeps that.
    for _ in 0..2 {
        const BLOCK: usize = 30 << 20;
        const HUGE_PAGE: usize = 2 << 20;
        let mut block = Vec::<u8>::new();
        let _ = block.try_reserve_exact(BLOCK);
        let room = block.spare_capacity_mut();
        // A small render stays within the first part, and so never waits for a whole huge page to be cleared.
        let Some(room) = room.get_mut(room.as_ptr().align_offset(HUGE_PAGE).saturating_add(HUGE_PAGE / 2)..) else {
            return;
        };
        let length = room.len();
        let start = std::ptr::NonNull::from(room).cast();
        // SAFETY: the range is within `block`, and this advice changes neither its contents nor who may use it.
        #[expect(unsafe_code, reason = "no crate gives this advice for the heap without it")]
        let _ = unsafe { nix::sys::mman::madvise(start, length, nix::sys::mman::MmapAdvise::MADV_HUGEPAGE) };
    }
}
