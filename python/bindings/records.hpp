#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "calls.hpp"

namespace bindings {

/// What the caller has said of some records, by the argument that they came in.
enum class Role {
  any,
  articles,  ///< A lone text that answers no article is one itself.
  comments,
  queries,  ///< Each record stands for its article or its lone text, and none is skipped.
  ranked,   ///< None is skipped.
};

/// What some inputs held, in order, so that it can be gathered for training or for an index.
class Records {
 public:
  using Read = std::function<void(const std::function<void(tc::Record)>&, const tc::ReadOptions&)>;

  void read(const Read& from, tc::ReadOptions options, Role role, bool skip_bad, Watcher& watcher);
  void extend(const Records& other, Role role, Watcher& watcher);

  /// As the program's `train` and `evaluate` read them.
  tc::Corpus as_corpus() const;
  /// As its `index` does. If `joins`, they are to be added to an index that has articles already.
  tc::Update update(bool joins = false) const;
  /// Each record as a query.
  std::vector<tc::Article> queries() const;
  std::vector<tc::Comment> comments() const;

  /// Calls `visit` with the text and the empty vector of each that should have one.
  void for_each_unembedded(
      const std::function<void(const std::string&, std::vector<float>&)>& visit);

 private:
  struct Withheld {
    std::string id;
    bool is_article = false;
    bool is_free_text = false;  ///< It answers no article, and so may be one.
  };

  void add(tc::Record record, Role role);
  void add(Withheld withheld, Role role);

  std::vector<std::variant<tc::Record, Withheld>> entries_;
};

}  // namespace bindings
