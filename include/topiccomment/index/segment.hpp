#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/index/segment_rows.hpp"
#include "topiccomment/index/upgrade.hpp"

namespace topiccomment::detail {

/// Reads a segment in place. Each function verifies what it hands out, and throws FileError.
class Segment {
 public:
  /// It reads only the header and the checksums.
  Segment(SharedBytes bytes, std::string source)
      : file_(std::move(bytes), std::move(source), segment_format),
        fingerprint_(file_.fingerprint()),
        ids_(file_.strings("ids")),
        article_ids_(file_.strings("article_ids")),
        tags_(file_.strings("tags")),
        texts_(file_.strings("texts")),
        numeric_ids_(column<std::uint8_t>("numeric_ids")),
        generated_(column<std::uint8_t>("generated")),
        dates_(column<std::uint64_t>("dates")),
        id_table_(file_.matrix<std::uint64_t>("id_table", {id_slots(rows()), 1}).elements()) {
    for (const StringsView& table : {article_ids_, tags_, texts_})
      require_intact(table.size() == rows(), file_.source(), "its ids and texts differ in number");
    require_intact(rows() <= most_segment_rows, file_.source(), "it has too many rows");
  }

  const TensorFile& file() const { return file_; }
  const std::string& fingerprint() const { return fingerprint_; }
  std::size_t rows() const { return ids_.size(); }
  bool is_outdated() const { return file_.version() < segment_format.version; }

  /// The parts of the score, with no promise of screens.
  ScoredRows scored_rows() const {
    ScoredRows stored =
        is_outdated() ? upgrade_scores_from_1(file_, rows()) : read_scores(file_, rows());
    stored.owners.push_back(file_.owner());
    return stored;
  }

  /// The same with screens. An outdated segment's are made anew at each call.
  ScoredRows searchable_rows() const {
    ScoredRows stored = scored_rows();
    ThreadPool caller(1);
    if (is_outdated()) add_screens(caller, stored);
    return stored;
  }

  std::optional<std::size_t> find(std::string_view id) const {
    return find_id(file_, ids_, id_table_, id);
  }

  std::string_view id(std::size_t row) const { return file_.string(ids_, row); }
  std::string_view text(std::size_t row) const { return file_.string(texts_, row); }

  std::optional<Date> date(std::size_t row) const {
    const std::uint64_t seconds = at(dates_, row);
    if (seconds == no_date) return std::nullopt;
    return Date(std::chrono::seconds(static_cast<std::int64_t>(seconds)));
  }

  template <std::invocable<std::string_view> Take>
  void for_each_tag(std::size_t row, const Take& take) const {
    std::string_view rest = file_.string(tags_, row);
    for (std::size_t end = 0; (end = rest.find('\0')) != std::string_view::npos;
         rest.remove_prefix(end + 1))
      take(rest.substr(0, end));
  }

  Comment comment(std::size_t row) const {
    Comment found{.id = std::string(id(row)),
                  .text = std::string(text(row)),
                  .numeric_id = at(numeric_ids_, row) != 0,
                  .article_id = std::string(file_.string(article_ids_, row)),
                  .generated = at(generated_, row) != 0,
                  .date = date(row)};
    for_each_tag(row, [&](std::string_view tag) { found.tags.emplace_back(tag); });
    return found;
  }

 private:
  template <Element T>
  std::span<const T> column(const std::string& name) const {
    return file_.matrix<T>(name, {rows(), 1}).elements();
  }

  template <Element T>
  T at(std::span<const T> values, std::size_t row) const {
    return file_.verified(values.subspan(row, 1))[0];
  }

  TensorFile file_;
  std::string fingerprint_;
  StringsView ids_;
  StringsView article_ids_;
  StringsView tags_;
  StringsView texts_;
  std::span<const std::uint8_t> numeric_ids_;
  std::span<const std::uint8_t> generated_;
  std::span<const std::uint64_t> dates_;
  std::span<const std::uint64_t> id_table_;
};

}  // namespace topiccomment::detail
