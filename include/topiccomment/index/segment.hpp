#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/index/segment_rows.hpp"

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
        vectors_(file_.matrix<float>("vectors")),
        numeric_ids_(column<std::uint8_t>("numeric_ids")),
        generated_(column<std::uint8_t>("generated")),
        dates_(column<std::uint64_t>("dates")),
        id_table_(file_.matrix<std::uint64_t>("id_table", {id_slots(rows()), 1}).elements()) {
    for (const StringsView& table : {ids_, article_ids_, tags_, texts_})
      require_intact(table.size() == rows(), file_.source(),
                     "its ids, texts and vectors differ in number");
    read_description(file_.settings(), file_.source(), [&](const Json& settings) {
      longest_vector_ = settings.at("longest_vector");
    });
  }

  const TensorFile& file() const { return file_; }
  const std::string& fingerprint() const { return fingerprint_; }
  std::size_t rows() const { return vectors_.rows; }
  std::size_t dimensions() const { return vectors_.cols; }

  /// For the topic scorer, with its bias. It masks the rows that have no vector.
  Pool topic_pool() const {
    return {vectors(), topic_bias().data(),
            file_.verified(column<std::uint8_t>("has_vector")).data(), sketch()};
  }

  /// For the hybrid scorer, with its bias.
  HybridPool hybrid_pool() const {
    return {read_terms(file_, "terms", rows()), vectors(), longest_vector_,
            file_.verified(column<std::uint8_t>("has_vector")),
            file_.verified(column<float>("hybrid_bias"))};
  }

  std::span<const float> topic_bias() const { return file_.verified(column<float>("topic_bias")); }

  std::span<const float> vector(std::size_t row) const {
    return file_.verified(vectors_.slice(row, 1).elements());
  }

  std::optional<std::size_t> find(std::string_view id) const {
    return find_id(file_, ids_, id_table_, id);
  }

  std::string_view id(std::size_t row) const { return file_.string(ids_, row); }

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
                  .text = std::string(file_.string(texts_, row)),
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

  SketchView sketch() const {
    SketchView view{.centre = file_.matrix<float>("sketch.centre", {dimensions(), 1}).elements(),
                    .axes = file_.matrix<float>("sketch.axes"),
                    .heads = file_.matrix<std::uint8_t>("sketch.heads")};
    view.head_lines = view.heads.cols / line_bytes - 1;
    require_intact(
        view.head_lines >= 1 && view.head_lines <= view.lines() &&
            view.heads.shape() == Shape{ceil_div(rows(), block_rows), view.head_bytes()} &&
            (view.axes.size() == 0 || view.axes.shape() == Shape{dimensions(), dimensions()}),
        file_.source(), "its sketch does not fit its vectors");
    view.rests = file_.matrix<std::uint8_t>("sketch.rests", {view.heads.rows, view.rest_bytes()});
    for (const auto bytes : {view.heads, view.rests}) file_.verified(bytes.elements());
    for (const auto floats : {view.centre, view.axes.elements()}) file_.verified(floats);
    return view;
  }

  MatrixView<const float> vectors() const {
    file_.verified(vectors_.elements());
    return vectors_;
  }

  TensorFile file_;
  std::string fingerprint_;
  StringsView ids_;
  StringsView article_ids_;
  StringsView tags_;
  StringsView texts_;
  MatrixView<const float> vectors_;
  std::span<const std::uint8_t> numeric_ids_;
  std::span<const std::uint8_t> generated_;
  std::span<const std::uint64_t> dates_;
  std::span<const std::uint64_t> id_table_;

  float longest_vector_ = 0;
};

}  // namespace topiccomment::detail
