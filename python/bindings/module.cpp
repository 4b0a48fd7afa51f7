// topiccomment._core: thin bindings of compiled.hpp. The package's Python files are the interface.

#include <exception>
#include <filesystem>

#include "calls.hpp"
#include "results.hpp"
#include "topiccomment/core/usable_cores.hpp"

namespace bindings {
namespace {

const char* class_name(const tc::Error& error) {
  if (dynamic_cast<const tc::ArgumentError*>(&error) != nullptr) return "ArgumentError";
  if (dynamic_cast<const tc::InputError*>(&error) != nullptr) return "InputError";
  if (dynamic_cast<const tc::FileError*>(&error) != nullptr) return "FileError";
  if (dynamic_cast<const tc::TrainingError*>(&error) != nullptr) return "TrainingError";
  if (dynamic_cast<const tc::DeviceError*>(&error) != nullptr) return "DeviceError";
  return "Error";
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* name, const std::string& message) {
    PyErr_SetObject(nb::module_::import_("topiccomment.errors").attr(name).ptr(),
                    python_text(message).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const tc::Error& error) {
    raise(class_name(error), with_keywords(error.diagnostic()));
  } catch (const std::filesystem::filesystem_error& error) {
    raise("FileError", error.what());
  }
}

/// In the order of the fields of Option, in _options.py.
template <tc::Described Options>
nb::list described() {
  constexpr std::array types{"boolean", "count", "number", "text", "date"};
  constexpr std::array shapes{"one", "list", "map"};
  Options options;
  nb::list all;
  for (const tc::Setting& setting : tc::settings_of(options)) {
    all.append(nb::make_tuple(setting.keyword(), types.at(static_cast<std::size_t>(setting.type)),
                              shapes.at(static_cast<std::size_t>(setting.shape)), setting.choices,
                              setting.value, setting.limit.least, setting.limit.most,
                              setting.help));
  }
  return all;
}

nb::dict option_tables() {
  nb::dict tables;
  tables["DeviceOptions"] = described<tc::DeviceOptions>();
  tables["ReadOptions"] = described<tc::ReadOptions>();
  tables["TrainOptions"] = described<tc::TrainOptions>();
  tables["SuggestOptions"] = described<tc::SuggestOptions>();
  tables["RankOptions"] = described<tc::RankOptions>();
  tables["ReplyOptions"] = described<tc::ReplyOptions>();
  tables["EvaluateOptions"] = described<tc::EvaluateOptions>();
  tables["ReplaceOptions"] = described<tc::ReplaceOptions>();
  return tables;
}

}  // namespace
}  // namespace bindings

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  nanobind::register_exception_translator(bindings::translate);
  // A notebook or a traceback may keep our objects until the end, which is no leak.
  nanobind::set_leak_warnings(false);
  module.attr("version") = TOPICCOMMENT_VERSION;
  module.def("option_tables", bindings::option_tables);
  module.def("usable_cores", [] { return topiccomment::usable_cores(); });
  bindings::bind_records(module);
  bindings::bind_models(module);
  bindings::bind_commenter(module);
  bindings::bind_vectors(module);
}
