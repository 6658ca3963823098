//! The zeroed memory of a table.

/// Whole pages, which the system zeroes only as they are used.
#[cfg(not(target_family = "wasm"))]
pub(crate) type Memory = memmap2::MmapMut;

/// WebAssembly has no pages to map.
#[cfg(target_family = "wasm")]
pub(crate) type Memory = Vec<u64>;

/// `None` if the memory is refused.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn zeroed(bytes: usize) -> Option<Memory> {
    let memory = Memory::map_anon(bytes).ok()?;
    // With small pages nearly every random row misses the TLB. This is only a hint.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Some(memory)
}

/// `None` if the memory is refused.
#[cfg(target_family = "wasm")]
pub(crate) fn zeroed(bytes: usize) -> Option<Memory> {
    let words = bytes.div_ceil(size_of::<u64>());
    let mut memory = Memory::new();
    memory.try_reserve_exact(words).ok()?;
    memory.resize(words, 0);
    Some(memory)
}
