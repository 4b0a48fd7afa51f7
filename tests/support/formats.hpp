#pragma once

#include <filesystem>

#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/io/model_file.hpp"

inline std::filesystem::path stored_file(const char* name) {
  return std::filesystem::path(SOURCE_DIR) / "tests/formats/1" / name;
}

/// A tiny nvtm model of Planted's words.
inline topiccomment::Model<topiccomment::Cpu<float>> stored_model(std::size_t threads = 1) {
  return topiccomment::load_model(topiccomment::Cpu<float>(threads), stored_file("nvtm"));
}

/// One of the same words whose vectors differ.
inline topiccomment::Model<topiccomment::Cpu<float>> other_stored_model() {
  return topiccomment::load_model(topiccomment::Cpu<float>(), stored_file("prodlda"));
}
