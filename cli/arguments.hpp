#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "job.hpp"
#include "topiccomment/commenter/replace_options.hpp"
#include "topiccomment/commenter/suggest_options.hpp"
#include "topiccomment/core/device_options.hpp"
#include "topiccomment/eval/results.hpp"
#include "topiccomment/io/read_options.hpp"
#include "topiccomment/models/train_options.hpp"

namespace cli {

enum class Command {
  train,
  index,
  add,
  remove,
  compact,
  reindex,
  export_index,
  info,
  comment,
  rank,
  reply,
  topics,
  embed,
  search,
  evaluate,
  report,
  selftest
};

/// A parsed call. Each command reads the fields that it has flags for.
struct Arguments {
  Command command = Command::train;
  std::string model;  ///< Also the model of `train --from`, and the PATH of `info`.
  std::string index;
  std::string pool;
  std::string queries;
  std::vector<std::string> files;
  std::string output;

  topiccomment::ReadOptions reading;
  bool skip_bad = false;
  std::string format = "text";
  topiccomment::DeviceOptions compute;
  topiccomment::Team team;  ///< Of one, unless mpirun started a command that ranks can share.
  std::size_t rank_on_machine = 0;
  bool quiet = false;

  topiccomment::TrainOptions train;
  std::string stop_words;
  bool resume = false;

  topiccomment::ReplaceOptions replace;
  std::vector<std::string> ids;
  std::string id_list;
  std::vector<std::string> article_ids;
  std::vector<std::string> authors;

  topiccomment::SuggestOptions suggest{.count = 10};
  std::string block_list;
  topiccomment::RankOptions rank;
  topiccomment::ReplyOptions reply;
  bool show_gates = false;

  std::size_t k = 10;  ///< Of `search`, as is the recall.
  std::optional<double> recall;
  std::size_t batch = 256;
  std::size_t words = 10;
  bool embed_comments = false;

  std::vector<std::string> models;
  std::vector<std::string> training_files;
  topiccomment::EvaluateOptions evaluate;

  std::vector<std::string> results;
  topiccomment::SuggestOptions reported{.explain = true};  ///< Its count serves replies too.
  std::size_t limit = 100;

  /// The flags of the library's options that were set, with no leading dashes. One that would do
  /// nothing can so be refused.
  std::set<std::string> given;
};

/// The arguments, or the exit status once help or a mistake has been printed.
std::variant<Arguments, int> parse_arguments(int argc, const char* const* argv, const Job& job);

}  // namespace cli
