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

namespace cli {

/// Keeps fields in order, and prints a float with only the digits that it needs.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool,
                                  std::int64_t, std::uint64_t, float>;
using Words = std::vector<std::string>;

/// On one line, and safe for a terminal.
std::string json_text(const Json& json);

/// With `topic_words`, a few for each topic, each comment says why it fits.
Json suggestions_row(const topiccomment::Record& article, const topiccomment::Suggestions& found,
                     const std::optional<std::vector<Words>>& topic_words);
Json replies_row(const topiccomment::Article& prompt, const topiccomment::Replies& written,
                 bool show_gates);
Json evaluation_row(const topiccomment::EvaluationRow& row, std::span<const std::string> models);
Json epoch_row(const std::string& model, const topiccomment::TrainOptions& options,
               const topiccomment::EpochReport& epoch);

}  // namespace cli
