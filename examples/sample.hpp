#pragma once

// The bundled corpus, in the forms that the lessons need.

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <topiccomment/cpu/cpu.hpp>
#include <topiccomment/io/corpus_builder.hpp>
#include <topiccomment/text/build_vocabulary.hpp>
#include <topiccomment/text/stop_words.hpp>
#include <topiccomment/text/weighting.hpp>
#include <vector>

namespace course {

namespace tc = topiccomment;

/// The folder named on the command line, or the one that a run from the project's root finds.
inline std::string sample_folder(int argc, char** argv) {
  return argc > 1 ? argv[1] : "examples/sample";
}

/// first, first + 1, ...
inline std::vector<std::size_t> run_of(std::size_t count, std::size_t first = 0) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

struct Document {
  std::string subject;  ///< The start of its id, such as "baking".
  std::string text;
};

/// Every document has a row: first the comments, then the articles, then the unseen articles.
struct Sample {
  explicit Sample(const std::string& folder) {
    comments = read(folder + "/comments.jsonl");
    seen = read(folder + "/articles.jsonl");
    unseen = read(folder + "/unseen.jsonl") - seen;

    const std::vector<std::string_view> all = texts();
    const tc::Cpu cpu;
    const tc::Vocabulary vocabulary = tc::build_vocabulary(cpu, std::span(all).first(seen),
                                                           {.tokenizer = {.stemmer = "english"},
                                                            .stop_words = tc::default_stop_words(),
                                                            .min_documents = 2});
    counts = vocabulary.count(cpu, all);
    tf_idf = tc::weigh(counts, tc::Weighting::tf_idf, vocabulary);
  }

  std::vector<Document> documents;
  std::size_t comments = 0;
  std::size_t seen = 0;  ///< Comments and articles: the rows to train on.
  std::size_t unseen = 0;
  tc::SparseMatrix<float> counts{0};
  tc::SparseMatrix<float> tf_idf{0};  ///< Rare words weigh more, and each row has length 1.

  std::vector<std::string_view> texts() const {
    std::vector<std::string_view> all;
    for (const Document& document : documents) all.emplace_back(document.text);
    return all;
  }

  /// The row, of `count` from `first` on, whose vector has the largest dot product with `row`'s.
  static std::size_t nearest(const tc::Matrix<float>& vectors, std::size_t row, std::size_t first,
                             std::size_t count) {
    const auto all = vectors.view();
    return std::ranges::max(run_of(count, first), {}, [&](std::size_t other) {
      return std::inner_product(all.row(row), all.row(row + 1), all.row(other), 0.0F);
    });
  }

  /// The share of comments whose nearest unseen article is on their subject. Chance gives 1 in 12.
  double share_matched(const tc::Matrix<float>& vectors) const {
    double matched = 0;
    for (std::size_t c = 0; c < comments; ++c) {
      matched += documents[nearest(vectors, c, seen, unseen)].subject == documents[c].subject;
    }
    return matched / static_cast<double>(comments);
  }

 private:
  /// Returns how many documents there are now.
  std::size_t read(const std::string& path) {
    const auto subject = [](const std::string& id) { return id.substr(0, id.find('-')); };
    const tc::Corpus corpus = tc::read_corpus(path);
    for (const auto& each : corpus.articles) documents.push_back({subject(each.id), each.text()});
    for (const auto& each : corpus.comments) documents.push_back({subject(each.id), each.text});
    return documents.size();
  }
};

}  // namespace course
