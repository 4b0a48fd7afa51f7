#include "options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>

#include "topiccomment/core/usable_cores.hpp"

namespace bench {
namespace {

/// CLI11 alone would read 010 as 8, and let -1 wrap round.
template <std::integral T>
CLI::Option* add_number(CLI::App& app, const std::string& name, T& value, const std::string& help,
                        T least, T most) {
  const auto read = [=, &value](const std::string& text) {
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, value);
    require(parsed.ec == std::errc{} && parsed.ptr == end && value >= least && value <= most,
            name.substr(0, name.find(',')), " is '", text, "', not a whole number from ", least,
            " to ", most);
  };
  CLI::Option* option = app.add_option_function<std::string>(name, read, help)->type_name("N");
  return value == 0 ? option : option->default_str(std::to_string(value));
}

void add_format(CLI::App& app, Options& options) {
  app.add_option("--format", options.format, "How to print")
      ->check(CLI::IsMember({"table", "jsonl", "json"}))
      ->capture_default_str();
}

void add_machine(CLI::App& app, Options& options, const std::string& usual_device) {
  app.add_option("--device", options.device,
                 "Where to run. The emulator checks CUDA code and times nothing; gpu is cuda if "
                 "there is a card, or else the emulator")
      ->check(CLI::IsMember({"cpu", "cuda", "emulator", "gpu"}))
      ->default_str(usual_device);
  add_number<std::size_t>(app, "--threads", options.threads,
                          "CPU threads, for peers and the roof too", 1, tc::max_threads);
  app.add_option("--rungs,--rung", options.rungs,
                 "Ours and variants to run, such as best,avx2; all by default")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("NAME,...");
  add_format(app, options);
}

void add_problem(CLI::App& app, const Kernel& kernel, Request& request) {
  Inputs& given = request.given;
  for (const SizeFlag& flag : kernel.size_flags) {
    const std::string names = flag.alias.empty() ? flag.name : join(flag.name, ',', flag.alias);
    CLI::Option* option =
        add_number<std::size_t>(app, names, given.sizes.*flag.size, flag.help, 1, INT32_MAX);
    if (kernel.usual.*flag.size > 0) option->default_str(join(kernel.usual.*flag.size));
    option->group("Shape");
  }
  const char* files = "Data from .npy or Matrix Market files, which set the shape";
  for (const FileFlag& flag : kernel.file_flags)
    app.add_option(flag.name, request.paths[flag.name], flag.help)->type_name("FILE")->group(files);
  const char* synthetic = "Synthetic data, for whatever no file gives";
  if (kernel.has_pool) {
    app.add_option_function<std::string>(
           "--data", [&](const std::string& name) { given.clustered = name == "wide"; },
           "Gaussian unit vectors, or wide ones that gather round 1,000 centres")
        ->check(CLI::IsMember({"isotropic", "wide"}))
        ->default_str("isotropic")
        ->group(synthetic);
  }
  if (std::ranges::any_of(kernel.awkward, &Sizes::edge_cases)) {
    CLI::Option* edges =
        app.add_flag("--edge-cases", given.sizes.edge_cases,
                     "Empty rows, ties and large logits, as in some awkward shapes");
    for (const FileFlag& flag : kernel.file_flags) edges->group(synthetic)->excludes(flag.name);
  }
  add_number<std::uint64_t>(app, "--seed", given.seed, "Chooses the numbers", 0, UINT64_MAX)
      ->group(synthetic);
}

void add_timing(CLI::App& app, Options& options) {
  app.add_flag("--no-peers", options.no_peers, "Leave out Eigen, cuBLAS and cuSPARSE");
  add_number(app, "--repetitions", options.timing.repetitions, "Timings to take the median of", 1,
             1000);
  app.add_option("--min-time", options.timing.least_seconds, "The least length of each")
      ->type_name("SECONDS")
      ->capture_default_str();
  app.add_option("--save", options.save, "Also write the results there, as JSON Lines")
      ->type_name("FILE");
  app.add_option("--plot", options.plot, "Also write a roofline plot there, as SVG")
      ->type_name("FILE");
}

void add_other_commands(CLI::App& app, Options& options, std::vector<std::string>& kernel_names) {
  const std::vector<std::string> known = std::exchange(kernel_names, {});
  CLI::App& check = *app.add_subcommand("check", "Check rungs and variants on the awkward shapes");
  check.add_option("kernels", kernel_names, "All by default")->check(CLI::IsMember(known));
  add_machine(check, options, "cpu and gpu");
  add_machine(*app.add_subcommand("roof", "Measure the peak rates of memory and arithmetic"),
              options, "cpu");
  CLI::App& compare = *app.add_subcommand("compare", "Compare two saved runs");
  compare.add_option("runs", options.runs, "Before and after")
      ->type_name("FILE")
      ->expected(2)
      ->required();
  add_format(compare, options);
  CLI::App& plot = *app.add_subcommand("plot", "Draw saved runs in one roofline plot");
  plot.add_option("runs", options.runs, "From --save or --format jsonl")
      ->type_name("FILE")
      ->required();
  plot.add_option("-o,--output", options.plot, "The SVG to write")->type_name("FILE")->required();
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options{};
  options.threads = tc::usable_cores();
  options.kernels = {sparse_product_kernel(), sparse_gradient_kernel(), top_k_kernel(),
                     score_search_kernel(),   softmax_kernel(),         lstm_step_kernel()};
  CLI::App app(
      "Checks topiccomment's kernels and variants of your own, and times them beside their "
      "peers and the machine's roof.",
      "topiccomment-bench");
  app.footer(
      "Example: topiccomment-bench top-k --rows 200000 --dim 96 --batch 7\n"
      "Each command has its own --help, and docs/workbench.md shows how to add a variant.\n"
      "The exit status is 3 for a wrong result, 2 for a wrong call, and 1 for other failures.");
  app.require_subcommand(0, 1);
  std::vector<std::string> names;
  for (const Kernel& kernel : options.kernels) {
    CLI::App& command = *app.add_subcommand(kernel.name, kernel.help)->group("Kernels");
    add_machine(command, options, "cpu");
    add_timing(command, options);
    add_problem(command, kernel, options.request);
    names.push_back(kernel.name);
  }
  add_other_commands(app, options, names);
  try {
    app.parse(argc, argv);
    require(!app.get_subcommands().empty(), "name a kernel or a command; --help lists them");
  } catch (const CLI::Success& help) {
    app.exit(help);
    return {};
  } catch (const CLI::ParseError& error) {
    throw tc::ArgumentError(join(error.what(), "; see --help"));
  }
  const double seconds = options.timing.least_seconds;
  require(seconds > 0 && seconds <= 600, "--min-time must be above 0 and at most 600 seconds");

  options.command = app.get_subcommands()[0]->get_name();
  if (std::ranges::count(options.kernels, options.command, &Kernel::name) > 0)
    names = {std::exchange(options.command, "time")};
  std::erase_if(options.kernels, [&](const Kernel& kernel) {
    return !names.empty() && std::ranges::count(names, kernel.name) == 0;
  });
  return options;
}

}  // namespace bench
