#pragma once

// Results as JSON: the lines of `--format jsonl`, which the report also embeds.

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "topiccomment/commenter/suggestion.hpp"
#include "topiccomment/core/progress.hpp"
#include "topiccomment/eval/results.hpp"
#include "topiccomment/io/readers/record.hpp"
#include "topiccomment/models/reply/reply_options.hpp"
#include "topiccomment/models/train_options.hpp"

namespace cli {

/// Keeps fields in order, and prints a float with only the digits that it needs.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool,
                                  std::int64_t, std::uint64_t, float>;
using Words = std::vector<std::string>;

/// An id that was a number is one again.
Json id_json(const std::string& id, bool numeric);

/// On one line, and safe for a terminal.
std::string json_text(const Json& json);

/// An object as text, to which a kept field's JSON is added as it is. `Json` would round its
/// numbers.
class JsonObject {
 public:
  JsonObject& add(const std::string& name, const Json& value) {
    return add_text(name, json_text(value));
  }
  JsonObject& add_if_any(const std::string& name, const std::string& text) {
    return text.empty() ? *this : add(name, text);
  }
  JsonObject& add_list(const std::string& name, std::span<const JsonObject> objects);
  JsonObject& add_text(const std::string& name, const std::string& json);

  std::string text() const { return '{' + members_ + '}'; }

 private:
  std::string members_;
};

/// The runs of hits that come from one article.
std::vector<std::span<const topiccomment::Suggestion>> threads_of(
    const topiccomment::Suggestions& found);

/// With `topic_words`, a few for each topic, each comment says why it fits.
JsonObject suggestions_row(const topiccomment::Record& article,
                           const topiccomment::Suggestions& found,
                           const std::optional<std::vector<Words>>& topic_words);
/// The same with the comments under their source articles.
JsonObject by_article_row(const topiccomment::Record& article,
                          const topiccomment::Suggestions& found,
                          const std::optional<std::vector<Words>>& topic_words);
Json replies_row(const topiccomment::Article& prompt, const topiccomment::Replies& written,
                 bool show_gates);
Json evaluation_row(const topiccomment::EvaluationRow& row, std::span<const std::string> models);
Json epoch_row(const std::string& model, const topiccomment::TrainOptions& options,
               const topiccomment::EpochReport& epoch);

}  // namespace cli
