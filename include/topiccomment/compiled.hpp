#pragma once

// A site's whole job, as declarations over the compiled library. Link topiccomment::precompiled.
// It includes only the standard library and the plain records and options, so it compiles in a
// moment, and your -m flags need not be the library's.
//
// Each name is that of a header-only template, whose comment has the details and says what it
// throws. The difference is that DeviceOptions choose the device at run time. A call throws
// DeviceError if that device is missing, or the library was built without it.

#include <concepts>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/commenter/removal.hpp"
#include "topiccomment/commenter/replace_options.hpp"
#include "topiccomment/commenter/suggest_options.hpp"
#include "topiccomment/commenter/suggestion.hpp"
#include "topiccomment/commenter/update.hpp"
#include "topiccomment/core/device_options.hpp"
#include "topiccomment/core/hit.hpp"
#include "topiccomment/core/matrix_types.hpp"
#include "topiccomment/core/progress.hpp"
#include "topiccomment/eval/results.hpp"
#include "topiccomment/io/read_options.hpp"
#include "topiccomment/io/readers/record.hpp"
#include "topiccomment/models/reply/reply_options.hpp"
#include "topiccomment/models/train_options.hpp"

/// Write topiccomment::Commenter, as usual. In a file that includes the templates too, that is the
/// template, and this one is topiccomment::compiled::Commenter.
namespace topiccomment_compiled {

using namespace topiccomment;

// What a device has to offer. Only the library's sources see inside them.
class AnyModel;
class AnyReplyModel;
class AnyCommenter;
class AnyVectorIndex;

Corpus read_corpus(const std::filesystem::path& path, const ReadOptions& options = {});
Update read_update(const std::filesystem::path& path, const ReadOptions& options = {});
ReadSummary read_records(const std::filesystem::path& path, const std::function<void(Record)>& take,
                         const ReadOptions& options = {});
ReadSummary read_records(std::istream& stream, const std::string& source,
                         const std::function<void(Record)>& take, const ReadOptions& options = {});

/// A trained model that finds comments. Copies share it, and it is safe from many threads.
class Model {
 public:
  /// Internal.
  explicit Model(std::shared_ptr<const AnyModel> any) : any_(std::move(any)) {}

  /// texts x topics.
  Matrix<float> embed(std::span<const std::string_view> texts,
                      const Callbacks& callbacks = {}) const;
  template <std::convertible_to<std::string_view> Text>
  std::vector<float> embed(const Text& text) const {
    return embed_one(text);
  }

  std::vector<std::string> topic_words(std::size_t topic, std::size_t count = 10) const;
  std::size_t topics() const;
  ModelKind kind() const;

  /// Ends the threads that it was given, as for training, so that each later call runs on its
  /// caller's thread alone. No call on it, a copy or a Commenter of theirs may be running.
  void stop_threads() const;

  /// Internal.
  const AnyModel& on_device() const { return *any_; }

 private:
  std::vector<float> embed_one(std::string_view text) const;

  std::shared_ptr<const AnyModel> any_;
};

Model train_model(const DeviceOptions& device, std::span<const Article> articles,
                  std::span<const Comment> comments, const TrainOptions& options = {},
                  const Callbacks& callbacks = {});
Model load_model(const DeviceOptions& device, const std::filesystem::path& path);
void save_model(const Model& model, const std::filesystem::path& path);
Suggestions rank(const Model& model, const Article& article, std::span<const Comment> comments,
                 const RankOptions& options = {});
/// As `evaluate_all`, for one model.
std::vector<EvaluationRow> evaluate(const Model& model, const Corpus& test,
                                    const Corpus& training = {},
                                    const EvaluateOptions& options = {},
                                    const Callbacks& callbacks = {});

/// A model with an index of comments. Every function is safe from many threads, updates included.
class Commenter {
 public:
  static Commenter train(std::span<const Article> articles, std::span<const Comment> comments,
                         const TrainOptions& options = {}, const DeviceOptions& device = {},
                         const Callbacks& callbacks = {});
  /// Indexes in memory.
  Commenter(const Model& model, std::span<const Comment> comments, const Callbacks& callbacks = {});
  Commenter(const Model& model, std::span<const Article> articles,
            std::span<const Comment> comments, const Callbacks& callbacks = {});
  /// Stays with the folder: each update is written there.
  static Commenter open(const Model& model, const std::filesystem::path& index);
  /// A copy of what `save` wrote: updates stay in memory until the next `save`.
  static Commenter load(const std::filesystem::path& folder, const DeviceOptions& device = {});
  void save(const std::filesystem::path& folder, const ReplaceOptions& options = {}) const;

