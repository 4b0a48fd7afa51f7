#pragma once

// All that a variant of your own includes; a .cu file includes variant.cuh. docs/workbench.md walks
// through one, and tasks.hpp says what each kernel computes.

#include <concepts>
#include <string>
#include <tuple>

#include "implementation.hpp"

namespace bench {

template <class On>
concept ThreadsOrStream = std::same_as<On, Threads&> || std::same_as<On, CUstream_st*>;

/// Define one at namespace scope to register a function. Its first parameter says which kernel it
/// computes. Its second is `Threads&` for the CPU, or `cudaStream_t` for a GPU, where a timed call
/// only queues work on that stream: it neither allocates nor waits. To refuse a shape, which is no
/// failure, throw Declined. A kernel gets dynamic shared memory from `shared<Layout>()`, with
/// sizeof(Layout) as its launch's fourth number.
class Variant {
 public:
  /// All of `run` is timed.
  template <Task T, ThreadsOrStream On>
  Variant(const std::string& name, void (*run)(const T&, On)) {
    add<T, On>(name, [run](const T& task, On on, Arrays& /*scratch*/) {
      return [run, task, kept = std::tuple<On>(on)] { run(task, std::get<0>(kept)); };
    });
  }

  /// `prepare` builds an index or takes scratch, and only the call that it returns is timed.
  template <Task T, ThreadsOrStream On>
  Variant(const std::string& name, Call (*prepare)(const T&, On, Arrays& scratch)) {
    add<T, On>(name, prepare);
  }

 private:
  template <Task T, ThreadsOrStream On, std::invocable<const T&, On, Arrays&> Prepare>
  static void add(const std::string& name, Prepare prepare) {
    constexpr bool on_cpu = std::same_as<On, Threads&>;
    const auto on_device = [prepare](const T& task, Device& device, Arrays& scratch) -> Call {
      if constexpr (on_cpu) {
        return prepare(task, device.threads, scratch);
      } else {
        return prepare(task, device.stream(), scratch);
      }
    };
    (on_cpu ? registry().cpu : registry().gpu)
        .push_back(implement<T>(name, Role::variant, on_device));
  }
};

}  // namespace bench
