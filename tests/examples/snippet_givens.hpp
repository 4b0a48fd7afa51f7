#pragma once

#include <filesystem>
#include <iostream>
#include <string>
#include <topiccomment/topiccomment.hpp>
#include <vector>

#include "support/scratch.hpp"

namespace tc = topiccomment;

namespace snippets {

/// The names and files that the manual's snippets use without making them.
class Givens {
 public:
  /// A part of the sample is enough, and a snippet's own settings may be slow on the whole.
  explicit Givens(const std::string& sample)
      : articles(tc::read_corpus(sample + "/articles.jsonl").articles),
        comments(tc::read_corpus(sample + "/comments.jsonl").comments),
        article(tc::read_corpus(sample + "/unseen.jsonl").articles.at(0)) {
    articles.resize(20);
    comments.resize(100);
    std::filesystem::current_path(folder_ / "");
    const auto commenter = tc::Commenter::train(articles, comments, {.hidden = 16, .epochs = 1});
    tc::save_model(commenter.model(), "model.safetensors");
    commenter.save("index");
  }

  template <tc::detail::Printable... Parts>
  void show(const Parts&... parts) {
    ((std::cout << parts << ' '), ...) << '\n';
    ++shown_;
  }

  int exit_status() const { return shown_ > 0 ? 0 : 1; }

  std::vector<tc::Article> articles;
  std::vector<tc::Comment> comments;
  tc::Article article;

 private:
  Scratch folder_;
  int shown_ = 0;
};

}  // namespace snippets
