// fuzz --reader=NAME [libFuzzer's arguments]

#include <cstddef>
#include <cstdint>

#include "fuzz/targets.hpp"
#include "topiccomment/core/error.hpp"

namespace {

FuzzTargets::mapped_type reader;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  FuzzTargets targets = record_targets();
  targets.merge(stored_file_targets());
  const std::string flag = *argc > 1 ? (*argv)[1] : "";
  reader = targets.at(flag.substr(flag.find('=') + 1));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    if (size > 0) reader({reinterpret_cast<const char*>(data), size});
  } catch (const topiccomment::Error&) {  // a refusal is a right answer
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
