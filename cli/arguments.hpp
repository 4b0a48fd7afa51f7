#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "topiccomment/eval/results.hpp"
#include "topiccomment/models/train_options.hpp"

namespace cli {

enum class Command {
  train,
  index,
  comment,
  rank,
  reply,
  topics,
  embed,
  search,
  evaluate,
  selftest
};

/// A parsed call. Each command reads the fields that it has flags for.
struct Arguments {
  Command command = Command::train;
  std::string model;
  std::string index;
  std::string pool;
  std::string queries;
  std::vector<std::string> files;
  std::string output;

  std::string encoding = "UTF-8";
  std::string input_format = "auto";
  std::string format = "text";
  std::string device = "cpu";
  std::optional<topiccomment::Scorer> scorer;
  bool why = false;
  std::size_t threads = 1;
  bool quiet = false;

  topiccomment::TrainOptions train;
  std::string stop_words;
  std::size_t k = 10;
  std::size_t batch = 256;
  std::size_t words = 10;
  bool embed_comments = false;
  topiccomment::ReplyOptions reply;
  bool show_gates = false;

  std::vector<std::string> models;
  std::vector<std::string> training_files;
  topiccomment::EvaluateOptions evaluate;
};

/// The arguments, or the exit status once help or a mistake has been printed.
std::variant<Arguments, int> parse_arguments(int argc, const char* const* argv);

}  // namespace cli
