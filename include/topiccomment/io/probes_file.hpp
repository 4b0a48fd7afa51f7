#pragma once

// Keeps what ICU and Snowball made of a model's words in its file, and refuses the file if they now
// make something else: its scores and its indexes would be wrong with no sign of it.

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/storage/tensor_file.hpp"
#include "topiccomment/text/probes.hpp"

namespace topiccomment::detail {

inline void add_probes(TensorWriter& writer, const std::string& name, Prober prober) {
  StringTable table;
  for (const std::string& probe : prober.probes()) {
    const ProbeResult result = prober.run(probe);
    for (const std::string& part : {probe, result.words, result.stems}) table.add(part);
  }
  writer.add(name + ".probes", writer.keep(std::move(table)));
}

/// The entry of a list with spaces that holds byte `i`.
inline std::string_view entry_at(std::string_view list, std::size_t i) {
  list.remove_prefix(list.substr(0, i).rfind(' ') + 1);
  return list.substr(0, list.find(' '));
}

/// Throws FileError, with the first entry that differs, unless the two lists are the same.
inline void require_as_trained(const TensorFile& file, std::string_view library,
                               std::string_view now, std::string_view trained) {
  if (now == trained) return;
  const auto i = static_cast<std::size_t>(std::ranges::mismatch(now, trained).in1 - now.begin());
  require<FileError>(false, file.source(), ": this program's ", library, " gives '",
                     entry_at(now, i), "' where the one that trained the model gave '",
                     entry_at(trained, i),
                     "', so the model's terms would change; run it with that library, or train a "
                     "new model and reindex with it");
}

inline void check_probes(const TensorFile& file, const Json& settings, const std::string& name,
                         Prober prober) {
  if (file.version() == 1 || prober.probes().empty()) return;
  const std::vector<std::string> stored = file.all_strings(name + ".probes");
  const std::string icu = join("ICU (", icu_version(), ", and ",
                               settings.at("icu").get<std::string>(), " in training)");
  for (std::size_t i = 0; i + 2 < stored.size(); i += 3) {
    const ProbeResult now = prober.run(stored[i]);
    require_as_trained(file, icu, now.words, stored[i + 1]);
    require_as_trained(file, "Snowball stemmer", now.stems, stored[i + 2]);
  }
}

/// A vocabulary is its own probe, and the only one that a file of version 1 has.
inline void check_terms([[maybe_unused]] const TensorFile& file,
                        [[maybe_unused]] const Vocabulary& vocabulary) {
#ifdef TOPICCOMMENT_HAS_UNICODE
  const TokenizerSettings& settings = vocabulary.tokenizer();
  const bool icu_reads_marks =
      settings.kind == TokenizerKind::unicode && settings.rules == WordRules::first;
  Tokenizer tokenizer(settings);
  for (const Term& term : vocabulary.terms()) {
    if (term.word.size() > Snowball::longest_word) continue;
    require_as_trained(file, "Snowball stemmer", tokenizer.stem(term.word), term.stem);
    // "@name" is one word in some releases. Other scripts may split otherwise out of context.
    if (icu_reads_marks && !std::ranges::all_of(term.word, ascii::is_alphanumeric) &&
        std::ranges::all_of(term.word, ascii::is_ascii)) {
      const std::vector<std::string> words = tokenizer.words(term.word);
      require_as_trained(file, "ICU", words.empty() ? "" : words.front(), term.word);
    }
  }
#endif
}

}  // namespace topiccomment::detail
