#pragma once

#include <fstream>
#include <string>

#include "topiccomment/io/corpus_builder.hpp"

inline topiccomment::Corpus read_corpus(const std::string& path) {
  std::ifstream file(path);
  topiccomment::RecordReader reader(file, path);
  topiccomment::CorpusBuilder corpus;
  while (auto record = reader.next()) corpus.add(std::move(*record));
  return std::move(corpus).finish();
}
