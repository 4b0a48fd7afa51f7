#pragma once

#include "machine.hpp"
#include "topiccomment/cpu/instruction_set.hpp"

namespace bench {

std::vector<Probe> cpu_probes(Threads& threads, tc::InstructionSet set, Resource resource,
                              std::span<std::byte> memory);

}  // namespace bench
