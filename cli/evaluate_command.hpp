#pragma once

// The command `evaluate`.

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "input.hpp"
#include "output.hpp"
#include "topiccomment/all.hpp"

namespace cli {

namespace tc = topiccomment;

inline bool is_writer(const std::string& path) { return writes_replies(tc::model_kind(path)); }

inline tc::Corpus read_training_corpus(Arguments call, Terminal& terminal) {
  if (call.training_files.empty()) return {};
  call.files = call.training_files;
  tc::Corpus training = read_corpus(call, terminal);
  if (training.comments.empty()) terminal.warning("--train holds no comments, so it is of no use");
  return training;
}

template <tc::FloatDevice D>
void evaluate(const D& device, const Arguments& arguments, Terminal& terminal) {
  std::vector<tc::Model<D>> models;
  std::vector<tc::ReplyModel<D>> writers;
  std::vector<std::string> names = arguments.models;
  std::stable_partition(names.begin(), names.end(),
                        std::not_fn(is_writer));  // as the rows number them
  for (const std::string& path : names) {
    if (is_writer(path)) {
      writers.push_back(tc::load_reply_model(device, path));
    } else {
      models.push_back(tc::load_model(device, path));
    }
  }
  const tc::Corpus test = read_corpus(arguments, terminal);
  const tc::Corpus training = read_training_corpus(arguments, terminal);
  const auto rows =
      tc::evaluate_all(models, writers, test, training, arguments.evaluate, terminal.callbacks());
  terminal.erase_bar();
  Output(arguments.format).evaluation(rows, names);
}

}  // namespace cli
