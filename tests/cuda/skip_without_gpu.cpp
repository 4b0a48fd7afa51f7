// Linked into the programs that need a real GPU. The linker's --wrap calls this in place of main.

#include <iostream>
#include <string_view>

#include "topiccomment/cuda/cuda.hpp"

// NOLINTBEGIN(readability-identifier-naming): the linker's names
extern "C" int __real_main(int argc, char** argv);

extern "C" int __wrap_main(int argc, char** argv) {
  try {
    const topiccomment::Cuda device;
  } catch (const topiccomment::DeviceError& error) {
    // A card that the build does not cover is a failure, and its message has no such word.
    const bool absent = std::string_view(error.what()).find("NVIDIA") != std::string_view::npos;
    std::cout << (absent ? "skipped: " : "failed: ") << error.what() << '\n';
    return absent ? 77 : 1;  // 77 is what CTest is told to report as skipped
  }
  return __real_main(argc, argv);
}
// NOLINTEND(readability-identifier-naming)
