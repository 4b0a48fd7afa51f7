#pragma once

#ifdef TOPICCOMMENT_HAS_READERS

#include <optional>
#include <string>
#include <utility>

#include "topiccomment/io/readers/exports/site_names.hpp"
#include "topiccomment/io/readers/yaml.hpp"

namespace topiccomment::detail {

/// A file of one record, of several documents, or of a list.
class YamlReader : public FormatReader {
 public:
  /// `post` is the article of a comment that names none, or empty.
  YamlReader(const Input& input, std::string post) : input_(input), post_(std::move(post)) {}

  std::optional<RawRecord> next() override {
    if (!values_) {
      text_ = input_.lines.whole().value_or("");
      values_.emplace(text_, input_.lines);
    }
    while (std::optional<Json> value = values_->next()) {
      if (value->is_null()) continue;
      if (!value->is_object()) input_.lines.fail("expected a record with fields, as in text: ...");
      adopt_static_comment_names(*value, post_, input_.state);
      return RawRecord{.value = std::move(*value), .untyped = true};
    }
    return std::nullopt;
  }

 private:
  Input input_;
  std::string post_;
  std::string text_;
  std::optional<YamlValues> values_;
};

}  // namespace topiccomment::detail

#endif
