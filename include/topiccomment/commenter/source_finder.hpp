#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "topiccomment/index/new_articles.hpp"
#include "topiccomment/models/scoring/source.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

/// By thread key, the `article_version` that its rows should have been encoded with.
using Versions = std::unordered_map<std::uint64_t, std::uint64_t>;

/// The live rows that were encoded with another version of their source, or with none.
inline std::vector<std::size_t> stale_rows(const IndexPart& part, const Versions& versions) {
  if (versions.empty()) return {};
  return part.rows_of_threads([&](std::uint64_t thread, std::uint64_t version) {
    const auto current = versions.find(thread);
    return current != versions.end() && current->second != version;
  });
}

/// Finds and prepares the sources of comments. It keeps the latest, since comments that are sorted
/// by date come back to each article many times.
class SourceFinder {
 public:
  /// Null for a comment whose source is not known.
  template <FloatDevice D>
  std::vector<std::shared_ptr<const SourceArticle>> find(const ModelParts<D>& model,
                                                         const NewArticles& articles,
                                                         std::span<const Comment> comments) {
    if (bytes_ > most_bytes) *this = {};
    std::vector<Article> unread;
    std::size_t unread_bytes = 0;
    for (const Comment& comment : comments) {
      if (comment.article_id.empty() || !known_.try_emplace(comment.article_id).second) continue;
      bytes_ += 128;
      std::optional<Article> article = articles.find(comment.article_id);
      if (!article) continue;
      unread_bytes += unread.emplace_back(std::move(*article)).body.size();
      if (unread_bytes < most_bytes / 8) continue;
      prepare(model, std::exchange(unread, {}));
      unread_bytes = 0;
    }
    prepare(model, unread);
    std::vector<std::shared_ptr<const SourceArticle>> sources;
    for (const Comment& comment : comments)
      sources.push_back(comment.article_id.empty() ? nullptr : known_.at(comment.article_id));
    return sources;
  }

  void forget(const std::string& article_id) { known_.erase(article_id); }

 private:
  static constexpr std::size_t most_bytes = std::size_t{128} << 20;

  template <FloatDevice D>
  void prepare(const ModelParts<D>& model, const std::vector<Article>& articles) {
    const std::vector<TokenizedText> texts = model.tokenize(passages_of(articles));
    model.device.host_threads().for_tiles(articles.size(), 1, [&](Tile tile) {
      const Article& article = articles[tile.index];
      known_.at(article.id) =
          std::make_shared<const SourceArticle>(model, article, texts[tile.index]);
    });
    for (const Article& article : articles)
      bytes_ += 1024 + known_.at(article.id)->quotable.bytes();
  }

  std::unordered_map<std::string, std::shared_ptr<const SourceArticle>> known_;
  std::size_t bytes_ = 0;
};

}  // namespace topiccomment::detail
