#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checkpoints.hpp"
#include "input.hpp"
#include "topiccomment/topiccomment.hpp"

namespace cli {

namespace tc = topiccomment;

/// Trains and saves the model that the call asks for, and returns what to say of it.
template <tc::FloatDevice D>
std::string train_and_save(const D& device, const Arguments& arguments, const tc::Corpus& corpus,
                           const tc::TrainOptions& options, const tc::Callbacks& callbacks) {
  const auto& [articles, comments] = corpus;
  const std::string& start = arguments.model;
  if (writes_replies(options.model)) {
    tc::save_model(start.empty()
                       ? tc::train_reply_model(device, articles, comments, options, callbacks)
                       : tc::train_further(tc::load_reply_model(device, start), articles, comments,
                                           options, callbacks),
                   arguments.output);
    return "";
  }
  const auto model = start.empty() ? tc::train_model(device, articles, comments, options, callbacks)
                                   : tc::train_further(tc::load_model(device, start), articles,
                                                       comments, options, callbacks);
  tc::save_model(model, arguments.output);
  if (model.topics() == 0) return "";
  return tc::detail::join(": ", model.topics(), " topics over ", model.vocabulary().size(),
                          " words; hybrid scorer with topic weight ", model.mix().topic_weight,
                          " and hub penalty ", model.mix().hub_penalty);
}

template <tc::FloatDevice D>
void train(const D& device, const Arguments& arguments, Terminal& terminal) {
  tc::TrainOptions options = arguments.train;
  if (const std::string& list = arguments.stop_words; !list.empty())
    options.stop_words = list == "none" ? std::vector<std::string>{} : read_lines(list);
  if (!arguments.model.empty()) {
    options.model = tc::model_kind(arguments.model);
    tc::detail::require_same_network(options);
  }
  tc::detail::check(options);
  require_replaceable(arguments.output, tc::detail::model_format.name);
  const tc::Corpus corpus = read_corpus(arguments, terminal);
  terminal.note(tc::detail::join("read ", corpus.articles.size(), " articles and ",
                                 corpus.comments.size(), " comments or lines"));
  CheckpointFile checkpoint(arguments, terminal);
  options.checkpoints = checkpoint.options();
  try {
    const std::string made =
        train_and_save(device, arguments, corpus, options, checkpoint.callbacks());
    checkpoint.remove();
    terminal.note("wrote " + arguments.output + made);
  } catch (const tc::Cancelled& stop) {
    throw tc::Cancelled(stop.what() + checkpoint.advice());
  }
}

}  // namespace cli
