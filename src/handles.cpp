// The classes of compiled.hpp. Each call goes on to the device that was chosen.

#include "any_device.hpp"

namespace topiccomment_compiled {
namespace {

std::unique_ptr<AnyDevice> chosen(const DeviceOptions& options) {
  detail::require_within_limits(options);
  return (options.device == DeviceKind::cuda ? make_cuda : make_cpu)(options.threads);
}

}  // namespace

Matrix<float> Model::embed(std::span<const std::string_view> texts,
                           const Callbacks& callbacks) const {
  return any_->embed(texts, callbacks);
}
std::vector<float> Model::embed_one(std::string_view text) const {
  const Matrix<float> row = any_->embed({&text, 1}, {});
  return {row.view().data, row.view().data + row.cols()};
}
std::vector<std::string> Model::topic_words(std::size_t topic, std::size_t count) const {
  return any_->topic_words(topic, count);
}
std::size_t Model::topics() const { return any_->topics(); }
ModelKind Model::kind() const { return any_->kind(); }
void Model::stop_threads() const { any_->stop_threads(); }

Model train_model(const DeviceOptions& device, Articles articles, Comments comments,
                  const TrainOptions& options, const Callbacks& callbacks) {
  return chosen(device)->train_model(articles, comments, options, callbacks);
}
Model load_model(const DeviceOptions& device, const Path& path) {
  return chosen(device)->load_model(path);
}
void save_model(const Model& model, const Path& path) { model.on_device().save(path); }
Suggestions rank(const Model& model, const Article& article, Comments comments,
                 const RankOptions& options) {
  return model.on_device().rank(article, comments, options);
}
std::vector<EvaluationRow> evaluate(const Model& model, const Corpus& test, const Corpus& training,
                                    const EvaluateOptions& options, const Callbacks& callbacks) {
  return model.on_device().evaluate(test, training, options, callbacks);
}
IndexSummary reindex(const Model& model, const Path& index, const Callbacks& callbacks) {
  return model.on_device().reindex(index, callbacks);
}

Commenter::Commenter(std::unique_ptr<AnyCommenter> any)
    : any_(std::move(any)), model_(any_->model()) {}
Commenter::Commenter(const Model& model, Comments comments, const Callbacks& callbacks)
    : Commenter(model, Articles(), comments, callbacks) {}
Commenter::Commenter(const Model& model, Articles articles, Comments comments,
                     const Callbacks& callbacks)
    : Commenter(model.on_device().index(articles, comments, callbacks)) {}
Commenter::Commenter(Commenter&&) noexcept = default;
Commenter& Commenter::operator=(Commenter&&) noexcept = default;
Commenter::~Commenter() = default;

Commenter Commenter::train(Articles articles, Comments comments, const TrainOptions& options,
                           const DeviceOptions& device, const Callbacks& callbacks) {
  return Commenter(chosen(device)->train_commenter(articles, comments, options, callbacks));
}
Commenter Commenter::open(const Model& model, const Path& index) {
  return Commenter(model.on_device().open(index));
}
Commenter Commenter::load(const Path& folder, const DeviceOptions& device) {
  return Commenter(chosen(device)->load_commenter(folder));
}
void Commenter::save(const Path& folder, const ReplaceOptions& options) const {
  any_->save(folder, options);
}

Suggestions Commenter::suggest(const Article& article, const SuggestOptions& options) const {
  return std::move(any_->suggest_each({&article, 1}, options).front());
}
std::vector<Suggestions> Commenter::suggest_each(Articles articles,
                                                 const SuggestOptions& options) const {
  return any_->suggest_each(articles, options);
}

IndexSummary Commenter::add(Comments comments, const Callbacks& callbacks) {
  return any_->add({}, comments, callbacks);
}
IndexSummary Commenter::add(Articles articles, Comments comments, const Callbacks& callbacks) {
  return any_->add(articles, comments, callbacks);
}
IndexSummary Commenter::apply(const Update& update, const Callbacks& callbacks) {
  return any_->add(update, callbacks);
}
std::size_t Commenter::remove(std::span<const std::string> ids) {
  return remove_all({.ids = {ids.begin(), ids.end()}}).comments;
}
RemovalSummary Commenter::remove_all(const Removal& removal) { return any_->remove_all(removal); }
void Commenter::compact() { any_->compact(); }

std::optional<Comment> Commenter::find(std::string_view id) const { return any_->find(id); }
bool Commenter::is_superseded() const { return any_->is_superseded(); }
std::size_t Commenter::size() const { return any_->size(); }

Replies ReplyModel::reply(const Article& prompt, const ReplyOptions& options) const {
  return std::move(any_->reply_each({&prompt, 1}, options).front());
}
std::vector<Replies> ReplyModel::reply_each(Articles prompts, const ReplyOptions& options) const {
  return any_->reply_each(prompts, options);
}
std::vector<std::string> ReplyModel::topic_words(std::size_t topic, std::size_t count) const {
  return any_->topic_words(topic, count);
}
std::size_t ReplyModel::topics() const { return any_->topics(); }
ModelKind ReplyModel::kind() const { return any_->kind(); }
void ReplyModel::stop_threads() const { any_->stop_threads(); }

ReplyModel train_reply_model(const DeviceOptions& device, Articles articles, Comments comments,
                             const TrainOptions& options, const Callbacks& callbacks) {
  return chosen(device)->train_reply_model(articles, comments, options, callbacks);
}
ReplyModel load_reply_model(const DeviceOptions& device, const Path& path) {
  return chosen(device)->load_reply_model(path);
}
void save_model(const ReplyModel& model, const Path& path) { model.on_device().save(path); }
Suggestions rank(const ReplyModel& model, const Article& article, Comments comments,
                 const RankOptions& options) {
  return model.on_device().rank(article, comments, options);
}
std::vector<EvaluationRow> evaluate(const ReplyModel& model, const Corpus& test,
                                    const Corpus& training, const EvaluateOptions& options,
                                    const Callbacks& callbacks) {
  return model.on_device().evaluate(test, training, options, callbacks);
}

VectorIndex::VectorIndex(const DeviceOptions& device, MatrixView<const float> vectors)
    : any_(chosen(device)->index_vectors(vectors)), shape_(vectors.shape()) {}
std::vector<std::vector<Hit>> VectorIndex::search(MatrixView<const float> queries,
                                                  const SearchOptions& options) const {
  return any_->search(queries, options);
}

}  // namespace topiccomment_compiled
