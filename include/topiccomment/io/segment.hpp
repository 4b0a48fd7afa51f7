#pragma once

// A segment is one immutable safetensors file of comments, with all that search needs.

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/core/codes.hpp"
#include "topiccomment/io/term_index_file.hpp"
#include "topiccomment/models/scoring.hpp"

namespace topiccomment::detail {

inline constexpr Format segment_format{"topiccomment index segment", 1};

/// The rows of a segment that is still being filled.
struct SegmentRows {
  StringTable ids;
  StringTable article_ids;
  StringTable texts;
  std::vector<std::uint8_t> numeric_ids;
  std::vector<std::uint8_t> generated;
  std::vector<std::uint8_t> suggestible;  ///< 0 for a repeated text, or one with no usable word.
  EncodedComments encoded;
  std::vector<float> topic_bias;
  std::vector<float> hybrid_bias;
};

/// Each function verifies what it hands out, and throws FileError.
class Segment {
 public:
  /// It reads only the header, so it takes the same time at any size.
  Segment(SharedBytes bytes, std::string source)
      : file_(std::move(bytes), std::move(source), segment_format),
        ids_(file_.strings("ids")),
        article_ids_(file_.strings("article_ids")),
        texts_(file_.strings("texts")),
        vectors_(file_.matrix<float>("vectors")),
        numeric_ids_(file_.matrix<std::uint8_t>("numeric_ids", {vectors_.rows, 1}).elements()),
        generated_(file_.matrix<std::uint8_t>("generated", {vectors_.rows, 1}).elements()) {
    for (const StringsView& table : {ids_, article_ids_, texts_})
      require_intact(table.size() == vectors_.rows, file_.source(),
                     "its ids, texts and vectors differ in number");
    read_description(file_.settings(), file_.source(), [&](const Json& settings) {
      bounds_ = {settings.at("longest_residual"), settings.at("longest_code")};
      longest_vector_ = settings.at("longest_vector");
    });
  }

  /// The bytes of a segment that holds `rows`, of which there must be some.
  static SharedBytes encode(ThreadPool& threads, const SegmentRows& rows) {
    const HybridPool encoded = rows.encoded.pool({});
    std::optional<PoolCodes> codes;
    if (encoded.vectors.cols > 0) codes.emplace(threads, encoded.vectors);
    const PoolView pool = codes ? codes->view() : PoolView{};
    TensorWriter writer(segment_format, {{"longest_residual", pool.bounds.residual},
                                         {"longest_code", pool.bounds.code},
                                         {"longest_vector", encoded.longest_vector}});
    writer.add<std::uint8_t>("codes", {pool.codes, pool.blocks(), pool.block_bytes()});
    writer.add<float>("scales", {pool.scales, pool.blocks(), block_rows});
    writer.add("vectors", encoded.vectors);
    writer.add("has_vector", encoded.has_vector);
    add_terms(writer, "terms", encoded.terms);
    writer.add("topic_bias", rows.topic_bias);
    writer.add("hybrid_bias", rows.hybrid_bias);
    writer.add("suggestible", rows.suggestible);
    writer.add("numeric_ids", rows.numeric_ids);
    writer.add("generated", rows.generated);
    writer.add("ids", rows.ids);
    writer.add("article_ids", rows.article_ids);
    writer.add("texts", rows.texts);
    return writer.finish();
  }

  const TensorFile& file() const { return file_; }
  Shape shape() const { return vectors_.shape(); }

  /// For the topic scorer, with its bias.
  PoolView topic_pool() const {
    PoolView pool{
        .vectors = vectors(), .bounds = bounds_, .bias = column<float>("topic_bias").data()};
    pool.codes =
        file_
            .verified(
                file_.matrix<std::uint8_t>("codes", {pool.blocks(), pool.block_bytes()}).elements())
            .data();
    pool.scales =
        file_.verified(file_.matrix<float>("scales", {pool.blocks(), block_rows}).elements())
            .data();
    return pool;
  }

  /// For the hybrid scorer, with its bias.
  HybridPool hybrid_pool() const {
    return {read_terms(file_, "terms", vectors_.rows), vectors(), longest_vector_, has_vector(),
            column<float>("hybrid_bias")};
  }

  std::span<const std::uint8_t> suggestible() const { return column<std::uint8_t>("suggestible"); }
  std::span<const std::uint8_t> has_vector() const { return column<std::uint8_t>("has_vector"); }

  Comment comment(std::size_t row) const {
    return {std::string(file_.string(ids_, row)), std::string(file_.string(texts_, row)),
            file_.verified(numeric_ids_.subspan(row, 1))[0] != 0,
            std::string(file_.string(article_ids_, row)),
            file_.verified(generated_.subspan(row, 1))[0] != 0};
  }

 private:
  template <Element T>
  std::span<const T> column(const std::string& name) const {
    return file_.verified(file_.matrix<T>(name, {vectors_.rows, 1}).elements());
  }

  MatrixView<const float> vectors() const {
    file_.verified(vectors_.elements());
    return vectors_;
  }

  TensorFile file_;
  StringsView ids_;
  StringsView article_ids_;
  StringsView texts_;
  MatrixView<const float> vectors_;
  std::span<const std::uint8_t> numeric_ids_;
  std::span<const std::uint8_t> generated_;
  CodeBounds bounds_;
  float longest_vector_ = 0;
};

}  // namespace topiccomment::detail
