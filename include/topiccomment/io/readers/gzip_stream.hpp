#pragma once

// Gzip files, unpacked by zlib. It needs topiccomment::readers.

#ifdef TOPICCOMMENT_HAS_READERS

#include <zlib.h>

#include <istream>
#include <memory>
#include <streambuf>
#include <vector>

#include "topiccomment/storage/file.hpp"

namespace topiccomment::detail {

/// Opening and reading throw FileError.
class GzipStream : private std::streambuf, public std::istream {
 public:
  explicit GzipStream(const Path& path)
      : std::istream(this), path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
    require_system(file_ != nullptr, "open", path);
    exceptions(badbit);
  }

 private:
  std::streamsize showmanyc() override { return 1; }  // a file never keeps its reader waiting

  std::streambuf::int_type underflow() override {
    using Traits = std::char_traits<char>;
    const int count = gzread(file_.get(), text_.data(), static_cast<unsigned>(text_.size()));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    require<FileError>(count >= 0 && status == Z_OK, path_.string(),
                       ": the gzip file is damaged or cut short");
    setg(text_.data(), text_.data(), text_.data() + count);
    return count == 0 ? Traits::eof() : Traits::to_int_type(text_.front());
  }

  Path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::vector<char> text_ = std::vector<char>(1 << 16);
};

}  // namespace topiccomment::detail

#endif
