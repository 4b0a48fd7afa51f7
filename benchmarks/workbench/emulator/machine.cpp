#include <emulator.hpp>

#include "cuda/gpu.hpp"

namespace bench {
namespace {

struct EmulatedGpu : Gpu {
  using Gpu::Gpu;

  /// A missing barrier shows in at least one. A scope also ends a fault, so the next kernel can
  /// run.
  void for_each_order(const Call& check) override {
    using enum emulator::Order;
    for (const emulator::Order order : {forward, reverse, random}) {
      const emulator::Scope scope({.order = order});
      check();
    }
  }
};

}  // namespace

const std::string_view gpu_name = "emulator";

Machine open_gpu(std::size_t threads) {
  Machine machine = gpu_machine<EmulatedGpu>(threads);
  machine.hardware = "a GPU emulated on the CPU";
  return machine;
}

}  // namespace bench
