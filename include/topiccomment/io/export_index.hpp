#pragma once

// The way out of an index. It needs no model.

#include <charconv>
#include <concepts>
#include <cstdint>
#include <ctime>
#include <filesystem>
#include <iomanip>
#include <ostream>
#include <string>
#include <utility>

#include "topiccomment/index/stored_index.hpp"

namespace topiccomment {

/// In UTC, as in 2024-03-25T14:30:00Z.
inline std::string date_text(Date date) {
  const std::time_t seconds = date.time_since_epoch().count();
  std::tm parts{};
  ::gmtime_r(&seconds, &parts);
  return detail::join(std::put_time(&parts, "%FT%TZ"));
}

namespace detail {

/// Whether a JSON number of these characters is read back as the same.
inline bool is_exact_integer(const std::string& id) {
  const auto spells = [&](std::integral auto value) {
    std::from_chars(id.data(), id.data() + id.size(), value);
    return std::to_string(value) == id;
  };
  return spells(std::int64_t{}) || spells(std::uint64_t{});
}

}  // namespace detail

/// A JSON object, with no line end, that the readers take back as this very comment. It is marked
/// "verbatim", so that they do not take its text for markup, or for the mark of a deleted one.
inline std::string comment_json(const Comment& comment) {
  using detail::dumped;
  const bool is_number = comment.numeric_id && detail::is_exact_integer(comment.id);
  std::string line = R"({"id":)" + (is_number ? comment.id : dumped(comment.id));
  line += R"(,"text":)" + dumped(comment.text);
  if (!comment.article_id.empty()) line += R"(,"article_id":)" + dumped(comment.article_id);
  if (!comment.tags.empty()) line += R"(,"tags":)" + dumped(comment.tags);
  if (comment.date) line += R"(,"date":)" + dumped(date_text(*comment.date));
  if (!comment.links.empty()) line += R"(,"links":)" + dumped(comment.links);
  if (comment.generated) line += R"(,"generated":true)";
  return line + R"(,"verbatim":true})";
}

/// Calls `take` with each comment of an index folder, in the order of insertion. It sees the index
/// of one moment, and holds up no writer. Throws FileError.
template <std::invocable<Comment> Take>
void for_each_comment(const std::filesystem::path& index, const Take& take) {
  const detail::StoredIndex stored(index, detail::Mapping::alone);
  for (const detail::IndexPart& part : stored.contents.parts)
    part.for_each_comment([&](std::size_t /*row*/, Comment comment) { take(std::move(comment)); });
}

/// Writes them as JSON Lines, from which indexing with the same model gives the same answers.
/// Throws FileError, also if the stream fails.
inline void export_index(const std::filesystem::path& index, std::ostream& stream) {
  const auto require_good = [&](const std::ostream& written) {
    detail::require<FileError>(written.good(), index.string(), ": cannot write its comments out");
  };
  for_each_comment(index, [&](const Comment& comment) {
    require_good(stream << comment_json(comment) << '\n');
  });
  require_good(stream.flush());
}

}  // namespace topiccomment
