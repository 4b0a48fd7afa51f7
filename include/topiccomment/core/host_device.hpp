#pragma once

/// Marks a function that both the CPU and a GPU may run.
#ifdef __CUDACC__
#define TOPICCOMMENT_HOST_DEVICE __host__ __device__
#else
#define TOPICCOMMENT_HOST_DEVICE
#endif

/// For the few functions that must vanish into a loop, or it is not vectorised.
#define TOPICCOMMENT_INLINE __attribute__((always_inline)) inline
