// topiccomment-bench: see docs/workbench.md.

#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <set>

#include "../../cli/terminal.hpp"
#include "crash_note.hpp"
#include "measure.hpp"
#include "options.hpp"
#include "roof.hpp"
#include "topiccomment/io/output_file.hpp"

namespace bench {
namespace {

Machine open_cuda(const Options& options) try {
  require<tc::DeviceError>(gpu_name == "cuda", "this build has no CUDA; build the cuda preset");
  return open_gpu(options.threads);
} catch (const tc::DeviceError& error) {
  throw tc::DeviceError(join(error.what(), ", or check the kernels with --device emulator"));
}

/// The emulator takes the place of CUDA's runtime, so a CUDA build has it in a second program.
Machine open_emulator(const Options& options, char** argv) {
  if (gpu_name == "emulator") return open_gpu(options.threads);
  if (gpu_name == "cuda")
    execv((std::filesystem::read_symlink("/proc/self/exe") += "-emulator").c_str(), argv);
  throw tc::DeviceError(
      "the emulator was not built; install Boost.Context (libboost-context-dev) and build again");
}

std::vector<Machine> open_machines(const Options& options, char** argv) {
  std::vector<Machine> machines;
  const bool both = options.device.empty() && options.command == "check";
  if (options.device == "cuda") {
    machines.push_back(open_cuda(options));
  } else if (options.device == "emulator") {
    machines.push_back(open_emulator(options, argv));
  } else if (options.device == "gpu" || (both && !gpu_name.empty())) {
    try {
      machines.push_back(open_cuda(options));
    } catch (const tc::DeviceError&) {
      machines.push_back(open_emulator(options, argv));
    }
  }
  if (machines.empty() || both) machines.insert(machines.begin(), open_cpu(options.threads));
  return machines;
}

void require_known(const std::vector<std::string>& rungs, const std::set<std::string>& known) {
  std::string all;
  for (const std::string& name : known) all += join(all.empty() ? "" : ", ", name);
  for (const std::string& rung : rungs)
    require(known.contains(rung), "--rungs: '", rung,
            "' is not one for this kernel, device and processor, which have: ", all);
}

/// Before the work, so that no slip costs a run or a file.
void check_outputs(const Options& options) {
  if (!options.save.empty()) tc::require_replaceable(options.save, R"({"kernel":)");
  if (options.plot.empty()) return;
  tc::require_replaceable(options.plot, "<svg ");
  const auto resolved = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  require(options.save.empty() || resolved(options.save) != resolved(options.plot),
          "--save and --plot name the same file");
}

template <std::movable Findings>
void print(const Options& options, const Findings& findings) {
  std::cout << (options.format == "table" ? as_table(findings)
                                          : as_json(findings, options.format == "jsonl"))
            << std::flush;
  require<tc::FileError>(std::cout.good(), "cannot write to standard output");
}

void survey_roof(const Options& options, const Machine& machine) {
  require(machine.probes != nullptr, "the emulator has no roof, since it is never timed");
  std::vector<std::string> sets = machine.instruction_sets;
  std::set known(sets.begin(), sets.end());
  known.insert("best");
  require_known(options.rungs, known);
  if (!options.rungs.empty()) sets = options.rungs;
  std::ranges::replace(sets, "best", machine.instruction_sets.back());
  print(options, Roof(machine).survey(sets));
}

int run_kernels(const Options& options, const std::vector<Machine>& machines) {
  std::set<std::string> known{"best"};
  for (const Kernel& kernel : options.kernels) {
    for (const Machine& machine : machines) {
      for (const Implementation& one : choose(machine, kernel, {}, true)) known.insert(one.name);
    }
  }
  require_known(options.rungs, known);
  require(options.plot.empty() || machines[0].probes != nullptr,
          "--plot needs times, and the emulator is never timed");

  Results results;
  const bool only_checks = options.command == "check";
  for (const Machine& machine : machines) {
    for (const Kernel& kernel : options.kernels) {
      const auto chosen = choose(machine, kernel, options.rungs, !only_checks && !options.no_peers);
      std::ranges::copy(only_checks
                            ? check_awkward(machine, kernel, chosen)
                            : measure(machine, kernel, options.request, chosen, options.timing),
                        std::back_inserter(results));
    }
  }
  print(options, results);
  if (!options.save.empty()) tc::save_text(as_json(results, true), options.save);
  const bool any_timed =
      std::ranges::any_of(results, [](const Result& r) { return r.measured.has_value(); });
  if (!options.plot.empty() && any_timed) tc::save_text(as_svg(results), options.plot);
  return std::ranges::count(results, "wrong", &Result::status) > 0 ? wrong_status : 0;
}

int run(const Options& options, char** argv) {
  check_outputs(options);
  if (options.command == "compare") {
    print(options, compare_runs(load_results(options.runs[0]), load_results(options.runs[1])));
  } else if (options.command == "plot") {
    Results all;
    for (const std::string& path : options.runs)
      std::ranges::copy(load_results(path), std::back_inserter(all));
    tc::save_text(as_svg(all), options.plot);
  } else if (options.command == "roof") {
    survey_roof(options, open_machines(options, argv)[0]);
  } else {
    return run_kernels(options, open_machines(options, argv));
  }
  return 0;
}

int fail(const std::string& message, int status) {
  std::cerr << "topiccomment-bench: " << cli::printable(message) << '\n';
  return status;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const auto options = bench::parse_options(argc, argv);
  return options ? bench::run(*options, argv) : 0;
} catch (const topiccomment::ArgumentError& error) {
  return bench::fail(error.what(), 2);
} catch (const std::bad_alloc&) {
  return bench::fail("out of memory; try a smaller shape", 1);
} catch (const std::exception& error) {
  return bench::fail(error.what(), 1);
}
