#include "any_device.hpp"

namespace topiccomment_compiled {

std::unique_ptr<AnyDevice> make_cuda(std::size_t /*threads*/) {
  throw DeviceError(detail::compose(
      "this library was built without CUDA; build it with TOPICCOMMENT_CUDA on, or use the CPU (",
      Option{"DeviceOptions::device", "cpu"}, ")"));
}

}  // namespace topiccomment_compiled
