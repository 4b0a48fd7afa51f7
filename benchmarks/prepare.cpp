// Writes a corpus as bags over its 30,000 commonest words, stop words aside.

#include "bags.hpp"
#include "support.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/io/corpus_builder.hpp"
#include "topiccomment/text/build_vocabulary.hpp"
#include "topiccomment/text/stop_words.hpp"

int main(int argc, char** argv) {
  return run(argc, argv, {"CORPUS.jsonl", "FOLDER"}, [](const Paths& paths) {
    const tc::Corpus corpus = tc::read_corpus(paths[0]);
    std::vector<std::string> articles;
    for (const tc::Article& article : corpus.articles) articles.push_back(article.text());
    std::vector<std::string_view> texts(articles.begin(), articles.end());
    for (const tc::Comment& comment : corpus.comments) texts.push_back(comment.text);
    const tc::Cpu<float> device(benchmark_threads);
    const auto bags =
        build_vocabulary(device, texts,
                         {.stop_words = tc::default_stop_words(), .max_terms = paper_words})
            .count(device, texts);
    save_bags(bags, 0, corpus.articles.size(), paths[1] + "/articles.safetensors");
    save_bags(bags, corpus.articles.size(), texts.size(), paths[1] + "/comments.safetensors");
    save_bags(bags, 0, texts.size(), paths[1] + "/documents.safetensors");
  });
}
