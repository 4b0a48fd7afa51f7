#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "arrays.hpp"

namespace bench {

/// `products` is a peer that only multiplies. It does less than the kernel, so it has no result.
enum class Role { ours, variant, peer, products };

/// What a search reads for each dimension of a row.
enum class Codes { none, some_bytes, bytes };

/// An implementation throws this for a shape that it is not meant for. That is no failure.
struct Declined : tc::Error {
  using Error::Error;
};

/// One way to compute one kernel: a rung of ours, a variant or a peer.
struct Implementation {
  std::string name;
  Role role = Role::variant;
  std::size_t kernel = 0;
  /// Does what is not timed, and returns what is.
  std::function<Call(const AnyTask&, Device&, Arrays& scratch)> prepare{};
  /// The CPU's instruction set, or empty for whatever the build's flags allow.
  std::string instructions{};
  Codes codes = Codes::none;
  /// Our searches go from queries on the host to hits on the host, on any device.
  bool takes_host_arrays = false;
  std::shared_ptr<Device> device{};  ///< Null for the machine's own.
};

template <Task T, std::invocable<const T&, Device&, Arrays&> Prepare>
Implementation implement(std::string name, Role role, Prepare prepare) {
  return {std::move(name), role, kernel_id<T>,
          [prepare](const AnyTask& task, Device& device, Arrays& scratch) -> Call {
            return prepare(std::get<T>(task), device, scratch);
          }};
}

/// Those that register themselves before `main` starts.
struct Registry {
  std::vector<Implementation> cpu;
  std::vector<Implementation> gpu;
};

inline Registry& registry() {
  static Registry registered;
  return registered;
}

}  // namespace bench
