#pragma once

#include <algorithm>
#include <cstddef>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "checkpoints.hpp"
#include "input.hpp"
#include "messages.hpp"
#include "output.hpp"
#include "ranks.hpp"
#include "topiccomment/all.hpp"
#include "topiccomment/io/output_file.hpp"

namespace cli {

namespace tc = topiccomment;

inline std::string describe_input(const tc::Corpus& corpus, const tc::Team& team) {
  const std::size_t articles = sum_over_ranks(team, corpus.articles.size());
  const std::size_t comments = sum_over_ranks(team, corpus.comments.size());
  std::string text = join("read ", articles, " articles and ", comments, " comments or lines");
  if (team.alone()) return text;
  const std::size_t held = corpus.articles.size() + corpus.comments.size();
  const std::size_t most = std::ranges::max(tc::all_gather_one(team, held));
  return join(text, " on ", team.size(), " ranks; none holds more than ", most);
}

/// Trains and saves the model that the call asks for, and returns what to say of it.
template <tc::FloatDevice D>
std::string train_and_save(const D& device, const Arguments& arguments, const tc::Corpus& corpus,
                           const tc::TrainOptions& options, const tc::Callbacks& callbacks) {
  const auto& [articles, comments] = corpus;
  const std::string& start = arguments.model;
  if (writes_replies(options.model)) {
    const auto model = start.empty()
                           ? tc::train_reply_model(device, articles, comments, options, callbacks)
                           : tc::train_further(tc::load_reply_model(device, start), articles,
                                               comments, options, callbacks);
    if (options.team.leads()) tc::save_model(model, arguments.output);
    return "";
  }
  const auto model = start.empty() ? tc::train_model(device, articles, comments, options, callbacks)
                                   : tc::train_further(tc::load_model(device, start), articles,
                                                       comments, options, callbacks);
  if (options.team.leads()) tc::save_model(model, arguments.output);
  if (model.topics() == 0) return "";
  return join(": ", model.topics(), " topics over ", model.vocabulary().size(),
              " words; hybrid scorer with topic weight ", model.mix().topic_weight,
              " and hub penalty ", model.mix().hub_penalty);
}

template <tc::FloatDevice D>
void train(const D& device, const Arguments& arguments, Terminal& terminal) {
  tc::TrainOptions options = arguments.train;
  const tc::Team& team = options.team = arguments.team;
  if (const std::string& list = arguments.stop_words; !list.empty())
    options.stop_words = list == "none" ? std::vector<std::string>{} : read_lines(list, team);
  if (!arguments.model.empty()) {
    options.model = tc::model_kind(arguments.model);
    tc::check_keeps_network(options);
  }
  tc::check(options);
  if (team.leads()) tc::require_replaceable(arguments.output, tc::model_signature);
  const tc::Corpus corpus = read_corpus(arguments, terminal);
  terminal.note(describe_input(corpus, team));
  CheckpointFile checkpoint(arguments, terminal);
  options.checkpoints = checkpoint.options();
  tc::Callbacks callbacks = checkpoint.callbacks();
  callbacks.on_epoch = [&, note = callbacks.on_epoch](const tc::EpochReport& report) {
    note(report);
    Output(arguments.format).epoch(arguments.output, options, report);
    // Now, while the older model is still in place.
    require<tc::FileError>(std::cout.good(), "cannot write to standard output");
  };
  try {
    const std::string made = train_and_save(device, arguments, corpus, options, callbacks);
    if (team.leads()) checkpoint.remove();
    terminal.note("wrote " + arguments.output + made);
  } catch (const tc::Cancelled& stop) {
    throw tc::Cancelled(stop.what() + checkpoint.advice());
  }
}

}  // namespace cli
