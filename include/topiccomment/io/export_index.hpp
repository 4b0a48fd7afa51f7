#pragma once

// The way out of an index. It needs no model.

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <ctime>
#include <filesystem>
#include <iomanip>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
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

/// Nine digits give back the same float, even to a parser that goes by way of a double.
inline std::string vector_json(std::span<const float> vector) {
  std::string list = "[";
  for (const float number : vector) {
    std::array<char, 24> digits{};
    char* const first = digits.data();
    list.append(list.size() > 1 ? "," : "")
        .append(first, std::to_chars(first, first + digits.size(), number,
                                     std::chars_format::scientific, 8)
                           .ptr);
  }
  return list + ']';
}

}  // namespace detail

/// The value of a kept field as JSON on one line. One that is not JSON counts as a text.
inline std::string field_json(const std::string& value) {
  if (!detail::Json::accept(std::string_view(value))) return detail::dumped(value);
  std::string line = value;
  std::erase_if(line, [](char c) { return c == '\n' || c == '\r'; });  // only ever between values
  return line;
}

/// A JSON object, with no line end, that the readers take back as this very article.
inline std::string article_json(const Article& article) {
  using detail::dumped;
  std::string line = R"({"id":)" + dumped(article.id);
  line += R"(,"title":)" + dumped(article.title) + R"(,"body":)" + dumped(article.body);
  if (!article.url.empty()) line += R"(,"url":)" + dumped(article.url);
  if (!article.linked.empty()) line += R"(,"linked":)" + dumped(article.linked);
  if (!article.vector.empty()) line += R"(,"vector":)" + detail::vector_json(article.vector);
  return line + R"(,"verbatim":true})";
}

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
  if (!comment.author.empty()) line += R"(,"author":)" + dumped(comment.author);
  if (!comment.url.empty()) line += R"(,"url":)" + dumped(comment.url);
  // Under one name, so that they are read back unasked, and none is taken for one of ours.
  std::string fields;
  for (const auto& [name, value] : comment.fields)
    fields += (fields.empty() ? "" : ",") + dumped(name) + ':' + field_json(value);
  if (!fields.empty()) line += R"(,"fields":{)" + fields + '}';
  if (!comment.vector.empty()) line += R"(,"vector":)" + detail::vector_json(comment.vector);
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

/// The same for all that it holds: first each article, and then each comment.
template <std::invocable<Article> TakeArticle, std::invocable<Comment> TakeComment>
void for_each_record(const std::filesystem::path& index, const TakeArticle& take_article,
                     const TakeComment& take_comment) {
  const detail::StoredIndex stored(index, detail::Mapping::alone);
  stored.contents.articles.for_each(take_article);
  for (const detail::IndexPart& part : stored.contents.parts)
    part.for_each_comment(
        [&](std::size_t /*row*/, Comment comment) { take_comment(std::move(comment)); });
}

/// Writes those as JSON Lines, from which indexing with the same model gives the same answers.
/// Throws FileError, also if the stream fails.
inline void export_index(const std::filesystem::path& index, std::ostream& stream) {
  const auto require_good = [&](const std::ostream& written) {
    detail::require<FileError>(written.good(), index.string(), ": cannot write its comments out");
  };
  for_each_record(
      index, [&](const Article& article) { require_good(stream << article_json(article) << '\n'); },
      [&](const Comment& comment) { require_good(stream << comment_json(comment) << '\n'); });
  require_good(stream.flush());
}

}  // namespace topiccomment
