#pragma once

// Writing a segment: one immutable safetensors file of comments, with all that search needs.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/index/id_table.hpp"
#include "topiccomment/index/score_tensors.hpp"
#include "topiccomment/search/score_search.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment::detail {

inline constexpr Format segment_format{"topiccomment index segment", 2};

/// A segment is closed at about this size, which bounds the memory that indexing needs.
inline constexpr std::size_t full_segment_bytes = std::size_t{256} << 20;

inline constexpr std::uint64_t no_date = std::uint64_t{1} << 63;

/// The rows of a segment that is still being filled.
struct SegmentRows {
  StringTable ids;
  StringTable article_ids;
  StringTable texts;
  StringTable tags;  ///< A row's tags, each followed by a zero byte.
  std::vector<std::uint64_t> dates;
  std::vector<std::uint8_t> numeric_ids;
  std::vector<std::uint8_t> generated;
  RowsBuilder scored;

  /// Fills all but `scored`.
  void add(const Comment& comment) {
    ids.add(comment.id);
    article_ids.add(comment.article_id);
    texts.add(comment.text);
    std::string joined_tags;
    for (const std::string& tag : comment.tags) joined_tags += tag + '\0';
    tags.add(joined_tags);
    dates.push_back(comment.date
                        ? static_cast<std::uint64_t>(comment.date->time_since_epoch().count())
                        : no_date);
    numeric_ids.push_back(comment.numeric_id);
    generated.push_back(comment.generated);
  }

  /// The file's bytes. There must be some rows.
  SharedBytes encode(ThreadPool& threads) && {
    ScoredRows stored = std::move(scored).finish();
    add_screens(threads, stored);
    TensorWriter writer(segment_format, describe_scores(stored));
    add_scores(writer, stored);
    writer.add("numeric_ids", numeric_ids);
    writer.add("generated", generated);
    writer.add("dates", dates);
    writer.add("id_table", writer.keep(make_id_table(ids)));
    writer.add("ids", ids);
    writer.add("article_ids", article_ids);
    writer.add("tags", tags);
    writer.add("texts", texts);
    return writer.finish();
  }
};

}  // namespace topiccomment::detail
