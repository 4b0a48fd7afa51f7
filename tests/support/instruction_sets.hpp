#pragma once

#include <vector>

#include "topiccomment/cpu/instruction_set.hpp"

/// Every set that this processor runs. tests/cpu/test_other_processors.py emulates the rest.
inline std::vector<topiccomment::InstructionSet> instruction_sets() {
  using enum topiccomment::InstructionSet;
  std::vector sets{portable, avx2, avx512, neon};
  std::erase_if(sets, [](auto set) { return !is_supported(set); });
  return sets;
}
