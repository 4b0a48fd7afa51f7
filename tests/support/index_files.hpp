#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "support/scratch.hpp"
#include "topiccomment/io/export_index.hpp"

/// Each file's bytes, by its name.
inline std::map<std::string, std::string> folder_bytes(const std::filesystem::path& folder) {
  std::map<std::string, std::string> files;
  for (const auto& file : std::filesystem::directory_iterator(folder))
    files[file.path().filename()] = read_bytes(file);
  return files;
}

inline bool is_on_disk(const std::filesystem::path& folder, const std::string& text) {
  return std::ranges::any_of(folder_bytes(folder), [&](const auto& file) {
    return file.second.find(text) != std::string::npos;
  });
}

inline std::vector<topiccomment::Comment> comments_of(const std::filesystem::path& index) {
  std::vector<topiccomment::Comment> all;
  topiccomment::for_each_comment(index, [&](const auto& comment) { all.push_back(comment); });
  return all;
}

/// Comment n has the id "id<n>" and fields that no other has. Its text ends in `padding` spaces.
inline std::vector<topiccomment::Comment> marked_comments(std::size_t count,
                                                          std::size_t padding = 0) {
  std::vector<topiccomment::Comment> comments;
  for (std::size_t n = 0; n < count; ++n) {
    const std::string mark = '<' + std::to_string(n) + '>';
    comments.push_back({.id = "id" + mark,
                        .text = "a1 b" + std::to_string(n % 7) + " text" + mark,
                        .article_id = "post" + mark,
                        .tags = {"tag" + mark},
                        .date = topiccomment::Date(std::chrono::seconds(1'700'000'000 + n))});
    comments.back().text.append(padding, ' ');
  }
  return comments;
}
