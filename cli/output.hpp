#pragma once

// Results on standard output, as text or as JSON Lines.

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "topiccomment/commenter/suggestion.hpp"
#include "topiccomment/core/progress.hpp"
#include "topiccomment/core/top_k.hpp"
#include "topiccomment/eval/results.hpp"
#include "topiccomment/io/fact.hpp"
#include "topiccomment/io/readers/record.hpp"
#include "topiccomment/models/reply/reply_options.hpp"
#include "topiccomment/models/train_options.hpp"

namespace cli {

class Output {
 public:
  explicit Output(const std::string& format) : jsonl_(format == "jsonl") {}

  /// From now on suggestions say why they fit. `topic_words` has a few words for each topic.
  void explain_with(std::vector<std::vector<std::string>> topic_words) {
    topic_words_ = std::move(topic_words);
  }

  /// Only as JSON Lines: a person reads the same on standard error.
  void epoch(const std::string& model, const topiccomment::TrainOptions& options,
             const topiccomment::EpochReport& report) const;
  void evaluation(std::span<const topiccomment::EvaluationRow> rows,
                  std::span<const std::string> models) const;
  void suggestions(const topiccomment::Record& article,
                   const topiccomment::Suggestions& found) const;
  void suggestions_by_article(const topiccomment::Record& article,
                              const topiccomment::Suggestions& found) const;
  void replies(const topiccomment::Record& prompt, const topiccomment::Replies& written,
               bool show_gates) const;
  /// In place of its answer.
  void bad_record(const std::string& message) const;
  void wrong_request(const topiccomment::Record& request, const std::string& cause) const;
  void facts(std::span<const topiccomment::Fact> facts) const;
  void topic(std::size_t topic, const std::vector<std::string>& words) const;
  void hits(std::size_t query, std::span<const topiccomment::Hit> hits) const;

 private:
  void print_hit(const topiccomment::Suggestion& hit, const std::string& source) const;

  bool jsonl_;
  std::optional<std::vector<std::vector<std::string>>> topic_words_;
};

}  // namespace cli
