#include "calls.hpp"

#include <utility>

#include "topiccomment/options/find_option.hpp"

namespace bindings {
namespace {

std::string keyword_for(const tc::Option& option) {
  // What the library names besides its options.
  static constexpr std::pair<std::string_view, const char*> others[]{
      {"Cpu", R"(device="cpu")"},
      {"evaluate's training", "training="},
      {"load_reply_model", "ReplyModel.load"},
      {"reindex", "topiccomment.reindex"}};
  for (const auto& [name, text] : others) {
    if (option.name == name) return text;
  }
  const auto described = tc::find_option(option.name);
  if (!described) return option.name;
  std::string text(described->keyword());
  const std::string& value = option.value;
  if (!option.key.empty()) {
    text += R"(={")" + option.key + R"(": ")" + value + R"("})";
  } else if (value == "true" || value == "false") {
    text += value == "true" ? "=True" : "=False";
  } else if (!value.empty()) {
    text += "=\"" + value + '"';
  } else {
    return text;
  }
  return option.name.starts_with("ReadOptions") ? "topiccomment.read(..., " + text + ')' : text;
}

}  // namespace

std::string with_keywords(const tc::Diagnostic& diagnostic) {
  return diagnostic.with_names(keyword_for);
}

nb::str python_text(std::string_view text) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

void Watcher::progress(const tc::Progress& progress) {
  // While another thread runs Python, getting the GIL takes 5 ms, which is longer than most steps.
  const Clock::time_point now = Clock::now();
  const bool is_last = progress.done == progress.total;
  if (!is_last && now - last_report_ < std::chrono::milliseconds(100)) return;
  last_report_ = now;
  released_.with_gil([&] {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    reporter_.attr("progress")(python_text(progress.stage), progress.done, progress.total);
  });
}

void Watcher::warn(const tc::Diagnostic& warning) const {
  released_.with_gil([&] { reporter_.attr("warn")(python_text(with_keywords(warning))); });
}

tc::Callbacks Watcher::callbacks() {
  const auto on_progress = [this](const tc::Progress& now) {
    progress(now);
    return true;
  };
  const auto on_epoch = [this](const tc::EpochReport& report) {
    released_.with_gil([&] {
      reporter_.attr("epoch")(report.epoch, report.loss, report.kl, report.validation_loss);
    });
  };
  return {on_progress, on_epoch, [this](const tc::Diagnostic& warning) { warn(warning); }};
}

}  // namespace bindings
