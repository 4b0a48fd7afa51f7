#pragma once

#include <cstddef>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/index/stored_index.hpp"
#include "topiccomment/io/checkpoint_file.hpp"
#include "topiccomment/io/fact.hpp"
#include "topiccomment/io/model_file.hpp"
#include "topiccomment/io/parameters_file.hpp"

namespace topiccomment {

namespace detail {

inline void add_fact(std::vector<Fact>& facts, const std::string& name, const Json& value) {
  // A float's own digits, not those of the double that it was stored as.
  facts.push_back({name, value.is_number_float() ? join(value.get<double>()) : value.dump()});
}

inline std::vector<Fact> index_facts(const Path& folder) {
  const StoredIndex index(folder);
  std::size_t bytes = 0;
  std::size_t removed = 0;
  std::set<std::size_t> shards;
  for (const IndexPart& part : index.contents.parts) {
    part.segment->file().verify_all();
    for (const SharedCommentFile& file : part.comments.files()) file->columns().file().verify_all();
    bytes += part.bytes();
    removed += part.removed.size();
    shards.insert(part.shard);
  }
  std::vector<Fact> facts;
  add_fact(facts, "format", index_format.name);
  add_fact(facts, "version", index.version);
  add_fact(facts, "bytes", bytes);
  add_fact(facts, "model_fingerprint", index.model);
  add_fact(facts, "holds_model", std::filesystem::exists(folder / model_name(index.model)));
  add_fact(facts, "comments", index.contents.size());
  add_fact(facts, "articles", index.contents.articles.size());
  add_fact(facts, "vector_length", index.contents.vector_length);
  add_fact(facts, "removed", removed);
  add_fact(facts, "segments", index.contents.parts.size());
  add_fact(facts, "shards", shards.size());
  return facts;
}

/// Only the format's own field can look like this, since the settings' quotes are escaped.
inline bool announces(Bytes header, Format format) {
  return as_text(header).find(join(R"("format":")", format.name, '"')) != std::string_view::npos;
}

inline std::vector<Fact> parameter_file_facts(Bytes file, const Path& path) {
  std::vector<Fact> facts;
  add_fact(facts, "format", parameters_format.name);
  add_fact(facts, "version", parameters_format.version);
  add_fact(facts, "bytes", file.size());
  add_fact(facts, "parameters", read_parameter_tensors(file, path.string()).size());
  return facts;
}

inline std::vector<Fact> tensor_file_facts(const Path& path) {
  const SharedBytes bytes = map_file(path);
  const Bytes header = safetensors_header(bytes.bytes, path.string(), model_format.name);
  if (announces(header, parameters_format)) return parameter_file_facts(bytes.bytes, path);
  Format format = model_format;
  for (const Format other : {segment_format, comments_format, checkpoint_format}) {
    if (announces(header, other)) format = other;
  }
  const TensorFile file(bytes, path.string(), format);
  file.verify_all();
  std::vector<Fact> facts;
  add_fact(facts, "format", format.name);
  add_fact(facts, "version", file.version());
  add_fact(facts, "bytes", bytes.bytes.size());
  if (format.name == segment_format.name) {
    add_fact(facts, "comments", Segment({bytes, path.string()}).rows());
  } else if (format.name == comments_format.name) {
    add_fact(facts, "comments", file.strings("ids").size());
  } else if (format.name == model_format.name && writes_replies(stored_kind(file))) {
    add_fact(facts, "words", file.strings("tokens.folded").size());
  } else if (format.name == model_format.name) {
    const auto model = load_model(Cpu<float>(), path);
    add_fact(facts, "model_fingerprint", fingerprint(model));
    add_fact(facts, "words", model.vocabulary().size());
  }
  read_description(file.settings(), file.source(), [&](const Json& settings) {
    for (const auto& item : settings.items()) {
      if (!item.value().is_object()) add_fact(facts, item.key(), item.value());
    }
  });
  return facts;
}

}  // namespace detail

/// Describes a model, a checkpoint, saved parameters, an index folder or one of its files, once it
/// has verified every byte. An index belongs to the model with the same `model_fingerprint`. Throws
/// FileError.
inline std::vector<Fact> file_info(const std::filesystem::path& path) {
  std::error_code missing;
  if (std::filesystem::is_directory(path, missing)) return detail::index_facts(path);
  if (path.filename() != detail::manifest_name && path.filename() != detail::lock_name)
    return detail::tensor_file_facts(path);
  return detail::index_facts(std::filesystem::absolute(path).parent_path());
}

}  // namespace topiccomment
