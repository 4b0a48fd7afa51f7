#include "records.hpp"
#include "results.hpp"
#include "topiccomment/io/output_file.hpp"

namespace bindings {
namespace {

using compiled::Model;
using compiled::ReplyModel;

/// The keywords of `train`, checked before any text is read.
struct Training {
  explicit Training(std::string_view keywords) {
    tc::set_from_json(tc::settings_of(options, device), keywords);
    tc::check(options);
  }

  tc::TrainOptions options;
  tc::DeviceOptions device;
};

/// `train` is train_model or train_reply_model.
template <auto train>
auto trained(const Training& training, const Records& records, nb::handle reporter) {
  return watched(reporter, [&](Watcher& watcher) {
    const auto [articles, comments] = records.as_corpus();
    return train(training.device, articles, comments, training.options, watcher.callbacks());
  });
}

template <auto load>
auto loaded(const Path& path, std::string_view keywords) {
  return without_gil([&] { return load(parsed<tc::DeviceOptions>(keywords), path); });
}

tc::Article only_query(const Records& records) {
  const std::vector<tc::Article> queries = records.queries();
  if (queries.size() == 1) return queries.front();
  throw tc::ArgumentError("this takes one article, but got " + std::to_string(queries.size()));
}

/// The functions that both kinds of model have.
template <std::copyable Trained>
nb::class_<Trained> bind_trained(nb::module_& module, const char* name) {
  const auto save = [](const Trained& model, const Path& path) {
    tc::require_replaceable(path, tc::model_signature);
    compiled::save_model(model, path);
  };
  const auto topics = [](const Trained& model, std::size_t words) {
    nb::list all;
    for (std::size_t t = 0; t < model.topics(); ++t)
      all.append(python_texts(model.topic_words(t, words)));
    return all;
  };
  const auto evaluate = [](const Trained& model, const Records& test, const Records& training,
                           std::string_view keywords, nb::handle reporter) {
    return python_value(watched(reporter, [&](Watcher& watcher) {
      return compiled::evaluate(model, test.as_corpus(), training.as_corpus(),
                                parsed<tc::EvaluateOptions>(keywords), watcher.callbacks());
    }));
  };
  const auto rank = [](const Trained& model, const Records& article, const Records& comments,
                       std::string_view keywords) {
    return python_value(without_gil([&] {
      return compiled::rank(model, only_query(article), comments.comments(),
                            parsed<tc::RankOptions>(keywords));
    }));
  };
  return nb::class_<Trained>(module, name)
      .def("save", save, nb::call_guard<GilReleased>())
      .def("topics", topics)
      .def("evaluate", evaluate)
      .def("rank", rank)
      .def("kind", [](const Trained& model) { return tc::name_of(tc::model_names, model.kind()); })
      .def("stop_threads", &Trained::stop_threads);
}

auto embed(const Model& model, const Records& records, nb::handle reporter) {
  return numpy_array(watched(reporter, [&](Watcher& watcher) {
    std::vector<std::string> texts;
    for (const tc::Article& article : records.queries()) texts.push_back(article.text());
    const std::vector<std::string_view> views(texts.begin(), texts.end());
    return model.embed(views, watcher.callbacks());
  }));
}

nb::list reply_each(const ReplyModel& model, const Records& prompts, std::string_view keywords,
                    nb::handle reporter) {
  const auto options = parsed<tc::ReplyOptions>(keywords);
  tc::check(options);
  return python_values(watched(reporter, [&](Watcher& watcher) {
    return watcher.in_runs("replying", prompts.queries(), [&](std::span<const tc::Article> run) {
      return model.reply_each(run, options);
    });
  }));
}

nb::tuple reindex(const Model& model, const Path& index, nb::handle reporter) {
  return python_value(watched(reporter, [&](Watcher& watcher) {
    return compiled::reindex(model, index, watcher.callbacks());
  }));
}

}  // namespace

void bind_models(nb::module_& module) {
  nb::class_<Training>(module, "Training")
      .def(nb::init<std::string_view>())
      .def("writes_replies",
           [](const Training& training) { return tc::writes_replies(training.options.model); });
  bind_trained<Model>(module, "Model")
      .def_static("train", trained<compiled::train_model>)
      .def_static("load", loaded<compiled::load_model>)
      .def("embed", embed)
      .def("reindex", reindex);
  bind_trained<ReplyModel>(module, "ReplyModel")
      .def_static("train", trained<compiled::train_reply_model>)
      .def_static("load", loaded<compiled::load_reply_model>)
      .def("reply_each", reply_each);
}

}  // namespace bindings
