#include "on_device.hpp"
#include "topiccomment/cuda/cuda.hpp"

namespace topiccomment_compiled {

std::unique_ptr<AnyDevice> make_cuda(std::size_t threads) {
  return std::make_unique<OnDevice<Cuda>>(threads);
}

}  // namespace topiccomment_compiled
