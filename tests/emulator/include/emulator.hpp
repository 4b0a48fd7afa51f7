#pragma once

// Controls for the emulated GPU, which runs the shipped kernel source on the CPU. It catches
//
// - a missing barrier, by running threads in three orders over poisoned memory;
// - a thread absent from a barrier or a shuffle, by checking that all arrive at the same line;
// - an access out of bounds, or the host touching device memory, by guard bytes and ASan;
// - an illegal launch, copy, tensor load or cuBLAS argument, by the documented limits;
// - a missing wait or a value frozen into a graph, by running work only when the host waits;
// - a launch past a kernel's __launch_bounds__, but only when built by g++ on x86-64;
// - an allocation, a free or a wait during a capture, which fails the rest of that capture;
// - another GPU's stream or memory, by checking each call against the thread's current GPU;
// - a wrong fragment of mma.sync, or data used before cp.async has landed, by the PTX manual.

#include <cstddef>
#include <cstdint>

namespace emulator {

/// The order of blocks in a grid, warps in a block and lanes in a warp. Each runs as far as it can
/// before the next starts, so a missing barrier shows in at least one order.
enum class Order { forward, reverse, random };

struct Settings {
  Order order = Order::forward;
  std::size_t memory_bytes = std::size_t{1} << 30;  ///< Of each GPU.
  int devices = 1;
  int architecture = 90;  ///< The card's compute capability, times ten.
  int compiled_for = 90;  ///< That of the code which the build has for this card, or 0 if none.
  bool has_driver = true;
  bool run_kernels = true;  ///< If not, launches are only checked and counted.
};

struct Counts {
  std::size_t launches = 0;  ///< Made by the host, not by a graph.
  std::size_t graph_launches = 0;
  std::size_t blocks = 0;
  std::size_t wmma_products = 0;
  std::size_t allocations = 0;
  std::size_t synchronizations = 0;  ///< Waits for a stream.
  std::size_t device_waits = 0;      ///< Waits for a whole GPU, which freeing memory implies.
  std::size_t copies = 0;
  std::size_t uploaded_bytes = 0;
  std::size_t downloaded_bytes = 0;
};

inline Settings settings;
inline Counts counts;

/// Applies settings for one test. Afterwards it restores the defaults and clears any fault.
struct Scope {
  explicit Scope(const Settings& chosen = {});
  ~Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
};

}  // namespace emulator
