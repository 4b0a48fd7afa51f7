#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/distributed/gather_results.hpp"
#include "topiccomment/distributed/spread_corpus.hpp"
#include "topiccomment/models/discussions.hpp"
#include "topiccomment/models/train_options.hpp"
#include "topiccomment/text/passages.hpp"
#include "topiccomment/text/user_vectors.hpp"

namespace topiccomment::detail {

/// The articles and comments that a call to train was given, joined to those of the other ranks.
/// Past this, the code that trains sees one corpus. This rank's part must outlive it.
class TrainingCorpus {
 public:
  TrainingCorpus(std::span<const Article> articles, std::span<const Comment> comments,
                 const TrainOptions& options)
      : team_(options.team),
        articles_(articles),
        comments_(comments),
        documents_(team_, passages_of(articles, comments), articles.size()) {}

  const SpreadCorpus& documents() const { return documents_; }

  /// Each rank looks up its own comments, so that none holds every comment's article_id.
  std::vector<Discussion> discussions(const Callbacks& callbacks) const {
    MessageWriter own_ids;
    for (const Article& article : articles_) own_ids.text(article.id);
    const std::vector<std::string> messages = gather_messages(team_, own_ids.bytes);
    std::vector<std::string_view> ids;
    for (const std::string& bytes : messages) {
      for (MessageReader message(bytes); !message.done();) ids.push_back(message.text());
    }

    Answers answers = match_ids(ids, comments_);
    answers.article_of = all_gather<std::size_t>(team_, answers.article_of);
    answers.strays = total_over(team_, answers.strays);
    std::vector<std::string> strays = gather_messages(team_, answers.first_stray);
    std::erase(strays, "");
    if (!strays.empty()) answers.first_stray = strays.front();
    return find_discussions(answers, callbacks);
  }

  /// At unit length, the vectors of at most `most` articles, evenly spaced among those that have
  /// one. Throws InputError unless all have one length, which is `length` if that is not 0.
  Matrix<float> article_vectors(std::size_t most, std::size_t length = 0) const {
    std::vector<const Article*> mine;
    for (const Article& article : articles_) {
      if (!article.vector.empty()) mine.push_back(&article);
    }
    for (const std::size_t first :
         all_gather_one(team_, mine.empty() ? 0 : mine[0]->vector.size())) {
      if (length == 0) length = first;
    }
    together(team_, [&] {
      for (const Article* article : mine) require_vector(*article, length);
    });
    const Share share = find_share(team_, mine.size());
    const std::size_t total = total_over(team_, mine.size());
    Matrix<float> vectors(std::min(most, total), total == 0 ? 0 : length);
    std::vector<float> values;
    for (std::size_t i = 0; i < vectors.rows(); ++i) {
      const std::size_t position = i * total / vectors.rows();
      if (share.holds(position))
        std::ranges::copy(direction_of(mine[position - share.first]->vector),
                          std::back_inserter(values));
    }
    std::ranges::copy(all_gather<float>(team_, values), vectors.view().data);
    return vectors;
  }

  /// Its size and a hash of its text, which do not depend on how the ranks share it.
  std::string describe() const {
    const auto mix = [](std::uint64_t& hash, const std::string& text) {
      hash = (hash ^ term_key(text)) * 0x100000001b3ULL;
    };
    const std::uint64_t of_articles = fold_over(team_, std::uint64_t{0}, [&](std::uint64_t hash) {
      for (const Article& article : articles_) {
        for (const std::string* part : {&article.id, &article.title, &article.body})
          mix(hash, *part);
      }
      return hash;
    });
    const std::uint64_t of_all = fold_over(team_, of_articles, [&](std::uint64_t hash) {
      for (const Comment& comment : comments_) {
        for (const std::string* part : {&comment.article_id, &comment.text}) mix(hash, *part);
      }
      return hash;
    });
    return join("articles=", documents_.articles(),
                " comments=", documents_.size() - documents_.articles(), " text=#", of_all);
  }

  /// Throws ArgumentError unless all ranks pass the same description of their `run`.
  void require_same_run(const std::string& run) const {
    const std::vector<std::string> asked = gather_messages(team_, run);
    for (std::size_t rank = 1; rank < asked.size(); ++rank) {
      require(asked[rank] == asked[0], "rank ", rank, " would train '", asked[rank],
              "', but rank 0 '", asked[0], "'");
    }
  }

 private:
  Team team_;
  std::span<const Article> articles_;
  std::span<const Comment> comments_;
  SpreadCorpus documents_;
};

}  // namespace topiccomment::detail
