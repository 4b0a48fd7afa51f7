#pragma once

// The interfaces of any_device.hpp, each as calls to the templates.

#include "any_device.hpp"
#include "topiccomment/all.hpp"

namespace topiccomment_compiled {

namespace tc = topiccomment;

template <std::copyable Trained, std::derived_from<AnyTrained> Interface>
class TrainedOn : public Interface {
 public:
  explicit TrainedOn(Trained trained) : model(std::move(trained)) {}

  std::vector<std::string> topic_words(std::size_t topic, std::size_t count) const override {
    return model.topic_words(topic, count);
  }
  std::size_t topics() const override { return model.topics(); }
  ModelKind kind() const override { return model.kind(); }
  void stop_threads() const override { model.device().host_threads().stop(); }
  Suggestions rank(const Article& article, Comments comments,
                   const RankOptions& options) const override {
    return tc::rank(model, article, comments, options);
  }
  void save(const Path& path) const override { tc::save_model(model, path); }

  const Trained model;
};

template <FloatDevice D>
class CommenterOn;

template <FloatDevice D>
class ModelOn : public TrainedOn<tc::Model<D>, AnyModel> {
 public:
  using TrainedOn<tc::Model<D>, AnyModel>::TrainedOn;

  std::vector<EvaluationRow> evaluate(const Corpus& test, const Corpus& training,
                                      const EvaluateOptions& options,
                                      const Callbacks& callbacks) const override {
    return evaluate_all<D>({this->model}, {}, test, training, options, callbacks);
  }
  Matrix<float> embed(std::span<const std::string_view> texts,
                      const Callbacks& callbacks) const override {
    return this->model.embed(texts, callbacks);
  }
  std::unique_ptr<AnyCommenter> index(Articles articles, Comments comments,
                                      const Callbacks& callbacks) const override {
    return CommenterOn<D>::of({this->model, articles, comments, callbacks});
  }
  std::unique_ptr<AnyCommenter> open(const Path& index) const override {
    return CommenterOn<D>::of(BasicCommenter<D>::open(this->model, index));
  }
  IndexSummary reindex(const Path& index, const Callbacks& callbacks) const override {
    return tc::reindex(this->model, index, callbacks);
  }
};

template <FloatDevice D>
class ReplyModelOn : public TrainedOn<tc::ReplyModel<D>, AnyReplyModel> {
 public:
  using TrainedOn<tc::ReplyModel<D>, AnyReplyModel>::TrainedOn;

  std::vector<EvaluationRow> evaluate(const Corpus& test, const Corpus& training,
                                      const EvaluateOptions& options,
                                      const Callbacks& callbacks) const override {
    return evaluate_all<D>({}, {this->model}, test, training, options, callbacks);
  }
  std::vector<Replies> reply_each(Articles prompts, const ReplyOptions& options) const override {
    return this->model.reply_each(prompts, options);
  }
};

template <FloatDevice D>
class CommenterOn : public AnyCommenter {
 public:
  explicit CommenterOn(BasicCommenter<D> commenter) : commenter_(std::move(commenter)) {}
  static std::unique_ptr<AnyCommenter> of(BasicCommenter<D> commenter) {
    return std::make_unique<CommenterOn>(std::move(commenter));
  }

  Model model() const override { return Model(std::make_shared<ModelOn<D>>(commenter_.model())); }
  void save(const Path& folder, const ReplaceOptions& options) const override {
    commenter_.save(folder, options);
  }
  std::vector<Suggestions> suggest_each(Articles articles,
                                        const SuggestOptions& options) const override {
    return commenter_.suggest_each(articles, options);
  }
  IndexSummary add(Articles articles, Comments comments, const Callbacks& callbacks) override {
    return commenter_.add(articles, comments, callbacks);
  }
  IndexSummary add(const Update& update, const Callbacks& callbacks) override {
    return commenter_.add(update, callbacks);
  }
  RemovalSummary remove_all(const Removal& removal) override {
    return commenter_.remove_all(removal);
  }
  void compact() override { commenter_.compact(); }
  std::optional<Comment> find(std::string_view id) const override { return commenter_.find(id); }
  bool is_superseded() const override { return commenter_.is_superseded(); }
  std::size_t size() const override { return commenter_.size(); }

 private:
  BasicCommenter<D> commenter_;
};

template <FloatDevice D>
class VectorIndexOn : public AnyVectorIndex {
 public:
  VectorIndexOn(const D& device, MatrixView<const float> vectors) : index_(device, vectors) {}

  std::vector<std::vector<Hit>> search(MatrixView<const float> queries,
                                       const SearchOptions& options) const override {
    return index_.search(queries, options);
  }

 private:
  tc::VectorIndex<D> index_;
};

template <FloatDevice D>
class OnDevice : public AnyDevice {
 public:
  explicit OnDevice(std::size_t threads) : device_(threads) {}

  Model train_model(Articles articles, Comments comments, const TrainOptions& options,
                    const Callbacks& callbacks) const override {
    return handle(tc::train_model(device_, articles, comments, options, callbacks));
  }
  Model load_model(const Path& path) const override {
    return handle(tc::load_model(device_, path));
  }
  ReplyModel train_reply_model(Articles articles, Comments comments, const TrainOptions& options,
                               const Callbacks& callbacks) const override {
    return handle(tc::train_reply_model(device_, articles, comments, options, callbacks));
  }
  ReplyModel load_reply_model(const Path& path) const override {
    return handle(tc::load_reply_model(device_, path));
  }
  std::unique_ptr<AnyCommenter> train_commenter(Articles articles, Comments comments,
                                                const TrainOptions& options,
                                                const Callbacks& callbacks) const override {
    return CommenterOn<D>::of(
        BasicCommenter<D>::train(articles, comments, options, device_, callbacks));
  }
  std::unique_ptr<AnyCommenter> load_commenter(const Path& folder) const override {
    return CommenterOn<D>::of(BasicCommenter<D>::load(folder, device_));
  }
  std::shared_ptr<const AnyVectorIndex> index_vectors(
      MatrixView<const float> vectors) const override {
    return std::make_shared<VectorIndexOn<D>>(device_, vectors);
  }

 private:
  static Model handle(const tc::Model<D>& model) {
    return Model(std::make_shared<ModelOn<D>>(model));
  }
  static ReplyModel handle(const tc::ReplyModel<D>& model) {
    return ReplyModel(std::make_shared<ReplyModelOn<D>>(model));
  }

  D device_;
};

}  // namespace topiccomment_compiled
