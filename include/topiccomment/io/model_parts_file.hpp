#pragma once

// What the files of all models share.

#include <filesystem>

#include "topiccomment/autograd/parameter.hpp"
#include "topiccomment/io/names.hpp"
#include "topiccomment/io/probes_file.hpp"
#include "topiccomment/storage/tensor_file.hpp"
#include "topiccomment/text/vocabulary.hpp"

namespace topiccomment {
namespace detail {

inline constexpr Format model_format{"topiccomment model", 2};

inline TensorFile open_model_file(const Path& path) {
  return {map_file(path), path.string(), model_format};
}

inline ModelKind stored_kind(const TensorFile& file) {
  return read_description(file.settings(), file.source(), [](const Json& settings) {
    return named(model_names, settings.at("model"));
  });
}

/// Version 1 had only the first rules, and does not name them.
inline WordRules read_word_rules(const TensorFile& file, const Json& settings) {
  if (file.version() == 1) return WordRules::first;
  const int rules = settings.at("word_rules");
  require(rules == 1 || rules == 2, "this release does not know the word rules ", rules);
  return static_cast<WordRules>(rules);
}

inline Json describe(const Vocabulary& vocabulary) {
  return json_object({{"tokenizer", name_of(tokenizer_names, vocabulary.tokenizer().kind)},
                      {"stemmer", vocabulary.tokenizer().stemmer},
                      {"word_rules", static_cast<int>(vocabulary.tokenizer().rules)},
                      {"icu", icu_version()},
                      {"documents", vocabulary.documents()}});
}

inline void add_vocabulary(TensorWriter& writer, const Vocabulary& vocabulary) {
  StringTable stems;
  StringTable words;
  StringTable stop_words;
  std::vector<std::uint64_t> documents;
  for (const Term& term : vocabulary.terms()) {
    stems.add(term.stem);
    words.add(term.word);
    documents.push_back(term.documents);
  }
  for (const std::string& word : vocabulary.stop_words()) stop_words.add(word);
  writer.add("vocabulary.stems", writer.keep(std::move(stems)));
  writer.add("vocabulary.words", writer.keep(std::move(words)));
  writer.add("vocabulary.stop_words", writer.keep(std::move(stop_words)));
  writer.add("vocabulary.documents", writer.keep(std::move(documents)));
  add_probes(writer, "vocabulary", Prober(vocabulary));
}

/// Throws FileError if this program would give the model other terms than it was trained with.
inline Vocabulary read_vocabulary(const TensorFile& file, const Json& settings) {
  const std::vector<std::string> stems = file.all_strings("vocabulary.stems");
  const std::vector<std::string> words = file.all_strings("vocabulary.words");
  const auto documents = file.matrix<std::uint64_t>("vocabulary.documents", {stems.size(), 1});
  require_intact(words.size() == stems.size(), file.source(), "words and stems differ in number");
  std::vector<Term> terms;
  for (std::size_t i = 0; i < stems.size(); ++i)
    terms.push_back({stems[i], words[i], documents[i]});
  Vocabulary vocabulary({named(tokenizer_names, settings.at("tokenizer")), settings.at("stemmer"),
                         read_word_rules(file, settings)},
                        file.all_strings("vocabulary.stop_words"), std::move(terms),
                        settings.at("documents"));
  check_probes(file, settings, "vocabulary", Prober(vocabulary));
  check_terms(file, vocabulary);
  return vocabulary;
}

template <Device D>
void read_parameters(const TensorFile& file, const Parameters<D>& parameters) {
  for (const auto& parameter : parameters) {
    const MatrixView<float> value = parameter->value();
    parameters.device().upload(value.data,
                               file.matrix<float>(parameter->name(), value.shape()).elements());
  }
}

}  // namespace detail

/// Which model a file holds; `writes_replies` then says how to load it. Throws FileError.
inline ModelKind model_kind(const std::filesystem::path& path) {
  return detail::stored_kind(detail::open_model_file(path));
}

}  // namespace topiccomment
