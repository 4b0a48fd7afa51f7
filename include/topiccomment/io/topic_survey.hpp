#pragma once

// How an index's comments fall among the topics.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <span>
#include <vector>

#include "topiccomment/core/top_k.hpp"
#include "topiccomment/index/stored_index.hpp"

namespace topiccomment {

struct SurveyedTopic {
  std::size_t strongest_in = 0;  ///< How many comments lean to it more than to any other.
  std::map<std::size_t, std::size_t> runners_up;  ///< How often each topic is second in those.
  std::vector<Comment> typical;  ///< Up to five different ones that lie closest to it.
};

namespace detail {

inline constexpr std::size_t typical_candidates = 40;

/// A hit's row counts through all the segments.
inline Comment comment_at(const IndexContents& contents, std::size_t row) {
  auto part = contents.parts.begin();
  for (; row >= part->segment->rows(); ++part) row -= part->segment->rows();
  return part->comments.comment(row);
}

inline std::vector<Comment> typical_comments(const IndexContents& contents,
                                             std::span<const Hit> candidates) {
  std::vector<Hit> hits(candidates.begin(), candidates.end());
  keep_best(hits, hits.size());
  std::vector<Comment> comments;
  for (const Hit& hit : hits) {
    Comment comment = comment_at(contents, hit.row);
    if (std::ranges::count(comments, comment.text, &Comment::text) == 0)
      comments.push_back(std::move(comment));
  }
  // A lone word lies closest to its topic, and says nothing about it.
  std::stable_partition(comments.begin(), comments.end(),
                        [](const Comment& comment) { return comment.text.size() >= 40; });
  comments.resize(std::min<std::size_t>(comments.size(), 5));
  return comments;
}

}  // namespace detail

/// Reads every vector of an index folder once. Throws FileError, also if they do not have `topics`
/// dimensions.
inline std::vector<SurveyedTopic> survey_topics(const std::filesystem::path& index,
                                                std::size_t topics) {
  const detail::IndexContents contents = detail::StoredIndex(index).contents;
  std::vector<SurveyedTopic> survey(topics);
  std::vector best(topics, detail::TopK(detail::typical_candidates));
  std::size_t first_row = 0;
  for (const detail::IndexPart& part : contents.parts) {
    const detail::ScoredRows stored = part.segment->scored_rows();
    detail::require_intact(
        (stored.dense_parts.empty() ? 0 : stored.dense_parts[0].dimensions) == topics,
        index.string(), "its vectors do not fit the model");
    std::vector<float> vector(stored.rows.dense.cols);
    for (std::size_t row = 0; row < part.segment->rows(); ++row) {
      if (!part.holds(row)) continue;
      read_vector(stored.rows, row, vector.data());
      Hit first;
      Hit second;
      for (std::size_t topic = 0; topic < topics; ++topic) {
        if (vector[topic] > second.score) second = {topic, vector[topic]};
        if (second.score > first.score) std::swap(first, second);
        if (vector[topic] > 0) best[topic].offer({first_row + row, vector[topic]});
      }
      if (first.score > 0) ++survey[first.row].strongest_in;
      if (second.score > 0) ++survey[first.row].runners_up[second.row];
    }
    first_row += part.segment->rows();
  }
  for (std::size_t topic = 0; topic < topics; ++topic)
    survey[topic].typical = detail::typical_comments(contents, best[topic].unsorted());
  return survey;
}

}  // namespace topiccomment
