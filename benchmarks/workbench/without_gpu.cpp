#include "machine.hpp"

namespace bench {

const std::string_view gpu_name;

Machine open_gpu(std::size_t /*threads*/) { throw tc::DeviceError("this build has no GPU code"); }

}  // namespace bench
