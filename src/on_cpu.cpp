#include "on_device.hpp"

namespace topiccomment_compiled {

std::unique_ptr<AnyDevice> make_cpu(std::size_t threads) {
  return std::make_unique<OnDevice<Cpu<float>>>(threads);
}

}  // namespace topiccomment_compiled
