#include "request.hpp"

#include <algorithm>

#include "data/files.hpp"

namespace bench {

Inputs gather_inputs(const Kernel& kernel, const Request& request, const Sizes& usual) {
  Inputs inputs = request.given;
  std::map<std::string, std::string> set_by;
  const auto settle = [&](Size size, std::size_t found, const std::string& path, const char* side) {
    const std::string& flag = std::ranges::find(kernel.size_flags, size, &SizeFlag::size)->name;
    std::size_t& value = inputs.sizes.*size;
    if (value == 0) {
      value = found;
      set_by[flag] = ", from " + path;
    }
    const bool asks_for_first_rows =
        !set_by.contains(flag) && (size == &Sizes::rows || size == &Sizes::batch);
    require<tc::InputError>(found == value || (found > value && asks_for_first_rows), path,
                            ": has ", found, side, ", but ", flag, " is ", value,
                            set_by.contains(flag) ? set_by[flag] : "");
  };
  for (const FileFlag& flag : kernel.file_flags) {
    const std::string& path = request.paths.at(flag.name);
    if (path.empty()) continue;
    tc::Shape shape;
    if (flag.kind == FileFlag::dense) {
      shape = (inputs.dense[flag.name] = read_dense(path)).view().shape();
    } else {
      const SparseRows& matrix = inputs.sparse[flag.name] = read_sparse(path);
      shape = {matrix.rows(), matrix.cols};
    }
    settle(flag.rows, shape.rows, path, " rows");
    settle(flag.cols, shape.cols, path, " columns");
  }
  for (const SizeFlag& flag : kernel.size_flags) {
    if (inputs.sizes.*flag.size == 0) inputs.sizes.*flag.size = usual.*flag.size;
  }
  return inputs;
}

std::string describe(const Kernel& kernel, const Request& request, const Sizes& sizes) {
  std::string flags;
  for (const SizeFlag& flag : kernel.size_flags) {
    if (sizes.*flag.size != 0) flags += join(' ', flag.name, ' ', sizes.*flag.size);
  }
  for (const auto& [flag, path] : request.paths) {
    if (!path.empty()) flags += join(' ', flag, ' ', path);
  }
  if (request.given.clustered) flags += " --data wide";
  if (sizes.edge_cases) flags += " --edge-cases";
  if (request.given.seed != 0) flags += join(" --seed ", request.given.seed);
  return flags.substr(1);
}

}  // namespace bench