  Suggestions suggest(const Article& article, const SuggestOptions& options = {}) const;
  std::vector<Suggestions> suggest_each(std::span<const Article> articles,
                                        const SuggestOptions& options = {}) const;

  IndexSummary add(std::span<const Comment> comments, const Callbacks& callbacks = {});
  IndexSummary add(std::span<const Article> articles, std::span<const Comment> comments,
                   const Callbacks& callbacks = {});
  template <std::same_as<Comment> One = Comment>
  IndexSummary add(const One& comment) {
    return add(std::span(&comment, 1));
  }
  /// Without these two, g++ would read comments in braces as the fields of one.
  IndexSummary add(std::initializer_list<Comment> comments) { return add(std::span(comments)); }
  IndexSummary add(std::initializer_list<std::initializer_list<Comment>>) = delete;
  template <std::same_as<Update> Whole>
  IndexSummary add(const Whole& update, const Callbacks& callbacks = {}) {
    return apply(update, callbacks);
  }

  /// Returns how many of the ids it held.
  std::size_t remove(std::span<const std::string> ids);
  template <std::convertible_to<std::string_view> Id>
  std::size_t remove(const Id& id) {
    return remove_all({.ids = {std::string(id)}}).comments;
  }
  RemovalSummary remove_all(const Removal& removal);
  void compact();

  std::optional<Comment> find(std::string_view id) const;
  bool is_superseded() const;
  const Model& model() const { return model_; }
  std::size_t size() const;

  Commenter(Commenter&&) noexcept;
  Commenter& operator=(Commenter&&) noexcept;
  ~Commenter();

 private:
  explicit Commenter(std::unique_ptr<AnyCommenter> any);
  IndexSummary apply(const Update& update, const Callbacks& callbacks);

  std::unique_ptr<AnyCommenter> any_;
  Model model_;
};

IndexSummary reindex(const Model& model, const std::filesystem::path& index,
                     const Callbacks& callbacks = {});
void export_index(const std::filesystem::path& index, std::ostream& stream);

/// A trained model that writes replies. Copies share it, and it is safe from many threads.
class ReplyModel {
 public:
  /// Internal.
  explicit ReplyModel(std::shared_ptr<const AnyReplyModel> any) : any_(std::move(any)) {}

  Replies reply(const Article& prompt, const ReplyOptions& options = {}) const;
  std::vector<Replies> reply_each(std::span<const Article> prompts,
                                  const ReplyOptions& options = {}) const;

  std::vector<std::string> topic_words(std::size_t topic, std::size_t count = 10) const;
  std::size_t topics() const;
  ModelKind kind() const;
  /// As Model's.
  void stop_threads() const;

  /// Internal.
  const AnyReplyModel& on_device() const { return *any_; }

 private:
  std::shared_ptr<const AnyReplyModel> any_;
};

ReplyModel train_reply_model(const DeviceOptions& device, std::span<const Article> articles,
                             std::span<const Comment> comments, const TrainOptions& options,
                             const Callbacks& callbacks = {});
ReplyModel load_reply_model(const DeviceOptions& device, const std::filesystem::path& path);
void save_model(const ReplyModel& model, const std::filesystem::path& path);
Suggestions rank(const ReplyModel& model, const Article& article, std::span<const Comment> comments,
                 const RankOptions& options = {});
std::vector<EvaluationRow> evaluate(const ReplyModel& model, const Corpus& test,
                                    const Corpus& training = {},
                                    const EvaluateOptions& options = {},
                                    const Callbacks& callbacks = {});

/// Which of the two a file holds.
ModelKind model_kind(const std::filesystem::path& path);

/// Exact top-k inner product search. `vectors` must outlive it and its copies, unchanged.
class VectorIndex {
 public:
  VectorIndex(const DeviceOptions& device, MatrixView<const float> vectors);

  std::vector<std::vector<Hit>> search(MatrixView<const float> queries,
                                       const SearchOptions& options = {}) const;
  Shape shape() const { return shape_; }

 private:
  std::shared_ptr<const AnyVectorIndex> any_;
  Shape shape_;
};

}  // namespace topiccomment_compiled

namespace topiccomment {

// A name that the templates declare hides one that is only borrowed like this, so a file may
// include both, in either order. A namespace inside this one would make such names ambiguous.
namespace compiled = topiccomment_compiled;
using namespace compiled;

}  // namespace topiccomment
