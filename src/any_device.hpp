#pragma once

// What compiled.hpp needs of a device that is chosen at run time. on_device.hpp gives it for each.

#include "topiccomment/compiled.hpp"

namespace topiccomment_compiled {

using Articles = std::span<const Article>;
using Comments = std::span<const Comment>;
using Path = std::filesystem::path;

/// What both kinds of model offer.
class AnyTrained {
 public:
  virtual ~AnyTrained() = default;
  virtual std::vector<std::string> topic_words(std::size_t topic, std::size_t count) const = 0;
  virtual std::size_t topics() const = 0;
  virtual ModelKind kind() const = 0;
  virtual void stop_threads() const = 0;
  virtual Suggestions rank(const Article&, Comments, const RankOptions&) const = 0;
  virtual void save(const Path& path) const = 0;
  virtual std::vector<EvaluationRow> evaluate(const Corpus& test, const Corpus& training,
                                              const EvaluateOptions&, const Callbacks&) const = 0;
};

class AnyModel : public AnyTrained {
 public:
  virtual Matrix<float> embed(std::span<const std::string_view> texts, const Callbacks&) const = 0;
  virtual std::unique_ptr<AnyCommenter> index(Articles, Comments, const Callbacks&) const = 0;
  virtual std::unique_ptr<AnyCommenter> open(const Path& index) const = 0;
  virtual IndexSummary reindex(const Path& index, const Callbacks&) const = 0;
};

class AnyReplyModel : public AnyTrained {
 public:
  virtual std::vector<Replies> reply_each(Articles prompts, const ReplyOptions&) const = 0;
};

class AnyCommenter {
 public:
  virtual ~AnyCommenter() = default;
  virtual Model model() const = 0;
  virtual void save(const Path& folder, const ReplaceOptions&) const = 0;
  virtual std::vector<Suggestions> suggest_each(Articles, const SuggestOptions&) const = 0;
  virtual IndexSummary add(Articles, Comments, const Callbacks&) = 0;
  virtual IndexSummary add(const Update&, const Callbacks&) = 0;
  virtual RemovalSummary remove_all(const Removal&) = 0;
  virtual void compact() = 0;
  virtual std::optional<Comment> find(std::string_view id) const = 0;
  virtual bool is_superseded() const = 0;
  virtual std::size_t size() const = 0;
};

class AnyVectorIndex {
 public:
  virtual ~AnyVectorIndex() = default;
  virtual std::vector<std::vector<Hit>> search(MatrixView<const float> queries,
                                               const SearchOptions&) const = 0;
};

class AnyDevice {
 public:
  virtual ~AnyDevice() = default;
  virtual Model train_model(Articles, Comments, const TrainOptions&, const Callbacks&) const = 0;
  virtual Model load_model(const Path&) const = 0;
  virtual ReplyModel train_reply_model(Articles, Comments, const TrainOptions&,
                                       const Callbacks&) const = 0;
  virtual ReplyModel load_reply_model(const Path&) const = 0;
  virtual std::unique_ptr<AnyCommenter> train_commenter(Articles, Comments, const TrainOptions&,
                                                        const Callbacks&) const = 0;
  virtual std::unique_ptr<AnyCommenter> load_commenter(const Path&) const = 0;
  virtual std::shared_ptr<const AnyVectorIndex> index_vectors(MatrixView<const float>) const = 0;
};

// Each device is compiled in a file of its own, so that CUDA can be left out.
std::unique_ptr<AnyDevice> make_cpu(std::size_t threads);
std::unique_ptr<AnyDevice> make_cuda(std::size_t threads);

}  // namespace topiccomment_compiled
