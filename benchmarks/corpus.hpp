#pragma once

#include <fstream>
#include <string>

#include "topiccomment/io/records.hpp"

inline topiccomment::Corpus read_corpus(const std::string& path) {
  std::ifstream file(path);
  topiccomment::RecordReader reader(file, path);
  topiccomment::Corpus corpus;
  while (auto record = reader.next()) {
    if (record->article) corpus.articles.push_back(std::move(*record->article));
    for (auto& comment : record->comments) corpus.comments.push_back(std::move(comment));
  }
  return corpus;
}
