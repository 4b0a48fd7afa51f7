#pragma once

#include <string>
#include <vector>

#include "input.hpp"
#include "messages.hpp"
#include "report/report.hpp"
#include "topiccomment/all.hpp"

namespace cli {

namespace tc = topiccomment;

template <std::movable AnyModel>
std::vector<std::vector<std::string>> words_of_topics(const AnyModel& model) {
  std::vector<std::vector<std::string>> topics;
  for (std::size_t t = 0; t < model.topics(); ++t)
    topics.push_back(model.topic_words(t, Report::words_a_topic));
  return topics;
}

template <tc::FloatDevice D>
void report_suggestions(tc::Model<D> model, const Arguments& arguments, Report& report) {
  const auto topics = words_of_topics(model);
  if (arguments.index.empty()) return report.model(model.kind(), topics);

  const auto commenter = tc::BasicCommenter<D>::open(std::move(model), arguments.index);
  report.model(commenter.model().kind(), topics, commenter.size());
  const std::vector<tc::Record> records = report.read("articles", arguments.files);
  const auto found = commenter.suggest_each(articles_of(records), arguments.reported);
  for (std::size_t i = 0; i < records.size(); ++i) report.suggestions(records[i], found[i]);
}

template <tc::FloatDevice D>
void report_replies(const tc::ReplyModel<D>& model, const Arguments& arguments, Report& report) {
  require(!arguments.reported.scorer, "a model that replies has no --scorer");
  report.model(model.kind(), words_of_topics(model));
  std::vector<std::string> files = arguments.files;
  if (!arguments.index.empty()) files.insert(files.begin(), arguments.index);  // it has no index
  const std::vector<tc::Article> prompts = articles_of(report.read("replies", files));
  const auto written = model.reply_each(prompts, {.count = arguments.reported.count});
  for (std::size_t i = 0; i < prompts.size(); ++i)
    report.replies(prompts[i], written[i], model.kind() == tc::ModelKind::ltcm);
}

template <tc::FloatDevice D>
void write_report(const D& device, const Arguments& arguments, Terminal& terminal) {
  const std::string& model = arguments.model;
  require(!model.empty() || !arguments.results.empty(), "report needs a MODEL or --results");
  require(arguments.reported.count > 0, "-k must be at least 1");
  Report report(arguments, terminal);
  if (model.empty()) return report.write();
  if (writes_replies(tc::model_kind(model))) {
    report_replies(tc::load_reply_model(device, model), arguments, report);
  } else {
    report_suggestions(tc::load_model(device, model), arguments, report);
  }
  report.write();
}

}  // namespace cli
