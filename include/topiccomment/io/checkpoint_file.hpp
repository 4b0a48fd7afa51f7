#pragma once

#include <filesystem>
#include <string>

#include "topiccomment/core/checkpoint.hpp"
#include "topiccomment/storage/tensor_file.hpp"

namespace topiccomment {
namespace detail {

inline constexpr Format checkpoint_format{"topiccomment checkpoint", 1};

}  // namespace detail

/// Writes one safetensors file. Throws FileError, and then leaves an older file as it was.
inline void save_checkpoint(const Checkpoint& checkpoint, const std::filesystem::path& path) {
  detail::TensorWriter writer(detail::checkpoint_format, {{"run", checkpoint.run},
                                                          {"step", checkpoint.step},
                                                          {"steps", checkpoint.steps},
                                                          {"numbers", checkpoint.numbers}});
  for (const auto& [name, tensor] : checkpoint.tensors) writer.add(name, tensor.view());
  detail::write_file(path, writer.finish().bytes);
}

/// Throws FileError if the file is missing, damaged or newer.
inline Checkpoint load_checkpoint(const std::filesystem::path& path) {
  const detail::TensorFile file(detail::map_file(path), path.string(), detail::checkpoint_format);
  file.verify_all();
  return detail::read_description(file.settings(), file.source(),
                                  [&](const detail::Json& settings) {
                                    Checkpoint checkpoint{settings.at("run"),
                                                          settings.at("step"),
                                                          settings.at("steps"),
                                                          {},
                                                          settings.at("numbers")};
                                    for (const std::string& name : file.names()) {
                                      if (name != "checksums")
                                        checkpoint.tensors.emplace(name, file.matrix<float>(name));
                                    }
                                    return checkpoint;
                                  });
}

}  // namespace topiccomment
