#include <sstream>

#include "records.hpp"
#include "results.hpp"
#include "topiccomment/commenter/comment_rules.hpp"
#include "topiccomment/io/export_index.hpp"
#include "topiccomment/text/markup.hpp"

namespace bindings {
namespace {

using compiled::Commenter;

Commenter empty_commenter(const compiled::Model& model) { return {model, {}}; }

Commenter load_commenter(const Path& folder, std::string_view keywords) {
  return Commenter::load(folder, parsed<tc::DeviceOptions>(keywords));
}

void save_commenter(const Commenter& commenter, const Path& folder, std::string_view keywords) {
  commenter.save(folder, parsed<tc::ReplaceOptions>(keywords));
}

/// For an article whose title holds no markup. None if it needs the readers after all: for half of
/// a surrogate pair, or for what may be a notice such as [deleted].
nb::object suggest(const Commenter& commenter, nb::handle title, nb::handle body, nb::handle id,
                   const tc::SuggestOptions& options) {
  tc::Article article;
  std::string_view written;
  if (!nb::try_cast(title, article.title) || !nb::try_cast(body, written) ||
      !nb::try_cast(id, article.id))
    return nb::none();
  const auto found = without_gil([&]() -> std::optional<tc::Suggestions> {
    article.body = tc::plain_text(written);
    if (article.body.starts_with('[')) return std::nullopt;
    return commenter.suggest(article, options);
  });
  return found ? nb::object(python_value(*found)) : nb::none();
}

tc::SuggestOptions suggest_options(std::string_view keywords) {
  auto options = parsed<tc::SuggestOptions>(keywords);
  tc::check(options);
  return options;
}

nb::list suggest_each(const Commenter& commenter, const Records& articles,
                      const tc::SuggestOptions& options, nb::handle reporter) {
  return python_values(watched(reporter, [&](Watcher& watcher) {
    return watcher.in_runs("suggesting", articles.queries(), [&](std::span<const tc::Article> run) {
      return commenter.suggest_each(run, options);
    });
  }));
}

nb::tuple add(Commenter& commenter, const Records& records, bool joins, nb::handle reporter) {
  return python_value(watched(reporter, [&](Watcher& watcher) {
    return commenter.add(records.update(joins), watcher.callbacks());
  }));
}

std::size_t remove_named(Commenter& commenter, std::vector<std::string> ids,
                         std::vector<std::string> articles, std::vector<std::string> authors) {
  return commenter.remove_all({std::move(ids), std::move(articles), std::move(authors)}).comments;
}

std::optional<std::string> find_as_json(const Commenter& commenter, std::string_view id) {
  const std::optional<tc::Comment> found = commenter.find(id);
  return found ? std::optional(tc::comment_json(*found)) : std::nullopt;
}

void require_indexable(const Records& records) {
  const tc::Update update = records.update();
  tc::require_indexable(update.articles, update.comments);
}

std::string exported(const Path& index) {
  std::ostringstream lines;
  compiled::export_index(index, lines);
  return std::move(lines).str();
}

}  // namespace

void bind_commenter(nb::module_& module) {
  const nb::call_guard<GilReleased> no_gil;
  nb::class_<tc::SuggestOptions>(module, "SuggestOptions").def_static("parse", suggest_options);
  nb::class_<Commenter>(module, "Commenter")
      .def_static("empty", empty_commenter, no_gil)
      .def_static("open", &Commenter::open, no_gil)
      .def_static("load", load_commenter, no_gil)
      .def("save", save_commenter, no_gil)
      .def("suggest", suggest)
      .def("suggest_each", suggest_each)
      .def("add", add)
      .def("remove", remove_named, no_gil)
      .def("compact", &Commenter::compact, no_gil)
      .def("find_as_json", find_as_json, no_gil)
      .def("is_superseded", &Commenter::is_superseded, no_gil)
      .def("size", &Commenter::size, no_gil)
      .def("model", &Commenter::model, nb::rv_policy::copy);
  module.def("require_indexable", require_indexable, no_gil);
  module.def("exported", exported, no_gil);
}

}  // namespace bindings
