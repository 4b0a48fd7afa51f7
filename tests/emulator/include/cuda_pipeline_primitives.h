#pragma once

// Stands in for CUDA's wrappers of cp.async. The destination is poisoned at once, and the data
// arrive only when the thread waits for them.

#include <cstddef>

// NOLINTBEGIN(readability-identifier-naming): CUDA's own names
void __pipeline_memcpy_async(void* to_shared, const void* from_global, std::size_t bytes);
void __pipeline_commit();
void __pipeline_wait_prior(std::size_t newest_groups);
// NOLINTEND(readability-identifier-naming)
