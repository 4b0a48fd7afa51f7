// The functions of compiled.hpp that need no device.

#include "topiccomment/all.hpp"
#include "topiccomment/compiled.hpp"

namespace topiccomment_compiled {

Corpus read_corpus(const std::filesystem::path& path, const ReadOptions& options) {
  return topiccomment::read_corpus(path, options);
}

Update read_update(const std::filesystem::path& path, const ReadOptions& options) {
  return topiccomment::read_update(path, options);
}

ReadSummary read_records(const std::filesystem::path& path, const std::function<void(Record)>& take,
                         const ReadOptions& options) {
  return topiccomment::read_records(path, take, options);
}

ReadSummary read_records(std::istream& stream, const std::string& source,
                         const std::function<void(Record)>& take, const ReadOptions& options) {
  return topiccomment::read_records(stream, source, take, options);
}

void export_index(const std::filesystem::path& index, std::ostream& stream) {
  topiccomment::export_index(index, stream);
}

ModelKind model_kind(const std::filesystem::path& path) { return topiccomment::model_kind(path); }

}  // namespace topiccomment_compiled
