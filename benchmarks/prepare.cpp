// Writes a corpus as bags of words: over its 30,000 commonest, for the paper's size, and in
// FOLDER/default as the default recipe weighs them, with the texts of HELD_OUT.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "bags.hpp"
#include "support.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/io/corpus_builder.hpp"
#include "topiccomment/models/vocabulary_recipe.hpp"
#include "topiccomment/text/weighting.hpp"

namespace {

/// Articles, then comments.
struct Texts {
  explicit Texts(const std::string& path) {
    const tc::Corpus corpus = tc::read_corpus(path);
    for (const tc::Article& article : corpus.articles) owned.push_back(article.text());
    articles = owned.size();
    for (const tc::Comment& comment : corpus.comments) owned.push_back(comment.text);
    all.assign(owned.begin(), owned.end());
  }

  std::vector<std::string> owned;
  std::vector<std::string_view> all;
  std::size_t articles = 0;
};

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, {"CORPUS.jsonl", "HELD_OUT.jsonl", "FOLDER"}, [](const Paths& paths) {
    const tc::Cpu<float> device(benchmark_threads);
    const Texts texts(paths[0]);
    const std::size_t size = texts.all.size();
    const auto bags =
        build_vocabulary(device, texts.all,
                         {.stop_words = tc::default_stop_words(), .max_terms = paper_words})
            .count(device, texts.all);
    save_bags(bags, 0, texts.articles, paths[2] + "/articles");
    save_bags(bags, texts.articles, size, paths[2] + "/comments");
    save_bags(bags, 0, size, paths[2] + "/documents");

    const std::string folder = paths[2] + "/default";
    std::filesystem::create_directories(folder);
    const tc::Vocabulary vocabulary =
        build_vocabulary(device, texts.all, tc::detail::vocabulary_options({}, size));
    const auto counts = vocabulary.count(device, texts.all);
    const auto inputs = weigh(counts, tc::Weighting::tf_idf, vocabulary);
    save_bags(inputs, 0, size, folder + "/inputs");
    save_bags(inputs, 0, std::min<std::size_t>(2048, texts.articles), folder + "/sample");
    save_bags(weigh(counts, tc::Weighting::log_counts, vocabulary), 0, size, folder + "/targets");
    std::vector<tc::SparseMatrix<float>::Entry> weights;
    for (std::uint32_t word = 0; word < vocabulary.size(); ++word)
      weights.push_back({word, tc::detail::inverse_document_frequency(vocabulary, word)});
    tc::SparseMatrix<float> idf(vocabulary.size());
    idf.add_row(weights);
    save_bags(idf, 0, 1, folder + "/idf");
    const Texts held(paths[1]);
    const auto held_bags =
        weigh(vocabulary.count(device, held.all), tc::Weighting::tf_idf, vocabulary);
    save_bags(held_bags, 0, held.articles, folder + "/articles");
    save_bags(held_bags, held.articles, held.all.size(), folder + "/comments");
  });
}
