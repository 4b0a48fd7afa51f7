#include "machine.hpp"

#include <unistd.h>

#include <bit>
#include <fstream>

#include "cpu/probes.hpp"
#include "ours.hpp"
#include "topiccomment/cpu/cpu.hpp"

namespace bench {
namespace {

using Set = tc::InstructionSet;

constexpr tc::Names<Set, 4> set_names{{{"portable", Set::portable},
                                       {"neon", Set::neon},
                                       {"avx2", Set::avx2},
                                       {"avx512", Set::avx512}}};

std::string processor_name() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "a processor";
}

std::size_t last_cache_bytes() {
#ifdef _SC_LEVEL3_CACHE_SIZE
  return static_cast<std::size_t>(std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 0L));
#else
  return 0;
#endif
}

template <Task... Tasks>
void add_set(Machine& machine, const std::string& name, const tc::Cpu<float>& cpu,
             const std::variant<Tasks...>& /*every_kernel*/) {
  machine.instruction_sets.push_back(name);
  for (Implementation rung : {our_rung<Tasks>(name, cpu, Codes::some_bytes)...}) {
    rung.instructions = name;
    machine.implementations.push_back(rung);
  }
}

}  // namespace

Machine open_cpu(std::size_t threads) {
  Machine machine{"cpu", processor_name(), std::make_shared<Device>(threads), {}, {}};
  for (const auto& [name, set] : set_names) {
    if (tc::is_supported(set))
      add_set(machine, std::string(name), tc::Cpu<float>(threads, set), AnyTask{});
  }
  std::ranges::copy(registry().cpu, std::back_inserter(machine.implementations));
  machine.uncached_bytes = std::max(machine.uncached_bytes, std::bit_floor(4 * last_cache_bytes()));
  machine.probes = [device = machine.device](Resource resource, std::span<std::byte> memory,
                                             const std::string& instructions) {
    return cpu_probes(device->threads, tc::named(set_names, instructions), resource, memory);
  };
  return machine;
}

}  // namespace bench
