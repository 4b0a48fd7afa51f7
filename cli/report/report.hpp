#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "../arguments.hpp"
#include "../terminal.hpp"
#include "topiccomment/commenter/suggestion.hpp"
#include "topiccomment/io/readers/record.hpp"

namespace cli {

/// Gathers the data that the page in page/ draws, and writes both as one file.
class Report {
 public:
  static constexpr std::size_t words_a_topic = 30;

  /// Reads the call's results. Throws FileError if its output cannot be written, and InputError.
  Report(const Arguments& arguments, Terminal& terminal);

  /// With the call's index, each topic also gets its share of the comments and its typical ones.
  void model(topiccomment::ModelKind kind, const std::vector<std::vector<std::string>>& topic_words,
             std::optional<std::size_t> indexed_comments = {});
  /// The first records of `files`, up to the limit. The rest count as left out of `section`.
  std::vector<topiccomment::Record> read(const std::string& section,
                                         const std::vector<std::string>& files);
  void suggestions(const topiccomment::Record& article, const topiccomment::Suggestions& found);
  void replies(const topiccomment::Article& prompt, const topiccomment::Replies& written,
               bool gated);

  /// Throws InputError if there is nothing to show, and FileError.
  void write();

 private:
  void add(const std::string& section, std::string row);

  const Arguments& arguments_;
  Terminal& terminal_;
  std::map<std::string, std::vector<std::string>> rows_;  ///< JSON texts, by section.
  std::map<std::string, std::size_t> left_out_;
  std::vector<std::vector<std::string>> topic_names_;
};

}  // namespace cli
