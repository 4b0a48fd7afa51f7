#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "support/test.hpp"
#include "topiccomment/io/corpus_builder.hpp"

/// All that reading some bytes gives.
struct ReadBack {
  ReadBack(const std::string& bytes, const std::string& name, tc::ReadOptions options = {}) {
    std::istringstream stream(bytes);
    tc::read_records(stream, name, take(), listen(options));
  }

  explicit ReadBack(const std::filesystem::path& path, tc::ReadOptions options = {}) {
    tc::read_records(path, take(), listen(options));
  }

  std::vector<tc::Article> articles;
  std::vector<tc::Comment> comments;
  std::vector<std::string> texts;
  std::vector<std::string> warnings;
  std::vector<std::string> withheld;

 private:
  const tc::ReadOptions& listen(tc::ReadOptions& options) {
    options.on_warning = [this](const std::string& line) { warnings.push_back(line); };
    options.on_withheld = [this](const tc::Comment& comment) {
      if (!comment.id.empty()) withheld.push_back(comment.id);
    };
    return options;
  }

  std::function<void(tc::Record)> take() {
    return [this](const tc::Record& record) {
      if (record.article) articles.push_back(*record.article);
      comments.insert(comments.end(), record.comments.begin(), record.comments.end());
      for (const tc::Comment& comment : record.comments) texts.push_back(comment.text);
    };
  }
};

using Lines = std::vector<std::string>;
using CommentList = std::vector<tc::Comment>;
using ArticleList = std::vector<tc::Article>;

inline constexpr tc::Date lady_day = std::chrono::sys_days(std::chrono::year(2024) / 3 / 25);
