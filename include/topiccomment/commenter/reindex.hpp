#pragma once

#include <cstddef>
#include <filesystem>
#include <utility>

#include "topiccomment/commenter/segment_builder.hpp"
#include "topiccomment/index/index_folder.hpp"
#include "topiccomment/io/model_file.hpp"

namespace topiccomment {

/// Moves an index folder to `model`, by encoding its stored comments again, one segment at a time.
/// Its articles stay, as do their ids, fields, order and shards, and a copy of the older model in
/// the folder gives way to one of this. It needs room on disk for both indexes.
///
/// It is all or nothing. Searches go on meanwhile, and other writers wait. Throws FileError,
/// Cancelled, and InputError if the model was trained with vectors of another length, and then
/// leaves the index as it was.
template <FloatDevice D>
IndexSummary reindex(const Model<D>& model, const std::filesystem::path& index,
                     const Callbacks& callbacks = {}) {
  detail::IndexFolderWriter folder{detail::StoredIndex(index, detail::Mapping::when_read)};
  const bool holds_model = std::filesystem::exists(folder.model_path());
  detail::IndexContents older = std::exchange(folder.contents, {});
  const std::size_t total = older.size();
  folder.model = detail::fingerprint(model);
  folder.contents.articles = older.articles;
  folder.contents.vector_length = older.vector_length;
  if (older.vector_length > 0) older.agree_on_vector_length(model.parts().vector_length());

  detail::SegmentBuilder<D> builder(model, folder.store(), folder.contents);
  std::size_t done = 0;
  for (std::size_t p = 0; p < older.parts.size(); ++p) {
    const detail::IndexPart part = std::move(older.parts[p]);  // its files are unmapped as we go
    part.for_each_comment([&](std::size_t /*row*/, Comment comment) {
      builder.add_stored(std::move(comment));
      if (++done % 2048 == 0 || done == total) detail::report(callbacks, {"indexing", done, total});
    });
    if (p + 1 < older.parts.size() && older.parts[p + 1].shard == part.shard) continue;
    for (detail::IndexPart& built : builder.take_segments().parts) {
      built.shard = part.shard;
      folder.contents.parts.push_back(std::move(built));
    }
  }
  if (holds_model) save_model(model, folder.model_path());
  folder.commit();
  IndexSummary summary = builder.summary();
  summary.articles = folder.contents.articles.size();
  return summary;
}

}  // namespace topiccomment
