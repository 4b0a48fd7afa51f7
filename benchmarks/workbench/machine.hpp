#pragma once

// A device, with everything that can be run and measured on it.

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "implementation.hpp"

namespace bench {

enum class Resource { read, write, float_products, byte_products };

/// A call that strains one resource and nothing else, by `amount` bytes or products.
struct Probe {
  Call call;
  double amount;
};

struct Machine {
  std::string name;  ///< As --device has it.
  std::string hardware;
  std::shared_ptr<Device> device;
  std::vector<Implementation> implementations{};
  /// From the slowest to the fastest. A GPU has only an empty one.
  std::vector<std::string> instruction_sets{""};
  /// Data of this size fits in no cache.
  std::size_t uncached_bytes = std::size_t{1} << 29;
  /// Ways to read or write `memory`, or to multiply. The emulator has none, and is never timed.
  std::function<std::vector<Probe>(Resource, std::span<std::byte> memory,
                                   const std::string& instructions)>
      probes{};
};

Machine open_cpu(std::size_t threads);

/// A program holds the real runtime, the emulator or neither: this is "cuda", "emulator" or empty.
extern const std::string_view gpu_name;
/// Throws DeviceError if there is no GPU.
Machine open_gpu(std::size_t threads);

}  // namespace bench
