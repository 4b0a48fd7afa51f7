#include "topic_survey.hpp"

#include <algorithm>

#include "topiccomment/core/top_k.hpp"
#include "topiccomment/index/manifest.hpp"

namespace cli {
namespace {

namespace tc = topiccomment;

constexpr std::size_t typical_candidates = 40;

/// A hit's row counts through all the segments.
tc::Comment comment_at(const tc::detail::IndexContents& contents, std::size_t row) {
  auto part = contents.parts.begin();
  for (; row >= part->segment->rows(); ++part) row -= part->segment->rows();
  return part->segment->comment(row);
}

std::vector<tc::Comment> typical_comments(const tc::detail::IndexContents& contents,
                                          std::span<const tc::Hit> candidates) {
  std::vector<tc::Hit> hits(candidates.begin(), candidates.end());
  tc::detail::keep_best(hits, hits.size());
  std::vector<tc::Comment> comments;
  for (const tc::Hit& hit : hits) {
    tc::Comment comment = comment_at(contents, hit.row);
    if (std::ranges::count(comments, comment.text, &tc::Comment::text) == 0)
      comments.push_back(std::move(comment));
  }
  // A lone word lies closest to its topic, and says nothing about it.
  std::stable_partition(comments.begin(), comments.end(),
                        [](const tc::Comment& comment) { return comment.text.size() >= 40; });
  comments.resize(std::min<std::size_t>(comments.size(), 5));
  return comments;
}

}  // namespace

std::vector<SurveyedTopic> survey_topics(const std::string& index, std::size_t topics) {
  const tc::detail::IndexContents contents = tc::detail::StoredIndex(index).contents;
  std::vector<SurveyedTopic> survey(topics);
  std::vector best(topics, tc::detail::TopK(typical_candidates));
  std::size_t first_row = 0;
  for (const tc::detail::IndexPart& part : contents.parts) {
    tc::detail::require_intact(part.segment->dimensions() == topics, index,
                               "its vectors do not fit the model");
    for (std::size_t row = 0; row < part.segment->rows(); ++row) {
      if (!part.holds(row)) continue;
      const std::span<const float> vector = part.segment->vector(row);
      tc::Hit first;
      tc::Hit second;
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
    survey[topic].typical = typical_comments(contents, best[topic].unsorted());
  return survey;
}

}  // namespace cli
