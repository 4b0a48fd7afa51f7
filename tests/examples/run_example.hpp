#pragma once

// Calls an example's main, in either of its forms, without the argument that chose it.

inline int run(int (*example)(), int /*argc*/, char** /*argv*/) { return example(); }

inline int run(int (*example)(int, char**), int argc, char** argv) {
  return example(argc - 1, argv + 1);
}
